"""The Landscape tab."""

import math
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QKeySequence, QShortcut
from PyQt6.QtWidgets import QLayout, QMenu

from ravine.app.controls.canvas import Canvas
from ravine.app.controls.card_list import AddRun, CardList
from ravine.app.controls.form import Form, folded, in_sight, keys
from ravine.app.controls.layout import column, frame, row
from ravine.app.controls.widgets import Fold, Readout, add_action, button
from ravine.app.figures.landscape.loss import LossStrip
from ravine.app.pages.landscape.card import LandscapeCard
from ravine.app.pages.landscape.given_paths import AddPathDialog, PathCard
from ravine.app.pages.landscape.results_panel import ResultsPanel
from ravine.app.pages.landscape.surface_picker import SurfacePicker
from ravine.app.pages.landscape.tune_controls import TuneControls
from ravine.app.pages.landscape.view_controls import FITTED_VIEWS, ViewControls
from ravine.app.pages.page import Page
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr, translatable
from ravine.core.base.notation import format_number
from ravine.core.landscape.path import Path
from ravine.core.landscape.pointer import rounded, snapped
from ravine.core.landscape.settings import Landscape
from ravine.core.landscape.surface_base import Point
from ravine.core.scene import Scene
from ravine.core.settings.camera import CAMERA
from ravine.core.settings.parameters import MAX_SEED

if TYPE_CHECKING:
    from ravine.app.pages.landscape.map_controls import MapControls

PLACE = ("landscape",)
# These settings have their own controls, or none, so the form of the surface's settings omits them.
ELSEWHERE = ("surface", "start", "steps", "seed", "inspect", "chosen", "tuned", "tuned_for")
MAPS = ("basins", "stability")
HINTS = {
    "3d": translatable("Drag to orbit · scroll to zoom"),
    "loss": translatable("Click or drag to move through the steps"),
    "stability": translatable("Drag the handle to change the run's settings"),
}
HINT = translatable("Drag the start, or click · scroll to zoom")
SNAP_DISTANCE = 6  # in the figure's units
NO_SNAPPING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.AltModifier


