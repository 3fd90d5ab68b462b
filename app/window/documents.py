"""Opening, saving and restoring scenes, and following a file that is changed elsewhere."""

from contextlib import suppress
from pathlib import Path

from PyQt6.QtCore import QObject, pyqtSignal
from PyQt6.QtWidgets import QWidget

from ravine.app.controls.file_dialogs import ask_what_to_open, ask_where_to_save, file_kind
from ravine.app.controls.question import Button, ask
from ravine.app.controls.widgets import finish_typing
from ravine.app.state.file_watcher import FileWatcher
from ravine.app.state.preferences import settings
from ravine.app.state.store import Document, Store
from ravine.app.window import recovery
from ravine.core.base.errors import BadInput, explain
from ravine.core.base.files import digest_of
from ravine.core.base.language import sentences, tr
from ravine.core.optimizers.runs import UnknownOptimizer
from ravine.core.scene import Scene
from ravine.core.scene.file import FIGURES, open_scene, save_scene
from ravine.core.scene.lessons import lessons

OPENABLE = (".toml", *FIGURES)
MAX_RECENT = 10


def document_of(scene: Scene, source: Path | None) -> Document:
    """The document of a scene that was just read. Save never writes to a lesson or a figure."""
    is_built_in = source in lessons().values()
    if source is None or source.suffix.lower() in FIGURES or is_built_in:
        return Document(scene, scene.view, source=source, is_built_in=is_built_in)
    if recovery.is_copy(source):
        return _restored(scene, recovery.origin_of(source))
    return Document(scene, scene.view, source, digest_of(source), source)


def _restored(scene: Scene, origin: recovery.Origin) -> Document:
    """A recovery copy is an unsaved edit of its file, if that still opens."""
    if origin.file:
        with suppress(BadInput):
            return Document(open_scene(origin.file), scene.view, Path(origin.file), origin.digest)
    return Document(None, scene.view)


