"""The names of the rows and the columns of a grid of histograms, fitted without cutting them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from PyQt6.QtCore import QRectF

from ravine.app.drawing.histogram import TINY
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.text import LINE_SPACING, fitting, one_line, wrapped
from ravine.app.drawing.theme import NORMAL, SMALL, Theme, cached_for_font, faded, text_width
from ravine.app.figures.activations.captions import wrong_place
from ravine.core.activations.verdicts import Health
from ravine.core.activations.wording import headline
from ravine.core.base.language import tr
from ravine.core.survey import RowResult

INDENT, PADDING = 14, 4  # beside a row's marker, and on each side of its verdict
WIDTHS = (0.28, 0.36, 0.44)  # the fractions of the grid's width that the names may take
MAX_WIDTH = 0.6  # the same, when a name and its verdict share one line
MAX_HEADING_LINES = 3
# The least width of the names, in font sizes. While a setting changes, and so the name does, more
# is kept, so that the columns do not move.
LEAST_WIDTH, STEADY_WIDTH = 8.5, 15.5


def health_colour(theme: Theme, health: Health) -> str:
    return (theme.good, theme.warning, theme.danger)[health]


@dataclass(frozen=True)
class RowNames:
    """Each row's name, with its verdict below it or, in a very low row, after it."""

    lines: list[list[str]]
    size: int
    width: float
    stacked: bool = True

    @classmethod
    def fitting(
        cls, rows: Sequence[RowResult], width: float, height: float, steady: bool
    ) -> "RowNames":
        """For rows of this size. A name for which there is no room gives way to a number."""
        verdicts = [headline(row.verdict) for row in rows]
        for size in range(NORMAL, TINY - 1, -1):
            least = max(_verdict_width(text, size) for text in verdicts)
            air = 0.3 * size * (size > TINY)  # between rows, unless there is no room for it
            most_lines = int((height - air) / (LINE_SPACING * size) + 0.15) - 1
            for fraction in WIDTHS:
                room = max(fraction * width - INDENT, least)
                lines = [_broken(row.title, ",", room, size) for row in rows]
                if size == TINY and fraction == WIDTHS[-1]:
                    lines = [
                        own if len(own) <= most_lines else [tr("row {number}", number=row.number)]
                        for row, own in zip(rows, lines, strict=True)
                    ]
                if max(map(len, lines)) <= most_lines:
                    used = max(text_width(line, size, True) for own in lines for line in own)
                    places = [text_width(wrong_place(row), _smaller(size)) for row in rows]
                    kept = min(room, max(size * (STEADY_WIDTH if steady else LEAST_WIDTH), *places))
                    return cls(lines, size, INDENT + max(used, least, kept))
        names, used = [], 0.0
        for row, verdict in zip(rows, verdicts, strict=True):
            others = INDENT + PADDING + _verdict_width(verdict, TINY)
            name = fitting(row.title, MAX_WIDTH * width - others, TINY, True) or tr(
                "row {number}", number=row.number
            )
            names.append([name])
            used = max(used, others + text_width(name, TINY, True))
        return cls(names, TINY, used, stacked=False)

    def paint(self, painter: Painter, index: int, row: RowResult, rect: QRectF, note: str) -> None:
        """Paint one row's name, centred in the height of `rect`. The note needs a spare line."""
        theme, lines, size = painter.theme, self.lines[index], self.size
        spacing = LINE_SPACING * size
        count = len(lines) + self.stacked
        spare = rect.height() - (max(map(len, self.lines)) + self.stacked) * spacing
        note = (
            fitting(note, self.width - INDENT + 6, _smaller(size)) if spare > spacing + 12 else ""
        )
        air = min(max(spare / 2, 0), 2) * self.stacked
        x = rect.left() + INDENT
        y = rect.center().y() - (count - 1 + bool(note)) * spacing / 2 - air
        painter.run_marker(x - 9, y, row.colour, 0.4 * size)
        for line in lines:
            used = painter.text(x, y, line, size=size, bold=True)
            y += spacing
        x, y = (x, y + air) if self.stacked else (x + used + PADDING, y - spacing)
        verdict, colour = headline(row.verdict), health_colour(theme, row.verdict.health)
        badge = QRectF(x, y - spacing / 2 + 0.5, _verdict_width(verdict, size), spacing - 1)
        painter.box(badge, faded(colour, 0.11), radius=3)
        painter.text(x + PADDING, y, verdict, colour, size=_smaller(size))
        painter.text(x, y + spacing + air, note, theme.muted, size=_smaller(size))


class ColumnNames:
    """The heading of each layer. A long module name breaks at its dots, and keeps its end."""

    def __init__(self, names: Sequence[str], width: float) -> None:
        self.size = _heading_size(tuple(names), width)
        self._lines = [_broken(x, ".", width, self.size)[-MAX_HEADING_LINES:] for x in names]
        self.height = max(map(len, self._lines), default=1) * LINE_SPACING * self.size + 3

    def paint(self, painter: Painter, layer: int, x: float, bottom: float, colour: str) -> None:
        for index, line in enumerate(reversed(self._lines[layer])):
            y = bottom - 3 - (index + 0.5) * LINE_SPACING * self.size
            painter.text(x, y, line, colour, size=self.size, bold=True, align="centre")


@cached_for_font
def _heading_size(names: tuple[str, ...], width: float) -> int:
    parts = {part + "." for name in names for part in name.split(".")}
    sizes = range(NORMAL if width > 70 else SMALL, TINY, -1)
    return next((size for size in sizes if all(fitting(x, width, size, True) for x in parts)), TINY)


def _smaller(size: int) -> int:
    return max(size - 1, TINY)


def _verdict_width(verdict: str, size: int) -> float:
    return text_width(verdict, _smaller(size)) + 2 * PADDING


@cached_for_font
def _broken(name: str, mark: str, width: float, size: int) -> list[str]:
    """Lines of bold text that end after a `mark` where they can."""
    lines = [""]
    for part in re.split(f"(?<=[{mark}])", one_line(name)):
        if lines[-1] and not fitting(lines[-1] + part, width, size, True):
            lines.append("")
        lines[-1] = (lines[-1] + part).lstrip()
    return [piece for line in lines for piece in wrapped(line, width, size, True)] or [""]
