"""A file's bytes as text."""

from __future__ import annotations

from collections.abc import Collection

from fuzzylab.errors import FileError
from fuzzylab.files import FilePath

ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "cp1252": "Windows-1252",
    "cp1251": "Windows-1251",
}
_SAMPLE_BYTES = 2**16


def decode_text(
    raw: bytes, path: FilePath, encodings: Collection[str] = ENCODINGS
) -> tuple[str, str]:
    """The text in `raw`, and which of the `encodings` it has. Valid UTF-8 is always UTF-8.

    Raises `FileError` if it has none of them.
    """
    import charset_normalizer

    matches = charset_normalizer.from_bytes(
        raw, steps=1, chunk_size=_SAMPLE_BYTES, threshold=float("inf"), cp_isolation=list(encodings)
    )
    if not matches:
        raise FileError(path, f"this is not text in {' or '.join(ENCODINGS[e] for e in encodings)}")
    # The library's own ranking also guesses the language, which a few names cannot show.
    match = min(
        matches,
        key=lambda m: (
            "utf_8" not in (own := m.could_be_from_charset),
            m.chaos,
            "cp1252" not in own,
        ),
    )
    return str(match), next(name for name in encodings if name in match.could_be_from_charset)
