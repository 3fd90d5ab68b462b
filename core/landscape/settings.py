"""The landscape section of a scene."""

import json
import math
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Annotated, Any, Self

from ravine.core.base.errors import BadInput, under
from ravine.core.base.language import tr
from ravine.core.base.names import free_name
from ravine.core.base.notation import round_to_digits
from ravine.core.landscape.built_in_surfaces import Ravine
from ravine.core.landscape.descent import COORDINATE, Start
from ravine.core.landscape.given_paths import GivenPath, check_count
from ravine.core.landscape.notes import MAX_NOTES, Note, moved_with_runs
from ravine.core.landscape.problem import Noise, Problem, Steps
from ravine.core.landscape.rates import suggest_rate
from ravine.core.landscape.surface_base import Bounds, Surface
from ravine.core.landscape.surfaces import SURFACES, surface
from ravine.core.optimizers.runs import MAX_RUNS, Run, RunList, labels, with_colours
from ravine.core.rule import is_vectorized
from ravine.core.settings.camera import CAMERA, Azimuth, Elevation, Zoom
from ravine.core.settings.catalog import Chosen, Part
from ravine.core.settings.parameters import Choice, Flag, Number, Numbers, Seed, Text, check_fields
from ravine.core.settings.section import Tables

CLASSIC = ("SGD", "Momentum", "AdaGrad", "Adam")
NARROWEST = 1e-9  # of the view's distance from the origin; below it, rounding blurs the picture
MAX_CAPTION = 500  # characters
COLOUR_MAPS = ("ocean", "sand", "forest", "grey")
BOUNDS = Numbers(
    "The part of the surface that is in view, unless the view fits the paths.",
    COORDINATE,
    ("x from", "x to", "y from", "y to"),
    folded=True,
)


def check_bounds(bounds: Bounds, narrowest: float = NARROWEST) -> None:
    for low, high in (bounds[:2], bounds[2:]):
        if not high - low > narrowest * max(abs(low), abs(high), 1e-6):
            problem = tr("must be [x from, x to, y from, y to], each 'to' clearly above its 'from'")
            raise BadInput(problem, "bounds")


class SurfacePart(Part):
    def check(self, value: Any) -> Any:
        return super().check(surface(value) if callable(value) else value)


SURFACE = SurfacePart("The loss, as a function of two weights x and y.", SURFACES)

_problem = lru_cache(MAX_RUNS)(Problem)  # a drag asks for the same few, several times a frame


