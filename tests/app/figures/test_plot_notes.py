"""Notes on the plots of the other tabs: where they point, when they appear, and what they cover."""

import numpy as np
import pytest
from PyQt6.QtCore import QSize

from ravine.app.drawing.geometry import pixels_of
from ravine.app.drawing.raster import Raster
from ravine.app.export.animation import Animation
from ravine.app.export.options import Options
from ravine.core.base.errors import BadInput
from ravine.core.scene import Scene
from ravine.core.scene.file import load_scene, scene_bytes
from ravine.core.scene.lessons import lessons
from ravine.core.scene.notes import NOTE_PLOTS

SMALL = {
    "maps": {"size": 32},
    "activations": {"samples": 50, "width": 10},
    "data": {"source": "moons"},
    "training": {"steps": 10, "hidden": [4], "runs": [{"optimizer": "sgd"}, {"optimizer": "adam"}]},
    "search": {"trials": 3, "ranges": {"lr": [1e-3, 1e-1], "l2": [1e-6, 1e-2]}},
}
TARGETS = {
    "training": {"run": 2, "step": 10},
    "activations": {"row": 1, "layer": 2},
    "depth": {"row": 2},
    "data": {"at": [0.5, 0.2]},
    "search": {"at": [0.01, 1e-4]},
}


def noted(view, **target):
    return Scene.read(SMALL | {"view": view, "notes": [{"text": "Look here", **target}]})


@pytest.mark.parametrize("view", TARGETS)
def test_an_exported_note_covers_nothing(qapp, view):
    figure, end = Animation(noted(view, **TARGETS[view]), Options.read({"preset": "slide"})).at(1)
    (note,), size = figure.plot_notes, QSize(1000, 600)
    assert {plot.name for plot in figure.note_plots()} <= set(NOTE_PLOTS[view])

    def within_note():
        image = Raster().image(figure, end, size, 1)
        left, top, right, bottom = map(round, note.box.getCoords())
        return (pixels_of(image)[top:bottom, left:right, None] >> np.array([16, 8, 0]) & 255).min()

    assert within_note() < 128
    figure.plot_notes = ()
    assert within_note() > 200


def test_a_note_points_at_its_run_and_waits_for_its_step(qapp):
    figure, _ = Animation(noted("training", run=2, panel="loss"), Options()).at(1)
    (note,), panel = figure.plot_notes, figure.curves[0]
    assert note.step == figure.length
    assert panel.axes.data_at(*note.target) == pytest.approx((10, panel.quantity.solid[1].mean[-1]))


@pytest.mark.parametrize("preset", ["slide", "handout"])
@pytest.mark.parametrize("step", [7, 10])
def test_a_note_stays_out_of_the_way_of_the_moving_end_labels(qapp, preset, step):
    scene = noted("training", run=2, step=step, panel="accuracy").put(["data"], {"source": "mnist"})
    figure, _ = Animation(scene, Options.read({"preset": preset})).at(1)
    rooms = [panel.label_room for panel in figure.curves if not panel.label_room.isEmpty()]
    assert rooms and not any(figure.plot_notes[0].box.intersects(room) for room in rooms)


def test_notes_are_saved_and_stay_with_their_runs(tmp_path):
    scene = noted("training", run=2, step=3)
    (tmp_path / "a.toml").write_bytes(scene_bytes(scene))
    assert load_scene(tmp_path / "a.toml").notes == scene.shown().notes == scene.notes
    first, second = scene.training.runs
    assert scene.put(["training"], {"runs": [second]}).notes[0].run == 1
    assert not scene.put(["training"], {"runs": [first]}).notes


@pytest.mark.parametrize("target", [{}, {"run": 3}, {"row": 1}, {"run": 1, "at": [1, 2]}])
def test_a_note_that_points_at_nothing_is_refused(target):
    with pytest.raises(BadInput, match=r"notes\.1"):
        noted("training", **target)


def test_every_lesson_has_a_note():
    scenes = {name: load_scene(file) for name, file in lessons().items()}
    assert not [name for name, x in scenes.items() if not (x.notes or x.landscape.notes)]


def test_a_misspelt_panel_is_refused_and_letter_case_is_ignored():
    with pytest.raises(BadInput, match=r"notes\.1\.panel.*acuracy.*accuracy"):
        noted("training", run=1, panel="acuracy")
    assert noted("training", run=1, panel="Loss").notes[0].panel == "loss"
