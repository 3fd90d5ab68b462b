"""Estimates of the time and memory of runs on a surface. `benchmarks/costs.py` checks them."""

import math
from dataclasses import dataclass
from functools import lru_cache

from ravine.core.base.cost import Cost
from ravine.core.landscape.problem import Problem, seen_gradient
from ravine.core.landscape.surface_base import Surface
from ravine.core.rule import LineSearchOptimizer, MatrixOptimizer, Optimizer, is_vectorized
from ravine.core.symbolic.expression import Graph
from ravine.core.symbolic.operations import OPERATIONS

CHUNK = 16_384  # runs in one batch, whose temporaries stay in the processor's cache

# Seconds.
FLOAT_OPERATION = 1.5e-8
NUMPY_CALL = 5e-7  # whatever the size of the array
ARRAY_OPERATION = 4e-10  # for each element
ARRAY_FUNCTION = 1e-8  # for each element of a sine, an exponential or the like
PLUGIN_STEP = 1.5e-5  # for each unit of its `step_cost`, and once more for our adapter
MATRIX_STEP = 6e-5  # one update of a 1×2 matrix by Muon or Shampoo
MATRIX_RUN = 3e-7  # the same, for each run of a batch
RUN_SETUP = 1.5e-7  # for each run of a batch

RULE_OPERATIONS, SLOT_OPERATIONS = 10, 10  # of an update, and of each thing that it remembers
TRIAL_OPERATIONS = 100  # of a line search, for each point that it tries
SLOWNESS = 25  # of matrix methods and line searches, against an elementwise rule
STEP_BYTES = 600  # a path as Python floats, and the noise, batches and coefficients of its steps
RUN_BYTES = 160  # the start, settings, end and outcome of one run of a map


@dataclass(frozen=True)
class Derivatives:
    """The size of the derivatives that one step needs."""

    operations: int
    functions: int  # how many of the operations are calls of a maths library


def path_cost(problem: Problem, kind: type[Optimizer]) -> Cost:
    """One run on its own."""
    size = _derivatives(problem.surface, kind)
    if is_vectorized(kind):
        step = FLOAT_OPERATION * (_operations(kind, size) + 20) + MATRIX_STEP * _is_matrix(kind)
    else:
        step = _plugin_step(kind, size)
    return Cost(step * problem.steps, STEP_BYTES * problem.steps)


def batch_cost(problem: Problem, kind: type[Optimizer], runs: int) -> Cost:
    """Many runs as arrays, without numba."""
    size = _derivatives(problem.surface, kind)
    operations = _operations(kind, size)
    per_run = ARRAY_OPERATION * operations + ARRAY_FUNCTION * size.functions * _evaluations(kind)
    per_batch = NUMPY_CALL * operations
    if not is_vectorized(kind):  # four runs of each batch are also repeated alone
        per_run, per_batch = 2 * per_run, 5 * _plugin_step(kind, size)
    elif _is_matrix(kind):
        per_run, per_batch = per_run + MATRIX_RUN, per_batch + MATRIX_STEP
    step = runs * per_run + math.ceil(runs / CHUNK) * per_batch
    temporaries = min(runs, CHUNK) * (4000 + 4 * operations)  # the first term is the trail
    memory = STEP_BYTES * problem.steps + RUN_BYTES * runs + temporaries
    return Cost(step * problem.steps + RUN_SETUP * runs, memory)


def _plugin_step(kind: type[Optimizer], size: Derivatives) -> float:
    step_cost: int = getattr(kind, "step_cost", 1)
    evaluations = max(1, step_cost // 8)  # the slowest ones evaluate the surface many times a step
    operation = FLOAT_OPERATION if step_cost == 1 else NUMPY_CALL / 5
    return PLUGIN_STEP * (step_cost + 1) + evaluations * operation * size.operations


def slowness(kind: type[Optimizer]) -> int:
    """About how many times as long as an elementwise rule it takes in a batch."""
    return SLOWNESS if is_vectorized(kind) and (_is_matrix(kind) or _trials(kind)) else 1


def _operations(kind: type[Optimizer], size: Derivatives) -> int:
    rule = RULE_OPERATIONS + SLOT_OPERATIONS * len(kind.memory)
    return rule + size.operations * _evaluations(kind) + TRIAL_OPERATIONS * _trials(kind)


def _evaluations(kind: type[Optimizer]) -> int:
    """In one step. A trial takes the loss as well as the gradient."""
    return 1 + 2 * _trials(kind)


def _trials(kind: type[Optimizer]) -> int:
    return kind.TRIALS if issubclass(kind, LineSearchOptimizer) else 0


def _is_matrix(kind: type[Optimizer]) -> bool:
    return issubclass(kind, MatrixOptimizer)


def _derivatives(f: Surface, kind: type[Optimizer]) -> Derivatives:
    return _count(f, second=issubclass(kind, LineSearchOptimizer) and not _trials(kind))


@lru_cache(maxsize=64)
def _count(f: Surface, *, second: bool) -> Derivatives:
    graph = Graph()
    terms = seen_gradient(f, graph, {name: graph.variable(name) for name in f.batches(1, 0)})
    if second:
        axes, loss = (graph.x, graph.y), f.loss(graph.x, graph.y)
        terms += [graph.derivative(graph.derivative(loss, a), b) for a in axes for b in axes]
    used = [OPERATIONS[term.operation] for term in graph.parts(terms) if term.operands]
    return Derivatives(len(used), sum(callable(operation.on_floats) for operation in used))
