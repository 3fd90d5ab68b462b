"""Chooses the part of a surface that shows a set of paths well."""

from collections.abc import Sequence

import numpy as np

from ravine.core.elementwise import Array
from ravine.core.landscape.minima import local_minima, main_minima
from ravine.core.landscape.model_surface import ModelSurface
from ravine.core.landscape.path import Path
from ravine.core.landscape.settings import Landscape
from ravine.core.landscape.surface_base import Bounds, Surface

MARGIN = 0.1  # on each side, as a fraction of the paths' extent
MODEL_ROOM = 0.33  # on the right, where a figure shows a model's data
SMALLEST = 0.08  # the least extent, as a fraction of the landscape's bounds
CLOSEST = 0.6  # the fraction of the bounds that the 3D view shows at least
KEPT_SIZE = 0.7  # a view is kept until the paths shrink to this fraction of it


def frame_paths(
    landscape: Landscape, f: Surface, paths: Sequence[Path], given: Sequence[Path] = ()
) -> Bounds:
    """Bounds around the start, the paths, the nearest minimum and the points that have notes.

    A path that runs away counts only as far as the landscape's bounds. `given` paths were
    computed elsewhere, and may start anywhere.
    """
    if not paths and not given:
        return landscape.bounds
    shown = [np.array([landscape.start])]
    shown += [path.points[:1] if path.ending or path.ends_higher else path.points for path in given]
    low, high = _extent(np.vstack([np.reshape(landscape.bounds, (2, 2)).T, *shown]))
    for path in (*paths, *given):
        if not len(points := path.points):
            continue
        least, most = _extent(points)
        if ((least < low) | (most > high)).any() and not _approaches_minimum(f, path):
            outside = ((points < low) | (points > high)).any(axis=1)
            shown.append(points[: outside.argmax() + 1].clip(low, high))
        else:
            shown.append(np.array([least, most, points[-1]]))
    if minima := main_minima(f):
        ends = np.array([points[-1] for points in shown if len(points)])
        distances = np.linalg.norm(np.array(minima)[:, None] - ends, axis=2).min(axis=1)
        shown.append(np.array([minima[distances.argmin()]]))
    shown += [np.clip([note.at], low, high) for note in landscape.notes if note.at]
    first, last = _extent(np.vstack(shown))
    middle = (first + last) / 2
    half = np.maximum(last - first, SMALLEST * (high - low)) * (0.5 + MARGIN)
    (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
    if isinstance(f, ModelSurface):
        right += MODEL_ROOM * (right - left)
    return left, right, bottom, top


def closer_view(bounds: Bounds, frame: Bounds) -> Bounds:
    """The bounds, shrunk toward a frame. They keep the centre and shape that suit the camera."""
    whole, wanted = np.reshape(bounds, (2, 2)), np.reshape(frame, (2, 2))
    middle, half = whole.mean(axis=1), np.ptp(whole, axis=1) / 2
    half = half * (abs(wanted.T - middle) / half).max().clip(CLOSEST, 1)
    (left, bottom), (right, top) = (middle - half).tolist(), (middle + half).tolist()
    return left, right, bottom, top


def still_frames(view: Bounds, frame: Bounds) -> bool:
    """Whether a view shows the paths of `frame` well enough that it need not move."""
    (low, high), (first, last) = (np.reshape(bounds, (2, 2)).T for bounds in (view, frame))
    spare = 0.8 * MARGIN / (1 + 2 * MARGIN) * (last - first)
    holds = (low <= first + spare).all() and (high >= last - spare).all()
    return bool(holds and ((last - first) / (high - low)).max() > KEPT_SIZE)


def _extent(points: Array) -> tuple[Array, Array]:
    columns = points.T.copy()  # numpy is slow along the long side of a narrow array
    return columns.min(axis=1), columns.max(axis=1)


def _approaches_minimum(f: Surface, path: Path) -> bool:
    if path.ending or path.ends_higher:
        return False
    return bool(np.isfinite(local_minima(f, path.points[-1:].T)).all())
