"""Each test does what a lesson's question says, and finds the answer that the lesson gives."""

import re

import numpy as np
import pytest

from ravine.core import search
from ravine.core.activations.verdicts import Symptom, judge
from ravine.core.landscape.race import race
from ravine.core.maps.mapping import compute_basins, compute_stability
from ravine.core.network.dataset import prepare
from ravine.core.network.loss_plane.runs import loss_planes
from ravine.core.network.preview import preview_data
from ravine.core.scene.changes import changed
from ravine.core.scene.file import open_scene
from ravine.core.scene.lessons import lessons, without_outdated_text
from ravine.core.survey import survey

slow = pytest.mark.slow


def answer(name, number=1):
    question = open_scene(name).lesson.questions[number - 1]
    return question.choices[question.answer - 1]


def paths(name, **changes):
    return [found.path for found in race(open_scene(name).landscape.edit(**changes)).results]


def path(name, index, **changes):
    return race(open_scene(name).landscape.put(("runs", index), changes)).results[index].path


def profile(name, index, section=None, **changes):
    scene = open_scene(name)
    row = scene.activations.rows[index].edit(**changes)
    activations = scene.activations.edit(rows=[row], **section or {})
    return survey(activations, scene.data, gradients=False).findings[0].profile


def stds(found):
    return np.array([layer.output.std for layer in found.layers])


@pytest.mark.parametrize("name", lessons())
def test_every_lesson_asks_and_explains(name):
    questions = open_scene(name).lesson.questions
    assert questions and all(
        q.ask and q.why and bool(q.choices) == bool(q.answer) for q in questions
    )


@pytest.mark.parametrize("name", lessons())
def test_a_lesson_names_the_windows_buttons_only_as_such(name):
    lesson = open_scene(name).lesson
    for text in (lesson.text, *(question.ask for question in lesson.questions)):
        if re.search(r"\bRun\b|\u203a|\bcard\b|Inspect step|Noise, bounds", text):
            assert "in the window" in text.lower()


@pytest.mark.parametrize("name", lessons())
def test_the_numbers_in_a_lessons_labels_are_its_settings(name):
    scene = open_scene(name)
    assert without_outdated_text(scene, scene) is scene


@pytest.mark.parametrize(
    ("name", "index", "change", "label"),
    [
        ("edge-of-stability", 1, {"lr": 0.15}, "lr 0.15"),
        ("batch-norm", 7, {"std": 10}, "std 10, BN"),
        ("batch-norm", 7, {"lr": 1}, "std 0.001, BN"),
        ("weight-decay", 1, {"l2": 1e-4, "label": "L2 3e−4"}, "L2 1e−4"),
        ("edge-of-stability", 1, {"lr": 1e-3, "label": "lr 1e-3"}, "lr 0.001"),
        ("edge-of-stability", 1, {"lr": 0.5, "label": "lr 0,5, fast"}, "lr 0.5, fast"),
        ("sparse-weights", 2, {"max_norm": 2}, "max-norm 2"),
    ],
)
def test_a_label_follows_the_setting_that_it_names(name, index, change, label):
    lesson = open_scene(name)
    scene = without_outdated_text(lesson.put(("training", "runs", index), change), lesson)
    assert scene.training.runs[index].label == label


def test_sgd_beats_adam_only_because_its_lr_is_tuned():
    sgd, _, _, adam = paths("classic")
    assert sgd.losses[-1] < adam.losses[-1] < path("classic", 0, lr=0.3).losses[-1]
    assert answer("classic") == "Adam"
    assert abs(sgd.points[1:] / sgd.points[:-1]) == pytest.approx(0.9, abs=0.006)
    others = (path("classic", 0, lr=lr).losses[-1] for lr in (0.5, 0.8, 0.9, 0.97, 1))
    assert sgd.losses[-1] < 2 * min(others)
    assert abs(np.diff(adam.points, axis=0)).max() < 0.301
    assert adam.points[-1, 1] ** 2 > 0.95 * adam.losses[-1]  # its loss is from the swing
    assert path("classic", 3, beta1=0).points[:, 1].min() > -1e-3
    assert path("classic", 3, beta1=0.5, lr=1).losses[-1] < sgd.losses[-1]


