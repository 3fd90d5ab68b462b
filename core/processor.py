"""Getting the most from the processor's cores, and from numpy's BLAS."""

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ravine.core.elementwise import Array

SMALL = 1_000_000  # multiplications, up to which OpenBLAS has a quicker way on AVX-512
AVX_512 = ("SkylakeX", "Cooperlake", "SapphireRapids")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's own threads crawl when the cores are busy, and can change a result's last bit."""
    with _thread_pools().limit(limits=1, user_api="blas"):
        yield


def product(a: Array, b: Array, out: Array | None = None) -> Array:
    """a @ b, a few rows at a time where that is quicker."""
    count, columns = len(a), b.shape[1]
    rows = _rows_at_a_time(count, b.size)
    if not 0 < rows < count:
        return np.matmul(a, b, out)
    if out is None:
        out = np.empty((count, columns), np.promote_types(a.dtype, b.dtype))
    if rest := count % rows:
        product(a[:-rest], b, out[:-rest])
        np.matmul(a[-rest:], b, out[-rest:])
    else:
        np.matmul(a.reshape(-1, rows, len(b)), b, out.reshape(-1, rows, columns))
    return out


@functools.lru_cache(maxsize=256)
def _rows_at_a_time(rows: int, weights: int) -> int:
    """0 for all at once."""
    has_small_way = any(pool.get("architecture") in AVX_512 for pool in _thread_pools().info())
    fit = SMALL // max(weights, 1)
    if not (has_small_way and 8 <= fit < rows):
        return 0
    even = (count for count in range(fit, fit // 2, -1) if rows % count == 0 and count % 2 == 0)
    return next(even, 1 << fit.bit_length() - 1)  # a remainder costs a second call


@functools.cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def cores() -> int:
    """How many this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
