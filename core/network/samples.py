"""Labelled rows as they were read, before any split or preprocessing."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ravine.core.elementwise import Array
from ravine.core.errors import BadInput

MOST_ROWS = 2_000_000
MOST_FEATURES = 200_000
MOST_VALUES = 200_000_000  # rows × features; CIFAR-10 has 184 million
MOST_CLASSES = 1000
LARGEST_TEXT = 500_000_000  # bytes
LARGEST_VALUE = 1e30  # leaves float32 room to subtract and rotate
TARGETS = ("auto", "classes", "numbers")


@dataclass(frozen=True, eq=False)
class Samples:
    x: NDArray[Any]  # (rows, features), in the file's own type: bytes take a quarter of the room
    labels: NDArray[Any]  # (rows,), numbers or text
    features: tuple[str, ...]
    image_shape: tuple[int, ...] | None = None  # (height, width), or (height, width, 3)
    white: float = 1  # the value that becomes 1
    label_name: str = "label"
    notes: tuple[str, ...] = ()  # whatever the reader decided that the user should know

    def take(self, rows: NDArray[np.intp], dtype: type) -> Array:
        taken: Array = self.x[rows].astype(dtype, copy=False)
        if self.white != 1:
            taken /= self.white
        return taken


def check_size(shape: tuple[int, ...]) -> None:
    """Refuse an array of this shape, before any room is made for it."""
    rows, features = shape[0], math.prod(shape[1:])
    for count, most, what in (
        (rows, MOST_ROWS, "rows"),
        (features, MOST_FEATURES, "features"),
        (rows * features, MOST_VALUES, "values"),
    ):
        if count > most:
            raise BadInput(f"it holds {count:,} {what}, and Ravine reads at most {most:,}")
    if rows < 2 or features < 1:
        raise BadInput(f"it needs at least 2 rows and 1 feature, and has {rows:,} and {features:,}")


def check_classes(count: int, *, so_far: bool = False) -> None:
    if count > MOST_CLASSES:
        named = f"the labels name {'at least ' * so_far}{count:,} classes"
        problem = f"{named}, and at most {MOST_CLASSES:,} can be learned; is this the right column?"
        raise BadInput(problem, "label")


def numbered(stem: str, count: int) -> tuple[str, ...]:
    return tuple(f"{stem}{number}" for number in range(1, count + 1))


def targets(labels: NDArray[Any], target: str) -> tuple[NDArray[Any], tuple[str, ...]]:
    """Class indices with the classes' names, or float32 numbers to predict and no names."""
    if labels.dtype.kind not in "biuf":
        if target == "numbers":
            raise BadInput("the labels are text, so they can only be classes", "target")
        distinct = {str(label) for label in labels}
        check_classes(len(distinct))
        names = sorted(distinct)
        places = {name: place for place, name in enumerate(names)}
        indices = np.fromiter((places[label] for label in labels), np.int64, len(labels))
    else:
        values, indices = np.unique(labels, return_inverse=True)
        if target == "numbers" or (target == "auto" and not _look_like_classes(labels, values)):
            return labels.astype(np.float32), ()
        check_classes(len(values))
        names = [str(value).removesuffix(".0") for value in values]
    return indices.astype(np.int64), tuple(names)


def _look_like_classes(labels: NDArray[Any], values: NDArray[Any]) -> bool:
    """Whole numbers that are few, or that count up from 0 or 1 and repeat. Prices do neither."""
    if (values % 1 != 0).any() or len(values) > MOST_CLASSES:
        return False
    counted = values[0] in (0, 1) and float(values[-1]) - float(values[0]) == len(values) - 1
    return len(values) <= 20 or bool(counted and len(labels) >= 2 * len(values))
