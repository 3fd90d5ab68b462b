"""What theory predicts for a very wide network: each layer's pre-activations are N(0, q)."""

import math
from dataclasses import dataclass

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.propagation import BATCH_NORM_EPS, OVERFLOW, Stack

# The standard normal, as points with weights. None is 0, where ReLU's two cases meet.
POINTS = np.linspace(-6, 6, 1200)
WEIGHTS = np.exp(-(POINTS**2) / 2) / np.exp(-(POINTS**2) / 2).sum()


@dataclass(frozen=True, eq=False)
class Prediction:
    mean: float
    std: float
    values: Array  # the activation at each of POINTS

    def shares(self, edges: Array) -> Array:
        """The share between each pair of edges, without the exact zeros."""
        order = np.argsort(self.values, kind="stable")
        order = order[self.values[order] != 0]
        if not order.size:
            return np.zeros(len(edges) - 1)
        weights = WEIGHTS[order]
        below = np.cumsum(weights) - weights / 2
        cumulative: Array = np.interp(edges, self.values[order], below, 0, weights.sum())
        cumulative[0], cumulative[-1] = (
            0,
            weights.sum(),
        )  # the outer bins take what rounds onto them
        return np.diff(cumulative)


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
        values = stack.nonlinearity.value(root_q * POINTS)
        mean, unit = float(WEIGHTS @ values), float(abs(values).max()) or 1.0
        std = unit * math.sqrt(WEIGHTS @ np.square((values - mean) / unit))
        predictions.append(Prediction(mean, std, values))
        size, fan_in = std if stack.batch_norm else math.hypot(mean, std), stack.width
    return tuple(predictions)
