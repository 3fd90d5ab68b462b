"""The marks that figures are made of. Sizes are in the figure's own units, and scale with it."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QBrush, QColor, QImage, QPainter, QPainterPath, QPen

from ravine.app.drawing import geometry
from ravine.app.drawing.halo import HALO, halo_image, outline_of
from ravine.app.drawing.look import Look as Look
from ravine.app.drawing.sprites import Sprites
from ravine.app.drawing.text import LINE_SPACING, fitting, wrapped
from ravine.app.drawing.theme import (
    NORMAL,
    Colour,
    faded,
    font,
    missing_characters,
    text_width,
)
from ravine.core.base.errors import BadInput, quoted
from ravine.core.base.language import tr
from ravine.core.elementwise import Array
from ravine.core.settings.colour import RunColour, palette_place

DASHES = (
    (),
    (4, 3),
    (0.3, 2.2),
    (2, 2.5, 0.3, 2.5),
    (1.5, 3),
    (9, 3),
    (4, 2, 0.3, 2, 0.3, 2),
    (0.3, 4),
)
# Each marker as (corners, rotation in degrees, inner radius). A circle has no corners.
MARKERS = (
    (0, 0, 1),
    (4, 45, 1),
    (3, 0, 1),
    (4, 0, 1),
    (3, 180, 1),
    (5, 0, 0.5),
    (5, 0, 1),
    (4, 0, 0.4),
)
ROUND, SQUARE, FLAT = Qt.PenCapStyle.RoundCap, Qt.PenCapStyle.SquareCap, Qt.PenCapStyle.FlatCap
NO_PEN = QPen(Qt.PenStyle.NoPen)
CASING = 1.0  # the rim on each side of a cased line
FEW_POINTS = 80  # a longer line is simplified first
DRAFT_DETAIL = 4  # in units; a draft of a long line leaves out what is smaller
CROWDED, SOLID = 25_000, 150_000  # longer lines are drawn thin, and then not antialiased


class Painter:
    def __init__(
        self,
        qt_painter: QPainter,
        look: Look,
        page: QRectF,
        scale: float | None,
        sprites: Sprites | None = None,
    ) -> None:
        """`scale` is pixels per unit, or None for a vector file. Only a draft has `sprites`."""
        self._sprites = sprites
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

    def part(
        self,
        key: Hashable,
        rect: QRectF,
        paint: Callable[["Painter"], None],
        *,
        lasting: bool = False,
    ) -> None:
        """Call `paint`, which draws within `rect`. The `key` holds all else that it depends on.

        A draft copies the part from the frame before, to the nearest pixel, if it is unchanged.
        A `lasting` part is likely to be, so its picture is made at once.
        """
        if self._sprites is None or self.scale is None:
            paint(self)
            return
        scale, size = self.scale, (rect.size() * self.scale).toSize()
        corner = QPointF((rect.topLeft() * scale).toPoint()) / scale

        def sprite() -> QImage:
            image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
            image.fill(0)
            with QPainter(image) as layer:
                layer.scale(scale, scale)
                layer.translate(-corner)
                paint(Painter(layer, self.look, rect, scale))
            image.setDevicePixelRatio(scale)
            return image

        if (image := self._sprites.get((key, size, scale), sprite, lasting)) is None:
            paint(self)
        else:
            self.qt.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            self.qt.drawImage(corner, image)

    def text(
        self,
        x: float,
        y: float,
        text: str | Sequence[str],
        colour: Colour | None = None,
        *,
        size: int = NORMAL,
        bold: bool = False,
        align: Literal["left", "centre", "right"] = "left",
        room: float = math.inf,
        vertical: bool = False,
        backed: bool = False,
        halo: bool = False,
    ) -> float:
        """Draw one line of plain text, centred on y, and return its width.

        Of several wordings, the first that fits in `room` is drawn. Text is never cut short.
        `backed` puts a box of the paper's colour behind it, and `halo` a rim around each letter.
        """
        line = fitting(text, room, size, bold)
        if not line:
            return 0
        face, metrics = font(size, bold)
        width = text_width(line, size, bold)
        left = -width * {"left": 0, "centre": 0.5, "right": 1}[align]
        start, ink = QPointF(left, metrics.capHeight() / 2), QColor(colour or self.theme.ink)

        def paint(own: Painter) -> None:
            own.qt.save()
            own.qt.translate(x, y)
            if vertical:
                own.qt.rotate(-90)
            if backed:
                backing = faded(own.theme.paper, 0.85)
                own.box(QRectF(left - 3, -0.7 * size, width + 6, 1.4 * size), backing, radius=3)
            own.qt.setFont(face)
            try:
                if halo:
                    own.write_halo(start, line)
                own.qt.setPen(ink)
                own.write(start, line)
            finally:
                own.qt.restore()

        if vertical:
            paint(self)
        else:
            box = QRectF(x + left - 4, y - size - 2, width + 8, 2 * size + 4)
            self.part((line, size, bold, ink.rgba(), backed, halo), box, paint)
        return width

    def write(self, start: QPointF, text: str) -> None:
        """Draw text with the painter's font. A file must not get boxes in place of letters."""
        if not self.look.on_screen:
            check_characters(text)
        self.qt.drawText(start, text)

    def write_halo(self, start: QPointF, text: str) -> None:
        if self.scale:  # stroking letters is slow, and labels are drawn at every frame
            corner, image = halo_image(text, self.qt.font(), self.theme.paper, self.scale)
            self.image(corner.translated(start), image, smooth=True)
        else:
            self.shape(
                outline_of(text, self.qt.font()).translated(start),
                stroke=self.theme.paper,
                width=HALO,
            )

    def paragraph(
        self,
        rect: QRectF,
        text: str,
        colour: Colour | None = None,
        *,
        size: int = NORMAL,
        bold: bool = False,
        centred: bool = False,
    ) -> float:
        """Draw plain text, wrapped to a rectangle's width, and return its height."""
        lines, spacing = wrapped(text, rect.width(), size, bold), LINE_SPACING * size
        height, colour = len(lines) * spacing, colour or self.theme.muted
        x, top = rect.left(), rect.top()
        if centred:
            x, top = rect.center().x(), rect.center().y() - height / 2
        for index, line in enumerate(lines):
            y = top + (index + 0.5) * spacing
            self.text(
                x, y, line, colour, size=size, bold=bold, align="centre" if centred else "left"
            )
        return height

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
        if not isinstance(outline, QPainterPath):
            outline = geometry.path_of(outline)
            outline.closeSubpath()
        self.qt.drawPath(outline)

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
                width = 1 / self.scale  # Qt draws this faster than numpy could simplify it
            elif not draft or len(points) > 2 * FEW_POINTS:
                points = geometry.simplified(points, 0.4 * pixel)
        segments = np.concatenate([points[:-1], points[1:]], axis=1)
        near = abs(points).max() < max(self._box.right(), self._box.bottom()) + 2000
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

    def marker(
        self,
        x: float,
        y: float,
        radius: float,
        fill: Colour | None,
        outline: Colour | None = None,
        kind: tuple[int, float, float] = MARKERS[0],
        width: float = 1.5,
    ) -> None:
        near = self._box.adjusted(-radius, -radius, radius, radius)
        if math.isnan(x + y) or not near.contains(x, y):
            return

        def paint(own: Painter) -> None:
            if kind[0]:
                own.shape(_marker_outline(*kind, radius).translated(x, y), fill, outline, width)
            else:
                own._use(fill, outline, width)
                own.qt.drawEllipse(QPointF(x, y), radius, radius)

        reach = math.ceil(1.3 * radius + width)
        key = kind, radius, width, _rgba(fill), _rgba(outline)
        self.part(key, QRectF(x - reach, y - reach, 2 * reach, 2 * reach), paint, lasting=True)

    def cross(self, x: float, y: float, colour: Colour) -> None:
        """The mark for where a run failed."""
        arms = np.array([x, y, x, y]) + 5 * np.array([[-1, -1, 1, 1], [-1, 1, 1, -1]])
        self.segments(arms, self.theme.paper, 5)
        self.segments(arms, colour, 2.4)

    def arrow(self, tail: Array, tip: Array, colour: Colour, width: float = 2) -> None:
        length = float(np.hypot(*(tip - tail)))
        if not 1 < length < 1e9:
            return
        along = (tip - tail) / length * min(3 + 2.5 * width, length)
        across = 0.45 * np.array([-along[1], along[0]])
        self.line(np.array([tail, tip - 0.8 * along]), colour, width)
        if geometry.inside(tip, self._box):
            self.shape(np.array([tip, tip - along + across, tip - along - across]), colour)

    def run_line(
        self, points: Array, colour: RunColour, width: float = 2, *, cased: bool = False
    ) -> None:
        """A line in the style of the run with this colour."""
        dash = DASHES[(palette_place(colour) - 1) % len(DASHES)] if self.look.printed else ()
        self.line(points, self.theme.run(colour), width, dash, cased=cased)

    def run_marker(self, x: float, y: float, colour: RunColour, radius: float = 5) -> None:
        """A run's marker. Shapes differ in print, and between the shades of one hue."""
        shade, hue = divmod(palette_place(colour) - 1, len(self.theme.palette))
        shape = shade + hue if self.look.printed else 0 if isinstance(colour, str) else shade
        kind = MARKERS[shape % len(MARKERS)]
        self.marker(x, y, radius, self.theme.run(colour), self.theme.paper, kind, 0.3 * radius)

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


