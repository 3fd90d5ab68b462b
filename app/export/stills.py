"""One picture as the bytes of a PNG, SVG or PDF file, with its scene inside."""

import re
import struct
import zlib

from PyQt6.QtCore import QBuffer, QByteArray, QMarginsF, QPointF, QRectF, QSizeF
from PyQt6.QtGui import QPagedPaintDevice, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PyQt6.QtSvg import QSvgGenerator

from ravine.app.export.film import Film
from ravine.app.figures.figure import paint_whole
from ravine.app.figures.sketch import Sketch
from ravine.app.figures.theme import FAMILY
from ravine.core.scene_file import stamp

# Where the font is missing, these are slightly narrower, so nothing collides.
FAMILIES = f"{FAMILY}, Helvetica, Arial, 'Liberation Sans', 'Nimbus Sans', sans-serif"
XMP = (
    b'<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">'
    b'<dc:source>%s</dc:source></rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>'
)


def png(film: Film, share: float = 1.0) -> bytes:
    image, buffer = film.image(share), _buffer()
    dots_per_metre = round(image.width() / film.options.inches[0] / 0.0254)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    if not image.save(buffer, "PNG", 75):
        raise MemoryError
    content, chunk = buffer.data().data(), b"tEXtComment\0" + stamp(film.scene)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return content[:33] + framed + content[33:]  # after the signature and the header chunk


def svg(film: Film) -> bytes:
    generator, buffer = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), _buffer()
    generator.setOutputDevice(buffer)
    generator.setViewBox(QRectF(QPointF(), film.page))
    generator.setResolution(96)
    generator.setTitle("".join(filter(str.isprintable, film.scene.title)) or "Ravine")
    generator.setDescription("Made with Ravine")
    _paint(generator, film, 1)
    text = buffer.data().data().decode()
    width, height = film.options.inches
    text = text.replace("<svg ", f'<svg width="{width:g}in" height="{height:g}in" ', 1)
    text = text.replace("<title>", f"<metadata>{stamp(film.scene).decode()}</metadata>\n<title>", 1)
    text = re.sub(r"<g [^>]*>\s*</g>\s*", "", text)  # Qt opens a group for each change of pen
    return re.sub(r'font-family="[^"]*"', f'font-family="{FAMILIES}"', text).encode()


def pdf(film: Film) -> bytes:
    buffer = _buffer()
    writer, inches = QPdfWriter(buffer), QSizeF(*film.options.inches)
    writer.setResolution(96)
    writer.setPageSize(
        QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    writer.setPdfVersion(QPagedPaintDevice.PdfVersion.PdfVersion_1_4)
    writer.setCreator("Ravine")
    writer.setTitle(film.scene.title)
    writer.setDocumentXmpMetadata(QByteArray(XMP % stamp(film.scene)))
    _paint(writer, film, 96 * inches.width() / film.page.width())
    return buffer.data().data()


def _buffer() -> QBuffer:
    """Qt's writers report success on a full disk, so they write to memory."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def _paint(device: QPaintDevice, film: Film, scale: float) -> None:
    figure, position = film.at(1.0)
    page = QRectF(QPointF(), film.page)
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        paint_whole(Sketch(painter, figure.look, page, None), figure, page, position)
