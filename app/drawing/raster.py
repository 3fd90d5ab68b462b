"""Figures as pixels, for the window, pictures and clips."""

import math
import time
from dataclasses import replace
from typing import Any

from PyQt6.QtCore import QPointF, QRectF, QSize, QSizeF
from PyQt6.QtGui import QImage, QPainter

from ravine.app.drawing.figure import Figure, paint_back, paint_front
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.sprites import Sprites


class Raster:
    """Paints figures as pixels, and caches the layers that the next frame may use again."""

    def __init__(self, max_seconds: float = math.inf) -> None:
        """After `max_seconds`, the rest of the history is left for later and `behind` is set."""
        self.behind = False
        self._max_seconds = max_seconds
        self._key: object = None
        self._draft: Figure[Any] | None = None  # the figure that the sprites are of
        self._backdrop = QImage()
        self._backdrop_is_draft = False
        self._sprites = Sprites()
        self._history = QImage()
        self._frames = QImage(), QImage()
        self._history_of: tuple[object, int] = (None, 0)

    def paint(
        self, qt_painter: QPainter, figure: Figure[Any], position: float, size: QSize, scale: float
    ) -> None:
        """Fill `size` pixels of a painter that counts in pixels, with `scale` pixels to a unit."""
        page = QRectF(QPointF(), QSizeF(size) / scale)
        look = figure.look
        exact_look = replace(look, draft=False) if look.draft else look
        key = (type(figure), figure.backdrop_key(), figure.rect, exact_look, size, scale)
        sprites = self._sprites_for(figure)
        if key != self._key or (self._backdrop_is_draft and not look.draft):
            self._backdrop_is_draft = look.draft
            self._key, self._history_of = None, (None, 0)
            self._backdrop = _sized(self._backdrop, size)
            with QPainter(self._backdrop) as layer:
                layer.scale(scale, scale)
                paint_back(Painter(layer, look, page, scale, sprites), figure, page)
            self._key = key
        finished = figure.finished_chunks(position)
        if finished:
            owner, painted = self._history_of
            if owner is not figure or painted > finished:
                self._history, painted = _sized(self._history, size), 0
                with QPainter(self._history) as layer:
                    layer.drawImage(0, 0, self._backdrop)
            with QPainter(self._history) as layer:
                layer.scale(scale, scale)
                deadline = time.perf_counter() + self._max_seconds
                while painted < finished and time.perf_counter() < deadline:
                    figure.paint_chunk(Painter(layer, look, page, scale, sprites), painted)
                    painted += 1
            self._history_of = (figure, painted)
        self.behind = finished > 0 and self._history_of[1] < finished
        qt_painter.drawImage(0, 0, self._history if finished else self._backdrop)
        qt_painter.scale(scale, scale)
        paint_front(Painter(qt_painter, look, page, scale, sprites), figure, position)

    def image(self, figure: Figure[Any], position: float, size: QSize, scale: float) -> QImage:
        """On screen, two images take turns. Qt copies one first if a caller still holds it."""
        image = _sized(self._frames[0], size)
        if figure.look.on_screen:
            self._frames = self._frames[1], image
        with QPainter(image) as qt_painter:
            self.paint(qt_painter, figure, position, size, scale)
        return QImage(image)

    def _sprites_for(self, figure: Figure[Any]) -> Sprites | None:
        last, self._draft = self._draft, figure if figure.look.draft else None
        if last is None or last.look != figure.look:
            self._sprites = Sprites()
        elif last is not figure:
            self._sprites.next_frame()
        return self._sprites if figure.look.draft else None


def _sized(image: QImage, size: QSize) -> QImage:
    """An image to paint over. An old one is used again, because fresh memory is slow to touch."""
    if image.size() == size:
        return image
    image = QImage(size, QImage.Format.Format_RGB32)
    if image.isNull() and not size.isEmpty():
        raise MemoryError
    return image
