"""Tuning every run on the same budget, so that no rate is picked by hand.

A grid covers twelve decades of lr. Finer and finer patches then go around the best trials so far.
"""

import itertools
import math
from dataclasses import dataclass, replace

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.errors import BadInput
from ravine.core.landscape.course import Course
from ravine.core.landscape.descent import follow
from ravine.core.landscape.settings import Landscape
from ravine.core.maps.batch import check_work, final_losses
from ravine.core.notation import format_number, round_to_digits
from ravine.core.progress import Report, share, silent, waiting
from ravine.core.runs import Run, labels, momentum_key, numeric_settings
from ravine.core.scene import Scene
from ravine.core.speed.tracing import is_built_in

LOWEST_LR, HIGHEST_LR = 1e-8, 1e4
HIGHEST_MOMENTUM = 0.99
GRID_PATCHES = 20  # the first grid has as many trials as this many patches
ROUNDS = (12, 4, 4)  # then come this many patches,
ZOOM = 4  # each round this much finer than the last
FINALISTS = 8


@dataclass(frozen=True)
class Budget:
    patch: int  # trials in one patch
    starts: Array  # [axis, start]; each trial runs from all of them

    @classmethod
    def of(cls, scene: Scene) -> "Budget":
        """If one plug-in must take its trials one at a time, every run gets fewer."""
        landscape = scene.landscape
        slow = any(_goes_alone(landscape, run) for run in landscape.runs)
        side = 6 if slow else 10
        patch = side**2 if scene.maps.tune_momentum else 6 if slow else 25
        return cls(patch, tuning_starts(landscape, scene.maps.tune_starts))

    @property
    def trials(self) -> int:
        return self.patch * (GRID_PATCHES + sum(ROUNDS))


def tune(scene: Scene, report: Report = silent) -> Scene:
    """The scene with each run at its best settings, and a caption that says how they were found.

    The settings that are tuned have no bearing on the result.
    """
    landscape, options = scene.landscape, scene.maps
    tunable = [i for i, run in enumerate(landscape.runs) if "lr" in numeric_settings(run.optimizer)]
    if not tunable:
        raise BadInput("there is nothing to tune: add a run whose optimizer has an lr")
    if not landscape.steps:
        raise BadInput("there is nothing to tune with 0 steps")
    momentum = options.tune_momentum
    budget = Budget.of(scene)
    check_work(budget.trials * options.tune_starts, landscape.steps * len(tunable))
    runs, notes = list(landscape.runs), dict.fromkeys(range(len(landscape.runs)), "no lr")
    for place, index in enumerate(tunable):
        run = runs[index]
        key = momentum_key(run.optimizer) if momentum else None
        part = share(report, place, len(tunable))
        best = _best_settings(landscape.course(run), run, key, budget, part)
        runs[index] = run.edit(**best)
        notes[index] = "" if best else "always diverged"
        if best and not 1.1 * LOWEST_LR < best["lr"] < HIGHEST_LR / 1.1:
            notes[index] = "lr at the end of the range"
    names = labels(runs)
    remarks = [f"{names[index]}: {note}" for index, note in notes.items() if note]
    caption = _caption(landscape, budget, momentum, remarks)
    return scene.edit(landscape=landscape.edit(runs=runs, tuned=caption))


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


def _goes_alone(landscape: Landscape, run: Run) -> bool:
    if is_built_in(run.optimizer.kind) or "lr" not in numeric_settings(run.optimizer):
        return False
    course = replace(landscape.course(run), steps=min(landscape.steps, 5))
    rates = {"lr": np.geomspace(1e-4, 1e-2, 8)}
    starts = np.tile(np.reshape(landscape.start, (2, 1)), 8)
    return final_losses(course, run.optimizer.build(), starts, rates)[1] >= 8


