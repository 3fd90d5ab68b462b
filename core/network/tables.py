"""Reads the features and labels of a CSV or TSV file. No cell is dropped or made up."""

import contextlib
import itertools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from pathlib import Path

import numpy as np

from ravine.core.cache import Cache
from ravine.core.elementwise import Array
from ravine.core.errors import BadInput, nearest, quoted
from ravine.core.files import version
from ravine.core.network.cells import MISSING, BadCell, decimal_mark, is_number, read_cell
from ravine.core.network.data import Data
from ravine.core.network.samples import (
    LARGEST_VALUE,
    MOST_CLASSES,
    MOST_ROWS,
    MOST_VALUES,
    Samples,
    check_classes,
    check_size,
)
from ravine.core.network.sheet import Block, Line, Sheet, open_sheet
from ravine.core.progress import Report

LONGEST_LABEL = 200

Rows = tuple[Array, list[str], Sequence[int]]  # features, labels, and the rows' numbers

_columns = Cache[tuple[str, ...]](8)


@dataclass
class Columns:
    names: dict[int, str]  # by place in a row
    label: int
    features: list[int]
    blank: list[int]  # the places that hold no column
    width: int
    mark: str | None = None  # the decimal mark, once a cell has shown it
    guessed: bool = False  # cells such as 1.250 were read before any had

    def fault(self, line: int, place: int, problem: object) -> BadInput:
        return BadInput(f"row {line:,}, column {quoted(self.names[place])} {problem}")

    @cached_property
    def record(self) -> np.dtype[np.void]:
        """A row for loadtxt: runs of features, and every other cell as text under its place."""
        features, fields = set(self.features), list[tuple[str, type, tuple[int, ...]]]()
        for numeric, run in itertools.groupby(range(self.width), features.__contains__):
            places = list(run)
            if numeric:
                fields.append((f"from {places[0]}", float, (len(places),)))
            else:
                fields += [(str(place), object, ()) for place in places]
        return np.dtype(fields)


def read_table(data: Data, report: Report) -> Samples:
    sheet = open_sheet(Path(data.source), data.label)
    names = _names(sheet)
    _columns.get((data.source, version(Path(data.source))), lambda: tuple(names.values()))
    return _read(sheet, _choose(sheet, names, data), data, report)


def known_columns(data: Data) -> tuple[str, ...]:
    """The columns of a table that has been read, even if it was then refused. It reads nothing."""
    return _columns.peek((data.source, version(Path(data.source)))) or ()


