"""An export from the window, which runs on a thread and can be cancelled."""

from functools import partial
from pathlib import Path
from threading import Lock

from PyQt6.QtCore import QObject

from ravine.app.export.options import Options
from ravine.app.export.write import export
from ravine.app.runtime.jobs import Job
from ravine.core.base.progress import Cancelled
from ravine.core.scene import Scene


class ExportJob(Job):
    """Either it is cancelled and changes no file, or it writes the file and says so."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.file = Path()
        self._decision = Lock()  # whoever takes it first decides: `cancel`, or the export

    def write(self, scene: Scene, file: Path, options: Options, result: object) -> None:
        self.file, self._decision = file, Lock()
        confirm = partial(_go_on_unless_cancelled, self._decision)
        self.start(partial(export, scene, file, options, result, before_replacing=confirm))

    def cancel(self) -> None:
        """It is too late once the export has begun to put its files in place."""
        if self._decision.acquire(blocking=False):
            super().cancel()


def _go_on_unless_cancelled(decision: Lock) -> None:
    if not decision.acquire(blocking=False):
        raise Cancelled
