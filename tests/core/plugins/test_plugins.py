import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from ravine.core import Adam, BadInput, Momentum, basin_map, descend, stability_map, surface, tune
from ravine.core.maps.mapping import compute_basins, compute_stability
from ravine.core.optimizers import OPTIMIZERS
from ravine.core.plugins.loading import load_plugin, unload_plugins
from ravine.core.scene import Scene
from ravine.core.settings.parameters import declared

F, START = surface("himmelblau"), (-4, 1)
BALL = """\
import numpy as np

class Ball:
    def __init__(self, lr=0.01, momentum=0.9):
        self.lr, self.momentum, self.v = lr, momentum, None

    def update(self, params, grads):
        if self.v is None:
            self.v = {key: np.zeros_like(value) for key, value in params.items()}
        for key in params:
            self.v[key] = self.momentum * self.v[key] - self.lr * grads[key]
            params[key] += self.v[key]
"""


def book_class(statement, arguments="lr=0.01", setup="self.lr = lr"):
    return f"""\
import math
import numpy as np

class Mine:
    def __init__(self, {arguments}):
        {setup}

    def update(self, params, grads):
        for key, g in grads.items():
            {statement}
"""


@pytest.mark.parametrize(
    "conditions", [{}, {"schedule": "cosine", "warmup": 3, "noise": 1, "clip": 9}]
)
def test_a_class_in_the_books_style_takes_the_path_of_the_built_in_rule(load, conditions):
    ours = descend(F, Momentum(lr=0.004, momentum=0.5), START, 30, **conditions)
    theirs = descend(F, load(BALL)(lr=0.004, momentum=0.5), START, 30, **conditions)
    assert theirs.points == pytest.approx(ours.points, rel=1e-12)


@pytest.mark.parametrize(
    "statement",
    [
        "params[key] = params[key] - self.lr * g",
        "w = params[key]; w -= self.lr * g",
        "params[key] -= math.copysign(self.lr * abs(g), g)",
        "step = self.lr * g; step[g == 0] = 0; params[key] -= step",
        "g *= self.lr; params[key] -= g",
        "return {key: params[key] - self.lr * grads[key] for key in params}",
    ],
)
def test_every_way_to_write_an_update_gives_the_same_path_and_map(load, statement):
    optimizer, f = load(book_class(statement))(lr=0.3), surface("ravine")
    shrink = np.array([0.97, 0.4]) ** 5
    assert descend(f, optimizer, (-7, 2), 5).points[-1] == pytest.approx(shrink * (-7, 2))
    found = basin_map(f, optimizer, size=4, steps=5)
    assert found.ends == pytest.approx(found.starts * shrink)


def test_update_changes_a_networks_arrays_in_place_and_follows_its_lr(load):
    optimizer = load(book_class("params[key] = params[key] - self.lr * g"))(lr=0.5)
    weights = np.ones((2, 3), np.float32)
    params = {"W": weights}
    optimizer.update(params, {"W": np.ones_like(weights)})
    optimizer.lr = 0.25
    optimizer.update(params, {"W": np.ones_like(weights)})
    assert params["W"] is weights and (weights == 0.25).all()


def test_sliders_come_from_the_constructors_numeric_defaults(load):
    arguments = (
        "learning_rate=0.1, betas=(0.9, 0.999), K=5, eps=1e-8, fast=True, mode='a', warmup=2"
    )
    kind = load(
        book_class(
            "params[key] -= self.got[0] * g",
            arguments,
            "self.got = learning_rate, betas, K, warmup",
        )
    )
    found = declared(kind)
    assert list(found) == ["lr", "beta1", "beta2", "k", "eps", "fast", "mode", "own_warmup"]
    assert found["k"].whole and found["eps"].log and not found["beta1"].folded
    assert found["beta2"].slider[1] >= 0.999
    table = {"optimizer": "MINE", "lr": 0.5, "beta2": 0.5, "K": 7, "own_warmup": 4, "warmup": 1}
    (run,) = Scene.read({"landscape": {"runs": [table]}}).landscape.runs
    given = {"learning_rate": 0.5, "betas": (0.9, 0.5), "K": 7, "warmup": 4}
    assert run.optimizer.build().arguments().items() >= given.items()
    with pytest.raises(BadInput, match="keeps no lr"):  # rather than ignore the schedule
        descend(F, kind(), START, 5, schedule="linear")


