"""The small dialogs: the shortcuts, and About."""

import re

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QAction, QKeySequence
from PyQt6.QtWidgets import QDialog, QGridLayout, QLayout, QWidget

from ravine.app.controls.layout import column, row
from ravine.app.controls.widgets import button, label
from ravine.core.base.language import tr, translatable

GESTURES = (
    (translatable("Play or pause"), translatable("Space")),
    (translatable("Step back, step forward"), translatable("Left, Right")),
    (translatable("To the start, to the end"), translatable("Home, End")),
    (translatable("Move the start"), translatable("Drag the handle, or click")),
    (translatable("Move it without snapping"), translatable("Alt and drag")),
    (translatable("Fit the view to the paths"), "F"),
    (translatable("Add a note"), translatable("Right-click the plot")),
    (translatable("Pan, or orbit in 3D"), translatable("Drag")),
    (translatable("Zoom"), translatable("Scroll")),
    (translatable("Cancel a drag, or leave the presentation"), translatable("Esc")),
)
ABOUT = translatable(
    "See why neural networks train, or don't.\n\n"
    "Ravine's own code is under the MIT licence. PyQt6, and the encoders that PyAV carries, are "
    "under the GPL. The font is Inter, under the SIL Open Font License. The digits are from MNIST, "
    "by Yann LeCun, Corinna Cortes and Christopher Burges."
)


def _open(parent: QWidget, title: str, body: QLayout) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    close = button(tr("Close"), "", dialog.reject)
    dialog.setLayout(column(body, row(None, close), spacing=14, margins=18))
    dialog.open()


def show_about(parent: QWidget) -> None:
    from importlib.metadata import version

    text = label(tr(ABOUT), wrap=True)
    text.setFixedWidth(400)
    _open(parent, tr("About Ravine"), column(label("Ravine " + version("ravine"), "strong"), text))


def show_shortcuts(parent: QWidget) -> None:
    """The menus' shortcuts are read from the menus, so this list cannot go out of date."""
    keyed = [action for action in parent.actions() if not action.shortcut().isEmpty()]
    entries = [(tr(what), tr(keys)) for what, keys in GESTURES]
    entries += map(_shortcut_of, keyed)
    grid, rows = QGridLayout(), (len(entries) + 1) // 2
    grid.setHorizontalSpacing(22)
    for index, (what, keys) in enumerate(entries):
        grid.addWidget(label(what, "muted"), index % rows, index // rows * 2)
        grid.addWidget(label(keys), index % rows, index // rows * 2 + 1)
    _open(parent, tr("Shortcuts"), grid)


def _shortcut_of(action: QAction) -> tuple[str, str]:
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    return re.sub(r"\(&\w\)|&|…", "", action.text()), keys  # Japanese adds the letter: 開く(&O)
