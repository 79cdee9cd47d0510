"""Cells and rectangles of cells, named as a spreadsheet names them."""

from __future__ import annotations


def column_number(letters: str) -> int:
    """1 for A, and 27 for AA."""
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1]))
