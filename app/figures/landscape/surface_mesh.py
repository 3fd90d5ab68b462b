"""A surface in three dimensions, as a camera sees it. No OpenGL is needed."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import contourpy
import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.geometry import simplified
from ravine.core.elementwise import Array
from ravine.core.landscape.levels import BANDS, Levels, levels_within, sample
from ravine.core.landscape.surface_base import Bounds, Point, Surface

CELLS = 192  # along each side
SLOPE = 0.85  # the model is made so tall that a quarter of it is steeper than this
RELIEFS = 0.3, 0.7  # the limits of its height; its longer side runs from −1 to 1
LOWEST, HIGHEST = -0.15, 1.15  # the surface is cut off at these heights, on the levels' scale
BIAS = 0.015  # a point at most this far below the surface counts as on it


@dataclass(frozen=True, eq=False)
class SurfaceMesh:
    """The surface in coordinates (u, v, w) in which it fits a unit box."""

    surface: Surface
    bounds: Bounds
    levels: Levels
    half: tuple[float, float]  # the extent of u and of v
    relief: float = 1.0  # w at the highest level

    def lift(self, x: Array, y: Array, values: Array) -> Array:
        """Points as [..., (u, v, w)]."""
        left, right, bottom, top = self.bounds
        u = (2 * (x - left) / (right - left) - 1) * self.half[0]
        v = (2 * (y - bottom) / (top - bottom) - 1) * self.half[1]
        w = self.relief * np.clip(self.levels.height(values), LOWEST, HIGHEST)
        return np.stack(np.broadcast_arrays(u, v, w), axis=-1)

    def data_of(self, u: Array, v: Array) -> tuple[Array, Array]:
        left, right, bottom, top = self.bounds
        x = left + (u / self.half[0] + 1) / 2 * (right - left)
        return x, bottom + (v / self.half[1] + 1) / 2 * (top - bottom)

    def contains(self, points: Array) -> Array:
        u, v = abs(points[..., 0]), abs(points[..., 1])
        return np.asarray((u <= self.half[0] + 1e-9) & (v <= self.half[1] + 1e-9))

    @cached_property
    def vertices(self) -> Array:
        x, y, values = sample(self.surface, self.bounds, CELLS + 1, CELLS + 1)
        return self.lift(x[None, :], y[:, None], values)

    @cached_property
    def heights(self) -> Array:
        return self.vertices[..., 2].astype(np.float32)

    @cached_property
    def normals(self) -> Array:
        """Unit vectors out of the upper side, as [(u, v, w), row, column]."""
        by_v, by_u = np.gradient(self.heights, *(2 * half / CELLS for half in self.half[::-1]))
        normals = np.nan_to_num(np.array([-by_u, -by_v, np.ones_like(by_u)], np.float32))
        unit: Array = normals / np.linalg.norm(normals, axis=0)
        return unit

    @cached_property
    def outline(self) -> Array:
        """Enough points (n, 3) to find the model's extent from any side."""
        points = self.vertices[::8, ::8].reshape(-1, 3)
        lowest = self.vertices.reshape(-1, 3)[np.nan_to_num(self.heights, nan=np.inf).argmin()]
        points = np.vstack([points, lowest])
        points = points[np.isfinite(points[:, 2])]
        return points if len(points) > 8 else np.nan_to_num(self.vertices[::8, ::8].reshape(-1, 3))

    @cached_property
    def contours(self) -> Array:
        """All the contour lines as one array of points, with NaN between lines."""
        generator = contourpy.contour_generator(
            *self.vertices.transpose(2, 0, 1), line_type="ChunkCombinedNan"
        )
        lines = [np.full((1, 3), np.nan)]
        for w in self.relief * self.levels.height(self.levels.values[:BANDS]):
            if (found := generator.lines(w)[0][0]) is not None:
                found = simplified(found, 0.003)
                lines += [np.column_stack([found, np.full(len(found), w)]), lines[0]]
        return np.vstack(lines)


