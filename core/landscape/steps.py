"""The steps of each type of optimizer on a surface, made by calling it once for each step.

Every function here leaves the optimizer as it was. x and y may be arrays that hold many starts,
and then the optimizer's settings may be arrays too.
"""

import copy
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ravine.core.base.endings import within_limit
from ravine.core.elementwise import Array
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.seen_loss import seen_losses
from ravine.core.rule import (
    LineSearchOptimizer,
    MatrixOptimizer,
    Objective,
    Optimizer,
    is_elementwise,
    is_vectorized,
)

# After an update: x, y, the gradient (gx, gy) that led there, the memory of x and that of y.
Step: TypeAlias = tuple[Any, Any, Any, Any, tuple[Any, ...], tuple[Any, ...]]

VECTOR, MATRIX = (2,), (1, 2)  # the shapes in which a rule may get the point


class Route(NamedTuple):
    """A way to compute a run: `PLAIN`, or a faster one that gives the same numbers."""

    steps: Callable[[Problem, Optimizer, Any, Any], Iterator[Step]]
    coordinates: Callable[[Problem, Optimizer, float, float], Iterator[float]]  # x, y, x, y, …


def plain_steps(problem: Problem, optimizer: Optimizer, x: Any, y: Any) -> Iterator[Step]:
    """Yield the steps from (x, y). A plug-in's adapter makes them itself, in `steps_on`."""
    own = getattr(optimizer, "steps_on", None)
    return own(problem, x, y) if own else rule_steps(problem, optimizer, x, y)


def plain_coordinates(
    problem: Problem, optimizer: Optimizer, x: float, y: float
) -> Iterator[float]:
    """Yield x and then y of each step. No rule is called again after the run has diverged."""
    for step in plain_steps(problem, optimizer, x, y):
        yield from step[:2]
        if not (within_limit(step[0]) and within_limit(step[1])):
            return


PLAIN = Route(plain_steps, plain_coordinates)


def rule_steps(problem: Problem, optimizer: Optimizer, x: Any, y: Any) -> Iterator[Step]:
    """Yield the steps that come from the optimizer's `move`, `rule` or `update`."""
    kind = getattr(optimizer, "original", type(optimizer))  # the class behind an adapter
    if isinstance(optimizer, LineSearchOptimizer):
        return _line_search_steps(problem, optimizer, x, y)
    if kind.update is not Optimizer.update:
        return _update_steps(problem, optimizer, x, y)
    if is_elementwise(kind):
        return _elementwise_steps(problem, optimizer, x, y)
    if is_vectorized(kind):
        return _matrix_steps(problem, optimizer, x, y)
    return _whole_array_steps(problem, optimizer, x, y)


def lr_of(optimizer: Optimizer) -> Any:
    """Its lr, or 1 for a line search that has none."""
    return getattr(optimizer, "lr", 1.0)


def first_memory(problem: Problem, optimizer: Optimizer, w: Any) -> tuple[Any, ...]:
    """Return the memory before the first update. A slot that starts at lr follows the warm-up."""
    if problem.warmup > 1:
        optimizer = copy.copy(optimizer)
        optimizer.lr = lr_of(optimizer) / problem.warmup
    return optimizer.first_memory(w)


def _elementwise_steps(problem: Problem, optimizer: Optimizer, x: Any, y: Any) -> Iterator[Step]:
    memory_x, memory_y = (first_memory(problem, optimizer, w) for w in (x, y))
    scheduled = copy.copy(optimizer)
    for t, factor, gradient in problem.stages(arrays=not isinstance(x, float)):
        scheduled.lr = optimizer.lr * factor
        # numpy's numbers give inf or NaN where Python's floats would raise an error.
        x, y, gx, gy = map(np.float64, (x, y, *gradient(x, y)))
        dx, memory_x = scheduled.rule(x, gx, memory_x, t)
        dy, memory_y = scheduled.rule(y, gy, memory_y, t)
        x, y = x + dx, y + dy
        yield x, y, gx, gy, memory_x, memory_y


