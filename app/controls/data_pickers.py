"""Choosing the data, and among the names that it holds."""

from collections import Counter
from collections.abc import Callable, Sequence

from PyQt6.QtCore import pyqtSlot

from ravine.app.controls.fields import ChoiceControl
from ravine.app.store import Store
from ravine.core.network.built_in import BUILT_IN
from ravine.core.network.data import Data
from ravine.core.parameters import Choice, declared

MOST_OFFERED = 1000  # names in a list; a wide table's first and last are the likely ones
_BUILT_IN = [Data(name) for name in BUILT_IN]


class Picker(ChoiceControl):
    """A choice among names that only the data knows."""

    def __init__(self, key: str, apply: Callable[[str], None]) -> None:
        super().__init__(key, Choice(declared(Data)[key].help, ()), lambda text, _: apply(text))
        self._options: tuple[str, ...] = ()

    def offer(self, names: Sequence[str], current: str) -> None:
        if len(names) > MOST_OFFERED:
            names = [*names[: MOST_OFFERED // 2], *names[-MOST_OFFERED // 2 :]]
        options = tuple(dict.fromkeys([*names, current]))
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
        """By name; files that share one go by their whole paths."""
        found = [*_BUILT_IN, *self._store.own_data.values()]
        uses = Counter(data.name for data in found)
        return {data.name if uses[data.name] == 1 else data.source: data for data in found}

    @pyqtSlot()
    def _refresh(self) -> None:
        sources, current = self._sources(), self._store.scene.data.source
        self.offer(list(sources), next(n for n, data in sources.items() if data.source == current))

    def _use(self, name: str) -> None:
        self._store.set(self._store.scene.with_data(self._sources()[name]))
