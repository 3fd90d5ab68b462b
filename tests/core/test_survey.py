import pytest

from ravine.core.activations import Activations
from ravine.core.errors import BadInput
from ravine.core.initializers import INITIALIZERS
from ravine.core.network.data import Data
from ravine.core.nonlinearities import NONLINEARITIES
from ravine.core.survey import survey
from ravine.core.untrained.verdicts import judge_activations, judge_gradients


def profile(row, **section):
    return survey(Activations.read({"rows": [row]} | section), Data()).findings[0].profile


@pytest.mark.parametrize("seed", range(4))
def test_the_default_rows_are_saturated_collapsed_and_twice_healthy(seed):
    findings = survey(Activations(seed=seed), Data(), gradients=False).findings
    words = [judge_activations(finding.profile).word for finding in findings]
    assert words == ["saturated", "collapsed", "healthy", "healthy"]


@pytest.mark.parametrize(
    ("row", "forward", "backward"),
    [
        ({"initializer": "xavier", "activation": "relu"}, "vanishing", "vanishing"),
        ({"initializer": "xavier", "activation": "tanh"}, "healthy", "healthy"),
        ({"initializer": "xavier", "activation": "sigmoid"}, "healthy", "vanishing"),
        ({"std": 1, "activation": "relu"}, "exploding", "exploding"),
        ({"std": 1, "activation": "tanh"}, "saturated", "exploding"),
        ({"std": 1e-9, "activation": "sigmoid"}, "collapsed", "vanishing"),
        ({"initializer": "zeros"}, "identical units", "identical units"),
        ({"initializer": "constant", "activation": "relu"}, "identical units", "identical units"),
        ({"std": 0, "activation": "tanh"}, "identical units", "identical units"),
    ],
)
def test_verdicts_follow_from_the_numbers(row, forward, backward):
    found = profile(row, samples=200)
    assert (judge_activations(found).word, judge_gradients(found).word) == (forward, backward)


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("initializer", INITIALIZERS.names)
def test_the_smallest_networks_get_a_verdict_with_every_activation(initializer, size):
    for activation in NONLINEARITIES:
        row = {"initializer": initializer, "activation": activation, "batch_norm": size == 1}
        found = profile(row, layers=size, width=size, samples=size)
        assert "nan" not in f"{judge_activations(found)} {judge_gradients(found)}".lower()


def test_the_table_counts_rows_and_layers_from_one_and_skips_hidden_rows():
    section = Activations(layers=2, samples=50).put(("rows", 1), {"visible": False})
    header, *rows = survey(section, Data(), gradients=False).rows()
    assert header == ("row", "layer", "mean", "std", "saturated", "dead", "grad_std")
    assert [row[:2] for row in rows] == [(1, 1), (1, 2), (3, 1), (3, 2), (4, 1), (4, 2)]
    assert all(row[6] > 0 for row in rows)


def test_editing_one_row_leaves_the_others_uncomputed():
    section = Activations(samples=60)
    before = survey(section, Data()).findings
    after = survey(section.put(("rows", 0), {"std": 0.5}), Data()).findings
    assert [a.profile is b.profile for a, b in zip(before, after, strict=True)] == [0, 1, 1, 1]


def test_the_data_can_be_the_input_and_its_preprocessing_matters():
    rows = [{"initializer": "xavier", "activation": "linear"}]
    section = Activations.read({"input": "data", "layers": 1, "width": 2000, "rows": rows})
    raw, scaled = (survey(section, Data("cloud", preprocess=p)) for p in ("none", "standardize"))
    assert raw.samples == 800
    assert raw.findings[0].profile.layers[0].output.std > 4
    assert scaled.findings[0].profile.layers[0].output.std == pytest.approx(1, abs=0.05)


def test_sizes_that_are_each_allowed_are_refused_together():
    with pytest.raises(BadInput, match="lower one of the three"):
        Activations(layers=200, width=4096, samples=100_000)
