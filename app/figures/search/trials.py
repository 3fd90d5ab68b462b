"""The two plots of a search: its trials by their settings, and the best ones' curves."""

import math
from collections.abc import Sequence

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.colour_maps import colours_at, viridis
from ravine.app.drawing.geometry import spread_apart
from ravine.app.drawing.legend import paint_heading
from ravine.app.drawing.map_marks import paint_colour_bar
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import SMALL, faded, text_width
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array
from ravine.core.landscape.surface_base import Point
from ravine.core.network.search.result import LEADERS, SearchResult
from ravine.core.network.search.trials import Trial
from ravine.core.network.search_settings import SCORE, Round

KEY_WIDTH = 62
STRIP = 18
MANY_TRIALS = 600  # more trials than this are small squares, which are many times quicker to paint
CLICK_DISTANCE = 14  # a click this near a trial picks it


def score_text(score: float) -> str:
    if math.isnan(score):
        return "–"
    return f"{score:.3f}".replace("-", "−") if score > -100 else format_number(score, 2)


def validation_label(result: SearchResult) -> str:
    return tr("validation {score}", score=tr(result.score_name))


def score_scale(scores: Sequence[float]) -> Scale:
    """R² can be any amount below 0, and that must not squeeze the scores that matter."""
    finite = [score for score in scores if math.isfinite(score)] or [0, 1]
    low, high = min(finite), max(finite)
    low = max(low, min(-1, high - 1))
    spare = max(0.02 - (high - low), 0) / 2
    return Scale(low - spare, high + spare)


def _shades(fractions: Array) -> Array:
    """The best is brightest. The darkest colours are left out, as a dark page would hide them."""
    return colours_at(viridis(), 0.14 + 0.86 * fractions)


