import pickle

import numpy as np
import pytest

from ravine.core import BadInput, LineSearchOptimizer, basin_map, descend, stability_map, surface
from ravine.core.optimizers import OPTIMIZERS
from ravine.core.plugins.loading import load_plugin, unload_plugins
from ravine.core.plugins.torch_adapter import from_torch
from ravine.core.settings.parameters import declared

torch = pytest.importorskip("torch")
F, START = surface("himmelblau"), (-4.0, 1.0)


def by_autograd(kind, steps, shape=(2,), factor=lambda done: 1, **settings):
    """The path as one would get it from torch alone."""
    point = torch.tensor(START, dtype=torch.float64).reshape(shape).requires_grad_()
    optimizer = kind([point], **settings)
    scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, factor)

    def closure():
        optimizer.zero_grad()
        x, y = point.reshape(2)
        loss = (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2
        loss.backward()
        return loss

    points = [START]
    for _ in range(steps):
        optimizer.step(closure)
        scheduler.step()
        points.append(point.detach().reshape(2).tolist())
    return np.array(points)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("SGD", {"lr": 0.005, "momentum": 0.9, "nesterov": True}),
        ("Adam", {"lr": 0.1, "betas": (0.5, 0.9), "amsgrad": True}),
        ("Rprop", {"lr": 0.1, "etas": (0.4, 1.5)}),
        ("ASGD", {"lr": 0.005}),
        ("Adafactor", {"lr": 0.05}),
        ("LBFGS", {"lr": 0.1, "max_iter": 3}),
        ("LBFGS", {"max_iter": 2, "line_search_fn": "strong_wolfe"}),
    ],
)
def test_the_path_is_the_one_that_torch_takes_alone(name, settings):
    kind = getattr(torch.optim, name)
    optimizer = from_torch(kind, **settings)
    path = descend(F, optimizer, START, 12)
    assert path.points == pytest.approx(by_autograd(kind, 12, **settings), rel=1e-9)
    copy = pickle.loads(pickle.dumps(optimizer))
    assert np.array_equal(descend(F, copy, START, 12).points, path.points)


def test_a_schedule_acts_as_torchs_own_scheduler_does():
    path = descend(F, from_torch(torch.optim.Adam, lr=0.2), START, 10, schedule="linear")
    expected = by_autograd(torch.optim.Adam, 10, factor=lambda done: 1 - done / 10, lr=0.2)
    assert path.points == pytest.approx(expected, rel=1e-12)


def test_optimizers_that_want_a_matrix_or_sparse_gradients_get_them():
    muon = descend(F, from_torch(torch.optim.Muon, lr=0.05), START, 5)
    assert muon.points == pytest.approx(by_autograd(torch.optim.Muon, 5, (1, 2), lr=0.05))
    sparse = descend(F, from_torch(torch.optim.SparseAdam, lr=0.1), START, 5)
    assert sparse.points == pytest.approx(by_autograd(torch.optim.Adam, 5, lr=0.1))


def test_an_optimizer_that_differentiates_the_gradient_gets_the_hessian():
    class Newtonian(torch.optim.Optimizer):
        def __init__(self, params):
            super().__init__(params, {})

        def step(self):
            (p,) = self.param_groups[0]["params"]
            rows = [torch.autograd.grad(g, p, retain_graph=True)[0] for g in p.grad]
            p.data -= torch.linalg.solve(torch.stack(rows), p.grad.detach())

    optimizer = from_torch(Newtonian)
    assert descend(surface("booth"), optimizer, START, 1).points[-1] == pytest.approx((1, 3))
    assert isinstance(optimizer, LineSearchOptimizer)


