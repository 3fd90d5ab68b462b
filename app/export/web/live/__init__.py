"""A race that the reader can change. The page computes it with code that is generated here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ravine.app.drawing.line_labels import MAX_LABELS
from ravine.app.drawing.look import Look
from ravine.app.export.options import Options
from ravine.app.export.web.live.runs import cards, number_data, run_list
from ravine.app.export.web.live.surface import shades, surface_data
from ravine.app.export.web.live.tables import Tables
from ravine.app.export.web.live.texts import race_note, race_texts
from ravine.app.export.web.viewer import Viewer
from ravine.app.figures.landscape.loss import DECADES
from ravine.app.figures.landscape.race import DOTTED
from ravine.core.accelerate.javascript import stay_function
from ravine.core.accelerate.tracing import TRACED
from ravine.core.base.endings import DIVERGENCE_LIMIT
from ravine.core.landscape.race import race
from ravine.core.landscape.settings import Landscape
from ravine.core.landscape.tuned_caption import shown_tuning
from ravine.core.scene import Scene
from ravine.core.scene.lessons import shown_note
from ravine.core.settings.section import Section

FILES = tuple(
    f"race/{name}"
    for name in (
        *("numbers.js", "model.js", "csv.js", "painter.js", "contours.js", "labels.js"),
        *("handle.js", "paths.js", "loss.js", "cards.js", "viewer.js", "race.css"),
    )
)
MOST_STEPS = 1000  # that the reader can ask for, unless the scene has more
# A setting of a surface changes its code, so the page gets that code for a few values.
SURFACE_CHOICES = {"rotation": range(-90, 91, 15), "batch_size": (1, 2, 4, 8, 16, 24)}

# The reader can give these any value, or they follow from other settings.
FREE_KEYS = ("start", "runs", "notes", "bounds", "tuned", "tuned_for")
FREE_RUN_KEYS = ("visible", "label")


def live_viewer(scene: Scene, options: Options, asked: Sequence[Scene] = ()) -> Viewer | None:
    """None if the scene's view is not a race, or the page could compute none of its runs.

    Also None unless its controls lead to each of the scenes that the questions have `asked` for.
    """
    landscape = scene.landscape
    if scene.view not in ("paths", "loss") or landscape.inspect:
        return None
    found = race(landscape, route=TRACED)
    runs = run_list(found)
    if all(run.recorded for run in runs):
        return None
    # A recorded run would not follow these settings, so the race would be unfair.
    is_free = not any(run.recorded and run.recorded.run for run in runs)
    longest = max(landscape.steps, MOST_STEPS) if is_free else landscape.steps
    noisy = landscape.noise > 0 or (is_free and longest == MOST_STEPS)
    widest = replace(landscape, steps=longest, noise=float(noisy))
    key, variants = _variants(widest) if all(run.live for run in runs) else ("", [widest])
    settings = {}
    if is_free:
        settings["steps"] = number_data(landscape, "steps", high=longest)
    if key:
        choices = [variant.values()[key] for variant in variants]
        settings[key] = number_data(landscape, key, choices=choices)
    if is_free and noisy:
        settings["noise"] = number_data(landscape, "noise")
    run_cards = cards(runs, found)
    if not all(is_free and _can_reach(scene, goal, settings, run_cards) for goal in asked):
        return None
    tables = Tables()
    data = {
        "view": scene.view,
        "caption": landscape.surface.kind.caption(),
        "tuned": shown_tuning(landscape.tuned),
        "axes": Look().of_scene(scene).axis_labels(*found.axis_names),
        "header": next(found.rows()),
        "start": landscape.start,
        "limit": DIVERGENCE_LIMIT,
        "values": {name: landscape.values()[name] for name in ("steps", "noise", *settings)},
        "byEvaluations": landscape.loss_against == "evaluations",
        "settings": settings,
        "surfaceKey": key,
        "runs": run_cards,
        "surfaces": [surface_data(each, found, runs, key, tables) for each in variants],
        "notes": [note.write() | {"text": shown_note(note.text)} for note in landscape.notes],
        "stay": tables.function(stay_function()),
        "columns": tables.columns,
        "texts": race_texts(),
        "frame": found.bounds,
        "bounds": landscape.bounds,
        "fit": landscape.fit,
        "arrows": landscape.gradient_field,
        "style": {"maxLabels": MAX_LABELS, "decades": DECADES, "dotted": DOTTED},
        "shades": shades(landscape.colour_map),
    }
    note = race_note([run.label for run in runs if run.recorded])
    return Viewer("race", data, FILES, note, tables.code())


def _can_reach(
    scene: Scene, goal: Scene, settings: Mapping[str, Any], run_cards: Sequence[Mapping[str, Any]]
) -> bool:
    """Whether the page has a control for each setting that differs, and that takes its value."""
    old, new = scene.landscape, goal.landscape
    if scene.view != goal.view or len(old.runs) != len(new.runs):
        return False
    sliders = {
        card["number"]: {key: each for key, each in card["settings"].items() if each["notches"]}
        for card in run_cards
    }
    pairs = enumerate(zip(old.runs, new.runs, strict=True), 1)
    return _has_controls(old, new, settings, FREE_KEYS) and all(
        _has_controls(*pair, sliders.get(number, {}), FREE_RUN_KEYS if number in sliders else ())
        for number, pair in pairs
    )


def _has_controls(
    old: Section, new: Section, settings: Mapping[str, Any], free: Sequence[str]
) -> bool:
    before = old.write()
    for key, value in new.write().items():
        if key not in free and value != before.get(key):
            if not (setting := settings.get(key)) or value > setting["high"]:
                return False
            if setting["choices"] and value not in setting["choices"]:
                return False
    return True


def _variants(landscape: Landscape) -> tuple[str, list[Landscape]]:
    """The setting of the surface that the reader can change, and a landscape for each value."""
    for key, value in landscape.surface.settings:
        if key in SURFACE_CHOICES:
            values = sorted({*SURFACE_CHOICES[key], value})
            return key, [landscape.edit(**{key: each}) for each in values]
    return "", [landscape]
