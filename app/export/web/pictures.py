"""The viewer of a scene that cannot be computed in a browser: its figure, drawn beforehand."""

import io
import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ravine.app.drawing.theme import THEMES
from ravine.app.export.animation import Animation
from ravine.app.export.options import PRESETS, Options
from ravine.app.export.web.texts import picture_texts, pictures_note
from ravine.app.export.web.tiles import Tiles
from ravine.app.export.web.variants import Offer, Variant
from ravine.app.export.web.viewer import Viewer
from ravine.app.views import find_view
from ravine.core.base.files import csv_lines
from ravine.core.base.language import in_english, tr
from ravine.core.base.progress import Report, subtask
from ravine.core.scene import Scene

# In pixels, with two to a unit of the figure. The page shows the one that fits the screen better.
LAYOUTS = {"wide": (1600, 1024), "narrow": (768, 896)}
SCALE = 2
MAX_FRAMES, MAX_BRIEF_FRAMES = 24, 8  # of a playback, after the one of its start
MAX_CSV, MAX_BRIEF_CSV = 12_000_000, 100_000  # characters, for all the variants of a scene


def pictures_viewer(
    offer: Offer, options: Options, results: Sequence[object], report: Report, *, brief: bool
) -> Viewer:
    """`results` holds those of the first variants. The others are computed."""
    albums = {(theme, name): Tiles(*size) for theme in THEMES for name, size in LAYOUTS.items()}
    states, room, first = [], MAX_BRIEF_CSV if brief else MAX_CSV, 0
    known: dict[object, object] = {}
    for index, variant in enumerate(offer.variants):
        scene, part = variant.scene, subtask(report, index, len(offer.variants))
        view = find_view(scene.view)
        inputs = scene.view, view.inputs(scene)
        result = results[index] if index < len(results) else known.get(inputs)
        if result is None:
            result = view.compute(scene, subtask(part, 0, 2))
            known = {inputs: result}  # a sweep of the camera needs only one
        result = view.restyle(result, scene)
        # Only the scene itself plays. Controls and questions lead to the end of a playback.
        most = 0 if index or options.sweep else MAX_BRIEF_FRAMES if brief else MAX_FRAMES
        same_view = scene.view == offer.variants[0].scene.view
        own = options if same_view else options.edit(panels="")
        steady = bool(offer.controls) and variant.question is None
        counts = _draw(albums, scene, own, result, most, steady, subtask(part, 1, 2))
        table = _csv(scene, result, room)
        room -= len(table or "")
        states.append(_state(variant, result) | {"first": first, "counts": counts, "csv": table})
        first += len(counts)
    data = {
        "heading": offer.heading,
        "controls": [asdict(control) for control in offer.controls],
        "states": states,
        "albums": {" ".join(key): _packed(album, report) for key, album in albums.items()},
        "texts": picture_texts(),
    }
    labels = [control.label for control in offer.controls if len(control.options) > 1]
    note = pictures_note(labels, plays=first > len(states))
    return Viewer("pictures", data, ("album.js", "pictures.js"), note)


def _packed(album: Tiles, report: Report) -> dict[str, Any]:
    report(1.0)
    return album.data()


def _draw(
    albums: dict[tuple[str, str], Tiles],
    scene: Scene,
    options: Options,
    result: object,
    most: int,
    steady: bool,
    report: Report,
) -> list[str]:
    """Add a variant's frames to each album. Returns what the counter says at each of them."""
    counts: list[str] = []
    for index, ((theme, layout), album) in enumerate(albums.items()):
        look = options.edit(theme=theme, sweep="", **_sized(LAYOUTS[layout], options.text))
        if layout == "wide" and not options.panels and _is_about_weights(scene):
            look = look.edit(panels=",".join(find_view(scene.view).panels))
        animation = Animation(scene, look, result, swept=steady)
        figure, _ = animation.at(1.0)
        length, counts = figure.length, []
        frames = min(most, length)
        for frame in range(frames + 1):
            report((index + frame / (frames + 1)) / len(albums))
            position = round(length * frame / frames) if frames else length
            album.add(animation.image(position / length if length else 1.0))
            now, last = figure.count(position), figure.count(length)
            counts.append(tr("{unit} {now} / {last}", unit=tr(figure.unit), now=now, last=last))
    return counts


def _is_about_weights(scene: Scene) -> bool:
    """Such a scene needs the window's histograms of the layers, which a slide leaves out."""
    return scene.view == "training" and scene.training.plot == "weight-norm"


def _sized(pixels: tuple[int, int], text: float) -> dict[str, object]:
    usual = math.sqrt(math.prod(pixels) / PRESETS["slide"].area)
    return {"preset": "slide", "size": pixels, "text": min(max(text * SCALE / usual, 0.5), 2)}


def _state(variant: Variant, result: Any) -> dict[str, object]:
    """A variant's settings, and its results in words for those who cannot see the figure."""
    scene, view = variant.scene, find_view(variant.scene.view)
    summary = result.summary()
    return {
        "values": variant.values,
        "question": variant.question,
        "description": " ".join(filter(None, (scene.title, tr(view.help)))),
        "table": [[column.heading for column in summary.columns], *summary.texts()],
        "caption": summary.caption,
    }


def _csv(scene: Scene, result: Any, room: int) -> str | None:
    """None if it is too long, or if it lists the rows of a user's data."""
    if scene.view == "data" and (scene.data.files() or _shortest_data_csv(scene) > room):
        return None
    stream = io.StringIO()
    with in_english():
        for line in csv_lines(result.rows()):
            stream.write(line)
            if stream.tell() > room:
                return None
    return stream.getvalue()


def _shortest_data_csv(scene: Scene) -> int:
    """Images have millions of cells, which take seconds to write."""
    from ravine.core.network.dataset import prepare

    ready = prepare(scene.data)
    return (ready.train_x.size + ready.test_x.size) * len("0.0,")
