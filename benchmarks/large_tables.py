"""Tuning, sweeps, reports and projects, on a usual table and on far longer ones."""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import fuzzylab as fl
from benchmarks.auto import friedman
from fuzzylab.progress import finish
from fuzzylab.report import write_report
from fuzzylab.study.project import Project, SavedRun, load_project, save_project


def works(dataset, folder):
    fit = fl.train(dataset, method="anfis", partition="fcm")
    project = Project((fit.model,), (dataset,), (SavedRun("run", fit, dataset, 0),))
    inputs = [column.name for column in dataset.inputs[:3]]
    rough = fl.train(dataset, inputs=inputs, method="wang-mendel", mfs=3).model
    yield "tune 27 Mamdani rules", partial(fl.tune, rough, dataset)
    if len(dataset.table) <= 10_000:
        yield "the default sweep", partial(fl.compare, dataset)
    yield "write a report", lambda: finish(write_report(fit, dataset, folder / "report.html"))
    yield "save the project", partial(save_project, project, folder / "study.fisproj")
    yield "open the project", partial(load_project, folder / "study.fisproj")


def measure():
    with tempfile.TemporaryDirectory() as name:
        for rows in (500, 5_000, 100_000):
            for title, work in works(friedman(rows), Path(name)):
                yield f"{rows:,} rows: {title} (s)", timeit.timeit(work, number=1)
