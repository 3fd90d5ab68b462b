import pytest

pytestmark = pytest.mark.slow


def gap(history):
    return history.last.train_accuracy - history.last.test_accuracy


def test_strong_weight_decay_narrows_the_gap_without_helping_the_test_digits(trained):
    plain, decayed = trained("weight-decay")
    assert plain.last.train_accuracy == 1
    assert gap(decayed) < gap(plain)
    assert decayed.last.test_accuracy < plain.last.test_accuracy < 0.85


def test_mild_weight_decay_keeps_the_test_loss_from_climbing(trained):
    plain, decayed = trained("weight-decay-helps")
    assert plain.last.test_loss > 1.15 * plain.column("test_loss").min()
    assert decayed.last.test_loss < 0.7 * plain.last.test_loss
    assert decayed.last.test_accuracy == pytest.approx(plain.last.test_accuracy, abs=0.02)


def test_brief_dropout_slows_memorizing_and_the_vanilla_kind_most(trained):
    plain, vanilla, inverted = trained("dropout")
    assert gap(vanilla) < gap(plain)
    assert vanilla.last.train_accuracy + 0.2 < inverted.last.train_accuracy < 1
    assert plain.last.train_accuracy == 1
    assert max(vanilla.last.test_accuracy, inverted.last.test_accuracy) < plain.last.test_accuracy


def test_dropout_helps_a_wide_network_by_about_a_point(trained):
    plain, dropped = (history.last for history in trained("dropout-helps"))
    assert min(plain.train_accuracy, dropped.train_accuracy) > 0.995
    assert dropped.test_loss < plain.test_loss
    assert 0 < dropped.test_accuracy - plain.test_accuracy < 0.025


def test_l1_empties_the_weights_and_max_norm_only_caps_them(trained):
    plain, l1, capped = (history.last.insides for history in trained("sparse-weights"))
    assert l1.near_zero[0] > 0.8  # the first layer holds 88% of the weights
    assert max(capped.near_zero) < 0.05
    assert capped.weights[-1].high < plain.weights[-1].high < l1.weights[-1].high


def test_the_whole_recipe_has_the_lowest_test_loss(trained):
    tiny, he, normed, whole = (history.last for history in trained("recipe"))
    assert tiny.train_accuracy < 0.15
    assert he.train_accuracy == 1
    assert whole.test_loss < normed.test_loss < he.test_loss
    assert whole.test_accuracy > he.test_accuracy + 0.01
