"""Recording where an optimizer evaluates the gradient, which is the measure of its work."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.surface_base import Gradient, Point


@dataclass(frozen=True)
class Recorded(Problem):
    """A problem that keeps, for each update of one run, the points where the gradient was taken."""

    visits: list[list[Point]] = field(default_factory=list, compare=False)

    def stages(self, *, arrays: bool = False) -> Iterator[tuple[int, float, Gradient]]:
        self.visits.clear()  # an adapter may start again, with another shape
        for t, factor, gradient in super().stages(arrays=arrays):
            self.visits.append([])
            yield t, factor, partial(_visit, self.visits[-1], gradient)

    def trials(self, t: int) -> Array:
        """The points that update t tried, without the one that it started from."""
        return np.reshape(self.visits[t - 1][1:] if t <= len(self.visits) else [], (-1, 2))

    def counts(self, points: int) -> Array:
        """How many gradients it took to reach each of the path's points.

        An update that starts at one of the last update's trials has that gradient already,
        unless noise or a new batch has changed it.
        """
        repeats = not self.noise and not self.surface.batches(1, 0)
        counts, known = np.ones(points, int), list[Point]()
        counts[:1] = 0
        for t, visited in enumerate(self.visits[: max(points - 1, 0)], 1):
            counts[t] = len(visited) - (repeats and bool(visited) and visited[0] in known)
            known = visited[1:]
        return counts.cumsum()


def _visit(visited: list[Point], gradient: Gradient, x: Any, y: Any) -> Any:
    visited.append((x, y))
    return gradient(x, y)
