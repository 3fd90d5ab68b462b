import numpy as np
import pytest

from ravine.core.base.errors import BadInput
from ravine.core.network.data import Data
from ravine.core.network.dataset import Dataset, prepare
from ravine.core.network.model import Hooks, Mode
from ravine.core.network.model.activation_functions import NONLINEARITIES
from ravine.core.network.model.layers import Dropout, Linear, Residual, Sequential
from ravine.core.network.model.losses import DIGITS, KINDS, Binary, Hierarchical
from ravine.core.network.model.network import Network, Shown
from ravine.core.network.model.parameters import Parameter
from ravine.core.network.training.predictor import Predictor
from ravine.core.network.training.trainer import Trainer
from ravine.core.network.training_settings import LOSSES, Training, TrainingRun


def toy(classes=tuple("abcde"), rows=9):
    rng = np.random.default_rng(1)
    x = rng.standard_normal((rows, 4))
    y = rng.integers(len(classes), size=rows) if classes else rng.standard_normal(rows)
    return Dataset(x, y, x, y, classes, tuple("pqrs"), None)


def build(dataset, loss="softmax", hidden=(6, 5), **run):
    training, run = Training(hidden=hidden, loss=loss, activation="tanh"), TrainingRun().edit(**run)
    predictor = Predictor.untrained(dataset, training, run, np.float64)
    flat = predictor.parameters.flat
    flat += np.random.default_rng(2).normal(0, 0.1, flat.size)
    return Trainer(predictor, dataset, training, run)


def assert_gradient_matches_differences(dataset, trainer, tolerance=1e-7):
    x, y, parameters = dataset.train_x, dataset.train_y, trainer.predictor.parameters
    trainer.gradient(x, y)
    found, start = parameters.flat_grads.copy(), parameters.flat.copy()

    def loss(weights):
        parameters.flat[:] = weights
        return trainer.gradient(x, y, Mode.REPEAT) + trainer.penalty()

    nudges = 1e-6 * np.eye(len(start))
    expected = [(loss(start + nudge) - loss(start - nudge)) / 2e-6 for nudge in nudges]
    assert np.abs(found).max() > 0.01
    np.testing.assert_allclose(found, expected, atol=tolerance)


def test_a_layer_that_contains_layers_is_trained_and_shown():
    dataset, rng, seen = toy(tuple("abcd")), np.random.default_rng(0), []
    linear = Linear("linear", Parameter("W1", rng.standard_normal((4, 4)), is_matrix=True), None)
    block = Residual("residual", Sequential("branch", [Shown("inner", linear)]), 0.5)
    model = Network("network", [Shown("outer", block)])
    predictor = Predictor(model, KINDS["softmax"](dataset.classes), dataset, 100)
    trainer = Trainer(predictor, dataset, Training(), TrainingRun())
    assert_gradient_matches_differences(dataset, trainer)
    with model.hooked(Hooks(lambda layer: seen.append(layer.name), lambda n, _: seen.append(n))):
        trainer.step()
    trainer.step()
    assert seen == ["inner", "outer", "inner", "outer"]


def test_parameters_have_the_names_and_the_order_that_plug_ins_are_promised():
    values = build(toy(), batch_norm=True).predictor.parameters.values
    assert list(values) == ["W1", "W2", "W3", "b1", "b2", "b3", "gamma1", "gamma2"]
    assert [values[name].shape for name in ("W1", "b2", "gamma1")] == [(4, 6), (5,), (6,)]


def test_every_loss_can_be_chosen():
    assert tuple(KINDS) == LOSSES == ("softmax", "hinge", "binary", "hierarchical", "squared")


@pytest.mark.parametrize("classes", [("no", "yes"), tuple("abcde"), DIGITS])
@pytest.mark.parametrize("loss", LOSSES)
def test_a_loss_has_the_gradient_of_finite_differences(loss, classes):
    dataset = toy(classes)
    assert_gradient_matches_differences(dataset, build(dataset, loss))


def test_regression_has_the_gradient_of_finite_differences():
    dataset = toy(())
    assert_gradient_matches_differences(dataset, build(dataset, "squared"))


@pytest.mark.parametrize("activation", NONLINEARITIES)
@pytest.mark.parametrize("batch_norm", [False, True])
def test_a_layer_has_the_gradient_of_finite_differences(activation, batch_norm):
    network = build(toy(), activation=activation, batch_norm=batch_norm)
    assert_gradient_matches_differences(toy(), network, 1e-4 if activation == "gelu" else 1e-7)


@pytest.mark.parametrize(
    "run",
    [
        {"l2": 0.3},
        {"l1": 0.2},
        {"dropout": 0.4},
        {"dropout": 0.4, "dropout_mode": "vanilla"},
        {"l1": 0.1, "l2": 0.1, "dropout": 0.3, "batch_norm": True},
        {"hidden": (), "batch_norm": True, "dropout": 0.5},
    ],
    ids=str,
)
def test_a_regularizer_has_the_gradient_of_finite_differences(run):
    assert_gradient_matches_differences(toy(), build(toy(), **run))


