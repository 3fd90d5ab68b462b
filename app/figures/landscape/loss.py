"""Loss against the step, or against the number of gradients that were evaluated."""

import math
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.figure import Region
from ravine.app.drawing.geometry import envelope, up_to
from ravine.app.drawing.painter import Look, Painter
from ravine.app.drawing.theme import SMALL, faded, text_width
from ravine.app.figures.landscape.contours import KEY_WIDTH
from ravine.app.figures.landscape.race import RaceFigure
from ravine.app.figures.landscape.track import Track
from ravine.core.base.language import sentences, tr
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array
from ravine.core.landscape.path import Path
from ravine.core.landscape.race import Race
from ravine.core.optimizers import Newton

DECADES = 16  # a log axis goes no further than this below the starting loss


class Curve(Track):
    @property
    def drawn(self) -> Array:
        return envelope(self.points)

    def last_seen(self) -> Array:
        """At the step where the run stopped, on the edge that its loss has passed."""
        x, y = self.points[-1]
        return np.array([x, min(max(y, self.clip.top() + 7), self.clip.bottom() - 7)])


class LossFigure(RaceFigure):
    def __init__(self, result: Race, rect: QRectF, look: Look) -> None:
        self.counts_work = result.landscape.loss_against == "evaluations"
        own = tuple(each for each in result.results if each.run)
        self.leaves_out = self.counts_work and len(own) < len(result.results)
        super().__init__(replace(result, results=own) if self.leaves_out else result, rect, look)

    def lay_out(self) -> None:
        super().lay_out()
        race = self.result
        self.floor_text = ""
        scale = self._scale([each.path for each in race.results if len(each.path.losses)])
        steps = np.arange(self.length + 1)
        counts = [
            each.path.evaluations if self.counts_work else steps[: len(each.path.losses)]
            for each in race.results
        ]
        # The count at each step that reaches furthest. The axis and the pointer follow it.
        self.longest = max([steps, *counts], key=lambda count: count[-1] if len(count) else 0)
        across = Scale(0, max(int(self.longest[-1]), 1), whole=True)
        self.axes = axes = Axes(self.plot(), across, scale)
        floor, clip = scale.low if scale.log else -np.inf, axes.rect.adjusted(-7, -2, 7, 7)
        lines = axes.place_lines(counts, [np.maximum(x.path.losses, floor) for x in race.results])
        self.tracks = [Curve(*pair, clip) for pair in zip(race.results, lines, strict=True)]
        self.outlines = [track.drawn for track in self.tracks]

    def caption(self) -> str:
        kinds = (each.run.optimizer.kind for each in self.result.results if each.run)
        has_newton = self.counts_work and any(issubclass(kind, Newton) for kind in kinds)
        remarks = sentences(
            tr("Newton's Hessians are not counted.") if has_newton else "",
            tr("Paths from elsewhere are left out, because their evaluations are not known.")
            if self.leaves_out
            else "",
        )
        return " · ".join(filter(None, (super().caption(), remarks)))

    def indent(self) -> float:
        return 44

    def plot_rects(self) -> list[QRectF]:
        return [self.axes.rect]

    def obstacles(self, plot: QRectF) -> list[QRectF]:
        width = text_width(self.floor_text, SMALL) + 12
        return [QRectF(plot.left(), plot.bottom() - 22, width, 22)] if self.floor_text else []

    def plot(self) -> QRectF:
        return Axes.inset(self.body.adjusted(0, 0, -8, 0))

    def _scale(self, paths: list[Path]) -> Scale:
        """The runs that finish set the range. A run that diverges goes off the edge."""
        if not paths:
            return Scale(0, 1)
        first = float(paths[0].losses[0])
        low = min(float(path.losses.min()) for path in paths)
        high = max(float(path.losses.max()) for path in paths)
        if low >= 0 and first > 0:
            floor = 10.0 ** max(math.floor(math.log10(first)) - DECADES, -300)
            if low < floor:
                self.floor_text = tr(
                    "below {loss}, drawn on the axis", loss=format_number(floor, 1)
                )
            low = max(low, floor)
            high = min(max(min(high, first * 1e3), low), 1e300)
            if high < 100 * low:
                return Scale.around(low, high, log=True)
            # Round limits stay the same during a drag.
            top = 10 ** (math.ceil(2 * math.log10(high) + 0.1) / 2)
            return Scale(10.0 ** math.floor(math.log10(low) + 1e-9), top, log=True)
        low = min((float(path.losses.min()) for path in paths if not path.ending), default=low)
        return Scale.around(low, min(high, first + 2 * max(first - low, abs(first), 1e-9)))

    def backdrop_key(self) -> Hashable:
        return self.axes.x, self.axes.y, self.body, self.counts_work

    def finished_chunks(self, position: float) -> int:
        return 0

    def paint_backdrop(self, painter: Painter) -> None:
        across = tr("gradient evaluations") if self.counts_work else tr("step")
        self.axes.paint(painter, across, tr("loss"))

    def paint(self, painter: Painter, position: float) -> None:
        theme, rect = painter.theme, self.axes.rect
        now = float(self.axes.to_x(position))
        if position < self.length and not self.counts_work:
            painter.segment(now, rect.top(), now, rect.bottom(), theme.muted)
        for track, outline in zip(self.on_plots(painter, self.tracks), self.outlines, strict=True):
            colour = track.run_result.colour
            if self.counts_work and len(outline):  # each run has its own count at this step
                now = float(up_to(track.points, position)[-1, 0])
            passed = int(np.searchsorted(outline[:, 0], now, "right"))
            past = outline[:passed]
            if passed < len(outline):
                head = [now, np.interp(now, *outline[max(passed - 1, 0) : passed + 1].T)]
                past = np.vstack([past, head])
                if self.look.on_screen:
                    future = np.vstack([head, outline[passed:]])
                    painter.line(future, faded(theme.run(colour), 0.35), 1 / (painter.scale or 1))
            painter.run_line(past, colour, 2.2 if self.has_legend else 1.6)
            track.paint_head(painter, position, 4)
        x, y, wordings = rect.left() + 8, rect.bottom() - 13, (self.floor_text, "")
        painter.text(x, y, wordings, theme.muted, size=SMALL, room=rect.width() - 8, backed=True)
        self.paint_annotations(painter, position)
        self.paint_margins(painter, position)

    def regions(self) -> list[Region]:
        return [Region("step", self.axes.rect, self._step_at), *self.note_regions()]

    def _step_at(self, x: float, y: float) -> tuple[float, float]:
        count, loss = self.axes.data_at(x, y)
        return float(np.interp(count, self.longest, np.arange(len(self.longest)))), loss


