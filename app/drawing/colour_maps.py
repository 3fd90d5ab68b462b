"""Colour maps, which turn numbers into colours."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from PyQt6.QtGui import QColor

from ravine.app.drawing.theme import Colour, Theme
from ravine.core.elementwise import Array

# The colours of a surface, from its lowest part to its highest, in the light and the dark theme.
SURFACE_COLOURS: dict[str, dict[str, tuple[str, ...]]] = {
    "ocean": {
        "light": ("#fffbe3", "#e6f3c8", "#b4dfc3", "#82c4cb", "#6a9fcb", "#6377b8"),
        "dark": ("#0b1026", "#15244d", "#1a406b", "#1d5e7a", "#2b7b7f", "#56977f"),
    },
    "sand": {
        "light": ("#fffcf0", "#faecc6", "#f2d2a0", "#e2b08d", "#c48f8a", "#987487"),
        "dark": ("#140e1c", "#2e1a33", "#4e2943", "#6e3f4b", "#885c52", "#9a7e60"),
    },
    "forest": {
        "light": ("#fdfcee", "#ebf0cd", "#cbdfb0", "#a9c8a2", "#8aab9c", "#6f8a90"),
        "dark": ("#0a1416", "#112b2b", "#1b4438", "#335d42", "#55754b", "#808b5b"),
    },
    "grey": {"light": ("#ffffff", "#a6a6a6"), "dark": ("#101010", "#686868")},
}


class ColourMap:
    """Blends evenly spaced colours. A number beyond either end gets the colour of that end."""

    def __init__(self, colours: Sequence[Colour], low: float = 0) -> None:
        """The first colour is at `low`, and the last at 1."""
        self.stops = np.linspace(low, 1, len(colours))
        self.channels = np.transpose([rgba(colour) for colour in colours])

    def at(self, value: float) -> QColor:
        return QColor(*colours_at(self, value).astype(int).tolist())


@lru_cache(maxsize=16)
def surface_map(theme: Theme, name: str) -> ColourMap:
    """From the lowest part of a surface at 0 to the highest at 1."""
    colours = SURFACE_COLOURS[name][theme.name]
    return ColourMap(colours)


@lru_cache(maxsize=1)
def viridis() -> ColourMap:
    """From dark purple at 0 to yellow at 1."""
    import pyqtgraph as pg  # it is slow to import, and most exports do not need it

    return ColourMap(pg.colormap.get("viridis").getColors("qcolor"))


@lru_cache(maxsize=8)
def diverging(theme: Theme, middle: str) -> ColourMap:
    """From the first class's colour at −1, through `middle` at 0, to the second's at 1."""
    return ColourMap([theme.of_class(0), middle, theme.of_class(1)], low=-1)


def colours_at(colour_map: ColourMap, values: Any) -> Array:
    """The colour of each value, as [..., RGBA] from 0 to 255."""
    channels = [np.interp(values, colour_map.stops, each) for each in colour_map.channels]
    colours: Array = np.rint(np.stack(channels, axis=-1))
    return colours


def rgba(colour: Colour) -> Array:
    return np.array(QColor(colour).getRgb(), float)
