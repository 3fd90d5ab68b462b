"""Lines, shapes and images. Sizes are in the figure's own units, and scale with it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen

from ravine.app.drawing import geometry
from ravine.app.drawing.look import Look
from ravine.app.drawing.theme import Colour, faded
from ravine.core.elementwise import Array

ROUND, SQUARE, FLAT = Qt.PenCapStyle.RoundCap, Qt.PenCapStyle.SquareCap, Qt.PenCapStyle.FlatCap
NO_PEN = QPen(Qt.PenStyle.NoPen)
CASING = 1.0  # the rim on each side of a cased line
FEW_POINTS = 80  # a longer line is simplified first
DRAFT_DETAIL = 4  # in units; a draft of a long line leaves out what is smaller
CROWDED, SOLID = 25_000, 150_000  # longer lines are drawn thin, and then not antialiased


class ShapePainter:
    def __init__(self, qt_painter: QPainter, look: Look, page: QRectF, scale: float | None) -> None:
        """`scale` is pixels per unit, or None for a vector file."""
        self.qt = qt_painter
        self.look = look
        self.theme = look.theme
        self.scale = scale
        self.page = self._box = page
        qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    @property
    def hairline(self) -> float:
        """The width of a thin line. Qt draws a line of exactly one pixel fastest."""
        return 1 / self.scale if self.scale and self.scale < 2.5 else 0.6

    @contextmanager
    def within(self, rect: QRectF) -> Iterator[None]:
        """Clip what is drawn inside to a rectangle."""
        outer, self._box = self._box, rect
        self.qt.save()
        self.qt.setClipRect(rect)
        try:
            yield
        finally:
            self.qt.restore()
            self._box = outer

    @contextmanager
    def looking(self, look: Look) -> Iterator[None]:
        """Paint a figure that has a look of its own, in the same theme."""
        outer, self.look = self.look, look
        try:
            yield
        finally:
            self.look = outer

    @contextmanager
    def without_antialiasing(self) -> Iterator[None]:
        """Draw without antialiasing: faster, and neighbouring shapes leave no seams."""
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, self.scale is None)
        yield
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def box(
        self,
        rect: QRectF,
        fill: Colour | None = None,
        outline: Colour | None = None,
        *,
        radius: float = 0,
    ) -> None:
        self._use(fill, outline, 1)
        self.qt.drawRoundedRect(rect, radius, radius)

    def shape(
        self,
        outline: Array | QPainterPath,
        fill: Colour | None = None,
        stroke: Colour | None = None,
        width: float = 1,
    ) -> None:
        """A closed shape. Its points must be finite and near the page."""
        self._use(fill, stroke, width)
        if isinstance(outline, QPainterPath):
            self.qt.drawPath(outline)
        else:
            self.qt.drawPolygon(geometry.polygon_of(outline))

    def outline(self, path: QPainterPath, colour: Colour, width: float) -> None:
        """Draw the outline of a path. Qt draws thick lines faster if it gets one ring at a time."""
        if self.scale is None or width * self.scale < 1.01:
            self.shape(path, stroke=colour, width=width)
            return
        for ring in path.toSubpathPolygons():
            self._use(None, colour, width)
            self.qt.drawPolyline(ring)

    def image(self, rect: QRectF, image: QImage, *, smooth: bool = False) -> None:
        if self.scale is None and not smooth and image.width() < rect.width() * 2:
            image = image.scaled((rect.size() * 2).toSize())  # or the viewer would blur it
        self.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
        self.qt.drawImage(rect, image)

    def segment(
        self, x1: float, y1: float, x2: float, y2: float, colour: Colour, width: float = 1
    ) -> None:
        """A straight line on the page."""
        self._use(None, colour, width)
        self.qt.drawLine(QPointF(x1, y1), QPointF(x2, y2))

    def line(
        self,
        points: Array,
        colour: Colour,
        width: float = 2,
        dash: Sequence[float] = (),
        *,
        cased: bool = False,
    ) -> None:
        """Join points (n, 2), however many or far away they are. A NaN leaves a gap.

        A `cased` line has a rim of the paper's colour, so that it stands out on a map.
        """
        if len(points) < 2:
            return
        draft = self.look.draft
        pixel = DRAFT_DETAIL if draft else 1 / (self.scale or 3)
        if len(points) > FEW_POINTS:
            cased, points = cased and not draft, geometry.thinned(points, pixel)
            if draft and self.scale and width * self.scale < 2:
                width = self.hairline  # Qt draws that faster than numpy could simplify it
            elif not draft or len(points) > 2 * FEW_POINTS:
                points = geometry.simplified(points, 0.4 * pixel)
        near = abs(points).max() < max(self._box.right(), self._box.bottom()) + 2000
        is_plain = near and width <= self.hairline and not (dash or cased)
        if draft and is_plain and len(points) <= geometry.MOST_LINES:
            self._use(None, colour, width)
            self.qt.drawPolyline(geometry.polygon_of(points))
            return
        segments = np.concatenate([points[:-1], points[1:]], axis=1)
        if not near:
            segments = self._visible(segments)
        length = _length(segments)
        strokes = [(QColor(colour), width, dash)]
        may_cycle = self.scale and len(segments) > 2 * FEW_POINTS and length < CROWDED
        if may_cycle and (cased or draft) and width > self.hairline:
            segments = geometry.distinct(segments / pixel) * pixel
        if cased and length < CROWDED:  # a longer line is thin, and its rim would hide the map
            strokes.insert(0, (faded(self.theme.paper, 0.85), width + 2 * CASING, ()))
        for stroke in strokes:
            ink, thickness, pattern = stroke
            if pattern or self.scale is None:
                if near and length < SOLID:
                    self._use(None, *stroke)
                    self.qt.drawPath(geometry.path_of(points))
                    continue
            elif length < CROWDED:
                # Qt draws separate segments ten times faster. Translucent ones must not overlap.
                cap = SQUARE if ink.alpha() == 255 else FLAT
                self.qt.setPen(_pen(ink.rgba(), thickness, (), cap))
                geometry.draw_segments(self.qt, segments)
                continue
            self.segments(segments, *stroke)

    def segments(
        self, segments: Array, colour: Colour, width: float = 1, dash: Sequence[float] = ()
    ) -> None:
        """Separate straight lines, as rows of [x1, y1, x2, y2]."""
        segments = self._visible(segments)
        length = _length(segments)
        if length > CROWDED:
            segments = geometry.distinct(segments)
            length = _length(segments)
        if not length:
            return
        if length > CROWDED:  # thin lines show more of a dense path, and are faster
            width, dash = min(width, 1 / max(self.scale or 2, 1)), ()
        cap = ROUND if not self.scale else FLAT if dash else SQUARE  # round ends are slow
        pen = _pen(QColor(colour).rgba(), width, tuple(dash), cap)
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing, length < SOLID or not self.scale)
        self.qt.strokePath(geometry.path_of(segments.reshape(-1, 2), "pairs"), pen)
        self.qt.setRenderHint(QPainter.RenderHint.Antialiasing)

    def dots(self, points: Array, colour: Colour, radius: float = 2) -> None:
        self._use(colour, None, 0)
        for x, y in points[geometry.inside(points, self._box)].tolist():
            self.qt.drawEllipse(QPointF(x, y), radius, radius)

    def cross(self, x: float, y: float, colour: Colour) -> None:
        """The mark for where a run failed."""
        arms = np.array([x, y, x, y]) + 5 * np.array([[-1, -1, 1, 1], [-1, 1, 1, -1]])
        self.segments(arms, self.theme.paper, 5)
        self.segments(arms, colour, 2.4)

    def small_cross(self, x: float, y: float, colour: Colour, radius: float = 3.5) -> None:
        """The same mark without a rim, for trials, which lie close together."""
        for rise in (-radius, radius):
            self.segment(x - radius, y - rise, x + radius, y + rise, colour, 1.8)

    def arrow(self, tail: Array, tip: Array, colour: Colour, width: float = 2) -> None:
        length = float(np.hypot(*(tip - tail)))
        if not 1 < length < 1e9:
            return
        along = (tip - tail) / length * min(3 + 2.5 * width, length)
        across = 0.45 * np.array([-along[1], along[0]])
        self.line(np.array([tail, tip - 0.8 * along]), colour, width)
        if geometry.inside(tip, self._box):
            self.shape(np.array([tip, tip - along + across, tip - along - across]), colour)

    def _visible(self, segments: Array) -> Array:
        box = self._box.adjusted(-5, -5, 5, 5)
        within = geometry.inside(segments.reshape(-1, 2, 2), box).all(axis=1)
        if within.all():
            return segments
        crossing = segments[~within & np.isfinite(segments).all(axis=1)]
        parts = geometry.clipped(crossing, box) if len(crossing) else crossing
        return np.vstack([segments[within], parts])

    def _use(
        self, fill: Colour | None, stroke: Colour | None, width: float, dash: Sequence[float] = ()
    ) -> None:
        self.qt.setBrush(QBrush(QColor(fill)) if fill else QBrush())
        self.qt.setPen(_pen(QColor(stroke).rgba(), width, tuple(dash), ROUND) if stroke else NO_PEN)


def _length(segments: Array) -> float:
    x1, y1, x2, y2 = segments.T
    return float((abs(x2 - x1) + abs(y2 - y1)).sum())


@lru_cache(maxsize=512)
def _pen(rgba: int, width: float, dash: tuple[float, ...], cap: Qt.PenCapStyle) -> QPen:
    pen = QPen(QColor.fromRgba(rgba), width, cap=cap, join=Qt.PenJoinStyle.RoundJoin)
    if dash:
        pen.setDashPattern(dash)
    return pen
