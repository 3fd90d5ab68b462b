"""One optimizer's path over a surface, and how it ended."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.errors import under
from ravine.core.landscape.course import Course
from ravine.core.landscape.surface_base import Point, Surface
from ravine.core.parameters import Number, Numbers
from ravine.core.progress import Report, silent
from ravine.core.rule import Halt, Optimizer

FARTHEST = 1e12  # a coordinate past this has diverged
NEAR = 0.005  # of the diagonal of the surface's own bounds: this close to a minimum has converged
DIVERGED, UNDEFINED, NO_SLOPE = "diverged", "f undefined", "slope undefined"
BY_ZERO = "division by zero"

COORDINATE = Number("", -FARTHEST, FARTHEST)
START = Numbers(
    "Where every run begins. Drag the handle, or click the plot.", COORDINATE, ("x", "y")
)
Start = Annotated[Point, START]


@dataclass(frozen=True, eq=False)
class Path:
    points: Array  # (steps + 1, 2), or fewer rows if the run stopped early
    losses: Array
    stopped: str = ""  # why it ended early, at step len(points)
    surface: Surface | None = None

    @property
    def diverged(self) -> bool:
        return self.stopped in (DIVERGED, UNDEFINED, NO_SLOPE, BY_ZERO)

    @property
    def trouble(self) -> str:
        """What went wrong, if anything did."""
        if self.stopped:
            return f"{self.stopped} at step {len(self.points)}"
        return "unstable" if self.losses[-1] > self.losses[0] else ""

    @cached_property
    def converged_at(self) -> int | None:
        """The step from which the path stays near one minimum, marked or not."""
        if self.stopped or self.surface is None:
            return None
        near, end = nearness(self.surface), self.points[-1]
        marked = [minimum for minimum in self.surface.minima if math.dist(minimum, end) <= near]
        minimum = marked[0] if marked else np.concatenate(self.surface.settle(*end[:, None]))
        close = np.hypot(*(self.points - minimum).T) <= near
        return int(np.flatnonzero(~close).max(initial=-1)) + 1 if close[-1] else None

    @property
    def outcome(self) -> str:
        return self.trouble or ("unfinished" if self.converged_at is None else "converged")


def descend(f: Surface, optimizer: Optimizer, start: Point, steps: int, **conditions: Any) -> Path:
    """The path of `steps` updates from `start`. The optimizer is left as it was.

    `conditions` are schedule, warmup, clip, noise and seed, as in a scene file.
    """
    with under("start"):
        start = START.check(start)
    return follow(Course(f, steps, **conditions), optimizer, start)


def follow(course: Course, optimizer: Optimizer, start: Point, report: Report = silent) -> Path:
    f, flat, stopped = course.surface, list(start), ""
    low, high = -FARTHEST, FARTHEST
    stretch = 2000 if optimizer.takes_arrays else 20  # between chances to cancel
    try:
        with np.errstate(all="ignore"):
            walk = optimizer.walk(course, *start)
            for done in range(0, course.steps, stretch):
                report(done / course.steps)
                for x, y, _, _, _, _ in itertools.islice(walk, stretch):
                    if not (x <= high and x >= low and y <= high and y >= low):
                        raise OverflowError
                    flat.append(x)
                    flat.append(y)
    except Halt as halt:
        stopped = str(halt)
    except ArithmeticError as error:  # a plug-in's floats raise where arrays give inf or NaN
        stopped = BY_ZERO if isinstance(error, ZeroDivisionError) else DIVERGED
        if _is_undefined(f.compiled(arrays=True).gradient, flat[-2:]):
            stopped = NO_SLOPE

    points = np.fromiter(flat, float, len(flat)).reshape(-1, 2)
    losses = f(points[:, 0], points[:, 1])
    if not np.isfinite(losses).all():
        end = int(np.argmin(np.isfinite(losses)))
        undefined = _is_undefined(f.compiled(arrays=True).value, points[end])
        points, losses, stopped = points[:end], losses[:end], UNDEFINED if undefined else DIVERGED
    return Path(points, losses, stopped, f)


def _is_undefined(function: Callable[..., Any], point: Any) -> bool:
    """Whether the result is not finite, and not because a number grew too large on the way."""
    faults: list[str] = []
    with np.errstate(all="call", under="ignore", call=lambda fault, _: faults.append(fault)):
        result = function(*np.array(point, float))
    return not np.isfinite(result).all() and faults[:1] != ["overflow"]


def nearness(f: Surface) -> float:
    """The distance from a minimum within which a run has arrived."""
    left, right, bottom, top = f.bounds
    return NEAR * math.hypot(right - left, top - bottom)
