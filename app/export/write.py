"""Exporting a scene's view to a file of any format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from ravine.app.export.animation import Animation, check_drawable, results_of_model
from ravine.app.export.estimate import ADVICE, clip_cost
from ravine.app.export.frames import earlier_frames, frame_files
from ravine.app.export.options import PAGE, TABLES, Options
from ravine.app.runtime.qt import call_with_qt, runs_here
from ravine.app.views import find_view
from ravine.core.base.files import check_target, replacing_all, write_table
from ravine.core.base.language import in_english, tr
from ravine.core.base.latex import latex_table
from ravine.core.base.progress import Report, silent
from ravine.core.scene import Scene
from ravine.core.scene.file import input_files, save_scene


def export(
    scene: Scene,
    file: Path,
    options: Options,
    result: object = None,
    report: Report = silent,
    following: Sequence[Scene] = (),
    before_replacing: Callable[[], None] = lambda: None,
) -> None:
    """Write `file`, or leave it as it was. The view's result is computed unless it is given.

    In a handout or a web page, the `following` scenes come after `scene`. If `before_replacing`
    raises, the finished figure is dropped.
    """
    suffix, scenes = options.check_for(file), (scene, *following)
    inputs = [read for each in scenes for read in input_files(each)]
    files = frame_files(file, options.frame_count) if options.frames else [file]
    for target in files:
        check_target(target, inputs)
    if suffix == ".toml":
        before_replacing()
        save_scene(scene, file)
        return
    earlier = earlier_frames(file, len(files)) if options.frames else []
    with replacing_all(files, earlier) as drafts:
        if suffix == PAGE:
            from ravine.app.export.web.page import page_html

            page = page_html(scenes, options, result, report)
            drafts[0].write_bytes(page.encode(errors="replace"))
        elif suffix in TABLES:
            _write_numbers(scene, options, result, suffix, drafts[0], report)
        else:
            _write_pictures(scenes, options, result, suffix, drafts, report)
        report(1.0)
        before_replacing()


def _write_pictures(
    scenes: Sequence[Scene],
    options: Options,
    result: object,
    suffix: str,
    drafts: Sequence[Path],
    report: Report,
) -> None:
    scene, view = scenes[0], find_view(scenes[0].view)
    result = _with_own_model(scene, options, result, suffix, report)
    if options.is_handout:
        from ravine.app.export.handout import write_handout

        later = [_with_own_model(each, options, None, suffix, report) for each in scenes[1:]]
        call_with_qt(write_handout, scenes, options, [result, *later], drafts[0], report=report)
        return
    clip_cost(scene, options, suffix).check(tr(ADVICE))
    if result is None and view.slow and not options.sweep and not runs_here():
        # What has been trained is remembered in this process, and not in the one that paints.
        call_with_qt(check_drawable, scene, options, report=report)
        result = view.compute(scene, report)
    call_with_qt(paint, scene, options, result, suffix, drafts, report=report)


def _with_own_model(
    scene: Scene, options: Options, result: object, suffix: str, report: Report
) -> object:
    """The process that paints has no model of the user's, so its results are computed here."""
    if scene.shown().activations.model and options.sweep:
        return results_of_model(scene, options, options.moves(suffix), report)
    if result is None and scene.uses_own_model:
        return find_view(scene.view).compute(scene, report)
    return result


def _write_numbers(
    scene: Scene, options: Options, result: object, suffix: str, draft: Path, report: Report
) -> None:
    found = find_view(scene.view).result_for(scene, result, report)
    if suffix == ".tex":
        draft.write_bytes(latex_table(found.summary(), scene.title).encode())
    else:
        with in_english():
            rows = (found.summary() if options.results else found).rows()
        write_table(draft, _in_english(rows), report)


def _in_english(rows: Iterable[Iterable[object]]) -> Iterator[Iterable[object]]:
    """Programs read a CSV. Its rows may be made only as they are written."""
    remaining = iter(rows)
    while True:
        with in_english():
            block = [list(row) for row in islice(remaining, 256)]
        if not block:
            return
        yield from block


def paint(
    scene: Scene,
    options: Options,
    result: object,
    suffix: str,
    drafts: Sequence[Path],
    report: Report,
) -> None:
    """The part of an export that needs Qt. There is one draft, or one for each numbered frame."""
    animation = Animation(scene, options, result, report, moves=options.moves(suffix))
    done = 0.0

    def advance(progress: float, partial: object = None) -> None:
        nonlocal done
        report(done := progress)

    # The work within one frame can be cancelled, but does not count as progress.
    animation.report = lambda progress, partial=None: report(done)
    if suffix in (".gif", ".mp4"):
        from ravine.app.export import clips

        (clips.write_gif if suffix == ".gif" else clips.write_mp4)(animation, drafts[0], advance)
        return

    from ravine.app.export import stills

    if options.frames:
        for draft, progress in zip(drafts, options.moments(), strict=True):
            advance(progress)
            draft.write_bytes(stills.png(animation, progress))
    else:
        content = {".png": stills.png, ".svg": stills.svg, ".pdf": stills.pdf}[suffix](animation)
        drafts[0].write_bytes(content)
