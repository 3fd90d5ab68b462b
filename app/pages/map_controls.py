"""The controls of the basin and stability maps."""

import contextlib
from functools import partial

from PyQt6.QtCore import pyqtSlot
from PyQt6.QtWidgets import QLayout, QWidget

from ravine.app.controls.fields import NumbersControl
from ravine.app.controls.form import Form, keys
from ravine.app.controls.widgets import Combo, Fold, caption, column, describe, frame, row
from ravine.app.store import Store
from ravine.core.errors import BadInput
from ravine.core.map_settings import NONE
from ravine.core.maps import Axis, chosen_index, stability_axes
from ravine.core.parameters import Number, Numbers
from ravine.core.runs import labels
from ravine.core.scene import Scene
from ravine.core.stability import numeric_settings

RANGE = Numbers("The ends of this axis.", Number(""), ("from", "to"), label="range")


def move_setting(store: Store, x: float, y: float) -> None:
    """Put the mapped run at a point of its stability map. A drag is one undo, until `settle`."""
    index = chosen_index(store.scene.landscape)
    change = {
        axis.key: axis.nearest(v) for axis, v in zip(_axes(store.scene), (x, y), strict=False)
    }
    if index is not None:
        with contextlib.suppress(BadInput):  # a plug-in may refuse a corner of its map
            store.edit(("landscape", "runs", index), change, "setting")


def _axes(scene: Scene) -> tuple[Axis, ...]:
    index = chosen_index(scene.landscape)
    if index is None:
        return ()
    return stability_axes(scene.landscape, scene.maps, scene.landscape.runs[index])


class MapControls(QWidget):
    """Which run is mapped. Its axes and the map's detail fold away."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.run = Combo()
        describe(self.run, "Mapped run", "The run that is repeated for every cell of the map.")
        self.run.activated.connect(self._choose_run)
        self.axis_combos: dict[str, Combo] = {}
        self.ranges: dict[str, NumbersControl] = {}
        self._axis_rows: QWidget | None = None
        self.fold = Fold("Map options", self._build_options)
        self.fold.toggled.connect(self.refresh)
        self.setLayout(column(row(caption("map of"), self.run), self.fold, spacing=4))
        store.changed.connect(self.refresh)
        self.refresh()

    def _build_options(self) -> QLayout:
        rows = column(spacing=4)
        for name, word in (("x", "across"), ("y", "up")):
            combo = self.axis_combos[name] = Combo()
            describe(combo, f"Setting {word}", f"The setting that varies {word} the map.")
            combo.textActivated.connect(partial(self._choose_axis, name))
            self.ranges[name] = NumbersControl("range", RANGE, partial(self._set_range, name))
            rows.addLayout(row(caption(word), combo))
            rows.addWidget(self.ranges[name])
        self._axis_rows = frame("", rows)
        return column(self._axis_rows, Form(self.store, ("maps",), keys("size")), spacing=4)

    @pyqtSlot()
    def refresh(self) -> None:
        scene = self.store.scene
        runs, index = scene.landscape.runs, chosen_index(scene.landscape)
        _show(self.run, labels(runs), -1 if index is None else index)
        if self._axis_rows is None:
            return
        self._axis_rows.setVisible(scene.view == "stability" and index is not None)
        if scene.view != "stability" or index is None:
            return
        settings = list(numeric_settings(runs[index].optimizer))
        axes = dict(zip("xy", _axes(scene), strict=False))
        for name, options in (("x", settings), ("y", [*settings, NONE])):
            axis = axes.get(name)
            _show(
                self.axis_combos[name],
                options,
                options.index(axis.key) if axis else len(options) - 1,
            )
            self.ranges[name].setVisible(axis is not None)
            if axis and self.ranges[name].value != (axis.low, axis.high):
                self.ranges[name].display((axis.low, axis.high))

    def _choose_run(self, index: int) -> None:
        scene = self.store.scene.put(("landscape", "runs", index), {"visible": True})
        self.store.set(scene.put(("landscape",), {"chosen": index + 1}))

    def _choose_axis(self, name: str, key: str) -> None:
        shown = dict(zip("xy", (axis.key for axis in _axes(self.store.scene)), strict=False))
        other = "y" if name == "x" else "x"
        change: dict[str, object] = {f"{name}_axis": key, f"{name}_range": ()}
        if shown.get(other) == key and name in shown:  # the two trade places
            change |= {f"{other}_axis": shown[name], f"{other}_range": ()}
        if shown.get(name, NONE) != key:
            self.store.edit(("maps",), change)
        self.refresh()

    def _set_range(self, name: str, ends: list[float], dragging: bool) -> None:
        axis = _axes(self.store.scene)["xy".index(name)]
        checked = [axis.parameter.check(end) for end in ends]
        try:
            self.store.edit(("maps",), {f"{name}_axis": axis.key, f"{name}_range": checked})
        except BadInput:
            raise BadInput("'to' must be clearly above 'from'") from None


def _show(combo: Combo, options: list[str], index: int) -> None:
    combo.offer((option, "") for option in options)
    combo.setCurrentIndex(index)