class LandscapePage(Page):
    tab = "landscape"

    def build(self) -> None:
        store = self.store
        self._surface = self.landscape.surface.kind
        self.picker = SurfacePicker(store)
        self.form = Form(store, PLACE, keys("start", "steps"))
        self.shape = Form(store, PLACE, in_sight((*ELSEWHERE, *CAMERA)), self._expand)
        self.more = Fold(tr("Noise, bounds and colours"), self._build_more)
        self.cards = CardList(store, (*PLACE, "runs"), LandscapeCard)
        self.cards.clicked.connect(self._choose)
        self.cards.refreshed.connect(self._show_cards)
        self.add_button = AddRun(
            self.cards,
            lambda scene, name: scene.landscape.new_run(name),
            tr("Add a run, with an lr that suits this surface."),
        )
        self.path_cards = CardList(store, (*PLACE, "paths"), PathCard)
        self.path_cards.hide()
        if add_menu := self.add_button.menu():
            add_menu.aboutToShow.connect(partial(self._offer_path, add_menu))
        self.add(column(self.picker, self.shape, self.form, self.more, spacing=4))
        self._map_column = column()
        self._map_place = frame("", self._map_column)
        self.tuning = TuneControls(store)
        self.add(
            self._map_place, self.cards, self.path_cards, row(self.add_button, None, self.tuning)
        )

        self.readout = Readout(tr("Under the pointer"))
        self.bar.insertWidget(1, self.readout, 100)
        self.view_controls = views = ViewControls(store, self.canvas)
        views.redraw_needed.connect(self._redraw)
        QShortcut(QKeySequence("F"), self).activated.connect(views.fit)
        self.results_panel = panel = ResultsPanel(store, self.playback)
        self.middle.addWidget(panel)
        for widget in (
            views.fit_button,
            views.reset_button,
            panel.results_button,
            panel.inspect_button,
        ):
            self.tools.addWidget(widget)
        panel.inspect_button.clicked.connect(self._rewind_to_inspect)
        self.strip = Canvas(self.playback, tr("Loss against step"))
        self.figures.addWidget(self.strip)
        self.figures.setStretchFactor(0, 7)
        self.figures.setStretchFactor(1, 2)
        self.figures.setSizes([440, 125])

        self.canvas.pointed.connect(self._point)
        self.canvas.released.connect(self._release)
        self.canvas.rested.connect(panel.redisplay)
        self.failed.connect(self._show_usual_axes)
        self.canvas.panned.connect(views.pan)
        self.canvas.hovered.connect(self._hover)
        self._start_moved = False
        self._in_strip: list[Path] = []
        self._pointer: Point | None = None

    @property
    def landscape(self) -> Landscape:
        return self.store.scene.landscape

    @cached_property
    def map_controls(self) -> "MapControls":
        from ravine.app.pages.landscape.map_controls import MapControls

        controls = MapControls(self.store)
        self._map_column.addWidget(controls)
        return controls

    @cached_property
    def path_dialog(self) -> AddPathDialog:
        return AddPathDialog(self.path_cards)

    def on_opened(self) -> None:
        self.view_controls.start_over()
        self._redraw()
        self.refresh()
        self.replay()

    def refresh(self) -> None:
        landscape = self.landscape
        self.strip.setVisible(self.view.name not in ("loss", "3d"))
        if self.view.name in MAPS:
            self.map_controls.show()
        self._map_place.setVisible(self.view.name in MAPS)
        if landscape.surface.kind is not self._surface:
            self._surface = landscape.surface.kind
            self.view_controls.start_over()
            if self.store.gesture is None:
                self.replay()
        self.view_controls.refresh()
        self.form.controls["start"].rename(landscape.surface.kind.variables)
        self._show_cards()
        self._show_hint()

    def result_to_draw(self) -> Any:
        return self.view_controls.steadied(self.result)

    def exportable(self) -> tuple[Scene, Any]:
        scene, race = super().exportable()
        if race is None or (pinned := self.view_controls.pinned(race)) is race:
            return scene, race
        return scene.put(PLACE, {"bounds": pinned.landscape.bounds}), pinned

    def show_result(self) -> None:
        if self.result is None:
            self.strip.empty()
        elif not self._strip_is_current():
            self._in_strip = [each.path for each in self.result.results]
            shown = self.strip.figure.axes.y if isinstance(self.strip.figure, LossStrip) else None
            self.strip.display(partial(LossStrip, shown=shown), self.result)
        if self.view.name == "stability" and self.result is not None:
            self.map_controls.show_axes(self.result.axes)
        self.results_panel.display(self.result, drafting=self.canvas.drafting)

    def present(self, presenting: bool, magnification: float) -> None:
        super().present(presenting, magnification)
        self.results_panel.magnify(magnification)

    def _show_usual_axes(self) -> None:
        if self.view.name == "stability":
            self.map_controls.show_usual_axes()

    def _strip_is_current(self) -> bool:
        """Moving the view changes no loss."""
        paths = [each.path for each in self.result.results]
        return self.store.gesture == "view" and bool(self.strip.figure) and paths == self._in_strip

    def _redraw(self) -> None:
        if self.result is not None:
            self.canvas.display(self.view.figure, self.result_to_draw())

    def fill_menu(self, menu: QMenu) -> None:
        if self.view.name in FITTED_VIEWS:
            menu.addSeparator()
            add_action(menu, tr("Fit the view to the paths") + "\tF", self.view_controls.fit)

    def _offer_path(self, menu: QMenu) -> None:
        menu.addSeparator()
        about = tr("Draw points from scipy, a training log or a CSV file beside the runs.")
        add_action(menu, tr("A path from elsewhere…"), lambda: self.path_dialog.open(), about)

    def _build_more(self) -> QLayout:
        reseed = button(
            tr("New random draws"),
            tr("Change the seed of the noise and the batches."),
            self._reseed,
        )
        return column(
            Form(self.store, PLACE, folded(also=("seed",))), row(None, reseed), margins=(0, 0, 0, 6)
        )

    def _reseed(self) -> None:
        self.store.edit(PLACE, {"seed": (self.landscape.seed + 1) % (MAX_SEED + 1)})

    def _expand(self, key: str, value: Any) -> dict[str, Any]:
        return self.landscape.turned_to(value) if key == "rotation" else {key: value}

    def _choose(self, index: int) -> None:
        if self._has_chosen_run():
            self.store.edit(PLACE, {"chosen": index + 1})

    def _has_chosen_run(self) -> bool:
        return self.landscape.inspect or self.view.name in MAPS

    def _show_cards(self) -> None:
        for card in self.cards.cards:
            card.mark_limit()
        self.path_cards.setVisible(bool(self.landscape.paths))
        self.cards.outline(self.landscape.chosen if self._has_chosen_run() else None)

    def _rewind_to_inspect(self) -> None:
        if self.landscape.inspect and self.playback.at_end:
            self.playback.seek(1)

    def _point(self, region: str, x: float, y: float) -> None:
        if region not in ("start", "orbit", "setting"):
            return
        self.playback.to_end()  # whole paths follow the pointer
        if region == "setting":
            self.map_controls.move_setting(x, y)
            return
        self._start_moved = True
        with suppress(BadInput):
            bounds = self.view_controls.bounds
            start = snapped(self.landscape.surface.build(), (x, y), bounds, self._snap_distance())
            self.store.edit(PLACE, {"start": start}, "start")

    def _snap_distance(self) -> float:
        """SNAP_DISTANCE in the surface's units, or 0 while a key turns snapping off."""
        if self.canvas.figure is None or self.canvas.modifiers & NO_SNAPPING:
            return 0
        plot, (left, right, _, _) = self.canvas.figure.regions()[0], self.view_controls.bounds
        width = plot.span[0] if plot.name == "start" else right - left
        return SNAP_DISTANCE * width / plot.rect.width()

    def _release(self, region: str) -> None:
        self.store.settle()
        if self._start_moved:
            self._start_moved = False
            self.replay()

    def _hover(self, region: str, point: Point | None) -> None:
        self._pointer = point if region in ("start", "orbit") else None
        self._show_hint()

    def _show_hint(self) -> None:
        """Show the value under the pointer, or else what the pointer can do."""
        if self._pointer is None:
            self.readout.say(tr(HINTS.get(self.view.name, HINT)))
            return
        f, point = self.landscape.surface.build(), self._pointer
        x, y = (format_number(value, 12) for value in rounded(point, self.view_controls.bounds))
        value, (gx, gy) = f(*point), (format_number(g, 3) for g in f.gradient(*point))
        if math.isnan(value):
            self.readout.say(tr("f({x}, {y}) is undefined", x=x, y=y))
        else:
            self.readout.say(
                tr(
                    "f({x}, {y}) = {value}    gradient ({gx}, {gy})",
                    x=x,
                    y=y,
                    value=format_number(value),
                    gx=gx,
                    gy=gy,
                )
            )
