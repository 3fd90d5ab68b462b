import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PyQt6.QtCore import QSizeF

from ravine.app.api import render
from ravine.app.drawing.colour_maps import rgba
from ravine.app.drawing.figure import fit
from ravine.app.drawing.geometry import inside
from ravine.app.figures.training.overview import TrainingFigure
from ravine.app.figures.training.quantities import loss_scale
from ravine.core.base.endings import Cause, Ending
from ravine.core.network.comparison import compare
from ravine.core.network.training.boundary import plane_of
from ravine.core.network.training.history import Checkpoint, History
from ravine.core.network.training.seeds import TrainedRun
from ravine.core.network.training_settings import TrainingRun
from ravine.core.scene.file import load_scene

ADAM = {"optimizer": "adam", "lr": 0.01}
CASES = {
    "no hidden layer": {"hidden": []},
    "no steps": {"steps": 0},
    "no runs": {"runs": []},
    "200 layers": {"hidden": [4] * 200, "steps": 2},
    "zero weights": {"runs": [{"initializer": "zeros"}], "log_loss": True},
    "a blow-up": {"runs": [{"optimizer": "sgd", "lr": 30}, ADAM], "loss": "squared"},
    "an overflow at once": {"hidden": [9] * 9, "runs": [{"initializer": "normal", "std": 1e6}]},
}


def scene(**training):
    small = {"hidden": [8, 8], "steps": 30, "runs": [ADAM]}
    return {"view": "training", "data": {"source": "spirals"}, "training": small | training}


LEARNS = scene(steps=60, runs=[ADAM | {"lr": 0.03, "colour": 3}])


def trained_run(*losses, diverged=False):
    points = tuple(Checkpoint(step, loss, 0, loss, 0) for step, loss in enumerate(losses))
    return TrainedRun(
        "", TrainingRun(), {0: History(points, Ending(Cause.DIVERGED, 3) if diverged else None)}
    )


@pytest.mark.parametrize("case", CASES)
def test_an_odd_result_is_drawn_at_any_size_and_before_it_has_any_numbers(draw, case):
    loaded = load_scene(scene(**CASES[case]))
    done = compare(loaded.data, loaded.training)
    begun = replace(done, histories=dict.fromkeys(done.histories, History()))
    for result in (done, begun):
        for size in ((370, 290), (1000, 600)):
            picture = draw(TrainingFigure, result, size)
            assert picture.has_ticks(picture.figure.curves[0].axes) or case == "no steps"
            assert picture.at(0).says("step")


@pytest.fixture
def trained(draw):
    return draw("training", data=LEARNS["data"], training=LEARNS["training"])


def test_the_curves_pass_through_the_losses_and_accuracies(trained):
    history, colour = trained.figure.result.learners[0].history, trained.theme.run(3)
    steps = history.column("step")
    for panel, name, factor in zip(
        trained.figure.curves, ("loss", "accuracy"), (1, 100), strict=True
    ):
        for split, radius in (("train", 3), ("test", 1.5)):  # the dashed line has gaps
            points = panel.axes.place(steps, factor * history.column(f"{split}_{name}"))
            points = points[inside(points, panel.axes.rect.adjusted(0, 0, 1, -20))]
            assert trained.shows(colour, points[:-3], radius)
        assert not trained.at(trained.position / 2).shows(colour, points[-1])
        assert trained.has_ticks(panel.axes)
    assert trained.says("Adam")
    assert f"{100 * history.last.test_accuracy:.1f}%" in [text for text, _, _ in trained.labels()]


