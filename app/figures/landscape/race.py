"""What the figures of a race share: paths, their labels or legend, notes, and the footer."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from itertools import groupby

import numpy as np
from PyQt6.QtCore import QRectF, QSizeF

from ravine.app.drawing.figure import Figure, Region, note_region
from ravine.app.drawing.free_space import FreeSpace, box_at, points_along
from ravine.app.drawing.geometry import inside, thinned
from ravine.app.drawing.legend import Footer, Legend, LegendEntry
from ravine.app.drawing.line_labels import (
    MAX_LABELS,
    LineLabel,
    held_label,
    labels_fit,
    place_labels,
)
from ravine.app.drawing.notes import REACH, PlacedNote, place_note
from ravine.app.drawing.painter import Look, Painter
from ravine.app.figures.landscape.track import CHUNK, Track
from ravine.core.base.endings import describe
from ravine.core.base.notation import round_to_digits
from ravine.core.elementwise import Array
from ravine.core.landscape.notes import Note
from ravine.core.landscape.race import Race, RunResult
from ravine.core.landscape.surface_base import Point
from ravine.core.landscape.tuned_caption import shown_tuning

DOTTED = 120  # a path of up to this many steps has a dot on each
FADED, FADED_LABEL = 0.25, 0.6  # the opacity of the other runs, while one is inspected


def entry_of(
    run_result: RunResult, settings: str | None = None, brief: str | None = None
) -> LegendEntry:
    """A run's entry, with all its settings unless others are given."""
    settings = run_result.settings if settings is None else settings
    warning = describe(run_result.path.failure)
    return LegendEntry(run_result.label, run_result.colour, settings, warning, brief)


