"""What is measured along a run, and when."""

import bisect
import math
from dataclasses import dataclass

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.histogram import Histogram
from ravine.core.network.boundary import Boundary, boundary_of, plane_of
from ravine.core.network.dataset import Dataset
from ravine.core.network.network import Network, count_weights, layer_sizes
from ravine.core.network.trainer import batch_rows
from ravine.core.network.training_settings import Training

SAMPLE = 1000  # rows of each split that the curves see, at least
HISTOGRAM_ROWS = 100
FEWEST, MOST = 12, 120  # checkpoints after the first
MEASURING_SHARE = 0.16  # of the time that the updates take
CROWDING = 1.5  # checkpoints lie closer together early on, where most happens
TINY = 1e-3  # a weight smaller than this counts as near zero


@dataclass(frozen=True, eq=False)
class Insides:
    activations: tuple[Histogram, ...]  # of each hidden layer
    weights: tuple[Histogram, ...]  # of each matrix, the output's too
    near_zero: tuple[float, ...]  # the share of each matrix
    boundary: Boundary | None


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """The data loss, without penalties, in evaluation mode. For regression, accuracy is R²."""

    step: int
    train_loss: float
    train_accuracy: float
    test_loss: float
    test_accuracy: float
    insides: Insides | None = None


@dataclass(frozen=True, eq=False)
class History:
    checkpoints: tuple[Checkpoint, ...] = ()
    ending: str = ""  # why it ended early, such as "diverged at step 12"
    diverged: bool = False

    @property
    def last(self) -> Checkpoint | None:
        return self.checkpoints[-1] if self.checkpoints else None

    def at(self, step: float) -> Checkpoint | None:
        """The latest checkpoint up to this step."""
        passed = bisect.bisect_right(self.checkpoints, step, key=lambda point: point.step)
        return self.checkpoints[passed - 1] if passed else None

    def column(self, name: str) -> Array:
        return np.array([getattr(checkpoint, name) for checkpoint in self.checkpoints], float)


def plan(dataset: Dataset, training: Training) -> tuple[list[int], int]:
    """The steps at which to measure, and on how many rows of each split.

    It comes from a count of operations and never from a clock, so that a scene's rows are the same
    on every machine. The unit is one multiplication inside a matrix product.
    """
    sizes = layer_sizes(dataset, training)
    weights, units = count_weights(sizes), sum(sizes[1:])
    per_row = weights + 25 * units + 4000
    per_step = batch_rows(dataset, training) * 2.3 * per_row + 20 * weights + 600_000 * len(sizes)
    budget = MEASURING_SHARE * training.steps * per_step
    rows = min(len(dataset.train_y), SAMPLE) + min(len(dataset.test_y), SAMPLE)
    affordable = budget / ((rows + HISTOGRAM_ROWS) * per_row + 120 * weights + 4e6 * len(sizes))
    count = min(max(int(affordable), FEWEST), MOST)
    steps = np.ceil(training.steps * np.linspace(0, 1, count + 1) ** CROWDING)
    if training.steps <= count:
        steps = np.arange(training.steps + 1)
    return sorted({int(step) for step in steps}), SAMPLE * max(1, int(affordable / count))


class Gauge:
    """Measures a network on the first `rows` of each split, which are in random order."""

    def __init__(self, dataset: Dataset, rows: int | None, insides: bool) -> None:
        self._train = dataset.train_x[:rows], dataset.train_y[:rows]
        self._test = dataset.test_x[:rows], dataset.test_y[:rows]
        self._insides = insides
        self._plane = plane_of(dataset) if insides else None

    def measure(self, network: Network, step: int) -> Checkpoint:
        """Raises FloatingPointError if the network's numbers are no longer finite."""
        train, test = network.evaluate(*self._train), network.evaluate(*self._test)
        if not math.isfinite(train[0] + test[0]):
            raise FloatingPointError
        return Checkpoint(step, *train, *test, self._look_into(network) if self._insides else None)

    def _look_into(self, network: Network) -> Insides:
        activations = network.activations(self._train[0][:HISTOGRAM_ROWS])
        return Insides(
            tuple(map(_histogram, activations)),
            tuple(map(_histogram, network.matrices)),
            tuple(np.count_nonzero(np.abs(w) < TINY) / w.size for w in network.matrices),
            boundary_of(network, self._plane) if self._plane else None,
        )


def _histogram(values: Array) -> Histogram:
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(high - low):
        raise FloatingPointError
    return Histogram.of(values, (low, high))
