"""Repeatable runs for optimizers that draw from a global random generator."""

import random
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

WATCHED_STEPS = 3
_turn = threading.RLock()  # the generators are shared by all threads


class Dice:
    """Seeds the global generators for each step of one run, and then puts them back.

    That costs more than most steps, so it ends if the first few draw nothing.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._steps = 0
        self._drawn = False

    def roll(self, step: Callable[..., object], *arguments: Any) -> None:
        self._steps += 1
        if self._steps > WATCHED_STEPS and not self._drawn:
            step(*arguments)
            return
        with _turn:
            generators = _generators()
            saved = [get() for get, _, _, _ in generators]
            seed = hash((self._seed, self._steps)) % 2**32
            try:
                for _, _, reseed, _ in generators:
                    reseed(seed)
                step(*arguments)
                self._drawn = self._drawn or any(
                    _has_drawn(reseed, draw, seed) for _, _, reseed, draw in generators
                )
            finally:
                for (_, put, _, _), state in zip(generators, saved, strict=True):
                    put(state)


def _has_drawn(reseed: Callable[[int], object], draw: Callable[[], float], seed: int) -> bool:
    following = draw()
    reseed(seed)
    return following != draw()


def _generators() -> list[tuple[Any, Any, Any, Any]]:
    """How to save, restore, seed and draw from each."""
    found: list[tuple[Any, Any, Any, Any]] = [
        (random.getstate, random.setstate, random.seed, random.random),
        (np.random.get_state, np.random.set_state, np.random.seed, np.random.random),
    ]
    if own := getattr(sys.modules.get("torch"), "default_generator", None):
        torch = sys.modules["torch"]
        found.append((own.get_state, own.set_state, own.manual_seed, lambda: float(torch.rand(1))))
    return found