def check_characters(text: str) -> None:
    """Refuse text that would be drawn with boxes in place of letters."""
    if missing := missing_characters(text):
        raise BadInput(
            tr(
                "no font on this computer has {letters}, which is in {text}. "
                "Install a font that has it (Noto covers most scripts), or export as SVG.",
                letters=quoted(missing),
                text=quoted(text),
            )
        )


@lru_cache(maxsize=64)
def _marker_outline(corners: int, turn: float, inner: float, radius: float) -> QPainterPath:
    angles = np.radians(turn) + np.arange(2 * corners) * np.pi / corners
    reach = 1.3 * radius * np.tile([1, min(inner, np.cos(np.pi / corners))], corners)
    outline = geometry.path_of(np.column_stack([reach * np.sin(angles), -reach * np.cos(angles)]))
    outline.closeSubpath()
    return outline


def _length(segments: Array) -> float:
    x1, y1, x2, y2 = segments.T
    return float((abs(x2 - x1) + abs(y2 - y1)).sum())


def _rgba(colour: Colour | None) -> int | None:
    return QColor(colour).rgba() if colour else None


@lru_cache(maxsize=512)
def _pen(rgba: int, width: float, dash: tuple[float, ...], cap: Qt.PenCapStyle) -> QPen:
    pen = QPen(QColor.fromRgba(rgba), width, cap=cap, join=Qt.PenJoinStyle.RoundJoin)
    if dash:
        pen.setDashPattern(dash)
    return pen
