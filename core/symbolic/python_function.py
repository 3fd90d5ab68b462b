"""Turn a Python function of numpy operations into a formula, by calling it on symbols."""

import inspect
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from ravine.core.base.errors import BadInput, explain, quoted
from ravine.core.base.language import tr
from ravine.core.symbolic.formula import LONGEST, read_formula
from ravine.core.symbolic.vocabulary import FUNCTIONS

SUM, PRODUCT, POWER, ATOM = range(4)  # operator precedence, from the lowest
NAMED_NUMBERS = {math.pi: ("pi", ATOM), math.tau: ("2*pi", PRODUCT), math.e: ("e", ATOM)}


class Untraceable(BadInput):
    """The function does something that no formula can."""


def _infix(sign: str, level: int, left: Any, right: Any) -> Any:
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        return NotImplemented  # numpy then calls `__array_ufunc__`
    first, second = _symbol(left), _symbol(right)
    return Symbol(first.within(level + (level == POWER)) + sign + second.within(level + 1), level)


def _call(name: str, *operands: Any) -> "Symbol":
    return Symbol(f"{name}({', '.join(_symbol(operand).text for operand in operands)})")


def _less(left: Any, right: Any) -> "Symbol":
    """1 where it is true, and 0 elsewhere."""
    return _call("relu", _call("sign", _symbol(right) - left))


def _where(condition: Any, chosen: Any, other: Any) -> Any:
    return condition * chosen + (1 - condition) * other


def _clip(a: Any, a_min: Any = None, a_max: Any = None, **options: Any) -> Any:
    low, high = options.get("min", a_min), options.get("max", a_max)
    value = a if low is None else np.maximum(a, low)
    return value if high is None else np.minimum(value, high)


# The ufuncs that a formula has no name for.
UFUNCS: dict[str, Callable[..., Any]] = {
    "add": partial(_infix, " + ", SUM),
    "subtract": partial(_infix, " - ", SUM),
    "multiply": partial(_infix, "*", PRODUCT),
    "divide": partial(_infix, "/", PRODUCT),
    "power": partial(_infix, "^", POWER),
    "square": lambda u: u**2,
    "negative": operator.neg,
    "positive": lambda u: u,
    "conjugate": lambda u: u,
    "reciprocal": lambda u: 1 / u,
    "exp2": lambda u: 2**u,
    "radians": lambda u: u * math.pi / 180,
    "deg2rad": lambda u: u * math.pi / 180,
    "logaddexp": lambda u, v: u + _call("softplus", v - u),
    "floor_divide": lambda u, v: _call("floor", u / v),
    "remainder": lambda u, v: u - v * (u // v),
    "less": _less,
    "greater": lambda u, v: _less(v, u),
    "less_equal": lambda u, v: 1 - _less(v, u),
    "greater_equal": lambda u, v: 1 - _less(u, v),
    "bitwise_and": operator.mul,
    "bitwise_or": partial(_call, "max"),
    "invert": lambda u: 1 - u,
}


def _operation(name: str) -> Callable[..., Any] | None:
    return UFUNCS.get(name) or (partial(_call, FUNCTIONS[name]) if name in FUNCTIONS else None)


@dataclass(frozen=True, eq=False)
class Symbol(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for a number, and writes down what is done with it."""

    text: str
    level: int = ATOM

    def __post_init__(self) -> None:
        if len(self.text) > LONGEST:
            problem = tr("The function's formula has more than {most:,} characters.", most=LONGEST)
            raise Untraceable(problem)

    def within(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"

    def __neg__(self) -> "Symbol":
        return Symbol(f"-{self.within(PRODUCT)}", SUM)

    def __array_ufunc__(self, function: Any, method: str, *operands: Any, **options: Any) -> Any:
        """It ignores `out`, so `+=` makes a new symbol."""
        operation = _operation(function.__name__)
        if operation is None or method != "__call__":
            problem = tr("A surface cannot use the operation {name}.", name=function.__name__)
            raise Untraceable(problem)
        arrays = [np.asarray(operand, object) for operand in operands]
        return np.frompyfunc(operation, len(arrays), 1)(*arrays)

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        if function is np.where:
            return _where(*operands)
        if function is np.clip:
            return _clip(*operands, **options)
        return function(*_in_arrays(operands), **options)

    def __getattr__(self, name: str) -> Any:
        """For an array of symbols, np.sin calls the method `sin` of each."""
        if operation := _operation(name):
            return partial(operation, self)
        raise AttributeError(name)

    def __bool__(self) -> NoReturn:
        raise Untraceable(
            tr(
                "A surface cannot branch on its variables with if, while, max or min. "
                "Use np.where, np.maximum or np.minimum."
            )
        )

    def __float__(self) -> NoReturn:
        raise Untraceable(
            tr(
                "The function turns a variable into a plain number, as math.sin and float do, "
                "so its derivative is lost. Use numpy's functions, such as np.sin."
            )
        )

    __int__ = __index__ = __float__


def _in_arrays(value: Any) -> Any:
    """Numpy's own functions take a symbol if it is inside an array."""
    if isinstance(value, list | tuple):
        return type(value)(map(_in_arrays, value))
    return np.asarray(value, object) if isinstance(value, Symbol) else value


def _symbol(value: Any) -> Symbol:
    if isinstance(value, Symbol):
        return value
    if not isinstance(value, Real | np.bool_) or not math.isfinite(number := float(value)):
        raise Untraceable(tr("{value} is not a finite real number.", value=quoted(value)))
    if number < 0:
        return -_symbol(-number)
    return Symbol(*NAMED_NUMBERS.get(number, (repr(abs(number)).removesuffix(".0"), ATOM)))


def of_two(function: Callable[..., Any]) -> tuple[Callable[[Any, Any], Any], list[str]]:
    """The function with two arguments, and their names. One argument is a vector, as in scipy."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return function, ["x", "y"]
    listed = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    needed = [p.name for p in listed if p.default is p.empty]
    if len(needed) == 1:
        return lambda x, y: function(np.array([x, y])), ["x", "y"]
    return function, needed if len(needed) == 2 else ["x", "y"]


def formula_of(function: Callable[[Any, Any], Any], names: list[str]) -> str:
    if names != ["x", "y"]:
        formula = f"f({', '.join(names)}) = {_traced(function, names)}"
        try:
            if [variable.label for variable in read_formula(formula).variables] == names:
                return formula
        except BadInput:
            pass  # in a formula, these names mean something else
    return _traced(function, ["x", "y"])


def _traced(function: Callable[[Any, Any], Any], names: list[str]) -> str:
    try:
        result = np.asarray(function(*map(Symbol, names)), object)
    except Exception as error:
        for cause in (error, error.__cause__):  # numpy wraps the error of a conversion
            if isinstance(cause, Untraceable):
                raise cause from None
        problem = tr(
            "A surface must be a function of two numbers that uses numpy operations. "
            "This one failed with {error}",
            error=explain(error),
        )
        raise Untraceable(problem) from error
    if result.size != 1:
        problem = tr("The function must return one number, not {count:,}.", count=result.size)
        raise Untraceable(problem)
    return _symbol(result.item()).text
