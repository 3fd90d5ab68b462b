"""The maps that a scene shows: which run, over what range, from coarse to fine."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from ravine.core.cache import Cache
from ravine.core.catalog import Chosen
from ravine.core.elementwise import Array
from ravine.core.errors import BadInput
from ravine.core.landscape.race import Race, Racer, race
from ravine.core.landscape.settings import Landscape
from ravine.core.maps.basins import BasinMap, map_basins
from ravine.core.maps.settings import AUTO, NONE, Maps
from ravine.core.maps.stability import (
    StabilityMap,
    critical_lr,
    map_stability,
)
from ravine.core.notation import round_to_digits
from ravine.core.parameters import Number, fold
from ravine.core.progress import Report, silent, waiting
from ravine.core.rule import Optimizer
from ravine.core.runs import Run, momentum_key, numeric_settings
from ravine.core.scene import Scene
from ravine.core.speed.tracing import is_built_in

FIRST_CELL_STEPS = 100_000  # few enough for the first map to show within a frame
MOST_CELL_STEPS = 6e8  # a long run gets a coarser map, so that none takes more than seconds
MOST_WALK_STEPS = 7e5  # the same for a plug-in whose runs go one at a time

M = TypeVar("M", BasinMap, StabilityMap)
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
        """The setting for a point of the map, with no more digits than a hand can mean."""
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


@dataclass(frozen=True, eq=False)
class Stability(Race):
    """Its only racer is the run that is mapped."""

    axes: tuple[Axis, ...] = ()
    map: StabilityMap | None = None
    boundary: Array | None = None  # [axis, point] of the theory's line; on a curve, one lr

    def rows(self) -> Iterator[tuple[object, ...]]:
        """An optimizer without momentum has 0 there. Other axes follow under their own names."""
        others = [axis.key for axis in self.axes if axis.key not in ("lr", "momentum")]
        yield "run", "lr", "momentum", "loss", *others
        if self.map and (racer := self.chosen):
            optimizer = _run(racer).optimizer
            grids = np.meshgrid(*self.map.axes.values(), indexing="ij")
            known = dict(optimizer.settings) | dict(zip(self.map.axes, grids, strict=True))
            momentum = known.get(momentum_key(optimizer) or "", 0.0)
            columns = [known.get("lr", math.nan), momentum, self.map.loss]
            arrays = np.broadcast_arrays(*columns, *(known[key] for key in others))
            for row in zip(*(array.ravel().tolist() for array in arrays), strict=True):
                yield racer.label, *row


def basins(scene: Scene, report: Report = silent) -> Basins:
    landscape = scene.landscape
    paths = Basins(**vars(race(landscape, waiting(report, 0))))
    if not paths.chosen:
        return paths
    run, bounds = _run(paths.chosen), landscape.bounds
    course = landscape.course(run)
    stretch = min(max(math.sqrt((bounds[1] - bounds[0]) / (bounds[3] - bounds[2])), 1 / 4), 4)

    def compute(size: int, part: Report) -> BasinMap:
        shape = round(size / stretch), round(size * stretch)  # so that the cells are square
        return map_basins(course, run.optimizer.build(), bounds, shape, part)

    def show(done: float, coarse: BasinMap | None) -> None:
        report(done, coarse and replace(paths, map=coarse))

    key = course, run.optimizer, bounds
    return replace(paths, map=_sharpen(key, scene, run.optimizer, compute, show))


def stability(scene: Scene, report: Report = silent) -> Stability:
    landscape = scene.landscape
    paths = Stability(**vars(race(landscape, waiting(report, 0))))
    if not paths.chosen:
        return paths
    run = _run(paths.chosen)
    axes, course = stability_axes(landscape, scene.maps, run), landscape.course(run)
    if not axes:
        raise BadInput(f"{paths.chosen.label} has no numeric setting to map; choose another run")
    optimizer = run.optimizer.build()
    frame = replace(
        paths, racers=(paths.chosen,), axes=axes, boundary=_boundary(landscape, run, axes)
    )

    def compute(size: int, part: Report) -> StabilityMap:
        count = size if len(axes) == 2 else 4 * size
        values = {axis.key: axis.values(count) for axis in axes}
        return map_stability(course, optimizer, landscape.start, values, part)

    def show(done: float, coarse: StabilityMap | None) -> None:
        report(done, coarse and replace(frame, map=coarse))

    # Moving the handle changes only the settings on the axes, and so leaves the map as it is.
    fixed = tuple(pair for pair in run.optimizer.settings if all(pair[0] != a.key for a in axes))
    key = course, run.optimizer.kind, fixed, landscape.start, axes
    return replace(frame, map=_sharpen(key, scene, run.optimizer, compute, show))


def stability_axes(landscape: Landscape, maps: Maps, run: Run) -> tuple[Axis, ...]:
    """The one or two axes of a run's map. A setting that the run lacks gives way to the usual."""
    settings = numeric_settings(run.optimizer)
    if not settings:
        return ()
    named = {fold(key): key for key in settings}
    x = named.get(fold(maps.x_axis)) or ("lr" if "lr" in settings else next(iter(settings)))
    usual = [
        "lr",
        momentum_key(run.optimizer),
        *(key for key, setting in settings.items() if not (setting.log and setting.folded)),
    ]
    choices = [] if fold(maps.y_axis) == NONE else [named.get(fold(maps.y_axis)), *usual]
    y = next((key for key in choices if key in settings and key != x), None)
    wanted = [(x, maps.x_axis, maps.x_range), (y, maps.y_axis, maps.y_range)]
    return tuple(
        _axis(landscape, run, key, ends if fold(name) in (AUTO, fold(key)) else ())
        for key, name, ends in wanted
        if key
    )


