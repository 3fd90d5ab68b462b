import os
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from ravine.core import search
from ravine.core.base.endings import Cause, Ending
from ravine.core.base.errors import BadInput, Failure, explain
from ravine.core.base.progress import Cancelled
from ravine.core.network.comparison import compare
from ravine.core.network.data import Data
from ravine.core.network.dataset import Dataset, prepare
from ravine.core.network.loss_plane.runs import loss_planes
from ravine.core.network.shape import Shape
from ravine.core.network.training import train
from ravine.core.network.training.boundary import plane_of
from ravine.core.network.training.history import plan
from ravine.core.network.training_settings import LOSSES, Training, TrainingRun
from ravine.core.optimizers import SGD
from ravine.core.parallel.workers import WorkerDied

MOONS = Data(source="moons")
SMALL = Training(hidden=(16, 16), steps=200, batch_size=32)
ADAM = TrainingRun().edit(lr=0.01)


@pytest.mark.parametrize("loss", LOSSES)
def test_every_loss_learns_the_digits(loss):
    training = Training(hidden=(50,), steps=200, loss=loss)
    history = train(prepare(Data()), training, ADAM.edit(lr=0.003), measure="end")
    assert [checkpoint.step for checkpoint in history.checkpoints] == [200]
    assert history.last.test_accuracy > 0.85


@pytest.mark.parametrize("steps", [0, 1, 7, 13, 2000, 100_000])
def test_the_first_and_last_steps_are_measured_on_at_least_1000_rows(steps):
    due, rows = plan(Shape.of(prepare(Data()), Training()), steps)
    assert (due[0], due[-1]) == (0, steps)
    assert len(due) <= 121
    assert rows >= 1000


def test_measuring_does_not_change_a_run_and_the_seed_does():
    run, dataset = ADAM.edit(dropout=0.2, batch_norm=True), prepare(MOONS)
    losses = {
        train(dataset, SMALL, run, measure=how).last.test_loss for how in ("end", "histograms")
    }
    assert len(losses) == 1
    assert train(dataset, SMALL.edit(seed=1), run).last.test_loss not in losses


def test_curves_leave_the_penalty_out():
    plain, penalized = (train(prepare(MOONS), SMALL, ADAM.edit(l2=l2)) for l2 in (0, 10))
    assert plain.checkpoints[0].train_loss == penalized.checkpoints[0].train_loss


def test_batch_norm_rescues_weights_that_overflow_without_it():
    deep, run = SMALL.edit(hidden=[30] * 40, steps=3), ADAM.edit(initializer="normal", std=10)
    assert train(prepare(MOONS), deep, run).ending == Ending(Cause.DIVERGED, 0)
    assert train(prepare(MOONS), deep, run.edit(batch_norm=True)).last.step == 3


def test_constant_weights_keep_the_units_identical():
    spreads = []
    run = ADAM.edit(optimizer="sgd", initializer="constant")

    def watch(step, network):
        spreads.append(np.ptp(network.parameters.values["W1"], axis=1).max())

    train(prepare(MOONS), SMALL, run, watch=watch)
    assert len(spreads) == 201
    assert max(spreads) < 1e-6


def test_the_boundary_parts_the_moons():
    dataset = prepare(MOONS)
    boundary = train(dataset, SMALL, ADAM, measure="histograms").last.histograms.boundary
    columns, rows = map(np.searchsorted, plane_of(dataset), dataset.test_x.T)
    assert (boundary.winner[rows, columns] == dataset.test_y).mean() > 0.95
    assert boundary.lead.min() >= 0


