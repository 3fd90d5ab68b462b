"""Tuning every run on the same budget, so that no rate is picked by hand.

A grid covers twelve decades of lr. Small, finer grids (patches) then surround the best trials.
A trial's score is its highest loss over the steps around the last one, at its lr and at the lr 1%
to each side. So a run that only crosses the minimum, or gets there by chance, does not win.
"""

import itertools
import math
from dataclasses import dataclass, replace
from enum import Enum
from typing import Self

import numpy as np

from ravine.core.accelerate.tracing import TRACED
from ravine.core.base.cost import Cost
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr, translatable
from ravine.core.base.notation import format_number, round_to_digits
from ravine.core.base.progress import Report, silent, subtask, waiting
from ravine.core.elementwise import Array
from ravine.core.landscape import tuned_caption
from ravine.core.landscape.costs import batch_cost, path_cost
from ravine.core.landscape.descent import follow
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.settings import MAX_CAPTION, Landscape
from ravine.core.maps.batch import final_losses
from ravine.core.maps.settings import Maps
from ravine.core.optimizers.runs import Run, has_lr, labels, momentum_key, numeric_settings
from ravine.core.rule import is_vectorized
from ravine.core.settings.parameters import Number

LOWEST_LR, HIGHEST_LR = 1e-8, 1e4
HIGHEST_MOMENTUM = 0.99
LINE_PATCH, SQUARE_SIDE = 11, 7  # trials in a patch: of lr alone, and along each axis with momentum
GRID_PATCHES = 20  # the first grid has as many trials as this many patches
ROUNDS = (12, 4, 4)  # then come this many patches,
ZOOM = 4  # each round this much finer than the last
FINALISTS = 8
LR_FACTORS = (0.99, 1.0, 1.01)  # a trial runs at each of these multiples of its lr
MIN_MARGIN = 5  # steps to each side of the last one, at which a trial is scored too
ADVICE = translatable("Tune with fewer steps, fewer starts or fewer runs.")


