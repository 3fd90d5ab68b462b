import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from ravine.app.figures.training.sensitivity import SensitivityFigure
from ravine.core import load_scene
from ravine.core.network.tuning import try_rates, with_best_rates

RUNS = [{"optimizer": "momentum"}, {"optimizer": "adam"}]
TRAINING = {
    "hidden": [8],
    "activation": "linear",
    "loss": "squared",
    "steps": 20,
    "seeds": 2,
    "runs": RUNS,
}
SCENE = load_scene({"view": "sensitivity", "data": {"source": "moons"}, "training": TRAINING})


@pytest.fixture(scope="module")
def result():
    with ThreadPoolExecutor(1) as pool:
        return try_rates(SCENE.data, SCENE.training, executor=pool)


def test_scores_are_on_the_curve_and_divergence_is_outside_the_plot(draw, result):
    picture = draw(SensitivityFigure, result)
    panel, tried = picture.figure.rates, result.runs[0]
    axes, ink, best = panel.axes, picture.theme.run(1), tried.sensitivity.best
    x, y = axes.place(best.lr, sum(best.losses) / 2)
    assert picture.shows(ink, [(x, y - 7.5), (x, y + 7.5)])  # the ring
    diverged = [rate for rate in tried.sensitivity.rates if rate.loss == math.inf]
    assert diverged and picture.says("diverged") and picture.says("lowest seed")
    for rate in diverged:
        x, y = panel.place(tried, rate)
        assert x == pytest.approx(axes.to_x(rate.lr)) and y < axes.rect.top() - 8
        assert picture.shows(ink, [(x, y)], 3) and "diverged at step" in panel.explain(x, y)


@pytest.mark.parametrize(
    "options", [{}, {"preset": "column"}, {"preset": "page", "panels": "rates,trials"}]
)
def test_no_text_is_cut_or_overlaps(text_faults, result, options):
    assert text_faults(SCENE, result, **options) == []


def test_it_says_when_the_runs_keep_rates_that_were_tuned_with_other_seeds(draw, result):
    with ThreadPoolExecutor(1) as pool:
        one_seed = try_rates(SCENE.data, SCENE.training.edit(seeds=1), executor=pool)
    assert [x.sensitivity.best.lr for x in one_seed.runs] != [
        x.sensitivity.best.lr for x in result.runs
    ]
    words = "other rates, which were tuned with 1 seed."
    for tuning, differs in ((one_seed, True), (result, False)):
        shown = result.restyled(SCENE.data, with_best_rates(tuning).edit(seeds=2))
        assert (words in shown.summary().caption) == differs
        assert draw(SensitivityFigure, shown).says(words) == differs