@pytest.mark.parametrize("loss", LOSSES)
def test_evaluation_and_training_agree_on_the_loss(loss):
    dataset = toy(DIGITS)
    network = build(dataset, loss).predictor
    learnt = network.backpropagate(dataset.train_x, dataset.train_y)
    assert network.evaluate(dataset.train_x, dataset.train_y)[0] == pytest.approx(learnt)


def test_penalties_leave_biases_and_batch_norm_alone():
    dataset = toy()
    plain, penalized = (build(dataset, batch_norm=True, l1=size, l2=size) for size in (0, 1))
    for trainer in (plain, penalized):
        trainer.gradient(dataset.train_x, dataset.train_y)
    without, with_penalty = (trainer.predictor.parameters.grads for trainer in (plain, penalized))
    changed = [key for key in without if (without[key] != with_penalty[key]).any()]
    assert changed == ["W1", "W2", "W3"]


def test_max_norm_shortens_only_the_units_that_are_too_long():
    trainer = build(toy(), lr=0, max_norm=1.3)
    matrices = trainer.predictor.parameters.matrices.values()
    before = [np.linalg.norm(w, axis=0) for w in matrices]
    assert before[0].min() < 1.3 < before[0].max()
    trainer.step()
    for w, lengths in zip(matrices, before, strict=True):
        np.testing.assert_allclose(np.linalg.norm(w, axis=0), np.minimum(lengths, 1.3))


@pytest.mark.parametrize("mode", ["inverted", "vanilla"])
def test_evaluation_gives_the_mean_of_what_dropout_gives_in_training(mode):
    layers = build(toy(), dropout=0.3, dropout_mode=mode).predictor.model.layers
    dropout = next(layer for layer in layers if isinstance(layer, Dropout))
    ones = np.ones((500, 200))
    thinned = dropout.forward(ones, Mode.TRAIN)
    assert (thinned == 0).mean() == pytest.approx(0.3, abs=0.01)
    assert thinned.mean() == pytest.approx(dropout.forward(ones, Mode.EVALUATE).mean(), abs=0.01)
    assert dropout.forward(ones, Mode.EVALUATE).mean() == pytest.approx(
        1 if mode == "inverted" else 0.7
    )


@pytest.mark.parametrize("count", [2, 3, 10, 16, 1000])
def test_the_label_tree_gives_probabilities_from_log_many_forks(count):
    loss = Hierarchical(tuple(map(str, range(count))))
    scores, y = np.random.default_rng(0).standard_normal((1, count - 1)), np.array([count // 3])
    assert np.exp(loss.votes(scores)).sum() == pytest.approx(1)
    assert loss.of(scores, y)[0] == pytest.approx(-loss.votes(scores)[0, y[0]])
    assert loss.forks.shape[1] == np.ceil(np.log2(count))


def test_digits_are_even_large_or_prime():
    targets = Binary(DIGITS).targets
    assert targets[[2, 7, 8, 1]].astype(int).tolist() == [[1, 0, 1], [0, 1, 1], [1, 1, 0], [0] * 3]


def test_regression_is_scored_by_r_squared():
    from sklearn.metrics import r2_score

    dataset = toy(())
    network = build(dataset, "squared").predictor
    expected = r2_score(dataset.train_y, network.scores(dataset.train_x))
    assert network.evaluate(dataset.train_x, dataset.train_y)[1] == pytest.approx(expected)


def test_w1_has_a_row_for_each_pixel_in_the_order_of_the_data():
    dataset = prepare(Data(train_size=300))
    network, x = build(dataset).predictor, dataset.train_x
    expected = np.tanh(x @ network.parameters.values["W1"] + network.parameters.values["b1"])
    np.testing.assert_allclose(network.activations(x)[0], expected)
    network.backpropagate(x, dataset.train_y)
    assert np.array_equal(network.parameters.grads["W1"].any(axis=1), x.any(axis=0))


def test_torch_default_draws_biases_except_where_batch_norm_cancels_them():
    training, run = Training(hidden=(400, 400)), TrainingRun().edit(initializer="torch-default")
    plain, normed = (
        Predictor.untrained(toy(), training, run.edit(batch_norm=on)).parameters.values
        for on in (False, True)
    )
    for key, fan_in in (("b1", 4), ("b2", 400)):
        assert abs(plain[key]).max() == pytest.approx(fan_in**-0.5, rel=0.02)
        assert not normed[key].any()
    assert normed["b3"].all() and np.array_equal(normed["b3"], plain["b3"])


def test_numbers_to_predict_need_the_squared_loss():
    with pytest.raises(BadInput, match="choose auto"):
        build(toy(()), "softmax")
