import threading

from PyQt6.QtCore import QObject, QRectF, QSize

from ravine.app.controls.easel import Easel, Shot
from ravine.app.figures.figure import Figure
from ravine.app.figures.sketch import Look

SIZE = QSize(20, 20)


class Flat(Figure):
    """One colour, once its gate is open."""

    def paint(self, sketch, position):
        colour, gate = self.result
        assert gate.wait(30)
        sketch.box(self.rect, colour)


def test_a_slow_figure_leaves_the_last_frame_up_until_it_is_painted(qtbot):
    owner, gates = QObject(), {"#ff0000": threading.Event(), "#0000ff": threading.Event()}
    easel, before = Easel(owner), None
    for colour, gate in gates.items():
        shot = Shot(Flat((colour, gate), QRectF(0, 0, 20, 20), Look()), 0, SIZE, 1)
        meanwhile = easel.frame(shot)
        assert meanwhile == before if before else meanwhile.isNull()
        with qtbot.waitSignal(easel.painted):
            gate.set()
        before = easel.frame(shot)
        assert before.pixelColor(10, 10).name() == colour
