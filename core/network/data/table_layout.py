"""Finds the table in a text: its header, its columns, and any title or footer."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ravine.core.base.errors import BadInput, quoted
from ravine.core.base.language import tr
from ravine.core.network.data import DECIMAL_MARKS, Data
from ravine.core.network.data.cells import depends_on_mark, is_gap, is_number, shown_mark
from ravine.core.network.data.rows import (
    BLOCK,
    Block,
    TextLine,
    cells_of,
    find_separator,
    first_rows,
    split_rows,
)
from ravine.core.network.data.samples import MAX_ROWS
from ravine.core.network.data.table_text import TableText

MAX_LINES = 5 * MAX_ROWS  # with the empty ones
TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class TableLayout:
    text: str
    lines: int
    separator: str  # a space stands for any run of spaces and tabs
    mark: str | None  # the decimal mark, if a cell of the head shows it
    headings: list[str]  # an empty list without a header
    names: dict[int, str]  # of the columns, by their place in a row
    width: int  # the number of cells in a row, with any blank ones
    head: list[TextLine]  # the first rows of data
    notes: list[str]

    @cached_property
    def blank(self) -> list[int]:
        """The places in a row that belong to no column."""
        return [place for place in range(self.width) if place not in self.names]

    def head_cells(self, place: int) -> list[str]:
        return [line.cells[place].strip() for line in self.head if place < len(line.cells)]

    def is_clear(self, place: int) -> bool:
        """Whether a column's numbers can be read before all its cells have been seen."""
        if self.mark or self.separator == ";":
            return bool(self.mark)
        signs = "," if self.separator in ", " else ",."
        cells = self.head_cells(place)
        return not any(depends_on_mark(cell) for sign in signs for cell in cells if sign in cell)

    def cell(self, row_number: int, name: str) -> str:
        block = next(block for block in self.blocks() if block.numbers[-1] >= row_number)
        cells = cells_of(block.rows[block.numbers.searchsorted(row_number)], self.separator)
        return next(cells[p] for p in range(len(cells)) if self.names.get(p) == name).strip()

    def blocks(self) -> Iterator[Block]:
        """All the rows of data."""
        return split_rows(self.text, self.separator, self.head[0].number)


def find_layout(source: TableText, data: Data) -> TableLayout:
    text, notes = source.text, list(source.notes)
    if (lines := text.count("\n")) > MAX_LINES:
        raise BadInput(
            tr(
                "it has {lines:,} lines, and Ravine reads at most {most:,} rows",
                lines=lines,
                most=MAX_ROWS,
            )
        )
    separator = "," if source.from_workbook else find_separator(text[:BLOCK])
    if separator != " " and '"' in text:  # a quote may follow the separator after a space
        text = re.sub(rf'{re.escape(separator)} +"', f'{separator}"', text)
    head = first_rows(text, separator)
    if not head:
        raise BadInput(tr("it is empty"))
    if start := _first_of_table(head):
        notes.append(tr("The text above row {row} was taken for a title.", row=head[start].number))
    first, below = head[start], head[start + 1 :]
    if _is_header(first, below, data.label):
        headings, head = [" ".join(cell.split()) for cell in first.cells], below
        if not head:
            raise BadInput(tr("it needs at least 2 rows, and has only a header"))
        headings[0] = headings[0].removeprefix("# ")  # np.savetxt writes its header as a comment
        if headings[0] == "#" and len(headings) > len(head[0].cells):
            del headings[0]
        elif _has_row_names(first, below, separator):
            headings.insert(0, "")
    else:
        headings, head = [], head[start:]
        notes.append(tr("Row {row} was read as data, not as a header.", row=first.number))
    if footer := _footer(text, separator, head):
        text = text[: text.rindex(footer)]
        is_last = head[-1].filled == TextLine(0, cells_of(footer, separator)).filled
        head = head[:-1] if is_last else head
        notes.append(tr("The last row was left out as a footer: {footer}.", footer=quoted(footer)))
    cells = (cell for line in head for cell in line.cells)
    mark = "." if source.from_workbook else DECIMAL_MARKS[data.decimal_mark] or shown_mark(cells)
    names = _column_names(headings, head)
    usual = Counter(len(line.cells) for line in head).most_common(1)[0][0]
    width = max(usual, max(names, default=0) + 1)
    return TableLayout(text, lines, separator, mark, headings, names, width, head, notes)


