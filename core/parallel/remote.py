"""Sends tasks to another library's worker processes, without sending the data with each task.

A worker keeps the work that it has received. A worker that does not have it answers WorkMissing,
and the task is submitted again with the work. Dask can send the work to all its workers at the
start, so none of them has to ask.
"""

import os
import sys
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from ravine.core.base.cache import Cache
from ravine.core.base.language import language, set_language
from ravine.core.base.progress import Report, silent, wait_for

Work = Callable[[Any, Report], Any]

_received = Cache[Work](2)  # in a worker, by token


@dataclass(frozen=True)
class WorkMissing:
    """A worker's answer to a task whose work it does not have."""

    copies_sent: int  # when the task was submitted


@contextmanager
def remote_submitter(
    executor: Executor, work: Work, on_wait: Callable[[], None]
) -> Iterator[Callable[[Any, WorkMissing | None], Future[Any]]]:
    """Give the function that submits an item. It also takes the answer to the last attempt."""
    token = uuid.uuid4().hex
    copies = 0  # of the work that have been sent

    def submit(item: object, answer: WorkMissing | None) -> Future[Any]:
        nonlocal copies
        # If a copy was sent after the last attempt, that copy may reach the worker that asked.
        with_work = copies == (answer.copies_sent if answer else 0)
        copies += with_work
        task = partial(
            _perform, (os.getpid(), language()), token, work if with_work else None, item
        )
        return executor.submit(task, copies)

    with _sent_to_dask_workers(executor, token, work, on_wait) as was_sent:
        copies = int(was_sent)
        yield submit


def _perform(
    caller: tuple[int, str], token: str, sent: Work | None, item: object, copies: int
) -> Any:
    process, code = caller
    if process != os.getpid():
        set_language(code)
    work = _received.peek(token) if sent is None else _receive(token, sent)
    return WorkMissing(copies) if work is None else work(item, silent)


def _receive(token: str, work: Work) -> Work:
    return _received.get(token, lambda: work)


@contextmanager
def _sent_to_dask_workers(
    executor: Executor, token: str, work: Work, on_wait: Callable[[], None]
) -> Iterator[bool]:
    """If the executor is Dask's, send the work to its workers, and to any that join or restart."""
    if (client := _dask_client(executor, on_wait)) is None:
        yield False
        return
    from distributed import WorkerPlugin

    class Delivery(WorkerPlugin):  # type: ignore[misc]
        def setup(self, worker: object) -> None:
            _receive(token, work)

    client.register_plugin(Delivery(), f"ravine-{token}")
    try:
        yield True
    finally:
        client.unregister_worker_plugin(f"ravine-{token}")


def _dask_client(executor: Executor, on_wait: Callable[[], None]) -> Any:
    """Dask's current client, if the executor runs its tasks on that client's cluster."""
    dask = sys.modules.get("distributed")
    if dask is None or not isinstance(executor, dask.cfexecutor.ClientExecutor):
        return None
    try:
        client = dask.Client.current()
    except ValueError:  # every client was made with set_as_default=False
        return None
    # An executor does not say which client made it, so one of its workers is asked.
    # The unique argument stops Dask from reusing an earlier answer.
    address = executor.submit(lambda _: dask.get_worker().address, uuid.uuid4().hex)
    wait_for(address, on_wait)
    return client if address.result() in client.nthreads() else None
