"""A figure draws one result at one size. It holds no model state, and is cheap to make again."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from PyQt6.QtCore import QRectF, QSizeF
from PyQt6.QtGui import QColor

from ravine.app.drawing.free_space import FreeSpace
from ravine.app.drawing.note_plots import (
    NotePlot,
    drawn_space,
    place_notes,
    targets_of,
    with_margin,
)
from ravine.app.drawing.notes import PlacedNote
from ravine.app.drawing.painter import Look, Painter
from ravine.app.drawing.theme import using_font
from ravine.app.drawing.title import Title, margin_of
from ravine.core.base.language import translatable
from ravine.core.landscape.surface_base import Point

Result = TypeVar("Result")


@dataclass(frozen=True)
class Region:
    """A part of a figure that responds to the pointer. The canvas reports it by `name`."""

    name: str
    rect: QRectF
    data_at: Callable[[float, float], Point | None]  # from a point on the page
    drag: Literal["pan", "point", "box", "none"] = "point"
    span: Point = (1.0, 1.0)  # the rect's width and height, in the units that a pan reports
    handle: Point | None = None  # on the page; dragging it is like a "point" drag
    since: int = 0  # before this position of playback, the pointer reaches what is behind it


def note_region(note: PlacedNote) -> Region:
    """A drag of a note reports fractions of its plot."""
    span = note.box.width() / note.plot.width(), note.box.height() / note.plot.height()
    return Region(note.name, note.box, lambda x, y: (x, y), "pan", span, since=note.step)


class Figure(Generic[Result]):
    """A subclass lays itself out in `lay_out`, and paints in `paint_backdrop` and `paint`."""

    unit = translatable("step")  # what playback counts
    length = 0  # the last position of playback
    steps_per_position = 1
    last_step: int | None = None  # set it if the last position has fewer steps
    note_margin: Literal["above", "beside"] | None = None  # for a figure with no free place
    plot_notes: Sequence[PlacedNote] = ()  # `fit` places them

    def __init__(self, result: Result, rect: QRectF, look: Look) -> None:
        self.result = result
        self.rect = rect
        self.look = look
        self.lay_out()

    def lay_out(self) -> None:
        """Work out where things go."""

    def count(self, position: float) -> int:
        """The units that have passed at a position."""
        return min(
            int(position) * self.steps_per_position,
            self.last_step or self.length * self.steps_per_position,
        )

    def position_of(self, count: int) -> int:
        """The last position at which no more than `count` units have passed."""
        return self.length if count >= self.count(self.length) else count // self.steps_per_position

    def backdrop_key(self) -> Hashable:
        """Figures of one class and size with equal keys have the same backdrop."""
        return self

    def paint_backdrop(self, painter: Painter) -> None:
        """Paint what playback never changes. It is painted once and cached."""

    def finished_chunks(self, position: float) -> int:
        """How many chunks of a long history end before this position."""
        return 0

    def paint_chunk(self, painter: Painter, index: int) -> None:
        """Paint one chunk of history. It is cached too, so that a long playback stays smooth."""

    def paint(self, painter: Painter, position: float) -> None:
        """Paint the rest, at a position from 0 to `length`."""

    def regions(self) -> list[Region]:
        return []

    def note_plots(self) -> list[NotePlot]:
        """The plots at which the scene's notes can point."""
        return []

    def explain(self, x: float, y: float, position: float) -> str:
        """Plain text about what is at this point of the page, which is shown as a tooltip."""
        return ""


MakeFigure = Callable[[Any, QRectF, Look], Figure[Any]]


def fit(make: MakeFigure, result: object, page: QSizeF, look: Look) -> Figure[Any]:
    """A figure that fills a page, within margins and below the title."""
    margin = margin_of(look)
    with using_font(look.font):
        top = margin + Title(look, page.width()).height
        width, height = max(page.width() - 2 * margin, 80), max(page.height() - top - margin, 60)
        figure = make(result, QRectF(margin, top, width, height), look)
        return _with_notes(figure, make) if look.plot_notes else figure


def _with_notes(figure: Figure[Any], make: MakeFigure) -> Figure[Any]:
    """Put the notes in free places. If there are none, make the figure again with a margin."""
    rect, look, notes = figure.rect, figure.look, figure.look.plot_notes
    targets = targets_of(notes, figure.note_plots())
    if not targets:
        return figure
    if not figure.note_margin:
        space = FreeSpace(rect)
        if not all(notes[index].offset for index, *_ in targets):
            space = drawn_space(lambda p: paint_whole(p, figure, p.page, figure.length), look, rect)
        for plot in figure.note_plots():
            space.take_box(plot.reserved)
        figure.plot_notes = place_notes(space, notes, targets, rect)
        if not any(note.covers for note in figure.plot_notes):
            return figure
    shown = [notes[index] for index, *_ in targets]
    kept, margin = with_margin(rect, shown, beside=figure.note_margin == "beside")
    figure = make(figure.result, kept, look)
    targets = targets_of(notes, figure.note_plots())
    figure.plot_notes = place_notes(FreeSpace(margin), notes, targets, rect)
    return figure


def paint_whole(painter: Painter, figure: Figure[Any], page: QRectF, position: float) -> None:
    """Paint every layer without a cache, for a vector file."""
    paint_back(painter, figure, page)
    for index in range(figure.finished_chunks(position)):
        figure.paint_chunk(painter, index)
    paint_front(painter, figure, position)


def paint_back(painter: Painter, figure: Figure[Any], page: QRectF) -> None:
    painter.qt.fillRect(page.adjusted(-1, -1, 1, 1), QColor(painter.theme.paper))
    with using_font(figure.look.font):
        Title(figure.look, page.width()).paint(painter)
        figure.paint_backdrop(painter)


def paint_front(painter: Painter, figure: Figure[Any], position: float) -> None:
    with using_font(figure.look.font):
        figure.paint(painter, min(max(position, 0), figure.length))
        notes = [note for note in figure.plot_notes if note.step <= position]
        for note in notes:
            note.paint_arrow(painter)
        for note in notes:
            note.paint_text(painter)
