"""One picture as the bytes of a PNG, SVG or PDF file, with its scene inside."""

import re
import struct
import unicodedata
import zlib
from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

from PyQt6.QtCore import QBuffer, QByteArray, QMarginsF, QPointF, QRectF, QSizeF
from PyQt6.QtGui import (
    QColor,
    QImage,
    QPagedPaintDevice,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PyQt6.QtSvg import QSvgGenerator

from ravine.app.drawing.figure import paint_whole
from ravine.app.drawing.halo import HALO
from ravine.app.drawing.painter import Painter
from ravine.app.drawing.text import one_line
from ravine.app.drawing.theme import FAMILY
from ravine.app.export.animation import Animation
from ravine.core.base.language import tr

# A viewer uses the first of these that it has. None is wider than ours, so nothing collides, and
# all but the last few give the l a tail.
FAMILIES = (  # not translated
    f"'{FAMILY}', 'Trebuchet MS', Ubuntu, 'Fira Sans', Cantarell, Inter, "
    "Helvetica, Arial, 'Liberation Sans', sans-serif"
)
TAILED_L = "font-feature-settings: 'cv05'"  # in Inter
XMP = (
    b'<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">'
    b'<dc:source>%s</dc:source></rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
)


def png(animation: Animation, moment: float = 1.0) -> bytes:
    image = animation.image(moment)
    dots_per_metre = round(image.width() / animation.options.inches[0] / 0.0254)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    content, chunk = encoded(image, "PNG", 75), b"tEXtComment\0" + animation.stamp(moment)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return content[:33] + framed + content[33:]  # after the signature and the header chunk


def svg(animation: Animation) -> bytes:
    generator, buffer = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), _buffer()
    generator.setOutputDevice(buffer)
    generator.setViewBox(QRectF(QPointF(), animation.page))
    generator.setResolution(96)
    generator.setTitle(one_line(animation.scene.title) or "Ravine")
    generator.setDescription(tr("Made with Ravine"))
    labels: list[str] = []
    _paint(generator, animation, 1, partial(_SvgPainter, labels))
    text = buffer.data().data().decode()
    width, height = animation.options.inches
    size = f'width="{width:g}in" height="{height:g}in"'  # not translated
    text = text.replace("<svg ", f"<svg {size} ", 1)
    text = text.replace(" viewBox=", f' style="{TAILED_L}" viewBox=', 1)
    text = text.replace("<title>", f"<metadata>{animation.stamp().decode()}</metadata>\n<title>", 1)
    text = re.sub(r"<g [^>]*>\s*</g>\s*", "", text)  # Qt opens a group for each change of pen
    own = one_line(animation.scene.font).replace("\\", "\\\\").replace("'", "\\'")
    families = escape(f"'{own}', ") + FAMILIES if own else FAMILIES
    text = re.sub(r'font-family="[^"]*"', lambda found: f'font-family="{families}"', text)
    return re.sub(r">#(\d+)(?=</text>)", lambda found: f">{labels[int(found[1])]}", text).encode()


class _SvgPainter(Painter):
    """Draws a number in place of each label, and keeps the label to be put in afterwards.

    Qt would split a label wherever its script changes, and each piece would lose its direction.
    """

    def __init__(self, labels: list[str], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._labels = labels

    def write(self, start: QPointF, text: str) -> None:
        directions = (unicodedata.bidirectional(character) for character in text)
        if next((found for found in directions if found in ("L", "R", "AL")), "L") != "L":
            text = f"\N{RIGHT-TO-LEFT EMBEDDING}{text}\N{POP DIRECTIONAL FORMATTING}"
        self.qt.drawText(start, f"#{len(self._labels)}")
        self._labels.append(escape(text, quote=False))

    def write_halo(self, start: QPointF, text: str) -> None:
        """The halo is text too, so that it fits whichever font the viewer uses."""
        self.qt.setPen(QColor(self.theme.paper))
        self.write(start, text)
        rim = f'stroke="{self.theme.paper}" stroke-width="{HALO}" stroke-linejoin="round"'
        self._labels[-1] = f'<tspan {rim} aria-hidden="true">{self._labels[-1]}</tspan>'


def pdf(animation: Animation) -> bytes:
    inches = QSizeF(*animation.options.inches)
    size = QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    writer, buffer = pdf_writer(size, animation.scene.title, animation.stamp())
    _paint(writer, animation, 96 * inches.width() / animation.page.width())
    return buffer.data().data()


def pdf_writer(size: QPageSize, title: str, stamp: bytes) -> tuple[QPdfWriter, QBuffer]:
    """A writer that counts in 1/96 inch, and the buffer that it fills."""
    buffer = _buffer()
    writer = QPdfWriter(buffer)
    writer.setResolution(96)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    writer.setPdfVersion(QPagedPaintDevice.PdfVersion.PdfVersion_1_4)
    writer.setCreator("Ravine")
    writer.setTitle(title)
    writer.setDocumentXmpMetadata(QByteArray(XMP % stamp))
    return writer, buffer


def encoded(image: QImage, kind: str, quality: int) -> bytes:
    buffer = _buffer()
    if not image.save(buffer, kind, quality):
        raise MemoryError
    return buffer.data().data()


def _buffer() -> QBuffer:
    """Qt's writers report success on a full disk, so they write to memory."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def _paint(
    device: QPaintDevice,
    animation: Animation,
    scale: float,
    make_painter: Callable[..., Painter] = Painter,
) -> None:
    with QPainter(device) as qt_painter:
        qt_painter.scale(scale, scale)
        paint_vectors(qt_painter, animation, make_painter)


def paint_vectors(
    qt_painter: QPainter, animation: Animation, make_painter: Callable[..., Painter] = Painter
) -> None:
    """Paint the still picture, in the figure's own units."""
    figure, position = animation.at(1.0)
    page = QRectF(QPointF(), animation.page)
    qt_painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
    paint_whole(make_painter(qt_painter, figure.look, page, None), figure, page, position)
