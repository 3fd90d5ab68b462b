"""The card of a run on the Landscape tab."""

from typing import Any

from PyQt6.QtCore import pyqtSlot
from PyQt6.QtWidgets import QLayout

from ravine.app.controls.canvas import Canvas
from ravine.app.controls.cards import RunCard
from ravine.app.controls.fields import NumberControl
from ravine.app.figures.landscape.schedule import RateCurve, ScheduleFigure
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number
from ravine.core.maps.theory import critical_lr
from ravine.core.optimizers.runs import Run
from ravine.core.scene import Scene


class LandscapeCard(RunCard):
    plot: Canvas | None = None
    _marked: object = None
    _plotted: RateCurve | None = None  # the plot's own figure lags, and waits while it is folded

    def expand(self, key: str, value: Any) -> dict[str, Any]:
        if key != "optimizer":
            return {key: value}
        own = self.section  # it may have moved by the time that an lr is found

        def changed(scene: Scene, runs: list[Run]) -> list[Run]:
            suited = scene.landscape.new_run(value).optimizer
            return [run.edit(optimizer=suited) if run is own else run for run in runs]

        self.cards.work_out(changed)
        return {}

    def build_details(self) -> QLayout:
        details = super().build_details()
        self.plot = Canvas(name=tr("lr against step"))
        self.plot.setFixedHeight(90)
        details.addWidget(self.plot)
        self.store.changed.connect(self._show_schedule)
        self._show_schedule()
        return details

    def mark_limit(self) -> None:
        """Show on the lr slider where theory says that this run starts to diverge."""
        control = self.form.controls.get("lr")
        run, landscape = self.section, self.store.scene.landscape
        if isinstance(control, NumberControl) and self._marked != (run, landscape.surface):
            self._marked = run, landscape.surface
            found = critical_lr(landscape.problem(run), run.optimizer.build())
            limit = None if found is None else float(found)
            shown = format_number(limit or 0)
            help = tr("Above the red mark, {limit}, this run diverges.", limit=shown)
            control.mark_limit(limit, help)

    @pyqtSlot()
    def _show_schedule(self) -> None:
        if self.plot is not None and self.index < len(self.cards.entries):
            plan = RateCurve(self.section, self.store.scene.landscape.steps)
            if plan != self._plotted:
                self._plotted = plan
                self.plot.display(ScheduleFigure, plan)
