"""Sends samples through a model and noise back, and measures every layer that the model shows."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ravine.core.activations.spread import OVERFLOWED, Spread, sample_places
from ravine.core.base.progress import Report, silent
from ravine.core.elementwise import Array
from ravine.core.network.model import Hooks, Mode, Model, Observation

SATURATED_WITHIN = 0.05
COMPARED = 64  # samples, which are enough to tell whether units or inputs differ


@dataclass(frozen=True, eq=False, slots=True)
class LayerStatistics:
    name: str
    output: Spread
    saturated: float = 0.0  # the fraction of the values
    dead: float = 0.0  # the fraction of the units
    gradient: Spread = OVERFLOWED  # at the pre-activations
    divisor: float = 1.0  # the mean std that its norm divides by


@dataclass(frozen=True, eq=False)
class Profile:
    layers: tuple[LayerStatistics, ...]
    identical: bool  # all the units of the first layer compute the same
    similarity: float  # the mean |cosine| between the last layer's outputs for two inputs
    is_fragile: bool = False  # stricter limits apply to it


@dataclass
class _Tally:
    """The measurements of one layer, over the batches so far."""

    outputs: list[Spread] = field(default_factory=list)
    gradients: list[Spread] = field(default_factory=list)
    saturated: int = 0
    dead: Any = True  # for each unit: no sample has given it a gradient
    divisor: float = 1.0

    def add(self, layer: Observation, counted: int | None) -> None:
        # Only rounding takes a sigmoid to zero, so its zeros stay with their neighbours.
        spread = partial(Spread.of, zeros_apart=not layer.limits)
        self.outputs.append(_counting(spread, layer.output, counted))
        self.dead &= layer.derivative is not None and ~layer.derivative.any(axis=0)
        self.divisor = layer.divisor
        if layer.limits:
            activated = layer.output if layer.activated is None else layer.activated
            self.saturated += saturated_count(activated, layer.limits)

    def statistics(self, name: str) -> LayerStatistics:
        output, gradient = Spread.joined(self.outputs), Spread.joined(self.gradients)
        if output.overflowed:
            return LayerStatistics(name, OVERFLOWED, dead=math.nan)
        saturated = self.saturated / output.count
        dead = int(np.count_nonzero(self.dead)) / np.size(self.dead)
        return LayerStatistics(name, output, saturated, dead, gradient, self.divisor)


@np.errstate(all="ignore")
def measure(
    model: Model,
    batches: Sequence[Any],
    rng: "np.random.Generator",
    gradients: bool = True,
    report: Report = silent,
    counted: Callable[[str], int | None] = lambda name: None,
) -> Profile:
    """Measure all the batches together. The gradient of the output is noise from `rng`.

    Without `gradients`, the gradient has its std but no histograms. `counted` gives the number of
    values that a layer's histograms count at most, where None means all.
    """
    tallies = defaultdict[str, _Tally](_Tally)
    done, identical, similarity = 0.0, False, 0.0

    def on_forward(layer: Observation) -> None:
        nonlocal identical
        report(done)
        if not tallies:
            identical = are_identical(layer.input[:COMPARED])
        tallies[layer.name].add(layer, counted(layer.name))

    def on_backward(name: str, grad: Array) -> None:
        report(done)
        limit = counted(name) if gradients else 0
        tallies[name].gradients.append(_counting(Spread.of_gradient, grad, limit))

    with model.hooked(Hooks(on_forward, on_backward)):
        for index, x in enumerate(batches):
            done = index / len(batches)
            output = model.forward(x, Mode.TRAIN)
            if index == 0:
                similarity = _similarity(output[:COMPARED])
            done = (index + 0.5) / len(batches)
            model.backward(rng.standard_normal(output.shape, np.float32))
    layers = [tally.statistics(name) for name, tally in tallies.items()]
    if any(layer.output.overflowed for layer in layers):  # then the gradients mean nothing
        layers, similarity = [replace(layer, gradient=OVERFLOWED) for layer in layers], 0.0
    return Profile(tuple(layers), identical, similarity)


def _counting(spread: Callable[..., Spread], values: Array, limit: int | None) -> Spread:
    """The spread of all the values, with a histogram of at most `limit` of them."""
    if not limit or values.size <= limit:
        return spread(values, histogram=limit != 0)
    sample = values.reshape(-1).take(sample_places(values.size, limit))
    return spread(sample, histogram=True).widened(values)


def saturated_count(output: Array, limits: tuple[float, float]) -> int:
    low, high = limits[0] + SATURATED_WITHIN, limits[1] - SATURATED_WITHIN
    return int(np.count_nonzero((output < low) | (output > high)))


def are_identical(z: Array) -> bool:
    return z.shape[1] > 1 and bool(abs(z - z[:, :1]).max() <= 1e-5 * abs(z).max())


def _similarity(outputs: Array) -> float:
    a = outputs[outputs.any(axis=1)].astype(float)
    if len(a) < 2:
        return 0.0
    a /= abs(a).max(axis=1, keepdims=True)  # or the squares might overflow
    a /= np.linalg.norm(a, axis=1, keepdims=True)
    return float(abs(a @ a.T).sum() - len(a)) / (len(a) * (len(a) - 1))
