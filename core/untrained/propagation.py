"""Sends samples through an untrained network and noise back, and measures every layer."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.histogram import Histogram
from ravine.core.initializers import Initializer
from ravine.core.nonlinearities import BATCH_NORM_EPS, Nonlinearity
from ravine.core.progress import Report, silent

SATURATED_WITHIN = 0.05
OVERFLOW = 1e300
PIECE = 1_000_000
INPUT_STREAM, WEIGHT_STREAM, GRADIENT_STREAM = range(3)


@dataclass(frozen=True)
class Stack:
    """Layers of equal width. Biases are zero, and batch norm's scale is 1 and its shift 0."""

    initializer: Initializer
    nonlinearity: Nonlinearity
    batch_norm: bool
    layers: int
    width: int
    seed: int


@dataclass(frozen=True, eq=False, slots=True)
class Spread:
    mean: float
    std: float
    histogram: Histogram | None  # None once the values have overflowed

    @property
    def size(self) -> float:
        """The root mean square."""
        return math.hypot(self.mean, self.std)


OVERFLOWED = Spread(math.nan, math.inf, None)


@dataclass(frozen=True, eq=False, slots=True)
class Layer:
    output: Spread
    saturated: float = 0.0
    dead: float = 0.0
    gradient: Spread | None = None  # at the pre-activations; its histogram is of log10 |gradient|


@dataclass(frozen=True, eq=False)
class Profile:
    layers: tuple[Layer, ...]
    identical: bool  # all the units of the first layer compute the same
    response: float  # how far the last layer's units move from sample to sample, over their size


@dataclass(frozen=True, eq=False)
class _Kept:
    weights: Array
    z: Array
    batch_std: Array | None


def noise(seed: int, stream: int, samples: int, width: int) -> Array:
    return np.random.default_rng([seed, stream]).standard_normal((samples, width), np.float32)


@np.errstate(all="ignore")
def propagate(stack: Stack, x: Array, gradients: bool = True, report: Report = silent) -> Profile:
    """Rows with one seed draw the same random numbers, so they differ by their settings alone."""
    rng = np.random.default_rng([stack.seed, WEIGHT_STREAM])
    layers: list[Layer] = []
    kept: list[_Kept] = []
    a, peak, identical = x, _peak(x), False
    for index in range(stack.layers):
        report(index / stack.layers / (1 + gradients))
        weights = stack.initializer.draw(rng, a.shape[1], stack.width)
        z, weights = _product(a, peak, weights)
        if index == 0:
            identical = stack.width > 1 and _peak(z[:64] - z[:64, :1]) <= 1e-5 * _peak(z[:64])
        z, batch_std = _normalized(z) if stack.batch_norm else (z, None)
        a = stack.nonlinearity.value(z)
        # Only rounding takes a sigmoid to zero, so its zeros stay with their neighbours.
        output = _spread(a, zeros_apart=stack.nonlinearity.limits is None)
        if output.histogram is None:
            break
        peak = max(-output.histogram.low, output.histogram.high)
        layers.append(Layer(output, _saturated(stack, a), _dead(stack, z, a)))
        if gradients:
            kept.append(_Kept(weights, z, batch_std))
    if lost := stack.layers - len(layers):
        layers += [Layer(OVERFLOWED, 0.0, math.nan)] * lost
        return Profile(_with_gradients(layers, []) if gradients else tuple(layers), identical, 1.0)
    response = _peak(a[:64] - a[0]) / peak if peak and len(a) > 1 else 1.0
    if gradients:
        return Profile(
            _with_gradients(layers, _send_back(stack, kept, report)), identical, response
        )
    return Profile(tuple(layers), identical, response)


