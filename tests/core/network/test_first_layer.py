import numpy as np
import pytest

from ravine.core.network.data import Data
from ravine.core.network.dataset import prepare
from ravine.core.network.first_layer import FirstLinear


def thinning_out(values):
    """Features that ever fewer rows have, in no order. A tenth are in no row."""
    rng = np.random.default_rng(0)
    shares = rng.permutation(np.repeat([0.8, 0.001, 0], [90, 180, 30]))
    return values(rng, (500, 300)) * (rng.random((500, 300)) < shares)


DATA = {
    "digits": lambda: prepare(Data()).train_x,
    "centred digits": lambda: prepare(Data(preprocess="center")).train_x,
    "signed": lambda: thinning_out(np.random.Generator.standard_normal),
    "not quite pixels": lambda: thinning_out(np.random.Generator.random).astype(np.float32),
    "zeros": lambda: np.zeros((500, 300), np.float32),
    "dense": lambda: np.random.default_rng(0).normal(size=(500, 300)),
}


def layer_for(x):
    w = np.random.default_rng(1).normal(size=(x.shape[1], 20)).astype(x.dtype)
    return FirstLinear(w.copy(), np.full_like(w, np.nan), x), w


@pytest.mark.parametrize("size", [1, 2, 128, 500])
@pytest.mark.parametrize("name", DATA)
def test_skipping_zeros_gives_the_products_of_the_whole_matrices(name, size):
    x, rng = DATA[name](), np.random.default_rng(2)
    layer, w = layer_for(x)
    for _ in range(8):
        asked = rng.integers(len(x), size=size)
        batch, rows = layer.batch(asked)
        slopes = rng.normal(size=(size, 20)).astype(x.dtype)
        assert sorted(rows) == sorted(asked)
        np.testing.assert_allclose(layer.forward(batch, again=False), x[rows] @ w, atol=1e-4)
        np.testing.assert_allclose(layer.apply(x[rows]), x[rows] @ w, atol=1e-4)
        layer.backward(slopes)
        np.testing.assert_allclose(layer.dw, layer.arranged(x[rows]).T @ slopes, atol=1e-4)
        layer.dw += 1  # as a penalty does


def test_a_third_of_the_digits_pixels_are_skipped():
    x = DATA["digits"]()
    batch, _ = layer_for(x)[0].batch(np.arange(len(x)))
    assert batch.common.size + batch.rare.size < x.size * 2 / 3
