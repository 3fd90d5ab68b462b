import math
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest

from ravine.core import ElementwiseOptimizer, LearningRate, load_scene, prepare, table, tune
from ravine.core.base.cache import Cache
from ravine.core.base.errors import BadInput, Failure
from ravine.core.base.progress import Cancelled
from ravine.core.network import tuning
from ravine.core.network.training.tuning_budget import budget_notes
from ravine.core.network.tuning import try_rates, with_best_rates
from ravine.core.network.tuning.grid import FIRST_GRID, RATES
from ravine.core.scene.file import parse_scene, scene_bytes

SGD, ADAM = {"optimizer": "sgd"}, {"optimizer": "adam"}


class Counting(ThreadPoolExecutor):
    count = 0

    def submit(self, *arguments):
        self.count += 1
        return super().submit(*arguments)


@pytest.fixture(autouse=True)
def forget(monkeypatch):
    def forget():
        monkeypatch.setattr(tuning, "_known", Cache(64))

    forget()
    return forget


@pytest.fixture
def pool():
    with Counting(1) as executor:
        yield executor


def scene(data=None, **training):
    small = {"hidden": [6], "steps": 10, "batch_size": 16, "runs": [SGD, ADAM]}
    data = data or {"source": "moons", "train_size": 100}
    return load_scene({"view": "training", "data": data, "training": small | training})


def tried(scene, pool, report=lambda *_: None):
    return try_rates(scene.data, scene.training, report, executor=pool)


def notes(scene):
    return " ".join(each[0] for each in budget_notes(prepare(scene.data), scene.training))


def regression(folder, test_sign=1):
    rng = np.random.default_rng(0)
    for name, sign in (("train", 1), ("test", test_sign)):
        x = rng.standard_normal((60, 2))
        rows = np.column_stack([x * sign**2, sign * (x @ [2, -1])])
        np.savetxt(folder / f"{name}.csv", rows, delimiter=",", header="a,b,y", comments="")
    return {"source": str(folder / "train.csv"), "test_source": str(folder / "test.csv")}


@dataclass
class Timid(ElementwiseOptimizer):
    lr: LearningRate = 0.01
    memory = ()

    def rule(self, w, g, memory, t):
        return -self.lr * g / 1000, ()


@dataclass
class Fussy(Timid):
    def __post_init__(self):
        if self.lr > 0.05:
            raise ValueError("lr is too high")


@dataclass
class Broken(Timid):
    def rule(self, w, g, memory, t):
        raise KeyError("typo")


def test_every_run_gets_the_same_trials_and_its_best_mean_loss_wins(pool):
    before = scene(seeds=2, seed=5, runs=[SGD, ADAM, {"optimizer": Timid()}])
    tuned = tune(before, executor=pool)
    columns = {key: np.array(x) for key, x in table(tuned, view="sensitivity").items()}
    assert list(columns) == ["run", "lr", "seed", "validation_loss"]
    assert pool.count == len(columns["run"]) == 3 * RATES * 2
    for label, run in tuned.training.shown_runs().items():
        lr, seed, loss = (columns[key][columns["run"] == label] for key in list(columns)[1:])
        assert seed.tolist() == [5, 6] * RATES
        assert run.values()["lr"] == lr[2 * np.nanargmin(loss.reshape(-1, 2).mean(axis=1))]
    sgd, _, timid = (run.values()["lr"] for run in tuned.training.runs)
    assert timid / sgd == pytest.approx(1000, rel=0.6)  # far beyond the first grid
    assert tried(tuned, pool).is_complete and pool.count == 3 * RATES * 2  # nothing is repeated


def test_a_slow_trial_does_not_hold_up_the_rounds_of_another_run(monkeypatch):
    adam_has_ended, run_trial = threading.Event(), tuning.run_trial

    def with_slow_first_trial(dataset, singles, trial, report):
        if trial == (0, FIRST_GRID[0], 0):
            assert adam_has_ended.wait(30)
        return run_trial(dataset, singles, trial, report)

    def report(done, partial=None):
        if partial and len(partial.runs[1].sensitivity.rates) == RATES:
            adam_has_ended.set()

    monkeypatch.setattr(tuning, "run_trial", with_slow_first_trial)
    with Counting(2) as pool:
        assert tried(scene(steps=1), pool, report).is_complete and pool.count == 2 * RATES


def test_the_test_rows_have_no_effect(tmp_path, pool):
    found = []
    for name, sign in (("one", 1), ("other", -30)):
        (tmp_path / name).mkdir()
        each = scene(regression(tmp_path / name, sign), runs=[SGD])
        result = tried(each, pool)
        found.append((list(result.rows()), with_best_rates(result), prepare(each.data).test_y[0]))
    assert pool.count == 2 * RATES
    assert found[0][:2] == found[1][:2] and found[0][2] != found[1][2]


def test_the_score_is_the_loss_on_the_last_fifth_of_the_training_rows(tmp_path, pool):
    """With zero weights and one full batch, the step of a linear model is easy to write down."""
    run = SGD | {"initializer": "normal", "std": 0}
    data = regression(tmp_path) | {"preprocess": "none"}
    each = scene(data, hidden=[], steps=1, batch_size=48, runs=[run])
    rows = prepare(each.data)
    x, y = np.column_stack([rows.train_x, np.ones(60)]), rows.train_y
    direction = x[48:] @ (x[:48].T @ (y[:48] - y[:48].mean()))
    best = tried(each, pool).runs[0].sensitivity.best
    errors = [
        np.mean((y[:48].mean() + size * direction - y[48:]) ** 2)
        for size in np.geomspace(1e-4, 1, 2000)
    ]
    assert min(errors) * 0.999 < best.loss < min(errors) + 0.03 * y[48:].var()