def test_the_last_step_is_scored_on_every_row_and_the_others_say_that_they_are_not():
    x = np.random.default_rng(0).standard_normal((3000, 3)).astype(np.float32)
    y = (x[:, 0] > 0).astype(int)
    test_y = np.concatenate([y[:1000], 1 - y[1000:]])  # only the sample follows the rule
    dataset, networks = Dataset(x, y, x, test_y, ("no", "yes"), tuple("abc"), None), []
    history = train(dataset, SMALL, ADAM, watch=lambda step, network: networks.append(network))
    *_, before, last = history.checkpoints
    assert (before.sample, last.sample) == (1000, None)
    assert before.test_accuracy > 0.95
    picked = networks[0].scores(x).argmax(axis=1)
    assert (last.train_accuracy, last.test_accuracy) == (
        (picked == y).mean(),
        (picked == test_y).mean(),
    )
    on_sample = history.on_same_rows().last
    assert (on_sample.step, on_sample.sample) == (last.step, 1000)
    assert on_sample.test_accuracy == (picked == y)[:1000].mean()


@pytest.mark.parametrize(("offset", "unit"), [(0, 1e-6), (3e5, 1e5), (1.7e9, 10)])
def test_regression_learns_targets_of_any_size_and_reports_in_their_units(offset, unit):
    x = np.random.default_rng(0).standard_normal((500, 3)).astype(np.float32)
    y = offset + unit * (x @ [1.0, -2.0, 0.5])
    dataset, networks = Dataset(x[:400], y[:400], x[400:], y[400:], (), tuple("abc"), None), []
    last = train(dataset, SMALL, ADAM, watch=lambda step, network: networks.append(network)).last
    errors = networks[0].scores(x[400:])[:, 0] - y[400:]
    assert last.test_loss == pytest.approx(np.mean(errors**2), rel=1e-3)
    assert last.test_accuracy == pytest.approx(1 - np.mean(errors**2) / y[400:].var(), abs=1e-4)
    assert last.test_accuracy > 0.98


@pytest.mark.parametrize("optimizer", ["sgd", "momentum"])
def test_the_default_network_is_stable_on_regression_at_the_default_lr(optimizer):
    run = TrainingRun().edit(optimizer=optimizer)
    history = train(prepare(Data(source="waves")), Training(steps=200), run, measure="end")
    assert not history.ending and history.last.test_accuracy > 0.5


def test_batch_norm_on_a_batch_of_one_row_is_refused_wherever_it_would_train():
    training = SMALL.edit(batch_size=1, runs=[ADAM.edit(batch_norm=True)])
    scene = {"data": MOONS, "training": training}
    ranged = scene | {"training": training.edit(batch_size=8)}
    for key, attempt in [
        ("training.batch_size", partial(compare, MOONS, training)),
        ("training.batch_size", partial(loss_planes, MOONS, training)),
        ("training.batch_size", partial(train, prepare(MOONS), training, training.runs[0])),
        ("training.batch_size", partial(search, scene)),
        (
            "ranges.batch_size",
            partial(search, ranged | {"search": {"ranges": {"batch_size": [1, 9]}}}),
        ),
    ]:
        with pytest.raises(BadInput, match=f"{key}: batch norm needs at least 2 rows"):
            attempt()


def test_the_weights_that_an_optimizer_offers_for_evaluation_are_the_ones_measured():
    @dataclass
    class OffersZeros(SGD):
        @contextmanager
        def evaluating(self, params):
            kept = {key: w.copy() for key, w in params.items()}
            for w in params.values():
                w[...] = 0
            yield
            for key, w in params.items():
                w[...] = kept[key]

    history = train(prepare(MOONS), SMALL, ADAM.edit(optimizer=OffersZeros()))
    assert history.column("test_loss") == pytest.approx(np.log(2))


def test_a_stopped_training_has_settings_that_give_the_same_curves():
    training = SMALL.edit(steps=20_000, runs=[ADAM.edit(schedule="cosine"), ADAM.edit(lr=0.1)])
    seen = []

    def report(done, partial=None):
        if partial and len(partial.learners[0].history.checkpoints) > 2:
            seen.append(partial.stopped())
            raise Cancelled

    with pytest.raises(Cancelled):
        compare(MOONS, training, report)
    again = compare(MOONS, seen[0].as_stopped(training))
    assert 0 < again.training.runs[0].stop_at < again.training.steps == 20_000
    assert list(again.rows()) == list(seen[0].rows())
    assert [x.history.ending for x in again.learners] == [
        x.history.ending for x in seen[0].learners
    ]