def test_the_boundary_panel_has_the_rows_and_the_predicted_classes(trained):
    result, axes = trained.figure.result, trained.figure.boundary.axes
    data, boundary = result.dataset, result.chosen.history.last.histograms.boundary
    classes = np.array([rgba(trained.theme.of_class(k))[:3] for k in range(len(data.classes))])
    hues = classes - classes.mean(axis=1, keepdims=True)

    def class_at(point):
        return np.argmax(hues @ trained.colour_at(point) / np.linalg.norm(hues, axis=1))

    rows = axes.place(*data.train_x[:100].T)
    assert np.mean([class_at(point) for point in rows] == data.train_y[:100]) > 0.9
    assert np.mean([np.ptp(trained.colour_at(point)) > 60 for point in rows]) > 0.8
    grid = axes.place(*np.meshgrid(*plane_of(data)))[2:-2:4, 2:-2:4].reshape(-1, 2)
    winners = boundary.winner[2:-2:4, 2:-2:4].ravel()
    assert len(set(winners)) > 1
    changes = np.diff(boundary.winner, axis=1).nonzero()
    edge = axes.place(plane_of(data)[0][changes[1]], plane_of(data)[1][changes[0]])
    assert np.mean([trained.shows(trained.theme.ink, point, radius=8) for point in edge]) > 0.8
    assert np.mean([class_at(point) for point in grid] == winners) > 0.85


def test_the_weight_histograms_have_the_shape_of_the_weights(trained):
    size, look = trained.size, replace(trained.figure.look, panels=("layers",))
    trained = type(trained)(fit(TrainingFigure, trained.figure.result, QSizeF(*size), look), size)
    panel, layers = trained.figure.histograms, trained.figure.result.chosen.history.last.histograms
    for layer, cell, fixed in zip(panel.layers, panel.weight_cells, panel.weight_axes, strict=True):
        bins = fixed.at([layers.weights[layer]]).bins
        heights = trained.coloured(cell).sum(axis=0)
        middles = ((np.arange(bins.count) + 0.5) * len(heights) / bins.count).astype(int)
        assert np.corrcoef(heights[middles], layers.weights[layer].on(bins))[0, 1] > 0.8
    assert all(trained.coloured(cell).any() for cell in panel.activation_cells)


@pytest.mark.parametrize("solid", [False, True])
def test_a_loss_plane_has_the_path_on_its_surface(draw, solid):
    training = LEARNS["training"] | {"steps": 10, "plane": {"solid": solid, "elevation": 80}}
    picture = draw("network-landscape", data=LEARNS["data"], training=training)
    (panel,) = picture.figure.panels
    x, y = panel.plane.points[1:].T
    if solid:
        lifted = panel.figure.mesh.lift(x, y, panel.figure.result.surface(x, y))
        points = panel.figure.camera.place(lifted)
    else:
        points = panel.figure.plots[0][0].place(x, y)
    assert picture.shows(picture.theme.run(3), points)
    assert not picture.at(1).shows(picture.theme.run(3), points[-1])
    assert (picture.at(0).colour_at(points[4]) != rgba(picture.theme.paper)[:3]).any()
    assert picture.says("Adam") and picture.says("direction 1")


def test_a_blow_up_leaves_the_loss_axis_alone():
    scale = loss_scale(
        [trained_run(2, 1, 0.5), trained_run(2, 1e4, 1e30, diverged=True)], log=False
    )
    assert (scale.low, scale.log) == (0, False)
    assert 2 < scale.high < 3


def test_the_loss_axis_turns_to_log_for_a_run_that_ends_far_above_the_rest():
    scale = loss_scale([trained_run(2, 1, 0.5), trained_run(1e5, 1e4)], log=False)
    assert scale.log
    assert scale.low < 0.5 < 1e5 < scale.high


def test_training_exports_as_numbers_a_still_and_a_clip(tmp_path):
    with render(scene(), tmp_path / "curves.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["run"], row["step"]) for row in (rows[0], rows[-1])] == [
        ("Adam", "0"),
        ("Adam", "30"),
    ]
    assert float(rows[-1]["train_loss"]) < float(rows[0]["train_loss"])
    assert "Decision boundary" in render(scene(), tmp_path / "still.svg").read_text("utf-8")
    with Image.open(render(scene(), tmp_path / "clip.gif", size="640x360", seconds=1)) as clip:
        assert clip.n_frames > 5
