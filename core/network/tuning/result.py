"""What the trials of tuning have found: each run's validation loss against its learning rate."""

import math
import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from ravine.core.base.endings import Ending
from ravine.core.base.language import sentences, tr
from ravine.core.base.summary import Average, Cell, Column, Summary
from ravine.core.network.data import Data
from ravine.core.network.search.trials import TrialOutcome
from ravine.core.network.training.tuning_budget import (
    describe_budget,
    describe_findings,
    describe_other_seeds,
)
from ravine.core.network.training_settings import Training, TrainingRun
from ravine.core.network.tuning.grid import RATES, best_place, next_places, rate_at
from ravine.core.network.tuning.trials import TuningInputs, tuning_inputs
from ravine.core.network.tuning_record import AT_EDGE, NO_LR, NO_SCORE, SOLVED, TUNED

NEAR_BEST = 1.5  # a rate is near the best if its loss is at most this many times as high

Outcomes = Mapping[tuple[int, int], TrialOutcome]  # by the rate's place and the seed


@dataclass(frozen=True, eq=False)
class Rate:
    """One learning rate of a run, tried with every seed."""

    place: int
    outcomes: tuple[TrialOutcome, ...]  # in the order of the seeds
    floor: float  # see `loss_floor`

    @property
    def lr(self) -> float:
        return rate_at(self.place)

    @property
    def losses(self) -> list[float]:
        return [outcome.loss for outcome in self.outcomes]

    @property
    def first_loss(self) -> float:
        """The mean before training, which is the same at every rate."""
        return statistics.fmean(x.losses[0][1] if x.losses else math.inf for x in self.outcomes)

    @property
    def endings(self) -> list[Ending]:
        """Of the seeds that ended early."""
        return [outcome.ending for outcome in self.outcomes if outcome.ending]

    @cached_property
    def loss(self) -> float:
        """The mean over the seeds. It is infinite if any ended early: the others would mislead."""
        return math.inf if self.endings else statistics.fmean(self.losses)

    @cached_property
    def score(self) -> float:
        """What ranks the rates: `loss`, with no seed counted below the floor."""
        floored = (max(loss, self.floor) for loss in self.losses)
        return math.inf if self.endings else statistics.fmean(floored)

    @property
    def solves(self) -> bool:
        return all(loss < self.floor for loss in self.losses)


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """One run's rates so far."""

    rates: tuple[Rate, ...] = ()  # those whose seeds have all ended, from the lowest
    due: tuple[tuple[int, int], ...] = ()  # the place and seed of the trials that its round lacks
    running: Outcomes = field(default_factory=dict)  # those of them that have begun

    @classmethod
    def of(cls, inputs: TuningInputs, known: Outcomes, running: Outcomes, floor: float) -> Self:
        """Follow the rounds as far as the known trials go, whatever the order in which they end."""
        rates: list[Rate] = []
        due: list[tuple[int, int]] = []
        while inputs.has_lr and not due:
            scores = {rate.place: rate.score for rate in rates}
            if not (places := next_places(scores, solved=any(rate.solves for rate in rates))):
                break
            for place in places:
                trials = [(place, seed) for seed in inputs.seeds]
                due += [trial for trial in trials if trial not in known]
                if all(trial in known for trial in trials):
                    rates.append(Rate(place, tuple(known[trial] for trial in trials), floor))
        rates.sort(key=lambda rate: rate.place)
        return cls(tuple(rates), tuple(due), {x: running[x] for x in due if x in running})

    @cached_property
    def best(self) -> Rate | None:
        place = best_place({rate.place: rate.score for rate in self.rates})
        return next((rate for rate in self.rates if rate.place == place), None)

    @property
    def finding(self) -> str:
        """One of `tuning_record.FINDINGS`. It means something only when no trial is due."""
        if self.best is None:
            return NO_SCORE if self.rates else NO_LR
        if self.best.solves:
            return SOLVED
        return AT_EDGE if self.best in (self.rates[0], self.rates[-1]) else TUNED

    @property
    def near_best(self) -> tuple[Rate, ...]:
        """The unbroken stretch of rates around the best whose loss is near the best loss.

        On noisy data even an untrained network is near it, so a rate must also get halfway there.
        """
        if self.best is None:
            return ()
        first = last = self.rates.index(self.best)
        halfway = (self.best.score + max(self.best.first_loss, self.best.score)) / 2
        limit = min(NEAR_BEST * self.best.score, halfway)
        is_near = [rate.score <= limit for rate in self.rates]
        while first > 0 and is_near[first - 1]:
            first -= 1
        while last + 1 < len(is_near) and is_near[last + 1]:
            last += 1
        return self.rates[first : last + 1]

    @property
    def is_good_at_an_end(self) -> bool:
        """Rates that were not tried may then be good too."""
        return any(rate in (self.rates[0], self.rates[-1]) for rate in self.near_best)


