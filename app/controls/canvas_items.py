"""The invisible areas and the knobs that a canvas lays over its figure."""

import math
from functools import lru_cache
from typing import Any

import pyqtgraph as pg
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import (
    QColor,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
)

from ravine.app.controls.style import current_theme
from ravine.app.controls.widgets import delay
from ravine.app.drawing.figure import Region
from ravine.app.drawing.theme import Theme, faded

LEFT = Qt.MouseButton.LeftButton
KNOB_RADIUS = 16
KNOB_BOX = QRectF(-KNOB_RADIUS, -KNOB_RADIUS, 2 * KNOB_RADIUS, 2 * KNOB_RADIUS)


class Area(pg.ViewBox):  # type: ignore[misc]
    """An invisible view over one Region. Its range is the unit square, so zooms are fractions."""

    def __init__(self, canvas: pg.GraphicsView) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.canvas = canvas
        self.region: Region | None = None
        self._held_at = QPointF()  # where a pan last had the pointer
        self._hovered_at: QPointF | None = None
        self.setFlag(self.GraphicsItemFlag.ItemIsFocusable, False)
        self.setFlag(self.GraphicsItemFlag.ItemHasNoContents)  # or each zoom repaints the old frame
        self.setRange(xRange=(0, 1), yRange=(0, 1))
        self.sigRangeChangedManually.connect(self._report_zoom)
        self._wheel_timer = delay(canvas, self._end_zoom)
        self.handle = _Handle(self)
        canvas.addItem(self)
        canvas.addItem(self.handle)

    def take(self, region: Region | None) -> None:
        self.region = region
        self.handle.place()
        if region is not None:
            rect, zoom = region.rect, self.canvas.magnification
            self.setGeometry(QRectF(rect.topLeft() * zoom, rect.size() * zoom))
            self.setMouseEnabled(region.drag == "pan", region.drag == "pan")
        if self._hovered_at is not None:  # other data may now be under a still pointer
            self.hover(self._hovered_at)

    def within(self, position: QPointF) -> QPointF:
        """The nearest point of the area, on the canvas."""
        rect = self.geometry()
        x = min(max(position.x(), rect.left()), rect.right())
        return QPointF(x, min(max(position.y(), rect.top()), rect.bottom()))

    def data_at(self, position: QPointF) -> tuple[float, float] | None:
        """The data at a point of the canvas. A point outside the area moves to its edge."""
        if self.region is None:
            return None
        point = self.within(position) / self.canvas.magnification
        return self.region.data_at(point.x(), point.y())

    def hover(self, position: QPointF | None) -> None:
        self._hovered_at = position
        if self.region is not None:
            data = None if position is None else self.data_at(position)
            self.canvas.hovered.emit(self.region.name, data)

    def point(self, position: QPointF) -> None:
        if self.region is not None and (data := self.data_at(position)) is not None:
            self.canvas.pointed.emit(self.region.name, *data)

    def release(self) -> None:
        if self.region is not None:
            self.canvas.released.emit(self.region.name)

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == LEFT:
            event.accept()
            self.point(event.scenePos())
            self.release()

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        region = self.region
        if region is None or region.drag == "none":
            return
        event.accept()
        if region.drag == "point":
            self.point(event.scenePos())
        elif region.drag == "pan":
            if event.isStart():
                self._held_at = QPointF(event.buttonDownScenePos())
                self.hover(None)
            self.follow(event.scenePos())
            grabbing = Qt.CursorShape.ClosedHandCursor
            self.setCursor(Qt.CursorShape.ArrowCursor if event.isFinish() else grabbing)
        elif not event.isFinish():
            self.updateScaleBox(event.buttonDownScenePos(), event.scenePos())
        elif self.rbScaleBox.isVisible():  # a drag that is broken off has hidden it
            self.rbScaleBox.hide()
            corners = [self.data_at(event.buttonDownScenePos()), self.data_at(event.scenePos())]
            if None not in corners:
                self.canvas.boxed.emit(region.name, *corners)
        if event.isFinish():
            self.release()

    def follow(self, pointer: QPointF) -> bool:
        """Go on with a pan. Return False for any other drag."""
        if self.region is None or self.region.drag != "pan":
            return False
        moved, self._held_at = QPointF(pointer) - self._held_at, QPointF(pointer)
        if not moved.isNull():
            (width, height), size = self.region.span, self.region.rect.size()
            moved /= self.canvas.magnification
            shift = -moved.x() / size.width() * width, moved.y() / size.height() * height
            self.canvas.panned.emit(self.region.name, *shift, 1)
        return True

    def updateScaleBox(self, first: QPointF, second: QPointF) -> None:
        super().updateScaleBox(self.mapFromScene(first), self.mapFromScene(second))
        self.rbScaleBox.setPen(pg.mkPen(current_theme().accent))
        self.rbScaleBox.setBrush(faded(current_theme().accent, 0.15))

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        if self.region is not None and self.region.drag == "pan":
            super().wheelEvent(event)
            self._wheel_timer.start(400)
        else:
            event.ignore()

    def hoverEvent(self, event: Any) -> None:
        self.hover(None if event.isExit() or self.scene().dragItem else event.scenePos())

    def _end_zoom(self) -> None:
        if self.canvas.scene().dragItem is None:
            self.release()

    def _report_zoom(self) -> None:
        (left, right), (bottom, top) = self.viewRange()
        self.setRange(xRange=(0, 1), yRange=(0, 1))
        if self.region is not None:
            width, height = self.region.span
            shift = (left + right - 1) / 2 * width, (bottom + top - 1) / 2 * height
            self.canvas.panned.emit(self.region.name, *shift, right - left)


