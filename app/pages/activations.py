"""The Activations tab: what untrained networks do to a signal and to its gradient."""

from PyQt6.QtCore import pyqtSlot
from PyQt6.QtWidgets import QLayout, QWidget

from ravine.app.controls.card_list import CardList
from ravine.app.controls.cards import RunCard
from ravine.app.controls.form import Form, Pick, folded, keys
from ravine.app.controls.group import Group
from ravine.app.controls.layout import column, row
from ravine.app.controls.model_picker import ModelPicker
from ravine.app.controls.widgets import Fold, Message, Readout, button, describe
from ravine.app.pages.page import Page
from ravine.app.state.store import Place, Store
from ravine.core.activations import AS_IS_ROW, MAX_ROWS, Row
from ravine.core.activations.as_is import AsIs
from ravine.core.base.language import tr, translatable
from ravine.core.network.model.settings import LAYER_KEYS, NORM_KEY
from ravine.core.settings.colour import SHADES, shade_of

PLACE = ("activations",)
HINT = translatable("Click a histogram to inspect its layer")
GROUPS = {
    translatable("Input"): keys("samples", "seed"),
    translatable("Figure"): keys("theory", "axes"),
    translatable("Inspector"): keys("inspector", "inspected_row", "inspected_layer"),
}
ROW_GROUPS: dict[str, Pick] = {
    translatable("Weights"): lambda key, parameter: (
        folded()(key, parameter) and key not in LAYER_KEYS
    ),
    translatable("Norm"): keys(NORM_KEY),
    translatable("Residual blocks"): keys("residual", "branch_scale"),
}
# A user's model hides these groups.
OWN_LAYERS_ONLY = ("Inspector", "Norm", "Residual blocks")  # not translated
PAIR = ("initializer", "activation")  # side by side, so that four rows fit without scrolling


class Groups(QWidget):
    """A form for each group of settings, under the group's name."""

    def __init__(self, store: Store, place: Place, picks: dict[str, Pick]) -> None:
        super().__init__()
        self._store = store
        self._groups = {
            name: Group(tr(name), Form(store, place, pick)) for name, pick in picks.items()
        }
        self.setLayout(column(*self._groups.values(), spacing=4))
        store.changed.connect(self.refresh)
        self.refresh()

    @pyqtSlot()
    def refresh(self) -> None:
        for name, group in self._groups.items():
            group.setHidden(name in OWN_LAYERS_ONLY and bool(self._store.scene.activations.model))


class RowCard(RunCard):
    OWN = (*RunCard.OWN, *PAIR)

    def __init__(self, cards: CardList, index: int) -> None:
        super().__init__(cards, index)
        describe(self.title, tr("Row name"), tr("Double-click to rename this row."))
        describe(
            self.fold, tr("More settings"), tr("Gain, norm and residual blocks, for this row.")
        )
        self.choices = {key: Form(self.store, self.place, keys(key)) for key in PAIR}
        for key, form in self.choices.items():
            form.controls[key].label.hide()
        self.body.insertLayout(1, row(*self.choices.values()))

    def build_details(self) -> QLayout:
        return column(Groups(self.store, self.place, ROW_GROUPS))

    def names(self) -> tuple[str, str]:
        has_model = self.store.scene.activations.model
        return self.section.model_title if has_model else self.section.title, ""

    def refresh(self) -> None:
        """Only the initializer matters to a user's model, and the row "as it is" has none."""
        super().refresh()
        is_drawn = self.section.initializer.kind is not AsIs
        for form in self.choices.values():
            form.refresh()  # a form that refreshes later would show itself again
        self.choices["initializer"].setVisible(is_drawn)
        self.choices["activation"].setVisible(not self.store.scene.activations.model)
        self.fold.setEnabled(is_drawn)


class ActivationsPage(Page):
    tab = "activations"

    def build(self) -> None:
        self.picker = ModelPicker(self.store)
        self.form = Form(self.store, PLACE, keys("layers", "width", "input"))
        self.more = Fold(
            tr("Samples, axes and inspector"), lambda: Groups(self.store, PLACE, GROUPS)
        )
        self.cards = CardList(self.store, (*PLACE, "rows"), RowCard)
        self._model = self.store.scene.activations.model
        self.add_button = button(tr("+ Add row"), tr("Compare another network."), self._add_row)
        self.train_button = button(
            tr("Train these"),
            tr("Train these rows in the Training tab, at this depth and width."),
            self._train,
        )
        self.mistake = Message()
        buttons = row(self.add_button, self.train_button)
        self.add(tr("Network"), self.picker, self.form, self.more)
        self.add(tr("Rows"), self.cards, buttons, self.mistake)
        self.close_button = button(
            tr("Close inspector"),
            tr("Give its room back to the histograms."),
            self._close_inspector,
            "quiet",
        )
        self.hint = Readout(tr("Hint"))
        self.bar.insertWidget(1, self.hint, 100)
        self.tools.addWidget(self.close_button)
        self.canvas.pointed.connect(self._look_inside)

    def refresh(self) -> None:
        section = self.store.scene.activations
        if section.model != self._model:  # the cards follow only their rows
            self._model = section.model
            for card in self.cards.cards:
                card.refresh()
        self.form.setVisible(not section.model)
        self.add_button.setEnabled(len(section.rows) < MAX_ROWS)
        self.train_button.setVisible(not section.model)
        self.train_button.setEnabled(any(entry.visible for entry in section.rows))
        has_inspector = "inspector" in self.view.panels and not section.model
        self.close_button.setVisible(has_inspector and section.inspector)
        self.hint.say(tr(HINT) if has_inspector else "")
        self.mistake.say()

    def show_result(self) -> None:
        if self.result is not None:
            self.picker.offer_blocks(self.result.activations.model, self.result.blocks)

    def _look_inside(self, region: str, row: float, layer: float) -> None:
        """A click on a histogram opens the inspector, or that block of a user's model."""
        if region != "histogram" or self.canvas.figure is None:
            return
        survey = self.canvas.figure.result
        if not survey.activations.model:
            place = {"inspected_row": round(row), "inspected_layer": round(layer)}
            self.store.edit(PLACE, {"inspector": True, **place})
        elif (name := survey.names[round(layer) - 1]) in survey.blocks and not self.stale:
            self.store.edit(PLACE, {"block": name})

    def _close_inspector(self) -> None:
        self.store.edit(PLACE, {"inspector": False})

    def _add_row(self) -> None:
        section = self.store.scene.activations
        self.cards.append(
            _next_model_row(section.rows) if section.model else _next_row(section.rows)
        )

    def _train(self) -> None:
        scene = self.store.scene
        with self.mistake.catching():
            training = scene.activations.as_training(scene.training)
            self.store.set(scene.edit(training=training, view="training"))
            self.store.run_requested.emit()


def _next_row(rows: tuple[Row, ...]) -> Row:
    """The last row of the classic experiment, in a shade of a row with the same activation."""
    new = Row().edit(initializer="xavier", activation="relu")
    related = [other.colour for other in rows if other.activation == new.activation]
    shades = (shade_of(hue, n) for hue in related if isinstance(hue, int) for n in range(SHADES))
    taken = {other.colour for other in rows}
    return new.edit(colour=next((shade for shade in shades if shade not in taken), None))


def _next_model_row(rows: tuple[Row, ...]) -> Row:
    has_as_is = any(other.initializer.kind is AsIs for other in rows)
    return Row().edit(initializer="torch-default") if has_as_is else AS_IS_ROW


PAGE = ActivationsPage
