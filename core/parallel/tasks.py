"""The loop that runs a task for each item, on our own workers or on any Executor."""

import itertools
import queue
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent import futures
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from ravine.core.base.errors import BadInput, Failure, explain
from ravine.core.base.language import tr
from ravine.core.base.processor import one_blas_thread
from ravine.core.base.progress import POLL_SECONDS, Report, cancellable
from ravine.core.parallel.remote import Work, WorkMissing, remote_submitter
from ravine.core.parallel.workers import NoRoom, WorkerDied, Workers

Item = TypeVar("Item")
T = TypeVar("T")
Submit = Callable[[Any, Report, WorkMissing | None], Future[Any]]

MAX_PENDING = 512  # tasks that are submitted at one time, so that memory does not grow with them


@dataclass(frozen=True)
class Update(Generic[Item]):
    """A partial result of one item's task or, if it has `ended`, its result or its error."""

    item: Item
    result: Any = None
    error: BaseException | None = None
    ended: bool = True


def run_tasks(
    work: Callable[[Item, Report], Any],
    items: Collection[Item],
    collect: Callable[[float, list[Update[Item]]], None],
    executor: Executor,
    *,
    head_start: bool = False,
) -> None:
    """Call `work(item, report)` for each item. `work` holds the data that the tasks share.

    `collect` gets the fraction done and the new updates, on this thread and at least every
    POLL_SECONDS. The loop keeps no result. If `collect` raises, the other tasks are cancelled.
    It may add items to the end of `items`.

    A task's reports arrive only from Workers and from threads. There, `head_start` lets the first
    task run alone until it has a partial result.
    """
    waiting, known, started, ended = iter(items), len(items), 0, 0
    pending: dict[Future[Any], tuple[int, Item]] = {}
    progress: dict[int, float] = {}  # of the pending tasks
    partials: queue.SimpleQueue[Update[Item]] = queue.SimpleQueue()
    head_start = head_start and isinstance(executor, Workers | ThreadPoolExecutor)

    def start(index: int, item: Item, answer: WorkMissing | None = None) -> None:
        def report(done: float, partial: object = None) -> None:
            progress[index] = done
            if partial is not None:
                partials.put(Update(item, partial, ended=False))

        try:
            future = submit(item, report, answer)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        pending[future] = index, item

    # Threads share one BLAS limit. Without this, the first task to finish would lift it.
    with one_blas_thread(), _submitter(executor, work, lambda: collect(0, [])) as submit:
        try:
            while ended < len(items):
                if len(items) > known:
                    waiting, known = itertools.islice(items, started, None), len(items)
                room = (1 if head_start else MAX_PENDING) - len(pending)
                for item in itertools.islice(waiting, room):
                    start(started, item)
                    started += 1
                finished = futures.wait(pending, POLL_SECONDS, futures.FIRST_COMPLETED).done
                updates = [partials.get() for _ in range(partials.qsize())]
                head_start = head_start and not updates
                for future in sorted(finished, key=lambda future: pending[future][0]):
                    index, item = pending.pop(future)
                    update = _last_update(item, future)
                    if isinstance(update.result, WorkMissing):
                        start(index, item, update.result)
                    else:
                        updates.append(update)
                        progress.pop(index, None)
                        ended += 1
                collect((ended + sum(progress.copy().values())) / len(items), updates)
        finally:
            for future in pending:
                future.cancel()


def run_labelled_tasks(
    work: Callable[[Item, Report], Any],
    labels: Mapping[Item, str],
    collect: Callable[[float, list[Update[Item]]], None],
    executor: Executor,
    *,
    head_start: bool = False,
) -> None:
    """Run tasks that must all succeed. The first error is raised after the others have ended."""
    failed: list[tuple[str, BaseException]] = []

    def note_errors(done: float, updates: list[Update[Item]]) -> None:
        failed.extend((labels[x.item], x.error) for x in updates if x.error)
        collect(done, updates)

    run_tasks(work, labels, note_errors, executor, head_start=head_start)
    if failed:
        label, error = failed[0]
        if isinstance(error, BadInput | NoRoom):  # neither is the fault of one task
            raise error
        kind = WorkerDied if isinstance(error, WorkerDied) else Failure
        raise kind(tr("{label} failed: {error}", label=label, error=explain(error)))


def run_task(
    work: Callable[[Item, Report], T], item: Item, report: Report, executor: Executor
) -> T:
    """Return the result of a single task, or raise its error."""
    results: list[T] = []

    def collect(done: float, updates: list[Update[Item]]) -> None:
        for update in updates:
            if update.error:
                raise update.error
            results.append(update.result)
        report(done)

    run_tasks(work, [item], collect, executor)
    return results[-1]


@contextmanager
def _submitter(executor: Executor, work: Work, on_wait: Callable[[], None]) -> Iterator[Submit]:
    """Give the function that starts one task on this kind of executor."""
    if isinstance(executor, Workers):
        yield lambda item, report, _: executor.stream(partial(work, item), report)
    elif isinstance(executor, ThreadPoolExecutor):
        abandoned = threading.Event()
        try:
            yield lambda item, report, _: executor.submit(
                work, item, cancellable(report, abandoned)
            )
        finally:
            abandoned.set()
    else:
        with remote_submitter(executor, work, on_wait) as submit:
            yield lambda item, _, answer: submit(item, answer)


def _last_update(item: Item, future: Future[Any]) -> Update[Item]:
    error = Failure(tr("the executor cancelled it")) if future.cancelled() else future.exception()
    return Update(item, error=error) if error else Update(item, future.result())
