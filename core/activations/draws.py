"""Random numbers that are drawn once. Rows share them, and so do all the places of a slider."""

import math
from functools import lru_cache
from typing import Any, cast

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.network.model.network import random_stream

MAX_KEPT = 2**20  # numbers of one stream


def normal_stream(seed: int, purpose: int, count: int) -> "np.random.Generator":
    """`random_stream`, for a caller that takes at most `count` normal numbers of one dtype."""
    if count > MAX_KEPT:
        return random_stream(seed, purpose)
    return cast("np.random.Generator", _KeptNormals(seed, purpose, 1 << (count - 1).bit_length()))


class _KeptNormals:
    """Gives exactly the normal numbers of a Generator. In any shape, they come in one order."""

    def __init__(self, seed: int, purpose: int, count: int) -> None:
        self._stream = seed, purpose, count
        self._used = 0

    def standard_normal(self, size: tuple[int, ...], dtype: Any = np.float64) -> Array:
        """The array is read-only."""
        first, self._used = self._used, self._used + math.prod(size)
        return _first_normals(*self._stream, dtype)[first : self._used].reshape(size)

    def normal(self, loc: float, scale: float, size: tuple[int, ...]) -> Array:
        return loc + scale * self.standard_normal(size)


@lru_cache(maxsize=8)
def _first_normals(seed: int, purpose: int, count: int, dtype: Any) -> Array:
    values: Array = random_stream(seed, purpose).standard_normal(count, dtype)
    values.flags.writeable = False
    return values
