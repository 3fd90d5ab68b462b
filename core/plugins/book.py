"""The adapter for a class with the book's `update(params, grads)`."""

import inspect
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.steps import MATRIX, VECTOR, Step, pair
from ravine.core.plugins.adapter import (
    PluginOptimizer,
    make_kind,
    no_lr_to_schedule,
    scheduled_lr,
    trial_error,
    with_shape_setting,
)
from ravine.core.plugins.faults import guarded, guarded_call, guarded_steps
from ravine.core.plugins.seeded_random import SeededRandom
from ravine.core.plugins.settings import BOOK_SHAPE, RATE_NAMES, SHAPE, PluginSetting, signature_of
from ravine.core.rule import MatrixOptimizer, Optimizer

# With these shapes, x and y are two entries of params, as in the book. `math.sqrt(g)` needs the
# first, and `step[mask] = 0` needs the second.
SCALARS = ((), (1,))


def has_book_update(kind: type) -> bool:
    """Whether its `update` takes parameters and gradients, unlike a dict's or a progress bar's."""
    update = getattr(kind, "update", None)
    if not inspect.isfunction(update):
        return False
    found = signature_of(update).values()
    needed = [p.name for p in found if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
    names = [name for name in needed if name != "self"]
    return len(names) == 2 and ("param" in names[0] or names[1].startswith(("g", "d")))


def book_kind(original: Any, name: str, settings: Sequence[PluginSetting], **body: Any) -> Any:
    """Make an adapter class that gives a surface's point in the first shape that works."""

    def make(form: tuple[int, ...], *more: PluginSetting) -> Any:
        return make_kind(name, (BookAdapter,), original, [*settings, *more], form=form, **body)

    forms = [VECTOR, MATRIX, *SCALARS]
    if isinstance(original, type) and not issubclass(original, Optimizer):
        forms = [*SCALARS, VECTOR, MATRIX]
    elif isinstance(original, type) and issubclass(original, MatrixOptimizer):
        forms = [MATRIX]
    form = next((form for form in forms if not trial_error(make(form), may_halt=False)), forms[0])
    if form == MATRIX:
        return make(form)
    return with_shape_setting(partial(make, form), SHAPE if form == VECTOR else BOOK_SHAPE)


class BookAdapter(PluginOptimizer):
    form: ClassVar[tuple[int, ...]] = ()  # the shape of a surface's point
    _build: ClassVar[Any]  # makes an object with `update` from the constructor's arguments

    def __post_init__(self) -> None:
        super().__post_init__()
        self.reseed(0)

    def new_instance(self) -> Any:
        return type(self)._build(**self.arguments())

    def reseed(self, seed: int) -> None:
        with guarded(self):
            self._run = _BookRun(self, seed)

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any]) -> None:
        guarded_call(self, partial(self._run.update, params, grads, self.lr))

    def steps_on(self, problem: Problem, x: Any, y: Any) -> Iterator[Step]:
        return guarded_steps(self, partial(self._steps, problem, x, y))

    def _steps(self, problem: Problem, x: Any, y: Any) -> Iterator[Step]:
        params, single = self._entries(x, y, np.shape(x)), isinstance(x, float)
        run = _BookRun(self, problem.seed)
        for _, factor, gradient in problem.stages(arrays=not single):
            gx, gy = gradient(x, y)
            grads = self._entries(gx, gy, np.shape(x))
            run.update(params, grads, self.lr if factor == 1 else self.lr * factor)
            both = params["w"].reshape(2, *np.shape(x)) if "w" in params else params.values()
            x, y = (axis.item() if single else axis.copy() for axis in both)
            yield x, y, gx, gy, (), ()

    def _entries(self, x: Any, y: Any, batch: tuple[int, ...]) -> dict[str, Any]:
        form = {"vector": VECTOR, "matrix": MATRIX}.get(getattr(self, "shape", ""), self.form)
        if form in SCALARS:
            return {"x": np.full(batch or form, x, float), "y": np.full(batch or form, y, float)}
        return {"w": pair(x, y, batch).reshape(form + batch)}


class _BookRun:
    """One instance of the user's class, with its own random numbers and its current lr."""

    def __init__(self, adapter: BookAdapter, seed: int) -> None:
        self._adapter, self._lr = adapter, adapter.lr
        self._seeded = SeededRandom(seed)
        self._instance = self._seeded.call(adapter.new_instance)

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any], lr: Any) -> None:
        if lr is not self._lr and np.any(lr != self._lr):
            self._set_lr(lr)
        before = dict(params)
        copies = {key: np.array(grads[key]) for key in params}  # it may keep or change these
        result = self._seeded.call(self._instance.update, params, copies)
        if isinstance(result, Mapping) and result.keys() == params.keys():
            params.update(result)
        if params.keys() != before.keys():
            raise BadInput(
                tr("{name}.update must not add or remove keys of params", name=self._adapter.name)
            )
        for key, array in before.items():
            holds_floats = isinstance(array, np.ndarray) and array.dtype.kind == "f"
            if holds_floats and params[key] is not array:
                array[...] = params[key]  # it wrote `params[key] = params[key] - step`
                params[key] = array

    def _set_lr(self, lr: Any) -> None:
        names = [name for rate in (*RATE_NAMES, "alpha") for name in (rate, f"_{rate}")]
        name = next((name for name in names if hasattr(self._instance, name)), None)
        if name is None or "lr" not in vars(self._adapter):
            raise no_lr_to_schedule(self._adapter)
        current = getattr(self._instance, name)
        if name.endswith("alpha") and current is not self._lr:  # its alpha is something else
            raise no_lr_to_schedule(self._adapter)
        setattr(self._instance, name, scheduled_lr(current, self._lr, lr))
        self._lr = lr
