"""All the runs of a Training section, each with all its seeds, trained in parallel."""

import math
from collections.abc import Hashable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Self

from ravine.core.base.cache import Cache
from ravine.core.base.cost import Cost
from ravine.core.base.display import ShownAsPicture
from ravine.core.base.endings import Cause, Ending
from ravine.core.base.language import sentences, tr
from ravine.core.base.progress import Report, silent, waiting
from ravine.core.base.summary import Summary
from ravine.core.network.data import Data
from ravine.core.network.data.sources import dataset_key
from ravine.core.network.dataset import Dataset, data_cost, prepare
from ravine.core.network.model.losses import make_loss
from ravine.core.network.shape import Shape
from ravine.core.network.training import check_runs, train
from ravine.core.network.training.costs import (
    RunCost,
    fitting_at_once,
    refuse_if_too_large,
    together,
)
from ravine.core.network.training.diagnostics import DIAGNOSTICS
from ravine.core.network.training.history import History
from ravine.core.network.training.results import results_table
from ravine.core.network.training.seeds import TrainedRun
from ravine.core.network.training.snapshots import Recorder, Snapshots
from ravine.core.network.training.tuning_budget import budget_notes
from ravine.core.network.training_settings import Training
from ravine.core.optimizers.runs import MAX_RUNS, labels
from ravine.core.parallel.tasks import Update, run_labelled_tasks
from ravine.core.parallel.workers import executor_or_workers

RunInputs = tuple[Hashable, Training]  # the data, and a Training with that run and seed alone

MAX_CACHED_WEIGHTS = 1_000_000  # of one run
KEPT_PATHS, MAX_PATH_VALUES = 8, 16_000_000  # together at most 0.5 GB
MAX_CACHED_BYTES = 2e8  # of the seeds after the first

_histories = Cache[History](MAX_RUNS + 8)  # of first seeds, with their histograms
_repeats = Cache[History](MAX_CACHED_BYTES, lambda history: history.bytes)  # of the other seeds
kept_paths = Cache[Snapshots](KEPT_PATHS)  # by RunInputs, so that a loss plane need not train again


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(ShownAsPicture):
    data: Data
    training: Training
    dataset: Dataset
    inputs: Mapping[str, tuple[RunInputs, ...]]  # of each seed of the visible runs, by label
    histories: Mapping[RunInputs, History]

    def __repr__(self) -> str:
        return tr("The training of {names}", names=", ".join(self.inputs))

    @cached_property
    def learners(self) -> list[TrainedRun]:
        runs, last_step = self.training.shown_runs(), self.training.last_step
        return [
            TrainedRun(
                name,
                runs[name],
                {x[1].seed: self.histories[x] for x in each},
                last_step(runs[name]),
            )
            for name, each in self.inputs.items()
        ]

    @property
    def chosen(self) -> TrainedRun | None:
        index, runs = self.training.chosen_index, self.training.runs
        return next((x for x in self.learners if index is not None and x.run is runs[index]), None)

    def restyled(self, data: Data, training: Training) -> Self:
        """Take the names, colours and order of settings that need no other runs."""
        if (data, training) == (self.data, self.training):
            return self
        if not training.shown_runs():  # any data and loss would pass as needing no other runs
            data, training = self.data, replace(training, loss=self.training.loss)
        return replace(self, data=data, training=training, inputs=seed_inputs(data, training))

    def seen_with(self, training: Training) -> Self:
        """Keep the runs, but take the chosen run, the loss axis and the plot of these settings."""
        seen = replace(self.training, chosen=training.chosen, log_loss=training.log_loss)
        if seen.measures_sharpness or training.plot != "sharpness":
            seen = replace(seen, plot=training.plot, sharpness=seen.measures_sharpness)
        return self if seen == self.training else replace(self, training=seen)

    def stopped(self) -> Self:
        """Mark each unfinished run as stopped."""
        histories = dict(self.histories)
        for inputs, history in self.histories.items():
            step = history.last.step if history.last else 0
            if step < self.training.steps and not history.ending:
                kept = history if step else History()
                histories[inputs] = replace(kept, ending=Ending(Cause.STOPPED, step))
                # An export asks for the same run with `stop_at` set; see `as_stopped`.
                source, single = inputs
                shorter = replace(single, runs=(replace(single.runs[0], stop_at=step),))
                histories[source, shorter] = histories[inputs]
        return replace(self, histories=histories)

    def as_stopped(self, training: Training) -> Training | None:
        """These settings, with each run ending where it was stopped.

        None if no settings give this result: a run has failed, or its seeds are at different steps.
        """
        runs, names = list(training.runs), labels(training.runs)
        for name, each in seed_inputs(self.data, training).items():
            endings = [self.histories[inputs].ending for inputs in each]
            if any(ending and ending.cause is Cause.FAILED for ending in endings):
                return None
            if stop := next((x for x in endings if x and x.cause is Cause.STOPPED), None):
                if any(ending != stop for ending in endings):
                    return None
                runs[names.index(name)] = replace(runs[names.index(name)], stop_at=stop.step)
        return replace(training, runs=tuple(runs))

    def rows(self) -> Iterator[tuple[object, ...]]:
        """Regression has no accuracy, and R² follows in columns of its own."""
        regression = not self.dataset.classes
        heading = "run", "step", "train_loss", "train_accuracy", "test_loss", "test_accuracy"
        extras = DIAGNOSTICS + ("sharpness",) * self.training.measures_sharpness
        yield *heading, *("train_r2", "test_r2") * regression, "seed", *extras
        each = ((x.label, *pair) for x in self.learners for pair in x.histories.items())
        for label, seed, history in each:
            columns = (history.column(name).tolist() for name in extras)
            for at, *values in zip(history.checkpoints, *columns, strict=True):
                scores = at.train_accuracy, at.test_accuracy
                train, test, *r2 = ("", "", *scores) if regression else scores
                curves = at.train_loss, train, at.test_loss, test, *r2
                cells = ("" if math.isnan(value) else value for value in values)
                yield label, at.step, *curves, seed, *cells

    def summary(self) -> Summary:
        table = results_table(self.learners, self.training, not self.dataset.classes)
        budget = [wordings[0] for wordings in budget_notes(self.dataset, self.training)]
        return replace(table, caption=sentences(table.caption, *budget))

    def titles(self) -> tuple[str, str]:
        """What the loss and the accuracy are called."""
        loss = make_loss(self.training.loss, self.dataset.classes)
        return loss.title, loss.score