def test_a_run_that_was_stopped_before_it_began_has_no_curve():
    history = train(prepare(MOONS), SMALL, ADAM.edit(stop_at=0))
    assert (history.checkpoints, history.ending) == ((), Ending(Cause.STOPPED, 0))


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no full device")
def test_a_full_disk_is_named_plainly(monkeypatch, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "0.bin").symlink_to("/dev/full")
    monkeypatch.setattr(tempfile, "mkdtemp", lambda prefix: str(tmp_path / "work"))
    with pytest.raises(Failure) as caught:
        compare(Data(), SMALL.edit(runs=[ADAM]))
    assert explain(caught.value).startswith(
        f"training could not write its data to the temporary folder {tmp_path}: No space left"
    )


def test_newton_is_refused():
    with pytest.raises(BadInput, match="surfaces only"):
        TrainingRun().edit(optimizer="newton")


def test_a_run_that_blows_up_is_marked_and_the_rest_match_training_alone():
    wild = TrainingRun().edit(optimizer="sgd", lr=1e4)
    comparison = compare(MOONS, SMALL.edit(runs=[wild, ADAM, ADAM.edit(visible=False)]))
    blown, calm = (trained_run.history for trained_run in comparison.learners)
    assert blown.diverged
    assert blown.ending.cause is Cause.DIVERGED
    alone = train(prepare(MOONS), SMALL, ADAM)
    assert calm.column("test_loss").tolist() == alone.column("test_loss").tolist()
    heading, *rows = comparison.rows()
    assert ",".join(heading[:6]) == "run,step,train_loss,train_accuracy,test_loss,test_accuracy"
    assert (rows[0][:2], rows[-1][:2]) == (("SGD", 0), ("Adam", 200))
    assert np.isfinite([row[1:] for row in rows if row[1]]).all()


def test_a_finished_run_is_not_trained_again_when_it_is_renamed():
    first = compare(MOONS, SMALL.edit(runs=[ADAM]))
    second = compare(MOONS, SMALL.edit(runs=[ADAM.edit(label="mine", colour=5)]))
    assert second.learners[0].history is first.learners[0].history
    assert second.learners[0].label == "mine"


def test_regression_reports_r_squared_in_place_of_accuracy():
    training = SMALL.edit(loss="squared", hidden=[40, 40], steps=600, runs=[ADAM])
    heading, *rows = compare(Data(source="waves"), training).rows()
    last = dict(zip(heading, rows[-1], strict=True))
    assert last["test_accuracy"] == ""
    assert last["test_r2"] > 0.85


def test_cancelling_leaves_the_curves_so_far():
    seen = []

    def report(done, partial=None):
        if partial and partial.learners[0].history.last:
            seen.append(partial.learners[0].history)
            raise Cancelled

    with pytest.raises(Cancelled):
        compare(MOONS, SMALL.edit(steps=100_000, runs=[ADAM]), report)
    assert seen[0].last.step < 100_000


def test_a_dead_worker_is_reported_after_the_other_runs_finish():
    @dataclass
    class Fatal(SGD):
        def rule(self, w, g, memory, t):
            os._exit(3)

    seen = []
    training = SMALL.edit(seed=5, runs=[TrainingRun().edit(optimizer=Fatal()), ADAM])
    with pytest.raises(WorkerDied, match="Fatal failed"):
        compare(MOONS, training, lambda done, partial=None: partial and seen.append(partial))
    dead, alive = (trained_run.history for trained_run in seen[-1].learners)
    assert (dead.ending.cause, alive.last.step) == (Cause.FAILED, 200)
