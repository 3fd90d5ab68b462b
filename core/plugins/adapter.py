"""The base of all adapters, the adapter for subclasses of ours, and short trial runs."""

import copyreg
import itertools
import types
import weakref
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar

import numpy as np

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.landscape.built_in_surfaces import Ravine
from ravine.core.landscape.descent import follow
from ravine.core.landscape.path import Path
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.steps import Step, rule_steps
from ravine.core.plugins.faults import fault, guarded, guarded_call, guarded_steps
from ravine.core.plugins.seeded_random import SeededRandom
from ravine.core.plugins.settings import SHAPE, PluginSetting, arguments
from ravine.core.rule import Optimizer
from ravine.core.settings.parameters import check_fields

TRIAL_START = (-7.0, 2.0)
SHAPE_STEPS = 12  # more than 10, the step at which many methods first update a preconditioner


class PluginOptimizer(Optimizer):
    """An adapter. Each has an `update` for networks, and a `steps_on` for surfaces."""

    original: ClassVar[Any]  # the class or function that the user wrote
    file: ClassVar[str] = ""  # an error names a line in this file, if it can
    settings: ClassVar[Sequence[PluginSetting]]
    step_cost: ClassVar[int] = 1  # the time of one step, relative to a step in plain numpy
    _seed = 0

    def __repr__(self) -> str:
        values = (f"{setting.key}={getattr(self, setting.key)!r}" for setting in self.settings)
        return f"{self.name}({', '.join(values)})"

    def reseed(self, seed: int) -> None:
        self._seed = seed

    def arguments(self, **changes: Any) -> dict[str, Any]:
        return arguments(self.settings, vars(self) | changes)


class SubclassAdapter(PluginOptimizer):
    """Adds settings, seeding and error messages to a user's subclass of one of our optimizers."""

    def __post_init__(self) -> None:
        check_fields(self)
        with guarded(self):
            super().__post_init__()

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any]) -> None:
        seeded = vars(self).setdefault("_seeded_random", SeededRandom(self._seed))
        guarded_call(self, partial(seeded.call, super().update, params, grads))

    def steps_on(self, problem: Problem, x: Any, y: Any) -> Iterator[Step]:
        def steps() -> Iterator[Step]:
            seeded, inner = SeededRandom(problem.seed), rule_steps(problem, self, x, y)
            while step := seeded.call(next, inner, None):
                if isinstance(step[0] + step[1], complex):
                    raise FloatingPointError  # the root of a negative float; an array gives NaN
                yield step

        return guarded_steps(self, steps)


def scheduled_lr(current: Any, old: Any, new: Any) -> Any:
    """Return a class's lr after a schedule goes from old to new. Its own changes to lr stay."""
    return new if current is old or not old else current * new / old


def no_lr_to_schedule(optimizer: Optimizer) -> BadInput:
    return BadInput(
        tr("{name} keeps no lr that a schedule or warm-up could change", name=optimizer.name)
    )


class MadeAtRunTime(type):
    """Such a class cannot be imported, so it is pickled as the call that makes it again."""

    recipe: tuple[Any, ...]


copyreg.pickle(MadeAtRunTime, lambda kind: kind.recipe)
_made = weakref.WeakValueDictionary[str, type]()
_numbers = itertools.count(1)


def __getattr__(name: str) -> type:
    """Find a class made here. cloudpickle uses a recipe only for a class that it can find."""
    if name not in _made:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _made[name]


def make_kind(
    name: str,
    bases: tuple[type, ...],
    original: Any,
    settings: Sequence[PluginSetting],
    **body: Any,
) -> Any:
    """Make an optimizer class whose fields are these settings."""
    body |= {setting.key: setting.default for setting in settings}
    body |= {
        "__annotations__": {s.key: Annotated[Any, s.parameter] for s in settings},
        "__doc__": original.__doc__ or f"{name}, from a plug-in.",  # not translated
        "__module__": __name__,
        "original": original,
        "settings": tuple(settings),
    }
    body.setdefault("lr", 1.0)  # if the class has no lr, this holds a schedule's factor
    keywords = {"metaclass": MadeAtRunTime}
    kind = types.new_class(name, bases, keywords, lambda namespace: namespace.update(body))
    kind.__qualname__ = f"{name.replace('.', '_')}_{next(_numbers)}"
    _made[kind.__qualname__] = kind
    return dataclass(kw_only=True, repr=False)(kind)


def trial_error(kind: Any, *, steps: int = 3, may_halt: bool = True) -> BadInput | None:
    """Take a few steps with the default settings, and return the error if there is one."""
    try:
        path = _trial(kind, steps)
    except BadInput as error:
        return error
    return BadInput(str(path.ending)) if path.ending and not (may_halt or path.diverged) else None


def with_shape_setting(make: Callable[..., Any], shape: PluginSetting = SHAPE) -> Any:
    """Return `make(shape)` if the shape of the point changes the path, and otherwise `make()`."""
    kind = make(shape)
    flags = [setting for setting in kind.settings if isinstance(setting.default, bool)]
    for changes in ({}, *({flag.key: not flag.default} for flag in flags)):
        paths = []
        for option in kind.settings[-1].parameter.options:
            with suppress(BadInput):
                paths.append(
                    _trial(kind, SHAPE_STEPS, shape=option, **changes).points - TRIAL_START
                )
        for a, b in itertools.pairwise(paths):
            if a.shape != b.shape or not np.allclose(a, b, rtol=1e-5, atol=1e-12):
                return kind
    return make()


def _trial(kind: Any, steps: int, **settings: Any) -> Path:
    try:
        return follow(Problem(Ravine(), steps), kind(**settings), TRIAL_START)
    except BadInput:
        raise
    except Exception as error:
        raise fault(error, kind.file, kind.name) from error
