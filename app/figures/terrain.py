"""A surface from above: filled contours, minima, the gradient field, and the key to its shades."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import contourpy
import numpy as np
from PyQt6.QtCore import QRectF
from PyQt6.QtGui import QColor, QPainterPath

from ravine.app.figures.axes import Axes
from ravine.app.figures.geometry import polygon, simplified
from ravine.app.figures.sketch import MARKERS, Sketch
from ravine.app.figures.theme import SMALL, Theme, faded, mix
from ravine.core.elementwise import Array
from ravine.core.levels import BANDS, BEYOND, Levels, levels_for, sample
from ravine.core.notation import format_number
from ravine.core.surface_base import Bounds, Surface

KEY_WIDTH = 62
STAR = MARKERS[5]


@lru_cache(maxsize=128)
def shade(theme: Theme, band: float) -> QColor:
    top = 0.8 * min(band / BANDS, 1) + 0.2 * max(band - BANDS, 0) / BEYOND
    return mix(theme.valley, theme.ridge, top)


def paint_terrain(
    sketch: Sketch, axes: Axes, f: Surface, bounds: Bounds, *, filled: bool = True
) -> None:
    """Contours over all of the axes, with levels that suit `bounds`. Undefined parts stay blank."""
    theme, rect = sketch.theme, axes.rect
    cell = 3.0 if sketch.look.on_screen else 2.0
    cell = max(cell, (rect.width() * rect.height() / 110_000) ** 0.5)
    # Sampling past the edges keeps the outlines of the bands out of sight.
    corners = (
        axes.data_at(rect.left() - 4, rect.bottom() + 4),
        axes.data_at(rect.right() + 4, rect.top() - 4),
    )
    region = (corners[0][0], corners[1][0], corners[0][1], corners[1][1])
    size = int(rect.width() / cell) + 4, int(rect.height() / cell) + 4
    with sketch.within(rect):
        outlines = []
        for band, (points, starts) in _bands(f, region, size, levels_for(f, bounds)).items():
            outline, placed = QPainterPath(), axes.place(*points.T)
            for first, last in pairwise(starts):
                ring = placed[first:last]
                outline.addPolygon(polygon(ring if sketch.scale else simplified(ring, 0.15)))
            outlines.append(outline)
            if filled:
                with sketch.jagged():
                    sketch.shape(outline, shade(theme, band))
        # A line of exactly one pixel is drawn many times faster than any other.
        width = 1 / sketch.scale if sketch.scale and sketch.scale < 2.5 else 0.6
        colour = faded(theme.contour, min(1, 0.5 / width)) if filled else faded(theme.ink, 0.25)
        for outline in outlines:
            sketch.shape(outline, stroke=colour, width=width)
        if not outlines:
            sketch.paragraph(rect, "f is undefined everywhere in this view", centred=True)


@lru_cache(maxsize=4)
def _bands(
    f: Surface, region: Bounds, size: tuple[int, int], levels: Levels
) -> dict[int, tuple[Array, list[int]]]:
    """For each level, the outlines of all above it: their points, and where each ring starts."""
    x, y, values = sample(f, region, *size)
    values = np.clip(values, -1e250, 1e250)
    tracer = contourpy.contour_generator(x, y, values, fill_type="ChunkCombinedOffset")
    bands = {}
    for band, level in enumerate([-np.inf, *levels.values]):
        found: Any = tracer.filled(level, np.inf)
        (points,), (starts,) = found
        if points is None or starts is None:
            break
        bands[band] = points, starts.tolist()
    return bands


def paint_minima(sketch: Sketch, points: Array) -> None:
    for x, y in points.reshape(-1, 2).tolist():
        sketch.marker(x, y, 5.5, sketch.theme.ink, sketch.theme.paper, STAR, 0.8)


def paint_gradient_field(sketch: Sketch, axes: Axes, f: Surface) -> None:
    """Arrows downhill. Steeper is longer, by rank, since slopes span orders of magnitude."""
    rect, gap = axes.rect, 34
    x, y = np.meshgrid(
        np.arange(rect.left() + gap / 2, rect.right(), gap),
        np.arange(rect.top() + gap / 2, rect.bottom(), gap),
    )
    tails = np.column_stack([x.ravel(), y.ravel()])
    if not len(tails):
        return
    gx, gy = f.gradient(*np.array([axes.data_at(*tail) for tail in tails.tolist()]).T)
    with np.errstate(all="ignore"):
        steepness = np.hypot(gx, gy)
        way = (-gx + 1j * gy) / steepness
    rank = np.searchsorted(np.sort(steepness), steepness * (1 - 1e-9)) / len(tails)
    tail = tails @ [1, 1j] - way * (5 + 7 * rank)
    tip = tail + way * (10 + 14 * rank)
    ends = [(tail, tip), *((tip, tip - 4.5 * way * np.exp(turn * 1j)) for turn in (-0.5, 0.5))]
    segments = np.vstack([np.column_stack([a.real, a.imag, b.real, b.imag]) for a, b in ends])
    sketch.segments(segments, faded(sketch.theme.muted, 0.75), 1 / max(sketch.scale or 1, 1) ** 0.5)


def paint_key(sketch: Sketch, plot: QRectF, levels: Levels) -> None:
    """The value of each shade, in the KEY_WIDTH to the right of a plot."""
    theme = sketch.theme
    height = min(plot.height() - 20, 220) / BANDS
    left, bottom = plot.right() + 12, plot.center().y() + height * BANDS / 2 + 8
    for band in reversed(range(BANDS)):
        top = bottom - (band + 1) * height
        sketch.box(QRectF(left, top, 9, bottom - top), shade(theme, band))
    sketch.box(QRectF(left, bottom - BANDS * height, 9, BANDS * height), outline=theme.rule)
    sketch.text(left + 4.5, bottom - BANDS * height - 11, "f", theme.muted, align="centre")
    values = levels.values[:BANDS].tolist()
    stride = 3 if height > 7 else 5
    digits = next(
        (
            n
            for n in (2, 3, 4)
            if len({format_number(v, n) for v in values[::stride]}) == len(values[::stride])
        ),
        5,
    )
    for band in range(0, len(values), stride):
        text = format_number(values[band], digits)
        sketch.text(
            left + 14,
            bottom - (band + 1) * height,
            text,
            theme.muted,
            size=SMALL,
            room=KEY_WIDTH - 18,
        )
