"""One quantity of every run, plotted against the step."""

from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import WIDEST_TICK, Axes, Scale
from ravine.app.drawing.free_space import FreeSpace, points_along
from ravine.app.drawing.painter import Look, Painter
from ravine.app.drawing.text import wrapped
from ravine.app.drawing.theme import SMALL, text_width
from ravine.app.figures.training.end_labels import EndLabel, paint_end_labels
from ravine.app.figures.training.placed_curve import PlacedCurve, until
from ravine.app.figures.training.quantities import EARLY, Quantity
from ravine.core.base.language import tr
from ravine.core.network.training.results import counted_endings
from ravine.core.network.training.seeds import MeanCurve, TrainedRun

THIN, BOLD, DASH = 1.1, 2.2, (2.5, 3)
LINE = 15  # of a heading
KEY_LINE = 18  # the length of a line in the key
MAX_EXPLAINED = 8  # runs
MANY_RUNS = 12  # more runs than this get thinner lines


def ticks_width(scale: Scale, height: float) -> float:
    """The room that a plot needs on its left."""
    widths = (text_width(label, SMALL) for _, label in scale.ticks(height / 30))
    return min(max([20, *widths]), WIDEST_TICK) + 8


class CurvesPanel:
    """`margins` are left of the plot, for its ticks, and right of it, for the runs' labels."""

    def __init__(
        self,
        learners: Sequence[TrainedRun],
        quantity: Quantity,
        steps: Scale,
        rect: QRectF,
        look: Look,
        margins: tuple[float, float],
        *,
        names: bool,
        has_key: bool,
        has_step_label: bool,
    ) -> None:
        self.learners, self.quantity, self.rect = learners, quantity, rect
        self.names, self._margin = names, margins[1]
        self._step_label = tr("step") * has_step_label
        self.key = quantity.line_names if has_key else ()
        self.title = look.axis_labels(tr("step"), quantity.title, quantity.panel)[1]
        self._title_lines = wrapped(self.title, rect.width(), bold=True)
        self._key_width = sum(KEY_LINE + 14 + text_width(name, SMALL) for name in self.key if name)
        beside = rect.width() - text_width(self._title_lines[-1], bold=True)
        self._heading_lines = len(self._title_lines) + (beside < self._key_width)
        top, bottom = LINE * self._heading_lines + 10, 34 if has_step_label else 19
        plot = rect.adjusted(margins[0], top, -max(margins[1], 14), -bottom)
        plot.setSize(plot.size().expandedTo(QRectF(0, 0, 8, 8).size()))
        self.axes = Axes(plot, steps, quantity.scale)
        self._solid = [PlacedCurve(curve, self.axes) for curve in quantity.solid]
        self._dashed = [PlacedCurve(curve, self.axes) for curve in quantity.dashed]
        self._lines = [line for curve in (*self._solid, *self._dashed) for line in curve.lines]
        self._note = self._placed_note()

    def _note_on_range(self) -> tuple[str, ...]:
        """Its wordings, longest first."""
        plot, points = self.axes.rect, np.vstack([np.empty((0, 2)), *self._lines])
        is_outside = abs(points[:, 1] - plot.center().y()) > plot.height() / 2 + 1
        if not is_outside.any():
            return ()
        solid, cut = sum(len(x) for curve in self._solid for x in curve.lines), tr("axis is cut")
        if not self.quantity.is_scored and not is_outside[:solid].any():
            return tr("{line} is partly off the scale", line=self.quantity.line_names[1]), cut
        if points[is_outside, 0].max() <= plot.left() + EARLY * plot.width():
            return tr("early steps are off the scale"), tr("starts off the scale"), cut
        return tr("some values are off the scale"), tr("partly off the scale"), cut

    def _placed_note(self) -> tuple[str, float, float] | None:
        """The wording and the centre at which the note hides the least of the curves."""
        wordings, plot = self._note_on_range(), self.axes.rect
        if not wordings:
            return None
        space = FreeSpace(plot)
        options: list[tuple[int, tuple[str, float, float]]] = []
        for line in self._lines:
            space.take_points(points_along(line, plot))
        short_enough = [each for each in wordings[:-1] if _width(each) < plot.width()]
        for text in short_enough or wordings[-1:]:
            size = np.array([_width(text), SMALL + 8])  # a line that only touches it counts too
            x = plot.right() - size[0] / 2
            for y in (plot.bottom() - 9, plot.top() + 9, plot.center().y()):
                options.append((int(space.covered(np.array([[x, y]]), size)[0]), (text, x, y)))
        return min(options, key=lambda option: option[0])[1]

    def paint_backdrop(self, painter: Painter) -> None:
        rect, muted = self.rect, painter.theme.muted
        for index, line in enumerate(self._title_lines):
            painter.text(rect.left(), rect.top() + 8 + LINE * index, line, bold=True)
        self.axes.paint(painter, self._step_label, panel=self.quantity.panel)
        x = max(self.axes.rect.right(), rect.left() + self._key_width + 10)
        if self._heading_lines == len(self._title_lines):
            x = max(x, rect.left() + text_width(self._title_lines[-1], bold=True) + self._key_width)
        x, y = x - self._key_width + 10, rect.top() + 8.4 + LINE * (self._heading_lines - 1)
        dashes = (), () if painter.look.printed else DASH
        for name, width, dash in zip(self.key, (BOLD, THIN), dashes, strict=False):
            if name:
                painter.line(np.array([[x, y], [x + KEY_LINE, y]]), muted, width, dash)
                x += KEY_LINE + 14 + painter.text(x + KEY_LINE + 4, y, name, muted, size=SMALL)

    @property
    def label_room(self) -> QRectF:
        """Beside the plot, where the labels follow the ends of the curves."""
        plot, has_labels = self.axes.rect, self.names or self.quantity.shows_values
        return QRectF(plot.right(), plot.top(), self._margin * has_labels, plot.height())

    def paint(self, painter: Painter, step: float) -> None:
        plot, now, theme = self.axes.rect, float(self.axes.to_x(step)), painter.theme
        if step < self.axes.x.high:
            painter.segment(now, plot.top(), now, plot.bottom(), theme.rule)
        colours = [trained_run.run.colour or 1 for trained_run in self.learners]
        with painter.within(plot):
            for colour, curve in zip(colours, self._solid, strict=True):
                curve.paint_band(painter, theme.run(colour), now, len(colours))
        with painter.within(plot.adjusted(-3, -2, 3, 2)):
            for colour, curve in zip(colours, self._dashed, strict=False):
                curve.paint_seeds(painter, theme.run(colour), now, DASH)
                if painter.look.printed:  # dashes tell the runs apart there, so width must do
                    painter.run_line(until(curve.mean, now), colour, THIN)
                else:
                    painter.line(until(curve.mean, now), theme.run(colour), THIN, DASH)
            for colour, curve in zip(colours, self._solid, strict=True):
                curve.paint_seeds(painter, theme.run(colour), now)
                line = until(curve.mean, now)
                is_dense = len(colours) > MANY_RUNS or len(line) > now - plot.left() > 20
                painter.run_line(line, colour, 1.3 if is_dense else BOLD)
        labels = [self._paint_ends(painter, index, step) for index in range(len(colours))]
        if not self.label_room.isEmpty():
            paint_end_labels(painter, plot, self._margin, labels)
        if self._note:
            text, x, y = self._note
            painter.text(x, y, text, theme.muted, size=SMALL, align="centre", backed=True)

    def _paint_ends(self, painter: Painter, index: int, step: float) -> EndLabel:
        """Mark where a run's lines end. If a seed ended early, words take the place of a score."""
        trained_run, curve = self.learners[index], self._solid[index]
        plot, colour = self.axes.rect, trained_run.run.colour or 1
        ink, now, value = painter.theme.run(colour), float(self.axes.to_x(step)), ""
        line = curve.leading(now)
        x, y = line[-1].tolist() if len(line) else (plot.left(), plot.bottom())
        for seed, ending in trained_run.endings.items():
            history = trained_run.histories[seed]
            if step >= (history.last.step if history.last else 0):
                if seed in trained_run.averaged or not trained_run.averaged:
                    value = counted_endings(trained_run, brief=True)
                if end := self.quantity.solid[index].ends.get(seed):
                    self._paint_ending(
                        painter, self.axes.place(*end).tolist(), ink, ending.diverged
                    )
        if not value and len(curve.mean) and not curve.is_past_mean(now):
            scores = (self.quantity.scores or self.quantity.solid)[index]
            if step >= scores.steps[-1]:  # the score on all the rows may be beside the curve
                y = float(self.axes.place(scores.steps[-1], scores.mean[-1])[1])
            if plot.top() - 1 <= y <= plot.bottom() + 1:
                painter.run_marker(x, y, colour, 3.5)
            if self.quantity.shows_values:
                value = self._score(trained_run, scores, step)
        y = min(max(y, plot.top()), plot.bottom())
        return EndLabel(x, y, colour, trained_run.label * self.names, value)

    def _paint_ending(self, painter: Painter, at: list[float], ink: str, diverged: bool) -> None:
        plot = self.axes.rect
        x, y = at[0], min(max(at[1], plot.top()), plot.bottom())
        if diverged:
            painter.cross(x, min(y, plot.bottom() - 3), ink)
        else:
            painter.marker(x, y, 3, painter.theme.paper, ink)

    def _score(self, trained_run: TrainedRun, curve: MeanCurve, step: float) -> str:
        point = max(int(np.searchsorted(curve.steps, step, "right")) - 1, 0)
        score = float(curve.mean[point])
        if not _sample(trained_run, curve.steps[point]):
            return self.quantity.format(score)
        return f"≈{score:.0f}%" if self.quantity.is_percent else f"≈{score:.2f}"

    def explain(self, x: float, y: float, step: float) -> str:
        """The numbers of the curves that are nearest to a point, up to the step of playback."""
        found = []
        for index, curve in enumerate(self.quantity.solid):
            for seed, (steps, values) in ((None, curve.series), *curve.apart.items()):
                if passed := int(np.searchsorted(steps, step, "right")):
                    away = abs(self.axes.place(steps[:passed], values[:passed]) - (x, y))
                    near = np.flatnonzero(away[:, 0] <= away[:, 0].min() + 1.5)  # spikes are narrow
                    nearest = near[away[near, 1].argmin()]
                    found.append((away[nearest].sum(), self._describe(index, seed, nearest)))
        return "\n".join(text for _, text in sorted(found)[:MAX_EXPLAINED])

    def _describe(self, index: int, seed: int | None, point: int) -> str:
        """A point of one seed's own line or, without a seed, of the mean."""
        quantity, trained_run = self.quantity, self.learners[index]
        curve, name = quantity.solid[index], trained_run.label
        curves = [curve, *quantity.dashed[index : index + 1]]
        lines = [x.series if seed is None else x.apart.get(seed, x.series) for x in curves]
        step = float(lines[0][0][point])
        numbers = [quantity.format(float(np.interp(step, *x))) for x in lines if len(x[0])]
        if seed is not None:
            name = tr("{run} (seed {seed})", run=name, seed=seed)
        elif curve.band:
            low, high = (quantity.format(float(edge[point])) for edge in curve.band)
            numbers[0] = tr("{mean} (from {low} to {high})", mean=numbers[0], low=low, high=high)
        named = zip(quantity.line_names or [""], numbers, strict=False)
        text = ", ".join(f"{line} {number}".strip() for line, number in named)
        fields = {"run": name, "step": f"{step:,.0f}", "numbers": text}
        if quantity.is_scored and (rows := _sample(trained_run.on_same_rows, step)):
            fields["rows"] = f"{rows:,}"
            return tr("{run} at step {step}: {numbers} (on a sample of {rows} rows)", **fields)
        return tr("{run} at step {step}: {numbers}", **fields)


def _sample(trained_run: TrainedRun, step: float) -> int | None:
    """How many rows the scores at a step are from, unless that is all of them."""
    checkpoints = (history.at(step) for history in trained_run.histories.values())
    latest = max(filter(None, checkpoints), key=lambda at: at.step, default=None)
    return latest.sample if latest else None


def _width(note: str) -> float:
    return text_width(note, SMALL) + 10
