"""Finds the table in a CSV or TSV file: its separator, its header and where its rows begin."""

import csv
import gzip
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ravine.core.errors import BadInput
from ravine.core.network.cells import MISSING, is_number

LARGEST_FILE = 500_000_000  # bytes of text
HEAD = 200  # rows that show how the table is laid out
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Line:
    number: int  # as a spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


@dataclass(frozen=True)
class Sheet:
    headings: list[str]  # empty where a column has none
    head: list[Line]  # the first rows of data
    rows: Iterator[Line]  # all the rows of data
    lines: int  # about how many there are
    notes: list[str]


def open_sheet(path: Path, label: str) -> Sheet:
    text = _text(path)
    lines = _lines(text)
    head = list(itertools.islice(lines, HEAD))
    if not head:
        raise BadInput("it is empty")
    start = _first_of_table(head)
    notes = [f"The text above row {head[start].number} was taken for a title."] * (start > 0)
    first, below = head[start], head[start + 1 :]
    if _is_header(first, below, label):
        headings, head = [" ".join(cell.split()) for cell in first.cells], below
    else:
        headings, head = [], head[start:]
        notes.append(f"Row {first.number} was read as data, not as a header.")
    count = max(text.count("\n"), text.count("\r"), 1)
    return Sheet(headings, head, itertools.chain(head, lines), count, notes)


def _text(path: Path) -> str:
    import chardet

    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
    if len(content) > LARGEST_FILE:
        raise BadInput(f"it holds over {LARGEST_FILE // 10**6} MB of text; save it as .npz")
    encoding = chardet.detect(content, max_bytes=LARGEST_FILE)["encoding"]
    if encoding is None:
        raise BadInput("it is not text; save it from your spreadsheet as CSV")
    return content.decode(encoding)


def _lines(text: str) -> Iterator[Line]:
    """The rows that hold anything."""
    source = (match[0] for match in LINE.finditer(text))
    reader = csv.reader(source, delimiter=_separator(text), skipinitialspace=True)
    for number, cells in enumerate(reader, 1):
        if any(map(str.strip, cells)):
            yield Line(number, cells)


def _separator(text: str) -> str:
    import clevercsv

    if named := re.match(r'"?sep=([,;|\t ])', text):  # Excel's own hint
        return named[1]
    lines = [line for line in text[:200_000].splitlines() if line.strip()][:40]
    sample = "\n".join(line if len(line) < 1000 else line[:500].replace('"', "") for line in lines)
    # Spaces also stand inside labels and after commas, so they count only where nothing else does.
    common = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in lines) > len(lines)]
    if len(common) < 2:
        return common[0] if common else " "
    dialect = clevercsv.Detector().detect(sample, delimiters=common)
    # Where both fit, the commas are decimal commas.
    return str(dialect.delimiter) if dialect and dialect.delimiter else common[-1]


def _first_of_table(head: list[Line]) -> int:
    """The index of the header or the first row of data, after any title."""
    usual = Counter(len(line.filled) for line in reversed(head)).most_common(1)[0][0]
    for index, line in enumerate(head[:-1]):
        below = head[index + 1]
        numbers = sum(map(is_number, line.filled[:50]))
        if line.filled[0].startswith("#") and not any(map(is_number, below.filled[:50])):
            continue  # a comment; one straight above the numbers is np.savetxt's header
        if (numbers and numbers == len(line.filled[:50])) or _lacks_features(line, below):
            return index
        if len(line.filled) >= usual or (
            len(line.filled) > 1
            and len(below.filled) >= usual
            and any(map(is_number, below.filled[:50]))
        ):
            return index
    return len(head) - 1


def _lacks_features(line: Line, below: Line) -> bool:
    """Whether it is a row of data that has its label and nothing else."""
    *features, label = (cell.strip().casefold() for cell in line.cells)
    same_width = len(line.cells) == len(below.cells) > 2
    return same_width and bool(label) and all(cell in MISSING for cell in features)


def _is_header(first: Line, below: list[Line], label: str) -> bool:
    """A row of data with a bad cell must not pass for a header, or it would be lost unseen."""
    numbers = [cell.strip() for cell in first.filled if is_number(cell)]
    if not below:
        return not numbers
    if not numbers:
        return not _lacks_features(first, below[0])
    words = {cell.strip().casefold() for cell in first.filled} - set(numbers)
    if label.strip().casefold() in words:
        return True
    over_numbers = [
        cell
        for cell, under in zip(first.cells, below[0].cells, strict=False)
        if cell.strip() and is_number(under) and not is_number(cell)
    ]
    if len(over_numbers) > len(numbers):
        return True
    # Columns may be named 0, 1, 2 (pandas), or by year or wavelength: whole, in even steps.
    if not all(number.isascii() and number.isdigit() and len(number) < 10 for number in numbers):
        return False
    steps = {int(b) - int(a) for a, b in itertools.pairwise(numbers)}
    fractions = any(re.search(r"\d[.,]\d", cell) for cell in below[0].cells)
    repeated = any(cell.strip().casefold() in words for line in below for cell in line.cells)
    even = len(steps) == 1 and min(steps) > 0
    return (
        even
        and not repeated
        and (len(numbers) > 5 or (fractions and (numbers[0] == "0" or bool(words))))
    )