@pytest.mark.parametrize(
    "body",
    [
        "@dataclass\nclass Mine(Momentum):\n    lr: float = 0.1\n    gain: float = 2.0",
        "class Mine(Momentum):\n    lr = 0.1\n    gain = 2.0",
        "class Mine(Momentum):\n    def __init__(self, lr=0.1, momentum=0.9, gain=2.0):\n"
        "        super().__init__(lr, momentum)\n        self.gain = gain",
    ],
)
def test_a_subclass_of_ours_gets_sliders_but_not_its_parents_theory(load, body):
    kind = load(f"""\
from __future__ import annotations
from dataclasses import dataclass
from ravine.core import Momentum
{body}
    def rule(self, w, g, memory, t):
        return super().rule(w, self.gain * g, memory, t)
""")
    assert (kind().lr, set(declared(kind))) == (0.1, {"lr", "momentum", "gain"})
    ours = descend(F, Momentum(lr=0.003), START, 20, schedule="linear")
    theirs = descend(F, kind(lr=0.001, gain=3), START, 20, schedule="linear")
    assert theirs.points == pytest.approx(ours.points)
    assert kind().stable_below(2.0) is None and not kind.equations


def test_a_subclass_that_overrides_update_is_followed_on_surfaces_too(load):
    kind = load("""\
from ravine.core import Adam
class Uphill(Adam):
    def update(self, params, grads):
        super().update(params, {key: -g for key, g in grads.items()})
""")
    mirrored = descend(surface("-x^2 - y^2"), Adam(lr=0.1), START, 9).points
    assert descend(surface("x^2 + y^2"), kind(lr=0.1), START, 9).points == pytest.approx(mirrored)


def test_an_elementwise_class_is_mapped_in_one_batch(load):
    axes = {"lr": np.geomspace(1e-4, 1, 12), "momentum": np.linspace(0, 0.9, 12)}
    theirs = stability_map(F, load(BALL)(), START, 10, **axes)
    assert theirs.loss == pytest.approx(stability_map(F, Momentum(), START, 10, **axes).loss)
    assert np.isinf(theirs.loss).any() and theirs.walks < 12


@pytest.mark.parametrize(
    "statement",
    [
        "params[key] -= self.lr * g / np.sqrt(sum(np.sum(h * h) for h in grads.values()))",
        "params[key] -= self.lr * g / np.size(g)",
        "params[key] -= self.lr * (g if g > 0 else g / 2)",
        "self.t += 1; params[key] -= self.lr * (g - (self.t > 14) * np.mean(g) / 2)",
        "params[key] -= self.lr * g * min(1, 250 / np.max(abs(g)))",
        "params[key] -= self.lr * (g + np.random.normal(size=np.shape(g)))",
    ],
)
def test_maps_of_a_class_that_is_not_elementwise_match_its_single_paths(load, statement):
    kind = load(book_class(statement, setup="self.lr, self.t = lr, 0"))
    found = basin_map(F, kind(lr=0.002), size=4, steps=10)
    for index in np.ndindex(4, 4):
        path = descend(F, kind(lr=0.002), found.starts[index], 10)
        assert found.ends[index] == pytest.approx(path.points[-1], rel=1e-9)
    lrs = np.geomspace(1e-4, 1e-2, 7)
    singles = [descend(F, kind(lr=lr), START, 10).losses[-1] for lr in lrs]
    assert stability_map(F, kind(), START, 10, lr=lrs).loss == pytest.approx(singles)


def test_random_steps_repeat_with_the_seed_and_leave_the_global_generator_alone(load):
    optimizer = load(book_class("params[key] -= self.lr * np.random.normal()"))()
    np.random.seed(5)
    first, again, other = (descend(F, optimizer, START, 9, seed=s).points for s in (0, 0, 1))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert len(np.unique(np.diff(first, axis=0))) == 18
    assert np.random.random() == np.random.RandomState(5).random()


def test_a_plug_in_is_tuned_and_mapped_like_the_built_in_rule(load):
    load(BALL)
    runs = [{"optimizer": "ball"}, {"optimizer": "momentum"}]
    scene = tune(Scene.read({"landscape": {"runs": runs}, "maps": {"size": 16}}))
    theirs, ours = scene.landscape.runs
    assert theirs.values()["lr"] == ours.values()["lr"]
    other = scene.put(("landscape",), {"chosen": 2})
    assert np.array_equal(
        compute_basins(scene.landscape, scene.maps).map.arrivals.steps,
        compute_basins(other.landscape, other.maps).map.arrivals.steps,
    )
    assert list(compute_stability(scene.landscape, scene.maps).map.axes) == ["lr", "momentum"]


def test_a_taken_name_gets_the_files_name_in_front(load):
    assert load(BALL.replace("Ball", "adam")).name == "mine.adam"
    assert OPTIMIZERS["adam"] is Adam
    assert load(BALL, "first.py").name == "Ball"
    assert load(BALL, "second.py").name == "second.Ball"
    assert load(BALL + "\n", "first.py").name == "Ball"


def test_imported_classes_count_but_bases_and_lookalikes_do_not(load, tmp_path):
    (tmp_path / "ravine_test_neighbour.py").write_text(BALL)
    load("""\
from collections import Counter, OrderedDict
from ravine.core import *
from ravine_test_neighbour import Ball
class Meter:
    def update(self, value, count): ...
class Base:
    def update(self, params, grads):
        for key in params: params[key] -= self.change(grads[key])
class Plain(Base):
    def change(self, g): return g / 100
""")
    assert load_plugin(tmp_path / "mine.py") == ["Ball", "Plain"]


