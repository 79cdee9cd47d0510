"""The files that we write, read by fuzzylite and by Octave where those are installed."""

import io
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import systems
from numpy.testing import assert_allclose
from systems import rule, sample_rows

import fuzzylab as fl
from fuzzylab.model import (
    SHAPES,
    Aggregation,
    AndMethod,
    Consequent,
    Defuzzifier,
    Encoding,
    NumberFeature,
    Span,
    Target,
    Term,
    Variable,
)
from fuzzylab.model.system import sugeno_system

needs_fuzzylite = pytest.mark.skipif(not shutil.which("fuzzylite"), reason="needs fuzzylite")
needs_octave = pytest.mark.skipif(
    not any(Path("/usr/share/octave/packages").glob("fuzzy-logic-toolkit*")),
    reason="needs Octave's fuzzy-logic-toolkit",
)


def with_every_comment(system):
    first = system.inputs[0]
    terms = (replace(first.terms[0], name="it's very low"), *first.terms[1:])
    return replace(
        system,
        description="two\nlines, 100% = é",
        inputs=(replace(first, name="grass=cow", unit="mm", terms=terms), *system.inputs[1:]),
        outputs=(replace(system.outputs[0], fallback=1.0),),
        rules=(replace(system.rules[-1], enabled=False), *system.rules),
        resolution=None,
        encoding=Encoding(tuple(NumberFeature(v.name) for v in system.inputs), (Target("y"),)),
    )


def by_fuzzylite(path, x):
    np.savetxt(path.with_suffix(".fld"), x)
    options = {"i": path, "d": path.with_suffix(".fld"), "of": "fld", "decimals": 9}
    options |= {"dheader": "false", "dinputs": "false"}
    words = [word for key, value in options.items() for word in (f"-{key}", str(value))]
    printed = subprocess.run(["fuzzylite", *words], capture_output=True, text=True, check=True)
    return np.loadtxt(io.StringIO(printed.stdout), ndmin=2)


@needs_fuzzylite
@pytest.mark.parametrize("suffix", [".fis", ".fcl"])
@pytest.mark.parametrize(
    "system",
    [
        systems.tipper(),
        systems.sugeno_grid(),
        replace(systems.sugeno_grid(), defuzzifier=Defuzzifier.WTSUM),
        replace(
            systems.pd_controller(), implication=AndMethod.PROD, aggregation=Aggregation.PROBOR
        ),
        replace(systems.pd_controller(), aggregation=Aggregation.SUM),
        replace(systems.pd_controller(), defuzzifier=Defuzzifier.BISECTOR),
    ],
    ids=range(6),
)
def test_fuzzylite_gives_our_numbers(tmp_path, system, suffix):
    system, x = with_every_comment(system), sample_rows(system, 30)
    fl.save(system, tmp_path / f"s{suffix}", **({"names": "portable"} if suffix == ".fis" else {}))
    # fuzzylite samples the middles of 100 cells, and drops rules weaker than a millionth.
    slack = {"bisector": 0.02, "centroid": 0.002}.get(system.defuzzifier, 1e-5)
    extent = system.outputs[0].high - system.outputs[0].low
    theirs = by_fuzzylite(tmp_path / f"s{suffix}", x)
    assert_allclose(theirs, fl.evaluate(system, x), atol=slack * extent)


@needs_fuzzylite
@pytest.mark.parametrize("suffix", [".fis", ".fcl"])
def test_fuzzylite_reads_every_shape_as_we_do(tmp_path, suffix):
    terms = tuple(Term(name, name, s.spanning(Span(3.0, 4.5, 7.0))) for name, s in SHAPES.items())
    outputs = tuple(
        Variable(f"y{k}", 0.0, 1.0, consequents=(Consequent("one", 1.0),))
        for k in range(len(terms))
    )
    rules = tuple(rule([k], one) for k, one in enumerate(np.eye(len(terms), dtype=int).tolist(), 1))
    system = sugeno_system("s", (Variable("x", 0.0, 10.0, terms),), outputs, rules)
    system, x = replace(system, defuzzifier=Defuzzifier.WTSUM), sample_rows(system, 40)
    fl.save(system, tmp_path / f"s{suffix}")
    assert fl.evaluate(fl.load(tmp_path / f"s{suffix}"), [4.0]) == pytest.approx(
        fl.evaluate(system, [4.0])
    )
    theirs = by_fuzzylite(tmp_path / f"s{suffix}", x)
    assert_allclose(np.nan_to_num(theirs), np.nan_to_num(fl.evaluate(system, x)), atol=2e-6)


@needs_octave
@pytest.mark.parametrize(
    "system", [systems.pd_controller(3), systems.sugeno_grid(2, 2)], ids=["sets", "planes"]
)
def test_octave_gives_our_numbers(tmp_path, system):
    system, x = with_every_comment(system), sample_rows(system, 3)
    fl.save(system, tmp_path / "s.fis", names="portable")
    np.savetxt(tmp_path / "x.txt", x)
    script = "pkg load fuzzy-logic-toolkit; s = readfis('s.fis');"
    script += "printf('%.9f\\n', evalfis(load('x.txt'), s, 1001))"
    printed = subprocess.run(
        ["octave-cli", "--eval", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert_allclose(
        np.array(printed.stdout.split(), float),
        fl.evaluate(system, x)[:, 0],
        atol=1e-4,
        err_msg=printed.stderr,
    )
