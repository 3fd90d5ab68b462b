"""The sensitivity view: how each run's validation loss depends on its learning rate."""

import math

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.figure import Figure
from ravine.app.drawing.legend import Footer, Legend, LegendEntry, paint_heading
from ravine.app.drawing.note_plots import NotePlot
from ravine.app.drawing.painter import Painter
from ravine.app.figures.training.rates_panel import HEADING, RatesPanel, loss_scale
from ravine.core.base.language import sentences, tr, tr_count
from ravine.core.base.notation import format_number
from ravine.core.network.search.trials import TrialOutcome
from ravine.core.network.training.tuning_budget import describe_findings
from ravine.core.network.tuning.grid import RATES
from ravine.core.network.tuning.result import TriedRun, TuningResult

PANELS = ("rates", "trials")
ROOM_FOR_TRIALS = 640  # the width from which the window shows that panel
GAP = 10


class SensitivityFigure(Figure[TuningResult]):
    def lay_out(self) -> None:
        result, look = self.result, self.look
        self.legend = Legend([_entry(tried) for tried in result.runs], self.rect, look)
        self.scale = loss_scale(result.runs)
        self.footer = Footer(self._notes(), self.legend.rest, look, 0)
        left, right = QRectF(self.footer.rest), QRectF(self.footer.rest)
        has_rates = look.shows("rates")
        is_wide = look.on_screen and left.width() >= ROOM_FOR_TRIALS
        # Until a trial has ended, only those that are training have anything to show.
        is_early = look.on_screen and not any(x.sensitivity.rates for x in result.runs)
        has_trials = look.shows("trials", usually=is_wide or is_early) or not has_rates
        if has_rates and has_trials:
            left.setWidth(0.62 * left.width())
            right.setLeft(left.right() + GAP)
        self.rates = RatesPanel(result, self.scale, left, headed=has_trials) if has_rates else None
        self.trials, self._trials_rect = None, right
        if has_trials:
            plot = Axes.inset(right.adjusted(0, HEADING, 0, 0))
            if self.rates:
                plot.setTop(self.rates.axes.rect.top())
            self.trials = Axes(plot, Scale(0, result.training.steps, whole=True), self.scale)

    def note_plots(self) -> list[NotePlot]:
        plots = {"rates": self.rates.axes if self.rates else None, "trials": self.trials}
        return [NotePlot(name, axes) for name, axes in plots.items() if axes]

    def paint_backdrop(self, painter: Painter) -> None:
        self.legend.paint(painter)
        self.footer.paint(painter, self.unit, 0)
        if self.rates:
            self.rates.paint(painter)
        if self.trials:
            self._paint_trials(painter, self.trials)

    def explain(self, x: float, y: float, position: float) -> str:
        return self.rates.explain(x, y) if self.rates else ""

    def _paint_trials(self, painter: Painter, axes: Axes) -> None:
        """Each run's best rate during training and, in thin lines, the trials that are training."""
        runs = self.result.runs
        is_training = any(tried.sensitivity.running for tried in runs)
        detail = tr("thin: training now") if is_training else ""
        paint_heading(painter, self._trials_rect, (tr("At the best lr"), tr("Best")), detail)
        axes.paint(painter, tr("step"), tr("validation loss"), panel="trials")
        with painter.within(axes.rect.adjusted(-3, -2, 3, 2)):
            for tried in runs:
                found, colour = tried.sensitivity, tried.run.colour or 1
                if found.best:
                    steps, losses = np.mean([_curve(x) for x in found.best.outcomes], axis=0).T
                    painter.run_line(axes.place(steps, losses), colour, 2)
                for outcome in found.running.values():
                    line = axes.place(*np.transpose(_curve(outcome)))
                    painter.run_line(line, colour, 1)
                    painter.dots(line[-1:], painter.theme.run(colour), 2.5)

    def _notes(self) -> list[tuple[str, ...]]:
        """The paragraphs of the caption, each in its wordings, longest first."""
        result, seeds = self.result, self.result.training.seeds
        values = {
            "rates": RATES,
            "steps": result.training.steps,
            "rows": result.validation_rows,
            "data": result.data.caption,
            "training_rows": result.training_rows,
        }
        budget = (
            tr_count(
                "Each run tries {rates} rates with {count} seed. A trial takes {steps:,} steps on "
                "{training_rows:,} rows of {data}, and is scored on {rows:,} validation rows.",
                "Each run tries {rates} rates with {count} seeds. A trial takes {steps:,} steps on "
                "{training_rows:,} rows of {data}, and is scored on {rows:,} validation rows.",
                seeds,
                **values,
            ),
            tr_count(
                "{data}: {rates} rates × {count} seed × {steps:,} steps for each run, "
                "scored on {rows:,} validation rows.",
                "{data}: {rates} rates × {count} seeds × {steps:,} steps for each run, "
                "scored on {rows:,} validation rows.",
                seeds,
                **values,
            ),
            tr_count(
                "{rates} rates × {count} seed × {steps:,} steps each; {rows:,} validation rows.",
                "{rates} rates × {count} seeds × {steps:,} steps each; {rows:,} validation rows.",
                seeds,
                **values,
            ),
        )
        marks, brief = [tr("A ring marks the best lr.")], [tr("Ring: best.")]
        if seeds > 1:
            marks.append(tr("Lines are means, and bands go from the lowest seed to the highest."))
            brief.append(tr("Line: mean. Band: lowest to highest seed."))
        rates = [rate for tried in result.runs for rate in tried.sensitivity.rates]
        if any(0 < len(rate.endings) < seeds for rate in rates):
            marks.append(tr("A number counts the seeds without a score."))
            brief.append(tr("Number: seeds without a score."))
        if any(self.scale.high < rate.loss < math.inf for rate in rates):
            marks.append(tr("An arrow is a loss above the scale."))
            brief.append(tr("Arrow: above the scale."))
        done = [tried for tried in result.runs if not tried.sensitivity.due]
        remarks = describe_findings({tried.label: tried.sensitivity.finding for tried in done})
        remarks = sentences(result.note_on_rates_in_use, remarks)
        return [budget, (sentences(*marks), sentences(*brief)), (remarks,)]


def _curve(outcome: TrialOutcome) -> list[tuple[int, float]]:
    return [(step, min(loss, 1e300)) for step, loss in outcome.losses]


def _entry(tried: TriedRun) -> LegendEntry:
    found, colour = tried.sensitivity, tried.run.colour or 1
    full = brief = ""
    if found.best:
        lr, loss = format_number(found.best.lr), format_number(found.best.loss, 3, zeros=True)
        full, brief = tr("best lr {lr}, loss {loss}", lr=lr, loss=loss), tr("best lr {lr}", lr=lr)
    if found.due:
        full = brief = tr("{done} of {all} rates", done=len(found.rates), all=RATES)
    return LegendEntry(tried.label, colour, full, brief=brief)
