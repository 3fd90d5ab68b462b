"""Scales, ticks and the frame of a plot."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import NORMAL, SMALL, text_width
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array
from ravine.core.landscape.surface_base import Bounds, Point

WIDEST_TICK = 41  # of a label to the left of a plot
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    log: bool = False
    whole: bool = False  # ticks fall on whole numbers

    @classmethod
    def around(cls, low: float, high: float, *, log: bool = False, margin: float = 0.05) -> Self:
        """A scale that holds a range with a margin, even a range of one value."""
        if log:
            low, high = (min(max(end, 1e-300), 1e300) for end in (low, high))
            spare = math.exp(margin * (math.log(high) - math.log(low))) if high > low * 1.001 else 2
            return cls(max(low / spare, 1e-307), min(high * spare, 1e307), log=True)
        low, high = (min(max(end, -1e300), 1e300) for end in (low, high))
        wide = high - low > max(1e-9 * abs(high), 1e-290)
        spare = margin * (high - low) if wide else max(abs(high) / 10, 1)
        return cls(low - spare, high + spare)

    def rounded(self) -> Self:
        """A slightly wider scale with round ends, which stay the same while the data moves."""
        ends = np.log10([self.low, self.high]) if self.log else np.array([self.low, self.high])
        step = round_step(float(ends[1] - ends[0]) / 16)
        ends = step * np.array([np.floor(ends[0] / step + 1e-9), np.ceil(ends[1] / step - 1e-9)])
        low, high = (10**ends if self.log else ends).tolist()
        return replace(self, low=low, high=high)

    def fraction(self, values: Any) -> Any:
        """How far along the scale values lie, from 0 to 1."""
        if type(values) is float and not self.log and self.high > self.low:  # a tick needs no numpy
            return np.float64(min(max((values - self.low) / (self.high - self.low), -1e100), 1e100))
        with np.errstate(all="ignore"):
            if self.log:
                low = math.log(self.low)
                return (np.log(np.maximum(values, 1e-320)) - low) / (math.log(self.high) - low)
            fraction = np.subtract(values, self.low, dtype=float) / (self.high - self.low)
        return np.minimum(np.maximum(fraction, -1e100), 1e100)  # keeps points on the page finite

    def value(self, fraction: float) -> float:
        if self.log:
            exponent = (1 - fraction) * math.log(self.low) + fraction * math.log(self.high)
            return math.exp(min(exponent, 700))
        return self.low + fraction * (self.high - self.low)

    def ticks(self, max_count: float) -> list[tuple[float, str]]:
        """Round values with their labels; there are about `max_count` or fewer."""
        max_count = max(max_count, 2)
        tries = (self._ticks(max_count * denser) for denser in (1, 1.5, 2.5))
        # A single tick would not show the scale.
        return next((ticks for ticks in tries if len(ticks) > 1), self._ticks(max_count))

    def _ticks(self, max_count: float) -> list[tuple[float, str]]:
        if self.log and self.high > 4 * self.low:
            low, high = math.log10(self.low), math.log10(self.high)
            power_step = int(round_step(max((high - low) / max_count, 1)))
            powers = range(
                math.floor(low / power_step) * power_step, math.floor(high) + 1, power_step
            )
            digits = (1, 2, 5) if 3 * (high - low) <= max_count or high - low < 1.2 else (1,)
            plain = low > -3.99 and high < 5
            return [
                (value, format_number(value) if plain or len(digits) > 1 else _power_label(power))
                for power in powers
                for value in (float(f"{digit}e{power}") for digit in digits)
                if self.low <= value <= self.high
            ]
        step = round_step(max((self.high - self.low) / max_count, self.whole))
        counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return [(count * step, format_number(count * step, 12)) for count in counts]


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on (or 0.1, 0.2, ...) that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least * (1 - 1e-9))


def _power_label(power: int) -> str:
    return str(10**power) if power in (0, 1) else "10" + str(power).translate(SUPERSCRIPTS)


@dataclass(frozen=True)
class Axes:
    rect: QRectF  # the plot itself; ticks and labels go outside it
    x: Scale
    y: Scale

    @staticmethod
    def inset(rect: QRectF) -> QRectF:
        """A plot's place within `rect`, leaving room for ticks and labels."""
        return QRectF(
            rect.left() + 52, rect.top() + 4, max(rect.width() - 62, 8), max(rect.height() - 38, 8)
        )

    @classmethod
    def equal(cls, rect: QRectF, bounds: Bounds) -> Self:
        """Axes of equal scale that fill `rect` and show at least `bounds`."""
        left, right, bottom, top = bounds
        width, height = max(rect.width(), 1), max(rect.height(), 1)
        unit = max((right - left) / width, (top - bottom) / height) / 2
        x, y = (left + right) / 2, (bottom + top) / 2
        return cls(
            rect,
            Scale(x - unit * width, x + unit * width),
            Scale(y - unit * height, y + unit * height),
        )

    @property
    def bounds(self) -> Bounds:
        return self.x.low, self.x.high, self.y.low, self.y.high

    def to_x(self, x: Any) -> Any:
        return self.rect.left() + self.x.fraction(x) * self.rect.width()

    def to_y(self, y: Any) -> Any:
        return self.rect.bottom() - self.y.fraction(y) * self.rect.height()

    def place(self, x: Any, y: Any) -> Array:
        """Data as points on the page, [..., 2]."""
        points = np.empty((*np.shape(x), 2))
        points[..., 0], points[..., 1] = self.to_x(x), self.to_y(y)
        return points

    def place_lines(self, xs: Sequence[Array], ys: Sequence[Array]) -> list[Array]:
        """`place` for each of several lines. One call for all is faster than a call for each."""
        if not xs:
            return []
        points = self.place(np.concatenate(xs, dtype=float), np.concatenate(ys))
        return [points[a:b] for a, b in pairwise(accumulate(map(len, xs), initial=0))]

    def data_at(self, x: float, y: float) -> Point:
        rect = self.rect
        fractions = (x - rect.left()) / rect.width(), (rect.bottom() - y) / rect.height()
        return self.x.value(fractions[0]), self.y.value(fractions[1])

    def paint(
        self,
        painter: Painter,
        x_label: str = "",
        y_label: str = "",
        *,
        grid: bool = True,
        x_ticks: bool = True,
        y_ticks: bool = True,
        panel: str = "",
    ) -> None:
        """With `grid`, paint this first; without, it is a frame to paint over the picture.

        `panel` names this plot among the view's panels, so that a user can change its labels.
        """
        x_label, y_label = painter.look.axis_labels(x_label, y_label, panel)
        rect, theme = self.rect, painter.theme
        for x, label in self._x_ticks():
            painter.segment(x, rect.bottom(), x, rect.bottom() + 3, theme.rule)
            half = text_width(label, SMALL) / 2
            if x_ticks and half <= x <= painter.page.right() - half:
                painter.text(x, rect.bottom() + 12, label, theme.muted, size=SMALL, align="centre")
        ticks = self._y_ticks(30 if grid else 42)
        widest = max((text_width(label, SMALL) for _, label in ticks if y_ticks), default=0)
        inside = widest > WIDEST_TICK  # zoomed far in: the labels move to where they have room
        for y, label in ticks:
            end = rect.right() if grid else rect.left()
            painter.segment(rect.left() - 3, y, end, y, theme.faint if grid else theme.rule)
            if y_ticks and not inside:
                painter.text(rect.left() - 6, y, label, theme.muted, size=SMALL, align="right")
            elif y_ticks:
                painter.text(rect.left() + 6, y, label, theme.muted, size=SMALL, backed=True)
        if grid:
            painter.segment(rect.left(), rect.bottom(), rect.right(), rect.bottom(), theme.rule)
        else:
            painter.box(rect, outline=theme.rule)
        middle, spare = rect.center(), 40  # a label may reach beyond the ends of its axis
        x = rect.left() - min(16 + widest * (not inside), 52)
        for label, at, length, vertical in (
            (x_label, (middle.x(), rect.bottom() + 26), rect.width(), False),
            (y_label, (x, middle.y()), rect.height(), len(y_label) > 1),
        ):
            size, room = NORMAL if text_width(label) < length else SMALL, length + spare
            painter.text(
                *at, label, theme.muted, size=size, align="centre", room=room, vertical=vertical
            )

    def _x_ticks(self) -> list[tuple[float, str]]:
        """Places on the page with their labels, which do not touch."""
        ticks = self.x.ticks(max(self.rect.width() / 56, min(self.rect.width() / 36, 4)))
        widest = max((text_width(label, SMALL) for _, label in ticks), default=0)
        if widest > 40:
            ticks = self.x.ticks(self.rect.width() / (widest + 30))
            widest = max((text_width(label, SMALL) for _, label in ticks), default=0)
        return _apart([(float(self.to_x(value)), label) for value, label in ticks], widest + 5)

    def _y_ticks(self, spacing: float) -> list[tuple[float, str]]:
        ticks = self.y.ticks(self.rect.height() / spacing)
        return _apart([(float(self.to_y(value)), label) for value, label in ticks], SMALL + 1)


def _apart(ticks: list[tuple[float, str]], distance: float) -> list[tuple[float, str]]:
    """Every tick, or every second one, and so on, until neighbours are `distance` apart."""
    for step in range(1, len(ticks)):
        if all(abs(a - b) >= distance for (a, _), (b, _) in pairwise(ticks[::step])):
            return ticks[::step]
    return ticks[:1]
