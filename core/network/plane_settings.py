"""How the Training tab shows a network's loss landscape."""

from dataclasses import dataclass
from typing import Annotated

from ravine.core.parameters import Choice, Flag, Number
from ravine.core.runs import MOST_RUNS
from ravine.core.section import Section

DIRECTIONS = Choice(
    "The plane through the last weights: along the path's two main directions, or along two "
    "random ones, scaled unit by unit to the weights.",
    ("path", "random"),
)
RUN = Number("The run whose plane is shown alone.", 1, MOST_RUNS, whole=True, unset="all")


@dataclass(frozen=True)
class Plane(Section):
    directions: Annotated[str, DIRECTIONS] = "path"
    run: Annotated[int | None, RUN] = None
    solid: Annotated[bool, Flag("Shows the loss as height. Drag to orbit.", label="3D")] = False
    azimuth: Annotated[float, Number("Turns the 3D view, in degrees.", -180, 180)] = -25.0
    elevation: Annotated[float, Number("Tilts the 3D view, in degrees.", 5, 90)] = 38.0
    zoom: Annotated[float, Number("Magnifies the 3D view.", 0.4, 6)] = 1.0
