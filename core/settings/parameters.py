"""A parameter is declared once, in its field's annotation.

Validation, controls, file keys and the command line's listing all come from that declaration.
"""

import contextlib
import dataclasses
import functools
import math
import sys
import types
import unicodedata
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Annotated, Any, get_args, get_type_hints

import numpy as np

from ravine.core.base.errors import BadInput, quoted, under, unknown
from ravine.core.base.language import tr, tr_as, translatable
from ravine.core.base.notation import parse_number

MAX_SEED = 2**53  # a float holds every whole number up to this
_LIMITS: dict[tuple[str | None, str | None], str] = {
    ("≥", None): translatable("at least {low}"),
    (">", None): translatable("above {low}"),
    (None, "≤"): translatable("at most {high}"),
    (None, "<"): translatable("below {high}"),
    ("≥", "≤"): translatable("at least {low} and at most {high}"),
    ("≥", "<"): translatable("at least {low} and below {high}"),
    (">", "≤"): translatable("above {low} and at most {high}"),
    (">", "<"): translatable("above {low} and below {high}"),
}


@dataclass(frozen=True, eq=False)
class Parameter:
    help: str  # what it does to the maths; the control's tooltip
    _: KW_ONLY
    label: str = ""  # the control's label; by default, the key
    folded: bool = False  # its control is in a group that starts closed

    def caption(self, key: str) -> str:
        """The label of its control, in the user's language."""
        return tr(self.label or key.replace("_", " "))

    def check(self, value: Any) -> Any:
        """Return the value in a hashable form, or raise a BadInput that says what is allowed."""
        raise NotImplementedError

    def write(self, value: Any) -> Any:
        """Return the value as a scene file holds it."""
        return value


@dataclass(frozen=True, eq=False)
class Number(Parameter):
    low: float = -math.inf
    high: float = math.inf
    _: KW_ONLY
    slider: tuple[float, float] | None = None  # the usual range; typing can go past it
    log: bool = False
    decades: int = 0  # the slider covers only this many powers of ten, around the value
    whole: bool = False
    above: bool = False  # `low` itself is refused
    below: bool = False  # `high` itself is refused
    unset: str = ""  # the word for None, such as "off", where None is allowed

    @property
    def allowed(self) -> str:
        """The values in words, such as "a whole number, at least 1"."""
        lower = None if self.low == -math.inf else ">" if self.above else "≥"
        upper = None if self.high == math.inf else "<" if self.below else "≤"
        if lower or upper:
            style = ",.0f" if self.whole else "g"
            limits = tr(
                _LIMITS[lower, upper], low=f"{self.low:{style}}", high=f"{self.high:{style}}"
            )
            whole, finite = (
                translatable("a whole number, {limits}"),
                translatable("a finite number, {limits}"),
            )
            text = tr(whole if self.whole else finite, limits=limits)
        else:
            text = tr("a whole number") if self.whole else tr("a finite number")
        return tr("{numbers}, or '{word}'", numbers=text, word=self.unset) if self.unset else text

    def check(self, value: Any) -> Any:
        if type(value) is float and not self.whole and self._allows(value):
            return value  # the usual case, because each edit checks all the fields again
        if self.unset and (value is None or str(value).lower() == self.unset):
            return None
        if isinstance(value, Real) and not isinstance(value, bool):
            with contextlib.suppress(OverflowError):  # an integer too long for a float
                number = float(value)
                if self._allows(number):
                    return int(number) if self.whole else number
        raise BadInput(
            tr("must be {allowed}, not {value}", allowed=self.allowed, value=quoted(value))
        )

    def parse(self, text: str) -> float | None:
        """Read a typed number. This does not check its range."""
        if self.unset and text.strip().lower() in (
            "",
            self.unset,
            option_caption(self.unset).lower(),
        ):
            return None
        return parse_number(text, whole=self.whole)

    def _allows(self, number: float) -> bool:
        return (
            math.isfinite(number)
            and (number > self.low if self.above else number >= self.low)
            and (number < self.high if self.below else number <= self.high)
            and (not self.whole or number.is_integer())
        )

    def write(self, value: Any) -> Any:
        return self.unset if value is None else value