@dataclass(frozen=True, eq=False)
class TriedRun:
    label: str
    run: TrainingRun
    sensitivity: Sensitivity


@dataclass(frozen=True, eq=False)
class TuningResult:
    data: Data
    training: Training
    inputs: Mapping[str, TuningInputs]  # of the visible runs, by label
    sensitivities: Mapping[TuningInputs, Sensitivity]
    training_rows: int  # that the trials learn from
    validation_rows: int
    rows_checksum: int  # of all the training rows

    @cached_property
    def runs(self) -> list[TriedRun]:
        runs = self.training.shown_runs()
        return [TriedRun(x, runs[x], self.sensitivities[key]) for x, key in self.inputs.items()]

    @property
    def is_complete(self) -> bool:
        return not any(tried.sensitivity.due for tried in self.runs)

    @property
    def note_on_rates_in_use(self) -> str:
        """More seeds can move the best rates away from those that an earlier tuning chose."""
        found = ((x.run, x.sensitivity.best) for x in self.runs if not x.sensitivity.due)
        differs = any(best and run.edit(lr=best.lr) != run for run, best in found)
        return describe_other_seeds(self.rows_checksum, self.training) if differs else ""

    def restyled(self, data: Data, training: Training) -> Self:
        """Take the names, colours, order and rates of settings that need no other trials."""
        if (data, training) == (self.data, self.training):
            return self
        if not training.shown_runs():  # any data would pass as needing no other trials
            data = self.data
        return replace(self, data=data, training=training, inputs=tuning_inputs(data, training))

    def stopped(self) -> Self:
        """Drop the trials that were still training."""
        ended = {key: replace(each, running={}) for key, each in self.sensitivities.items()}
        return replace(self, sensitivities=ended)

    def rows(self) -> Iterator[tuple[object, ...]]:
        """A trial that ended early has no loss."""
        yield "run", "lr", "seed", "validation_loss"
        for tried in self.runs:
            for rate in tried.sensitivity.rates:
                for seed, outcome in zip(self.training.seed_values, rate.outcomes, strict=True):
                    yield tried.label, rate.lr, seed, "" if outcome.ending else outcome.loss

    def summary(self) -> Summary:
        columns = (
            Column("run", tr("run")),
            Column("lr", tr("best lr")),
            Column("validation_loss", tr("validation loss"), best="lowest"),
            Column("good_lr_from", tr("good from")),
            Column("good_lr_to", tr("good to")),
            Column("diverged", tr("diverged")),
        )
        open_ended = ", ".join(x.label for x in self.runs if x.sensitivity.is_good_at_an_end)
        parts = [
            describe_budget(RATES, self.training.seeds, self.validation_rows)[0],
            self.note_on_rates_in_use,
            tr("A trial takes {steps:,} steps.", steps=self.training.steps),
            tr("± is the sample standard deviation.") if self.training.seeds > 1 else "",
            tr(
                "Good rates were tried near the best. They have at most {factor} times its loss, "
                "and lower the loss at least half as much.",
                factor=NEAR_BEST,
            ),
            tr("{runs}: the good rates reach an end of the range that was tried.", runs=open_ended)
            * bool(open_ended),
            tr("The last column counts the trials that diverged."),
            describe_findings({x.label: x.sensitivity.finding for x in self.runs}),
        ]
        if not self.is_complete:
            parts = [tr("Tuning is unfinished, so these are the best rates so far.")]
        return Summary(columns, tuple(map(_cells, self.runs)), sentences(*parts))


def _cells(tried: TriedRun) -> tuple[Cell, ...]:
    found = tried.sensitivity
    diverged = sum(ending.diverged for rate in found.rates for ending in rate.endings)
    if found.best is None:
        return tried.label, None, None, None, None, diverged
    losses, near = found.best.losses, found.near_best
    loss = Average.of(losses) if len(losses) > 1 else losses[0]
    return tried.label, found.best.lr, loss, near[0].lr, near[-1].lr, diverged
