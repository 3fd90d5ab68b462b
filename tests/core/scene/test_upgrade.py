"""Each release saved a scene in tests/core/released. Never edit those files."""

import tomllib
from pathlib import Path

import pytest

from ravine.core import Muon, load_plugin, load_scene
from ravine.core.network.dataset import prepare
from ravine.core.network.training.tuning_budget import budget_notes
from ravine.core.optimizers.runs import UnknownOptimizer
from ravine.core.plugins.loading import unload_plugins
from ravine.core.scene.file import parse_scene, scene_bytes

RELEASED = Path(__file__).parents[1] / "released"
OWN_RUNS = """
[[landscape.runs]]
optimizer = "Muon"
lr = 0.5

[[training.runs]]
optimizer = "Muon"
lr = 0.5
"""
PLUGIN = """
class Muon:
    def __init__(self, lr=0.1):
        self.lr = lr

    def update(self, params, grads):
        for key in params:
            params[key] -= self.lr * grads[key]
"""
SAVED = (RELEASED / "0.2/scene.toml").read_bytes() + OWN_RUNS.encode()


@pytest.fixture
def own_muon(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    yield load_plugin(tmp_path / "mine.py")[0]
    unload_plugins()


@pytest.mark.parametrize("release", sorted(folder.name for folder in RELEASED.glob("[0-9]*")))
def test_a_released_scene_opens_whole(release):
    def kept(old, new):
        """`new`, without the keys that later releases have added."""
        if isinstance(old, dict):
            return {key: kept(value, new[key]) for key, value in old.items()}
        if isinstance(old, list):
            return [kept(*pair) for pair in zip(old, new, strict=True)]
        return new

    file = RELEASED / release / "scene.toml"
    saved = tomllib.loads(file.read_text("utf-8"))
    assert kept(saved, {"version": 1} | load_scene(file).write()) == saved


def test_the_runs_of_a_released_scene_still_count_as_tuned():
    """A new setting must not change the checksums of runs that do not use it."""
    scene = load_scene(RELEASED / "0.3/scene.toml")
    assert "440 trials" in scene.landscape.edit(gradient_field=True).tuned
    assert "15 rates" in budget_notes(prepare(scene.data), scene.training)[0][0]


def test_a_released_scene_still_runs_the_users_own_muon(own_muon):
    scene = parse_scene(SAVED)
    assert own_muon == "mine.Muon"
    assert scene.landscape.runs[-1].optimizer.name == own_muon
    assert scene.training.runs[-1].optimizer.name == own_muon
    assert parse_scene(scene_bytes(scene)) == scene


def test_without_that_plug_in_it_asks_for_the_file():
    with pytest.raises(UnknownOptimizer, match="--plugin"):
        parse_scene(SAVED)


def test_a_new_scene_keeps_the_built_in_muon_beside_a_plug_in(own_muon):
    scene = load_scene({"version": 1, "training": {"runs": [{"optimizer": "muon"}]}})
    assert parse_scene(scene_bytes(scene)).training.runs[0].optimizer.kind is Muon
