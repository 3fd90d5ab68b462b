"""The export dialog. It is not modal: the window stays live, and the preview follows it."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QDialog, QWidget

from ravine.app.controls.file_dialogs import ask_where_to_save, file_kind
from ravine.app.controls.form import Fields, Form, in_sight, keys
from ravine.app.controls.layout import column, frame, row
from ravine.app.controls.question import Button, ask
from ravine.app.controls.slider import Slider
from ravine.app.controls.style import current_theme
from ravine.app.controls.widgets import (
    Fold,
    Message,
    Scroller,
    button,
    delay,
    describe,
    label,
    one_of,
    progress_bar,
)
from ravine.app.export.estimate import ADVICE, clip_cost
from ravine.app.export.export_job import ExportJob
from ravine.app.export.frames import earlier_frames
from ravine.app.export.kinds import KINDS
from ravine.app.export.look_fields import PanelFields, TextFields
from ravine.app.export.options import PAGE, PRESETS, Options
from ravine.app.export.preview import Preview
from ravine.app.export.sweep_fields import SweepFields
from ravine.app.state.preferences import settings
from ravine.app.state.store import Store
from ravine.app.views import find_view
from ravine.core.base.errors import BadInput, explain
from ravine.core.base.files import check_target, same_file
from ravine.core.base.language import tr
from ravine.core.scene import Scene
from ravine.core.scene.file import input_files, read_record

RARE = ("text", "fps", "bare")


class ExportDialog(QDialog):
    exported = pyqtSignal(Path)

    def __init__(
        self, parent: QWidget, store: Store, source: Callable[[], tuple[Scene, Any]]
    ) -> None:
        """`source` gives the scene to export, and its result if that is not to be computed."""
        super().__init__(parent)
        self.setWindowTitle(tr("Export"))
        self._store = store
        self._source = source
        self._reopened: Scene | None = None
        self.kind = "GIF"
        self.options = Options(size=PRESETS["slide"].size, theme=current_theme().name)
        self.job = ExportJob(self)
        self._preview_due = delay(self, self._start_preview)

        captions = {name: (tr(name), tr(kind.help)) for name, kind in KINDS.items()}
        self.kind_buttons = one_of(captions, self.choose)
        self.about = label(role="muted")
        self.fields = Fields(in_sight(("frames", "sweep", "moment", "panels", *RARE)), self._edit)
        self.rare = Fields(keys(*RARE), self._edit)
        self.more = Fold(tr("More options"), lambda: self.rare)
        self.title = Form(store, (), keys("title"))
        self.sweep, self.panels = SweepFields(), PanelFields()
        self.texts = Fold(tr("Font and axis labels"), partial(TextFields, store))
        self.preview = Preview()
        self.moment = Slider()
        describe(self.moment, tr("Preview position"), tr("Drag to look through the clip."))
        self.moment.setRange(0, 100)
        self.moment.setValue(100)
        self.problem = Message()
        self.estimate = Message("muted")
        self.progress = progress_bar()
        self.cancel_button = button(
            tr("Close"), tr("Stop the export, or close this dialog."), self.reject
        )
        self.export_button = button(
            tr("Export…"), tr("Choose a file, and write it."), self._ask_file, "primary"
        )
        self.export_button.setDefault(True)

        controls = self.title, self.fields, self.sweep, self.texts, self.more
        content = frame("", column(*controls, None, spacing=4, margins=(0, 0, 6, 0)))
        panel = Scroller("", 304, content)
        panel.setFrameShape(panel.Shape.NoFrame)
        foot = row(self.progress, None, self.cancel_button, self.export_button)
        foot.setStretch(0, 4)
        self.setLayout(
            column(
                row(*self.kind_buttons.values(), None, self.about, spacing=2),
                row(panel, column(self.preview, self.moment, self.panels, None), spacing=10),
                self.problem,
                self.estimate,
                foot,
                spacing=10,
                margins=16,
            )
        )
        self.preview.job.failed.connect(self.problem.say)
        self.job.progressed.connect(self._show_progress)
        self.job.busy_changed.connect(self._show_busy)
        self.job.failed.connect(self.problem.say)
        self.job.finished.connect(self._finish)
        self.moment.valueChanged.connect(self._start_preview)
        self.sweep.changed.connect(self.refresh)
        self.panels.changed.connect(self.refresh)
        store.changed.connect(self.refresh)
        self._show_busy(False)

    def open_at(self, step: int | None) -> None:
        """Show the dialog. A still picture is of `step`, or of the end."""
        scene, result = self._source()
        if result is not None or scene != self._reopened:  # a figure that waits keeps its step
            self.options = self.options.edit(step=step)
        self.show()
        self.raise_()
        self.activateWindow()
        self.export_button.setFocus()
        self.refresh()

    def fill_in(self, figure: Path) -> tuple[int | None, str]:
        """Take the format and the options with which the open scene was exported as `figure`.

        Returns the step that it shows, which is None for a clip, and a warning or "".
        """
        scene, suffix = self._store.scene, figure.suffix.lower()
        try:
            record = read_record(figure)
            options = Options.read(record.options)
            self.sweep.fill_in(scene, options.sweep)
            self.panels.fill_in(find_view(scene.view), options.panels)
        except BadInput as error:
            return None, tr("The figure's export options could not be read. {error}", error=error)
        if not record.options:
            return None, ""
        self.options, self._reopened = options.edit(size=options.pixels, moment=None), scene
        names = {(kind.suffix, kind.frames): name for name, kind in KINDS.items()}
        self.choose(names.get((suffix, options.frames), self.kind))
        step = sys.maxsize if options.step is None else options.step
        return None if options.moves(suffix) or suffix == PAGE else step, record.changed_data(scene)

    def choose(self, kind: str) -> None:
        self.kind = kind
        if self.options.is_handout and kind != "PDF":
            self._edit("preset", "slide", False)
        self.refresh()

    def export_to(self, file: Path) -> None:
        self.problem.say()
        scene, result = self._source()
        options = self._options(scene)
        try:
            check_target(file, self._inputs(scene))
            earlier = earlier_frames(file, options.frame_count) if options.frames else []
        except (BadInput, OSError) as error:
            self.problem.say(explain(error))
            return
        if not earlier or self._may_replace(earlier):
            self.job.write(scene, file, options, result)

    def reject(self) -> None:
        """Cancel an export that is under way; with none, close."""
        if self.job.busy:
            self.job.cancel()
        else:
            self.preview.job.cancel()
            super().reject()

    def _inputs(self, scene: Scene) -> list[Path]:
        """The files not to replace. They include the scene's, and data that Undo can restore."""
        store = self._store
        used = [file for data in store.own_data.values() for file in data.files()]
        return [*input_files(scene), *used, *filter(None, [store.file])]

    def _may_replace(self, frames: list[Path]) -> bool:
        question = tr(
            "Replace the {count:,} frames of the earlier clip with this name?", count=len(frames)
        )
        answers = {Button.Cancel: tr("Cancel"), Button.Yes: tr("Replace")}
        return ask(self, question, "", answers) == Button.Yes

    def _suggested_name(self, scene: Scene, suffix: str) -> str:
        folder, inputs = Path(settings().value("folder", "")), self._inputs(scene)
        name = f"{scene.view}{suffix}"
        while any(name == file.name.lower() or same_file(folder / name, file) for file in inputs):
            name = f"exported-{name}"
        return name

    def _options(self, scene: Scene) -> Options:
        """The options that apply to this kind of file."""
        kind = KINDS[self.kind]
        texts = {"panels": self.panels.text(scene.view), "sweep": self.sweep.text()}
        values = self.options.values() | texts
        applying = {key: values[key] for key in kind.option_keys(scene.view)}
        return Options(frames=kind.frames).edit(**applying)

    def _edit(self, key: str, value: Any, dragging: bool) -> None:
        self.options = self.options.edit(**{key: value})
        if key == "preset" and self.options.is_handout:
            self.kind, self.options = "PDF", self.options.edit(theme="light")
        if key == "preset" or not self.options.size:
            self.options = self.options.edit(size=PRESETS[self.options.preset].size)
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        scene, result = self._source()
        applying = KINDS[self.kind].option_keys(scene.view)
        self.kind_buttons[self.kind].setChecked(True)
        self.about.setText(tr(KINDS[self.kind].help))
        for fields in (self.fields, self.rare):
            fields.display(self.options)
            for key, control in fields.controls.items():
                control.setVisible(key in applying)
        self.title.setVisible(self.kind != "CSV")
        for widget in (self.texts, self.more):
            widget.setVisible("size" in applying)
        self.panels.offer(find_view(scene.view), "panels" in applying)
        self.sweep.offer(scene if "sweep" in applying else None)
        self.moment.setVisible("sweep" in applying)
        self.problem.say()
        self.estimate.say()
        with self.problem.catching():
            self._estimate(scene, result)
        self._preview_due.start(30)

    def _estimate(self, scene: Scene, result: object) -> None:
        """Say how long a long export takes, or refuse it."""
        options, suffix = self._options(scene), KINDS[self.kind].suffix
        options.check_for(Path(f"figure{suffix}"))
        cost = clip_cost(scene, options, suffix)
        cost.check(tr(ADVICE))
        if result is None:
            cost += find_view(scene.view).cost(scene)
        self.estimate.say(
            "" if cost.is_small else tr("This export takes {time}.", time=cost.describe())
        )

    def _start_preview(self) -> None:
        scene, result = self._source()
        moment = None if self.moment.isHidden() else self.moment.value() / 100
        with self.problem.catching():
            options = self._options(scene)
            if self.kind == "LaTeX":  # it holds the table of results
                options = options.edit(results=True)
            self.preview.draw(scene, options, result, moment, self.moment.isSliderDown())

    def _ask_file(self) -> None:
        (scene, result), suffix = self._source(), KINDS[self.kind].suffix
        with self.problem.catching():
            self._estimate(scene, result)
            name = self._suggested_name(scene, suffix)
            if file := ask_where_to_save(self, name, file_kind(tr(self.kind), suffix)):
                self.export_to(file)

    def _show_progress(self, done: float) -> None:
        self.progress.setValue(round(100 * done))

    def _show_busy(self, busy: bool) -> None:
        self.progress.reset()
        self.progress.setVisible(busy)
        self.export_button.setEnabled(not busy)
        self.cancel_button.setText(tr("Cancel") if busy else tr("Close"))

    def _finish(self) -> None:
        self.accept()
        self.exported.emit(self.job.file)
