"""What a move of the pointer means on a plot of a surface."""

import math
from functools import partial

from ravine.core.landscape.surface_base import Bounds, Point, Surface


def panned(bounds: Bounds, dx: float, dy: float, growth: float) -> Bounds:
    """The bounds with their centre shifted and their size multiplied."""
    left, right, bottom, top = bounds
    x, y = (left + right) / 2 + dx, (bottom + top) / 2 + dy
    wide, tall = growth * (right - left) / 2, growth * (top - bottom) / 2
    return x - wide, x + wide, y - tall, y + tall


def rounded(point: Point, bounds: Bounds) -> Point:
    """A point, rounded to about the size of a pixel on a plot of these bounds."""
    digits = 3 - math.floor(math.log10(bounds[1] - bounds[0]))
    return round(point[0], digits), round(point[1], digits)


def snapped(f: Surface, point: Point, bounds: Bounds, reach: float) -> Point:
    """A rounded point, moved to a minimum or to an axis that is within `reach`."""
    nearest = min(f.minima, key=partial(math.dist, point), default=None)
    if nearest and math.dist(nearest, point) < reach:
        return nearest
    x, y = (0.0 if abs(value) < reach else value for value in rounded(point, bounds))
    return x, y
