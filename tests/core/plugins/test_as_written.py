"""Each way to write an optimizer runs as its author meant it to."""

import math
import random
import subprocess
import sys
import threading
from dataclasses import dataclass

import cloudpickle
import numpy as np
import pytest

from ravine.core import (
    SGD,
    Adam,
    AdamW,
    BadInput,
    Momentum,
    Optimizer,
    basin_map,
    descend,
    stability_map,
    surface,
)
from ravine.core.landscape.race import race
from ravine.core.optimizers import OPTIMIZERS
from ravine.core.plugins import seeded_random
from ravine.core.plugins.loading import load_plugin, loaded_files
from ravine.core.scene import Scene
from ravine.core.settings.parameters import declared

F, START = surface("booth"), (-4.0, 3.5)


def rule_class(body, more=""):
    return f"""\
import math, random
import numpy as np
from math import acos as angle
from ravine.core import Optimizer

class Mine(Optimizer):
    lr: float = 0.5
    {more}
    def rule(self, w, g, memory, t):
        {body}
"""


def run_of(**table):
    (run,) = Scene.read({"landscape": {"runs": [table]}}).landscape.runs
    return run


def step_lengths(optimizer):
    return np.linalg.norm(np.diff(descend(F, optimizer, START, 4).points, axis=0), axis=1)


UNIT = "return -self.lr * g / np.linalg.norm(g), ()"


@pytest.mark.parametrize("more", ["", "def __init__(self, lr=0.5): self.lr = lr"])
def test_a_rule_that_is_not_elementwise_gets_whole_arrays(load, more):
    kind = load(rule_class(UNIT, more))
    params = {"W": np.zeros((300, 300))}
    kind().update(params, {"W": np.ones((300, 300))})
    assert np.linalg.norm(params["W"]) == pytest.approx(0.5)
    for optimizer in (kind(), kind.original()):
        assert step_lengths(optimizer) == pytest.approx(0.5)
    found = basin_map(F, kind(), size=4, steps=1)
    assert np.linalg.norm(found.ends - found.starts, axis=-1) == pytest.approx(0.5)


def test_a_rule_for_matrices_gets_one_and_may_keep_a_memory_of_any_shape(load):
    body = """left = memory[0] + g @ g.T if t > 1 else g @ g.T
        return -self.lr * np.linalg.solve(np.linalg.cholesky(left), g), (left,)"""
    kind = load(rule_class(body, "memory = ('left',)"))
    assert step_lengths(kind())[0] == pytest.approx(0.5)
    params, optimizer = {"W": np.zeros((2, 3))}, kind()
    for _ in range(2):
        optimizer.update(params, {"W": 3 * np.eye(2, 3)})
    assert params["W"] == pytest.approx(-0.5 * (1 + 0.5**0.5) * np.eye(2, 3))


def test_a_rule_that_takes_only_floats_from_some_step_on_keeps_its_memory(load):
    body = """v = 0.9 * memory[0] - self.lr * (g if t < 3 else math.copysign(g, g))
        return v, (v,)"""
    kind = load(rule_class(body, "memory = ('v',)"))
    expected = descend(F, Momentum(lr=0.01), START, 8).points
    assert descend(F, kind(lr=0.01), START, 8).points == pytest.approx(expected)


@pytest.mark.parametrize("more", ["", "def __init__(self, lr=0.5): self.lr = lr"])
def test_a_matrix_optimizer_gets_a_matrix_even_if_a_vector_would_run(load, more):
    source = rule_class("return 0 * g + g.ndim, ()", more).replace("Optimizer", "MatrixOptimizer")
    assert descend(F, load(source)(), (0, 0), 1).points[1].tolist() == [2, 2]


def test_a_subclass_of_newton_takes_newtons_path(load):
    kind = load("from ravine.core import Newton\nclass Mine(Newton): pass")
    assert descend(F, kind(), START, 2).points == pytest.approx(
        descend(F, "newton", START, 2).points
    )


