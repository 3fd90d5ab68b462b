"""During a drag, the window paints once for each move: the controls together with the figures."""

from PyQt6.QtCore import QEvent, QObject, Qt
from PyQt6.QtWidgets import QApplication, QWidget

from ravine.app.controls.widgets import delay

MAX_HOLD_MS = 10  # the controls wait no longer than this for a slow figure


class PaintHold(QObject):
    """Qt asks for a paint only once. So a request that is held must be sent again."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._holding = False
        self._limit = delay(self, self.retry)
        self._limit.setTimerType(Qt.TimerType.PreciseTimer)

    def holds(self, draft_is_due: bool) -> bool:
        """Whether the window's request to paint should wait."""
        if draft_is_due and not self._holding:
            self._limit.start(MAX_HOLD_MS)
        elif not draft_is_due:
            self._limit.stop()
        self._holding = self._limit.isActive()
        return self._holding

    def retry(self) -> None:
        if self._holding:
            QApplication.sendEvent(self._window, QEvent(QEvent.Type.UpdateRequest))
