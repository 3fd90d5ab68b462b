import numpy as np
import pytest

from ravine.core import SGD, Adam, BadInput, Momentum, Nesterov, descend, stability_map, surface
from ravine.core.landscape.problem import Problem
from ravine.core.maps.theory import critical_lr

START = (-7, 2)


@pytest.mark.parametrize(
    ("kind", "limit"),
    [(Momentum, lambda m: 2 + 2 * m), (Nesterov, lambda m: (2 + 2 * m) / (1 + 2 * m))],
)
def test_runs_converge_exactly_within_the_theorys_boundary(kind, limit):
    f, lrs, betas = surface("3x^2 + xy + y^2"), np.linspace(0.02, 0.7, 60), np.linspace(0, 0.9, 10)
    steepest = np.linalg.eigvalsh([[6, 1], [1, 2]])[-1]
    loss = stability_map(f, kind(), START, 3000, lr=lrs, momentum=betas).loss
    ratio = lrs[:, None] * steepest / limit(betas)
    assert loss.shape == (60, 10)
    assert (loss[ratio < 0.99] < 1e-9).all()
    assert np.isinf(loss[ratio > 1.01]).all()
    assert critical_lr(Problem(f, 10), kind(), momentum=betas) == pytest.approx(
        limit(betas) / steepest
    )


def test_the_best_long_run_setting_on_the_ravine_is_polyaks():
    lrs, betas = np.linspace(1.2, 1.45, 126), np.linspace(0.3, 0.5, 101)
    loss = stability_map(surface("ravine"), Momentum(), START, 600, lr=lrs, momentum=betas).loss
    row, column = np.unravel_index(loss.argmin(), loss.shape)
    assert (lrs[row], betas[column]) == pytest.approx((1.336, 0.403), abs=0.01)


@pytest.mark.parametrize("name", ["line-fit", "sin(x) y^2 + x^2/9"])
def test_each_cell_is_a_single_path_with_the_same_schedule_and_noise(name):
    f, conditions = surface(name), {"schedule": "step", "noise": 0.3, "seed": 2, "warmup": 4}
    axes = {"beta2": [0.5, 0.99], "lr": [0.01, 0.1, 0.3]}
    loss = stability_map(f, Adam(beta1=0.7), START, 20, **axes, **conditions).loss
    for (row, column), found in np.ndenumerate(loss):
        optimizer = Adam(lr=axes["lr"][column], beta1=0.7, beta2=axes["beta2"][row])
        assert found == pytest.approx(descend(f, optimizer, START, 20, **conditions).losses[-1])


def test_one_setting_gives_a_curve_and_leaves_the_optimizer_alone():
    optimizer, lrs = SGD(lr=0.2), np.array([0.1, 0.9, 1.1, 50])
    loss = stability_map(surface("ravine"), optimizer, START, 10, lr=lrs).loss
    exact = 49 / 20 * (1 - lrs / 10) ** 20 + 4 * (1 - 2 * lrs) ** 20
    assert loss == pytest.approx([*exact[:3], np.inf])
    assert optimizer.lr == 0.2


@pytest.mark.parametrize(
    ("name", "optimizer", "conditions"),
    [
        ("rosenbrock", SGD(), {}),
        ("saddle", SGD(), {}),
        ("line-fit", SGD(), {}),
        ("ravine", Adam(), {}),
        ("ravine", SGD(), {"schedule": "cosine"}),
        ("ravine", SGD(), {"clip": 1}),
    ],
)
def test_no_boundary_is_claimed_where_the_theory_does_not_hold(name, optimizer, conditions):
    assert critical_lr(Problem(surface(name), 10, **conditions), optimizer) is None


@pytest.mark.parametrize(
    ("axes", "cause"),
    [
        ({}, "at least one setting"),
        ({"lr": []}, "at least one value"),
        ({"lr": [0.1, -1]}, "lr: must be"),
        ({"lr": ["fast"]}, "lr: must be"),
        ({"momentun": [0.5]}, "Did you mean 'momentum'"),
        ({"lr": [[0.1, 0.2], [0.3]]}, "^lr: must be one list of numbers"),
        ({"lr": np.ones(6000), "momentum": np.zeros(6000)}, "GB of memory"),
    ],
)
def test_a_bad_axis_is_named(axes, cause):
    with pytest.raises(BadInput, match=cause):
        stability_map(surface("ravine"), Momentum(), START, 10, **axes)
