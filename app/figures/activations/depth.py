"""Every network's spread, saturation and dead units against depth."""

import math
from dataclasses import dataclass

import numpy as np

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.figure import Figure
from ravine.app.drawing.geometry import grid_of, up_to
from ravine.app.drawing.legend import Legend, LegendEntry, paint_heading
from ravine.app.drawing.note_plots import Marks, NotePlot
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.text import LINE_SPACING, fitting
from ravine.app.drawing.theme import SMALL, faded, text_width
from ravine.app.figures.activations import captions
from ravine.app.figures.activations.names import health_colour
from ravine.core.activations.verdicts import Health
from ravine.core.activations.wording import headline
from ravine.core.base.language import tr, translatable
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array
from ravine.core.settings.colour import RunColour
from ravine.core.survey import RowResult, Survey

# Each panel's name, with its title and a shorter one.
TITLES = {
    "signal": (translatable("Activation std"), translatable("Signal")),
    "gradient": (translatable("Gradient std"), translatable("Gradient")),
    "saturated": (translatable("Saturated values, %"), translatable("Saturated")),
    "dead": (translatable("Dead units, %"), translatable("Dead")),
}
PANELS, STDS = tuple(TITLES), ("signal", "gradient")
FLOAT32_LIMIT = 1e38  # a curve that went further would flatten all the others
ROOM_FOR_PERCENTAGES = 340  # a lower figure has the stds alone
NAME_ROOM = 67  # below the lowest plots, for the names of a model's layers
FEW_ROWS, KEY_ROOM = 6, 36  # more rows need two columns of the legend, each with its keys
FEW_LAYERS = 20  # each gets a dot


@dataclass(frozen=True)
class _Panel:
    name: str
    axes: Axes
    curves: list[Array]  # each row's values, by layer
    lowest: bool  # no other panel is below it

    @property
    def backward(self) -> bool:
        return self.name == "gradient"


