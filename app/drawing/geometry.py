"""Converts between arrays and Qt's shapes and images, and cuts lines down to what can be seen.

pyqtgraph has such conversions too, but importing it would take a quarter of a PNG's export.
"""

import threading
from functools import lru_cache
from typing import Any

import numpy as np
from PyQt6 import sip
from PyQt6.QtCore import QByteArray, QDataStream, QLineF, QPointF, QRectF
from PyQt6.QtGui import QImage, QPainter, QPainterPath, QPolygonF

from ravine.core.elementwise import Array

MOST_LINES = 1024  # that go to Qt in one call
# A path's element in a QDataStream: 0 moves to the point, and 1 draws a line to it.
ELEMENT = np.dtype([("type", ">i4"), ("point", ">f8", 2)])


def path_of(points: Array, connect: str | Array = "all") -> QPainterPath:
    """A path through finite points (n, 2).

    `connect` is "all", "pairs", or a flag for each point that says whether it joins the next one.
    """
    path, elements = QPainterPath(), np.zeros(len(points), ELEMENT)
    elements["point"] = points
    if isinstance(connect, str):
        elements["type"][1 :: 2 if connect == "pairs" else 1] = 1
    else:
        elements["type"][1:] = connect[:-1]
    # The count comes first. The start of the open subpath and the fill rule, both 0, come last.
    content = QByteArray(len(points).to_bytes(4, "big") + elements.tobytes() + bytes(8))
    stream: Any = QDataStream(content)
    stream >> path
    return path


def polygon_of(points: Array) -> QPolygonF:
    """A polygon with these finite corners (n, 2)."""
    polygon = QPolygonF()
    polygon.fill(QPointF(), len(points))
    if len(points):
        corners: Any = polygon.data()
        corners.setsize(16 * len(points))
        np.frombuffer(corners, np.float64).reshape(-1, 2)[:] = points
    return polygon


def draw_segments(qt_painter: QPainter, segments: Array) -> None:
    """Draw finite segments [x1, y1, x2, y2], without making a Python object for each."""
    while len(segments):
        count = min(1 << len(segments).bit_length() - 1, MOST_LINES)
        lines, numbers = _line_buffer(count, threading.get_ident())
        numbers[:], segments = segments[:count], segments[count:]
        qt_painter.drawLines(lines)


@lru_cache(maxsize=128)
def _line_buffer(count: int, thread: int) -> tuple[Any, Array]:
    """sip leaks a little for each array, so each thread reuses one for each power of two."""
    lines: Any = sip.array(QLineF, count)  # type: ignore[call-arg]
    return lines, np.frombuffer(lines, np.float64).reshape(-1, 4)


def pixels_of(image: QImage, *, writable: bool = False) -> Array:
    """A 32-bit image as [row, column] of 0xAARRGGBB. The view lives only as long as the image."""
    bits: Any = image.bits() if writable else image.constBits()  # `bits` copies a shared image
    bits.setsize(image.sizeInBytes())
    return np.frombuffer(bits, np.uint32).reshape(image.height(), image.width())


def image_of(colours: Array) -> QImage:
    """An image from values of 0 to 255 as [row, column, RGB or RGBA], top row first."""
    rows, columns, channels = colours.shape
    kind = QImage.Format.Format_ARGB32 if channels == 4 else QImage.Format.Format_RGB32
    red, green, blue, *alpha = colours.astype(np.uint8).astype(np.uint32).transpose(2, 0, 1)
    image = QImage(columns, rows, kind)
    opacity = alpha[0] if alpha else 255
    pixels_of(image, writable=True)[:] = opacity << 24 | red << 16 | green << 8 | blue
    return image


def inside(points: Array, box: QRectF) -> Array:
    x, y = points[..., 0], points[..., 1]
    found: Array = (x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom())
    return found


def thinned(points: Array, cell: float) -> Array:
    """Drops each point that is in the same square of size `cell` as the point before it."""
    cells = np.floor(points / cell)
    keep = np.ones(len(points), bool)
    keep[1:-1] = (cells[1:-1, 0] != cells[:-2, 0]) | (cells[1:-1, 1] != cells[:-2, 1])
    return points.compress(keep, axis=0)


