"""What figures draw with: shapes, and also text, markers and the styles of runs."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor, QImage, QPainter, QPainterPath

from ravine.app.drawing import geometry
from ravine.app.drawing.halo import HALO, halo_image, outline_of
from ravine.app.drawing.look import Look as Look
from ravine.app.drawing.shapes import ShapePainter
from ravine.app.drawing.sprites import Sprites
from ravine.app.drawing.text import LINE_SPACING, fitting, wrapped
from ravine.app.drawing.theme import NORMAL, Colour, faded, font, missing_characters, text_width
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


class Painter(ShapePainter):
    def __init__(
        self,
        qt_painter: QPainter,
        look: Look,
        page: QRectF,
        scale: float | None,
        sprites: Sprites | None = None,
    ) -> None:
        """Only a draft has `sprites`."""
        super().__init__(qt_painter, look, page, scale)
        self._sprites = sprites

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
        A `lasting` part will probably be needed again, so its picture is made at once.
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
        self, rect: QRectF, text: str, *, size: int = NORMAL, centred: bool = False
    ) -> None:
        """Draw muted plain text, wrapped to a rectangle's width."""
        lines, spacing = wrapped(text, rect.width(), size), LINE_SPACING * size
        x, top = rect.left(), rect.top()
        if centred:
            x, top = rect.center().x(), rect.center().y() - len(lines) * spacing / 2
        for index, line in enumerate(lines):
            y = top + (index + 0.5) * spacing
            self.text(
                x, y, line, self.theme.muted, size=size, align="centre" if centred else "left"
            )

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


def _rgba(colour: Colour | None) -> int | None:
    return QColor(colour).rgba() if colour else None
