"""Paints one histogram, on axes that several can share."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import Scale
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import Colour, mixed, text_width
from ravine.core.base.histogram import Bins, Histogram, span_of
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array

MAX_BARS = 56
MAX_PEAK_RATIO = 4  # bars are cut at this many times the lowest peak, and a slash shows it
MIN_ZEROS = 0.005  # a smaller fraction of exact zeros gets no bar
TINY = 9  # the smallest font size in a grid of histograms
OVERHANG = 3  # how far a tick's label may reach past the end of its axis
Span = tuple[float, float]


@dataclass(frozen=True)
class HistogramAxes:
    bins: Bins
    top: float  # the fraction of the values that a bar of full height holds
    powers: bool = False  # the values are exponents of ten

    @classmethod
    def fitting(
        cls, histograms: Sequence[Histogram], span: Span | None = None, *, powers: bool = False
    ) -> Self:
        """Axes that hold all the values of these histograms; `span` can only be wider."""
        bins = Bins.covering(*(span or span_of(histograms)), MAX_BARS)
        if bins.count < 8:  # all the values are equal, and one bar should not fill the plot
            bins = Bins(bins.power, bins.first - 12, bins.count + 24)
        heights = (_fractions(histogram, bins).max() for histogram in histograms)
        peaks = [peak for peak in heights if peak] or [1.0]
        return cls(bins, 1.08 * float(min(max(peaks), MAX_PEAK_RATIO * min(peaks))), powers)

    def paint_frame(
        self, painter: Painter, rect: QRectF, *, labels: bool = True, size: int = TINY
    ) -> None:
        """The baseline and its ticks. The labels need `size` + 5 units below `rect`."""
        theme, bottom = painter.theme, rect.bottom()
        painter.segment(rect.left(), bottom, rect.right(), bottom, theme.rule)
        for fraction, centre, label in ticks_of(self.bins, self.powers, round(rect.width()), size):
            x = rect.left() + fraction * rect.width()
            painter.segment(x, bottom, x, bottom + 2, theme.rule)
            if labels:
                x, y = rect.left() + centre, bottom + 4 + size / 2
                painter.text(x, y, label, theme.muted, size=size, align="centre")

    def describe(self) -> str:
        """The two ends of the axis, such as "0 to 1"."""
        ends = self.bins.edges[[0, -1]].tolist()
        texts = [
            f"1e{format_number(round(end))}" if self.powers else format_number(end, 2)
            for end in ends
        ]
        return tr("{low} to {high}", low=texts[0], high=texts[1])

    def cuts(self, histogram: Histogram) -> bool:
        """Whether one of its bars is too tall for these axes."""
        return max(float(_fractions(histogram, self.bins).max()), histogram.zeros) > self.top

    def paint_bars(
        self, painter: Painter, rect: QRectF, histogram: Histogram, colour: Colour, grown: float = 1
    ) -> None:
        """Exact zeros get a grey bar of their own. A bar that is too tall is cut with a slash."""
        fractions = _fractions(histogram, self.bins)
        x = self._edges(rect)
        # A rare value still gets a very low bar, so that tails can be seen.
        heights = np.maximum(self._heights(rect, fractions), 0.8 * (fractions > 0)) * grown
        outline = np.full((2 * len(x), 2), rect.bottom())
        outline[:, 0] = x.repeat(2)
        outline[1:-1, 1] -= heights.repeat(2)
        with painter.without_antialiasing() if painter.look.draft else nullcontext():
            painter.shape(outline, colour)
        cuts = [(x[index], x[index + 1]) for index in (fractions > self.top).nonzero()[0]]
        if histogram.zeros >= MIN_ZEROS:
            at = rect.left() if self.powers else x[min(max(-self.bins.first, 0), self.bins.count)]
            height = float(self._heights(rect, np.array(histogram.zeros))) * grown
            grey = mixed(painter.theme.muted, painter.theme.paper, 0.5)
            painter.box(QRectF(at - 3.5, rect.bottom() - height, 3, height), grey)
            cuts += [(at - 3.5, at - 0.5)] * (histogram.zeros > self.top)
        for left, right in cuts if grown == 1 else ():
            level = rect.top() + min(7, rect.height() / 3)
            painter.segment(left, level + 1, right, level - 1, painter.theme.paper, 1.6)

    def paint_curve(self, painter: Painter, rect: QRectF, fractions: Array, colour: Colour) -> None:
        """A line through the fraction that is expected in each of `bins`."""
        x = self._edges(rect)[1:] - rect.width() / self.bins.count / 2
        points = np.column_stack([x, rect.bottom() - self._heights(rect, fractions)])
        seen = np.flatnonzero(fractions > self.top / 400)
        if seen.size:
            painter.line(points[max(seen[0] - 1, 0) : seen[-1] + 2], colour, 0.9)

    def _edges(self, rect: QRectF) -> Array:
        return _evenly(rect.left(), rect.width(), self.bins.count)

    def _heights(self, rect: QRectF, fractions: Array) -> Array:
        heights: Array = np.minimum(fractions / self.top, 1) * rect.height()
        return heights


@lru_cache(maxsize=64)
def ticks_of(bins: Bins, powers: bool, width: int, size: int) -> list[tuple[float, float, str]]:
    """Each tick's fraction of the way along the axis, the centre of its label, and the label."""
    low, high = bins.edges[[0, -1]].tolist()
    if powers:
        low = min(max(low, -307), 306)
        low, high = 10.0**low, 10.0 ** min(max(high, low + 0.01), 307)
    scale = Scale(low, high, powers)
    ticks, halves = [], []
    for value, label in _round_values(scale, width / (3.6 * size)):
        fraction, half = float(scale.fraction(value)), text_width(label, size) / 2
        if half <= width / 2 + OVERHANG:
            centre = min(max(fraction * width, half - OVERHANG), width - half + OVERHANG)
            ticks.append((fraction, centre, label))
            halves.append(half)
    # Keep every label, or every second one and so on, until they are apart.
    for step in range(1, len(ticks)):
        kept = range(0, len(ticks), step)
        if all(ticks[b][1] - ticks[a][1] >= halves[a] + halves[b] + 5 for a, b in pairwise(kept)):
            return ticks[::step]
    return ticks[:1]


@lru_cache(maxsize=64)
def _round_values(scale: Scale, usual_count: float) -> list[tuple[float, str]]:
    """At least two, because one label alone gives no scale."""
    options = (scale.ticks(most) for most in (usual_count, 6, 12))
    return next((found for found in options if len(found) > 1), [])


@lru_cache(maxsize=64)
def _evenly(left: float, width: float, count: int) -> Array:
    return left + np.arange(count + 1) * (width / count)


@lru_cache(maxsize=64)
def _fractions(histogram: Histogram, bins: Bins) -> Array:
    return histogram.on(bins)
