"""Where each start ends, and how many steps it takes to get there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ravine.core.batch import Piece, check_work, marks, sweep
from ravine.core.course import Course
from ravine.core.descent import COORDINATE, NEAR
from ravine.core.elementwise import Array
from ravine.core.errors import BadInput, under
from ravine.core.parameters import Number, Numbers
from ravine.core.progress import Report, silent
from ravine.core.rule import Optimizer
from ravine.core.surface_base import Bounds, Point, Surface

UNFINISHED, DIVERGED = -1, -2
SIZE = Number("", 2, whole=True)
BOUNDS = Numbers("", COORDINATE, ("x from", "x to", "y from", "y to"))


@dataclass(frozen=True, eq=False)
class BasinMap:
    """Every array is indexed [y, x]."""

    starts: Array  # [y, x, 2]
    ends: Array  # [y, x, 2]; inf where the run diverged
    loss: Array
    minima: tuple[Point, ...]  # the surface's own come first, always in the same order
    basin: Array  # an index into `minima`, or UNFINISHED, or DIVERGED
    steps: Array  # from this step on the run stays near its minimum; −1 if it has none
    walks: int

    def shares(self) -> dict[int, float]:
        """The share of the starts that has each value of `basin`."""
        outcomes, counts = np.unique(self.basin, return_counts=True)
        return dict(zip(outcomes.tolist(), (counts / self.basin.size).tolist(), strict=True))

    def rows(self) -> Iterator[list[float]]:
        """x, y, final x, final y and loss, for each start."""
        for row in np.dstack([self.starts, self.ends, self.loss]):
            yield from row.tolist()


def basin_map(
    f: Surface,
    optimizer: Optimizer,
    size: int = 256,
    steps: int = 300,
    bounds: Bounds | None = None,
    **conditions: Any,
) -> BasinMap:
    """Run from size × size starts, spread from edge to edge of the bounds (by default f's own).

    `conditions` are schedule, warmup, clip, noise and seed, as in a scene file.
    """
    with under("size"):
        size = SIZE.check(size)
    with under("bounds"):
        left, right, bottom, top = BOUNDS.check(f.bounds if bounds is None else bounds)
        if left >= right or bottom >= top:
            raise BadInput("must be [x from, x to, y from, y to], each 'to' above its 'from'")
    course = Course(f, steps, **conditions)
    return map_basins(course, optimizer, (left, right, bottom, top), (size, size))


def map_basins(
    course: Course,
    optimizer: Optimizer,
    bounds: Bounds,
    shape: tuple[int, int],
    report: Report = silent,
) -> BasinMap:
    count = math.prod(shape)
    check_work(count, course.steps)
    xs, ys = np.linspace(*bounds[:2], shape[1]), np.linspace(*bounds[2:], shape[0])
    starts = np.reshape(np.meshgrid(xs, ys), (2, count))
    ends, loss = np.empty((2, count)), np.empty(count)
    basin, steps = np.empty(count, int), np.empty(count, int)
    minima, walks = list(usual_minima(course.surface)), 0
    for piece in sweep(course, optimizer, starts, {}, report, trails=True):
        cells = piece.cells
        ends[:, cells], loss[cells] = piece.ends, piece.loss
        basin[cells] = _basins(course.surface, piece.ends, minima)
        steps[cells] = _steps_taken(course, piece, basin[cells], minima)
        walks += piece.walks
    return BasinMap(
        starts.T.reshape(*shape, 2),
        ends.T.reshape(*shape, 2),
        loss.reshape(shape),
        tuple(minima),
        basin.reshape(shape),
        steps.reshape(shape),
        walks,
    )


@lru_cache(maxsize=64)
def usual_minima(f: Surface, most: int = 8) -> tuple[Point, ...]:
    """The marked minima, then the lowest others in f's own bounds. Their order fixes colours."""
    left, right, bottom, top = f.bounds
    x, y = np.meshgrid(np.linspace(left, right, 31), np.linspace(bottom, top, 17))
    x, y = f.settle(x.ravel(), y.ravel())
    inside = (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
    x, y = x[inside], y[inside]
    order = np.lexsort((y.round(6), x.round(6), f(x, y).round(6)))
    minima = list(f.minima)
    for point in zip(x[order].tolist(), y[order].tolist(), strict=True):
        if len(minima) < most and all(math.dist(point, other) > _near(f) for other in minima):
            minima.append(point)
    return tuple(minima)


def _near(f: Surface) -> float:
    left, right, bottom, top = f.bounds
    return NEAR * math.hypot(right - left, top - bottom)


def _basins(f: Surface, ends: Array, minima: list[Point]) -> Array:
    """The minimum that each end is near, as a single path judges it. New ones join `minima`."""
    x, y = ends
    near = _near(f)
    basin = np.where(np.isfinite(x), UNFINISHED, DIVERGED)
    for index, (a, b) in enumerate(usual_minima(f)):
        basin[(basin == UNFINISHED) & ((x - a) ** 2 + (y - b) ** 2 <= near**2)] = index
    rest = np.flatnonzero(basin == UNFINISHED)
    if not len(rest) or (f.curvature is not None and minima):  # a bowl has no other minimum
        return basin
    local = np.array(f.settle(x[rest], y[rest]))
    arrived = np.hypot(*(local - ends[:, rest])) <= near
    rest, local = rest[arrived], local[:, arrived]
    # The odd offset keeps minima at round coordinates off the edges of the bins.
    grain = near / 100
    index_of = {tuple(np.floor(np.divide(m, grain) + 0.382)): i for i, m in enumerate(minima)}
    bins, first, members = np.unique(
        np.floor(local / grain + 0.382), axis=1, return_index=True, return_inverse=True
    )
    indices = []
    for key, point in zip(map(tuple, bins.T), local[:, first].T.tolist(), strict=True):
        if key not in index_of:
            index_of[key] = len(minima)
            minima.append((point[0], point[1]))
        indices.append(index_of[key])
    basin[rest] = np.array(indices, int)[members]
    return basin


def _steps_taken(course: Course, piece: Piece, basin: Array, minima: list[Point]) -> Array:
    assert piece.trail is not None
    arrived = basin >= 0
    if not arrived.any():
        return np.full(len(basin), -1)
    goals = np.array(minima, np.float32)[np.maximum(basin, 0)].T.copy()
    steps, limit = marks(course.steps), _near(course.surface) ** 2
    last_away = np.zeros(len(basin), np.uint16)
    block = max(1, 65_536 // len(basin))  # marks at a time; more would leave the cache
    counts = np.arange(1, len(steps) + 1, dtype=np.uint16)[:, None]
    with np.errstate(all="ignore"):
        for first in range(0, len(steps), block):
            offsets = piece.trail[first : first + block] - goals
            offsets *= offsets
            away = offsets[:, 0] + offsets[:, 1] > limit
            np.maximum(last_away, (away * counts[first : first + block]).max(axis=0), out=last_away)
    return np.where(arrived, steps[np.minimum(last_away, len(steps) - 1)], -1)
