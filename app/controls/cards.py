"""A list of runs or rows as cards, each of which can be duplicated, moved and removed."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

from PyQt6.QtCore import QEvent, QObject, Qt, QTimer, pyqtSignal, pyqtSlot
from PyQt6.QtGui import QMouseEvent
from PyQt6.QtWidgets import QCheckBox, QFrame, QLayout, QMenu, QPushButton, QWidget

from ravine.app.controls.fields import Entry
from ravine.app.controls.form import Form, folded, in_sight
from ravine.app.controls.widgets import (
    Message,
    add_action,
    column,
    describe,
    discard,
    frame,
    icon_button,
    label,
    leave_field,
    restyle,
    row,
)
from ravine.app.store import Place, Store
from ravine.app.style import current_theme, icon
from ravine.core.errors import BadInput
from ravine.core.optimizers import OPTIMIZERS
from ravine.core.rule import Optimizer
from ravine.core.runs import Run, labels

CARDS_AT_ONCE = 6  # more follow a moment later, so that a long list never stalls the window


class Card(QFrame):
    """Subclasses fill `header` and `body`, and give the folded part in `build_details`."""

    clicked = pyqtSignal(int)

    def __init__(self, cards: "CardList", index: int) -> None:
        super().__init__()
        self.setObjectName("card")
        self.cards = cards
        self.store = cards.store
        self.index = index
        self.place = (*cards.place, index)
        self._details: QWidget | None = None
        self.fold = icon_button("right", "More settings")
        self.fold.setCheckable(True)
        self.fold.toggled.connect(self._show_details)
        self.menu = QMenu(self)
        add_action(self.menu, "Duplicate", lambda: cards.insert(index + 1, self.duplicate()))
        add_action(self.menu, "Move up", lambda: cards.swap(index, index - 1)).setEnabled(index > 0)
        add_action(self.menu, "Remove", lambda: cards.remove(index))
        self.more = icon_button("more", "Duplicate, move or remove")
        self.more.setMenu(self.menu)
        self.menu.aboutToHide.connect(self._unhover)
        self.more.setPopupMode(self.more.ToolButtonPopupMode.InstantPopup)
        self.header = row(spacing=4)
        top = row(self.header, self.fold, self.more, spacing=0)
        top.setStretch(0, 1)
        self.body = column(top, spacing=3, margins=(9, 4, 6, 7))
        self.setLayout(self.body)

    @property
    def section(self) -> Any:
        return self.store.scene.at(self.place)

    def duplicate(self) -> Any:
        return self.section

    def build_details(self) -> QLayout:
        return column(Form(self.store, self.place, folded()))

    def refresh(self) -> None:
        """Called whenever the list has changed. Forms look after themselves."""

    def mousePressEvent(self, a0: QMouseEvent | None) -> None:
        self.clicked.emit(self.index)

    def _unhover(self) -> None:
        self.more.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)

    def _show_details(self, shown: bool) -> None:
        if self._details is None:
            self._details = frame("", self.build_details())
            self.body.addWidget(self._details)
        self._details.setVisible(shown)
        self.fold.setIcon(icon("down" if shown else "right"))


class RunCard(Card):
    """A run: its colour, which also hides it, its name, and its settings."""

    OWN: tuple[str, ...] = ("optimizer", "label", "visible", "colour")

    def __init__(self, cards: "CardList", index: int) -> None:
        super().__init__(cards, index)
        self._colour = ""
        self.shown = QCheckBox()
        self.shown.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.shown.clicked.connect(self._set_visible)
        self.title = Entry("Run name", "Click to rename this run.")
        self.title.setProperty("role", "name")
        self.title.setMaxLength(100)
        self.title.entered.connect(self._rename)
        self.title.installEventFilter(self)
        self.kind = label(role="muted")
        self.kind.setMaximumWidth(100)
        for widget in (self.shown, self.title, self.kind):
            self.header.addWidget(widget)
        for pair in pairwise((self.shown, self.title, self.fold, self.more)):
            self.setTabOrder(*pair)
        self.form = Form(self.store, self.place, in_sight(self.OWN), self.expand)
        self.body.addWidget(self.form)
        self.trouble = Message()
        self.body.addWidget(self.trouble)
        rename = add_action(self.menu, "Rename", self._start_renaming)
        self.menu.insertAction(self.menu.actions()[0], rename)

    def expand(self, key: str, value: Any) -> dict[str, Any]:
        """All the changes that one edit brings."""
        return {key: value}

    def duplicate(self) -> Any:
        return self.section.edit(colour=None)

    def build_details(self) -> QLayout:
        return column(Form(self.store, self.place, folded(also=("optimizer",)), self.expand))

    def names(self) -> tuple[str, str]:
        """Its title, and what it is, which shows only if the title does not say."""
        return labels(self.cards.entries)[self.index], self.section.optimizer.name

    def refresh(self) -> None:
        self.form.refresh()  # subclasses may look at its controls
        run, (name, kind) = self.section, self.names()
        self.title.display(name)
        self.kind.setText("" if name.startswith(kind) else kind)
        self.shown.setChecked(run.visible)
        describe(self.shown, f"Show {name}", "Show or hide this run.")
        self.setAccessibleName(name)
        colour = current_theme().run(run.colour)
        if colour != self._colour:
            self._colour = colour
            self.setStyleSheet(
                f"QCheckBox::indicator:!focus {{ border-color: {colour} }}"
                f"QCheckBox::indicator:checked {{ background: {colour} }}"
                f"QSlider::sub-page:horizontal {{ background: {colour} }}"
            )

    def eventFilter(self, a0: QObject | None, a1: QEvent | None) -> bool:
        if a1 is not None and a1.type() == QEvent.Type.MouseButtonPress:
            self.clicked.emit(self.index)  # the name is most of the card's head
        return False

    def _set_visible(self, visible: bool) -> None:
        self.store.edit(self.place, {"visible": visible})

    def _rename(self, text: str) -> None:
        self.store.edit(self.place, {"label": text.strip()})
        self.refresh()

    def _start_renaming(self) -> None:
        self.title.setFocus()
        self.title.selectAll()


class CardList(QWidget):
    """A card for each section in the list at `place`."""

    clicked = pyqtSignal(int)
    refreshed = pyqtSignal()

    def __init__(self, store: Store, place: Place, card: Callable[["CardList", int], Card]) -> None:
        super().__init__()
        self.store = store
        self.place = tuple(place)
        self.cards: list[Any] = []
        self._card = card
        self._entries: object = None
        self.mistake = Message()
        self._column = column(self.mistake)
        self.setLayout(self._column)
        self._later = QTimer(self)
        self._later.setSingleShot(True)
        self._later.timeout.connect(self._rebuild)
        store.changed.connect(self._follow)
        self._rebuild()

    @property
    def entries(self) -> tuple[Any, ...]:
        entries: tuple[Any, ...] = self.store.scene.at(self.place)
        return entries

    def append(self, section: Any) -> None:
        self.insert(len(self.entries), section)

    def insert(self, index: int, section: Any) -> None:
        self._set([*self.entries[:index], section, *self.entries[index:]])

    def remove(self, index: int) -> None:
        self._set([*self.entries[:index], *self.entries[index + 1 :]])

    def swap(self, first: int, second: int) -> None:
        entries = list(self.entries)
        entries[first], entries[second] = entries[second], entries[first]
        self._set(entries)

    def outline(self, chosen: int | None) -> None:
        """Mark the card of the chosen run, counted from 1."""
        for card in self.cards:
            restyle(card, "chosen", card.index + 1 == chosen)

    def changeEvent(self, a0: QEvent | None) -> None:
        if a0 is not None and a0.type() == QEvent.Type.StyleChange:
            self._later.start()

    def _set(self, entries: list[Any]) -> None:
        try:
            self.store.edit(self.place[:-1], {str(self.place[-1]): entries})
        except BadInput as error:
            self.mistake.say(str(error))

    @pyqtSlot()
    def _follow(self) -> None:
        if self.entries != self._entries:
            self._rebuild()

    def _rebuild(self) -> None:
        self._entries = entries = self.entries
        self.mistake.say()
        while len(self.cards) > len(entries):
            card = self.cards.pop()
            self._column.removeWidget(card)
            discard(card)
        for index in range(len(self.cards), len(entries))[:CARDS_AT_ONCE]:
            self.cards.append(self._card(self, index))
            self.cards[index].clicked.connect(self.clicked)
            self._column.insertWidget(index, self.cards[index])
        for card in self.cards:
            card.refresh()
        if len(self.cards) < len(entries):
            self._later.start()
        self.refreshed.emit()


class AddRun(QPushButton):
    """A menu of the optimizers, plug-ins among them. `make` gives the run for the one picked."""

    def __init__(
        self,
        cards: CardList,
        make: Callable[[str], Run],
        help: str,
        offers: Callable[[type[Optimizer]], bool] = lambda kind: True,
    ) -> None:
        super().__init__("+ Add optimizer")
        describe(self, "Add optimizer", help)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pressed.connect(leave_field)
        self._cards, self._make, self._offers = cards, make, offers
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._list)
        self.setMenu(self._menu)

    def add(self, optimizer: str) -> None:
        try:
            self._cards.append(self._make(optimizer))
        except BadInput as error:  # a fault in a plug-in
            self._cards.mistake.say(str(error))

    def _list(self) -> None:
        self._menu.clear()
        for kind in filter(self._offers, OPTIMIZERS):
            add_action(self._menu, kind.name, partial(self.add, kind.name), kind.summary())