def test_without_momentum_the_run_gets_less_than_half_way():
    assert path("classic", 1, momentum=0).points[-1, 0] < -7 / 2
    assert answer("classic", 2).startswith("Less than half")


def test_lr_one_keeps_y_jumping_and_lr_a_half_clears_it():
    assert set(path("learning-rate", 0, lr=1).points[:, 1]) == {1.5, -1.5}
    assert answer("learning-rate").startswith("Jump between")
    assert path("learning-rate", 0, lr=0.5).points[1] == pytest.approx((-8 * 0.95, 0))


def test_the_limit_is_one_plus_the_momentum():
    assert abs(path("momentum-limit", 1, momentum=0.3).points[-1, 1]) > 100
    assert "out of the valley" in answer("momentum-limit")
    fast, tuned = path("momentum-limit", 2, lr=1.8), paths("momentum-limit")[1]
    assert tuned.losses[-1] < fast.losses[-1] < fast.losses[0] / 100
    assert answer("momentum-limit", 2) == "Yes, but it still swings"


def test_in_a_level_valley_adagrad_ends_lowest_and_sgd_is_unchanged():
    turned = open_scene("rotated-valley").landscape.turned_to(0)
    before = [run.losses[-1] for run in paths("rotated-valley")]
    after = [run.losses[-1] for run in paths("rotated-valley", **turned)]
    assert (np.argmin(before), np.argmin(after)) == (0, 1) and after[0] == pytest.approx(before[0])
    assert answer("rotated-valley") == "AdaGrad"


def test_only_noise_takes_a_run_off_the_ridge():
    assert [run.points[-1, 1] for run in paths("saddle", start=(-3, 0))] == [0, 0, 0]
    assert all(abs(run.points[-1, 1]) > 1 for run in paths("saddle", start=(-3, 0), noise=0.1))
    assert (answer("saddle"), answer("saddle", 2)) == ("None", "All three")


def test_adagrad_arrives_late_but_settles():
    adagrad = paths("adagrad-stalls", steps=220)[1]
    assert adagrad.points[110, 0] + 1 < adagrad.points[-1, 0] < -1
    assert answer("adagrad-stalls") == "Still on its way"
    rmsprop, adagrad = paths("adagrad-stalls", steps=1000)
    assert adagrad.losses[-1] < rmsprop.losses[-1] / 10 and adagrad.converged_at > 600
    assert answer("adagrad-stalls", 2) == "AdaGrad"


def test_the_floor_grows_with_the_square_of_the_noise():
    floors = [paths("noise-floor", noise=noise)[0].losses[-100:].mean() for noise in (1, 2)]
    assert answer("noise-floor") == f"{floors[1] / floors[0]:.0f} times"
    results = race(open_scene("noise-floor").landscape.edit(noise=0)).results
    for step in (50, 100, -1):
        lowest = min(results, key=lambda run, step=step: run.path.losses[step])
        assert answer("noise-floor", 2) == lowest.label


def test_just_above_its_limit_sgd_keeps_jumping_in_the_sharp_well():
    late = path("sharp-and-flat", 0, lr=0.2).points[-50:]
    assert np.hypot(*np.diff(late, axis=0).T).min() > 0.3 and late[:, 0].max() < -1
    assert answer("sharp-and-flat").startswith("Keep jumping")


def test_with_all_the_data_both_runs_rest_at_one_point():
    large, small = paths("batches", batch_size=24)
    assert large.outcome == small.outcome == "converged"
    assert large.points[-1] == pytest.approx(small.points[-1], abs=0.01)
    assert "the same point" in answer("batches")


def test_newton_stops_at_any_flat_point():
    plain = paths("newton", start=(0, 0))[0]
    a, b, d = plain.surface.hessian(*plain.points[-1])
    assert a < 0 < a * d - b * b and answer("newton") == "Up to the hilltop"
    saddle = paths("newton")[0].points[-1]
    assert path("newton", 0, lr=0.5).points[-1] == pytest.approx(saddle, abs=1e-6)
    assert answer("newton", 2) == "No"