def test_the_legend_names_the_shape_only_where_it_changes_the_path(load):
    load(rule_class("return -self.lr * g / (np.linalg.norm(g) if g.ndim == 2 else 100), ()"))
    assert run_of(optimizer="mine").describe() == "lr 0.5, as a vector"
    matrix = run_of(optimizer="mine", shape="matrix")
    assert matrix.describe() == "lr 0.5, as a 1×2 matrix"
    assert step_lengths(matrix.optimizer.build()) == pytest.approx(0.5)
    (trained,) = Scene.read({"training": {"runs": [{"optimizer": "mine"}]}}).training.runs
    assert trained.describe() == "lr 0.5" and "shape" not in trained.write()
    assert "shape" not in declared(load(rule_class(UNIT)))


def test_a_book_style_class_that_uses_norms_can_take_one_vector(load):
    load("""\
import numpy as np
class Mine:
    def update(self, params, grads):
        for key, g in grads.items(): params[key] -= g / np.linalg.norm(g) / 10
""")
    apart, vector = run_of(optimizer="mine"), run_of(optimizer="mine", shape="vector")
    assert apart.describe() == "as two scalars"
    assert step_lengths(apart.optimizer.build()) == pytest.approx(0.1 * 2**0.5)
    assert step_lengths(vector.optimizer.build()) == pytest.approx(0.1)


@pytest.mark.parametrize(
    "call", ["math.asin(2)", "math.log(0)", "angle(1 + t)", "1 + abs(math.sqrt(\n-g * g))"]
)
def test_a_number_outside_a_math_functions_domain_is_divergence(load, call):
    assert descend(F, load(rule_class(f"return {call}, ()"))(), START, 5).outcome.startswith("div")


def test_a_domain_error_in_a_scripts_class_is_divergence_in_an_update_too():
    class Root:
        def update(self, params, grads):
            for key in params:
                params[key] -= math.sqrt(float(np.sum(grads[key])))

    assert descend(F, Root, START, 5).diverged
    with pytest.raises(FloatingPointError):
        run_of(optimizer=Root).optimizer.build().update({"w": 0.0}, {"w": -1.0})


@pytest.mark.parametrize(
    "statement",
    [
        "raise ValueError('math domain error')",
        "float(str(math.exp(g)) + '?')",  # on an array, math.exp itself fails first
        "float(str(math.exp(1)) + '?')",
        "a, b = math.modf(1) * 2",
    ],
)
def test_any_other_value_error_is_a_fault(load, statement):
    with pytest.raises(BadInput, match="line 10: ValueError"):
        load(rule_class(statement))


@pytest.mark.parametrize(
    "header",
    ["from __future__ import annotations"] + [""] * (sys.version_info >= (3, 14)),
)
def test_annotations_may_use_names_that_only_type_checkers_see(load, header):
    load(f"""{header}
from dataclasses import dataclass
from typing import TYPE_CHECKING
from ravine.core import Momentum
from ravine.core.rule import Decay
if TYPE_CHECKING:
    from typing_only import Scalar, Tree

@dataclass
class Leaky(Momentum):
    leak: Scalar = 0.1
    decay: Decay = 0.5

class Plain:
    def __init__(self, lr: Scalar = 0.1): self.lr = lr
    def update(self, params: Tree, grads: Tree): pass
""")
    found = declared(OPTIMIZERS["leaky"])
    assert list(found) == ["lr", "momentum", "leak", "decay"] and found["decay"].high == 1
    assert OPTIMIZERS["plain"]().lr == 0.1


