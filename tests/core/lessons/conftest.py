import pytest

from ravine.core.network.comparison import compare
from ravine.core.scene_file import open_scene


@pytest.fixture(params=[0, 1, 2])
def trained(request):
    """Gives the histories of a lesson's runs, on each of three seeds."""

    def histories(name):
        scene = open_scene(name)
        comparison = compare(scene.data, scene.training.edit(seed=request.param))
        return [learner.history for learner in comparison.learners]

    return histories
