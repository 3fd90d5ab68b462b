"""A histogram that counts every value, and can be laid on any wider axis afterwards.

Bin edges are multiples of a power of two, so bins merge exactly into those of a coarser grid.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ravine.core.elementwise import Array

FINE_BINS = 128
SMALLEST_POWER = -1000  # of two; finer bins would overflow their own reciprocal


@dataclass(frozen=True, slots=True)
class Bins:
    """`count` bins of width 2**power, of which the first starts at `first` widths."""

    power: int
    first: int
    count: int

    @classmethod
    def covering(cls, low: float, high: float, most: int) -> "Bins":
        """The finest bins that cover low to high, about `most` of them at most."""
        reach = max(abs(low), abs(high))
        span = max(high / 2 - low / 2, reach * 2.0**-14) if reach else 0.5  # half: no overflow
        power = max(math.ceil(math.log2(span or reach) + 1 - math.log2(most)), SMALLEST_POWER)
        first = math.floor(math.ldexp(low, -power))
        return cls(power, first, max(1, math.ceil(math.ldexp(high, -power)) - first))

    @property
    def edges(self) -> Array:
        return np.ldexp(np.arange(self.count + 1.0) + self.first, self.power)


@dataclass(frozen=True, eq=False, slots=True)
class Histogram:
    low: float
    high: float
    bins: Bins
    fractions: Array  # of all the values, in each bin
    zeros: float = 0.0  # the fraction that is exactly zero, where that is kept out of the bins

    @classmethod
    def of(
        cls, values: Array, span: tuple[float, float] | None = None, zeros_apart: bool = True
    ) -> "Histogram":
        """Of finite values, whose least and greatest are `span` if the caller has them.

        A pile of exact zeros, as ReLU makes, is counted apart so that it does not hide the rest.
        """
        low, high = span or (float(values.min()), float(values.max()))
        bins = Bins.covering(low, high, FINE_BINS)
        if abs(bins.power) > 100:
            values = values.astype(float, copy=False)
        places = np.floor(values.ravel() * 2.0**-bins.power) - bins.first
        counts = np.bincount(places.astype(np.intp), minlength=bins.count + 1)
        counts[-2] += counts[-1]  # the last bin includes its upper edge
        zeros = int(np.count_nonzero(values == 0)) if zeros_apart and low <= 0 <= high else 0
        if zeros:
            counts[min(-bins.first, bins.count - 1)] -= zeros
        return cls(low, high, bins, counts[:-1] / values.size, zeros / values.size)

    def on(self, bins: Bins) -> Array:
        """The fraction in each of these other bins, which must cover all the values."""
        return np.bincount(_places(self.bins, bins), self.fractions, bins.count)


@lru_cache(maxsize=256)
def _places(own: Bins, other: Bins) -> Array:
    """For each of the `own` bins, the index of the `other` bin that holds its centre."""
    centres = np.ldexp(np.arange(own.count) + (own.first + 0.5), own.power - other.power)
    # Beyond a ratio of 2**1074 the centres underflow, and their signs alone place them.
    places = np.floor(centres) - (np.signbit(centres) & (centres == 0)) - other.first
    indices: Array = np.minimum(np.maximum(places, 0), other.count - 1).astype(np.intp)
    return indices


def span_of(histograms: Iterable[Histogram]) -> tuple[float, float]:
    spans = [(histogram.low, histogram.high) for histogram in histograms] or [(0.0, 0.0)]
    return min(low for low, _ in spans), max(high for _, high in spans)
