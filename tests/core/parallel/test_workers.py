import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from ravine.core.base.errors import BadInput, Failure
from ravine.core.base.notation import parse_number
from ravine.core.parallel.workers import WorkerDied, Workers


def alive(pid):
    return Path(f"/proc/{pid}").exists() and ") Z " not in Path(f"/proc/{pid}/stat").read_text()


def test_a_worker_that_dies_loses_only_its_own_task():
    with Workers(1) as workers:
        first, fatal = workers.submit(os.getpid), workers.submit(os._exit, 7)
        last = workers.submit(os.getpid)
        with pytest.raises(WorkerDied, match="status 7"):
            fatal.result()
        assert len({first.result(), last.result(), os.getpid()}) == 3


def test_a_worker_has_one_blas_thread_and_survives_errors_and_printing(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    with Workers(1) as workers:
        pid = workers.submit(os.getpid).result()
        with pytest.raises(BadInput, match="is not a number"):
            workers.submit(parse_number, "many").result()
        workers.submit(print, "noise").result()
        assert all(pool["num_threads"] == 1 for pool in workers.submit(threadpool_info).result())
        assert workers.submit(os.getpid).result() == pid


def test_a_worker_runs_in_the_same_environment():
    with Workers(1) as workers:
        assert workers.submit(lambda: sys.prefix).result() == sys.prefix


def test_a_large_array_is_written_once_and_removed_afterwards(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    large = np.arange(500_000.0)
    with Workers(2) as workers:
        assert list(workers.map(np.take, [large] * 4, range(4))) == [0, 1, 2, 3]
        assert len(list(tmp_path.glob("*/*"))) == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")
def test_leaving_the_block_ends_busy_workers_and_cancels_the_rest():
    pids, reported = [], threading.Event()
    with Workers(1) as workers:
        workers.stream(
            lambda report: (report(0, os.getpid()), time.sleep(600)),
            lambda done, pid: (pids.append(pid), reported.set()),
        )
        queued = workers.submit(os.getpid)
        assert reported.wait(30)
    assert queued.cancelled()
    assert not alive(pids[0])


@pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")
def test_a_script_needs_no_main_guard_and_its_workers_end_when_it_is_killed(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\n"
        "from ravine.core.parallel.workers import Workers\n"
        "def pid(): return os.getpid()\n"
        "workers = Workers(1)\n"
        "print(workers.submit(pid).result(), flush=True)\n"
        "workers.submit(time.sleep, 600)\n"
        "time.sleep(0.1)\n"
        "os._exit(0)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, check=True, timeout=30)
    deadline = time.monotonic() + 10
    while alive(int(done.stdout)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not alive(int(done.stdout))
    assert not done.stderr


def test_an_error_that_pickle_cannot_carry_keeps_its_message_and_its_worker():
    class TwoParts(Exception):
        def __init__(self, first, second):
            super().__init__(f"{first} and {second}")

    def fail_with_a_lock():
        error = ValueError("it holds a lock")
        error.lock = threading.Lock()
        raise error

    def fail_in_two_parts():
        raise TwoParts("this", "that")

    with Workers(1) as workers:
        pid = workers.submit(os.getpid).result()
        with pytest.raises(Failure, match=r"^ValueError: it holds a lock$"):
            workers.submit(fail_with_a_lock).result()
        with pytest.raises(Failure, match=r"^TwoParts: this and that$"):
            workers.submit(fail_in_two_parts).result()
        assert workers.submit(os.getpid).result() == pid
