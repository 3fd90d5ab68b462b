"""Scenes as the text of one web page."""

import zlib
from collections.abc import Sequence
from itertools import count

from ravine.app.export.estimate import clip_cost
from ravine.app.export.options import PAGE, Options
from ravine.app.export.web.document import Chapter, document
from ravine.app.export.web.live import live_viewer
from ravine.app.export.web.pictures import pictures_viewer
from ravine.app.export.web.variants import Offer, offer_of
from ravine.app.export.web.viewer import Viewer
from ravine.app.runtime.qt import call_with_qt
from ravine.app.views import find_view
from ravine.core.base.errors import named
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, between, silent, subtask
from ravine.core.scene import Scene
from ravine.core.scene.file import built_in_file, stamp
from ravine.core.scene.lessons import lesson_group

PICTURES_SECONDS = 3.0  # to draw a scene's pictures; it only makes the progress bar even


def page_html(
    scenes: Sequence[Scene], options: Options, result: object = None, report: Report = silent
) -> str:
    """Several scenes make a course. `result` is that of the first scene, or None."""
    for scene in scenes:
        clip_cost(scene, options, PAGE).check(tr("Export it without the sweep."))
    results = {} if result is None or options.sweep else {0: [result]}
    # The helper process that paints has no model of the user's, so its results are computed here.
    for number, scene in enumerate(scenes):
        if scene.uses_own_model:
            variants = offer_of(scene, options.sweep, brief=len(scenes) > 1).variants
            results[number] = [
                find_view(each.scene.view).compute(each.scene, subtask(report, n, len(variants)))
                for n, each in enumerate(variants)
            ]
    return call_with_qt(_build, scenes, options, results, report=report)


def _build(
    scenes: Sequence[Scene], options: Options, results: dict[int, list[object]], report: Report
) -> str:
    """`results` holds what is known of each scene's variants, by the scene's index."""
    is_course = len(scenes) > 1
    lesson_files = [built_in_file(scene.edit(title="")) for scene in scenes]
    groups = [tr(lesson_group(file)) if file else "" for file in lesson_files]
    # A title that all the scenes share is that of the page.
    title = scenes[0].title if len({scene.title for scene in scenes}) == 1 else ""
    if is_course and title:
        scenes = [scene.edit(title="") for scene in scenes]
    names = [_name(scene) for scene in scenes]
    numbered = [f"{n}. {name}" if is_course else "" for n, name in enumerate(names, 1)]
    offers = []
    # These come first, so that a mistake in the last scene is found before any slow work.
    for scene, name in zip(scenes, numbered, strict=True):
        with named(name):
            offers.append(offer_of(scene, options.sweep, brief=is_course))
    seconds = [PICTURES_SECONDS + find_view(scene.view).cost(scene).seconds for scene in scenes]
    chapters: list[Chapter] = []
    for index, (scene, name, offer) in enumerate(zip(scenes, names, offers, strict=True)):
        part = between(report, *(sum(seconds[:end]) / sum(seconds) for end in (index, index + 1)))
        part(0.0)
        with named(numbered[index]):
            viewer = _live_viewer(scene, options, offer) or pictures_viewer(
                offer, options, results.get(index, ()), part, brief=is_course
            )
        key = _key(scene.lesson.heading or scene.title, [chapter.key for chapter in chapters])
        group, lesson = groups[index] if all(groups) else "", scene.lesson.translated()
        chapters.append(Chapter(key, name, group, lesson, viewer, resets=bool(groups[index])))
    report(1.0)
    # A file can carry one scene, so a course carries none.
    carried = b"" if is_course else stamp(scenes[0], options.write())
    return document(title, chapters, carried, "dark" if options.theme == "dark" else "")


def _live_viewer(scene: Scene, options: Options, offer: Offer) -> Viewer | None:
    asked = [variant.scene for variant in offer.variants[1:]]
    return None if options.sweep else live_viewer(scene, options, asked)


def _name(scene: Scene) -> str:
    return scene.lesson.translated().heading or scene.title or tr(find_view(scene.view).title)


def _key(name: str, taken: list[str]) -> str:
    """It follows the name, so that links stay right when a course gains a scene."""
    keys = (f"{zlib.crc32(name.encode(errors='replace'), salt):08x}" for salt in count())
    return next(key for key in keys if key not in taken)