@lru_cache(maxsize=4)
def mesh_of(f: Surface, bounds: Bounds) -> SurfaceMesh:
    width, height = bounds[1] - bounds[0], bounds[3] - bounds[2]
    levels = levels_within(f, bounds)
    if levels.stretch < 2.5:  # a bowl should look like one
        levels = Levels(levels.low, levels.high, 0.0)
    longer = max(width, height)
    tall = SurfaceMesh(f, bounds, levels, (max(width / longer, 0.2), max(height / longer, 0.2)))
    by_u, by_v, up = tall.normals[:, np.isfinite(tall.heights)][:, ::7]
    slope = np.sort(np.hypot(by_u, by_v) / up)[3 * len(up) // 4] if len(up) else 0
    return replace(tall, relief=float(np.clip(SLOPE / max(slope, 1e-6), *RELIEFS)))


class Camera:
    """An orthographic view of a mesh, which just fits `rect` at zoom 1.

    If it `turns`, the mesh fits from every side, so that its size does not depend on the azimuth.
    """

    def __init__(
        self,
        mesh: SurfaceMesh,
        rect: QRectF,
        azimuth: float,
        elevation: float,
        zoom: float,
        *,
        turns: bool = True,
    ) -> None:
        self.mesh = mesh
        turn, tilt = math.radians(azimuth), math.radians(elevation)
        self.right = np.array([math.cos(turn), math.sin(turn), 0])
        self.away = np.array([-math.sin(turn), math.cos(turn), 0])
        self.up = self.away * math.sin(tilt) + [0, 0, math.cos(tilt)]
        self.to_eye = -self.away * math.cos(tilt) + [0, 0, math.sin(tilt)]
        projected = np.einsum("nj,ij->in", mesh.outline, [self.right, -self.up])
        extent = _largest_extent(mesh, elevation) if turns else np.ptp(projected, axis=1)
        width, height = np.maximum(extent, 0.1).tolist()
        self.scale = zoom * min(rect.width() / width, rect.height() / height)
        middle = (projected.min(axis=1) + projected.max(axis=1)) / 2
        self.origin = np.array([rect.center().x(), rect.center().y()]) - self.scale * middle

    def place(self, points: Array) -> Array:
        # A matrix product would use BLAS, whose threads are slow when all the cores are busy.
        u, v, w = points[..., 0], points[..., 1], points[..., 2]
        (left, top), right, up = self.origin, self.scale * self.right, self.scale * self.up
        placed = np.empty((*points.shape[:-1], 2))
        placed[..., 0] = left + right[0] * u + right[1] * v + right[2] * w  # NaN where w is
        placed[..., 1] = top - up[0] * u - up[1] * v - up[2] * w
        return placed

    def sees(self, points: Array) -> Array:
        """Whether each of points (n, 3) lies on the model with no hill between it and the eye."""
        seen = self.mesh.contains(points) & np.isfinite(points[:, 2])
        # The answer is looked up on the lattice, so that it costs the same for any path.
        size = len(self._visible) - 1
        cells = np.rint((points[seen, :2] / self.mesh.half + 1) / 2 * size).astype(np.intp)
        seen[seen] = self._visible[cells[:, 1], cells[:, 0]]
        return seen

    @cached_property
    def _visible(self) -> Array:
        """The lattice points that the eye can see: those that a light at the eye would reach."""
        heights = self.mesh.heights[::2, ::2]
        size = len(heights) - 1
        slope = self.to_eye[:2] / self.mesh.half * size / 2  # cells for a unit along the ray
        if abs(slope).max() < 1e-6:
            return np.ones(heights.shape, bool)
        # Turn the lattice so that the eye is beyond row 0, then sweep the shadow away from it.
        swap = abs(slope[0]) > abs(slope[1])
        across, along = slope[::-1] if swap else slope
        rows = (heights.T if swap else heights)[:: -1 if along > 0 else 1]
        drop, columns = self.to_eye[2] / abs(along), np.arange(size + 1.0)
        shadow, shifted = np.full(rows.shape, -9.0), columns + across / abs(along)
        for row in range(1, size + 1):
            ridge = np.fmax(shadow[row - 1], rows[row - 1])
            shadow[row] = np.interp(shifted, columns, ridge, -9, -9) - drop
        visible: Array = ~(shadow > rows + BIAS)[:: -1 if along > 0 else 1]
        return visible.T if swap else visible

    def data_at(self, x: float, y: float) -> Point | None:
        """The first point of the surface that the eye meets through a point of the page."""
        side, rise = (np.array([x, y]) - self.origin) / self.scale * (1, -1)
        near, far = 2.5, -2.5
        for _refinement in range(2):
            depths = np.linspace(near, far, 400)
            ray = side * self.right + rise * self.up + depths[:, None] * self.to_eye
            data = self.mesh.data_of(ray[:, 0], ray[:, 1])
            gap = ray[:, 2] - self.mesh.lift(*data, self.mesh.surface(*data))[:, 2]
            gap[~self.mesh.contains(ray)] = np.nan
            crossings = np.flatnonzero(gap[:-1] * gap[1:] <= 0)
            if not len(crossings):
                return None
            near, far = depths[crossings[0] : crossings[0] + 2]
        return float(data[0][crossings[0]]), float(data[1][crossings[0]])


@lru_cache(maxsize=16)
def _largest_extent(mesh: SurfaceMesh, elevation: float) -> tuple[float, float]:
    """The width and the height that hold the mesh at every azimuth."""
    turns, tilt = np.radians(np.arange(0, 360, 6))[:, None], math.radians(elevation)
    u, v, w = mesh.outline.T
    depth = v * np.cos(turns) - u * np.sin(turns)
    rise = depth * math.sin(tilt) + w * math.cos(tilt)
    return np.ptp(depth, axis=1).max(), np.ptp(rise, axis=1).max()