@dataclass(frozen=True)
class Budget:
    """What each run gets. It does not depend on which runs there are."""

    patch: int  # trials in one patch
    starts: Array  # [axis, start]; each trial runs from all of them
    first: int  # the steps whose losses are scored
    last: int

    @classmethod
    def of(cls, landscape: Landscape, maps: Maps) -> Self:
        steps = landscape.steps
        margin = max(MIN_MARGIN, steps // 10)
        patch = SQUARE_SIDE**2 if maps.tune_momentum else LINE_PATCH
        starts = tuning_starts(landscape, maps.tune_starts)
        return cls(patch, starts, steps - min(margin, steps // 3), steps + margin)

    @property
    def trials(self) -> int:
        return self.patch * (GRID_PATCHES + sum(ROUNDS))

    def problem(self, landscape: Landscape, run: Run) -> Problem:
        return landscape.problem(run).longer(self.last - landscape.steps)

    def cost(self, landscape: Landscape, run: Run) -> Cost:
        problem, kind = self.problem(landscape, run), run.optimizer.kind
        per_patch = self.patch * len(LR_FACTORS) * self.starts.shape[1]
        counts = [patches * per_patch for patches in (GRID_PATCHES, *ROUNDS)]
        if _runs_one_at_a_time(landscape, run):
            return path_cost(problem, kind) * sum(counts)
        finalists = path_cost(problem, kind) * FINALISTS
        return sum((batch_cost(problem, kind, count) for count in counts), finalists)


class Remark(Enum):
    """What the caption says about a run that could not be tuned well."""

    NO_LR = tuned_caption.NO_LR
    ALWAYS_DIVERGED = tuned_caption.ALWAYS_DIVERGED
    AT_RANGE_END = tuned_caption.AT_RANGE_END


def tune_runs(landscape: Landscape, maps: Maps, report: Report = silent) -> Landscape:
    """Return the landscape with each visible run at its best settings, and a caption."""
    runs = list(landscape.runs)
    visible = [index for index, run in enumerate(runs) if run.visible]
    tunable = [index for index in visible if has_lr(runs[index])]
    if not tunable:
        raise BadInput(
            tr("there is nothing to tune: add a run whose optimizer has an lr, or show one")
        )
    if not landscape.steps:
        raise BadInput(tr("there is nothing to tune with 0 steps"))
    landscape.surface.build().check("landscape.surface")
    budget = Budget.of(landscape, maps)
    sum((budget.cost(landscape, runs[index]) for index in tunable), Cost()).check(tr(ADVICE))
    remarks = {index: Remark.NO_LR for index in visible if index not in tunable}
    for place, index in enumerate(tunable):
        run = runs[index]
        key = momentum_key(run.optimizer) if maps.tune_momentum else None
        part = subtask(report, place, len(tunable))
        best = _best_settings(budget.problem(landscape, run), run, key, budget, part)
        runs[index] = run.edit(**best)
        if not best:
            remarks[index] = Remark.ALWAYS_DIVERGED
        elif not 1.1 * LOWEST_LR < best["lr"] < HIGHEST_LR / 1.1:
            remarks[index] = Remark.AT_RANGE_END
    named = [(labels(runs)[index], remarks[index]) for index in sorted(remarks)]
    return landscape.edit(runs=runs, tuned=_caption(landscape, maps, budget, named))


def tuning_starts(landscape: Landscape, count: int) -> Array:
    """The start that is shown, then a Latin hypercube over the bounds, where f is defined."""
    rng = np.random.default_rng([landscape.seed, 2])
    left, right, bottom, top = landscape.bounds
    f, others = landscape.surface.build(), count - 1
    found = [np.reshape(landscape.start, (2, 1))]
    for _ in range(50):
        if sum(part.shape[1] for part in found) >= count:
            break
        u, v = ((rng.permutation(others) + rng.random(others)) / others for _ in "xy")
        points = np.array([left + u * (right - left), bottom + v * (top - bottom)])
        found.append(points[:, np.isfinite(f(*points))])
    return np.hstack(found)[:, :count]


def _runs_one_at_a_time(landscape: Landscape, run: Run) -> bool:
    if is_vectorized(run.optimizer.kind):
        return False
    problem = replace(landscape.problem(run), steps=min(landscape.steps, 5))
    rates = {"lr": np.geomspace(1e-4, 1e-2, 8)}
    starts = np.tile(np.reshape(landscape.start, (2, 1)), 8)
    return final_losses(problem, run.optimizer.build(), starts, rates)[1] >= 8


def _best_settings(
    problem: Problem, run: Run, momentum: str | None, budget: Budget, report: Report
) -> dict[str, float]:
    """Trials are points of a unit square, or of a line without momentum. Empty if all diverge."""
    side = math.isqrt(budget.patch)
    shape = (side, side) if momentum else (budget.patch,)
    grid = (GRID_PATCHES * shape[0], *shape[1:])
    radius = 1 / (np.array(grid) - 1)
    patch = _lattice(shape) * 2 - 1
    tried, losses = np.empty((0, len(shape))), np.empty(0)
    fresh = _lattice(grid)
    for number, patches in enumerate((*ROUNDS, 0)):
        settings = _settings(fresh, run, momentum)
        part = subtask(report, number, len(ROUNDS) + 1)
        losses = np.append(losses, _scores(problem, run, settings, budget, part))
        tried = np.vstack([tried, fresh])
        if patches:
            centres = _best_apart(tried, losses, patches, radius)
            fresh = np.clip(centres[:, None] + patch * radius, 0, 1).reshape(-1, len(shape))
            radius = radius / ZOOM
    order = np.argsort(losses, kind="stable")[:FINALISTS]
    settings = _settings(tried[order[np.isfinite(losses[order])]], run, momentum)
    rows = zip(*(values.tolist() for values in settings.values()), strict=True)
    finalists = [dict(zip(settings, row, strict=True)) for row in rows]
    if budget.starts.shape[1] == 1:
        # Rounding errors can grow until a batch differs from the drawn path, so score both.
        scores = losses[order].tolist()
        drawn = [_path_score(problem, run, each, budget, report) for each in finalists]
        ranks = np.argsort(np.maximum(scores[: len(drawn)], drawn), kind="stable")
        finalists = [finalists[rank] for rank in ranks]
    return finalists[0] if finalists else {}


def _lattice(shape: tuple[int, ...]) -> Array:
    axes = np.meshgrid(*(np.linspace(0, 1, count) for count in shape), indexing="ij")
    return np.stack(axes, axis=-1).reshape(-1, len(shape))


def _settings(points: Array, run: Run, momentum: str | None) -> dict[str, Array]:
    """Rounded before they are tried, so that the figure prints the exact values that won."""
    exact = {"lr": LOWEST_LR * (HIGHEST_LR / LOWEST_LR) ** points[:, 0]}
    if momentum:  # denser toward 1, where a little more makes a large difference
        exact[momentum] = 1 - (1 - points[:, 1] * (1 - math.sqrt(1 - HIGHEST_MOMENTUM))) ** 2
    settings = {}
    for key, values in exact.items():
        rounded = np.array([round_to_digits(value, 4) for value in values.tolist()])
        settings[key] = _allowed(rounded, numeric_settings(run.optimizer)[key])
    return settings


def _allowed(values: Array, setting: Number) -> Array:
    low = np.nextafter(setting.low, np.inf) if setting.above else setting.low
    high = np.nextafter(setting.high, -np.inf) if setting.below else setting.high
    return np.clip(values, low, high)


def _scores(
    problem: Problem, run: Run, settings: dict[str, Array], budget: Budget, report: Report
) -> Array:
    """For each trial, the mean over the starts of its highest loss around the last step."""
    shape = len(settings["lr"]), budget.starts.shape[1], len(LR_FACTORS)
    each = {key: np.broadcast_to(values[:, None, None], shape) for key, values in settings.items()}
    each["lr"] = _allowed(each["lr"] * LR_FACTORS, numeric_settings(run.optimizer)["lr"])
    starts = np.broadcast_to(budget.starts[:, None, :, None], (2, *shape)).reshape(2, -1)
    flat = {key: values.ravel() for key, values in each.items()}
    optimizer = run.optimizer.build()
    losses, _ = final_losses(problem, optimizer, starts, flat, report, worst_from=budget.first)
    # fmax skips a neighbour that a plug-in refuses, which is NaN.
    by_factor = losses.reshape(shape)
    worst = np.maximum(by_factor[..., LR_FACTORS.index(1)], np.fmax.reduce(by_factor, axis=2))
    means: Array = (worst / shape[1]).sum(axis=1)
    return means


def _best_apart(points: Array, losses: Array, count: int, radius: Array) -> Array:
    """The best trials, leaving out any that the patch of a better one covers."""
    left = points[np.argsort(losses, kind="stable")]
    centres = []
    for _ in range(count):
        centres.append(left[0])
        left = left[(abs(left - left[0]) > 0.99 * radius).any(axis=1)]
    return np.array(centres)


def _path_score(
    problem: Problem, run: Run, settings: dict[str, float], budget: Budget, report: Report
) -> float:
    x, y = budget.starts[:, 0].tolist()
    path = follow(problem, run.optimizer.build(**settings), (x, y), waiting(report, 1), TRACED)
    first = min(budget.first, len(path.losses) - 1)
    return math.inf if path.diverged else float(path.losses[first:].max())


def _caption(
    landscape: Landscape, maps: Maps, budget: Budget, remarks: list[tuple[str, Remark]]
) -> str:
    low, high = format_number(LOWEST_LR), format_number(HIGHEST_LR)
    first, last = f"{budget.first:,}", f"{budget.last:,}"
    method = tuned_caption.LR_AND_MOMENTUM if maps.tune_momentum else tuned_caption.LR
    sentences = [
        method.format(low=low, high=high, momentum=HIGHEST_MOMENTUM, first=first, last=last),
        tuned_caption.TRIALS.format(count=f"{budget.trials:,}"),
    ]
    if (count := budget.starts.shape[1]) > 1:
        left, right, bottom, top = (format_number(end, 3) for end in landscape.bounds)
        region = f"[{left}, {right}] × [{bottom}, {top}]"
        sentences.append(tuned_caption.STARTS.format(count=count, region=region))
    sentences += [remark.value.format(run=label) for label, remark in remarks]
    lengths = itertools.accumulate(len(sentence) + 1 for sentence in sentences)
    fitting = [s for s, length in zip(sentences, lengths, strict=True) if length < MAX_CAPTION]
    return " ".join(fitting if fitting == sentences else [*fitting, "…"])
