"""The current scene, the file that it came from, and undo."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from ravine.app.runtime.jobs import Job
from ravine.core.base.errors import BadInput, explain
from ravine.core.base.progress import Report
from ravine.core.network.data import Data
from ravine.core.scene import Scene
from ravine.core.scene.lessons import without_outdated_text

Place = Sequence[str | int]  # the path to a section, such as ("landscape", "runs", 0)
MAX_UNDOS = 500


@dataclass(eq=False)
class Document:
    """What a scene was opened as. All the edits of that scene share it."""

    saved: Scene | None  # as it was opened or last saved; None if it exists nowhere else
    first_view: str  # its lesson belongs on that view's tab
    file: Path | None = None  # where Save writes
    digest: str = ""  # of that file's content, when it was last read or written
    source: Path | None = None  # the lesson, scene file or figure that it came from
    is_missing: bool = False  # its file has been deleted or renamed elsewhere
    is_built_in: bool = False  # one of our lessons, which the user has not saved as their own
    key: str = field(default_factory=lambda: f"{datetime.now():%Y-%m-%d-%H%M%S}-{token_hex(4)}")

    def differs_from(self, scene: Scene) -> bool:
        """Whether closing would lose something. Looking at another view is not a change."""
        if self.saved is None or self.is_missing:
            return True
        return replace(self.saved, view=scene.view) != scene


@dataclass(frozen=True)
class _State:
    scene: Scene
    document: Document


@dataclass(frozen=True)
class SlowEdit:
    """An edit that may take a while, as when learning rates are found by trial."""

    change: Callable[[Scene], Scene]
    refused: Callable[[BadInput], None]
    gesture: Hashable = None


class Store(QObject):
    changed = pyqtSignal()
    changed_late = pyqtSignal()  # for pages, which may rely on their controls being up to date
    opened = pyqtSignal()  # the change replaced the whole scene
    run_requested = pyqtSignal()  # the view that is shown should start its work
    settled = pyqtSignal()  # a gesture has ended
    dropped = pyqtSignal()  # slow edits that were waiting will not be made

    def __init__(self, scene: Scene, document: Document | None = None) -> None:
        super().__init__()
        self._now = _State(scene, document or Document(scene, scene.view))
        self._past: list[_State] = []
        self._future: list[_State] = []
        self.gesture: Hashable = None
        self.own_data: dict[str, Data] = {}  # the files that have been used as data, by path
        self._waiting: list[SlowEdit] = []
        self.job = Job(self)
        self.job.finished.connect(self._apply_slow_edit)
        self.job.failed.connect(self._refuse)
        self._set_state(self._now)

    @property
    def scene(self) -> Scene:
        return self._now.scene

    @property
    def document(self) -> Document:
        return self._now.document

    @property
    def file(self) -> Path | None:
        return self.document.file

    @property
    def first_view(self) -> str:
        return self.document.first_view

    @property
    def modified(self) -> bool:
        return self.document.differs_from(self.scene)

    @property
    def can_undo(self) -> bool:
        return bool(self._past or self._waiting)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, place: Place, change: Mapping[str, Any], gesture: Hashable = None) -> None:
        """Change values of one section. On BadInput, nothing changes."""
        self.set(self.scene.put(place, change), gesture)

    def set(self, scene: Scene, gesture: Hashable = None) -> None:
        """Changes in a row with the same `gesture` are one undo, until `settle`."""
        if self.document.is_built_in and self.document.saved:
            scene = without_outdated_text(scene, self.document.saved)
        if scene != self.scene:
            if gesture is None or gesture != self.gesture:
                self._remember()
            self.gesture = gesture
            self._set_state(replace(self._now, scene=scene))

    def work_out(self, edit: SlowEdit) -> None:
        """Make an edit on a thread. It replaces a waiting one of its gesture, or follows others."""
        if self._waiting and edit.gesture is not None and self._waiting[-1].gesture == edit.gesture:
            self._waiting.pop()
        self._waiting.append(edit)
        if len(self._waiting) == 1:
            self._start_waiting()

    def finish_waiting(self) -> None:
        """Make the slow edits now, on this thread, because the scene is to be saved or left."""
        while self._waiting:
            try:
                self._apply_slow_edit((self.scene, self._waiting[0].change(self.scene)))
            except Exception as error:
                self._refuse(explain(error))
        self.job.cancel()

    def settle(self) -> None:
        if self.gesture is not None:
            self.gesture = None
            self.settled.emit()

    def show_view(self, view: str) -> None:
        """Changing the view is not an edit, so undo skips it."""
        if view != self.scene.view:
            self.gesture = None
            self._set_state(replace(self._now, scene=self.scene.edit(view=view)))

    def open(self, scene: Scene, document: Document | None = None) -> None:
        """Replace everything. Even this can be undone."""
        self.drop_waiting()
        self._remember()
        self._set_state(_State(scene, document or Document(scene, scene.view)))
        self.opened.emit()

    def saved_as(self, file: Path, digest: str) -> None:
        document = self.document
        document.saved, document.digest = self.scene, digest
        document.file = document.source = file
        document.is_missing = document.is_built_in = False
        self._set_state(self._now)

    def set_missing(self, is_missing: bool) -> None:
        if is_missing != self.document.is_missing:
            self.document.is_missing = is_missing
            self._set_state(self._now)

    def reload(self, scene: Scene, digest: str) -> None:
        """Take the file's new content as an edit. The view stays, unless the file's has changed."""
        document = self.document
        view = self.scene.view if scene.view == document.first_view else scene.view
        document.saved, document.digest, document.first_view = scene, digest, scene.view
        self.set(scene.edit(view=view))

    def undo(self) -> None:
        self._move_in_history(self._past, self._future)

    def redo(self) -> None:
        self._move_in_history(self._future, self._past)

    def convert(self, change: Callable[[Scene], Scene]) -> None:
        """Rewrite every remembered scene, as when a plug-in's classes have been replaced."""
        for stack in (self._past, self._future):
            stack[:] = [replace(state, scene=change(state.scene)) for state in stack]
        for document in {state.document for state in (*self._past, self._now, *self._future)}:
            document.saved = document.saved and change(document.saved)
        self._set_state(replace(self._now, scene=change(self.scene)))

    def _start_waiting(self) -> None:
        edit, before = self._waiting[0], self.scene

        def work(report: Report) -> tuple[Scene, Scene | BadInput]:
            try:
                return before, edit.change(before)
            except BadInput as error:
                return before, error

        self.job.start(work)

    def _apply_slow_edit(self, outcome: tuple[Scene, Scene | BadInput]) -> None:
        before, after = outcome
        if before is self.scene:  # otherwise it is computed again, from the scene as it is now
            edit = self._waiting.pop(0)
            if isinstance(after, BadInput):
                edit.refused(after)
            else:
                self.set(after, edit.gesture)
        if self._waiting:
            self._start_waiting()

    def _refuse(self, problem: str) -> None:
        self._apply_slow_edit((self.scene, BadInput(problem)))

    def drop_waiting(self) -> None:
        if self._waiting:
            self._waiting.clear()
            self.job.cancel()
            self.dropped.emit()

    def _remember(self) -> None:
        self._past = [*self._past[1 - MAX_UNDOS :], self._now]
        self._future.clear()
        self.gesture = None

    def _move_in_history(self, source: list[_State], target: list[_State]) -> None:
        if self._waiting:
            self.drop_waiting()
        elif source:
            target.append(self._now)
            self.gesture = None
            self._set_state(source.pop())

    def _set_state(self, state: _State) -> None:
        self._now, data = state, state.scene.data
        if data.kind != "built-in":
            self.own_data[data.source] = data
        self.changed.emit()
        self.changed_late.emit()
