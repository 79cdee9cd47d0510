"""One look for every standard widget, in light and dark."""

from __future__ import annotations

from dataclasses import asdict
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from fuzzylab import locations
from fuzzylab.plots.theme import DARK, LIGHT, Theme
from fuzzylab.ui.shell.preferences import recall, remember
from fuzzylab.ui.widgets.icons import recolour_icons

_Role = QPalette.ColorRole
# By id, each with its title.
THEMES = {"system": ("As the System", None), "light": ("Light", LIGHT), "dark": ("Dark", DARK)}


def choose_theme(name: str) -> None:
    remember("window/theme", name)
    apply_chosen_theme()


def chosen_theme() -> str:
    name = recall("window/theme", str, "").lower()
    return name if name in THEMES else "system"


def apply_chosen_theme() -> None:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    apply_theme(THEMES[chosen_theme()][1] or (DARK if system_is_dark else LIGHT))


def apply_theme(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    colours = _colours(theme)
    if not application.styleSheet():
        application.setStyle("Fusion")
    recolour_icons(theme)
    application.setPalette(_palette(colours))
    sheet = Template(locations.STYLE_SHEET.read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(colours, icons=locations.ICONS.as_posix()))


def _colours(theme: Theme) -> dict[str, str]:
    return asdict(theme) | {
        "border": _blend(theme.grid, theme.muted, 0.25),
        "hover": _blend(theme.window, theme.text, 0.08),
        "pressed": _blend(theme.window, theme.text, 0.16),
        "button": _blend(theme.paper, theme.window, 0.2),
        "stripe": _blend(theme.paper, theme.window, 0.55),
        "selection": _blend(theme.paper, theme.accent, 0.22),
        "text_selection": _blend(theme.paper, theme.accent, 0.42),
        "accent_hover": _blend(theme.accent, theme.text, 0.18),
        "disabled": _blend(theme.window, theme.muted, 0.62),
    }


def _blend(base: str, other: str, share: float) -> str:
    channels = zip(QColor(base).getRgb(), QColor(other).getRgb(), strict=True)  # type: ignore[call-overload]
    return QColor(*(round(a + (b - a) * share) for a, b in channels)).name()


def _palette(colours: dict[str, str]) -> QPalette:
    roles = {
        "window": [_Role.Window],
        "paper": [_Role.Base, _Role.ToolTipBase, _Role.Light],
        "stripe": [_Role.AlternateBase],
        "button": [_Role.Button],
        "text": [_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText],
        "muted": [_Role.PlaceholderText],
        "grid": [_Role.Midlight],
        "border": [_Role.Mid, _Role.Dark],
        "selection": [_Role.Highlight],
        "accent": [_Role.Accent, _Role.Link, _Role.LinkVisited],
    }
    palette = QPalette(QColor(colours["window"]))
    for name, group in roles.items():
        for role in group:
            palette.setColor(role, QColor(colours[name]))
    palette.setColor(_Role.HighlightedText, QColor(colours["text"]))
    for role in roles["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(colours["disabled"]))
    return palette