class TrialScatter:
    def __init__(self, result: SearchResult, rect: QRectF) -> None:
        self.result = result
        self.keys = result.search.axes
        self.scores = score_scale([trial.score for trial in result.trials])
        plot = Axes.inset(rect.adjusted(0, 18, 10 - KEY_WIDTH, 0))
        self.rect = plot
        unscored = np.array([math.isnan(trial.score) for trial in result.trials], bool)
        self.strip: Axes | None = None  # below an axis of scores, for the trials that have none
        if SCORE in self.keys and unscored.any():
            strip = plot.adjusted(0, plot.height() - STRIP, 0, 0)
            self.strip = Axes(strip, self._scale(self.keys[0]), Scale(0, 1))
            plot = plot.adjusted(0, 0, 0, -STRIP - 8)
        self.axes = Axes(plot, *map(self._scale, self.keys))
        values = [[self._value(trial, key) for trial in result.trials] for key in self.keys]
        self.points = self.axes.place(*np.array(values, float))
        if self.strip:
            self.points[unscored, 1] = self.strip.rect.center().y()
        fractions = np.nan_to_num(self.scores.fraction([trial.score for trial in result.trials]))
        self._colours = _shades(fractions).astype(int)
        self._radius = (
            2.5 if result.search.total > MANY_TRIALS else 4.5 if plot.width() > 300 else 3.5
        )

    def _scale(self, key: str) -> Scale:
        if key == SCORE:
            return Scale.around(self.scores.low, self.scores.high)
        return Scale.around(*self.result.search.hull(key), log=self.result.varied[key].log)

    def _value(self, trial: Trial, key: str) -> float:
        if key != SCORE:
            return trial.settings[key]
        return trial.score if trial.score > self.scores.low else self.scores.low  # NaN too

    def trial_at(self, x: float, y: float) -> Trial | None:
        """The trial under a point that is given in the axes' units."""
        distances = np.hypot(*(self.points - self.axes.place(x, y)).T)
        near = len(distances) and distances.min() <= CLICK_DISTANCE
        return self.result.trials[int(distances.argmin())] if near else None

    def paint_frame(self, painter: Painter) -> None:
        theme, plot, name = painter.theme, self.axes.rect, validation_label(self.result)
        short = tr(self.result.score_name)
        if any(trial.score < self.scores.low for trial in self.result.trials):
            low = format_number(self.scores.low, 3)
            name, short = (tr("{score}, cut at {low}", score=x, low=low) for x in (name, short))
        names = [name if key == SCORE else tr(self.result.varied[key].label) for key in self.keys]
        if self.strip:
            self.axes.paint(painter, "", names[1], grid=False, x_ticks=False, panel="trials")
            self.strip.paint(painter, names[0], y_ticks=False, panel="trials")
            strip = self.strip.rect
            painter.box(strip, theme.faint)
            x, y = strip.left() - 5, strip.center().y()
            painter.text(x, y, tr("no score"), theme.muted, size=SMALL, align="right")
        else:
            self.axes.paint(painter, *names, grid=False, panel="trials")
        paint_colour_bar(painter, plot, self.scores, _shades(np.linspace(1, 0, 64)), KEY_WIDTH - 22)
        right, room = plot.right() + KEY_WIDTH - 14, plot.width() - 50
        wordings = name, short, ""
        painter.text(
            right, plot.top() - 13, wordings, theme.muted, size=SMALL, align="right", room=room
        )

    def paint_rounds(self, painter: Painter, count: int) -> None:
        """A box for each round's ranges, once the rounds before it have finished."""
        result, theme = self.result, painter.theme
        rounds, waiting = result.search.rounds, result.trials[count : count + 1]
        reached = waiting[0].round if waiting else len(rounds)
        for number, search_round in enumerate(rounds[:reached] if len(rounds) > 1 else (), 1):
            box, latest = self._box(search_round), number == reached
            colour = theme.accent if latest else theme.rule
            painter.box(box, faded(theme.accent, 0.07) if latest else None, colour)
            if latest:
                name = tr("round {number}", number=number)
                if not waiting and not result.ran:
                    name = tr("round {number}, not run yet", number=number)
                half = text_width(name, SMALL, True) / 2 + 4
                levels = box.top() - 9, box.bottom() + 9, box.top() + 10, box.bottom() - 10
                places = [(x, y) for y in levels for x in (box.left() + half, box.right() - half)]
                self._paint_label(painter, name, colour, places)

    def _box(self, search_round: Round) -> QRectF:
        ranges = dict(search_round.ranges) | {SCORE: (self.axes.y.low, self.axes.y.high)}
        left, right = self.axes.to_x(ranges[self.keys[0]])
        bottom, top = self.axes.to_y(ranges[self.keys[1]])
        return QRectF(left, top, right - left, bottom - top)

    def paint_trials(self, painter: Painter, first: int, end: int) -> None:
        theme, radius = painter.theme, self._radius
        outline, crowded = faded(theme.ink, 0.45), self.result.search.total > MANY_TRIALS
        for index, (x, y) in enumerate(self.points[first:end].tolist(), first):
            outcome = self.result.trials[index].outcome
            colour = QColor(*self._colours[index].tolist())
            if outcome.lost:
                painter.marker(x, y, radius - 1, None, theme.warning)
            elif outcome.ending:
                painter.small_cross(x, y, theme.danger, radius - 1)
            elif crowded:
                painter.qt.fillRect(QRectF(x - 2, y - 2, 4, 4), colour)
            else:
                painter.marker(x, y, radius, colour, outline, width=0.8)

    def paint_marks(self, painter: Painter, count: int, chosen: Trial | None) -> None:
        """The ring around the chosen trial, and the key to those without a score."""
        theme, plot, finished = painter.theme, self.axes.rect, self.result.trials[:count]
        x, y = plot.left() + 4, plot.top() - 13
        lost = sum(trial.outcome.lost for trial in finished)
        if ended := sum(bool(trial.outcome.ending) for trial in finished) - lost:
            painter.small_cross(x, y, theme.danger)
            x += 22 + painter.text(
                x + 8, y, tr("{count} diverged", count=ended), theme.muted, size=SMALL
            )
        if lost:
            painter.marker(x, y, 3.5, None, theme.warning)
            painter.text(x + 8, y, tr("{count} lost", count=lost), theme.warning, size=SMALL)
        if chosen:
            x, y = self.points[finished.index(chosen)].tolist()
            painter.marker(x, y, self._radius + 4, None, theme.ink)
            name = tr("trial {number}", number=chosen.number)
            gap, half = self._radius + 10, text_width(name, SMALL, True) / 2
            offsets = (gap + half, 0), (-gap - half, 0), (0, -gap - 3), (0, gap + 3)
            self._paint_label(painter, name, theme.ink, [(x + dx, y + dy) for dx, dy in offsets])

    def _paint_label(self, painter: Painter, text: str, colour: str, places: list[Point]) -> None:
        """Paint a label at the place within the plot where it hides the fewest trials."""
        half = text_width(text, SMALL, True) / 2

        def cost(place: Point) -> float:
            fits = self.axes.rect.adjusted(half + 2, 7, -half - 2, -7).contains(*place)
            hidden = (abs(self.points - place) < (half + 6, 11)).all(axis=1).sum()
            return float(hidden) if fits else math.inf

        x, y = min(places, key=cost)
        painter.text(x, y, text, colour, size=SMALL, bold=True, align="centre", backed=True)


