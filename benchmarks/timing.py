"""What the benchmarks share: timing, and one way to print a result."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    """The median seconds of each. They take turns, so that a busy moment hits them all."""
    times = [[seconds(work) for work in works] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def process(command: Sequence[str]) -> Callable[[], object]:
    return lambda: subprocess.run(command, check=True, capture_output=True)


def show(what: str, ours: float, peer: float | None = None, peer_name: str = "") -> None:
    beside = f"   {peer_name} {peer * 1e3:.2f} ms   {peer / ours:.2f}×" if peer else ""
    print(f"{what:<58}{ours * 1e3:10.2f} ms{beside}", flush=True)
