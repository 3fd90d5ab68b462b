"""Picks a user's model for the Activations tab, and the block of it that is shown."""

from collections.abc import Sequence

from PyQt6.QtCore import pyqtSlot
from PyQt6.QtWidgets import QWidget

from ravine.app.controls.layout import column, frame, row
from ravine.app.controls.widgets import Combo, caption, describe
from ravine.app.state.store import Store
from ravine.core.activations import AS_IS_ROW, CLASSIC, MAX_ROWS
from ravine.core.activations.as_is import AsIs
from ravine.core.activations.user_models import MODELS
from ravine.core.base.language import tr, translatable

PLACE = ("activations",)
OWN_LAYERS, WHOLE_MODEL = translatable("Ravine's own layers"), translatable("the whole model")


class ModelPicker(QWidget):
    """It is hidden until there is a model to pick."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._models: list[str] = []
        self._blocks: list[str] = []
        self._known: tuple[str, Sequence[str]] = "", ()  # a model, and its blocks
        self.model, self.block = Combo(), Combo()
        describe(self.model, tr("Model"), tr("A torch model from the MODELS of a plug-in file."))
        describe(self.block, tr("Block"), tr("Shows the layers inside one part of the model."))
        self.model.activated.connect(self._pick_model)
        self.block.activated.connect(self._pick_block)
        self._model_row = frame("", row(caption(tr("model")), self.model))
        self._block_row = frame("", row(caption(tr("block")), self.block))
        self.setLayout(column(self._model_row, self._block_row, spacing=4))
        store.changed.connect(self.refresh)
        self.refresh()

    def offer_blocks(self, model: str, blocks: Sequence[str]) -> None:
        self._known = model, blocks
        self.refresh()

    @pyqtSlot()
    def refresh(self) -> None:
        section = self._store.scene.activations
        blocks = self._known[1] if self._known[0] == section.model else ()
        self._models = list(dict.fromkeys(["", *MODELS, section.model]))
        self._blocks = list(dict.fromkeys(["", *blocks, section.block]))
        self.model.show_names(
            [tr(OWN_LAYERS), *self._models[1:]], self._models.index(section.model)
        )
        self.block.show_names(
            [tr(WHOLE_MODEL), *self._blocks[1:]], self._blocks.index(section.block)
        )
        self._model_row.setVisible(len(self._models) > 1)
        self._block_row.setVisible(bool(section.model) and len(self._blocks) > 1)
        if self.parent() is not None or len(self._models) == 1:
            self.setVisible(len(self._models) > 1)

    def _pick_model(self, index: int) -> None:
        """The row "as it is" comes and goes with the model."""
        section, model = self._store.scene.activations, self._models[index]
        picked = section.edit(model=model, block="")
        rows = [each for each in picked.rows if each.initializer.kind is not AsIs]
        if not model:
            picked = picked.edit(rows=rows or CLASSIC)
        elif not section.model and len(picked.rows) == len(rows) < MAX_ROWS:
            picked = picked.edit(rows=[AS_IS_ROW, *rows])
        if model != section.model:
            self._store.edit((), {"activations": picked})

    def _pick_block(self, index: int) -> None:
        self._store.edit(PLACE, {"block": self._blocks[index]})
