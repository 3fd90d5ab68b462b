"""Reading the settings of a user's class, and choosing a control for each."""

import ast
import contextlib
import inspect
import math
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr, translatable
from ravine.core.base.notation import parse_number
from ravine.core.network.training_settings import TrainingRun
from ravine.core.optimizers.runs import MOMENTUM_KEYS, SHAPES
from ravine.core.rule import LearningRate, Optimizer
from ravine.core.settings.parameters import Choice, Flag, Number, Parameter, Text, declared

RATE_NAMES = ("lr", "learning_rate", "step_size", "stepsize", "eta")
TORCH_OPTIONS = ("foreach", "capturable", "differentiable", "fused", "maximize")
OUR_NAMES = ("name", "std", "step", "file", "settings", "original", "shape", "form", "fixed")
PLAIN_TYPES = re.compile(r"\b(str|int|float|bool|Literal|_empty|Any)\b")
USUAL_LR = 0.01  # for a constructor that has no default for it

# From Python 3.14 on, reading annotations evaluates them, and a name may be undefined.
_LENIENT: dict[str, Any] = {}
if sys.version_info >= (3, 14):
    from annotationlib import Format

    _LENIENT["format"] = Format.FORWARDREF


@dataclass(frozen=True)
class PluginSetting:
    key: str  # in scenes and controls
    argument: str  # in the constructor
    default: Any
    parameter: Parameter
    in_tuple: bool = False


@dataclass(frozen=True, eq=False)
class OptionalValue(Text):
    """An argument whose default is None. It is held as text, which is empty for None."""

    is_text: bool = False  # otherwise "5" is a number, and "(1, 2)" a tuple

    def check(self, value: Any) -> Any:
        if value is None:
            return ""
        return super().check(str(value) if isinstance(value, Real | tuple | list) else value)

    def argument(self, text: str) -> Any:
        if text and not self.is_text:
            with contextlib.suppress(ValueError, SyntaxError, TypeError):
                return ast.literal_eval(text.capitalize() if text.isalpha() else text)
            with contextlib.suppress(BadInput):
                return parse_number(text)  # such as −1
        return text or None


# These settings are Ravine's, and never go to the constructor.
_SHAPE_HELP = translatable(
    "The shape in which the optimizer gets x and y. It treats each shape differently."
)
SHAPE = PluginSetting("shape", "", "vector", Choice(_SHAPE_HELP, ("vector", "matrix")))
BOOK_SHAPE = PluginSetting("shape", "", "scalars", Choice(_SHAPE_HELP, SHAPES))
# With this key, a saved scene refuses to open with a plug-in that would give other numbers.
_SCRIPT_HELP = translatable("A script gave it values that a scene file cannot hold.")
FROM_SCRIPT = PluginSetting(
    "built_by_script", "", "yes", Choice(_SCRIPT_HELP, ("yes",), folded=True)
)


def constructor_settings(kind: type, build: Callable[..., object]) -> list[PluginSetting]:
    """Make a setting for each number, flag, text, None, or member of a tuple among the defaults."""
    own = _signature(kind)
    found = list(_settings_of(own))
    if any(argument.kind is argument.VAR_KEYWORD for argument in own.values()) and not any(
        name in own for name in RATE_NAMES
    ):
        # It passes **kwargs to a parent. Offer each of the parent's settings that it accepts.
        parent = next((base for base in kind.__mro__[1:] if "lr" in _signature(base)), object)
        for name, argument in _signature(parent).items():
            if name not in own and (more := list(_settings_of({name: argument}))):
                with contextlib.suppress(TypeError):
                    build(**arguments(more, {setting.key: setting.default for setting in more}))
                    found += more
    numbers = {setting.key for setting in found if not isinstance(setting.default, str)}
    found = [s for s in found if not (isinstance(s.default, str) and s.key in numbers)]
    return sorted(found, key=lambda setting: setting.key != "lr")


def attribute_settings(kind: type[Optimizer]) -> list[PluginSetting]:
    """Make a setting for each number, flag or text among the attributes of a subclass of ours."""
    found: dict[str, PluginSetting] = {}
    for base in reversed(kind.__mro__):
        hints = inspect.get_annotations(base, **_LENIENT)
        known = declared(base) if "__dataclass_fields__" in vars(base) else {}
        for key, value in vars(base).items():
            constant = key.isupper() or "ClassVar" in str(hints.get(key))
            if key.startswith("_") or constant or hasattr(Optimizer, key):
                continue
            is_text = type(value) is str and free_key(key) == key
            if key in known or is_text or _is_number(value):
                inherited = found[key].parameter if key in found else None
                parameter = known.get(key) or inherited or _guess(key, value, hints.get(key))
                found[key] = PluginSetting(key, key, value, parameter)
    return list(found.values())


