"""How the benchmarks take a time."""

import timeit


def best_seconds(work, budget=0.5, least_repeats=3):
    """The fastest of as many runs as fit in `budget` seconds, after a first that is not counted."""
    first = timeit.timeit(work, number=1)
    repeats = min(max(int(budget / first), least_repeats), 2000)
    return min(timeit.repeat(work, number=1, repeat=repeats))
