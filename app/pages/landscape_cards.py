"""The card of a run on the Landscape tab."""

from typing import Any

from PyQt6.QtCore import pyqtSlot
from PyQt6.QtWidgets import QLayout

from ravine.app.controls.canvas import Canvas
from ravine.app.controls.cards import RunCard
from ravine.app.controls.fields import NumberControl
from ravine.app.figures.schedule import Plan, ScheduleFigure
from ravine.core.notation import format_number


class LandscapeCard(RunCard):
    plot: Canvas | None = None

    def expand(self, key: str, value: Any) -> dict[str, Any]:
        if key == "optimizer":  # with an lr that suits it
            return {key: self.store.scene.landscape.new_run(value).optimizer}
        return {key: value}

    def build_details(self) -> QLayout:
        details = super().build_details()
        self.plot = Canvas(name="lr against step")
        self.plot.setFixedHeight(90)
        details.addWidget(self.plot)
        self.store.changed.connect(self._show_schedule)
        self._show_schedule()
        return details

    def mark_limit(self, curvature: float | None) -> None:
        """Show on the lr slider where theory says that this run starts to diverge."""
        control = self.form.controls.get("lr")
        if isinstance(control, NumberControl):
            limit = self.section.optimizer.build().stable_below(curvature) if curvature else None
            control.mark_limit(
                limit, f"Past the red mark, {format_number(limit or 0)}, it diverges here."
            )

    @pyqtSlot()
    def _show_schedule(self) -> None:
        if self.plot is not None and self.index < len(self.cards.entries):
            plan = Plan(self.section, self.store.scene.landscape.steps)
            if self.plot.figure is None or self.plot.figure.result != plan:
                self.plot.display(ScheduleFigure, plan)