@dataclass(frozen=True)
class Landscape(RunList):
    surface: Annotated[Chosen[Surface], SURFACE] = field(default=Chosen.of(Ravine()))
    start: Start = Ravine.start
    steps: Steps = 30
    bounds: Annotated[Bounds, BOUNDS] = Ravine.bounds
    fit: Annotated[
        bool,
        Flag(
            "The view frames the paths. The basin map still covers the bounds.",
            label="fit the paths",
            folded=True,
        ),
    ] = True
    noise: Noise = 0.0
    seed: Seed = 0
    gradient_field: Annotated[
        bool, Flag("Draws arrows that point downhill, against the gradient.", folded=True)
    ] = False
    colour_map: Annotated[
        str, Choice("The colours of the surface. Grey suits print.", COLOUR_MAPS, folded=True)
    ] = COLOUR_MAPS[0]
    loss_against: Annotated[
        str,
        Choice(
            "What the loss curves count. A line search evaluates several gradients in each step.",
            ("steps", "evaluations"),
            label="loss against",
            folded=True,
        ),
    ] = "steps"
    inspect: Annotated[bool, Flag("Explains each step of the chosen run, with arrows.")] = False
    azimuth: Azimuth = Ravine.camera["azimuth"]
    elevation: Elevation = Ravine.camera["elevation"]
    zoom: Zoom = 1.0
    chosen: Annotated[
        int, Number("The run that the inspector and the maps show.", 1, MAX_RUNS, whole=True)
    ] = 1
    tuned: Annotated[
        str, Text("How the runs were tuned; any other edit to them clears it.", MAX_CAPTION)
    ] = ""
    tuned_for: Annotated[
        str, Text("A checksum for each run that was tuned, which shows an edit of the file.", 300)
    ] = ""
    runs: Annotated[tuple[Run, ...], Tables("The optimizers that race.", Run, MAX_RUNS)] = tuple(
        Run().edit(optimizer=name, lr=Ravine.rates[name]) for name in CLASSIC
    )
    notes: Annotated[tuple[Note, ...], Tables("Text with arrows.", Note, MAX_NOTES)] = ()
    paths: Annotated[
        tuple[GivenPath, ...], Tables("Paths that were computed elsewhere.", GivenPath, MAX_RUNS)
    ] = ()

    def __post_init__(self) -> None:
        if self.paths:
            self._fit_paths_in()
        super().__post_init__()
        check_bounds(self.bounds)

    @classmethod
    def read(cls, table: Mapping[str, Any]) -> Self:
        """The start, the bounds and the runs that the table leaves out come from its surface."""
        with under("surface"):
            f = SURFACE.check(table.get("surface", Ravine.name))
        defaults = {"start": f.kind.start, "bounds": f.kind.bounds, "fit": "bounds" not in table}
        landscape = cls().edit(**{**defaults, **f.kind.camera, **table, "surface": f})
        if "runs" in table:
            return landscape
        return replace(landscape, runs=tuple(landscape.new_run(name) for name in CLASSIC))

    def write(self) -> dict[str, Any]:
        """Leave out what `read` infers, so that bounds that are typed into the file take effect."""
        table = super().write()
        if not self.fit:
            del table["fit"]
        elif self.bounds == self.surface.kind.bounds:
            del table["fit"], table["bounds"]
        for key in ("notes", "paths"):
            if not table[key]:  # or else [[landscape.notes]] could not be added to the file
                del table[key]
        return table

    def edit(self, /, **changes: Any) -> Self:
        """New bounds turn `fit` off, and notes stay with their runs.

        The caption `tuned` stays only while every visible run is as tuning left it.
        """
        if "bounds" in changes:
            changes.setdefault("fit", False)
        edited = super().edit(**changes)
        if "notes" in changes:
            edited._check_notes()
        elif "runs" in changes and self.notes:
            edited = replace(edited, notes=moved_with_runs(self.notes, self.runs, edited.runs))
        if not edited.tuned:
            return replace(edited, tuned_for="") if edited.tuned_for else edited
        if "tuned" in changes and not changes.get("tuned_for"):
            return replace(edited, tuned_for=" ".join(edited._checksums()))
        # A plug-in that was reloaded has the same name and settings, but is another class.
        same_code = "tuned" in changes or edited._kinds() <= self._kinds()
        if same_code and set(edited._checksums()) <= set(edited.tuned_for.split()):
            return edited
        return replace(edited, tuned="", tuned_for="")

    def path_labels(self) -> list[str]:
        """Each given path's label, numbered where a run or an earlier path has it."""
        taken = labels(self.runs)
        for path in self.paths:
            base = path.label.strip() or "Path"  # not translated
            taken.append(free_name(base, taken))
        return taken[len(self.runs) :]

    def problem(self, run: Run) -> Problem:
        f = self.surface.build()
        return _problem(f, self.steps, run.schedule, run.warmup, run.clip, self.noise, self.seed)

    def new_run(self, optimizer: str) -> Run:
        """A run of this optimizer, with an lr that suits the surface."""
        run = Run().edit(optimizer=optimizer)
        return run.edit(lr=self.suggested_lr(run)) if "lr" in run.values() else run

    def suggested_lr(self, run: Run) -> float:
        f = self.surface.build()
        if f.name in SURFACES:
            return suggest_rate(f, run.optimizer, f.start, f.bounds)
        return suggest_rate(f, run.optimizer, self.start, self.bounds)

    def on_surface(self, name: str) -> Self:
        """The same race on another surface, with a start, a view and rates that suit it.

        Runs of one optimizer keep the ratio of their rates, so they can still be compared.
        """
        kind = SURFACES[name]
        moved = self.edit(surface=name, start=kind.start, steps=kind.steps)
        moved = moved.edit(bounds=kind.bounds, fit=True, zoom=1.0, **kind.camera)
        runs = list(self.runs)
        for index, run in enumerate(self.runs):
            if lr := run.values().get("lr"):
                alike = (r for r in self.runs if r.optimizer.kind is run.optimizer.kind)
                ratio = lr / max(other.values()["lr"] for other in alike)
                runs[index] = run.edit(lr=round_to_digits(ratio * moved.suggested_lr(run), 3))
        return moved.edit(runs=runs)

    @property
    def viewpoint(self) -> dict[str, Any]:
        """All that panning, zooming and orbiting change."""
        return {key: getattr(self, key) for key in ("bounds", "fit", *CAMERA)}

    def turned_to(self, rotation: float) -> dict[str, Any]:
        """The edit that turns a bowl and the start with it, so that only the axes differ."""
        turn = math.radians(rotation - self.values()["rotation"])
        start = complex(*self.start) * complex(math.cos(turn), math.sin(turn))
        return {"rotation": rotation, "start": (round(start.real, 10), round(start.imag, 10))}

    def with_formula(self, text: str) -> Self:
        """The same view of a typed formula. Rates that nobody has set by hand adapt to it."""
        typed = self.edit(surface=text)
        runs = [
            run.edit(lr=typed.suggested_lr(run))
            if is_vectorized(run.optimizer.kind)
            and "lr" in run.values()
            and run.values()["lr"] in self._suggestions(run)
            else run
            for run in self.runs
        ]
        return typed.edit(runs=runs)

    def _fit_paths_in(self) -> None:
        """Runs and given paths share the palette, and so its limit."""
        check_fields(self)
        if len(self.runs) + len(self.paths) > MAX_RUNS:
            problem = tr("A race can have at most {most} runs and paths in all.", most=MAX_RUNS)
            raise BadInput(problem, "paths")
        check_count(sum(len(path.points) for path in self.paths), "paths")
        coloured, count = with_colours((*self.runs, *self.paths)), len(self.runs)
        object.__setattr__(self, "runs", coloured[:count])
        object.__setattr__(self, "paths", coloured[count:])

    def _check_notes(self) -> None:
        for number, note in enumerate(self.notes, 1):
            if note.run and note.run > len(self.runs):
                problem = tr(
                    "there is no run {run}; the scene has {count}",
                    run=note.run,
                    count=len(self.runs),
                )
                raise BadInput(problem, f"notes.{number}.run")

    def _suggestions(self, run: Run) -> Iterator[float]:
        f = self.surface.build()
        yield suggest_rate(f, run.optimizer, f.start, f.bounds)
        yield self.suggested_lr(run)

    def _kinds(self) -> set[type]:
        return {run.optimizer.kind for run in self.runs}

    def _checksums(self) -> list[str]:
        """For each visible run, a checksum of all that its path depends on."""
        f = self.surface
        shared = f.name, f.settings, self.start, self.steps, self.noise, self.seed
        described = (
            (shared, run.optimizer.name, run.optimizer.settings, run.schedule, run.warmup, run.clip)
            for run in self.runs
            if run.visible
        )
        return [f"{zlib.crc32(json.dumps(each, default=str).encode()):08x}" for each in described]
