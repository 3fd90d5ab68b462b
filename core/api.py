"""The public functions that accept things in any form: a name, a file, a dict or a plug-in.

They convert their arguments and call the layers below. `ravine.core` offers all of `__all__`.
"""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

from ravine.core.accelerate.tracing import TRACED
from ravine.core.activations import Activations, Row
from ravine.core.activations.user_models import MODELS
from ravine.core.base.display import with_scene
from ravine.core.base.errors import BadInput, quoted, under, unknown
from ravine.core.base.language import in_english, tr, translatable
from ravine.core.base.names import free_name
from ravine.core.base.progress import Report, silent
from ravine.core.landscape.descent import START, follow
from ravine.core.landscape.path import Path
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.settings import BOUNDS, check_bounds
from ravine.core.landscape.surface_base import Bounds, Point
from ravine.core.landscape.surfaces import SurfaceSource, surface
from ravine.core.maps.basins import BasinMap, map_basins
from ravine.core.maps.stability import StabilityMap, map_stability
from ravine.core.maps.tuning import tune_runs
from ravine.core.network.comparison import compare
from ravine.core.network.data import Data
from ravine.core.network.dataset import prepare
from ravine.core.network.loss_plane.given import GIVEN_RUNS
from ravine.core.network.loss_plane.runs import LossPlanes, loss_planes, planes_of_given
from ravine.core.network.plane_settings import PlaneSettings
from ravine.core.network.search import Notebook, run_search
from ravine.core.network.search.result import SearchResult
from ravine.core.network.training import train
from ravine.core.network.training_settings import Training
from ravine.core.network.tuning import try_rates, with_best_rates
from ravine.core.plugins.loading import load_plugin
from ravine.core.plugins.objects import as_optimizer
from ravine.core.plugins.torch_adapter import from_torch
from ravine.core.scene import TAB_OF, Scene
from ravine.core.scene.file import SceneSource, load_scene
from ravine.core.scene.origins import scene_of_basins, scene_of_path, scene_of_stability
from ravine.core.scene.results import Source, as_scene, result_of, trained_result
from ravine.core.settings.catalog import Chosen
from ravine.core.settings.parameters import Number, Text
from ravine.core.survey import Survey, survey, survey_of_model

__all__ = [
    "Activations",
    "Data",
    "Notebook",
    "Scene",
    "Training",
    "basin_map",
    "compare",
    "descend",
    "from_torch",
    "load_plugin",
    "load_scene",
    "loss_plane",
    "loss_planes",
    "prepare",
    "probe",
    "search",
    "stability_map",
    "survey",
    "table",
    "train",
    "tune",
]

TEXT = Text("", 500)
SIZE = Number("", 2, whole=True)
CONDITIONS = ("schedule", "warmup", "clip", "noise", "seed")


def descend(
    f: SurfaceSource, optimizer: object, start: Point, steps: int, **conditions: Any
) -> Path:
    """Return the path of `steps` updates from `start`. The optimizer is not changed.

    `conditions` are schedule, warmup, clip, noise and seed, as in a scene file.
    """
    problem = _problem(f, steps, conditions)
    rule, start = as_optimizer(optimizer), _as_start(start)
    path = follow(problem, rule, start, route=TRACED)
    return with_scene(path, partial(scene_of_path, problem, Chosen.of(rule), start))


def basin_map(
    f: SurfaceSource,
    optimizer: object,
    size: int = 256,
    steps: int = 300,
    bounds: Bounds | None = None,
    **conditions: Any,
) -> BasinMap:
    """Run from size × size starts that cover the bounds, which are by default those of `f`.

    `conditions` are schedule, warmup, clip, noise and seed, as in a scene file.
    """
    problem, rule = _problem(f, steps, conditions), as_optimizer(optimizer)
    with under("size"):
        size = SIZE.check(size)
    with under("bounds"):
        area: Bounds = BOUNDS.check(problem.surface.bounds if bounds is None else bounds)
    check_bounds(area, narrowest=0)  # a program may look closer than a picture can
    found = map_basins(problem, rule, area, (size, size), judged=False)
    return with_scene(found, partial(scene_of_basins, problem, Chosen.of(rule), area, size))


def stability_map(
    f: SurfaceSource, optimizer: object, start: Point, steps: int, **axes: Any
) -> StabilityMap:
    """Find the final loss for each combination of the listed settings: `lr=[...], momentum=[...]`.

    The other keywords may be schedule, warmup, clip, noise and seed, as in a scene file.
    """
    problem = _problem(f, steps, {key: axes.pop(key) for key in CONDITIONS if key in axes})
    rule, start = as_optimizer(optimizer), _as_start(start)
    found = map_stability(problem, rule, start, axes)
    return with_scene(
        found, partial(scene_of_stability, problem, Chosen.of(rule), start, found.axes)
    )