def compare(
    data: Data,
    training: Training,
    report: Report = silent,
    *,
    executor: Executor | None = None,
    weights: bool = True,
) -> Comparison:
    """Train the visible runs with each seed, on all the cores or on `executor`.

    `report` gets the Comparison so far. A seed that has finished before with the same settings is
    not trained again. If a run fails, the others finish before its error is raised.

    Large weights are not cached, so such a run does train again. Set `weights` to False if they are
    not needed: those of a large network, and of the seeds after the first, are then left out.
    """
    dataset, inputs = prepare(data, waiting(report, 0)), seed_inputs(data, training)
    shape = Shape.of(dataset, training)
    check_runs(shape, training)
    cost, workers = _cost(shape, training, weights)
    refuse_if_too_large(cost, "runs" if training.seeds == 1 else "seeds")
    is_large = shape.weights > MAX_CACHED_WEIGHTS
    # Seed by seed, so that every run soon has a curve, and Stop leaves the runs level.
    names = {
        each[k]: name if training.seeds == 1 else tr("{run} (seed {seed})", run=name, seed=seed)
        for k, seed in enumerate(training.seed_values)
        for name, each in inputs.items()
    }
    cached = () if is_large and weights else names
    known = {x: history for x in cached if (history := _recall(x, training.seed, weights))}
    histories = dict.fromkeys(names, History()) | known

    def so_far() -> Comparison:
        return Comparison(data, training, dataset, inputs, histories.copy())

    def collect(done: float, updates: list[Update[RunInputs]]) -> None:
        for update in updates:
            new = update.result or History(ending=Ending(Cause.FAILED))
            if path := new.path:
                kept_paths.keep(update.item, path)
            histories[update.item] = histories[update.item].followed_by(replace(new, path=None))
            if update.ended and not update.error:
                history = histories[update.item]
                kept = replace(history, weights={}) if is_large else history
                _remember(update.item, training.seed, kept)
        report(done, so_far() if updates else None)

    if untrained := {x: name for x, name in names.items() if x not in known}:
        report(0, so_far())
        firsts = sum(single.seed == training.seed for _, single in untrained)
        keeps_path = executor is None and firsts <= KEPT_PATHS
        with executor_or_workers(executor, workers) as pool:
            work = partial(_train, dataset, training.seed, weights=weights, keeps_path=keeps_path)
            run_labelled_tasks(work, untrained, collect, pool)
    return so_far()