def test_a_third_of_the_starts_change_colour_without_momentum():
    scene = open_scene("which-basin").put(("maps",), {"size": 32})
    before, after = (
        compute_basins(each.landscape, each.maps).map.arrivals.basin
        for each in (scene, scene.put(("landscape", "runs", 1), {"momentum": 0}))
    )
    assert 0.25 < (before != after).mean() < 0.42 and answer("which-basin") == "About a third"


def test_twice_the_curvature_halves_the_stable_lr():
    scene = open_scene("stability-map").put(("maps",), {"size": 32})
    found = compute_stability(scene.landscape.edit(surface="x^2/20 + 2y^2"), scene.maps).map
    lr, momentum = np.meshgrid(*found.axes.values(), indexing="ij")
    assert (found.loss[lr > 0.51 * (1 + momentum)] > 10).all()
    assert (found.loss[(lr < 0.45 * (1 + momentum)) & (momentum < 0.9)] < 10).all()
    assert answer("stability-map") == "To half the lr"


def test_xavier_is_std_a_tenth_and_he_is_too_large_without_relu():
    xavier = stds(profile("initializers", 2))
    assert stds(profile("initializers", 0, std=0.1)) == pytest.approx(xavier)
    assert answer("initializers").startswith("The third")
    linear = stds(profile("initializers", 3, activation="linear"))
    assert linear[1:] / linear[:-1] == pytest.approx(2**0.5, rel=0.05)
    assert answer("initializers", 2) == "Grow"


def test_only_randomness_makes_units_differ():
    assert profile("symmetry", 1, batch_norm=True).identical and answer("symmetry") == "No"
    assert not profile("symmetry", 2, std=0.001).identical and answer("symmetry", 2) == "No"


def test_without_relu_xavier_keeps_the_std():
    he, xavier = (stds(profile("he-against-xavier", row, activation="linear")) for row in (0, 1))
    assert he[-1] > 1e6 and 0.3 < xavier[-1] < 3 and answer("he-against-xavier") == "Xavier"


def test_a_narrow_dense_row_is_not_saturated():
    dense, sparse = (profile("sparse", row, {"width": 10}) for row in (0, 1))
    assert judge(dense).forward.symptom is not Symptom.SATURATED
    assert stds(dense)[0] == pytest.approx(stds(sparse)[0], rel=0.2)
    assert answer("sparse").startswith("No")


def test_a_sigmoid_keeps_its_outputs_but_loses_the_gradient():
    assert stds(profile("vanishing-gradients", 0)).min() > 0.1
    assert answer("vanishing-gradients").startswith("No")
    first, *_, last = profile("vanishing-gradients", 0, {"layers": 16}).layers
    assert 1e9 < last.gradient.std / first.gradient.std < 1e10
    assert "billion" in answer("vanishing-gradients", 2)


def test_batch_norm_cancels_large_weights_but_not_the_tiniest():
    usual = stds(profile("batch-norm-rescue", 3))
    assert stds(profile("batch-norm-rescue", 3, std=10)) == pytest.approx(usual, rel=1e-3)
    assert answer("batch-norm-rescue") == "They stay the same"
    assert judge(profile("batch-norm-rescue", 3, std=10)).backward.symptom is Symptom.DIVIDED
    assert stds(profile("batch-norm-rescue", 1, std=1e-4))[-1] < usual[-1] / 10
    assert answer("batch-norm-rescue", 2).startswith("No")


def test_standardizing_cannot_turn_the_cloud_and_one_component_mixes_the_classes():
    data = open_scene("whitening").data
    assert np.corrcoef(prepare(data.edit(preprocess="standardize")).train_x.T)[0, 1] > 0.9
    assert answer("whitening") == "Still thin and tilted"
    line = prepare(data.edit(preprocess="pca", components=1))
    assert abs(np.corrcoef(line.train_x[:, 0], line.train_y)[0, 1]) < 0.15
    assert answer("whitening", 2).startswith("No")


