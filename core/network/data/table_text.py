"""The text of a table's file. A workbook's sheet is turned into CSV."""

import csv
import io
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ravine.core.base.errors import BadInput, quoted
from ravine.core.base.files import open_unzipped
from ravine.core.base.language import tr
from ravine.core.network.data import WORKBOOK_SUFFIXES
from ravine.core.network.data.samples import LARGEST_TEXT

LARGEST_WORKBOOK = 50_000_000  # bytes; all of its cells are in memory at once


@dataclass(frozen=True)
class TableText:
    text: str  # its lines end with \n
    notes: list[str]
    from_workbook: bool = False  # so commas separate the cells, and decimals have points


def table_text(path: Path, encoding: str) -> TableText:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return _largest_sheet(path)
    if path.stat().st_size <= LARGEST_TEXT:
        with open_unzipped(path) as file:
            content = file.read(LARGEST_TEXT + 1)
        if len(content) <= LARGEST_TEXT:
            return _decoded(content, encoding)
    raise BadInput(
        tr("it holds over {most} MB of text; save it as .npz", most=LARGEST_TEXT // 10**6)
    )


def _decoded(content: bytes, encoding: str) -> TableText:
    import chardet

    notes = []
    if encoding == "auto":
        guess = chardet.detect(content, max_bytes=LARGEST_TEXT)["encoding"]
        if guess is None:
            raise BadInput(tr("it is not text; save it as CSV, or set 'encoding' if it is text"))
        encoding = guess
        if not guess.lower().startswith(("ascii", "utf")):
            notes.append(
                tr(
                    "The encoding was guessed as {guess}; set 'encoding' if text is garbled.",
                    guess=guess,
                )
            )
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except LookupError:
        problem = tr(
            "there is no encoding {encoding}; try utf-8, cp1252 or shift-jis",
            encoding=quoted(encoding),
        )
        raise BadInput(problem, "encoding") from None
    except UnicodeError:
        raise BadInput(
            tr("it is not {encoding} text; choose another encoding", encoding=encoding), "encoding"
        ) from None
    return TableText(text.removeprefix("\ufeff"), notes)


def _largest_sheet(path: Path) -> TableText:
    from python_calamine import CalamineError, CalamineWorkbook

    if path.stat().st_size > LARGEST_WORKBOOK:
        raise BadInput(
            tr(
                "a workbook can be at most {most} MB; save it as CSV",
                most=LARGEST_WORKBOOK // 10**6,
            )
        )
    try:
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
        load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
        sheets = map(load, workbook.sheet_names)
        sheet = max(sheets, key=lambda sheet: (sheet.height - 1) * (sheet.width > 1), default=None)
    except CalamineError as error:
        raise BadInput(
            tr("it is damaged or cannot be read as a workbook: {error}", error=error)
        ) from None
    if sheet is None or min(sheet.height, sheet.width) < 2:
        raise BadInput(tr("none of its sheets holds a table"))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [str(cell).removesuffix(".0") if isinstance(cell, float) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    )
    note = tr("The longest sheet was read: {name}.", name=quoted(sheet.name))
    notes = [note] if len(workbook.sheet_names) > 1 else []
    return TableText(text.getvalue(), notes, from_workbook=True)
