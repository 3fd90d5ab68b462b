"""The dialog in which a lecturer writes a lesson's text and questions."""

from typing import Any

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QDialog, QLayout, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from ravine.app.controls.layout import column, frame, row
from ravine.app.controls.tab_order import TabOrder
from ravine.app.controls.widgets import Combo, Message, button, describe, label
from ravine.app.state.store import Store
from ravine.core.base.errors import named
from ravine.core.base.language import tr, translatable
from ravine.core.scene.changes import changed, example_change
from ravine.core.scene.questions import CHANGE, CHOICE_LETTERS, MAX_QUESTIONS, Question
from ravine.core.settings.parameters import option_caption

FORMULAS = translatable(
    r"Put a formula between dollar signs: $\eta g$. Write \$ for a plain dollar sign."
)


class LessonEditor(QDialog):
    """Each key edits the scene, so a long text is in the recovery copy as it is typed."""

    announced = pyqtSignal(str)

    def __init__(self, parent: QWidget, store: Store) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Lesson and questions"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._store, self._gesture = store, object()
        lesson = store.scene.lesson.translated()  # an edit makes these words the user's own
        if lesson.is_empty:
            store.document.first_view = store.scene.view  # a new lesson belongs on this tab
        self.heading = QLineEdit(lesson.heading)
        self.text, self.exercise = _text_box(lesson.text), _text_box(lesson.exercise)
        self.tabs = QTabWidget()
        fields = column(
            _named(self.heading, tr("Heading")),
            _named(
                self.text, tr("Text"), tr("What the figure shows. Do not give the answers away.")
            ),
            _named(
                self.exercise,
                tr("Exercise"),
                tr("One thing to try, with no answer. It may be empty."),
            ),
            margins=(0, 10, 0, 0),
        )
        self.tabs.addTab(frame("", fields), tr("Text"))
        self.add = button(tr("+ Add question"), tr("Ask for a prediction."), self._add)
        self.remove = button(
            tr("Remove question"), tr("Remove the question that is shown."), self._remove
        )
        self.keep = button(
            tr("Keep"), tr("Show this lesson beside the figure."), self.accept, "primary"
        )
        self.mistake = Message()
        cancel = button(tr("Cancel"), "", self.reject)
        foot = row(self.add, self.remove, None, cancel, self.keep)
        self.setLayout(
            column(self.tabs, label(tr(FORMULAS), "muted"), self.mistake, foot, margins=16)
        )
        self.resize(560, 550)
        TabOrder(self)
        self.forms: list[QuestionForm] = []
        for question in lesson.questions:
            self._add_form(question)
        for field in (self.heading, self.text, self.exercise):
            field.textChanged.connect(self._apply)
        self.tabs.currentChanged.connect(self._enable)
        self.accepted.connect(store.settle)
        self.rejected.connect(self._cancel)
        self._enable()
        with self.mistake.catching():  # a run may have got another optimizer since
            self._check_changes()

    def _add_form(self, question: Question) -> None:
        form = QuestionForm(question)
        form.change.setPlaceholderText(example_change(self._store.scene))
        form.changed.connect(self._apply)
        self.forms.append(form)
        self.tabs.addTab(form, tr("Question {number}", number=len(self.forms)))

    def _add(self) -> None:
        self._add_form(Question())
        self.tabs.setCurrentWidget(self.forms[-1])
        self.forms[-1].ask.setFocus()

    def _remove(self) -> None:
        index = self.tabs.currentIndex()
        self.forms.pop(index - 1).deleteLater()
        self.tabs.removeTab(index)
        for number in range(1, self.tabs.count()):
            self.tabs.setTabText(number, tr("Question {number}", number=number))
        self._apply()

    def _enable(self) -> None:
        self.add.setEnabled(len(self.forms) < MAX_QUESTIONS)
        self.remove.setEnabled(self.tabs.currentIndex() > 0)

    def _apply(self) -> None:
        questions = [values for form in self.forms if any((values := form.values()).values())]
        lesson = {
            "heading": self.heading.text(),
            "text": self.text.toPlainText(),
            "exercise": self.exercise.toPlainText(),
            "questions": questions,
        }
        self.mistake.say()
        self.keep.setEnabled(False)
        with self.mistake.catching():
            self._store.edit(["lesson"], lesson, self._gesture)
            self._check_changes()
            self.keep.setEnabled(True)

    def _check_changes(self) -> None:
        for number, question in enumerate(self._store.scene.lesson.questions, 1):
            with named(tr("Question {number}", number=number)):
                changed(self._store.scene, question.change)

    def _cancel(self) -> None:
        if self._store.gesture is self._gesture:
            self._store.undo()
            self.announced.emit(tr("The lesson is as it was. Redo brings your changes back."))


