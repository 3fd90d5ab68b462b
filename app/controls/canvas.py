"""The widget that shows a figure, and turns pointer events into data coordinates."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, pyqtSignal
from PyQt6.QtGui import (
    QColor,
    QContextMenuEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
)

from ravine.app.controls.canvas_items import LEFT, Area
from ravine.app.controls.style import current_theme
from ravine.app.controls.widgets import delay
from ravine.app.drawing.figure import Figure, MakeFigure, Region, fit, note_region
from ravine.app.drawing.painter import Look
from ravine.app.drawing.theme import faded
from ravine.app.runtime.frame_renderer import FrameRenderer, FrameRequest
from ravine.app.state.playback import Playback
from ravine.core.base.language import tr

REST_MS = 200  # a pointer that stays for this long gets the exact picture, also during a drag


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    """Each signal names a Region of the figure first."""

    pointed = pyqtSignal(str, float, float)  # a click, or a move within a "point" or handle drag
    panned = pyqtSignal(str, float, float, float)  # the view's shift in x and y, and its growth
    boxed = pyqtSignal(str, object, object)  # two opposite corners
    released = pyqtSignal(str)  # the end of any click, drag or turn of the wheel
    hovered = pyqtSignal(str, object)  # a point, or None on leaving
    laid_out = pyqtSignal()  # `figure` is new
    rested = pyqtSignal()  # the pointer has stopped, after `hurry`
    menu_requested = pyqtSignal(QPointF)  # these two give a point of the figure's page
    double_clicked = pyqtSignal(QPointF)

    figure: Figure[Any] | None = None
    magnification = _wanted_magnification = 1.0
    smallest_page = QSizeF(1, 1)  # with less room than this, the figure is scaled down
    modifiers = Qt.KeyboardModifier.NoModifier  # the keys that the last mouse event had
    _pointer = QPointF()  # where that event was
    _look: Look | None = None
    _scene_look = Look()
    drafting = False  # the pointer is moving, and figures are drawn coarsely
    _orbiting = False
    _postponed = False  # laying out waits until the canvas is visible
    _source: tuple[MakeFigure, object] | None = None

    def __init__(self, playback: Playback | None = None, name: str = "") -> None:
        super().__init__(background=None)
        self.setAccessibleName(name or tr("Figure"))
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setViewportUpdateMode(self.ViewportUpdateMode.BoundingRectViewportUpdate)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAcceptDrops(False)  # the window takes them
        self.setMinimumSize(160, 90)
        self._playback = playback
        self._faded = False
        self._note = ""
        self._renderer = FrameRenderer(self)
        self._renderer.laid_out.connect(self._take)
        self._renderer.painted.connect(self.viewport().update)
        self._areas: list[Area] = []
        self._rest = delay(self, self.rest)
        self.panned.connect(self._start_orbit)
        self.released.connect(self.rest)
        if playback:
            playback.moved.connect(self._redraw)

    @property
    def behind(self) -> bool:
        """Whether `figure` is older than the result that was last displayed."""
        return self._renderer.laying_out

    def display(self, make: MakeFigure, result: object) -> None:
        self._source, self._note = (make, result), ""
        self._lay_out()

    def empty(self, note: str = "") -> None:
        """Show no figure, only a sentence."""
        self._source, self.figure, self._note = None, None, note
        self._renderer.clear()
        self._place_areas([])

    def hurry(self) -> None:
        """A drag has moved. Figures are drafts until it ends, or rests for REST_MS."""
        self.drafting = True
        self._rest.start(REST_MS)

    def rest(self) -> None:
        """Draw the exact picture."""
        if self.drafting:
            self.drafting = self._orbiting = False
            self._rest.stop()
            if self._look is not None and self._look.draft:
                self._lay_out()
            self.rested.emit()

    def end_drag(self) -> bool:
        """Act as if the buttons had been released. Return whether there was a drag."""
        if self.scene().dragItem is None:
            self.scene().clickEvents.clear()  # or the release would be a click
            return False
        for area in self._areas:
            area.rbScaleBox.hide()
        for button in list(self.scene().dragButtons):
            at, none = self._pointer, Qt.MouseButton.NoButton
            kind, on_screen = QEvent.Type.MouseButtonRelease, self.mapToGlobal(at)
            self.mouseReleaseEvent(QMouseEvent(kind, at, on_screen, button, none, self.modifiers))
        return True

    def veil(self, veiled: bool) -> None:
        """Fade a figure that no longer matches the controls."""
        if veiled != self._faded:
            self._faded = veiled
            self.viewport().update()

    def take_look(self, look: Look) -> None:
        """Use this look's font, axis labels and notes."""
        if look != self._scene_look:
            self._scene_look = look
            self._lay_out()

    def magnify(self, magnification: float) -> None:
        self._wanted_magnification = magnification
        self._lay_out()

    def drawBackground(self, painter: QPainter, rect: QRectF) -> None:
        theme, whole = current_theme(), QRectF(self.viewport().rect())
        if self.figure is None:
            painter.fillRect(whole, QColor(theme.paper))
            painter.setPen(QColor(theme.muted))
            painter.drawText(
                whole, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._note
            )
            return
        request = self._request(self.figure)
        frame = self._renderer.frame(request)
        if frame.isNull():
            painter.fillRect(whole, QColor(theme.paper))
        size = QSizeF(request.size) / self.devicePixelRatioF()
        painter.drawImage(QRectF(QPointF(), size), frame)  # an old frame is stretched
        if self._faded:
            painter.fillRect(whole, faded(theme.paper, 0.55))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def showEvent(self, event: QEvent) -> None:
        super().showEvent(event)
        if self._postponed:
            self._lay_out()

    def hideEvent(self, event: QEvent) -> None:
        super().hideEvent(event)
        self._renderer.rest()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._look is not None and self._look.theme != current_theme():
            self._lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the window handles the keys

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            # A menu or a dialog that opens during a drag takes the release of its button.
            if self.scene().clickEvents and not _had_a_button_down(event):
                self.end_drag()
            self.modifiers, self._pointer = event.modifiers(), event.position()
        elif event.type() == QEvent.Type.WindowDeactivate:
            self.end_drag()
        return bool(super().viewportEvent(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # A menu takes the right button's release, and pyqtgraph would then ignore the next drag.
        if event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        # A pan or a knob takes the move itself. pyqtgraph would first search for hovered items.
        dragged = self.scene().dragItem if event.buttons() else None
        if not (dragged and dragged.follow(event.position())):
            super().mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == LEFT:
            super().mouseDoubleClickEvent(event)
            self.double_clicked.emit(event.position() / self.magnification)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.scene().dragItem is None:
            self.menu_requested.emit(QPointF(event.pos()) / self.magnification)

    def _lay_out(self) -> None:
        self._postponed = not self.isVisible()
        room, page = self.size(), self.smallest_page
        self.magnification = min(
            self._wanted_magnification, room.width() / page.width(), room.height() / page.height()
        )
        if self._source is not None and not self._postponed:
            page = QSizeF(self.size()) / self.magnification
            self._look = replace(
                self._scene_look,
                theme=current_theme(),
                on_screen=True,
                turns=self._orbiting,
                draft=self.drafting,
            )
            like = self._request(self.figure) if self.drafting and self.figure else None
            self._renderer.lay_out(partial(fit, *self._source, page, self._look), like)

    def _start_orbit(self, region: str) -> None:
        self._orbiting = region == "orbit"
        self.hurry()

    def _take(self, figure: Figure[Any]) -> None:
        self.figure = figure
        self._place_areas([*figure.regions(), *map(note_region, figure.plot_notes)])
        self.laid_out.emit()

    def _place_areas(self, regions: list[Region]) -> None:
        # Areas are kept for reuse: one may be in the middle of a drag.
        self._areas += [Area(self) for _ in regions[len(self._areas) :]]
        for index, area in enumerate(self._areas):
            area.take(regions[index] if index < len(regions) else None)
        self._redraw()

    def _redraw(self) -> None:
        position = self._playback.position if self._playback else math.inf
        for area in self._areas:
            area.setVisible(area.region is not None and area.region.since <= position)
        if self.figure is None:
            self.viewport().update()
        elif self.isVisible() and not self._renderer.painting:  # or else it is asked for after that
            self._renderer.frame(self._request(self.figure))

    def _request(self, figure: Figure[Any]) -> FrameRequest:
        ratio = self.devicePixelRatioF()
        size = (QSizeF(self.viewport().size()) * ratio + QSizeF(0.49, 0.49)).toSize()
        position = self._playback.position if self._playback else figure.length
        return FrameRequest(figure, position, size, ratio * self.magnification)


def _had_a_button_down(event: QMouseEvent) -> bool:
    """Whether a button was held just before this event. A press or a release changes its own."""
    return bool(event.buttons() ^ event.button())
