"""What the figures of images and of tables share: a line on what was read, and the counter."""

from PyQt6.QtCore import QRectF

from ravine.app.figures.figure import Figure
from ravine.app.figures.legend import paint_counter
from ravine.app.figures.sketch import Sketch
from ravine.app.figures.theme import LARGE, text_width
from ravine.app.figures.variance import VariancePanel
from ravine.core.network.portrait import Portrait

GAP = 20


class PortraitFigure(Figure[Portrait]):
    variance: VariancePanel | None = None

    @property
    def body(self) -> QRectF:
        return self.rect.adjusted(0, 32, 0, 0)

    def paint_backdrop(self, sketch: Sketch) -> None:
        portrait, x, y = self.result, self.rect.left(), self.rect.top() + 9
        room = self.rect.width() - (190 if self.look.counts and self.length else 0)
        used = sketch.text(x, y, portrait.data.name, size=LARGE, bold=True, room=room * 0.6) + 12
        train, test = portrait.sizes
        read = f"{portrait.describe()}  ·  {train:,} to train, {test:,} to test"
        fitting = (text for text in (read, portrait.describe()) if text_width(text) < room - used)
        sketch.text(x + used, y, next(fitting, ""), sketch.theme.muted)
        if self.variance:
            self.variance.paint_backdrop(sketch)

    def paint(self, sketch: Sketch, position: float) -> None:
        if self.length:
            right, y = self.rect.right(), self.rect.top() + 9
            paint_counter(sketch, right, y, self.unit, int(position), self.length)
