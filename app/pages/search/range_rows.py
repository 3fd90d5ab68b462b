"""A row for each setting that a search can vary: whether it does, and over what range."""

from collections.abc import Callable, Mapping

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QCheckBox, QLayout, QWidget

from ravine.app.controls.fields import Control
from ravine.app.controls.layout import column, discard, row
from ravine.app.controls.widgets import describe, label
from ravine.core.base.language import tr
from ravine.core.base.notation import format_number, parse_number
from ravine.core.network.search_settings import Span, Varied

Apply = Callable[[str, Span | None], None]


class RangeRow(Control):
    """Its value is a range, or None while the setting does not vary."""

    parameter: Varied

    def __init__(self, key: str, varied: Varied, apply: Apply) -> None:
        super().__init__(key, varied, lambda span, dragging: apply(key, span))

    def build(self) -> QLayout:
        scale = (
            tr("It is drawn on a log scale.") if self.parameter.log else tr("It is drawn evenly.")
        )
        self.box = QCheckBox(self.name)
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.box.setMinimumHeight(24)
        describe(self.box, tr("Vary {name}", name=self.name), f"{tr(self.parameter.help)} {scale}")
        self.box.clicked.connect(self._toggle)
        self.fields = [
            self.entry(tr("{name} from", name=self.name)),
            self.entry(tr("{name} to", name=self.name)),
        ]
        for field in self.fields:
            field.setFixedWidth(72)
            field.entered.connect(self._typed)
        self._to = label(tr("to"), "muted")
        return row(self.box, None, self.fields[0], self._to, self.fields[1])

    def show_value(self) -> None:
        self.box.setChecked(self.value is not None)
        for widget in (*self.fields, self._to):
            widget.setVisible(self.value is not None)
        for field, end in zip(self.fields, self.value or (), strict=False):
            field.display(format_number(end, 8))

    def _toggle(self) -> None:
        self.submit(lambda: self.parameter.slider if self.box.isChecked() else None)
        self.box.setChecked(self.value is not None)

    def _typed(self) -> None:
        """Both ends are read, so a range can move past its old self one end at a time."""
        whole = self.parameter.whole
        self.submit(lambda: tuple(parse_number(f.text(), whole=whole) for f in self.fields))


class RangeRows(QWidget):
    """A row for each of some settings. They change with the run that is searched."""

    def __init__(self, apply: Apply) -> None:
        super().__init__()
        self.rows: dict[str, RangeRow] = {}
        self._apply = apply
        self._shown: list[tuple[object, ...]] = []
        self._column = column(spacing=2)
        self.setLayout(self._column)

    def display(self, settings: Mapping[str, Varied], ranges: Mapping[str, Span]) -> None:
        # By value, so that an edit of the run does not replace the row that has the focus.
        shown = [(key, *vars(varied).values()) for key, varied in settings.items()]
        if shown != self._shown:
            self._shown = shown
            self._rebuild(settings)
        for key, control in self.rows.items():
            if ranges.get(key) != control.value or control.mistake.text():
                control.display(ranges.get(key))

    def _rebuild(self, settings: Mapping[str, Varied]) -> None:
        for control in self.rows.values():
            self._column.removeWidget(control)
            discard(control)
        self.rows = {key: RangeRow(key, varied, self._apply) for key, varied in settings.items()}
        for control in self.rows.values():
            self._column.addWidget(control)
            control.display(None)
