import numpy as np
import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QContextMenuEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from ravine.core.landscape.race import race
from ravine.core.scene import Scene

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier
LEFT = Qt.MouseButton.LeftButton
NOTED = {"landscape": {"notes": [{"text": "Overshoots", "run": 2, "step": 24}]}}


def open_page(user, scene=None):
    page = user.open(scene).page
    user.press(Key.Key_End)
    return page


def spot(page, x, y):
    return QPointF(*page.canvas.figure.place(x, y))


def view_of(page):
    return page.canvas.figure.plots[0][0].bounds


def choose(user, page, at, words):
    """Open the plot's context menu, and click an entry."""
    viewport, at = page.canvas.viewport(), at.toPoint()
    QTest.mousePress(viewport, Qt.MouseButton.RightButton, pos=at)  # the menu gets the release
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at))
    QApplication.sendEvent(viewport, event)
    QTest.mouseRelease(page.menu, Qt.MouseButton.RightButton, pos=QPoint(-5, -5))
    action = next(action for action in page.menu.actions() if words in action.text())
    QTest.mouseClick(page.menu, LEFT, pos=page.menu.actionGeometry(action).center())
    user.window.activateWindow()
    user.wait()


def test_a_note_is_added_to_a_step_or_to_a_point_and_undone(user):
    page = open_page(user)
    choose(user, page, spot(page, *page.result.results[0].path.points[1]), "Add a note at step 1")
    user.type(user.find("Note"), "Too far")
    choose(user, page, spot(page, 1, -1.5), "Add a note here")
    user.type(user.find("Note"), "a <b> f")
    first, second = page.landscape.notes
    assert (first.text, first.run, first.step) == ("Too far", 1, 1)
    assert second.text == "a <b> f" and second.at == pytest.approx((1, -1.5), abs=0.02)
    assert len(page.canvas.figure.notes) == 2 and page.note_controls.editor.isHidden()
    user.press(Key.Key_Z, CONTROL)
    user.press(Key.Key_Z, CONTROL)
    assert page.store.scene == Scene()


def test_escape_adds_no_note(user):
    page = open_page(user)
    for text in ("", "Never mind"):
        choose(user, page, spot(page, 1, -1.5), "Add a note")
        user.type(user.find("Note"), text, enter=False)
        user.press(Key.Key_Escape)
        assert page.note_controls.editor.isHidden() and page.store.scene == Scene()


def test_a_note_follows_a_drag_which_is_one_undo(user):
    page = open_page(user, NOTED)
    choose(user, page, spot(page, -7, -1), "Fit")  # the first drag after a menu must work too
    before, grabbed = page.store.scene, page.canvas.figure.notes[0].box.center()
    user.drag(page.canvas, grabbed, grabbed + QPointF(-30, 5), grabbed + QPointF(-200, 20))
    user.wait()
    moved = page.canvas.figure.notes[0].box.center() - grabbed
    assert (moved - QPointF(-200, 20)).manhattanLength() < 3
    assert page.landscape.edit(notes=()) == Scene().landscape
    user.press(Key.Key_Z, CONTROL)
    assert page.store.scene == before


def test_a_drag_keeps_hold_of_its_own_note(user):
    notes = [{"text": "One", "at": [-7, -1]}, {"text": "Two", "at": [0, 1.5]}]
    page = open_page(user, {"landscape": {"notes": notes}})
    grabbed = page.canvas.figure.notes[1].box.center()
    user.drag(page.canvas, grabbed, grabbed + QPointF(-30, 5), release=False)
    user.wait()
    user.mouse(page.canvas, "move", grabbed + QPointF(-60, 10), held=True)
    user.mouse(page.canvas, "release", grabbed + QPointF(-60, 10))
    assert [bool(note.offset) for note in page.landscape.notes] == [False, True]


