"""The errors of a run, epoch by epoch, and its best model so far."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import Generic, TypeVar

State = TypeVar("State")


class History(Generic[State]):
    """`least` is the merit of the `best` state, which was `since_best` epochs ago."""

    def __init__(self, start: State) -> None:
        self.best, self.least, self.since_best = start, inf, 0
        self._errors: dict[str, list[float]] = {"train": [], "check": []}

    def __len__(self) -> int:
        return len(self._errors["train"])

    def record(self, state: State, train: float, check: float | None, merit: float) -> None:
        """`merit` is what decides the best state: lower is better."""
        self._errors["train"].append(train)
        if check is not None:
            self._errors["check"].append(check)
        self.since_best += 1
        if merit < self.least:
            self.best, self.least, self.since_best = state, merit, 0

    @property
    def curves(self) -> dict[str, Sequence[float]]:
        """A copy, which another thread may read."""
        return {name: errors.copy() for name, errors in self._errors.items() if errors}
