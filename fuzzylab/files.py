"""Reading and writing whole files, with errors that a user can act on."""

from __future__ import annotations

import glob
import os
import secrets
import shutil
import stat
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


def real_path(path: FilePath) -> Path:
    """The path with its links followed. Unlike `Path.resolve`, a loop of links raises nothing."""
    return Path(os.path.realpath(path))


def is_same_file(first: FilePath, second: FilePath) -> bool:
    """Whether both exist and are one file, through any kind of link."""
    try:
        return Path(first).samefile(second)
    except OSError:
        return False


def check_writable(path: FilePath) -> None:
    """Raise `FileError` where a save is bound to fail, or would replace a device or a pipe."""
    target = real_path(path)
    try:
        if not stat.S_ISREG(target.stat().st_mode):
            kind = "a folder" if target.is_dir() else "not an ordinary file"
            raise FileError(path, f"cannot be saved (it is {kind})")
        if not os.access(target, os.W_OK):
            raise FileError(path, "cannot be saved (the file is read-only)")
    except FileNotFoundError:
        if not target.parent.is_dir():
            raise FileError(path, "cannot be saved (its folder does not exist)") from None
    except OSError as error:
        raise FileError(path, f"cannot be saved ({error.strerror})") from error
    if not os.access(target.parent, os.W_OK):
        raise FileError(path, "cannot be saved (its folder is read-only)")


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