def test_a_note_is_edited_by_a_double_click_and_removed_from_its_menu(user):
    page = open_page(user, NOTED)
    at = page.canvas.figure.notes[0].box.center()
    QTest.mouseDClick(page.canvas.viewport(), LEFT, pos=at.toPoint())
    assert user.find("Note").text() == "Overshoots"
    user.type(user.find("Note"), "Passes the minimum")
    assert page.canvas.figure.notes[0].lines == ["Passes the minimum"]
    choose(user, page, page.canvas.figure.notes[0].box.center(), "Remove note")
    assert page.store.scene == Scene()


def test_the_view_stays_while_the_start_is_dragged_and_fits_afterwards(user):
    page = open_page(user)
    before, end = view_of(page), spot(page, -2, 0.5)
    user.drag(page.canvas, spot(page, -7, 2), spot(page, -5, 1), end, release=False)
    user.wait()
    assert view_of(page) == before and page.landscape.start == pytest.approx((-2, 0.5), abs=0.02)
    user.mouse(page.canvas, "release", end)
    user.wait()
    assert page.canvas.figure.result.bounds == race(page.landscape).bounds
    assert view_of(page)[0] > -4


def test_labels_stay_during_a_drag_and_go_to_their_paths_afterwards(user):
    def places():
        return [label.centre.tolist() for label in page.canvas.figure.labels]

    page = open_page(user, {"landscape": {"bounds": [-10, 10, -5, 5]}})
    before, end = places(), spot(page, 7, -2)
    user.drag(page.canvas, spot(page, -7, 2), spot(page, -5, 1), end, release=False)
    user.wait()
    assert places() == before
    user.mouse(page.canvas, "release", end)
    user.wait()
    assert min(x for x, _ in places()) > spot(page, -3, 0).x()


def test_the_view_stays_while_a_slider_is_dragged(user):
    page = open_page(user)
    before, slider = view_of(page), page.cards.cards[0].form.controls["lr"].slider
    middle = QPointF(slider.rect().center())
    user.drag(slider, middle, middle + QPointF(500, 0), release=False)
    user.wait()
    assert page.result.results[0].path.failure and view_of(page) == before


def test_a_small_move_of_the_start_keeps_the_view_until_fit_is_clicked(user):
    page = open_page(user)
    before = view_of(page)
    user.click(page.canvas, spot(page, -6.5, 1.7))
    user.wait()
    assert view_of(page) == before
    user.click("Fit")
    user.wait()
    assert page.canvas.figure.result.bounds == race(page.landscape).bounds
    assert page.view_controls.fit_button.isHidden()


def test_a_pan_starts_from_the_fitted_view_and_the_f_key_goes_back(user):
    page = open_page(user)
    before, grabbed = view_of(page), spot(page, 1, -1.5)
    user.drag(page.canvas, grabbed, grabbed + QPointF(-40, 10), grabbed + QPointF(-120, -50))
    user.wait()
    assert (spot(page, 1, -1.5) - grabbed - QPointF(-120, -50)).manhattanLength() < 3
    user.press(Key.Key_F)
    user.wait()
    assert view_of(page) == before and page.store.scene == Scene()


def test_the_start_snaps_to_an_axis_or_a_minimum_unless_shift_is_held(user):
    page = open_page(user, {"landscape": {"surface": "himmelblau", "bounds": [-6, 6, -5, 5]}})
    start, near = spot(page, *page.landscape.start), QPointF(3, -3)
    user.drag(page.canvas, start, spot(page, -3, -1), spot(page, -2, 0) + near)
    assert page.landscape.start[1] == 0 and -2 < page.landscape.start[0] < -1.8
    user.click(page.canvas, spot(page, 3, 2) + near)
    assert page.landscape.start == pytest.approx((3, 2), abs=1e-9)
    at = (spot(page, -2, 0) + near).toPoint()
    QTest.mouseClick(page.canvas.viewport(), LEFT, Qt.KeyboardModifier.ShiftModifier, at)
    assert 0 < page.landscape.start[1] < 0.2


