"""One line that says what a network's layers show, worked out from their numbers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ravine.core.notation import format_number
from ravine.core.untrained.propagation import Profile

STEEP = 1.25  # a factor per layer that counts as a trend, once it has added up to 2
FAR = 1000.0  # a factor that counts however slowly it is reached


@dataclass(frozen=True)
class Verdict:
    word: str
    reason: str

    @property
    def healthy(self) -> bool:
        return self.word == "healthy"

    def __str__(self) -> str:
        return f"{self.word}: {self.reason}"


IDENTICAL = Verdict("identical units", "every unit of a layer computes the same thing")


def judge_activations(profile: Profile) -> Verdict:
    layers = profile.layers
    stds = [layer.output.std for layer in layers]
    last = layers[-1]
    if profile.identical:
        return IDENTICAL
    if math.inf in stds:
        return Verdict("exploding", f"the values overflow at layer {stds.index(math.inf) + 1}")
    if (saturated := sum(layer.saturated for layer in layers) / len(layers)) > 0.4:
        return Verdict(
            "saturated", f"{saturated:.0%} of values sit at a limit, where the slope is 0"
        )
    if last.output.std < 0.1 * abs(last.output.mean):
        mean, std = format_number(last.output.mean, 2), format_number(last.output.std, 2)
        return Verdict("collapsed", f"every unit says {mean} ± {std}, whatever the input")
    if trend := _trend(stds, "the std", "a layer"):
        return trend
    if last.dead > 0.6:
        return Verdict("dead", f"{last.dead:.0%} of the last layer's units never fire")
    if profile.response < 1e-5:
        return Verdict("collapsed", "the units differ, but every input gives the same output")
    return Verdict("healthy", f"the std stays {_between(stds)}")


def judge_gradients(profile: Profile) -> Verdict:
    stds = [layer.gradient.std for layer in reversed(profile.layers) if layer.gradient]
    forward = judge_activations(profile)
    if profile.identical:
        return IDENTICAL
    if math.inf in stds:
        return Verdict("exploding", "the gradient overflows")
    if trend := _trend(stds, "the gradient", "a layer on its way back"):
        return trend
    if forward.word == "saturated":
        return Verdict("saturated", "most units pass almost nothing back, and a few carry it all")
    return Verdict("healthy", f"the gradient's std stays {_between(stds)}")


def _trend(stds: Sequence[float], what: str, where: str) -> Verdict | None:
    """Vanishing or exploding, if the stds in the order of travel are either."""
    first, last = stds[0], stds[-1]
    if last == 0:
        return Verdict("vanishing", f"{what} ends at exactly 0")
    total = math.log(last) - math.log(first) if first else 0.0
    each = total / max(1, len(stds) - 1)
    if abs(total) > math.log(FAR) or (abs(each) > math.log(STEEP) and abs(total) > math.log(2)):
        word, verb = ("exploding", "grows") if total > 0 else ("vanishing", "shrinks")
        factor = math.exp(min(abs(each), 700))
        return Verdict(
            word, f"{what} {verb} {format_number(factor, 2 if factor > 2 else 3)}× {where}"
        )
    if min(stds) > FAR or max(stds) < 1 / FAR:
        return Verdict(
            "exploding" if last > 1 else "vanishing", f"{what} is {format_number(last, 2)}"
        )
    return None


def _between(stds: Sequence[float]) -> str:
    low, high = format_number(min(stds), 2), format_number(max(stds), 2)
    return f"at {low}" if low == high else f"between {low} and {high}"
