"""What part of the surface is in view: panning, fitting the paths, and going back."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from PyQt6.QtCore import QObject, pyqtSignal

from ravine.app.controls.canvas import Canvas
from ravine.app.controls.widgets import button, with_keys
from ravine.app.figures.landscape.race import RaceFigure
from ravine.app.pages.landscape.held_text import HeldText
from ravine.app.state.store import Store
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr
from ravine.core.landscape.framing import still_frames
from ravine.core.landscape.pointer import panned
from ravine.core.landscape.race import Race
from ravine.core.landscape.settings import Landscape
from ravine.core.landscape.surface_base import Bounds
from ravine.core.landscape.surfaces import SURFACES
from ravine.core.settings.camera import orbited

PLACE = ("landscape",)
FITTED_VIEWS = ("paths", "grid", "stability")


class ViewControls(QObject):
    redraw_needed = pyqtSignal()

    def __init__(self, store: Store, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._store, self._canvas = store, canvas
        self._frame: Bounds | None = None  # the one on screen, while the view fits the paths
        self._best_frame: Bounds | None = None  # the one that an export would have
        self._held: HeldText | None = None
        self._first_view = self._landscape.viewpoint
        self.fit_button = button(
            tr("Fit"), with_keys(tr("Fit the view to the paths"), "F"), self.fit, "quiet"
        )
        self.reset_button = button(
            tr("Reset view"), tr("Go back to the surface's own view."), self.reset, "quiet"
        )
        store.settled.connect(self._catch_up)
        canvas.rested.connect(self._let_go)

    @property
    def bounds(self) -> Bounds:
        """The bounds that are on screen."""
        is_fitted = self._landscape.fit and self._store.scene.view in FITTED_VIEWS
        return self._frame if is_fitted and self._frame else self._landscape.bounds

    def start_over(self) -> None:
        """Another scene or another surface is shown."""
        self._first_view, self._frame = self._landscape.viewpoint, None

    def steadied(self, race: Race) -> Race:
        """The race with the view on screen during a drag, and its labels while the pointer moves.

        After the drag, the view stays only while the paths fit it well.
        """
        self._best_frame = best = race.frame
        dragging = self._store.gesture not in (None, "formula")
        is_current = race.surface.name == self._landscape.surface.name
        is_draft = race.landscape.fit and best is None
        stays = best and self._frame and (dragging or still_frames(self._frame, best))
        if not (stays or is_draft):
            self._frame = best
        frame, self._frame = self._frame, self._frame if is_current else None
        self.refresh()
        view_moves, shown = self._store.gesture == "view", self._canvas.figure
        if not (dragging and self._canvas.drafting and isinstance(shown, RaceFigure)):
            self._held = None
        elif self._held is None or self._held.view_moves != view_moves:
            self._held = HeldText(shown, view_moves=view_moves)
        race = race if frame == best else replace(race, frame=frame)
        return self._held.applied_to(race) if self._held else race

    def pinned(self, race: Race) -> Race:
        """The race with the bounds that are on screen, if an export would frame it otherwise."""
        view = self._store.scene.view
        if self._frame in (None, race.frame) or view not in (*FITTED_VIEWS, "3d"):
            return race
        shown = replace(race, frame=self._frame)
        bounds = shown.bounds_3d if view == "3d" else shown.bounds
        return replace(race, landscape=race.landscape.edit(bounds=bounds), frame=None)

    def refresh(self) -> None:
        landscape, home = self._landscape, self._home_view()
        can_fit = self._store.scene.view in FITTED_VIEWS
        is_fitted = landscape.fit and self._frame in (None, self._best_frame)
        self.fit_button.setVisible(can_fit and not is_fitted)
        self.reset_button.setVisible(home != landscape.viewpoint and not (can_fit and home["fit"]))

    def fit(self) -> None:
        if self._store.scene.view not in FITTED_VIEWS:
            self.reset()
            return
        self._frame = None
        if self._landscape.fit:
            self.redraw_needed.emit()
        else:
            self._store.edit(PLACE, {"bounds": self._first_view["bounds"], "fit": True})

    def reset(self) -> None:
        self._first_view, self._frame = self._home_view(), None
        self._store.edit(PLACE, self._first_view)

    def pan(self, region: str, dx: float, dy: float, growth: float) -> None:
        with suppress(BadInput):  # at the limit of zooming
            if region == "orbit":
                self._store.edit(PLACE, orbited(self._landscape, dx, dy, growth), "view")
            elif region == "start":
                self._store.edit(PLACE, {"bounds": panned(self.bounds, dx, dy, growth)}, "view")

    @property
    def _landscape(self) -> Landscape:
        return self._store.scene.landscape

    def _home_view(self) -> dict[str, Any]:
        """The view in which this surface first appeared or, once there, the surface's own view."""
        landscape = self._landscape
        if landscape.viewpoint != self._first_view or landscape.surface.name not in SURFACES:
            return self._first_view
        return _own_view(landscape.surface.name)

    def _let_go(self) -> None:
        if self._held:
            self.redraw_needed.emit()

    def _catch_up(self) -> None:
        if self._held or self._frame != self._best_frame:
            self._held = None
            self.redraw_needed.emit()


@lru_cache(maxsize=1)
def _own_view(surface: str) -> dict[str, Any]:
    kind = SURFACES[surface]
    return Landscape().edit(bounds=kind.bounds, fit=True, **kind.camera).viewpoint
