"""Single paths beside torch.optim with autograd, and the eight runs of a drag."""

import itertools

import numpy as np
import torch
from timing import medians, show

from ravine.core import Adam, Momentum, descend, surface
from ravine.core.accelerate.tracing import TRACED
from ravine.core.landscape.race import race
from ravine.core.landscape.settings import Landscape

STEPS, START = 1000, (-1.4, 1.1)
EIGHT = ["SGD", "Momentum", "Nesterov", "AdaGrad", "RMSProp", "Adam", "NAdam", "Lion"]


def torch_path(kind, **settings):
    w = torch.tensor(START, dtype=torch.float64, requires_grad=True)
    optimizer, points = kind([w], **settings), [START]
    for _ in range(STEPS):
        optimizer.zero_grad()
        x, y = w
        ((1 - x) ** 2 + 100 * (y - x**2) ** 2).backward()
        optimizer.step()
        points.append(w.tolist())
    return points


def one_path(optimizer, kind, **settings):
    def ours():
        return descend(surface("rosenbrock"), optimizer, START, STEPS).points

    def theirs():
        return torch_path(kind, **settings)

    np.testing.assert_allclose(ours(), theirs(), atol=1e-6)
    show(f"descend, 1000 steps of {optimizer.name}", *medians(ours, theirs), "torch")


def drag(name):
    landscape = Landscape().on_surface(name).edit(steps=STEPS)
    landscape = landscape.edit(runs=[landscape.new_run(optimizer) for optimizer in EIGHT])
    x, y = landscape.start
    moves = (landscape.edit(start=(x + 1e-4 * n, y)) for n in itertools.count())
    show(f"8 runs on {name}", *medians(lambda: race(next(moves), route=TRACED), rounds=51))


if __name__ == "__main__":
    torch.set_num_threads(1)
    one_path(Momentum(lr=5e-4), torch.optim.SGD, lr=5e-4, momentum=0.9)
    one_path(Adam(lr=0.02, eps=0), torch.optim.Adam, lr=0.02, eps=0)
    for name in ("rosenbrock", "sin(x)cos(y) + (x² + y²)/9 + exp(−x²)", "logistic"):
        drag(name)
