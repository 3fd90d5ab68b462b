"""Choosing what a clip animates: the steps, or one setting over a range."""

from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QWidget

from ravine.app.controls.fields import EntryField
from ravine.app.controls.layout import column, frame, row
from ravine.app.controls.widgets import Combo, caption, describe, label
from ravine.core.base.language import tr
from ravine.core.scene import Scene
from ravine.core.scene.sweep import Sweep, SweptSetting, settings


class SweepFields(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._scene = Scene()
        self._settings: list[SweptSetting] = []
        self.combo = Combo()
        describe(
            self.combo,
            tr("Animate"),
            tr("Play the figure, or watch it change as one setting moves."),
        )
        self.combo.activated.connect(self._pick)
        self.ends = (
            EntryField(tr("From"), tr("The value in the first frame.")),
            EntryField(tr("To"), tr("The value in the last frame.")),
        )
        for end in self.ends:
            end.entered.connect(self.changed)
        self._range = frame(
            "", row(caption(tr("from")), self.ends[0], label(tr("to"), "muted"), self.ends[1])
        )
        self.setLayout(column(row(caption(tr("animate")), self.combo), self._range, spacing=4))

    def offer(self, scene: Scene | None) -> None:
        """List the scene's settings; with no scene, or no settings, stay out of sight."""
        if scene is not None:
            chosen = [setting.name for setting in self._chosen()]
            self._scene, self._settings = scene, settings(scene)
            names = [tr("the playback"), *(setting.title for setting in self._settings)]
            kept = (i for i, setting in enumerate(self._settings, 1) if setting.name in chosen)
            self.combo.show_names(names, next(kept, 0))
            self._range.setVisible(self.combo.currentIndex() > 0)
        self.setVisible(scene is not None and bool(self._settings))

    def fill_in(self, scene: Scene, text: str) -> None:
        """Show a sweep that is spelled as for `--sweep`, or none."""
        self.offer(scene)
        self.combo.setCurrentIndex(0)
        if text:
            self.combo.setCurrentIndex(self._settings.index(Sweep.parse(text, scene).setting) + 1)
            for end, typed in zip(self.ends, text.rpartition("=")[2].split(":"), strict=True):
                end.display(typed)

    def text(self) -> str:
        """The sweep as `--sweep` spells it."""
        first, last = (end.text() for end in self.ends)
        return "".join(f"{setting.name}={first}:{last}" for setting in self._chosen())

    def _chosen(self) -> list[SweptSetting]:
        """The setting to animate, or an empty list for the playback."""
        index = self.combo.currentIndex()
        return [self._settings[index - 1]] if index > 0 else []

    def _pick(self, index: int) -> None:
        if index:
            for end, text in zip(
                self.ends, self._settings[index - 1].usual_range(self._scene), strict=True
            ):
                end.display(text)
        self.changed.emit()
