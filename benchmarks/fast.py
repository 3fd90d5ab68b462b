"""The `fast` extra: a map beside warm optax under jax.jit, and a training update beside torch."""

import jax
import numpy as np
import optax
import torch
from timing import medians, seconds, show

from ravine.core import Adam, basin_map, surface
from ravine.core.compiled import loop_of
from ravine.core.course import Course
from ravine.core.sprint import Sprint
from ravine.core.tracing import traced_update

SIZE, STEPS, LR = 256, 300, 0.05
WEIGHTS = 109_810  # of a 784-100×4-10 network


def jitted_map():
    def total(p):
        x, y = p
        return ((x * x + y - 11) ** 2 + (x + y * y - 7) ** 2).sum()

    adam = optax.adam(LR)

    def step(_, carry):
        p, state = carry
        changes, state = adam.update(jax.grad(total)(p), state)
        return optax.apply_updates(p, changes), state

    return jax.jit(lambda p: jax.lax.fori_loop(0, STEPS, step, (p, adam.init(p)))[0])


def maps():
    jax.config.update("jax_enable_x64", True)
    f, adam, peer = surface("himmelblau"), Adam(lr=LR), jitted_map()

    def whole():
        return basin_map(f, adam, size=SIZE, steps=STEPS)

    starts = whole().starts.reshape(-1, 2).T.copy()

    def theirs():
        return jax.block_until_ready(peer(tuple(starts)))

    sprint = Sprint(Course(f, STEPS), adam, starts)
    theirs()
    show("compiling the map's loop, in the background", seconds(sprint.loop.compile))
    ends, coloured, optax_time = medians(sprint.ends, whole, theirs, rounds=9)
    show("256×256 starts × 300 Adam steps", ends, optax_time, "warm optax")
    show("  with each start's basin and steps to it", coloured, optax_time, "warm optax")


def updates():
    weights, grads = np.random.default_rng(0).normal(size=(2, WEIGHTS)).astype(np.float32)
    tensor = torch.tensor(weights, requires_grad=True)
    tensor.grad = torch.tensor(grads)
    adam, peer = Adam(), torch.optim.Adam([tensor])

    def ours():
        adam.update({"w": weights}, {"w": grads})

    plain, torch_time = medians(ours, peer.step, rounds=51)
    show("Adam's update of 110,000 weights, on numpy", plain, torch_time, "torch")
    loop_of(traced_update(Adam), weights.dtype).compile()
    show("  compiled", *medians(ours, peer.step, rounds=51), "torch")


if __name__ == "__main__":
    maps()
    updates()
