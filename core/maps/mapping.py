"""The maps that a scene shows: which run, over what range, from coarse to fine."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ravine.core.accelerate.tracing import TRACED
from ravine.core.base.cache import Cache
from ravine.core.base.cost import Cost
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr, translatable
from ravine.core.base.notation import round_to_digits
from ravine.core.base.progress import Report, between, silent, waiting
from ravine.core.base.summary import Summary
from ravine.core.elementwise import Array
from ravine.core.landscape.costs import batch_cost, path_cost, slowness
from ravine.core.landscape.problem import MIN_STAY, Problem
from ravine.core.landscape.race import Race, race, race_cost
from ravine.core.landscape.settings import Landscape
from ravine.core.maps.basins import BasinMap, basins_cost, map_basins
from ravine.core.maps.settings import AUTO, NONE, Maps
from ravine.core.maps.stability import StabilityMap, map_stability
from ravine.core.maps.summaries import basins_summary, stability_summary
from ravine.core.maps.theory import critical_lr
from ravine.core.optimizers.runs import Run, momentum_key, numeric_settings
from ravine.core.rule import Optimizer, is_vectorized
from ravine.core.settings.parameters import Number, fold

FIRST_CELL_STEPS = 100_000  # few enough for the first map to show within a frame
MAX_CELL_STEPS = 6e8  # a long run gets a coarser map, so that it takes only seconds
MAX_PLUGIN_SECONDS = 7.0  # the same for a plug-in whose runs go one at a time
CURVE_POINTS = 4  # of a map with one axis, for each unit of its size
ADVICE = translatable("Use a lower detail (size), fewer steps or a shorter formula.")

R = TypeVar("R", "Basins", "Stability")
_maps = Cache[Any](12)


@dataclass(frozen=True)
class Axis:
    key: str
    parameter: Number
    low: float
    high: float

    @property
    def log(self) -> bool:
        return self.parameter.log and self.low > 0

    def values(self, count: int) -> Array:
        values = (np.geomspace if self.log else np.linspace)(self.low, self.high, count)
        return values.round() if self.parameter.whole else values

    def nearest(self, value: float) -> float:
        """The setting for a point of the map, rounded to the precision of a pointer."""
        digits = 3 + max(0, int(math.log10(max(-self.low, self.high) / (self.high - self.low))))
        value = round(value) if self.parameter.whole else round_to_digits(value, digits)
        return min(max(value, self.low), self.high)


@dataclass(frozen=True, eq=False)
class Basins(Race):
    map: BasinMap | None = None  # None without a run

    def rows(self) -> Iterator[tuple[object, ...]]:
        yield "run", "x", "y", "final_x", "final_y", "loss"
        if self.map and self.chosen:
            label = self.chosen.label
            yield from ((label, *row) for row in self.map.rows())

    def summary(self) -> Summary:
        return basins_summary(self, self.map)


@dataclass(frozen=True, eq=False)
class Stability(Race):
    """A stability map. `results` holds only the run that is mapped."""

    axes: tuple[Axis, ...] = ()
    map: StabilityMap | None = None
    boundary: Array | None = None  # [axis, point] of the theory's line; on a curve, one lr

    def rows(self) -> Iterator[tuple[object, ...]]:
        """An optimizer without momentum has 0 there. Other axes follow under their own names."""
        others = [axis.key for axis in self.axes if axis.key not in ("lr", "momentum")]
        yield "run", "lr", "momentum", "loss", *others
        if self.map and (chosen := self.chosen) and chosen.run:
            optimizer = chosen.run.optimizer
            grids = np.meshgrid(*self.map.axes.values(), indexing="ij")
            known = dict(optimizer.settings) | dict(zip(self.map.axes, grids, strict=True))
            momentum = known.get(momentum_key(optimizer) or "", 0.0)
            columns = [known.get("lr", math.nan), momentum, self.map.loss]
            arrays = np.broadcast_arrays(*columns, *(known[key] for key in others))
            for row in zip(*(array.ravel().tolist() for array in arrays), strict=True):
                yield chosen.label, *row

    def summary(self) -> Summary:
        return stability_summary(self, self.map)


def estimate_basins(landscape: Landscape, maps: Maps) -> Cost:
    return _estimate(landscape, maps, basins_cost, lambda run, size: size**2)


def estimate_stability(landscape: Landscape, maps: Maps) -> Cost:
    def cells(run: Run, size: int) -> int:
        return size**2 if len(_axis_keys(maps, run)) == 2 else CURVE_POINTS * size

    return _estimate(landscape, maps, batch_cost, cells)


def _estimate(
    landscape: Landscape,
    maps: Maps,
    map_cost: Callable[[Problem, type[Optimizer], int], Cost],
    cells: Callable[[Run, int], int],
) -> Cost:
    """The cost of the race, and then of each map from the coarsest to the finest."""
    if landscape.chosen_index is None:
        return race_cost(landscape)
    run = landscape.runs[landscape.chosen_index]
    problem, kind = landscape.problem(run), run.optimizer.kind
    counts = [cells(run, size) for size in _sizes(landscape.steps, maps.size, kind)]
    cost = sum((map_cost(problem, kind, count) for count in counts), Cost())
    if not is_vectorized(kind):  # even if its runs go one at a time, the first map is made
        first_map = path_cost(problem.continued(), kind) * counts[0]
        cost = Cost(max(cost.seconds, first_map.seconds), cost.bytes)
    return race_cost(landscape) + cost


def compute_basins(landscape: Landscape, maps: Maps, report: Report = silent) -> Basins:
    estimate_basins(landscape, maps).check(tr(ADVICE))
    paths = Basins(**vars(race(landscape.edit(fit=False), waiting(report, 0), TRACED)))
    if not paths.chosen or not (run := paths.chosen.run):
        return paths
    problem, bounds = landscape.problem(run), landscape.bounds
    stretch = min(max(math.sqrt((bounds[1] - bounds[0]) / (bounds[3] - bounds[2])), 1 / 4), 4)

    def compute(size: int, part: Report) -> BasinMap:
        shape = round(size / stretch), round(size * stretch)  # so that the cells are square
        return map_basins(problem, run.optimizer.build(), bounds, shape, part)

    key = problem, run.optimizer, bounds
    return _refine(paths, maps, run, problem.continued(), key, compute, report)


def compute_stability(landscape: Landscape, maps: Maps, report: Report = silent) -> Stability:
    estimate_stability(landscape, maps).check(tr(ADVICE))
    paths = Stability(**vars(race(landscape, waiting(report, 0), TRACED)))
    if not paths.chosen or not (run := paths.chosen.run):
        return paths
    axes, problem = stability_axes(landscape, maps, run), landscape.problem(run)
    if not axes:
        raise BadInput(
            tr(
                "{label} has no numeric setting to map; choose another run",
                label=paths.chosen.label,
            )
        )
    boundary = _boundary(landscape, run, axes)
    paths = replace(paths, results=(paths.chosen,), axes=axes, boundary=boundary)

    def compute(size: int, part: Report) -> StabilityMap:
        count = size if len(axes) == 2 else CURVE_POINTS * size
        values = {axis.key: axis.values(count) for axis in axes}
        return map_stability(problem, run.optimizer.build(), landscape.start, values, part)

    # The key omits the settings on the axes, so moving the handle does not compute a new map.
    fixed = tuple(pair for pair in run.optimizer.settings if all(pair[0] != a.key for a in axes))
    key = problem, run.optimizer.kind, fixed, landscape.start, axes
    return _refine(paths, maps, run, problem, key, compute, report)


def stability_axes(landscape: Landscape, maps: Maps, run: Run) -> tuple[Axis, ...]:
    """The one or two axes of a run's map. A default replaces a setting that the run lacks."""
    wanted = [(maps.x_axis, maps.x_range), (maps.y_axis, maps.y_range)]
    return tuple(
        _axis(landscape, run, key, ends if fold(name) in (AUTO, fold(key)) else ())
        for key, (name, ends) in zip(_axis_keys(maps, run), wanted, strict=False)
    )


