import csv

import pytest
from PyQt6.QtCore import QPointF, Qt

from ravine.app.api import render
from ravine.app.views import search as search_view
from ravine.core import search
from ravine.core.base.cache import Cache


def scene(steps=30, **search):
    return {
        "view": "search",
        "data": {"source": "moons"},
        "training": {"hidden": [8], "steps": steps, "runs": [{"optimizer": "sgd"}]},
        "search": {"trials": 12, "ranges": {"lr": [1e-4, 0.1], "l2": [1e-8, 1e-4]}} | search,
    }


@pytest.fixture(autouse=True)
def no_trials_yet(monkeypatch):
    monkeypatch.setattr(search_view, "_notebooks", Cache(8))


def run(user):
    user.click("Run")
    user.wait()
    return user.window.page


@pytest.fixture
def page(user, training_on_threads):
    user.open(scene())
    return run(user)


def spot(page, lr, l2):
    return tuple(page.canvas.figure.scatter.axes.place(lr, l2).tolist())


def column(page, index):
    rows = page.table.model()
    return [rows.index(row, index).data() for row in range(rows.rowCount())]


def test_trials_land_in_a_table_that_sorts_and_the_edge_is_named(user, page):
    assert column(page, 0)[0] == str(page.result.best.number)
    assert column(page, 1) == sorted(column(page, 1), reverse=True)
    assert "top of the lr range" in user.find("Advice").text()
    user.click(page.table.header, QPointF(15, 8))
    assert column(page, 0) == [str(number) for number in range(1, 13)]
    user.click(page.table, page.table.visualRect(page.table.model().index(4, 0)).center())
    assert page.result.chosen.number == 5


def test_a_dragged_box_is_the_next_round_and_the_earlier_one_stays(user, page):
    before = page.result.trials
    user.drag(page.canvas, spot(page, 1e-2, 1e-5), spot(page, 5e-3, 5e-6), spot(page, 1e-3, 1e-7))
    ranges = dict(page.search.ranges)
    assert (*ranges["lr"], *ranges["l2"]) == pytest.approx((1e-3, 1e-2, 1e-7, 1e-5), rel=0.05)
    assert len(page.result.trials) == 12 and not page.stale
    trials = run(user).result.trials
    assert [trial.outcome for trial in trials[:12]] == [trial.outcome for trial in before]
    assert [trial.round for trial in trials] == [1] * 12 + [2] * 12
    user.click("Start over")
    assert dict(page.search.ranges)["lr"] == (1e-4, 0.1) and len(page.result.trials) == 12
    page.store.undo()
    assert len(page.result.trials) == 24


def test_escape_from_a_box_keeps_the_trial_that_was_chosen_before(user, page):
    user.click(page.table, page.table.visualRect(page.table.model().index(4, 0)).center())
    before = page.store.scene
    assert before.search.chosen
    user.drag(page.canvas, spot(page, 1e-2, 1e-5), spot(page, 1e-3, 1e-7), release=False)
    user.press(Qt.Key.Key_Escape)
    assert page.store.scene == before


def test_narrowing_and_typing_set_one_next_round(user, page):
    user.click("Narrow")
    user.click("Narrow")
    assert dict(page.search.ranges)["lr"][1] > 0.1
    user.type(user.find("lr to"), "2")
    assert (len(page.search.rounds), dict(page.search.ranges)["lr"][1]) == (2, 2)


def test_a_clicked_trial_is_tested_once_and_sent_to_training(user, page):
    trial = page.result.trials[6]
    user.drag(page.canvas, spot(page, **trial.settings))
    user.click("Score on test")
    user.wait()
    assert page.verdict.text().startswith("Trial 7 on the test split: accuracy 0.")
    assert not page.test_button.isEnabled()
    user.click("Send to Training")
    assert user.window.page.tab == "training"
    assert page.store.scene.training.runs[-1].values()["lr"] == trial.settings["lr"]


def test_stop_keeps_the_finished_trials(user, qtbot):
    page = user.open(scene(steps=300, trials=400)).page
    user.click("Run")
    qtbot.waitUntil(lambda: bool(page.result and page.result.without_gaps().trials), timeout=60_000)
    user.click("Stop")
    assert not page.job.busy and 0 < len(column(page, 0)) < 400
    assert page.narrow_button.isEnabled()
    exported, findings = page.exportable()
    assert list(search(exported).rows()) == list(findings.rows()) == list(page.result.rows())


def test_other_training_settings_make_the_trials_stale(user, page):
    user.type(user.find("steps"), "31")
    assert page.stale and not page.narrow_button.isEnabled() and not page.send_button.isEnabled()


def test_mistakes_show_beside_their_range_and_change_nothing(user):
    page = user.open(scene()).page
    before = page.search
    user.type(user.find("lr from"), "0")
    assert "log scale" in page.common.rows["lr"].mistake.text()
    user.click(user.find("Vary momentum"), QPointF(8, 12))
    assert "SGD has no momentum" in page.common.rows["momentum"].mistake.text()
    assert page.search == before and not page.common.rows["momentum"].box.isChecked()
    user.find("Vary width").setFocus()
    user.press(Qt.Key.Key_Space)
    assert page.search.keys == ("lr", "l2", "width")


def test_a_refusal_goes_with_the_next_edit(user):
    page = user.open({"view": "search"}).page
    user.click("Vary momentum", QPointF(8, 12))
    assert page.common.rows["momentum"].mistake.text()
    user.pick(page.run, "Momentum")
    assert not page.common.rows["momentum"].mistake.text()


def test_a_search_exports_as_a_table_a_still_and_a_clip(tmp_path, training_on_threads):
    import av

    with render(scene(), tmp_path / "trials.csv").open(encoding="utf-8-sig") as file:
        heading, *rows = csv.reader(file)
    assert heading[:4] == ["trial", "lr", "l2", "validation_accuracy"] and len(rows) == 12
    assert "top of the lr range" in render(scene(), tmp_path / "trials.svg").read_text("utf-8")
    with av.open(render(scene(), tmp_path / "trials.gif", seconds=1, size="640x360")) as clip:
        frames = [frame.to_ndarray(format="rgb24") for frame in clip.decode(video=0)]
    assert frames[-1].sum() < frames[0].sum()  # dots have landed on the white page


def test_the_plot_can_show_the_score_against_one_setting(user, page):
    user.click("Seed and axes")
    assert user.find("x axis").count() == 3
    user.pick(user.find("y axis"), "score")
    assert page.canvas.figure.scatter.keys == ("lr", "score") and not page.stale


def test_the_runs_own_settings_are_folded_away_and_follow_the_run(user):
    table = scene(trials=3)
    table["training"]["runs"] = [{"optimizer": "adam"}, {"optimizer": "sgd"}]
    page = user.open(table).page
    assert not page.own.isVisible()
    user.click("More settings of this run")
    assert "beta1" not in page.own.rows
    user.click("Vary eps", QPointF(8, 12))
    user.type(user.find("eps from"), "1e-3")
    run(user)
    assert all(1e-3 <= float(text) <= 1 for text in column(page, 4))
    user.pick(page.run, "SGD")
    assert "beta2" not in page.own.rows
    user.click("Vary eps", QPointF(8, 12))
    assert page.search.keys == ("lr", "l2") and "eps" not in page.own.rows
