"""What theory predicts for a very wide network: each layer's pre-activations are N(0, q)."""

import math
from dataclasses import dataclass

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.nonlinearities import BATCH_NORM_EPS
from ravine.core.untrained.propagation import OVERFLOW, Stack

# The standard normal, as points with weights. None is 0, where ReLU's two cases meet.
POINTS = np.linspace(-6, 6, 600)
WEIGHTS = np.exp(-(POINTS**2) / 2) / np.exp(-(POINTS**2) / 2).sum()


@dataclass(frozen=True, eq=False, slots=True)
class Prediction:
    mean: float
    std: float
    values: Array  # the activation at POINTS, in order and without the exact zeros
    below: Array  # the share of all values that lies below each of those
    nonzero: float

    @classmethod
    def of(cls, values: Array) -> "Prediction":
        mean, unit = float(WEIGHTS @ values), float(abs(values).max()) or 1.0
        std = unit * math.sqrt(WEIGHTS @ np.square((values - mean) / unit))
        order = np.argsort(values, kind="stable")
        order = order[values[order] != 0]
        weights = WEIGHTS[order]
        return cls(mean, std, values[order], weights.cumsum() - weights / 2, float(weights.sum()))

    def shares(self, edges: Array) -> Array:
        """The share between each pair of edges."""
        if not self.nonzero:
            return np.zeros(len(edges) - 1)
        # A saturated value rounds onto an outer edge, and still belongs inside it.
        edges = np.append(math.nextafter(edges[0], -math.inf), edges[1:])
        cumulative: Array = np.interp(edges, self.values, self.below, 0, self.nonzero)
        cumulative[edges >= self.values[-1]] = self.nonzero
        return cumulative[1:] - cumulative[:-1]


@np.errstate(all="ignore")
def predict(stack: Stack, x: Array) -> tuple[Prediction, ...]:
    """One for each layer until they overflow. Equal weights are not random, so they get none."""
    if stack.initializer.symmetric:
        return ()
    # Batch norm removes each unit's mean, and leaves only what varies from sample to sample.
    varying = x - x.mean(axis=0) if stack.batch_norm else x
    size = float(np.sqrt(np.einsum("ij,ij->", varying, varying, dtype=float) / x.size))
    fan_in = x.shape[1]
    predictions = []
    for _ in range(stack.layers):
        root_q = math.sqrt(fan_in * stack.initializer.variance(fan_in, stack.width)) * size
        if stack.batch_norm:
            root_q /= math.hypot(root_q, math.sqrt(BATCH_NORM_EPS))
        if not root_q < OVERFLOW:
            break
        predictions.append(layer := Prediction.of(stack.nonlinearity.value(root_q * POINTS)))
        size = layer.std if stack.batch_norm else math.hypot(layer.mean, layer.std)
        fan_in = stack.width
    return tuple(predictions)
