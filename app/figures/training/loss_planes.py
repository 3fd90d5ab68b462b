"""Networks' loss landscapes: for each run, the Landscape tab's figure on that run's own plane."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.axes import Axes
from ravine.app.drawing.figure import Figure, Region
from ravine.app.drawing.geometry import grid_of
from ravine.app.drawing.legend import Footer, LegendEntry
from ravine.app.drawing.note_plots import UNIT, Marks, NotePlot
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.text import fitting, one_line, wrapped
from ravine.app.drawing.theme import SMALL, text_width
from ravine.app.figures.landscape.contours import KEY_WIDTH, paint_key
from ravine.app.figures.landscape.paths import PathsFigure
from ravine.app.figures.landscape.race import RaceFigure
from ravine.app.figures.landscape.surface_3d import Surface3DFigure
from ravine.core.base.endings import describe
from ravine.core.base.language import sentences, tr, translatable
from ravine.core.landscape.levels import levels_within
from ravine.core.landscape.path import Path
from ravine.core.landscape.race import Race, RunResult
from ravine.core.landscape.settings import Landscape
from ravine.core.network.loss_plane.plane import LossPlane, PlaneStatus
from ravine.core.network.loss_plane.runs import LossPlanes
from ravine.core.network.loss_plane.sampled_surface import SampledSurface
from ravine.core.network.training_settings import TrainingRun
from ravine.core.optimizers.runs import labels
from ravine.core.settings.camera import CAMERA
from ravine.core.settings.parameters import option_caption

SMALLEST = 250, 120  # of a panel
HEADING, LINE = 21, 14  # the height of a heading, and of each further line of it
KEY = 44  # the most that the line and the marker of a heading take, with their gaps
MAX_3D_PANELS = 4  # in the window, where a drag turns them all at once
AXIS_NAMES = {
    "path": (translatable("direction 1"), translatable("direction 2")),
    "random": (translatable("random 1"), translatable("random 2")),
}
PLANES = {
    "path": translatable(
        "Each plane passes through its run's last weights, along its path's two main directions."
    ),
    "random": translatable(
        "Each plane passes through its run's last weights, along two filter-normalised random "
        "directions."
    ),
}


class _Bare(RaceFigure):
    """A race with no legend, caption or counter: the panels share those."""

    has_legend = False

    def caption(self) -> str:
        return ""

    def paint_margins(self, painter: Painter, position: float) -> None:
        pass


class _Plane2D(_Bare, PathsFigure):
    """A nearly flat plane has long tick labels, so it keeps more room on both sides."""

    def indent(self) -> float:
        return 58

    def lay_out_plots(self) -> list[tuple[Axes, tuple[RunResult, ...]]]:
        """The plot shrinks to the part of the plane that was measured."""
        self.body.adjust(0, 0, -12, 0)
        ((axes, results),), surface = super().lay_out_plots(), self.result.surface
        assert isinstance(surface, SampledSurface)
        bounds = surface.grid.bounds
        (left, right), (bottom, top) = axes.to_x(bounds[:2]), axes.to_y(bounds[2:])
        rect = QRectF(left, top, right - left, bottom - top).intersected(axes.rect)
        return [(Axes.equal(rect, surface.bounds), results)]


class _Plane3D(_Bare, Surface3DFigure):
    """It has a colour key in place of the caption that gives the heights."""

    def frame(self) -> QRectF:
        return super().frame().adjusted(0, 0, -KEY_WIDTH + 16, 0)

    def tick_room(self) -> QRectF:
        return self.body.adjusted(0, 0, -KEY_WIDTH, 0)

    def paint_backdrop(self, painter: Painter) -> None:
        super().paint_backdrop(painter)
        height = min(self.body.height() - 8, 170)
        plot = QRectF(self.tick_room().right() + 6, self.body.center().y() - height / 2, 0, height)
        levels = levels_within(self.mesh.surface, self.mesh.bounds)
        paint_key(painter, plot, levels, self.result.landscape.colour_map)


@dataclass(frozen=True, eq=False)
class Panel:
    entry: LegendEntry
    rect: QRectF
    plane: LossPlane | None
    figure: RaceFigure | None
    lines: int  # of its heading


class LossPlanesFigure(Figure[LossPlanes]):
    def lay_out(self) -> None:
        shown, training = self.result.shown, self.result.training
        self.unit = translatable("checkpoint") if training.plane.source else translatable("step")
        area = Footer(self._captions(0), self.rect, self.look, training.steps).rest
        turning = training.plane.solid and self.look.on_screen
        rows, columns = _arrangement(
            min(len(shown), MAX_3D_PANELS) if turning else len(shown), area
        )
        notes = self._captions(len(shown) - rows * columns)
        self.footer = Footer(notes, self.rect, self.look, training.steps)
        area = self.footer.rest
        cells = grid_of(area, rows, columns, 8)
        self.panels = [self._panel(*run, cell) for run, cell in zip(shown, cells, strict=False)]
        ends = [
            found.steps if found and found.status is not PlaneStatus.TRAINING else None
            for *_, found in shown
        ]
        if ends and all(steps is not None for steps in ends):
            longest = max((steps for steps in ends if steps is not None), key=lambda s: s[-1])
            self.last_step, self.steps_per_position = int(longest[-1]), max(int(longest[:2][-1]), 1)
        else:
            self.last_step, self.steps_per_position = training.steps, self.result.stride
        self.length = math.ceil(self.last_step / self.steps_per_position)

    def _panel(self, label: str, run: TrainingRun, found: LossPlane | None, cell: QRectF) -> Panel:
        entry = LegendEntry(label, run.colour or 1)
        if found is None:
            return Panel(entry, cell, None, None, _lines(entry, "", cell))
        entry = replace(entry, warning=describe(found.ending))
        lines = _lines(entry, _notes(found)[-1], cell)
        plane = self.result.training.plane
        diverged = found.ending and found.ending.diverged  # only then does the path end in a cross
        path = Path(found.points, found.losses, ending=found.ending if diverged else None)
        start, steps = tuple(found.points[0].tolist()), len(found.steps) - 1
        view = {key: getattr(plane, key) for key in CAMERA}
        if self.look.printed:
            view["colour_map"] = "grey"
        race = Race(
            Landscape(start=start, steps=steps, bounds=found.grid.focus, runs=(), **view),
            SampledSurface(found.grid),
            (RunResult(label, "", entry.colour, path),),
            axis_names=(tr(AXIS_NAMES[plane.directions][0]), tr(AXIS_NAMES[plane.directions][1])),
            start_moves=False,
        )
        below = cell.adjusted(0, HEADING + LINE * (lines - 1) - 4, 0, 0)
        figure = (_Plane3D if plane.solid else _Plane2D)(
            race, below, replace(self.look, counts=False)
        )
        return Panel(entry, cell, found, figure, lines)

    def _captions(self, hidden: int) -> list[tuple[str, ...]]:
        """Each line in several wordings, longest first. The most important line is first."""
        result, plane = self.result, self.result.training.plane
        kept = (
            tr("Paths are kept every {stride:,} steps.", stride=result.stride)
            if result.stride > 1
            else ""
        )
        loss = tr("f is the {measured}, interpolated from a grid.", measured=result.measured)
        lines = [
            (sentences(loss, kept), loss, f"f: {result.measured}"),
            (
                tr(PLANES[plane.directions]),
                tr("plane: {kind} directions", kind=option_caption(plane.directions)),
            ),
        ]
        if result.training.seeds > 1 and not plane.source:
            lines.insert(0, (tr("Only seed {seed} is shown.", seed=result.training.seed),))
        if self.look.on_screen:
            more = tr(
                "There is no room for {hidden} more of the runs; pick one to see it.", hidden=hidden
            )
        else:
            more = tr("There is no room for {hidden} more of the runs.", hidden=hidden)
        return [(more,), *lines] if hidden > 0 else lines

    def backdrop_key(self) -> Hashable:
        keys = (panel.figure.backdrop_key() if panel.figure else None for panel in self.panels)
        return self.result.training.plane.directions, *keys

    def paint_backdrop(self, painter: Painter) -> None:
        for panel in self.panels:
            if panel.figure:
                panel.figure.paint_backdrop(painter)
            else:
                painter.paragraph(panel.rect, tr("not computed yet"), centred=True)
        if not self.panels:
            painter.paragraph(self.rect, tr("No run is shown."), centred=True)

    def paint(self, painter: Painter, position: float) -> None:
        step = position * self.steps_per_position
        for panel in self.panels:
            self._paint_heading(painter, panel)
            if panel.figure and panel.plane:
                steps = panel.plane.steps
                panel.figure.paint(painter, float(np.interp(step, steps, np.arange(len(steps)))))
        self.footer.paint(painter, self.unit, self.count(position))

    def _paint_heading(self, painter: Painter, panel: Panel) -> None:
        entry, rect, top = panel.entry, panel.rect, panel.rect.top() + 7
        if isinstance(panel.figure, _Plane2D):  # its plot may be less high than its panel
            top = max(top, panel.figure.plots[0][0].rect.top() - LINE * panel.lines + 1)
        if panel.plane:
            # Only a run that is alone gets the long wording, so that panels read alike.
            notes = _notes(panel.plane)[len(self.panels) > 1 :]
            log = isinstance(panel.figure, _Plane3D) and panel.figure.mesh.levels.stretch
            notes = (*(f"{note} · {tr('log height')}" for note in notes if log), *notes)
            room = rect.width() - _taken(entry) if panel.lines == 1 else rect.width() - KEY
            entry = replace(entry, settings=fitting(notes, room, SMALL), brief=notes[-1])
        entry.paint(painter, rect.left(), top, rect.width(), lines=panel.lines)

    def note_plots(self) -> list[NotePlot]:
        numbers = {label: n for n, label in enumerate(labels(self.result.training.runs), 1)}
        plots = []
        for panel in self.panels:
            if panel.plane and panel.figure and panel.figure.tracks:
                track, number = panel.figure.tracks[0], numbers.get(panel.entry.label, 1)
                steps = panel.plane.steps[: len(track.points)]
                marks = Marks(steps, track.points, steps / self.steps_per_position)
                axes = Axes(track.clip, UNIT, UNIT)
                plots.append(NotePlot("", axes, {number: marks}, reach=math.inf))
        return plots

    def regions(self) -> list[Region]:
        """A drag on any panel turns them all."""
        figures = [panel.figure for panel in self.panels if isinstance(panel.figure, _Plane3D)]
        return [region for figure in figures for region in figure.regions()]


def _notes(found: LossPlane) -> tuple[str, ...]:
    """What a heading says of its plane, in several wordings."""
    if found.status is PlaneStatus.TRAINING:
        step = found.steps[-1]
        return (
            tr("a preview, of its path to step {step:,}", step=step),
            tr("preview to step {step:,}", step=step),
            tr("preview"),
        )
    if math.isnan(found.variance_fraction):
        return tr("its weights never moved"), tr("never moved")
    percent = 100 * found.variance_fraction
    fraction = f"{percent:.1f}%" if percent >= 0.1 else "<0.1%"
    notes = (
        tr("the plane holds {fraction} of the path's variance", fraction=fraction),
        tr("holds {fraction} of the path's variance", fraction=fraction),
        tr("{fraction} of the path's variance", fraction=fraction),
        tr("{fraction} of variance", fraction=fraction),
    )
    return (
        notes
        if found.status is PlaneStatus.FINAL
        else tuple(f"{n} · {tr('coarse')}" for n in notes)
    )


def _taken(entry: LegendEntry) -> float:
    """The width of a heading without its note."""
    return KEY + text_width(one_line(entry.label), bold=True) + text_width(entry.warning, SMALL) + 6


def _lines(entry: LegendEntry, note: str, cell: QRectF) -> int:
    if _taken(entry) + text_width(note, SMALL) <= cell.width():
        return 1
    return max(len(wrapped(one_line(entry.label), cell.width() - KEY, bold=True)), 2)


def _arrangement(count: int, area: QRectF) -> tuple[int, int]:
    """The rows and columns that make the panels largest, for as many of them as can be read."""
    most_columns = max(int(area.width() // SMALLEST[0]), 1)
    most_rows = max(int(area.height() // SMALLEST[1]), 1)
    count = max(min(count, most_columns * most_rows), 1)

    def plot_height(columns: int) -> float:
        rows = math.ceil(count / columns)
        fits = min((area.width() / columns - 120) / 1.6, area.height() / rows - 60)
        return fits if rows <= most_rows else -math.inf

    columns = max(range(1, min(most_columns, count) + 1), key=plot_height)
    return math.ceil(count / columns), columns
