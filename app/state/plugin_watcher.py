"""Loads plug-in files on a thread, and again whenever one is saved."""

from pathlib import Path
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from ravine.app.runtime.jobs import Job
from ravine.app.state.file_watcher import FileWatcher
from ravine.core.base.files import expand_home, real, version
from ravine.core.base.language import listed, tr
from ravine.core.base.progress import Report, stoppable


class PluginWatcher(QObject):
    loaded = pyqtSignal()  # the catalog has changed; `names` holds the file's optimizers
    failed = pyqtSignal(str)  # the file, or some of its optimizers, did not load

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self.job = Job(self)
        self._versions: dict[Path, object] = {}  # of each file, when it was last read
        self._waiting: list[Path] = []
        self._loading: Path | None = None
        self._watcher = FileWatcher(self)
        self._watcher.touched.connect(self._reload_changed)
        self.job.finished.connect(self._install)
        self.job.failed.connect(self._fail)

    def load(self, path: Path) -> None:
        """Load a file and watch it, even if it fails: the next save may fix it."""
        path = real(expand_home(path))
        self._versions.setdefault(path, None)
        if path == self._loading:  # the older version may never finish
            self.job.cancel()
        if path not in self._waiting:
            self._waiting.append(path)
        self._start_next()

    def _start_next(self) -> None:
        if self.job.busy or not self._waiting:
            return
        path = self._loading = self._waiting.pop(0)
        self._versions[path] = version(path)
        self._watcher.watch(path)

        def work(report: Report) -> object:
            from ravine.core.plugins.loading import prepare

            return stoppable(lambda: prepare(path, report, apart=True), report)

        self.job.start(work)

    def _install(self, prepared: Any) -> None:
        from ravine.core.plugins.loading import install

        self.names = install(prepared)
        self.loaded.emit()
        if complaints := prepared.complaints():
            others = listed(list(prepared.problems)[1:])
            more = [tr("These cannot run either: {names}.", names=others)] if others else []
            rest = tr("The rest of the file has loaded.")
            self.failed.emit("\n".join([complaints[0], *more, rest]))
        self._start_next()

    def _fail(self, problem: str) -> None:
        self.failed.emit(problem)
        self._start_next()

    def _reload_changed(self) -> None:
        for path, last_read in list(self._versions.items()):
            if version(path) not in (None, last_read):
                self.load(path)
