"""A guard against small files that unpack to huge ones."""

from __future__ import annotations

import zipfile

from fuzzylab import limits
from fuzzylab.errors import FileError
from fuzzylab.files import FilePath


def check_unpacked_size(archive: zipfile.ZipFile, path: FilePath) -> None:
    """`zipfile` never reads past a member's stated size, so the statements can be trusted."""
    if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
        raise too_large_unpacked(path)


def too_large_unpacked(path: FilePath) -> FileError:
    return FileError(
        path, f"it unpacks to more than the limit of {limits.UNPACKED_BYTES >> 20:,} MB"
    )
