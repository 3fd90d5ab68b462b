import os
from dataclasses import dataclass

import numpy as np
import pytest

from ravine.core.errors import BadInput
from ravine.core.network.boundary import plane_of
from ravine.core.network.comparison import compare
from ravine.core.network.data import Data
from ravine.core.network.dataset import prepare
from ravine.core.network.history import plan
from ravine.core.network.training import train
from ravine.core.network.training_settings import LOSSES, Training, TrainingRun
from ravine.core.network.workers import WorkerDied
from ravine.core.optimizers import SGD
from ravine.core.progress import Cancelled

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
    due, rows = plan(prepare(Data()), Training(steps=steps))
    assert (due[0], due[-1]) == (0, steps)
    assert len(due) <= 121
    assert rows >= 1000


def test_measuring_does_not_change_a_run_and_the_seed_does():
    run, dataset = ADAM.edit(dropout=0.2, batch_norm=True), prepare(MOONS)
    losses = {train(dataset, SMALL, run, measure=how).last.test_loss for how in ("end", "insides")}
    assert len(losses) == 1
    assert train(dataset, SMALL.edit(seed=1), run).last.test_loss not in losses


def test_curves_leave_the_penalty_out():
    plain, penalized = (train(prepare(MOONS), SMALL, ADAM.edit(l2=l2)) for l2 in (0, 10))
    assert plain.checkpoints[0].train_loss == penalized.checkpoints[0].train_loss


def test_batch_norm_rescues_weights_that_overflow_without_it():
    deep, run = SMALL.edit(hidden=[30] * 40, steps=3), ADAM.edit(initializer="normal", std=10)
    assert train(prepare(MOONS), deep, run).ending == "diverged at step 0"
    assert train(prepare(MOONS), deep, run.edit(batch_norm=True)).last.step == 3


def test_constant_weights_keep_the_units_identical():
    spreads = []
    run = ADAM.edit(optimizer="sgd", initializer="constant")

    def watch(step, network):
        spreads.append(np.ptp(network.params["W1"], axis=1).max())

    train(prepare(MOONS), SMALL, run, watch=watch)
    assert len(spreads) == 201
    assert max(spreads) < 1e-6


def test_the_boundary_parts_the_moons():
    dataset = prepare(MOONS)
    boundary = train(dataset, SMALL, ADAM, measure="insides").last.insides.boundary
    columns, rows = map(np.searchsorted, plane_of(dataset), dataset.test_x.T)
    assert (boundary.winner[rows, columns] == dataset.test_y).mean() > 0.95
    assert boundary.lead.min() >= 0


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"hidden": [10_000] * 2}, "hidden"),
        ({"hidden": [10_000, 1] * 10, "batch_size": 800}, "batch_size"),
        ({"hidden": [4000] * 2, "batch_size": 800, "steps": 100_000}, "steps"),
    ],
)
def test_a_job_past_the_limits_is_refused(changes, key):
    with pytest.raises(BadInput, match=f"training.{key}: .* must be at most"):
        compare(MOONS, Training().edit(**changes))


def test_newton_is_refused():
    with pytest.raises(BadInput, match="surfaces only"):
        TrainingRun().edit(optimizer="newton")


def test_a_run_that_blows_up_is_marked_and_the_rest_match_training_alone():
    wild = TrainingRun().edit(optimizer="sgd", lr=1e4)
    comparison = compare(MOONS, SMALL.edit(runs=[wild, ADAM, ADAM.edit(visible=False)]))
    blown, calm = (learner.history for learner in comparison.learners)
    assert blown.diverged
    assert blown.ending.startswith("diverged at step")
    alone = train(prepare(MOONS), SMALL, ADAM)
    assert calm.column("test_loss").tolist() == alone.column("test_loss").tolist()
    heading, *rows = comparison.rows()
    assert ",".join(heading) == "run,step,train_loss,train_accuracy,test_loss,test_accuracy"
    assert (rows[0][:2], rows[-1][:2]) == (("SGD", 0), ("Adam", 200))
    assert np.isfinite([row[1:] for row in rows]).all()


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
    dead, alive = (learner.history for learner in seen[-1].learners)
    assert (dead.ending, alive.last.step) == ("failed", 200)
