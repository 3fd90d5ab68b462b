"""The built-in surfaces, in the order of the menu."""

import math
import types
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.landscape.model_surface import SAMPLES, ModelSurface
from ravine.core.landscape.surface_base import Surface
from ravine.core.settings.parameters import Number
from ravine.core.symbolic.expression import Term

ORIGIN = ((0.0, 0.0),)


def _rates(**by_optimizer: float) -> Mapping[str, float]:
    return types.MappingProxyType(by_optimizer)


def _camera(azimuth: float, elevation: float) -> Mapping[str, float]:
    return types.MappingProxyType({"azimuth": float(azimuth), "elevation": float(elevation)})


class Ravine(Surface, name="ravine"):
    """A valley 20 times steeper across than along: the classic test."""

    formula = "x²/20 + y²"
    bounds, start, steps = (-10, 10, -5, 5), (-7, 2), 30
    camera = _camera(-18, 44)
    known_minima = ORIGIN
    rates = _rates(SGD=0.95, Momentum=0.1, AdaGrad=1.5, Adam=0.3)


@dataclass(frozen=True)
class Quadratic(Surface, name="quadratic"):
    """A bowl that you stretch and turn."""

    condition: Annotated[
        float,
        Number(
            "The condition number: the steep direction's curvature over the flat one's.",
            1,
            1e12,
            slider=(1, 1000),
            log=True,
        ),
    ] = 10.0
    rotation: Annotated[
        float, Number("Turns the valley anticlockwise, in degrees.", -360, 360, slider=(-90, 90))
    ] = 0.0
    bounds, start, steps = (-10, 10, -5, 5), (-4.3, 2.1), 80  # in view at any rotation
    camera = _camera(18, 42)
    known_minima = ORIGIN
    rates = _rates(SGD=0.85, Momentum=0.05, AdaGrad=1.0, Adam=0.2)

    def loss(self, x: Term, y: Term) -> Term:
        cos, sin = math.cos(math.radians(self.rotation)), math.sin(math.radians(self.rotation))
        along, across = x * cos + y * sin, y * cos - x * sin
        return along**2 / self.condition + across**2


class Rosenbrock(Surface, name="rosenbrock"):
    """A curved valley that is easy to find and hard to follow."""

    formula = "(1 − x)² + 100(y − x²)²"
    bounds, start, steps = (-2.2, 2.2, -0.5, 1.9), (-1.4, 1.1), 1000
    camera = _camera(-10, 44)
    known_minima = ((1.0, 1.0),)
    # Trials of this many steps would keep the window waiting.
    rates = _rates(
        SGD=0.0015, Momentum=0.001, Nesterov=0.0007, AdaGrad=0.5, RMSProp=0.01, Adam=0.3,
        AdamW=0.3, AMSGrad=0.3, Adamax=0.5, NAdam=0.05, RAdam=0.001, Adadelta=0.7, Rprop=0.01,
        Lion=0.005, AdaBelief=0.1, Yogi=0.3, Newton=0.5,
    )  # fmt: skip


class Beale(Surface, name="beale"):
    """A flat floor between steep walls, with a valley that leads the wrong way."""

    formula = "(1.5 − x + xy)² + (2.25 − x + xy²)² + (2.625 − x + xy³)²"
    bounds, start, steps = (-3.5, 4.5, -2, 2), (-1, -1.4), 300
    camera = _camera(-18, 46)
    known_minima = ((3.0, 0.5),)
    rates = _rates(SGD=0.015, Momentum=0.002, AdaGrad=1.0, Adam=0.2, Newton=0.3)


class Booth(Surface, name="booth"):
    """A bowl whose valley runs at 45°, where scaling each axis does not help."""

    formula = "(x + 2y − 7)² + (2x + y − 5)²"
    bounds, start, steps = (-11, 11, -4, 8), (-8, 1), 80
    camera = _camera(-14, 44)
    known_minima = ((1.0, 3.0),)


class Himmelblau(Surface, name="himmelblau"):
    """Four equally deep minima: the start decides which one a run finds."""

    formula = "(x² + y − 11)² + (x + y² − 7)²"
    bounds, start = (-7, 7, -4.5, 4.5), (0.1, -3.9)
    camera = _camera(-10, 46)
    known_minima = (
        (3.0, 2.0),
        (-2.805118086953, 3.131312518251),
        (-3.779310253378, -3.283185991286),
        (3.584428340330, -1.848126526964),
    )
    rates = _rates(SGD=0.003, Momentum=0.001, AdaGrad=0.3, Adam=0.15, Newton=1.0)


class Camel(Surface, name="camel"):
    """The six-hump camel: two deep minima, and four shallow ones to get stuck in."""

    formula = "(4 − 2.1x² + x⁴/3)x² + xy + (4y² − 4)y²"
    bounds, start = (-2.4, 2.4, -1.2, 1.2), (-2.1, -0.3)
    camera = _camera(-10, 46)
    known_minima = ((0.089842013100, -0.712656403021), (-0.089842013100, 0.712656403021))
    rates = _rates(SGD=0.03, Newton=1.0)


