"""What is measured along a run, and when."""

import bisect
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ravine.core.base.endings import Ending
from ravine.core.base.histogram import Histogram
from ravine.core.base.progress import Report
from ravine.core.elementwise import Array
from ravine.core.network.dataset import Dataset
from ravine.core.network.shape import Shape
from ravine.core.network.training.boundary import Boundary, boundary_of, plane_of
from ravine.core.network.training.diagnostics import DIAGNOSTICS, empty_table
from ravine.core.network.training.predictor import Predictor
from ravine.core.network.training.sharpness import Sharpness
from ravine.core.network.training.snapshots import Snapshots

SAMPLE = 1000  # rows of each split that the curves see, at least
HISTOGRAM_ROWS = 100
MIN_CHECKPOINTS, MAX_CHECKPOINTS = 12, 120  # after the first
MEASURING_FRACTION = 0.16  # of the time that the updates take
CROWDING = 1.5  # checkpoints lie closer together early on, where most happens
CHECKPOINT_BYTES = 400  # without histograms
TINY = 1e-3  # a weight smaller than this counts as near zero


@dataclass(frozen=True, eq=False)
class LayerHistograms:
    activations: tuple[Histogram, ...]  # of each hidden layer
    weights: tuple[Histogram, ...]  # of each matrix, the output's too
    near_zero: tuple[float, ...]  # the fraction of each matrix
    boundary: Boundary | None


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """The data loss, without penalties, in evaluation mode. For regression, accuracy is R²."""

    step: int
    train_loss: float
    train_accuracy: float
    test_loss: float
    test_accuracy: float
    histograms: LayerHistograms | None = None
    sample: int | None = None  # the rows of each split that were scored; None for all of them
    sharpness: float = math.nan  # if it is measured
    on_sample: "Checkpoint | None" = None  # the last step, on the rows of the earlier ones


@dataclass(frozen=True, eq=False)
class History:
    checkpoints: tuple[Checkpoint, ...] = ()
    ending: Ending | None = None  # why it ended early
    diagnostics: Array = field(default_factory=empty_table)  # see DIAGNOSTICS
    weights: Mapping[str, Array] = field(default_factory=dict)  # at the end, if it got there
    path: Snapshots | None = None  # only on its way from a worker to `compare`

    @property
    def diverged(self) -> bool:
        return self.ending is not None and self.ending.diverged

    @property
    def last(self) -> Checkpoint | None:
        return self.checkpoints[-1] if self.checkpoints else None

    @property
    def bytes(self) -> int:
        """The memory that it takes, apart from histograms."""
        arrays = self.diagnostics, *self.weights.values()
        return sum(x.nbytes for x in arrays) + CHECKPOINT_BYTES * (len(self.checkpoints) + 2)

    def on_same_rows(self) -> "History":
        """With the last step scored on the same sample as the others, so that no curve jumps."""
        return replace(self, checkpoints=tuple(at.on_sample or at for at in self.checkpoints))

    def at(self, step: float) -> Checkpoint | None:
        """The latest checkpoint up to this step."""
        passed = bisect.bisect_right(self.checkpoints, step, key=lambda point: point.step)
        return self.checkpoints[passed - 1] if passed else None

    def column(self, name: str) -> Array:
        """A value for each checkpoint: one of its fields, or one of DIAGNOSTICS."""
        if name in DIAGNOSTICS:
            return self.diagnostics[[at.step for at in self.checkpoints], DIAGNOSTICS.index(name)]
        return np.array([getattr(checkpoint, name) for checkpoint in self.checkpoints], float)

    def series(self, name: str) -> tuple[Array, Array]:
        """The steps at which a quantity has a value, and those values.

        DIAGNOSTICS have one at every step, and the others at the checkpoints.
        """
        if name in DIAGNOSTICS:
            values = self.diagnostics[:, DIAGNOSTICS.index(name)]
            steps = np.arange(len(values), dtype=float)
        else:
            steps, values = self.column("step"), self.column(name)
        return steps[~np.isnan(values)], values[~np.isnan(values)]

    def after(self, earlier: "History") -> "History":
        """The part that is new since an earlier history of the same run."""
        checkpoints = self.checkpoints[len(earlier.checkpoints) :]
        diagnostics = self.diagnostics[len(earlier.diagnostics) :]
        return replace(self, checkpoints=checkpoints, diagnostics=diagnostics)

    def followed_by(self, new: "History") -> "History":
        """Its arrays are read-only, so that it can be cached."""
        diagnostics = np.concatenate([self.diagnostics, new.diagnostics])
        for array in (diagnostics, *new.weights.values()):
            array.flags.writeable = False
        return replace(new, checkpoints=self.checkpoints + new.checkpoints, diagnostics=diagnostics)


