"""Judges a network by what it does to the signal (forward) and to the gradient (backward).

The limits come from training real networks: see benchmarks/verdicts.py.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from statistics import fmean

from ravine.core.activations.propagation import Profile


class Health(IntEnum):
    HEALTHY = 0  # plain SGD trains it at a tuned lr
    BORDERLINE = 1  # it may train, or may not
    FAILING = 2  # it seldom trains well


class Symptom(Enum):
    """What was seen. The comments say what a Diagnosis's `value` is."""

    STEADY = auto()
    IDENTICAL = auto()
    OVERFLOW = auto()
    ZERO = auto()
    SHRINKS = auto()  # the factor per layer
    GROWS = auto()  # the factor per layer
    SMALL = auto()  # the std
    LARGE = auto()  # the std
    SATURATED = auto()  # the fraction of values
    DEAD = auto()  # the fraction of a layer's units
    CONSTANT = auto()  # the value that all units are near
    ALIKE = auto()  # the similarity of the outputs for different inputs
    DIVIDED = auto()  # what a norm divides by
    MULTIPLIED = auto()  # 1 / what a norm divides by
    HAS_SHRUNK = auto()  # the factor since the last layer
    HAS_GROWN = auto()  # the factor since the last layer
    SHARP = auto()  # how much attention prefers one key
    UNSCALED = auto()  # the same
    DETACHED = auto()
    UNREGISTERED = auto()
    ZERO_HEAD = auto()


@dataclass(frozen=True)
class Diagnosis:
    """What holds in one direction."""

    health: Health
    symptom: Symptom
    value: float
    stds: tuple[float, float]  # the least and the greatest of any layer
    layer: str = ""  # in a user's model, the first layer that has the symptom


@dataclass(frozen=True)
class Verdict:
    forward: Diagnosis
    backward: Diagnosis

    @property
    def health(self) -> Health:
        return max(self.forward.health, self.backward.health)

    @property
    def layer(self) -> str:
        """The first layer of a user's model that goes wrong. Empty if none does."""
        return (self.forward if self.forward.health is self.health else self.backward).layer


# A measure is borderline above its first limit, and failing above its second.
SHRINKING = 7, 200  # the factor from the first layer to the last
GROWING = 4, 25
SMALLNESS = 15, 1000  # 1 / std
LARGENESS = 4, 100  # std
SATURATION = 0.3, 0.55
DEATH = 0.4, 0.7
CONSTANCY = 10, 10  # |mean| / std
SIMILARITY = 0.92, math.inf
DIVISOR = 12, 100
MULTIPLIER = 30, math.inf
FRAGILE_SIMILARITY = 0.7, math.inf
FRAGILE_DIVISOR = 6, 100
FRAGILE_MULTIPLIER = 6, math.inf
STEEP = 1.3  # a factor per layer above this is borderline once the total factor is above 2

_Check = tuple[Health, Symptom, float]


def judge(profile: Profile) -> Verdict:
    forward = [layer.output.std for layer in profile.layers]
    backward = [layer.gradient.std for layer in reversed(profile.layers)]
    return Verdict(
        _worst(_forward_checks(profile, forward), forward),
        _worst(_backward_checks(profile, backward), backward),
    )


def _worst(checks: Iterable[_Check], stds: Sequence[float]) -> Diagnosis:
    """The first of the checks with the worst health. It stops at a check that fails."""
    worst: _Check = Health.HEALTHY, Symptom.STEADY, 0.0
    for check in checks:
        if check[0] > worst[0]:
            worst = check
        if worst[0] is Health.FAILING:
            break
    return Diagnosis(*worst, (min(stds), max(stds)))


def _forward_checks(profile: Profile, stds: Sequence[float]) -> Iterator[_Check]:
    last = profile.layers[-1]
    if profile.identical:
        yield Health.FAILING, Symptom.IDENTICAL, 0.0
    saturated = fmean(layer.saturated for layer in profile.layers)
    yield grade(saturated, SATURATION), Symptom.SATURATED, saturated
    if mean := last.output.mean:
        constancy = abs(mean) / last.output.std if last.output.std else math.inf
        yield grade(constancy, CONSTANCY), Symptom.CONSTANT, mean
    yield from _size_checks(stds)
    limits = FRAGILE_SIMILARITY if profile.is_fragile else SIMILARITY
    yield grade(profile.similarity, limits), Symptom.ALIKE, profile.similarity
    yield grade(last.dead, DEATH), Symptom.DEAD, last.dead


def _backward_checks(profile: Profile, stds: Sequence[float]) -> Iterator[_Check]:
    yield from _size_checks(stds)
    divisor = max(layer.divisor for layer in profile.layers)
    limits = FRAGILE_DIVISOR if profile.is_fragile else DIVISOR
    yield grade(divisor, limits), Symptom.DIVIDED, divisor
    multiplier = max(1 / layer.divisor for layer in profile.layers)
    upper = FRAGILE_MULTIPLIER if profile.is_fragile else MULTIPLIER
    yield grade(multiplier, upper), Symptom.MULTIPLIED, multiplier


def _size_checks(stds: Sequence[float]) -> Iterator[_Check]:
    """`stds` are in the order of travel."""
    if math.inf in stds:
        yield Health.FAILING, Symptom.OVERFLOW, 0.0
    elif 0 in stds:
        yield Health.FAILING, Symptom.ZERO, 0.0
    else:
        grows = stds[-1] > stds[0]
        low, high = sorted((stds[0], stds[-1]))
        steps = max(1, len(stds) - 1)
        each = high ** (1 / steps) / low ** (1 / steps)
        health = grade(high / low, GROWING if grows else SHRINKING)
        if each > STEEP and high > 2 * low:
            health = max(health, Health.BORDERLINE)
        yield health, Symptom.GROWS if grows else Symptom.SHRINKS, each
        yield grade(1 / min(stds), SMALLNESS), Symptom.SMALL, min(stds)
        yield grade(max(stds), LARGENESS), Symptom.LARGE, max(stds)


def grade(measure: float, limits: tuple[float, float]) -> Health:
    return Health(sum(measure > limit for limit in limits))
