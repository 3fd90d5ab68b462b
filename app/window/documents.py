"""Opening and saving scenes, recent files, and the copy that outlives a crash or a close."""

from contextlib import suppress
from pathlib import Path

from PyQt6.QtCore import QObject, Qt, pyqtSignal
from PyQt6.QtWidgets import QMessageBox, QWidget

from ravine.app.controls.file_dialogs import ask_what_to_open, ask_where_to_save
from ravine.app.controls.widgets import delay
from ravine.app.preferences import settings
from ravine.app.store import Store
from ravine.core.errors import BadInput, explain
from ravine.core.lessons import lessons
from ravine.core.optimizers import OPTIMIZERS
from ravine.core.scene import Scene
from ravine.core.scene_file import FIGURES, open_scene, save_scene

OPENABLE = (".toml", *FIGURES)
MOST_RECENT = 10
AUTOSAVE_DELAY = 1000  # milliseconds


def own_file(source: Path | None) -> Path | None:
    """The file that Save would write to: never a lesson, and never a figure."""
    is_own = source and source.suffix.lower() not in FIGURES and source not in lessons().values()
    return source if is_own else None


def _left_off(restored: Scene) -> tuple[Path | None, Scene]:
    """The file that the last session was editing, if it still opens, and what that holds."""
    if name := settings().value("last_session_of", ""):
        with suppress(BadInput):
            return Path(name), open_scene(name).edit(view=restored.view)
    return None, restored


class Documents(QObject):
    failed = pyqtSignal(str)

    def __init__(self, window: QWidget, store: Store, source: Path | None) -> None:
        super().__init__(window)
        self.source = source  # the lesson, scene file or figure that was opened last
        self._window = window
        self._store = store
        self._refused: Path | None = None
        folder = Path(settings().fileName()).parent
        self._autosave_file, self.last_session = (
            folder / "autosave.toml",
            folder / "last-session.toml",
        )
        self.left_unsaved = False  # by the last launch
        with suppress(OSError):
            self._autosave_file.replace(self.last_session)
            self.left_unsaved = settings().value("unsaved", False, bool)
            settings().setValue("last_session_of", settings().value("autosave_of", ""))
        self._due = delay(self, self.autosave)
        self._autosaved = store.scene
        store.changed.connect(self._schedule_autosave)
        self._remember(source)

    def open(self, source: Path, *, ask: bool = True) -> bool:
        try:
            open_scene(source)  # a file that will not open is no reason to ask about saving
            if ask and not self.may_leave():
                return False
            scene = open_scene(source)  # which may just have changed it
        except BadInput as error:
            self._refused = source if OPTIMIZERS.advice in str(error) else None
            self.failed.emit(str(error))
            return False
        self._refused = None
        self.autosave()
        self.source, saved = (
            _left_off(scene) if source == self.last_session else (source.absolute(), scene)
        )
        self._store.open(saved, own_file(self.source))
        if scene != saved:  # as an edit, so that it counts as unsaved
            self._store.set(scene)
            self._store.opened.emit()
        self._remember(self.source)
        return True

    def retry(self) -> None:
        """Open the scene that lacked a plug-in, now that one has been loaded."""
        if self._refused is not None:
            self.open(self._refused)

    def ask_open(self) -> None:
        kinds = f"Scenes and figures ({' '.join(f'*{suffix}' for suffix in OPENABLE)})"
        if file := ask_what_to_open(self._window, "Open a scene", kinds):
            self.open(file)

    def restore(self) -> None:
        self.open(self.last_session)

    def reset(self) -> None:
        if self.may_leave():
            self.autosave()
            self.source = None
            self._store.open(Scene(view=self._store.scene.view))

    def save(self) -> bool:
        return self._write(self._store.file) if self._store.file else self.save_as()

    def save_as(self) -> bool:
        name = self._store.file.name if self._store.file else "scene.toml"
        file = ask_where_to_save(self._window, name, "Scenes (*.toml)")
        return file is not None and self._write(file)

    def may_leave(self) -> bool:
        """Ask before unsaved changes to an opened file are left behind."""
        file = self._store.file
        if file is None or not self._store.modified:
            return True
        buttons = QMessageBox.StandardButton
        box = QMessageBox(self._window)
        box.setWindowTitle("Ravine")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"Save the changes to {file.name}?")
        box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
        box.setDefaultButton(buttons.Save)
        answer = box.exec()
        box.deleteLater()
        return answer == buttons.Discard or (answer == buttons.Save and self.save())

    def recent(self) -> list[Path]:
        return [Path(name) for name in settings().value("recent", [], list)]

    def autosave(self) -> None:
        """Only edited scenes are kept, so a look at a lesson never pushes out real work."""
        self._due.stop()
        store = self._store
        if store.modified and store.scene != self._autosaved:
            try:
                self._autosave_file.parent.mkdir(parents=True, exist_ok=True)
                save_scene(store.scene, self._autosave_file)
                settings().setValue("autosave_of", str(store.file or ""))
            except (OSError, BadInput) as error:
                self.failed.emit(f"The recovery copy could not be written. {explain(error)}")
            self._autosaved = store.scene
            settings().setValue("unsaved", True)

    def _schedule_autosave(self) -> None:
        if not self._due.isActive():
            self._due.start(AUTOSAVE_DELAY)

    def _write(self, file: Path) -> bool:
        try:
            if file.suffix.lower() in FIGURES:
                raise BadInput(f"{file.name}: a scene's name ends in .toml; Export writes figures")
            self.autosave()
            save_scene(self._store.scene, file)
        except (OSError, BadInput) as error:
            self.failed.emit(f"Not saved. {explain(error)}")
            return False
        self.source = file
        self._store.saved_as(file)
        self._remember(file)
        settings().setValue("unsaved", False)
        if self._autosaved.edit(view=self._store.scene.view) == self._store.scene:
            settings().setValue("autosave_of", str(file))
        return True

    def _remember(self, file: Path | None) -> None:
        if file is not None and file not in lessons().values():
            files = dict.fromkeys([file, *self.recent()])
            settings().setValue("recent", [str(recent) for recent in files][:MOST_RECENT])
