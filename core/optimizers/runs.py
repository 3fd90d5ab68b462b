"""What the runs of a landscape and of a training have in common: optimizer, label and colour."""

import itertools
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Annotated, Any, Self, TypeVar

from ravine.core.base.errors import BadInput, under
from ravine.core.base.language import translatable
from ravine.core.base.names import free_name
from ravine.core.base.notation import format_number
from ravine.core.optimizers import OPTIMIZERS, SGD
from ravine.core.optimizers.schedules import Clip, Schedule, Warmup
from ravine.core.rule import Optimizer
from ravine.core.settings.catalog import Chosen, Part
from ravine.core.settings.colour import PlaceOrColour, RunColour
from ravine.core.settings.parameters import Flag, Number, Parameter, Text
from ravine.core.settings.section import Section

MAX_RUNS = 32
MOMENTUM_KEYS = ("momentum", "beta1", "beta", "mu")  # what optimizers call their momentum
SHAPES = {  # not translated: they are part of a run's name
    "scalars": "as two scalars",
    "vector": "as a vector",
    "matrix": "as a 1×2 matrix",
}


class UnknownOptimizer(BadInput):
    """No optimizer has this name. Loading a plug-in may add it."""


OPTIMIZERS.error = UnknownOptimizer
OPTIMIZERS.advice = translatable(
    "If it is your own, load its file: File → Load optimizers, or --plugin FILE."
)

Colour = Annotated[
    RunColour | None,
    PlaceOrColour('A place in the palette, or "#rrggbb".', 1, MAX_RUNS, whole=True, unset="auto"),
]


@dataclass(frozen=True)
class Run(Section):
    optimizer: Annotated[Chosen[Optimizer], Part("The update rule.", OPTIMIZERS)] = field(
        default=Chosen.of(SGD())
    )
    label: Annotated[str, Text("Its name in legends and tables.", 100)] = ""
    schedule: Schedule = "constant"
    warmup: Warmup = 0
    clip: Clip = None
    visible: Annotated[bool, Flag("A hidden run is left out of figures and tables.")] = True
    colour: Colour = None

    def edit(self, /, **changes: Any) -> Self:
        if not isinstance(changes.get("optimizer", ""), str | Chosen):
            with under("optimizer"):
                changes["optimizer"] = OPTIMIZERS.convert(changes["optimizer"])
        return super().edit(**changes)

    def parameters(self) -> dict[str, Parameter]:
        found = super().parameters()
        if type(self) is not Run:  # a network's arrays have shapes of their own
            found.pop("shape", None)
        return found

    def rebound(self) -> Self:
        """Return this run after a plug-in's reload. Unchanged settings take the new defaults."""
        old = self.optimizer
        if old.name not in OPTIMIZERS or OPTIMIZERS[old.name] is old.kind:
            return self
        run, defaults = self.edit(optimizer=old.name), dict(Chosen.of(old.kind()).settings)
        for key, value in old.settings:
            if key == "lr" or value != defaults[key]:
                with suppress(BadInput):  # the setting has gone, or no longer takes this value
                    run = run.edit(**{key: value})
        return run

    def describe(self, without: Collection[str] = ()) -> str:
        """List the optimizer's main settings, and any other that was changed, for a legend."""
        return ", ".join(text for key, text in self.described.items() if key not in without)

    @cached_property
    def described(self) -> dict[str, str]:
        """The words for each setting that `describe` lists."""
        defaults = _defaults(type(self), self.optimizer.kind)  # type: ignore[arg-type]
        main = [key for key, value in self.optimizer.parameters.items() if not value.folded]
        values = self.values()
        return {
            key: _describe(key, parameter.label, values[key])
            for key, parameter in self.parameters().items()
            if key not in ("optimizer", "label", "visible", "colour")
            and (key in main or values[key] != defaults.get(key))
        }


R = TypeVar("R", bound=Any)  # a run, or a row of the Activations tab


@lru_cache(maxsize=128)
def _defaults(run: type[Run], optimizer: type[Optimizer]) -> dict[str, Any]:
    return run().edit(optimizer=optimizer()).values()


def _describe(key: str, label: str, value: Any) -> str:
    name = label or key.replace("_", " ")
    if isinstance(value, Chosen):
        return value.name
    if isinstance(value, bool):
        return name if value else f"no {name}"
    if key == "shape":
        return SHAPES[value]
    if isinstance(value, str):
        is_name = value[:1].isalpha() and value not in ("True", "False")
        return value if is_name else f"{name} {value or 'none'}"
    return f"{name} {'off' if value is None else format_number(value)}"


def differences(runs: Sequence[Run], without: Collection[str] = ()) -> list[str]:
    """For each run, the settings in which it differs from another run that has them too."""
    values = [run.values() for run in runs]
    described = [run.described for run in runs]
    differing = {
        key
        for key in {key for words in described for key in words if key not in without}
        if len(runs) == 1 or len({own[key] for own in values if key in own}) > 1
    }
    return [", ".join(words[key] for key in words if key in differing) for words in described]


def numeric_settings(optimizer: Chosen[Optimizer]) -> dict[str, Number]:
    return {key: p for key, p in optimizer.parameters.items() if isinstance(p, Number)}


def has_lr(run: Run) -> bool:
    return "lr" in numeric_settings(run.optimizer)


def momentum_key(optimizer: Chosen[Optimizer]) -> str | None:
    return next((key for key in MOMENTUM_KEYS if key in numeric_settings(optimizer)), None)


def labels(runs: Sequence[Run]) -> list[str]:
    """Each run's label: its own or its optimizer's name, numbered where that is taken."""
    return list(_labels(tuple((run.label.strip(), run.optimizer.name) for run in runs)))


@lru_cache(maxsize=8)  # every card asks, at every edit
def _labels(names: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    own = {label for label, _ in names}
    found: list[str] = []
    for label, optimizer in names:
        found.append(free_name(label or optimizer, {*found, *(own - {label})}))
    return tuple(found)


def renumbered(number: int | None, old: Sequence[Run], new: Sequence[Run]) -> int | None:
    """Find a run's number, from 1, after the list has changed. None if it was removed."""
    if number is None or number > len(old):
        return number
    found = [place for place, run in enumerate(new, 1) if run is old[number - 1]]
    return found[0] if found else number if len(new) >= len(old) else None


class RunList(Section):
    """A section with `runs`, each of its own colour. `chosen` stays with its run when they move."""

    runs: tuple[Run, ...]
    chosen: int

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "runs", with_colours(self.runs))
        object.__setattr__(self, "chosen", max(1, min(self.chosen, len(self.runs))))

    def edit(self, /, **changes: Any) -> Self:
        edited = super().edit(**changes)
        if "runs" not in changes or "chosen" in changes:
            return edited
        chosen = renumbered(self.chosen, self.runs, edited.runs) or edited.chosen
        return edited if chosen == edited.chosen else edited.edit(chosen=chosen)

    @property
    def chosen_index(self) -> int | None:
        """The index of the chosen run or, if that is hidden, of the first visible one."""
        order = [self.chosen - 1, *range(len(self.runs))] if self.runs else []
        return next((index for index in order if self.runs[index].visible), None)


def with_colours(runs: tuple[R, ...]) -> tuple[R, ...]:
    """Give each new run an unused colour. It keeps that colour when other runs change."""
    taken = {run.colour for run in runs}
    free = (colour for colour in itertools.count(1) if colour not in taken)
    return tuple(run if run.colour else replace(run, colour=next(free)) for run in runs)
