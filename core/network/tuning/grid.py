"""Which learning rates a run tries: a log grid, which then extends or is refined."""

import math
from collections.abc import Mapping
from itertools import pairwise

from ravine.core.base.notation import round_to_digits

# A rate is named by its place on a log scale: place p is 10^(p / DECADE).
DECADE = 8
FIRST_GRID = tuple(DECADE * power for power in (-2, -3, -1, -4, 0))
ROUNDS, RATES_PER_ROUND = 5, 2
RATES = len(FIRST_GRID) + ROUNDS * RATES_PER_ROUND
TIE = 1.02  # an end of the grid whose loss is within this factor of the best may be a plateau


def rate_at(place: int) -> float:
    """It is rounded before it is tried, so that a figure prints exactly what was trained."""
    return round_to_digits(10 ** (place / DECADE), 3)


def best_place(losses: Mapping[int, float]) -> int | None:
    """Of equal losses, the lowest rate wins. A rate without a score has an infinite loss."""
    scored = [place for place in sorted(losses) if math.isfinite(losses[place])]
    return min(scored, key=losses.__getitem__, default=None)


def next_places(losses: Mapping[int, float], *, solved: bool = False) -> tuple[int, ...]:
    """The rates of the next round, given the loss of each rate so far. Empty after the last.

    If `solved`, no loss can beat the best, so higher rates serve only to show the curve.
    """
    if not losses:
        return FIRST_GRID
    if len(losses) >= RATES:
        return ()
    places, best = sorted(losses), best_place(losses)
    low, high = places[0], places[-1]
    if best is None:
        return low - 2 * DECADE, low - 4 * DECADE
    gaps = [(left, right) for left, right in pairwise(places) if right - left > 1]
    # Loss usually falls and then rises, so an end is open if it is as good as the best.
    opens_down, opens_up = (losses[end] <= TIE * losses[best] for end in (low, high))
    opens_up = opens_up and not (solved and high >= best + 2 * DECADE)
    if opens_down and opens_up:
        return low - 2 * DECADE, high + 2 * DECADE
    if opens_down:
        return low - DECADE, low - 2 * DECADE
    if opens_up:
        return high + DECADE, high + 2 * DECADE

    def priority(gap: tuple[int, int]) -> tuple[bool, float]:
        """The gaps beside the best come first. Then wide ones near it fill in the curve."""
        left, right = gap
        return best not in gap, (abs((left + right) / 2 - best) + DECADE) / (right - left)

    return tuple(sum(gap) // 2 for gap in sorted(gaps, key=priority)[:RATES_PER_ROUND])
