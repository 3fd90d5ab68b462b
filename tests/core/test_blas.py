from threadpoolctl import threadpool_info, threadpool_limits

from ravine.core.blas import one_blas_thread


def threads():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_the_limit_lasts_until_the_last_caller_leaves_in_any_order():
    with threadpool_limits(2):
        before, first, second = threads(), one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        during = threads()
        second.__exit__(None, None, None)
        assert (during, threads()) == (1, before)