def _line_search_steps(
    problem: Problem, optimizer: LineSearchOptimizer, x: Any, y: Any
) -> Iterator[Step]:
    """If the class has no lr, a schedule scales the change that it has chosen."""
    arrays, scheduled = not isinstance(x, float), copy.copy(optimizer)
    hessian = problem.surface.compiled(arrays=arrays).hessian
    depends_on = problem.surface.depends_on
    has_lr = hasattr(getattr(optimizer, "original", optimizer), "lr")  # every adapter has one
    memory = tuple(zip(*(first_memory(problem, optimizer, w) for w in (x, y)), strict=True))
    stages = zip(problem.stages(arrays=arrays), seen_losses(problem, arrays=arrays), strict=False)
    for (_, factor, gradient), value in stages:
        scheduled.lr = lr_of(optimizer) * factor
        f, (gx, gy) = Objective(value, gradient, hessian, depends_on), gradient(x, y)
        (dx, dy), memory = scheduled.move(f, (x, y), (gx, gy), memory)
        x, y = (x + dx, y + dy) if has_lr else (x + factor * dx, y + factor * dy)
        memory_x, memory_y = zip(*memory, strict=True) if memory else ((), ())
        yield x, y, gx, gy, memory_x, memory_y


def _matrix_steps(problem: Problem, optimizer: Optimizer, x: Any, y: Any) -> Iterator[Step]:
    """The rule gets a 1×2 matrix. With many starts, it gets a stack of them."""
    runs, scheduled = np.shape(x), copy.copy(optimizer)
    for key, value in vars(optimizer).items():
        if isinstance(value, np.ndarray):
            setattr(scheduled, key, value[:, None, None])
    lr, w = scheduled.lr, pair(x, y, runs).T[..., None, :]
    memory = first_memory(problem, scheduled, w)
    for t, factor, gradient in problem.stages(arrays=bool(runs)):
        scheduled.lr = lr * factor
        gx, gy = gradient(x, y)
        change, memory = scheduled.rule(w, pair(gx, gy, runs).T[..., None, :], memory, t)
        w = w + change
        x, y = _axes(w[..., 0, :].T)
        shown = [_two_entries(slot) for slot in memory[: len(optimizer.memory)]]
        yield x, y, gx, gy, tuple(a for a, _ in shown), tuple(b for _, b in shown)


def _two_entries(matrix: Array) -> tuple[Any, Any]:
    """A row's two entries, a 2×2 matrix's diagonal, or a single number twice."""
    return matrix[..., 0, 0], matrix[..., -1, -1]


def _whole_array_steps(problem: Problem, optimizer: Optimizer, x: Any, y: Any) -> Iterator[Step]:
    """The rule gets x and y as one array. With many starts, their axis comes last."""
    scheduled, point = copy.copy(optimizer), pair(x, y, np.shape(x))
    rule = _Rule(scheduled, point)
    for t, factor, gradient in problem.stages(arrays=point.ndim > 1):
        scheduled.lr = optimizer.lr * factor
        gx, gy = gradient(*_axes(point))
        point = rule.apply(point, pair(gx, gy, point.shape[1:]), t)
        (x, y), (memory_x, memory_y) = _axes(point), rule.memory_by_axis(point.shape)
        yield x, y, gx, gy, memory_x, memory_y


def _update_steps(problem: Problem, optimizer: Optimizer, x: Any, y: Any) -> Iterator[Step]:
    """The class replaces `update`, so its memory is unknown."""
    fresh, params = copy.deepcopy(optimizer), {"w": pair(x, y, np.shape(x))}
    vars(fresh).pop("_state", None)
    unknown = (np.nan,) * len(optimizer.memory)
    for _, factor, gradient in problem.stages(arrays=np.ndim(x) > 0):
        if problem.schedule != "constant" or problem.warmup:
            fresh.lr = optimizer.lr * factor
        gx, gy = gradient(*_axes(params["w"]))
        fresh.update(params, {"w": pair(gx, gy, np.shape(x))})
        x, y = _axes(params["w"].copy())
        yield x, y, gx, gy, unknown, unknown


