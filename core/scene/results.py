"""The result of a scene's view, and the scene of a result that was computed in Python."""

from collections.abc import Callable, Iterable
from typing import Protocol, cast

from ravine.core.accelerate.tracing import TRACED
from ravine.core.base.display import ShownAsPage, ShownAsPicture, noted_scene
from ravine.core.base.errors import BadInput, under
from ravine.core.base.language import tr
from ravine.core.base.summary import Summary
from ravine.core.landscape.race import race
from ravine.core.maps.mapping import compute_basins, compute_stability
from ravine.core.network.comparison import Comparison, compare
from ravine.core.network.loss_plane.runs import LossPlanes, loss_planes
from ravine.core.network.preview import preview_data
from ravine.core.network.search import run_search
from ravine.core.network.search.result import SearchResult
from ravine.core.network.tuning import try_rates
from ravine.core.scene import TAB_OF, TABS, Scene
from ravine.core.scene.file import SceneSource, load_scene
from ravine.core.settings.parameters import Choice
from ravine.core.survey import Survey, survey

Computed = ShownAsPage | ShownAsPicture | Survey | LossPlanes
Source = SceneSource | Computed


class Result(Protocol):
    def rows(self) -> Iterable[Iterable[object]]:
        """The CSV, header first."""

    def summary(self) -> Summary:
        """The results table."""


# A view that is not listed has the result of its tab.
_COMPUTE: dict[str, Callable[[Scene], Result]] = {
    "landscape": lambda scene: race(scene.landscape, route=TRACED),
    "basins": lambda scene: compute_basins(scene.landscape, scene.maps),
    "stability": lambda scene: compute_stability(scene.landscape, scene.maps),
    "activations": lambda scene: survey(scene.activations, scene.data, gradients=False),
    "data": lambda scene: preview_data(scene.data),
    "training": lambda scene: compare(scene.data, scene.training, weights=False),
    "network-landscape": lambda scene: loss_planes(scene.data, scene.training),
    "sensitivity": lambda scene: try_rates(scene.data, scene.training),
    "search": lambda scene: run_search(scene.data, scene.training, scene.search),
}


def result_of(scene: Scene) -> Result:
    return _COMPUTE.get(scene.view, _COMPUTE[TAB_OF[scene.view]])(scene)


def trained_result(source: Source, scene: Scene) -> Result | None:
    """`source`, if it is already the result of this scene's view. Then nothing trains again."""
    kind = {"search": SearchResult, "training": Comparison, "network-landscape": LossPlanes}
    return cast(Result, source) if type(source) is kind.get(scene.view) else None


def as_scene(source: Source, view: str | None = None) -> Scene:
    """Like `load_scene`, but it also takes a result.

    The scene of a result of `probe` or `loss_plane` holds only a name, which is valid while
    the result is kept.
    """
    if isinstance(source, Survey):
        with under("view"):
            view = Choice("", TABS["activations"]).check(view or "activations")
        return Scene(view, activations=source.activations, data=source.data)
    if isinstance(source, LossPlanes):
        with under("view"):
            view = Choice("", ("network-landscape", "3d")).check(view or "network-landscape")
        scene = Scene("network-landscape", training=source.training, data=source.data)
        return scene.put(["training", "plane"], {"solid": True}) if view == "3d" else scene
    if isinstance(source, Comparison):
        source = Scene("training", training=source.training, data=source.data)
    if isinstance(source, Computed):
        source = cast(Scene | None, noted_scene(source))
        if source is None:
            raise BadInput(tr("this is a part of another result, and has no figure of its own"))
    scene = load_scene(source)
    return scene if view is None else scene.edit(view=view)
