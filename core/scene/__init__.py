"""The scene: the one immutable value that holds all of Ravine's state."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Annotated, Any, Self

from ravine.core.activations import Activations
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.landscape.notes import MAX_NOTES, moved_with_runs
from ravine.core.landscape.settings import Landscape
from ravine.core.maps.settings import Maps
from ravine.core.network.data import Data
from ravine.core.network.search_settings import Search
from ravine.core.network.training_settings import Training
from ravine.core.network.tuning_record import TuningRecord
from ravine.core.scene.notes import PlotNote, with_view
from ravine.core.scene.questions import Lesson
from ravine.core.settings.parameters import Choice, Text, fold
from ravine.core.settings.section import Section, Table, Tables

__all__ = ["TABS", "TAB_OF", "VIEW", "AxisLabels", "Lesson", "Scene"]

# Each tab's views, starting with the one that it shows first.
TABS = {
    "landscape": ("paths", "grid", "3d", "loss", "basins", "stability"),
    "activations": ("activations", "gradients", "depth"),
    "data": ("data",),
    "training": ("training", "network-landscape", "sensitivity"),
    "search": ("search",),
}
TAB_OF = {view: tab for tab, views in TABS.items() for view in views}
VIEW = Choice("Shown on opening, and exported by default.", TAB_OF)


@dataclass(frozen=True)
class AxisLabels(Section):
    """The user's own labels for the axes of one plot. An empty label keeps the usual one."""

    view: Annotated[str, Choice("The view that has the plot.", TAB_OF)] = "paths"
    panel: Annotated[str, Text("The plot's name, in a view that has several panels.", 100)] = ""
    x: Annotated[str, Text("The label of the horizontal axis.", 100)] = ""
    y: Annotated[str, Text("The label of the vertical axis.", 100)] = ""


@dataclass(frozen=True, repr=False)
class Scene(Section):
    view: Annotated[str, VIEW] = "paths"
    title: Annotated[str, Text("The title above exported figures.")] = ""
    lesson: Annotated[Lesson, Table("", Lesson)] = field(default_factory=Lesson)
    landscape: Annotated[Landscape, Table("", Landscape)] = field(default_factory=Landscape)
    maps: Annotated[Maps, Table("", Maps)] = field(default_factory=Maps)
    activations: Annotated[Activations, Table("", Activations)] = field(default_factory=Activations)
    data: Annotated[Data, Table("", Data)] = field(default_factory=Data)
    training: Annotated[Training, Table("", Training)] = field(default_factory=Training)
    search: Annotated[Search, Table("", Search)] = field(default_factory=Search)
    font: Annotated[str, Text("The font family of figures. Empty means Inter.", 100)] = ""
    labels: Annotated[tuple[AxisLabels, ...], Tables("", AxisLabels, 64)] = ()
    notes: Annotated[tuple[PlotNote, ...], Tables("Text with arrows.", PlotNote, MAX_NOTES)] = ()

    def __repr__(self) -> str:
        """The view, the title, and the names of the other keys that differ from the default."""
        usual = Scene().values()
        changed = {key: "…" for key, value in self.values().items() if value != usual[key]}
        texts = {key: repr(getattr(self, key)) for key in ("view", "title") if getattr(self, key)}
        return f"Scene({', '.join(map('='.join, (texts | changed | texts).items()))})"

    @classmethod
    def read(cls, table: Mapping[str, Any]) -> Self:
        """A table that sets the steps of training sets those of a trial too, unless it has both."""
        if "notes" in table:
            table = {**table, "notes": with_view(table["notes"], table.get("view", "training"))}
        scene = super().read(table)
        if _sets_steps(table.get("training", {})) and not _sets_steps(table.get("search", {})):
            return replace(scene, search=replace(scene.search, steps=None))
        return scene

    def edit(self, /, **changes: Any) -> Self:
        """Notes and questions stay with their runs and rows."""
        edited = super().edit(**changes)
        if "notes" in changes:
            edited._check_notes()
        elif self.notes:
            notes = moved_with_runs(self.notes, self.training.runs, edited.training.runs)
            notes = moved_with_runs(notes, self.activations.rows, edited.activations.rows, "row")
            edited = replace(edited, notes=notes)
        if "lesson" not in changes and (lesson := self._lesson_for(edited)) is not self.lesson:
            edited = replace(edited, lesson=lesson)
        return edited

    def _lesson_for(self, edited: Self) -> Lesson:
        questions = self.lesson.questions
        for key in ("landscape.runs", "training.runs", "activations.rows"):
            old, new = map(attrgetter(key), (self, edited))
            if old is not new:
                questions = tuple(question.moved_with(key, old, new) for question in questions)
        is_same = questions == self.lesson.questions
        return self.lesson if is_same else replace(self.lesson, questions=questions)

    def write(self) -> dict[str, Any]:
        """Empty lists are left out, or else [[notes]] could not be added to the file."""
        return {key: value for key, value in super().write().items() if value != []}

    def _check_notes(self) -> None:
        counts = {"run": len(self.training.runs), "row": len(self.activations.rows)}
        for number, note in enumerate(self.notes, 1):
            for key, count in counts.items():
                if (getattr(note, key) or 0) > count:
                    problem = tr("must be at most {count} in this scene", count=count)
                    raise BadInput(problem, f"notes.{number}.{key}")

    @property
    def used_tables(self) -> tuple[str, ...]:
        """The tables of settings that the view depends on."""
        tab = TAB_OF[self.view]
        if tab == "landscape":
            return (tab, "maps") if self.view in ("basins", "stability") else (tab,)
        if tab == "activations":
            return (tab, "data") if self.activations.input == "data" else (tab,)
        return tuple(dict.fromkeys(("data", "training" if tab == "search" else tab, tab)))

    @property
    def uses_data(self) -> bool:
        return "data" in self.used_tables

    @property
    def uses_own_model(self) -> bool:
        """Whether the view shows a user's torch model, which only this process can run."""
        shown = self.shown()
        return bool(shown.activations.model or shown.training.plane.source)

    def shown(self) -> Self:
        """Return a copy with only the settings that the view uses, and its texts."""
        used = {name: getattr(self, name) for name in self.used_tables}
        if self.uses_data:
            used["data"] = self.data.without_unused()
        labels = tuple(own for own in self.labels if TAB_OF[own.view] == TAB_OF[self.view])
        notes = tuple(note for note in self.notes if TAB_OF[note.view] == TAB_OF[self.view])
        return type(self)(
            self.view, self.title, self.lesson, **used, font=self.font, labels=labels, notes=notes
        )

    def without_answers(self) -> Self:
        """A question's `change` goes too: it can be the answer, as when an lr is asked for."""
        questions = [each.edit(answer=None, why="", change="") for each in self.lesson.questions]
        return self.put(["lesson"], {"questions": questions})

    def with_data(self, data: Data) -> Self:
        """Return the scene with other data, but the same preprocessing and seed."""
        return self.edit(data=data.edit(preprocess=self.data.preprocess, seed=self.data.seed))

    def rebound(self) -> Self:
        """Return the scene with the newest version of each reloaded plug-in's optimizers."""
        landscape, training = self.landscape, self.training
        runs = tuple(run.rebound() for run in training.runs)
        tuned = training.tuned if runs == training.runs else TuningRecord()  # it was for other code
        return self.edit(
            landscape=landscape.edit(runs=[run.rebound() for run in landscape.runs]),
            training=replace(training, runs=runs, tuned=tuned),
        )


def _sets_steps(section: Section | Mapping[str, Any]) -> bool:
    return isinstance(section, Section) or any(fold(str(key)) == "steps" for key in section)
