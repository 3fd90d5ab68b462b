"""Many runs of one optimizer at once, in machine code and on every core."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from ravine.core.compiled import BLOCK, Loop, loop_of
from ravine.core.course import Course
from ravine.core.descent import FARTHEST
from ravine.core.elementwise import Array, maximum, where
from ravine.core.expression import Term
from ravine.core.progress import Report, silent
from ravine.core.rule import Optimizer
from ravine.core.tracing import Body, Stride, is_traced, traced_stride

PORTION = 1_000_000  # runs × steps, between chances to cancel


@dataclass(frozen=True)
class Sprint:
    """It gives the very numbers that `Optimizer.walk` gives on arrays."""

    course: Course
    optimizer: Optimizer  # a setting may be an array, with a value for each start
    starts: Array  # [axis, run]

    @classmethod
    def when_ready(cls, course: Course, optimizer: Optimizer, starts: Array) -> Self | None:
        """None while there is no machine code: the caller then does the work on numpy."""
        if not is_traced(optimizer):
            return None
        sprint = cls(course, optimizer, starts)
        return sprint if sprint.loop.takes(starts.shape[1] * course.steps) else None

    @property
    def loop(self) -> Loop:
        stride, _ = traced_stride(self.optimizer, self.course)
        return loop_of(_watched(stride), np.dtype(float))

    def ends(self, report: Report = silent) -> Array:
        """Where each run ends, as [axis, run]; inf if it diverged on the way."""
        x, y, fault, _ = self._run(self.starts, 0.0, np.zeros(self.course.steps + 1), report)
        sound = np.isfinite(fault + self.course.surface(*self.starts))
        return np.where(sound, [x, y], np.inf)

    def last_away(self, goals: Array, limit: float, marks: Array, report: Report = silent) -> Array:
        """For each run, the last of the steps `marks` (counted from 1; 0 for none) at which its
        squared distance from its goal, in float32, is above `limit`."""
        counts = np.zeros(self.course.steps + 1)
        counts[marks] = np.arange(1, len(marks) + 1)
        with np.errstate(all="ignore"):
            at_first = counts[0] * _is_away(self.starts, goals, limit)
        found: Array = np.maximum(at_first, self._run(goals, limit, counts, report)[3]).astype(int)
        return found

    def _run(self, goals: Array, limit: float, counts: Array, report: Report) -> list[Array]:
        stride, values = traced_stride(self.optimizer, self.course)
        values |= {"limit": limit, "count": counts[1:]}
        fixed, table = _watched(stride).tabulate(values, self.course.steps)
        rows, loop, size = np.ascontiguousarray(table.T), self.loop, self.starts.shape[1]
        state = self.optimizer.first_state(self.course, *self.starts)
        firsts = [0.0, 0.0, *state, *(values[term.operation] for term in stride.lanes), *goals]
        lanes = np.empty((len(firsts), size + 72))[:, :size]  # offset, or they share cache lines
        for lane, first in zip(lanes, firsts, strict=True):
            lane[:] = first
        width = BLOCK * math.ceil(PORTION / BLOCK / max(self.course.steps, 1))

        def work(first: int) -> int:
            loop.run(fixed, rows, list(lanes[:, first : first + width]))
            return first

        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            for first in pool.map(work, range(0, size, width)):
                report(first / size)
        finally:
            pool.shutdown(cancel_futures=True)
        fault, last, x, y = lanes[:4]
        return [x, y, fault, last]


def _single(value: Any) -> Any:
    return value.apply("single") if isinstance(value, Term) else np.float32(value)


def _is_away(point: Any, goal: Any, limit: Any) -> Any:
    dx, dy = (_single(a) - _single(b) for a, b in zip(point, goal, strict=True))
    return dx * dx + dy * dy > _single(limit)


@lru_cache(maxsize=256)
def _watched(stride: Stride) -> Body:
    """A stride that also notes whether its run has diverged, and when it was last far away."""
    names = ("fault", "last", "goal x", "goal y", "limit", "count")
    fault, last, goal_x, goal_y, limit, count = map(stride.graph.variable, names)
    x, y = stride.after[:2]
    zero_or_nan = 0 * stride.surface.loss(x, y)
    notes = [
        where(maximum(abs(x), abs(y)) <= FARTHEST, fault + zero_or_nan, math.nan),
        where(_is_away((x, y), (goal_x, goal_y), limit), maximum(count, last), last),
    ]
    moving = [fault, last, *stride.state, *stride.lanes, goal_x, goal_y]
    given = stride.given | {"limit": limit, "count": count}
    return Body([*notes, *stride.after], moving, given, [*stride.timed, count])
