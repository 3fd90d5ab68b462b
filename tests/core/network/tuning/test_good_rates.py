import numpy as np

from ravine.core import Data, load_scene, table
from ravine.core.network.tuning import try_rates


def test_a_rate_that_learns_nothing_is_not_good_on_noisy_data():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 2))
    data = Data(x, x[:, 0] + 2 * rng.normal(size=1000))  # no model can explain over a fifth
    training = {"hidden": [], "steps": 20, "runs": [{"optimizer": "sgd", "initializer": "zeros"}]}
    scene = {"view": "sensitivity", "data": data, "training": training}
    trials, found = table(scene), table(scene, results=True)
    untrained, best = trials["validation_loss"][0], found["validation_loss"][0]
    assert untrained < 1.5 * best
    halfway = (untrained + best) / 2
    pairs = zip(trials["lr"], trials["validation_loss"], strict=True)
    assert found["good_lr_from"] == [min(lr for lr, loss in pairs if loss <= halfway)]


def test_the_caption_names_a_run_whose_good_rates_reach_an_end_of_the_range():
    runs = [{"optimizer": "sgd"}, {"optimizer": "adagrad"}, {"optimizer": "adam"}]
    training = {"hidden": [], "steps": 30, "runs": runs}
    scene = load_scene({"data": {"source": "moons"}, "training": training})
    result = try_rates(scene.data, scene.training)
    summary = result.summary()
    named = summary.caption.split(": the good rates reach")[0].split(". ")[-1].split(", ")
    ends = [{rate.lr for rate in x.sensitivity.rates[::14]} for x in result.runs]
    expected = [row[0] for row, end in zip(summary.cells, ends, strict=True) if end & set(row[3:5])]
    assert named == expected and 0 < len(named) < len(runs)
