"""Sweeps, leaderboards and projects."""
