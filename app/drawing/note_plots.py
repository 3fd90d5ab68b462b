"""What a note can point at on the plots of any figure, and where such a figure has room for it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor, QFontMetricsF, QImage, QPainter

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.free_space import FreeSpace
from ravine.app.drawing.geometry import inside, pixels_of
from ravine.app.drawing.look import Look
from ravine.app.drawing.notes import REACH, PlacedNote, note_text, place_note
from ravine.app.drawing.painter import Painter
from ravine.core.base.notation import round_to_digits
from ravine.core.elementwise import Array
from ravine.core.scene.notes import PlotNote

MARGIN_WIDTH = 124  # of the notes' own column, which a page that is at least WIDE can spare
WIDE = 800
INK = 40  # a pixel that differs from the paper by less is a grid line or a plot's background
UNIT = Scale(0, 1)

Target = tuple[int, int, Array]  # a note's index, the position at which it appears, and its point


@dataclass(frozen=True)
class Marks:
    """Where a run's steps, or a row's layers, are drawn."""

    counts: Array
    points: Array
    positions: Array  # of playback, at which they appear


@dataclass(frozen=True)
class NotePlot:
    name: str
    axes: Axes
    runs: Mapping[int, Marks] = field(default_factory=dict)  # these two are by number, from 1
    rows: Mapping[int, Marks] = field(default_factory=dict)
    reach: float = REACH  # a new note this near to a mark points at it
    cell_at: Callable[[float, float], tuple[int, int]] | None = None  # a grid's row and layer
    reserved: QRectF = field(default_factory=QRectF)  # text moves there during playback

    def find(self, note: PlotNote) -> tuple[int, Array] | None:
        """When a note appears, and where it points. None if this plot does not show that."""
        if note.panel not in ("", self.name):
            return None
        if note.at:
            position, point = 0, self.axes.place(*note.at)
        else:
            marks = self.rows.get(note.row) if note.row else self.runs.get(note.run or 0)
            if marks is None or not len(marks.counts):
                return None
            wanted = note.layer if note.row else note.step
            count = marks.counts[-1] if wanted is None else wanted
            if count > marks.counts[-1] or (note.row and count not in marks.counts):
                return None
            index = abs(marks.counts - count).argmin()  # a curve may have only some of the steps
            position, point = math.ceil(marks.positions[index]), marks.points[index]
        return (position, point) if inside(point, self.axes.rect.adjusted(-1, -1, 1, 1)) else None

    def new_note(self, view: str, x: float, y: float, position: float) -> PlotNote:
        """A note for the mark that is drawn at this point of the page, or else for the point."""
        if self.cell_at:
            row, layer = self.cell_at(x, y)
            return PlotNote(view=view, row=row, layer=layer)
        near = [
            (distances.min(), {line: number, count: int(marks.counts[distances.argmin()])})
            for line, count, lines in (("run", "step", self.runs), ("row", "layer", self.rows))
            for number, marks in lines.items()
            if len(marks.counts)
            for away in [np.nan_to_num(np.hypot(*(marks.points - (x, y)).T), nan=np.inf)]
            for distances in [np.where(marks.positions <= position, away, np.inf)]
        ]
        distance, keys = min(near, key=lambda pair: pair[0], default=(math.inf, {}))
        at = [round_to_digits(value, 6) for value in self.axes.data_at(x, y)]
        target = keys if distance < self.reach else {"at": at}
        return PlotNote.read({"view": view, "panel": self.name, **target})


def targets_of(notes: Sequence[PlotNote], plots: Sequence[NotePlot]) -> list[Target]:
    """The notes that the user has placed come first, so that the others avoid them."""
    targets = []
    for index, note in sorted(enumerate(notes), key=lambda pair: not pair[1].offset):
        if found := next(filter(None, (plot.find(note) for plot in plots)), None):
            targets.append((index, *found))
    return targets


def with_margin(rect: QRectF, notes: Sequence[PlotNote], *, beside: bool) -> tuple[QRectF, QRectF]:
    """Split a figure's room into what it keeps and a margin for notes, beside it or above it."""
    if beside and rect.width() >= WIDE:
        kept = rect.adjusted(0, 0, -MARGIN_WIDTH, 0)
        return kept, rect.adjusted(kept.width(), 0, 0, 0)
    height = sum(note_text(note, rect.width(), one_line=True)[2][1] + 6 for note in notes)
    kept = rect.adjusted(0, min(height, rect.height() / 4), 0, 0)
    return kept, rect.adjusted(0, 0, 0, -kept.height())


def place_notes(
    space: FreeSpace, notes: Sequence[PlotNote], targets: Sequence[Target], rect: QRectF
) -> list[PlacedNote]:
    """Notes go within `space`, but the user may drag them anywhere within `rect`."""
    placed = [place_note(space, notes[target[0]], *target, rect) for target in targets]
    return sorted(placed, key=lambda note: note.index)


def drawn_space(paint: Callable[[Painter], None], look: Look, rect: QRectF) -> FreeSpace:
    """Paint a figure once more, to learn which parts of it hold data or text."""
    page = QRectF(QPointF(), rect.bottomRight() + QPointF(8, 8))
    image = QImage(page.size().toSize(), QImage.Format.Format_RGB32)
    with QPainter(image) as qt_painter:
        finder = _TextFinder(qt_painter, look, page, 1.0)
        paint(finder)
    channels = pixels_of(image).view(np.uint8).reshape(image.height(), -1, 4)[..., :3]
    paper = np.array(QColor(look.theme.paper).getRgb()[2::-1], np.int16)
    space = FreeSpace(rect)
    space.take_points(np.argwhere((abs(channels - paper) > INK).any(axis=2))[:, ::-1])
    for box in finder.boxes:
        space.take_box(box)
    return space


class _TextFinder(Painter):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.boxes: list[QRectF] = []

    def write(self, start: QPointF, text: str) -> None:
        box = QFontMetricsF(self.qt.font()).tightBoundingRect(text).translated(start)
        self.boxes.append(self.qt.transform().mapRect(box))
