"""Histograms of one run's activations and weights, layer by layer, at any checkpoint."""

from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.geometry import grid_of
from ravine.app.drawing.histogram import MIN_ZEROS, TINY, HistogramAxes
from ravine.app.drawing.legend import paint_heading
from ravine.app.drawing.painter import Painter
from ravine.core.base.histogram import Histogram, span_of
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number, percent
from ravine.core.network.training.history import TINY as NEAR_ZERO
from ravine.core.network.training.history import LayerHistograms

NAMES_WIDTH = 56
NARROWEST = 105  # of a column; a deep network shows as many layers as fit, evenly spaced
MAX_SPAN_RATIO = 16  # values whose span is this many times less than the run's get their own axes
NOTABLE = 0.25  # a fraction of weights near zero that is worth a note


class FixedAxes:
    """Axes that stay the same through a run, unless huge values would flatten the others."""

    def __init__(self, checkpoints: Sequence[Sequence[Histogram]]) -> None:
        self._span = span_of(histogram for checkpoint in checkpoints for histogram in checkpoint)
        self._whole = HistogramAxes.fitting([*checkpoints[0], *checkpoints[-1]], self._span)

    def at(self, checkpoint: Sequence[Histogram]) -> HistogramAxes:
        low, high = span_of(checkpoint)
        if 0 < MAX_SPAN_RATIO * (high - low) < self._span[1] - self._span[0]:
            return HistogramAxes.fitting(checkpoint)
        return self._whole


class LayerHistogramsPanel:
    """The activations share their axes, so that a fading signal shows; each matrix has its own."""

    def __init__(self, checkpoints: Sequence[LayerHistograms], rect: QRectF, run_name: str) -> None:
        self.depth = len(checkpoints[0].activations)
        self._rect, self._run_name, rows = rect, run_name, 2 if self.depth else 1
        body = rect.adjusted(NAMES_WIDTH, 32, 0, 0)
        count = min(self.depth + 1, max(int(body.width() // NARROWEST), 2))
        hidden = np.linspace(0, self.depth - 1, count - 1).round().astype(int).tolist()
        self.layers = [*hidden, self.depth]
        body.setWidth(min(body.width(), 340 * count))
        cells = [cell.adjusted(0, 0, -10, -14) for cell in grid_of(body, rows, count, 3)]
        self.activation_cells, self.weight_cells = cells[: count - 1], cells[-count:]
        self.weight_axes = [FixedAxes([[at.weights[i]] for at in checkpoints]) for i in self.layers]
        if self.depth:
            self._activations = FixedAxes([self._hidden(at) for at in checkpoints])

    def _hidden(self, layers: LayerHistograms) -> list[Histogram]:
        return [layers.activations[layer] for layer in self.layers[:-1]]

    def _name(self, layer: int) -> str:
        return tr("layer {number}", number=layer + 1) if layer < self.depth else tr("output")

    def paint(self, painter: Painter, layers: LayerHistograms, colour: str) -> None:
        muted, rect, hidden = painter.theme.muted, self._rect, self._hidden(layers)
        histograms = hidden + [layers.weights[layer] for layer in self.layers]
        all_axes = [self._activations.at(hidden)] * len(hidden) if self.depth else []
        for layer, fixed in zip(self.layers, self.weight_axes, strict=True):
            all_axes.append(fixed.at([layers.weights[layer]]))
        cells, is_cut = self.activation_cells + self.weight_cells, False
        for cell, axes, histogram in zip(cells, all_axes, histograms, strict=True):
            axes.paint_frame(painter, cell)
            axes.paint_bars(painter, cell, histogram, colour)
            is_cut |= axes.cuts(histogram)
        has_zeros = any(histogram.zeros >= MIN_ZEROS for histogram in histograms)
        key = [tr("grey: exact zeros")] * has_zeros + [tr("slash: bar too tall")] * is_cut
        paint_heading(
            painter, rect, (tr("Inside {run}", run=self._run_name), tr("Layers")), "  ·  ".join(key)
        )
        for name, row in (
            (tr("activations"), self.activation_cells),
            (tr("weights"), self.weight_cells),
        ):
            if row:
                painter.text(rect.left(), row[0].center().y(), name, muted, size=TINY)
        for layer, cell in zip(self.layers, self.weight_cells, strict=True):
            name, tiny = self._name(layer), layers.near_zero[layer]
            noted = [
                tr("{name}: {tiny} of the weights near 0", name=name, tiny=percent(tiny)),
                tr("{name}: {tiny} near 0", name=name, tiny=percent(tiny)),
            ]
            wordings = [*noted, name] if tiny >= NOTABLE else [name]
            x, y, room = cell.center().x(), rect.top() + 24, cell.width() + 10
            painter.text(x, y, wordings, muted, size=TINY, align="centre", room=room)

    def explain(self, x: float, y: float, layers: LayerHistograms) -> str:
        for layer, cell in zip(self.layers, self.activation_cells, strict=False):
            if cell.contains(x, y):
                zeros = percent(layers.activations[layer].zeros)
                return tr(
                    "Layer {number}: {zeros} of the activations are exactly 0.",
                    number=layer + 1,
                    zeros=zeros,
                )
        for layer, cell in zip(self.layers, self.weight_cells, strict=True):
            if cell.contains(x, y):
                name = (
                    tr("Layer {number}", number=layer + 1) if layer < self.depth else tr("Output")
                )
                tiny = percent(layers.near_zero[layer])
                return tr(
                    "{name}: {tiny} of the weights are within {distance} of 0.",
                    name=name,
                    tiny=tiny,
                    distance=format_number(NEAR_ZERO),
                )
        return ""
