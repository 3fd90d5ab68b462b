from concurrent.futures import ThreadPoolExecutor

import numpy  # noqa: F401  (it loads BLAS)
from threadpoolctl import threadpool_info

from ravine.core.blas import one_blas_thread


def threads():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_threads_can_set_the_limit_in_turn_and_each_lifts_it_again():
    before, limited = threads(), one_blas_thread()(threads)
    with ThreadPoolExecutor(1) as other:
        assert [other.submit(limited).result(), limited(), other.submit(limited).result()] == [
            1
        ] * 3
    assert threads() == before
