"""Explains one layer: how its weights were drawn, what its activation gets, and its units."""

import math

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import Scale
from ravine.app.drawing.colour_maps import ColourMap, colours_at
from ravine.app.drawing.geometry import grid_of, image_of
from ravine.app.drawing.histogram import HistogramAxes
from ravine.app.drawing.legend import paint_heading
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.shapes import FEW_POINTS
from ravine.app.drawing.theme import LARGE, SMALL, faded, mix
from ravine.app.drawing.typesetting import paint_formula, typeset
from ravine.app.figures.activations.formulas import formula_of
from ravine.app.figures.activations.inspected import inspected, inspection_of
from ravine.core.base.language import tr, tr_as, translatable
from ravine.core.base.notation import format_number
from ravine.core.network.model.activation_functions import NONLINEARITIES
from ravine.core.survey import Survey

OWN_LAYERS_ONLY = translatable(
    "The inspector explains Ravine's own layers, and not those of your model."
)
HEADING, TICKS, GAP = 21, 16, 24
SIDE_BY_SIDE = 520  # a narrower panel has the weights above the other two parts
MAX_HEIGHT = 300
REACH = 4.0  # the curve is drawn at least this far on each side of 0, so that its shape shows
CELL = 7  # about the size of one value in the picture of the units
FAINT = 0.25  # smaller outputs of a tanh or a sigmoid would be too pale to compare
EXPLANATIONS = (
    translatable(
        "How each weight of this layer is drawn, and a histogram of the weights. n is the fan-in, "
        "m is the fan-out, and σ is the std."
    ),
    translatable(
        "A histogram of what the activation function gets, above the function's curve. The band "
        "covers two stds on each side of the mean. Where the curve is flat, little gradient "
        "passes."
    ),
    translatable(
        "Each line shows one unit's outputs for the first samples: coloured above 0, and grey "
        "below. If all lines are the same, the units are identical and learn the same thing. A "
        "line of one shade is a unit that ignores its input."
    ),
)


