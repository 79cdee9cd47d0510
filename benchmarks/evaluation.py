"""Evaluation beside the fastest peer, and on its own for the methods that the peers lack."""

import subprocess
import tempfile
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import systems
from systems import sample_rows

import fuzzylab as fl
from benchmarks import peers
from benchmarks.timing import best_seconds
from fuzzylab.model import Aggregation, AndMethod, Defuzzifier

CONTROLLER = systems.pd_controller()
RACED = {
    "Mamdani, 3 rules": systems.tipper,
    "Mamdani, 49 rules": systems.pd_controller,
    "Mamdani, 49 rules, Gaussian terms": partial(systems.pd_controller, 7, "gaussmf"),
    "Mamdani, 225 rules": partial(systems.pd_controller, 15),
    "Sugeno, 27 linear rules": systems.sugeno_grid,
    "Sugeno, 12 clusters on 5 inputs": systems.clustered_sugeno,
    "Sugeno, 575 rules on 7 inputs": systems.scattered_sugeno,
    "Sugeno, 1,024 linear rules": partial(systems.sugeno_grid, 5, 4, "gaussmf"),
    "Type-2 Mamdani, 25 rules": lambda: systems.as_type2(systems.pd_controller(5)),
}
C_TIMER = """
#include <stdio.h>
#include <time.h>
#include "model.h"
int main(void) {
    double x[2], y, total = 0;
    clock_t start = clock();
    for (long k = 0; k < 1000000; k++) {
        x[0] = k * 7919 % 2003 / 1001.0 - 1, x[1] = k * 104729 % 1999 / 999.0 - 1;
        model_evaluate(x, &y);
        total += y;
    }
    printf("%g %g", (double)(clock() - start) / CLOCKS_PER_SEC, total);
}
"""


def race(name, system):
    x = sample_rows(system, 100_000)
    rivals = [peers.ferrifuzz(system), *([] if system.is_type2 else [peers.fuzzytool(system)])]
    np.testing.assert_allclose(fl.evaluate(system, x[:200])[:, 0], rivals[0](x[:200]), atol=1e-6)
    rival = min(rivals, key=lambda rival: best_seconds(partial(rival, x[:3000]), 0.1, 1))
    for rows in (1_000, 100_000):
        ours = best_seconds(partial(fl.evaluate, system, x[:rows]))
        yield f"{name}, {rows:,} rows (ms)", ours * 1e3
        yield "    times the fastest peer", best_seconds(partial(rival, x[:rows])) / ours


def one_row():
    row, peer = [0.3, -0.2], peers.ferrifuzz_system(CONTROLLER).evaluate
    yield "One row from Python (µs)", best_seconds(partial(fl.evaluate, CONTROLLER, row)) * 1e6
    yield "One row in ferrifuzz (µs)", best_seconds(lambda: [peer(row) for _ in range(100)]) * 1e4
    with tempfile.TemporaryDirectory() as folder:
        fl.save(CONTROLLER, Path(folder, "model.c"))
        Path(folder, "timer.c").write_text(C_TIMER)
        subprocess.run(["cc", "-O2", "model.c", "timer.c", "-lm"], cwd=folder, check=True)
        printed = subprocess.check_output([Path(folder, "a.out")], text=True)
    yield "One row in exported C (µs)", float(printed.split()[0])


def many_rows():
    x = sample_rows(CONTROLLER, 10_000_000)
    for rows in (1_000_000, 10_000_000):
        yield f"{rows:,} rows (s)", best_seconds(partial(fl.evaluate, CONTROLLER, x[:rows]), 0, 2)
    tracemalloc.start()
    values = fl.evaluate(CONTROLLER, x)
    yield (
        "    memory beyond the arrays (MB)",
        (tracemalloc.get_traced_memory()[1] - values.nbytes) / 1e6,
    )
    tracemalloc.stop()


def methods():
    of_sets = [{"defuzzifier": method} for method in Defuzzifier if method.kind == "mamdani"]
    changes = [
        *of_sets,
        *({"aggregation": method} for method in Aggregation if method != "max"),
        {"implication": AndMethod.PROD},
        *(change | {"resolution": None} for change in of_sets),
    ]
    for change in changes:
        x = sample_rows(CONTROLLER, 20_000 if "resolution" in change else 100_000)
        seconds = best_seconds(partial(fl.evaluate, replace(CONTROLLER, **change), x), 0.2, 1)
        title = ", ".join(f"{key} {value or 'exact'}" for key, value in change.items())
        yield f"49 rules, {title} (µs a row)", seconds / len(x) * 1e6


def measure():
    for name, build in RACED.items():
        yield from race(name, build())
    yield from one_row()
    yield from many_rows()
    yield from methods()