@pytest.mark.parametrize(
    ("name", "batched"), [("Adam", True), ("LBFGS", False), ("Adafactor", False)]
)
def test_maps_match_single_paths_whether_or_not_they_are_batched(name, batched):
    kind = getattr(torch.optim, name)
    settings = {"max_iter": 2} if name == "LBFGS" else {}
    optimizer = from_torch(kind, lr=0.05, **settings)
    found = basin_map(F, optimizer, size=3, steps=6, noise=0.1)
    assert (found.walks < 9) == batched
    for index in np.ndindex(3, 3):
        path = descend(F, optimizer, found.starts[index], 6, noise=0.1)
        assert found.ends[index] == pytest.approx(path.points[-1], rel=1e-9)
    lrs = np.geomspace(1e-3, 0.3, 6).tolist()
    singles = [descend(F, from_torch(kind, lr=lr, **settings), START, 6).losses[-1] for lr in lrs]
    assert stability_map(F, optimizer, START, 6, lr=lrs).loss == pytest.approx(singles)


def test_a_stability_map_takes_a_batch_for_each_momentum():
    axes = {"lr": np.geomspace(1e-3, 10, 20), "momentum": [0, 0.5]}
    theirs = stability_map(surface("ravine"), from_torch(torch.optim.SGD), START, 30, **axes)
    ours = stability_map(surface("ravine"), OPTIMIZERS["momentum"](), START, 30, **axes)
    assert theirs.loss == pytest.approx(ours.loss) and theirs.walks <= 10


def test_lbfgs_solves_least_squares_through_a_networks_closure():
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(size=(30, 3)), rng.normal(size=(30, 2))
    params = {"W": np.zeros((3, 2), np.float32)}

    def closure():
        errors = inputs @ params["W"] - targets
        return float((errors**2).sum()), {"W": 2 * inputs.T @ errors}

    loss, grads = closure()
    from_torch(torch.optim.LBFGS).step(params, grads, loss, closure)
    assert params["W"] == pytest.approx(np.linalg.lstsq(inputs, targets)[0], abs=1e-3)


def test_update_takes_a_dict_of_floats():
    params = {"x": 1.0, "y": 2}
    from_torch(torch.optim.SGD, lr=0.5).update(params, {"x": 1.0, "y": -1.0})
    assert params == {"x": 0.5, "y": 2.5}


@pytest.mark.parametrize(
    ("kind", "settings", "cause"),
    [
        ("Adam", {}, "takes a class"),
        (torch.optim.Adam, {"lrr": 1}, "Did you mean 'lr'"),
        (torch.optim.Adam, {"betas": (2, 0.9)}, "Invalid beta"),
    ],
)
def test_a_bad_call_names_its_cause(kind, settings, cause):
    with pytest.raises(BadInput, match=cause):
        from_torch(kind, **settings)


def test_a_file_may_import_torchs_optimizers_and_extend_them(tmp_path, request):
    request.addfinalizer(unload_plugins)
    (tmp_path / "mine.py").write_text("""\
from torch.optim import SGD, LBFGS, Optimizer

class Heavy(SGD):
    def __init__(self, params, **settings):
        super().__init__(params, momentum=0.9, **settings)
""")
    assert load_plugin(tmp_path / "mine.py") == ["mine.SGD", "LBFGS", "Heavy"]
    heavy = OPTIMIZERS["heavy"]
    assert "lr" in declared(heavy) and "momentum" not in declared(heavy)
    expected = by_autograd(torch.optim.SGD, 5, lr=0.002, momentum=0.9)
    assert descend(F, heavy(lr=0.002), START, 5).points == pytest.approx(expected)


@pytest.mark.parametrize(
    ("w", "grads", "problem"),
    [
        (np.array([1, 2]), {"w": np.ones(2)}, "array of floats"),
        (np.ones((2, 3)), {"w": np.ones((3, 2))}, r"is of shape \(3, 2\)"),
        (np.ones(2), {}, "no entry for 'w'"),
    ],
)
def test_update_refuses_what_a_built_in_optimizer_refuses(w, grads, problem):
    with pytest.raises(BadInput, match=problem):
        from_torch(torch.optim.SGD, lr=0.1).update({"w": w}, grads)
