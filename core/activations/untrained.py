"""Measures one of our own networks before training.

It computes in float64, so a signal can grow to 1e300 or shrink to 1e-300 and still be measured.
A small network tries float32 first, which makes the sliders twice as fast.
"""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise

import numpy as np

from ravine.core.activations.draws import MAX_KEPT, normal_stream
from ravine.core.activations.propagation import COMPARED, Profile, measure
from ravine.core.activations.spread import Spread
from ravine.core.base.blocks import BLOCK, blocks
from ravine.core.base.cache import Cache
from ravine.core.base.cost import Cost
from ravine.core.base.processor import one_blas_thread
from ravine.core.base.progress import Report, silent, stoppable_with_progress, waiting
from ravine.core.elementwise import Array
from ravine.core.network.model.network import Architecture, Network, random_stream

INPUT, WEIGHTS, GRADIENT, BIASES, MASKS = range(5)  # the purposes of the random streams
SMALL_SECONDS = 0.1

_noise = Cache[Array](1)
# With one thread, stopped work frees its memory before new work starts. Python also waits for this
# thread at exit, which matters: BLAS crashes if it is unloaded during a product.
_background = ThreadPoolExecutor(1, "activations")


def noise(seed: int, samples: int, width: int, report: Report = silent) -> Array:
    """Standard normal input, read-only. A small array is kept for the next call."""
    if samples * width <= MAX_KEPT:
        return normal_stream(seed, INPUT, samples * width).standard_normal(
            (samples, width), np.float32
        )

    def draw() -> Array:
        rng, values = random_stream(seed, INPUT), np.empty((samples, width), np.float32)
        for block in blocks(values, report):
            rng.standard_normal(dtype=np.float32, out=block)
        values.flags.writeable = False
        return values

    return _noise.get((seed, samples, width), draw) if samples * width <= 10 * BLOCK else draw()


def drawn_network(
    architecture: Architecture,
    features: int,
    seed: int,
    report: Report = silent,
    dtype: type = np.float64,
) -> Network:
    """Networks with one seed draw the same random numbers, so only their settings differ."""
    if architecture.initializer.is_plain_normal:
        count = sum(n * m for n, m in pairwise((features, *architecture.hidden)))
        for_weights = normal_stream(seed, WEIGHTS, count)
    else:
        for_weights = random_stream(seed, WEIGHTS)
    rngs = for_weights, random_stream(seed, BIASES), random_stream(seed, MASKS)
    return architecture.build(features, 0, rngs, dtype, report)


def batches_of(architecture: Architecture, x: Array) -> list[Array]:
    rows = _batch_rows(architecture, *x.shape)
    return [x[first : first + rows] for first in range(0, len(x), rows)]


def propagate(
    architecture: Architecture, x: Array, seed: int, gradients: bool = True, report: Report = silent
) -> Profile:
    """Measure a new network. A small one is tried in float32 first, which is faster."""
    if propagation_cost(architecture, *x.shape).seconds < SMALL_SECONDS:
        profile = _propagate(architecture, x, seed, gradients, np.float32, waiting(report, 0))
        if all(_fits_float32(at.output) and _fits_float32(at.gradient) for at in profile.layers):
            return profile
    return _propagate(architecture, x, seed, gradients, np.float64, report)


def _fits_float32(spread: Spread) -> bool:
    """Whether the squares are far from its limits, and the std is far above its rounding errors."""
    return 1e-12 < spread.size < 1e12 and spread.std > 1e-3 * spread.size


def _propagate(
    architecture: Architecture, x: Array, seed: int, gradients: bool, dtype: type, report: Report
) -> Profile:
    network = drawn_network(architecture, x.shape[1], seed, waiting(report, 0), dtype)
    batches = batches_of(architecture, x)
    rows = len(batches[0])
    for_gradient = normal_stream(seed, GRADIENT, len(x) * architecture.hidden[-1])
    work = partial(measure, network, batches, for_gradient, gradients)
    is_slow = architecture.batch_norm and rows * max(x.shape[1], *architecture.hidden) > 4 * BLOCK
    if is_slow:
        profile = stoppable_with_progress(one_blas_thread()(work), report, _background)
    else:
        profile = work(report)
    return replace(profile, is_fragile=_is_fragile(architecture))


def _is_fragile(architecture: Architecture) -> bool:
    """Deep plain networks with layer norm or RMS norm fail at milder symptoms than others do."""
    per_sample = architecture.norm is not None and not architecture.batch_norm
    return per_sample and not architecture.is_residual and len(architecture.hidden) > 8


@lru_cache(maxsize=64)
def propagation_cost(architecture: Architecture, samples: int, features: int) -> Cost:
    sizes = features, *architecture.hidden
    has_norm = architecture.norm is not None
    per_value = 1.5e-8 + 2 * architecture.nonlinearity.seconds + 2e-8 * has_norm
    per_value += 5e-9 * architecture.is_residual
    seconds = weights = drawing_bytes = 0.0
    for (n, m), count in Counter(pairwise(sizes)).items():
        drawing = architecture.initializer.cost(n, m)
        seconds += count * (3e-4 + drawing.seconds + samples * m * (1e-10 * n + per_value))
        weights += count * n * m
        drawing_bytes = max(drawing_bytes, drawing.bytes)
    kept = sum(architecture.hidden) * (1 + has_norm)  # for the backward pass
    arrays = 4 + architecture.nonlinearity.temporaries + 2 * architecture.is_residual
    temporary = features + arrays * max(architecture.hidden)
    rows = _batch_rows(architecture, samples, features)
    histograms = 4000 * len(architecture.hidden) * (1 + samples / rows)
    return Cost(seconds, 8 * (weights + rows * (kept + temporary)) + drawing_bytes + histograms)


def _batch_rows(architecture: Architecture, samples: int, features: int) -> int:
    """Small batches save memory and can be stopped, but batch norm needs all samples at once."""
    if architecture.batch_norm:
        return samples
    return min(samples, max(BLOCK // max(features, *architecture.hidden), COMPARED))