def pair(x: Any, y: Any, shape: tuple[int, ...]) -> Array:
    both = np.empty((2, *shape))
    both[0], both[1] = x, y
    return both


def _axes(both: Array) -> Any:
    return both.tolist() if both.ndim == 1 else both


class _Rule:
    """A rule and its memory, in the first form that it takes: a vector, a matrix, or two floats."""

    def __init__(self, optimizer: Any, point: Array) -> None:
        self._optimizer = optimizer
        chose_matrix = getattr(optimizer, "shape", "") == "matrix"  # a plug-in's setting
        is_matrix = chose_matrix or isinstance(optimizer, MatrixOptimizer)
        forms = [MATRIX] if is_matrix else [VECTOR, MATRIX]
        self._shapes = [form + point.shape[1:] for form in forms]  # after these, try floats
        self._memory: Any = None

    def apply(self, point: Array, grad: Array, t: int) -> Array:
        errors: list[Exception] = []
        while self._shapes:
            try:
                return self._on_array(point, grad, t)
            except (TypeError, ValueError, IndexError) as error:
                errors.append(error)
                self._shapes = self._shapes[1:] if t == 1 else []
        if errors and (point.ndim > 1 or isinstance(errors[-1], np.linalg.LinAlgError)):
            raise errors[-1]
        try:
            return self._on_floats(point, grad, t)
        except AttributeError:  # such as `g.T`: it was written for arrays after all
            if errors:
                raise errors[0] from None
            raise

    def _on_array(self, point: Array, grad: Array, t: int) -> Array:
        shape = self._shapes[0]
        w, g = point.reshape(shape).copy(), grad.reshape(shape).copy()
        memory = self._optimizer.first_memory(w) if t == 1 else self._memory
        change, memory = self._optimizer.rule(w, g, memory, t)
        after: Array = (w + change).reshape(point.shape)
        if point.ndim == 1 and not np.isfinite(after).all():
            self._name_division_by_zero(point, grad, t)
        self._memory = tuple(memory)
        return after

    def _name_division_by_zero(self, point: Array, grad: Array, t: int) -> None:
        """The run ends here anyway. Floats raise ZeroDivisionError where arrays only give NaN."""
        try:
            self._on_floats(point, grad, t)
        except ZeroDivisionError:
            raise
        except Exception:
            return

    def _on_floats(self, point: Array, grad: Array, t: int) -> Array:
        """For a rule such as `-lr if g > 0 else lr`, which takes only one number at a time."""
        x, y = point.tolist()
        memories = (
            map(self._optimizer.first_memory, (x, y)) if t == 1 else self.memory_by_axis((2,))
        )
        (dx, memory_x), (dy, memory_y) = (
            self._optimizer.rule(w, g, memory, t)
            for w, g, memory in zip((x, y), grad.tolist(), memories, strict=True)
        )
        if isinstance(dx + dy, complex):
            raise FloatingPointError  # the root of a negative float; an array gives NaN
        self._memory = tuple(map(np.array, zip(memory_x, memory_y, strict=True)))
        return np.array([x + dx, y + dy], float)

    def memory_by_axis(self, shape: tuple[int, ...]) -> list[tuple[Any, ...]]:
        """The memory of x and of y. It is NaN where a slot is not one number for each weight."""
        slots = [_axes(_per_weight(slot, shape)) for slot in self._memory]
        return [tuple(slot[axis] for slot in slots) for axis in (0, 1)]


def _per_weight(slot: Any, shape: tuple[int, ...]) -> Array:
    if isinstance(slot, np.ndarray) and slot.shape in (shape, (1, *shape)):
        return slot.reshape(shape)
    return np.full(shape, slot if isinstance(slot, int | float) else np.nan)
