"""The project file: a zip of plain `.fis`, CSV and JSON members, laid out in docs/projects.md."""

from __future__ import annotations

import lzma
import zipfile
import zlib
from dataclasses import dataclass, field

import msgspec

from fuzzylab import files, limits
from fuzzylab.data.archives import check_unpacked_size
from fuzzylab.data.dataset import Dataset
from fuzzylab.errors import FileError, FuzzyLabError
from fuzzylab.learning import Fit
from fuzzylab.model import Model
from fuzzylab.study.leaderboard import Leaderboard
from fuzzylab.study.project_members import MemberReader, MemberWriter
from fuzzylab.version import VERSION

FORMAT_VERSION = 1
INDEX = "project.json"

# What zipfile and its decompressors raise for a damaged, encrypted or exotic archive.
_ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
)


@dataclass(frozen=True)
class SavedRun:
    """`dataset` is as it was for the run, and `source` is the position of its present form."""

    name: str
    result: Fit | Leaderboard
    dataset: Dataset
    source: int | None = None


@dataclass(frozen=True)
class Shown:
    """What the window was showing, by position, and each model's probe inputs."""

    model: int | None = None
    dataset: int | None = None
    run: int | None = None
    probes: tuple[tuple[float, ...], ...] = ()


@dataclass(frozen=True)
class Project:
    models: tuple[Model, ...] = ()
    datasets: tuple[Dataset, ...] = ()
    runs: tuple[SavedRun, ...] = ()
    shown: Shown = field(default_factory=Shown)


@dataclass(frozen=True)
class _Header:
    format: int
    written_by: str = "a newer FuzzyLab"


def save_project(project: Project, path: files.FilePath) -> None:
    with files.replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        members = MemberWriter(archive)
        header = msgspec.to_builtins(_Header(FORMAT_VERSION, f"FuzzyLab {VERSION}"))
        members.add(INDEX, msgspec.json.encode(header | members.described(project)))
        # A file that could not be opened again must not replace one that can.
        _check_sizes(archive, path)


def load_project(path: files.FilePath) -> Project:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_sizes(archive, path)
            return _read(archive, path)
    except OSError as error:
        raise FileError(path, f"cannot be read ({error.strerror or error})") from error
    except _ARCHIVE_ERRORS as error:
        raise FileError(path, f"this is not a project file, or it is damaged ({error})") from error


def _read(archive: zipfile.ZipFile, path: files.FilePath) -> Project:
    members = MemberReader(archive)
    try:
        index = msgspec.json.decode(members.read(INDEX))
        header = msgspec.convert(index, _Header)
        if header.format <= FORMAT_VERSION:
            project = members.restored(index, Project)
            for run in project.runs:
                _check_rows(run)
            return project
    except (msgspec.MsgspecError, FuzzyLabError) as error:
        raise FileError(path, f"the project is damaged ({error})") from error
    raise FileError(
        path,
        f"it was saved by {header.written_by}, in a format that this version ({VERSION}) "
        "does not know yet. Update FuzzyLab to open it.",
    )


def _check_sizes(archive: zipfile.ZipFile, path: files.FilePath) -> None:
    check_unpacked_size(archive, path)
    if len(archive.infolist()) > limits.PROJECT_MEMBERS:
        raise FileError(path, f"a project can hold at most {limits.PROJECT_MEMBERS:,} files")
    for member in archive.infolist():
        is_bulk = member.filename.startswith(("data/", "values/"))
        if not is_bulk and member.file_size > limits.MODEL_FILE_BYTES:
            most = limits.MODEL_FILE_BYTES >> 20
            raise FileError(path, f"{member.filename} is larger than the limit of {most:,} MB")


def _check_rows(run: SavedRun) -> None:
    result = run.result
    fits = [result] if isinstance(result, Fit) else [entry.fit for entry in result.entries]
    for fit in filter(None, fits):
        for part in (fit.train, fit.test):
            shape = (part.rows.size, len(fit.model.outputs))
            inside = ((part.rows >= 0) & (part.rows < len(run.dataset.table))).all()
            if not (inside and part.measured.shape == part.predicted.shape == shape):
                raise FuzzyLabError(f"the rows of '{run.name}' do not match its data")
