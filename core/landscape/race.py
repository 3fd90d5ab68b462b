"""The paths of all the runs of a landscape."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from ravine.core.base.cache import Cache
from ravine.core.base.cost import Cost
from ravine.core.base.language import as_sentence, sentences, tr, tr_count
from ravine.core.base.notation import format_number
from ravine.core.base.progress import Report, silent, subtask, waiting
from ravine.core.base.summary import Column, Summary
from ravine.core.landscape.costs import path_cost
from ravine.core.landscape.descent import follow
from ravine.core.landscape.framing import closer_view, frame_paths
from ravine.core.landscape.inspection import Trace, trace
from ravine.core.landscape.path import Path
from ravine.core.landscape.problem import Problem
from ravine.core.landscape.settings import Landscape
from ravine.core.landscape.steps import PLAIN, Route
from ravine.core.landscape.surface_base import Bounds, Point, Surface
from ravine.core.landscape.tuned_caption import shown_tuning
from ravine.core.optimizers.classic import SGD
from ravine.core.optimizers.runs import MAX_RUNS, Run, differences, labels
from ravine.core.settings.colour import RunColour

_paths = Cache[Path](MAX_RUNS + 8)
_traces = Cache[Trace](2)


@dataclass(frozen=True, eq=False)
class RunResult:
    label: str
    settings: str
    colour: RunColour
    path: Path
    run: Run | None = None
    is_given: bool = False  # its points were computed elsewhere

    @property
    def evaluations(self) -> int | None:
        """How many gradients the whole run took, if that is known."""
        return int(self.path.evaluations[-1]) if self.run and len(self.path.points) else None

    @property
    def final_loss(self) -> float | None:
        return None if self.path.ending else float(self.path.losses[-1])


@dataclass(frozen=True, eq=False)
class Race:
    landscape: Landscape  # figures take the start, the steps, the notes and the camera from it
    surface: Surface
    results: tuple[RunResult, ...]  # the visible runs
    caption: str = ""
    trace: Trace | None = None  # of the chosen run, while it is inspected
    axis_names: tuple[str, str] = ("x", "y")
    start_moves: bool = True
    frame: Bounds | None = None  # around the paths, if the view fits them
    label_places: tuple[Point, ...] = ()  # on the page, while a drag holds the labels still
    label_steps: tuple[int, ...] = ()  # while the view moves, each place is relative to this step

    @property
    def length(self) -> int:
        """The steps to play. A given path may have more than the runs."""
        given = (each.path for each in self.results if each.is_given)
        return max([self.landscape.steps, *(len(x.points) - (not x.ending) for x in given)])

    @property
    def bounds(self) -> Bounds:
        """The part of the surface that a plot of the paths shows."""
        return self.frame or self.landscape.bounds

    @property
    def bounds_3d(self) -> Bounds:
        """The part of the surface that the 3D view shows."""
        bounds = self.landscape.bounds
        return closer_view(bounds, self.frame) if self.frame else bounds

    @property
    def chosen(self) -> RunResult | None:
        index, runs = self.landscape.chosen_index, self.landscape.runs
        run = None if index is None else runs[index]
        return next((result for result in self.results if run and result.run == run), None)

    def result_of(self, number: int) -> RunResult | None:
        """The result of the run with this number, counted from 1, unless that run is hidden."""
        run = self.landscape.runs[number - 1]
        return next((result for result in self.results if result.run is run), None)

    def number_of(self, result: RunResult) -> int:
        """Given paths are numbered after the runs."""
        if result.is_given:
            given = [each for each in self.results if each.is_given]
            return len(self.landscape.runs) + given.index(result) + 1
        return next(n for n, run in enumerate(self.landscape.runs, 1) if run is result.run)

    def distinction(self, result: RunResult) -> str:
        """The settings that tell a run without a label from other runs of its optimizer."""
        if (run := result.run) is None or run.label:
            return ""
        runs = (each.run for each in self.results if each.run and each is not result)
        alike = [other for other in runs if other.optimizer.kind is run.optimizer.kind]
        return differences([run, *alike])[0] if alike else ""

    def brief_settings(self) -> list[str]:
        """For each result, the settings in which it differs from another."""
        runs = [each.run for each in self.results if each.run]
        return differences(runs) + [""] * (len(self.results) - len(runs))

    def rows(self) -> Iterator[tuple[object, ...]]:
        yield "run", "step", "x", "y", "loss", "evaluations"
        for result in self.results:
            path = result.path
            counts = path.evaluations.tolist() if result.run else [""] * len(path.points)
            columns = (*path.points.T.tolist(), path.losses.tolist(), counts)
            for step, values in enumerate(zip(*columns, strict=True)):
                yield result.label, step, *values

    def summary(self) -> Summary:
        columns = (
            Column("run", tr("run")),
            Column("settings", tr("settings")),
            Column("evaluations", tr("gradients")),
            Column("final_loss", tr("final loss"), best="lowest"),
            Column("outcome", tr("outcome")),
        )
        cells = tuple(
            (x.label, x.settings, x.evaluations, x.final_loss, str(x.path.verdict))
            for x in self.results
        )
        x, y = map(format_number, self.landscape.start)
        parts = [self.conditions, tr("The runs start at ({x}, {y}).", x=x, y=y)]
        if any(each.is_given for each in self.results):
            parts.append(tr("Paths from elsewhere had their own budgets, and are not ranked."))
        unranked = (row for row, x in enumerate(self.results) if x.path.failure or x.is_given)
        return Summary(columns, cells, sentences(*parts), frozenset(unranked))

    @property
    def conditions(self) -> str:
        """The caption for a table. In print, its dots would look like products."""
        return as_sentence("; ".join(_caption_parts(self.landscape)))


def race_cost(landscape: Landscape) -> Cost:
    """Each visible run, and again where it is continued or inspected."""
    total = Cost()
    for index, run in enumerate(landscape.runs):
        if run.visible:
            repeats = 3 if landscape.inspect and index == landscape.chosen_index else 2
            total += path_cost(landscape.problem(run), run.optimizer.kind) * repeats
    for given in landscape.paths:
        if given.visible:
            total += path_cost(Problem(landscape.surface.build(), len(given.points)), SGD)
    return total


def race(
    landscape: Landscape, report: Report = silent, route: Route = PLAIN, *, framed: bool = True
) -> Race:
    """Follow each visible run. Only paths whose settings have changed are computed again.

    A view that stays still, as it does during a drag, needs no `framed` race.
    """
    f = landscape.surface.build()
    f.check("landscape.surface")
    race_cost(landscape).check(tr("Use fewer steps, fewer runs or a shorter formula."))
    results = []
    for index, (run, label) in enumerate(zip(landscape.runs, labels(landscape.runs), strict=True)):
        if run.visible:
            problem, start = landscape.problem(run), landscape.start
            part = subtask(report, index, len(landscape.runs))
            compute = partial(follow, problem, run.optimizer.build(), start, part, route)
            path = _paths.get((problem, run.optimizer, start), compute)
            if path.ends_higher:  # the legend needs this, and cannot cancel it while drawing
                path.find_convergence(waiting(part, 1))
            results.append(RunResult(label, run.describe(), run.colour or 1, path, run))
    given, caption = list(_given_results(landscape, f, report)), _caption_parts(landscape)
    found = Race(landscape, f, (*results, *given), " · ".join(caption), axis_names=f.variables)
    if landscape.fit and framed:
        paths = ([each.path for each in group] for group in (results, given))
        found = replace(found, frame=frame_paths(landscape, f, *paths))
    if landscape.inspect and (chosen := found.chosen) and chosen.run:
        problem, optimizer = landscape.problem(chosen.run), chosen.run.optimizer.build()
        inspect = partial(trace, problem, optimizer, chosen.path, report, route)
        return replace(found, trace=_traces.get(chosen.path, inspect))
    return found


def _given_results(landscape: Landscape, f: Surface, report: Report) -> Iterator[RunResult]:
    for given, label in zip(landscape.paths, landscape.path_labels(), strict=True):
        if given.visible:
            path = _paths.get((f, given.points), partial(given.on, f))
            if path.ends_higher:
                path.find_convergence(waiting(report, 1))
            steps = tr_count("{count:,} given step", "{count:,} given steps", len(given.points) - 1)
            yield RunResult(label, steps, given.colour or 1, path, is_given=True)


def _caption_parts(landscape: Landscape) -> list[str]:
    surface = landscape.surface
    parts = [surface.kind.caption()]
    parts += [
        f"{tr(key.replace('_', ' '))} {format_number(value)}" for key, value in surface.settings
    ]
    parts.append(tr("{count:,} steps", count=landscape.steps))
    if landscape.noise:
        parts.append(tr("gradient noise {noise}", noise=format_number(landscape.noise)))
    return [*parts, shown_tuning(landscape.tuned)] if landscape.tuned else parts
