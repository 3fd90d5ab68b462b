"""Tunes the learning rate of every training run, on an equal budget and on validation rows."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from ravine.core.base.cache import Cache
from ravine.core.base.endings import Cause
from ravine.core.base.errors import BadInput, Failure
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, silent, waiting
from ravine.core.network.data import Data
from ravine.core.network.dataset import prepare
from ravine.core.network.search.trials import TrialOutcome, held_out
from ravine.core.network.shape import Shape
from ravine.core.network.training import check_runs
from ravine.core.network.training.costs import refuse_if_too_large
from ravine.core.network.training.tuning_budget import checksum_of_rows, checksum_of_run
from ravine.core.network.training_settings import Training
from ravine.core.network.tuning.grid import RATES
from ravine.core.network.tuning.result import Sensitivity, TuningResult
from ravine.core.network.tuning.trials import (
    Trial,
    TuningInputs,
    loss_floor,
    run_trial,
    trials_cost,
    tuning_inputs,
)
from ravine.core.network.tuning_record import TunedRun, TuningRecord
from ravine.core.optimizers.runs import MAX_RUNS, labels
from ravine.core.parallel.tasks import Update, run_labelled_tasks
from ravine.core.parallel.workers import executor_or_workers

Known = dict[tuple[int, int], TrialOutcome]  # one run's trials, by the rate's place and the seed

_known = Cache[Known](2 * MAX_RUNS)


def try_rates(
    data: Data, training: Training, report: Report = silent, *, executor: Executor | None = None
) -> TuningResult:
    """Train every visible run at RATES learning rates, on all the cores or on `executor`.

    `report` gets the result so far. A trial that has ended before is not trained again.
    """
    inputs = tuning_inputs(data, training)
    if not any(each.has_lr for each in inputs.values()):
        raise BadInput(tr("There is nothing to tune: add or show a run that has an lr."))
    if not training.steps:
        raise BadInput(tr("There is nothing to tune with 0 steps."), "training.steps")
    rows_checksum = checksum_of_rows(prepare(data, waiting(report, 0)))
    dataset = held_out(data, waiting(report, 0))
    shape = Shape.of(dataset, training)
    check_runs(shape, training)
    cost, workers = trials_cost(shape, training)
    refuse_if_too_large(cost)

    rounds = _Rounds(inputs, loss_floor(dataset, training))
    sizes = shape.train_rows, shape.test_rows

    def so_far() -> TuningResult:
        return TuningResult(data, training, inputs, dict(rounds.found), *sizes, rows_checksum)

    trials, before = rounds.due(), rounds.ended

    def collect(done: float, updates: list[Update[Trial]]) -> None:
        trained = before + done * len(trials)
        rounds.take(updates)
        if any(update.ended for update in updates) and not rounds.has_failed:
            trials.update(rounds.due())  # a run starts its next round without waiting for the rest
        report(trained / rounds.total, so_far() if updates else None)

    if trials:
        report(before / rounds.total, so_far())
        work = partial(run_trial, dataset, [each.single for each in rounds.found])
        with executor_or_workers(executor, workers) as pool:
            run_labelled_tasks(work, trials, collect, pool)
    rounds.check_for_broken_runs()
    return so_far()


def with_best_rates(result: TuningResult) -> Training:
    """The result's settings, with each visible run at its best lr, and a record of the budget."""
    training = result.training
    runs, tuned = dict(zip(labels(training.runs), training.runs, strict=True)), []
    for tried in result.runs:
        best = tried.sensitivity.best
        runs[tried.label] = run = tried.run.edit(lr=best.lr) if best else tried.run
        checksum = checksum_of_run(result.rows_checksum, training, run)
        tuned.append(TunedRun(checksum, tried.sensitivity.finding))
    record = TuningRecord(RATES, training.seeds, result.validation_rows, tuple(tuned))
    return replace(training, runs=tuple(runs.values()), tuned=record)


class _Rounds:
    """Keeps track of every run's trials. Runs that differ only in their lr share theirs."""

    def __init__(self, inputs: dict[str, TuningInputs], floor: float) -> None:
        self._floor = floor
        self._labels = {each: label for label, each in inputs.items()}
        self._inputs = list(self._labels)
        self._known = [_known.get((each.source, each.single), dict) for each in self._inputs]
        self._running: list[Known] = [{} for _ in self._inputs]
        self.found = {each: self._sensitivity(run) for run, each in enumerate(self._inputs)}
        self.total = sum(RATES * len(each.seeds) for each in self._inputs if each.has_lr)
        self.has_failed = False  # whether a task ended without an outcome

    @property
    def ended(self) -> int:
        """The trials that have ended, with those of rates that still lack a seed."""
        count = 0
        for each, found in self.found.items():
            places = {rate.place for rate in found.rates} | {place for place, _ in found.due}
            count += len(places) * len(each.seeds) - len(found.due)
        return count

    def due(self) -> dict[Trial, str]:
        """The trials of every run's next round, with their labels. The runs take turns."""
        turns = sorted(
            (turn, Trial(run, *trial))
            for run, found in enumerate(self.found.values())
            for turn, trial in enumerate(found.due)
        )
        return {trial: self._labels[self._inputs[trial.run]] for _, trial in turns}

    def take(self, updates: list[Update[Trial]]) -> None:
        for update in updates:
            run, place, seed = update.item
            self._running[run].pop((place, seed), None)
            if update.error:
                self.has_failed = True
            else:
                (self._known if update.ended else self._running)[run][place, seed] = update.result
        for run in {update.item.run for update in updates}:
            self.found[self._inputs[run]] = self._sensitivity(run)

    def check_for_broken_runs(self) -> None:
        """An error at every rate is a fault of the optimizer, and not a result."""
        for known, (each, found) in zip(self._known, self.found.items(), strict=True):
            endings = [outcome.ending for rate in found.rates for outcome in rate.outcomes]
            errors = [x.detail for x in endings if x and x.cause is Cause.FAILED]
            if errors and len(errors) == len(endings):
                known.clear()  # so that the next attempt tries again
                label = self._labels[each]
                raise Failure(
                    tr("{run} failed with every lr: {error}", run=label, error=errors[-1])
                )

    def _sensitivity(self, run: int) -> Sensitivity:
        return Sensitivity.of(self._inputs[run], self._known[run], self._running[run], self._floor)
