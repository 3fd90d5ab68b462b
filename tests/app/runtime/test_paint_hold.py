"""During a drag the window paints once for each move, and a slow figure does not freeze it."""

import threading

import pytest
from PyQt6.QtCore import QEvent, QObject

from ravine.app.runtime.frame_renderer import PAINTING_THREAD
from ravine.app.window import paint_hold


class Paints(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.count = 0
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


@pytest.fixture
def dragged(user, rest_after):
    """A page whose start is being dragged, and a function that moves the pointer on."""
    page = user.open().page
    page.playback.to_end()
    x, y = page.canvas.figure.regions()[0].handle
    user.drag(page.canvas, (x, y), (x + 20, y + 20), release=False)
    user.wait()
    return page, lambda by: user.mouse(page.canvas, "move", (x + by, y + by), held=True)


def test_a_move_paints_the_handle_and_both_figures_together(user, dragged, monkeypatch):
    monkeypatch.setattr(paint_hold, "MAX_HOLD_MS", 60_000)
    page, move = dragged
    paints = [Paints(each.viewport()) for each in (page.canvas, page.strip)]
    for moves, by in enumerate((30, 40, 50), 1):
        move(by)
        user.wait()
        assert [each.count for each in paints] == [moves, moves]
        assert page.canvas.figure.result.landscape.start == page.landscape.start


def test_the_handle_moves_on_while_a_slow_figure_is_drawn(user, dragged):
    page, move = dragged
    paints, before, done = Paints(page.canvas.viewport()), page.canvas.figure, threading.Event()
    PAINTING_THREAD.submit(done.wait)
    try:
        for moves, by in enumerate((30, 40), 1):
            move(by)
            user.qtbot.waitUntil(lambda moves=moves: paints.count >= moves)
        assert page.canvas.figure is before
    finally:
        done.set()
    user.wait()
    assert page.canvas.figure.result.landscape.start == page.landscape.start
