"""Where each start ends, and how many steps it takes to get there."""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ravine.core.base.cost import Cost
from ravine.core.base.display import ShownAsPicture
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, silent, waiting
from ravine.core.elementwise import Array
from ravine.core.landscape.costs import batch_cost
from ravine.core.landscape.minima import NEWTON_STEPS, NO_MINIMUM, MinimumFinder
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.surface_base import Bounds, Point
from ravine.core.maps.batch import Piece, run_all
from ravine.core.optimizers import Newton
from ravine.core.rule import Optimizer

UNFINISHED, DIVERGED = NO_MINIMUM, -2
FINDING_STEPS = 30  # finding the minimum near an end point costs about as much as this many steps
MAX_FINDING_SECONDS = 0.4  # between chances to cancel


@dataclass(frozen=True, eq=False)
class Arrivals:
    """The arrays are indexed [y, x]."""

    minima: tuple[Point, ...]  # the surface's main ones come first, always in the same order
    basin: Array  # an index into `minima`, or UNFINISHED, or DIVERGED
    steps: Array  # from this step on the run stays near its minimum; −1 if it has none

    def shares(self) -> dict[int, float]:
        """The fraction of the starts that has each value of `basin`."""
        fractions = np.bincount(self.basin.ravel() - DIVERGED) / self.basin.size
        return {index: value for index, value in enumerate(fractions.tolist(), DIVERGED) if value}


@dataclass(frozen=True, eq=False)
class BasinMap(ShownAsPicture):
    starts: Array  # [y, x, 2]
    ends: Array  # [y, x, 2]; inf where the run diverged
    loss: Array  # [y, x]
    walks: int  # how many separate loops over the steps it took
    _arrivals: "Arrivals | Callable[[], BasinMap]" = field(repr=False)

    @cached_property
    def arrivals(self) -> Arrivals:
        """Where each run arrived. This runs the map again, unless it was `judged`."""
        known = self._arrivals
        return known if isinstance(known, Arrivals) else known().arrivals

    def rows(self) -> Iterator[list[float]]:
        """x, y, final x, final y and loss, for each start."""
        for row in np.dstack([self.starts, self.ends, self.loss]):
            yield from row.tolist()


def basins_cost(
    problem: Problem, kind: type[Optimizer], cells: int, *, judged: bool = True
) -> Cost:
    return batch_cost(problem.continued().longer(FINDING_STEPS) if judged else problem, kind, cells)


def map_basins(
    problem: Problem,
    optimizer: Optimizer,
    bounds: Bounds,
    shape: tuple[int, int],
    report: Report = silent,
    *,
    judged: bool = True,
) -> BasinMap:
    """Run from a grid of starts. Without `judged`, the arrivals are computed on first use."""
    count, f = math.prod(shape), problem.surface
    cost = basins_cost(problem, type(optimizer), count, judged=judged)
    cost.check(tr("Use a smaller size or fewer steps."))
    xs, ys = np.linspace(*bounds[:2], shape[1]), np.linspace(*bounds[2:], shape[0])
    starts = np.reshape(np.meshgrid(xs, ys), (2, count))
    ends, loss = np.empty((2, count)), np.empty(count)
    basin, steps = np.empty(count, int), np.empty(count, int)
    finder, walks, done = MinimumFinder(f) if judged else None, 0, 0
    for piece in run_all(problem, optimizer, starts, report, trails=judged):
        cells, walks, done = piece.cells, walks + piece.walks, done + len(piece.loss)
        ends[:, cells], loss[cells] = piece.ends, piece.loss
        if finder:
            basin[cells], steps[cells] = _judge(
                problem, piece, finder, waiting(report, done / count)
            )
    arrivals = (
        Arrivals(tuple(finder.minima), basin.reshape(shape), steps.reshape(shape))
        if finder
        else partial(map_basins, problem, copy.copy(optimizer), bounds, shape)
    )
    start_grid, end_grid = starts.T.reshape(*shape, 2), ends.T.reshape(*shape, 2)
    return BasinMap(start_grid, end_grid, loss.reshape(shape), walks, arrivals)


def _judge(
    problem: Problem, piece: Piece, finder: MinimumFinder, report: Report
) -> tuple[Array, Array]:
    """The `basin` and the `steps` of some runs, as in Arrivals."""
    seconds = batch_cost(Problem(problem.surface, NEWTON_STEPS), Newton, len(piece.loss)).seconds
    parts = []
    for ends in np.array_split(piece.ends, math.ceil(seconds / MAX_FINDING_SECONDS), axis=1):
        report(0)
        parts.append(np.where(np.isfinite(ends[0]), finder.find(ends), DIVERGED))
    basin = np.concatenate(parts)
    if not (basin >= 0).any():
        return basin, np.full(len(basin), -1)
    goals = np.array(finder.minima)[np.maximum(basin, 0)].T
    steps = piece.arrival_steps(problem, goals, finder.radius, report)
    basin[(basin >= 0) & (steps < 0)] = UNFINISHED  # the run passes the minimum but does not stay
    return basin, np.where(basin >= 0, steps, -1)
