import csv
import math
import pathlib
from dataclasses import dataclass

import numpy as np
import pytest

from ravine.core import SGD, AdaGrad, Adam, BadInput, Optimizer, basin_map, descend, surface
from ravine.core.base.progress import Cancelled
from ravine.core.landscape.descent import follow
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.race import race
from ravine.core.landscape.settings import Landscape

RAVINE = surface("ravine")


def plug_in(change):
    @dataclass
    class Mine(Optimizer):
        lr: float = 1.0

        def rule(self, w, g, memory, t):
            return change(g, t), ()

    return Mine()


def test_the_default_race_is_the_classic_figure():
    ours = {row[:2]: row[2:5] for row in race(Landscape()).rows()}
    with pathlib.Path(__file__).with_name("classic-figure.csv").open() as file:
        _, *rows = csv.reader(file)
    assert len(rows) == 120
    for run, step, *numbers in rows:
        assert ours[run, int(step)] == pytest.approx([float(n) for n in numbers], abs=1e-9)


@pytest.mark.parametrize("steps", [0, 1, 2000, 2001])
def test_a_path_has_one_more_point_than_steps(steps):
    path = descend(RAVINE, Adam(), np.array([-7, 2]), steps, schedule="cosine", noise=1)
    assert (path.points.shape, path.losses.shape) == ((steps + 1, 2), (steps + 1,))


def test_a_path_ends_just_before_a_coordinate_passes_1e12():
    path = descend(RAVINE, SGD(lr=1.5), (0, 1), 100)  # y doubles: 2³⁹ < 1e12 < 2⁴⁰
    assert (path.outcome, path.diverged) == ("diverged at step 40", True)
    assert abs(path.points[-1, 1]) == 2**39


def test_a_run_that_ends_above_its_start_is_unstable():
    path = descend(RAVINE, SGD(lr=1.05), (0, 1), 10)
    assert (path.outcome, path.diverged) == ("unstable", False)


@pytest.mark.parametrize(
    ("formula", "start", "lr", "trouble"),
    [
        ("cosh(x)", (5, 0), 20, "diverged at step 1"),  # f overflows
        ("exp(x^2) - exp(x^2 - 1)", (2, 0), 1, "diverged at step 1"),  # to inf − inf
        ("exp(x^2) sin(y)", (2, 1), 1, "diverged at step 1"),
        ("exp(x^2)", (26.6, 0), 1e-9, "diverged at step 1"),  # only the slope overflows
        ("1/(1 + exp(exp(x)))", (720, 0), 1, "diverged at step 1"),  # the slope is inf/inf
        ("x^300", (100, 0), 1, "diverged at step 0"),
        ("log(x)", (1, 0), 2, "f undefined at step 1"),  # its slope is finite there
        ("log(x)", (1, 0), 1, "f undefined at step 1"),  # exactly at the pole
        ("sqrt(x)", (1, 0), 4, "f undefined at step 1"),
        ("x^1.5", (1, 0), 1, "f undefined at step 1"),
        ("asin(x)", (0, 0), 2, "f undefined at step 1"),
        ("log(x)", (-1, 0), 1, "f undefined at step 0"),
        ("x + log(-1)", (0, 0), 1, "f undefined at step 0"),
        ("sqrt(x)", (1, 0), 2, "slope undefined at step 2"),
    ],
)
def test_overflow_is_told_from_a_hole(formula, start, lr, trouble):
    for optimizer in (SGD(lr), plug_in(lambda g, t: -lr * g)):
        path = descend(surface(formula), optimizer, start, 10)
        assert (path.outcome, path.diverged) == (trouble, True)
        assert np.isfinite(path.losses).all()


def test_an_overflow_that_does_no_harm_stops_nothing():
    path = descend(surface("x^2 + min(exp(y^2), 1)"), SGD(0.1), (1, 30), 5)
    assert path.points[-1] == pytest.approx([0.8**5, 30])


def test_zero_over_zero_in_a_rule_is_a_result():
    assert descend(RAVINE, AdaGrad(eps=0), (1, 0), 5).outcome == "diverged at step 1"


def test_a_plug_in_that_overflows_has_diverged():
    assert descend(RAVINE, plug_in(lambda g, t: math.exp(1e3 * g)), (1, 1), 5).diverged


def test_a_plug_in_that_divides_by_zero_says_so():
    path = descend(RAVINE, plug_in(lambda g, t: g / (t - 3)), (1, 1), 5)
    assert path.outcome == "division by zero at step 3"


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda g, t: int("?"), "ValueError"),
        (lambda g, t: g.missing, "AttributeError"),
        (lambda g, t: None, "TypeError"),
    ],
)
def test_a_fault_in_a_plug_in_is_not_taken_for_a_result(change, fault):
    with pytest.raises(BadInput, match=fault):
        descend(RAVINE, plug_in(change), (1, 1), 5)


def test_convergence_is_counted_from_when_the_path_stays_near():
    path = descend(RAVINE, SGD(lr=0.25), (0, 4), 30)  # y halves; near is 0.11
    assert (path.converged_at, path.outcome) == (6, "converged")


def test_an_unmarked_minimum_counts_and_a_saddle_does_not():
    assert descend(surface("rastrigin"), SGD(0.001), (2.1, 1.1), 50).outcome == "converged"
    assert descend(surface("saddle"), SGD(0.2), (1, 0), 50).outcome == "unfinished"


def test_a_long_run_can_be_cancelled_midway():
    def report(done, partial=None):
        if done > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        follow(Problem(RAVINE, 100_000), SGD(), (1.0, 1.0), report)


@pytest.mark.parametrize(
    ("key", "value"),
    [("start", (1, math.nan)), ("start", 3), ("steps", 100_001), ("clip", 0), ("schedule", "cos")],
)
def test_a_bad_argument_is_named(key, value):
    with pytest.raises(BadInput, match=f"^{key}:"):
        descend(RAVINE, SGD(), **{"start": (1, 1), "steps": 5, key: value})


@pytest.mark.parametrize(
    ("key", "cause"),
    [("lr", r"'lr'.*SGD\(lr=0.1\)"), ("noize", "Did you mean 'noise'"), ("planned", "'planned'")],
)
def test_a_keyword_that_is_no_condition_is_named(key, cause):
    with pytest.raises(BadInput, match=cause):
        descend(RAVINE, SGD(), (1, 1), 5, **{key: 1})
    with pytest.raises(BadInput, match=cause):
        basin_map(RAVINE, SGD(), 4, 5, **{key: 1})


@pytest.mark.parametrize("f", ["quadratic", surface("quadratic")])
def test_a_misspelled_setting_of_a_surface_is_named(f):
    with pytest.raises(
        BadInput, match=r"setting of quadratic 'conditon'. Did you mean 'condition'"
    ):
        surface(f, conditon=3)
