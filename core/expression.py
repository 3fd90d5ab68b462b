"""Expressions in x and y, their exact derivatives, and their translation into fast functions.

A term is built once however often it occurs, so a derivative is never more than a few times the
size of its expression, and nothing here can take long.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ravine.core import elementwise


@dataclass(frozen=True, eq=False)
class Term:
    graph: "Graph"
    operation: str  # "x", "y", "number", or a key of OPERATIONS
    operands: tuple["Term", ...] = ()
    number: float | None = None

    def __add__(self, other: "Term | float") -> "Term":
        return self.apply("+", other)

    def __sub__(self, other: "Term | float") -> "Term":
        return self.apply("-", other)

    def __mul__(self, other: "Term | float") -> "Term":
        return self.apply("*", other)

    def __truediv__(self, other: "Term | float") -> "Term":
        return self.apply("/", other)

    def __neg__(self) -> "Term":
        return self * -1.0

    def __pow__(self, other: "Term | float") -> "Term":
        power = other.number if isinstance(other, Term) else other
        if power in (1, 2, 3, 4, 5, 6, 7, 8):  # products are faster, and never raise
            return self if power == 1 else self ** (power - 1) * self
        return self.apply("sqrt") if power == 0.5 else self.apply("pow", other)

    def apply(self, operation: str, *others: "Term | float") -> "Term":
        return self.graph.apply(operation, self, *others)


@dataclass(frozen=True)
class Operation:
    on_floats: Callable[..., Any]
    on_arrays: Callable[..., Any]
    # For one operand u: the slope, from u and the result f. Graph._slope knows the others.
    slope: Callable[[Term, Term], Term] | None = None


def _ratio(a: Any, b: Any) -> Any:
    """a / b, but 0 where a is 0: the slope at the tip of a cone is level, not undefined."""
    return np.where(a == 0, 0.0, np.divide(a, b))


def _sigmoid(u: float) -> float:
    return 1 / (1 + math.exp(-u)) if u > -700 else 0.0


OPERATIONS = {
    "+": Operation(float.__add__, np.add),
    "-": Operation(float.__sub__, np.subtract),
    "*": Operation(float.__mul__, np.multiply),
    "/": Operation(float.__truediv__, np.divide),
    "ratio": Operation(lambda a, b: a / b if a else 0.0, _ratio),
    "pow": Operation(math.pow, np.power),
    "max": Operation(elementwise.maximum, np.maximum),
    "min": Operation(elementwise.minimum, np.minimum),
    "atan2": Operation(math.atan2, np.arctan2),
    "sqrt": Operation(math.sqrt, np.sqrt),
    "cbrt": Operation(math.cbrt, np.cbrt, lambda u, f: f**-2 / 3),
    "abs": Operation(abs, np.abs, lambda u, f: u.apply("sign")),
    "sign": Operation(elementwise.sign, np.sign, lambda u, f: u.graph.number(0)),
    "floor": Operation(lambda u: u // 1, np.floor, lambda u, f: u.graph.number(0)),
    "ceil": Operation(lambda u: -(-u // 1), np.ceil, lambda u, f: u.graph.number(0)),
    "exp": Operation(math.exp, np.exp, lambda u, f: f),
    "log": Operation(math.log, np.log, lambda u, f: u**-1),
    "log2": Operation(math.log2, np.log2, lambda u, f: u**-1 / math.log(2)),
    "log10": Operation(math.log10, np.log10, lambda u, f: u**-1 / math.log(10)),
    "sin": Operation(math.sin, np.sin, lambda u, f: u.apply("cos")),
    "cos": Operation(math.cos, np.cos, lambda u, f: -u.apply("sin")),
    "tan": Operation(math.tan, np.tan, lambda u, f: f * f + 1),
    "asin": Operation(math.asin, np.arcsin, lambda u, f: (-u * u + 1) ** -0.5),
    "acos": Operation(math.acos, np.arccos, lambda u, f: -((-u * u + 1) ** -0.5)),
    "atan": Operation(math.atan, np.arctan, lambda u, f: (u * u + 1) ** -1),
    "sinh": Operation(math.sinh, np.sinh, lambda u, f: u.apply("cosh")),
    "cosh": Operation(math.cosh, np.cosh, lambda u, f: u.apply("sinh")),
    "tanh": Operation(math.tanh, np.tanh, lambda u, f: -f * f + 1),
    "relu": Operation(
        lambda u: elementwise.maximum(u, 0.0),
        lambda u: np.maximum(u, 0.0),
        lambda u, f: f.apply("sign"),
    ),
    "sigmoid": Operation(_sigmoid, lambda u: 1 / (1 + np.exp(-u)), lambda u, f: f * (-f + 1)),
    "softplus": Operation(
        lambda u: max(u, 0.0) + math.log1p(math.exp(-abs(u))),
        lambda u: np.logaddexp(0.0, u),
        lambda u, f: u.apply("sigmoid"),
    ),
}
ARITHMETIC = ("+", "-", "*", "/")


class Graph:
    """The terms of one expression, each after the terms that it is made of."""

    def __init__(self) -> None:
        self._terms: dict[object, Term] = {}
        self.x = self._terms["x"] = Term(self, "x")
        self.y = self._terms["y"] = Term(self, "y")

    def number(self, value: float) -> Term:
        return self._terms.setdefault(value, Term(self, "number", number=float(value)))

    def apply(self, operation: str, *given: Term | float) -> Term:
        operands = tuple(term if isinstance(term, Term) else self.number(term) for term in given)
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
        slopes: dict[Term, Term] = {}
        for term in self.parts([of]):
            inner = [slopes[operand] for operand in term.operands]
            moves = any(slope.number != 0 for slope in inner)
            slopes[term] = self._slope(term, inner) if moves else self.number(term is by)
        return slopes[of]

    def _slope(self, f: Term, inner: list[Term]) -> Term:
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
            case "sqrt":
                return du.apply("ratio", f * 2)
            case "pow":
                return times(du, times(v, u ** (v - 1))) + times(dv, f * u.apply("log"))
            case "max" | "min":
                lead = (u - v if f.operation == "max" else v - u).apply("sign")
                return times(du, (lead + 1) / 2) + times(dv, (-lead + 1) / 2)
            case "atan2":
                return (times(du, v) - times(dv, u)) / (u * u + v * v)
        slope = OPERATIONS[f.operation].slope
        assert slope is not None
        return times(du, slope(u, f))

    def parts(self, results: Sequence[Term]) -> list[Term]:
        """All the terms that `results` need, in an order in which they can be computed."""
        needed = set(results)
        for term in reversed(self._terms.values()):
            if term in needed:
                needed.update(term.operands)
        return [term for term in self._terms.values() if term in needed]

    def function(self, results: Sequence[Term], *, arrays: bool) -> Callable[..., Any]:
        """A function of (x, y) that returns the results.

        Its source holds only the names in OPERATIONS and names made here: no user's text.
        """
        parts = self.parts(results)
        uses = Counter([*results, *(operand for term in parts for operand in term.operands)])
        names: dict[str, Any] = {"__builtins__": {}, "inf": math.inf, "nan": math.nan}
        names |= {name: op.on_arrays if arrays else op.on_floats for name, op in OPERATIONS.items()}
        source: dict[Term, str] = {}
        lines = ["def function(x, y):"]
        for term in parts:
            operands = [source[operand] for operand in term.operands]
            if not operands:
                source[term] = term.operation if term.number is None else repr(term.number)
            elif term.operation in ARITHMETIC:
                source[term] = f"({f' {term.operation} '.join(operands)})"
            else:
                source[term] = f"{term.operation}({', '.join(operands)})"
            if operands and (uses[term] > 1 or len(source[term]) > 200):
                lines.append(f"v{len(lines)} = {source[term]}")
                source[term] = f"v{len(lines) - 1}"
        lines.append("return " + ", ".join(source[term] for term in results))
        exec("\n    ".join(lines), names)
        function: Callable[..., Any] = names["function"]
        return function
