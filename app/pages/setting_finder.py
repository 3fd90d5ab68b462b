"""Brings the controls that a lesson's question is about into sight."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from PyQt6 import sip
from PyQt6.QtCore import QObject, Qt
from PyQt6.QtWidgets import QScrollArea, QWidget

from ravine.app.controls.cards import RunCard
from ravine.app.controls.form import Fields
from ravine.app.controls.style import current_theme
from ravine.app.controls.widgets import Fold, delay
from ravine.app.state.store import Place
from ravine.core.network.model.norms import NORMS
from ravine.core.network.model.settings import NORM_KEY

LAYOUT_DELAY_MS = 60  # a drawer that has just been opened has no size yet
MARGIN = 70  # above and below a control, so that the name of its card is usually in sight too
UNASKED = ("label", "inspected_row")  # a web page needs these, but a student does not type them
MARKED = (
    "#marked {{ background: #30{accent}; border-radius: 5px }}"
    "QLineEdit, QComboBox {{ border-color: #{accent} }}"
)


class SettingFinder(QObject):
    """Opens the drawers that hide some settings, tints their controls and scrolls to them."""

    def __init__(self, panel: QScrollArea) -> None:
        super().__init__(panel)
        self._panel = panel
        self._found: list[QWidget] = []
        self._scroll_due = delay(self, self._scroll)

    def point_at(self, change: str) -> None:
        """`change` is that of a question. An empty one removes the tint."""
        try:
            settings = list(_settings_in(tomllib.loads(change)))
        except (ValueError, RecursionError):  # the export of a web page reports this
            settings = []
        self._tint(False)
        self._found = [found for place, key in settings if (found := self._find(place, key))]
        self._tint(True)
        if self._found:
            self._scroll_due.start(LAYOUT_DELAY_MS)

    def _find(self, place: Place, key: str) -> QWidget | None:
        cards = self._panel.findChildren(RunCard)
        card = next((card for card in cards if card.place == place and not card.isHidden()), None)
        if card and key == "visible":
            return card.shown
        if not card and len(place) != 1:
            return None
        owner = card or self._panel
        handles = [card.fold] if card else [fold.button for fold in owner.findChildren(Fold)]
        if control := _control_in(owner, key):
            return control
        for handle in handles:
            if handle.isVisibleTo(self._panel) and not handle.isChecked():
                handle.setChecked(True)
                if control := _control_in(owner, key):
                    return control
                handle.setChecked(False)
        return None

    def _remaining(self) -> list[QWidget]:
        """A control is deleted when its run gets another optimizer."""
        return [widget for widget in self._found if not sip.isdeleted(widget)]

    def _tint(self, is_on: bool) -> None:
        sheet = MARKED.format(accent=current_theme().accent.lstrip("#"))
        for widget in self._remaining():
            widget.setObjectName("marked" if is_on else "")
            widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground, is_on)
            widget.setStyleSheet(sheet if is_on else "")

    def _scroll(self) -> None:
        for widget in reversed(self._remaining()):
            middle = widget.mapTo(self._panel.widget(), widget.rect().center())
            self._panel.ensureVisible(0, middle.y(), 0, MARGIN)


def _settings_in(table: Mapping[str, Any], place: Place = ()) -> Iterator[tuple[Place, str]]:
    """The section of each setting, and the key of its control."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _settings_in(value, (*place, int(key) - 1 if key.isdecimal() else key))
        elif key not in UNASKED:
            yield place, NORM_KEY if key in NORMS else key


def _control_in(owner: QWidget, key: str) -> QWidget | None:
    controls = (fields.controls.get(key) for fields in owner.findChildren(Fields))
    return next((control for control in controls if control and control.isVisibleTo(owner)), None)
