"""The views of the Activations tab."""

from collections.abc import Hashable

from ravine.app.figures.depth import DepthFigure
from ravine.app.figures.layers import ActivationsFigure, GradientsFigure
from ravine.app.views import View
from ravine.core.network.sources import fingerprint
from ravine.core.progress import Report
from ravine.core.scene import Scene
from ravine.core.survey import Survey, survey


def _inputs(scene: Scene) -> Hashable:
    section = scene.activations
    return section, (scene.data, fingerprint(scene.data)) if section.input == "data" else None


def _forward(scene: Scene, report: Report) -> Survey:
    return survey(scene.activations, scene.data, report, gradients=False)


def _both_ways(scene: Scene, report: Report) -> Survey:
    return survey(scene.activations, scene.data, report)


VIEWS = (
    View(
        "activations",
        "Activations",
        "Histograms of what each layer puts out.",
        _inputs,
        _forward,
        ActivationsFigure,
        Survey.rows,
    ),
    View(
        "gradients",
        "Gradients",
        "Histograms of the gradient that flows back to each layer.",
        _inputs,
        _both_ways,
        GradientsFigure,
        Survey.rows,
    ),
    View(
        "depth",
        "Depth",
        "The spread of signal and gradient against depth, on a log axis.",
        _inputs,
        _both_ways,
        DepthFigure,
        Survey.rows,
    ),
)
