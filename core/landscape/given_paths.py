"""Paths that were computed elsewhere, such as by scipy or in a training log."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ravine.core.base.endings import DIVERGENCE_LIMIT, within_limit
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.elementwise import Array
from ravine.core.landscape.descent import follow
from ravine.core.landscape.path import Path
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.steps import PLAIN
from ravine.core.landscape.surface_base import Surface
from ravine.core.optimizers.classic import SGD
from ravine.core.optimizers.runs import Colour
from ravine.core.settings.parameters import Flag, Parameter, Text
from ravine.core.settings.section import Section

MAX_POINTS = 15_000  # in all the paths; with every digit, they still fit in a scene file


@dataclass(frozen=True, repr=False)
class Points:
    """An array of shape (count, 2) as a value that is quick to hash and to compare."""

    content: bytes = b""

    @property
    def array(self) -> Array:
        return np.frombuffer(self.content).reshape(-1, 2)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.array, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.array)

    def __repr__(self) -> str:
        return f"<{len(self)} points>"


class PointList(Parameter):
    def check(self, value: Any) -> Any:
        if isinstance(value, Points) and value:
            return value
        try:
            array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
        except (TypeError, ValueError, RuntimeError):
            array = np.array([])
        if (
            array.ndim != 2
            or array.shape[1] != 2
            or not len(array)
            or array.dtype.kind not in "iuf"
        ):
            raise BadInput(
                tr("Give a list of [x, y] pairs of numbers, as in [[-7, 2], [-3, 1], [0, 0]].")
            )
        check_count(len(array))
        if not within_limit(array[0]).all():
            raise BadInput(
                tr("The first point must be finite, and within ±{limit:g}.", limit=DIVERGENCE_LIMIT)
            )
        return Points(np.where(np.isnan(array), np.nan, array).astype(float).tobytes())

    def write(self, value: Any) -> Any:
        return value.array.tolist()


def check_count(count: int, key: str = "") -> None:
    if count > MAX_POINTS:
        problem = tr(
            "A scene's paths can have at most {most:,} points in all, not {count:,}. "
            "Keep only one point in every {nth:,}.",
            most=MAX_POINTS,
            count=count,
            nth=-(-count // MAX_POINTS),
        )
        raise BadInput(problem, key)


@dataclass(frozen=True)
class GivenPath(Section):
    label: Annotated[str, Text("Its name in legends and tables.", 100)] = ""
    points: Annotated[Points, PointList("[x, y] at each step, from the start.")] = Points()
    visible: Annotated[bool, Flag("A hidden path is left out of figures and tables.")] = True
    colour: Colour = None

    @classmethod
    def read(cls, table: Any) -> "GivenPath":
        """There is no path without points, so there is no default one to edit."""
        return cls(points=table.get("points", ())).edit(**table)

    def on(self, f: Surface) -> Path:
        """The points are replayed as a run, so its losses and its ending mean the same."""
        points = self.points.array
        x, y = points[0].tolist()
        replay = PLAIN._replace(coordinates=lambda *unused: iter(points[1:].ravel().tolist()))
        return follow(Problem(f, len(points) - 1), SGD(), (x, y), route=replay)
