"""Where the files that ship with the program are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel and the frozen program carry these folders inside the package; a checkout, beside it.
_HOME = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent

EXAMPLES = _HOME / "resources" / "examples"
ICONS = _HOME / "resources" / "icons"
STYLE_SHEET = _HOME / "resources" / "style.qss"
MANUAL = _HOME / "docs"