def test_a_rate_at_which_any_seed_diverged_has_no_score(tmp_path, pool):
    result = tried(scene(regression(tmp_path), steps=30, seeds=2, runs=[SGD, ADAM]), pool)
    ended = [rate for rate in result.runs[0].sensitivity.rates if rate.endings]
    assert ended and all(rate.loss == math.inf for rate in ended)
    count = sum(len(rate.endings) for rate in ended)
    assert sum(row[0] == "SGD" and row[3] == "" for row in result.rows()) == count
    assert result.summary().cells[0][-1] == count


def test_stop_keeps_the_finished_trials_and_the_numbers_are_the_same(pool, forget):
    whole = list(tried(scene(), pool).rows())
    forget()
    progress, kept = [], []

    def stop(done, partial=None):
        progress.append(done)
        if partial and (count := len(list(partial.rows())) - 1) >= 12:
            kept.append(count)
            raise Cancelled

    with pytest.raises(Cancelled):
        tried(scene(), pool, stop)
    assert progress[-1] >= 12 / (2 * RATES) and progress == sorted(progress)
    with Counting(3) as others:
        assert list(tried(scene(), others).rows()) == whole
    assert others.count == 2 * RATES - kept[0]


def test_the_budget_is_stated_for_as_long_as_it_is_true(pool):
    assert notes(scene()) == ""
    tuned = parse_scene(scene_bytes(tune(scene(), executor=pool)))
    assert "15 rates with 1 seed" in notes(tuned) and "20 validation rows" in notes(tuned)
    assert b"validation rows" not in scene_bytes(tuned)
    for place, change, is_true in [
        (["training"], {"seeds": 3, "log_loss": True}, True),
        (["training", "runs", 0], {"label": "mine", "colour": 7}, True),
        (["training", "runs", 0], {"visible": False, "lr": 0.123}, True),
        (["training", "runs", 0], {"lr": 0.123}, False),
        (["training", "runs", 1], {"beta1": 0.5}, False),
        (["training"], {"runs": [*tuned.training.runs, {"optimizer": "momentum"}]}, False),
        (["training"], {"steps": 11}, False),
        (["data"], {"seed": 1}, False),
        (["data"], {"preprocess": "standardize"}, False),
    ]:
        assert notes(tuned.put(place, change)) == notes(tuned) * is_true, change


def test_a_refused_rate_is_an_outcome_but_an_error_at_every_rate_is_reported(pool):
    found = tried(scene(runs=[{"optimizer": Fussy()}]), pool).runs[0].sensitivity
    assert len(found.rates) == RATES and found.best.lr <= 0.05
    assert "too high" in found.rates[-1].endings[0].detail
    with pytest.raises(Failure, match=r"Broken failed with every lr.*typo"):
        tried(scene(runs=[SGD, {"optimizer": Broken()}]), pool)


def test_a_run_that_never_finishes_keeps_its_lr_and_is_named(pool):
    run = SGD | {"initializer": "normal", "std": 1e6, "lr": 0.3}
    tuned = tune(scene(hidden=[6] * 9, runs=[run]), executor=pool)
    assert tuned.training.runs[0].values()["lr"] == 0.3 and "SGD did not finish" in notes(tuned)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"steps": 0}, "0 steps"),
        ({"runs": [SGD | {"visible": False}]}, "nothing to tune"),
        ({"steps": 100_000, "hidden": [1000] * 4, "seeds": 20}, "the limit is 12 hours"),
    ],
)
def test_impossible_work_is_refused_before_any_trial(changes, message, pool):
    with pytest.raises(BadInput, match=message):
        tune(scene(**changes), executor=pool)
    assert pool.count == 0


@pytest.mark.slow
def test_workers_threads_and_dask_give_the_same_numbers(pool, forget):
    distributed = pytest.importorskip("distributed")

    @dataclass
    class Own(ElementwiseOptimizer):  # like a script's class, workers cannot import it
        lr: LearningRate = 0.01
        memory = ()

        def rule(self, w, g, memory, t):
            return -self.lr * g / 1000, ()

    each = scene(seeds=2, runs=[SGD | {"dropout": 0.2}, {"optimizer": Own()}])
    expected = list(tried(each, pool).rows())
    forget()
    assert list(tried(each, None).rows()) == expected
    forget()
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None) as client:
        assert list(tried(each, client.get_executor()).rows()) == expected


@pytest.mark.parametrize("optimizer", ["adam", "rmsprop", "momentum"])
def test_of_the_rates_that_get_every_row_right_the_lowest_wins(tmp_path, pool, optimizer):
    """On separable classes, ever larger weights give an ever lower loss."""
    rng, labels = np.random.default_rng(0), np.arange(150) % 2
    rows = np.column_stack([rng.normal(8 * labels - 4), rng.normal(size=150), labels])
    np.savetxt(tmp_path / "apart.csv", rows, delimiter=",", header="a,b,label", comments="")
    each = scene({"source": str(tmp_path / "apart.csv")}, steps=60, runs=[{"optimizer": optimizer}])
    result = tried(each, pool)
    found = result.runs[0].sensitivity
    sure = [rate for rate in found.rates if rate.loss * result.validation_rows < math.log(2)]
    assert len(sure) > 1 and all(rate.outcomes[0].score == 1 for rate in sure)
    assert found.best is sure[0] and found.best.loss > min(rate.loss for rate in sure)
    assert found.best.lr < 0.2 and found.rates[-1].lr <= 100
    assert "nearly 0" in notes(each.edit(training=with_best_rates(result)))
