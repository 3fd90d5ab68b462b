"""The frames of an export, from a scene."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from PyQt6.QtCore import QSize, QSizeF
from PyQt6.QtGui import QImage

from ravine.app.drawing.figure import Figure, fit
from ravine.app.drawing.painter import Look
from ravine.app.drawing.raster import Raster
from ravine.app.drawing.theme import THEMES, font_families
from ravine.app.export.options import Options
from ravine.app.export.panels import chosen_panels, figure_of, labelled_panels
from ravine.app.views import find_view
from ravine.core.base.errors import BadInput, quoted, under, unknown
from ravine.core.base.language import tr
from ravine.core.base.progress import Report, silent, subtask
from ravine.core.scene import Scene
from ravine.core.scene.file import stamp
from ravine.core.scene.sweep import Sweep

TURN = 15  # degrees a second
SAMPLED = (1.0, 0.5, 0.15, 0.0)  # the moments from which a GIF takes its colours


@dataclass(frozen=True)
class SweptResults:
    """The results of a sweep's frames, for a process that cannot compute them."""

    by_section: dict[Hashable, object]


def results_of_model(scene: Scene, options: Options, moves: bool, report: Report) -> SweptResults:
    """Compute all that a sweep of a user's model will draw."""
    sweep, view = Sweep.parse(options.sweep, scene), find_view(scene.view)
    moments = [*options.moments(), *SAMPLED] if moves else [1.0]
    if options.moment is not None:
        moments = [options.moment]
    scenes = {x.activations: x for x in (sweep.at(scene, moment) for moment in moments)}
    return SweptResults(
        {
            section: view.compute(each, subtask(report, index, len(scenes)))
            for index, (section, each) in enumerate(scenes.items())
        }
    )


class Animation:
    def __init__(
        self,
        scene: Scene,
        options: Options,
        result: object = None,
        report: Report = silent,
        *,
        moves: bool = False,
        swept: bool = False,
    ) -> None:
        """Computes the view's result, unless one is given.

        `swept` keeps the layout steady, for a scene that is one of several to be compared.
        """
        self.scene = scene
        self.options = options
        self.view = find_view(scene.view)
        self.page = QSizeF(*options.pixels) / options.scale
        self._sweep = Sweep.parse(options.sweep, scene) if options.sweep else None
        check_drawable(scene, options)
        self.report, self._result = report, result
        moves = moves or options.moment is not None
        counts = (moves and not self._sweep) or options.step is not None
        printed = options.style == "print"
        self._look = Look(
            THEMES[options.theme],
            printed,
            counts=counts,
            bare=options.bare,
            swept=swept or bool(self._sweep),
            turns=options.turn or swept or bool(self._sweep),
            panels=chosen_panels(self.view, options.panels),
        ).of_scene(scene)
        self._raster = Raster()
        self._still: Figure[Any] | None = None
        if not self._sweep and not options.turn:
            self._still = self._figure(scene, result)

    def at(self, progress: float) -> tuple[Figure[Any], float]:
        """The figure and its position, part of the way through the animation."""
        progress = progress if self.options.moment is None else self.options.moment
        scene = self._sweep.at(self.scene, progress) if self._sweep else self.scene
        if self.options.turn:
            azimuth = scene.landscape.azimuth + progress * TURN * self.options.seconds
            scene = scene.put(["landscape"], {"azimuth": (azimuth + 180) % 360 - 180})
        figure = self._still or self._figure(scene, self._result_for(scene))
        if self.options.step is not None:
            return figure, figure.position_of(self.options.step)
        # Without rounding, 50 × (29 / 50) would fall just short of step 29.
        return figure, round(figure.length * (1 if self._sweep else progress), 9)

    def image(self, progress: float, pixels: tuple[int, int] | None = None) -> QImage:
        size = QSize(*(pixels or self.options.pixels))
        return self._raster.image(*self.at(progress), size, size.width() / self.page.width())

    def stamp(self, progress: float = 1.0) -> bytes:
        """What a file carries so that it reopens as this figure, or as this numbered frame."""
        options = self.options.edit(moment=progress) if self.options.frames else self.options
        return stamp(self.scene, options.write())

    def _result_for(self, scene: Scene) -> object:
        """The given result, if the sweep changes only how it is drawn."""
        if isinstance(self._result, SweptResults):
            return self._result.by_section[scene.activations]
        return None if self.view.is_stale(self.view.inputs(self.scene), scene) else self._result

    def _figure(self, scene: Scene, result: object) -> Figure[Any]:
        result = self.view.result_for(scene, result, self.report)
        look = replace(self._look, title=scene.title)  # a sweep's title has the value
        return fit(figure_of(self.view, look.panels), result, self.page, look)


def check_drawable(scene: Scene, options: Options, report: Report = silent) -> None:
    """A file must not silently lack the panels, the font or the labels that were asked for."""
    view = find_view(scene.view)
    if options.turn and scene.view != "3d":
        raise BadInput(tr("only the 3d view turns"), "turn")
    look = Look(THEMES[options.theme], panels=chosen_panels(view, options.panels)).of_scene(scene)
    if look.font and look.font not in font_families():
        problem = tr(
            "this computer has no font {font}. Install it, or choose another font",
            font=quoted(look.font),
        )
        raise BadInput(problem, "font")
    with under("labels"):
        for own in look.labels:
            if own.panel not in labelled_panels(view):
                raise unknown("panel", own.panel, list(filter(None, labelled_panels(view))))
