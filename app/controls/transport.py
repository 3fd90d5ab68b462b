"""Play, pause, step, scrub, speed and loop."""

from PyQt6.QtCore import QSize, Qt
from PyQt6.QtWidgets import QToolButton, QWidget

from ravine.app.controls.layout import row
from ravine.app.controls.slider import Slider
from ravine.app.controls.style import icon
from ravine.app.controls.widgets import Combo, describe, icon_button, label
from ravine.app.state.playback import Playback
from ravine.core.base.language import tr

SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)


class Transport(QWidget):
    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._playback = playback
        self._icons = {False: icon("play"), True: icon("pause")}
        self.play = icon_button("play", tr("Play or pause (Space)"), playback.toggle, "primary")
        self.scrubber = Slider()
        describe(self.scrubber, tr("Position"), tr("Drag to move through the animation."))
        self.scrubber.valueChanged.connect(playback.seek)
        self.counter = label(role="muted")
        self.counter.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.speed = Combo()
        describe(self.speed, tr("Speed"), tr("How fast the animation plays."))
        self.speed.addItems(f"{speed:g}×" for speed in SPEEDS)
        self.speed.setCurrentIndex(SPEEDS.index(1))
        self.speed.setFixedWidth(70)
        self.speed.currentIndexChanged.connect(self._set_speed)
        self.loop = icon_button("loop", tr("Loop"), role="toggle")
        self.loop.setCheckable(True)
        self.loop.toggled.connect(self._set_loop)
        buttons = row(
            icon_button("back", tr("Step back (Left)"), playback.back),
            self.play,
            icon_button("forward", tr("Step forward (Right)"), playback.forward),
            spacing=3,
        )
        self.setLayout(row(buttons, self.scrubber, self.counter, self.speed, self.loop, spacing=10))
        playback.moved.connect(self._show_position)
        playback.state_changed.connect(self._show_state)
        self._show_state()
        self.magnify(1)

    def magnify(self, magnification: float) -> None:
        for button in self.findChildren(QToolButton):
            button.setIconSize(QSize(16, 16) * magnification)
        self.play.setFixedSize(QSize(30, 30) * magnification)

    def _count(self, position: float) -> str:
        playback = self._playback
        now, last = playback.count(position), playback.count(playback.length)
        return tr("{unit} {now} / {last}", unit=tr(playback.unit), now=now, last=last)

    def _show_state(self) -> None:
        playback = self._playback
        self.setEnabled(playback.length > 0)
        self.play.setIcon(self._icons[playback.playing])
        widest = "".join("0" if c.isdigit() else c for c in self._count(playback.length))
        # A label of a fixed size does not make the window lay itself out at every step.
        self.counter.setFixedSize(self.counter.fontMetrics().horizontalAdvance(widest) + 8, 24)
        self._show_position()

    def _show_position(self) -> None:
        playback = self._playback
        self.scrubber.display(int(playback.position), playback.length)
        self.counter.setText(self._count(playback.position) if playback.length else "")

    def _set_speed(self, index: int) -> None:
        self._playback.speed = SPEEDS[index]

    def _set_loop(self, loops: bool) -> None:
        self._playback.loops = loops
        if loops:
            self._playback.play()