def _best_settings(
    course: Course, run: Run, momentum: str | None, budget: Budget, report: Report
) -> dict[str, float]:
    """Trials are points of a unit square, or of a line without momentum. Empty if all diverge."""
    side = math.isqrt(budget.patch)
    shape = (side, side) if momentum else (budget.patch,)
    grid = (GRID_PATCHES * shape[0], *shape[1:])
    reach = 1 / (np.array(grid) - 1)
    patch = _lattice(shape) * 2 - 1
    tried, losses = np.empty((0, len(shape))), np.empty(0)
    fresh = _lattice(grid)
    for number, patches in enumerate((*ROUNDS, 0)):
        settings = _settings(fresh, run, momentum)
        part = share(report, number, len(ROUNDS) + 1)
        losses = np.append(losses, _mean_losses(course, run, settings, budget.starts, part))
        tried = np.vstack([tried, fresh])
        if patches:
            centres = _best_apart(tried, losses, patches, reach)
            fresh = np.clip(centres[:, None] + patch * reach, 0, 1).reshape(-1, len(shape))
            reach = reach / ZOOM
    order = np.argsort(losses, kind="stable")[:FINALISTS]
    settings = _settings(tried[order[np.isfinite(losses[order])]], run, momentum)
    rows = zip(*(values.tolist() for values in settings.values()), strict=True)
    finalists = [dict(zip(settings, row, strict=True)) for row in rows]
    if budget.starts.shape[1] == 1:
        # Chaos can part a batch's run from the path that is drawn, and it is the path that counts.
        finalists.sort(key=lambda best: _path_loss(course, run, best, budget.starts, report))
    return finalists[0] if finalists else {}


def _lattice(shape: tuple[int, ...]) -> Array:
    axes = np.meshgrid(*(np.linspace(0, 1, count) for count in shape), indexing="ij")
    return np.stack(axes, axis=-1).reshape(-1, len(shape))


def _settings(points: Array, run: Run, momentum: str | None) -> dict[str, Array]:
    """Rounded before they are tried, so that the figure prints the very values that won."""
    exact = {"lr": LOWEST_LR * (HIGHEST_LR / LOWEST_LR) ** points[:, 0]}
    if momentum:  # denser toward 1, where a little more makes a large difference
        exact[momentum] = 1 - (1 - points[:, 1] * (1 - math.sqrt(1 - HIGHEST_MOMENTUM))) ** 2
    settings = {}
    for key, values in exact.items():
        allowed = numeric_settings(run.optimizer)[key]
        rounded = np.array([round_to_digits(value, 4) for value in values.tolist()])
        low = np.nextafter(allowed.low, np.inf) if allowed.above else allowed.low
        high = np.nextafter(allowed.high, -np.inf) if allowed.below else allowed.high
        settings[key] = np.clip(rounded, low, high)
    return settings


def _mean_losses(
    course: Course, run: Run, settings: dict[str, Array], starts: Array, report: Report
) -> Array:
    count, trials = starts.shape[1], len(settings["lr"])
    repeated = {key: np.repeat(values, count) for key, values in settings.items()}
    optimizer = run.optimizer.build()
    losses, _ = final_losses(course, optimizer, np.tile(starts, trials), repeated, report)
    means: Array = (losses.reshape(trials, count) / count).sum(axis=1)
    return means


def _best_apart(points: Array, losses: Array, count: int, reach: Array) -> Array:
    """The best trials, leaving out any that the patch of a better one covers."""
    left = points[np.argsort(losses, kind="stable")]
    centres = []
    for _ in range(count):
        centres.append(left[0])
        left = left[(abs(left - left[0]) > 0.99 * reach).any(axis=1)]
    return np.array(centres)


def _path_loss(
    course: Course, run: Run, settings: dict[str, float], starts: Array, report: Report
) -> float:
    x, y = starts[:, 0].tolist()
    optimizer = run.optimizer.build(**settings)
    path = follow(course, optimizer, (x, y), waiting(report, 1))
    return math.inf if path.diverged else float(path.losses[-1])


def _caption(landscape: Landscape, budget: Budget, momentum: bool, remarks: list[str]) -> str:
    what = f"lr ({format_number(LOWEST_LR)} to {format_number(HIGHEST_LR)}, within 1%)"
    if momentum:
        what += f" and momentum (0 to {HIGHEST_MOMENTUM})"
    goal = f"lowest loss at step {landscape.steps}"
    if (count := budget.starts.shape[1]) > 1:
        left, right, bottom, top = (format_number(end, 3) for end in landscape.bounds)
        goal += f", averaged over {count} starts in [{left}, {right}] × [{bottom}, {top}]"
    sentences = [f"Tuned {what} for the {goal}; {budget.trials:,} trials a run", *remarks]
    lengths = itertools.accumulate(len(sentence) + 2 for sentence in sentences)
    fitting = [s for s, length in zip(sentences, lengths, strict=True) if length <= 490]
    return ". ".join(fitting) + ("." if fitting == sentences else "…")