def test_a_note_that_has_not_appeared_lets_clicks_through(user):
    page = open_page(user, NOTED)
    at = page.canvas.figure.notes[0].box.center()
    wanted = page.canvas.figure.point_at(at.x(), at.y())
    user.press(Key.Key_Home)
    user.click(page.canvas, at)
    assert page.landscape.start == pytest.approx(wanted, abs=0.1)


@pytest.mark.parametrize("view", ["paths", "3d"])
def test_an_export_has_the_view_that_the_window_kept(user, view):
    def bounds(result):
        return result.bounds_3d if view == "3d" else result.bounds

    page = open_page(user, {"view": view})
    assert page.exportable()[0] == page.store.scene
    user.click(page.canvas, spot(page, -6.5, 1.7))
    user.wait()
    shown, (scene, result) = bounds(page.canvas.figure.result), page.exportable()
    assert shown != bounds(race(page.landscape))
    assert bounds(result) == bounds(race(scene.landscape)) == shown


def test_text_moves_with_a_pan_and_is_placed_again_when_the_pointer_rests(user, rest_after):
    def places():
        figure = page.canvas.figure
        return np.array([each.centre for each in (*figure.labels, *figure.notes)])

    page = open_page(user, {"landscape": NOTED["landscape"] | {"bounds": [-14, 10, -6, 6]}})
    before, grabbed = places(), spot(page, 5, -3)
    user.drag(page.canvas, grabbed, grabbed + QPointF(30, 5), release=False)
    user.wait()
    assert page.canvas.figure.result.label_steps
    assert abs(places() - before - (30, 5)).max() < 2
    rest_after(1)
    user.mouse(page.canvas, "move", grabbed + QPointF(40, 5), held=True)
    QTest.qWait(20)
    user.wait()
    assert not page.canvas.figure.result.label_places and page.canvas.figure.labels


TRAINED = {
    "view": "training",
    "data": {"source": "moons"},
    "training": {"steps": 20, "hidden": [4]},
}


def test_a_note_on_a_training_curve_is_added_dragged_and_removed(user, training_on_threads):
    page = user.open(TRAINED).page
    user.click("Run")
    user.wait()
    panel = page.canvas.figure.curves[0]
    steps, losses = panel.quantity.solid[0].series
    choose(user, page, QPointF(*panel.axes.place(steps[1], losses[1])), "Add a note at step")
    user.type(user.find("Note"), "Falls")
    user.wait()
    (note,) = page.store.scene.notes
    assert (note.view, note.panel, note.step) == ("training", "loss", steps[1])
    before, grabbed = page.store.scene, page.canvas.figure.plot_notes[0].box.center()
    user.drag(page.canvas, grabbed, grabbed + QPointF(20, 5), grabbed + QPointF(90, 40))
    user.wait()
    moved = page.canvas.figure.plot_notes[0].box.center()
    assert (moved - grabbed - QPointF(90, 40)).manhattanLength() < 3
    assert page.store.scene.training == before.training and not page.stale
    choose(user, page, moved, "Remove note")
    assert not page.store.scene.notes and not page.canvas.figure.plot_notes


def test_a_note_on_a_histogram_belongs_to_its_view(user):
    page = open_page(user, {"view": "activations", "activations": {"samples": 50, "width": 10}})
    choose(user, page, page.canvas.figure.rows[1].plots[2].center(), "at layer 3")
    user.type(user.find("Note"), "Narrow")
    figure, (note,) = page.canvas.figure, page.store.scene.notes
    assert (note.row, note.layer) == (2, 3)
    assert figure.rows[1].plots[2].contains(*figure.plot_notes[0].target)
    user.click(page.view_buttons["gradients"])
    user.wait()
    assert not page.canvas.figure.plot_notes


@pytest.mark.parametrize("view", ["activations", "depth"])
def test_a_click_on_a_note_opens_no_inspector(user, view):
    notes = [{"text": "Narrow", "row": 2, "layer": 3}]
    page = open_page(user, {"view": view, "activations": {"samples": 50}, "notes": notes})
    before = page.store.scene
    user.click(page.canvas, page.canvas.figure.plot_notes[0].box.center())
    assert page.store.scene == before
