import numpy as np
import pytest

from ravine.core import search
from ravine.core.network.planes import planes
from ravine.core.scene_file import open_scene

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("seed", [0, 1])]


def test_the_books_search_depends_on_lr_alone_and_ends_at_its_edge(seed):
    scene = open_scene("search").put(["training"], {"seed": seed}).put(["search"], {"seed": seed})
    findings = search(scene)
    lr, l2, score = np.array([[*t.settings.values(), t.score] for t in findings.trials]).T
    assert len(score) == 100 and findings.edges["lr"] == 1
    assert np.corrcoef(lr, score)[0, 1] > 0.9
    unexplained = score - np.polyval(np.polyfit(lr, score, 3), lr)
    assert unexplained.std() < 0.03 and abs(np.polyfit(np.log10(l2), unexplained, 1)[0]) < 0.01
    onward = findings.next_round().edit(earlier=(), trials=8)
    assert search(scene.edit(search=onward)).best.score > findings.best.score


def test_real_paths_lie_almost_flat_and_run_downhill(seed):
    scene = open_scene("network-landscape")
    for found in planes(scene.data, scene.training.edit(seed=seed)).charts:
        assert found.share > 0.9 and found.losses[-1] < found.losses[0] / 20
