import numpy as np
import pytest

from ravine.core import BadInput, descend
from ravine.core.landscape.race import race
from ravine.core.maps import tuning
from ravine.core.maps.stability import stability_map
from ravine.core.maps.tuning import tune, tuning_starts
from ravine.core.progress import Cancelled
from ravine.core.scene import Scene


def scene_of(*optimizers, maps=(), **landscape):
    runs = [run if isinstance(run, dict) else {"optimizer": run} for run in optimizers]
    return Scene.read({"landscape": {"runs": runs, **landscape}, "maps": dict(maps)})


def final_losses(scene):
    return [racer.path.losses[-1] for racer in race(scene.landscape).racers]


@pytest.mark.parametrize("steps", [3, 30, 300])
def test_sgd_on_the_ravine_is_tuned_to_the_closed_form_optimum(steps):
    lrs = np.linspace(0.01, 1, 100_000)
    exact = 49 / 20 * (1 - lrs / 10) ** (2 * steps) + 4 * (1 - 2 * lrs) ** (2 * steps)
    (run,) = tune(scene_of("sgd", steps=steps)).landscape.runs
    assert run.values()["lr"] == pytest.approx(lrs[exact.argmin()], rel=0.002)


@pytest.mark.parametrize("name", ["ravine", "booth", "rosenbrock"])
@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "nesterov", "adam"])
def test_no_lr_within_one_percent_or_on_a_coarse_grid_does_better(name, optimizer):
    scene = tune(scene_of(optimizer, surface=name, steps=30))
    landscape, (loss,) = scene.landscape, final_losses(scene)
    best = landscape.runs[0].optimizer.build()
    rivals = [0.99 * best.lr, 1.01 * best.lr, *np.geomspace(1e-6, 100, 81)]
    found = stability_map(landscape.surface.build(), best, landscape.start, 30, lr=rivals)
    assert loss <= found.loss.min() * (1 + 1e-9)


def test_the_result_is_repeatable_and_owes_nothing_to_the_rates_it_began_with():
    tuned = tune(Scene())
    assert tune(tuned) == tuned
    assert tune(Scene().put(("landscape", "runs", 1), {"lr": 7e-5})) == tuned
    assert Scene.read(tuned.write()) == tuned


@pytest.mark.parametrize("momentum", [False, True])
def test_every_run_gets_the_number_of_trials_that_the_caption_states(monkeypatch, momentum):
    counts, real = {}, tuning.final_losses

    def counting(course, optimizer, starts, *others):
        counts[optimizer.name] = counts.get(optimizer.name, 0) + starts.shape[1]
        return real(course, optimizer, starts, *others)

    monkeypatch.setattr(tuning, "final_losses", counting)
    caption = tune(Scene.read({"maps": {"tune_momentum": momentum}})).landscape.tuned
    (count,) = set(counts.values())
    assert len(counts) == 4 and f"{count:,} trials" in caption
    assert ("momentum" in caption) == momentum and "step 30" in caption


def test_tuning_momentum_too_finds_polyaks_setting():
    tuned = tune(scene_of("momentum", steps=300, maps={"tune_momentum": True}))
    values = tuned.landscape.runs[0].values()
    assert (values["lr"], values["momentum"]) == pytest.approx((1.336, 0.403), abs=0.03)


def test_over_many_starts_it_beats_the_rate_that_suited_one():
    one = scene_of("sgd", surface="himmelblau", steps=10)
    many = tune(one.put(("maps",), {"tune_starts": 12}))
    starts, f = tuning_starts(one.landscape, 12).T, one.landscape.surface.build()

    def mean_loss(scene):
        paths = [descend(f, scene.landscape.runs[0].optimizer.build(), s, 10) for s in starts]
        return np.mean([np.inf if path.diverged else path.losses[-1] for path in paths])

    assert tuple(starts[0]) == one.landscape.start
    assert mean_loss(many) < mean_loss(tune(one))
    assert "12 starts" in many.landscape.tuned


def test_starts_keep_to_where_the_formula_is_defined():
    landscape = scene_of("sgd", surface="x - log(x) + y^2", start=[2, 1]).landscape
    x, _ = tuning_starts(landscape, 20)
    assert len(x) == 20 and (x > 0).all()


def test_a_schedule_and_noise_are_part_of_what_is_tuned():
    run = {"optimizer": "sgd", "schedule": "exponential"}
    scene = tune(scene_of(run, noise=0.2))
    lr = scene.landscape.runs[0].values()["lr"]
    assert lr > 1  # which a constant rate could not survive
    for factor in (0.98, 1.02):
        rival = scene.put(("landscape", "runs", 0), {"lr": lr * factor})
        assert final_losses(scene) < final_losses(rival)


def test_a_later_edit_clears_the_caption():
    assert not tune(Scene()).put(("landscape", "runs", 0), {"lr": 0.1}).landscape.tuned


def test_the_caption_owns_up_to_runs_that_could_not_be_tuned():
    assert "AdaGrad: lr at the end of the range" in tune(Scene()).landscape.tuned
    hopeless = scene_of(*["sgd"] * 32, surface="log(x)", start=[-1, 0], steps=1)
    tuned = tune(hopeless).landscape
    assert "SGD 2: always diverged" in tuned.tuned and tuned.runs == hopeless.landscape.runs


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        (scene_of(), "add a run"),
        (scene_of("sgd", steps=0), "0 steps"),
        (scene_of("sgd", steps=100_000, maps={"tune_starts": 256}), "too many"),
    ],
)
def test_what_cannot_be_tuned_is_refused(scene, cause):
    with pytest.raises(BadInput, match=cause):
        tune(scene)


def test_tuning_can_be_cancelled():
    def report(done, partial=None):
        if done > 0.3:
            raise Cancelled

    with pytest.raises(Cancelled):
        tune(Scene(), report)
