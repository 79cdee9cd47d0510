"""An ANFIS run: epochs until the optimiser or the recipe ends them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.anfis.optimisers import Descent, Projection, State
from fuzzylab.learning.anfis.problem import Problem
from fuzzylab.learning.anfis.starts import start_of
from fuzzylab.learning.history import History, errors_of
from fuzzylab.learning.recipe import Recipe
from fuzzylab.learning.samples import Samples, Trained, Training
from fuzzylab.model import System
from fuzzylab.progress import Progress


def train_anfis(samples: Samples, recipe: Recipe) -> Training:
    """The result is the epoch of least checking error.

    Without checking rows it is the epoch of least training error or, since that of
    Levenberg-Marquardt may rise as the priors tighten, its last.
    """
    start = yield from start_of(samples, recipe)
    yield None
    problem, is_lm = Problem(start, samples, recipe.matlab), recipe.chosen_optimizer == "lm"
    gaps = yield from problem.gaps(start.system)
    if gaps == samples.y.size:
        raise FuzzyLabError(
            "No rule of the starting system fires on any training row. Check that its terms "
            "cover the data's values."
        )
    notes = start.notes
    if gaps:
        notes += (
            f"No starting rule fires for {gaps:,} of the training values, which were unused.",
        )

    def trained(best: tuple[System, float], curves: Mapping[str, Sequence[float]]) -> Trained:
        return Trained(best[0], start.parameters, best[1], curves, start.system, notes)

    optimiser = (Projection if is_lm else Descent)(problem, start.system, gaps, recipe)
    history, epochs = History((start.system, 0.0)), recipe.chosen_epochs
    state: State | None = yield from optimiser.first()
    while state is not None:
        system = problem.system(state.terms, state.vectors)
        train, check = yield from errors_of(system, samples)
        merit = check if check is not None else -len(history) if is_lm else train
        history.record((system, state.settled), train, check, merit)
        curves = history.curves
        message = f"Epoch {len(history):,}: RMSE {train:.4g}"
        yield Progress(
            len(history) / epochs, message, curves, partial(trained, history.best, curves)
        )
        state = (yield from optimiser.next(curves["train"])) if len(history) < epochs else None
    return trained(history.best, history.curves)
