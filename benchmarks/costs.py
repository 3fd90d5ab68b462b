"""The Landscape tab's estimates of cost against the CPU time that the work takes, without numba."""

import sys

sys.modules["numba"] = None

import time  # noqa: E402
from collections.abc import Callable  # noqa: E402
from functools import partial  # noqa: E402
from itertools import pairwise  # noqa: E402

import torch  # noqa: E402

from ravine.core import from_torch, tune  # noqa: E402
from ravine.core.accelerate.tracing import TRACED  # noqa: E402
from ravine.core.base.cost import Cost  # noqa: E402
from ravine.core.base.progress import Report  # noqa: E402
from ravine.core.landscape.race import race, race_cost  # noqa: E402
from ravine.core.maps import mapping  # noqa: E402
from ravine.core.maps.tuning import Budget  # noqa: E402
from ravine.core.plugins.objects import as_optimizer  # noqa: E402
from ravine.core.scene import Scene  # noqa: E402

WAVES = "+".join(f"sin({k}x+y)cos(x*y/{k})" for k in range(1, 41))


class Plain:
    def __init__(self, lr=0.01):
        self.lr = lr

    def update(self, params, grads):
        for key in params:
            params[key] -= self.lr * grads[key]


def compare(what: str, estimate: Cost, work: Callable[[Report], object]) -> None:
    times = [time.process_time()]
    work(lambda done, partial=None: times.append(time.process_time()))
    times.append(time.process_time())
    taken = times[-1] - times[0]
    pause = max(after - before for before, after in pairwise(times))
    ratio = estimate.seconds / taken
    print(
        f"{what:<38}{taken:6.2f} s   estimate {ratio:4.1f}×   longest wait for Stop {pause:.2f} s"
    )


def judge_race(scene: Scene, report: Report) -> None:
    for run_result in race(scene.landscape, report, TRACED).results:
        run_result.path.find_convergence(report)


def main() -> None:
    adam, lbfgs = from_torch(torch.optim.Adam, lr=0.01), from_torch(torch.optim.LBFGS)
    cases = [  # the surface, the optimizer, the steps of a race, and the size of a map
        ("himmelblau", as_optimizer("adam"), 100_000, 256),
        ("ackley", as_optimizer("sgd"), 100_000, 128),
        ("logistic", as_optimizer("momentum"), 100_000, 200),
        (WAVES, as_optimizer("adam"), 20_000, 32),
        (WAVES, as_optimizer("newton"), 10_000, 24),
        ("himmelblau", as_optimizer(Plain()), 20_000, 128),
        (WAVES, as_optimizer(Plain()), 10_000, 16),
        ("himmelblau", adam, 3000, 128),
        (WAVES, adam, 500, 16),
        ("rosenbrock", lbfgs, 1000, 0),
    ]
    for surface, optimizer, steps, size in cases:
        name = f"{optimizer.name} on {'40 waves' if surface == WAVES else surface}"
        table = {"surface": surface, "steps": steps, "runs": [{"optimizer": optimizer}]}
        scene = Scene.read({"landscape": table, "maps": {"size": max(size, 16)}})
        compare(f"race, {name}", race_cost(scene.landscape), partial(judge_race, scene))
        if size:
            scene = scene.put(("landscape",), {"steps": 200})
            cost = mapping.estimate_basins(scene.landscape, scene.maps)
            compare(
                f"basins, {name}",
                cost,
                partial(mapping.compute_basins, scene.landscape, scene.maps),
            )
            cost = mapping.estimate_stability(scene.landscape, scene.maps)
            compare(
                f"stability, {name}",
                cost,
                partial(mapping.compute_stability, scene.landscape, scene.maps),
            )
            cost = Budget.of(scene.landscape, scene.maps).cost(
                scene.landscape, scene.landscape.runs[0]
            )
            compare(f"tune, {name}", cost, partial(tune, scene))


if __name__ == "__main__":
    main()
