"""Formulas typeset from LaTeX. They can be painted on any thread, as pixels or as vectors."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

from PyQt6.QtCore import QByteArray, QRectF
from PyQt6.QtGui import QColor, QPainter
from PyQt6.QtSvg import QSvgRenderer

from ravine.app.drawing.painter import Painter
from ravine.app.drawing.theme import Colour
from ravine.core.base.errors import BadInput, quoted
from ravine.core.base.language import tr

FONT_SIZE = 100  # of the stored outlines, which are scaled when they are painted
AXIS = 0.26  # the height of a minus sign above the baseline, as a fraction of the font size
MAX_DEPTH = 8  # of groups within groups; each level doubles the time that typesetting takes
_ZIAMATH_LOCK = threading.Lock()  # all its formulas read from one open font file


@dataclass(frozen=True)
class Formula:
    """The outlines of a typeset formula. It has no size or colour until it is painted."""

    svg: str
    bounds: tuple[float, float, float, float]  # left, top, width and height at FONT_SIZE
    mathml: str

    def box(self, size: float) -> QRectF:
        """The room that it takes at a font size, if its baseline starts at (0, 0)."""
        _, top, width, height = (value * size / FONT_SIZE for value in self.bounds)
        return QRectF(0, top, width, height)

    def draw(self, qt_painter: QPainter, rect: QRectF, colour: Colour) -> None:
        """Fill a rectangle that has the shape of `box`."""
        svg = self.svg.replace('"black"', f'"{QColor(colour).name()}"')
        QSvgRenderer(QByteArray(svg.encode())).render(qt_painter, rect)


@lru_cache(maxsize=512)
def typeset(latex: str, *, inline: bool = False) -> Formula:
    """Typeset a formula. `inline` makes fractions small, to fit in a line of text.

    The first call takes about 0.2 s, so a widget should make it in a `Job`.
    """
    with _ZIAMATH_LOCK:
        import ziamath.tex

        ziamath.config.svg2 = False  # or Qt drops the glyphs
        try:
            mathml = ziamath.tex.tex2mml(latex)
            if _depth(ElementTree.fromstring(mathml)) > MAX_DEPTH:
                raise RecursionError
            picture = ziamath.Latex(latex, size=FONT_SIZE, color="black", inline=inline)
            left, top, width, height = map(float, picture.svgxml().attrib["viewBox"].split())
            return Formula(picture.svg(), (left, top, width, height), mathml)
        except Exception as error:  # ziamath and its parser have no common class of errors
            raise BadInput(
                tr("{text} cannot be read as a LaTeX formula.", text=quoted(latex))
            ) from error


def _depth(element: ElementTree.Element) -> int:
    """How deeply the groups of a MathML formula are nested."""
    is_group = element.tag.endswith(("mrow", "mstyle", "mtd", "msqrt", "mroot"))
    return is_group + max(map(_depth, element), default=0)


def paint_formula(painter: Painter, x: float, y: float, formula: Formula, *, size: float) -> None:
    """Paint a formula in line with `Painter.text` at the same x and y."""
    formula.draw(painter.qt, formula.box(size).translated(x, y + AXIS * size), painter.theme.ink)
