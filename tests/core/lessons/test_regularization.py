import numpy as np
import pytest

pytestmark = pytest.mark.slow


def gap(history):
    return history.last.train_accuracy - history.last.test_accuracy


def test_strong_weight_decay_narrows_the_gap_without_helping_the_test_digits(trained):
    plain, decayed = trained("weight-decay")
    assert plain.last.train_accuracy == 1
    assert gap(decayed) < gap(plain)
    assert decayed.last.test_accuracy < plain.last.test_accuracy < 0.85


def test_a_penalty_too_weak_to_spoil_the_fit_leaves_the_gap(variant):
    weak = variant("weight-decay", "L2 0.1", l2=0.01)
    assert weak.last.train_accuracy == 1 and gap(weak) > 0.2


def test_mild_weight_decay_keeps_the_test_loss_from_climbing(trained):
    plain, decayed = trained("weight-decay-helps")
    assert plain.last.test_loss > 1.15 * plain.column("test_loss").min()
    assert decayed.last.test_loss < 0.7 * plain.last.test_loss
    assert decayed.last.test_accuracy == pytest.approx(plain.last.test_accuracy, abs=0.02)


def test_the_test_loss_is_high_because_large_weights_make_the_network_too_sure(variant):
    plain, decayed = (variant("weight-decay-helps", label) for label in ("none", "L2 0.01"))
    assert np.linalg.norm(decayed.network.parameters.flat) < 0.5 * np.linalg.norm(
        plain.network.parameters.flat
    )
    for key in ("W3", "b3"):  # the same answers, given with less confidence
        plain.network.parameters.values[key] /= 2
    loss, accuracy = plain.network.evaluate(plain.dataset.test_x, plain.dataset.test_y)
    assert accuracy == plain.last.test_accuracy
    assert loss == pytest.approx(decayed.last.test_loss, rel=0.15)


def test_brief_dropout_slows_memorizing_and_the_vanilla_kind_most(trained):
    plain, vanilla, inverted = trained("dropout")
    assert gap(vanilla) < gap(plain)
    assert vanilla.last.train_accuracy + 0.2 < inverted.last.train_accuracy < 1
    assert plain.last.train_accuracy == 1
    assert max(vanilla.last.test_accuracy, inverted.last.test_accuracy) < plain.last.test_accuracy


def test_vanilla_dropout_learns_quickly_once_its_lost_signal_is_made_up_for(variant):
    def strengthen(network):
        for w in list(network.parameters.matrices.values())[1:]:
            w /= 0.8

    weak = variant("dropout", "vanilla 0.2").last
    strong = variant("dropout", "vanilla 0.2", prepare_network=strengthen).last
    assert weak.train_accuracy < 0.75 and strong.train_accuracy > 0.88


def test_dropout_helps_a_wide_network_by_about_a_point(trained):
    plain, dropped = (history.last for history in trained("dropout-helps"))
    assert min(plain.train_accuracy, dropped.train_accuracy) > 0.995
    assert dropped.test_loss < plain.test_loss
    assert 0 < dropped.test_accuracy - plain.test_accuracy < 0.025


def test_a_network_trained_with_dropout_depends_less_on_any_one_unit(variant):
    def worst_harm(label):
        found = variant("dropout-helps", label)
        rows, losses = (found.dataset.train_x[:300], found.dataset.train_y[:300]), []
        for outgoing in found.network.parameters.values["W2"]:
            kept, outgoing[:] = outgoing.copy(), 0
            losses.append(found.network.evaluate(*rows)[0])
            outgoing[:] = kept
        return max(losses) - found.network.evaluate(*rows)[0]

    assert worst_harm("none") > 5 * worst_harm("dropout 0.5") > 0


def test_l1_empties_the_weights_and_max_norm_only_caps_them(trained):
    plain, l1, capped = (history.last.histograms for history in trained("sparse-weights"))
    assert l1.near_zero[0] > 0.8  # the first layer holds 88% of the weights
    assert max(capped.near_zero) < 0.05
    assert capped.weights[-1].high < plain.weights[-1].high < l1.weights[-1].high


def test_the_weight_norm_keeps_falling_under_l1_and_stays_level_under_max_norm(trained):
    _, l1, capped = (history.series("weight_norm")[1] for history in trained("sparse-weights"))
    assert (np.diff(l1[::100]) < 0).all()
    assert capped[1:] == pytest.approx(capped[1], rel=0.01)


def test_the_few_weights_that_l1_leaves_do_the_work_and_l2_empties_none(variant):
    sparse = variant("sparse-weights", "L1 0.001, L2 0")
    for w in sparse.network.parameters.matrices.values():
        w[abs(w) < 0.001] = 0
    accuracy = sparse.network.evaluate(sparse.dataset.test_x, sparse.dataset.test_y)[1]
    assert accuracy == pytest.approx(sparse.last.test_accuracy, abs=0.01)
    # L2 pulls small weights less.
    decayed = variant("sparse-weights", "L1 0.001, L2 0", l1=0, l2=0.01)
    assert decayed.last.train_loss == pytest.approx(sparse.last.train_loss, rel=0.3)
    assert np.mean(abs(decayed.network.parameters.values["W1"]) < 0.001) < 0.1


def test_each_run_of_the_recipe_is_the_control_for_the_next(differences):
    assert differences("recipe", "std 0.001", "He") == {"initializer", "std"}
    assert differences("recipe", "He", "+ batch norm") == {"batch_norm"}
    assert differences("recipe", "+ batch norm", "+ L2, dropout") == {"l2", "dropout"}


def test_the_whole_recipe_has_the_lowest_test_loss(trained):
    tiny, he, normed, whole = (history.last for history in trained("recipe"))
    assert tiny.train_accuracy < 0.15
    assert he.train_accuracy == 1
    assert whole.test_loss < normed.test_loss < he.test_loss
    assert whole.test_accuracy > he.test_accuracy + 0.01
