import copy
from dataclasses import dataclass

import numpy as np
import pytest

from ravine.core import SGD, Adam, BadInput, Momentum, Optimizer
from ravine.core.rule import SLICE, LearningRate


@dataclass
class HeavyBall(Optimizer):
    """Polyak's form, which keeps the last weight itself as its memory."""

    lr: LearningRate = 0.1
    memory = ("last",)

    def rule(self, w, g, memory, t):
        (last,) = memory
        return -self.lr * g + (0.9 * (w - last) if t > 1 else 0), (w,)


def test_a_rule_may_keep_the_weight_that_it_was_given():
    a, b = {"w": np.array([1.0, -2])}, {"w": np.array([1.0, -2])}
    ball, momentum = HeavyBall(), Momentum(lr=0.1)
    for _ in range(5):
        ball.update(a, {"w": a["w"] * 2})
        momentum.update(b, {"w": b["w"] * 2})
    assert a["w"] == pytest.approx(b["w"])


def test_an_array_of_several_slices_is_updated_throughout():
    w, g = np.zeros(2 * SLICE + 5), np.arange(2 * SLICE + 5.0)
    momentum = Momentum(lr=1, momentum=0.5)
    for _ in range(2):
        momentum.update({"w": w}, {"w": g})
    assert np.array_equal(w, -2.5 * g)


def test_a_view_is_updated_in_its_owner():
    owner = np.zeros((3, 4))
    SGD(lr=1).update({"w": owner.T[::2]}, {"w": np.arange(6).reshape(2, 3)})
    assert owner.T.tolist() == [[0, -1, -2], [0, 0, 0], [-3, -4, -5], [0, 0, 0]]


def test_numbers_keep_their_kind():
    params = {"int": 1, "single": np.float32(1), "no axes": np.array(1.0), "empty": np.zeros(0)}
    SGD(lr=0.5).update(params, dict.fromkeys(params, 1) | {"empty": []})
    assert [type(w) for w in params.values()] == [float, np.float32, np.ndarray, np.ndarray]
    assert list(params.values())[:3] == [0.5] * 3


def test_lr_can_change_between_updates():
    params, sgd = {"w": 0.0}, SGD(lr=1)
    sgd.update(params, {"w": 1})
    sgd.lr = 0.25
    sgd.update(params, {"w": 1})
    assert params["w"] == -1.25


def test_a_deep_copy_carries_on_alike_and_apart():
    adam, params = Adam(), {"w": 1.0}
    adam.update(params, {"w": 3})
    twin, twins = copy.deepcopy((adam, params))
    adam.update(params, {"w": -1})
    twin.update(twins, {"w": -1})
    assert params == twins


@pytest.mark.parametrize(
    ("w", "grads", "cause"),
    [
        (1.0, {}, "no entry for 'w'"),
        (1.0, {"w": None}, "is None"),
        ([1.0], {"w": [1.0]}, "numpy array of floats"),
        (np.ones(2, int), {"w": np.ones(2)}, "numpy array of floats"),
        (np.broadcast_to(1.0, 2), {"w": np.ones(2)}, "writable"),
        (np.ones(2), {"w": np.ones(3)}, r"shape \(3,\)"),
    ],
)
def test_a_bad_pair_is_refused_before_anything_moves(w, grads, cause):
    params = {"first": 1.0, "w": w}
    with pytest.raises(BadInput, match=cause):
        SGD().update(params, {"first": 1.0} | grads)
    assert params["first"] == 1


def test_memory_is_not_reused_for_another_shape():
    adam = Adam()
    adam.update({"w": np.ones(2)}, {"w": np.ones(2)})
    with pytest.raises(BadInput, match="new optimizer"):
        adam.update({"w": np.ones(3)}, {"w": np.ones(3)})


@pytest.mark.parametrize("settings", [{"lr": -1}, {"lr": float("nan")}, {"beta1": 1}, {"lr": "1"}])
def test_a_bad_setting_is_named(settings):
    with pytest.raises(BadInput, match=f"^{next(iter(settings))}: must be"):
        Adam(**settings)


def test_the_memory_of_a_weight_without_gradient_reaches_zero():
    optimizer, params = Momentum(lr=1), {"w": np.zeros(1, np.float32)}
    for t in range(1100):
        optimizer.update(params, {"w": np.full(1, t == 0, np.float32)})
    assert params["w"] == pytest.approx(-10)
    assert optimizer._state["w"].memory[0] == 0
