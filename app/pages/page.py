"""What every tab does: it computes the current view, draws it, and says when that is stale."""

from pathlib import Path
from typing import Any, ClassVar

from PyQt6.QtCore import QPointF, pyqtSignal
from PyQt6.QtGui import QShowEvent
from PyQt6.QtWidgets import QMenu

from ravine.app.controls.canvas import Canvas
from ravine.app.controls.slider import Slider
from ravine.app.controls.widgets import delay, disconnect_all
from ravine.app.drawing.look import Look
from ravine.app.pages.note_controls import NoteControls
from ravine.app.pages.page_layout import PageLayout
from ravine.app.pages.work import Work
from ravine.app.runtime.jobs import Job
from ravine.app.state.store import Store
from ravine.app.views import View
from ravine.core.base.language import sentences, tr, tr_as, translatable
from ravine.core.scene import TAB_OF, Lesson, Scene

# Work that starts by itself is usually quick, so its progress bar and Stop button appear late.
PROGRESS_DELAY_MS, STOP_DELAY_MS = 200, 700
STALE = translatable("The settings or data have changed since this ran.")
STALE_AND_SLOW = translatable("The settings or data have changed. Run takes {estimate}.")
STOPPED = translatable("Stopped before the end.")


class Page(PageLayout):
    """A subclass adds its controls in `build`."""

    # It stands where a slow view has nothing to show yet.
    invitation: ClassVar[str] = translatable("Press Run to begin.")
    finished = pyqtSignal()  # these two are of the current view's work
    failed = pyqtSignal(str)
    figure_arrived = pyqtSignal()  # on any of its canvases

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._works = {name: Work.of(store, view) for name, view in self.views.items()}
        self.work = next(iter(self._works.values()))
        self._lesson: Lesson | None = None
        self._replay_due = False
        self._step_due: int | None = None
        self._progress_delay = delay(self, self.show_status)
        self._stop_delay = delay(self, self.show_status)
        self.note_controls = NoteControls(store, self.canvas, self.playback)
        self.menu = QMenu(self)
        self.build()
        self.restore_layout()

        self._canvases = self.figures.findChildren(Canvas)
        self.canvas.laid_out.connect(self._fit_playback)
        for canvas in self._canvases:
            canvas.laid_out.connect(self.figure_arrived)
            store.settled.connect(canvas.rest)
            canvas.pointed.connect(self._scrub)
            canvas.released.connect(store.settle)
        self.canvas.menu_requested.connect(self._show_menu)
        self.canvas.rested.connect(self._finish_draft)
        self.lesson_reset.connect(self.ask)
        self.run_button.clicked.connect(self.run_or_stop)
        for signal, slot in self._connections():
            signal.connect(slot)
        store.changed.connect(self._hurry_if_dragged)
        store.changed_late.connect(self.follow)
        store.opened.connect(self._on_opened)
        store.run_requested.connect(self._run_if_shown)
        if self.result is not None:
            self._draw()

    def build(self) -> None:
        """Fill the panel with `add`, and perhaps `tools`, `figures` and `middle`."""

    def refresh(self) -> None:
        """The scene has changed, or the page has been shown."""

    def fill_menu(self, menu: QMenu) -> None:
        """Add to the figure's context menu, which begins with the notes."""

    def show_result(self) -> None:
        """`result` is new, or None."""

    def result_to_draw(self) -> Any:
        """The result as the canvas shows it. A page may adjust its view."""
        return self.result

    def on_opened(self) -> None:
        """Another scene has been opened on this page. A lesson or a slide starts by itself."""
        lesson = self.store.scene.lesson
        if self.view.starts_itself or lesson.text or lesson.questions or self.presenting:
            self.ask()

    def reopen(self, step: int | None) -> None:
        """A figure has been opened. Make it again and, for a still, pause at its `step`."""
        self.ask()
        if step is not None:
            self.pause_at(step)

    def pause_at(self, step: int) -> None:
        self._step_due, self._replay_due = step, False
        self.playback.pause()
        self._seek_if_due()

    def leave_work(self) -> None:
        """Let slow work go on without this page, for the one that replaces it."""
        for signal, slot in self._connections():
            signal.disconnect(slot)
        for work in self._works.values():
            disconnect_all(work)
            if not work.waits:
                work.forget()

    def open_file(self, file: Path) -> None:
        """A file that is not a scene has been dropped on the window. The Data page takes those."""

    def work_of(self, view: str) -> Work:
        return self._works[view]

    @property
    def view(self) -> View:
        return self.work.view

    @property
    def job(self) -> Job:
        return self.work.job

    @property
    def result(self) -> Any:
        return self.work.result

    @property
    def stale(self) -> bool:
        return self.work.is_stale(self.store.scene)

    @property
    def waits(self) -> bool:
        return self.work.waits

    @property
    def unanswered(self) -> bool:
        """Whether the view needs Run: it has no current result, and none is being computed."""
        return self.waits and (self.result is None or self.stale) and not self.job.busy

    @property
    def draft_is_due(self) -> bool:
        """Whether the figures are about to catch up with a drag."""
        computing = self.job.busy and not self.view.slow
        return self.canvas.drafting and (computing or any(each.behind for each in self._canvases))

    def cancel_drag(self) -> bool:
        """End a drag of a slider or on a figure, and undo it. Return whether there was one."""
        has_edited = self.store.gesture not in (None, "chosen")  # a choice is older than the drag
        parts: list[Canvas | Slider] = [*self._canvases, *self.findChildren(Slider)]
        was_dragged = any(part.end_drag() for part in parts)
        if was_dragged:
            self.store.drop_waiting()
            if has_edited:
                self.store.undo()
        return was_dragged

    def compute(self) -> None:
        """Start the current view's work. For a slow view, this is what Run does."""
        if self.view.slow:
            self.playback.to_end()
        dragging = self.store.gesture is not None and not self.view.slow
        self.work.start(self.store.scene, follows=dragging, draft=self.canvas.drafting)
        self.show_status()

    def ask(self) -> None:
        """Start the work without Run, unless it is long."""
        if self.unanswered and self.work.may_start_by_itself(self.store.scene):
            self.compute()

    def run_or_stop(self) -> None:
        if self.job.busy:
            self.work.stop()
        elif self.waits:
            self._stop_delay.stop()
            self.compute()

    def replay(self) -> None:
        """Play from the start, once the figure is up to date."""
        if self._step_due is not None:
            return
        self._replay_due = self.job.busy or self.canvas.behind
        if not self._replay_due:
            self.playback.replay()

    def exportable(self) -> tuple[Scene, Any]:
        """The scene to export, with its result if that is current and can be made again."""
        scene = self.store.scene
        if self.result is None or self.stale:
            return scene, None
        if self.work.complete:
            return scene, self.result
        result = self.view.stopped(self.result)
        shorter = self.view.reproduce(result, scene)
        return (scene, None) if shorter is None else (shorter, result)

    def follow(self) -> None:
        """Bring the page up to date with the scene."""
        scene = self.store.scene
        if not self.isVisible() or scene.view not in self.views:
            return
        self._follow_lesson(scene.lesson if TAB_OF[self.store.first_view] == self.tab else Lesson())
        if scene.view != self.view.name:
            self._switch(self._works[scene.view])
        self.view_buttons[scene.view].setChecked(True)
        self.canvas.take_look(Look().of_scene(scene))
        if not self.view.slow and not self.work.is_started_for(scene):
            self._stop_delay.start(STOP_DELAY_MS)
            (self.compute if self.work.may_start_by_itself(scene) else self.work.hold)()
        elif self.work.restyle(scene):
            self._draw()
        self.refresh()
        self.show_status()

    def follow_files(self) -> None:
        """Catch up with a data file that another program may have changed."""
        if self.work.job_inputs is not None and not self.work.is_started_for(self.store.scene):
            self.follow()

    def show_status(self) -> None:
        waits, busy = self.waits, self.job.busy
        stale = waits and self.result is not None and self.stale
        self.progress.setVisible(busy and (waits or not self._progress_delay.isActive()))
        self.run_button.setVisible(waits or (busy and not self._stop_delay.isActive()))
        self.run_button.setText(tr("Stop") if busy else tr_as("button", "Run"))
        self.run_button.setAccessibleName(self.run_button.text())
        estimate, refusal = self.work.estimate(self.store.scene) if self.unanswered else ("", "")
        unfinished = self.work.held and not self.view.slow and not self.work.complete
        if stale:
            self.set_status(tr(STALE_AND_SLOW if estimate else STALE, estimate=estimate))
        else:
            self.set_status(tr(STOPPED) if unfinished and self.result is not None else "")
        self.problem.say(self.work.problem or refusal)
        self.canvas.veil(stale or bool(self.work.problem))
        if self.result is None:
            cost = tr("On one core, it takes {estimate}.", estimate=estimate) if estimate else ""
            note = sentences(tr(self.invitation), cost)
            self.canvas.empty(note if self.unanswered and not refusal else "")

    def showEvent(self, a0: QShowEvent | None) -> None:
        self.follow()

    def _connections(self) -> list[tuple[Any, Any]]:
        return [
            (self.work.changed, self._draw),
            (self.work.finished, self._finish),
            (self.work.failed, self._fail),
            (self.job.progressed, self._show_progress),
            (self.job.busy_changed, self._show_busy),
        ]

    def _hurry_if_dragged(self) -> None:
        if self.store.gesture not in (None, "formula") and self.isVisible():
            for canvas in self._canvases:
                canvas.hurry()

    def _finish_draft(self) -> None:
        if self.work.is_draft:
            self.compute()

    def _switch(self, work: Work) -> None:
        for signal, slot in self._connections():
            signal.disconnect(slot)
        if not self.view.slow:
            self.work.forget()
        self.work, self._step_due = work, None
        for signal, slot in self._connections():
            signal.connect(slot)
        self.progress.reset()
        self._draw()
        if self.view.starts_itself:
            self.ask()

    def _run_if_shown(self) -> None:
        if self.store.scene.view in self.views and (self.result is None or self.stale):
            self.compute()

    def _on_opened(self) -> None:
        self._lesson, scene = None, self.store.scene
        for work in self._works.values():
            if work.view.slow and not work.is_started_for(scene):
                work.stop()
                if work.is_stale(scene):
                    work.forget()
        self._step_due = None
        self.follow()
        if self.work.held and self.stale:  # the figure is of the scene before
            self.work.forget()
            self.follow()
        if self.isVisible():
            self.on_opened()

    def _follow_lesson(self, lesson: Lesson) -> None:
        if lesson != self._lesson:
            before, self._lesson = self._lesson, lesson
            if before and lesson.reads_like(before):  # a run moved; the student keeps their place
                self.lesson.follow_changes(lesson)
            else:
                self.show_lesson(lesson)

    def _draw(self) -> None:
        self.work.restyle(self.store.scene)
        if self.result is not None:
            self.canvas.display(self.view.figure, self.result_to_draw())
        elif self.view.slow or self.work.job_inputs is None:
            self.playback.fit(0, "", int)
        self.show_result()
        self.show_status()

    def _fit_playback(self) -> None:
        if (figure := self.canvas.figure) is not None:
            self.playback.fit(figure.length, figure.unit, figure.count)
        if self._replay_due:
            self.replay()
        self._seek_if_due()

    def _seek_if_due(self) -> None:
        ready = self.work.complete and not (self.job.busy or self.stale or self.canvas.behind)
        if self._step_due is not None and ready and (figure := self.canvas.figure):
            step, self._step_due = self._step_due, None
            self.playback.seek(figure.position_of(step))

    def _finish(self) -> None:
        if self.view.starts_itself and self.isVisible() and self.playback.at_end:
            self.replay()
        self.finished.emit()

    def _fail(self, problem: str) -> None:
        self._replay_due = False
        self.show_status()
        self.failed.emit(problem)

    def _show_menu(self, point: QPointF) -> None:
        self.menu.clear()
        self.note_controls.fill_menu(self.menu, point)
        self.fill_menu(self.menu)
        if not self.menu.isEmpty():
            self.menu.popup(self.canvas.mapToGlobal(point * self.canvas.magnification).toPoint())

    def _scrub(self, region: str, step: float) -> None:
        if region == "step" and self.canvas.figure:
            self.playback.seek(round(step / self.canvas.figure.steps_per_position))

    def _show_progress(self, done: float) -> None:
        self.progress.setValue(round(100 * done))

    def _show_busy(self, busy: bool) -> None:
        if not busy:
            self._progress_delay.stop()
            self.progress.reset()
        elif self.progress.isHidden():  # each move of a drag starts the delay again
            self._progress_delay.start(PROGRESS_DELAY_MS)
        self.show_status()
