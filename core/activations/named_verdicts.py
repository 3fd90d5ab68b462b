"""Judges a user's model layer by layer, so that the verdict can name the first one that fails.

The symptoms are those of our own networks. Some limits are wider, because a real model also has
pooling, embeddings and trained weights. See test_planted_bugs.py.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ravine.core.activations.propagation import LayerStatistics
from ravine.core.activations.verdicts import (
    SATURATION,
    Diagnosis,
    Health,
    Symptom,
    Verdict,
    grade,
)

# A measure is borderline above its first limit, and failing above its second.
GROWING = 6, 25  # the factor since the first layer
SHRINKING = 30, 200
JUMP = 10, math.inf  # from one residual block with a norm to the next, which a model can survive
LARGENESS = 4, 25  # the root mean square
SMALLNESS = 100, 1000  # 1 / the root mean square
LARGENESS_BEFORE_NORM = 100, 1000  # a norm takes the scale away, so only an extreme one matters
SMALLNESS_BEFORE_NORM = 1000, 100_000
LARGENESS_IN_BLOCK = 300, 3000
GRADIENT_GROWING = 30, 300  # the factor since the last layer
GRADIENT_SHRINKING = 300, 3000
DEATH = 0.65, 0.85
NEARLY_ALL = 0.95, 0.98  # dead units inside a block, where trained models are sparse
SHARPNESS = 0.55, 0.75
UNSCALED_SHARPNESS = 0.15, 0.3
NORM_ALLOWANCE = 3  # blocks with norms grow only like √depth, so they may get this much larger
MIN_TRIALS = 8  # with fewer values for each unit, a live unit can look dead


@dataclass(frozen=True, eq=False)
class NamedLayer:
    """One call of a module: its statistics, and its place in the model."""

    statistics: LayerStatistics
    is_main: bool  # one of the outermost layers, which the signal passes in turn
    has_free_scale: bool  # it is a norm or an embedding, or a norm reads it
    has_norm: bool  # somewhere inside it
    is_reached: bool  # a gradient arrives at its output
    is_trainable: bool
    trials: int = 0  # the number of values of each unit from which `dead` was measured
    sharpness: float = 0.0  # of its attention: 0 if all keys weigh the same, 1 if one has it all
    is_unscaled: bool = False  # its attention does not divide the scores by √d
    is_identical: bool = False  # all its units compute the same
    sets_scale: bool = False  # it is a norm or an embedding, or ends in one
    is_zero_head: bool = False  # it is the last main layer that has weights, and those are 0


@dataclass(frozen=True)
class _Check:
    place: int  # in the order of travel
    layer: str
    symptom: Symptom
    health: Health
    value: float = 0.0


def judge_named(layers: Sequence[NamedLayer], unregistered: str = "") -> Verdict:
    """`layers` are in the order in which their calls end, so a block follows its parts.

    `unregistered` names a module that uses weights which the model does not list.
    """
    main = [layer.statistics for layer in layers if layer.is_main]
    forward = list(_forward_checks(layers))
    # After an overflow no gradient means anything, so no other layer is to blame for them.
    overflow = [check for check in forward if check.symptom is Symptom.OVERFLOW]
    backward = overflow or list(_backward_checks(layers))
    if unregistered:
        backward = [_Check(0, unregistered, Symptom.UNREGISTERED, Health.FAILING)]
    return Verdict(
        _first_of_the_worst(forward, [layer.output.std for layer in main]),
        _first_of_the_worst(backward, [x.gradient.std for x in main if x.gradient.count]),
    )


def _first_of_the_worst(checks: Sequence[_Check], stds: Sequence[float]) -> Diagnosis:
    """Of the symptoms that get worst, the one that begins first, at the layer where it begins."""
    span = min(stds, default=0.0), max(stds, default=0.0)
    health = max((check.health for check in checks), default=Health.HEALTHY)
    if health is Health.HEALTHY:
        return Diagnosis(health, Symptom.STEADY, 0.0, span)
    worst = {check.symptom for check in checks if check.health is health}
    first = min((c for c in checks if c.health and c.symptom in worst), key=lambda c: c.place)
    return Diagnosis(health, first.symptom, first.value, span, first.layer)


def _forward_checks(layers: Sequence[NamedLayer]) -> Iterator[_Check]:
    last = max((i for i, layer in enumerate(layers) if layer.is_main), default=0)
    first_size, usual_size, stream_size = 0.0, 1.0, 0.0
    for place, layer in enumerate(layers):
        found, size = layer.statistics, layer.statistics.output.size
        if found.output.overflowed:
            yield _Check(place, found.name, Symptom.OVERFLOW, Health.FAILING)
            return
        measures = list(_unit_checks(layer, is_last=place >= last))
        if layer.is_main:  # a block that outweighs all before it hides them from every later norm
            before, stream_size = stream_size, size * (layer.has_norm and not layer.sets_scale)
            if before:
                measures.append((Symptom.LARGE, grade(stream_size / before, JUMP), size))
        # A branch or a head may start at zero on purpose.
        if not layer.is_main or place == last or layer.is_zero_head:
            limits = LARGENESS_BEFORE_NORM if layer.is_main else LARGENESS_IN_BLOCK
            measures.append((Symptom.LARGE, grade(found.output.std, limits), size))
        elif layer.has_free_scale:
            usual_size = max(size, 1)  # a trained norm sets the scale of what follows it
            small = grade(1 / size, SMALLNESS_BEFORE_NORM) if size else Health.HEALTHY
            large = grade(size, LARGENESS_BEFORE_NORM)
            measures += [(Symptom.LARGE, large, size), (Symptom.SMALL, small, size)]
        elif size:
            first_size = first_size or size
            grown = size / NORM_ALLOWANCE if layer.has_norm else size
            large = max(grade(grown / usual_size, LARGENESS), grade(grown / first_size, GROWING))
            small = max(grade(1 / size, SMALLNESS), grade(first_size / size, SHRINKING))
            measures += [(Symptom.LARGE, large, size), (Symptom.SMALL, small, size)]
        else:
            measures.append((Symptom.ZERO, Health.FAILING, 0.0))
        yield from (_Check(place, found.name, *measure) for measure in measures)


def _unit_checks(layer: NamedLayer, is_last: bool) -> Iterator[tuple[Symptom, Health, float]]:
    found = layer.statistics
    if layer.is_identical:
        yield Symptom.IDENTICAL, Health.FAILING, 0.0
    if layer.trials >= MIN_TRIALS:
        is_clear = layer.is_main and layer.trials >= 2 * MIN_TRIALS
        yield Symptom.DEAD, grade(found.dead, DEATH if is_clear else NEARLY_ALL), found.dead
    if not is_last:  # the last layer may give probabilities, and a confident model saturates them
        yield Symptom.SATURATED, grade(found.saturated, SATURATION), found.saturated
    if layer.is_unscaled:
        yield Symptom.UNSCALED, grade(layer.sharpness, UNSCALED_SHARPNESS), layer.sharpness
    else:
        yield Symptom.SHARP, grade(layer.sharpness, SHARPNESS), layer.sharpness


def _backward_checks(layers: Sequence[NamedLayer]) -> Iterator[_Check]:
    main = [layer for layer in layers if layer.is_main]
    head = next((layer for layer in main if layer.is_zero_head), None)
    last_effect = 0.0
    for place, layer in enumerate(reversed(layers)):
        found = layer.statistics
        if not layer.is_reached:
            if layer.is_trainable:
                yield _Check(place, found.name, Symptom.DETACHED, Health.FAILING)
        elif found.gradient.overflowed:
            yield _Check(place, found.name, Symptom.OVERFLOW, Health.FAILING)
        elif layer.is_main and not found.gradient.size:
            # A head that starts at zero stops the gradient only until its first update.
            if head and found.output.size:
                yield _Check(place, head.statistics.name, Symptom.ZERO_HEAD, Health.BORDERLINE)
            else:
                yield _Check(place, found.name, Symptom.ZERO, Health.FAILING)
        elif layer.is_main and layer is not main[-1] and (effect := _effect(found)):
            last_effect = last_effect or effect
            factor = effect / last_effect
            if factor > 1:
                health = grade(factor, GRADIENT_GROWING)
                yield _Check(place, found.name, Symptom.HAS_GROWN, health, factor)
            else:
                health = grade(1 / factor, GRADIENT_SHRINKING)
                yield _Check(place, found.name, Symptom.HAS_SHRUNK, health, 1 / factor)


def _effect(layer: LayerStatistics) -> float:
    """The length of the gradient times the size of the values.

    Unlike the gradient's std, it does not depend on a layer's width, or on a scale that a norm
    takes away later.
    """
    return layer.gradient.size * math.sqrt(layer.gradient.count) * layer.output.size
