"""The 3D view: paths on a shaded surface."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QBrush, QColor, QPen

from ravine.app.figures.axes import Scale
from ravine.app.figures.figure import Region
from ravine.app.figures.geometry import polygon, up_to
from ravine.app.figures.race import RaceFigure, Track
from ravine.app.figures.relief import HEIGHT, Camera, relief_of
from ravine.app.figures.sketch import Sketch
from ravine.app.figures.terrain import paint_minima
from ravine.app.figures.theme import SMALL, faded, mix, text_width
from ravine.core.elementwise import Array
from ravine.core.notation import format_number

LAMP = np.array([-0.45, 0.6, 0.66])  # right, up and toward the eye
FINE = 1500  # a short path is cut into about this many pieces, to lie along the ground


@dataclass(frozen=True, eq=False)
class Draped(Track):
    """A path that follows the ground between its steps. `line` is NaN where it is hidden."""

    line: Array
    everywhere: Array
    pieces: int  # to a step

    def paint_line(self, sketch: Sketch, first: int, position: float) -> None:
        line = up_to(self.line[first * self.pieces :], (position - first) * self.pieces)
        sketch.run_line(line, self.racer.colour)

    def last_seen(self) -> Array | None:
        on_model = self.everywhere[np.isfinite(self.everywhere[:, 0])]
        return on_model[-1] if len(on_model) else None

    def paint_head(self, sketch: Sketch, position: float, radius: float = 5.5) -> None:
        if self.racer.path.stopped and position >= len(self.points) - 1:
            super().paint_head(sketch, position)
            return
        index = min(round(position * self.pieces), len(self.line) - 1)
        x, y = self.everywhere[index].tolist()
        if np.isnan(self.line[index, 0]):  # behind a hill
            sketch.marker(x, y, radius - 1, None, faded(sketch.theme.run(self.racer.colour), 0.6))
        else:
            sketch.run_marker(x, y, self.racer.colour, radius)


class SolidFigure(RaceFigure):
    def lay_out(self) -> None:
        super().lay_out()
        race, landscape = self.result, self.result.landscape
        self.relief = relief_of(race.surface, landscape.bounds)
        self.view = landscape.azimuth, landscape.elevation, landscape.zoom
        self.camera = Camera(self.relief, self.body.adjusted(0, 0, 0, -16), *self.view)
        pieces = int(np.clip(FINE // max(self.length, 1), 1, 48))
        for racer in race.racers:
            points = racer.path.points
            along = np.arange(max(len(points) - 1, 0) * pieces + bool(len(points))) / pieces
            x, y = (
                (np.interp(along, np.arange(len(points)), axis) for axis in points.T)
                if len(points)
                else points.T
            )
            everywhere, line = self._drape(x, y)
            self.tracks.append(Draped(racer, line[::pieces], self.body, line, everywhere, pieces))
        self.start = self._drape(*np.reshape(landscape.start, (2, 1)))[0][0]

    def _drape(self, x: Array, y: Array) -> tuple[Array, Array]:
        """Points of the surface on the page: all that are on the model, and those in sight."""
        lifted = self.relief.lift(x, y, self.result.surface(x, y))
        placed = np.where(self.relief.holds(lifted)[:, None], self.camera.place(lifted), np.nan)
        return placed, np.where(self.camera.sees(lifted)[:, None], placed, np.nan)

    def indent(self) -> float:
        return 12

    def backdrop_key(self) -> Hashable:
        return super().backdrop_key(), self.view

    def paint_backdrop(self, sketch: Sketch) -> None:
        theme, relief, camera = sketch.theme, self.relief, self.camera
        with sketch.within(self.body):
            self._paint_floor(sketch)
            self._paint_ground(sketch)
            mesh, gap = relief.mesh, np.full((1, 3), np.nan)
            rim = np.vstack([mesh[0], gap, mesh[-1], gap, mesh[:, 0], gap, mesh[:, -1]])
            for points, colour, width in (
                (relief.contours, faded(theme.contour, 0.8), sketch.hairline),
                (rim, QColor(theme.contour), 1.2),
            ):
                sketch.line(
                    np.where(camera.sees(points)[:, None], camera.place(points), np.nan),
                    colour,
                    width,
                )
            paint_minima(sketch, self._drape(*np.reshape(self.result.surface.minima, (-1, 2)).T)[1])
        low, high = (format_number(value, 3) for value in (relief.levels.low, relief.levels.high))
        scale = "on a log scale, " if relief.levels.stretch else ""
        note = f"height: f {scale}from {low} to {high}"
        sketch.text(
            self.body.left() + self.indent(),
            self.body.bottom() - 6,
            note,
            theme.muted,
            size=SMALL,
            backed=True,
        )

    def _paint_ground(self, sketch: Sketch) -> None:
        camera, mesh, theme = self.camera, self.relief.mesh, sketch.theme
        quads = np.stack(
            [mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]], axis=2
        ).reshape(-1, 4, 3)
        quads = quads[np.isfinite(quads).all(axis=(1, 2))]
        quads = quads[np.argsort(-(quads[:, 0] + quads[:, 2]) @ camera.away)]
        normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        upper = normals @ camera.to_eye > 0
        light = normals @ (LAMP @ np.array([camera.right, camera.up, camera.to_eye]))
        light = np.clip(np.where(upper, light, -0.6 * light), 0, 1)[:, None]
        height = np.clip(quads[:, :, 2].mean(axis=1) / HEIGHT, 0, 1)[:, None]
        dark = theme.name == "dark"
        ends = (
            (mix(theme.valley, theme.ridge, 0.55), theme.contour)
            if dark
            else (theme.valley, theme.ridge)
        )
        valley, ridge, shadow = (
            np.array(QColor(c).getRgb()[:3]) for c in (*ends, theme.valley if dark else "#54657f")
        )
        lit = valley + (ridge - valley) * height
        colours = (lit + (shadow - lit) * 0.6 * (1 - light)).astype(np.int64) @ [1 << 16, 1 << 8, 1]
        painter, corners = sketch.painter, polygon(camera.place(quads.reshape(-1, 3)))
        painter.setPen(Qt.PenStyle.NoPen)
        with sketch.jagged():
            for first, brush in zip(
                range(0, len(corners), 4), map(_brush, colours.tolist()), strict=True
            ):
                if sketch.scale is None:  # a reader's antialiasing would leave seams
                    painter.setPen(QPen(brush, 0.7))
                painter.setBrush(brush)
                painter.drawConvexPolygon(corners.mid(first, 4))

    def _paint_floor(self, sketch: Sketch) -> None:
        """A grid below the model, with ticks along its two near edges."""
        theme, camera, relief = sketch.theme, self.camera, self.relief
        floor = min(float(np.fmin.reduce(relief.mesh[..., 2], axis=None, initial=0)), 0) - 0.01
        for axis, name in enumerate(self.result.axis_names):
            scale, other = Scale(relief.bounds[2 * axis], relief.bounds[2 * axis + 1]), 1 - axis
            near = relief.half[other] * (-1 if camera.away[other] > 0 else 1)

            def at(share: float, across: float, axis: int = axis) -> Array:
                along = (2 * share - 1) * relief.half[axis]
                return camera.place(
                    np.array([across, along, floor] if axis else [along, across, floor])
                )

            for across in (near, -near):
                sketch.line(np.array([at(0, across), at(1, across)]), theme.rule, 1)
            outward = at(0, near) - at(0, 0)
            outward /= max(np.hypot(*outward), 1e-9)
            length = np.hypot(*(at(1, near) - at(0, near)))
            ticks = scale.ticks(length / 55)
            for value, text in ticks:
                share = scale.share(value)
                sketch.line(np.array([at(share, near), at(share, -near)]), theme.faint, 1)
                x, y = at(share, near) + 15 * outward
                clear = y < self.body.bottom() - 18  # of the note on the height
                if clear and length > 70 and (len(ticks) <= 3 or 0.02 < share < 0.98):
                    sketch.text(x, y, text, theme.muted, size=SMALL, align="centre")
            x, y = at(0.5, near) + outward * (34 + 3 * len(name) * abs(outward[0]))
            half = text_width(name) / 2
            x = min(max(x, self.body.left() + half), self.body.right() - half)
            sketch.text(
                x, min(y, self.body.bottom() - 20), name, theme.muted, align="centre", backed=True
            )

    def paint(self, sketch: Sketch, position: float) -> None:
        super().paint(sketch, position)
        with sketch.within(self.body):
            self.paint_start(sketch, self.start)

    def regions(self) -> list[Region]:
        movable = self.result.start_moves and np.isfinite(self.start).all()
        degrees = self.body.width() * 0.35, self.body.height() * 0.3
        handle = (float(self.start[0]), float(self.start[1])) if movable else None
        return [Region("orbit", self.body, self.camera.data_at, "pan", degrees, handle)]


@lru_cache(maxsize=20_000)
def _brush(rgb: int) -> QBrush:
    return QBrush(QColor(rgb))
