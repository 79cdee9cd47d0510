"""Which candidates a comparison tries unless told otherwise."""

from __future__ import annotations

from collections.abc import Sequence

from fuzzylab.data.dataset import Dataset
from fuzzylab.errors import FuzzyLabError
from fuzzylab.learning.anfis.options import CONSEQUENTS
from fuzzylab.learning.methods import planned_size
from fuzzylab.learning.recipe import Recipe
from fuzzylab.model.shapes import GRID_SHAPES

NEURONS = range(2, 20)
GRID_TERMS = (3, 2)
# A sweep trains each grid a hundred times, so its limit is far below that of a single fit.
MOST_GRID_PARAMETERS = 800
CLUSTERS = (2, 3, 4, 6, 8, 12)
# A classifier is trained several times over for its calibration, so fewer are tried.
CLASS_NEURONS, CLASS_SHAPES = (2, 4, 6, 8, 12), ("trimf", "gaussmf", "gbellmf")
CLASS_CLUSTERS = (2, 4, 6)


def default_sweep(dataset: Dataset, seed: int | None = None) -> tuple[Recipe, ...]:
    """Auto, a linear baseline, ANFIS over several shapes and both consequents, and networks."""
    seed = dataset.split.seed if seed is None else seed
    has_classes = dataset.class_target is not None
    if (terms := grid_terms(dataset)) is None:
        counts = CLASS_CLUSTERS if has_classes else CLUSTERS
        starts = [{"partition": "fcm", "clusters": count} for count in counts]
    else:
        starts = [
            {"mfs": terms, "shape": s} for s in (CLASS_SHAPES if has_classes else GRID_SHAPES)
        ]
    return (
        Recipe("auto", seed),
        Recipe("linear", seed),
        *(Recipe.of("anfis", seed, consequent=c, **start) for start in starts for c in CONSEQUENTS),
        *(Recipe.of("fbnn", seed, hidden=n) for n in (CLASS_NEURONS if has_classes else NEURONS)),
    )


def grid_terms(dataset: Dataset) -> int | None:
    """The terms per input of the sweep's grids; None if even the smallest grid is too large."""
    for terms in GRID_TERMS:
        try:
            size = planned_size(dataset, Recipe.of("anfis", mfs=terms))
        except FuzzyLabError:
            continue
        if (size.parameters or 0) <= MOST_GRID_PARAMETERS:
            return terms
    return None


def sweep_notes(dataset: Dataset, recipes: Sequence[Recipe]) -> tuple[str, ...]:
    """Says so where clustering stands in for grids."""
    starts = {recipe.keywords["partition"] for recipe in recipes if recipe.method == "anfis"}
    if "fcm" in starts and "grid" not in starts and grid_terms(dataset) is None:
        return (
            f"A grid over these {len(dataset.inputs)} inputs would be too large to compare, so "
            "ANFIS starts from clusters of the data.",
        )
    return ()