def _axis_keys(maps: Maps, run: Run) -> list[str]:
    settings = numeric_settings(run.optimizer)
    if not settings:
        return []
    named = {fold(key): key for key in settings}
    x = named.get(fold(maps.x_axis)) or ("lr" if "lr" in settings else next(iter(settings)))
    usual = [
        "lr",
        momentum_key(run.optimizer),
        *(key for key, setting in settings.items() if not (setting.log and setting.folded)),
    ]
    choices = [] if fold(maps.y_axis) == NONE else [named.get(fold(maps.y_axis)), *usual]
    y = next((key for key in choices if key in settings and key != x), None)
    return [x, y] if y else [x]


def _axis(landscape: Landscape, run: Run, key: str, ends: tuple[float, ...]) -> Axis:
    parameter = numeric_settings(run.optimizer)[key]
    if ends:
        try:
            return Axis(key, parameter, parameter.check(ends[0]), parameter.check(ends[1]))
        except BadInput as error:
            raise BadInput(
                tr("the map's range of {key} {problem}", key=key, problem=error.problem)
            ) from None
    value = dict(run.optimizer.settings)[key]
    low, high = parameter.slider or (max(parameter.low, 0), min(parameter.high, 1))
    if key == "lr":
        # Around a rate that does not depend on the run's own, so the handle cannot move the map.
        usual = landscape.suggested_lr(Run().edit(optimizer=run.optimizer.kind())) or 0.01
        decade = math.floor(math.log10(usual) + 0.5)
        low, high = 10.0 ** (decade - 2), 10.0 ** (decade + 2)
        curvature = landscape.surface.build().curvature
        if curvature and run.optimizer.build().stable_below(curvature) is not None:
            high = 10.0 ** math.ceil(math.log10(4.4 / curvature))  # just past any boundary
            low = high / 1000
    if parameter.log and 1e-100 < value < 1e100:
        power = math.log10(value)
        above = 10.0 ** math.ceil(power)
        low = min(low, 10.0 ** math.floor(power))
        high = max(high, above if above < parameter.high else value)
    elif not parameter.log and abs(value) < 1e100:
        low, high = min(low, value), max(high, value)
    return Axis(key, parameter, low, high)