class DepthFigure(Figure[Survey]):
    unit = translatable("layer")

    def lay_out(self) -> None:
        survey, self.length = self.result, len(self.result.names)
        rows = [row.profile.layers for row in survey.findings]
        curves = {
            "signal": [np.array([layer.output.std for layer in row]) for row in rows],
            "gradient": [np.array([layer.gradient.std for layer in row]) for row in rows],
            "saturated": [np.array([100 * layer.saturated for layer in row]) for row in rows],
            "dead": [np.array([100 * layer.dead for layer in row]) for row in rows],
        }
        wanted = survey.activations.theory and self.look.shows("signal")
        self.theory = [np.array([p.std for p in f.predictions if wanted]) for f in survey.findings]
        drawn = [stds for name in STDS if self.look.shows(name) for stds in curves[name]]
        keys = [tr("dashed: theory")] * any(map(len, self.theory))
        keys += [tr("×: zero, or beyond float32")] * any(
            not _drawable(stds).all() for stds in drawn
        )
        keys += [tr("ring: first wrong layer")] * any(row.verdict.layer for row in survey.findings)
        self.footer = captions.footer(survey, keys, self.rect, self.look)
        # The legend may be taller than usual, so that twelve rows all keep their names on a slide.
        rest, extra_height = self.footer.rest, 0.3 * self.footer.rest.height()
        room = rest.width() / 2 - KEY_ROOM if len(rows) > FEW_ROWS else math.inf
        entries = [_entry(row, room) for row in survey.findings]
        self.legend = Legend(entries, rest.adjusted(0, 0, 0, extra_height), self.look)
        rest = self.legend.rest.adjusted(0, 0, 0, -extra_height)
        self.has_names = bool(survey.activations.model) and rest.height() > 3 * NAME_ROOM
        body = rest.adjusted(0, 0, 0, (28 - NAME_ROOM) * self.has_names)
        roomy = body.height() > ROOM_FOR_PERCENTAGES
        names = [name for name in PANELS if self.look.shows(name, usually=roomy or name in STDS)]
        upper, lower = names[:2], names[2:]
        height = max(0.36 * body.height(), 84) if lower else 0
        # The upper plots have no label below them, so they take that room.
        cells = grid_of(body.adjusted(0, 0, 0, 12 * bool(lower) - height), 1, len(upper), 8)
        cells += grid_of(body.adjusted(0, body.height() - height, 0, 0), 1, 2, 8)
        first = 0.5 if cells[0].width() > 250 else 0  # a narrow axis needs 0 for a second label
        x = Scale(first, self.length + 0.5, whole=True)
        self.panels = []
        for name, cell in zip(names if rows and self.length else (), cells, strict=False):
            extra = self.theory if name == "signal" else []
            y = _log_scale(curves[name] + extra) if name in STDS else Scale(-4, 104)
            axes = Axes(Axes.inset(cell.adjusted(-12, 22, 0, 0)), x, y)
            self.panels.append(_Panel(name, axes, curves[name], name in (lower or upper)))

    def paint_backdrop(self, painter: Painter) -> None:
        if not self.panels:
            painter.paragraph(self.rect, tr(captions.NO_ROWS), centred=True)
            return
        self.legend.paint(painter)
        for panel in self.panels:
            rect = panel.axes.rect
            title, short = map(tr, TITLES[panel.name])
            _, title = self.look.axis_labels("", title, panel.name)
            paint_heading(painter, rect.adjusted(0, -23, 0, 0), (title, short))
            x_label = tr("layer") * (panel.lowest and not self.has_names)
            panel.axes.paint(painter, x_label, x_ticks=not self.has_names, panel=panel.name)
            if panel.lowest and self.has_names:
                self._paint_names(painter, panel.axes)
        for row, stds in zip(self.result.findings, self.theory, strict=True):
            colour = faded(painter.theme.run(row.colour), 0.7)
            points = _points(self.panels[0].axes, stds)
            painter.line(points[np.isfinite(points[:, 1])], colour, 1.2, (4, 4))

    def _paint_names(self, painter: Painter, axes: Axes) -> None:
        """As many of the layers' names as fit, each with as many of its last parts as fit."""
        step = math.ceil(LINE_SPACING * SMALL * self.length / axes.rect.width())
        for layer in range(self.length - 1, -1, -step):
            parts = self.result.names[layer].split(".")
            wordings = [*(".".join(parts[first:]) for first in range(len(parts))), str(layer + 1)]
            x, y = float(axes.to_x(layer + 1)), axes.rect.bottom() + 9  # clear of a ring
            name, muted = fitting(wordings, NAME_ROOM - 5, SMALL), painter.theme.muted
            painter.text(x, y, name, muted, size=SMALL, align="right", vertical=True)

    def paint(self, painter: Painter, position: float) -> None:
        if not self.panels:
            return
        self.footer.paint(painter, self.unit, int(position))
        for panel in self.panels if position >= 1 else ():
            for row, values in zip(self.result.findings, panel.curves, strict=True):
                self._paint_curve(painter, panel, values, row.colour, position)
                wrong = captions.wrong_layer(self.result, row)
                if wrong is not None and panel.name in STDS and position >= self.length:
                    x, y = _points_or_edge(panel.axes, values)[wrong]
                    painter.marker(x, y, 7, None, health_colour(painter.theme, row.verdict.health))

    def note_plots(self) -> list[NotePlot]:
        plots = []
        for panel in self.panels:
            rows = {}
            for row, values in zip(self.result.findings, panel.curves, strict=True):
                layers = np.arange(1, len(values) + 1)
                positions = layers[::-1] if panel.backward else layers
                rows[row.number] = Marks(layers, _points_or_edge(panel.axes, values), positions)
            plots.append(NotePlot(panel.name, panel.axes, rows=rows))
        return plots

    def explain(self, x: float, y: float, position: float) -> str:
        """Every row's number at the layer under the pointer, or the reasons for the verdicts."""
        for panel in self.panels:
            if panel.axes.rect.contains(x, y):
                layer = min(max(round(panel.axes.data_at(x, y)[0]), 1), self.length) - 1
                rows = zip(self.result.findings, panel.curves, strict=True)
                lines = [f"{row.title}: {format_number(values[layer], 3)}" for row, values in rows]
                quantity, name = tr(TITLES[panel.name][0]), self.result.names[layer]
                heading = tr("{quantity} at {layer}", quantity=quantity, layer=name)
                return "\n".join([heading, *lines])
        if y < self.legend.rest.top():
            return "\n\n".join(map(captions.explain_row, self.result.findings))
        return ""

    def _paint_curve(
        self, painter: Painter, panel: _Panel, values: Array, colour: RunColour, position: float
    ) -> None:
        """Paint one curve. Where it leaves the axis, it has a gap and a cross on the edge."""
        order, theme = -1 if panel.backward else 1, painter.theme
        points = _points(panel.axes, values)[::order]
        so_far, passed = up_to(points, position - 1), points[: int(position)]
        lost = ~np.isfinite(passed[:, 1])
        painter.run_line(so_far, colour, 2.4)
        if self.length <= FEW_LAYERS:
            painter.dots(passed[~lost], theme.run(colour), 2.8)
        first_lost = np.flatnonzero(lost & np.diff(lost, prepend=False))
        for x, y in _points_or_edge(panel.axes, values)[::order][first_lost]:
            painter.cross(x, y, theme.run(colour))
        x, y = so_far[-1]
        painter.run_marker(x, y, colour, 4.5)


def _entry(row: RowResult, room: float) -> LegendEntry:
    """A name that leaves no room for a bad verdict gives way to the row's number."""
    verdict = f"{headline(row.verdict)} {captions.wrong_place(row)}".strip()
    colour = row.colour
    if row.verdict.health is not Health.FAILING:
        return LegendEntry(row.title, colour, verdict)
    name = fitting(row.title, room - text_width(verdict, SMALL), bold=True)
    return LegendEntry(name or tr("row {number}", number=row.number), colour, warning=verdict)


def _log_scale(curves: list[Array]) -> Scale:
    """At least a decade, so that a level line looks level."""
    values = np.concatenate([[math.nan], *curves])
    drawn = values[_drawable(values)].tolist() or [1.0]
    low, high = min(drawn), max(drawn)
    spare = max(1, math.sqrt(10 * low / high))
    return Scale.around(low / spare, high * spare, log=True)


def _drawable(stds: Array) -> Array:
    fits: Array = (stds > 1 / FLOAT32_LIMIT) & (stds < FLOAT32_LIMIT)
    return fits


def _points(axes: Axes, values: Array) -> Array:
    """NaN where a value has no place on the axes."""
    shown = np.where(_drawable(values), values, math.nan) if axes.y.log else values
    return axes.place(np.arange(1, len(values) + 1), shown)


def _points_or_edge(axes: Axes, values: Array) -> Array:
    """A value that has no place on the axes is put at their top or their bottom."""
    x, y = _points(axes, values).T
    edges = np.where(values > 1, axes.rect.top(), axes.rect.bottom())
    return np.column_stack([x, np.where(np.isfinite(y), y, edges)])
