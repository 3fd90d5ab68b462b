"""One trial of tuning: a run with one learning rate and one seed."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ravine.core.base.cost import Cost
from ravine.core.base.endings import Cause, Ending
from ravine.core.base.errors import explain
from ravine.core.base.processor import cores
from ravine.core.base.progress import Report
from ravine.core.network.data import Data
from ravine.core.network.data.sources import dataset_key
from ravine.core.network.dataset import Dataset, data_cost
from ravine.core.network.search.costs import trial_cost, trial_shape
from ravine.core.network.search.trials import TrialOutcome, score_trial
from ravine.core.network.shape import Shape
from ravine.core.network.training.costs import RunCost, fitting_at_once, together
from ravine.core.network.training.tuning_budget import whole_run
from ravine.core.network.training_settings import Training
from ravine.core.network.tuning.grid import RATES, rate_at
from ravine.core.optimizers.runs import has_lr


class TuningInputs(NamedTuple):
    """Everything that one run's trials depend on. Its present lr is not part of that."""

    source: Hashable
    single: Training  # the run alone
    seeds: tuple[int, ...]

    @property
    def has_lr(self) -> bool:
        return has_lr(self.single.runs[0])


class Trial(NamedTuple):
    run: int  # an index into the runs that are tuned
    place: int  # of its rate; see `grid`
    seed: int


def tuning_inputs(data: Data, training: Training) -> dict[str, TuningInputs]:
    """The inputs of each visible run, by its label."""
    source, seeds = dataset_key(data), training.seed_values
    return {name: TuningInputs(source, x, seeds) for name, x in _without_rates(training).items()}


@lru_cache(maxsize=4)  # the window asks again with every frame
def _without_rates(training: Training) -> dict[str, Training]:
    singles = {}
    for name, run in training.shown_runs().items():
        settings = tuple((key, 1.0 if key == "lr" else x) for key, x in run.optimizer.settings)
        optimizer = replace(run.optimizer, settings=settings)
        singles[name] = whole_run(training, replace(run, optimizer=optimizer))
    return singles


def loss_floor(validation: Dataset, training: Training) -> float:
    """Below this loss, every validation row is right, because one wrong row adds at least log 2.

    A still lower loss only shows larger weights, so the wildest rate would win.
    """
    if not validation.classes or training.loss == "squared":
        return 0.0
    return math.log(2) / len(validation.test_y)


def run_trial(
    dataset: Dataset, singles: Sequence[Training], trial: Trial, report: Report
) -> TrialOutcome:
    """A plug-in may refuse a rate, or raise an error with it. That is the trial's outcome."""
    single = singles[trial.run]
    try:
        run = single.runs[0].edit(lr=rate_at(trial.place))
        training = replace(single, seed=trial.seed, runs=(run,))
        return score_trial(dataset, training, report, live=True)
    except (MemoryError, OSError):  # these are not caused by the rate
        raise
    except Exception as error:
        return TrialOutcome(ending=Ending(Cause.FAILED, detail=explain(error)))


def tuning_cost(data: Data, training: Training) -> Cost:
    return data_cost(data) + trials_cost(trial_shape(data, training), training)[0]


def trials_cost(shape: Shape, training: Training) -> tuple[Cost, int]:
    """The cost of all the trials, and how many may train at once."""
    singles = [x for x in _without_rates(training).values() if has_lr(x.runs[0])]
    runs = [RunCost(shape, single, single.runs[0]) for single in singles]
    each = [run.in_worker(trial_cost(run) * (RATES * training.seeds)) for run in runs]
    workers = min(cores(), fitting_at_once(each))
    largest = max(each, key=lambda cost: cost.bytes, default=Cost())
    peak = together([largest] * workers, shape).bytes
    return Cost(sum(cost.seconds for cost in each), peak), workers
