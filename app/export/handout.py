"""A handout: A4 pages with each scene's figure, text and questions, but not the answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from pathlib import Path

from PyQt6.QtCore import QLineF, QPointF, QRectF, QSize, QSizeF, Qt
from PyQt6.QtGui import QColor, QImage, QPageSize, QPainter, QPen

from ravine.app.drawing.painter import check_characters
from ravine.app.drawing.prose import Paragraph, read_prose
from ravine.app.drawing.theme import LIGHT
from ravine.app.export import stills
from ravine.app.export.animation import Animation
from ravine.app.export.options import Options
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, subtask
from ravine.core.scene import Scene
from ravine.core.scene.file import stamp
from ravine.core.scene.questions import CHOICE_LETTERS, Question

# Lengths are in 1/96 inch.
A4 = QSizeF(794, 1123)
BODY = QRectF(64, 56, 666, 1000)
MAX_FIGURE_HEIGHT = 560
HEADING_SIZE, TEXT_SIZE, FOOTER_SIZE = 24, 14, 11
INDENT, GAP, WRITING_LINE = 26, 14, 28


def write_handout(
    scenes: Sequence[Scene], options: Options, results: Sequence[object], file: Path, report: Report
) -> None:
    """Each scene starts a page. A result that is None is computed."""
    scenes = [scene.without_answers() for scene in scenes]
    first, count = scenes[0], len(scenes)
    reports = [subtask(report, index, count) for index in range(count)]
    animations = map(Animation, scenes, repeat(options), results, reports)
    # A file can carry one scene, so the handout of a folder carries none.
    carried = stamp(first, options.write()) if count == 1 else b""
    title = (first.lesson.translated().heading or first.title) if count == 1 else ""
    writer, buffer = stills.pdf_writer(QPageSize(QPageSize.PageSizeId.A4), title, carried)
    with QPainter(writer) as qt_painter:
        pages = (page for animation in animations for page in _pages(animation))
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            _paint_page(qt_painter, page, number)
    file.write_bytes(buffer.data().data())


def first_page(animation: Animation, room: QSize) -> QImage:
    """A preview of a scene's handout."""
    size = A4.toSize().scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill(QColor(LIGHT.paper))
    with QPainter(image) as qt_painter:
        qt_painter.scale(size.width() / A4.width(), size.height() / A4.height())
        _paint_page(qt_painter, next(_pages(animation)), 1)
    return image


@dataclass
class _Row:
    """A strip of a page, which is never split. This plain one is empty space."""

    height: float

    def paint(self, qt_painter: QPainter) -> None:
        """The strip's top left corner is at (0, 0)."""


@dataclass
class _WritingLine(_Row):
    def paint(self, qt_painter: QPainter) -> None:
        qt_painter.setPen(QPen(QColor(LIGHT.rule), 0.8))
        qt_painter.drawLine(QLineF(INDENT, self.height, BODY.width(), self.height))


@dataclass
class _TextLine(_Row):
    paragraph: Paragraph
    number: int
    left: float
    marks: list[Paragraph] = field(default_factory=list)  # such as "2.", to the left of the line

    def paint(self, qt_painter: QPainter) -> None:
        top = self.paragraph.lines[self.number].top()
        self.paragraph.paint_line(qt_painter, self.number, QPointF(self.left, -top), LIGHT.ink)
        for mark in self.marks:
            drop = self.paragraph.first_baseline - mark.first_baseline
            mark.paint(qt_painter, QPointF(self.left - INDENT, drop), LIGHT.ink)


@dataclass
class _Picture(_Row):
    animation: Animation

    def paint(self, qt_painter: QPainter) -> None:
        page = self.animation.page
        scale = self.height / page.height()
        qt_painter.translate((BODY.width() - scale * page.width()) / 2, 0)
        qt_painter.scale(scale, scale)
        qt_painter.setClipRect(QRectF(QPointF(), page))
        stills.paint_vectors(qt_painter, self.animation)


def _pages(animation: Animation) -> Iterator[list[_Row]]:
    """Fill pages with rows. A group stays on one page, unless it is longer than a page."""
    page: list[_Row] = []
    for group in _groups(animation):
        for rows in [group] if _height(group) <= BODY.height() else ([row] for row in group):
            if _height(page) + _height(rows) > BODY.height() and page:
                yield page
                page = []
            page += rows
        page.append(_Row(GAP))
    yield page


def _groups(animation: Animation) -> Iterator[list[_Row]]:
    lesson, page = animation.scene.lesson.translated(), animation.page
    if lesson.heading:
        yield _text(lesson.heading, size=HEADING_SIZE, bold=True)
    height = min(BODY.width() * page.height() / page.width(), MAX_FIGURE_HEIGHT)
    yield [_Picture(height, animation)]
    if lesson.text:
        yield _text(lesson.text)
    if lesson.exercise:
        yield _text(lesson.shown_exercise)
    for number, question in enumerate(lesson.questions, 1):
        yield _question(question, number)


def _question(question: Question, number: int) -> list[_Row]:
    rows = [_Row(GAP / 2), *_text(question.ask, INDENT, f"{number}."), _Row(GAP / 3)]
    for letter, choice in zip(CHOICE_LETTERS, question.choices, strict=False):
        rows += _text(choice, 2 * INDENT, letter)
    return rows + [_WritingLine(WRITING_LINE)] * (2 if question.choices else 3)


def _text(
    text: str, left: float = 0, mark: str = "", *, size: int = TEXT_SIZE, bold: bool = False
) -> list[_Row]:
    paragraph = Paragraph(read_prose(text), BODY.width() - left, size, bold=bold)
    check_characters(" ".join(paragraph.text.split()))
    lines = [_TextLine(rect.height(), paragraph, n, left) for n, rect in enumerate(paragraph.lines)]
    if mark:
        lines[0].marks.append(Paragraph(read_prose(mark), INDENT, size, bold=True))
    return [*lines]


def _height(rows: Iterable[_Row]) -> float:
    return sum(row.height for row in rows)


def _paint_page(qt_painter: QPainter, rows: list[_Row], number: int) -> None:
    qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    top = BODY.top()
    for row in rows:
        qt_painter.save()
        try:
            qt_painter.translate(BODY.left(), top)
            row.paint(qt_painter)
        finally:
            qt_painter.restore()
        top += row.height
    footer = Paragraph(read_prose(tr("Page {number}", number=number)), BODY.width(), FOOTER_SIZE)
    footer.paint(qt_painter, BODY.bottomLeft() + QPointF(0, GAP), LIGHT.muted)
