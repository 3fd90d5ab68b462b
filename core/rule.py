"""What every optimizer shares. A subclass declares its settings and memory, and fills `rule`."""

import copy
from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

import numpy as np

from ravine.core.catalog import Named
from ravine.core.course import Course
from ravine.core.elementwise import Array, T
from ravine.core.errors import BadInput
from ravine.core.parameters import Number

Memory: TypeAlias = tuple[T, ...]
# After an update: x, y, the gradient that led there, and each axis's memory.
Step: TypeAlias = tuple[Any, Any, Any, Any, tuple[Any, ...], tuple[Any, ...]]

# A rule's temporaries stay in the processor's cache when it gets this many weights at a time.
SLICE = 16_384

LearningRate = Annotated[
    float,
    Number("The learning rate: it scales every step.", 0, slider=(1e-5, 10), log=True),
]
Decay = Annotated[
    float,
    Number("The share of its velocity that the ball keeps each step.", 0, 1, slider=(0, 0.99)),
]


@dataclass(frozen=True)
class Slot:
    """One thing that a rule remembers about each weight."""

    symbol: str
    meaning: str = ""
    points: Literal["uphill", "downhill"] | None = None  # for memories that are a direction
    start: float | Literal["lr"] = 0.0


class Halt(Exception):
    """An optimizer has no next step. The message says why, in a few words."""


class Optimizer(Named):
    lr: float
    memory: ClassVar[tuple[Slot | str, ...]] = ()
    equations: ClassVar[tuple[str, ...]] = ()  # the rule in LaTeX; \eta is lr
    takes_arrays: ClassVar[bool] = True  # `walk` can follow many starts or settings at once
    trains_networks: ClassVar[bool] = True

    def rule(self, w: T, g: T, memory: Memory[T], t: int) -> tuple[T, Memory[T]]:
        """The change to weight w with gradient g at update t (from 1), and the new memory."""
        raise NotImplementedError(f"{self.name} defines no rule(w, g, memory, t)")

    def stable_below(self, curvature: Any) -> Any:
        """The lr past which it diverges on a quadratic of this curvature, if theory gives one."""
        return None

    @classmethod
    def slots(cls) -> list[Slot]:
        return [Slot(slot) if isinstance(slot, str) else slot for slot in cls.memory]

    def first_memory(self, w: T) -> Memory[T]:
        starts = [self.lr if slot.start == "lr" else slot.start for slot in self.slots()]
        zero = 0.0 if isinstance(w, float) else np.zeros_like(w)
        return tuple(zero + start for start in starts)

    def update(self, params: MutableMapping[Any, Any], grads: Mapping[Any, Any]) -> None:
        """Make one update, in place, to a dict of numbers or arrays."""
        for key, w in params.items():
            _check_pair(key, w, grads)
        state = vars(self).setdefault("_state", {})
        for key, w in params.items():
            is_array = isinstance(w, np.ndarray)
            weights = w if is_array else np.array(w, np.result_type(w, 0.0))
            t, memories = state.get(key, (0, {}))
            state[key] = (t + 1, memories)
            self._update_array(weights, np.asarray(grads[key]), memories, t + 1)
            if not is_array:
                params[key] = weights[()] if isinstance(w, np.generic) else float(weights)

    def _update_array(self, weights: Array, grads: Array, memories: dict[int, Any], t: int) -> None:
        flat, slopes = weights.reshape(-1), grads.reshape(-1)
        for first in range(0, flat.size, SLICE):
            w = flat[first : first + SLICE]
            g = slopes[first : first + SLICE].astype(w.dtype)  # a copy, which the rule may keep
            memory = memories[first] if t > 1 else self.first_memory(w)
            change, memories[first] = self.rule(w, g, memory, t)
            w += change
        if not np.may_share_memory(flat, weights):
            weights[...] = flat.reshape(weights.shape)

    def walk(self, course: Course, x: T, y: T) -> Iterator[Step]:
        """Follow a course from (x, y), leaving this optimizer as it was.

        The start may be arrays, and then so may the settings.
        """
        scheduled, lr = copy.copy(self), self.lr
        rule = scheduled.rule
        for t, factor, gradient in course.stages(arrays=not isinstance(x, float)):
            scheduled.lr = lr * factor
            if t == 1:
                memory_x, memory_y = scheduled.first_memory(x), scheduled.first_memory(y)
            gx, gy = gradient(x, y)
            dx, memory_x = rule(x, gx, memory_x, t)
            dy, memory_y = rule(y, gy, memory_y, t)
            x, y = x + dx, y + dy
            yield x, y, gx, gy, memory_x, memory_y


def _check_pair(key: object, w: Any, grads: Mapping[Any, Any]) -> None:
    if key not in grads:
        raise BadInput(f"grads has no entry for {key!r}")
    if isinstance(w, list | tuple) or (isinstance(w, np.ndarray) and w.dtype.kind != "f"):
        raise BadInput(f"params[{key!r}] must be a number or a numpy array of floats")
    if np.shape(grads[key]) != np.shape(w):
        shapes = f"{np.shape(grads[key])}, but the parameter's is {np.shape(w)}"
        raise BadInput(f"the shape of grads[{key!r}] is {shapes}")
