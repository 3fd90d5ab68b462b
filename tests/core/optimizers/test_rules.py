"""One suite for every optimizer."""

import copy
import dataclasses

import numpy as np
import pytest

from ravine.core import SGD, Adam, Momentum, Nesterov, Newton, descend, surface
from ravine.core.accelerate.tracing import TRACED, is_traceable, traced_steps
from ravine.core.base.endings import Cause
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.steps import PLAIN, plain_steps
from ravine.core.optimizers import OPTIMIZERS
from ravine.core.rule import is_elementwise

ALL = list(OPTIMIZERS)
ELEMENTWISE = [kind for kind in ALL if is_elementwise(kind)]
HILLS, START = surface("himmelblau"), (1.0, -0.5)


def gentle(kind):
    return kind(lr=0.004) if hasattr(kind, "lr") else kind()


def by_update(optimizer, params, steps=25):
    for _ in range(steps):
        gx, gy = HILLS.gradient(params["x"], params["y"])
        optimizer.update(params, {"x": gx, "y": gy})
    return params


@pytest.mark.parametrize("kind", ELEMENTWISE)
def test_update_on_floats_follows_the_path(kind):
    params = by_update(gentle(kind), dict(zip("xy", START, strict=True)))
    assert type(params["x"]) is float
    end = descend(HILLS, gentle(kind), START, 25).points[-1]
    assert [params["x"], params["y"]] == pytest.approx(end, rel=1e-12)


@pytest.mark.parametrize("kind", ELEMENTWISE)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-12), (np.float32, 1e-4)])
def test_update_on_arrays_is_in_place_and_elementwise(kind, dtype, tolerance):
    x, y = np.full((2, 3), START[0], dtype), np.full((2, 3), START[1], dtype)
    x[1], y[1] = 2.5, 2.5
    params = by_update(gentle(kind), {"x": x, "y": y})
    assert params["x"] is x
    assert x.dtype == dtype
    end = descend(HILLS, gentle(kind), START, 25).points[-1]
    assert [x[0, 2], y[0, 2]] == pytest.approx(end, rel=tolerance)


@pytest.mark.parametrize("kind", ALL)
def test_a_batch_of_starts_and_rates_matches_single_paths(kind):
    xs, ys, rates = np.array([[1.0, -3, 2.5], [-0.5, 2, 2.5], [0.001, 0.002, 0.004]])
    conditions = {"schedule": "cosine", "warmup": 3, "clip": 20, "noise": 0.5}
    batch, key = kind(), "lr" if hasattr(kind, "lr") else "flatness"
    setattr(batch, key, rates)
    *_, (x, y, *_) = traced_steps(Problem(HILLS, 25, **conditions), batch, xs, ys)
    for i in range(3):
        path = descend(HILLS, kind(**{key: rates[i]}), (xs[i], ys[i]), 25, **conditions)
        assert [x[i], y[i]] == pytest.approx(path.points[-1], rel=1e-9)


@pytest.mark.parametrize("kind", ELEMENTWISE)
@pytest.mark.parametrize("name", ["himmelblau", "logistic"])
def test_the_traced_loop_does_what_the_rule_says(kind, name):
    problem = Problem(surface(name), 30, "linear", warmup=4, clip=20, noise=0.3)
    optimizer = gentle(kind)
    assert is_traceable(optimizer)
    routes = [route(problem, optimizer, *START) for route in (traced_steps, plain_steps)]
    for ours, plain in zip(*routes, strict=True):
        assert np.hstack(ours) == pytest.approx(np.hstack(plain), rel=1e-10)
    for start in (START, START[::-1]):  # the second one uses the loop that the first has kept
        ours, plain = (list(way.coordinates(problem, optimizer, *start)) for way in (TRACED, PLAIN))
        assert len(ours) == 60 and ours == pytest.approx(plain, rel=1e-10)


@pytest.mark.parametrize("kind", ALL)
def test_descend_leaves_the_optimizer_as_it_was(kind):
    optimizer = gentle(kind)
    before = copy.deepcopy(vars(optimizer))
    first, second = (descend(HILLS, optimizer, START, 9, schedule="cosine") for _ in range(2))
    assert vars(optimizer) == before
    assert np.array_equal(first.points, second.points)


@pytest.mark.parametrize("kind", ALL)
def test_the_minimum_is_a_resting_place(kind):
    path = descend(surface("ravine"), kind(), (0, 0), 20)
    assert not path.ending
    assert not path.points.any()


@pytest.mark.parametrize("kind", ALL)
def test_no_setting_that_is_allowed_raises(kind):
    for key, parameter in dataclasses.asdict(kind()).items():
        for value in (0.0, 1 - 1e-16, 1.0, 1e300, parameter):
            try:
                optimizer = kind(**{key: value})
            except ValueError:
                continue
            for start in (START, (3, 2)):
                path = descend(HILLS, optimizer, start, 12)
                assert np.isfinite(path.points).all()
                assert len(path.points) == 13 or path.ending


@pytest.mark.parametrize("kind", [SGD, Momentum, Nesterov])
@pytest.mark.parametrize("momentum", [0.3, 0.9])
def test_the_stability_limit_is_sharp(kind, momentum):
    f, settings = surface("quadratic", rotation=20), {} if kind is SGD else {"momentum": momentum}
    limit = kind(**settings).stable_below(f.curvature)
    under, over = (descend(f, kind(limit * s, **settings), (3, 2), 9000) for s in (0.99, 1.01))
    assert (under.outcome, over.ending.cause) == ("converged", Cause.DIVERGED)


def test_adam_is_the_books():
    """Worked by hand from the book's update, with a large eps to show where it is added."""
    params, adam = {"w": 1.0}, Adam(lr=0.1, eps=0.01)
    adam.update(params, {"w": 2.0})
    assert params["w"] == pytest.approx(1 - 0.1 * 0.001**0.5 / 0.1 * 0.2 / (0.004**0.5 + 0.01))


def test_newton_solves_a_bowl_in_one_step():
    assert descend(surface("booth"), Newton(), (-8, 1), 1).points[1] == pytest.approx([1, 3])


def test_newton_takes_the_step_that_a_linear_solver_gives():
    a, b, d = HILLS.hessian(*START)
    step = np.linalg.solve([[a + 70, b], [b, d + 70]], HILLS.gradient(*START))
    path = descend(HILLS, Newton(lr=0.5, damping=70), START, 1)
    assert path.points[1] == pytest.approx(START - 0.5 * step)


def test_newton_stops_where_the_matrix_is_singular():
    path = descend(surface("(x + y)^2"), Newton(), (1, 2), 5)
    assert (path.outcome, path.diverged) == ("singular Hessian at step 1", False)
