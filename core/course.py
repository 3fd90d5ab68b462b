"""What an optimizer meets at each step of a run: a gradient, and a factor on its lr."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from ravine.core.elementwise import maximum
from ravine.core.parameters import Number, Seed, check_fields
from ravine.core.schedules import MOST_STEPS, Clip, Schedule, Warmup, lr_factors
from ravine.core.surface_base import Gradient, Surface

Steps = Annotated[
    int,
    Number("How many updates a run makes.", 0, MOST_STEPS, slider=(1, 5000), log=True, whole=True),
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
class Course:
    surface: Surface
    steps: Steps
    schedule: Schedule = "constant"
    warmup: Warmup = 0
    clip: Clip = None
    noise: Noise = 0.0
    seed: Seed = 0

    def __post_init__(self) -> None:
        check_fields(self)

    def stages(self, *, arrays: bool = False) -> Iterator[tuple[int, float, Gradient]]:
        """For each update: t, the factor on lr, and the gradient as the optimizer sees it."""
        gradients = self.surface.gradients(self.steps, self.seed, arrays=arrays)
        if self.noise:
            # Drawn in order, so a longer run starts with the same noise as a shorter one.
            draws = np.random.default_rng(self.seed).normal(0, self.noise, (self.steps, 2))
            gradients = map(_noisy, gradients, *draws.T.tolist())
        if self.clip is not None:
            gradients = map(partial(_clipped, self.clip), gradients)
        factors = lr_factors(self.schedule, self.warmup, self.steps).tolist()
        return zip(itertools.count(1), factors, gradients)


def _noisy(gradient: Gradient, noise_x: float, noise_y: float) -> Callable[..., Any]:
    def noisy(x: Any, y: Any) -> tuple[Any, Any]:
        gx, gy = gradient(x, y)
        return gx + noise_x, gy + noise_y

    return noisy


def _clipped(longest: float, gradient: Gradient) -> Callable[..., Any]:
    def clipped(x: Any, y: Any) -> tuple[Any, Any]:
        gx, gy = gradient(x, y)
        scale = longest / maximum(abs(gx + 1j * gy), longest)  # a length that cannot overflow
        return gx * scale, gy * scale

    return clipped