@pytest.mark.parametrize("draw", ["random.random()", "np.random.random()"])
@pytest.mark.parametrize("more", ["", "def __init__(self, lr=0.5): self.lr = lr"])
def test_random_numbers_repeat_however_late_they_are_first_drawn(load, draw, more):
    kind = load(rule_class(f"return ({draw} if t > 20 else 0) + 0 * g, ()", more))
    random.seed(7)
    first, again, other = (descend(F, kind(), START, 25, seed=s).points for s in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert random.random() == random.Random(7).random()

    def trained(seed):
        params, optimizer = {"w": np.zeros(2)}, kind()
        optimizer.reseed(seed)
        for _ in range(25):
            optimizer.update(params, {"w": np.ones(2)})
        return params["w"][0]

    assert trained(1) == trained(1) != trained(2)


def test_a_step_that_never_ends_does_not_block_other_plug_ins(monkeypatch):
    monkeypatch.setattr(seeded_random, "MAX_WAIT_SECONDS", 0.01)
    started, freed = threading.Event(), threading.Event()
    stuck = threading.Thread(
        target=seeded_random.SeededRandom(0).call, args=[lambda: started.set() or freed.wait(9)]
    )
    stuck.start()
    started.wait()
    assert (
        seeded_random.SeededRandom(3).call(random.random) == random.Random(3).random()
        and stuck.is_alive()
    )
    freed.set()
    stuck.join()


def test_text_and_none_defaults_are_settings_that_a_scene_keeps(load):
    load("""\
class Mine:
    def __init__(self, lr=0.1, mode="plain", limit=None, tag: str | None = None):
        self.got = mode, limit, tag
    def update(self, params, grads): pass
""")
    assert run_of(optimizer="mine").optimizer.build().new_instance().got == ("plain", None, None)
    run = run_of(**run_of(optimizer="mine", mode="sign", limit=2.5, tag="7").write())
    assert run.optimizer.build().new_instance().got == ("sign", 2.5, "7")
    assert run.describe() == "lr 0.1, sign, limit 2.5, tag 7"


TWO = """\
class Good:
    def update(self, params, grads):
        for key in params: params[key] -= grads[key] / 100
class Other:
    def update(self, params, grads):
        {}
"""


def test_a_class_that_cannot_run_is_named_and_the_others_load(load, caplog, tmp_path):
    bad = load(TWO.format("import a_missing_package"))
    assert "Other cannot run. mine.py, line 6: ModuleNotFoundError" in caplog.text
    assert descend(F, "good", START, 3).losses[-1] < F(*START)
    with pytest.raises(BadInput, match="a_missing_package"):
        descend(F, bad(), START, 3)
    assert loaded_files() == [(tmp_path / "mine.py").resolve()]


def test_a_class_that_breaks_on_reloading_keeps_its_last_good_version(load):
    broken, good = load(TWO.format("oops")), load(TWO.format("pass"))
    old = OPTIMIZERS["good"]
    assert load(TWO.format("oops_again")) is good is not broken
    assert OPTIMIZERS["good"] is not old


FUNCTIONS = """\
import numpy as np

def heavy(w, dw, config=None):
    config = config or {}
    v = config.get("velocity", np.zeros_like(w))
    v = config.get("momentum", 0.9) * v - config.setdefault("learning_rate", 1e-2) * dw
    config["velocity"] = v
    return w + v, config

def helper(a, b, c): ...

def adam(w, dw, config=None):
    if config is None:
        config = {}
    defaults = dict(learning_rate=1e-3, beta1=0.9, beta2=0.999, epsilon=1e-7, t=0, m=0, v=0)
    c = defaults | config
    c["t"] += 1
    c["m"] += (1 - c["beta1"]) * (dw - c["m"])
    c["v"] += (1 - c["beta2"]) * (dw**2 - c["v"])
    rate = c["learning_rate"] * np.sqrt(1 - c["beta2"] ** c["t"]) / (1 - c["beta1"] ** c["t"])
    w -= rate * c["m"] / (np.sqrt(c["v"]) + c["epsilon"])
    return w, c
"""


@pytest.mark.parametrize(
    ("name", "ours", "settings", "keys"),
    [
        ("heavy", Momentum, {"lr": 0.02, "momentum": 0.5}, ["lr", "momentum"]),
        ("mine.adam", Adam, {"lr": 0.3, "beta1": 0.5}, ["lr", "beta1", "beta2", "epsilon"]),
    ],
)
def test_a_function_with_a_config_matches_the_built_in_rule(load, name, ours, settings, keys):
    load(FUNCTIONS)
    kind = OPTIMIZERS[name]
    assert list(declared(kind)) == keys and "helper" not in OPTIMIZERS
    paths = [descend(F, k(**settings), START, 20, schedule="cosine").points for k in (kind, ours)]
    assert paths[0] == pytest.approx(paths[1])
    ends = []
    for optimizer in (kind(**settings), ours(**settings)):
        params = {"W": np.ones((2, 3)), "b": np.full(3, -2.0)}
        for _ in range(5):
            optimizer.update(params, {key: w**3 for key, w in params.items()})
        ends.append(np.vstack(list(params.values())))
    assert ends[0] == pytest.approx(ends[1])


def test_an_unfinished_function_is_refused(load):
    with pytest.raises(BadInput, match=r"must return \(next_w, config\)"):
        load("def todo(w, dw, config=None): return None, config")


def advice_for(load, source):
    with pytest.raises(BadInput, match="has no optimizer") as refusal:
        load(source)
    return load(source + str(refusal.value).partition("\n")[2])


def test_the_lines_shown_for_a_file_with_no_optimizer_work(load):
    path = descend(F, advice_for(load, "x = 1"), START, 5)
    assert path.points == pytest.approx(descend(F, SGD(), START, 5).points)


@pytest.mark.slow
def test_the_lines_shown_for_optax_work(load):
    pytest.importorskip("optax")
    kind = advice_for(load, "import optax\nmine = optax.adam(0.1)")
    expected = descend(F, Adam(lr=0.1), START, 5).points
    assert descend(F, kind(lr=0.1), START, 5).points == pytest.approx(expected, rel=1e-4)


class Ball:
    def __init__(self, lr=0.01, momentum=0.9):
        self.lr, self.momentum, self.v = lr, momentum, {}

    def update(self, params, grads):
        for key in params:
            self.v[key] = self.momentum * self.v.get(key, 0) - self.lr * grads[key]
            params[key] += self.v[key]


class Renamed(Ball):
    def __init__(self, lr=0.01, friction=0.1):
        super().__init__(lr, 1 - friction)


@dataclass
class Undeclared(Optimizer):
    lr: float = 0.1
    momentum: float = 0.9
    memory = ("v",)

    def rule(self, w, g, memory, t):
        v = self.momentum * memory[0] - self.lr * g
        return v, (v,)


class Halved(Momentum):
    def update(self, params, grads):
        super().update(params, {key: g / 2 for key, g in grads.items()})


@pytest.mark.parametrize(
    "given", [Ball(0.02, 0.5), Renamed(0.02, 0.5), Undeclared(0.02, 0.5), Halved(0.04, 0.5)]
)
def test_every_function_takes_an_instance_and_leaves_it_as_it_was(given):
    ours, before = Momentum(0.02, 0.5), cloudpickle.dumps(vars(given))
    expected = descend(F, ours, START, 9).points
    assert descend("booth", given, START, 9).points == pytest.approx(expected)
    assert basin_map("booth", given, 4, 9).ends == pytest.approx(basin_map(F, ours, 4, 9).ends)
    half = stability_map("booth", given, START, 9, lr=[given.lr / 2]).loss
    assert half == pytest.approx(stability_map(F, ours, START, 9, lr=[0.01]).loss)
    table = {"surface": "booth", "start": START, "steps": 9, "runs": [{"optimizer": given}]}
    (run_result,) = race(Scene.read({"landscape": table}).landscape).results
    assert run_result.path.points == pytest.approx(expected)
    assert cloudpickle.dumps(vars(given)) == before


def test_an_instances_settings_are_saved_or_else_its_scene_refuses_to_open(load):
    whole, partial = (run_of(optimizer=kind(0.02, 0.5)).write() for kind in (Ball, Renamed))
    load_plugin(__file__)
    assert run_of(**whole).values()["momentum"] == 0.5
    with pytest.raises(BadInput, match="built_by_script"):
        run_of(**partial)


def test_what_is_no_optimizer_is_refused():
    with pytest.raises(BadInput, match="42 is not an optimizer"):
        descend(F, 42, START, 1)


def test_another_process_rebuilds_a_class_that_cloudpickle_sent(load, tmp_path):
    run = run_of(optimizer=load(rule_class(UNIT))(lr=0.25))
    (tmp_path / "mine.py").unlink()
    script = """
import pickle, sys
params = {"w": 0.0}
pickle.load(sys.stdin.buffer).optimizer.build().update(params, {"w": 9})
assert params["w"] == -0.25
"""
    subprocess.run([sys.executable, "-c", script], input=cloudpickle.dumps(run), check=True)


def test_float16_is_worked_in_float32():
    params = {"w": np.ones(2, np.float16), "b": np.float16(1)}
    AdamW(lr=0.25, weight_decay=0).update(params, {"w": np.float16([0, 300]), "b": 0})
    assert params["w"].tolist() == [1, 0.75] and type(params["b"]) is np.float16
