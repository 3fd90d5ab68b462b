"""Turns arrays of images or of features into samples. They come from `npz`, `idx` or Python."""

import numpy as np

from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.elementwise import Array
from ravine.core.network.data.samples import LARGEST_VALUE, Samples, check_size, numbered

CHANNELS = (1, 3, 4)
NAMES = "feature_names"  # an optional array of an .npz file


def from_arrays(x: Array, y: Array, notes: list[str]) -> Samples:
    check_size(x.shape)
    if x.dtype.kind not in "biuf":
        raise BadInput(tr("x holds text, not numbers"))
    check_pairs(len(x), len(y))
    x = _as_images(x, notes) if x.ndim > 2 else x
    flat = x.reshape(len(x), -1)
    _check_values(flat, "x")
    labels = _as_labels(y.reshape(len(y), -1), notes)
    if x.ndim < 3:
        return Samples(flat, labels, numbered("x", flat.shape[1]), notes=tuple(notes))
    white = _white(flat)
    if white != 1:
        notes.append(tr("Pixels were divided by {white:,}.", white=white))
    names = numbered("pixel", flat.shape[1])
    return Samples(flat, labels, names, x.shape[1:], white, notes=tuple(notes))


def check_pairs(rows: int, labels: int) -> None:
    if rows != labels:
        raise BadInput(
            tr("there are {rows:,} rows and {labels:,} labels", rows=rows, labels=labels)
        )


def size_error(header: str, promised: int, held: int) -> BadInput:
    if held < promised:
        return BadInput(
            tr(
                "{header} promises {promised:,} bytes of values, and it has only {held:,}",
                header=header,
                promised=promised,
                held=held,
            )
        )
    return BadInput(
        tr(
            "{header} promises {promised:,} bytes of values, and it has more",
            header=header,
            promised=promised,
        )
    )


def _as_images(x: Array, notes: list[str]) -> Array:
    """(rows, height, width) or (rows, height, width, 3), wherever the channels were."""
    if x.ndim == 3:
        return x
    if x.ndim > 4 or (x.shape[3] not in CHANNELS and x.shape[1] not in CHANNELS):
        raise BadInput(
            tr(
                "x has shape {shape}; images need a first or last axis of 1 or 3 colours",
                shape=x.shape,
            )
        )
    x = x if x.shape[3] in CHANNELS else np.moveaxis(x, 1, 3)
    if x.shape[3] == 4:
        notes.append(tr("The fourth channel, opacity, was left out."))
    return x[..., 0] if x.shape[3] == 1 else x[..., :3]


def _white(pixels: Array) -> int:
    """The value of a full pixel, or 1 where they are on no such scale or already run to 1."""
    low, high = float(pixels.min()), float(pixels.max())
    if low < 0 or high <= 1:
        return 1
    if pixels.dtype.kind == "u" and pixels.itemsize == 2 and high > 255:
        return 65535
    return 255 if high <= 255 and (pixels.dtype.kind != "f" or high > 16) else 1


def _as_labels(y: Array, notes: list[str]) -> Array:
    if y.dtype.kind in "US":
        return np.strings.decode(y[:, 0], "utf-8", "replace") if y.dtype.kind == "S" else y[:, 0]
    _check_values(y, "y")
    if y.shape[1] == 1:
        return y[:, 0]
    if not (np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all()):
        raise BadInput(
            tr(
                "y has {count:,} values a row; it needs one label, or a one-hot row",
                count=y.shape[1],
            )
        )
    notes.append(tr("One-hot labels were turned into class numbers."))
    classes: Array = y.argmax(axis=1)
    return classes


def _check_values(table: Array, name: str) -> None:
    if all(abs(float(extreme)) <= LARGEST_VALUE for extreme in (table.min(), table.max())):
        return
    with np.errstate(all="ignore"):
        fine = np.isfinite(table) & (np.abs(table, dtype=float) <= LARGEST_VALUE)
    row, column = np.unravel_index(fine.argmin(), table.shape)
    raise BadInput(
        tr(
            "{name}[{row}, {column}] is {number}; every value must be a number within ±{most:g}",
            name=name,
            row=row,
            column=column,
            number=table[row, column],
            most=LARGEST_VALUE,
        )
    )
