"""`python -m benchmarks [TOPIC ...]` prints the figures of docs/performance.md.

Each topic runs in a process of its own, so that none warms a cache or starts Qt for another.
"""

import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
TOPICS = sorted(
    path.stem for path in HERE.glob("[a-z]*.py") if "def measure(" in path.read_text("utf-8")
)


def main(topics):
    if unknown := set(topics) - set(TOPICS):
        sys.exit(f"No topic {', '.join(unknown)}. The topics are {', '.join(TOPICS)}.")
    if len(topics) != 1:
        runs = [subprocess.run([sys.executable, "-m", "benchmarks", t]) for t in topics or TOPICS]
        sys.exit(max(run.returncode for run in runs))
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    # The offscreen platform warns of each thing that only a real screen can do.
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    sys.path.insert(0, str(HERE.parent / "tests"))
    print(f"\n{topics[0]}", flush=True)
    for label, value in import_module(f"benchmarks.{topics[0]}").measure():
        print(f"  {label:78} {value:10.4g}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
