"""The Training tab's figure: every run's curves, and the histograms of the chosen run."""

import math
from collections.abc import Hashable

from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import Scale
from ravine.app.drawing.figure import Figure, Region
from ravine.app.drawing.geometry import grid_of
from ravine.app.drawing.legend import Footer, Legend, LegendEntry
from ravine.app.drawing.note_plots import Marks, NotePlot
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.shared_labels import SharedLabels
from ravine.app.figures.training.boundary import BoundaryPanel
from ravine.app.figures.training.curves import CurvesPanel, ticks_width
from ravine.app.figures.training.end_labels import LINE, labels_width
from ravine.app.figures.training.layer_histograms import LayerHistogramsPanel
from ravine.app.figures.training.quantities import Quantity, loss_of, plotted
from ravine.app.figures.training.seed_notes import seed_notes, warning_of, with_seed
from ravine.core.base.language import tr, tr_as
from ravine.core.network.comparison import Comparison
from ravine.core.network.training.boundary import plane_of
from ravine.core.network.training.history import LayerHistograms
from ravine.core.network.training.seeds import TrainedRun
from ravine.core.network.training.tuning_budget import budget_notes
from ravine.core.optimizers.runs import differences, labels

PANELS = ("loss", "accuracy", "boundary", "layers")
POSITIONS = 200  # of playback, so that an arrow key moves a visible way
FEW_RUNS = 4
ROOM_FOR_BOUNDARY = 560  # the width from which it shows without being asked for
ROOM_FOR_HISTOGRAMS = 330  # and the height for those
GAP = 14
PLOT_FRAME = 60  # the height of a plot's heading and its step axis


