"""A network's predictions over the plane of two features, with the training rows on top."""

from functools import partial

import contourpy
import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.colour_maps import rgba
from ravine.app.drawing.geometry import image_of
from ravine.app.drawing.legend import paint_heading
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import SMALL, Theme
from ravine.app.figures.data.dots import group_colour, paint_dots, shades_of
from ravine.core.base.language import tr
from ravine.core.elementwise import Array
from ravine.core.network.dataset import Dataset
from ravine.core.network.training.boundary import Boundary

MAX_POINTS = 1000
MAX_OUTLINED = 16  # classes
TINT = 0.3  # the opacity of a class's colour where the network is sure
MAX_ASPECT = 2.5  # a plane longer than this for its width is stretched to fill the panel


class BoundaryPanel:
    def __init__(
        self, dataset: Dataset, plane: tuple[Array, Array], rect: QRectF, run_name: str
    ) -> None:
        self.dataset, self.run_name = dataset, run_name
        room = Axes.inset(rect.adjusted(-4, 32, 8, 0))
        x, y = (Scale(float(values[0]), float(values[-1])) for values in plane)
        aspect = (x.high - x.low) / (y.high - y.low)
        if 1 / MAX_ASPECT < aspect < MAX_ASPECT:
            width = min(room.width(), room.height() * aspect)
            dx, dy = (room.width() - width) / 2, (room.height() - width / aspect) / 2
            room, rect = room.adjusted(dx, dy, -dx, -dy), rect.adjusted(dx, dy, 0, 0)
        self.rect = rect
        self.axes = Axes(room, x, y)
        self._grid = self.axes.to_x(plane[0]), self.axes.to_y(plane[1])

    def paint_backdrop(self, painter: Painter) -> None:
        dataset = self.dataset
        title = tr("Decision boundary") if dataset.classes else tr("Prediction")
        key = tr("dots are training rows") if dataset.classes else tr("purple is low, gold is high")
        rect, name, muted = self.rect, self.run_name, painter.theme.muted
        paint_heading(painter, rect, (title, tr("Boundary")))
        wordings = [f"{name}; {key}", name] * bool(name) + [key, ""]
        painter.text(rect.left(), rect.top() + 23, wordings, muted, size=SMALL, room=rect.width())
        points, labels = dataset.train_x[:MAX_POINTS], dataset.train_y[:MAX_POINTS]
        placed = self.axes.place(*points.T)
        groups = labels if dataset.classes else shades_of(labels, dataset.train_y)
        radius = min(self.axes.rect.width(), 340) / (140 if len(points) > 200 else 90)
        colour = partial(group_colour, painter.theme, bool(dataset.classes))
        paint_dots(painter, placed, groups, colour, radius)

    def paint(self, painter: Painter, boundary: Boundary | None) -> None:
        if boundary:
            rect, half = self.axes.rect, 0.5 / (len(boundary.lead) - 1)
            dx, dy = half * rect.width(), half * rect.height()  # a pixel is centred on its point
            with painter.within(rect):
                image = image_of(self._colours(painter.theme, boundary)[::-1])
                painter.image(rect.adjusted(-dx, -dy, dx, dy), image, smooth=True)
                if 1 < len(self.dataset.classes) <= MAX_OUTLINED:
                    self._paint_outlines(painter, boundary)
        self.axes.paint(painter, *self.dataset.features, grid=False, panel="boundary")

    def _level(self, values: Array) -> Array:
        """From −1 at the lowest target to 1 at the highest."""
        low, high = float(self.dataset.train_y.min()), float(self.dataset.train_y.max())
        levels: Array = np.clip(2 * (values.astype(float) - low) / (high - low or 1) - 1, -1, 1)
        return levels

    def _colours(self, theme: Theme, boundary: Boundary) -> Array:
        count = max(len(self.dataset.classes), 2)
        palette = np.array([rgba(theme.of_class(index))[:3] for index in range(count)])
        if self.dataset.classes:
            hues, opacity = boundary.winner, TINT * np.tanh(boundary.lead / 2)
        else:
            level = self._level(boundary.lead)
            hues, opacity = (level > 0).astype(int), 2 * TINT * abs(level)
        return np.dstack([palette[hues], 255 * opacity])

    def _paint_outlines(self, painter: Painter, boundary: Boundary) -> None:
        for winner in np.unique(boundary.winner)[:-1]:  # the other classes already outline the last
            signed = np.where(boundary.winner == winner, boundary.lead, -boundary.lead)
            for line in contourpy.contour_generator(*self._grid, signed).lines(0):
                painter.line(np.asarray(line), painter.theme.ink, 1.2)
