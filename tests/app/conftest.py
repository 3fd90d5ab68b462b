"""A real window, and a user who works it with real mouse and key events."""

from unittest.mock import patch

import pytest
from PyQt6.QtCore import QEvent, QEventLoop, QPoint, QPointF, QSettings, Qt
from PyQt6.QtGui import QMouseEvent, QWheelEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication, QWidget

from ravine.app.controls.canvas import Canvas
from ravine.app.drawing.theme import load_fonts
from ravine.app.main import window_settings
from ravine.app.runtime.jobs import Job
from ravine.app.state.playback import Playback
from ravine.app.window.window import Window
from ravine.core.scene.file import load_scene

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier


@pytest.fixture(scope="session", autouse=True)
def fonts(qapp):
    load_fonts()


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("settings")
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))


def playback_held():
    """On a slow machine, a playing figure is always busy with its next frame, until it ends."""
    return patch.object(Playback, "advance", lambda playback, seconds: None)


class User:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.windows = []

    def open(self, scene=None, source=None, size=(1280, 720), wait=True):
        """A window on a scene: a dict with a scene file's keys, a lesson's name or a file."""
        self.window = Window(load_scene(scene), source)
        self.windows.append(self.window)
        self.window.resize(*size)
        self.window.begin()
        self.window.activateWindow()
        (self.wait if wait else QApplication.processEvents)()
        return self.window

    def wait(self, timeout=60_000):
        """Until all work has ended."""

        def is_quiet():
            QApplication.processEvents()  # a paint may start more
            return not any(job.busy for job in self.window.findChildren(Job))

        with playback_held():
            self.qtbot.waitUntil(lambda: is_quiet() and is_quiet(), timeout=timeout)

    def find(self, name, within=None):
        """The first widget in sight with this accessible name."""
        widgets = (within or self.window).findChildren(QWidget)
        return next(w for w in widgets if w.accessibleName() == name and w.isVisible())

    def click(self, widget, at=None):
        widget = self.find(widget) if isinstance(widget, str) else widget
        self.drag(widget, at or widget.rect().center().toPointF())

    def type(self, field, text, enter=True):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)
        self.let_edits_land()

    def pick(self, combo, text):
        combo.showPopup()
        view = combo.view()
        view.setCurrentIndex(combo.model().index(combo.findText(text), 0))
        QTest.keyClick(view, Qt.Key.Key_Return)
        self.window.activateWindow()
        QApplication.processEvents()
        self.let_edits_land()

    def let_edits_land(self):
        """A user sees what an action has done before the next. Long work goes on meanwhile."""
        window = self.window

        def is_due():
            page = window.page
            is_quick = page.job.busy and not page.view.slow and not page.run_button.isVisible()
            canvases = window.findChildren(Canvas)
            return is_quick or window.store.job.busy or any(canvas.behind for canvas in canvases)

        with playback_held():
            while is_due():
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def press(self, key, modifier=PLAIN):
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)
        self.let_edits_land()

    def mouse(self, widget, kind, at, held=False):
        """One event: "move", "press" or "release", at a QPointF or (x, y) of the widget."""
        widget = widget.viewport() if hasattr(widget, "viewport") else widget
        at = QPointF(*at) if isinstance(at, tuple) else QPointF(at)
        kinds = QEvent.Type
        event, button, buttons = {
            "move": (kinds.MouseMove, NONE, LEFT if held else NONE),
            "press": (kinds.MouseButtonPress, LEFT, LEFT),
            "release": (kinds.MouseButtonRelease, LEFT, NONE),
        }[kind]
        QApplication.sendEvent(
            widget, QMouseEvent(event, at, widget.mapToGlobal(at), button, buttons, PLAIN)
        )

    def drag(self, widget, first, *others, release=True):
        self.mouse(widget, "move", first)
        self.mouse(widget, "press", first)
        for point in others:
            self.mouse(widget, "move", point, held=True)
        if release:
            self.mouse(widget, "release", (first, *others)[-1])
        self.let_edits_land()

    def scroll(self, widget, at, clicks):
        widget = widget.viewport() if hasattr(widget, "viewport") else widget
        at, turn = QPointF(*at), QPoint(0, 120 * clicks)
        phase = Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(at, widget.mapToGlobal(at), QPoint(), turn, NONE, PLAIN, phase, False)
        QApplication.sendEvent(widget, event)


@pytest.fixture
def user(qtbot):
    user = User(qtbot)
    with window_settings():
        yield user
    for window in user.windows:
        window.shut_down()
        window.hide()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def rest_after(monkeypatch):
    """The pointer counts as moving, however slow the machine is, until a test sets a short time."""

    def choose(milliseconds):
        monkeypatch.setattr("ravine.app.controls.canvas.REST_MS", milliseconds)

    choose(600_000)
    return choose
