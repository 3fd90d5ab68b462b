"""How the variance is shared among the principal components."""

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.figures.axes import Axes, Scale
from ravine.app.figures.legend import paint_heading
from ravine.app.figures.sketch import Sketch
from ravine.app.figures.theme import mix
from ravine.core.elementwise import Array
from ravine.core.notation import percent

TITLE = "Variance of the raw data"
FEW = 30  # components; more of them get a log axis


class VariancePanel:
    def __init__(self, explained: Array, rect: QRectF) -> None:
        self.rect = rect
        self.totals = 100 * explained
        count = len(explained)
        x = (
            Scale(0.7, count * 1.1, log=True)
            if count > FEW
            else Scale(0.4, count + 0.6, whole=True)
        )
        self.axes = Axes(Axes.inset(rect.adjusted(-8, 20, 0, 0)), x, Scale(0, 104))

    def paint_backdrop(self, sketch: Sketch) -> None:
        axes, theme = self.axes, sketch.theme
        axes.paint(sketch, "components" if axes.rect.width() > 75 else "k", "%")
        numbers = np.arange(1, len(self.totals) + 1)
        own = np.diff(self.totals, prepend=0)
        x = (numbers[:, None] + 0.3 * np.array([-1, -1, 1, 1])).ravel()
        bars = axes.place(x, np.outer(own, [0, 1, 1, 0]).ravel())
        sketch.shape(bars[: 4 * 200], mix(theme.muted, theme.paper, 0.5))  # the rest are too thin
        points = axes.place(numbers, self.totals)
        sketch.line(points, theme.accent)
        if len(numbers) <= FEW:
            sketch.dots(points, theme.accent, 2.8)

    def paint(self, sketch: Sketch, components: int) -> None:
        if not components:
            paint_heading(sketch, self.rect, TITLE, "line: the total")
            return
        total = self.totals[components - 1]
        share = percent(min(round(total / 100, 9), 1))
        held = (
            f"the first {components:,} hold {share}"
            if components > 1
            else f"the first holds {share}"
        )
        paint_heading(sketch, self.rect, TITLE, held)
        x, y = self.axes.place(components, total)
        sketch.rule(x, y, x, self.axes.rect.bottom(), sketch.theme.accent)
        sketch.marker(x, y, 4.5, sketch.theme.accent, sketch.theme.paper)
