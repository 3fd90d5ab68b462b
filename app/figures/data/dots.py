"""Rows of data as dots, each in the colour of its class."""

from collections.abc import Callable

import numpy as np

from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import Colour
from ravine.core.elementwise import Array

TURNS = 16


def paint_dots(
    painter: Painter, points: Array, groups: Array, colour: Callable[[int], Colour], radius: float
) -> None:
    """The groups take turns, so that the last one does not hide the others where they mix."""
    members = [(colour(int(group)), points[groups == group]) for group in np.unique(groups)]
    for turn in range(TURNS):
        for group_colour, group_points in members:
            if turn < len(group_points):
                painter.dots(group_points[turn::TURNS], group_colour, radius)