class Documents(QObject):
    opened = pyqtSignal()  # after the pages have taken the new scene
    failed = pyqtSignal(str)
    announced = pyqtSignal(str, object)  # with a button's text and action, or None

    def __init__(self, window: QWidget, store: Store, source: Path | None) -> None:
        super().__init__(window)
        self._window = window
        self._store = store
        self._refused: Path | None = None
        self._noticed = ""  # the digest of the last outside change that was reported
        self._watched: Path | None = None
        self._watcher = FileWatcher(self)
        self.recovery = recovery.Recovery(self, store)
        self.recovery.failed.connect(self.failed)
        self._watcher.touched.connect(self._follow_file)
        store.changed.connect(self._watch_new_file)
        self._watch_new_file()
        self._note_source(source)

    def open(self, source: Path, *, quietly: bool = False) -> bool:
        """With `quietly`, it asks about unsaved changes only if they have no recovery copy."""
        source = source.absolute()
        try:
            open_scene(source)  # a file that will not open is no reason to ask about saving
            if not self.may_leave(quietly=quietly):
                return False
            scene = recovery.with_own_arrays(open_scene(source))  # saving may have changed it
        except (BadInput, OSError) as error:
            self._refused = source if isinstance(error, UnknownOptimizer) else None
            self.failed.emit(explain(error))
            return False
        self._refused = None
        self._store.open(scene, document_of(scene, source))
        self._note_source(source)
        self.opened.emit()
        return True

    def retry(self) -> None:
        """Open the scene that lacked a plug-in, now that one has been loaded."""
        if self._refused is not None:
            self.open(self._refused)

    def ask_open(self, folder: Path | None = None) -> None:
        kinds = file_kind(tr("Scenes and figures"), *OPENABLE)
        if file := ask_what_to_open(self._window, tr("Open a scene"), kinds, folder):
            self.open(file)

    def offer_to_restore(self) -> None:
        """Mention the scenes that were left unsaved since the last such offer."""
        offered, unsaved = settings().value("offered", [], list), recovery.restorable()
        if copies := [copy for copy in unsaved if copy.name not in offered]:
            settings().setValue("offered", [copy.name for copy in unsaved])
            text, action = tr("Your last scene was not saved."), tr("Restore it")
            if len(copies) > 1:
                earlier = tr("Earlier ones are under File → Restore an unsaved scene.")
                text = sentences(text, earlier)
            self.announced.emit(text, (action, lambda: self.open(copies[0])))

    def reset(self) -> None:
        if self.may_leave():
            self._store.open(Scene(view=self._store.scene.view))

    def save(self) -> bool:
        self.catch_up()
        document = self._store.document
        if document.file is None:
            return self.save_as()
        if (
            document.saved == self._store.scene
            and digest_of(document.file) == document.digest != ""
        ):
            return True  # writing would only remove the comments of a hand-written file
        return self._write(document.file)

    def save_as(self) -> bool:
        name = self._store.file.name if self._store.file else "scene.toml"
        file = ask_where_to_save(self._window, name, file_kind(tr("Scenes"), ".toml"))
        return file is not None and self._write(file)

    def may_leave(self, *, quietly: bool = False) -> bool:
        """Ask about unsaved changes, unless they belong to no file and have a recovery copy."""
        self.catch_up()
        file, is_kept = self._store.file, self.recovery.update()
        if not self._store.modified or (is_kept and (quietly or file is None)):
            return True
        name = file.name if file else ""
        question = (
            tr("Save the changes to {name}?", name=name)
            if file
            else tr("Save the changes to this scene?")
        )
        if self._store.document.is_missing:
            question = tr("{name} was deleted or moved. Save it again?", name=name)
        answer = ask(
            self._window,
            question,
            "" if is_kept else tr("The recovery copy could not be written."),
            {Button.Save: tr("Save"), Button.Discard: tr("Discard")},
        )
        if answer == Button.Discard:
            self.recovery.discard()
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def catch_up(self) -> None:
        """Before the scene is saved or left, take in every change that is still on its way."""
        finish_typing()
        self._store.finish_waiting()
        self._check_file_exists()

    def _check_file_exists(self) -> None:
        """A scene whose file is gone counts as unsaved, since the window holds the only version."""
        document = self._store.document
        if document.file is not None and document.digest:
            self._store.set_missing(not digest_of(document.file))

    def recent(self) -> list[Path]:
        return [Path(name) for name in settings().value("recent", [], list)]

    def _note_source(self, source: Path | None) -> None:
        """Note where the store's new document came from."""
        if source is not None and recovery.is_copy(source):
            if self.recovery.update():  # the scene has a copy of its own now
                recovery.remove_if_free(source)
            source = self._store.file
        self._store.document.source = source
        self._remember(source)

    def _write(self, file: Path) -> bool:
        if self._is_changed_elsewhere() and file.resolve() == self._own_file().resolve():
            if not self._store.modified and self._reload():
                return True
            return self._resolve_conflict()
        return self._overwrite(file)

    def _overwrite(self, file: Path) -> bool:
        try:
            if file.suffix.lower() in FIGURES:
                raise BadInput(
                    tr(
                        "{name}: a scene's name ends in .toml; Export writes figures",
                        name=file.name,
                    )
                )
            if recovery.is_in_folder(file):
                raise BadInput(tr("this folder is for recovery copies, so choose another one"))
            save_scene(self._store.scene, file)
        except (OSError, BadInput) as error:
            self.failed.emit(tr("Not saved. {problem}", problem=explain(error)))
            return False
        self._store.saved_as(file, digest_of(file))
        self.recovery.update()
        self._remember(file)
        return True

    def _resolve_conflict(self) -> bool:
        """Ask which version to keep. Returns whether the window's version was saved."""
        file = self._own_file()
        answer = ask(
            self._window,
            tr("{name} was changed both here and elsewhere.", name=file.name),
            tr(
                "Save as keeps both versions. Reload shows the other version, and Undo brings "
                "yours back. Overwrite destroys the other version."
            ),
            {Button.Save: tr("Save as…"), Button.Open: tr("Reload"), Button.Yes: tr("Overwrite")},
        )
        if answer == Button.Open:
            self.open(file, quietly=True)
        if answer == Button.Yes:
            return self._overwrite(file)
        return answer == Button.Save and self.save_as()

    def _own_file(self) -> Path:
        assert self._store.file is not None
        return self._store.file

    def _is_changed_elsewhere(self) -> bool:
        """A file that is gone does not count, since saving then destroys nothing."""
        document = self._store.document
        return document.file is not None and digest_of(document.file) not in ("", document.digest)

    def _reload(self) -> bool:
        file = self._own_file()
        digest = digest_of(file)  # first, so that a change during the reading counts as a new one
        try:
            self._store.reload(open_scene(file), digest)
        except BadInput as error:
            self.failed.emit(
                tr(
                    "The file was changed elsewhere, and could not be reloaded. {error}",
                    error=error,
                )
            )
            return False
        self.announced.emit(
            tr("Reloaded {name}, which was changed elsewhere.", name=file.name), None
        )
        return True

    def _follow_file(self) -> None:
        self._watch()
        self._check_file_exists()
        if not self._is_changed_elsewhere():
            self._noticed = ""
        elif (digest := digest_of(file := self._own_file())) != self._noticed:
            self._noticed = digest
            finish_typing()
            if self._store.modified:
                text = tr("{name} was changed both here and elsewhere.", name=file.name)
                self.announced.emit(text, (tr("Choose a version…"), self._choose_version))
            else:
                self._reload()

    def _watch_new_file(self) -> None:
        if self._store.file != self._watched:
            self._watched = self._store.file
            self._watcher.clear()
            self._watch()
            self._watcher.touch()  # Undo can bring back a file that has not been watched

    def _watch(self) -> None:
        if self._watched:
            self._watcher.watch(self._watched)

    def _choose_version(self) -> None:
        """The offer may outlast the conflict, and must not then save a file without a question."""
        if self._is_changed_elsewhere():
            self.save()

    def _remember(self, file: Path | None) -> None:
        if file is not None and file not in lessons().values():
            files = dict.fromkeys([file, *self.recent()])
            settings().setValue("recent", [str(recent) for recent in files][:MAX_RECENT])
