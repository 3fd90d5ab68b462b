"""Runs a plug-in's models in a worker process.

Importing torch holds the GIL for a long time, so on a thread it would still stop the window.
A model that crashes or never ends also does less harm in a process of its own.
"""

import threading
import weakref
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from ravine.core.activations import MAX_ROWS
from ravine.core.activations.user_models import Probed, UserModel
from ravine.core.base.cache import Cache
from ravine.core.base.errors import Failure
from ravine.core.base.language import tr
from ravine.core.base.processor import cores
from ravine.core.base.progress import POLL_SECONDS, Report, silent, wait_for
from ravine.core.network.model.initializers import Initializer
from ravine.core.parallel.workers import WorkerDied, Workers

T = TypeVar("T")


class ModelProcess:
    """One worker, which keeps its imports and models between calls. It ends with this object."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: tuple[Hashable, Future[Any]] | None = None  # the subject, and its task
        self._start()

    @property
    def is_busy(self) -> bool:
        return bool(self._last and not self._last[1].done())

    def call(self, subject: Hashable, work: Callable[[Report], T], report: Report) -> T:
        """Return the result of `work`.

        Cancelled work goes on, because a new worker would take seconds to import torch. But it may
        never end, so a call about another `subject` replaces the worker.
        """
        while not self._lock.acquire(timeout=POLL_SECONDS):
            report(0)
        try:
            if self._last and self._last[0] == subject:
                wait_for(self._last[1], partial(report, 0))
            elif self.is_busy:
                self._end()
                self._start()
            future: Future[T] = self._workers.stream(work, silent)
            self._last = subject, future
            wait_for(future, partial(report, 0))
            return future.result()
        finally:
            self._lock.release()

    def _start(self) -> None:
        self._workers = Workers(1)
        self._end = weakref.finalize(self, _end_soon, self._workers)
        self._end.atexit = False  # a worker ends by itself when its parent does


def _end_soon(workers: Workers) -> None:
    """A finalizer may run on any thread, even the worker's own, so it must not wait."""
    threading.Thread(target=workers.__exit__, daemon=True).start()


class ModelApart:
    """The `UserModel` that `find` returns in the process."""

    def __init__(self, name: str, process: ModelProcess, find: Callable[[], UserModel]) -> None:
        self._name, self._process, self._find = name, process, find
        self._results = Cache[Probed](4 * MAX_ROWS)

    def probed(self, initializer: Initializer, seed: int, block: str, report: Report) -> Probed:
        key = initializer, seed, block
        work = partial(_probed, self._find, *key)
        try:
            return self._results.get(key, lambda: self._process.call(self._find, work, report))
        except WorkerDied as error:
            raise Failure(
                tr(
                    "{name} failed: {error}. It may not fit in memory. Try a smaller batch.",
                    name=self._name,
                    error=error,
                )
            ) from None


def _probed(
    find: Callable[[], UserModel], initializer: Initializer, seed: int, block: str, report: Report
) -> Probed:
    import torch

    torch.set_num_threads(max(cores() - 1, 1))  # a worker starts with one; the window keeps a core
    return find().probed(initializer, seed, block, report)
