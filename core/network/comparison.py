"""All the runs of a Training section, trained side by side in worker processes."""

import math
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from functools import partial

from ravine.core.errors import BadInput
from ravine.core.network.data import Data
from ravine.core.network.dataset import Dataset, prepare
from ravine.core.network.history import Checkpoint, History
from ravine.core.network.losses import make_loss
from ravine.core.network.network import count_weights, layer_sizes
from ravine.core.network.sources import stamp
from ravine.core.network.training import check_size, train
from ravine.core.network.training_settings import Training, TrainingRun
from ravine.core.network.workers import WorkerDied, Workers, cores
from ravine.core.progress import Cache, Report, silent
from ravine.core.runs import MOST_RUNS, labels

TICK = 0.05  # seconds between reports
WEIGHTS_AT_ONCE = 50_000_000  # over all workers; each takes about 30 bytes

News = tuple[float, Checkpoint | None]  # from a worker: the share done, and any new checkpoint

_histories = Cache[History](MOST_RUNS + 8)


@dataclass(frozen=True, eq=False)
class Learner:
    label: str
    run: TrainingRun
    history: History


@dataclass(frozen=True, eq=False)
class Comparison:
    data: Data
    training: Training
    dataset: Dataset
    learners: tuple[Learner, ...]  # the visible runs

    def rows(self) -> Iterator[tuple[object, ...]]:
        """Regression has no accuracy, and R² follows in columns of its own."""
        regression = not self.dataset.classes
        heading = "run", "step", "train_loss", "train_accuracy", "test_loss", "test_accuracy"
        yield (*heading, "train_r2", "test_r2") if regression else heading
        for learner in self.learners:
            for at in learner.history.checkpoints:
                scores = at.train_accuracy, at.test_accuracy
                train, test, *r2 = ("", "", *scores) if regression else scores
                yield learner.label, at.step, at.train_loss, train, at.test_loss, test, *r2

    def titles(self) -> tuple[str, str]:
        """What the loss and the accuracy are called."""
        loss = make_loss(self.training.loss, self.dataset.classes)
        return loss.title, loss.score


def compare(data: Data, training: Training, report: Report = silent) -> Comparison:
    """Train the visible runs, but not those that have finished before with the same settings.

    `report` gets the Comparison so far. If a run fails, the rest finish before that is raised.
    """
    dataset = prepare(data, lambda done, partial=None: report(0))
    named = list(zip(labels(training.runs), training.runs, strict=True))
    keys = {name: _key(data, training, run) for name, run in named if run.visible}
    check_size(dataset, training, len(keys))
    histories = {key: known for key in keys.values() if (known := _histories.peek(key))}
    waiting = {keys[name]: run for name, run in named if run.visible}
    waiting = {key: run for key, run in waiting.items() if key not in histories}
    shares = dict.fromkeys(waiting, 0.0)
    errors: list[BaseException] = []

    def so_far() -> Comparison:
        learners = (
            Learner(name, run, histories.get(keys[name], History()))
            for name, run in named
            if run.visible
        )
        return Comparison(data, training, dataset, tuple(learners))

    def listen(key: Hashable, news: News) -> None:
        shares[key], checkpoint = news
        if checkpoint:
            histories[key] = History((*histories.get(key, History()).checkpoints, checkpoint))

    def finish(key: Hashable, future: Future[History]) -> None:
        shares[key], told = 1, histories.get(key, History())
        if error := future.exception():
            name = next(name for name in keys if keys[name] == key)
            errors.append(_blame(name, error))
            histories[key] = replace(told, ending="failed")
        else:
            histories[key] = replace(future.result(), checkpoints=told.checkpoints)
            _histories.get(key, lambda: histories[key])

    if waiting:
        with Workers(_worker_count(dataset, training)) as workers:
            pending = {
                workers.stream(partial(listen, key), _train, dataset, training.alone(run)): key
                for key, run in waiting.items()
            }
            shown = None
            while pending:
                for future in wait(pending, TICK, FIRST_COMPLETED).done:
                    finish(pending.pop(future), future)
                grown, shown = shown != histories, histories.copy()
                report(sum(shares.values()) / len(shares), so_far() if grown else None)
    if errors:
        raise errors[0]
    return so_far()


def _key(data: Data, training: Training, run: TrainingRun) -> Hashable:
    return data, stamp(data), training.alone(run)


def _worker_count(dataset: Dataset, training: Training) -> int:
    """More than there are cores: curves then grow side by side, and no core idles at the end."""
    weights = count_weights(layer_sizes(dataset, training))
    return max(1, min(max(cores(), 4), WEIGHTS_AT_ONCE // weights))


def _blame(label: str, error: BaseException) -> BaseException:
    if isinstance(error, BadInput):
        return error
    kind = WorkerDied if isinstance(error, WorkerDied) else RuntimeError
    return kind(f"{label} failed: {str(error) or type(error).__name__}")


def _train(dataset: Dataset, training: Training, tell: Callable[[News], None]) -> History:
    """In a worker. Checkpoints are told as they come, and so are left out of the result."""
    told = -math.inf

    def report(done: float, partial: object = None) -> None:
        nonlocal told
        if partial or time.monotonic() - told > TICK:
            told = time.monotonic()
            tell((done, partial.last if isinstance(partial, History) else None))

    history = train(dataset, training, training.runs[0], report, measure="insides")
    return replace(history, checkpoints=())
