"""Reading and writing whole files, with errors that a user can act on."""

from __future__ import annotations

import glob
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fuzzylab.errors import FileError

FilePath = str | os.PathLike[str]
_STARTED = time.time()


def read_bytes(path: FilePath, limit: int) -> bytes:
    try:
        if Path(path).stat().st_size > limit:
            raise FileError(path, f"the file is larger than the limit of {limit >> 20:,} MB")
        return Path(path).read_bytes()
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror})") from error


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only once it is whole and on disk."""
    check_writable(path)
    target = real_path(path)
    prefix = f".{target.name[:40]}."
    draft = target.with_name(f"{prefix}{secrets.token_hex(6)}.draft")
    try:
        draft.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise FileError(path, f"cannot be saved ({error.strerror})") from error
    finally:
        with suppress(OSError):
            draft.unlink()
    _remove_abandoned_drafts(target.parent, prefix)


def _remove_abandoned_drafts(folder: Path, prefix: str) -> None:
    """A killed program leaves its draft. One newer than this program may still be in use."""
    with suppress(OSError):
        for draft in folder.glob(f"{glob.escape(prefix)}{'[0-9a-f]' * 12}.draft"):
            if draft.stat().st_mtime < _STARTED:
                draft.unlink()


def write_text(path: FilePath, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")
