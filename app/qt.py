"""Starting Qt, with a display or without."""

import ctypes
import gc
import os
import sys

from PyQt6 import sip
from PyQt6.QtCore import QMessageLogContext, QtMsgType, qInstallMessageHandler
from PyQt6.QtGui import QGuiApplication

from ravine.app.figures.theme import load_fonts
from ravine.core.errors import BadInput

NO_SCREEN = "To make a figure without one, use: ravine export -o race.gif"
M_ARENA_MAX = -8
_ours: list[QGuiApplication] = []  # Qt's application lives only while Python holds it


def start_headless() -> None:
    """Enough of Qt to paint figures."""
    if QGuiApplication.instance() is None:
        qInstallMessageHandler(_on_message)
        # On Windows, offscreen sees no system font, so whatever Inter lacks would be a box.
        platform = "windows" if sys.platform == "win32" else "offscreen"
        QGuiApplication.setDesktopSettingsAware(False)  # there may be no desktop to ask
        _ours.append(QGuiApplication(["ravine", "-platform", platform]))
    load_fonts()


def start_with_display() -> None:
    from PyQt6.QtWidgets import QApplication

    if sys.platform == "linux":  # with a heap for each thread, a long session keeps a gigabyte idle
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    if not isinstance(QGuiApplication.instance(), QApplication):
        screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
        if sys.platform == "linux" and not any(map(os.environ.get, screens)):
            raise BadInput(f"there is no display to open the window on. {NO_SCREEN}")
        if _ours:  # a figure was exported first, by an application that cannot show a window
            gc.collect()
            sip.delete(_ours.pop())
            QGuiApplication.setDesktopSettingsAware(True)
        qInstallMessageHandler(_on_message)
        _ours.append(QApplication(["ravine"]))
    load_fonts()


def _on_message(kind: QtMsgType, context: QMessageLogContext, message: str | None) -> None:
    """Qt aborts when it cannot open a window, and blames one library whatever the cause."""
    if kind == QtMsgType.QtFatalMsg:
        if "platform plugin" in (message or ""):
            message = (
                "the window could not open: the display does not answer, or Qt's system "
                f"libraries are missing (`make run` installs them). {NO_SCREEN}"
            )
        print(f"ravine: {message}", file=sys.stderr, flush=True)
        os._exit(2 if NO_SCREEN in (message or "") else 1)
