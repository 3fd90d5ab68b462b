import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from ravine.core.base.progress import Cancelled, silent, stoppable, stoppable_with_progress


def test_a_stoppable_call_gives_its_result_or_its_error():
    assert stoppable(lambda: 3, silent) == 3
    with pytest.raises(ZeroDivisionError):
        stoppable(lambda: 1 / 0, silent)


def test_a_cancelled_job_does_not_wait_for_its_call():
    def cancel(done, partial=None):
        raise Cancelled

    release = threading.Event()
    with pytest.raises(Cancelled):
        stoppable(release.wait, cancel)
    release.set()


def test_work_in_the_background_passes_on_its_progress_and_ends_once_it_is_cancelled():
    release, finished = threading.Event(), threading.Event()

    def work(report):
        report(0.25)
        release.wait()
        report(0.5)
        finished.set()

    def cancel_at_a_quarter(done, partial=None):
        if done == 0.25:
            raise Cancelled

    with ThreadPoolExecutor(1) as executor:
        with pytest.raises(Cancelled):
            stoppable_with_progress(work, cancel_at_a_quarter, executor)
        release.set()
    assert not finished.is_set()
