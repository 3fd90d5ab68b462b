"""Tracing: an elementwise rule is called once on symbolic terms, which record its arithmetic.

The record is written out as a loop with no calls, and with no work that is the same at every step.
That loop is several times faster on floats, and numba can compile it.
"""

# not translated: the texts here are code

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import repeat
from typing import Any

import numpy as np

from ravine.core.base.cache import Cache
from ravine.core.elementwise import Array
from ravine.core.landscape.problem import Problem, seen_gradient
from ravine.core.landscape.steps import Route, Step, first_memory, plain_coordinates, plain_steps
from ravine.core.landscape.surface_base import Surface
from ravine.core.rule import Optimizer, is_elementwise
from ravine.core.settings.parameters import declared
from ravine.core.symbolic.code_generation import GeneratedCode, commas
from ravine.core.symbolic.expression import Graph, Term

Terms = tuple[Term, ...]


class LoopBody(GeneratedCode):
    """The body of a loop. Terms that do not depend on `moving` are coefficients, computed first.

    Its inputs are `moving`, the fixed coefficients, then the coefficients that depend on `timed`.
    """

    def __init__(
        self,
        results: Sequence[Term | float],
        moving: Sequence[Term],
        given: Mapping[str, Term],
        timed: Sequence[Term] = (),
    ) -> None:
        graph = moving[0].graph
        terms = [graph.term(result) for result in results]
        moves, is_timed = graph.dependents(moving), graph.dependents(timed)
        used = (used for term in graph.parts(terms) if term in moves for used in term.operands)
        ready = [term for term in dict.fromkeys([*terms, *used]) if term not in moves]
        fixed = [term for term in ready if term not in is_timed]
        ready = fixed + [term for term in ready if term in is_timed]
        super().__init__([*moving, *ready], terms)
        self.moving, self.fixed = len(moving), len(fixed)
        self.given = [name for name, term in given.items() if term not in moves]
        self.coefficients = GeneratedCode([given[name] for name in self.given], ready)

    def tabulate(self, values: Mapping[str, Any], steps: int) -> tuple[Array, Array]:
        """The fixed coefficients, and the others as [coefficient, step]."""
        with np.errstate(all="ignore"):
            found = self.coefficients.on_arrays(*(np.float64(values[key]) for key in self.given))
        timed = found[self.fixed :]
        table = np.array(timed, float).reshape(len(timed), steps)
        return np.array(found[: self.fixed], float), table


@dataclass(frozen=True)
class ReadyLoop:
    """A loop with all its coefficients. It needs only the first state."""

    run: Callable[..., Iterator[Any]]
    fixed: tuple[Any, ...]
    table: Array  # [coefficient, step]

    def __call__(self, state: Sequence[Any]) -> Iterator[Any]:
        columns = [column.data for column in self.table] or [repeat(None, self.table.shape[1])]
        rows = columns[0] if len(columns) == 1 else zip(*columns, strict=True)
        return self.run(*state, *self.fixed, rows)


# A drag runs the same loops again and again, from other starts. The size counts numbers.
_ready = Cache[ReadyLoop](1_000_000, lambda loop: 10_000 + loop.table.size)


