"""The waits in the two example studies."""

import tempfile
import time
from pathlib import Path

import fuzzylab as fl
from fuzzylab.data.dataset import Dataset
from fuzzylab.locations import EXAMPLES
from fuzzylab.model.shapes import GRID_SHAPES
from fuzzylab.progress import finish
from fuzzylab.report import write_report
from fuzzylab.study.project import load_project

PAPERS_MODELS = [
    {"method": "fbnn", "hidden": count, "activation": "sigmoid", "output_activation": "sigmoid"}
    for count in range(2, 20)
] + [
    {"method": "anfis", "mfs": 3, "shape": shape, "consequent": kind, "optimizer": "hybrid"}
    for shape in GRID_SHAPES
    for kind in ("constant", "linear")
]


def timed(work, *arguments, **options):
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def example(name):
    return Dataset.of(fl.read_table(EXAMPLES / f"{name}.csv"), name)


def reports(title, result, dataset):
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".html", ".pdf"):
            job = write_report(result, dataset, Path(folder) / f"report{suffix}")
            yield f"{title}: {suffix} report, s", timed(finish, job)[1]


def measure():
    dataset = example("biofilter_simulated")
    board, seconds = timed(fl.compare, dataset, candidates=PAPERS_MODELS)
    yield f"biofilter: the paper's {len(board.ranked)} models with {board.folds} folds, s", seconds
    yield from reports("biofilter", board, dataset)

    dataset = example("filter_simulated")
    yield "filter: Auto, s", timed(fl.train, dataset)[1]
    for kind in ("linear", "constant"):
        options = {"partition": "rows", "mfs": 5, "consequent": kind}
        fit, seconds = timed(fl.train, dataset, method="anfis", **options)
        yield f"filter: {len(fit.model.rules)} rules from the rows, {kind}, s", seconds
    yield from reports("filter", fit, dataset)

    for path in sorted(EXAMPLES.glob("*.fisproj")):
        yield f"read {path.name}, s", timed(load_project, path)[1]