def _send_back(stack: Stack, kept: list[_Kept], report: Report) -> list[Spread]:
    """From the last layer to the first, or as far as the gradient gets before it overflows."""
    spreads: list[Spread] = []
    upstream = noise(stack.seed, GRADIENT_STREAM, *kept[-1].z.shape)
    while kept:
        report(1 - len(kept) / stack.layers / 2)
        layer = kept.pop()
        z = layer.z
        gradient = upstream * stack.nonlinearity.slope(z, stack.nonlinearity.value(z))
        spread = _spread(gradient, logarithmic=True)
        if spread.histogram is None:
            break
        spreads.append(spread)
        if layer.batch_std is not None:
            along = z * (gradient * z).mean(axis=0)
            gradient = (gradient - gradient.mean(axis=0) - along) / layer.batch_std
        if kept:
            upstream, _ = _product(gradient, _peak(gradient), layer.weights.T)
    return spreads


def _with_gradients(layers: list[Layer], last_first: list[Spread]) -> tuple[Layer, ...]:
    spreads = [OVERFLOWED] * (len(layers) - len(last_first)) + last_first[::-1]
    return tuple(replace(a, gradient=b) for a, b in zip(layers, spreads, strict=True))


def _product(a: Array, peak: float, weights: Array) -> tuple[Array, Array]:
    """a · weights and the weights: in fast float32, unless the values are too far from 1 for it."""
    size = _peak(weights)
    ordinary = 1e-4 < peak * size < 1e8 and size > 1e-12
    dtype = np.float32 if ordinary else np.float64
    weights = weights.astype(dtype, copy=False)
    return a.astype(dtype, copy=False) @ weights, weights


def _normalized(z: Array) -> tuple[Array, Array]:
    z -= z.mean(axis=0)
    std = np.sqrt(np.square(z).mean(axis=0) + BATCH_NORM_EPS)
    z /= std
    return z, std


def _peak(values: Array) -> float:
    return max(-float(values.min()), float(values.max()))


def _spread(values: Array, logarithmic: bool = False, zeros_apart: bool = True) -> Spread:
    low, high = float(values.min()), float(values.max())
    if not -OVERFLOW < low <= high < OVERFLOW:
        return OVERFLOWED
    peak = max(-low, high)
    unit = 1.0 if 1e-12 < peak < 1e12 or not peak else peak  # or the squares would not fit
    scaled = values.ravel() if unit == 1 else values.ravel() / unit
    mean = float(np.einsum("i->", scaled)) / scaled.size if low < high else low / unit
    # In pieces, which take little memory and keep float32's sums accurate.
    centred = (scaled[first : first + PIECE] - mean for first in range(0, scaled.size, PIECE))
    std = math.sqrt(sum(float(piece @ piece) for piece in centred) / scaled.size)
    histogram = (
        _of_magnitudes(values) if logarithmic else Histogram.of(values, (low, high), zeros_apart)
    )
    return Spread(mean * unit, std * unit, histogram)


def _of_magnitudes(values: Array) -> Histogram:
    sizes = np.abs(values).ravel()
    sizes = sizes.compress(sizes > 0)
    if not sizes.size:
        return Histogram.of(np.zeros(1))
    found = Histogram.of(np.log10(sizes, out=sizes), zeros_apart=False)
    share = sizes.size / values.size
    return replace(found, shares=found.shares * share, zeros=1 - share)


def _saturated(stack: Stack, a: Array) -> float:
    if stack.nonlinearity.limits is None:
        return 0.0
    low, high = stack.nonlinearity.limits
    near = (a < low + SATURATED_WITHIN) | (a > high - SATURATED_WITHIN)
    return int(np.count_nonzero(near)) / a.size


def _dead(stack: Stack, z: Array, a: Array) -> float:
    slope = stack.nonlinearity.slope
    suspects = np.flatnonzero(~slope(z[:16], a[:16]).any(axis=0))  # a few samples clear most units
    if not suspects.size:
        return 0.0
    alive = slope(z[:, suspects], a[:, suspects]).any(axis=0)
    return int(np.count_nonzero(~alive)) / len(z.T)
