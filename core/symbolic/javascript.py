"""Expressions written out as JavaScript, for an exported page.

Like the generated Python, the source holds only numbers, operations and names made here.
"""

# not translated: the texts here are code

import json
from collections.abc import Sequence

from ravine.core.symbolic.code_generation import GeneratedCode
from ravine.core.symbolic.expression import Term
from ravine.core.symbolic.operations import INFIX

# Every other operation has the same name in JavaScript's Math.
_SPELLINGS = {sign: str(operation.on_floats) for sign, operation in INFIX.items()} | {
    "relu": "({0} < 0 ? 0 : {0})",
    "sigmoid": "(1 / (1 + Math.exp(-({0}))))",
    "softplus": "(Math.max({0}, 0) + Math.log1p(Math.exp(-Math.abs({0}))))",
    "ratio": "({0} != 0 ? {0} / {1} : 0)",
    "single": "Math.fround({0})",
    "where": "({0} != 0 ? {1} : {2})",
}


def statements(inputs: Sequence[Term], results: Sequence[Term]) -> str:
    """Statements that read the inputs as a0, a1, … and define the results as r0, r1, …"""
    return "".join(f"const {line};" for line in GeneratedCode(inputs, results).assignments(_spell))


def function(inputs: Sequence[Term], result: Term | Sequence[Term]) -> str:
    """A function of the inputs. It returns a number, or an array for a list of results."""
    results = [result] if isinstance(result, Term) else result
    returned = "r0" if isinstance(result, Term) else f"[{names('r', len(results))}]"
    return f"({names('a', len(inputs))}) => {{{statements(inputs, results)}return {returned};}}"


def undefined_test(inputs: Sequence[Term], results: Sequence[Term]) -> str:
    """A function that says whether a result is not finite, for a reason other than overflow."""
    parts = [term for term in results[0].graph.parts(results, inputs) if term.operands]
    # The first operation that is not finite tells: it gives NaN, or it is a pole such as 1/0.
    poles = [_is_pole(term) for term in parts]
    values = function(inputs, [*results, *parts, *poles])
    first, count = len(results), len(parts)
    return (
        f"(...point) => {{const v = ({values})(...point);"
        f"if (v.slice(0, {first}).every((u) => isFinite(u))) return false;"
        f"const i = v.findIndex((u, k) => k >= {first} && !isFinite(u));"
        f"return i < 0 || isNaN(v[i]) || Boolean(v[i + {count}]);}}"
    )


def names(letter: str, count: int) -> str:
    return ", ".join(f"{letter}{index}" for index in range(count))


def _is_pole(term: Term) -> Term:
    """Whether a value of ±∞ from this operation is a division by zero."""
    if term.operation in ("/", "ratio", "pow"):
        return abs(term.operands[term.operation != "pow"]) <= 0
    return term.graph.number(term.operation in ("log", "log2", "log10", "atanh"))


def _spell(term: Term) -> str:
    if not term.operands:
        assert term.number is not None, f"{term.operation} is not among the inputs"
        return json.dumps(term.number)  # it writes Infinity and NaN as JavaScript does
    operands = ", ".join(f"{{{index}}}" for index in range(len(term.operands)))
    return _SPELLINGS.get(term.operation, f"Math.{term.operation}({operands})")
