"""A built-in rule's walk on arrays, in a few buffers that are used over and over.

It gives the very numbers of `Optimizer.walk`, in about two thirds of the time.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from ravine.core.course import Course
from ravine.core.elementwise import Array
from ravine.core.operations import OPERATIONS
from ravine.core.rule import Optimizer
from ravine.core.tracing import Body, Stride, traced_stride

CACHE_LINE = 8  # floats


def walk_in_place(
    course: Course, optimizer: Optimizer, x: Array, y: Array
) -> Iterator[tuple[Array, Array]]:
    """x and y after each update. The next update overwrites them."""
    stride, values = traced_stride(optimizer, course)
    body = _in_place(stride)
    fixed, table = body.tabulate(values, course.steps)
    moving = [*optimizer.first_state(course, x, y), *(values[t.operation] for t in stride.lanes)]
    buffers = _aligned(len(moving) + body.spare, len(x))
    for buffer, first in zip(buffers, moving, strict=False):
        buffer[:] = first
    # numpy takes a number faster as an array without axes than as a float.
    now = np.empty(len(table))
    numbers = [array[index, ...] for array in (fixed, now) for index in range(len(array))]
    walk: Iterator[Any] = body.run(
        *buffers[: len(moving)], *numbers, *buffers[len(moving) :], now, table.T
    )
    return walk


class _InPlace(Body):
    def __init__(self, stride: Stride) -> None:
        super().__init__(stride.after, [*stride.state, *stride.lanes], stride.given, stride.timed)
        parts = [term for term in self._parts if term not in self._given]
        last_use = {operand: term for term in parts for operand in term.operands}
        names, free, lines = dict(self._given), list[str](), []
        self.spare = 0

        def buffer() -> str:
            self.spare += not free
            return free.pop() if free else f"b{self.spare - 1}"

        for term in parts:
            operands = ", ".join(names[operand] for operand in term.operands)
            for operand in dict.fromkeys(term.operands):
                if (
                    last_use[operand] is term
                    and names[operand][0] == "b"
                    and operand not in self._wanted
                ):
                    free.append(names[operand])
            names[term] = buffer()
            call = f"f{list(OPERATIONS).index(term.operation)}({operands}"
            if isinstance(OPERATIONS[term.operation].on_arrays, np.ufunc):
                lines.append(f"{call}, out={names[term]})")
            else:
                lines.append(f"{names[term]}[:] = {call})")
        results: list[str] = []
        for term in self._wanted:
            results.append(names[term])
            if term in self._given or names[term] in results[:-1]:  # it needs a buffer of its own
                results[-1] = buffer()
                lines.append(f"{results[-1]}[:] = {names[term]}")
        lines += [f"a{index}, {name} = {name}, a{index}" for index, name in enumerate(results)]
        arguments = ", ".join([*self.inputs, *(f"b{index}" for index in range(self.spare))])
        loop = "\n        ".join(["for now[:] in rows:", *lines, "yield a0, a1"])
        scope = {f"f{index}": op.on_arrays for index, op in enumerate(OPERATIONS.values())}
        exec(f"def run({arguments}, now, rows):\n    {loop}", scope)  # only names made above
        self.run = scope["run"]


_in_place = lru_cache(maxsize=256)(_InPlace)


def _aligned(count: int, size: int) -> Array:
    """Rows that start on cache lines, and not all on the same place in a page."""
    stride = (size // CACHE_LINE + 9) * CACHE_LINE
    memory = np.empty(count * stride + CACHE_LINE)
    first = -memory.ctypes.data // 8 % CACHE_LINE
    return memory[first : first + count * stride].reshape(count, stride)[:, :size]