class TrainingFigure(Figure[Comparison]):
    def lay_out(self) -> None:
        result, look, steps = self.result, self.look, self.result.training.steps
        self.last_step = max((trained_run.reached for trained_run in result.learners), default=0)
        self.steps_per_position = max(steps // POSITIONS, 1)
        self.length = math.ceil(self.last_step / self.steps_per_position)
        self.chosen = result.chosen
        self._inside = with_seed(self.chosen.label, result.training) if self.chosen else ""
        quantities = [each for each in (loss_of(result), plotted(result)) if look.shows(each.panel)]
        entries = _entries(result.learners)
        notes = seed_notes(result.learners, result.training.seeds) if quantities else []
        notes += budget_notes(result.dataset, result.training)
        notes += self._notes_on_sample() if any(each.is_scored for each in quantities) else []
        if not look.on_screen:  # names on the curves can take the place of the legend
            self.legend = Legend([], self.rect, look)
            self.footer = Footer(notes + self._notes(entries), self.legend.rest, look, steps)
            self._lay_out_panels(quantities)
            if not quantities or any(panel.names for panel in self.curves):
                return
        self.legend = Legend(entries, self.rect, look)
        notes += [] if look.on_screen else [self._caption()]
        self.footer = Footer(notes, self.legend.rest, look, steps)
        self._lay_out_panels(quantities)

    def _lay_out_panels(self, quantities: list[Quantity]) -> None:
        look, dataset, body = self.look, self.result.dataset, QRectF(self.footer.rest)
        is_tall = self.rect.height() >= ROOM_FOR_HISTOGRAMS
        has_layers = look.shows("layers", usually=look.on_screen and is_tall)
        self.boundary = self.histograms = None
        self.lower = self._no_boundary = QRectF()
        plane = plane_of(dataset)
        has_boundary = not (quantities or has_layers) or bool(
            plane and look.shows("boundary", usually=body.width() > ROOM_FOR_BOUNDARY)
        )
        if has_layers:
            self.lower = body.adjusted(
                0, 0.63 * body.height() * bool(quantities or has_boundary), 0, 0
            )
            body.setBottom(self.lower.top() - 4)
            checkpoints = self.chosen.history.checkpoints if self.chosen else ()
            recorded = [point.histograms for point in checkpoints if point.histograms]
            if self.chosen and recorded:
                self._labels = SharedLabels(self.lower, look, "layers")
                self.histograms = LayerHistogramsPanel(recorded, self._labels.rest, self._inside)
        if has_boundary:
            panel = QRectF(body)
            if quantities:
                panel.setLeft(body.right() - min(0.45 * body.width(), body.height() - 10))
                body.setRight(panel.left() - GAP)
            if plane:
                self.boundary = BoundaryPanel(dataset, plane, panel, self._inside)
            else:
                self._no_boundary = panel
        self.curves = self._curves(quantities, body) if quantities else []

    def _curves(self, quantities: list[Quantity], rect: QRectF) -> list[CurvesPanel]:
        """Plots of one size, in a row or a column. The labels are at the right edge."""
        learners, count = self.result.learners, len(quantities)
        over = learners and all(len(x.endings) == len(x.histories) for x in learners)
        last = (self.last_step or 0) if over else self.result.training.steps
        steps = Scale(0, max(last, 1), whole=True)
        stacked = count > 1 and rect.width() < 1.6 * rect.height() and rect.height() > 190
        rows, columns = (count, 1) if stacked else (1, count)
        height = rect.height() / rows - PLOT_FRAME + 8 * stacked
        values = quantities[-1].shows_values
        margin = labels_width(learners, self.look, names=True, values=values)
        has_height = len(learners) * LINE <= height
        names = has_height and margin <= min(0.3 * rect.width(), rect.width() - 160 * columns)
        if not names:
            margin = labels_width(learners, self.look, names=False, values=values)
            margin *= has_height and values
        cells = grid_of(rect.adjusted(0, 0, -margin, -15 * stacked), rows, columns, 4)
        lefts = [ticks_width(quantity.scale, height) for quantity in quantities]
        keyed, panels = quantities[0 if stacked else -1], []  # one key serves equal lines
        for index, (quantity, cell) in enumerate(zip(quantities, cells, strict=True)):
            is_last = index == count - 1
            right = margin if stacked or is_last else 0
            panels.append(
                CurvesPanel(
                    learners,
                    quantity,
                    steps,
                    cell.adjusted(0, 0, right, 15 * (stacked and is_last)),
                    self.look,
                    (max(lefts) if stacked else lefts[index], right),
                    names=names and bool(right),
                    has_key=quantity is keyed or quantity.line_names != keyed.line_names,
                    has_step_label=is_last or not stacked,
                )
            )
        return panels

    def backdrop_key(self) -> Hashable:
        """It stays the same while curves grow."""
        panels = [(panel.axes, panel.title, panel.key) for panel in self.curves]
        boundary = self.boundary and (self.boundary.axes, self.boundary.run_name)
        return self.result.dataset, self.legend.entries, boundary, *panels

    def paint_backdrop(self, painter: Painter) -> None:
        self.legend.paint(painter)
        for panel in self.curves:
            panel.paint_backdrop(painter)
        if self.boundary:
            self.boundary.paint_backdrop(painter)
        elif self._no_boundary.isValid():
            note = tr("A decision boundary needs data with two features.")
            painter.paragraph(self._no_boundary, note, centred=True)

    def paint(self, painter: Painter, position: float) -> None:
        step = self._step(position)
        for panel in self.curves:
            panel.paint(painter, step)
        layers = self._layers(step)
        if self.boundary:
            self.boundary.paint(painter, layers.boundary if layers else None)
        if self.chosen and layers and self.histograms:
            self._labels.paint(painter)
            self.histograms.paint(painter, layers, painter.theme.run(self.chosen.run.colour or 1))
        elif self.chosen and self.chosen.history.diverged and self.lower.isValid():
            note = tr(
                "{run} overflowed before its first update: try smaller weights.", run=self._inside
            )
            painter.paragraph(self.lower, note, centred=True)
        self.footer.paint(painter, self.unit, int(step))

    def explain(self, x: float, y: float, position: float) -> str:
        step = self._step(position)
        for panel in self.curves:
            if panel.axes.rect.adjusted(-4, -4, 4, 4).contains(x, y):
                return panel.explain(x, y, step)
        layers = self._layers(step)
        return self.histograms.explain(x, y, layers) if self.histograms and layers else ""

    def note_plots(self) -> list[NotePlot]:
        numbers = {label: n for n, label in enumerate(labels(self.result.training.runs), 1)}
        plots = []
        for panel in self.curves:
            runs = {
                numbers[trained_run.label]: Marks(
                    steps, panel.axes.place(steps, values), steps / self.steps_per_position
                )
                for trained_run, curve in zip(panel.learners, panel.quantity.solid, strict=True)
                for steps, values in [curve.series]
            }
            plots.append(
                NotePlot(panel.quantity.panel, panel.axes, runs, reserved=panel.label_room)
            )
        return plots + ([NotePlot("boundary", self.boundary.axes)] if self.boundary else [])

    def regions(self) -> list[Region]:
        return [Region("step", panel.axes.rect, panel.axes.data_at) for panel in self.curves]

    def _step(self, position: float) -> float:
        return min(position * self.steps_per_position, self.last_step or 0)

    def _layers(self, step: float) -> LayerHistograms | None:
        checkpoint = self.chosen.history.at(step) if self.chosen else None
        return checkpoint.histograms if checkpoint else None

    def _notes(self, entries: list[LegendEntry]) -> list[tuple[str, ...]]:
        """What the legend would have said, and then the caption. Named runs give way first."""
        warnings = "; ".join(
            tr_as("how a run ended", "{name} {ending}", name=entry.label, ending=entry.warning)
            for entry in entries
            if entry.warning
        )
        pairs = zip(entries, self.result.learners, strict=True)
        unnamed = [entry for entry, trained_run in pairs if not trained_run.run.label.strip()]
        whole, full = (
            "  ·  ".join(f"{e.label}: {e.settings}" for e in group if e.settings)
            for group in (entries, unnamed)
        )
        brief = "  ·  ".join(f"{e.label}: {e.brief}" for e in entries if e.brief)
        settings = whole, full, brief
        return [(warnings * (self.result.training.seeds == 1),), settings, self._caption()]

    def _notes_on_sample(self) -> list[tuple[str, ...]]:
        """Why the last dots are beside their curves. Its wordings, longest first."""
        firsts = (history.at(0) for history in self.result.histories.values())
        sample = next((first.sample for first in firsts if first), None)
        if not sample or sample >= len(self.result.dataset.test_y):
            return []
        rows = f"{sample:,}"
        full = tr("The curves are scored on {rows} rows, and the last dots on all rows.", rows=rows)
        return [(full, tr("curves: {rows} rows", rows=rows))]

    def _caption(self) -> tuple[str, ...]:
        """Its wordings, longest first."""
        result = self.result
        training, data = result.training, result.data
        hidden = "-".join(map(str, training.hidden)) or tr("none")
        if len(training.hidden) > 2 and len(set(training.hidden)) == 1:
            hidden = f"{len(training.hidden)} × {training.hidden[0]}"
        parts = [
            data.caption,
            tr("{rows} training rows", rows=f"{len(result.dataset.train_y):,}"),
            tr("hidden layers {sizes}", sizes=hidden),
            training.activation,
            tr("batch {size}", size=training.batch_size),
        ]
        return tuple(", ".join(parts[:count]) for count in (5, 3, 2, 1))


def _entries(learners: list[TrainedRun]) -> list[LegendEntry]:
    """The legend's entries. Where room is short, a run with its own label shows no settings."""
    entries = []
    briefs = differences([trained_run.run for trained_run in learners], ["stop_at"])
    for trained_run, brief in zip(learners, briefs, strict=True):
        run, is_named = trained_run.run, bool(trained_run.run.label.strip())
        kind = run.optimizer.name * is_named  # the default label already names it
        settings = ", ".join(filter(None, (kind, run.describe(["stop_at"]))))
        entries.append(
            LegendEntry(
                trained_run.label,
                run.colour or 1,
                "" if is_named and len(learners) > FEW_RUNS else settings,
                warning_of(trained_run),
                "" if is_named else brief,
            )
        )
    return entries
