import csv

import pytest

from ravine.app.api import render
from ravine.app.figures.landscape.paths import PathsFigure
from ravine.app.figures.landscape.surface_3d import Surface3DFigure
from ravine.core.network.loss_plane.plane import PlaneStatus


def scene(view="training", **training):
    runs = [{"optimizer": "sgd", "lr": 0.1}, {"optimizer": "adam", "lr": 0.05}]
    training = {"hidden": [4], "steps": 211, "batch_size": 16, "runs": runs} | training
    return {"view": view, "data": {"source": "moons", "train_size": 50}, "training": training}


@pytest.fixture
def page(user, qtbot, training_on_threads):
    page = user.open(scene()).page
    user.click(page.view_buttons["network-landscape"])
    qtbot.waitUntil(lambda: page.result is not None, timeout=60_000)
    user.wait()
    return page


def test_opening_the_view_draws_each_run_with_the_landscape_figure(page):
    figures = [panel.figure for panel in page.canvas.figure.panels]
    assert [isinstance(figure, PathsFigure) for figure in figures] == [True, True]
    assert figures[0].result.surface != figures[1].result.surface
    assert page.canvas.figure.count(page.playback.length) == 211


def test_one_run_can_be_turned_in_3d_without_new_planes(user, page):
    adam = page.result.planes[1]
    user.pick(user.find("Charted run"), "Adam")
    user.click("3D")
    user.drag(page.canvas, (400, 200), (440, 200), (480, 200))
    (panel,) = page.canvas.figure.panels
    assert isinstance(panel.figure, Surface3DFigure) and panel.plane is adam and not page.stale
    assert panel.figure.view[0] == page.store.scene.training.plane.azimuth != -25


def test_random_directions_hold_less_of_the_path(user, page):
    along = page.result.planes[0].variance_fraction
    user.pick(user.find("Directions"), "random directions")
    user.wait()
    assert page.result.planes[0].variance_fraction < along / 2 and not page.stale


def test_stop_keeps_the_coarse_plane(user, qtbot):
    page = user.open(scene("network-landscape", steps=30_000), wait=False).page
    qtbot.waitUntil(lambda: bool(page.result and any(page.result.planes)), timeout=60_000)
    user.click("Stop")
    assert not page.job.busy and page.canvas.figure.panels[0].plane.status is not PlaneStatus.FINAL


def test_a_refused_run_leaves_the_old_figure_stale(user, page):
    user.type(user.find("hidden"), "6000, 6000")
    user.click("Run")
    user.wait()
    assert "GB of memory" in page.problem.text() and "have changed" in page.status.text()
    assert page.exportable() == (page.store.scene, None)


def test_exports_state_the_share_and_list_every_runs_path(tmp_path):
    charted = scene("network-landscape")
    with render(charted, tmp_path / "paths.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    ends = [(row["run"], float(row["x"]), float(row["y"])) for row in rows if row["step"] == "211"]
    assert ends == [("SGD", 0, 0), ("Adam", 0, 0)]
    share = f"holds {100 * float(rows[0]['variance_share']):.1f}% of the path"
    assert share in render(charted, tmp_path / "planes.svg").read_text("utf-8")
