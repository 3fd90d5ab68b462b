"""Data that is given as arrays in Python.

It is written to a temporary file that is named after its content. So it is read, cached and passed
to workers like any other file. A scene that is saved gets a copy of that file beside it.
"""

import re
import secrets
import shutil
import tempfile
from collections.abc import Callable
from functools import cache, partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from ravine.core.base.errors import BadInput, explain, quoted, under, unknown
from ravine.core.base.files import replacing, sha256
from ravine.core.base.language import tr
from ravine.core.elementwise import Array

FILE_NAME = re.compile(r"arrays-[0-9a-f]{12}\.(npz|csv)")


def is_given(path: str) -> bool:
    return FILE_NAME.fullmatch(Path(path).name) is not None


def copy_beside(path: str, scene_file: Path) -> str:
    """The path of a copy beside the scene, if `path` holds given arrays. Otherwise `path`."""
    if not is_given(path):
        return path
    copy = scene_file.absolute().with_name(Path(path).name)
    if not copy.exists():
        if not Path(path).exists():
            return path
        with replacing(copy) as draft:
            shutil.copyfile(path, draft)
    return str(copy)


def temporary_copy(path: str) -> str:
    """The path of a copy that lasts until Python ends, so that `path` can be deleted."""
    return _store(Path(path).suffix, partial(shutil.copyfile, path))


def stored(x: Any, y: Any, test_x: Any, test_y: Any) -> dict[str, str]:
    """Write the arrays, and return the keys of a Data that reads them.

    If x is a DataFrame, y may be the name of one of its columns.
    """
    from ravine.core.network.data.arrays import NAMES, from_arrays

    if isinstance(y, str | Integral) and y != "" and _is_frame(x):  # columns may be numbered
        if y not in x.columns:
            with under("y"):
                raise unknown("column", str(y), map(str, x.columns))
        if test_y is None and _is_frame(test_x) and y in test_x.columns:
            test_x, test_y = test_x.drop(columns=y), test_x[y]
        x, y = x.drop(columns=y), x[y]
    if x is None or y is None or isinstance(y, str) or (test_x is None) != (test_y is None):
        raise BadInput(tr("Give both x and y as arrays, and both or neither of test_x and test_y."))
    if _is_frame(x) and _is_frame(test_x):
        if set(test_x.columns) != set(x.columns):
            raise BadInput(tr("It must have the same columns as x."), "test_x")
        test_x = test_x[x.columns]
    if _is_frame(x) and not all(_is_plain(rows) for rows in (x, test_x) if _is_frame(rows)):
        return _stored_as_table(x, y, test_x, test_y)
    given = {"x": x, "y": y} | ({} if test_x is None else {"test_x": test_x, "test_y": test_y})
    arrays = {key: _as_array(key, value) for key, value in given.items()}
    from_arrays(arrays["x"], arrays["y"], [])  # a mistake shows where it was made
    if test_x is not None:
        _check_test(**arrays)
        if len(arrays["test_x"]) > 1:
            with under("test_x"):
                from_arrays(arrays["test_x"], arrays["test_y"], [])
    if _is_frame(x):
        arrays[NAMES] = np.array([str(name) for name in x.columns])
    source = _store(".npz", lambda file: np.savez(file, allow_pickle=False, **arrays))
    return {"source": source, "label": "", "test_source": ""}


def _check_test(x: Array, y: Array, test_x: Array, test_y: Array) -> None:
    shapes = (len(test_x), *x.shape[1:]), (len(test_x), *y.shape[1:])
    for key, array, shape in zip(("test_x", "test_y"), (test_x, test_y), shapes, strict=True):
        if array.shape != shape:
            problem = tr("Its shape must be {wanted}, not {own}.", wanted=shape, own=array.shape)
            raise BadInput(problem, key)
    if (y.dtype.kind in "US") != (test_y.dtype.kind in "US"):
        raise BadInput(tr("y and test_y must both be numbers, or both be text."), "test_y")


def _is_frame(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "to_csv")


def _is_plain(frame: Any) -> bool:
    """Whether it has only numbers, and no gaps."""
    return all(dtype.kind in "biuf" for dtype in frame.dtypes) and not frame.isna().any(axis=None)


def _stored_as_table(x: Any, y: Any, test_x: Any, test_y: Any) -> dict[str, str]:
    """The reader of tables encodes the categories and fills the gaps."""
    label = str(getattr(y, "name", None) or "label")
    while label in x.columns:
        label += "_"

    def store(key: str, rows: Any, given: Any) -> str:
        labels = np.asarray(given, object).reshape(-1)
        if not _is_frame(rows) or len(labels) != len(rows):
            raise BadInput(tr("It must be a DataFrame with one row for each label."), key)
        return _store(".csv", partial(rows.assign(**{label: labels}).to_csv, index=False))

    test_source = "" if test_x is None else store("test_x", test_x, test_y)
    return {"source": store("x", x, y), "label": label, "test_source": test_source}


def _as_array(key: str, value: Any) -> Array:
    try:
        value = value.toarray() if hasattr(value, "toarray") else value  # a sparse matrix
        array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
        if array.dtype.hasobject:  # as pandas gives text, and columns of different types
            is_text = all(isinstance(cell, str) for cell in array.flat)
            array = array.astype(str if is_text else float)
    except (TypeError, ValueError) as error:
        problem = tr(
            "It must be an array of only numbers or only text, with no gaps. {error}",
            error=explain(error),
        )
        raise BadInput(problem, key) from None
    if array.ndim == 0 or array.dtype.kind not in "biufUS":
        problem = tr("It must be an array of numbers or text, not {value}.", value=quoted(value))
        raise BadInput(problem, key)
    return array


def _store(suffix: str, write: Callable[[Path], object]) -> str:
    draft = Path(_folder().name, secrets.token_hex(8) + suffix)
    write(draft)
    file = draft.with_name(f"arrays-{sha256(draft)[:12]}{suffix}")
    if file.exists():  # it keeps its time, so results that were computed from it stay valid
        draft.unlink()
    else:
        draft.replace(file)
    return str(file)


@cache
def _folder() -> tempfile.TemporaryDirectory[str]:
    """Only this user can read it, and it is removed when Python ends."""
    return tempfile.TemporaryDirectory(prefix="ravine-", ignore_cleanup_errors=True)