def _axis(landscape: Landscape, run: Run, key: str, ends: tuple[float, ...]) -> Axis:
    parameter = numeric_settings(run.optimizer)[key]
    if ends:
        try:
            return Axis(key, parameter, parameter.check(ends[0]), parameter.check(ends[1]))
        except BadInput as error:
            raise BadInput(f"the map's range of {key} {error.problem}") from None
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
        low, high = min(low, 10.0 ** math.floor(power)), max(high, 10.0 ** math.ceil(power))
    elif not parameter.log and abs(value) < 1e100:
        low, high = min(low, value), max(high, value)
    return Axis(key, parameter, low, high)


def _boundary(landscape: Landscape, run: Run, axes: tuple[Axis, ...]) -> Array | None:
    others = {axis.key: axis.values(200) for axis in axes if axis.key != "lr"}
    if len(others) == len(axes):
        return None
    limit = critical_lr(landscape.course(run), run.optimizer.build(), **others)
    if limit is None:
        return None
    return np.array(np.broadcast_arrays(*(others.get(a.key, limit.ravel()) for a in axes)))


def _sharpen(
    key: object,
    scene: Scene,
    optimizer: Chosen[Optimizer],
    compute: Callable[[int, Report], M],
    show: Callable[[float, M | None], None],
) -> M:
    """The finest map that is affordable, showing each coarser one on the way."""
    steps = max(1, scene.landscape.steps)
    finest = min(scene.maps.size, int(math.sqrt(MOST_CELL_STEPS / steps)))
    built_in = is_built_in(optimizer.kind)
    first = max(16, math.isqrt(FIRST_CELL_STEPS // max(steps, 30))) if built_in else 8
    sizes: list[int] = [min(first, finest)]
    while sizes[-1] < finest:
        larger = sizes[-1] * (3 if built_in else 2)
        sizes.append(finest if larger > 0.6 * finest else larger)
    total = sum(size**2 for size in sizes)
    done, walks = 0.0, 0
    for size, finer in zip(sizes, [*sizes[1:], 0], strict=True):
        part = size**2 / total
        found: M = _maps.get((key, size), partial(compute, size, _within(show, done, part)))
        done += part
        growth, walks = found.walks / walks if walks else 4, found.walks
        next_cost = growth * walks * steps * getattr(optimizer.kind, "step_cost", 1)
        if not finer or (not built_in and next_cost > MOST_WALK_STEPS):
            break
        if not _maps.peek((key, finer)):  # a drag of the handle goes on from where the map was
            show(done, found)
    return found


def _within(show: Callable[[float, None], None], first: float, part: float) -> Report:
    return lambda done, partial=None: show(first + part * done, None)


def _run(racer: Racer) -> Run:
    assert racer.run
    return racer.run
