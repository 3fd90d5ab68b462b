"""Expressions written out as straight-line Python.

The source holds only numbers, the operations and names made here: never a user's text.
"""

# not translated: the texts here are code

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ravine.core.symbolic.expression import Term
from ravine.core.symbolic.operations import INFIX, OPERATIONS

CONSTANTS = {"inf": math.inf, "nan": math.nan, "zero": 0.0, "one": 1.0}
ON_ARRAYS = CONSTANTS | {name: operation.on_arrays for name, operation in OPERATIONS.items()}
ON_FLOATS: dict[str, Any] = CONSTANTS | {"sqrt": math.sqrt, "single": np.float32}
ON_FLOATS |= {name: op.on_floats for name, op in OPERATIONS.items() if callable(op.on_floats)}


class GeneratedCode:
    """Statements that read the inputs as a0, a1, … and leave the results in r0, r1, …"""

    def __init__(self, inputs: Sequence[Term], results: Sequence[Term]) -> None:
        self.inputs = [f"a{index}" for index in range(len(inputs))]
        self.results = [f"r{index}" for index in range(len(results))]
        self._given = dict(zip(inputs, self.inputs, strict=True))
        self._wanted = results
        self._parts = results[0].graph.parts(results, inputs) if results else []

    @property
    def operations(self) -> int:
        return len(self._parts)

    @property
    def is_exact(self) -> bool:
        """Whether floats, arrays and machine code all give exactly the same numbers."""
        operations = (OPERATIONS[term.operation] for term in self._parts if term.operands)
        return all(isinstance(operation.on_floats, str) for operation in operations)

    def statements(self, *, arrays: bool) -> list[str]:
        return self.assignments(lambda term: _form(term, arrays))

    def assignments(self, spell: Callable[[Term], str]) -> list[str]:
        """Lines of `name = value`, given each term's source with {0}, {1}, … for its operands."""
        forms = {term: spell(term) for term in self._parts}
        uses = Counter(self._wanted)
        for term, form in forms.items():
            for index, operand in enumerate(term.operands):
                uses[operand] += form.count(f"{{{index}}}")
        source, lines = dict(self._given), list[str]()
        result_name = dict(zip(self._wanted, self.results, strict=True))
        for term, form in forms.items():
            source[term] = form.format(*(source[operand] for operand in term.operands))
            if term.operands and (uses[term] > 1 or len(source[term]) > 200):
                name = result_name.get(term, f"v{len(lines)}")
                lines.append(f"{name} = {source[term]}")
                source[term] = name
        results = zip(self.results, map(source.get, self._wanted), strict=True)
        return [*lines, *(f"{name} = {value}" for name, value in results if name != value)]

    def define(self, template: str, *, arrays: bool) -> Callable[..., Any]:
        """The function `run` of a template in which a line "…" stands for the statements.

        Where floats would raise, it gives the inf or NaN that arrays give.
        """
        lines = self.statements(arrays=arrays)
        if lines and not arrays:
            with_numpy = f"    {commas(self.results)} = with_numpy({commas(self.inputs)})"
            lines = ["try:", *indented(lines), "except (ArithmeticError, ValueError):", with_numpy]
        names = (ON_ARRAYS if arrays else ON_FLOATS) | {"with_numpy": self._with_numpy}
        return _run_of(filled(template, lines), names)

    @cached_property
    def on_floats(self) -> Callable[..., Any]:
        return self.define(self._function, arrays=False)

    @cached_property
    def on_arrays(self) -> Callable[..., Any]:
        """A result that depends on no array stays a number."""
        return self.define(self._function, arrays=True)

    def function(self, *, arrays: bool) -> Callable[..., Any]:
        return self.on_arrays if arrays else self.on_floats

    @property
    def _function(self) -> str:
        return f"def run({commas(self.inputs)}):\n    …\n    return ({commas(self.results)})"

    def _with_numpy(self, *inputs: float) -> list[float]:
        with np.errstate(all="ignore"):
            return [float(result) for result in self.on_arrays(*map(np.float64, inputs))]


def commas(names: Iterable[str]) -> str:
    """Names as the inside of a tuple, of any length."""
    return "".join(f"{name}, " for name in names)


def indented(lines: Iterable[str], margin: str = "    ") -> list[str]:
    return [margin + line for line in lines]


def filled(template: str, lines: Iterable[str]) -> str:
    before, after = template.split("…")
    before, margin = before.rsplit("\n", 1)
    return "\n".join([before, *indented(lines, margin)]) + after


def _form(term: Term, arrays: bool) -> str:
    if not term.operands:
        assert term.number is not None, f"{term.operation} is not among the inputs"
        return repr(term.number)
    spelling = OPERATIONS[term.operation].on_floats
    if isinstance(spelling, str) and (term.operation in INFIX or not arrays):
        return spelling
    return f"{term.operation}({', '.join(f'{{{i}}}' for i in range(len(term.operands)))})"


def _run_of(source: str, names: dict[str, Any]) -> Callable[..., Any]:
    exec(_code(source), names)
    run: Callable[..., Any] = names["run"]
    return run


@lru_cache(maxsize=256)
def _code(source: str) -> Any:
    return compile(source, "<ravine>", "exec")
