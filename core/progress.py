"""How slow work reports back, and is cancelled."""

from typing import Protocol


class Cancelled(BaseException):
    """Raised by a Report to end work that nobody waits for. No `except Exception` eats it."""


class Report(Protocol):
    """Slow work calls this often, with the share done and perhaps a result that can be drawn."""

    def __call__(self, done: float, /, partial: object = None) -> None: ...


def silent(done: float, partial: object = None) -> None:
    """The Report of a caller that only wants the final result."""


def share(report: Report, index: int, count: int) -> Report:
    """The Report for one of `count` equal parts of a job. It passes no partial result on."""
    return lambda done, partial=None: report((index + done) / count)


def waiting(report: Report, done: float) -> Report:
    """The Report of a side task: it can be cancelled, but adds no progress."""
    return lambda share, partial=None: report(done)
