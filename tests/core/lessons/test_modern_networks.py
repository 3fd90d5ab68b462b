"""Each test shows what a lesson claims, then changes only the cause that the lesson names."""

import numpy as np
import pytest

from ravine.core.activations.verdicts import Health, Symptom
from ravine.core.network.dataset import prepare
from ravine.core.network.training import train
from ravine.core.scene.file import open_scene
from ravine.core.survey import survey

pytestmark = pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
CHANCE = 0.2


def history(lesson, seed, label, measure="end", **changes):
    scene = open_scene(lesson)
    training = scene.training.edit(seed=seed)
    if lesson == "residuals":
        training = scene.activations.as_training(training)
    run = training.shown_runs()[label].edit(**changes)
    return train(prepare(scene.data), training, run, measure=measure)


def answer(lesson, number=1):
    question = open_scene(lesson).lesson.questions[number - 1]
    return question.choices[question.answer - 1]


def stds(finding):
    return np.array([layer.output.std for layer in finding.profile.layers])


def test_small_branches_or_a_norm_keep_100_residual_layers_from_exploding(seed):
    scene = open_scene("residuals")
    rows = scene.activations.rows
    section = scene.activations.edit(seed=seed, rows=[*rows, rows[1].edit(layer_norm=True)])
    plain, full, small, normed = survey(section, scene.data, gradients=False).findings
    assert plain.profile.similarity > 0.95 > 0.5 > small.profile.similarity
    assert rows[1].edit(branch_scale=0.1).describe() == rows[2].describe()
    assert (stds(full)[-1] / stds(full)[0]) ** (2 / 99) == pytest.approx(2, rel=0.1)
    assert full.verdict.forward.symptom is Symptom.GROWS
    assert (stds(small)[-1] / stds(small)[0]) ** 2 == pytest.approx(3, rel=0.2)
    assert small.verdict.health is Health.HEALTHY
    assert stds(normed)[-1] == pytest.approx(10, rel=0.2) and answer("residuals") == "About 10"


@pytest.mark.slow
def test_only_the_residual_network_with_small_branches_learns_at_100_layers(seed):
    for label in ("plain", "residual, s = 1"):
        failed = history("residuals", seed, label)
        assert failed.diverged or failed.last.test_accuracy < 0.3
    assert history("residuals", seed, "residual, s = 0.1").last.test_accuracy > 0.8
    assert answer("residuals", 2) == "Only the one with s = 0.1"


@pytest.mark.slow
def test_post_norm_learns_like_pre_norm_only_when_its_blocks_keep_the_input(seed, differences):
    assert differences("pre-norm", "pre-norm", "post-norm") == {"residual"}
    pre, post = (history("pre-norm", seed, label).last for label in ("pre-norm", "post-norm"))
    assert post.test_accuracy < CHANCE < 0.85 < pre.test_accuracy
    control = history("pre-norm", seed, "post-norm", branch_scale=0.2).last
    assert control.test_accuracy == pytest.approx(pre.test_accuracy, abs=0.04)
    assert answer("pre-norm") == "Learn about as well as pre-norm"


@pytest.mark.parametrize("lr", [0.1, 0.15, 0.2])
def test_the_sharpness_rises_to_two_over_whichever_lr_is_chosen(seed, lr):
    run = history("edge-of-stability", seed, "lr 0.2", "curves", lr=lr)
    steps, sharpness = run.series("sharpness")
    assert sharpness[0] < 0.5 * 2 / lr
    assert np.median(sharpness[steps > 1000]) == pytest.approx(2 / lr, rel=0.08)
    losses = run.column("train_loss")
    assert np.median(losses[steps > 1250]) < np.median(losses[(steps > 750) & (steps <= 1000)])
    assert answer("edge-of-stability") == "Near 13"


def test_warm_up_is_needed_only_where_the_start_is_too_sharp(seed, differences):
    assert differences("warm-up", "no warm-up", "warm-up") == {"warmup"}
    assert history("warm-up", seed, "no warm-up").diverged
    warm = history("warm-up", seed, "warm-up", "curves")
    steps, sharpness = warm.series("sharpness")
    # It hovers a little above 2/lr = 10. How far depends on the processor's rounding.
    assert 70 < sharpness[0] < 170 and np.median(sharpness[steps > 150]) < 25
    assert warm.last.test_accuracy > 0.7
    flat = history("warm-up", seed, "no warm-up", "curves", gain=0.6)
    assert flat.checkpoints[0].sharpness < 1 and flat.last.test_accuracy > 0.7
    assert answer("warm-up") == "Learn, without any warm-up"


@pytest.mark.slow
def test_l2_differs_from_weight_decay_only_because_adam_divides_it(seed):
    def growth(label, **changes):
        norms = history("adamw", seed, label, **changes).series("weight_norm")[1]
        return norms[-1] / norms[0]

    assert growth("Adam + L2") < 0.35 < 1.4 < growth("AdamW") < growth("Adam")
    assert 0.85 < growth("Adam + L2", eps=1) < 1 and answer("adamw") == "Fall only a little"
    as_l2 = growth("AdamW", eps=1, weight_decay=0, l2=0.1)
    assert as_l2 == pytest.approx(growth("AdamW", eps=1), abs=0.01)
