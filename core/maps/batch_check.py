"""Checking that a plug-in takes the same steps in a batch of runs as it does in one run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ravine.core.base.endings import within_limit
from ravine.core.elementwise import Array
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.steps import Step, plain_steps
from ravine.core.landscape.surface_base import Gradient
from ravine.core.rule import Optimizer

CHECKED_PLACES = (0, 0.38, 0.71, 1)  # the runs that are checked, as fractions of the batch


class BatchDiffers(Exception):
    """The optimizer fails in a batch, or it mixes the runs, as a norm would."""


def checked_steps(
    steps: Iterator[Step], problem: Problem, starts: Array, optimizer_of: Callable[[int], Optimizer]
) -> Iterator[Step]:
    """Yield a batch's steps, while a few of its runs are repeated alone and compared with it.

    Those runs reuse the batch's gradients, so rounding errors cannot grow.
    """
    checked = {}
    for index in {round(place * (starts.shape[1] - 1)) for place in CHECKED_PLACES}:
        replay = _Replay.of(problem)
        checked[index] = (
            replay,
            plain_steps(replay, optimizer_of(index), *starts[:, index].tolist()),
        )
    try:
        for step in steps:
            x, y, gx, gy = np.broadcast_arrays(*step[:4])
            for index, (replay, alone) in list(checked.items()):
                replay.gradient[:] = float(gx[index]), float(gy[index])
                own_x, own_y = next(alone)[:2]
                size = abs(own_x) + abs(own_y)
                distance = abs(own_x - x[index]) + abs(own_y - y[index])
                if not within_limit(size) and not within_limit(abs(x[index]) + abs(y[index])):
                    del checked[index]
                elif not distance <= 1e-10 * (size + abs(starts[:, index]).sum()):
                    raise BatchDiffers
            yield step
    except Exception as error:  # an error that the batch did not cause comes back in a single run
        raise BatchDiffers from error


@dataclass(frozen=True)
class _Replay(Problem):
    """A problem whose gradient is whatever was last put in `gradient`."""

    gradient: list[float] = field(default_factory=list)

    def stages(self, *, arrays: bool = False) -> Iterator[tuple[int, float, Gradient]]:
        for t, factor, _ in super().stages(arrays=arrays):
            yield t, factor, lambda x, y: (self.gradient[0], self.gradient[1])
