"""The window's appearance, which follows the system's light or dark theme."""

from dataclasses import asdict
from string import Template

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPalette
from PyQt6.QtWidgets import QApplication, QWidget

from ravine import resources
from ravine.app.figures.theme import DARK, FAMILY, LIGHT, THEMES, Theme, mix


def icon(name: str) -> QIcon:
    return QIcon(str(resources.FOLDER / "icons" / f"{name}.svg"))


def current_theme() -> Theme:
    """The theme in force. A widget hears of a new one through a StyleChange event."""
    window = QApplication.palette().color(QPalette.ColorRole.Window)
    return DARK if window.lightness() < 128 else LIGHT


def apply_theme(window: QWidget, choice: str) -> None:
    """`choice` is "light", "dark" or "system"."""
    application, hints = QApplication.instance(), QGuiApplication.styleHints()
    assert isinstance(application, QApplication) and hints is not None
    theme = THEMES.get(choice, DARK if hints.colorScheme() == Qt.ColorScheme.Dark else LIGHT)
    colours = asdict(theme) | {
        "hover": mix(theme.panel, theme.ink, 0.07).name(),
        "tint": mix(theme.paper, theme.accent, 0.12).name(),
        "strong": mix(theme.accent, "#000000", 0.15).name(),
        "dim": mix(theme.panel, theme.muted, 0.6).name(),
        "icons": (resources.FOLDER / "icons").as_posix(),
    }
    sheet = Template((resources.FOLDER / "style.qss").read_text("utf-8")).substitute(colours)
    if sheet == window.styleSheet():
        return
    roles = QPalette.ColorRole
    palette = QPalette(QColor(theme.panel), QColor(theme.panel))
    for colour, group in (
        (theme.ink, (roles.WindowText, roles.Text, roles.ButtonText, roles.ToolTipText)),
        (theme.paper, (roles.Base, roles.ToolTipBase)),
        (theme.panel, (roles.AlternateBase,)),
        (theme.muted, (roles.PlaceholderText,)),
        (theme.accent, (roles.Highlight, roles.Link, roles.Accent)),
        ("#ffffff", (roles.HighlightedText,)),
    ):
        for role in group:
            palette.setColor(role, QColor(colour))
            if colour == theme.ink:
                palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours["dim"]))
    if application.font().family() != FAMILY:
        application.setStyle("Fusion")
        face = QFont(FAMILY)
        face.setPixelSize(13)
        face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        face.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        application.setFont(face)
    application.setPalette(palette)
    window.setStyleSheet(sheet)  # several times faster than the application's
