"""Contour levels that suit a surface: close together in its valleys, if it has narrow ones."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.landscape.surface_base import Bounds, Surface

BANDS = 16  # from the lowest value to the highest within the bounds
CROWDING = 1.5  # on a log scale, this puts the lowest levels even closer together
BEYOND = 10  # extra bands, for the higher values that a wide plot shows outside the bounds


@dataclass(frozen=True)
class Levels:
    low: float
    high: float
    stretch: float  # the natural log of the ratio that a log scale spans; 0 for a linear scale

    @cached_property
    def values(self) -> Array:
        """In ascending order, with BANDS of them up to `high`."""
        heights = np.arange(1, BANDS + BEYOND + 1) / BANDS
        if self.stretch:
            heights = np.where(heights < 1, heights**CROWDING, 1 + CROWDING * (heights - 1))
        return np.array(sorted(set(self.value_at(heights).tolist())))  # np.unique loads numpy.ma

    def value_at(self, height: Any) -> Any:
        fraction = (
            np.expm1(self.stretch * height) / math.expm1(self.stretch) if self.stretch else height
        )
        return self.low + (self.high - self.low) * fraction

    def height(self, values: Any) -> Any:
        """Values on the levels' own scale: 0 at `low` and 1 at `high`."""
        with np.errstate(all="ignore"):
            fraction = (values - self.low) / (self.high - self.low)
            if not self.stretch:
                return fraction
            return np.log1p(np.maximum(fraction, 0) * math.expm1(self.stretch)) / self.stretch

    def band_fraction(self, values: Any) -> Any:
        """The fraction of the BANDS that lie below each value."""
        height = np.maximum(self.height(values), 0)
        return height ** (1 / CROWDING) if self.stretch else height


def levels_for(f: Surface, bounds: Bounds) -> Levels:
    """Levels for a view. A small pan or zoom does not change them, so contours stay still."""
    snapped = []
    for first in (0, 2):
        low, high = bounds[first], bounds[first + 1]
        own_low, own_high = f.bounds[first], f.bounds[first + 1]
        own_width, own_middle = own_high - own_low, (own_low + own_high) / 2
        width = own_width * 2.0 ** (round(2 * math.log2((high - low) / own_width)) / 2)
        middle = own_middle + round(((low + high) / 2 - own_middle) / width * 4) * width / 4
        snapped += [middle - width / 2, middle + width / 2]
    return levels_within(f, tuple(snapped))


@lru_cache(maxsize=32)
def levels_within(f: Surface, bounds: Bounds) -> Levels:
    values = sample(f, bounds, 97, 65)[2]
    values = np.sort(values[abs(values) < 1e200])
    if not len(values):
        return Levels(0.0, 1.0, 0.0)
    least, low, middle, high = (
        float(values[int(q * (len(values) - 1))]) for q in (0, 0.01, 0.5, 0.995)
    )
    if low - least <= 3 * (high - low) or high == low:  # or else it is a pole, not a well
        low = least
    if 0 < low < 1e-3 * (middle - low):  # the samples have only just missed a minimum of 0
        low = 0.0
    if not high - low > 1e-13 * abs(high):
        high = max(float(values[-1]), low + max(abs(low) * 1e-12, 1e-200))
    # Stretch until the median value lies halfway up.
    fraction = max((middle - low) / (high - low), 1e-4)
    return Levels(low, high, 2 * math.log(1 / fraction - 1) if fraction < 0.42 else 0.0)


def sample(f: Surface, bounds: Bounds, columns: int, rows: int) -> tuple[Array, Array, Array]:
    """x, y, and f as [row, column]."""
    x, y = np.linspace(*bounds[:2], columns), np.linspace(*bounds[2:], rows)
    return x, y, f(x[None, :], y[:, None])