def _read(sheet: Sheet, columns: Columns, data: Data, report: Report) -> Samples:
    blocks: list[Array] = []
    labels: list[str] = []
    first_seen: dict[str, int] = {}
    check_size((2, len(columns.features)))
    if sheet.most_rows > min(MOST_ROWS, MOST_VALUES // len(columns.features)):
        check_size((sheet.count_rows(), len(columns.features)))
    for block in sheet.blocks:
        report(block.done)
        values, cells, numbers = _at_once(block, columns, sheet) or _by_row(block, columns, sheet)
        if cells:
            blocks.append(_compact(values))
        known = len(first_seen)
        for label, number in zip(map(str.strip, cells), numbers, strict=True):
            labels.append(label)
            first_seen.setdefault(label, number)
        if known <= 5 * MOST_CLASSES < len(first_seen) and data.target != "numbers":
            words = {label.casefold() for label in first_seen if not is_number(label)}
            check_classes(len(words), so_far=True)  # a column of names need not be read to its end
        check_size((max(2, len(labels)), len(columns.features)))
    check_size((len(labels), len(columns.features)))
    x, y = np.concatenate(blocks), _labels(labels, first_seen, columns, data, sheet.notes)
    if columns.guessed:
        sheet.notes.append("A number such as 1.250 was read as one and a quarter.")
    features = tuple(columns.names[place] for place in columns.features)
    shape = _image_shape(features, x)
    if shape:
        sheet.notes.append("The columns were taken for pixels, and divided by 255.")
    label = columns.names[columns.label]
    return Samples(x, y, features, shape, 255 if shape else 1, label, tuple(sheet.notes))


def _names(sheet: Sheet) -> dict[int, str]:
    """The columns that hold anything, each under a name of its own."""
    headings = dict(enumerate(sheet.headings))
    filled = Counter(i for line in sheet.head for i, cell in enumerate(line.cells) if cell.strip())
    places = {place for place, heading in headings.items() if heading}
    places |= {place for place, count in filled.items() if 2 * count >= len(sheet.head)}
    if headings and max(places) >= len(headings):
        raise BadInput(
            f"its header has {len(headings):,} columns and its rows have {max(places) + 1:,}; "
            "a cell that holds the separator needs quotes"
        )
    names, seen = {}, Counter[str]()
    for number, place in enumerate(sorted(places), 1):
        name = headings.get(place, "").removeprefix("# ") or f"column {number}"
        seen[name] += 1
        names[place] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return names


def _choose(sheet: Sheet, names: dict[int, str], data: Data) -> Columns:
    ignored = {_place(name, names, "ignore") for name in data.ignore.split(",") if name.strip()}
    first = min(names, default=0)
    if sheet.headings and not sheet.headings[first] and len(names) > 2:
        ignored.add(first)  # as pandas and R write their row names
        sheet.notes.append("The first column has no heading, and was left out as row names.")
    used = [place for place in names if place not in ignored]
    if len(used) < 2:
        raise BadInput("it needs at least two columns, a feature and a label")
    label = _place(data.label, names, "label") if data.label.strip() else used[-1]
    width = max(names) + 1
    blank = [place for place in range(width) if place not in names]
    return Columns(names, label, [place for place in used if place != label], blank, width)


def _place(name: str, names: dict[int, str], key: str) -> int:
    wanted = " ".join(name.split())
    for spell in (str, str.casefold):
        for place, known in names.items():
            if spell(known) == spell(wanted):
                return place
    guess = nearest(wanted, names.values())
    hint = f" Did you mean {quoted(guess)}?" if guess else ""
    listed = ", ".join(list(names.values())[:12]) + ", …" * (len(names) > 12)
    raise BadInput(f"it has no column {quoted(wanted)}.{hint} Its columns: {listed}.", key)


def _at_once(block: Block, columns: Columns, sheet: Sheet) -> Rows | None:
    """A block of full rows of plain numbers, by numpy's parser. None for any other."""
    text = "\n".join(["", *block.plain])
    pointed = columns.mark == "." or (columns.mark is None and "." not in text)
    padded = sheet.separator == " " and ("  " in text or "\n " in text)
    if not text.strip() or not pointed or padded or columns.blank:
        return None
    try:
        rows = np.loadtxt(block.plain, columns.record, None, sheet.separator, ndmin=1)
    except ValueError:
        return None
    values = np.hstack([rows[name] for name in rows.dtype.names or () if name.startswith("from")])
    if len(rows) < len(block.plain) or not abs(values).max() <= LARGEST_VALUE:
        return None
    return values, rows[str(columns.label)].tolist(), range(block.first, block.first + len(rows))


def _by_row(block: Block, columns: Columns, sheet: Sheet) -> Rows:
    lines = list(block.lines)
    for line in lines:
        _fit(line, columns)
    values = _numbers(lines, columns, sheet)
    return values, [line.cells[columns.label] for line in lines], [line.number for line in lines]


def _fit(line: Line, columns: Columns) -> None:
    """Pad a short row, whose missing cells are then named, and refuse a cell in no column."""
    line.cells.extend([""] * (columns.width - len(line.cells)))
    for place in (*columns.blank, *range(columns.width, len(line.cells))):
        if line.cells[place].strip():
            cell = quoted(line.cells[place])
            raise BadInput(f"row {line.number:,} has {cell} in cell {place + 1}, outside the table")


def _numbers(lines: list[Line], columns: Columns, sheet: Sheet) -> Array:
    pick = itemgetter(*columns.features, columns.features[0])  # always a tuple
    rows = [pick(line.cells)[:-1] for line in lines]
    text = "\n".join(map("\n".join, rows))
    if columns.mark is None and ("." in text or "," in text):
        columns.mark = decimal_mark(itertools.chain.from_iterable(line.cells for line in lines))
        columns.guessed = columns.mark is None
    pointed = columns.mark == "," and "." not in text
    if "_" not in text and (columns.mark != "," or pointed):  # Python would read 1_0 as ten
        with contextlib.suppress(ValueError):
            cells = (text.replace(",", ".") if pointed else text).split("\n")
            values = np.array(cells, float).reshape(len(rows), len(columns.features))
            if abs(values).max() <= LARGEST_VALUE:
                return values
    return np.array(
        [[_number(line, i, columns, sheet) for i in columns.features] for line in lines]
    )


def _number(line: Line, place: int, columns: Columns, sheet: Sheet) -> float:
    try:
        return read_cell(line.cells[place], columns.mark)
    except BadCell as problem:
        column = (other.cells[place] for other in sheet.head if place < len(other.cells))
        advice = ". If that column is the label, choose it as 'label'; if not, list it in 'ignore'"
        hint = "" if any(map(is_number, column)) else advice
        raise columns.fault(line.number, place, f"{problem}{hint}") from None


def _compact(values: Array) -> Array:
    """Pixels in bytes take an eighth of the room."""
    if values.min() >= 0 and values.max() <= 255 and (values.astype(np.uint8) == values).all():
        return values.astype(np.uint8)
    return values


def _labels(
    labels: list[str], first_seen: dict[str, int], columns: Columns, data: Data, notes: list[str]
) -> Array:
    for label, line in first_seen.items():
        if label.casefold() in MISSING and not (label and data.target == "classes"):
            problem = f"holds {quoted(label)}, a missing value" if label else "is empty"
            raise columns.fault(line, columns.label, problem)
        if len(label) > LONGEST_LABEL:
            raise columns.fault(line, columns.label, f"is over {LONGEST_LABEL} characters long")
    numeric = {label for label in first_seen if re.search(r"\d", label) and is_number(label)}
    counts = Counter(label for label in labels)  # a generator lets the window's thread run
    mostly = sum(counts[label] for label in numeric) > 0.75 * len(labels)
    codes = any(re.fullmatch(r"0\d+", label) for label in numeric)  # such as 007
    text = not mostly or codes or (data.target == "classes" and len(numeric) < len(first_seen))
    if text and data.target != "numbers":
        usual = {} if data.target == "classes" else _usual_spellings(counts, notes)
        return np.array([usual.get(label, label) for label in labels], object)
    mark, values = columns.mark or decimal_mark(first_seen), {}
    for label, line in first_seen.items():
        try:
            values[label] = read_cell(label, mark)
        except BadCell as problem:
            hint = ". If it names a class, set 'target' to classes" * (label not in numeric)
            raise columns.fault(line, columns.label, f"{problem}{hint}") from None
    return np.array([values[label] for label in labels])


def _usual_spellings(counts: Counter[str], notes: list[str]) -> dict[str, str]:
    """Setosa and setosa are one class. Short labels, such as Aa and aa, may well be two."""
    usual: dict[str, str] = {}
    changed = {}
    for label, _ in sorted(counts.items(), key=lambda pair: (pair[1], pair[0]))[::-1]:
        word = unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
        if len(word) > 2 and usual.setdefault(word, label) != label:
            changed[label] = usual[word]
    for label, spelling in itertools.islice(changed.items(), 1):
        more = f", and {len(changed) - 1} more likewise" * (len(changed) > 1)
        notes.append(
            f"{quoted(label)} was counted as {quoted(spelling)}{more}; "
            "the target 'classes' keeps them apart."
        )
    return changed


def _image_shape(features: Sequence[str], x: Array) -> tuple[int, int] | None:
    """MNIST's CSV copies name their columns pixel0, pixel1… or 1x1, 1x2…"""
    side = math.isqrt(len(features))
    named = all(re.fullmatch(r"pixel_?\d+|\d+x\d+", name.lower()) for name in features)
    return (side, side) if named and side**2 == len(features) > 9 and x.dtype == np.uint8 else None