class InspectorPanel:
    @staticmethod
    def usual_height(figure: QRectF) -> float:
        """The height that it takes from a grid of histograms."""
        return max(0.42 * figure.height(), 168 if _is_wide(figure) else 215)

    def __init__(self, survey: Survey, rect: QRectF) -> None:
        self.survey, self.rect = survey, rect
        if survey.activations.model:
            return
        self.row, self.layer = inspected(survey)
        self.inspection = inspection_of(survey)
        self.function = NONLINEARITIES[self.row.row.activation]
        body = rect.adjusted(0, HEADING + 3, 0, -2)
        if _is_wide(rect):
            body.setHeight(min(body.height(), MAX_HEIGHT))
            self.weights, self.inputs, self.units = grid_of(body, 1, 3, GAP)
        else:
            height = HEADING + 40 if body.height() < 290 else 0.42 * body.height()
            self.weights = QRectF(body.left(), body.top(), body.width(), height)
            self.inputs, self.units = grid_of(body.adjusted(0, height + 2, 0, 0), 1, 2, GAP / 2)

    def paint(self, painter: Painter) -> None:
        rect, theme = self.rect, painter.theme
        if self.survey.activations.model:
            painter.paragraph(rect, tr(OWN_LAYERS_ONLY), centred=True)
            return
        y, rows = rect.top() + 9, (self.row.title, tr("row {number}", number=self.row.number))
        painter.run_marker(rect.left() + 5, y, self.row.colour, 4.8)
        names = [tr("Layer {number} of {row}", number=self.layer + 1, row=row) for row in rows]
        x = rect.left() + 14
        x += painter.text(x, y, names, bold=True, room=rect.width() - 14) + 8
        painter.segment(min(x, rect.right()), y, rect.right(), y, theme.rule)
        self._paint_weights(painter)
        self._paint_inputs(painter)
        self._paint_units(painter)

    def _paint_weights(self, painter: Painter) -> None:
        rect, (n, m) = self.weights, self.inspection.shape
        paint_heading(painter, rect, tr("Weights"), tr("n = {n:,} in, m = {m:,} out", n=n, m=m))
        y = rect.top() + HEADING + 8
        for latex in filter(None, formula_of(self.row.row.initializer.build(), n, m)):
            formula = typeset(latex, inline=True)
            size = min(LARGE + 1, rect.width() / formula.box(1).width())
            paint_formula(painter, rect.left(), y, formula, size=size)
            y += 21
        plot = QRectF(rect.left() + 4, y - 4, rect.width() - 8, rect.bottom() - TICKS - y + 4)
        if (histogram := self.inspection.weights.histogram) and plot.height() > 16:
            reach = max(-histogram.low, histogram.high)
            axes = HistogramAxes.fitting([histogram], (-reach, reach))
            axes.paint_frame(painter, plot, size=SMALL)
            axes.paint_bars(
                painter, plot, histogram, mix(painter.theme.muted, painter.theme.paper, 0.5)
            )

    def _paint_inputs(self, painter: Painter) -> None:
        """The histogram of the activation's inputs, above its curve and on the same axis."""
        rect, theme, inputs = self.inputs, painter.theme, self.inspection.inputs
        plot = rect.adjusted(16, HEADING, -3, -TICKS)
        if inputs is None or inputs.histogram is None:
            paint_heading(painter, rect, tr("Activation"))
            why = tr("Its inputs have overflowed.") if inputs else tr("This layer is only linear.")
            painter.paragraph(plot, why, size=SMALL, centred=True)
            return
        title = tr("Into {function}", function=tr(self.function.title))
        paint_heading(painter, rect, title, f"std {format_number(inputs.std, 2)}")
        histogram = inputs.histogram
        reach = max(-histogram.low, histogram.high, REACH)
        axes = HistogramAxes.fitting([histogram], (-reach, reach))
        bars = plot.adjusted(0, 0, 0, -0.56 * plot.height())
        self.curve_plot = curve = plot.adjusted(0, bars.height() + 6, 0, -3)
        low, high = axes.bins.edges[[0, -1]].tolist()
        z = np.sinh(np.linspace(math.asinh(low), math.asinh(high), FEW_POINTS))  # dense near 0
        values = self.function.value(z)
        bottom, top = self.function.limits or (float(values.min()), float(values.max()))
        across, up = Scale(low, high), Scale(bottom, top)
        x = curve.left() + across.fraction(z) * curve.width()
        self.curve = np.column_stack([x, curve.bottom() - up.fraction(values) * curve.height()])
        for level in self.function.limits or (0,):
            y = curve.bottom() - float(up.fraction(level)) * curve.height()
            painter.segment(curve.left(), y, curve.right(), y, theme.faint)
            label = format_number(level)
            painter.text(curve.left() - 4, y, label, theme.muted, size=SMALL, align="right")
        colour = theme.run(self.row.colour)
        # A band joins the histogram to the part of the curve that most of the inputs use.
        ends = across.fraction(inputs.mean + 2 * inputs.std * np.array([-1, 1]))
        left, right = (curve.left() + np.clip(ends, 0, 1) * curve.width() + (-1, 1)).tolist()
        band = QRectF(left, bars.bottom(), right - left, plot.bottom() - bars.bottom())
        painter.box(band, faded(colour, 0.14))
        painter.segment(bars.left(), bars.bottom(), bars.right(), bars.bottom(), theme.rule)
        axes.paint_bars(painter, bars, histogram, mix(colour, theme.paper, 0.12))
        axes.paint_frame(painter, plot, size=SMALL)
        painter.line(self.curve, theme.ink, 1.8)

    def _paint_units(self, painter: Painter) -> None:
        """A line of the picture for each unit. Identical units make vertical stripes."""
        rect, theme, outputs = self.units, painter.theme, self.inspection.outputs
        self.picture = plot = rect.adjusted(16, HEADING, 0, -TICKS)
        if not np.isfinite(outputs).all():
            paint_heading(painter, rect, tr("Units"))
            painter.paragraph(plot, tr("Their outputs have overflowed."), size=SMALL, centred=True)
            return
        likeness = tr("all identical") if self.inspection.identical else tr("they differ")
        paint_heading(painter, rect, tr("Units"), likeness * (outputs.shape[1] > 1))
        shown = outputs[: max(int(plot.width() / CELL), 1), : max(int(plot.height() / CELL), 1)].T
        bounded = self.function.limits and self.row.row.residual == "off"
        large = np.quantile(abs(shown), 0.98) or abs(shown).max() or 1
        full = 1 if bounded and large > FAINT else large
        stops = [theme.muted, theme.panel, theme.run(self.row.colour)]
        colours = colours_at(ColourMap(stops, low=-1), np.clip(shown / full, -1, 1))
        painter.image(plot, image_of(colours))
        for y in np.linspace(plot.top(), plot.bottom(), len(shown) + 1)[1:-1].tolist():
            painter.segment(plot.left(), y, plot.right(), y, theme.paper, 1)
        middle, muted = plot.center(), theme.muted
        across = tr_as("axis", "samples")
        painter.text(middle.x(), plot.bottom() + 10, across, muted, size=SMALL, align="centre")
        x = plot.left() - 9
        painter.text(x, middle.y(), tr("units"), muted, size=SMALL, align="centre", vertical=True)

    def explain(self, x: float, y: float) -> str:
        if self.survey.activations.model:
            return ""
        parts = zip((self.weights, self.inputs, self.units), map(tr, EXPLANATIONS), strict=True)
        return next((text for rect, text in parts if rect.contains(x, y)), "")


def _is_wide(rect: QRectF) -> bool:
    return rect.width() >= SIDE_BY_SIDE