class TracedStep:
    """One update of a point on a problem, as terms."""

    def __init__(
        self,
        kind: type[Optimizer],
        surface: Surface,
        conditions: Sequence[tuple[str, bool]],
        varied: Sequence[str],
    ) -> None:
        self.graph = graph = Graph()
        self.surface = surface
        settings = _setting_terms(kind, graph)
        problem = {name: graph.variable(name) for name, _ in conditions}
        self.given = problem | {term.operation: term for term in settings.values()}
        self.timed = [problem[name] for name, is_timed in conditions if is_timed]
        self.varied = [settings[key] for key in varied]  # settings that differ from run to run
        self.gradient = seen_gradient(surface, graph, problem)

        optimizer = with_terms(kind, settings | {"lr": settings["lr"] * problem["factor"]})
        memory_x, memory_y = _memory(kind, graph, "x"), _memory(kind, graph, "y")
        self.state = [graph.x, graph.y, *memory_x, *memory_y]
        self.after = self.update(optimizer, memory_x, memory_y)
        self._loops: dict[tuple[bool, bool], tuple[LoopBody, Callable[..., Iterator[Any]]]] = {}

    def update(self, optimizer: Any, memory_x: Terms, memory_y: Terms) -> list[Term]:
        """The next values of `state`."""
        x, y, t = self.graph.x, self.graph.y, self.given["t"]
        dx, next_x = optimizer.rule(x, self.gradient[0], memory_x, t)
        dy, next_y = optimizer.rule(y, self.gradient[1], memory_y, t)
        return [x + dx, y + dy, *next_x, *next_y]

    def loop(
        self, values: Mapping[str, Any], steps: int, *, arrays: bool, brief: bool
    ) -> ReadyLoop:
        """The loop yields each `Step` or, if it is `brief`, only its x and then its y."""
        if (arrays, brief) not in self._loops:
            self._loops[arrays, brief] = self._define(arrays, brief)
        body, run = self._loops[arrays, brief]
        fixed, table = body.tabulate(values, steps)
        varied = (values[term.operation] for term in self.varied)
        return ReadyLoop(run, (*varied, *fixed.tolist()), table)

    def _define(self, arrays: bool, brief: bool) -> tuple[LoopBody, Callable[..., Iterator[Any]]]:
        results = self.after if brief else [*self.after, *self.gradient]
        body = LoopBody(results, [*self.state, *self.varied], self.given, self.timed)
        size, once = len(self.state), body.moving + body.fixed
        x, y, *memory = body.results[:size]
        memory_x, memory_y = commas(memory[: len(memory) // 2]), commas(memory[len(memory) // 2 :])
        step = f"{x}, {y}, {commas(body.results[size:])} ({memory_x}), ({memory_y})"
        template = f"""
def run({commas(body.inputs[:once])} rows):
    for {", ".join(body.inputs[once:]) or "_"} in rows:
        …
        {"; ".join(f"a{index} = r{index}" for index in range(size))}
        {f"yield {x}; yield {y}" if brief else f"yield {step}"}
"""
        return body, body.define(template, arrays=arrays)


def traced_steps(problem: Problem, optimizer: Optimizer, x: Any, y: Any) -> Iterator[Step]:
    """The same as `plain_steps`, and faster if the rule can be traced."""
    if not is_traceable(optimizer):
        return plain_steps(problem, optimizer, x, y)
    loop = _loop(problem, optimizer, arrays=not isinstance(x, float), brief=False)
    return loop(first_state(problem, optimizer, x, y))


def _coordinates(problem: Problem, optimizer: Optimizer, x: float, y: float) -> Iterator[float]:
    if not is_traceable(optimizer):
        return plain_coordinates(problem, optimizer, x, y)
    key = problem, type(optimizer), *map(float, settings_of(optimizer).values())
    loop = _ready.get(key, partial(_loop, problem, optimizer, arrays=False, brief=True))
    return loop(first_state(problem, optimizer, x, y))


def _loop(problem: Problem, optimizer: Optimizer, *, arrays: bool, brief: bool) -> ReadyLoop:
    step, values = traced_step(optimizer, problem)
    return step.loop(values, problem.steps, arrays=arrays, brief=brief)


TRACED = Route(traced_steps, _coordinates)


def first_state(problem: Problem, optimizer: Optimizer, x: Any, y: Any) -> list[Any]:
    """Return the first values of `TracedStep.state`."""
    return [x, y, *first_memory(problem, optimizer, x), *first_memory(problem, optimizer, y)]


def traced_step(optimizer: Optimizer, problem: Problem) -> tuple[TracedStep, dict[str, Any]]:
    """Return the step of a traceable optimizer, and the values of the step's `given`."""
    kind: Any = type(optimizer)
    conditions = problem.conditions()
    timed = tuple((name, isinstance(value, np.ndarray)) for name, value in conditions.items())
    varied = tuple(key for key in declared(kind) if isinstance(getattr(optimizer, key), np.ndarray))
    return _cached_step(kind, problem.surface, timed, varied), conditions | settings_of(optimizer)


_cached_step = lru_cache(maxsize=64)(TracedStep)


@lru_cache(maxsize=256)
def traced_update(kind: Any) -> LoopBody | None:
    """Trace (*memory, g, w) → (*memory, change). Return None if the rule cannot be traced."""
    if not is_elementwise(kind):
        return None
    graph = Graph()
    w, g, t, memory = graph.x, graph.y, graph.variable("t"), _memory(kind, graph, "w")
    settings = _setting_terms(kind, graph)
    given = {term.operation: term for term in (t, *settings.values())}
    try:
        change, remembered = with_terms(kind, settings).rule(w, g, memory, t)
        return LoopBody([*remembered, change], [*memory, g, w], given)
    except Exception:  # it needs real numbers, as `if t > 1` does; a real error comes back on them
        return None


def is_traceable(optimizer: Optimizer) -> bool:
    """Whether its rule can be traced, and it holds only declared settings that are numbers."""
    kind: Any = type(optimizer)
    if traced_update(kind) is None:
        return False
    values = (value for key, value in vars(optimizer).items() if key != "_state")
    numbers = [isinstance(value, float | np.ndarray) or type(value) is int for value in values]
    return all(numbers) and len(numbers) == len(declared(kind))


def settings_of(optimizer: Optimizer) -> dict[str, Any]:
    kind: Any = type(optimizer)
    return {f"setting {key}": getattr(optimizer, key) for key in declared(kind)}


def _setting_terms(kind: Any, graph: Graph) -> dict[str, Term]:
    return {key: graph.variable(f"setting {key}") for key in declared(kind)}


def with_terms(kind: Any, settings: Mapping[str, Term]) -> Any:
    """An optimizer whose settings are terms."""
    optimizer = object.__new__(kind)
    vars(optimizer).update(settings)
    return optimizer


def _memory(kind: Any, graph: Graph, axis: str) -> Terms:
    return tuple(graph.variable(f"memory {index} of {axis}") for index in range(len(kind.memory)))