def arguments(settings: Sequence[PluginSetting], values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the constructor's arguments for these values of the settings."""
    found: dict[str, Any] = {}
    for setting in settings:
        if not setting.argument:
            continue
        value = values[setting.key]
        if isinstance(setting.parameter, OptionalValue):
            value = setting.parameter.argument(value)
        if type(setting.default) is int and type(value) is float and value.is_integer():
            value = int(value)
        name = setting.argument
        found[name] = (*found.get(name, ()), value) if setting.in_tuple else value
    return found


def values_of(settings: Sequence[PluginSetting], argument: str, value: Any) -> dict[str, Any]:
    """Convert an argument's value to values of settings. Empty if they cannot hold it."""
    members = [setting for setting in settings if setting.argument == argument]
    is_spread = any(setting.in_tuple for setting in members) and isinstance(value, tuple | list)
    given = list(value) if is_spread else [value]
    if len(members) != len(given) or not all(map(_can_hold, members, given)):
        return {}
    return {setting.key: one for setting, one in zip(members, given, strict=True)}


def _can_hold(setting: PluginSetting, value: Any) -> bool:
    if isinstance(setting.parameter, OptionalValue):
        plain = value is None or isinstance(value, str | Real | tuple | list)
        return plain and setting.parameter.argument(setting.parameter.check(value)) == value
    return isinstance(value, str if isinstance(setting.default, str) else Real)


def free_key(name: str) -> str:
    """Return a setting's key. It gets a prefix if every run has that key, as with `warmup`."""
    key = name.lower()
    taken = {*OUR_NAMES, *declared(TrainingRun)}
    return f"own_{key}" if key in taken or hasattr(Optimizer, key) else key


def signature_of(function: Callable[..., object]) -> Mapping[str, inspect.Parameter]:
    options = {f"annotation_{key}": value for key, value in _LENIENT.items()}
    return inspect.signature(function, **options).parameters


def _signature(kind: type) -> Mapping[str, inspect.Parameter]:
    return signature_of(kind.__init__)  # type: ignore[misc]


def settings_of_defaults(defaults: Mapping[str, Any]) -> list[PluginSetting]:
    """Make settings from names and default values, with lr first."""
    keyword = inspect.Parameter("argument", inspect.Parameter.KEYWORD_ONLY)
    signature = {name: keyword.replace(default=value) for name, value in defaults.items()}
    return sorted(_settings_of(signature), key=lambda setting: setting.key != "lr")


def _settings_of(signature: Mapping[str, inspect.Parameter]) -> Iterator[PluginSetting]:
    rate = next((name for name in RATE_NAMES if name in signature), None)
    for name, argument in signature.items():
        default = argument.default
        key = "lr" if name == rate else free_key(name)
        if name == rate and default is not None and not _is_number(default):
            default = USUAL_LR
        if name in TORCH_OPTIONS:
            continue
        if _is_number(default) or type(default) is str:
            yield PluginSetting(key, name, default, _guess(key, default, argument.annotation))
        elif default is None and name not in (rate, "params"):
            if parameter := _optional(key, str(argument.annotation)):
                yield PluginSetting(key, name, "", parameter)
        elif isinstance(default, tuple | list) and all(map(_is_number, default)):
            hint = float if any(isinstance(member, float) for member in default) else None
            for number, member in enumerate(default, 1):
                key = f"{name.lower().removesuffix('s')}{number}"
                yield PluginSetting(key, name, member, _guess(key, member, hint), in_tuple=True)


def _optional(key: str, hint: str) -> Parameter | None:
    """Make the parameter for an argument that is None by default, unless it takes only objects."""
    types = set(PLAIN_TYPES.findall(hint))
    if not types or re.search(r"Callable|[dD]ict", hint):
        return None
    help = tr("The optimizer's own {key}. Leave it empty for its default, None.", key=key)
    return OptionalValue(help, is_text=types == {"str"}, folded=True)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _guess(key: str, default: Any, hint: object) -> Parameter:
    """Choose a control, and guess its slider's range. The class itself checks typed values."""
    help = tr("The optimizer's own {key}; its default is {default}.", key=key, default=default)
    if key == "lr":
        rate: Parameter = get_args(LearningRate)[1]
        return rate
    if isinstance(default, str):
        options = get_args(hint) if get_origin(hint) is Literal else ()
        if default in options and all(isinstance(option, str) for option in options):
            return Choice(help, options, folded=True)
        return Text(help, max(200, len(default)), folded=True)
    if isinstance(default, bool):
        return Flag(help, folded=True)
    folded = key not in MOMENTUM_KEYS
    is_count = default > 1 or re.search(r"\bint\b", str(hint))
    if isinstance(default, Integral) and is_count and "float" not in str(hint):
        slider = min(0, int(default)), max(10, 4 * int(default))
        return Number(help, slider=slider, whole=True, folded=folded)
    if key.endswith("weight_decay") and not default:
        return Number(help, slider=(1e-5, 1), log=True, folded=folded)
    if 0 <= default < 1 and (default == 0 or default >= 0.5 or not folded):
        return Number(help, slider=(0, max(0.99, default)), folded=folded)
    if default > 0:
        return Number(help, slider=(default / 100, default * 100), log=True, folded=folded)
    return Number(help, slider=(2 * default, -2 * default), folded=folded)
