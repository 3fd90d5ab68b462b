"""Exporting a scene's view to a file of any format."""

from contextlib import ExitStack
from pathlib import Path

from ravine.app.export.film import Film
from ravine.app.export.options import Options
from ravine.app.views import find_view
from ravine.core.files import check_target, replacing, write_file, write_table
from ravine.core.progress import Report, silent
from ravine.core.scene import Scene
from ravine.core.scene_file import save_scene


def export(
    scene: Scene, file: Path, options: Options, result: object = None, report: Report = silent
) -> None:
    """Write `file`, or leave it as it was. The view's result is computed unless it is given."""
    suffix = options.check_for(file)
    check_target(file)
    if suffix == ".toml":
        save_scene(scene, file)
        return
    if suffix == ".csv":
        view = find_view(scene.view)
        result = view.compute(scene, report) if result is None else result
        write_table(file, view.rows(view.dress(result, scene)), report)
        return

    film = Film(scene, options, result, report, moves=options.moves(suffix))
    done = 0.0

    def advance(share: float, partial: object = None) -> None:
        nonlocal done
        report(done := share)

    film.report = lambda share, partial=None: report(done)  # work within a frame can be cancelled
    if suffix in (".gif", ".mp4"):
        from ravine.app.export import clips

        with replacing(file) as draft:
            (clips.write_gif if suffix == ".gif" else clips.write_mp4)(film, draft, advance)
        return

    from ravine.app.export import stills

    if options.frames:
        with ExitStack() as drafts:  # none replaces an old frame until all are written
            for index, share in enumerate(options.shares()):
                advance(share)
                draft = drafts.enter_context(replacing(file.with_stem(f"{file.stem}-{index}")))
                draft.write_bytes(stills.png(film, share))
    else:
        content = {".png": stills.png, ".svg": stills.svg, ".pdf": stills.pdf}[suffix](film)
        report(1.0)
        write_file(file, content)
