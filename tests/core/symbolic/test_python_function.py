import math

import numpy as np
import pytest

from ravine.core import BadInput, descend, load_scene, surface
from ravine.core.scene.file import parse_scene, scene_bytes

A, INPUTS = np.array([[2, 1], [1, 3.0]]), np.linspace(0, 1, 5)


def series(x, y):
    total = 0
    for k in range(1, 4):
        total += np.cos(k * x) / k
        total *= y
    return total


@pytest.mark.parametrize(
    "function",
    [
        series,
        lambda x, y: -(x**2) - (y - x) - -y / (2 * x) + (-x) ** 3 + 2**-y + (x**2) ** y,
        lambda x, y: np.exp(np.cos(2 * np.pi * x)) + np.e * np.arctan2(x, y) + 1e-7 * x,
        lambda x, y: np.mean((x * INPUTS + y - INPUTS**2) ** 2),
        lambda x, y: np.array([x, y]) @ A @ np.array([x, y]) + np.linalg.norm([x, y]),
        lambda x, y: np.where((abs(x) < 1) & (y >= 0), x * x / 2, abs(x) - 0.5) + np.clip(y, -1, 1),
        lambda x, y: np.clip(x, max=1) + np.clip(y, a_max=1, a_min=0) + np.clip(x * y, min=0),
        lambda x, y: np.sum(np.sin(np.stack([x, y]))) + np.logaddexp(x, y) + np.square(x % 2),
    ],
)
def test_values_and_gradients_match_the_function(function):
    f, h = surface(function), 1e-6
    for x, y in [(0.3, 0.7), (-1.6, 1.2), (2.4, -0.4)]:
        by_x = (function(x + h, y) - function(x - h, y)) / (2 * h)
        by_y = (function(x, y + h) - function(x, y - h)) / (2 * h)
        assert f(x, y) == pytest.approx(function(x, y))
        assert f.gradient(x, y) == pytest.approx((by_x, by_y), abs=1e-6)


def test_arguments_name_the_axes_or_are_a_vector_or_are_settings():
    f = surface(lambda b, w, scale=1: b + scale * w**2, scale=3)
    assert f.variables == ("b", "w") and f(1, 2) == 13
    assert surface(lambda p: p[0] - p[1] ** 2)(1, 2) == -3


def test_a_function_is_saved_as_its_formula():
    scene = load_scene({"landscape": {"surface": lambda x, y: np.sin(x) + y**2}})
    assert b'surface = "sin(x) + y^2"' in scene_bytes(scene)
    assert parse_scene(scene_bytes(scene)) == scene
    assert descend(lambda x, y: x * y, "sgd", (1, 2), 1).points[1].tolist() == [0.98, 1.99]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x, y: x if x > 0 else y, "np.where"),
        (lambda x, y: math.sin(x), "np.sin"),
        (lambda x, y: np.array([x, y], float).sum(), "plain number"),
        (lambda x, y: np.spacing(x), "spacing"),
        (lambda x, y: (x, y), "one number, not 2"),
        (lambda x, y: None, "None is not"),
        (lambda x, y, z: x, "two numbers"),
        (lambda x, y: x + np.random.default_rng().random(), "random"),
        (lambda x, y: np.where(x > 0, np.sqrt(x), 0), "defined everywhere"),
        (lambda x, y: sum(x**k for k in range(10**9)), "1,000 characters"),
    ],
)
def test_what_cannot_be_a_formula_is_refused(function, message):
    with pytest.raises(BadInput, match=message):
        surface(function)
