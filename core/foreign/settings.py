"""Reading a foreign class's settings, and giving each a slider that suits it."""

import contextlib
import inspect
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, get_args

from ravine.core.network.training_settings import TrainingRun
from ravine.core.parameters import Flag, Number, Parameter, declared
from ravine.core.rule import LearningRate, Optimizer
from ravine.core.runs import MOMENTUM_KEYS

RATE_NAMES = ("lr", "learning_rate", "step_size", "stepsize", "eta")
TORCH_PLUMBING = ("foreach", "capturable", "differentiable", "fused", "maximize")
OUR_NAMES = ("name", "std", "step", "file", "settings", "original", "shape", "form", "fixed")
USUAL_LR = 0.01  # for a constructor that insists on one


@dataclass(frozen=True)
class Setting:
    key: str  # in scenes and controls
    argument: str  # in the constructor
    default: Any
    parameter: Parameter
    in_tuple: bool = False


def constructor_settings(kind: type, build: Callable[..., object]) -> list[Setting]:
    """One setting for each number, flag, or member of a tuple of numbers among the defaults."""
    own = _signature(kind)
    found = list(_settings(own))
    if any(argument.kind is argument.VAR_KEYWORD for argument in own.values()) and not any(
        name in own for name in RATE_NAMES
    ):
        # It hands **kwargs on: a parent's setting is offered unless this class has fixed it.
        parent = next((base for base in kind.__mro__[1:] if "lr" in _signature(base)), object)
        for name, argument in _signature(parent).items():
            if name not in own and (more := list(_settings({name: argument}))):
                with contextlib.suppress(TypeError):
                    build(**arguments(more, {setting.key: setting.default for setting in more}))
                    found += more
    return sorted(found, key=lambda setting: setting.key != "lr")


def attribute_settings(kind: type[Optimizer]) -> list[Setting]:
    """The settings of a subclass of ours: its numbers and flags, declared or plain."""
    found: dict[str, Setting] = {}
    for base in reversed(kind.__mro__):
        hints = inspect.get_annotations(base)
        known = declared(base) if "__dataclass_fields__" in vars(base) else {}
        for key, value in vars(base).items():
            constant = key.isupper() or "ClassVar" in str(hints.get(key))
            if key.startswith("_") or constant or hasattr(Optimizer, key):
                continue
            if key in known or _is_number(value):
                inherited = found[key].parameter if key in found else None
                parameter = known.get(key) or inherited or _guess(key, value, hints.get(key))
                found[key] = Setting(key, key, value, parameter)
    return list(found.values())


def arguments(settings: Sequence[Setting], values: Mapping[str, Any]) -> dict[str, Any]:
    """The constructor's arguments for these values of the settings."""
    found: dict[str, Any] = {}
    for setting in settings:
        value = values[setting.key]
        if type(setting.default) is int and type(value) is float and value.is_integer():
            value = int(value)
        name = setting.argument
        found[name] = (*found.get(name, ()), value) if setting.in_tuple else value
    return found


def free_key(name: str) -> str:
    """A setting's key, out of the way of the keys that every run has, such as `warmup`."""
    key = name.lower()
    taken = {*OUR_NAMES, *declared(TrainingRun)}
    return f"own_{key}" if key in taken or hasattr(Optimizer, key) else key


def _signature(kind: type) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(kind.__init__).parameters  # type: ignore[misc]


def _settings(signature: Mapping[str, inspect.Parameter]) -> Iterator[Setting]:
    rate = next((name for name in RATE_NAMES if name in signature), None)
    for name, argument in signature.items():
        default = argument.default
        key = "lr" if name == rate else free_key(name)
        if name == rate and default is not None and not _is_number(default):
            default = USUAL_LR
        if _is_number(default) and name not in TORCH_PLUMBING:
            yield Setting(key, name, default, _guess(key, default, argument.annotation))
        elif isinstance(default, tuple | list) and all(map(_is_number, default)):
            hint = float if any(isinstance(member, float) for member in default) else None
            for number, member in enumerate(default, 1):
                key = f"{name.lower().removesuffix('s')}{number}"
                yield Setting(key, name, member, _guess(key, member, hint), in_tuple=True)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _guess(key: str, default: Any, hint: object) -> Parameter:
    """Only the slider's range is a guess. What may be typed is left to the class itself."""
    help = f"The optimizer's own {key}; its default is {default}."
    if key == "lr":
        rate: Parameter = get_args(LearningRate)[1]
        return rate
    if isinstance(default, bool):
        return Flag(help, folded=True)
    folded = key not in MOMENTUM_KEYS
    counts = default > 1 or re.search(r"\bint\b", str(hint))
    if isinstance(default, Integral) and counts and "float" not in str(hint):
        slider = min(0, int(default)), max(10, 4 * int(default))
        return Number(help, slider=slider, whole=True, folded=folded)
    if key.endswith("weight_decay") and not default:
        return Number(help, slider=(1e-5, 1), log=True, folded=folded)
    if 0 <= default < 1 and (default == 0 or default >= 0.5 or not folded):
        return Number(help, slider=(0, max(0.99, default)), folded=folded)
    if default > 0:
        return Number(help, slider=(default / 100, default * 100), log=True, folded=folded)
    return Number(help, slider=(2 * default, -2 * default), folded=folded)
