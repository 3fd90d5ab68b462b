"""Reads what a Data section points to, and notices when a file has changed."""

import math
import os
import tokenize
import traceback
import zipfile
import zlib
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from ravine.core.base.cache import Cache
from ravine.core.base.cost import Cost
from ravine.core.base.errors import BadInput, did_you_mean, not_a_file
from ravine.core.base.files import version
from ravine.core.base.language import (
    as_sentence,
    chosen_language,
    listed,
    sentences,
    tr,
    translatable,
)
from ravine.core.base.progress import Report, silent, stoppable_with_progress, subtask
from ravine.core.network.data import READING_KEYS, Data, labels_beside
from ravine.core.network.data.arrays import from_arrays
from ravine.core.network.data.built_in import BUILT_IN, POINTS
from ravine.core.network.data.features import MAX_CATEGORIES
from ravine.core.network.data.given import is_given
from ravine.core.network.data.idx import idx_shape, read_idx
from ravine.core.network.data.npz import npz_shape, read_npz
from ravine.core.network.data.samples import MAX_ROWS, MAX_VALUES, Samples, with_test_rows
from ravine.core.network.data.spellings import with_usual_spellings
from ravine.core.network.data.table_size import TableSize, table_size
from ravine.core.network.data.tables import read_table

# What the libraries raise on a file that is cut short or is not what its name says.
READ_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    SyntaxError,
    tokenize.TokenError,
    zipfile.BadZipFile,
    zlib.error,
)

FOLDER_ADVICE = translatable(
    "To use images, resize them to one size, stack them in an array x with their "
    'classes in y, and save both in one file with np.savez("images.npz", x=x, y=y).'
)

_samples = Cache[Samples](1)
_table_sizes = Cache[TableSize](8)


def fingerprint(data: Data) -> Hashable:
    """A key that changes whenever `read` would give a different result."""
    if data.kind == "built-in":
        return data.source
    keys = ("source", "label", "target", "test_source", *READING_KEYS)
    return *(getattr(data, key) for key in keys), tuple(map(version, data.files()))


def dataset_key(data: Data) -> Hashable:
    """A key that changes whenever the split and preprocessed numbers would."""
    return data.cache_key(), fingerprint(data)


def reading_key(data: Data) -> Hashable:
    """The key of what is kept from reading. Its notes are in the user's language."""
    return fingerprint(data), chosen_language()


def read(data: Data, report: Report = silent) -> Samples:
    return _samples.get(reading_key(data), lambda: _read_stoppably(data, report))


def reading_cost(data: Data) -> Cost:
    """What `read` will take."""
    if _samples.peek(reading_key(data)):
        return Cost()
    rows, features = estimated_shape(data)
    if data.kind != "table":
        return Cost(5e-9 * rows * features)
    texts = _table_size(data).texts
    return Cost(6e-8 * rows * features + 1e-6 * rows + 5e-6 * texts, 200 * texts)


def estimated_shape(data: Data) -> tuple[int, int]:
    """About how many rows and features there are. It reads no more than the start of a file."""
    if data.kind == "built-in":
        return (5000, 784) if data.source == "mnist" else (POINTS, 2)
    if samples := _samples.peek(reading_key(data)):
        extra = sum(min(len(names), MAX_CATEGORIES) - 1 for names in samples.categories.values())
        return len(samples.x), len(samples.features) + extra
    if data.kind == "table":
        return _table_size(data)[:2]
    if not not_a_file(path := Path(data.source)):
        with suppress(*READ_ERRORS):
            rows, *others = npz_shape(path) if data.kind == "npz" else idx_shape(path)
            return rows, math.prod(others)
    return 2, 1  # reading will refuse it at once


def _table_size(data: Data) -> TableSize:
    if not not_a_file(Path(data.source)):
        with suppress(*READ_ERRORS):
            rows, features, texts = _table_sizes.get(fingerprint(data), partial(table_size, data))
            most = min(MAX_ROWS, MAX_VALUES // features)  # a larger table is refused
            return TableSize(max(2, min(rows, most)), features, texts * (rows < 2 * MAX_ROWS))
    return TableSize(2, 1)


def _read_stoppably(data: Data, report: Report) -> Samples:
    """Read on a thread of its own, so that no step of the reading can delay a cancellation."""
    try:
        return stoppable_with_progress(partial(_read, data), report)
    except BadInput as error:
        traceback.clear_frames(error.__traceback__)  # or they keep the file's content in memory
        raise


def _read(data: Data, report: Report) -> Samples:
    if data.kind == "built-in":
        samples = BUILT_IN[data.source]()
    elif data.test_source:
        samples = _read_file(data, "source", subtask(report, 0, 2))
        other = data.edit(source=data.test_source, label=data.label * (data.kind == "table"))
        if other.kind != data.kind:
            raise BadInput(
                tr("must be a file of the same kind as {name}", name=data.name), "test_source"
            )
        test = _read_file(other, "test_source", subtask(report, 1, 2), samples)
        with _reading(Path(other.source), "test_source"):
            samples = with_test_rows(samples, test)
    else:
        samples = _read_file(data, "source", report)
    if data.kind == "table":
        samples = with_usual_spellings(samples, data.target)
    samples.x.flags.writeable = samples.labels.flags.writeable = False
    return samples


def _read_file(data: Data, key: str, report: Report, like: Samples | None = None) -> Samples:
    path = Path(data.source)
    with _reading(path, key):
        if data.kind == "table":
            return read_table(data, report, like)
        if data.kind == "npz":
            return read_npz(path)
        x = read_idx(path, report)
        if x.ndim == 1:
            raise BadInput(tr("it holds labels; open the file of images instead"))
    labels = Path(data.label) if data.label else labels_beside(path)
    if labels == path or not (data.label or version(labels)):
        if like:
            raise BadInput(
                tr("{name} needs an IDX label file beside it, named as in MNIST", name=path.name),
                key,
            )
        raise BadInput(
            tr("{name} holds no labels; choose its IDX label file", name=path.name), "label"
        )
    with _reading(labels, key if like else "label"):
        y = read_idx(labels)
    with _reading(path, key):
        return from_arrays(x, y, [tr("The labels are from {name}.", name=labels.name)])


@contextmanager
def _reading(path: Path, key: str) -> Iterator[None]:
    """Makes every failure inside a BadInput that names the file."""
    if problem := not_a_file(path):
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on a name that is too long)
            problem = sentences(tr("{name} is a folder.", name=path.name), tr(FOLDER_ADVICE))
        elif is_given(str(path)):
            problem = tr(
                "This data was given as arrays in Python, and its file {name} is not here. "
                'In Python, render(scene, "scene.toml") writes both the scene and that file.',
                name=path.name,
            )
        elif key == "source" and not path.suffix and version(path) is None:
            problem = sentences(
                as_sentence(problem),
                did_you_mean(path.name, BUILT_IN),
                tr("The built-in sets: {names}.", names=listed(BUILT_IN)),
            )
        raise BadInput(problem, key)
    try:
        yield
    except BadInput as error:
        error.problem, error.key = f"{path.name}: {error.problem}", error.key or key
        raise
    except READ_ERRORS as error:
        reason = getattr(error, "strerror", None) or error
        raise BadInput(
            tr("{name} is damaged or cannot be read: {reason}", name=path.name, reason=reason), key
        ) from None
