"""A tuning run: what a candidate costs, and epochs of a search."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from math import inf

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.numerics.history import History, errors_of, outputs_of, without_fallbacks
from fuzzylab.learning.numerics.work import Work
from fuzzylab.learning.preparation.samples import Samples, Scaler, Size, Trained, Training
from fuzzylab.learning.recipe import Recipe
from fuzzylab.learning.tuning.genome import Genome
from fuzzylab.learning.tuning.searches import Evolution, PatternSearch, Swarm
from fuzzylab.model import System
from fuzzylab.progress import Progress

# A longer table is sampled for the search; errors and coverage are still of all its rows.
SEARCHED_ROWS = 4000
_MOST_POPULATION_NUMBERS = 20_000_000


def tuning_size(samples: Samples, recipe: Recipe) -> Size:
    genome = Genome(samples, recipe)
    return Size(len(genome.start.rules), genome.size, len(samples.x))


class _Judge:
    """Costs genes, and keeps the `best` system that fires wherever the start did."""

    def __init__(self, genome: Genome, samples: Samples, rng: np.random.Generator) -> None:
        self._genome, self.best, self._least = genome, genome.start, inf
        order = rng.permutation(len(samples.x))
        searched, others = order[:SEARCHED_ROWS], order[SEARCHED_ROWS:]
        self._x, self._y = samples.x[searched], samples.y[searched]
        self._scale = Scaler.standard(samples.y)
        to_cover = [] if samples.x_to_cover is None else [samples.x_to_cover]
        self._x_others = np.vstack([samples.x[others], samples.x_check, *to_cover])

    def begin(self) -> Work[None]:
        start = without_fallbacks(self._genome.start)
        self._covered = ~np.isnan((yield from outputs_of(start, self._x)))
        self._others_covered = ~np.isnan((yield from outputs_of(start, self._x_others)))
        if not self._covered.any():
            raise FuzzyLabError(
                f"No rule of '{start.name}' fires on any training row. Check that its terms cover "
                "the data's values."
            )

    def cost(self, genes: Array) -> Work[float]:
        """The mean square of standardised errors, where a row with no rule gets the mean."""
        yield
        if (system := self._genome.system(genes)) is None:
            return inf
        bare = without_fallbacks(system)
        outputs = yield from outputs_of(bare, self._x)
        if ((void := np.isnan(outputs)) & self._covered).any():
            return inf
        misses = (np.where(void, self._scale.centre, outputs) - self._y) / self._scale.spread
        cost = float(np.mean(misses**2))
        if cost < self._least:
            others = yield from outputs_of(bare, self._x_others)
            if (np.isnan(others) & self._others_covered).any():
                return inf
            self.best, self._least = system, cost
        return cost


def train_by_search(samples: Samples, recipe: Recipe) -> Training:
    """The first epoch is the system as given. With checking rows, their error picks the epoch."""
    genome, rng = Genome(samples, recipe), np.random.default_rng(recipe.seed)
    judge = _Judge(genome, samples, rng)
    search = _search(judge, genome, recipe, rng)
    yield from judge.begin()
    history, epochs = History(genome.start), recipe.chosen_epochs
    has_check = len(samples.x_check) > 0

    def trained(best: System, curves: Mapping[str, Sequence[float]]) -> Trained:
        # Without checking rows, Stop keeps the gains of an unfinished epoch too.
        system, settled = best if has_check else judge.best, min(genome.size, len(samples.x)) / 3
        note = f"Before tuning, the RMSE on the training rows was {curves['train'][0]:.4g}."
        return Trained(system, genome.size, settled, curves, genome.start, (note,))

    can_gain, judged = True, judge.best
    errors = yield from errors_of(judged, samples)
    while True:
        if judge.best is not judged:
            judged, errors = judge.best, (yield from errors_of(judge.best, samples))
        train, check = errors
        history.record(judged, train, check, train if check is None else check)
        curves, message = history.curves, f"Epoch {len(history):,}: RMSE {train:.4g}"
        so_far = partial(trained, history.best, curves)
        yield Progress((len(history) - 1) / epochs, message, curves, so_far)
        if len(history) > epochs or not can_gain:
            return so_far()
        can_gain = yield from search.epoch()


def _search(
    judge: _Judge, genome: Genome, recipe: Recipe, rng: np.random.Generator
) -> PatternSearch | Evolution | Swarm:
    if recipe.chosen_optimizer == "pattern":
        return PatternSearch(judge.cost, genome.whole, rng)
    if recipe.population * genome.size > _MOST_POPULATION_NUMBERS:
        raise FuzzyLabError(
            f"A population of {recipe.population:,} is too large for {genome.size:,} parameters."
        )
    kind = Evolution if recipe.chosen_optimizer == "evolution" else Swarm
    return kind(judge.cost, genome.whole, rng, recipe.population)
