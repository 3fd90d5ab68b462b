"""The Training tab: networks that learn side by side."""

from typing import Any

from PyQt6.QtWidgets import QLayout

from ravine.app.controls.cards import AddRun, CardList, RunCard
from ravine.app.controls.form import Form, folded, keys
from ravine.app.controls.widgets import (
    Combo,
    Fold,
    Message,
    column,
    describe,
    frame,
    label,
    row,
)
from ravine.app.pages.data import Picker
from ravine.app.pages.page import Page
from ravine.app.pages.plane_controls import PlaneControls
from ravine.core.network.built_in import BUILT_IN
from ravine.core.network.comparison import Comparison
from ravine.core.network.data import Data
from ravine.core.network.training_settings import TrainingRun
from ravine.core.runs import Run, labels
from ravine.core.scene import Scene

PLACE = ("training",)


class TrainingCard(RunCard):
    """While it is folded, a line says what has been changed inside."""

    def __init__(self, cards: CardList, index: int) -> None:
        super().__init__(cards, index)
        self.fold.setToolTip("Initializer, batch norm, penalties, dropout and schedule")
        self.changes = Message("muted")
        self.body.addWidget(self.changes)
        self.fold.toggled.connect(self.refresh)

    def build_details(self) -> QLayout:
        """The network's settings come before the optimizer's finer ones."""

        def of_optimizer(key: str) -> bool:
            return key in Run(self.section.optimizer).parameters()

        tucked = folded(also=("optimizer",))
        network = Form(self.store, self.place, lambda k, p: tucked(k, p) and not of_optimizer(k))
        optimizer = Form(self.store, self.place, lambda k, p: tucked(k, p) and of_optimizer(k))
        return column(network, optimizer, spacing=4)

    def refresh(self) -> None:
        super().refresh()
        in_sight = tuple(f"{key.replace('_', ' ')} " for key in self.form.controls)
        changed = [
            part for part in self.section.describe().split(", ") if not part.startswith(in_sight)
        ]
        self.changes.say("" if self.fold.isChecked() else ", ".join(changed))


class TrainingPage(Page):
    tab = "training"
    invitation = "Press Run to train these networks side by side."

    def build(self) -> None:
        store = self.store
        self._own_data: Data | None = None  # the user's file stays on offer
        self.source = Picker("source", self._pick_source)
        self.source.label.setText("data")
        self.form = Form(store, PLACE, keys("hidden", "activation", "steps"))
        self.more = Fold("Loss, batch size and seed", self._build_more)
        self.cards = CardList(store, (*PLACE, "runs"), TrainingCard)
        self.cards.clicked.connect(self._choose)
        self.cards.refreshed.connect(self._mark_chosen)
        self.add_button = AddRun(
            self.cards,
            lambda name: TrainingRun().edit(optimizer=name),
            "Train another network on the same batches.",
            lambda kind: kind.trains_networks,
        )
        self.add(column(self.source, self.form, self.more, spacing=4))
        self.add(self.cards, row(self.add_button, None))

        self.chooser = Combo()
        self.chooser.setFixedWidth(150)
        describe(self.chooser, "Chosen run", "The run whose insides are shown.")
        self.chooser.activated.connect(self._choose)
        self._inside = frame("", row(label("inside", "muted"), self.chooser))
        self.tools.addWidget(self._inside)
        self.bar.insertWidget(1, PlaneControls(self))
        self.canvas.pointed.connect(self._seek)

    @property
    def stale(self) -> bool:
        scene = self.store.scene
        if isinstance(self.result, Comparison):
            return not self.result.covers(scene.data, scene.training)
        return super().stale

    def refresh(self) -> None:
        data, training = self.store.scene.data, self.store.scene.training
        if data.kind != "built-in":
            self._own_data = data
        own = [self._own_data.name] if self._own_data else []
        self.source.offer([*BUILT_IN, *own], data.name)
        self.chooser.offer((name, "") for name in labels(training.runs))
        self.chooser.setCurrentIndex(training.chosen - 1)
        self._inside.setVisible(self.view.name == "training")
        self._mark_chosen()

    def show_result(self) -> None:
        self._show_status()

    def exportable(self) -> tuple[Scene, Any]:
        scene, result = super().exportable()
        if isinstance(result, Comparison):
            scene = scene.edit(data=result.data, training=result.training)
        return scene, result

    def run_or_stop(self) -> None:
        stopping = self.job.busy
        super().run_or_stop()
        if stopping and isinstance(self.result, Comparison):
            self._take(self.result.stopped())

    def _build_more(self) -> QLayout:
        return column(Form(self.store, PLACE, keys("loss", "batch_size", "seed", "log_loss")))

    def _pick_source(self, name: str) -> None:
        """A built-in set brings a loss that suits it."""
        scene = self.store.scene
        training = scene.training
        if name in BUILT_IN:
            data = Data(name, preprocess=scene.data.preprocess, seed=scene.data.seed)
            if BUILT_IN[name]().labels.dtype.kind == "f":
                training = training.edit(loss="squared")
            elif training.loss == "squared":
                training = training.edit(loss="softmax")
        else:
            data = self._own_data or scene.data
        self.store.set(scene.edit(data=data, training=training))

    def _choose(self, index: int) -> None:
        self.store.edit(PLACE, {"chosen": index + 1})

    def _mark_chosen(self) -> None:
        self.cards.outline(self.store.scene.training.chosen)

    def _seek(self, region: str, step: float, _: float) -> None:
        if region == "step" and self.canvas.figure:
            self.playback.seek(round(step / self.canvas.figure.stride))


PAGE = TrainingPage
