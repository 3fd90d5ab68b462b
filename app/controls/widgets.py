"""Small widgets that know nothing of the scene. Text in them is always plain text."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from PyQt6.QtCore import QEvent, QObject, QSize, Qt, QTimer, pyqtSignal
from PyQt6.QtGui import QColor, QFont, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PyQt6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from ravine.app.controls.layout import column
from ravine.app.controls.style import current_theme, icon, repolish
from ravine.app.drawing.theme import SMALL, font, text_width
from ravine.core.base.errors import BadInput
from ravine.core.base.language import tr


def tooltip(text: str) -> str:
    lines = "<br>".join(map(html.escape, text.splitlines()))
    return f"<qt>{lines}</qt>" if text else ""


def with_keys(help: str, keys: str) -> str:
    shortcut = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    return tr("{help} ({keys}).", help=help, keys=shortcut)


def describe(widget: QWidget, name: str, help: str = "") -> None:
    """Give a widget its accessible name and its tooltip."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(help)
    widget.setToolTip(tooltip(help or name))


def set_style_property(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet looks at."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        labels = widget.findChildren(QLabel, options=Qt.FindChildOption.FindDirectChildrenOnly)
        for styled in (widget, *labels):
            repolish(styled)


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Roles: muted, heading, strong, error, warning."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    if wrap:  # one long word must not widen the window
        widget.setMinimumWidth(1)
    return widget


def button(
    text: str, help: str, action: Callable[[], Any] | None = None, role: str = ""
) -> QPushButton:
    """Roles: primary, quiet."""
    widget = QPushButton(text)
    widget.setAutoDefault(False)
    _set_up(widget, text.strip("+… "), help, action, role)
    return widget


def one_of(
    captions: Mapping[str, tuple[str, str]], choose: Callable[[str], Any]
) -> dict[str, QPushButton]:
    """For each key a button with that text and help. One of them is checked at a time."""
    buttons = {
        key: button(*texts, partial(choose, key), "quiet") for key, texts in captions.items()
    }
    for widget in buttons.values():
        widget.setCheckable(True)
        widget.setAutoExclusive(True)
    return buttons


def progress_bar() -> QProgressBar:
    widget = QProgressBar()
    widget.setAccessibleName(tr("Progress"))
    widget.setTextVisible(False)
    return widget


def delay(parent: QObject, action: Callable[[], Any]) -> QTimer:
    """A timer that does this once, after each `start`."""
    timer = QTimer(parent)
    timer.setSingleShot(True)
    timer.timeout.connect(action)
    return timer


def disconnect_all(sender: QObject) -> None:
    """Disconnect the signals that the sender's own class declares."""
    for name, value in vars(type(sender)).items():
        if isinstance(value, pyqtSignal):
            with suppress(TypeError):  # nothing is connected to it
                getattr(sender, name).disconnect()


def icon_button(
    picture: str, name: str, action: Callable[[], Any] | None = None, role: str = ""
) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(picture))
    widget.setIconSize(QSize(16, 16))
    _set_up(widget, name, "", action, role)
    return widget


def _set_up(
    widget: QAbstractButton, name: str, help: str, action: Callable[[], Any] | None, role: str
) -> None:
    describe(widget, name, help)
    widget.setProperty("role", role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, Space still plays
    widget.pressed.connect(leave_field)
    if action:
        widget.clicked.connect(lambda: action())


def finish_typing() -> None:
    """Menus take no focus, so a field would otherwise keep what was typed in it."""
    if isinstance(field := QApplication.focusWidget(), QLineEdit) and field.isModified():
        field.editingFinished.emit()


def leave_field() -> None:
    """A click elsewhere enters what was typed, and gives the keys back to playback."""
    if isinstance(field := QApplication.focusWidget(), QLineEdit):
        field.clearFocus()


def attach_menu(widget: QPushButton | QToolButton, menu: QMenu) -> None:
    widget.setMenu(menu)
    # The button gets no event when the pointer leaves it for the menu.
    menu.aboutToHide.connect(lambda: widget.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))


def add_action(menu: QMenu, text: str, action: Callable[[], Any], help: str = "") -> Any:
    entry = menu.addAction(text)
    assert entry is not None
    entry.setToolTip(tooltip(help))
    entry.triggered.connect(finish_typing)
    entry.triggered.connect(lambda: action())
    menu.setToolTipsVisible(menu.toolTipsVisible() or bool(help))
    return entry


def add_heading(menu: QMenu, text: str) -> None:
    """Start a named group of entries. Qt's own sections lose their text in most styles."""
    if not menu.isEmpty():
        menu.addSeparator()
    heading = menu.addAction(text)
    assert heading is not None
    heading.setEnabled(False)
    font = menu.font()
    font.setWeight(font.Weight.DemiBold)  # the boldest face that Ravine has
    heading.setFont(font)