class _Handle(pg.GraphicsObject):  # type: ignore[misc]
    """A knob to drag. It follows the pointer at once, even while the figure lags."""

    def __init__(self, area: Area) -> None:
        super().__init__()
        self._area = area
        self._grip: QPointF | None = None  # from the pointer to the centre, during a drag
        self._is_hovered = False
        self.setFlag(self.GraphicsItemFlag.ItemSendsGeometryChanges, False)
        self.setZValue(1)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def place(self) -> None:
        region, zoom = self._area.region, self._area.canvas.magnification
        if region is None or region.handle is None:
            self.hide()
        elif self._grip is None:
            self.setVisible(region.rect.adjusted(-1, -1, 1, 1).contains(*region.handle))
            if self.isVisible():
                self.setPos(QPointF(*region.handle) * zoom)
                self.setScale(zoom * (1 if region.rect.height() > 300 else 0.8))

    def boundingRect(self) -> QRectF:
        return KNOB_BOX

    def shape(self) -> QPainterPath:
        circle = QPainterPath()
        circle.addEllipse(KNOB_BOX)
        return circle

    def paint(self, painter: QPainter, *_: object) -> None:
        is_active = self._is_hovered or self._grip is not None
        knob = _knob(current_theme(), is_active, painter.deviceTransform().m11())
        painter.drawImage(self._snap() + KNOB_BOX.topLeft(), knob)

    def hoverEvent(self, event: Any) -> None:
        is_hovered = not event.isExit() and event.acceptDrags(LEFT)
        if is_hovered != self._is_hovered:
            self._is_hovered = is_hovered
            self.update()

    def mouseDragEvent(self, event: Any) -> None:
        if event.button() != LEFT:
            return
        event.accept()
        if event.isStart():
            self._grip = self.scenePos() - QPointF(event.buttonDownScenePos())
            self._area.hover(None)
        self.follow(event.scenePos())
        if event.isFinish():
            self._grip = None
            self._area.release()
            self.place()

    def follow(self, pointer: QPointF) -> bool:
        """Go on with a drag. Return False if there is none."""
        if self._grip is None:
            return False
        if (place := self._area.within(self._grip + pointer)) != self.scenePos():
            self.setPos(place)
            self._area.point(place)
        return True

    def _snap(self) -> QPointF:
        """From the pointer to the figure's own place for the knob, if that is near."""
        region, zoom = self._area.region, self._area.canvas.magnification
        if region is None or region.handle is None:
            return QPointF()
        shift: QPointF = (QPointF(*region.handle) * zoom - self.scenePos()) / zoom
        return shift if shift.manhattanLength() < 14 else QPointF()


@lru_cache(maxsize=4)
def _knob(theme: Theme, active: bool, scale: float) -> QImage:
    side = math.ceil(2 * KNOB_RADIUS * scale)
    image = QImage(side, side, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(0)
    with QPainter(image) as painter:
        painter.translate(KNOB_RADIUS, KNOB_RADIUS)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(theme.accent, 0.3) if active else faded(theme.ink, 0.12))
        painter.drawEllipse(QPointF(), 15.0, 15.0)
        painter.setPen(QPen(QColor(theme.ink), 1.5))
        painter.setBrush(QColor(theme.paper))
        painter.drawEllipse(QPointF(), 9.5, 9.5)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.ink))
        for _side in range(4):
            painter.drawPolygon(QPointF(0, -7), QPointF(2.6, -3.4), QPointF(-2.6, -3.4))
            painter.rotate(90)
    return image
