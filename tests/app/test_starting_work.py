"""When a page starts its work, how it stops, and what it gives to the export dialog."""

import time
from dataclasses import replace

import pytest
from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QApplication

from ravine.app import render
from ravine.app.export import dialog as dialog_module
from ravine.app.views import landscape, training
from ravine.core.base.cost import Cost
from ravine.core.scene.file import is_built_in_lesson, load_scene

SMALL = {"view": "training", "data": {"source": "moons"}, "training": {"steps": 20, "hidden": [4]}}


@pytest.fixture
def change_views(monkeypatch):
    def change(module, **changes):
        views = tuple(replace(view, **changes) for view in module.VIEWS)
        monkeypatch.setattr(module, "VIEWS", views)

    return change


def minutes_for_each_step(scene):
    return Cost(60.0 * (scene.landscape.steps - 30))


def test_long_work_waits_for_run_on_a_tab_that_is_usually_instant(user, change_views):
    change_views(landscape, cost=minutes_for_each_step)
    window = user.open({"landscape": {"steps": 35}})
    page = window.page
    assert page.result is None and "about 5 minutes" in page.canvas._note
    user.click(page.view_buttons["grid"])
    assert page.result is None and not page.job.busy
    user.click("Run")
    user.wait()
    assert page.result is not None and not page.run_button.isVisible()

    window.store.edit(["landscape"], {"steps": 33})
    assert page.status.text() == "The settings or data have changed. Run takes about 3 minutes."
    assert page.exportable() == (window.store.scene, None)
    window.store.edit(["landscape"], {"steps": 20})
    user.wait()
    assert not page.stale and not page.status.text() and not page.run_button.isVisible()


def test_opening_a_scene_past_the_limit_says_so_and_drops_the_old_figure(
    user, change_views, tmp_path
):
    change_views(landscape, cost=minutes_for_each_step)
    window = user.open()
    (tmp_path / "long.toml").write_text("[landscape]\nsteps = 330")
    window.documents.open(tmp_path / "long.toml")
    assert window.page.result is None and not window.page.job.busy
    assert "about 5 hours" in window.page.problem.text()


def test_lesson_text_starts_long_work_only_in_a_built_in_lesson(user, change_views):
    change_views(training, cost=lambda scene: Cost(600))
    assert user.open(SMALL | {"lesson": {"text": "Watch."}}).page.result is None
    change_views(landscape, cost=lambda scene: Cost(600))
    assert user.open("classic").page.result is not None
    assert not is_built_in_lesson(load_scene("classic").put(["landscape"], {"steps": 9999}))


def test_work_that_takes_longer_than_estimated_has_stop(user, change_views):
    def endless(scene, report):
        while True:
            report(0.5)
            time.sleep(0.005)

    change_views(landscape, compute=endless)
    page = user.open(wait=False).page
    user.qtbot.waitUntil(page.run_button.isVisible)
    user.click("Stop")
    page.follow()
    assert not page.job.busy and page.run_button.isVisible() and page.run_button.text() == "Run"


def test_a_stale_training_is_run_again_for_its_export(training_on_threads, user, tmp_path):
    window = user.open(SMALL)
    user.click("Run")
    user.wait()
    window.store.edit(["training", "runs", 0], {"lr": 0.3})
    window.export()
    window.export_dialog.choose("CSV")
    window.export_dialog.export_to(tmp_path / "a.csv")
    user.wait()
    fresh = render(window.store.scene, tmp_path / "b.csv")
    assert (tmp_path / "a.csv").read_bytes() == fresh.read_bytes()


def test_the_dialog_neither_suggests_nor_replaces_the_data_file(user, tmp_path, monkeypatch):
    (table := tmp_path / "data.csv").write_text(text := "a,b,c\n" + "1,2,0\n3,5,1\n" * 9)
    window, suggested = user.open({"view": "data", "data": {"source": str(table)}}), []
    monkeypatch.setattr(
        dialog_module, "ask_where_to_save", lambda _, name, kinds: suggested.append(name) or table
    )
    window.export()
    dialog = window.export_dialog
    user.click(dialog.kind_buttons["CSV"])
    user.click(dialog.export_button)
    user.wait()
    assert suggested == ["exported-data.csv"] and "the input" in dialog.problem.text()
    assert table.read_text() == text


def test_the_dialog_asks_before_it_replaces_earlier_frames(user, tmp_path):
    render(None, tmp_path / "f.png", frames=True, size="160x90", seconds=1, fps=3)
    window = user.open()
    window.export()
    window.export_dialog.choose("Frames")
    QTimer.singleShot(0, lambda: QApplication.activeModalWidget().close())
    window.export_dialog.export_to(tmp_path / "f.png")
    user.wait()
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    ("scene", "name", "options"),
    [
        (None, "a.png", {"step": 5, "theme": "dark", "preset": "column", "size": "400x320"}),
        (SMALL, "a.svg", {"step": 10, "size": "640x360"}),
        (None, "a.gif", {"sweep": "Adam.lr=0.1:1", "size": "160x90", "seconds": 1, "fps": 3}),
    ],
)
def test_the_window_reopens_a_figure_and_exports_it_again(user, tmp_path, scene, name, options):
    figure = render(scene, tmp_path / name, **options)
    window = user.open()
    window.documents.open(figure)
    user.wait()
    if "step" in options:
        playback = window.page.playback
        assert not playback.playing and playback.count(playback.position) == options["step"]
    window.export()
    window.export_dialog.export_to(again := figure.with_stem("again"))
    user.wait()
    assert again.read_bytes() == figure.read_bytes()


def test_the_dialog_fits_a_small_screen_and_refuses_an_endless_clip_at_once(user):
    window = user.open({"view": "3d"})
    window.export()
    dialog = window.export_dialog
    dialog.options = dialog.options.edit(turn=True, seconds=600, fps=120)
    dialog.sweep.fill_in(window.store.scene, "lr=0.1:1")
    user.click(dialog.kind_buttons["MP4"])
    user.click(dialog.more.button)
    user.wait()
    assert "would take about" in dialog.problem.text()
    assert dialog.width() <= 950 and dialog.height() <= 500


@pytest.mark.slow
def test_a_stopped_training_reopens_as_the_same_figure(user, tmp_path):
    runs = [{"optimizer": "sgd"}]
    window = user.open(SMALL | {"training": {"steps": 100_000, "hidden": [4], "runs": runs}})
    page = window.page
    user.click("Run")
    user.qtbot.waitUntil(
        lambda: bool(page.result and len(page.result.learners[0].history.checkpoints) > 1),
        timeout=60_000,
    )
    user.click("Stop")
    window.export()
    window.export_dialog.choose("PNG")
    window.export_dialog.export_to(figure := tmp_path / "a.png")
    user.wait()
    assert load_scene(figure).training.runs[0].stop_at < 100_000
    assert render(figure, tmp_path / "b.png").read_bytes() == figure.read_bytes()
