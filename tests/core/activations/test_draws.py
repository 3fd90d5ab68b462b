import numpy as np
import pytest

from ravine.core.activations import Row
from ravine.core.activations.draws import MAX_KEPT, normal_stream
from ravine.core.activations.untrained import BIASES, MASKS, WEIGHTS, drawn_network
from ravine.core.network.model.initializers import INITIALIZERS
from ravine.core.network.model.network import random_stream


@pytest.mark.parametrize("count", [1, 64, 65, MAX_KEPT + 1])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_kept_draws_are_those_of_numpy_in_any_shapes(count, dtype):
    shapes = [(1,)] if count == 1 else [(7, 5), (3, 3), (20,)]
    for seed in (1, 2, 1):
        ours, numpys = normal_stream(seed, 3, count), np.random.default_rng([seed, 3])
        for shape in shapes:
            found = ours.standard_normal(shape, dtype)
            assert np.array_equal(found, numpys.standard_normal(shape, dtype))


@pytest.mark.parametrize("name", INITIALIZERS.names)
def test_a_network_has_the_weights_that_a_plain_generator_gives(name):
    for width in (9, 12, 9):
        architecture = Row().edit(initializer=name).architecture((width,) * 3, "relu")
        rngs = [random_stream(5, purpose) for purpose in (WEIGHTS, BIASES, MASKS)]
        expected = architecture.build(7, 0, rngs, np.float64).parameters.values
        found = drawn_network(architecture, 7, 5).parameters.values
        for key, values in expected.items():
            np.testing.assert_allclose(found[key], values, rtol=1e-15)
