"""Names that stand beside their lines, in place of a legend."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PyQt6.QtCore import QRectF, QSizeF

from ravine.app.drawing.free_space import FreeSpace, box_at, boxes_around, nearest_on_box
from ravine.app.drawing.geometry import inside
from ravine.app.drawing.legend import USUAL_ENDING, LegendEntry
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.text import one_line
from ravine.app.drawing.theme import LARGE, SMALL, text_width
from ravine.core.base.language import tr
from ravine.core.elementwise import Array

MAX_LABELS = 8
MAX_AREA = 0.1  # of a plot, that its labels may take
NAME_HEIGHT, DETAIL_HEIGHT = 15, 13
GAPS = (5, 18, 42)  # from a line to its label; beyond the first, a leader joins them
ANCHORS = 24  # the number of places that are tried along a line
NEAR = 14  # another line within this distance makes a label ambiguous


@dataclass(frozen=True, eq=False)
class LineLabel:
    entry: LegendEntry
    centre: Array
    size: Array
    anchor: Array  # the point of the line that it names
    crowded: bool = False  # another line is near that point

    @cached_property
    def box(self) -> QRectF:
        return box_at(self.centre, self.size)

    def paint_leader(self, painter: Painter) -> None:
        x, y = self.anchor.tolist()
        start = _nearest_in(self.box, x, y)
        if math.dist(start, (x, y)) > GAPS[0] + 3 or self.crowded or painter.look.printed:
            painter.segment(*start, x, y, painter.theme.run(self.entry.colour), 0.9)

    def paint(self, painter: Painter) -> None:
        painter.part(self.entry, self.box.adjusted(-4, -8, 4, 8), self._paint_text)

    def _paint_text(self, painter: Painter) -> None:
        entry, theme = self.entry, painter.theme
        x, y = float(self.centre[0]), self.box.top() + NAME_HEIGHT / 2
        colour = theme.run(entry.colour)
        painter.text(x, y, entry.label, colour, size=LARGE, bold=True, align="centre", halo=True)
        y += (NAME_HEIGHT - DETAIL_HEIGHT) / 2
        for text, colour in ((entry.settings, theme.ink), (entry.warning, theme.danger)):
            if text:
                y += DETAIL_HEIGHT
                painter.text(x, y, text, colour, size=SMALL, align="centre", halo=True)


def labels_fit(entries: Sequence[LegendEntry], plot: QSizeF) -> bool:
    """Whether a plot has room for these labels. Warnings, which come and go, do not change it."""
    sizes = np.reshape([_size(entry.label, entry.settings) for entry in entries], (-1, 2))
    return bool(
        sizes[:, 0].max(initial=text_width(str(USUAL_ENDING), SMALL)) < 0.6 * plot.width()
        and sizes.prod(axis=1).sum() < MAX_AREA * plot.width() * plot.height()
    )


def place_labels(
    space: FreeSpace, entries: Sequence[LegendEntry], lines: Sequence[Array]
) -> list[LineLabel]:
    """A label for each line, which is given as evenly spaced points. Each takes its place."""
    labels = []
    for index, (given, line) in enumerate(zip(entries, lines, strict=True)):
        entry = given if len(line) or given.warning else replace(given, warning=tr("out of view"))
        size = _size(entry.label, entry.settings, entry.warning)
        if len(line):
            others = np.vstack([np.empty((0, 2)), *lines[:index], *lines[index + 1 :]])
            labels.append(_beside(space, entry, size, line, others))
        else:
            centres = space.everywhere(size)[::-1]  # from the right, away from the y axis
            centre = centres[space.covered(centres, size).argmin()]
            labels.append(LineLabel(entry, centre, size, centre))
        space.take_box(labels[-1].box.adjusted(-3, -1, 3, 1))
    return labels


def held_label(entry: LegendEntry, place: Array, points: Array, plot: QRectF) -> LineLabel:
    """A label that stays at its place while its line moves. It leads to the nearest point."""
    size = _size(entry.label, entry.settings, entry.warning)
    across, down = (size / 2).tolist()
    x, y = _nearest_in(plot.adjusted(across, down, -across, -down), *place.tolist())
    centre, distances = np.array([x, y]), abs(points[:, 0] - x) + abs(points[:, 1] - y)
    if len(points) and not inside(points[distances.argmin()], plot):
        points, distances = (each[inside(points, plot)] for each in (points, distances))
    return LineLabel(entry, centre, size, points[distances.argmin()] if len(points) else centre)


def _nearest_in(box: QRectF, x: float, y: float) -> tuple[float, float]:
    return min(max(x, box.left()), box.right()), min(max(y, box.top()), box.bottom())


def _beside(
    space: FreeSpace, entry: LegendEntry, size: Array, line: Array, others: Array
) -> LineLabel:
    """A label that is near its own line and far from others."""
    anchors = line[np.linspace(0, len(line) - 1, ANCHORS).astype(int)]
    x, y = others[:: 1 + len(others) // 1200].T
    squares = (anchors[:, :1] - x) ** 2 + (anchors[:, 1:] - y) ** 2
    clearance = np.sqrt(squares.min(axis=1, initial=(3 * NEAR) ** 2))
    ambiguity = 0.35 * (NEAR - clearance).clip(0) ** 2 - 0.1 * clearance
    beside = space.moved_inside(boxes_around(anchors, size, GAPS, 8), size).reshape(ANCHORS, -1, 2)
    anywhere = np.resize(space.everywhere(size), (7, ANCHORS, 2)).swapaxes(0, 1)
    centres, anchors = np.hstack([beside, anywhere]), anchors[:, None]
    leaders = nearest_on_box(centres, size, anchors) - anchors
    gaps = np.hypot(leaders[..., 0], leaders[..., 1])
    cost = (
        6 * space.covered(centres.reshape(-1, 2), size + 2).reshape(gaps.shape)
        + 0.3 * gaps
        + 6 * (gaps > GAPS[0] + 3)
        + ambiguity[:, None]
        + np.linspace(0, 9, ANCHORS)[:, None]  # playback reaches an early place sooner
    )
    row, column = np.unravel_index(cost.argmin(), cost.shape)
    return LineLabel(entry, centres[row, column], size, anchors[row, 0], clearance[row] < NEAR)


def _size(name: str, *details: str) -> Array:
    widths = [text_width(one_line(detail), SMALL) for detail in details if detail]
    width = max([text_width(one_line(name), LARGE, True), *widths])
    return np.array([width + 4, NAME_HEIGHT + DETAIL_HEIGHT * len(widths)])
