"""Rows of data as dots, each in the colour of its class."""

from collections.abc import Callable

import numpy as np
from PyQt6.QtGui import QColor

from ravine.app.drawing.colour_maps import diverging
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import Colour, Theme
from ravine.core.elementwise import Array

TURNS = 16
SHADES = 9  # for a number to predict


def shades_of(targets: Array, span: Array) -> Array:
    """The group of each number to predict, from 0 for the lowest of `span` to `SHADES` − 1."""
    low, high = float(span.min()), float(span.max())
    groups: Array = ((targets.astype(float) - low) / (high - low or 1) * (SHADES - 1)).round()
    return groups


def group_colour(theme: Theme, has_classes: bool, group: int) -> QColor:
    if has_classes:
        return QColor(theme.of_class(group))
    return diverging(theme, theme.rule).at(2 * group / (SHADES - 1) - 1)


def paint_dots(
    painter: Painter, points: Array, groups: Array, colour: Callable[[int], Colour], radius: float
) -> None:
    """The groups take turns, so that the last one does not hide the others where they mix."""
    members = [(colour(int(group)), points[groups == group]) for group in np.unique(groups)]
    for turn in range(TURNS):
        for ink, group_points in members:
            if turn < len(group_points):
                painter.dots(group_points[turn::TURNS], ink, radius)
