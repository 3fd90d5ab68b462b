"""How slow work reports back, and is cancelled."""

import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, wait
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
POLL_SECONDS = 0.05
THREAD_NAME = "stoppable"


class Cancelled(BaseException):
    """Raised by a Report to end work that nobody waits for. `except Exception` misses it."""


class Report(Protocol):
    """Slow work calls this often, with the fraction done and perhaps a result to draw."""

    def __call__(self, done: float, /, partial: object = None) -> None: ...


def silent(done: float, partial: object = None) -> None:
    """The Report of a caller that only wants the final result."""


def between(report: Report, first: float, last: float) -> Report:
    """The Report for the part of a job from `first` to `last`. It drops partial results."""
    return lambda done, partial=None: report(first + (last - first) * done)


def subtask(report: Report, index: int, count: int) -> Report:
    """The Report for one of `count` equal parts of a job."""
    return between(report, index / count, (index + 1) / count)


def waiting(report: Report, done: float) -> Report:
    """The Report of a side task: it can be cancelled, but adds no progress."""
    return between(report, done, done)


def cancellable(report: Report, abandoned: threading.Event) -> Report:
    """The Report for work on another thread. A thread cannot be killed, so it must end itself."""

    def report_or_stop(done: float, partial: object = None) -> None:
        if abandoned.is_set():
            raise Cancelled
        report(done, partial)

    return report_or_stop


def wait_for(future: Future[Any], on_wait: Callable[[], None]) -> None:
    """Wait until it is done. `on_wait` is called often, and may raise to end the wait."""
    while not wait([future], POLL_SECONDS).done:
        on_wait()


def stoppable(work: Callable[[], T], report: Report) -> T:
    """The result of a long call that cannot report, such as a library's or a user's.

    The call runs on a thread of its own. If the job is cancelled, nothing waits for that thread.
    """
    return stoppable_with_progress(lambda _: work(), report)


def stoppable_with_progress(
    work: Callable[[Report], T], report: Report, executor: Executor | None = None
) -> T:
    """The same for work that seldom reports. Once cancelled, it ends at its next report."""
    fraction, abandoned = 0.0, threading.Event()
    outcome: Future[T] = Future()

    def record(done: float, partial: object = None) -> None:
        nonlocal fraction
        fraction = done

    def run() -> None:
        try:
            outcome.set_result(work(cancellable(record, abandoned)))
        except BaseException as error:
            outcome.set_exception(error)

    try:
        if executor:
            executor.submit(run)
        else:
            threading.Thread(target=run, name=THREAD_NAME, daemon=True).start()
        wait_for(outcome, lambda: report(fraction))
        return outcome.result()
    finally:
        abandoned.set()


def has_stoppable_calls() -> bool:
    """Whether a call that `stoppable` started is still running."""
    return any(thread.name == THREAD_NAME for thread in threading.enumerate())
