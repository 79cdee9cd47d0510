"""An ANFIS run: epochs until the optimiser or their limit ends them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import inf
from operator import itemgetter

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.anfis.optimisers import Descent, Projection, State
from fuzzylab.learning.anfis.options import AnfisOptions
from fuzzylab.learning.anfis.problem import Problem
from fuzzylab.learning.anfis.starts import start_of
from fuzzylab.learning.numerics.history import History, errors_of, outputs_of
from fuzzylab.learning.preparation.samples import Samples, Trained, Training
from fuzzylab.model import System
from fuzzylab.progress import Progress, checkpoint

# Rows of one group repeat each other, so the evidence overrates them and terms learn the groups by
# heart. Some whole groups are held back to measure the noise and to say when that begins.
_HELD_GROUP_SHARE, _FEWEST_GROUPS, _PATIENCE = 0.2, 8, 8
_FEWEST_SERIES_ROWS, _STRETCHES = 50, 40


def train_anfis(samples: Samples, options: AnfisOptions, seed: int) -> Training:
    """The result is the epoch of least checking error.

    Without checking rows it is the epoch of least training error or, since that of
    Levenberg-Marquardt may rise as the priors tighten, its last.
    """
    start = start_of(samples, options, seed)
    checkpoint()
    whole = Problem(start, samples, options.matlab)
    notes = start.notes + _gap_notes(gaps := whole.gaps(start.system), samples)
    fitting, problem, patience = _hold_out_groups(samples, options, seed), whole, inf
    if fitting is not samples:
        problem, patience = Problem(start, fitting, options.matlab), _PATIENCE
        gaps = problem.gaps(start.system)
        which = "the latest" if samples.in_time_order else "in whole groups"
        notes += (f"{len(fitting.x_check):,} training rows, {which}, chose the epoch.",)

    def result_of(best: tuple[System, float], curves: Mapping[str, Sequence[float]]) -> Trained:
        # Rules are local, so a few rows have far more than the mean leverage. Without this
        # allowance, 95% intervals cover about 90% of test rows on real data.
        rows = len(samples.x)
        effective_parameters = rows * (1 - max(1 - best[1] / rows, 0.0) ** 1.25)
        if problem is not whole and curves:
            # New groups miss by more than that allows, and the held-back ones show how much.
            train, check = min(
                zip(curves["train"], curves["check"], strict=True), key=itemgetter(1)
            )
            effective_parameters = max(
                effective_parameters, rows * (1 - train / check) if check else 0.0
            )
        return Trained(best[0], start.parameters, effective_parameters, curves, start.system, notes)

    is_lm, epochs = options.optimizer == "lm", options.epochs
    optimiser = (
        Projection(problem, start.system, gaps, epochs, seed)
        if is_lm
        else Descent(problem, start.system, gaps, options)
    )
    history = History((start.system, 0.0))
    state: State | None = optimiser.first()
    noise = np.zeros(len(samples.outputs))
    if problem is not whole and state is not None:
        noise = _group_noise(problem.system(state.terms, state.vectors), fitting)
        problem.expect_noise(noise)
        state = optimiser.first()
    while state is not None:
        system = problem.system(state.terms, state.vectors)
        train, check = errors_of(system, fitting)
        merit = check if check is not None else -len(history) if is_lm else train
        history.record((system, state.effective_parameters), train, check, merit)
        if problem is not whole:
            noise = np.minimum(noise, _group_noise(system, fitting))
            problem.expect_noise(noise)
        curves, message = history.curves, f"Epoch {len(history):,}: RMSE {train:.4g}"
        so_far = partial(result_of, history.best, curves)
        yield Progress(len(history) / epochs, message, curves, so_far)
        goes_on = len(history) < epochs and history.since_best < patience
        state = optimiser.next(curves["train"]) if goes_on else None
    if problem is whole:
        return result_of(history.best, history.curves)
    whole.expect_noise(noise)
    last = Projection(whole, history.best[0], gaps, 1, seed).first()
    return result_of(
        (whole.system(last.terms, last.vectors), last.effective_parameters), history.curves
    )


def _hold_out_groups(samples: Samples, options: AnfisOptions, seed: int) -> Samples:
    """The consequents are fitted to all the rows at the end."""
    if samples.groups is None or len(samples.x_check):
        return samples
    is_classic = options.matlab or options.optimizer == "backprop"
    if is_classic:
        return samples
    rng = np.random.default_rng(seed)
    if samples.in_time_order and len(samples.x) >= _FEWEST_SERIES_ROWS:
        # Stretches of time stand for groups.
        stretches = samples.groups * _STRETCHES // (samples.groups.max() + 1)
        fitting = replace(samples, groups=stretches).hold_out(_HELD_GROUP_SHARE, rng)
        return fitting if 0 < len(fitting.x_check) < len(fitting.x) else samples
    if not _FEWEST_GROUPS <= len(np.unique(samples.groups)) <= len(samples.x) / 2:
        return samples
    return samples.hold_out(_HELD_GROUP_SHARE, rng)


def _group_noise(system: System, fitting: Samples) -> Array:
    """The variance that independent rows would need, to make new groups miss by as much."""
    residuals = np.nan_to_num(outputs_of(system, fitting.x_check) - fitting.y_check)
    assert fitting.check_groups is not None
    _, groups, sizes = np.unique(fitting.check_groups, return_inverse=True, return_counts=True)
    return np.array([np.mean(np.bincount(groups, column) ** 2 / sizes) for column in residuals.T])


def _gap_notes(gaps: int, samples: Samples) -> tuple[str, ...]:
    if gaps == samples.y.size:
        raise FuzzyLabError(
            "No rule of the starting system fires on any training row. Check that its terms "
            "cover the data's values."
        )
    note = f"No starting rule fires for {gaps:,} of the training values, which went unused."
    return (note,) if gaps else ()
