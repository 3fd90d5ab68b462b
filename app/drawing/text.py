"""Fitting text into a width, by choosing a shorter wording or by wrapping it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from PyQt6.QtCore import QTextBoundaryFinder

from ravine.app.drawing.theme import NORMAL, text_width
from ravine.core.base.language import UNSPACED

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
Boundary = QTextBoundaryFinder.BoundaryType
LINE_SPACING = 1.28  # times the font's size


def one_line(text: str) -> str:
    """Text with a space for each line break or control character. Joiners are kept."""
    return CONTROL.sub(" ", text)


def fitting(
    wordings: str | Sequence[str], room: float, size: int = NORMAL, bold: bool = False
) -> str:
    """The first wording that is no wider than `room`, or "" if none is."""
    for line in map(one_line, [wordings] if isinstance(wordings, str) else wordings):
        if text_width(line, size, bold) <= room + 0.01:
            return line
    return ""


def wrapped(text: str, width: float, size: int = NORMAL, bold: bool = False) -> list[str]:
    """Lines that are no wider than `width`. A word is split only if it is wider than a line."""
    lines = []
    for paragraph in text.splitlines():
        line, rest = "", one_line(paragraph).lstrip(" ")
        for word in [rest] if fitting(rest, width, size, bold) else _words(rest):
            whole = fitting(word.rstrip(), width, size, bold)
            for piece in [word] if whole else _split(word, Boundary.Grapheme):
                if line and text_width((line + piece).rstrip(), size, bold) > width + 0.01:
                    lines.append(line.rstrip())
                    line = ""
                line += piece
        lines.append(line.rstrip())
    return lines


def _words(text: str) -> list[str]:
    """The pieces between which a line may break. Each keeps the spaces that follow it."""
    words: list[str] = []
    for piece in _split(text, Boundary.Line):
        # Qt would also break "3e-4", "leaky-relu" and "1/√n".
        if words and not _may_break(words[-1][-1], piece[0]):
            words[-1] += piece
        else:
            words.append(piece)
    return words


def _may_break(before: str, after: str) -> bool:
    pair = before + after  # the pattern is slow to compile, and most text never needs it
    return before == " " or (not pair.isascii() and bool(re.search(f"[{UNSPACED}]", pair)))


def _split(text: str, kind: Boundary) -> list[str]:
    """Cut a text at each of Unicode's boundaries of one kind. Qt counts places in UTF-16."""
    finder = QTextBoundaryFinder(kind, text)
    units, ends = text.encode("utf-16-le"), [0, *iter(finder.toNextBoundary, -1)]
    return [units[2 * start : 2 * end].decode("utf-16-le") for start, end in pairwise(ends)]
