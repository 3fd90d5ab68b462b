"""The names and the scores beside a plot, each at the height of its curve."""

from collections.abc import Sequence
from dataclasses import dataclass

from PyQt6.QtCore import QRectF

from ravine.app.drawing.geometry import spread_apart
from ravine.app.drawing.painter import Look, Painter
from ravine.app.drawing.text import one_line
from ravine.app.drawing.theme import NORMAL, SMALL, faded, text_width
from ravine.core.network.training.results import counted_endings
from ravine.core.network.training.seeds import TrainedRun
from ravine.core.settings.colour import RunColour

LINE = 13.5
INDENT, GAP = 13, 5  # from the plot to a label, and from its name to its value
MARKER = 11  # in print, where colour cannot tie a label to its run


@dataclass(frozen=True)
class EndLabel:
    x: float  # where the curve ends
    y: float
    colour: RunColour
    name: str
    value: str


def labels_width(learners: Sequence[TrainedRun], look: Look, *, names: bool, values: bool) -> float:
    """The room that the labels need at any step."""
    widths = [0.0]
    for trained_run in learners:
        words = ["100.0%" * values, counted_endings(trained_run, brief=True)]
        value = max(text_width(word, SMALL) for word in words)
        name = text_width(one_line(trained_run.label), NORMAL, True) + GAP
        widths.append(INDENT + MARKER * look.printed + names * name + value)
    return max(widths)


def paint_end_labels(painter: Painter, plot: QRectF, room: float, labels: list[EndLabel]) -> None:
    """Labels that would overlap move apart, and a thin line leads to each from its curve."""
    labels = sorted(labels, key=lambda label: label.y)
    heights = spread_apart([label.y for label in labels], LINE, plot.top(), plot.bottom() - 2)
    for y, label in zip(heights, labels, strict=True):
        x, ink = plot.right() + INDENT, painter.theme.run(label.colour)
        if abs(y - label.y) > 3 and label.x > plot.right() - 1:
            painter.segment(label.x + 3, label.y, x - 2, y, faded(ink, 0.6), 0.8)
        if painter.look.printed and (label.name or label.value):
            painter.run_marker(x + 3, y, label.colour, 4)
            x += MARKER
        if label.name:
            x += painter.text(x, y, label.name, ink, bold=True) + GAP
        colour, left = painter.theme.muted if label.name else ink, plot.right() + room - x
        painter.text(x, y + 0.4, (label.value, ""), colour, size=SMALL, room=left)
