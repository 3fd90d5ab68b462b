import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor

from ravine.app.controls.style import current_theme
from ravine.app.pages.training.page import PLACE
from ravine.core.base.endings import Cause

RUNS = [{"optimizer": "sgd", "lr": 0.1}, {"optimizer": "adam", "lr": 0.01}]
SLOW = pytest.mark.slow


def scene(**training):
    small = {"hidden": [12, 12], "steps": 200, "batch_size": 32, "runs": RUNS}
    return {"view": "training", "data": {"source": "moons"}, "training": small | training}


def run(user):
    user.click("Run")
    user.wait()


@pytest.fixture
def page(user):
    page = user.open(scene()).page
    assert page.result is None
    run(user)
    return page


def names(page):
    return [trained_run.label for trained_run in page.canvas.figure.result.learners]


def test_run_trains_every_run_to_the_last_step(page):
    assert [trained_run.history.last.step for trained_run in page.result.learners] == [200, 200]
    assert page.transport.counter.text() == "step 200 / 200"
    assert page.canvas.figure.boundary is not None


def test_stop_keeps_the_curves_so_far_and_they_can_be_exported(user, qtbot):
    page = user.open(scene(steps=100_000)).page
    user.click("Run")
    qtbot.waitUntil(lambda: page.playback.length > 0, timeout=30_000)
    assert page.progress.isVisible()
    user.click("Stop")
    assert not page.job.busy
    histories = [trained_run.history for trained_run in page.exportable()[1].learners]
    assert all(history.ending.cause is Cause.STOPPED for history in histories)
    assert 0 < max(history.last.step for history in histories if history.last) < 100_000


def test_a_stopped_training_is_exported_with_a_scene_that_draws_the_same_figure(user, qtbot):
    page = user.open(scene(steps=30_000)).page
    user.click("Run")
    qtbot.waitUntil(lambda: page.playback.length > 0, timeout=30_000)
    user.click("Stop")
    exported, _ = page.exportable()
    before = page.canvas.figure
    page = user.open(exported).page
    run(user)
    assert page.canvas.figure.legend.entries == before.legend.entries
    assert list(page.result.rows()) == list(before.result.rows())


@pytest.mark.parametrize("view", ["training", pytest.param("network-landscape", marks=SLOW)])
def test_moving_a_run_up_keeps_each_result_with_its_run(user, view):
    page = user.open(scene(steps=20) | {"view": view}).page
    user.wait()
    run(user)
    before = list(page.result.rows())
    next(a for a in page.cards.cards[1].menu.actions() if a.text() == "Move up").trigger()
    user.wait()
    after = list(page.result.rows())
    assert not page.stale and (before[1][0], after[1][0]) == ("SGD", "Adam")
    assert set(after) == set(before)


def test_more_seeds_need_run_and_fewer_do_not_and_the_table_follows(user, training_on_threads):
    page = user.open(scene(steps=20)).page
    run(user)
    assert not page.results.isVisible()
    user.click("Results")
    first = page.results.table.item(0, 2).text()
    page.store.edit(PLACE, {"seeds": 2})
    user.wait()
    assert page.stale
    run(user)
    assert "±" in page.results.table.item(0, 2).text()
    page.store.undo()
    user.wait()
    assert not page.stale and page.results.table.item(0, 2).text() == first


def test_a_long_landscape_waits_for_run(user):
    page = user.open(scene(hidden=[8] * 200, steps=5000) | {"view": "network-landscape"}).page
    assert not page.job.busy and page.result is None


def test_a_new_lr_makes_the_result_stale_until_it_is_undone_or_run(user, page):
    field = page.cards.cards[0].form.controls["lr"].field
    user.type(field, "0.2")
    assert page.status.text().startswith("The settings or data have changed")
    assert page.exportable() == (page.store.scene, None)
    page.store.undo()
    assert not page.status.text()
    user.type(field, "0.2")
    adam = page.result.learners[1].history
    run(user)
    assert not page.status.text()
    assert page.result.learners[1].history is adam


