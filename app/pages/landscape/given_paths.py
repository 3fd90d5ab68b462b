"""Paths from elsewhere in the window: their cards, and the dialog that adds them."""

from pathlib import Path

from PyQt6.QtWidgets import QDialog, QPlainTextEdit

from ravine.app.controls.card_list import CardList
from ravine.app.controls.cards import RunCard
from ravine.app.controls.file_dialogs import ask_what_to_open, file_kind
from ravine.app.controls.layout import column, row
from ravine.app.controls.widgets import Message, button, describe, label
from ravine.app.runtime.jobs import Job
from ravine.core.base.errors import BadInput, not_a_file
from ravine.core.base.language import tr, tr_count
from ravine.core.landscape.given_paths import GivenPath
from ravine.core.landscape.path_text import parse_paths

MAX_MEGABYTES = 5


class PathCard(RunCard):
    OWN = ("label", "points", "visible", "colour")

    def __init__(self, cards: CardList, index: int) -> None:
        super().__init__(cards, index)
        self.fold.hide()  # a path has no settings

    def names(self) -> tuple[str, str]:
        count = tr_count("{count:,} point", "{count:,} points", len(self.section.points))
        return self.store.scene.landscape.path_labels()[self.index], count


class AddPathDialog(QDialog):
    def __init__(self, cards: CardList) -> None:
        super().__init__(cards)
        self.setWindowTitle(tr("Add a path"))
        self._store = cards.store
        self.text = QPlainTextEdit()
        describe(self.text, tr("Points"))
        self.text.setPlaceholderText("-7, 2\n-3, 1\n0, 0")
        self.text.setTabChangesFocus(True)
        self.problem = Message()
        self.text.textChanged.connect(self.problem.say)
        self.job = Job(self)
        self.job.finished.connect(self._add)
        self.job.failed.connect(self.problem.say)
        self.finished.connect(self.job.cancel)
        about = tr(
            "Paste one point on each line, or a list from Python. "
            "In a table with more columns, name two of them x and y."
        )
        self.open_button = button(
            tr("Open a file…"), tr("Read the points from a CSV file."), self._ask_file
        )
        cancel = button(tr("Cancel"), tr("Close this dialog."), self.reject)
        self.add_button = button(
            tr("Add"), tr("Draw this path beside the runs."), self._read_text, "primary"
        )
        self.add_button.setDefault(True)
        foot = row(self.open_button, None, cancel, self.add_button)
        intro = label(about, "muted", wrap=True)
        self.setLayout(column(intro, self.text, self.problem, foot, spacing=10, margins=16))
        self.resize(440, 340)

    def read_file(self, file: Path) -> None:
        variables = self._store.scene.landscape.surface.kind.variables
        self.job.start(lambda report: parse_paths(_text_of(file), variables, file.stem))

    def _ask_file(self) -> None:
        kinds = ";;".join(
            [file_kind(tr("Tables"), ".csv", ".tsv", ".txt", ".log"), file_kind(tr("All files"))]
        )
        if file := ask_what_to_open(self, tr("Open a path"), kinds):
            self.read_file(file)

    def _read_text(self) -> None:
        text = self.text.toPlainText()
        variables = self._store.scene.landscape.surface.kind.variables
        self.job.start(lambda report: parse_paths(text, variables))

    def _add(self, paths: list[GivenPath]) -> None:
        with self.problem.catching():
            scene = self._store.scene
            self._store.set(scene.put(["landscape"], {"paths": [*scene.landscape.paths, *paths]}))
            self.text.clear()
            self.accept()


def _text_of(file: Path) -> str:
    from ravine.core.network.data.table_text import table_text

    if problem := not_a_file(file):
        raise BadInput(problem)
    if file.stat().st_size > MAX_MEGABYTES * 10**6:
        raise BadInput(tr("A file of points can be at most {size} MB.", size=MAX_MEGABYTES))
    return table_text(file, "auto").text
