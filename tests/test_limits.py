"""Input past the real limits is refused within a cap on memory and processor time."""

import os
import subprocess
import sys
import zipfile

import pytest
from systems import tipper

from fuzzylab import limits
from fuzzylab.formats import fcl, fis

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's resource limits")

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
import fuzzylab as fl
from fuzzylab.study.project import load_project
path = sys.argv[1]
readers = {"fis": fl.load, "fcl": fl.load, "fisproj": load_project}
try:
    readers.get(path.rpartition(".")[2], fl.read_table)(path)
except fl.FuzzyLabError as error:
    print(error)
"""
FIS, FCL = fis.text_of(tipper()), fcl.text_of(tipper())
DEEP = 100_000


def sparse(size):
    def write(path):
        path.touch()
        os.truncate(path, size + 1)

    return write


def text(make):
    return lambda path: path.write_text(make())


def bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project.json", "0" * 1000)
        archive.filelist[0].file_size = limits.UNPACKED_BYTES + 1


CASES = {
    "size.fis": (sparse(limits.MODEL_FILE_BYTES), "limit"),
    "size.csv": (sparse(limits.DATA_FILE_BYTES), "limit"),
    "unpacked.xlsx": (bomb, "limit"),
    "unpacked.fisproj": (bomb, "limit"),
    "rules.fis": (text(lambda: FIS + "1 1, 1 (1) : 1\n" * limits.RULES), "200,000 rules"),
    "samples.fis": (
        text(lambda: FIS.replace("Version=2.0", "% FuzzyLab Resolution=9999999999")),
        "100,001",
    ),
    "formula.fis": (text(lambda: FIS.replace("30]", "(" * DEEP + "1" + ")" * DEEP + "]")), "line"),
    "nesting.fcl": (text(lambda: FCL.replace(": if ", ": if " + "(" * DEEP)), "nested"),
    "rows.csv": (text(lambda: "a,b\n" + "1,2\n" * (limits.TABLE_ROWS + 1000)), "rows"),
    "columns.csv": (text(lambda: ("1," * limits.TABLE_COLUMNS + "1\n") * 3), "columns"),
}


@pytest.mark.parametrize("name", CASES)
def test_refused_under_a_cap(tmp_path, name):
    write, cause = CASES[name]
    write(tmp_path / name)
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", CAPPED, tmp_path / name]
    run = subprocess.run(command, capture_output=True, text=True, env=one_thread)
    (tmp_path / name).unlink()
    assert run.returncode == 0, run.stderr
    assert run.stdout.startswith(name) and cause in run.stdout.removeprefix(name)
