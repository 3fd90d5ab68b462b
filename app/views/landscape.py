"""The views of the Landscape tab. Each loads its figure, and its map, when it is first used."""

import importlib
from dataclasses import fields, replace
from operator import attrgetter
from typing import Any

from ravine.app.drawing.figure import MakeFigure
from ravine.app.views import View
from ravine.core.accelerate.tracing import TRACED
from ravine.core.base.cost import Cost
from ravine.core.base.progress import Report
from ravine.core.landscape.race import Race, race, race_cost
from ravine.core.landscape.settings import Landscape
from ravine.core.scene import Scene
from ravine.core.settings.camera import CAMERA


def _figure(module: str, name: str) -> MakeFigure:
    def make(*arguments: Any) -> Any:
        figures = importlib.import_module(f"ravine.app.figures.landscape.{module}")
        return getattr(figures, name)(*arguments)

    return make


LOSS, RULE = _figure("loss", "LossFigure"), _figure("step_panel", "StepFigure")

# A race depends on all but the camera, so an orbit computes nothing.
_race_settings = attrgetter(*(each.name for each in fields(Landscape) if each.name not in CAMERA))


def _with_camera(result: Race, scene: Scene) -> Race:
    camera = {key: getattr(scene.landscape, key) for key in CAMERA}
    if all(getattr(result.landscape, key) == value for key, value in camera.items()):
        return result
    return replace(result, landscape=replace(result.landscape, **camera))


def _race_view(name: str, title: str, help: str, figure: MakeFigure) -> View:
    return View(
        name,
        title,
        help,
        inputs=lambda scene: (_race_settings(scene.landscape),),
        compute=lambda scene, report: race(scene.landscape, report, TRACED),
        figure=figure,
        cost=lambda scene: race_cost(scene.landscape),
        draft=lambda scene, report: race(scene.landscape, report, TRACED, framed=False),
        restyle=_with_camera,
        beside={} if figure is LOSS else {"loss": LOSS, "rule": RULE},
    )


def _map_view(name: str, title: str, help: str, figure: MakeFigure) -> View:
    def compute(scene: Scene, report: Report) -> object:
        from ravine.core.maps.mapping import compute_basins, compute_stability

        work = compute_basins if name == "basins" else compute_stability
        return work(scene.landscape, scene.maps, report)

    def cost(scene: Scene) -> Cost:
        from ravine.core.maps.mapping import estimate_basins, estimate_stability

        estimate = estimate_basins if name == "basins" else estimate_stability
        return estimate(scene.landscape, scene.maps)

    return View(
        name, title, help, lambda scene: ((scene.landscape, scene.maps),), compute, figure, cost
    )


VIEWS = (
    _race_view(
        "paths", "Paths", "All the runs on one contour plot.", _figure("paths", "PathsFigure")
    ),
    _race_view("grid", "Grid", "A plot for each run.", _figure("grid", "GridFigure")),
    _race_view(
        "3d",
        "3D",
        "Drag to orbit the surface, and scroll to zoom.",
        _figure("surface_3d", "Surface3DFigure"),
    ),
    _race_view("loss", "Loss", "Each run's loss against the step.", LOSS),
    _map_view(
        "basins",
        "Basins",
        "Which minimum the chosen run reaches from every start.",
        _figure("basins", "BasinsFigure"),
    ),
    _map_view(
        "stability",
        "Stability",
        "The chosen run's final loss for every lr and momentum.",
        _figure("stability", "StabilityFigure"),
    ),
)
