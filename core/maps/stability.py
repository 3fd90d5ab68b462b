"""The final loss over a grid of an optimizer's settings."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ravine.core.base.display import ShownAsPicture
from ravine.core.base.errors import BadInput, quoted, under, unknown
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, silent
from ravine.core.elementwise import Array
from ravine.core.landscape.costs import batch_cost
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.surface_base import Point
from ravine.core.maps.batch import final_losses
from ravine.core.optimizers.runs import numeric_settings
from ravine.core.rule import Optimizer
from ravine.core.settings.catalog import Chosen


@dataclass(frozen=True, eq=False)
class StabilityMap(ShownAsPicture):
    axes: dict[str, Array]  # each setting's values
    loss: Array  # one axis for each setting; inf where it diverged, NaN where a plug-in refuses
    walks: int  # how many separate loops over the steps it took


def map_stability(
    problem: Problem,
    optimizer: Optimizer,
    start: Point,
    axes: Mapping[str, ArrayLike],
    report: Report = silent,
) -> StabilityMap:
    if not axes:
        raise BadInput(tr("give the values of at least one setting, as in lr=[0.01, 0.1, 1]"))
    lists = {key: _listed(key, values) for key, values in axes.items()}
    count = math.prod(map(len, lists.values()))
    batch_cost(problem, type(optimizer), count).check(tr("Use fewer values or fewer steps."))
    checked = {key: _checked(Chosen.of(optimizer), key, values) for key, values in lists.items()}
    grids = np.meshgrid(*checked.values(), indexing="ij")
    settings = {key: grid.ravel() for key, grid in zip(checked, grids, strict=True)}
    starts = np.repeat(np.reshape(start, (2, 1)), count, axis=1)
    losses, walks = final_losses(problem, optimizer, starts, settings, report)
    return StabilityMap(checked, losses.reshape(grids[0].shape), walks)


def _listed(key: str, values: ArrayLike) -> Array:
    try:
        return np.atleast_1d(np.asarray(values))
    except ValueError:  # lists of different lengths
        problem = tr("must be one list of numbers, not {value}", value=quoted(values))
        raise BadInput(problem, key) from None


def _checked(optimizer: Chosen[Optimizer], key: str, values: Array) -> Array:
    parameters = numeric_settings(optimizer)
    if key not in parameters:
        raise unknown(tr("setting of {name}", name=optimizer.name), key, parameters)
    with under(key):
        if not values.size:
            raise BadInput(tr("must list at least one value"))
        return np.array([parameters[key].check(value) for value in values.tolist()])