def _boundary(landscape: Landscape, run: Run, axes: tuple[Axis, ...]) -> Array | None:
    others = {axis.key: axis.values(200) for axis in axes if axis.key != "lr"}
    if len(others) == len(axes):
        return None
    limit = critical_lr(landscape.problem(run), run.optimizer.build(), **others)
    if limit is None:
        return None
    return np.array(np.broadcast_arrays(*(others.get(a.key, limit.ravel()) for a in axes)))


def _sizes(steps: int, wanted: int, kind: type[Optimizer]) -> list[int]:
    """The sizes of the maps that are shown, from the coarsest to the finest."""
    fast = is_vectorized(kind)
    finest = min(wanted, int(math.sqrt(MAX_CELL_STEPS / slowness(kind) / max(1, steps))))
    first_cells = FIRST_CELL_STEPS // slowness(kind) // max(steps, MIN_STAY)
    first = max(16, math.isqrt(first_cells)) if fast else 8
    sizes = [min(first, finest)]
    while sizes[-1] < finest:
        larger = sizes[-1] * (3 if fast else 2)
        sizes.append(finest if larger > 0.6 * finest else larger)
    return sizes


def _refine(
    paths: R,
    maps: Maps,
    run: Run,
    problem: Problem,
    key: object,
    compute: Callable[[int, Report], Any],
    report: Report,
) -> R:
    """Return `paths` with the finest map that time allows. Report each coarser map on the way."""
    kind = run.optimizer.kind
    sizes: list[int] = _sizes(paths.landscape.steps, maps.size, kind)
    total = sum(size**2 for size in sizes)
    done, walks = 0.0, 0
    for size, finer in zip(sizes, [*sizes[1:], 0], strict=True):
        first, done = done, done + size**2 / total
        found = _maps.get((key, size), partial(compute, size, between(report, first, done)))
        growth, walks = found.walks / walks if walks else 4, found.walks
        next_seconds = path_cost(problem, kind).seconds * growth * walks
        if not finer or (not is_vectorized(kind) and next_seconds > MAX_PLUGIN_SECONDS):
            break
        if not _maps.peek((key, finer)):  # never show a coarser map than one that is cached
            report(done, replace(paths, map=found))
    if size < maps.size:
        remark = tr("detail lowered to {size} to save time", size=size)
        paths = replace(paths, caption=f"{paths.caption} · {remark}")
    return replace(paths, map=found)
