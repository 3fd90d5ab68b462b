"""The lesson beside a figure: its text, its questions, and the way to the other lessons."""

from functools import partial

from PyQt6.QtCore import QEvent, pyqtSignal
from PyQt6.QtWidgets import QFrame, QPushButton

from ravine.app.controls.layout import column, frame, row
from ravine.app.controls.notice import TextScroller
from ravine.app.controls.prose_label import ProseLabel
from ravine.app.controls.widgets import (
    button,
    delay,
    describe,
    icon_button,
    label,
    set_style_property,
    with_keys,
)
from ravine.app.pages.question_box import QuestionBox
from ravine.app.state.store import Store
from ravine.core.base.language import tr
from ravine.core.scene import Lesson, Scene
from ravine.core.scene.lessons import course_of

HEADING_SCALE = 1.2
# The most that a lesson takes of the height that it shares with the controls. Until the student
# has made a prediction, it may take more, so that all the choices are in sight.
MAX_HEIGHT, MAX_READING_HEIGHT = 0.5, 0.65


class LessonBanner(QFrame):
    """Text that does not fit scrolls, and the buttons above and below it stay in sight."""

    turned = pyqtSignal(int)  # 1 for the next lesson, and -1 for the one before
    closed = pyqtSignal()
    reset = pyqtSignal()  # the settings are those of the lesson again
    moved = pyqtSignal()  # to another question
    trying = pyqtSignal(str)  # the question's `change` once it is time to try it, and else ""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self._store, self._lesson, self._index = store, Lesson(), 0
        self._room, self._is_shared = 0, True
        self._point_later = delay(self, self._point_at_change)
        self.back = self._turning_button(tr("Back"), tr("Open the lesson before"), "PgUp", -1)
        self.next = self._turning_button(tr("Next"), tr("Open the next lesson"), "PgDown", 1)
        self.place = label(role="muted")
        self.reset_button = button(
            tr("Reset"),
            tr("Put the settings back as they were when it was opened."),
            self._reset,
            "quiet",
        )
        self.dismiss = icon_button("close", tr("Close the lesson"), self.closed.emit)
        self.heading, self.text = ProseLabel(bold=True), ProseLabel()
        self.exercise = ProseLabel(colour="muted")
        self.question = QuestionBox()
        self.earlier = icon_button("left", tr("Previous question"), partial(self._move, -1))
        self.later = icon_button("right", tr("Skip this question"), partial(self._move, 1))
        self.count = label(role="muted")
        self.go_on = button(tr("Show the answer"), tr("Predict and try it first."), self._go_on)
        self.end = label(tr("End of the course"), "muted")

        texts = column(self.heading, self.text, self.exercise, self.question, None, spacing=6)
        texts.setContentsMargins(8, 0, 6, 0)
        self.scroller = TextScroller(frame("", texts))
        head = row(
            self.back, self.place, self.next, None, self.reset_button, self.dismiss, spacing=2
        )
        foot = row(self.earlier, self.count, self.later, None, self.go_on, self.end, spacing=2)
        foot.setContentsMargins(0, 2, 6, 0)
        self._foot = frame("", foot)
        layout = column(head, self.scroller, self._foot, spacing=4, margins=(4, 4, 6, 8))
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.question.changed.connect(self._follow_question)
        store.changed.connect(self._follow_settings)

    def display(self, lesson: Lesson) -> None:
        """Show a lesson from its first question."""
        self._lesson, lesson = lesson, lesson.translated()
        self._point_later.stop()
        self.heading.say(lesson.heading)
        self.text.say(lesson.text)
        self.exercise.say(lesson.shown_exercise)
        source = self._store.document.source
        course = course_of(source)
        number = course.index(source) + 1 if source in course else 0
        self.place.setText(tr("{number} of {count}", number=number, count=len(course)))
        self.back.setEnabled(number > 1)
        self.next.setEnabled(0 < number < len(course))
        for widget in (self.back, self.place, self.next):
            widget.setVisible(number > 0 and len(course) > 1)
        self.trying.emit("")  # the new lesson may have no question
        self._ask(0)
        self._follow_settings()
        self.scroller.rewind()

    def follow_changes(self, lesson: Lesson) -> None:
        """Take a lesson that reads like the one that is shown."""
        self._lesson = lesson
        self._point_later.start()  # the controls of a card that has another run are not shown yet

    def set_text_size(self, size: int) -> None:
        self.heading.set_text_size(round(size * HEADING_SCALE))
        for part in (self.text, self.exercise, self.question):
            part.set_text_size(size)

    def fit(self, room: int, *, is_shared: bool) -> None:
        """Keep within this height, and leave a part of it for the controls if they share it."""
        self._room, self._is_shared = room, is_shared
        self._limit_height()

    def event(self, e: QEvent | None) -> bool:
        handled = super().event(e)
        if e is not None and e.type() == QEvent.Type.LayoutRequest:
            self._limit_height()
        return handled

    def _limit_height(self) -> None:
        most = round(MAX_HEIGHT * self._room)
        if not self._is_shared:
            most = self._room
        elif self._lesson.questions and self.question.awaits_prediction:
            most = round(MAX_READING_HEIGHT * self._room)
        elif self._lesson.questions and self.heightForWidth(self.width()) > most:
            # The text has been read. It scrolls away whole, so that no line is cut in two.
            around = self.heightForWidth(self.width()) - self._text_height()
            most = min(most, around + self.question.heightForWidth(self.question.width()))
        self.setMaximumHeight(most)

    def _text_height(self) -> int:
        return self.scroller.heightForWidth(self.scroller.width())

    def _turning_button(self, text: str, help: str, keys: str, pages: int) -> QPushButton:
        return button(text, with_keys(help, keys), partial(self.turned.emit, pages), "quiet")

    def _ask(self, index: int) -> None:
        self._index, questions = index, self._lesson.translated().questions
        self.question.setVisible(bool(questions))
        self._foot.setVisible(bool(questions))
        if questions:
            self.count.setText(
                tr("Question {number} of {count}", number=index + 1, count=len(questions))
            )
            self.earlier.setEnabled(index > 0)
            self.later.setEnabled(index + 1 < len(questions))
            for part in (self.earlier, self.count, self.later):
                part.setVisible(len(questions) > 1)
            self.question.display(questions[index])

    def _move(self, questions: int) -> None:
        # Our questions all start from the lesson's settings. A user's own edits are left alone.
        is_as_opened = self._opened_scene().lesson.reads_like(self._lesson)
        if self._store.document.is_built_in and is_as_opened:
            self._reset()
        self.moved.emit()
        self._ask(self._index + questions)

    def _go_on(self) -> None:
        if self.question.has_hidden_answer:
            self.question.reveal()
        elif self.later.isEnabled():
            self._move(1)
        else:
            self.turned.emit(1)

    def _follow_question(self) -> None:
        question = self.question
        text, help = tr("Next question") if self.later.isEnabled() else tr("Next lesson"), ""
        if question.has_hidden_answer:
            text, help = tr("Show the answer"), tr("Predict and try it first.")
        self.go_on.setText(text)
        describe(self.go_on, text, help)
        has_more = question.has_hidden_answer or self.later.isEnabled() or self.next.isEnabled()
        self.go_on.setVisible(has_more)
        self.end.setVisible(not has_more and self.back.isEnabled())
        is_due = question.is_predicted or not question.has_hidden_answer
        set_style_property(self.go_on, "role", "primary" if is_due else "")
        self.scroller.keep_in_sight(question.verdict if question.is_revealed else question)
        self._limit_height()
        self._point_at_change()

    def _point_at_change(self) -> None:
        change = self._lesson.questions[self._index].change
        self.trying.emit("" if self.question.awaits_prediction else change)

    def _opened_scene(self) -> Scene:
        return self._store.document.saved or self._store.scene

    def _follow_settings(self) -> None:
        if not self._lesson.is_empty:
            # A lesson that is written but not yet saved has no settings of its own to go back to.
            opened, now = self._opened_scene(), self._store.scene
            self.reset_button.setEnabled(opened.lesson.reads_like(now.lesson) and opened != now)

    def _reset(self) -> None:
        self._store.set(self._opened_scene())
        self.reset.emit()
