"""Sweeps, leaderboards and projects."""

from fuzzylab.study.comparison import compare, comparing
from fuzzylab.study.leaderboard import Entry, Leaderboard
from fuzzylab.study.sweeps import default_sweep, sweep_notes

__all__ = ["Entry", "Leaderboard", "compare", "comparing", "default_sweep", "sweep_notes"]
