"""A user's axis labels for a grid of plots, which has no room to label each of them."""

from PyQt6.QtCore import QRectF

from ravine.app.drawing.look import Look
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import NORMAL, SMALL, text_width

ROOM = 16


class SharedLabels:
    """One label below the whole grid, and one at its left. `rest` is the room for the grid."""

    def __init__(self, rect: QRectF, look: Look, panel: str = "") -> None:
        self.x, self.y = look.own_labels(panel)
        self.rest = rect.adjusted(ROOM * bool(self.y), 0, 0, -ROOM * bool(self.x))

    def paint(self, painter: Painter) -> None:
        rest, muted = self.rest, painter.theme.muted
        for text, at, room, vertical in (
            (self.x, (rest.center().x(), rest.bottom() + ROOM / 2), rest.width(), False),
            (self.y, (rest.left() - ROOM / 2, rest.center().y()), rest.height(), True),
        ):
            size = NORMAL if text_width(text) < room else SMALL
            painter.text(*at, text, muted, size=size, align="centre", room=room, vertical=vertical)