def test_loading_again_replaces_and_removes(load):
    old = load(BALL + "class Other(Ball): pass")
    new = load(BALL.replace("lr=0.01", "lr=0.5"))
    assert (old.name, new().lr) == ("Other", 0.5)
    assert "Other" not in OPTIMIZERS


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            BALL.replace("import numpy as np", ""),
            r"line 9: add `import numpy as np` at the top of the file$",
        ),
        (BALL.replace("in params:", "in params"), "line 10: SyntaxError"),
        (BALL.replace("self.lr *", "self.rl *"), "line 11: AttributeError.*rl"),
        (BALL + "import nowhere_at_all", "line 13: ModuleNotFoundError"),
        (BALL + "raise SystemExit(3)", "line 13: SystemExit"),
        (BALL.replace("lr=0.01", "model, lr=0.01"), "missing 1 required.*model"),
        ("x = 1", "has no optimizer"),
    ],
)
def test_an_error_names_its_line_and_the_last_good_version_stays(load, source, message):
    good = load(BALL)
    with pytest.raises(BadInput, match=f"^mine.py.*{message}"):
        load(source)
    assert OPTIMIZERS["ball"] is good
    assert len(descend(F, good(), START, 3).points) == 4


def test_a_fault_in_a_later_step_names_its_line_but_an_overflow_is_a_result(load):
    late = load(book_class("self.t += 1; params[key] -= ([0.1] * 20)[self.t]", setup="self.t = 0"))
    with pytest.raises(BadInput, match=r"mine.py, line 10: IndexError"):
        descend(F, late(), START, 30)
    steep = load(book_class("params[key] -= self.lr * math.sinh(g)"))
    assert descend(F, steep(lr=1e-9), (5, 5), 30).diverged


def test_a_setting_that_the_class_refuses_is_bad_input(load):
    kind = load(book_class("params[key] -= g", "lr=0.1", "assert lr < 1, 'too fast'"))
    with pytest.raises(BadInput, match="line 6: AssertionError: too fast"):
        kind(lr=2)


@pytest.mark.slow
def test_maps_and_tuning_go_around_the_settings_that_a_class_refuses(load):
    kind = load(book_class("params[key] -= self.lr * g", setup="assert lr < 0.5; self.lr = lr"))
    loss = stability_map(surface("ravine"), kind(), START, 5, lr=[0.1, 0.7]).loss
    assert np.isnan(loss).tolist() == [False, True]
    scene = Scene.read({"landscape": {"runs": [{"optimizer": "mine"}], "steps": 5}})
    assert 0.495 < tune(scene).landscape.runs[0].values()["lr"] < 0.5


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    with pytest.raises(BadInput, match=r"there is no file .*gone.py"):
        load_plugin(tmp_path / "gone.py")
    with pytest.raises(BadInput, match="a folder or a device, not a file"):
        load_plugin(tmp_path)


def test_a_name_that_starts_with_a_tilde_is_an_ordinary_file(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~old.py").write_text(BALL, encoding="utf-8")
    assert load_plugin("~old.py") == ["Ball"]


def test_a_file_with_a_byte_order_mark_and_windows_line_ends_loads(load):
    assert load("\ufeff" + BALL.replace("\n", "\r\n"), "my opt.py").name == "Ball"


def test_a_scene_names_its_missing_plug_in_and_runs_no_code(load):
    load(BALL.replace("Ball", "Adam"))
    table = Scene.read({"landscape": {"runs": [{"optimizer": "mine.Adam"}]}}).write()
    unload_plugins()
    with pytest.raises(BadInput, match=r"'mine.Adam'.*--plugin"):
        Scene.read(table)


@pytest.mark.slow
def test_a_spawned_worker_gets_the_last_good_version(load, tmp_path):
    optimizer = load(BALL)(lr=0.003)
    assert pickle.loads(pickle.dumps(type(optimizer))) is type(optimizer)
    (tmp_path / "mine.py").write_text("broken(")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        path = pool.submit(descend, F, optimizer, START, 5).result()
    assert np.array_equal(path.points, descend(F, optimizer, START, 5).points)


def test_torch_is_not_loaded_for_a_plug_in_that_does_not_use_it(tmp_path):
    (tmp_path / "mine.py").write_text(BALL)
    script = "from ravine.core.plugins.loading import *; load_plugin('mine.py')"
    script += "; assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


def test_a_new_array_is_not_rounded_into_an_array_of_integers(load):
    params = {"w": np.array([1, 2])}
    load(book_class("params[key] = params[key] - self.lr * g"))(lr=0.25).update(
        params, {"w": np.ones(2)}
    )
    assert params["w"].tolist() == [0.75, 1.75]