class BestCurves:
    """The validation score through training, for the best trials and the chosen trial."""

    def __init__(self, result: SearchResult, rect: QRectF) -> None:
        self.result = result
        shown = [*result.ranked[:LEADERS], *filter(None, [result.chosen])]
        span = score_scale([score for trial in shown for _, score in trial.outcome.curve])
        sound = [trial.outcome.curve for trial in shown if not trial.outcome.ending]
        later = [score for curve in sound for _, score in curve[len(curve) // 3 :]]
        all_sound = len(sound) == len(shown)
        self._is_cut = all_sound and min(later, default=-math.inf) > (span.low + span.high) / 2
        if self._is_cut:
            span = score_scale(later)  # so that close scores can be told apart
        steps = Scale(0, max(result.training.steps, 1), whole=True)
        self._rect, plot = rect, Axes.inset(rect.adjusted(-16, 18, -20, 0))
        self.axes = Axes(plot, steps, Scale.around(span.low, span.high, margin=0.15))

    def paint_frame(self, painter: Painter) -> None:
        usual = tr("Validation {score}", score=tr(self.result.score_name))
        title = painter.look.axis_labels(tr("step"), usual, "curves")[1]
        paint_heading(painter, self._rect, (title, usual, tr("Score")))
        self.axes.paint(painter, tr("step"), panel="curves")
        if self._is_cut:
            plot, wordings = self.axes.rect, (tr("starts off the scale"), tr("axis is cut"), "")
            x, y, muted = plot.right() - 3, plot.bottom() - 8, painter.theme.muted
            painter.text(x, y, wordings, muted, size=SMALL, align="right", room=plot.width())

    def paint(self, painter: Painter, best: Sequence[Trial], chosen: Trial | None) -> None:
        """Each curve ends in its trial's number."""
        theme, plot = painter.theme, self.axes.rect
        shown = [*best, *([chosen] if chosen and chosen not in best else [])]
        lines = {trial: self._line(trial) for trial in shown if trial.outcome.curve}
        with painter.within(plot.adjusted(-2, -2, 2, 0)):
            for trial in sorted(lines, key=lambda trial: trial is chosen):
                colour = theme.accent if trial is chosen else faded(theme.muted, 0.6)
                painter.line(lines[trial], colour, 2.4 if trial is chosen else 1.3)
        if chosen in lines and chosen and chosen.outcome.ending:
            x, y = lines.pop(chosen)[-1].tolist()  # it has no final score to stand beside
            painter.cross(x, min(max(y, plot.top()), plot.bottom()), theme.danger)
        if 11 * len(lines) > plot.height() + 10:
            lines = {trial: line for trial, line in lines.items() if trial is chosen}
        ends = {trial: float(np.nan_to_num(line[-1, 1])) for trial, line in lines.items()}
        heights = spread_apart(sorted(ends.values()), 11, plot.top() + 3, plot.bottom() - 4)
        for trial, y in zip(sorted(ends, key=ends.__getitem__), heights, strict=True):
            colour = theme.accent if trial is chosen else theme.muted
            name = str(trial.number)
            painter.text(plot.right() + 5, y, name, colour, size=SMALL, bold=trial is chosen)

    def _line(self, trial: Trial) -> Array:
        return self.axes.place(*np.array(trial.outcome.curve).T)
