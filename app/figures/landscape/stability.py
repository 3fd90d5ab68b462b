"""The final loss over a run's settings, beside the path that its own setting takes."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from PyQt6.QtCore import QRectF, QSizeF

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.colour_maps import colours_at, rgba, viridis
from ravine.app.drawing.figure import Region
from ravine.app.drawing.map_marks import (
    SWATCH,
    neutral,
    paint_cells,
    paint_colour_bar,
    paint_swatch,
)
from ravine.app.drawing.note_plots import NotePlot
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import SMALL
from ravine.app.figures.landscape.paths import PathsFigure
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array
from ravine.core.landscape.race import RunResult
from ravine.core.maps.mapping import Axis, Stability

KEY_WIDTH = 78
MAP_WIDTH = 0.62  # as a fraction of the figure's width
NARROW = 500  # a figure narrower than this has room for the map alone
MAX_DECADES = 16  # of loss that the colours span; lower losses get the last colour
DASH = (3, 2.2)


@dataclass(frozen=True)
class Losses:
    """How final losses are measured: above the minimum on a log scale, if there is a minimum."""

    floor: float
    scale: Scale
    first: float  # the loss at the start
    clipped: bool  # some lie below the scale, and are drawn at its end

    @classmethod
    def of(cls, result: Stability) -> "Losses":
        assert result.map
        f, loss = result.surface, result.map.loss
        first = f(*result.landscape.start)
        first = first if math.isfinite(first) else 1.0
        lowest = float(np.fmin.reduce(loss, axis=None, initial=first))
        floor = min((f(*minimum) for minimum in f.minima), default=math.inf)
        if floor < first and lowest >= floor - 1e-9 * (first - floor):
            floor = floor if abs(floor) > 1e-12 * (first - floor) else 0.0
            top = first - floor
            least = max(lowest - floor, top / 10**MAX_DECADES, abs(floor) * 1e-13)
            return cls(
                floor, Scale(min(least, top / 10), top, log=True), first, lowest - floor < least
            )
        if (improved := loss[loss < first]).size:  # with no minimum, a few runs go very low
            lowest = float(np.percentile(improved, 20))
        return cls(0.0, Scale.around(lowest, first, margin=0), first, bool((loss < lowest).any()))

    @property
    def name(self) -> str:
        name = tr("final loss − minimum") if self.floor else tr("final loss")
        return tr("{name} (clipped)", name=name) if self.clipped else name

    def value(self, loss: Any) -> Any:
        return np.maximum(loss - self.floor, self.scale.low)


class StabilityFigure(PathsFigure):
    result: Stability
    note_margin = "above"

    def lay_out_plots(self) -> list[tuple[Axes, tuple[RunResult, ...]]]:
        race = self.result
        if race.map is None:
            return super().lay_out_plots()
        self.losses = losses = Losses.of(race)
        room = self.body.adjusted(self.indent(), 20, -8, -32)
        room.setSize(room.size().expandedTo(QSizeF(200, 20)))
        alone = self.rect.width() < NARROW
        split = room.left() + (1 if alone else MAP_WIDTH) * room.width()
        key = KEY_WIDTH if len(race.axes) == 2 else 10
        rect = QRectF(room.left(), room.top(), split - room.left() - key, room.height())
        x, *others = (_scale(axis) for axis in race.axes)
        span = losses.scale
        y = others[0] if others else Scale.around(span.low, span.high, log=span.log, margin=0.08)
        self.map_axes = Axes(rect, x, y)
        beside = QRectF(split + 48, room.top(), max(room.right() - split - 48, 20), room.height())
        return [] if alone else [(Axes.equal(beside, race.bounds), race.results)]

    def indent(self) -> float:
        return 52

    def label_room(self) -> QSizeF:
        room = super().label_room()
        if self.result.map is not None:
            room.setWidth((1 - MAP_WIDTH) * room.width() * (self.rect.width() >= NARROW))
        return room

    def note_plots(self) -> list[NotePlot]:
        return [] if self.result.map is None else [NotePlot("", self.map_axes)]

    def backdrop_key(self) -> Hashable:
        chosen = self.result.chosen  # a curve has its colour
        return super().backdrop_key(), self.result.map, chosen and chosen.colour

    def paint_backdrop(self, painter: Painter) -> None:
        race = self.result
        if race.map is None:
            super().paint_backdrop(painter)
            return
        axes = self.map_axes
        for beside, _ in self.plots:
            self.paint_surface(painter, beside)
            beside.paint(painter, *race.surface.variables, grid=False, panel="path")
        names = [axis.key.replace("_", " ") for axis in race.axes]
        if len(names) == 2:
            paint_cells(painter, axes.rect, self._colours(painter, race.map.loss.T))
            axes.paint(painter, *names, grid=False)
            self._paint_colour_bar(painter)
        else:
            self._paint_curve(painter, race.map.axes[race.axes[0].key], race.map.loss)
            axes.paint(painter, names[0], self.losses.name, grid=False)
        self._paint_boundary(painter)
        self._paint_key(painter)

    def paint(self, painter: Painter, position: float) -> None:
        super().paint(painter, position)
        race = self.result
        if race.map is None or race.chosen is None:
            return
        if self.plots and not race.chosen.path.diverged:
            rect, loss = self.plots[0][0].rect, format_number(race.chosen.path.losses[-1], 3)
            text = (
                tr("Its path: final loss {loss}", loss=loss),
                tr("final loss {loss}", loss=loss),
                "",
            )
            painter.text(rect.left(), rect.top() - 12, text, size=SMALL, room=rect.width())
        if not self.look.on_screen:
            with painter.within(self.map_axes.rect.adjusted(-8, -8, 8, 8)):
                x, y = self._setting()
                painter.marker(x, y, 7.5, painter.theme.paper, painter.theme.ink, width=1)
                painter.run_marker(x, y, race.chosen.colour)

    def regions(self) -> list[Region]:
        if self.result.map is None:
            return super().regions()
        axes = self.map_axes
        setting = Region("setting", axes.rect, axes.data_at, handle=self._setting())
        return [*super().regions(), setting]

    def _setting(self) -> tuple[float, float]:
        """Where the run's own setting is on the page, or the nearest point of the map."""
        run_result, axes = self.result.chosen, self.map_axes
        assert run_result and run_result.run
        values = [run_result.run.values()[axis.key] for axis in self.result.axes]
        if len(values) == 1:
            values.append(
                self.losses.value(
                    np.inf if run_result.path.diverged else run_result.path.losses[-1]
                )
            )
        rect = axes.rect
        x, y = np.clip(
            axes.place(*values), (rect.left(), rect.top()), (rect.right(), rect.bottom())
        )
        return float(x), float(y)

    def _colours(self, painter: Painter, loss: Array) -> Array:
        fractions = np.nan_to_num(self.losses.scale.fraction(self.losses.value(loss)).clip(0, 1))
        table = _shades(np.linspace(0, 1, 256)).astype(np.uint8)
        colours: Array = table[(255 * fractions).astype(int)]
        colours[np.isnan(loss)] = rgba(painter.theme.paper)  # a setting that a plug-in refuses
        colours[loss > self.losses.first] = rgba(neutral(painter.theme))
        colours[np.isinf(loss)] = 0
        return colours

    def _paint_curve(self, painter: Painter, settings: Array, loss: Array) -> None:
        axes, run_result = self.map_axes, self.result.chosen
        assert run_result
        background = np.where(
            (loss > self.losses.first)[:, None],
            rgba(neutral(painter.theme)),
            rgba(painter.theme.paper),
        )
        background[np.isinf(loss)] = 0
        paint_cells(painter, axes.rect, np.array([background, background]))
        with painter.within(axes.rect):
            values = np.where(np.isinf(loss), np.nan, self.losses.value(loss))
            painter.run_line(axes.place(settings, values), run_result.colour)

    def _paint_boundary(self, painter: Painter) -> None:
        boundary, axes = self.result.boundary, self.map_axes
        if boundary is None:
            return
        if len(boundary) == 1:
            points = axes.place(boundary[0].repeat(2), np.array([axes.y.low, axes.y.high]))
        else:
            points = axes.place(*boundary)
        with painter.within(axes.rect):
            painter.line(points, painter.theme.paper, 4)
            painter.line(points, painter.theme.ink, 1.6, DASH)

    def _paint_colour_bar(self, painter: Painter) -> None:
        shades = _shades(np.linspace(1, 0, 64))
        paint_colour_bar(painter, self.map_axes.rect, self.losses.scale, shades, KEY_WIDTH - 36)

    def _paint_key(self, painter: Painter) -> None:
        theme, plot = painter.theme, self.map_axes.rect
        x, y, right = plot.left(), plot.top() - 12, plot.right() + 10
        if len(self.result.axes) == 2:
            right += KEY_WIDTH - 10
            names = (
                self.losses.name,
                tr("loss − minimum") if self.losses.floor else tr("final loss"),
                tr("loss"),
            )
            middle, room = plot.center().y(), plot.height() + 20
            painter.text(
                right - 8, middle, names, theme.muted, align="centre", room=room, vertical=True
            )
        for name, colour in ((tr("ends higher"), neutral(theme)), (tr("diverged"), None)):
            paint_swatch(painter, x, y, colour)
            x += SWATCH + 15 + painter.text(x + SWATCH + 5, y, name, size=SMALL)
        if self.result.boundary is not None:
            painter.line(np.array([[x, y], [x + 20, y]]), theme.ink, 1.6, DASH)
            names = tr("theory's boundary"), tr("theory"), tr("limit")
            painter.text(x + 25, y, names, size=SMALL, room=right - x - 25)


def _scale(axis: Axis) -> Scale:
    return Scale(axis.low, axis.high, axis.log, axis.parameter.whole)


def _shades(fractions: Array) -> Array:
    """The first decades below the starting loss get most of the colours: most runs end there."""
    return colours_at(viridis(), (1 - fractions) ** 0.65)
