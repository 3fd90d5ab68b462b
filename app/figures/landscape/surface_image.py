"""A surface as a smoothly shaded image.

The camera is orthographic, so each column of pixels shows one vertical slice of the surface.
Walking along a slice away from the eye, a piece is in sight if it rises above all that came before
it, or sinks below it; the eye then sees the underside.
"""

from functools import lru_cache

import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QImage

from ravine.app.drawing.colour_maps import colours_at, surface_map
from ravine.app.drawing.geometry import pixels_of
from ravine.app.drawing.theme import Theme
from ravine.app.figures.landscape.surface_mesh import HIGHEST, LOWEST, Camera, SurfaceMesh
from ravine.core.elementwise import Array
from ravine.core.landscape.levels import levels_within

LIGHT_DIRECTION = np.array([-0.6, 0.55, 0.58])  # right, up and toward the eye
HUES, LIGHTS = 512, 128  # the rows and the columns of the table of colours
STRIP = 100_000  # pixels that are filled together; their arrays stay in the processor's cache
UNDERSIDE = 0.62  # the fraction of the light that the underside gets
SHADOW = 0.5  # the brightness that is left where no light falls


@lru_cache(maxsize=8)
def colour_table(mesh: SurfaceMesh, theme: Theme, colour_map: str) -> Array:
    """A pixel for each height and each amount of light. Its first row is transparent."""
    values = mesh.levels.value_at(np.linspace(LOWEST, HIGHEST, HUES))
    levels = levels_within(mesh.surface, mesh.bounds)
    positions = 0.9 * levels.band_fraction(values)
    colours = surface_map(theme, colour_map)
    base = colours_at(colours, positions)[:, None, :3].astype(np.float32)
    # Shadows take the hue of the map's high parts. Grey ones would make its valleys look dirty.
    tint = colours_at(colours, [0.7])[0, :3] ** 0.7
    tint /= tint.mean()
    light = np.linspace(0, 1, LIGHTS, dtype=np.float32)[:, None]
    if theme.name == "dark":  # or its darkest colours would show no shading
        base = 24 * tint**2 + 1.08 * base
    lit = base * (SHADOW * tint + (1 - SHADOW * tint) * np.minimum(light / 0.9, 1))
    lit += (255 - lit) * 0.12 * light**14
    red, green, blue = np.clip(lit, 0, 255).astype(np.uint32).transpose(2, 0, 1)
    pixels: Array = np.pad(0xFF << 24 | red << 16 | green << 8 | blue, ((1, 0), (0, 0)))
    return pixels.ravel()


def render(camera: Camera, table: Array, rect: QRectF, scale: float) -> QImage:
    """What the camera sees within `rect`, with `scale` pixels to a unit. The rest is clear."""
    columns, rows = max(round(rect.width() * scale), 1), max(round(rect.height() * scale), 1)
    x = rect.left() + (np.arange(columns) + 0.5) * rect.width() / columns
    samples = int(np.clip(camera.scale * scale / 4, 64, 320))
    depth, values = _slices(camera, (x - camera.origin[0]) / camera.scale, samples)
    rise = depth * np.float32(camera.up @ camera.away) + values.real * np.float32(camera.up[2])
    # In pixels, upward from the bottom of the image.
    y = (rise * camera.scale + float(rect.bottom() - camera.origin[1])) * (rows / rect.height())
    hue = 1.5 + (values.real / camera.mesh.relief - LOWEST) * ((HUES - 1) / (HIGHEST - LOWEST))
    shades = hue + 1j * (values.imag * (LIGHTS - 1) + 0.5)
    image = QImage(columns, rows, QImage.Format.Format_ARGB32_Premultiplied)
    pixels, width = pixels_of(image, writable=True)[::-1], STRIP // rows + 1
    for first in range(0, columns, width):
        strip = slice(first, first + width)
        pixels[:, strip] = _fill(y[strip], shades[strip], rows, table).T
    return image


