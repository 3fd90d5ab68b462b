"""A surface with the conditions of a run. It gives each step's gradient and factor on lr."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import lru_cache, partial
from typing import Annotated, Any, Self

import numpy as np

from ravine.core.landscape.surface_base import Gradient, Surface
from ravine.core.optimizers.schedules import MAX_STEPS, Clip, Schedule, Warmup, lr_factor
from ravine.core.settings.parameters import Number, Seed, check_fields
from ravine.core.symbolic.code_generation import GeneratedCode
from ravine.core.symbolic.expression import Graph, Term

MIN_STAY = 100  # a run has converged only if it stays for at least this many more steps

Steps = Annotated[
    int,
    Number("How many updates a run makes.", 0, MAX_STEPS, slider=(1, 5000), log=True, whole=True),
]
Noise = Annotated[
    float,
    Number(
        "The standard deviation of the noise added to each component of the gradient. "
        "Every run gets the same draws.",
        0,
        slider=(0.01, 100),
        log=True,
        folded=True,
    ),
]


@dataclass(frozen=True)
class Problem:
    surface: Surface
    steps: Steps
    schedule: Schedule = "constant"
    warmup: Warmup = 0
    clip: Clip = None
    noise: Noise = 0.0
    seed: Seed = 0
    planned: int | None = None  # set by `longer`: the steps that the schedule spans

    def __post_init__(self) -> None:
        if self.planned is None:
            check_fields(self)

    @classmethod
    def of(cls, problem: "Problem") -> Self:
        """The same problem as an instance of a subclass."""
        return cls(**{each.name: getattr(problem, each.name) for each in fields(Problem)})

    def longer(self, extra: int) -> Self:
        """The same problem with `extra` more steps, in which lr keeps its last value."""
        planned = self.steps if self.planned is None else self.planned
        return replace(self, steps=self.steps + extra, planned=planned)

    def continued(self) -> Self:
        """The longer problem on which a run must stay near its minimum to have converged."""
        return self.longer(int(steps_to_stay(self.steps)))

    def conditions(self) -> dict[str, Any]:
        """What the updates depend on, by name: a number, or an array with one for each update."""
        found: dict[str, Any] = {"t": np.arange(1.0, self.steps + 1), "factor": 1.0}
        if self.schedule != "constant" or self.warmup:
            planned = self.steps if self.planned is None else self.planned
            found["factor"] = lr_factor(self.schedule, self.warmup, np.arange(self.steps), planned)
        if self.noise:
            # Drawn in order, so a longer run starts with the same noise as a shorter one.
            draws = np.random.default_rng(self.seed).normal(0, self.noise, (self.steps, 2))
            found["noise x"], found["noise y"] = draws.T
        if self.clip is not None:
            found["clip"] = self.clip
        return found | self.surface.batches(self.steps, self.seed)

    def stages(self, *, arrays: bool = False) -> Iterator[tuple[int, float, Gradient]]:
        """For each update: t, the factor on lr, and the gradient as the optimizer sees it."""
        columns = {
            name: memoryview(np.full(self.steps, value, float).data)
            for name, value in self.conditions().items()
            if name != "t"
        }
        factors = columns.pop("factor")
        gradient = _gradient(self.surface, tuple(columns)).function(arrays=arrays)
        each = itertools.repeat(gradient)
        gradients = map(partial, each, *columns.values()) if columns else each
        return zip(itertools.count(1), factors, gradients)


def steps_to_stay(steps: Any) -> Any:
    """How long a run of this many steps must then stay near its minimum. It may be a term."""
    return np.maximum(MIN_STAY, steps // 4)


def seen_gradient(surface: Surface, graph: Graph, conditions: Mapping[str, Term]) -> list[Term]:
    """The gradient on this step's batch, with noise, then clipped."""
    loss = surface.batch_loss(graph.x, graph.y, conditions)
    gx, gy = graph.derivative(loss, graph.x), graph.derivative(loss, graph.y)
    if "noise x" in conditions:
        gx, gy = gx + conditions["noise x"], gy + conditions["noise y"]
    if "clip" in conditions:
        scale = conditions["clip"] / gx.apply("hypot", gy).apply("max", conditions["clip"])
        gx, gy = gx * scale, gy * scale
    return [gx, gy]


@lru_cache(maxsize=64)
def _gradient(surface: Surface, names: tuple[str, ...]) -> GeneratedCode:
    graph = Graph()
    conditions = {name: graph.variable(name) for name in names}
    inputs = [*conditions.values(), graph.x, graph.y]
    return GeneratedCode(inputs, seen_gradient(surface, graph, conditions))
