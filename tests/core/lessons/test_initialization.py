from dataclasses import replace

import numpy as np
import pytest

from ravine.core.scene_file import open_scene
from ravine.core.survey import survey
from ravine.core.untrained.verdicts import judge_activations, judge_gradients

pytestmark = pytest.mark.parametrize("seed", range(3))


def profiles(lesson, seed, row=None, **changes):
    scene = open_scene(lesson)
    section = replace(scene.activations, seed=seed, **changes)
    section = section.put(("rows", row[0]), row[1]) if row else section
    found = survey(section, scene.data, gradients=scene.view == "gradients")
    return [finding.profile for finding in found.findings]


def words(found, judge=judge_activations):
    return [judge(profile).word for profile in found]


def stds(profile):
    return np.array([layer.output.std for layer in profile.layers])


def test_only_xavier_with_sigmoid_and_he_with_relu_keep_a_spread(seed):
    expected = ["saturated", "collapsed", "healthy", "healthy", "vanishing"]
    assert words(profiles("initializers", seed)) == expected
    assert words(profiles("initializers", seed, (0, {"std": 0.1})))[0] == "healthy"


def test_equal_weights_look_alive_but_give_identical_units(seed):
    zeros, equal, random = found = profiles("symmetry", seed)
    assert words(found) == ["identical units", "identical units", "healthy"]
    assert not stds(zeros).any()
    assert stds(equal).min() > stds(random).min()
    assert profiles("symmetry", seed, (1, {"batch_norm": True, "value": -0.03}))[1].identical


def test_xavier_loses_a_million_times_in_fifty_layers_and_he_only_wanders(seed):
    he, xavier = map(stds, profiles("he-against-xavier", seed))
    assert xavier[0] / xavier[-1] > 1e6
    assert (xavier[0] / xavier[-1]) ** (1 / 49) == pytest.approx(2**0.5, rel=0.05)
    assert 0.05 < he.min() < he.max() < 20


def test_sparse_weights_behave_like_xaviers_and_like_dense_ones_at_width_ten(seed):
    _, sparse, xavier = found = profiles("sparse", seed)
    assert words(found) == ["saturated", "healthy", "healthy"]
    np.testing.assert_allclose(stds(sparse), stds(xavier), rtol=0.1)
    narrow = [stds(profile)[0] for profile in profiles("sparse", seed, width=10)]
    assert max(narrow) < 1.2 * min(narrow)


def test_the_sigmoids_gradient_vanishes_though_its_histograms_look_healthy(seed):
    found = profiles("vanishing-gradients", seed)
    first, last = (found[0].layers[index].gradient.std for index in (0, -1))
    assert last / first > 10_000
    assert (last / first) ** (1 / 7) == pytest.approx(4.2, abs=0.4)
    assert words(found, judge_gradients) == ["vanishing", "healthy", "healthy"]
    assert words(found)[0] == "healthy"


def test_batch_norm_gives_tiny_and_large_weights_the_same_spread(seed):
    found = profiles("batch-norm-rescue", seed)
    assert words(found) == ["vanishing", "healthy", "exploding", "healthy"]
    np.testing.assert_allclose(stds(found[1]), stds(found[3]), rtol=0.01)
    assert stds(profiles("batch-norm-rescue", seed, (1, {"std": 1e-4}))[1])[-1] < 0.1
