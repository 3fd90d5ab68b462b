"""The views of the Activations tab."""

from collections.abc import Callable
from functools import partial

from ravine.app.drawing.figure import MakeFigure
from ravine.app.figures.activations import depth, layers
from ravine.app.figures.activations.inspected import inspection_of
from ravine.app.views import Inputs, View
from ravine.core.activations.user_models import MODELS
from ravine.core.base.progress import Report, waiting
from ravine.core.network.data.sources import fingerprint
from ravine.core.scene import Scene
from ravine.core.survey import Survey, survey, survey_cost

OPTIONAL = ("inspector", "saturated", "dead")  # a slide does not usually show these panels


def _inputs(scene: Scene) -> Inputs:
    section = scene.activations
    data = (scene.data, fingerprint(scene.data)) if section.input == "data" else None
    return ((section, data, MODELS.get(section.model)),)


def _survey(scene: Scene, report: Report, *, draft: bool = False) -> Survey:
    return survey(scene.activations, scene.data, report, gradients=False, draft=draft)


def _inspected_survey(
    scene: Scene, report: Report, *, gradients: bool = False, draft: bool = False
) -> Survey:
    """The inspector's work is done here, where it can be stopped. The figure then finds it done."""
    section = scene.activations
    result = survey(section, scene.data, report, gradients=gradients, draft=draft, theory=not draft)
    if section.inspector and result.findings and not section.model:
        inspection_of(result, waiting(report, 1))
    return result


def _view(
    name: str,
    help: str,
    compute: Callable[..., Survey],
    figure: MakeFigure,
    panels: tuple[str, ...],
) -> View:
    return View(
        name,
        name.capitalize(),
        help,
        _inputs,
        compute,
        figure,
        cost=lambda scene: survey_cost(scene.activations, scene.data),
        draft=partial(compute, draft=True),
        panels=panels,
        optional_panels=tuple(panel for panel in panels if panel in OPTIONAL),
    )


VIEWS = (
    _view(
        "activations",
        "Histograms of each layer's outputs.",
        _inspected_survey,
        layers.ActivationsFigure,
        layers.PANELS,
    ),
    _view(
        "gradients",
        "Histograms of each layer's gradients.",
        partial(_inspected_survey, gradients=True),
        layers.GradientsFigure,
        layers.PANELS,
    ),
    _view(
        "depth",
        "The spread of signal and gradient against depth, on a log axis.",
        _survey,
        depth.DepthFigure,
        depth.PANELS,
    ),
)