class LossStrip(LossFigure):
    """The same, below another figure that has the legend."""

    has_legend = has_notes = False

    def __init__(self, result: Race, rect: QRectF, look: Look, shown: Scale | None = None) -> None:
        """A draft's loss axis includes the one that is `shown`, so a drag does not shake it."""
        self._shown = shown if look.draft else None
        super().__init__(result, rect, look)

    def caption(self) -> str:
        return ""

    def _scale(self, paths: list[Path]) -> Scale:
        scale, shown = super()._scale(paths), self._shown
        if not (scale.log and scale.high > 100 * scale.low):
            scale = scale.rounded()
        if shown is None or shown.log != scale.log:
            return scale
        low = scale.low if self.floor_text else min(scale.low, shown.low)  # the text names it
        return replace(scale, low=low, high=max(scale.high, shown.high))

    def plot(self) -> QRectF:
        return self.rect.adjusted(self.indent(), 0, -KEY_WIDTH + 6, -16)

    def paint_backdrop(self, painter: Painter) -> None:
        rect = self.axes.rect
        self.axes.paint(painter, y_label=tr("loss"))
        names = (tr("evaluations"), tr("evals")) if self.counts_work else (tr("step"),)
        x = rect.right() + 20
        painter.text(
            x, rect.bottom() + 12, names, painter.theme.muted, room=painter.page.right() - x
        )
