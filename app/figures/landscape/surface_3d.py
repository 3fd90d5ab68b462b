"""The 3D view: paths on a shaded surface."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from PyQt6.QtCore import QRectF, QSizeF

from ravine.app.drawing.figure import Region
from ravine.app.drawing.geometry import up_to
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import faded
from ravine.app.figures.landscape.contours import paint_minima
from ravine.app.figures.landscape.lanes import kept_apart
from ravine.app.figures.landscape.paths import MAX_CASED
from ravine.app.figures.landscape.race import RaceFigure
from ravine.app.figures.landscape.rim_ticks import Tick, paint_rim_ticks, rim_ticks
from ravine.app.figures.landscape.surface_image import colour_table, render
from ravine.app.figures.landscape.surface_mesh import Camera, SurfaceMesh, mesh_of
from ravine.app.figures.landscape.track import CHUNK, Track
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array

MARGIN = 26, 7  # beside the model and above it, for the ticks and the markers
VECTOR_SCALE = 3  # pixels to a unit, of the shading in an SVG or a PDF
# The most pixels that are shaded, and then stretched: in the window, during a drag there, and in
# each frame of a clip that turns.
SCREEN_PIXELS, DRAG_PIXELS, CLIP_PIXELS = 1_200_000, 70_000, 160_000
CLOSEST_DOTS = 7
MAX_TOGETHER = 20_000  # points that are projected in one call, which saves time
PIECES = 1500  # a short path is cut into about this many pieces, so that it follows the surface


@dataclass(frozen=True, eq=False)
class SurfaceTrack(Track):
    """A path that follows the surface between its steps. `line` is NaN where it is hidden."""

    line: Array
    everywhere: Array
    pieces: int  # for each step

    @property
    def drawn(self) -> Array:
        return self.everywhere

    def paint_line(self, painter: Painter, first: int, position: float) -> None:
        line, whole = (
            up_to(points[first * self.pieces :], (position - first) * self.pieces)
            for points in (self.line, self.everywhere)
        )
        hidden = np.isnan(line[:, 0]) & np.isfinite(whole[:, 0])
        if hidden.any():  # what is behind a hill shows through it faintly
            hidden = np.convolve(hidden, [1, 1, 1])[1:-1] > 0
            colour = faded(painter.theme.run(self.run_result.colour), 0.5)
            painter.line(np.where(hidden[:, None], whole, np.nan), colour, 1.2)
        painter.run_line(
            line, self.run_result.colour, cased=self.cased and len(self.points) <= CHUNK
        )

    def last_seen(self) -> Array | None:
        on_model = self.everywhere[np.isfinite(self.everywhere[:, 0])]
        return on_model[-1] if len(on_model) else None

    def paint_head(self, painter: Painter, position: float, radius: float = 5.5) -> None:
        if self.run_result.path.ending and position >= len(self.points) - 1:
            super().paint_head(painter, position)
            return
        index = min(round(position * self.pieces), len(self.line) - 1)
        x, y = self.everywhere[index].tolist()
        if np.isnan(self.line[index, 0]):  # behind a hill
            colour = painter.theme.run(self.run_result.colour)
            painter.marker(x, y, radius - 1.5, faded(painter.theme.paper, 0.6), colour)
        else:
            painter.run_marker(x, y, self.run_result.colour, radius)


class Surface3DFigure(RaceFigure):
    def lay_out(self) -> None:
        super().lay_out()
        race, landscape = self.result, self.result.landscape
        self.mesh = mesh_of(race.surface, race.bounds_3d)
        self.view = landscape.azimuth, landscape.elevation, landscape.zoom
        turns = self.look.turns and not self.look.on_screen  # only a clip needs a steady size
        self.camera = _camera(self.mesh, self.frame().getRect(), self.view, turns)
        pieces = int(np.clip(PIECES // max(self.length, 1), 1, 48))
        paths = self._project_each([_divided(run.path.points, pieces) for run in race.results])
        lanes = [everywhere for everywhere, _ in paths]
        lanes = lanes if self.look.draft else kept_apart(lanes)
        for run_result, (_, seen), everywhere in zip(race.results, paths, lanes, strict=True):
            line = np.where(np.isnan(seen), np.nan, everywhere)
            self.tracks.append(
                SurfaceTrack(
                    run_result,
                    everywhere[::pieces],
                    self.body,
                    line,
                    everywhere,
                    pieces,
                    cased=len(paths) <= MAX_CASED,
                )
            )
        self.start = self.place(*landscape.start)
        names = self.look.axis_labels(*race.axis_names)
        room = self.tick_room().getRect()
        self.orbits = self.look.on_screen and self.look.turns  # ticks and contours then wait
        self.ticks = [] if self.orbits else _ticks(self.camera, names, room, self.look.font)

    def frame(self) -> QRectF:
        """The room for the model."""
        side, top = MARGIN
        return self.body.adjusted(side, top, -side, -top)

    def tick_room(self) -> QRectF:
        return self.body

    def _project_each(self, lines: list[tuple[Array, Array]]) -> list[tuple[Array, Array]]:
        if not lines or sum(len(x) for x, _ in lines) > MAX_TOGETHER:
            return [self._project(*line) for line in lines]
        ends = np.cumsum([len(x) for x, _ in lines[:-1]], dtype=int)
        placed, seen = self._project(*np.hstack(lines))
        return list(zip(np.split(placed, ends), np.split(seen, ends), strict=True))

    def _project(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Points of the surface on the page: all that are on the model, and those in sight."""
        lifted = self.mesh.lift(x, y, self.result.surface(x, y))
        placed = np.where(self.mesh.contains(lifted)[:, None], self.camera.place(lifted), np.nan)
        return placed, np.where(self.camera.sees(lifted)[:, None], placed, np.nan)

    def place(self, x: float, y: float) -> Array:
        lifted = self.mesh.lift(np.array(x), np.array(y), self.result.surface(x, y))
        return self.camera.place(lifted) if self.mesh.contains(lifted) else np.full(2, np.nan)

    def obstacles(self, plot: QRectF) -> list[QRectF]:
        return [tick.box for tick in self.ticks]

    def label_room(self) -> QSizeF:
        """In a clip that turns, labels would jump about, so a legend names the runs."""
        turning_clip = self.look.turns and not self.look.on_screen
        return QSizeF(0, 0) if turning_clip else super().label_room()

    def plot_rects(self) -> list[QRectF]:
        """Labels wait for the end of a drag, unless there are notes to keep in sight."""
        return [] if self.look.turns and not self.result.landscape.notes else [self.body]

    def paint_dots(self, painter: Painter, track: Track, position: float) -> None:
        """Only steps that are in sight and clear of each other get a dot."""
        assert isinstance(track, SurfaceTrack)
        points = track.line[:: track.pieces].copy()
        points[1:][np.hypot(*np.diff(points, axis=0).T) < CLOSEST_DOTS] = np.nan
        super().paint_dots(painter, replace(track, points=points), position)

    def indent(self) -> float:
        return 0

    def caption(self) -> str:
        mesh = mesh_of(self.result.surface, self.result.bounds_3d)
        levels = mesh.levels
        low, high = (format_number(value, 3) for value in (levels.low, levels.high))
        height = tr("height: f from {low} to {high}", low=low, high=high)
        if levels.stretch:
            height = tr("height: f from {low} to {high}, log scale", low=low, high=high)
        if np.isnan(mesh.heights).all():
            height = tr("f is undefined everywhere in this view")
        return " · ".join(filter(None, (super().caption(), height)))

    def backdrop_key(self) -> Hashable:
        landscape, names = self.result.landscape, self.result.axis_names
        return self.mesh, landscape.colour_map, names, self.body, self.view

    def paint_backdrop(self, painter: Painter) -> None:
        theme, mesh, camera = painter.theme, self.mesh, self.camera
        with painter.within(self.body):
            self._paint_surface(painter)
            vertices, gap = mesh.vertices, np.full((1, 3), np.nan)
            rim = np.vstack(
                [vertices[0], gap, vertices[-1], gap, vertices[:, 0], gap, vertices[:, -1]]
            )
            contours = [] if self.orbits else [(mesh.contours, 0.13 / painter.hairline**0.5)]
            for points, opacity in (*contours, (rim, 0.45)):
                seen = np.where(camera.sees(points)[:, None], camera.place(points), np.nan)
                painter.line(seen, faded(theme.ink, opacity), painter.hairline)
            minima = np.reshape(self.result.surface.minima, (-1, 2))
            paint_minima(painter, self._project(*minima.T)[1])
        paint_rim_ticks(painter, self.ticks)

    def _paint_surface(self, painter: Painter) -> None:
        corners = self.camera.place(self.mesh.outline)
        low, high = corners.min(axis=0) - 12, corners.max(axis=0) + 12
        rect = QRectF(*low, *(high - low)).intersected(self.body)
        if rect.isEmpty():
            return
        scale = painter.scale or VECTOR_SCALE
        # Whole pixels, so that the image is not resampled.
        pixels = QRectF(QRectF(rect.topLeft() * scale, rect.size() * scale).toAlignedRect())
        rect = QRectF(pixels.topLeft() / scale, pixels.size() / scale)
        if self.look.on_screen:
            most: float = DRAG_PIXELS if self.look.turns else SCREEN_PIXELS
        else:
            most = CLIP_PIXELS * max(scale / 2, 1) ** 2 if self.look.turns else math.inf
        scale = min(scale, (most / rect.width() / rect.height()) ** 0.5)
        table = colour_table(self.mesh, painter.theme, self.result.landscape.colour_map)
        painter.image(rect, render(self.camera, table, rect, scale), smooth=True)

    def paint_tracks(self, painter: Painter, position: float) -> None:
        super().paint_tracks(painter, position)
        with painter.within(self.body):
            self.paint_start(painter, self.start)

    def regions(self) -> list[Region]:
        movable = self.result.start_moves and np.isfinite(self.start).all()
        degrees = self.body.width() * 0.35, self.body.height() * 0.3
        handle = (float(self.start[0]), float(self.start[1])) if movable else None
        orbit = Region("orbit", self.body, self.camera.data_at, "pan", degrees, handle)
        return [orbit, *self.note_regions()]


@lru_cache(maxsize=2)
def _camera(
    mesh: SurfaceMesh, rect: tuple[Any, ...], view: tuple[float, float, float], turns: bool
) -> Camera:
    """While the start is dragged, the camera stays, and so does all that it has worked out."""
    return Camera(mesh, QRectF(*rect), *view, turns=turns)


@lru_cache(maxsize=2)
def _ticks(camera: Camera, names: tuple[str, str], rect: tuple[Any, ...], font: str) -> list[Tick]:
    """The font is a part of the key, because it sets the sizes of the ticks."""
    return rim_ticks(camera, names, QRectF(*rect))


def _divided(points: Array, pieces: int) -> tuple[Array, Array]:
    """The x and the y of a path whose steps are each cut into equal pieces."""
    if pieces == 1 or not len(points):
        return points[:, 0], points[:, 1]
    along, steps = np.arange((len(points) - 1) * pieces + 1) / pieces, np.arange(len(points))
    return np.interp(along, steps, points[:, 0]), np.interp(along, steps, points[:, 1])
