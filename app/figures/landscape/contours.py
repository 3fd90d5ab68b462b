"""A surface from above: filled contours, minima, the gradient field, and the key to its shades."""

import math
from collections.abc import Hashable
from functools import lru_cache, partial
from typing import Any

import contourpy
import numpy as np
from PyQt6.QtCore import QPointF, QRectF
from PyQt6.QtGui import QColor, QPainterPath

from ravine.app.drawing.axes import Axes, Scale
from ravine.app.drawing.colour_maps import surface_map
from ravine.app.drawing.geometry import path_of, simplified
from ravine.app.drawing.painter import MARKERS, Painter
from ravine.app.drawing.theme import SMALL, Theme, faded
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number
from ravine.core.elementwise import Array
from ravine.core.landscape.levels import BANDS, BEYOND, Levels, levels_for, sample
from ravine.core.landscape.surface_base import Point, Surface

KEY_WIDTH = 56
TICK_GAP = 24  # the least distance between two numbers of the key
SPARE = 0.25  # how far a pan can go before it needs new contours, as a fraction of the plot
STAR = MARKERS[5]


@lru_cache(maxsize=128)
def shade(theme: Theme, colour_map: str, band: float) -> QColor:
    """The colour of a band. Bands above the usual range get the last tenth of the colours."""
    height = 0.9 * min(band / BANDS, 1) + 0.1 * max(band - BANDS, 0) / BEYOND
    return surface_map(theme, colour_map).at(height)


def paint_contours(painter: Painter, axes: Axes, f: Surface, colour_map: str | None) -> None:
    """Paint contours, which are filled if there is a colour map. Undefined parts stay blank."""
    levels = levels_for(f, axes.bounds)
    paint = _paint_shifted if painter.look.draft else _paint_bands
    with painter.within(axes.rect):
        paint(painter, axes, f, levels, colour_map)


def _paint_shifted(
    painter: Painter, axes: Axes, f: Surface, levels: Levels, colour_map: str | None
) -> None:
    """A pan shifts one picture that is larger than the plot, until the plot reaches its edge."""
    (x, column), (y, row) = _widened(axes.x), _widened(axes.y)
    corners = (QPointF(*axes.place(*corner)) for corner in ((x.low, y.high), (x.high, y.low)))
    wide = Axes(QRectF(*corners), x, y)
    paint = partial(_paint_bands, axes=wide, f=f, levels=levels, colour_map=colour_map)
    painter.part((f, levels, colour_map, column, row), wide.rect, paint, lasting=True)


def _widened(scale: Scale) -> tuple[Scale, Hashable]:
    """A range that holds this one and stays the same during a short pan; and a key for it."""
    step = float(f"{(scale.high - scale.low) * SPARE:.5g}")  # a pan's rounding must not change it
    first = math.floor(scale.low / step)
    return Scale(first * step, (first + 1.001 + 1 / SPARE) * step), (first, step)


def _paint_bands(
    painter: Painter, axes: Axes, f: Surface, levels: Levels, colour_map: str | None
) -> None:
    """This moves the painter's origin, so the caller has to restore it."""
    theme, rect = painter.theme, axes.rect
    cell = 3.0 if painter.look.on_screen else 2.0
    cell = max(cell, (rect.width() * rect.height() / 110_000) ** 0.5)
    cell *= 2 if painter.look.draft else 1
    painter.qt.translate(rect.topLeft())
    shape = round(rect.width(), 6), round(rect.height(), 6)
    outlines = _outlines(f, levels, axes.x, axes.y, shape, cell, not painter.scale)
    with painter.without_antialiasing():
        for band, outline in outlines.items():
            if colour_map:
                painter.shape(outline, shade(theme, colour_map, band))
    width = painter.hairline
    if colour_map and theme.name == "light":
        colour = faded(theme.paper, min(1, 0.3 / width))
    else:
        colour = faded(theme.ink, min(1, (0.09 if colour_map else 0.12) / width))
    for outline in outlines.values():
        painter.outline(outline, colour, width)
    if not outlines:
        painter.paragraph(
            QRectF(0, 0, *shape), tr("f is undefined everywhere in this view"), centred=True
        )


