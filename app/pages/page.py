"""What every tab shares: controls on the left, a figure on the right, playback and Export."""

from collections.abc import Hashable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from PyQt6.QtCore import QByteArray, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QHideEvent, QShowEvent
from PyQt6.QtWidgets import QLayout, QProgressBar, QSplitter, QWidget

from ravine.app.controls.canvas import Canvas
from ravine.app.controls.file_dialogs import settings
from ravine.app.controls.notice import Notice
from ravine.app.controls.transport import Transport
from ravine.app.controls.widgets import (
    Message,
    Scroller,
    button,
    column,
    frame,
    label,
    restyle,
    row,
)
from ravine.app.jobs import Job
from ravine.app.playback import Playback
from ravine.app.store import Store
from ravine.app.views import View, views_of
from ravine.core.scene import Lesson, Scene

PANEL_WIDTH = 330
PATIENCE = 200  # milliseconds before work in progress is shown as such


class Page(QWidget):
    """A subclass adds its controls in `build`. The page computes and draws the current view."""

    tab: ClassVar[str]
    invitation: ClassVar[str] = "Press Run to begin."  # where a slow view has nothing to show yet
    export_requested = pyqtSignal()

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.views = views_of(self.tab)
        self.view = next(iter(self.views.values()))
        self.result: Any = None  # on show; it may be partial
        self.result_scene = store.scene  # which the newest work was started from
        self.presenting = False
        self._inputs: Hashable = None
        self._kept: dict[str, tuple[Any, Scene]] = {}  # slow views' results, while another shows
        self._lesson: Lesson | None = None
        self._replay_due = False

        self.playback = Playback(self)
        self.canvas = Canvas(self.playback)
        self.canvas.setMinimumSize(360, 220)
        self.job = Job(self)
        self._patience = QTimer(self)
        self._patience.setSingleShot(True)
        self._lay_out()
        self.build()
        self.figures.restoreState(settings().value(f"{self.tab}-split", QByteArray(), QByteArray))

        self.job.partial.connect(self._take)
        self.job.finished.connect(self._finish)
        self.job.failed.connect(self._fail)
        self.job.progressed.connect(self._show_progress)
        self.job.busy_changed.connect(self._show_busy)
        self._patience.timeout.connect(self._show_status)
        store.changed_late.connect(self._follow)
        store.opened.connect(self._on_opened)

    def build(self) -> None:
        """Fill the panel with `add`, and perhaps `tools`, `figures` and `middle`."""

    def refresh(self) -> None:
        """The scene has changed, or the page has come into sight."""

    def show_result(self) -> None:
        """`result` is new, or None."""

    def on_opened(self) -> None:
        """Another scene has been opened on this page. A lesson or a slide starts by itself."""
        unanswered = self.view.slow and (self.result is None or self.stale)
        if (self.store.scene.lesson.text or self.presenting) and unanswered and not self.job.busy:
            self.compute()

    def open_file(self, file: Path) -> None:
        """A file that is no scene has been dropped on the window. The Data page takes those."""

    def add(self, *items: QWidget | QLayout | str) -> None:
        """Append to the panel. A string is a heading."""
        for item in items:
            if isinstance(item, str):
                item = column(label(item.upper(), "heading"), margins=(0, 6, 0, 0))
            if isinstance(item, QLayout):
                self._controls.addLayout(item)
            else:
                self._controls.addWidget(item)

    @property
    def stale(self) -> bool:
        return self.view.inputs(self.store.scene) != self.view.inputs(self.result_scene)

    def compute(self, scene: Scene | None = None) -> None:
        """Start the current view's work. For a slow view, this is what Run does."""
        self.result_scene = scene or self.store.scene
        self._inputs = self.view.inputs(self.result_scene)
        self.problem.say()
        if self.view.slow:
            self.playback.to_end()
        work = partial(self.view.compute, self.result_scene)
        self.job.start(work, follows=self.store.gesture is not None and not self.view.slow)
        self._show_status()

    def replay(self) -> None:
        """Play from the start, once the figure is up to date."""
        self._replay_due = self.job.busy
        if not self.job.busy:
            self.playback.replay()

    def exportable(self) -> tuple[Scene, Any]:
        """The scene to export, with its result if that should not be computed again."""
        scene = self.store.scene
        if not self.view.slow or self.result is None:
            return scene, None
        if self.stale:
            scene = self.result_scene.edit(view=scene.view, title=scene.title)
        return scene, self.result

    def present(self, presenting: bool, magnification: float) -> None:
        self.presenting = presenting
        self.panel.setVisible(not presenting)
        self.export_button.setVisible(not presenting)
        self.panel_button.setVisible(presenting)
        restyle(self.lesson, "large", presenting)
        for canvas in self.findChildren(Canvas):
            if not self.panel.isAncestorOf(canvas):
                canvas.magnify(magnification)

    def remember_layout(self) -> None:
        settings().setValue(f"{self.tab}-split", self.figures.saveState())

    def showEvent(self, a0: QShowEvent | None) -> None:
        self._follow()

    def hideEvent(self, a0: QHideEvent | None) -> None:
        if self.playback.playing:
            self.playback.to_end()

    def _lay_out(self) -> None:
        self._controls = column()
        self.panel = Scroller(
            "panel", PANEL_WIDTH, frame("", column(self._controls, None, margins=12))
        )
        self.view_buttons = {
            name: button(view.title, view.help, partial(self.store.show_view, name), "quiet")
            for name, view in self.views.items()
        }
        for view_button in self.view_buttons.values():
            view_button.setCheckable(True)
            view_button.setAutoExclusive(True)
        self.status = label(role="warning")
        self.progress = QProgressBar()
        self.progress.setAccessibleName("Progress")
        self.progress.setTextVisible(False)
        self.progress.setFixedWidth(110)
        self.run_button = button("Run", "Start or stop (Ctrl+R).", self.run_or_stop, "primary")
        self.run_button.setMinimumWidth(72)
        self.tools = row(spacing=2)  # at the right of the bar above the figure
        switch = row(*(self.view_buttons.values() if len(self.views) > 1 else ()), spacing=2)
        self.bar = row(
            switch, None, self.status, self.progress, self.tools, self.run_button, spacing=8
        )
        self.lesson = Notice()
        self.problem = Message()
        self.figures = QSplitter(Qt.Orientation.Vertical)  # more can go below the canvas
        self.figures.setChildrenCollapsible(False)
        self.figures.setHandleWidth(1)
        self.figures.addWidget(self.canvas)
        self.figures.setStretchFactor(0, 1)
        self.middle = row(self.figures, spacing=0)  # more can go beside it
        self.transport = Transport(self.playback)
        self.export_button = button(
            "Export…", "Save a clip, a picture or the numbers (Ctrl+E).", self.export_requested.emit
        )
        restyle(self.export_button, "role", "primary")
        self.panel_button = button("Controls", "Show or hide the panel.", self._toggle_panel)
        self.panel_button.hide()
        foot = row(
            self.transport,
            self.panel_button,
            self.export_button,
            spacing=12,
            margins=(10, 6, 12, 6),
        )
        foot.setStretch(0, 1)
        head = column(self.lesson, self.bar, self.problem, margins=(10, 6, 12, 0))
        stage = column(head, self.middle, frame("transport", foot), spacing=0)
        stage.setStretch(1, 1)
        self.setLayout(row(self.panel, frame("stage", stage), spacing=0))

    def run_or_stop(self) -> None:
        if self.view.slow and self.job.busy:
            self.job.cancel()
        elif self.view.slow:
            self.compute()

    def _toggle_panel(self) -> None:
        self.panel.setVisible(self.panel.isHidden())

    def _follow(self) -> None:
        scene = self.store.scene
        if not self.isVisible() or scene.view not in self.views:
            return
        if scene.lesson != self._lesson:
            self._lesson = lesson = scene.lesson
            aside = f"Try this: {lesson.exercise}" if lesson.exercise else ""
            self.lesson.say(lesson.text, heading=lesson.heading, aside=aside)
        if scene.view != self.view.name:
            self._switch(self.views[scene.view])
        self.view_buttons[scene.view].setChecked(True)
        if not self.view.slow and self.view.inputs(scene) != self._inputs:
            self.compute()
        elif self.result is None:
            self.canvas.empty(self.invitation if self.view.slow and not self.job.busy else "")
        elif (dressed := self.view.dress(self.result, scene)) is not self.result:
            self._take(dressed)
        self.refresh()
        self._show_status()

    def _switch(self, view: View) -> None:
        self.job.cancel()
        if self.view.slow:
            self._kept[self.view.name] = self.result, self.result_scene
        self.view, self._inputs = view, None
        self.problem.say()
        result, self.result_scene = self._kept.pop(view.name, (None, self.store.scene))
        self._take(result)

    def _on_opened(self) -> None:
        self._lesson = None
        if self.view.slow and self.stale:
            self.job.cancel()
            self._take(None)
        self._follow()
        if self.isVisible():
            self.on_opened()

    def _take(self, result: Any) -> None:
        self.result = result = None if result is None else self.view.dress(result, self.store.scene)
        if result is None:
            self.canvas.empty(self.invitation if self.view.slow else "")
        else:
            self.canvas.display(self.view.figure, result)
        if (figure := self.canvas.figure) is not None:
            self.playback.fit(figure.length, figure.unit, figure.count)
        elif self.view.slow:
            self.playback.fit(0, "", int)
        self.canvas.veil(self.view.slow and result is not None and self.stale)
        self.show_result()

    def _finish(self, result: Any) -> None:
        self._take(result)
        if self._replay_due:
            self.replay()

    def _fail(self, problem: str) -> None:
        self.problem.say(problem)
        self._show_status()

    def _show_progress(self, done: float) -> None:
        self.progress.setValue(round(100 * done))

    def _show_busy(self, busy: bool) -> None:
        if not busy:
            self._patience.stop()
            self.progress.reset()
        elif not self._patience.isActive() and self.progress.isHidden():
            self._patience.start(PATIENCE)
        self._show_status()

    def _show_status(self) -> None:
        slow, busy = self.view.slow, self.job.busy
        stale = slow and self.result is not None and self.stale
        self.progress.setVisible(busy and (slow or not self._patience.isActive()))
        self.run_button.setVisible(slow)
        self.run_button.setText("Stop" if busy else "Run")
        self.run_button.setAccessibleName(self.run_button.text())
        self.status.setText("Stale: the settings have changed since this ran." if stale else "")
        self.canvas.veil(stale or bool(self.problem.text()))
