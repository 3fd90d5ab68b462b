"""Many runs of one optimizer at once, each with its own start and settings."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ravine.core.accelerate.compiled import BLOCK
from ravine.core.accelerate.compiled_batch import CompiledBatch
from ravine.core.accelerate.tracing import traced_steps
from ravine.core.base.endings import within_limit
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, silent
from ravine.core.elementwise import Array
from ravine.core.landscape.costs import CHUNK, batch_cost, path_cost
from ravine.core.landscape.descent import follow
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.surfaces import may_have_holes
from ravine.core.maps.batch_check import CHECKED_PLACES, BatchDiffers, checked_steps
from ravine.core.maps.theory import varied
from ravine.core.rule import Optimizer, is_vectorized

MAX_MARKS = 400  # the steps at which a trail is kept
MAX_BLOCK_SECONDS = 3.0  # on numpy; machine code is ten times faster, but cannot stop in a block


@dataclass(frozen=True, eq=False)
class Piece:
    """How some of the runs ended."""

    cells: Array | slice  # which of the runs
    ends: Array  # [axis, cell]; inf where a run diverged
    loss: Array
    trail: Array | CompiledBatch | None  # [mark, axis, cell], or the compiled runs to repeat
    walks: int  # how many passes over the steps it took; a whole batch needs only one

    def arrival_steps(self, problem: Problem, goals: Array, near: float, report: Report) -> Array:
        """The first of the `marks` from which each run stays near its goal; −1 if there is none."""
        assert self.trail is not None
        marked, goals = marks(problem), goals.astype(np.float32, order="C")
        if isinstance(self.trail, CompiledBatch):
            last_away = self.trail.last_away(goals, near**2, marked, report)
        else:
            last_away = np.zeros(goals.shape[1], int)
            with np.errstate(all="ignore"):
                for count, points in enumerate(self.trail, 1):
                    dx, dy = points - goals
                    last_away[~(dx * dx + dy * dy <= near**2)] = count
        found: Array = marked[np.minimum(last_away, len(marked) - 1)]
        return np.where(found <= problem.steps, found, -1)


def marks(problem: Problem) -> Array:
    """The steps at which a trail is kept: up to the last one, and on while the run is continued."""
    steps, extra = problem.steps, problem.continued().steps - problem.steps
    shown = np.linspace(0, steps, min(steps, MAX_MARKS) + 1)
    later = np.linspace(steps, steps + extra, min(extra, MAX_MARKS // 4) + 1)[1:]
    return np.concatenate([shown, later]).round().astype(int)


def final_losses(
    problem: Problem,
    optimizer: Optimizer,
    starts: Array,
    settings: Mapping[str, Array],
    report: Report = silent,
    *,
    worst_from: int | None = None,
) -> tuple[Array, int]:
    """Each run's last loss, or its highest from step `worst_from` on; and the sum of `Piece.walks`.

    It is inf where the run diverged, and NaN where a plug-in refuses the setting.
    """
    losses, walks = np.full(starts.shape[1], np.nan), 0
    accepted = np.ones(len(losses), bool)
    for key, values in () if is_vectorized(type(optimizer)) else settings.items():
        refused = [v for v in np.unique(values).tolist() if not _accepts(optimizer, key, v)]
        accepted &= ~np.isin(values, refused)
    cells = np.flatnonzero(accepted)
    settings = {key: values[cells] for key, values in settings.items()}
    batch = _Batch(problem, optimizer, starts[:, cells], settings, report, worst_from=worst_from)
    for piece in batch.pieces():
        losses[cells[piece.cells]] = piece.loss
        walks += piece.walks
    return losses, walks


def _accepts(optimizer: Optimizer, key: str, value: float) -> bool:
    try:
        _rebuilt(optimizer, {key: value})
    except (BadInput, ArithmeticError):
        return False
    return True


def _rebuilt(optimizer: Optimizer, settings: Mapping[str, float]) -> Optimizer:
    """Return a copy with other settings, after the class's own checks and set-up."""
    other = varied(optimizer, settings)
    other.__post_init__()
    return other


def run_all(
    problem: Problem, optimizer: Optimizer, starts: Array, report: Report, *, trails: bool
) -> Iterator[Piece]:
    """Run from each of `starts[axis, cell]`."""
    return _Batch(problem, optimizer, starts, {}, report, trails).pieces()


