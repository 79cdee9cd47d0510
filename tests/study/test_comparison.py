import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import fuzzylab as fl
from fuzzylab.cli import main
from fuzzylab.data.dataset import Dataset, Role
from fuzzylab.data.splits import Split
from fuzzylab.data.table import Table
from fuzzylab.data.writers import write_table
from fuzzylab.learning import Recipe
from fuzzylab.study import Entry, comparing, default_sweep, sweep_notes
from fuzzylab.study.pool import on_all_cores

LINEAR, NETWORK = Recipe("linear"), Recipe.of("fbnn", hidden=3, restarts=1, epochs=40)


def bowl(rows=60, inputs=2):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (inputs, rows))
    y = x[0] ** 2 + x[1] - 3 + rng.normal(0, 0.03, rows)
    return {f"x{k}": column for k, column in enumerate(x)} | {"y": y}


def compared(data, candidates, target="y", **options):
    with ThreadPoolExecutor(1) as executor:
        return fl.compare(data, target, candidates=candidates, executor=executor, **options)


@pytest.fixture(scope="module")
def board():
    return compared(bowl(), [LINEAR, {"method": "anfis", "mfs": 900}, NETWORK])


def test_candidates_are_ranked_and_a_failure_comes_last(board):
    assert [entry.recipe.method for entry in board.entries] == ["fbnn", "linear", "anfis"]
    assert "rules" in board.entries[-1].failure
    table = board.table()
    assert table["Test RMSE"][0] == board.best.fit.test.metrics[0].rmse
    assert table["Remark"][2].startswith("failed")
    assert np.array_equal(*(fit.test.rows for fit in board.fits))


def test_fold_errors_are_those_of_least_squares(board):
    data = bowl()
    x, y = np.column_stack([data["x0"], data["x1"], np.ones(60)]), data["y"]
    wanted = [
        np.sqrt(np.mean((x[held] @ np.linalg.lstsq(x[rows], y[rows])[0] - y[held]) ** 2))
        for rows, held in Dataset.of(data).folds(5)
    ]
    assert board.entries[1].fold_errors == pytest.approx(wanted, rel=1e-6)
    assert board.entries[1].standard_error == pytest.approx(np.std(wanted, ddof=1) / 5**0.5, 1e-5)


def test_the_test_rows_take_no_part_in_the_ranking(board):
    data = bowl()
    data["y"][board.best.fit.test.rows] = -1000
    spoiled = compared(data, [LINEAR, NETWORK])
    assert [e.fold_errors for e in spoiled.entries] == [e.fold_errors for e in board.ranked]


def test_the_simplest_model_within_one_standard_error_is_marked(board):
    def entry(parameters, *errors):
        return Entry(LINEAR, replace(board.best.fit, parameters=parameters), errors)

    best, close, far = entry(50, 0.9, 1.1), entry(9, 1.09, 1.09), entry(2, 1.11, 1.11)
    ranked = replace(board, entries=(far, close, best))
    assert (ranked.best, ranked.simplest) == (best, close)


def test_groups_cannot_give_themselves_away():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(12), 6)
    data = {"site": site, "x": rng.normal(size=12)[site], "y": rng.normal(size=12)[site]}
    memory = [Recipe.of("wang-mendel", mfs=100, output_mfs=100)]
    by_default = Dataset.of(data).choosing("y", ["x"])
    mixed = compared(by_default.with_split(Split("random")), memory)
    apart = compared(Dataset.of(data).with_role("site", Role.GROUP), memory)
    assert apart.best.cv_error > 3 * mixed.best.cv_error
    assert compared(by_default, memory).best.cv_error > 3 * mixed.best.cv_error


def test_several_targets_count_alike_whatever_their_units():
    data = bowl(inputs=3)
    boards = [compared(data | {"x2": k * data["x2"]}, [LINEAR], ["y", "x2"]) for k in (1, 1e6)]
    assert boards[0].best.cv_error == pytest.approx(boards[1].best.cv_error)


def test_the_default_sweep_turns_to_clusters_for_many_inputs():
    narrow, wide = Dataset.of(bowl()), Dataset.of(bowl(inputs=12))
    methods = [recipe.method for recipe in default_sweep(narrow)]
    assert methods == ["auto", "linear", *["anfis"] * 16, *["fbnn"] * 18]
    assert not sweep_notes(narrow, default_sweep(narrow))
    assert {r.options.partition for r in default_sweep(wide) if r.method == "anfis"} == {"fcm"}
    assert "too large" in sweep_notes(wide, default_sweep(wide))[0]


def test_a_fault_of_the_data_is_one_error():
    with pytest.raises(fl.FuzzyLabError, match="complete rows"):
        fl.compare({"x": [1, 2], "y": [3, 5]}, "y")


def test_stopping_keeps_what_is_finished_and_ends_the_processes(board):
    endless = Recipe.of("fbnn", optimizer="momentum", restarts=50_000)
    job = comparing(Dataset.of(bowl()), [LINEAR, endless])
    stopped = next(report.so_far() for report in job if report.so_far().entries)
    job.close()
    assert not stopped.is_complete
    assert stopped.best.fold_errors == pytest.approx(board.entries[1].fold_errors)
    assert not multiprocessing.active_children()


def test_a_process_that_dies_fails_its_own_job_only():
    jobs = {"dies": partial(os._exit, 1), "raises": partial(int, "seven")}
    outcomes = {key: value for batch in on_all_cores(jobs) for key, value in batch.items()}
    assert "ended suddenly" in str(outcomes["dies"])
    assert isinstance(outcomes["raises"], ValueError)


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "sweep.py"
    script.write_text(
        "import fuzzylab as fl\n"
        "print('began')\n"
        "data = {'x': range(20), 'y': range(0, 40, 2)}\n"
        "print(fl.compare(data, 'y', candidates=[{'method': 'linear'}]).best.title)\n"
    )
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["began", "Linear"]


def test_on_a_local_dask_cluster(board):
    distributed = pytest.importorskip("distributed")
    local = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(dashboard_address="127.0.0.1:0", **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        remote = fl.compare(
            bowl(), "y", candidates=[LINEAR, NETWORK], executor=client.get_executor()
        )
    assert [e.cv_error for e in remote.entries] == pytest.approx([e.cv_error for e in board.ranked])


def test_the_command_writes_the_leaderboard_report_figures_and_models(tmp_path, capsys):
    data, out = tmp_path / "bowl.csv", tmp_path / "out"
    write_table(Table(bowl()), data)
    words = ["compare", str(data), "--target", "y", "--methods", "auto", "linear", "--folds", "2"]
    assert main([*words, "-o", str(data)]) == 1
    assert "bowl.csv: cannot be used as a folder" in capsys.readouterr().err
    assert main([*words, "-o", str(out)]) == 0
    assert list(fl.read_table(out / "leaderboard.csv")["Model"]) == ["Auto", "Linear"]
    assert "2-fold" in (out / "report.html").read_text("utf-8")
    assert list(out.glob("figures/*.svg"))
    assert fl.load(out / "best.fis") == fl.load(out / "best-auto.fis")
