"""A lesson's text and its questions."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from ravine.core.base.errors import BadInput, quoted
from ravine.core.base.language import tr, tr_as
from ravine.core.optimizers.runs import renumbered
from ravine.core.settings.parameters import Number, Text
from ravine.core.settings.section import Section, Tables

CHOICE_LETTERS = "ABCDEFGH"
MAX_QUESTIONS = 20


@dataclass(frozen=True, eq=False)
class Choices(Text):
    """A list with a text for each choice."""

    def check(self, value: Any) -> Any:
        if not isinstance(value, list | tuple) or len(value) > len(CHOICE_LETTERS):
            raise BadInput(
                tr(
                    "must be a list of at most {most} texts, not {value}",
                    most=len(CHOICE_LETTERS),
                    value=quoted(value),
                )
            )
        return tuple(map(super().check, value))

    def write(self, value: Any) -> Any:
        return list(value)


ANSWER = Number("The number of the right choice, from 1.", 1, whole=True, unset="none")
CHANGE = Text("The settings to change, so that the student is led to them. It may be empty.", 2000)


@dataclass(frozen=True)
class Question(Section):
    """The student predicts what will happen, tries it, and then reads why."""

    ask: Annotated[str, Text("What to predict, and what to change to find out.", 2000)] = ""
    choices: Annotated[tuple[str, ...], Choices("An open question has none.", 500)] = ()
    answer: Annotated[int | None, ANSWER] = None
    why: Annotated[str, Text("The explanation, which is shown with the answer.", 5000)] = ""
    change: Annotated[str, CHANGE] = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.answer is not None and self.answer > len(self.choices):
            if not self.choices:
                raise BadInput(tr("needs choices; an open question has only `why`"), "answer")
            problem = tr("must be at most {most}, the number of choices", most=len(self.choices))
            raise BadInput(problem, "answer")

    def moved_with(self, key: str, old: Sequence[Any], new: Sequence[Any]) -> "Question":
        """`change` stays with the entries of the list `key`, and goes if one of them is removed."""
        entry = re.compile(rf"(?<={re.escape(key)}\.)[1-9][0-9]{{0,3}}\b")
        numbers = {x: renumbered(int(x), old, new) for x in entry.findall(self.change)}
        if None in numbers.values():
            return replace(self, change="")
        return replace(self, change=entry.sub(lambda found: str(numbers[found[0]]), self.change))


QUESTIONS = Tables("", Question, MAX_QUESTIONS)


@dataclass(frozen=True)
class Lesson(Section):
    """A few sentences and questions that are shown beside the figure."""

    heading: Annotated[str, Text("The lesson's name in the menu and above its text.")] = ""
    text: Annotated[str, Text("What to look at.", 5000)] = ""
    exercise: Annotated[str, Text("One thing to try.", 5000)] = ""
    questions: Annotated[tuple[Question, ...], QUESTIONS] = ()

    @property
    def is_empty(self) -> bool:
        return self == Lesson()

    @property
    def shown_exercise(self) -> str:
        return tr("Try this: {exercise}", exercise=self.exercise) if self.exercise else ""

    def reads_like(self, other: "Lesson") -> bool:
        """Whether a student sees no difference. Only the questions' `change` may differ."""
        return self is other or self._without_changes() == other._without_changes()

    def _without_changes(self) -> "Lesson":
        return replace(self, questions=tuple(replace(x, change="") for x in self.questions))

    def translated(self) -> "Lesson":
        """The lesson to show. Only a built-in lesson's own words are in the catalogs."""
        lesson = self.with_texts(lambda text: tr_as(self.context, text))
        # A heading alone may be the user's, and match one of ours by chance.
        return self if replace(lesson, heading=self.heading) == self else lesson

    @property
    def context(self) -> str:
        """What its texts are listed under in a catalog."""
        return lesson_context(self.heading)

    def with_texts(self, change: Callable[[str], str]) -> "Lesson":
        questions = tuple(
            replace(q, ask=change(q.ask), choices=tuple(map(change, q.choices)), why=change(q.why))
            for q in self.questions
        )
        return Lesson(change(self.heading), change(self.text), change(self.exercise), questions)


def lesson_context(heading: str) -> str:
    return f"lesson:{heading}"
