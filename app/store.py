"""The current scene, the file that it came from, and undo."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from ravine.core.scene import Scene

Place = Sequence[str | int]  # the way to a section, such as ("landscape", "runs", 0)
MOST_UNDOS = 500


@dataclass(frozen=True)
class _Document:
    scene: Scene
    file: Path | None = None


class Store(QObject):
    changed = pyqtSignal()
    changed_late = pyqtSignal()  # for pages, which may count on their controls being up to date
    opened = pyqtSignal()  # the change replaced the whole scene
    settled = pyqtSignal()  # a gesture has ended

    def __init__(self, scene: Scene, file: Path | None = None) -> None:
        super().__init__()
        self._now = _Document(scene, file)
        self._saved = {file: scene}
        self._past: list[_Document] = []
        self._future: list[_Document] = []
        self.gesture: Hashable = None

    @property
    def scene(self) -> Scene:
        return self._now.scene

    @property
    def file(self) -> Path | None:
        return self._now.file

    @property
    def modified(self) -> bool:
        return replace(self._saved[self.file], view=self.scene.view) != self.scene

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, place: Place, change: Mapping[str, Any], gesture: Hashable = None) -> None:
        """Change values of one section. On BadInput, nothing changes."""
        self.set(self.scene.put(place, change), gesture)

    def set(self, scene: Scene, gesture: Hashable = None) -> None:
        """Changes in a row with the same `gesture` are one undo, until `settle`."""
        if scene != self.scene:
            if gesture is None or gesture != self.gesture:
                self._remember()
            self.gesture = gesture
            self._go(replace(self._now, scene=scene))

    def settle(self) -> None:
        if self.gesture is not None:
            self.gesture = None
            self.settled.emit()

    def show_view(self, view: str) -> None:
        """Looking elsewhere is no edit, so undo passes over it."""
        if view != self.scene.view:
            self.gesture = None
            self._go(replace(self._now, scene=self.scene.edit(view=view)))

    def open(self, scene: Scene, file: Path | None = None) -> None:
        """Replace everything. Even this can be undone."""
        self._remember()
        self._saved[file] = scene
        self._go(_Document(scene, file))
        self.opened.emit()

    def saved_as(self, file: Path) -> None:
        old, self._saved[file] = self.file, self.scene
        for stack in (self._past, self._future):
            for index in reversed(range(len(stack))):
                if stack[index].file != old:
                    break
                stack[index] = replace(stack[index], file=file)
        self._go(_Document(self.scene, file))

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def convert(self, change: Callable[[Scene], Scene]) -> None:
        """Rewrite every remembered scene, as when a plug-in's classes have been replaced."""
        for stack in (self._past, self._future):
            stack[:] = [replace(document, scene=change(document.scene)) for document in stack]
        self._saved = {file: change(scene) for file, scene in self._saved.items()}
        self._go(replace(self._now, scene=change(self.scene)))

    def _remember(self) -> None:
        self._past = [*self._past[1 - MOST_UNDOS :], self._now]
        self._future.clear()
        self.gesture = None

    def _travel(self, source: list[_Document], target: list[_Document]) -> None:
        if source:
            target.append(self._now)
            self.gesture = None
            self._go(source.pop())

    def _go(self, document: _Document) -> None:
        self._now = document
        self.changed.emit()
        self.changed_late.emit()
