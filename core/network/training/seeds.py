"""A run's histories, one for each seed, and their mean.

A mean never changes its members on the way. It ends where the first of its seeds does, because the
mean of the others would make a run look better just when it fails.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce

import numpy as np

from ravine.core.base.endings import Cause, Ending
from ravine.core.elementwise import Array
from ravine.core.network.training.history import History
from ravine.core.network.training_settings import TrainingRun

Series = tuple[Array, Array]  # steps, and the value at each


@dataclass(frozen=True, eq=False)
class MeanCurve:
    steps: Array
    mean: Array
    band: tuple[Array, Array] | None = None  # the lowest and the highest value, of several seeds
    apart: Mapping[int, Series] = field(default_factory=dict)  # by seed: what is not in the mean
    ends: Mapping[int, tuple[float, float]] = field(default_factory=dict)  # each seed's last point

    @property
    def series(self) -> Series:
        return self.steps, self.mean


@dataclass(frozen=True, eq=False)
class TrainedRun:
    label: str
    run: TrainingRun
    histories: Mapping[int, History]  # by seed
    last_step: int = 0  # where each of them should end

    @property
    def history(self) -> History:
        """That of the first seed. Only it has histograms."""
        return next(iter(self.histories.values()))

    @cached_property
    def endings(self) -> dict[int, Ending]:
        """Why seeds ended early, by seed."""
        return {seed: each.ending for seed, each in self.histories.items() if each.ending}

    @property
    def diverged(self) -> list[int]:
        return [seed for seed, ending in self.endings.items() if ending.diverged]

    @property
    def reached(self) -> int:
        """The last step at which any seed was measured."""
        return max((each.last.step for each in self.histories.values() if each.last), default=0)

    @cached_property
    def averaged(self) -> dict[int, History]:
        """The seeds in the mean.

        Once a seed is complete, the mean does not wait for those that still train or were stopped.
        A seed that ended by itself, as by divergence, is always in it.
        """
        histories = self.histories.items()
        complete = {seed for seed, x in histories if x.last and x.last.step >= self.last_step}
        wanted = complete or {seed for seed, history in histories if history.last}
        wanted |= {seed for seed, end in self.endings.items() if end.cause is not Cause.STOPPED}
        return {seed: history for seed, history in histories if seed in wanted}

    @cached_property
    def on_same_rows(self) -> "TrainedRun":
        histories = {seed: each.on_same_rows() for seed, each in self.histories.items()}
        return replace(self, histories=histories)

    def curve(self, name: str, factor: float = 1) -> MeanCurve:
        """The mean over the seeds of `History.series(name)`, times a factor."""
        each = {seed: history.series(name) for seed, history in self.histories.items()}
        each = {seed: (steps, factor * values) for seed, (steps, values) in each.items()}
        members = [each[seed] for seed in self.averaged] or [(np.empty(0), np.empty(0))]
        shared = reduce(partial(np.intersect1d, assume_unique=True), (x for x, _ in members))
        table = np.array([values[np.searchsorted(steps, shared)] for steps, values in members])
        apart = {}
        for seed, (steps, values) in each.items():
            is_joined = seed in self.averaged and len(shared) > 0
            first = int(np.searchsorted(steps, shared[-1])) if is_joined else 0
            if len(steps) > first + is_joined:
                apart[seed] = steps[first:], values[first:]
        band = (table.min(axis=0), table.max(axis=0)) if len(members) > 1 else None
        ends = {seed: (x[-1], values[-1]) for seed, (x, values) in each.items() if len(x)}
        return MeanCurve(shared, table.mean(axis=0), band, apart, ends)
