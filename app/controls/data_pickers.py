"""Choosing the data, and among the names that it holds."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from PyQt6.QtCore import Qt, pyqtSlot
from PyQt6.QtWidgets import QWidget

from ravine.app.controls.fields import ChoiceControl
from ravine.app.controls.layout import column, discard, frame, row
from ravine.app.controls.widgets import Combo, describe, label, tooltip
from ravine.app.state.store import Store
from ravine.core.base.language import tr, tr_as, translatable
from ravine.core.network.data import Data
from ravine.core.network.data.built_in import BUILT_IN
from ravine.core.settings.parameters import Choice, declared

MAX_OFFERED = 1000  # names in a list; a wide table's first and last are the likely ones
MAX_LISTED = 100  # columns whose roles are shown: the first and the last ones
NAME_WIDTH = 130
ROLES = {
    "label": translatable("What the network learns to predict."),
    "numbers": translatable("A feature. Its gaps are filled with the median of the training rows."),
    "categories": translatable(
        "Each of its values in the training rows becomes a feature that is 0 or 1."
    ),
    "ignore": translatable("The column is left out."),
}
_BUILT_IN = [Data(name) for name in BUILT_IN]


class Picker(ChoiceControl):
    """A choice among names that only the data knows."""

    def __init__(self, key: str, apply: Callable[[str], None]) -> None:
        super().__init__(key, Choice(declared(Data)[key].help, ()), lambda text, _: apply(text))
        self._options: tuple[str, ...] = ()

    def caption_of(self, option: str) -> str:
        return option

    def offer(self, names: Sequence[str], current: str) -> None:
        options = tuple(dict.fromkeys([*_ends(names, MAX_OFFERED), current]))
        if options != self._options:
            self._options = options
            self.parameter = Choice(self.parameter.help, options)
            self.combo.clear()
        self.display(current)


class SourcePicker(Picker):
    """The built-in sets, and every file that has been opened."""

    def __init__(self, store: Store, caption: str) -> None:
        super().__init__("source", self._use)
        self.label.setText(caption)
        self._store = store
        store.changed.connect(self._refresh)
        self._refresh()

    def _sources(self) -> dict[str, Data]:
        """By name; files with the same name are listed by their whole paths."""
        found = [*_BUILT_IN, *self._store.own_data.values()]
        uses = Counter(data.name for data in found)
        return {data.name if uses[data.name] == 1 else data.source: data for data in found}

    @pyqtSlot()
    def _refresh(self) -> None:
        sources, current = self._sources(), self._store.scene.data.source
        self.offer(list(sources), next(n for n, data in sources.items() if data.source == current))

    def _use(self, name: str) -> None:
        self._store.set(self._store.scene.with_data(self._sources()[name]))


class RoleList(QWidget):
    """A table's columns, each with a choice of its role. `apply(column, role)` takes an edit."""

    def __init__(self, apply: Callable[[str, str], None]) -> None:
        super().__init__()
        self.combos: dict[str, Combo] = {}
        self._apply = apply
        self._lines: list[QWidget] = []
        self._column = column(spacing=4)
        self._unlisted = label(role="muted", wrap=True)
        self.setLayout(column(self._column, self._unlisted, spacing=4))

    def display(self, roles: Mapping[str, str]) -> None:
        names = _ends(list(roles), MAX_LISTED)
        if names != list(self.combos):
            for line in self._lines:
                self._column.removeWidget(line)
                discard(line)
            self.combos.clear()
            self._lines = [self._add(name) for name in names]
        for name, combo in self.combos.items():
            combo.select(roles[name])
        unlisted = len(roles) - len(names)
        self._unlisted.setText(
            tr("Not listed: {unlisted:,} columns in the middle of the table.", unlisted=unlisted)
        )
        self._unlisted.setVisible(unlisted > 0)

    def _add(self, name: str) -> QWidget:
        caption = label(role="muted")
        metrics = self.fontMetrics()
        caption.setText(metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, NAME_WIDTH))
        caption.setToolTip(tooltip(name))
        caption.setFixedWidth(NAME_WIDTH)
        combo = self.combos[name] = Combo()
        describe(combo, tr("role of {name}", name=name), tr("What this column is used for."))
        combo.offer(((role, tr(help)) for role, help in ROLES.items()), _role_caption)
        combo.activated.connect(lambda: self._apply(name, combo.currentData()))
        line = frame("", row(caption, combo))
        self._column.addWidget(line)
        return line


def _role_caption(role: str) -> str:
    return {
        "label": tr_as("role", "label"),
        "numbers": tr_as("role", "numbers"),
        "categories": tr_as("role", "categories"),
        "ignore": tr_as("role", "ignore"),
    }[role]


def _ends(names: Sequence[str], most: int) -> list[str]:
    """At most this many of the names: the first and the last ones."""
    return list(names) if len(names) <= most else [*names[: most // 2], *names[-most // 2 :]]