@dataclass(frozen=True, eq=False)
class Numbers(Parameter):
    """A list with one number for each of `names`. Without names, it has at most `most` numbers."""

    each: Number
    names: tuple[str, ...] = ()
    most: int = 0

    def check(self, value: Any) -> Any:
        listed = isinstance(value, list | tuple | np.ndarray)
        if self.names and not (listed and len(value) == len(self.names)):
            raise BadInput(
                tr(
                    "must be a list of {count} numbers, [{names}], not {value}",
                    count=len(self.names),
                    names=", ".join(self.names),
                    value=quoted(value),
                )
            )
        if not self.names and not (listed and len(value) <= self.most):
            raise BadInput(
                tr(
                    "must be a list of at most {most} numbers, not {value}",
                    most=self.most,
                    value=quoted(value),
                )
            )
        return tuple(self.each.check(number) for number in value)

    def write(self, value: Any) -> Any:
        return list(value)


@dataclass(frozen=True, eq=False)
class Choice(Parameter):
    options: Collection[str]

    def check(self, value: Any) -> Any:
        for option in self.options:
            if isinstance(value, str) and fold(option) == fold(value):
                return option
        raise unknown("name", value, self.options)


@dataclass(frozen=True, eq=False)
class Flag(Parameter):
    def check(self, value: Any) -> Any:
        if not isinstance(value, bool | np.bool_):
            raise BadInput(tr("must be true or false, not {value}", value=quoted(value)))
        return bool(value)


@dataclass(frozen=True, eq=False)
class Text(Parameter):
    max_length: int = 200

    def check(self, value: Any) -> Any:
        if not isinstance(value, str):
            raise BadInput(tr("must be text in quotes, not {value}", value=quoted(value)))
        if len(value) > self.max_length:
            raise BadInput(
                tr(
                    "must be at most {most:,} characters, not {count:,}",
                    most=self.max_length,
                    count=len(value),
                )
            )
        return value


Seed = Annotated[
    int,
    Number(
        "Chooses the random numbers. The same seed gives the same result.", 0, MAX_SEED, whole=True
    ),
]


def option_caption(option: str) -> str:
    """How a control shows an option of a Choice, or a Number's `unset`. Files hold the option."""
    return tr_as("option", option)


def fold(name: str) -> str:
    """Normalize a name, so that case does not matter and -, _ and a space are the same."""
    return unicodedata.normalize("NFKC", name).strip().lower().replace("_", "-").replace(" ", "-")


@functools.lru_cache(maxsize=512)
def declared(kind: type) -> dict[str, Parameter]:
    """The parameters of a dataclass, in the order of its fields."""
    if not dataclasses.is_dataclass(kind):
        return {}
    return {
        field.name: parameter
        for field in dataclasses.fields(kind)
        for parameter in get_args(_annotation(kind, field))[1:]
        if isinstance(parameter, Parameter)
    }


def _annotation(kind: type, field: dataclasses.Field[Any]) -> Any:
    """A field's annotation, or None if it uses a name that only type checkers can see."""
    if not isinstance(field.type, str):
        return field.type
    owner = next(
        base
        for base in reversed(kind.__mro__)
        if field in vars(base).get("__dataclass_fields__", {}).values()
    )
    names = getattr(sys.modules.get(owner.__module__), "__dict__", {})
    holder = types.SimpleNamespace(__annotations__={"it": field.type})
    with contextlib.suppress(NameError, AttributeError, TypeError):
        return get_type_hints(holder, names, include_extras=True)["it"]
    return None


def check_fields(instance: object) -> None:
    """Check each declared field of a dataclass, and store its checked value."""
    for key, parameter in declared(type(instance)).items():  # type: ignore[arg-type]
        try:
            object.__setattr__(instance, key, parameter.check(getattr(instance, key)))
        except BadInput:
            with under(key):  # only here, because entering it takes longer than most checks
                raise
