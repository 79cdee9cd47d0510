"""From a result to a file."""

from __future__ import annotations

import re
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from fuzzylab.data.dataset import Dataset
from fuzzylab.errors import FileError
from fuzzylab.files import FilePath, replacing
from fuzzylab.learning.results.fit import Fit
from fuzzylab.own_files import OwnFiles, numbered_names
from fuzzylab.plots.export import save_figure, start_drawing
from fuzzylab.progress import Job, Progress
from fuzzylab.report.contents import composing
from fuzzylab.report.pages import pdf_pages
from fuzzylab.report.web_page import web_page
from fuzzylab.study.leaderboard import Leaderboard

T = TypeVar("T")

REPORT_FORMATS = {".html": "Web page", ".pdf": "PDF document"}


def write_report(
    result: Fit | Leaderboard, dataset: Dataset, path: FilePath, figures: FilePath | None = None
) -> Job[Path]:
    """HTML or PDF, by the extension. `dataset` is the one that the result came from.

    With a folder as `figures`, each figure is also saved there as SVG, under a name that no file
    of the user's has. Call this in the main thread; the job that it returns can run in any, and
    needs no display.
    """
    if Path(path).suffix.lower() not in (*REPORT_FORMATS, ".htm"):
        raise FileError(path, "a report can be saved as .html or .pdf")
    if figures and not Path(figures).is_dir():
        raise FileError(figures, "the folder for the figures does not exist")
    start_drawing()
    return _writing(result, dataset, Path(path), figures)


def _writing(
    result: Fit | Leaderboard, dataset: Dataset, path: Path, figures: FilePath | None
) -> Job[Path]:
    with replacing(path) as draft:
        report = yield from _stage(composing(result, dataset), 0.0, 0.3)
        render = pdf_pages if path.suffix.lower() == ".pdf" else web_page
        draft.write_bytes((yield from _stage(render(report), 0.3, 0.9 if figures else 1.0)))
        if figures:
            own = OwnFiles(Path(figures))
            for number, picture in enumerate(report.pictures, 1):
                yield Progress(0.9 + 0.1 * number / len(report.pictures), "Saving the figures")
                name = re.sub(r"\W+", "-", picture.name.lower()).strip("-")[:60]
                names = numbered_names(f"{number:02}-{name}", ".svg")
                with own.writing(next(filter(own.may_write, names))) as figure_path:
                    save_figure(picture.figure, figure_path, picture.size)
    return path


def _stage(job: Job[T], start: float, end: float) -> Generator[Progress[Path], None, T]:
    """A job as one stretch of the whole."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as finished:
                return finished.value
            yield Progress(start + (end - start) * progress.fraction, progress.message)
