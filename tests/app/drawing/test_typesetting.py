from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PyQt6.QtGui import QColor, QImage, QPainter

from ravine.app.drawing.geometry import pixels_of
from ravine.app.drawing.typesetting import typeset
from ravine.core.base.errors import BadInput


def painted(latex):
    image = QImage(300, 120, QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as qt_painter:
        box = typeset(latex).box(30).translated(100, 70)
        typeset(latex).draw(qt_painter, box, "#ff0000")
    return box, pixels_of(image).copy()


def test_a_formula_fills_its_box_in_one_colour_on_any_thread(qapp):
    with ThreadPoolExecutor(2) as pool:
        pictures = list(pool.map(painted, [r"\frac{\overline{m}}{\sqrt{v}}", "a < b"]))
    for box, pixels in pictures:
        rows, columns = np.nonzero(pixels != QColor("white").rgb())
        drawn = columns.min(), rows.min(), columns.max(), rows.max()
        assert drawn == pytest.approx(box.getCoords(), abs=8)  # the box has side bearings
        assert (pixels >> 16 & 255 == 255).all()


def test_a_broken_formula_is_named():
    with pytest.raises(BadInput, match="frac"):
        typeset(r"\frac{")
