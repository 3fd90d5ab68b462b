import copy
import csv
import os
import subprocess
import sys

import av
import pytest

from ravine.app import render
from ravine.core import BadInput, Scene, loss_plane, probe, table
from ravine.core.activations import CLASSIC
from ravine.core.plugins.loading import unload_plugins
from ravine.core.scene import TAB_OF
from ravine.core.scene.results import as_scene

SOURCE = """\
import os
import torch
from torch import nn

def net():
    assert os.getpid() != {window}
    blocks = [nn.Sequential(nn.Linear(8, 8), nn.ReLU()) for _ in range(4)]
    blocks[2][0].bias.data += {shift}
    return nn.Sequential(*blocks), torch.randn(50, 8)

MODELS = {{"mine": net}}
"""
SMALL = {
    "landscape": {"steps": 5},
    "activations": {"samples": 20, "layers": 2},
    "data": {"source": "moons", "train_size": 30},
    "training": {"steps": 4, "hidden": [3], "runs": [{}]},
    "search": {"trials": 2},
}


@pytest.fixture
def torch():
    yield pytest.importorskip("torch")
    unload_plugins()


@pytest.mark.slow
def test_a_plugins_model_is_picked_opened_and_reloaded_on_save(torch, user, qtbot, tmp_path):
    file = tmp_path / "nets.py"
    window = user.open({"view": "activations"})
    page, picker = window.page, window.page.picker

    def save(shift):
        with qtbot.waitSignal(window.plugins.loaded, timeout=30_000):
            file.write_text(SOURCE.format(shift=shift, window=os.getpid()))
            window.plugins.load(file) if not picker.isVisible() else None
        user.wait()

    assert not picker.isVisible()
    save(0.5)
    user.pick(picker.model, "mine")
    user.wait()
    assert [row.title for row in page.result.findings] == ["as it is", "xavier", "he"]
    assert (page.result.names, page.result.verdict.layer) == (("0", "1", "2", "3"), "")
    user.pick(picker.block, "2")
    user.wait()
    assert page.result.names == ("2.0", "2.1", "2")
    save(-9)
    assert page.result.verdict.layer == "2.1"
    save("typo")
    assert page.work.problem.startswith("nets.py, line 8: NameError")
    user.pick(picker.model, "Ravine's own layers")
    user.wait()
    assert window.store.scene.activations == Scene().activations
    assert len(page.result.findings) == len(CLASSIC)


def test_results_from_python_are_shown_and_rendered(torch, user, tmp_path):
    model = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.Tanh(), torch.nn.Linear(4, 1))
    x, checkpoints = torch.randn(20, 3), []
    for _ in range(3):
        model[0].weight.data += torch.randn(4, 3)
        checkpoints.append(copy.deepcopy(model.state_dict()))
    results = probe(model, x), loss_plane(model, lambda m: m(x).mean(), checkpoints, size=5)
    for result, view in zip(results, ("gradients", "3d"), strict=True):
        window = user.open(as_scene(result))
        window.page.ask()
        user.wait()
        assert list(window.page.result.rows()) == list(result.rows())
        figure = render(result, tmp_path / f"{view}.svg", view=view)
        assert "Sequential" in figure.read_text(encoding="utf-8")


SCRIPT = """\
import torch
from ravine.app import render
from ravine.core import probe

report = probe(torch.nn.Linear(9, 9), torch.randn(50, 9), initializers=["normal"])
render(report, "sweep.gif", sweep="std=0.01:1", seconds=1, fps=4)
render(report, "still.svg")
"""


@pytest.mark.slow
def test_a_script_can_sweep_a_models_row_and_its_figure_claims_no_theory(torch, tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, check=True)
    with av.open(str(tmp_path / "sweep.gif")) as clip:
        assert len({frame.to_ndarray().tobytes() for frame in clip.decode()}) == 4
    assert "line: theory" not in (tmp_path / "still.svg").read_text(encoding="utf-8")


FOLDER_SCRIPT = """\
from ravine.app import render
from ravine.core import load_plugin

load_plugin("nets.py")
render("scenes", "course.html")
render("scenes", "course.pdf", preset="handout")
"""


@pytest.mark.slow
def test_a_script_can_export_a_folder_whose_second_scene_has_a_model(torch, tmp_path):
    (tmp_path / "nets.py").write_text(SOURCE.format(window=0, shift=0))
    (folder := tmp_path / "scenes").mkdir()
    (folder / "1.toml").write_text('view = "loss"')
    (folder / "2.toml").write_text('view = "depth"\n[activations]\nmodel = "mine"')
    subprocess.run([sys.executable, "-c", FOLDER_SCRIPT], cwd=tmp_path, check=True)
    assert "mine in training mode" in (tmp_path / "course.html").read_text(encoding="utf-8")
    assert b"/Count 2" in (tmp_path / "course.pdf").read_bytes()


@pytest.mark.parametrize(
    "scene",
    [
        {"view": "depth", "activations": {"model": "gone"}},
        {"view": "network-landscape", "training": {"plane": {"source": "gone"}}},
    ],
)
def test_a_scene_whose_model_is_gone_says_so_and_draws_nothing_else(scene, tmp_path):
    with pytest.raises(BadInput, match=r"'gone'.*the script"):
        render(scene, tmp_path / "figure.png")


@pytest.mark.slow
@pytest.mark.parametrize("view", TAB_OF)
def test_a_table_has_the_columns_of_the_csv(view, tmp_path):
    with render(SMALL, tmp_path / "t.csv", view=view).open(encoding="utf-8") as stream:
        headings, *rows = csv.reader(stream)
    columns = table(SMALL, view=view)
    assert list(columns) == headings
    found = [[str(cell) for cell in row] for row in zip(*columns.values(), strict=True)]
    assert found == [[cell or "nan" for cell in row] for row in rows]
