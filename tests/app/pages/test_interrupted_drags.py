"""Whatever happens during a drag, the next gesture does what it should."""

import pytest
from PyQt6.QtCore import QEvent, QPoint, QPointF, Qt
from PyQt6.QtGui import QContextMenuEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

BACKGROUND = 700, 40


@pytest.fixture
def page(user):
    page = user.open({"landscape": {"bounds": [-10, 10, -4, 4]}}).page
    user.press(Qt.Key.Key_End)
    return page


def begin(user, page, grip):
    x, y = page.canvas.figure.regions()[0].handle if grip == "handle" else BACKGROUND
    user.drag(page.canvas, (x, y), (x + 30, y + 10), (x + 60, y + 20), release=False)
    user.wait()
    return x + 60, y + 20


@pytest.mark.parametrize("hovers", [False, True])
@pytest.mark.parametrize(("first", "second"), [("handle", "plot"), ("plot", "handle")])
def test_a_drag_whose_release_never_arrives_does_not_take_over_the_next(
    user, page, first, second, hovers
):
    begin(user, page, first)
    before = page.landscape
    x, y = page.canvas.figure.regions()[0].handle if second == "handle" else BACKGROUND
    if hovers:
        user.mouse(page.canvas, "move", (x, y))
    user.mouse(page.canvas, "press", (x, y))
    user.mouse(page.canvas, "move", (x + 40, y + 30), held=True)
    user.mouse(page.canvas, "release", (x + 40, y + 30))
    moved = page.landscape.start != before.start, page.landscape.bounds != before.bounds
    assert moved == (second == "handle", second == "plot")


def test_a_dialog_ends_a_drag(user, page):
    begin(user, page, "handle")
    QApplication.sendEvent(user.window, QEvent(QEvent.Type.WindowDeactivate))
    assert page.store.gesture is None


def test_no_menu_opens_during_a_drag(user, page):
    at, viewport = QPointF(*begin(user, page, "handle")).toPoint(), page.canvas.viewport()
    QApplication.sendEvent(
        viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, QPoint())
    )
    assert not page.menu.isVisible() and page.store.gesture == "start"


@pytest.mark.parametrize("grip", ["handle", "plot"])
def test_escape_cancels_a_drag(user, page, grip):
    before = page.store.scene
    x, y = begin(user, page, grip)
    assert page.store.scene != before
    user.press(Qt.Key.Key_Escape)
    user.mouse(page.canvas, "move", (x + 50, y), held=True)
    user.mouse(page.canvas, "release", (x + 50, y))
    user.wait()
    assert page.store.scene == before and not page.store.can_undo
    knob = page.canvas._areas[0].handle.pos()
    assert (knob.x(), knob.y()) == pytest.approx(page.canvas.figure.regions()[0].handle)


def test_the_handle_stays_on_its_plot(user, page):
    begin(user, page, "handle")
    user.mouse(page.canvas, "move", (-200, -200), held=True)
    assert page.canvas._areas[0].handle.pos() == page.canvas.figure.regions()[0].rect.topLeft()


def test_names_are_placed_again_when_a_dragged_start_rests(user, page, rest_after):
    x, y = begin(user, page, "handle")
    assert page.canvas.figure.result.label_places
    rest_after(1)
    user.mouse(page.canvas, "move", (x + 200, y + 40), held=True)
    QTest.qWait(20)
    user.wait()
    resting = [label.box for label in page.canvas.figure.labels]
    user.mouse(page.canvas, "release", (x + 200, y + 40))
    user.wait()
    assert resting == [label.box for label in page.canvas.figure.labels]


def test_the_readout_follows_the_view_under_a_still_pointer(user, page):
    user.mouse(page.canvas, "move", BACKGROUND)
    page.store.edit(["landscape"], {"bounds": [100, 120, 50, 58]})
    user.wait()
    assert page.readout.text.startswith("f(11")
    assert [label.entry.warning for label in page.canvas.figure.labels] == ["out of view"] * 4


def test_escape_cancels_the_drag_of_a_slider(user, page):
    before, slider = page.store.scene, user.find("lr slider")
    user.drag(slider, (20, 8), (30, 8), release=False)
    assert page.store.scene != before
    user.press(Qt.Key.Key_Escape)
    user.mouse(slider, "move", (40, 8), held=True)
    user.mouse(slider, "release", (40, 8))
    user.wait()
    assert page.store.scene == before and not page.store.can_undo
