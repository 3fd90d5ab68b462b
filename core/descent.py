"""One optimizer's path over a surface, and how it ended."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from ravine.core.course import Course
from ravine.core.elementwise import Array
from ravine.core.errors import under
from ravine.core.parameters import Number, Numbers
from ravine.core.progress import Report, silent
from ravine.core.rule import Halt, Optimizer
from ravine.core.surface_base import Point, Surface

FARTHEST = 1e12  # a coordinate past this has diverged
NEAR = 0.005  # of the diagonal of the surface's own bounds: this close to a minimum has converged
DIVERGED, UNDEFINED, NO_SLOPE = "diverged", "f undefined", "slope undefined"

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
        return self.stopped in (DIVERGED, UNDEFINED, NO_SLOPE)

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
        left, right, bottom, top = self.surface.bounds
        near = NEAR * np.hypot(right - left, top - bottom)
        local = np.concatenate(self.surface.settle(*self.points[-1:].T))
        for minimum in (*self.surface.minima, local):
            close = np.hypot(*(self.points - minimum).T) <= near
            if close[-1]:
                return int(np.flatnonzero(~close).max(initial=-1)) + 1
        return None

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
    xs, ys = [start[0]], [start[1]]
    stopped = ""
    walk = optimizer.walk(course, *start)
    stretch = 2000 if optimizer.takes_arrays else 20  # between chances to cancel
    try:
        with np.errstate(all="ignore"):
            for done in range(0, course.steps, stretch):
                report(done / course.steps)
                for x, y, _, _, _, _ in itertools.islice(walk, stretch):
                    if not (-FARTHEST <= x <= FARTHEST and -FARTHEST <= y <= FARTHEST):
                        raise OverflowError
                    xs.append(x)
                    ys.append(y)
    except Halt as halt:
        stopped = str(halt)
    except (ArithmeticError, ValueError) as error:
        # Floats raise where arrays give inf or NaN. Any other ValueError is a fault in a plug-in.
        if isinstance(error, ValueError) and not _is_domain_error(error):
            raise
        has_slope = np.isfinite(course.surface.gradient(xs[-1], ys[-1])).all()
        overflowed = abs(course.surface(xs[-1], ys[-1])) > 1e100
        stopped = DIVERGED if has_slope or overflowed else NO_SLOPE

    points = np.array([xs, ys]).T
    losses = course.surface(*points.T)
    if not np.isfinite(losses).all():
        end = int(np.argmin(np.isfinite(losses)))
        stopped = UNDEFINED if np.isnan(losses[end]) or end == 0 else DIVERGED
        points, losses = points[:end], losses[:end]
    return Path(points, losses, stopped, course.surface)


def _is_domain_error(error: ValueError) -> bool:
    return str(error).startswith(("math domain", "expected a"))  # the wording of math's errors


def arrive(
    course: Course, optimizer: Optimizer, x: Array, y: Array, report: Report = silent
) -> tuple[Array, Array, Array]:
    """Where each of many starts ends, and its loss there; inf for one that diverged."""
    with np.errstate(all="ignore"):
        sound = np.isfinite(course.surface(x, y))
        for t, (x, y, *_) in enumerate(optimizer.walk(course, x, y)):  # noqa: B020
            report(t / course.steps)
            sound &= (abs(x) <= FARTHEST) & (abs(y) <= FARTHEST) & np.isfinite(course.surface(x, y))
    x, y, loss = np.where(sound, [x, y, course.surface(x, y)], np.inf)
    return x, y, loss
