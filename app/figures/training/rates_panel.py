"""Validation loss against learning rate. Trials without a score are in a strip above the plot."""

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.legend import paint_heading
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import SMALL, faded, text_width
from ravine.app.figures.training.placed_curve import BAND_OPACITY
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number
from ravine.core.network.tuning.grid import FIRST_GRID, rate_at
from ravine.core.network.tuning.result import Rate, TriedRun, TuningResult

HEADING, STRIP_ROW, STRIP_GAP = 22, 14, 8
HEADROOM = 3  # the scale ends at this many times the loss of an untrained network
REACH = 12  # of the pointer, for a tooltip


def loss_scale(runs: Sequence[TriedRun]) -> Scale:
    """It holds every run's best, but not the huge losses of trials that nearly diverged."""
    found = [tried.sensitivity for tried in runs]
    scored = [x for each in found for rate in each.rates if not rate.endings for x in rate.outcomes]
    running = [outcome for each in found for outcome in each.running.values()]
    first = [outcome.losses[0][1] for outcome in scored + running if outcome.losses]
    best = [outcome for each in found if each.best for outcome in each.best.outcomes]
    curves = [loss for outcome in best + running for _, loss in outcome.losses]
    losses = [x for x in curves + [outcome.loss for outcome in scored] if math.isfinite(x)]
    if not losses:
        return Scale(0.1, 10, log=True)
    usual = [x for x in first + [outcome.loss for outcome in best] if math.isfinite(x)]
    low, ceiling = min(losses), HEADROOM * max(usual, default=min(losses))
    return Scale.around(low, min(max(losses), ceiling), log=low > 0)


class RatesPanel:
    def __init__(self, result: TuningResult, losses: Scale, rect: QRectF, *, headed: bool) -> None:
        self.runs, self.rect, self._seeds = result.runs, rect, result.training.seed_values
        self._headed = headed
        endings = {
            tried.label: [ending for rate in tried.sensitivity.rates for ending in rate.endings]
            for tried in self.runs
        }
        self._strip_rows = [label for label, ended in endings.items() if ended]
        all_diverged = all(ending.diverged for ended in endings.values() for ending in ended)
        self._strip_label = tr("diverged") if all_diverged else tr("no score")
        plot = Axes.inset(rect.adjusted(0, HEADING * headed, 0, 0))
        self.strip = QRectF()
        if self._strip_rows:
            plot.setLeft(max(plot.left(), rect.left() + text_width(self._strip_label, SMALL) + 8))
            self.strip = QRectF(plot)
            self.strip.setHeight(min(STRIP_ROW * len(self._strip_rows) + 4, 0.3 * plot.height()))
            plot.setTop(min(self.strip.bottom() + STRIP_GAP, plot.bottom() - 8))
        rates = [rate.lr for tried in self.runs for rate in tried.sensitivity.rates]
        rates += map(rate_at, FIRST_GRID)
        self.axes = Axes(plot, Scale.around(min(rates), max(rates), log=True, margin=0.04), losses)

    def place(self, tried: TriedRun, rate: Rate) -> tuple[float, float]:
        """Where a rate's mark is: on its curve, at the top edge, or in the strip."""
        x = float(self.axes.to_x(rate.lr))
        if not rate.endings:
            return x, max(float(self.axes.to_y(rate.loss)), self.axes.rect.top())
        row = (self._strip_rows.index(tried.label) + 0.5) / len(self._strip_rows)
        return x, self.strip.top() + 2 + row * (self.strip.height() - 4)

    def paint(self, painter: Painter) -> None:
        theme, strip = painter.theme, self.strip
        if self._headed:
            paint_heading(painter, self.rect, (tr("At the end of training"), tr("At the end")))
        self.axes.paint(painter, tr("learning rate"), tr("validation loss"), panel="rates")
        if self._strip_rows:
            painter.box(strip, faded(theme.danger, 0.08), radius=3)
            x, y = strip.left() - 6, strip.center().y()
            painter.text(x, y, self._strip_label, theme.danger, size=SMALL, align="right")
        with painter.within(self.axes.rect):
            for tried in self.runs:
                self._paint_curve(painter, tried)
        for tried in self.runs:
            for rate in tried.sensitivity.rates:
                self._paint_mark(painter, tried, rate)
        for tried in self.runs:
            if best := tried.sensitivity.best:
                ink = theme.run(tried.run.colour or 1)
                self._paint_mark(painter, tried, best)  # again, on top of the other runs' marks
                painter.marker(*self.place(tried, best), 7.5, None, ink, width=1.8)

    def explain(self, x: float, y: float) -> str:
        marks = [(tried, rate) for tried in self.runs for rate in tried.sensitivity.rates]
        nearest = min(marks, key=lambda mark: math.dist(self.place(*mark), (x, y)), default=None)
        if nearest is None or math.dist(self.place(*nearest), (x, y)) > REACH:
            return ""
        tried, rate = nearest
        lines = [tr("{run} with lr {lr}", run=tried.label, lr=format_number(rate.lr))]
        for seed, outcome in zip(self._seeds, rate.outcomes, strict=True):
            if ending := outcome.ending:
                lines.append(tr("Seed {seed}: {ending}", seed=seed, ending=ending))
                lines += [ending.detail] * (ending.detail not in str(ending))
            else:
                loss = format_number(outcome.loss, 4)
                lines.append(tr("Seed {seed}: validation loss {loss}", seed=seed, loss=loss))
        return "\n".join(lines)

    def _paint_curve(self, painter: Painter, tried: TriedRun) -> None:
        """A rate without a score leaves a gap."""
        colour = tried.run.colour or 1
        for ended, group in groupby(tried.sensitivity.rates, key=lambda rate: bool(rate.endings)):
            rates = list(group)
            if ended:
                continue
            lrs, losses = [rate.lr for rate in rates], np.array([rate.losses for rate in rates])
            if len(self._seeds) > 1:
                lowest, highest = (self.axes.place(lrs, x) for x in (losses.min(1), losses.max(1)))
                outline = np.vstack([lowest, highest[::-1]]).clip(-1e5, 1e5)
                painter.shape(outline, faded(painter.theme.run(colour), BAND_OPACITY))
            painter.run_line(self.axes.place(lrs, [rate.loss for rate in rates]), colour, 2)

    def _paint_mark(self, painter: Painter, tried: TriedRun, rate: Rate) -> None:
        colour, (x, y) = tried.run.colour or 1, self.place(tried, rate)
        ink = painter.theme.run(colour)
        if endings := rate.endings:
            if len(endings) < len(self._seeds):
                count = str(len(endings))  # in a box, so that 1 beside 1 does not read as 11
                half = text_width(count, SMALL) / 2 + 1.2
                painter.box(
                    QRectF(x - half, y - 6, 2 * half, 12), painter.theme.paper, ink, radius=2
                )
                painter.text(x, y, count, ink, size=SMALL, align="centre")
            elif any(ending.diverged for ending in endings):
                painter.small_cross(x, y, ink)
            else:
                painter.marker(x, y, 3.5, None, ink)
        elif rate.loss > self.axes.y.high:
            painter.arrow(np.array([x, y + 9]), np.array([x, y - 3]), ink, 1.6)
        else:
            painter.run_marker(x, y, colour, 4 if rate is tried.sensitivity.best else 3)
