"""The controls of the network landscape, for the bar above the Training tab's figure."""

from PyQt6.QtCore import QTimer, pyqtSlot
from PyQt6.QtWidgets import QWidget

from ravine.app.controls.widgets import Combo, button, describe, row
from ravine.app.pages.page import Page
from ravine.app.views.network_landscape import NETWORK_LANDSCAPE
from ravine.core.landscape import CAMERA, Landscape
from ravine.core.network.plane_settings import DIRECTIONS, RUN, Plane
from ravine.core.runs import labels

PLACE = ("training", "plane")


class PlaneControls(QWidget):
    """Opening the view, or picking other directions, is asking for the landscape: work starts."""

    def __init__(self, page: Page) -> None:
        super().__init__()
        self.page, self.store = page, page.store
        self._in_view = self.store.scene.view == NETWORK_LANDSCAPE.name
        self._numbers: list[int | None] = []
        self.run = Combo()
        describe(self.run, "Charted run", RUN.help)
        self.run.activated.connect(self._pick_run)
        self.directions = Combo()
        describe(self.directions, "Directions", DIRECTIONS.help)
        self.directions.offer((f"{kind} directions", "") for kind in DIRECTIONS.options)
        self.directions.activated.connect(self._pick_directions)
        self.run.setFixedWidth(110)
        self.directions.setFixedWidth(150)
        self.solid = button("3D", Plane().parameters()["solid"].help, self._turn_solid, "quiet")
        self.solid.setCheckable(True)
        self.setLayout(row(self.run, self.directions, self.solid))
        self._opened = QTimer(self)  # the page follows the store after this widget does
        self._opened.setSingleShot(True)
        self._opened.timeout.connect(self._ask)
        page.canvas.panned.connect(self._orbit)
        page.canvas.released.connect(self._release)
        page.job.finished.connect(self._play)
        self.store.changed.connect(self.refresh)
        self.refresh()

    @pyqtSlot()
    def refresh(self) -> None:
        training, in_view = (
            self.store.scene.training,
            self.store.scene.view == NETWORK_LANDSCAPE.name,
        )
        if in_view and not self._in_view:
            self._opened.start(0)
        self._in_view = in_view
        if not in_view:
            self.hide()
            return
        if self.parent() is not None:
            self.show()
        numbered = enumerate(zip(labels(training.runs), training.runs, strict=True), 1)
        names = {None: "all runs"} | {n: name for n, (name, run) in numbered if run.visible}
        self.run.offer((name, name) for name in names.values())
        self._numbers, plane = list(names), training.plane
        self.run.setCurrentIndex(self._numbers.index(plane.run) if plane.run in names else 0)
        self.directions.setCurrentIndex(list(DIRECTIONS.options).index(plane.directions))
        self.solid.setChecked(plane.solid)

    def _ask(self) -> None:
        page = self.page
        unanswered = page.result is None or page.stale
        if page.view is NETWORK_LANDSCAPE and unanswered and not page.job.busy:
            page.compute()

    def _play(self) -> None:
        if self._in_view and self.page.isVisible() and self.page.playback.at_end:
            self.page.replay()

    def _pick_run(self, index: int) -> None:
        self.store.edit(PLACE, {"run": self._numbers[index]})

    def _pick_directions(self, index: int) -> None:
        self.store.edit(PLACE, {"directions": list(DIRECTIONS.options)[index]})
        if self.page.stale or self.page.result is None:
            self.page.compute()

    def _turn_solid(self) -> None:
        self.store.edit(PLACE, {"solid": self.solid.isChecked()})

    def _orbit(self, region: str, turn: float, tilt: float, growth: float) -> None:
        if region == "orbit":
            plane = self.store.scene.training.plane
            camera = Landscape(**{key: getattr(plane, key) for key in CAMERA})
            self.store.edit(PLACE, camera.orbited(turn, tilt, growth), "orbit")

    def _release(self) -> None:
        self.store.settle()
