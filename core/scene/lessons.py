"""The lessons that come with Ravine, each a scene file, and other folders of scenes."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

from ravine import resources
from ravine.core.base.language import tr_as
from ravine.core.base.notation import format_number
from ravine.core.landscape.settings import Landscape
from ravine.core.network.training_settings import TrainingRun
from ravine.core.scene import Scene
from ravine.core.scene.questions import lesson_context

NOTE = "lesson-note"  # their context in a catalog
SETTING_IN_LABEL = re.compile(r"\b(lr|std|L1|L2|dropout|max-norm) \d+([.,]\d+)?([eE][-−+]?\d+)?")


def lessons() -> dict[str, Path]:
    """The lessons by name, in teaching order. Each one's folder is its group."""
    files = sorted((resources.FOLDER / "lessons").glob("*/*.toml"))
    return {file.stem.partition("-")[2]: file for file in files}


def lesson_heading(file: Path) -> str:
    return str(tomllib.loads(file.read_text("utf-8"))["lesson"]["heading"])


def shown_heading(file: Path) -> str:
    """A built-in lesson's heading in the user's language."""
    heading = lesson_heading(file)
    return tr_as(lesson_context(heading), heading)


def lesson_group(file: Path) -> str:
    return file.parent.name.partition("-")[2].title()


def shown_note(text: str) -> str:
    """A note in the user's language, if it is one of a built-in lesson."""
    return tr_as(NOTE, text)


def scenes_in(folder: Path) -> list[Path]:
    """A folder's scene files, in the order of their names, with 2 before 10."""
    return sorted(
        # On a memory stick, macOS puts a hidden ._NAME beside each file.
        (file for file in folder.glob("[!.]*") if file.suffix.lower() == ".toml"),
        key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(9), file.name.lower()),
    )


def course_of(source: Path | None) -> list[Path]:
    """The scenes that Back and Next go through: those in the source's folder, or the lessons."""
    ours = list(lessons().values())
    return ours if source is None or source in ours else scenes_in(source.parent) or ours


def without_outdated_text(scene: Scene, lesson: Scene) -> Scene:
    """Remove a lesson's notes from the runs whose paths have been changed, and update labels.

    "SGD zigzags" is no longer true once the student has lowered its lr, and nor is "lr 0.2".
    """
    runs = tuple(map(_with_current_label, scene.training.runs))
    if any(new is not old for new, old in zip(runs, scene.training.runs, strict=True)):
        scene = replace(scene, training=replace(scene.training, runs=runs))
    before, now = lesson.landscape, scene.landscape
    paths = {note.text: _path_settings(before, note.run) for note in before.notes if note.run}
    notes = tuple(
        note
        for note in now.notes
        if not note.run or paths.get(note.text) in (None, _path_settings(now, note.run))
    )
    return scene if notes == now.notes else replace(scene, landscape=replace(now, notes=notes))


def _with_current_label(run: TrainingRun) -> TrainingRun:
    def current(match: re.Match[str]) -> str:
        value = run.values().get(match[1].lower().replace("-", "_"))
        return match[0] if value is None else f"{match[1]} {format_number(value)}"

    label = SETTING_IN_LABEL.sub(current, run.label)
    return run if label == run.label else run.edit(label=label)


def _path_settings(landscape: Landscape, number: int) -> tuple[object, ...]:
    run = landscape.runs[number - 1]
    shared = landscape.surface, landscape.start, landscape.noise, landscape.seed
    return *shared, run.optimizer, run.schedule, run.warmup, run.clip
