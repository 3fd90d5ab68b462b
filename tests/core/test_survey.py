import tracemalloc

import numpy as np
import pytest

from ravine.core.activations import Activations
from ravine.core.base.cost import UNASKED_SECONDS
from ravine.core.base.errors import BadInput
from ravine.core.network.data import Data
from ravine.core.survey import survey, survey_cost


def test_the_table_counts_rows_and_layers_from_one_and_skips_hidden_rows():
    section = Activations(layers=2, samples=50).put(("rows", 1), {"visible": False})
    header, *rows = survey(section, Data(), gradients=False).rows()
    assert header == ("row", "layer", "mean", "std", "saturated", "dead", "grad_std", "name")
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


def test_sizes_that_are_each_allowed_can_be_read_but_are_refused_when_the_work_starts():
    section = Activations(layers=200, width=4096, samples=100_000)
    with pytest.raises(BadInput, match="Lower the layers, the width or the samples"):
        survey(section, Data())


def test_the_cost_counts_visible_rows_and_the_work_of_an_orthogonal_matrix():
    def seconds(*rows):
        section = Activations.read({"width": 3000, "samples": 10, "rows": rows})
        return survey_cost(section, Data()).seconds

    he = {"initializer": "he"}
    assert seconds(he, he, he | {"visible": False}) == pytest.approx(2 * seconds(he), rel=0.01)
    assert seconds(he) < UNASKED_SECONDS < seconds({"initializer": "orthogonal"})


def test_data_with_too_many_features_for_the_first_layer_is_refused(tmp_path):
    np.savez(tmp_path / "wide.npz", x=np.eye(10, 150_000, dtype=np.uint8), y=np.arange(10) % 2)
    section = Activations(input="data", layers=1, width=4096)
    with pytest.raises(BadInput, match="GB of memory"):
        survey(section, Data(str(tmp_path / "wide.npz")))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("row", "layers", "width", "samples"),
    [
        ({"initializer": "he", "activation": "gelu"}, 1, 200, 40_000),
        ({"std": 1e-9, "activation": "selu", "batch_norm": True}, 4, 100, 30_000),
        ({"std": 1e-9, "activation": "relu"}, 6, 100, 30_000),
        ({"initializer": "orthogonal"}, 2, 1200, 10),
    ],
)
def test_the_estimate_of_memory_is_enough_and_within_three_times(row, layers, width, samples):
    section = Activations(layers=layers, width=width, samples=samples).edit(rows=[row])
    tracemalloc.start()
    try:
        survey(section, Data())
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak <= survey_cost(section, Data()).bytes <= 3 * peak


def test_a_survey_without_rows_says_why_it_has_no_verdict():
    with pytest.raises(BadInput, match="no row is visible"):
        _ = survey(Activations(rows=()), Data()).verdict
