"""While the pointer moves, figures are drafts. A still pointer gets the exact picture."""

from dataclasses import replace

import numpy as np
import pytest
from PyQt6.QtWidgets import QSlider

from ravine.app.drawing.geometry import pixels_of
from ravine.app.drawing.raster import Raster
from ravine.core.activations.untrained import noise, propagate
from ravine.core.survey import architecture_of

RACE = {"landscape": {"surface": "rosenbrock", "steps": 400}}


def wrong_pixels(canvas, tolerance=0):
    """The fraction of the pixels on screen that differ from the exact figure, painted anew."""
    shown, request = canvas.figure, canvas._renderer.request
    exact = type(shown)(shown.result, shown.rect, replace(shown.look, draft=False))
    exact.plot_notes = shown.plot_notes
    images = canvas._renderer._frame, Raster().image(exact, request.position, request.size, 1)
    first, second = (pixels_of(image)[..., None].view(np.uint8).astype(int) for image in images)
    return (abs(first - second).max(axis=2) > tolerance).mean()


def move_along(user, widget, points):
    for point in points:
        user.mouse(widget, "move", point, held=True)
        user.wait()


def wait_for_rest(user, canvas):
    user.qtbot.waitUntil(lambda: not canvas.drafting)
    user.wait()


@pytest.mark.parametrize("view", ["paths", "3d"])
@pytest.mark.parametrize("grip", ["start", "background"])
def test_a_draft_is_close_and_a_still_pointer_gets_the_exact_picture(user, rest_after, view, grip):
    page = user.open(RACE | {"view": view}).page
    canvas = page.canvas
    page.playback.to_end()
    x, y = canvas.figure.regions()[0].handle if grip == "start" else (700, 60)
    user.drag(canvas, (x, y), release=False)
    step = 6 if grip == "start" else 60
    move_along(user, canvas, [(x - step * n, y + step * n / 2) for n in (1, 2, 3, 4, 4.1, 4.2)])
    assert wrong_pixels(canvas) > 0
    assert wrong_pixels(canvas, tolerance=12) < 0.05
    rest_after(1)
    move_along(user, canvas, [(x - 4 * step, y + 2 * step)])
    wait_for_rest(user, canvas)
    assert not canvas.figure.look.turns
    assert all(wrong_pixels(each) == 0 for each in (canvas, page.strip) if each.isVisible())


@pytest.mark.parametrize("ending", ["rest", "release"])
def test_a_slider_measures_few_samples_and_then_all_of_them(user, rest_after, ending):
    section = {"seed": len(ending), "layers": 3}
    page = user.open({"view": "activations", "activations": section}).page
    page.playback.to_end()
    slider = next(s for s in page.findChildren(QSlider) if s.accessibleName().startswith("std"))

    def counts():
        return [row.profile.layers[0].output.count for row in page.canvas.figure.result.findings]

    user.drag(slider, (30, 10), release=False)
    move_along(user, slider, [(40, 10), (50, 10), (60, 10)])
    assert counts()[0] < 20_000 and counts()[1:] == [100_000] * 3
    assert wrong_pixels(page.canvas, tolerance=12) < 0.02  # its bars are not antialiased
    assert page.exportable()[1] is None
    if ending == "rest":
        rest_after(1)
        move_along(user, slider, [(70, 10)])
    else:
        user.mouse(slider, "release", (60, 10))
    wait_for_rest(user, page.canvas)
    settings = user.window.store.scene.activations
    x = noise(settings.seed, settings.samples, settings.width)
    exact = propagate(architecture_of(settings, settings.rows[0]), x, settings.seed)
    shown = page.canvas.figure.result.findings[0].profile
    assert shown.layers[-1].output.std == pytest.approx(exact.layers[-1].output.std, rel=1e-6)
    assert all(row.predictions for row in page.canvas.figure.result.findings)
    assert counts() == [100_000] * 4 and wrong_pixels(page.canvas) == 0
    assert page.exportable()[1] is not None


def test_the_results_table_catches_up_when_the_pointer_rests(user, rest_after):
    page = user.open().page
    page.playback.to_end()
    user.click("Results")
    user.wait()
    table, (x, y) = page.results_panel.results_table, page.canvas.figure.regions()[0].handle
    before = table.item(0, 1).text()
    user.drag(page.canvas, (x, y), release=False)
    move_along(user, page.canvas, [(x + 30, y), (x + 60, y)])
    assert table.item(0, 1).text() == before
    rest_after(1)
    move_along(user, page.canvas, [(x + 90, y)])
    wait_for_rest(user, page.canvas)
    shown = float(table.item(0, 1).text())
    assert shown == pytest.approx(page.result.results[0].final_loss, rel=0.01) != float(before)


def test_an_orbit_turns_the_figure_and_the_export_without_new_work(user):
    page = user.open(RACE | {"view": "3d"}).page
    before = page.result
    user.drag(page.canvas, (700, 60), release=False)
    move_along(user, page.canvas, [(660, 70), (620, 80)])
    user.mouse(page.canvas, "release", (620, 80))
    user.wait()
    scene, exported = page.exportable()
    assert scene.landscape.azimuth != before.landscape.azimuth
    assert exported.landscape == page.canvas.figure.result.landscape == scene.landscape
    assert exported.results is before.results


def test_a_frame_that_is_kept_is_not_painted_over_by_later_ones(user):
    canvas = user.open().page.canvas
    figure, size, raster = canvas.figure, canvas.viewport().size(), Raster()
    frames = [raster.image(figure, position, size, 1) for position in range(0, 30, 6)]
    assert frames == [Raster().image(figure, position, size, 1) for position in range(0, 30, 6)]
    assert frames[0] != frames[2]


def test_the_loss_axis_stays_still_during_a_short_drag(user, rest_after):
    page = user.open({"landscape": {"surface": "sin(x)cos(y)", "start": [1, 0.5]}}).page
    page.playback.to_end()
    x, y = page.canvas.figure.regions()[0].handle
    user.drag(page.canvas, (x, y), (x + 8, y), release=False)
    scales, losses = set(), set()
    for by in (9, 10, 11):
        move_along(user, page.canvas, [(x + by, y)])
        scales.add(page.strip.figure.axes.y)
        losses |= {float(page.result.results[0].path.losses[0])}
    (scale,) = scales
    assert len(losses) == 3 and scale.low < -1 < max(losses) < scale.high < 1.2


def test_the_loss_axis_only_grows_during_a_drag_and_fits_again_afterwards(user, rest_after):
    page = user.open().page
    page.playback.to_end()
    figure, before = page.canvas.figure, page.strip.figure.axes.y
    (x, y), near_minimum = figure.regions()[0].handle, figure.place(-0.3, 0.2).tolist()
    user.drag(page.canvas, (x, y), (x + 8, y), release=False)
    move_along(user, page.canvas, [tuple(near_minimum)])
    during = page.strip.figure.axes.y
    assert during.high == before.high and during.low <= before.low
    user.mouse(page.canvas, "release", tuple(near_minimum))
    user.wait()
    assert page.strip.figure.axes.y.high < before.high and page.result.frame is not None


def test_the_readout_waits_during_a_drag_and_then_shows_the_value_under_the_pointer(user):
    page = user.open().page
    x, y = page.canvas.figure.regions()[0].handle
    user.drag(page.canvas, (x, y), (x + 20, y + 20), (x + 40, y + 40), release=False)
    assert "gradient" not in page.readout.text
    user.mouse(page.canvas, "release", (x + 40, y + 40))
    assert "gradient" in page.readout.text
