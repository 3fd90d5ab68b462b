"""A tinted strip of text that can be dismissed: a lesson, or news from the window."""

from collections.abc import Callable

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame

from ravine.app.controls.layout import column, row
from ravine.app.controls.widgets import Message, button, icon_button, restyle


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.heading, self.text, self.aside = Message("strong"), Message(""), Message("muted")
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._action: Callable[[], None] | None = None
        self.action = button("", "", self._act)
        self.dismiss = icon_button("close", "Dismiss", self.hide)
        layout = row(
            column(self.heading, self.text, self.aside, spacing=2),
            self.action,
            margins=(12, 7, 6, 7),
        )
        layout.addWidget(self.dismiss, alignment=Qt.AlignmentFlag.AlignTop)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def say(
        self,
        text: str,
        *,
        heading: str = "",
        aside: str = "",
        error: bool = False,
        offer: tuple[str, Callable[[], None]] | None = None,
    ) -> None:
        self.heading.say(heading)
        self.text.say(text)
        self.aside.say(aside)
        restyle(self.text, "role", "error" if error else "")
        title, self._action = offer or ("", None)
        self.action.setText(title)
        self.action.setAccessibleName(title)
        self.action.setVisible(offer is not None)
        self.setVisible(bool(text or heading or aside))

    def _act(self) -> None:
        self.hide()
        if self._action:
            self._action()
