import signal
from dataclasses import replace

import numpy as np
import pytest
from systems import rule, sample_rows, tipper

import fuzzylab as fl
from fuzzylab.cli import main
from fuzzylab.learning.numerics.history import History
from fuzzylab.model.edits.rules import add_rules


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = sample_rows(tipper(), 60)
    rows = np.column_stack((x, np.arange(60) // 6, fl.evaluate(tipper(), x) + 1))
    np.savetxt("tips.csv", rows, delimiter=",", header="service,food,site,tip", comments="")
    fl.save(tipper(), "tipper.fis")
    return tmp_path


def run(line):
    return main(line.split())


def test_train_gives_the_librarys_model_and_prints_its_scores(capsys):
    options = "--method anfis --mfs 3 2 --shape gaussmf --epochs 3 --seed 4 --test 0.25"
    assert run(f"train tips.csv --target tip --inputs service,food {options} -o m.fis") == 0
    table, same = fl.read_table("tips.csv"), {"mfs": (3, 2), "shape": "gaussmf", "epochs": 3}
    fit = fl.train(table, "tip", ["service", "food"], "anfis", 0.25, seed=4, **same)
    assert fl.load("m.fis") == fit.model
    test_line = next(line for line in capsys.readouterr().out.splitlines() if " Test " in line)
    assert test_line.split()[2:4] == ["15", f"{fit.test.metrics[0].r2:.4g}"]


def test_columns_and_splits(capsys):
    network = "train tips.csv --target tip --method fbnn --hidden 3 2 --epochs 3 -o n.json"
    assert run(f"{network} --group site --log tip --bounds none 30") == 0
    target = fl.load("n.json").encoding.targets[0]
    assert (target.transform.shift, target.low, target.high) == (0, None, 30)
    assert "whole groups of 'site'" in capsys.readouterr().out
    assert run(f"{network} --category site --test-data tips.csv --check tips.csv") == 0
    assert len(fl.load("n.json").inputs) == 12
    assert run(f"{network} --time") == 0
    assert "the last 20%" in capsys.readouterr().out


def test_tune_honours_locks():
    locks = "--lock-terms service tip=small"
    assert run(f"tune tipper.fis tips.csv --free inputs outputs --epochs 2 {locks} -o t.fis") == 0
    old, new = tipper(), fl.load("t.fis")
    assert (new.inputs[0], new.outputs[0].terms[0]) == (old.inputs[0], old.outputs[0].terms[0])
    assert new.outputs[0].terms[1] != old.outputs[0].terms[1]


def test_tuning_again_on_another_split_claims_no_test(capsys):
    assert run("tune tipper.fis tips.csv --epochs 1 -o t.fis") == 0
    assert "Test rows:" in capsys.readouterr().out
    assert run("tune t.fis tips.csv --epochs 1 --seed 1 -o u.fis") == 0
    said = capsys.readouterr()
    assert "No rows were tested." in said.out and "already learnt" in said.out


def test_simplify(capsys):
    fl.save(add_rules(tipper(), [rule([2, 0], [2], 0.5)]), "wordy.fis")
    assert run("simplify wordy.fis tips.csv -o lean.fis") == 0
    assert fl.load("lean.fis").rules == tipper().rules
    assert "Rules: 4 -> 3\nTerms: 8 -> 8\nRMSE of tip: 1 -> 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("train tips.csv --target bill -o m.fis", "no column 'bill'"),
        ("train tips.csv --target tip --method fbnn -o m.fis", "saved as .json"),
        ("train tips.csv --target tip --mfs 3 -o m.fis", "not an option of Auto"),
        ("train tips.csv --target tip -o absent/m.fis", "folder does not exist"),
        ("tune tipper.fis tips.csv --lock-rules 9 -o m.fis", "no rule 9"),
        ("tune tipper.fis tips.csv --lock-terms tip=huge -o m.fis", "'tip=huge'"),
    ],
)
def test_bad_input_gives_one_message_and_no_file(line, words, capsys, folder):
    assert run(line) == 1
    assert words in capsys.readouterr().err
    assert not (folder / "m.fis").exists()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--method anfis --clusters 7", "--clusters has no effect here. It needs --partition fcm."),
        ("--method fbnn --learning-rate 0.1", "It needs --optimizer momentum."),
        ("--method anfis --lock-rules 1", "--lock-rules has no effect"),
        ("--hidden 3", "It needs --method fbnn. Auto takes --max-rules."),
    ],
)
def test_a_flag_with_no_effect_is_refused_in_the_commands_own_words(flags, words, capsys):
    assert run(f"train tips.csv --target tip {flags} -o m.py") == 1
    assert words in capsys.readouterr().err


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_saves_the_best_so_far_beside_the_output(presses, folder, monkeypatch):
    def interrupt_the_third(history, *arguments):
        record(history, *arguments)
        for _ in range(presses * (len(history) == 3)):
            signal.raise_signal(signal.SIGINT)

    record, usual = History.record, signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(History, "record", interrupt_the_third)
    try:
        assert run("tune tipper.fis tips.csv -o tuned.fis") == 130
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, usual)
    monkeypatch.setattr(History, "record", record)
    assert not (folder / "tuned.fis").exists()
    if presses == 1:
        wanted = fl.tune(tipper(), fl.read_table("tips.csv"), epochs=2).model
        # A stopped run does not wait to measure its intervals on rows left out.
        assert replace(fl.load("tuned-stopped.fis"), record=wanted.record) == wanted
    else:
        assert not (folder / "tuned-stopped.fis").exists()


def test_the_split_says_why_and_follows_the_options(folder, capsys):
    rows = (f"{k // 3},{'ab'[k % 2]},{k // 3 + k % 3}\n" for k in range(60))
    (folder / "doses.csv").write_text("dose,kind,y\n" + "".join(rows))

    def output_of(options, status=0):
        assert run(f"train doses.csv --target y --method linear -o m.fis {options}") == status
        return " ".join("".join(capsys.readouterr()).split())

    assert "replicates kept together, because 40 rows repeat" in output_of("--inputs dose")
    assert "replicates" not in output_of("--inputs dose --random")
    assert "whole groups of 'dose'" in output_of("--inputs dose --group dose")
    assert [variable.name for variable in fl.load("m.fis").inputs] == ["dose"]
    assert "'kind' holds labels" in output_of("--inputs dose kind --group kind", 1)
