"""Reads .npz files."""

import math
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ravine.core.base.errors import BadInput, quoted
from ravine.core.base.language import tr, tr_as
from ravine.core.elementwise import Array
from ravine.core.network.data.arrays import NAMES, check_pairs, from_arrays, size_error
from ravine.core.network.data.samples import LARGEST_TEXT, Samples, check_size

WIDEST_ITEM = 1024  # bytes in one value; only text labels come near it
TRAIN_NAMES = (("x_train", "y_train"), ("train_x", "train_y"), ("x", "y"))
TEST_NAMES = (("x_test", "y_test"), ("test_x", "test_y"))


def read_npz(path: Path) -> Samples:
    with zipfile.ZipFile(path) as archive:
        xs, ys = _members(archive)
        for pair in zip(xs, ys, strict=True):
            check_pairs(*(_header(archive, name)[0][0] for name in pair))
        check_pairs(_shape(archive, xs)[0], _shape(archive, ys)[0])
        test_rows = sum(_header(archive, name)[0][0] for name in xs[1:])
        x, y = _joined(archive, xs), _joined(archive, ys)
        names = _feature_names(archive, x)
    if test_rows == len(x):
        raise BadInput(tr("{name} has no rows", name=xs[0]))
    samples = from_arrays(x, y, [])
    return replace(samples, test_rows=test_rows, features=names or samples.features)


def _feature_names(archive: zipfile.ZipFile, x: Array) -> tuple[str, ...]:
    """Empty unless the file has a different name for each column."""
    with suppress(KeyError, BadInput):
        shape, dtype = _header(archive, member := f"{NAMES}.npy")
        if dtype.kind == "U" and shape == x.shape[1:] and x.ndim == 2:
            names = tuple(_joined(archive, [member]).tolist())
            return names if len(set(names)) == len(names) else ()
    return ()


def npz_shape(path: Path) -> tuple[int, ...]:
    """The shape of its features, from the headers alone."""
    with zipfile.ZipFile(path) as archive:
        return _shape(archive, _members(archive)[0])


def _members(archive: zipfile.ZipFile) -> tuple[list[str], list[str]]:
    """The names of the features and of the labels: the training arrays, then any test arrays."""
    members = {name.lower().removesuffix(".npy"): name for name in archive.namelist()}
    train, test = (
        [[members[x], members[y]] for x, y in pairs if x in members and y in members][:1]
        for pairs in (TRAIN_NAMES, TEST_NAMES)
    )
    if not train:
        held = quoted(", ".join(members)) if members else tr_as("no arrays", "none")
        raise BadInput(
            tr(
                "it needs arrays named x and y, as np.savez(x=x, y=y) writes; it has {held}",
                held=held,
            )
        )
    return [x for x, _ in train + test], [y for _, y in train + test]


def _shape(archive: zipfile.ZipFile, names: list[str]) -> tuple[int, ...]:
    """Sizes are checked by the headers, since a small archive can unpack to any size."""
    shapes, dtypes = zip(*(_header(archive, name) for name in names), strict=True)
    if len({shape[1:] for shape in shapes}) > 1:
        raise BadInput(tr("its training and test arrays differ in shape"))
    rows: int = sum(shape[0] for shape in shapes)
    check_size((rows, *shapes[0][1:]))
    if rows * max(dtype.itemsize for dtype in dtypes) > LARGEST_TEXT:
        raise BadInput(
            tr("{name} holds over {most} MB of text", name=names[0], most=LARGEST_TEXT // 10**6)
        )
    return rows, *shapes[0][1:]


def _header(archive: zipfile.ZipFile, name: str) -> tuple[tuple[int, ...], np.dtype[np.generic]]:
    npy = np.lib.format
    with archive.open(name) as file:
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        held = archive.getinfo(name).file_size - file.tell()
    if dtype.kind not in "biufUS" or dtype.itemsize > (WIDEST_ITEM if dtype.kind in "US" else 8):
        if dtype.hasobject:
            raise BadInput(
                tr(
                    "{name} holds Python objects, which could run code; "
                    "save it as plain numbers or text",
                    name=name,
                )
            )
        raise BadInput(
            tr(
                "{name} holds {dtype} values; save it as plain numbers or text",
                name=name,
                dtype=dtype,
            )
        )
    if dtype.kind in "US" and len(shape) > 1 and math.prod(shape[1:]) > 1:
        raise BadInput(tr("{name} holds a table of text, not numbers", name=name))
    if held < (promised := math.prod(shape) * dtype.itemsize):
        raise size_error(tr("the header of {name}", name=name), promised, held)
    return shape or (1,), dtype


def _joined(archive: zipfile.ZipFile, names: list[str]) -> Array:
    arrays: list[Array] = []
    for name in names:
        with archive.open(name) as file:
            arrays.append(np.lib.format.read_array(file))
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