def plan(shape: Shape, steps: int) -> tuple[list[int], int]:
    """The steps at which to measure, and on how many rows of each split before the last.

    It comes from a count of operations and never from a clock, so that a scene's rows are the same
    on every machine. The unit is one multiplication inside a matrix product.
    """
    weights, depth = shape.weights, len(shape.sizes)
    per_row = weights + 25 * shape.units + 4000
    per_step = shape.batch * 2.3 * per_row + 20 * weights + 600_000 * depth
    budget = MEASURING_FRACTION * steps * per_step
    rows = min(shape.train_rows, SAMPLE) + min(shape.test_rows, SAMPLE)
    affordable = budget / ((rows + HISTOGRAM_ROWS) * per_row + 120 * weights + 4e6 * depth)
    count = min(max(int(affordable), MIN_CHECKPOINTS), MAX_CHECKPOINTS)
    due = np.ceil(steps * np.linspace(0, 1, count + 1) ** CROWDING)
    if steps <= count:
        due = np.arange(steps + 1)
    return sorted({int(step) for step in due}), SAMPLE * max(1, int(affordable / count))


def sharpness_rows(shape: Shape) -> int:
    """How many training rows the sharpness is measured on. They are at least a whole batch."""
    return min(shape.train_rows, max(shape.batch, SAMPLE))


class Evaluator:
    """Measures a network on one data set."""

    def __init__(self, dataset: Dataset, histograms: bool, sharpness: Sharpness | None) -> None:
        self._sharpness = sharpness
        self._dataset = dataset
        self._with_histograms = histograms
        self._plane = plane_of(dataset) if histograms else None

    def measure(
        self, predictor: Predictor, step: int, rows: int | None, report: Report
    ) -> Checkpoint:
        """Measure on the first `rows` of each split, which are in random order, or on all of them.

        Raises FloatingPointError if the network's numbers are no longer finite.
        """
        scores = self.score(predictor, step, rows)
        histograms = self._histograms_of(predictor) if self._with_histograms else None
        weights = predictor.parameters.flat
        sharpness = self._sharpness.at(weights, report) if self._sharpness else math.nan
        return replace(scores, histograms=histograms, sharpness=sharpness)

    def score(self, predictor: Predictor, step: int, rows: int | None) -> Checkpoint:
        """The losses and accuracies alone."""
        dataset = self._dataset
        train = predictor.evaluate(dataset.train_x[:rows], dataset.train_y[:rows])
        test = predictor.evaluate(dataset.test_x[:rows], dataset.test_y[:rows])
        if not math.isfinite(train[0] + test[0]):
            raise FloatingPointError
        is_sample = rows is not None and rows < max(len(dataset.train_y), len(dataset.test_y))
        return Checkpoint(step, *train, *test, sample=rows if is_sample else None)

    def _histograms_of(self, predictor: Predictor) -> LayerHistograms:
        activations = predictor.activations(self._dataset.train_x[:HISTOGRAM_ROWS])
        matrices = predictor.parameters.matrices.values()
        return LayerHistograms(
            tuple(map(_histogram, activations)),
            tuple(map(_histogram, matrices)),
            tuple(np.count_nonzero(np.abs(w) < TINY) / w.size for w in matrices),
            boundary_of(predictor, self._plane) if self._plane else None,
        )


def _histogram(values: Array) -> Histogram:
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(high - low):
        raise FloatingPointError
    return Histogram.of(values, (low, high))