def test_late_components_turn_whitened_digits_into_noise():
    gallery = preview_data(open_scene("eigen-digits").data.edit(components=500)).picture

    def likeness_of_neighbours(images):
        return np.corrcoef(images[:, 1:].ravel(), images[:, :-1].ravel())[0, 1]

    few, many = (likeness_of_neighbours(gallery.whitened(count)) for count in (50, 500))
    assert few > 0.6 and many < 0.2
    assert answer("eigen-digits") == "They look more like noise"


# The lesson, its question, the run, changes to the training and to the run, the start of the
# answer, and then a measure with its range.
TRAININGS = [
    ("compare-optimizers", 1, "SGD", {}, {"lr": 0.1}, "Almost 100%", "train_accuracy", 0.995, 1),
    (
        "compare-initializers",
        1,
        "std 0.01",
        {},
        {"optimizer": "adam"},
        "Yes",
        "test_accuracy",
        0.8,
        1,
    ),
    ("compare-initializers", 2, "std 0.01", {"hidden": [100]}, {}, "Yes", "train_accuracy", 0.8, 1),
    (
        "batch-norm",
        1,
        "std 0.001, BN",
        {},
        {"std": 10},
        "It learns, but",
        "test_accuracy",
        0.3,
        0.55,
    ),
    ("higher-learning-rate", 1, "lr 1, BN", {}, {"lr": 3}, "It learns", "test_accuracy", 0.9, 1),
    (
        "decision-boundary",
        1,
        "linear",
        {"hidden": [32] * 5},
        {},
        "It does no",
        "test_accuracy",
        0,
        0.55,
    ),
    ("weight-decay", 1, "L2 0.1", {}, {"l2": 0.01}, "It is as wide", "train_accuracy", 1, 1),
    ("weight-decay-helps", 1, "L2 0.01", {}, {"l2": 0.1}, "Higher than", "test_loss", 0.8, 2),
    ("dropout", 1, "vanilla 0.2", {"steps": 3000}, {}, "Almost 100%", "train_accuracy", 0.99, 1),
    ("dropout-helps", 1, "dropout 0.5", {}, {"dropout": 0.9}, "Fall", "train_accuracy", 0, 0.6),
    (
        "recipe",
        1,
        "+ L2, dropout",
        {},
        {"initializer": "normal", "std": 0.001},
        "It does about",
        "test_loss",
        0,
        0.3,
    ),
]


@slow
@pytest.mark.parametrize("case", TRAININGS, ids=lambda case: f"{case[0]}-{case[1]}")
def test_a_changed_training_ends_as_the_answer_says(variant, case):
    name, number, label, training, changes, words, measure, low, high = case
    assert low <= getattr(variant(name, label, training, **changes).last, measure) <= high
    assert answer(name, number).startswith(words)


@slow
def test_l2_leaves_few_weights_near_zero(variant):
    decayed = variant("sparse-weights", "L1 0.001, L2 0", l1=0, l2=0.01)
    assert np.mean(abs(decayed.network.parameters.values["W1"]) < 0.001) < 0.1
    assert answer("sparse-weights").startswith("No")


@slow
def test_the_next_round_of_the_search_scores_higher():
    scene = open_scene("search").put(("search",), {"trials": 20})
    first = search(scene)
    onward = first.next_round().edit(earlier=(), trials=8)
    assert search(scene.edit(search=onward)).best.score > first.best.score + 0.03
    assert answer("search") == "It rises clearly"


@slow
def test_random_directions_hold_almost_none_of_a_path():
    scene = open_scene("network-landscape").put(("training", "plane"), {"directions": "random"})
    assert all(p.variance_fraction < 0.01 for p in loss_planes(scene.data, scene.training).planes)
    assert answer("network-landscape") == "Almost none"


def test_the_residual_lessons_change_is_what_train_these_does():
    scene = open_scene("residuals")
    tried = changed(scene, scene.lesson.questions[1].change)
    assert tried.training == scene.activations.as_training(scene.training)
