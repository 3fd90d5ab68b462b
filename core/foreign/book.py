"""A class with the book's `update(params, grads)`, as one of our optimizers."""

import inspect
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, ClassVar

import numpy as np

from ravine.core.elementwise import T
from ravine.core.errors import BadInput
from ravine.core.foreign.adapter import Foreign, rescaled
from ravine.core.foreign.dice import Dice
from ravine.core.foreign.settings import RATE_NAMES
from ravine.core.landscape.course import Course
from ravine.core.rule import Step


def has_book_update(kind: type) -> bool:
    """Its `update` takes parameters and gradients, unlike that of a dict or a progress bar."""
    update = getattr(kind, "update", None)
    if not inspect.isfunction(update):
        return False
    found = inspect.signature(update).parameters.values()
    needed = [p.name for p in found if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
    names = [name for name in needed if name != "self"]
    return len(names) == 2 and ("param" in names[0] or names[1].startswith(("g", "d")))


class BookAdapter(Foreign):
    # Of x and of y. No axes suits `math.sqrt(g)`; one suits `step[mask] = 0`.
    shape: ClassVar[tuple[int, ...]] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        with self.guarded():
            self._running = _Running(self, seed=0)

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any]) -> None:
        with self.guarded():
            self._running.update(params, grads, self.lr)

    def walk(self, course: Course, x: T, y: T) -> Iterator[Step]:
        shape = np.shape(x) or self.shape
        params = {"x": np.full(shape, x, float), "y": np.full(shape, y, float)}
        with self.guarded():
            running = _Running(self, course.seed)
            for _, factor, gradient in course.stages(arrays=not isinstance(x, float)):
                gx, gy = gradient(x, y)
                grads = {"x": np.full(shape, gx, float), "y": np.full(shape, gy, float)}
                running.update(params, grads, self.lr if factor == 1 else self.lr * factor)
                if isinstance(x, float):
                    x, y = params["x"].item(), params["y"].item()
                else:
                    x, y = params["x"].copy(), params["y"].copy()
                yield x, y, gx, gy, (), ()


class _Running:
    """One instance of the class, from its first update on."""

    def __init__(self, adapter: BookAdapter, seed: int) -> None:
        self._adapter = adapter
        self._lr = adapter.lr
        self._dice = Dice(seed)
        self._inner: Any = None
        Dice(seed).roll(self._build)

    def _build(self) -> None:
        self._inner = self._adapter.original(**self._adapter.arguments())

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any], lr: Any) -> None:
        if lr is not self._lr and np.any(lr != self._lr):
            self._schedule(lr)
        before = dict(params)
        given = {key: np.array(grads[key]) for key in params}  # it may keep or change these
        self._dice.roll(self._call, params, given)
        for key, array in before.items():
            if isinstance(array, np.ndarray) and params[key] is not array:
                array[...] = params[key]  # from `params[key] = params[key] - step`
                params[key] = array

    def _call(self, params: Any, grads: Any) -> None:
        result = self._inner.update(params, grads)
        if isinstance(result, Mapping) and result.keys() == params.keys():
            params.update(result)
        if len(params) != len(grads):
            raise BadInput(f"{self._adapter.name}.update must not add or remove keys of params")

    def _schedule(self, lr: Any) -> None:
        names = [name for rate in (*RATE_NAMES, "alpha") for name in (rate, f"_{rate}")]
        name = next((name for name in names if hasattr(self._inner, name)), None)
        if name is None or "lr" not in vars(self._adapter):
            raise self._adapter.cannot_be_scheduled()
        if name.endswith("alpha") and getattr(self._inner, name) is not self._lr:
            raise self._adapter.cannot_be_scheduled()
        setattr(self._inner, name, rescaled(getattr(self._inner, name), self._lr, lr))
        self._lr = lr