def _column_names(header: list[str], head: list[TextLine]) -> dict[int, str]:
    """The columns that hold anything, by their place in a row, each under a name of its own."""
    headings = dict(enumerate(header))
    filled = Counter(i for line in head for i, cell in enumerate(line.cells) if cell.strip())
    places = {place for place, heading in headings.items() if heading}
    places |= {place for place, count in filled.items() if 2 * count >= len(head)}
    if not headings:  # a column with many gaps still lies between the others
        last = max(places, default=0)
        places |= {place for place in filled if place < last}
    elif max(places) >= len(headings):
        raise BadInput(
            tr(
                "its header has {count:,} columns and its rows have {found:,}; a cell that "
                "holds the separator needs quotes",
                count=len(headings),
                found=max(places) + 1,
            )
        )
    names, seen = {}, Counter[str]()
    for number, place in enumerate(sorted(places), 1):
        name = heading = headings.get(place, "") or f"column {number}"  # not translated
        while name in seen:
            seen[heading] += 1
            name = f"{heading} ({seen[heading]})"
        names[place], seen[name] = name, 1
    return names


def _footer(text: str, separator: str, head: list[TextLine]) -> str:
    """The last row if it is one remark or says that it holds totals; otherwise nothing."""
    row = text[-BLOCK:].rstrip(f"{separator} \t\n").rpartition("\n")[2]
    if len(head) < 3 or not row.strip() or row.count('"') % 2:
        return ""
    filled = TextLine(0, cells_of(row, separator)).filled
    if not filled or sum(filled[0] in line.cells for line in head) > 1:
        return ""
    remark = len(filled) == 1 < len(head[0].filled) and not is_number(filled[0])
    return row if remark or TOTAL.fullmatch(filled[0].strip()) else ""


def _first_of_table(head: list[TextLine]) -> int:
    """The index of the header or the first row of data, after any title."""
    usual = Counter(len(line.filled) for line in reversed(head)).most_common(1)[0][0]
    for index, (line, below) in enumerate(itertools.pairwise(head)):
        filled, numbers = len(line.filled), sum(map(is_number, line.filled[:50]))
        above_numbers = any(map(is_number, below.filled[:50]))
        if line.filled[0].startswith("#") and not above_numbers:
            continue  # a comment; one straight above the numbers is np.savetxt's header
        if filled >= usual or numbers == min(filled, 50) or _lacks_features(line, below):
            return index
        if filled > 1 and above_numbers and (len(below.filled) >= usual or 2 * filled > usual):
            return index
    return len(head) - 1


def _lacks_features(line: TextLine, below: TextLine) -> bool:
    """Whether it is a row of data that has its label and nothing else."""
    *features, label = line.cells
    same_width = len(line.cells) == len(below.cells) > 2
    return same_width and bool(label.strip()) and all(map(is_gap, features))


def _has_row_names(header: TextLine, below: list[TextLine], separator: str) -> bool:
    """R's write.table starts each row with a name, and gives that column no heading."""
    names = [line.cells[0] for line in below]
    wider = all(len(line.cells) == len(header.cells) + 1 for line in below)
    # With commas, the extra cell can also be half of a number that has a decimal comma.
    named = separator != "," or names[:2] == ["1", "2"] or not any(map(is_number, names))
    return wider and named and len(set(names)) == len(names) and any(b.cells[-1] for b in below)


def _is_header(first: TextLine, below: list[TextLine], label: str) -> bool:
    """Whether the first row is a header. A data row with one bad cell must not count as one."""
    numbers = [cell.strip() for cell in first.filled if is_number(cell)]
    if not below:
        return not numbers
    words = {cell.strip().casefold() for cell in first.filled if not is_gap(cell)}
    words -= {number.casefold() for number in numbers}
    if label.strip().casefold() in words:
        return True
    if not numbers:  # a heading does not come back as a value of its column
        others = [line.cells for line in below if line.cells != first.cells]
        repeated_cells = sum(
            any(cells[place : place + 1] == [cell] for cells in others)
            for place, cell in enumerate(first.cells[:50])
            if cell.strip()
        )
        mostly_new = 2 * repeated_cells <= len(first.filled[:50])
        return mostly_new and not _lacks_features(first, below[0])
    over_numbers = [
        cell
        for cell, under in zip(first.cells, below[0].cells, strict=False)
        if is_number(under) and not is_gap(cell) and not is_number(cell)
    ]
    cells = (cell.strip().casefold() for line in below for cell in line.cells)
    new_words = not words or words.isdisjoint(cells)
    if len(over_numbers) > len(numbers) or (
        over_numbers and new_words and len(words) > len(numbers)
    ):
        return True
    # Columns may be named 0, 1, 2 (pandas), or by year or wavelength.
    if not all(number.isascii() and number.isdigit() and len(number) < 10 for number in numbers):
        return False
    under = (cell.strip() for line in below[:3] for cell in line.cells)
    are_years = len(set(numbers)) > 1 and all(map(YEAR.fullmatch, numbers))
    if are_years and new_words and not any(map(YEAR.fullmatch, under)):
        return True
    steps = {int(b) - int(a) for a, b in itertools.pairwise(numbers)}
    fractions = any(re.search(r"\d[.,]\d", cell) for cell in below[0].cells)
    even = len(steps) == 1 and min(steps) > 0
    return (
        even
        and new_words
        and (len(numbers) > 5 or (fractions and (numbers[0] == "0" or bool(words))))
    )
