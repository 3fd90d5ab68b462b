"""A grid of histograms: a row for each network, and a column for each layer."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import Axes
from ravine.app.drawing.figure import Figure, Region
from ravine.app.drawing.geometry import grid_of
from ravine.app.drawing.histogram import MIN_ZEROS, TINY, HistogramAxes
from ravine.app.drawing.note_plots import UNIT, Marks, NotePlot
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.shared_labels import SharedLabels
from ravine.app.drawing.theme import SMALL, faded, mixed, text_width
from ravine.app.figures.activations import captions
from ravine.app.figures.activations.inspected import inspected
from ravine.app.figures.activations.inspector import InspectorPanel
from ravine.app.figures.activations.names import ColumnNames, RowNames, health_colour
from ravine.app.figures.activations.shared_axes import SharedAxes
from ravine.core.activations.propagation import LayerStatistics
from ravine.core.activations.spread import Spread
from ravine.core.base.language import tr, translatable
from ravine.core.base.notation import format_number
from ravine.core.survey import RowResult, Survey

PANELS = ("histograms", "inspector")
# Widths of a column with its gap. A deep network shows only some of its layers at once.
USUAL_WIDTH, MIN_WIDTH, GAP = 72, 50, 14
WIDE_COLUMN = 100  # it has room for larger tick labels
# Heights of a row. A low row has the ends of its axis beside it, instead of labels below it.
LOW_ROW, TALL_ROW, MAX_HEIGHT = 34, 80, 190
MIN_HEIGHT_BESIDE_INSPECTOR = 24  # with less, only the inspected row is shown


@dataclass(frozen=True)
class _Row:
    row_result: RowResult
    rect: QRectF
    plots: list[QRectF]
    axes: HistogramAxes
    wrong: int | None  # the first layer that goes wrong


class ActivationsFigure(Figure[Survey]):
    unit = translatable("layer")
    backward = False
    note_margin = "beside"

    def spread(self, layer: LayerStatistics) -> Spread:
        return layer.output

    def lay_out(self) -> None:
        survey, self.length = self.result, len(self.result.names)
        self.rows: list[_Row] = []
        self.inspector: InspectorPanel | None = None
        if not survey.findings or not self.length:
            return
        self.axes, rows = SharedAxes(survey, self.spread, self.backward), survey.findings
        usual = survey.activations.inspector and not survey.activations.model
        below = InspectorPanel.usual_height(self.rect) * self.look.shows("inspector", usually=usual)
        has_grid = self.look.shows("histograms") and (not below or self.rect.height() > below + 90)
        self.footer = captions.footer(survey, self._keys() * has_grid, self.rect, self.look)
        body = self.footer.rest
        if not has_grid:
            self.inspector = InspectorPanel(survey, body)
            return
        if below:
            self.inspector = InspectorPanel(survey, body.adjusted(0, body.height() - below, 0, 0))
            body = body.adjusted(0, 0, 0, -below - 6)
            if body.height() < MIN_HEIGHT_BESIDE_INSPECTOR * (len(rows) + 0.75):
                rows = inspected(survey)[:1]
        self.axis_labels = SharedLabels(body, self.look, "histograms")
        self._lay_out_grid(self.axis_labels.rest, rows)

    def _lay_out_grid(self, body: QRectF, rows: Sequence[RowResult]) -> None:
        axes, names = {row: self.axes.of_row[row] for row in rows}, self.result.names
        wrong = [captions.wrong_layer(self.result, row) for row in rows]
        marked = [inspected(self.result)[1]] * bool(self.inspector) + wrong
        heading, steady = 0.0, self.look.on_screen or self.look.swept
        for _attempt in range(3):  # the headings' height and the names' width depend on each other
            height = min((body.height() - heading) / len(rows), MAX_HEIGHT)
            self.row_names = RowNames.fitting(rows, body.width(), height, steady)
            self.labelled = height >= LOW_ROW
            ends = 0.0
            if self.axes.by_row and not self.labelled:
                ends = max(text_width(own.describe(), TINY) for own in axes.values()) + 8
            self.has_ends = 0 < ends < body.width() - self.row_names.width - 2.5 * MIN_WIDTH
            across = body.adjusted(self.row_names.width + GAP + 2, 0, -4 - ends * self.has_ends, 0)
            self.layers = shown_layers(self.length, across.width() + GAP, marked)
            width = (across.width() + GAP) / len(self.layers)
            self.column_names = ColumnNames(names, width - 3)
            if self.column_names.height <= heading:
                break
            heading = self.column_names.height
        self.tick_size = SMALL if height >= TALL_ROW and width >= WIDE_COLUMN else TINY
        below = self.tick_size + 6 if self.labelled else 3
        above = min(0.06 * height, 8) + 1
        top = body.top() + heading + (body.height() - heading - height * len(rows)) / 2
        for index, row in enumerate(rows):
            rect = QRectF(body.left(), top + index * height, body.width(), height)
            strip = QRectF(across.left(), rect.top() + above, 0, max(height - above - below, 3))
            strip.setWidth(width * len(self.layers) - GAP)
            plots = grid_of(strip, 1, len(self.layers), GAP)
            self.rows.append(_Row(row, rect, plots, axes[row], wrong[index]))

    def paint_backdrop(self, painter: Painter) -> None:
        if self.inspector:
            self.inspector.paint(painter)
        elif not self.rows:
            painter.paragraph(self.rect, tr(captions.NO_ROWS), centred=True)
        if self.rows:
            self.axis_labels.paint(painter)
        if self.rows and len(self.layers) < self.length:
            corner, count = self.rows[0].rect, {"shown": len(self.layers), "all": self.length}
            x, y, muted = corner.left(), corner.top() - 10, painter.theme.muted
            words = (
                tr("{shown} of {all} layers shown", **count),
                tr("{shown} of {all} layers", **count),
                tr("{shown} of {all}", **count),
            )
            painter.text(x, y, words, muted, size=TINY + 1, room=self.row_names.width)
        for index, row in enumerate(self.rows):
            self.row_names.paint(painter, index, row.row_result, row.rect, self._note(row))
            self._paint_frames(painter, row)
            if self.has_ends:
                x, y = row.plots[-1].right() + 10, row.rect.center().y()
                painter.text(x, y, row.axes.describe(), painter.theme.muted, size=TINY)

    def _paint_frames(self, painter: Painter, row: _Row) -> None:
        def paint(own: Painter) -> None:
            for column, plot in enumerate(row.plots):
                own.box(plot.adjusted(-4, -1, 4, 0), own.theme.panel, radius=2)
                if self.axes.by_row:
                    labels = self.labelled and column == 0
                    row.axes.paint_frame(own, plot, labels=labels, size=self.tick_size)

        strip = row.plots[0].united(row.plots[-1])
        key = self.axes.by_row and row.axes.bins, self.labelled, self.tick_size, len(row.plots)
        painter.part((key, strip.getRect()), strip.adjusted(-5, -2, 5, self.tick_size + 7), paint)

    def finished_chunks(self, position: float) -> int:
        """A draft is painted only once, so it gains nothing from a cache."""
        columns = range(len(self.layers) if self.rows and not self.look.draft else 0)
        return sum(self._depth(column) < int(position) for column in columns)

    def paint_chunk(self, painter: Painter, index: int) -> None:
        column = len(self.layers) - 1 - index if self.backward else index
        self._paint_column(painter, column, self.layers[column], 1)

    def paint(self, painter: Painter, position: float) -> None:
        if self.rows or self.inspector:
            self.footer.paint(painter, self.unit, math.ceil(position))
        for column in range(len(self.layers) if self.rows else 0):
            if self._depth(column) >= int(position) or self.look.draft:
                self._paint_column(painter, column, *self._passing(column, position))

    def note_plots(self) -> list[NotePlot]:
        if not self.rows:
            return []
        layers = np.add(self.layers, 1)
        positions = np.array([self._depth(column) + 1 for column in range(len(layers))])
        rows = {
            row.row_result.number: Marks(
                layers,
                np.array([(plot.right(), plot.center().y()) for plot in row.plots]) - (6, 0),
                positions,
            )
            for row in self.rows
        }
        return [
            NotePlot(
                "histograms", Axes(self._cells(), UNIT, UNIT), rows=rows, cell_at=self._numbers_at
            )
        ]

    def regions(self) -> list[Region]:
        """A click on a histogram gives the number of its row and of its layer."""
        return [Region("histogram", self._cells(), self._numbers_at, "none")] if self.rows else []

    def explain(self, x: float, y: float, position: float) -> str:
        if self.inspector and self.inspector.rect.contains(x, y):
            return self.inspector.explain(x, y)
        if not self.rows or not self.rows[0].rect.united(self.rows[-1].rect).contains(x, y):
            return ""
        row, column = self._cell_at(x, y)
        if x < self._cells().left():
            return captions.explain_row(row.row_result)
        layer, _ = self._passing(column, position)
        numbers = captions.explain_layer(row.row_result.profile.layers[layer])
        name, hint = self.result.names[layer], tr("Click to inspect this layer.")
        if self.result.activations.model:
            hint = tr("Click to open this block.") * (name in self.result.blocks)
        return f"{row.row_result.title}, {name}\n{numbers}\n{hint}".rstrip()

    def _cells(self) -> QRectF:
        return self.rows[0].plots[0].united(self.rows[-1].plots[-1]).adjusted(-4, 0, 4, 0)

    def _numbers_at(self, x: float, y: float) -> tuple[int, int]:
        row, column = self._cell_at(x, y)
        return row.row_result.number, self.layers[column] + 1

    def _cell_at(self, x: float, y: float) -> tuple[_Row, int]:
        row = min(self.rows, key=lambda row: abs(row.rect.center().y() - y))
        distances = [abs(plot.center().x() - x) for plot in row.plots]
        return row, distances.index(min(distances))

    def _depth(self, column: int) -> int:
        """How many layers the signal, or the gradient, passes before this column's layer."""
        return self.length - 1 - self.layers[column] if self.backward else self.layers[column]

    def _passing(self, column: int, position: float) -> tuple[int, float]:
        """The layer that a column shows, and how far its bars have grown.

        A layer without a column shows in the next column while playback passes it.
        """
        before = column + (1 if self.backward else -1)
        begins = self._depth(before) + 1 if 0 <= before < len(self.layers) else 0
        grown = min(max(position - begins, 0), 1)
        depth = min(math.ceil(position) - 1, self._depth(column)) if grown else self._depth(column)
        return self.length - 1 - depth if self.backward else depth, grown

    def _paint_column(self, painter: Painter, column: int, layer: int, grown: float) -> None:
        x, top = self.rows[0].plots[column].center().x(), self.rows[0].rect.top()
        colour = painter.theme.ink if grown else painter.theme.muted
        self.column_names.paint(painter, layer, x, top, colour)
        for row in self.rows if grown else ():
            self._paint_cell(painter, row, row.plots[column], layer, grown)

    def _paint_cell(
        self, painter: Painter, row: _Row, plot: QRectF, layer: int, grown: float
    ) -> None:
        theme, row_result = painter.theme, row.row_result
        picked = self.inspector is not None and inspected(self.result) == (row_result, layer)
        if picked or layer == row.wrong:
            colour = theme.ink if picked else health_colour(theme, row_result.verdict.health)
            frame = plot.adjusted(-4.5, -1.5, 4.5, 0.5)
            painter.box(frame, faded(colour, 0.05), colour, radius=2)
        histogram = self.axes.histograms[row_result][layer]
        if histogram is None:
            x, y, words = plot.center().x(), plot.center().y(), (tr("overflowed"), "∞")
            painter.text(x, y, words, theme.danger, size=TINY, align="centre", room=plot.width())
            return
        axes = self.axes.of_cell(row_result, layer)
        if not self.axes.by_row:
            axes.paint_frame(painter, plot, labels=self.labelled, size=self.tick_size)
        colour = theme.run(row_result.colour)
        has_curve = grown >= 0.5 and self._has_theory() and layer < len(row_result.predictions)

        def paint(own: Painter) -> None:
            axes.paint_bars(own, plot, histogram, mixed(colour, theme.paper, 0.12), grown)
            if has_curve:
                expected = row_result.predictions[layer].fractions(axes.bins.edges)
                axes.paint_curve(own, plot, expected * grown, faded(theme.ink, 0.75))

        painter.part(
            (histogram, axes, colour, has_curve, grown), plot.adjusted(-4, -1, 4, 1), paint
        )

    def _has_theory(self) -> bool:
        section = self.result.activations
        return section.theory and not (self.backward or section.model)

    def _note(self, row: _Row) -> str:
        """The std of the first layer and of the last, or where a user's model goes wrong."""
        if place := captions.wrong_place(row.row_result):
            return place
        layers = row.row_result.profile.layers
        ends = layers[:1] + layers[1:][-1:]
        stds = (format_number(self.spread(layer).std, 2) for layer in ends)
        return "std " + (" ← " if self.backward else " → ").join(stds)

    def _keys(self) -> list[str]:
        keys = {
            tr("gradient sizes (first bar: all smaller ones)"): self.backward,
            tr("line: theory"): self._has_theory(),
            tr("grey: zeros"): self.axes.most_zeros() >= MIN_ZEROS,
            tr("slash: bar too tall"): self.axes.cuts_a_bar(),
            tr("each has its own axes"): not self.axes.by_row,
        }
        return [key for key, applies in keys.items() if applies]


class GradientsFigure(ActivationsFigure):
    unit = "step"  # of the backward pass, which starts at the last layer
    backward = True

    def spread(self, layer: LayerStatistics) -> Spread:
        return layer.gradient


def shown_layers(count: int, width: float, marked: Iterable[int | None]) -> Sequence[int]:
    """The layers that get a column: the first, the last, the marked ones and evenly spaced ones."""
    if count * MIN_WIDTH <= width or count <= 2:  # narrow columns are better than hidden layers
        return range(count)
    step = math.ceil(count / max(width // USUAL_WIDTH - 1, 1))
    kept, spare = {0, count - 1}, set(range(step - 1, count - 1, step))
    for layer in marked:
        if layer is not None and layer not in kept and (spare or len(kept) < width // MIN_WIDTH):
            spare -= set(sorted(spare, key=lambda other: abs(other - layer))[:1])
            kept.add(layer)
    return sorted(kept | spare)
