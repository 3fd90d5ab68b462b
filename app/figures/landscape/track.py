"""One run's path on the page."""

from dataclasses import dataclass, field

import numpy as np
from PyQt6.QtCore import QRectF

from ravine.app.drawing.geometry import clipped, inside, up_to
from ravine.app.drawing.painter import Painter
from ravine.core.elementwise import Array
from ravine.core.landscape.race import RunResult

CHUNK = 2000  # steps of history that are painted together


@dataclass(frozen=True, eq=False)
class Track:
    run_result: RunResult
    points: Array
    clip: QRectF
    cased: bool = field(default=True, kw_only=True)  # a rim sets it off from the surface

    @property
    def drawn(self) -> Array:
        """The whole line as it is drawn, which labels and notes avoid."""
        return self.points

    def point_of(self, step: int) -> Array | None:
        """Where a note on a step points. For a run that had stopped by then, that is its cross."""
        if self.run_result.path.ending and step >= len(self.points) - 1:
            return self.last_seen()
        return np.asarray(self.points[: step + 1][-1])

    def step_nearest(self, point: Array) -> int:
        distances = abs(self.points[:CHUNK] - point).sum(axis=1)
        return (
            int(np.where(np.isnan(distances), np.inf, distances).argmin()) if len(distances) else 0
        )

    def position_at(self, point: Array) -> float:
        """When playback reaches a point of the line, which may lie in the middle of a long step."""
        starts, ends = self.points[:CHUNK][:-1], self.points[1:CHUNK]
        with np.errstate(all="ignore"):
            moves, offsets = ends - starts, point - starts
            fractions = np.nan_to_num((offsets * moves).sum(1) / (moves**2).sum(1)).clip(0, 1)
            gaps = np.nan_to_num(abs(offsets - fractions[:, None] * moves).sum(1), nan=np.inf)
        step = int(gaps.argmin()) if len(gaps) else None
        return 0.0 if step is None else step + float(fractions[step])

    def origin_of(self, step: int) -> Array:
        """What a label that moves with a step is measured from, also if that step is not drawn."""
        point = self.points[step] if step < len(self.points) else np.zeros(2)
        return np.where(np.isfinite(point), point, 0)

    def paint_line(self, painter: Painter, first: int, position: float) -> None:
        line = up_to(self.points[first:], position - first)
        cased = self.cased and len(self.points) <= CHUNK
        painter.run_line(line, self.run_result.colour, cased=cased)

    def last_seen(self) -> Array | None:
        """Where a run that stopped early ends, or where it last left the plot."""
        box = self.clip.adjusted(7, 7, -7, -7)
        if inside(self.points[-1], box):
            return np.asarray(self.points[-1])
        tail = self.points[-200:]
        parts = clipped(np.hstack([tail[:-1], tail[1:]]), box)
        if not len(parts):
            return None
        ends = parts[-1].reshape(2, 2)
        on_edge = ~inside(ends, box.adjusted(1, 1, -1, -1))
        return np.asarray(ends[np.argmax(on_edge)])

    def paint_head(self, painter: Painter, position: float, radius: float = 5.5) -> None:
        if not len(self.points):
            return
        last = len(self.points) - 1
        whole = min(int(position), last)
        x, y = up_to(self.points[whole : whole + 2], position - whole)[-1].tolist()
        if self.run_result.path.ending and position >= last:
            if (seen := self.last_seen()) is not None:
                painter.cross(seen[0], seen[1], painter.theme.run(self.run_result.colour))
        else:
            painter.run_marker(x, y, self.run_result.colour, radius)