def tune(
    scene: SceneSource,
    report: Report = silent,
    *,
    view: str | None = None,
    executor: Executor | None = None,
) -> Scene:
    """Return the scene with each visible run at its best settings, and a record of the budget.

    It tunes what `view` shows, by default the scene's own: the race, or the training runs. Networks
    train on all the cores or on `executor`. `scene` may also be a scene file, a lesson's name, or a
    dict with a file's keys. The present values of the tuned settings do not affect the result.
    """
    scene = as_scene(scene, view)
    if TAB_OF[scene.view] == "training":
        tried = try_rates(scene.data, scene.training, report, executor=executor)
        return scene.edit(training=with_best_rates(tried))
    if TAB_OF[scene.view] != "landscape":
        problem = tr(
            "tune sets the rates of a race or of training runs, but this scene shows the '{view}' "
            "view. Set view to 'paths' or to 'training'.",
            view=scene.view,
        )
        raise BadInput(problem)
    return scene.edit(landscape=tune_runs(scene.landscape, scene.maps, report))


def search(
    scene: SceneSource = None,
    executor: Executor | None = None,
    report: Report = silent,
    *,
    notebook: Notebook | None = None,
) -> SearchResult:
    """Train and score every trial of a scene's search, on all the cores or on `executor`.

    `scene` may also be a scene file, a lesson's name, or a dict with a file's keys. `report` gets
    the result so far. Trials that `notebook` holds are not trained again, and new ones are added.
    """
    scene = load_scene(scene)
    result = run_search(scene.data, scene.training, scene.search, executor, report, notebook)
    return with_scene(result, partial(scene.edit, view="search"))


def probe(
    model: Any,
    inputs: Any,
    layers: Sequence[str] | None = None,
    initializers: Sequence[Any] = ("as-is",),
    *,
    seed: int = 0,
    report: Report = silent,
) -> Survey:
    """Measure the layers of a torch.nn.Module in a forward and a backward pass, and judge them.

    `inputs` is a tensor, a tuple of arguments or a dict of keywords. `layers` names the modules to
    show. There is a row for each of `initializers`: a name, or a dict with a row's keys. The model
    is left exactly as it was.
    """
    _check_torch(model)
    from ravine.core.plugins.torch_model.probing import Prober

    with under("layers"):
        names = [TEXT.check(name) for name in _as_list(layers or ())]
    with under("initializers"):
        rows = [
            Row.read(given if isinstance(given, Mapping) else {"initializer": given})
            for given in _as_list(initializers)
        ]
        if not rows:
            raise BadInput(tr("must name at least one, such as 'as-is'"))
    name = free_name(type(model).__name__, MODELS)
    prober = MODELS[name] = Prober(type(model).__name__, lambda: (model, inputs), names)
    section = Activations(model=name, seed=seed, rows=tuple(rows))
    return survey_of_model(prober, section, Data(), report)


def loss_plane(
    model: Any,
    loss: Callable[[Any], Any],
    checkpoints: Iterable[Any],
    *,
    directions: str = "path",
    size: int | None = None,
    report: Report = silent,
) -> LossPlanes:
    """Measure `loss(model)` on a plane through the last checkpoint of a torch.nn.Module.

    `checkpoints` are state_dicts or their files, in order. The grid has size × size points, and
    `report` gets the result on coarser grids first. The model is left exactly as it was.
    """
    _check_torch(model)
    from ravine.core.plugins.torch_model.checkpoints import CheckpointRun

    name, given = free_name(type(model).__name__, GIVEN_RUNS), _as_list(checkpoints)
    plane = PlaneSettings(directions, source=name)
    run = GIVEN_RUNS[name] = CheckpointRun(model, loss, given, size)
    runs = [{"label": type(model).__name__}]
    training = Training().edit(plane=plane, runs=runs, chosen=1, steps=len(given) - 1)
    return planes_of_given(run, Data(), training, report)


def table(
    source: Source = None, *, view: str | None = None, results: bool = False
) -> dict[str, list[Any]]:
    """Return the CSV of a scene's view as a dict of columns. An empty cell is NaN.

    `source` may also be the result of `probe` or `loss_plane`, a scene file, a lesson's name, or a
    dict with a file's keys. `results` asks for the short table of results in place of all the
    numbers.
    """
    scene = as_scene(source, view)
    result = trained_result(source, scene) or result_of(scene)
    with in_english():
        headings, *rows = map(tuple, (result.summary() if results else result).rows())
    cells = [[math.nan if cell == "" or cell is None else cell for cell in row] for row in rows]
    return {str(name): [row[index] for row in cells] for index, name in enumerate(headings)}


def _check_torch(model: object) -> None:
    if "torch" not in sys.modules:  # then this cannot be a module, and torch may not be installed
        raise BadInput(tr("the model must be a torch.nn.Module, not {model}", model=quoted(model)))


def _as_list(given: Any) -> list[Any]:
    return (
        list(given)
        if isinstance(given, Iterable) and not isinstance(given, str | Mapping)
        else [given]
    )


def _problem(f: SurfaceSource, steps: int, conditions: Mapping[str, Any]) -> Problem:
    for key in conditions:
        if key not in CONDITIONS:
            advice = translatable("Give an optimizer's settings to it, as in SGD(lr=0.1).")
            raise unknown("key", key, CONDITIONS, advice)
    return Problem(surface(f), steps, **conditions)


def _as_start(given: object) -> Point:
    with under("start"):
        start: Point = START.check(given)
    return start
