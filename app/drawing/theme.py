"""The colours and the fonts that the window and its figures share."""

import threading
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from PyQt6.QtGui import QColor, QFont, QFontDatabase, QFontMetricsF

from ravine import resources
from ravine.core.base.language import ENGLISH, language, language_fonts, language_name
from ravine.core.settings.colour import HUES, SHADES, RunColour

Colour = str | QColor

FAMILY = "Inter Tailed"  # not translated; see resources/fonts/README.md
INVISIBLE = ("Cf", "Mn", "Zs")  # Unicode categories that need no glyph: joiners, selectors, spaces
SMALL, NORMAL, LARGE, TITLE = 11, 12, 14, 19  # font sizes, in a figure's own units

P = ParamSpec("P")
T = TypeVar("T")
_family = ContextVar("family", default="")


@dataclass(frozen=True)
class Theme:
    name: str
    paper: str  # behind a figure
    panel: str  # behind the controls
    ink: str
    muted: str  # secondary text
    rule: str  # borders and axes
    faint: str  # grid lines
    accent: str
    good: str
    warning: str
    danger: str
    palette: tuple[str, ...]  # the hues of runs, which colour-blind viewers can tell apart
    classes: tuple[str, ...]  # for the classes of a data set; none of them is a run's colour

    def run(self, colour: RunColour) -> str:
        """A run's own colour, or the colour at a place in the palette, counted from 1."""
        if isinstance(colour, str):
            return colour
        shade, hue = divmod(colour - 1, HUES)
        return self._shade(self.palette[hue], shade)

    def of_class(self, index: int) -> str:
        """The colour of a class, counted from 0."""
        shade, hue = divmod(index, len(self.classes))
        return self._shade(self.classes[hue], shade)

    def _shade(self, colour: str, shade: int) -> str:
        """The colour itself, then fainter, stronger and greyer. Each still shows on the paper."""
        strongest = "#ffffff" if self.name == "dark" else "#000000"
        towards = ((self.paper, 0), (self.paper, 0.38), (strongest, 0.45), ("#7a7a7a", 0.45))
        return mixed(colour, *towards[shade % SHADES])


LIGHT = Theme(
    name="light",
    paper="#ffffff",
    panel="#f4f5f7",
    ink="#1c2330",
    muted="#5d6675",
    rule="#d0d5dd",
    faint="#e9ecf0",
    accent="#1f6fd0",
    good="#0b7d5c",
    warning="#a35f00",
    danger="#c4302b",
    palette=(
        *("#0f52d0", "#d94a04", "#238f6a", "#b5238f"),
        *("#d19a00", "#005878", "#343a46", "#7d3520"),
    ),
    classes=(
        *("#5e4fa2", "#d2b455", "#4bb3b0", "#b5495b", "#8ab04b"),
        *("#8a7040", "#e79ab8", "#5b7083", "#b9a7e6", "#27605a"),
    ),
)
DARK = Theme(
    name="dark",
    paper="#15181e",
    panel="#1d2129",
    ink="#e6e9ef",
    muted="#9aa3b2",
    rule="#394150",
    faint="#272c36",
    accent="#3d86e6",
    good="#3fcf9e",
    warning="#f0b13c",
    danger="#ff7b72",
    palette=(
        *("#4a9dfb", "#fd883c", "#5fe6a8", "#e871b8"),
        *("#ffe14a", "#95dcfb", "#e0ddda", "#c58765"),
    ),
    classes=(
        *("#8676d4", "#cdab52", "#5fb8b5", "#cf6577", "#9cbf5f"),
        *("#948052", "#e8b9cb", "#7f93a6", "#cdc0f0", "#3d857c"),
    ),
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}


def mix(first: Colour, second: Colour, fraction: float) -> QColor:
    """The colour that lies `fraction` of the way from the first to the second."""
    pairs = zip(QColor(first).getRgb(), QColor(second).getRgb(), strict=True)
    return QColor(*(round((a or 0) * (1 - fraction) + (b or 0) * fraction) for a, b in pairs))


@lru_cache(maxsize=256)
def mixed(first: str, second: str, fraction: float) -> str:
    """`mix` for opaque colours by name."""
    return mix(first, second, fraction).name()


def faded(colour: Colour, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def load_fonts() -> None:
    """Call once for each Qt application. A fresh Linux may have no font of its own."""
    for file in (resources.FOLDER / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFontFromData(file.read_bytes())
    _font.cache_clear()


def font_families() -> list[str]:
    """The names of this computer's fonts. Qt adds a foundry, "Name [urw]", where two have one."""
    return sorted({family.partition(" [")[0] for family in QFontDatabase.families()})


def own_families(code: str) -> list[str]:
    """Our font, then a language's own. Qt's choice might give Japanese text Chinese shapes."""
    wanted = language_fonts(code)
    installed = font_families() if wanted else []
    return [FAMILY, *(family for family in wanted if family in installed)]


def font_problem(code: str) -> str:
    """Say, in English, that no font can draw a language. It is empty if one can."""
    if code == ENGLISH or not missing_characters(language_name(code)):
        return ""
    return (  # not translated
        f"No font on this computer can show the language '{code}', so the text is in English. "
        "Install a Noto font for it; for Japanese on Debian or Ubuntu, that is fonts-noto-cjk."
    )


@contextmanager
def using_font(family: str) -> Iterator[None]:
    """Measure and draw this thread's text in a family of the user's. "" means our own."""
    token = _family.set(family)
    try:
        yield
    finally:
        _family.reset(token)


def font(size: int = NORMAL, bold: bool = False) -> tuple[QFont, QFontMetricsF]:
    # Qt's fonts belong to one thread each.
    return _font(_family.get(), language(), size, bold, threading.get_ident())


def cached_for_font(measure: Callable[P, T]) -> Callable[P, T]:
    """Cache a function that measures text. Its results also depend on the font in use."""

    @lru_cache(maxsize=4096)
    def cached(family: str, code: str, *args: P.args, **kwargs: P.kwargs) -> T:
        return measure(*args, **kwargs)

    @wraps(measure)
    def in_current_font(*args: Any, **kwargs: Any) -> T:
        return cached(_family.get(), language(), *args, **kwargs)

    return in_current_font


@cached_for_font
def text_width(text: str, size: int = NORMAL, bold: bool = False) -> float:
    return font(size, bold)[1].horizontalAdvance(text)


@cached_for_font
def missing_characters(text: str) -> str:
    """The characters that no font of this computer can draw."""
    metrics = font()[1]
    visible = (c for c in text if unicodedata.category(c) not in INVISIBLE)
    return "".join(dict.fromkeys(c for c in visible if not metrics.inFontUcs4(ord(c))))


@lru_cache(maxsize=128)
def _font(
    family: str, code: str, size: int, bold: bool, thread: int
) -> tuple[QFont, QFontMetricsF]:
    face = QFont([family, *own_families(code)] if family else own_families(code))
    face.setPixelSize(size)
    face.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # one layout at any scale
    face.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    # Inter's contextual forms turn a typed 3x4 into 3×4, and drop minus signs from a PDF's text.
    face.setFeature(QFont.Tag("calt"), 0)
    return face, QFontMetricsF(face)