def test_renaming_hiding_and_choosing_need_no_new_training(user, page):
    user.type(page.cards.cards[0].title, "plain")
    user.pick(page.chooser, "Adam")
    assert page.canvas.figure.chosen.label == "Adam"
    user.click(page.cards.cards[1].shown)
    assert (names(page), page.canvas.figure.chosen.label) == (["plain"], "plain")
    user.click(page.cards.cards[1].shown)
    assert names(page) == ["plain", "Adam"]
    assert not page.status.text()
    assert page.exportable()[0] == page.store.scene


def test_dragging_on_the_curves_scrubs_the_histograms_and_the_boundary(user, page):
    figure = page.canvas.figure
    places = figure.lower.toRect(), figure.boundary.axes.rect.toRect()
    before = [page.canvas.grab(place).toImage() for place in places]
    axes = figure.curves[0].axes
    y = axes.rect.center().y()
    user.drag(page.canvas, (float(axes.to_x(150)), y), (float(axes.to_x(10)), y))
    assert figure.count(page.playback.position) == pytest.approx(10, abs=2)
    user.wait()
    for place, image in zip(places, before, strict=True):
        assert page.canvas.grab(place).toImage() != image


def test_a_run_that_blows_up_is_named_in_the_legend(user, page):
    user.type(page.cards.cards[0].form.controls["lr"].field, "1e15")
    run(user)
    blown, calm = page.canvas.figure.legend.entries
    assert blown.warning.startswith("diverged at step")
    assert not calm.warning


def test_picking_numbers_to_predict_brings_the_squared_loss(user, training_on_threads):
    page = user.open(scene(steps=10)).page
    user.pick(page.source.combo, "waves")
    run(user)
    assert page.canvas.figure.curves[1].title == "R²"
    user.pick(page.source.combo, "spirals")
    assert page.stale
    run(user)
    assert page.canvas.figure.curves[0].title == "Cross-entropy"


def test_a_refused_job_says_why_and_leaves_the_last_figure(user, page):
    user.type(page.form.controls["hidden"].fields[0], "10000, 10000, 10000")
    run(user)
    assert "GB of memory" in page.problem.text()
    assert page.canvas.figure.result.training.hidden == (12, 12)


def test_a_folded_card_says_what_was_changed_inside(user):
    page = user.open(scene()).page
    card = page.cards.cards[0]
    user.click(card.fold)
    user.wait()
    user.pick(user.find("norm", card), "batch norm")
    user.click(card.fold)
    assert page.store.scene.nested((*PLACE, "runs", 0)).batch_norm
    assert card.changes.text() == "batch norm"


@pytest.mark.slow
def test_a_lesson_starts_by_itself_and_plays_back(user):
    page = user.open("decision-boundary").page
    assert names(page) == ["ReLU", "linear"]
    user.press(Qt.Key.Key_Home)
    assert page.playback.position == 0


def test_training_goes_on_behind_the_other_view(user, qtbot):
    page = user.open(scene(steps=100_000)).page
    user.click("Run")
    curves = page.work
    user.click(page.view_buttons["network-landscape"])
    qtbot.waitUntil(
        lambda: curves.result is not None and bool(curves.result.chosen.history.last),
        timeout=30_000,
    )
    user.click(page.view_buttons["training"])
    assert page.run_button.text() == "Stop"
    assert not any(each.history.ending for each in page.canvas.figure.result.learners)


def test_copy_does_not_start_training_unseen(user):
    window = user.open(scene())
    user.press(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert "press Run" in window.notice.text.text()


def test_a_run_is_red_in_the_table_only_once_it_has_ended_early(user, qtbot, training_on_threads):
    page = user.open(scene(steps=50_000, runs=RUNS[:1])).page
    user.click("Run")
    qtbot.waitUntil(lambda: page.result is not None, timeout=30_000)
    user.click("Results")

    def outcome():
        item = page.results.table.item(0, 4)
        return item.text(), item.foreground().color() == QColor(current_theme().danger)

    assert outcome() == ("still training", False)
    user.click("Stop")
    assert "stopped" in outcome()[0] and outcome()[1]