@dataclass
class _Batch:
    problem: Problem
    optimizer: Optimizer
    starts: Array
    settings: Mapping[str, Array]
    report: Report
    trails: bool = False  # a trail goes on past the last step, to show whether the run stays
    worst_from: int | None = None
    done: int = 0

    def pieces(self) -> Iterator[Piece]:
        count = self.starts.shape[1]
        if compiled_batch := self._compiled_batch():
            ends = compiled_batch.ends(self.report)
            # In parts, because a long formula keeps many temporaries.
            parts = np.array_split(ends, count // CHUNK + 1, axis=1)
            loss = np.concatenate([self.problem.surface(*part) for part in parts])
            loss[~np.isfinite(ends[0])] = np.inf
            yield Piece(slice(count), ends, loss, replace(compiled_batch, problem=self._problem), 1)
            return
        # A plug-in that cannot take arrays of settings may still take an array of lr, or of starts.
        shared = [(), tuple(key for key in self.settings if key != "lr"), tuple(self.settings)]
        for piece in self._split(np.arange(count), list(dict.fromkeys(shared))):
            self.done += len(piece.loss)
            yield piece

    def _compiled_batch(self) -> CompiledBatch | None:
        block = batch_cost(self._problem, type(self.optimizer), CHUNK) * (BLOCK / CHUNK)
        if self.worst_from is not None or block.seconds > MAX_BLOCK_SECONDS:
            return None
        optimizer = varied(self.optimizer, self.settings)
        return CompiledBatch.when_ready(self.problem, optimizer, self.starts, trails=self.trails)

    @property
    def _problem(self) -> Problem:
        return self.problem.continued() if self.trails else self.problem

    def _split(self, cells: Array, ways: list[tuple[str, ...]]) -> Iterator[Piece]:
        """Try each way of making batches. If all of them fail, make the runs one at a time.

        A way names the settings that all the runs of one batch must share.
        """
        if not ways or (len(cells) <= len(CHECKED_PLACES) and not self._vectorized):
            cost = path_cost(self._problem, type(self.optimizer)) * len(cells)
            cost.check(
                tr(
                    "{name} takes its runs one at a time. Use fewer steps or runs.",
                    name=self.optimizer.name,
                )
            )
            yield from map(self._alone, cells)
            return
        groups = [cells]
        if ways[0]:
            values = np.array([self.settings[key][cells] for key in ways[0]])
            _, group = np.unique(values, axis=1, return_inverse=True)
            order = np.argsort(group, kind="stable")
            groups = np.split(cells[order], np.flatnonzero(np.diff(group[order])) + 1)
            if len(cells) <= len(groups) * len(CHECKED_PLACES):  # checking would repeat them all
                yield from self._split(cells, ways[1:])
                return
        for members in groups:
            chunks = np.array_split(members, -(-len(members) // CHUNK))
            for index, chunk in enumerate(chunks):
                try:
                    piece = self._together(chunk, ways[0])
                except BatchDiffers:
                    yield from self._split(np.concatenate(chunks[index:]), ways[1:])
                    break
                yield piece

    @property
    def _vectorized(self) -> bool:
        return is_vectorized(type(self.optimizer))

    def _single(self, cell: int) -> Optimizer:
        return _rebuilt(
            self.optimizer, {key: values[cell].item() for key, values in self.settings.items()}
        )

    def _report(self, more: float) -> None:
        self.report((self.done + more) / self.starts.shape[1])

    def _alone(self, cell: int) -> Piece:
        x, y = self.starts[:, cell].tolist()
        optimizer = self._single(cell)
        path = follow(
            self._problem, optimizer, (x, y), lambda done, partial=None: self._report(done)
        )
        last = min(self.problem.steps, len(path.points) - 1)
        if path.diverged and last < self.problem.steps:
            end, loss = np.full(2, np.inf), np.inf
        else:
            first = last if self.worst_from is None else min(self.worst_from, last)
            end, loss = path.points[last], path.losses[first : last + 1].max()
        trail = None
        if self.trails:
            points = np.vstack([path.points, np.full(2, np.inf)]) if path.diverged else path.points
            trail = points[np.minimum(marks(self.problem), len(points) - 1), :, None]
        return Piece(np.array([cell]), end[:, None], np.array([loss]), trail, 1)

    def _together(self, cells: Array, shared: tuple[str, ...]) -> Piece:
        problem, f, last = self._problem, self.problem.surface, self.problem.steps
        x, y = self.starts[:, cells]
        settings: dict[str, Any] = {key: values[cells] for key, values in self.settings.items()}
        settings |= {key: settings[key][0].item() for key in shared}
        steps = traced_steps(problem, varied(self.optimizer, settings), x, y)
        if not self._vectorized:
            steps = checked_steps(
                steps, problem, self.starts[:, cells], lambda i: self._single(cells[i])
            )
        mark_of = {step: mark for mark, step in enumerate(marks(self.problem).tolist())}
        trail = np.full((len(mark_of), 2, len(cells)), np.nan, np.float32) if self.trails else None
        value = f.compiled(arrays=True).value if may_have_holes(f) else None
        alive = np.ones(len(cells), bool)
        ends, loss = np.full((2, len(cells)), np.inf), np.full(len(cells), np.inf)
        worst = np.full(len(cells), -np.inf)
        worst_from = last if self.worst_from is None else self.worst_from
        with np.errstate(all="ignore"):
            for t, step in enumerate(itertools.chain([(x, y)], steps)):
                x, y = step[:2]
                self._report(len(cells) * t / (problem.steps + 1))
                alive &= within_limit(x) & within_limit(y)
                if value:
                    alive &= np.isfinite(value(x, y))
                if not alive.any():
                    break
                if trail is not None and t in mark_of:
                    trail[mark_of[t], 0], trail[mark_of[t], 1] = x, y
                if worst_from <= t <= last:
                    worst = np.maximum(worst, f(x, y))
                if t == last:
                    ends, loss = np.where(alive, [x, y], np.inf), np.where(alive, worst, np.inf)
        return Piece(cells, ends, loss, trail, 1 if self._vectorized else 1 + len(CHECKED_PLACES))
