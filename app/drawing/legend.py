"""The strips around a plot: the legend above it, and the caption and the step counter below."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.painter import Look, Painter
from ravine.app.drawing.text import fitting, one_line, wrapped
from ravine.app.drawing.theme import NORMAL, SMALL, text_width
from ravine.app.drawing.title import counter_room, paint_counter
from ravine.core.base.endings import Cause, Ending
from ravine.core.base.language import tr
from ravine.core.settings.colour import RunColour

ROW, LINE = 17, 14  # the heights of a row of a legend, and of a line of a caption
GAP, COLUMN_GAP, WIDEST_GAP = 6, 12, 30
# While settings change, room is kept for a warning this long, so that the plot does not jump.
USUAL_ENDING = Ending(Cause.DIVERGED, 1000)


@dataclass(frozen=True)
class LegendEntry:
    label: str
    colour: RunColour
    settings: str = ""
    warning: str = ""
    brief: str | None = None  # shown where there is no room for the settings

    @property
    def shortest(self) -> str:
        return self.settings if self.brief is None else self.brief

    def paint(self, painter: Painter, x: float, y: float, room: float, *, lines: int = 2) -> None:
        """The key, the label, and as much of the rest as fits in one or two lines."""
        theme, key = painter.theme, _key_width(painter.look)
        painter.run_line(np.array([[x, y], [x + key - GAP, y]]), self.colour, 2.2)
        painter.run_marker(x + (key - GAP) / 2, y, self.colour, 4.2)
        left, right = x + key, x + room
        names = wrapped(one_line(self.label), right - left, bold=True) or [""]
        for index, name in enumerate(names[:lines]):
            x = left + painter.text(left, y + index * LINE, name, bold=True) + GAP
        if lines == 2 and len(names) == 1:
            x, y = left, y + LINE
        else:
            y += LINE * (min(len(names), lines) - 1)
        warning = fitting(self.warning, right - x, SMALL)
        room = right - x - _width(warning)
        y += 0.4  # on the label's baseline
        settings = (self.settings, self.shortest, "")
        if used := painter.text(x, y, settings, theme.muted, size=SMALL, room=room):
            x += used + GAP
        painter.text(x, y, warning, theme.danger, size=SMALL)


class Legend:
    """Entries in columns at the top of `rect`. `rest` is what is left for the plot.

    Where room is short it says less: brief settings, then none, and then only the first entries.
    """

    def __init__(self, entries: Sequence[LegendEntry], rect: QRectF, look: Look) -> None:
        self.entries = () if look.bare else entries
        self.rect, self._key = rect, _key_width(look)
        self._placed: list[tuple[LegendEntry, float, int, float, int]] = []
        self._rows = self._left_out = 0
        if self.entries:
            self._choose_layout(steady=look.on_screen or look.swept)
        self.rest = rect.adjusted(0, ROW * self._rows + 4, 0, 0)

    def _choose_layout(self, steady: bool) -> None:
        kept = _width(str(USUAL_ENDING)) if steady else 0
        most = max(int(0.3 * self.rect.height() / ROW), 2)

        def full(entry: LegendEntry) -> float:
            return _width(entry.settings) + _width(entry.warning)

        def brief(entry: LegendEntry) -> float:
            if steady:
                return max(kept, _width(entry.shortest), _width(entry.warning))
            return _width(entry.shortest) + _width(entry.warning)

        tries: list[tuple[Callable[[LegendEntry], float], int]] = [
            (full, 0 if steady else 1),
            (brief, min(most, 4)),
            (lambda entry: _width(entry.warning), most),
            (lambda entry: 0, most),
        ]
        for details, rows in tries:
            if self._arrange(details, spread=steady) and self._rows <= rows:
                break
        if not steady and details not in (full, brief):  # some settings without the rest mislead
            self._placed = [(replace(e, settings="", brief=""), *at) for e, *at in self._placed]  # type: ignore[misc]
        if self._rows > most:
            self._placed = [place for place in self._placed if place[2] + place[4] < most]
            self._rows, self._left_out = most, len(self.entries) - len(self._placed)

    def _arrange(self, details: Callable[[LegendEntry], float], *, spread: bool) -> bool:
        """Place the entries in as few rows as possible, and say whether their details fit."""
        width, count = self.rect.width(), len(self.entries)
        names = [self._key + text_width(one_line(e.label), NORMAL, True) for e in self.entries]
        needs = [name + details(e) + 1 for name, e in zip(names, self.entries, strict=True)]
        for rows in range(1, count + 1):
            columns = math.ceil(count / rows)
            widths = [min(max(needs[column::columns]), width) for column in range(columns)]
            spare = width - sum(widths) - COLUMN_GAP * (columns - 1)
            if spare >= 0:
                break
        extra = min(spare / columns, 120 if spread else WIDEST_GAP - COLUMN_GAP)
        lefts = [0, *accumulate(each + extra + COLUMN_GAP for each in widths)]
        self._placed, self._rows = [], 0
        for first in range(0, count, columns):
            for column, entry in enumerate(self.entries[first : first + columns]):
                room = widths[column] + extra * spread
                lines = len(wrapped(one_line(entry.label), room - self._key, bold=True))
                lines = max(lines, 1 + (needs[first + column] > width))
                self._placed.append((entry, lefts[column], self._rows, room, lines))
            self._rows += max(place[4] for place in self._placed[first:])
        return all(need - name < width - self._key for need, name in zip(needs, names, strict=True))

    def paint(self, painter: Painter) -> None:
        left, top = self.rect.left(), self.rect.top() + 8
        for entry, x, row, room, lines in self._placed:
            entry.paint(painter, left + x, top + row * ROW, room, lines=lines)
        if self._left_out:
            y, more = top + (self._rows - 1) * ROW, tr("and {count} more", count=self._left_out)
            painter.text(left, y, more, painter.theme.muted, size=SMALL)


class Footer:
    """Paragraphs at the bottom of `rect`, wrapped around the counter. `rest` is what is left.

    A paragraph may be several wordings, longest first. One that would take too much of the page
    is left out whole.
    """

    def __init__(
        self, paragraphs: Sequence[str | Sequence[str]], rect: QRectF, look: Look, last: int
    ) -> None:
        self.rect, self.last = rect, last
        self.lines: list[str] = []
        counter, most = counter_room(look, last), max(0.3 * rect.height() // LINE, 2)
        for paragraph in () if look.bare else paragraphs:
            wordings = [paragraph] if isinstance(paragraph, str) else paragraph
            text = fitting(wordings, rect.width() - counter, SMALL) or one_line(wordings[-1])
            lines = wrapped(text, rect.width(), SMALL)
            if len(self.lines) + len(lines) <= most:
                self.lines += lines
        if counter and (not self.lines or _width(self.lines[-1]) > rect.width() - counter + GAP):
            self.lines.append("")
        self.rest = rect.adjusted(0, 0, 0, -LINE * len(self.lines) - 2 * bool(self.lines))

    def paint(self, painter: Painter, unit: str, now: int) -> None:
        rect, bottom = self.rect, self.rect.bottom() - 4
        for index, line in enumerate(reversed(self.lines)):
            painter.text(rect.left(), bottom - LINE * index, line, painter.theme.muted, size=SMALL)
        taken = rect.left() + _width(self.lines[-1] if self.lines else "")
        paint_counter(painter, rect.right(), bottom - 0.7, unit, now, self.last, taken)


def paint_heading(
    painter: Painter, rect: QRectF, title: str | Sequence[str], subtitle: str | Sequence[str] = ""
) -> None:
    """A panel's title, in the top 20 units of its rectangle. The subtitle shows if it fits."""
    x, y = rect.left(), rect.top() + 8
    used = painter.text(x, y, title, bold=True, room=rect.width()) + 8
    wordings = [subtitle, ""] if isinstance(subtitle, str) else [*subtitle, ""]
    room = rect.width() - used
    painter.text(x + used, y + 0.4, wordings, painter.theme.muted, size=SMALL, room=room)


def _key_width(look: Look) -> float:
    return 38 if look.printed else 22


def _width(detail: str) -> float:
    """The room that small text takes after a label."""
    return text_width(detail, SMALL) + GAP if detail else 0
