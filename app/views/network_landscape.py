"""The Training tab's view of each network's loss around its path."""

from dataclasses import replace

from ravine.app.figures.planes import PlanesFigure
from ravine.app.views import View
from ravine.core.network.planes import Planes, chart_keys, planes
from ravine.core.scene import Scene


def _dress(result: Planes, scene: Scene) -> Planes:
    """Names, colours and the camera need no new charts. Even a stale figure can be turned."""
    training = scene.training
    if chart_keys(scene.data, training) != chart_keys(scene.data, result.training):
        plane = replace(training.plane, directions=result.training.plane.directions)
        training = replace(result.training, plane=plane)
    return result if training == result.training else replace(result, training=training)


NETWORK_LANDSCAPE = View(
    "network-landscape",
    "Landscape",
    "Each network's real loss on a plane through its path.",
    lambda scene: chart_keys(scene.data, scene.training),
    lambda scene, report: planes(scene.data, scene.training, report),
    PlanesFigure,
    Planes.rows,
    slow=True,
    starts_itself=True,
    dress=_dress,
)