@lru_cache(maxsize=4)
def _outlines(
    f: Surface, levels: Levels, x: Scale, y: Scale, shape: Point, cell: float, for_file: bool
) -> dict[int, QPainterPath]:
    """For each level, the outline of all that lies above it, from the plot's top left corner."""
    axes, (width, height) = Axes(QRectF(0, 0, *shape), x, y), shape
    # Sampling past the edges keeps the ends of the bands out of sight.
    (left, bottom), (right, top) = axes.data_at(-4, height + 4), axes.data_at(width + 4, -4)
    counts = int(width / cell) + 4, int(height / cell) + 4
    xs, ys, values = sample(f, (left, right, bottom, top), *counts)
    generator = contourpy.contour_generator(
        axes.to_x(xs),
        axes.to_y(ys),
        np.clip(values, -1e250, 1e250),
        fill_type="ChunkCombinedOffset",
    )
    outlines = {}
    for band, level in list(enumerate([-np.inf, *levels.values]))[:: 1 if min(shape) > 130 else 2]:
        found: Any = generator.filled(level, np.inf)
        (points,), (starts,) = found
        if points is None:
            break
        rings = np.split(points, starts[1:-1])
        rings = [simplified(ring, 0.15) for ring in rings] if for_file else rings
        joined = np.concatenate([np.arange(len(ring)) < len(ring) - 1 for ring in rings])
        outlines[band] = path_of(np.vstack(rings), joined)
    return outlines


def paint_minima(painter: Painter, points: Array) -> None:
    for x, y in points.reshape(-1, 2).tolist():
        painter.marker(x, y, 5.5, painter.theme.ink, painter.theme.paper, STAR, 0.8)


def paint_gradient_field(painter: Painter, axes: Axes, f: Surface) -> None:
    """Paint arrows downhill. Their lengths follow rank, because gradients vary so widely."""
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
        direction = (-gx + 1j * gy) / steepness
    rank = np.searchsorted(np.sort(steepness), steepness * (1 - 1e-9)) / len(tails)
    tail = tails @ [1, 1j] - direction * (5 + 7 * rank)
    tip = tail + direction * (10 + 14 * rank)
    ends = [
        (tail, tip),
        *((tip, tip - 4.5 * direction * np.exp(turn * 1j)) for turn in (-0.5, 0.5)),
    ]
    segments = np.vstack([np.column_stack([a.real, a.imag, b.real, b.imag]) for a, b in ends])
    painter.segments(
        segments, faded(painter.theme.muted, 0.75), 1 / max(painter.scale or 1, 1) ** 0.5
    )


def paint_key(painter: Painter, plot: QRectF, levels: Levels, colour_map: str) -> None:
    """The value of each shade, in the KEY_WIDTH to the right of a plot."""
    theme = painter.theme
    bar = QRectF(plot.right() + 8, plot.top() + 18, 8, max(plot.height() - 18, 1))
    for band in range(BANDS):
        below = band * bar.height() / BANDS
        painter.box(bar.adjusted(0, 0, 0, -below), shade(theme, colour_map, band))
    painter.box(bar, outline=theme.rule)
    painter.text(bar.center().x(), plot.top() + 7, "f", theme.muted, align="centre")
    for fraction, text in key_ticks(levels, TICK_GAP / bar.height()):
        x, y = bar.right(), bar.bottom() - fraction * bar.height()
        room = min(KEY_WIDTH - 11, painter.page.right() - x - 5)
        if painter.text(x + 5, y, (text, ""), theme.muted, size=SMALL, room=room):
            painter.segment(x, y, x + 3, y, theme.rule)


@lru_cache(maxsize=8)
def key_ticks(levels: Levels, gap: float) -> list[tuple[float, str]]:
    """Round values, each as its fraction of the key's height and its text."""
    linear = Scale(levels.low, levels.high)
    values = [value for value, _ in linear.ticks(0.7 / gap)]
    if levels.stretch:  # the roundest values come first, and get the places
        top = math.floor(math.log10(max(abs(levels.low), abs(levels.high))))
        powers = range(top, top - 9, -1)
        round_values = (float(f"{digit}e{power}") for digit in (1, 5, 2, 3, 4) for power in powers)
        steps = (digit * 10.0**power for power in powers for digit in (5, 2, 1))
        near_low = (math.ceil(levels.low / step) * step for step in steps)
        # At the very bottom, a number would need many digits.
        near_low = (value for value in near_low if levels.band_fraction(value) >= gap)
        signed = (sign * value for value in round_values for sign in (1, -1))
        values = [0, *signed, *values, *near_low]
    ticks = _spaced(levels, values, gap)
    if len(ticks) < 2:  # one in the middle of a short key shows no scale, so try the ends
        finer = [value for value, _ in linear.ticks(10)]
        ticks = max(ticks, _spaced(levels, finer[:1] + finer[-1:], gap), key=len)
    return ticks


def _spaced(levels: Levels, values: list[float], gap: float) -> list[tuple[float, str]]:
    ticks: list[tuple[float, str]] = []
    for value in values:
        if levels.low - 1e-3 * (levels.values[0] - levels.low) <= value <= levels.high:
            fraction = float(levels.band_fraction(value))
            if all(abs(fraction - other) >= gap for other, _ in ticks):
                ticks.append((fraction, format_number(value, 12)))
    return ticks
