"""A lesson as data for the page: plain text, and formulas as pictures."""

import json
import zlib
from typing import Any
from xml.etree import ElementTree

from ravine.app.drawing.prose import FORMULA_SCALE, read_prose
from ravine.app.drawing.typesetting import Formula
from ravine.app.export.web.viewer import data_url
from ravine.core.scene import Lesson
from ravine.core.scene.questions import CHOICE_LETTERS, Question


def lesson_data(lesson: Lesson) -> dict[str, Any] | None:
    if lesson.is_empty:
        return None
    return {
        "heading": _prose(lesson.heading),
        "text": _prose(lesson.text),
        "exercise": _prose(lesson.shown_exercise),
        "questions": [_question(question) for question in lesson.questions],
        "letters": CHOICE_LETTERS,
        "version": _version(lesson),
    }


def _version(lesson: Lesson) -> int:
    """A link holds answers by number and letter, so they suit only these questions and choices."""
    asked = [(question.ask, question.choices) for question in lesson.questions]
    return zlib.crc32(json.dumps(asked).encode())


def _question(question: Question) -> dict[str, object]:
    return {
        "ask": _prose(question.ask),
        "choices": [_prose(choice) for choice in question.choices],
        "answer": question.answer or 0,
        "why": _prose(question.why),
    }


def _prose(source: str) -> list[object]:
    prose, done = read_prose(source), 0
    parts: list[object] = []
    for index, formula in prose.formulas:
        parts += [prose.text[done:index], _formula(formula)]
        done = index + 1
    return [part for part in (*parts, prose.text[done:]) if part]


def _formula(formula: Formula) -> dict[str, object]:
    """Many browsers have no font for MathML, so only screen readers get it."""
    box = formula.box(FORMULA_SCALE)
    return {
        "picture": data_url("image/svg+xml", formula.svg.encode()),
        "box": [round(length, 3) for length in (box.width(), box.height(), box.bottom())],
        "math": _math(ElementTree.fromstring(formula.mathml)),
    }


def _math(node: ElementTree.Element) -> list[object]:
    """An element's name and then its content. Attributes are dropped, as they can hold links."""
    return [node.tag.rpartition("}")[2], *filter(None, [node.text]), *map(_math, node)]
