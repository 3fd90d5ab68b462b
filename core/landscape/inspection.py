"""The numbers inside each update of a run, read from its rule's declared memory."""

import contextlib
import copy
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any

import numpy as np

from ravine.core.base.progress import Report, silent
from ravine.core.elementwise import Array
from ravine.core.landscape.evaluations import Recorded
from ravine.core.landscape.path import Path
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.seen_loss import seen_losses
from ravine.core.landscape.steps import PLAIN, Route, lr_of
from ravine.core.optimizers.schedules import lr_factors
from ravine.core.rule import Optimizer, Slot, is_elementwise


class Source(Enum):
    """Where a part of a step comes from."""

    MEMORY = auto()
    GRADIENT = auto()
    DECAY = auto()


@dataclass(frozen=True, eq=False)
class Update:
    """Update t, which leads from point t − 1 to point t. Each array is (x, y)."""

    t: int
    lr: float  # after the schedule
    before: Array
    after: Array
    gradient: Array  # as the optimizer saw it: of the batch, with noise, clipped
    memory: tuple[tuple[Slot, Array, Array], ...]  # each with its values before and after
    carried: Slot | None  # the memory that has a part of its own
    parts: dict[Source, Array]  # they add up to the change; empty if it is not such a sum
    trials: Array | None  # [trial, axis]: the other points that it tried, if the run tries any

    @property
    def change(self) -> Array:
        change: Array = self.after - self.before
        return change

    @property
    def effective_lr(self) -> Array:
        """The lr with which SGD would have made this change, on each axis."""
        with np.errstate(all="ignore"):
            return np.where(self.gradient != 0, -self.change / self.gradient, np.nan)


@dataclass(frozen=True, eq=False)
class Trace:
    optimizer: Optimizer
    points: Array
    lrs: Array
    gradients: Array  # [update, axis]
    memories: Array  # [point, axis, slot]
    recorded: Recorded

    def update(self, position: float) -> Update | None:
        """The update that is under way at a position of playback, or has just been made."""
        t = min(max(int(np.ceil(position)), 1), len(self.gradients))
        if not t:
            return None
        old, new = self.memories[t - 1 : t + 1].transpose(0, 2, 1)
        memory = tuple(zip(self.optimizer.slots(), old, new, strict=True))
        before, after = self.points[t - 1 : t + 1]
        lr, gradient = self.lrs[t - 1], self.gradients[t - 1]
        parts = self._parts(t, tuple(old))
        trials = self.recorded.trials(t) if self.has_trials else None
        return Update(t, lr, before, after, gradient, memory, self.carried, parts, trials)

    def losses_along(self, update: Update, points: Array) -> Array:
        """The loss at these points (n, 2), as the optimizer saw it in this update."""
        with np.errstate(all="ignore"):
            losses = self._losses[update.t - 1](*points.T)
        return np.broadcast_to(losses, len(points))

    @cached_property
    def _losses(self) -> list[Callable[[Any, Any], Any]]:
        return list(seen_losses(self.recorded, arrays=True))

    @cached_property
    def has_trials(self) -> bool:
        """Whether any update evaluates the gradient more than once, as a line search does."""
        return any(len(visited) > 1 for visited in self.recorded.visits)

    @property
    def carried(self) -> Slot | None:
        """The memory that adds a part of its own to each step, such as a velocity."""
        slots = self.optimizer.slots() if is_elementwise(type(self.optimizer)) else []
        return next((slot for slot in slots if slot.adds), None)

    def _parts(self, t: int, memory: tuple[Array, ...]) -> dict[Source, Array]:
        """Run the rule again without the carried memory. The difference is that memory's part."""
        if self.carried is None:
            return {}
        optimizer, w, g = copy.copy(self.optimizer), self.points[t - 1], self.gradients[t - 1]
        optimizer.lr = self.lrs[t - 1]
        pairs = zip(optimizer.slots(), memory, strict=True)
        forgotten = tuple(old * (slot != self.carried) for slot, old in pairs)
        with np.errstate(all="ignore"):
            whole, fresh = (optimizer.rule(w, g, each, t)[0] for each in (memory, forgotten))
            decay = optimizer.decoupled_decay(w)
            parts = {Source.MEMORY: whole - fresh, Source.GRADIENT: fresh - decay}
        return parts | {Source.DECAY: decay} if self.optimizer.decoupled_decay(1.0) else parts


def trace(
    problem: Problem,
    optimizer: Optimizer,
    path: Path,
    report: Report = silent,
    route: Route = PLAIN,
) -> Trace:
    """Repeat a known path, and keep the gradient and the memory of each step."""
    updates = max(len(path.points) - 1, 0)
    lrs = lr_of(optimizer) * lr_factors(problem.schedule, problem.warmup, problem.steps)
    gradients = np.full((updates, 2), np.nan)
    memories = np.full((updates + 1, 2, len(optimizer.slots())), np.nan)
    recorded, slots = Recorded.of(problem), len(optimizer.slots())
    if updates:
        memories[0] = [lrs[0] if slot.start == "lr" else slot.start for slot in optimizer.slots()]
        remaining = route.steps(recorded, optimizer, *path.points[0].tolist())
        # A plug-in that draws random numbers may end sooner this time.
        with np.errstate(all="ignore"), contextlib.suppress(ArithmeticError):
            for first in range(0, updates, 20):
                report(first / updates)
                if steps := list(itertools.islice(remaining, min(20, updates - first))):
                    gradients[first : first + len(steps)] = [step[2:4] for step in steps]
                    # A rule may remember more than it declares.
                    declared = [(step[4][:slots], step[5][:slots]) for step in steps]
                    memories[first + 1 : first + 1 + len(steps)] = declared
    return Trace(optimizer, path.points, lrs, gradients, memories, recorded)
