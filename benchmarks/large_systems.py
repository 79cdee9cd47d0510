"""Files, problems and analyses of the 575-rule system and of far larger ones."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import systems

import fuzzylab as fl
from benchmarks.timing import best_seconds
from fuzzylab.inference import explain
from fuzzylab.model import Defuzzifier


def fresh(system):
    """An equal system for which nothing is cached."""
    return replace(system, rules=(*system.rules, system.rules[0])[:-1])


def files_and_problems(folder):
    for rules in (575, 15_000, 60_000):
        system = systems.scattered_sugeno(rules)
        for suffix in (".fis", ".fcl", ".c"):
            path = folder / f"large{suffix}"
            yield f"{rules:,} rules: save {suffix} (ms)", partial(fl.save, system, path)
            if suffix != ".c":
                yield f"{rules:,} rules: open {suffix} (ms)", partial(fl.load, path)
        yield f"{rules:,} rules: problems (ms)", lambda system=system: fl.problems(fresh(system))
    for title, system in {
        "a full grid of 15,625 rules on triangles": systems.sugeno_grid(6, 5, "trimf"),
        "1,000 clusters on 20 inputs": systems.clustered_sugeno(1000, 20),
    }.items():
        yield f"{title}: problems (ms)", lambda system=system: fl.problems(fresh(system))


def one_row():
    exact = replace(systems.pd_controller(), resolution=None)
    for title, system in {
        "centroid": exact,
        "bisector": replace(exact, defuzzifier=Defuzzifier.BISECTOR),
        "mom": replace(exact, defuzzifier=Defuzzifier.MOM),
        "type-2": systems.as_type2(exact),
    }.items():
        yield f"Explain one row, exact {title} (ms)", partial(explain, system, [0.3, -0.2])


def commands(folder):
    fl.save(systems.tipper(), folder / "tipper.fis")
    (folder / "rows.csv").write_text("service,food\n3,8\n")
    for words in (["--version"], ["check", "tipper.fis"], ["eval", "tipper.fis", "rows.csv"]):
        command = [sys.executable, "-m", "fuzzylab", *words]
        run = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
        yield f"fuzzylab {' '.join(words)} (ms)", run


def measure():
    with tempfile.TemporaryDirectory() as name:
        for works in (files_and_problems(Path(name)), one_row(), commands(Path(name))):
            for label, work in works:
                yield label, best_seconds(work, 0.2, 1) * 1e3