class QuestionForm(QWidget):
    changed = pyqtSignal()

    def __init__(self, question: Question) -> None:
        super().__init__()
        # A choice may hold a line break of its own, which the box shows as a space.
        lines = "\n".join(" ".join(choice.splitlines()) for choice in question.choices)
        self.ask, self.choices, self.why = map(_text_box, (question.ask, lines, question.why))
        self.answer, self.change = Combo(), _text_box(question.change)
        self.change.setMaximumHeight(48)
        self._offer_answers(question.answer or 0)
        self._remember_answer()
        self.setLayout(
            column(
                _named(
                    self.ask, tr("Question"), tr("What to predict, and what to change to find out.")
                ),
                _named(
                    self.choices, tr("Choices"), tr("One on each line. An open question has none.")
                ),
                _named(self.answer, tr("Right choice")),
                _named(
                    self.why, tr("Why"), tr("It is shown with the answer, and never in a handout.")
                ),
                _named(self.change, tr("Try it"), tr(CHANGE.help)),
                margins=(0, 10, 0, 0),
            )
        )
        self.choices.textChanged.connect(self._follow_choices)
        self.answer.activated.connect(self._remember_answer)
        for signal in (
            *(box.textChanged for box in (self.ask, self.why, self.change)),
            self.answer.activated,
        ):
            signal.connect(self.changed)

    def values(self) -> dict[str, Any]:
        return {
            "ask": self.ask.toPlainText(),
            "choices": self._choices(),
            "answer": self.answer.currentIndex() or None,
            "why": self.why.toPlainText(),
            "change": self.change.toPlainText(),
        }

    def _choices(self) -> list[str]:
        return [line.strip() for line in self.choices.toPlainText().splitlines() if line.strip()]

    def _offer_answers(self, answer: int) -> None:
        self._offered = self._choices()
        pairs = zip(CHOICE_LETTERS, self._offered, strict=False)
        names = [option_caption("none"), *(f"{letter}  {choice}" for letter, choice in pairs)]
        self.answer.show_names(names, answer if answer < len(names) else 0)

    def _remember_answer(self) -> None:
        self._line = self.answer.currentIndex()  # from 1; it is followed while its text is edited
        self._picked = self._offered[self._line - 1] if self._line else ""

    def _follow_choices(self) -> None:
        """The right choice is the text that was picked, or else the line that held that text."""
        choices = self._choices()
        text = self._offered[self._line - 1] if self._line else self._picked
        if not self._line or len(choices) != len(self._offered):
            self._line = choices.index(text) + 1 if text in choices else 0
        elif sorted(choices) == sorted(self._offered):  # the lines have only moved
            self._line = choices.index(text) + 1
        has_moved = self._picked in choices and choices[self._line - 1] != self._picked
        self._offer_answers(choices.index(self._picked) + 1 if has_moved else self._line)
        self.changed.emit()


def _text_box(text: str) -> QPlainTextEdit:
    box = QPlainTextEdit(text)
    box.setTabChangesFocus(True)
    box.setMinimumHeight(44)
    return box


def _named(field: QWidget, name: str, help: str = "") -> QLayout:
    describe(field, name, help)
    return column(row(label(name, "strong"), label(help, "muted"), None), field, spacing=3)
