"""MATLAB's .fis files."""

from fuzzylab.formats.fis.reader import parse
from fuzzylab.formats.fis.writer import text_of

__all__ = ["parse", "text_of"]
