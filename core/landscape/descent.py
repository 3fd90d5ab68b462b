"""One optimizer's path over a surface."""

import copy
import itertools
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import numpy as np

from ravine.core.base.endings import DIVERGENCE_LIMIT, Cause, Ending, within_limit
from ravine.core.base.progress import Report, silent
from ravine.core.landscape.evaluations import Recorded
from ravine.core.landscape.path import Path
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.steps import PLAIN, Route
from ravine.core.landscape.surface_base import Point
from ravine.core.rule import Halt, Optimizer, is_elementwise
from ravine.core.settings.parameters import Number, Numbers

COORDINATE = Number("", -DIVERGENCE_LIMIT, DIVERGENCE_LIMIT)
START = Numbers(
    "Where every run begins. Drag the handle, or click the plot.", COORDINATE, ("x", "y")
)
Start = Annotated[Point, START]


def follow(
    problem: Problem,
    optimizer: Optimizer,
    start: Point,
    report: Report = silent,
    route: Route = PLAIN,
) -> Path:
    """Return the path from `start`. A caller that needs speed passes a faster `route`."""
    f, coordinates = problem.surface, list(start)
    cause, reason = None, ""
    # An elementwise rule takes exactly one gradient a step, so there is nothing to record.
    recorded = None if is_elementwise(type(optimizer)) else Recorded.of(problem)
    interval = 10 if recorded else 250  # steps between reports
    try:
        with np.errstate(all="ignore"):
            remaining = route.coordinates(recorded or problem, optimizer, *start)
            for done in range(0, problem.steps, interval):
                report(done / problem.steps)
                coordinates += itertools.islice(remaining, 2 * interval)
                if not all(map(within_limit, coordinates[-2:])):
                    break
    except Halt as halt:
        cause, reason = Cause.HALTED, str(halt)
    except ArithmeticError as error:  # a plug-in's floats raise where arrays give inf or NaN
        cause = Cause.DIVISION_BY_ZERO if isinstance(error, ZeroDivisionError) else Cause.DIVERGED

    points = np.fromiter(coordinates, float, len(coordinates)).reshape(-1, 2)
    if not (is_within := within_limit(points)).all():
        cause, points = Cause.DIVERGED, points[: is_within.argmin() // 2]
    if cause not in (None, Cause.HALTED) and _is_undefined(
        f.compiled(arrays=True).gradient, points[-1]
    ):
        cause = Cause.GRADIENT_UNDEFINED
    ending = None if cause is None else Ending(cause, len(points), reason)
    losses = f(points[:, 0], points[:, 1])
    if not np.isfinite(losses).all():
        end = int(np.argmin(np.isfinite(losses)))
        undefined = _is_undefined(f.compiled(arrays=True).value, points[end])
        ending = Ending(Cause.LOSS_UNDEFINED if undefined else Cause.DIVERGED, end)
        points, losses = points[:end], losses[:end]
    continued = partial(_continue, problem, copy.copy(optimizer), start, route)
    counted = recorded.counts(len(points)) if recorded else None
    return Path(points, losses, surface=f, continued=continued, ending=ending, counted=counted)


def _continue(
    problem: Problem, optimizer: Optimizer, start: Point, route: Route, report: Report
) -> Path:
    return follow(problem.continued(), optimizer, start, report, route)


def _is_undefined(function: Callable[..., Any], point: Any) -> bool:
    """Whether the result is not finite, for a reason other than overflow."""
    errors: list[str] = []
    with np.errstate(all="call", under="ignore", call=lambda error, _: errors.append(error)):
        result = function(*np.array(point, float))
    return not np.isfinite(result).all() and errors[:1] != ["overflow"]