def _slices(camera: Camera, sides: Array, samples: int) -> tuple[Array, Array]:
    """The depths along each slice, and there the height and the light as one complex number.

    Complex numbers let each step of interpolation handle both. They are NaN off the surface.
    """
    mesh = camera.mesh
    half, away = np.array(mesh.half), np.where(camera.away[:2] == 0, 1e-12, camera.away[:2])
    middle = sides[:, None] * camera.right[:2]
    ends = (np.array([-1, 1])[:, None, None] * half - middle) / away
    near, far = ends.min(axis=0).max(axis=1), ends.max(axis=0).min(axis=1)
    missed = near >= far
    near[missed] = far[missed] = 0
    along = np.linspace(0, 1, samples, dtype=np.float32)
    depth = near.astype(np.float32)[:, None] + (far - near).astype(np.float32)[:, None] * along

    lattice, size = _lit(mesh, camera).ravel(), len(mesh.heights)
    per_unit = (size - 1) / 2 / half
    start, step = ((middle + half) * per_unit).astype(np.float32), away * per_unit
    u, v = (np.clip(start[:, [i]] + depth * float(step[i]), 0, size - 1.001) for i in (0, 1))
    column, row = np.floor(u), np.floor(v)
    corner = (row * size + column).astype(np.intp)
    u, v = u - column, v - row
    first, second = (lattice[offset:].take(corner) for offset in (0, size))
    first += (lattice[1:].take(corner) - first) * u
    second += (lattice[size + 1 :].take(corner) - second) * u
    values = first + (second - first) * v
    values[missed] = np.nan
    return depth, values


def _lit(mesh: SurfaceMesh, camera: Camera) -> Array:
    """The height and the light at each lattice point. The lamp moves with the camera."""
    lamp = LIGHT_DIRECTION @ np.array([camera.right, camera.up, camera.to_eye], np.float32)
    facing = np.einsum("i,i...", lamp.astype(np.float32), mesh.normals)
    # Light wraps a little around a hill, so that its far side keeps its shape.
    lit: Array = mesh.heights + 1j * np.clip((facing + 0.25) / 1.25, 0, 1)
    return lit


def _fill(y: Array, shades: Array, rows: int, table: Array) -> Array:
    """Pixels as [column, row from the bottom], from the height and the shade of each sample."""
    columns = np.arange(len(y))
    first = np.nan_to_num(y[columns, np.isfinite(y).argmax(axis=1)])[:, None]
    top = np.fmax(np.fmax.accumulate(y, axis=1), first)
    bottom = np.fmin(np.fmin.accumulate(y, axis=1), first)
    with np.errstate(all="ignore"):
        slope = np.diff(shades, axis=1) / np.diff(y, axis=1)
    # Each column is a list of spans: clear, the underside from far to near, the top, and clear.
    bounds = np.clip(np.ceil(np.hstack([bottom[:, :0:-1], top])), 0, rows).astype(np.int32)
    counts = np.diff(bounds, axis=1, prepend=np.int32(0), append=np.int32(rows))
    column, span = np.nonzero(counts)
    pieces = slope.shape[1]
    under = span <= pieces
    piece = np.where(under, pieces - span, span - pieces - 1) % pieces
    slope, shade = slope[column, piece], shades[column, piece]
    with np.errstate(all="ignore"):
        offset = shade - slope * y[column, piece]
    clear = (span == 0) | (span > 2 * pieces) | ~np.isfinite(offset)
    offset[clear] = slope[clear] = 0
    offset.imag[under] *= UNDERSIDE
    slope.imag[under] *= UNDERSIDE

    counts, row = counts[column, span], np.arange(rows, dtype=np.float32)

    def spread(start: Array, change: Array) -> Array:
        values = change.repeat(counts).reshape(-1, rows)
        values *= row
        values += start.repeat(counts).reshape(-1, rows)
        return values.astype(np.int32)

    index = spread(offset.real, slope.real)
    index *= LIGHTS
    index += spread(offset.imag, slope.imag)
    pixels: Array = table.take(index, mode="clip")
    for edge in (top, bottom):
        _smooth_edges(pixels, y, edge)
    return pixels


def _smooth_edges(pixels: Array, y: Array, limit: Array) -> None:
    """Blend the two pixels that meet wherever a slice goes out of sight."""
    in_sight = y == limit
    in_sight[:, :-1] &= ~in_sight[:, 1:]
    column, sample = np.nonzero(in_sight)
    row, covered = np.divmod(y[column, sample], 1)
    within = (row >= 0) & (row < pixels.shape[1] - 1)
    column, row, covered = column[within], row[within].astype(np.intp), covered[within, None]
    channels = pixels.view(np.uint8).reshape(*pixels.shape, 4)
    blend = covered * channels[column, row] + (1 - covered) * channels[column, row + 1]
    channels[column, row] = np.rint(blend)
