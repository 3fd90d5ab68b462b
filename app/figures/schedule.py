"""A small plot of one run's lr against the step."""

from dataclasses import dataclass

import numpy as np

from ravine.app.figures.axes import Axes, Scale
from ravine.app.figures.figure import Figure
from ravine.app.figures.geometry import envelope
from ravine.app.figures.sketch import Sketch
from ravine.core.runs import Run
from ravine.core.schedules import lr_factors


@dataclass(frozen=True)
class Plan:
    run: Run
    steps: int


class ScheduleFigure(Figure[Plan]):
    def paint_backdrop(self, sketch: Sketch) -> None:
        run, steps = self.result.run, self.result.steps
        rates = min(run.values().get("lr", 1.0), 1e300) * lr_factors(
            run.schedule, run.warmup, steps
        )
        top = max(float(rates.max(initial=0)), 1e-290)
        axes = Axes(
            self.rect.adjusted(46, 0, -10, -12),
            Scale(0, max(steps, 1), whole=True),
            Scale(0, 1.05 * top),
        )
        axes.paint(sketch, y_label="lr")
        sketch.run_line(envelope(axes.place(np.arange(1, steps + 1), rates)), run.colour or 1)
