"""Two features of a table, before and after preprocessing."""

import math

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.geometry import grid_of
from ravine.app.drawing.legend import paint_heading
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.text import wrapped
from ravine.app.drawing.theme import SMALL, Theme, faded, text_width
from ravine.app.figures.data.dots import SHADES, group_colour, paint_dots, shades_of
from ravine.app.figures.data.preview import GAP, DataPreviewFigure
from ravine.core.base.language import listed, tr
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array
from ravine.core.network.data.preprocessing import ROTATING
from ravine.core.network.preview import PreprocessingStage, Scatter
from ravine.core.settings.parameters import option_caption

TALL, WIDE = 340, 560  # what the variance needs to fit below two plots, and beside one
# If one range is this many times the other, each axis gets its own scale. A rotation looks right
# only on equal scales, so it keeps them longer.
MAX_ASPECT, MAX_ASPECT_IF_ROTATED = 3, 25


class ScatterFigure(DataPreviewFigure):
    """Playback moves the points through the steps of preprocessing."""

    def lay_out(self) -> None:
        preview = self.result
        assert isinstance(preview.picture, Scatter)
        self.stages, labels = preview.picture.stages, preview.picture.labels
        self.length = len(self.stages) - 1
        self.groups, self.names, self.key = labels, list(preview.classes), preview.label_name
        if not preview.classes:
            low, high = float(labels.min()), float(labels.max())
            self.groups = shades_of(labels, labels)
            self.names = [*[""] * (SHADES - 1), format_number(high, 3)]
            self.key = tr("{name} from {low}", name=preview.label_name, low=format_number(low, 3))
        super().lay_out()

    def lay_out_samples(self, body: QRectF) -> QRectF | None:
        main, rest = body.adjusted(0, 22, 0, 0), None
        is_tall = main.height() >= TALL
        usual = is_tall or (main.width() >= WIDE and not self.length)
        if self.result.explained is not None and self.look.shows("variance", usually=usual):
            rest = QRectF(main)
            if self.length and is_tall:
                main.setHeight(main.height() - min(0.3 * main.height(), 190))
                rest.setTop(main.bottom() + 8)
            else:
                main.setWidth(0.68 * main.width())
                rest.setLeft(main.right() + GAP)
        self.panels = grid_of(main, 1, 2 if self.length else 1, GAP)
        return rest

    def components_at(self, position: float) -> int:
        return self.result.components * (self.result.data.preprocess in ROTATING)

    def sample_axes(self) -> list[Axes]:
        ends = zip(self.panels, (self.stages[0], self.stages[-1]), strict=False)
        return [self.axes_for(panel, stage.points)[0] for panel, stage in ends]

    def paint_samples(self, painter: Painter) -> None:
        self._paint_key(painter)
        first = self.stages[0]
        titles = (tr("Before"),) if self.length else (tr("As read"),)
        self._paint_points(painter, self.panels[0], first.points, first, titles)

    def paint_changes(self, painter: Painter, position: float) -> None:
        if self.length:
            index = math.ceil(position)
            stage, fraction = self.stages[index], position - index + 1
            eased = fraction * fraction * (3 - 2 * fraction)
            points = _between(self.stages[max(index - 1, 0)], stage, eased)
            after = tr("After {method}", method=option_caption(self.result.data.preprocess))
            is_moving = position < self.length
            titles = (tr(stage.name).capitalize(),) if is_moving else (after, tr("After"))
            self._paint_points(painter, self.panels[1], points, stage, titles)

    def axes_for(self, panel: QRectF, points: Array) -> tuple[Axes, bool]:
        """Axes that also show the origin if it is near, and whether their scales are equal."""
        rect = Axes.inset(panel.adjusted(0, 20, 10, 0))
        low, high = points.min(axis=0), points.max(axis=0)
        spans = high - low
        near = np.maximum(low, -high) < 2 * spans
        low = np.where(near, np.minimum(low, 0), low)
        high = np.where(near, np.maximum(high, 0), high)
        x, y = (Scale.around(float(a), float(b)) for a, b in zip(low, high, strict=True))
        rotated = self.result.data.preprocess in ROTATING
        if spans.max() > (MAX_ASPECT_IF_ROTATED if rotated else MAX_ASPECT) * spans.min():
            return Axes(rect, x, y), False
        return Axes.equal(rect, (x.low, x.high, y.low, y.high)), True

    def _colour(self, theme: Theme, group: int) -> QColor:
        return group_colour(theme, bool(self.result.classes), group)

    def _paint_key(self, painter: Painter) -> None:
        """Which colour is which class. Classes that have no room are counted."""
        theme, x, y, right = painter.theme, self.rect.left(), self.rect.top() + 7, self.rect.right()
        wordings = self.key, tr("class") if self.result.classes else tr("target")
        x += painter.text(x, y, wordings, theme.muted, room=self.rect.width() / 2) + 14
        for group, name in enumerate(self.names):
            kept = 70 * (group + 1 < len(self.names))
            if x + 8 + text_width(name) > right - kept:
                more = tr("+ {count:,} more", count=len(self.names) - group)
                painter.text(x, y, (more, ""), theme.muted, size=SMALL, room=right - x)
                return
            painter.marker(x, y, 4.5, self._colour(theme, group))
            x += painter.text(x + 8, y, name) + (24 if name else 10)
        shown, train = len(self.groups), self.result.sizes[0]
        rows = (
            tr("the first {shown:,} training rows", shown=shown)
            if shown < train
            else tr("training rows")
        )
        painter.text(right, y, (rows, ""), theme.muted, size=SMALL, align="right", room=right - x)

    def _paint_points(
        self,
        painter: Painter,
        panel: QRectF,
        points: Array,
        stage: PreprocessingStage,
        titles: tuple[str, ...],
    ) -> None:
        theme = painter.theme
        axes, equal = self.axes_for(panel, points)
        stds = listed((format_number(std, 2) for std in points.std(axis=0)), with_and=True)
        scales = [tr("unequal scales")] * (not equal)
        paint_heading(painter, panel, titles, ("; ".join([f"std {stds}", *scales]), *scales))
        with painter.within(axes.rect):
            (x, y), rect = axes.place(0, 0), axes.rect
            zero_lines = [[x, rect.top(), x, rect.bottom()], [rect.left(), y, rect.right(), y]]
            painter.segments(np.array(zero_lines), theme.rule)
            placed = axes.place(points[:, 0], points[:, 1])
            radius = 2.6 if len(points) > 200 else 3.5
            paint_dots(
                painter, placed, self.groups, lambda n: faded(self._colour(theme, n), 0.8), radius
            )
        # A name that is too long for its axis keeps its first words.
        names = zip(stage.axis_names, (rect.width(), rect.height()), strict=True)
        x_name, y_name = ("".join(wrapped(name, room)[:1]) for name, room in names)
        axes.paint(painter, x_name, y_name, grid=False, panel="samples")


def _between(first: PreprocessingStage, second: PreprocessingStage, fraction: float) -> Array:
    """Interpolates between two stages. A rotation is interpolated by angle, to keep the size."""
    turn = second.turn
    if turn is None:
        return np.asarray((1 - fraction) * first.points + fraction * second.points)
    angle = fraction * math.atan2(turn[1, 0], turn[0, 0])
    cos, sin = math.cos(angle), math.sin(angle)
    mirror = 1 + fraction * (np.linalg.det(turn) - 1)
    return np.asarray(first.points @ np.array([[cos, -sin], [sin, cos]]) * (1, mirror))
