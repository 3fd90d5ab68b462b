"""The results tables of the maps."""

import numpy as np

from ravine.core.base.endings import Cause, Ending
from ravine.core.base.language import sentences, tr
from ravine.core.base.notation import format_number
from ravine.core.base.summary import Cell, Column, Summary
from ravine.core.landscape.race import Race
from ravine.core.maps.basins import DIVERGED, UNFINISHED, BasinMap
from ravine.core.maps.stability import StabilityMap

MAX_MINIMA = 12  # the others share a row


def basins_summary(race: Race, found: BasinMap | None) -> Summary:
    """The fraction of the starts that ends at each minimum."""
    columns = (
        Column("end", tr("ends at")),
        Column("share", tr("fraction of the starts"), percent=True),
        Column("median_steps", tr("median steps")),
    )
    if not (found and race.chosen):
        return Summary(columns, (), race.conditions)
    arrivals, shares = found.arrivals, found.arrivals.shares()
    reached = sorted((index for index in shares if index >= 0), key=lambda index: -shares[index])
    cells: list[tuple[Cell, ...]] = [
        (
            "({}, {})".format(*(format_number(round(x, 6), 3) for x in arrivals.minima[index])),
            shares[index],
            round(float(np.median(arrivals.steps[arrivals.basin == index]))),
        )
        for index in reached[:MAX_MINIMA]
    ]
    if others := reached[MAX_MINIMA:]:
        cells.append((tr("other minima"), sum(shares[index] for index in others), None))
    for index, cause in ((UNFINISHED, Cause.UNFINISHED), (DIVERGED, Cause.DIVERGED)):
        cells.append((Ending(cause).brief, shares.get(index, 0.0), None))
    caption = tr(
        "Where {run} ({settings}) ends, from {count:,} starts.",
        run=race.chosen.label,
        settings=race.chosen.settings,
        count=found.loss.size,
    )
    return Summary(columns, tuple(cells), sentences(race.conditions, caption))


def stability_summary(race: Race, found: StabilityMap | None) -> Summary:
    """The best setting on the map, and how much of the map diverges."""
    axes = found.axes if found else {}
    columns = (
        Column("run", tr("run")),
        *(Column(key, key) for key in axes),
        Column("final_loss", tr("final loss")),
        Column("diverged", tr("diverged settings"), percent=True),
    )
    if not (found and race.chosen):
        return Summary(columns, (), race.conditions)
    losses = np.where(np.isfinite(found.loss), found.loss, np.inf)
    place = np.unravel_index(losses.argmin(), losses.shape)
    best = [*(values[at] for values, at in zip(axes.values(), place, strict=True)), losses[place]]
    numbers = [float(value) if np.isfinite(best[-1]) else None for value in best]
    row = race.chosen.label, *numbers, float(np.isinf(found.loss).mean())
    caption = tr(
        "The setting with the lowest final loss, out of {count:,} on a grid.", count=losses.size
    )
    return Summary(columns, (row,), sentences(race.conditions, caption))