def _recall(inputs: RunInputs, first_seed: int, weights: bool) -> History | None:
    """A cached history that has all that is needed of this seed."""
    history = _histories.peek(inputs)
    if history or inputs[1].seed == first_seed:
        return history
    return _repeats.peek((inputs, True)) or (None if weights else _repeats.peek((inputs, False)))


def _remember(inputs: RunInputs, first_seed: int, history: History) -> None:
    if inputs[1].seed == first_seed:
        _histories.keep(inputs, history)
    else:
        is_whole = bool(history.weights) or history.diverged
        _repeats.keep((inputs, is_whole), history)


def comparison_cost(data: Data, training: Training) -> Cost:
    return data_cost(data) + _cost(Shape.estimated(data, training), training, weights=False)[0]


def _cost(shape: Shape, training: Training, weights: bool) -> tuple[Cost, int]:
    """The cost of all the visible runs and seeds, and how many of them may train at once."""
    runs = [RunCost(shape, training, run) for run in training.shown_runs().values()]
    repeats = training.seeds - 1
    each = [run.in_worker(run.with_curves()) for run in runs]
    each += [run.with_curves(histograms=False) for run in runs] * repeats
    kept_weights = shape.weights if weights else min(shape.weights, MAX_CACHED_WEIGHTS)
    kept = sum(run.curves_bytes() + 4 * kept_weights for run in runs)
    kept += repeats * sum(run.curves_bytes(False) + 4 * shape.weights * weights for run in runs)
    return together(each, shape, kept), fitting_at_once(each)


def run_inputs(data: Data, training: Training) -> dict[str, RunInputs]:
    """Everything that the first seed of each visible run depends on, by the run's label."""
    source = dataset_key(data)
    return {name: (source, single) for name, single in _single_runs(training).items()}


def seed_inputs(data: Data, training: Training) -> dict[str, tuple[RunInputs, ...]]:
    """The same for each of its seeds."""
    return {
        name: tuple((source, each) for each in _with_each_seed(first, training.seed_values))
        for name, (source, first) in run_inputs(data, training).items()
    }


def comparison_parts(data: Data, training: Training) -> tuple[Hashable, ...]:
    """A key for each history. It tells a first seed, which has histograms, from a later one."""
    firsts = run_inputs(data, training).values()
    return tuple((repeat, first) for repeat in range(training.seeds) for first in firsts)


@lru_cache(maxsize=4)  # the window asks again with every frame of a live curve
def _single_runs(training: Training) -> dict[str, Training]:
    return {name: training.single_run(run) for name, run in training.shown_runs().items()}


@lru_cache(maxsize=MAX_RUNS)
def _with_each_seed(single: Training, seeds: tuple[int, ...]) -> list[Training]:
    return [replace(single, seed=seed) for seed in seeds]


def _train(
    dataset: Dataset,
    first_seed: int,
    inputs: RunInputs,
    report: Report,
    *,
    weights: bool,
    keeps_path: bool,
) -> History:
    """Train one seed of a run. Each measurement is sent once: in a report, or in the result."""
    _, training = inputs
    is_first, size = training.seed == first_seed, Shape.of(dataset, training).weights
    weights |= is_first and size <= MAX_CACHED_WEIGHTS
    keeps_path &= is_first
    sent = History()

    def report_newest(done: float, partial: object = None) -> None:
        nonlocal sent
        if isinstance(partial, History) and report is not silent:
            report(done, partial.after(sent))
            sent = partial
        else:
            report(done)

    run, recorder = training.runs[0], Recorder(training.steps, size)
    # Watching an optimizer that has an evaluation mode would change its rounding.
    keeps_path &= recorder.values <= MAX_PATH_VALUES and not run.optimizer.build().has_eval_mode
    watch = recorder.watch if keeps_path else None
    history = train(
        dataset,
        training,
        run,
        report_newest,
        measure="histograms" if is_first else "curves",
        watch=watch,
        watched=recorder.due,
    )
    path = recorder.path if keeps_path and recorder.in_range and not history.ending else None
    return replace(history.after(sent), weights=history.weights if weights else {}, path=path)
