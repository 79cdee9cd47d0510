"""Run a job under a progress bar, which shows only on a terminal."""

from __future__ import annotations

from typing import TypeVar

from tqdm import tqdm

from fuzzylab.progress import Job, Progress, finish

T = TypeVar("T")


def with_progress_bar(job: Job[T]) -> T:
    layout = "{percentage:3.0f}%|{bar:30}| {elapsed} {desc}"
    with tqdm(total=1.0, bar_format=layout, disable=None, leave=False, delay=0.3) as bar:

        def show(progress: Progress[T]) -> None:
            bar.set_description_str(progress.message, refresh=False)
            bar.update(min(progress.fraction, 1.0) - bar.n)

        return finish(job, show)
