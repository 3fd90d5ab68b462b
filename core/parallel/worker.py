"""What a worker process runs: tasks come in on stdin, and answers go out on stdout."""

import contextlib
import math
import os
import pickle
import queue
import shutil
import sys
import threading
import time
from typing import IO, Any, NoReturn

import cloudpickle

from ravine.core.accelerate import compiled
from ravine.core.base.errors import Failure, explain
from ravine.core.base.language import set_language
from ravine.core.base.progress import POLL_SECONDS


def send(pipe: IO[bytes], packet: object) -> None:
    """Write a packet. Its content is already pickled, so bad content cannot break the stream."""
    pipe.write(pickle.dumps(packet))
    pipe.flush()


def _sendable(error: Exception) -> Exception:
    """The error itself or, if pickle cannot make it again, a Failure with its message."""
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        return Failure(explain(error))
    return error


def serve(folder: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A task's own print() and input() must stay off the pipes.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = sys.stderr
    compiled.MIN_OPERATIONS *= 30  # all cores are busy, so compile only where it saves much time
    tasks: queue.SimpleQueue[tuple[str, bytes]] = queue.SimpleQueue()

    reported_at = -math.inf

    def exit_without_parent() -> NoReturn:
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)

    def receive() -> None:
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                tasks.put(pickle.load(requests))
        exit_without_parent()

    def reply(kind: str, content: Any) -> None:
        try:
            send(replies, (kind, cloudpickle.dumps(content)))
        except OSError:
            exit_without_parent()

    def report(done: float, partial: object = None) -> None:
        nonlocal reported_at
        if partial is not None or time.monotonic() - reported_at > POLL_SECONDS:
            reported_at = time.monotonic()
            reply("report", (done, partial))

    threading.Thread(target=receive, daemon=True).start()
    while True:
        language, request = tasks.get()
        set_language(language)
        try:
            reply("result", pickle.loads(request)(report))
        except Exception as error:
            reply("error", _sendable(error))


if __name__ == "__main__":
    serve(sys.argv[1])