def simplified(points: Array, tolerance: float) -> Array:
    """Drops the points that lie, to within `tolerance`, on the line between their neighbours."""
    z = np.ascontiguousarray(points, np.float64).view(np.complex128)[:, 0]
    with np.errstate(all="ignore"):
        for _halving in range(4):
            before, middle, after = z[:-2:2], z[1:-1:2], z[2::2]
            chord = abs(after - before)
            detour = abs(middle - before) + abs(after - middle)
            straight = detour**2 - chord**2 < tolerance**2 / 2  # the point is inside an ellipse
            if np.count_nonzero(straight) < 8:
                break
            keep = np.ones(len(z), bool)
            keep[1:-1:2] = ~straight
            z = z[keep]
    return z.view(np.float64).reshape(-1, 2)


def clipped(segments: Array, box: QRectF) -> Array:
    """The parts of segments [x1, y1, x2, y2] within a box. Qt hangs on far or NaN points."""
    segments = segments[np.isfinite(segments).all(axis=1)]
    # Start from the end nearer the origin, to avoid the rounding error of a huge coordinate.
    backward = abs(segments[:, :2]).sum(axis=1) > abs(segments[:, 2:]).sum(axis=1)
    segments = np.where(backward[:, None], segments[:, [2, 3, 0, 1]], segments)
    with np.errstate(all="ignore"):
        first, change = segments[:, :2], segments[:, 2:] - segments[:, :2]
        to_low = ((box.left(), box.top()) - first) / change
        to_high = ((box.right(), box.bottom()) - first) / change
        enter = np.maximum(np.minimum(to_low, to_high).max(axis=1), 0)[:, None]
        leave = np.minimum(np.maximum(to_low, to_high).min(axis=1), 1)[:, None]
        parts = np.hstack([first + enter * change, first + leave * change])[(enter < leave)[:, 0]]
    low, high = (box.left(), box.top()) * 2, (box.right(), box.bottom()) * 2
    within: Array = np.clip(parts[np.isfinite(parts).all(axis=1)], low, high)
    return within


def distinct(segments: Array) -> Array:
    """Drops segments that repeat the same pixels, as those of a path in a cycle do."""
    cells = np.round(segments).astype(np.int64) & 0x7FFF
    keys = cells @ np.array([1 << 45, 1 << 30, 1 << 15, 1])
    kept: Array = segments[np.unique(keys, return_index=True)[1]]
    return kept


def envelope(points: Array) -> Array:
    """Reduces a curve with rising x to its lowest and highest point in each unit of x."""
    if len(points) < 3 or len(points) < 2 * (points[-1, 0] - points[0, 0]):
        return points
    starts = np.flatnonzero(np.diff(np.floor(points[:, 0]), prepend=-np.inf))
    low, high = (extreme.reduceat(points[:, 1], starts) for extreme in (np.fmin, np.fmax))
    rising = np.append(points[starts[1:], 1], points[-1, 1]) >= points[starts, 1]
    y = np.column_stack([np.where(rising, low, high), np.where(rising, high, low)]).ravel()
    # With both at one x, a smooth curve would become a staircase.
    x = points[np.column_stack([starts, np.append(starts[1:], len(points)) - 1]).ravel(), 0]
    return np.vstack([points[:1], np.column_stack([x, y]), points[-1:]])


def up_to(points: Array, position: float) -> Array:
    """The points up to a fractional index. The last point is interpolated."""
    whole = int(position)
    if whole >= len(points) - 1 or whole == position:
        return points[: whole + 1]
    head = points[whole] + (position - whole) * (points[whole + 1] - points[whole])
    return np.vstack([points[: whole + 1], head])


def spread_apart(places: list[float], gap: float, first: float, last: float) -> list[float]:
    """Sorted places, moved so that they are `gap` apart and lie between `first` and `last`."""
    stack = gap * np.arange(len(places))
    wanted = np.array(places) - stack
    centred = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    moved: list[float] = (centred.clip(first, last - stack[-1:]) + stack).tolist()
    return moved


def grid_of(rect: QRectF, rows: int, columns: int, gap: float = 0) -> list[QRectF]:
    """Equal cells of a rectangle, row by row."""
    width, height = (rect.width() + gap) / columns, (rect.height() + gap) / rows
    return [
        QRectF(rect.left() + column * width, rect.top() + row * height, width - gap, height - gap)
        for row in range(rows)
        for column in range(columns)
    ]
