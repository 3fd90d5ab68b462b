"""The words that say why a figure does not show the current settings."""

from PyQt6.QtCore import Qt, pyqtSignal
from PyQt6.QtWidgets import QLabel, QWidget

from ravine.app.controls.layout import row


class StatusLabel(QLabel):
    """It lies over the figure's corner. In the bar, it would push Run away from the pointer."""

    changed = pyqtSignal()

    def __init__(self, figure: QWidget) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.setProperty("role", "warning")
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setContentsMargins(10, 5, 10, 5)
        self.setMinimumWidth(1)
        corner = row(margins=(12, 4, 12, 0))
        corner.addWidget(self, alignment=Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
        corner.setSizeConstraint(corner.SizeConstraint.SetNoConstraint)
        figure.setLayout(corner)
        self.hide()

    def setText(self, a0: str | None) -> None:
        if a0 != self.text():
            super().setText(a0)
            self.setVisible(bool(a0))
            self.changed.emit()
