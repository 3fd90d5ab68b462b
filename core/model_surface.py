"""Surfaces that are the loss of a two-parameter model on a few samples."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import Annotated, Any

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.expression import Term
from ravine.core.parameters import Number
from ravine.core.surface_base import Compiled, Gradient, Surface

SAMPLES = 24


@dataclass(frozen=True)
class ModelSurface(Surface):
    """x is the model's slope and y its intercept."""

    batch_size: Annotated[
        int,
        Number(
            f"How many of the {SAMPLES} samples each step's gradient is averaged over.",
            1,
            SAMPLES,
            slider=(1, SAMPLES),
            whole=True,
            label="batch",
        ),
    ] = 4

    def samples(self) -> tuple[Array, Array]:
        """The inputs and their targets."""
        raise NotImplementedError

    def sample_loss(self, output: Term, target: float) -> Term:
        raise NotImplementedError

    def predict(self, output: Array) -> Array:
        """The prediction for the model's output, slope × input + intercept."""
        return output

    def loss(self, x: Term, y: Term) -> Term:
        losses = (self._loss_of(index, x, y) for index in range(SAMPLES))
        return reduce(Term.__add__, losses) / SAMPLES

    def gradients(self, steps: int, seed: int, *, arrays: bool) -> Iterator[Gradient]:
        if self.batch_size == SAMPLES:
            return super().gradients(steps, seed, arrays=arrays)
        each = np.array(_sample_gradients(self, arrays))
        order = np.random.default_rng([seed, 1]).random((steps, SAMPLES)).argsort()
        return (partial(_mean, batch) for batch in each[order[:, : self.batch_size]].tolist())

    def _loss_of(self, index: int, x: Term, y: Term) -> Term:
        inputs, targets = self.samples()
        return self.sample_loss(x * float(inputs[index]) + y, float(targets[index]))


@lru_cache(maxsize=16)
def _sample_gradients(surface: ModelSurface, arrays: bool) -> list[Gradient]:
    losses = (partial(surface._loss_of, index) for index in range(SAMPLES))
    return [Compiled(loss, arrays=arrays).gradient for loss in losses]


def _mean(batch: list[Gradient], x: Any, y: Any) -> tuple[Any, Any]:
    sum_x = sum_y = 0.0
    for gradient in batch:
        gx, gy = gradient(x, y)
        sum_x, sum_y = sum_x + gx, sum_y + gy
    return sum_x / len(batch), sum_y / len(batch)
