"""Paths over contours."""

import numpy as np
from PyQt6.QtCore import QRectF, QSizeF

from ravine.app.drawing.axes import Axes
from ravine.app.drawing.figure import Region
from ravine.app.drawing.painter import Painter
from ravine.app.figures.landscape.contours import (
    KEY_WIDTH,
    paint_contours,
    paint_gradient_field,
    paint_key,
    paint_minima,
)
from ravine.app.figures.landscape.model_inset import inset_rect, paint_model_inset
from ravine.app.figures.landscape.race import RaceFigure
from ravine.app.figures.landscape.step_arrows import key_rect, paint_step_arrows
from ravine.app.figures.landscape.track import Track
from ravine.core.elementwise import Array
from ravine.core.landscape.levels import levels_for
from ravine.core.landscape.model_surface import ModelSurface
from ravine.core.landscape.race import RunResult

MAX_CASED = 8  # with more paths on one plot, their rims would hide each other


class PathsFigure(RaceFigure):
    def lay_out(self) -> None:
        super().lay_out()
        self.plots = self.lay_out_plots()
        for axes, results in self.plots:
            xs, ys = ([each.path.points[:, axis] for each in results] for axis in (0, 1))
            self.tracks += [
                Track(run_result, line, axes.rect, cased=len(results) <= MAX_CASED)
                for run_result, line in zip(results, axes.place_lines(xs, ys), strict=True)
            ]

    def lay_out_plots(self) -> list[tuple[Axes, tuple[RunResult, ...]]]:
        rect = self.body.adjusted(self.indent(), 2, -KEY_WIDTH + 6, -32)
        rect.setSize(rect.size().expandedTo(QSizeF(20, 20)))
        return [(Axes.equal(rect, self.result.bounds), self.result.results)]

    def indent(self) -> float:
        return 44

    def plot_rects(self) -> list[QRectF]:
        return [axes.rect for axes, _ in self.plots]

    def obstacles(self, plot: QRectF) -> list[QRectF]:
        race, boxes = self.result, [inset_rect(plot)] if self._has_inset(plot) else []
        if race.trace and (update := race.trace.update(1)):
            inspected = (
                a for a, results in self.plots if race.chosen in results and a.rect == plot
            )
            boxes += [key_rect(axes, update, race.trace.points) for axes in inspected]
        return boxes

    def place(self, x: float, y: float) -> Array:
        return self.plots[0][0].place(x, y)

    def paint_backdrop(self, painter: Painter) -> None:
        axes = self.plots[0][0]
        self.paint_surface(painter, axes)
        axes.paint(painter, *self.result.axis_names, grid=False)
        levels = levels_for(self.result.surface, axes.bounds)
        paint_key(painter, axes.rect, levels, self.result.landscape.colour_map)

    def paint_surface(self, painter: Painter, axes: Axes, *, filled: bool = True) -> None:
        race = self.result
        paint_contours(painter, axes, race.surface, race.landscape.colour_map if filled else None)
        if race.landscape.gradient_field:
            with painter.within(axes.rect):
                paint_gradient_field(painter, axes, race.surface)

    def paint_landmarks(self, painter: Painter) -> None:
        minima = np.reshape(self.result.surface.minima, (-1, 2))
        for axes, _ in self.plots:
            with painter.within(axes.rect):
                paint_minima(painter, axes.place(*minima.T))

    def paint_tracks(self, painter: Painter, position: float) -> None:
        super().paint_tracks(painter, position)
        race = self.result
        for axes, results in self.plots:
            with painter.within(axes.rect):
                if not results or not all(each.is_given for each in results):
                    self.paint_start(painter, axes.place(*race.landscape.start))
                if (
                    race.trace
                    and race.chosen in results
                    and (update := race.trace.update(position))
                ):
                    paint_step_arrows(painter, axes, update, race.trace.points)
            if isinstance(race.surface, ModelSurface) and self._has_inset(axes.rect):
                paint_model_inset(painter, axes.rect, race.surface, results, position)

    def regions(self) -> list[Region]:
        (x, y), moves = self.result.landscape.start, self.result.start_moves
        plots = [
            Region(
                "start",
                axes.rect,
                axes.data_at,
                "pan" if moves else "none",
                (axes.x.high - axes.x.low, axes.y.high - axes.y.low),
                (float(axes.to_x(x)), float(axes.to_y(y))) if moves else None,
            )
            for axes, _ in self.plots
        ]
        return plots + self.note_regions()

    def _has_inset(self, plot: QRectF) -> bool:
        return isinstance(self.result.surface, ModelSurface) and plot.height() > 150
