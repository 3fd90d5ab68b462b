"""One question of a lesson: the student predicts, tries it, and then sees the answer."""

from functools import partial

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QPushButton, QSizePolicy, QWidget

from ravine.app.controls.layout import column, row
from ravine.app.controls.prose_label import ProseLabel
from ravine.app.controls.widgets import TextInput, button, describe
from ravine.core.base.language import tr, translatable
from ravine.core.scene.questions import CHOICE_LETTERS, Question

PREDICT, TRY = translatable("First make a prediction."), translatable("Now try it. Were you right?")
RUN = translatable("Press Run to see the result.")


class QuestionBox(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._question = Question()
        self._chosen: int | None = None
        self.is_revealed = self._needs_run = False
        self.ask, self.verdict, self.why = (
            ProseLabel(bold=True),
            ProseLabel(bold=True),
            ProseLabel(),
        )
        self.hint = ProseLabel(colour="muted")
        self.guess = TextInput()
        self.guess.setPlaceholderText(tr("Your prediction"))
        describe(self.guess, tr("Your prediction"), tr("Only you see this. It is not saved."))
        self.guess.textEdited.connect(self._show)
        self.guess.returnPressed.connect(self.guess.clearFocus)
        self.choices: list[QPushButton] = []
        self._choice_texts: list[ProseLabel] = []
        for number in range(1, len(CHOICE_LETTERS) + 1):
            self._add_choice(number)
        parts = (self.ask, *self.choices, self.guess, self.hint, self.verdict, self.why)
        self.setLayout(column(*parts, spacing=4, margins=(0, 4, 0, 0)))

    @property
    def is_predicted(self) -> bool:
        return self._chosen is not None or bool(self.guess.text())

    @property
    def awaits_prediction(self) -> bool:
        return not (self.is_predicted or self.is_revealed)

    @property
    def has_hidden_answer(self) -> bool:
        return not self.is_revealed and bool(self._question.answer or self._question.why)

    def display(self, question: Question) -> None:
        self._question, self._chosen, self.is_revealed = question, None, False
        self.ask.say(question.ask)
        self.guess.clear()
        for text, letter, choice in zip(
            self._choice_texts, CHOICE_LETTERS, question.choices, strict=False
        ):
            text.say(f"{letter}\N{EM SPACE}{choice}")
        self._show()

    def reveal(self) -> None:
        self.is_revealed = True
        self._show()

    def set_needs_run(self, needs_run: bool) -> None:
        """A lesson does not name Run itself, because its web page has no such button."""
        self._needs_run = needs_run
        self._show_hint()

    def set_text_size(self, size: int) -> None:
        for text in self.findChildren(ProseLabel):
            text.set_text_size(size)

    def _add_choice(self, number: int) -> None:
        name = tr("Choice {letter}", letter=CHOICE_LETTERS[number - 1])
        choice, text = button("", "", partial(self._choose, number), "choice"), ProseLabel()
        choice.setAccessibleName(name)
        choice.setCheckable(True)
        choice.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        choice.setLayout(row(text, margins=(9, 4, 6, 3)))
        text.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.choices.append(choice)
        self._choice_texts.append(text)

    def _choose(self, number: int) -> None:
        if not self.is_revealed:
            self._chosen = number
        self._show()

    def _show(self) -> None:
        question, revealed = self._question, self.is_revealed
        marked = (question.answer or self._chosen) if revealed else self._chosen
        for number, choice in enumerate(self.choices, 1):
            is_wanted = not revealed or number in (self._chosen, question.answer)
            choice.setVisible(number <= len(question.choices) and is_wanted)
            choice.setChecked(number == marked)
            text = self._choice_texts[number - 1]
            choice.setAccessibleDescription(text.text)
            is_judged = revealed and question.answer is not None
            text.colour = "ink" if not is_judged else "good" if number == marked else "danger"
            text.update()
        self.guess.setVisible(not question.choices and (self.is_predicted or not revealed))
        self.guess.setReadOnly(revealed)
        self._show_hint()
        self.verdict.say(self._verdict() if revealed else "")
        self.why.say(question.why if revealed else "")
        self.changed.emit()

    def _show_hint(self) -> None:
        if self._needs_run:
            self.hint.say(tr(RUN))
        elif self.awaits_prediction:
            # Choices invite a prediction by themselves, and a small window needs the line.
            self.hint.say("" if self._question.choices else tr(PREDICT))
        else:
            self.hint.say("" if self.is_revealed else tr(TRY))

    def _verdict(self) -> str:
        answer, chosen = self._question.answer, self._chosen
        if answer is None:
            return tr("The answer")
        if chosen == answer:
            return tr("You were right.")
        right = CHOICE_LETTERS[answer - 1]
        if not chosen:
            return tr("The answer is {answer}.", answer=right)
        yours = CHOICE_LETTERS[chosen - 1]
        return tr("You chose {chosen}. The answer is {answer}.", chosen=yours, answer=right)