def caption(text: str) -> QLabel:
    """The label at the left of a control. All are of one width, so that the controls line up."""
    widget = label(text, "muted", wrap=True)
    widget.setFixedWidth(82)
    face = QFont()
    face.setFeature(QFont.Tag("palt"), 1)  # proportional kana, so that a word of seven fits
    widget.setFont(face)
    return widget


class Message(QLabel):
    """A mistake or a warning, which takes no room until there is one."""

    def __init__(self, role: str = "error") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        self.setProperty("role", role)
        self.hide()

    def say(self, text: str = "") -> None:
        if text != self.text():
            self.setText(text)
            self.setVisible(bool(text))

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Show the message of any BadInput that is raised inside the block."""
        try:
            yield
        except BadInput as error:
            self.say(str(error))


class Readout(QWidget):
    """Small text that changes often. Unlike a label, it never makes the window lay itself out."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.text = ""
        self.text_size = SMALL

    def magnify(self, scale: float) -> None:
        self.text_size = round(SMALL * scale)
        self.update()

    def say(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.update()

    def paintEvent(self, a0: QPaintEvent | None) -> None:
        if text_width(self.text, self.text_size) <= self.width():  # a cut sentence would confuse
            with QPainter(self) as painter:
                painter.setFont(font(self.text_size)[0])
                painter.setPen(QColor(current_theme().muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.text)


class TextInput(QLineEdit):
    """A line edit that passes the Export key to the window, and Undo too unless text was typed."""

    def event(self, a0: QEvent | None) -> bool:
        if isinstance(a0, QKeyEvent) and a0.type() == QEvent.Type.ShortcutOverride:
            history = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
            with_control = a0.modifiers() == Qt.KeyboardModifier.ControlModifier
            if (with_control and a0.key() == Qt.Key.Key_E) or (
                not self.isModified()
                and (any(map(a0.matches, history)) or (with_control and a0.key() == Qt.Key.Key_Y))
            ):
                return False
        return super().event(a0)


class Combo(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._options: list[tuple[str, str]] = []
        self.setMaxVisibleItems(24)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def offer(
        self, options: Iterable[tuple[str, str]], caption: Callable[[str], str] = str
    ) -> None:
        """Replace the items with these options and their tooltips, unless they are the same."""
        options = list(options)
        if options == self._options and self.count():
            return
        self._options = options
        self.clear()
        for index, (text, help) in enumerate(options):
            if not text:  # it ends a group
                self.insertSeparator(index)
                continue
            self.addItem(caption(text), text)
            self.setItemData(index, tooltip(help), Qt.ItemDataRole.ToolTipRole)

    def select(self, option: str) -> None:
        self.setCurrentIndex(self.findData(option))

    def show_names(
        self, names: Iterable[str], index: int, caption: Callable[[str], str] = str
    ) -> None:
        self.offer(((name, "") for name in names), caption)
        self.setCurrentIndex(index)

    def showPopup(self) -> None:
        leave_field()
        super().showPopup()

    def wheelEvent(self, e: QWheelEvent | None) -> None:
        if e is not None:
            e.ignore()  # the wheel scrolls the panel


class Drawer(QWidget):
    """Controls that are built and shown only when a button is checked."""

    def __init__(self, handle: QAbstractButton, build: Callable[[], QWidget | QLayout]) -> None:
        super().__init__()
        self._handle, self._build = handle, build
        handle.setCheckable(True)
        handle.setIcon(icon("right"))
        handle.toggled.connect(self._slide)
        self.hide()

    def fold(self) -> None:
        self._handle.setChecked(False)

    def _slide(self, shown: bool) -> None:
        if self.layout() is None:
            self.setLayout(column(self._build()))
        self.setVisible(shown)
        self._handle.setIcon(icon("down" if shown else "right"))


class Fold(QWidget):
    """A drawer under its title."""

    def __init__(self, title: str, build: Callable[[], QWidget | QLayout]) -> None:
        super().__init__()
        self.button = button(title, tr("Show or hide these settings."), role="fold")
        self.setLayout(column(self.button, Drawer(self.button, build), spacing=4))


class Scroller(QScrollArea):
    """A column of a fixed width that scrolls when it is too tall."""

    def __init__(self, name: str, width: int, content: QWidget) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setFixedWidth(width)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(content)

    def keyPressEvent(self, a0: QKeyEvent | None) -> None:
        if a0 is not None:
            a0.ignore()  # the arrow keys step the animation
