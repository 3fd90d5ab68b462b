"""Sliders that go where they are clicked, and the scales that map them to numbers."""

import math
from bisect import bisect
from collections.abc import Sequence

from PyQt6.QtCore import QPointF, QSignalBlocker, Qt
from PyQt6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PyQt6.QtWidgets import QSlider

from ravine.app.controls.style import current_theme
from ravine.app.controls.widgets import leave_field
from ravine.core.base.notation import round_to_digits
from ravine.core.settings.parameters import Number

HANDLE = 14  # pixels, as in the style sheet
MAX_DECADES = 12  # of a scale that several sliders share


class Slider(QSlider):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a drag, the arrow keys still step
        self._grab_offset = 0.0
        self._mark: float | None = None

    def display(self, value: int, maximum: int) -> None:
        with QSignalBlocker(self):
            self.setMaximum(maximum)
            self.setValue(value)

    def mark(self, fraction: float | None) -> None:
        """Draw a warning tick this far along."""
        if fraction != self._mark:
            self._mark = fraction
            self.update()

    def end_drag(self) -> bool:
        """Let go of the handle. Return whether it was held."""
        was_held = self.isSliderDown()
        self.setSliderDown(False)
        return was_held

    def mousePressEvent(self, ev: QMouseEvent | None) -> None:
        if ev is not None and ev.button() == Qt.MouseButton.LeftButton:
            leave_field()
            self.setSliderDown(True)
            handle = self._x(
                (self.value() - self.minimum()) / max(self.maximum() - self.minimum(), 1)
            )
            self._grab_offset = ev.position().x() - handle
            if abs(self._grab_offset) > HANDLE / 2:
                self._grab_offset = 0
                self.mouseMoveEvent(ev)

    def mouseMoveEvent(self, ev: QMouseEvent | None) -> None:
        if ev is not None and self.isSliderDown():
            fraction = (ev.position().x() - self._grab_offset - HANDLE / 2) / max(
                self.width() - HANDLE, 1
            )
            fraction = min(max(fraction, 0), 1)
            self.setValue(round(self.minimum() + fraction * (self.maximum() - self.minimum())))

    def mouseReleaseEvent(self, ev: QMouseEvent | None) -> None:
        self.end_drag()

    def wheelEvent(self, e: QWheelEvent | None) -> None:
        if self.hasFocus():
            super().wheelEvent(e)
        elif e is not None:
            e.ignore()  # the wheel scrolls the panel

    def keyPressEvent(self, ev: QKeyEvent | None) -> None:
        if ev is not None and ev.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            ev.ignore()  # these move through the lessons
        else:
            super().keyPressEvent(ev)

    def paintEvent(self, ev: QPaintEvent | None) -> None:
        super().paintEvent(ev)
        if self._mark is not None and 0 <= self._mark <= 1:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(QColor(current_theme().danger), 2))
                x, middle = self._x(self._mark), self.height() / 2
                painter.drawLine(QPointF(x, middle - 6), QPointF(x, middle + 6))

    def _x(self, fraction: float) -> float:
        return HANDLE / 2 + fraction * (self.width() - HANDLE)


class Notches:
    """The values along a parameter's slider. A log slider has 0 or "off" at its left end."""

    def __init__(self, number: Number, *, holding: Sequence[float] = ()) -> None:
        assert number.slider is not None
        low, high = number.slider
        if holding and number.decades:
            high = 10.0 ** min(max(math.floor(math.log10(max(holding)) + 1e-9) + 2, -290), 300)
            below_least = 10.0 ** math.floor(math.log10(min(holding)) - 1e-9)
            low = max(min(high / 10**number.decades, below_least), high / 10**MAX_DECADES)
        elif holding and number.log:  # stretch to a value that was typed past the usual range
            low = min(low, max(min(holding), low / 1e4))
            high = max(high, min(max(holding), high * 1e4))
        self.range = low, high
        values: list[float | None]
        if number.log:
            count = max(60 * round(math.log10(high / low)), 180)
            spread = (low * (high / low) ** (index / count) for index in range(count + 1))
            values = [_rounded(value, halves=number.decades > 0) for value in spread]
        else:
            step = 10.0 ** math.floor(math.log10((high - low) / 60))
            counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
            values = [*(round_to_digits(count * step, 10) for count in counts), high]
        values = [min(max(value or 0, low), high) for value in values]
        if number.whole:
            values = [round(value or 0) for value in values]
        if number.unset or (
            number.log and number.low == 0 and not number.above and not number.decades
        ):
            values[:4] = [None if number.unset else 0] * 4
        if not number.log:
            values = list(dict.fromkeys(values))
        self.values = values

    def index(self, value: float | None) -> int:
        """The notch nearest to a value."""
        if value is None:
            return 0
        above = min(bisect(self.values, value, key=_none_as_lowest), len(self.values) - 1)
        return min(
            max(above - 1, 0),
            above,
            key=lambda index: abs(_none_as_lowest(self.values[index]) - value),
        )


def _rounded(value: float, *, halves: bool) -> float:
    """Round to two digits. With `halves`, 1.05 is allowed too, as 1 to 1.1 is a large step."""
    factor = 2 if halves and f"{value:e}"[0] == "1" else 1
    return round_to_digits(value * factor, 2) / factor


def _none_as_lowest(value: float | None) -> float:
    return -math.inf if value is None else value