class RaceFigure(Figure[Race]):
    """A subclass lays out `tracks` within `body`, and paints the surface as its backdrop.

    Labels and notes are then placed around the whole paths, so playback does not move them.
    """

    has_legend = True  # the runs are named: on the plot if there is room, or else in a legend
    has_notes = True

    def __init__(self, result: Race, rect: QRectF, look: Look) -> None:
        self.has_notes = self.has_notes and look.notes
        super().__init__(result, rect, look)
        self.labels: list[LineLabel] = []
        self.notes: list[PlacedNote] = []
        if self.labelled and self.plot_rects() and len(result.label_places) == len(self.tracks):
            self.labels = self._held_labels()
        annotated = (self.labelled and not self.labels) or (
            self.has_notes and result.landscape.notes
        )
        for plot in self.plot_rects() if annotated else ():
            self._annotate(plot)
        self.notes.sort(key=lambda note: note.index)  # a region must keep its note during a drag

    def lay_out(self) -> None:
        race = self.result
        self.length = race.length
        self.tracks: list[Track] = []
        named = self.has_legend and not self.look.bare
        few = len(race.results) <= MAX_LABELS
        self.labelled = named and few and labels_fit(self._label_entries, self.label_room())
        # The settings go in the legend, or else in the footer. In the window, the cards have them.
        entries = self._entries() if named and not (self.labelled and self.look.on_screen) else []
        above = self.rect.adjusted(self.indent(), 0, 0, 0)
        self.legend = Legend([] if self.labelled else entries, above, self.look)
        captions = [self.caption(), _settings_line(entries if self.labelled else [])]
        self.footer = Footer(captions, self.rect, self.look, self.count(self.length))
        self.body = QRectF(self.rect)
        self.body.setTop(self.legend.rest.top())
        self.body.setBottom(max(self.footer.rest.bottom(), self.body.top() + 50))

    def indent(self) -> float:
        """From the figure's edge to its legend."""
        return 40

    def label_room(self) -> QSizeF:
        """About the size of the plot that the labels would be on."""
        return self.rect.size() - QSizeF(90, 60)

    def plot_rects(self) -> list[QRectF]:
        """The plots that get labels and notes. A track is on the one that is within its clip."""
        return [self.tracks[0].clip if self.tracks else self.body]

    def obstacles(self, plot: QRectF) -> list[QRectF]:
        """What labels and notes must not cover on a plot, besides the paths."""
        return []

    def place(self, x: float, y: float) -> Array:
        """A point of the surface on the page; NaN if this figure does not show it."""
        return np.full(2, np.nan)

    def point_at(self, x: float, y: float) -> Point | None:
        """The point of the surface at a point of the page."""
        found = (
            r for r in self.regions() if r.name in ("start", "orbit") and r.rect.contains(x, y)
        )
        return next((region.data_at(x, y) for region in found), None)

    def new_note(self, x: float, y: float, position: float) -> Note | None:
        """A note for the step that is drawn at this point of the page, or else for the point."""
        steps = [
            (float(distances.min()), self.result.number_of(track.run_result), distances.argmin())
            for track in self.tracks
            if track.run_result.run
            if len(passed := track.points[: int(position) + 1]) and track.clip.contains(x, y)
            for distances in [np.nan_to_num(np.hypot(*(passed - (x, y)).T), nan=np.inf)]
        ]
        if steps and (nearest := min(steps))[0] < REACH:
            return Note(run=nearest[1], step=int(nearest[2]))
        if (point := self.point_at(x, y)) is None:
            return None
        return Note(at=tuple(round_to_digits(value, 6) for value in point))

    def note_regions(self) -> list[Region]:
        return [note_region(note) for note in self.notes]

    def caption(self) -> str:
        if self.look.on_screen:  # the panel already names the surface
            return shown_tuning(self.result.landscape.tuned)
        return self.result.caption

    def backdrop_key(self) -> Hashable:
        race, landscape = self.result, self.result.landscape
        return (
            race.surface,
            race.bounds,
            landscape.bounds,
            landscape.gradient_field,
            landscape.colour_map,
            self.body,
        )

    def finished_chunks(self, position: float) -> int:
        return max(int(position) - 1, 0) // CHUNK

    def paint_chunk(self, painter: Painter, index: int) -> None:
        for track in self.on_plots(painter, self._back_to_front):
            track.paint_line(painter, index * CHUNK, (index + 1) * CHUNK)

    def paint(self, painter: Painter, position: float) -> None:
        self.paint_tracks(painter, position)
        self.paint_annotations(painter, position)
        self.paint_margins(painter, position)

    def paint_tracks(self, painter: Painter, position: float) -> None:
        for track in self.on_plots(painter, self._back_to_front):
            track.paint_line(painter, self.finished_chunks(position) * CHUNK, position)
            if self._steps_of(track) <= DOTTED:
                self.paint_dots(painter, track, position)
        self.paint_landmarks(painter)
        for track in self.on_plots(painter, self._back_to_front):
            if track.run_result.is_given and len(track.points):
                self._paint_own_start(painter, track)
            track.paint_head(painter, position)

    def paint_landmarks(self, painter: Painter) -> None:
        """Paint what lies above the lines but below their heads."""

    def on_plots(self, painter: Painter, tracks: Iterable[Track]) -> Iterator[Track]:
        """Yield each track, clipped to its plot, and faded if another run is being inspected."""
        for (clip, is_faded), alike in groupby(tracks, lambda t: (t.clip, self._is_faded(t))):
            with painter.within(clip):
                if is_faded:
                    painter.qt.setOpacity(FADED)
                yield from alike

    def paint_dots(self, painter: Painter, track: Track, position: float) -> None:
        points, colour = track.points[: int(position) + 1], track.run_result.colour
        if self.look.printed:
            for x, y in thinned(points, 16).tolist():
                painter.run_marker(x, y, colour, 2.5)
        else:
            radius = 2.4 if self._steps_of(track) <= 60 else 1.8
            painter.dots(points, painter.theme.run(colour), radius)

    def paint_annotations(self, painter: Painter, position: float) -> None:
        notes = [note for note in self.notes if note.step <= position]
        for note in notes:
            note.paint_arrow(painter)
        reached = {
            track: label
            for track, label in zip(self.tracks, self.labels, strict=False)
            if position >= self.length or position >= track.position_at(label.anchor)
        }
        for track in self.on_plots(painter, reached):
            reached[track].paint_leader(painter)
        for track, label in reached.items():
            painter.qt.setOpacity(FADED_LABEL if self._is_faded(track) else 1)
            label.paint(painter)
        painter.qt.setOpacity(1)
        for note in notes:
            note.paint_text(painter)

    def paint_margins(self, painter: Painter, position: float) -> None:
        self.legend.paint(painter)
        self.footer.paint(painter, self.unit, self.count(position))

    def paint_start(self, painter: Painter, point: Array) -> None:
        if not (self.look.on_screen and self.result.start_moves) and np.isfinite(point).all():
            painter.marker(point[0], point[1], 4, painter.theme.paper, painter.theme.ink)

    def _steps_of(self, track: Track) -> int:
        return len(track.points) - 1 if track.run_result.is_given else self.result.landscape.steps

    def _paint_own_start(self, painter: Painter, track: Track) -> None:
        if np.isfinite(start := track.points[0]).all():
            colour = painter.theme.run(track.run_result.colour)
            painter.marker(start[0], start[1], 3.5, painter.theme.paper, colour)

    def _is_faded(self, track: Track) -> bool:
        return self.result.trace is not None and track.run_result is not self.result.chosen

    @cached_property
    def _back_to_front(self) -> list[Track]:
        """A run that fails is behind the others, and an inspected run is in front."""
        return sorted(
            self.tracks, key=lambda t: (not self._is_faded(t), not t.run_result.path.failure)
        )

    @cached_property
    def _label_entries(self) -> list[LegendEntry]:
        return [entry_of(each, self.result.distinction(each)) for each in self.result.results]

    def _entries(self) -> list[LegendEntry]:
        pairs = zip(self.result.results, self.result.brief_settings(), strict=True)
        return [entry_of(each, brief=brief) for each, brief in pairs]

    def _held_labels(self) -> list[LineLabel]:
        places = np.array(self.result.label_places)
        for place, track, step in zip(places, self.tracks, self.result.label_steps, strict=False):
            place += track.origin_of(step)
        held = zip(self._label_entries, places, self.tracks, strict=True)
        return [
            held_label(entry, at, track.points[:CHUNK], track.clip) for entry, at, track in held
        ]

    def _take_space(self, space: FreeSpace, tracks: list[Track]) -> list[Array]:
        """Record all that is drawn on a plot. Returns points along each track."""
        plot = space.rect
        lines = [points_along(_as_line(track.drawn), plot) for track in tracks]
        for line in lines:
            space.take_points(line)
        for box in self.obstacles(plot):
            space.take_box(box)
        ends = [end for track in tracks for end in (*track.points[:1], *track.points[-1:])]
        for point in (*ends, *(self.place(*minimum) for minimum in self.result.surface.minima)):
            if inside(point, plot):
                space.take_box(box_at(point, np.full(2, 12.0)), 1)
        return lines

    def _annotate(self, plot: QRectF) -> None:
        space = FreeSpace(plot)
        tracks = [track for track in self.tracks if track.clip.contains(plot.center())]
        notes = self.result.landscape.notes if self.has_notes else ()
        needs_labels = self.labelled and not self.labels
        searches = needs_labels or not all(note.offset for note in notes)
        lines = self._take_space(space, tracks) if searches else []
        # Notes that the user has placed come first, so that the others avoid them.
        for index, note in sorted(enumerate(notes), key=lambda pair: not pair[1].offset):
            step, target = self._target(note, tracks)
            if step <= self.length and inside(target, plot.adjusted(-1, -1, 1, 1)):
                self.notes.append(place_note(space, note, index, step, target))
        if needs_labels:
            self.labels = place_labels(space, self._label_entries[: len(lines)], lines)

    def _target(self, note: Note, tracks: list[Track]) -> tuple[int, Array]:
        """The step at which a note appears, and where it points; NaN if not at these tracks."""
        nowhere = np.full(2, np.nan)
        if note.run is None:
            return note.step or 0, self.place(*note.at) if note.at else nowhere
        step = self.result.landscape.steps if note.step is None else note.step
        run_result = self.result.result_of(note.run)
        for track in tracks:
            if track.run_result is run_result and len(track.points):
                point = track.point_of(step)
                return step, nowhere if point is None else point
        return step, nowhere


def _as_line(points: Array) -> Array:
    """A path of one point gets its label beside that point."""
    return points.repeat(2, axis=0) if len(points) == 1 else points


def _settings_line(entries: list[LegendEntry]) -> tuple[str, str]:
    """What a legend would say of the runs, in full and in brief."""
    return (
        " · ".join(f"{entry.label}: {entry.settings}" for entry in entries if entry.settings),
        " · ".join(f"{entry.label}: {entry.brief}" for entry in entries if entry.brief),
    )
