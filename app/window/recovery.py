"""Recovery copies: a scene file for every scene with unsaved changes, beside the settings.

A copy is removed only when its changes are saved, undone or discarded. No two scenes share one.
Arrays that were given in Python are files beside the copies, and last while any copy names them.
"""

import json
import os
import tempfile
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from PyQt6.QtCore import QLockFile, QObject, pyqtSignal

from ravine.app.controls.widgets import delay
from ravine.app.state.preferences import settings
from ravine.app.state.store import Store
from ravine.app.window.tab_names import TAB_NAMES
from ravine.core.base.errors import BadInput, explain
from ravine.core.base.files import version, write_file
from ravine.core.base.language import sentences, tr
from ravine.core.network.data.given import is_given, temporary_copy
from ravine.core.scene import TAB_OF, Scene
from ravine.core.scene.file import save_scene

WRITE_DELAY_MS = 1000


@dataclass(frozen=True)
class Origin:
    """What a copy is a copy of. This is stored beside it, as JSON."""

    name: str = field(default_factory=lambda: tr("Untitled"))
    file: str = ""
    digest: str = ""  # of that file's content before the changes were made


def folder() -> Path:
    return Path(settings().fileName()).parent / "unsaved"


def is_copy(file: Path) -> bool:
    return is_in_folder(file) or file in _older_copies()


def is_in_folder(file: Path) -> bool:
    return os.path.realpath(file.parent) == os.path.realpath(folder())


def restorable() -> list[Path]:
    """The copies that no window is working on, newest first."""
    return sorted(filter(_is_free, _all_copies()), key=written_at, reverse=True)


def written_at(copy: Path) -> float:
    """Seconds since the epoch; 0 if another window has just removed the copy."""
    return (version(copy) or (0,))[0] / 1e9


def origin_of(copy: Path) -> Origin:
    try:
        return Origin(**json.loads(copy.with_suffix(".json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return Origin()


def with_own_arrays(scene: Scene) -> Scene:
    """The scene with its own copy of any arrays in this folder, as Undo may need them later."""

    def own(path: str) -> str:
        is_here = is_given(path) and is_in_folder(Path(path)) and Path(path).exists()
        return temporary_copy(path) if is_here else path

    return scene.edit(data=scene.data.with_paths(own))


def remove_if_free(copy: Path) -> None:
    if _is_free(copy):
        _remove(copy)


class Recovery(QObject):
    """Keeps the copy of the store's scene up to date, and leaves it behind with the scene."""

    failed = pyqtSignal(str)

    def __init__(self, parent: QObject, store: Store) -> None:
        super().__init__(parent)
        self._store = store
        self._document, self._scene = store.document, store.scene
        self._discarded: Scene | None = None
        self._lock: QLockFile | None = None
        self._problem = ""
        self._due = delay(self, self.update)
        store.changed.connect(self._follow)

    def update(self) -> bool:
        """Write or remove the copy now. Returns whether the scene can be left without loss."""
        self._due.stop()
        if not self._document.differs_from(self._scene) or self._scene is self._discarded:
            _remove(self._copy)
            self._remove_unused_arrays()
            return True
        try:
            self._write()
        except (OSError, BadInput) as error:
            if not self._problem:  # once, not at every edit
                self._problem = sentences(
                    tr("The recovery copy could not be written."), explain(error)
                )
                self.failed.emit(self._problem)
            return False
        self._problem = ""
        self._remove_unused_arrays()
        return True

    def discard(self) -> None:
        self._discarded = self._scene
        self.update()

    def release(self) -> bool:
        """Update the copy for the last time, and let any window restore it."""
        is_safe = self.update()
        if self._lock:
            self._lock.unlock()
        self._lock = None
        return is_safe

    def write_temporary_copy(self) -> Path:
        """The last resort, when the usual folder cannot be written and nobody can be asked."""
        # Only this user can read the folder, which may get the scene's arrays too.
        copy = Path(tempfile.mkdtemp(prefix="ravine-unsaved-"), "scene.toml")
        save_scene(self._scene, copy)
        return copy

    @property
    def _copy(self) -> Path:
        return folder() / f"{self._document.key}.toml"

    def _follow(self) -> None:
        if self._store.document is not self._document:
            self.release()
            self._document, self._discarded = self._store.document, None
        self._scene = self._store.scene
        if not self._due.isActive():
            self._due.start(WRITE_DELAY_MS)

    def _write(self) -> None:
        document, scene, copy = self._document, self._scene, self._copy
        copy.parent.mkdir(parents=True, exist_ok=True)
        self._lock = self._lock or _lock_of(copy)
        if not self._lock.isLocked():
            self._lock.tryLock()
        if document.file:
            origin = Origin(document.file.name, str(document.file), document.digest)
        else:
            untitled = tr("Untitled ({tab})", tab=tr(TAB_NAMES[TAB_OF[scene.view]]))
            origin = Origin(scene.title or scene.lesson.heading or untitled)
        save_scene(scene, copy)
        if origin != origin_of(copy):
            write_file(copy.with_suffix(".json"), json.dumps(asdict(origin)).encode())

    def _remove_unused_arrays(self) -> None:
        """Another window may be writing a copy, so the last one to finish does this."""
        with suppress(OSError):  # a copy that cannot be read may need any of the arrays
            arrays = [file for file in folder().iterdir() if is_given(file.name)]
            others = (lock for lock in folder().glob("*.lock") if lock.stem != self._document.key)
            if arrays and all(map(_is_free, others)):
                copies = b"".join(copy.read_bytes() for copy in folder().glob("*.toml"))
                for file in arrays:
                    if file.name.encode() not in copies:
                        file.unlink()


def _all_copies() -> list[Path]:
    with suppress(OSError):
        return [*folder().glob("[!.]*.toml"), *filter(Path.is_file, _older_copies())]
    return []


def _older_copies() -> list[Path]:
    """Where version 0.2 left its copies."""
    return [folder().with_name(name) for name in ("autosave.toml", "last-session.toml")]


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(1)  # Qt breaks a stale lock only if no living process holds it
    return lock


def _is_free(copy: Path) -> bool:
    if not copy.with_suffix(".lock").exists():
        return True
    lock = _lock_of(copy)
    is_free = lock.tryLock() or lock.error() != QLockFile.LockError.LockFailedError
    lock.unlock()
    return is_free


def _remove(copy: Path) -> None:
    for file in (copy, copy.with_suffix(".json")):
        with suppress(OSError):
            file.unlink()
