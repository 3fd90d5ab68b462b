"""Expressions, and their exact derivatives.

Arithmetic on terms records itself, so code written for numbers builds its own expression when it
is given terms. A term is built once however often it occurs, so a derivative is never more than a
few times the size of its expression.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from ravine.core.symbolic.operations import OPERATIONS

BY_NUMPY = {operation.on_arrays: name for name, operation in OPERATIONS.items()}


def _operator(operation: str, *, swapped: bool = False) -> Callable[["Term", Any], "Term"]:
    if swapped:
        return lambda self, other: self.graph.apply(operation, other, self)
    return lambda self, other: self.graph.apply(operation, self, other)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Term:
    graph: "Graph"
    operation: str  # a key of OPERATIONS; without operands, a variable's name or "number"
    operands: tuple["Term", ...] = ()
    number: float | None = None

    __add__, __radd__ = _operator("+"), _operator("+", swapped=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", swapped=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", swapped=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", swapped=True)
    __lt__, __gt__ = _operator("<"), _operator("<", swapped=True)
    __le__, __ge__ = _operator("<="), _operator("<=", swapped=True)
    __rpow__ = _operator("pow", swapped=True)
    __hash__ = object.__hash__

    def __neg__(self) -> "Term":
        return self * -1.0

    def __abs__(self) -> "Term":
        return self.apply("abs")

    def __floordiv__(self, other: "Term | float") -> "Term":
        return (self / other).apply("floor")

    def __pow__(self, other: "Term | float") -> "Term":
        power = other.number if isinstance(other, Term) else other
        if power in (1, 2, 3, 4, 5, 6, 7, 8):  # products are faster than pow
            return self if power == 1 else self ** (power - 1) * self
        if power in (-1, -2):
            return 1 / self**-power
        return self.apply("sqrt") if power == 0.5 else self.apply("pow", other)

    def __bool__(self) -> NoReturn:
        raise TypeError("a term has no value to branch on; use where()")

    def __eq__(self, other: object) -> bool:
        return self is other if isinstance(other, Term) else bool(self)

    def __array_ufunc__(self, function: Any, method: str, *operands: Any) -> Any:
        known = method == "__call__" and function in BY_NUMPY
        return self.graph.apply(BY_NUMPY[function], *operands) if known else NotImplemented

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        return self.graph.apply("where", *operands) if function is np.where else NotImplemented

    def apply(self, operation: str, *others: "Term | float") -> "Term":
        return self.graph.apply(operation, self, *others)


class Graph:
    """The terms of one expression, each after the terms that it is made of."""

    def __init__(self) -> None:
        self._terms: dict[object, Term] = {}
        self.x, self.y = self.variable("x"), self.variable("y")

    def variable(self, name: str) -> Term:
        return self._terms.setdefault(name, Term(self, name))

    def number(self, value: float) -> Term:
        return self._terms.setdefault(value, Term(self, "number", number=float(value)))

    def term(self, value: Term | float) -> Term:
        return value if isinstance(value, Term) else self.number(value)

    def apply(self, operation: str, *given: Term | float) -> Term:
        operands = tuple(map(self.term, given))
        numbers = [term.number for term in operands]
        if None not in numbers:
            with np.errstate(all="ignore"):
                return self.number(float(OPERATIONS[operation].on_arrays(*numbers)))
        if (operation, numbers[-1]) in (("+", 0), ("-", 0), ("*", 1), ("/", 1)):
            return operands[0]
        if (operation, numbers[0]) in (("+", 0), ("*", 1)):
            return operands[1]
        return self._terms.setdefault((operation, operands), Term(self, operation, operands))

    def derivative(self, of: Term, by: Term) -> Term:
        derivatives: dict[Term, Term] = {}
        for term in self.parts([of]):
            inner = [derivatives[operand] for operand in term.operands]
            moves = any(slope.number != 0 for slope in inner)
            derivatives[term] = (
                self._derivative_of(term, inner) if moves else self.number(term is by)
            )
        return derivatives[of]

    def _derivative_of(self, f: Term, inner: list[Term]) -> Term:
        def times(slope: Term, factor: Term) -> Term:
            return self.number(0) if 0 in (slope.number, factor.number) else slope * factor

        u, v, du, dv = f.operands[0], f.operands[-1], inner[0], inner[-1]
        match f.operation:
            case "+" | "-":
                return du.apply(f.operation, dv)
            case "*":
                return times(du * 2, u) if u is v else times(du, v) + times(dv, u)
            case "/" | "ratio":
                return (du - times(dv, f)).apply(f.operation, v)
            case "<" | "<=":
                return self.number(0)
            case "where":
                return u.apply("where", *inner[1:])
            case "sqrt":
                return du.apply("ratio", f * 2)
            case "hypot":
                return (times(du, u) + times(dv, v)).apply("ratio", f)
            case "pow":
                return times(du, times(v, u ** (v - 1))) + times(dv, f * u.apply("log"))
            case "max" | "min":
                # The unused operand may have no derivative, as √u has none in max(√u, 1) at 0.
                tie = (du + dv) / 2
                lower, higher = (dv, du) if f.operation == "max" else (du, dv)
                return self.apply("where", u < v, lower, self.apply("where", v < u, higher, tie))
            case "atan2":
                return (times(du, v) - times(dv, u)) / (u * u + v * v)
        slope = OPERATIONS[f.operation].derivative
        assert slope is not None
        return times(du, slope(u, f))

    def parts(self, results: Iterable[Term], given: Collection[Term] = ()) -> list[Term]:
        """The terms that lead from `given` to `results`, in an order that computes them."""
        needed, given = set(results), set(given)
        terms = list(self._terms.values())  # a copy, as another thread may add to them
        for term in reversed(terms):
            if term in needed and term not in given:
                needed.update(term.operands)
        return [term for term in terms if term in needed and term not in given]

    def dependents(self, variables: Iterable[Term]) -> set[Term]:
        """These variables, and every term that changes with them."""
        found = set(variables)
        for term in list(self._terms.values()):
            if not found.isdisjoint(term.operands):
                found.add(term)
        return found