class GoldsteinPrice(Surface, name="goldstein-price"):
    """Values that span six orders of magnitude, so no one lr suits everywhere."""

    formula = (
        "(1 + (x + y + 1)²(19 − 14x + 3x² − 14y + 6xy + 3y²))"
        "(30 + (2x − 3y)²(18 − 32x + 12x² + 48y − 36xy + 27y²))"
    )
    bounds, start, steps = (-2, 2, -1.7, 0.8), (0.8, -1.3), 200
    camera = _camera(-8, 50)
    known_minima = ((0.0, -1.0),)
    rates = _rates(SGD=2e-5, Momentum=3e-6, AdaGrad=0.7, Adam=0.07, Newton=1.0)


class StyblinskiTang(Surface, name="styblinski-tang"):
    """Four wells of different depths."""

    formula = "(x⁴ − 16x² + 5x + y⁴ − 16y² + 5y)/2"
    bounds, start = (-7, 7, -4.5, 4.5), (4.5, 3.6)
    camera = _camera(10, 47)
    known_minima = ((-2.903534027771, -2.903534027771),)


class Rastrigin(Surface, name="rastrigin"):
    """A bowl with many local minima."""

    formula = "20 + x² − 10cos(2πx) + y² − 10cos(2πy)"
    bounds, start = (-4, 4, -2.2, 2.2), (-3.4, 1.3)
    camera = _camera(-8, 54)
    known_minima = ORIGIN


class Ackley(Surface, name="ackley"):
    """A rippled funnel with a sharp tip."""

    formula = "20 + e − 20exp(−0.2√((x² + y²)/2)) − exp((cos(2πx) + cos(2πy))/2)"
    bounds, start = (-4, 4, -2.2, 2.2), (-2.6, 1.55)
    camera = _camera(-10, 42)
    known_minima = ORIGIN


class Saddle(Surface, name="saddle"):
    """The centre is flat but is not a minimum. Which optimizer leaves it first?"""

    formula = "x² − y²"
    bounds, start, steps = (-4, 4, -2, 2), (-3, 0.01), 60
    camera = _camera(26, 30)
    known_minima = ()


class MonkeySaddle(Surface, name="monkey-saddle"):
    """A saddle so flat that even its curvature vanishes."""

    formula = "x³ − 3xy²"
    bounds, start, steps = (-3, 3, -1.5, 1.5), (2, 0.002), 60
    camera = _camera(-32, 30)
    known_minima = ()


class TwoWells(Surface, name="two-wells"):
    """A sharp, deep well beside a wide, shallow one."""

    formula = "2 + (x² + y²)/50 − 1.8exp(−4((x + 2)² + y²)) − exp(−((x − 2)² + y²)/6)"
    bounds, start, steps = (-5, 5, -2.5, 2.5), (-2.6, -2), 150
    camera = _camera(-10, 30)
    rates = _rates(Newton=0.1)


class Plateau(Surface, name="plateau"):
    """A long flat region before a drop. Steps that scale with the gradient are tiny there."""

    formula = "1 − tanh(x) + (x − 3)²/400 + y²/4"
    bounds, start, steps = (-9, 9, -4, 4), (-8, 2), 150
    camera = _camera(16, 40)
    rates = _rates(SGD=0.5, Momentum=0.15, Adam=0.15, Newton=1.0)


class Abs(Surface, name="abs"):
    """A pyramid whose gradient never gets smaller, so a fixed lr never converges."""

    formula = "|x| + |y|"
    bounds, start, steps = (-6, 6, -3, 3), (-4.5, 2), 60
    camera = _camera(-14, 36)
    known_minima = ORIGIN


class LineFit(ModelSurface, name="line-fit"):
    """The mean squared error of a line with slope x and intercept y, seen in batches."""

    bounds, start = (-4, 6, -3.5, 2), (-3, 1.2)
    camera = _camera(16, 38)

    def samples(self) -> tuple[Array, Array]:
        rng = np.random.default_rng(3)
        inputs = rng.uniform(-1, 2, SAMPLES)
        return inputs, 1.5 * inputs - 1 + rng.normal(0, 0.6, SAMPLES)

    def sample_loss(self, output: Term, target: Term | float) -> Term:
        return (output - target) ** 2


class Logistic(ModelSurface, name="logistic"):
    """The cross-entropy of a sigmoid with slope x and intercept y, seen in batches."""

    bounds, start = (-4, 7, -4, 2.5), (-3, 1.5)
    camera = _camera(-16, 38)

    def samples(self) -> tuple[Array, Array]:
        labels = np.arange(SAMPLES) % 2
        return np.random.default_rng(1).normal(1.6 * labels - 0.3, 1), labels

    def sample_loss(self, output: Term, target: Term | float) -> Term:
        return (output * (1 - 2 * target)).apply("softplus")

    def predict(self, output: Array) -> Array:
        prediction: Array = (1 + np.tanh(output / 2)) / 2
        return prediction
