"""Threads pause while the window responds.

Qt calls into Python hundreds of times in one paint, and each call would otherwise queue for
Python's lock behind a thread that holds it through a long stroke of its own.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_PAUSE = 0.1  # seconds
SWITCH_INTERVAL = 0.0002  # seconds, after which a thread that cannot pause must pass the lock on

_road_is_clear = threading.Event()
_road_is_clear.set()


class _Turn(threading.local):
    ends = 0.0  # until when this thread goes on regardless


_turn = _Turn()


@contextmanager
def right_of_way(claimed: bool = True) -> Iterator[None]:
    """For the window's thread. It gives up its claim while it waits for another."""
    was_clear = _road_is_clear.is_set()
    (_road_is_clear.clear if claimed else _road_is_clear.set)()
    try:
        yield
    finally:
        (_road_is_clear.set if was_clear else _road_is_clear.clear)()


def give_way() -> None:
    """For any other thread. Each pause earns it a turn, so a busy window cannot starve it."""
    if not _road_is_clear.is_set() and (began := time.perf_counter()) > _turn.ends:
        _road_is_clear.wait(LONGEST_PAUSE)
        now = time.perf_counter()
        _turn.ends = now + (now - began) / 3
