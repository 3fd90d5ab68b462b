"""Packs many similar pictures into a few sheets that hold each different tile once."""

import math
from typing import Any

import numpy as np
from PyQt6.QtGui import QImage

from ravine.app.drawing.geometry import pixels_of
from ravine.app.export.palette import Palette
from ravine.app.export.stills import encoded
from ravine.app.export.web.viewer import data_url
from ravine.core.elementwise import Array

TILE = 32  # pixels; a picture's sides are multiples of it
ACROSS = 64  # tiles along each side of a sheet; phones refuse much larger images
LOSSLESS = 100  # Qt's quality for a lossless WebP


class Tiles:
    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height
        self._numbers: dict[bytes, int] = {}
        self._shown: list[int] = []
        self._frames: list[list[int]] = []

    def add(self, image: QImage) -> None:
        """Keep a frame as the runs of tiles that differ from the frame before.

        A run is three numbers: its first place, its first tile, and how many places it fills.
        The tiles of a run count upwards, or are all the same if that number is negative.
        """
        numbers = [self._numbers.setdefault(tile, len(self._numbers)) for tile in _cut(image)]
        runs: list[int] = []
        for place, number in enumerate(numbers):
            if self._shown and self._shown[place] == number:
                continue
            start, first, count = runs[-3:] or (-2, 0, 1)
            is_next = place == start + abs(count)
            if is_next and count > 0 and number == first + count:
                runs[-1] += 1
            elif is_next and count <= 1 and number == first:
                runs[-1] = -abs(count) - 1
            else:
                runs += place, number, 1
        self._shown = numbers
        self._frames.append(runs)

    def data(self) -> dict[str, Any]:
        tiles, full = list(self._numbers), ACROSS**2
        sheets = [_sheet(tiles[first : first + full]) for first in range(0, len(tiles), full)]
        palette = Palette(sheets)
        return {
            "width": self._width,
            "height": self._height,
            "tile": TILE,
            "across": ACROSS,
            "sheets": [_webp(sheet, palette) for sheet in sheets],
            "frames": self._frames,
        }


def _cut(image: QImage) -> list[bytes]:
    """The tiles of a picture, row by row."""
    tiles = pixels_of(image).reshape(-1, TILE, image.width() // TILE, TILE).swapaxes(1, 2)
    return [tile.tobytes() for tile in tiles.reshape(-1, TILE**2)]


def _sheet(tiles: list[bytes]) -> QImage:
    rows = math.ceil(len(tiles) / ACROSS)
    filled = b"".join(tiles + tiles[:1] * (rows * ACROSS - len(tiles)))
    pixels = np.frombuffer(filled, np.uint32).reshape(rows, ACROSS, TILE, TILE).swapaxes(1, 2)
    return _image(pixels.reshape(rows * TILE, ACROSS * TILE))


def _image(pixels: Array) -> QImage:
    height, width = pixels.shape
    content = pixels.tobytes()
    return QImage(content, width, height, QImage.Format.Format_RGB32).copy()


def _webp(sheet: QImage, palette: Palette) -> str:
    """With few colours, a lossless picture is smaller than a lossy one, and has no seams."""
    reduced = _image(palette.reduced(pixels_of(sheet)))
    return data_url("image/webp", encoded(reduced, "WEBP", LOSSLESS))
