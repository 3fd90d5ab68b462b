"""How slow work reports back, is cancelled, and is kept for next time."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, Protocol, TypeVar

V = TypeVar("V")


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


class Cache(Generic[V]):
    """The latest results, by key. Unlike lru_cache, it keeps a Report out of the key."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, V] = OrderedDict()
        self._lock = threading.Lock()

    def peek(self, key: Hashable) -> V | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def get(self, key: Hashable, compute: Callable[[], V]) -> V:
        value = self.peek(key)
        if value is None:
            value = compute()
            with self._lock:
                self._values[key] = value
                if len(self._values) > self._size:
                    self._values.popitem(last=False)
        return value
