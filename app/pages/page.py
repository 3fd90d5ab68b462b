"""What every tab does: it computes the current view, draws it, and knows when that is stale."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from PyQt6.QtGui import QShowEvent

from ravine.app.controls.canvas import Canvas
from ravine.app.controls.widgets import delay
from ravine.app.jobs import Job
from ravine.app.pages.stage import Stage
from ravine.app.store import Store
from ravine.app.views import View
from ravine.core.scene import Lesson, Scene

PATIENCE = 200  # milliseconds before work in progress is shown as such
STALE = "Stale: the settings have changed since this ran."


@dataclass(frozen=True)
class Answer:
    """A result, which may be partial or not there yet, with what it was computed from."""

    scene: Scene
    inputs: Hashable = None  # as they were then: a data file may have changed since
    result: Any = None


class Page(Stage):
    """A subclass adds its controls in `build`."""

    invitation: ClassVar[str] = "Press Run to begin."  # where a slow view has nothing to show yet

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.view = next(iter(self.views.values()))
        self._shown = self._asked = Answer(store.scene)
        self._kept: dict[str, Answer] = {}  # slow views' results, while another shows
        self._lesson: Lesson | None = None
        self._replay_due = False
        self.job = Job(self)
        self._patience = delay(self, self.show_status)
        self.build()
        self.restore_layout()

        for canvas in self.figures.findChildren(Canvas):
            canvas.pointed.connect(self._scrub)
            canvas.released.connect(store.settle)
        self.canvas.laid_out.connect(self._fit_playback)
        self.run_button.clicked.connect(self.run_or_stop)
        self.job.partial.connect(self._arrive)
        self.job.finished.connect(self._finish)
        self.job.failed.connect(self._fail)
        self.job.progressed.connect(self._show_progress)
        self.job.busy_changed.connect(self._show_busy)
        store.changed_late.connect(self.follow)
        store.opened.connect(self._on_opened)

    def build(self) -> None:
        """Fill the panel with `add`, and perhaps `tools`, `figures` and `middle`."""

    def refresh(self) -> None:
        """The scene has changed, or the page has come into sight."""

    def show_result(self) -> None:
        """`result` is new, or None."""

    def on_opened(self) -> None:
        """Another scene has been opened on this page. A lesson or a slide starts by itself."""
        if self.view.starts_itself or self.store.scene.lesson.text or self.presenting:
            self.ask()

    def open_file(self, file: Path) -> None:
        """A file that is no scene has been dropped on the window. The Data page takes those."""

    @property
    def result(self) -> Any:
        return self._shown.result

    @property
    def stale(self) -> bool:
        return self.view.inputs(self.store.scene) != self._shown.inputs

    @property
    def unanswered(self) -> bool:
        """Whether a slow view has neither a fresh result nor one on the way."""
        return self.view.slow and (self.result is None or self.stale) and not self.job.busy

    def compute(self) -> None:
        """Start the current view's work. For a slow view, this is what Run does."""
        self._asked = self._question()
        self.problem.say()
        if self.view.slow:
            self.playback.to_end()
        work = partial(self.view.compute, self._asked.scene)
        self.job.start(work, follows=self.store.gesture is not None and not self.view.slow)
        self.show_status()

    def ask(self) -> None:
        if self.unanswered:
            self.compute()

    def adopt(self, result: Any) -> None:
        """Show a result for the present scene that needed no work."""
        self._show(replace(self._question(), result=result))

    def stop(self) -> None:
        if self.job.busy:
            self.job.cancel()
            if self.view.slow and self.result is not None:
                self._show(replace(self._shown, result=self.view.stopped(self.result)))

    def run_or_stop(self) -> None:
        if self.view.slow:
            (self.stop if self.job.busy else self.compute)()

    def replay(self) -> None:
        """Play from the start, once the figure is up to date."""
        self._replay_due = self.job.busy or self.canvas.behind
        if not self._replay_due:
            self.playback.replay()

    def exportable(self) -> tuple[Scene, Any]:
        """The scene to export, with its result if that should not be computed again."""
        scene = self.store.scene
        if not self.view.slow or self.result is None:
            return scene, None
        if self.stale:
            scene = self._shown.scene.edit(view=scene.view, title=scene.title)
        return scene, self.result

    def follow(self) -> None:
        """Bring the page up to date with the scene."""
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
        if not self.view.slow and self.view.inputs(scene) != self._asked.inputs:
            self.compute()
        elif self.result is None:
            self.canvas.empty(self.invitation if self.unanswered else "")
        elif (dressed := self.view.dress(self.result, scene)) is not self.result:
            self._show(replace(self._shown, result=dressed))
        self.refresh()
        self.show_status()

    def show_status(self) -> None:
        slow, busy = self.view.slow, self.job.busy
        stale = slow and self.result is not None and self.stale
        self.progress.setVisible(busy and (slow or not self._patience.isActive()))
        self.run_button.setVisible(slow)
        self.run_button.setText("Stop" if busy else "Run")
        self.run_button.setAccessibleName(self.run_button.text())
        self.status.setText(STALE if stale else "")
        self.canvas.veil(stale or bool(self.problem.text()))

    def showEvent(self, a0: QShowEvent | None) -> None:
        self.follow()

    def _question(self) -> Answer:
        return Answer(self.store.scene, self.view.inputs(self.store.scene))

    def _switch(self, view: View) -> None:
        self.stop()
        if self.view.slow:
            self._kept[self.view.name] = self._shown
        self.view, self._asked = view, Answer(self.store.scene)
        self.problem.say()
        self._show(self._kept.pop(view.name, self._asked))
        if view.starts_itself:
            self.ask()

    def _on_opened(self) -> None:
        self._lesson = None
        self._kept.clear()
        if self.view.slow and self.view.inputs(self.store.scene) != self._asked.inputs:
            self.stop()
        if self.view.slow and self.stale:
            self._show(Answer(self.store.scene))
        self.follow()
        if self.isVisible():
            self.on_opened()

    def _arrive(self, result: Any) -> None:
        self._show(replace(self._asked, result=result))

    def _finish(self, result: Any) -> None:
        self._replay_due |= self.view.starts_itself and self.isVisible() and self.playback.at_end
        self._arrive(result)

    def _show(self, answer: Answer) -> None:
        if answer.result is None:
            self._shown = answer
            self.canvas.empty(self.invitation if self.view.slow else "")
            if self.view.slow:
                self.playback.fit(0, "", int)
        else:
            self._shown = replace(answer, result=self.view.dress(answer.result, self.store.scene))
            self.canvas.display(self.view.figure, self.result)
        self.show_result()
        self.show_status()

    def _fit_playback(self) -> None:
        if (figure := self.canvas.figure) is not None:
            self.playback.fit(figure.length, figure.unit, figure.count)
        if self._replay_due:
            self.replay()

    def _scrub(self, region: str, step: float) -> None:
        if region == "step" and self.canvas.figure:
            self.playback.seek(round(step / self.canvas.figure.stride))

    def _fail(self, problem: str) -> None:
        self._replay_due = False
        self.problem.say(problem)
        self.show_status()

    def _show_progress(self, done: float) -> None:
        self.progress.setValue(round(100 * done))

    def _show_busy(self, busy: bool) -> None:
        if not busy:
            self._patience.stop()
            self.progress.reset()
        elif not self._patience.isActive() and self.progress.isHidden():
            self._patience.start(PATIENCE)
        self.show_status()
