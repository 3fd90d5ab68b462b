"""Finds the table in a CSV or TSV file: its separator, its header and where its rows begin."""

import csv
import gzip
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ravine.core.errors import BadInput
from ravine.core.network.cells import MISSING, is_number
from ravine.core.network.samples import LARGEST_TEXT, MOST_FEATURES, MOST_ROWS

MOST_LINES = 5 * MOST_ROWS  # with the empty ones
LONGEST_LINE = 10_000_000  # characters
MOST_CELLS = 2 * MOST_FEATURES  # in a row, with those that are empty or ignored
HEAD = 200  # rows that show how the table is laid out,
HEAD_CELLS = 600_000  # or fewer, once they hold this many cells
BLOCK = 200_000  # characters that are read at a time


@dataclass(frozen=True)
class Line:
    number: int  # as a spreadsheet shows it
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


@dataclass(frozen=True)
class Block:
    """Some rows in a run."""

    first: int  # the number of the first
    plain: list[str]  # each row's text; none if a quote makes it more than cells between separators
    lines: Iterable[Line]  # the rows that hold anything, parsed on demand
    done: float  # the share of the file that has been read


@dataclass(frozen=True)
class Sheet:
    separator: str
    headings: list[str]  # empty where a column has none
    head: list[Line]  # the first rows of data
    blocks: Iterator[Block]  # all the rows of data
    most_rows: int  # there are no more than this
    count_rows: Callable[[], int]  # exactly, in a pass of its own
    notes: list[str]


def open_sheet(path: Path, label: str) -> Sheet:
    import chardet

    content = _content(path)
    most = max(content.count(b"\n"), content.count(b"\r")) + 1
    if most > MOST_LINES + 1:
        raise BadInput(f"it has {most - 1:,} lines, and Ravine reads at most {MOST_ROWS:,} rows")
    encoding = chardet.detect(content, max_bytes=LARGEST_TEXT)["encoding"]
    if encoding is None:
        raise BadInput("it is not text; save it from your spreadsheet as CSV")
    separator = _separator(io.TextIOWrapper(io.BytesIO(content), encoding).read(200_000))
    blocks = _blocks(content, encoding, separator)
    early = _first_lines(blocks)
    head = early[:HEAD]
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
    above = start + bool(headings)
    blocks = itertools.chain([Block(first.number, [], early[above:], 0.0)], blocks)

    def count_rows() -> int:
        return sum(_count(b, separator) for b in _blocks(content, encoding, separator)) - above

    return Sheet(separator, headings, head, blocks, most, count_rows, notes)


def _content(path: Path) -> bytes:
    if path.stat().st_size <= LARGEST_TEXT:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            content = file.read(LARGEST_TEXT + 1)
        if len(content) <= LARGEST_TEXT:
            return content
    raise BadInput(f"it holds over {LARGEST_TEXT // 10**6} MB of text; save it as .npz")


def _blocks(content: bytes, encoding: str, separator: str) -> Iterator[Block]:
    source = io.BytesIO(content)
    stream, number = io.TextIOWrapper(source, encoding), 1
    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    next_line = partial(stream.readline, LONGEST_LINE + 1)
    while text := stream.read(BLOCK):
        text += next_line()
        plain = text.removesuffix("\n").split("\n")
        if len(plain[-1]) > LONGEST_LINE:
            raise BadInput(f"a line can have at most {LONGEST_LINE:,} characters; save it as .npz")
        done = source.tell() / len(content)
        if '"' in text:  # a quoted cell can hold line ends, and go on past this block
            reader, rows = parse(itertools.chain(io.StringIO(text), iter(next_line, ""))), []
            while reader.line_num < len(plain):
                rows.append(next(reader))
            yield Block(number, [], _lines(rows, number), done)
            number += len(rows)
        else:
            yield Block(number, plain, _lines(parse(plain), number), done)
            number += len(plain)


def _lines(rows: Iterable[list[str]], first: int) -> Iterator[Line]:
    for number, cells in enumerate(rows, first):
        if len(cells) > MOST_CELLS:
            most = f"Ravine reads at most {MOST_FEATURES:,} features"
            raise BadInput(f"row {number:,} has {len(cells):,} cells, and {most}")
        if any(map(str.strip, cells)):
            yield Line(number, cells)


def _first_lines(blocks: Iterator[Block]) -> list[Line]:
    lines: list[Line] = []
    for block in blocks:
        lines += block.lines
        if len(lines) >= HEAD or sum(len(line.cells) for line in lines) > HEAD_CELLS:
            break
    return lines


def _count(block: Block, separator: str) -> int:
    empty = f"{separator} \t"
    rows = [text for text in block.plain if text.strip(empty)] if block.plain else list(block.lines)
    return len(rows)


def _separator(text: str) -> str:
    import clevercsv

    if named := re.match(r'"?sep=([,;|\t ])', text):  # Excel's own hint
        return named[1]
    lines = [line for line in text.splitlines() if line.strip()][:40]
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
