"""Images before and after preprocessing, their mean and their eigen-images."""

import math

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor

from ravine.app.figures.geometry import grid_of, image_of
from ravine.app.figures.legend import paint_heading
from ravine.app.figures.portrait import GAP, PortraitFigure
from ravine.app.figures.sketch import Sketch
from ravine.app.figures.variance import VariancePanel
from ravine.core.elementwise import Array
from ravine.core.network.portrait import MOST_EIGEN_IMAGES, Gallery

HEADING = 22
SEAM = 3


class GalleryFigure(PortraitFigure):
    """Playback brings the components in one by one."""

    unit = "component"

    def lay_out(self) -> None:
        portrait, body = self.result, self.body
        assert isinstance(portrait.picture, Gallery)
        self.gallery, self.length = portrait.picture, portrait.components
        count = 1 + (self.gallery.after is not None) + 2 * (self.gallery.eigen is not None)
        square = (body.width() + GAP) / count - GAP + HEADING
        upper = QRectF(body)
        upper.setHeight(min(max(square, 0.5 * body.height()), 0.64 * body.height()))
        lower = body.adjusted(0, upper.height() + 14, 0, 0)
        self.panels = grid_of(upper, 1, count, GAP)
        side = max(min(lower.height() - HEADING, 0.16 * lower.width()), 4)
        self.mean_panel = QRectF(lower.left(), lower.top(), side, side + HEADING)
        last = grid_of(lower, 1, 3, GAP)[-1]
        self.eigen_panel = lower.adjusted(side + GAP, 0, -last.width() - GAP, 0)
        if portrait.explained is not None:
            self.variance = VariancePanel(portrait.explained, last)
        before = self.gallery.before
        self.black, self.white = min(float(before.min()), 0), max(float(before.max()), 1)

    def paint_backdrop(self, sketch: Sketch) -> None:
        super().paint_backdrop(sketch)
        gallery, method = self.gallery, self.result.data.preprocess
        title = "As read" if method == "none" else "Before"
        _paint_tiles(sketch, self.panels[0], self._plain(gallery.before), title, "training images")
        _paint_tiles(sketch, self.mean_panel, self._plain(gallery.mean), "Mean")
        if gallery.after is not None:
            _paint_tiles(sketch, self.panels[1], _signed(sketch, gallery.after), f"After {method}")
        if gallery.eigen is not None:
            tiles = _signed(sketch, gallery.eigen[:MOST_EIGEN_IMAGES])
            key = "blue is below 0, orange above" if gallery.eigen.shape[3] == 1 else "grey is 0"
            _paint_tiles(sketch, self.eigen_panel, tiles, "Eigen-images", key)

    def paint(self, sketch: Sketch, position: float) -> None:
        super().paint(sketch, position)
        if self.variance is None:
            return
        count, method = int(position), self.result.data.preprocess
        used = f"{count:,} component{'s' * (count != 1)}"
        rebuilt = "After pca, rebuilt" if method == "pca" else "Rebuilt"
        whitened = "After whiten" if method == "whiten" else "Whitened"
        tiles = self._plain(self.gallery.rebuilt(count))
        _paint_tiles(sketch, self.panels[-2], tiles, rebuilt, f"from {used}")
        tiles = _signed(sketch, self.gallery.whitened(count))
        _paint_tiles(sketch, self.panels[-1], tiles, whitened, f"{used}, as pixels")
        self.variance.paint(sketch, count)

    def _plain(self, images: Array) -> Array:
        levels: Array = np.clip((images - self.black) / (self.white - self.black), 0, 1)
        return np.broadcast_to(255 * levels, (*images.shape[:3], 3))


def _signed(sketch: Sketch, images: Array) -> Array:
    """Colours for values on both sides of zero, each image scaled by its own largest."""
    peaks = abs(images).max(axis=(1, 2, 3), keepdims=True)
    levels: Array = images / np.where(peaks > 0, peaks, 1)
    if images.shape[3] == 3:
        return np.asarray(127.5 * (1 + levels))
    theme = sketch.theme
    below, zero, above = (
        np.array(QColor(colour).getRgb()[:3], np.float32)
        for colour in (theme.run(1), theme.panel, theme.run(2))
    )
    colours: Array = zero + abs(levels) * (np.where(levels < 0, below, above) - zero)
    return colours


def _paint_tiles(sketch: Sketch, rect: QRectF, tiles: Array, title: str, aside: str = "") -> None:
    """As many of the tiles as fill the rectangle's width in whole rows, as large as can be."""
    paint_heading(sketch, rect, title, aside)
    room = rect.adjusted(0, HEADING, SEAM, SEAM)
    if room.isEmpty():
        return
    count, aspect = len(tiles), tiles.shape[1] / tiles.shape[2]

    def rows(columns: int) -> int:
        return min(int(room.height() / (room.width() / columns * aspect) + 0.02), count // columns)

    def worth(columns: int) -> float:
        filled: float = rows(columns) * aspect / columns
        return filled * math.sqrt(min(rows(columns) * columns, 12))

    columns = max(range(1, count + 1), key=worth)
    width = min(room.width() / columns, room.height() / aspect)
    room = QRectF(room.left(), room.top(), width * columns, width * aspect * max(rows(columns), 1))
    cells = grid_of(room.adjusted(0, 0, -SEAM, -SEAM), max(rows(columns), 1), columns, SEAM)
    for cell, tile in zip(cells, tiles, strict=False):
        sketch.image(cell, image_of(tile))
