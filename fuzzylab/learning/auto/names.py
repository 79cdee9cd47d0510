"""Names for Auto's terms, which say where each one lies."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from fuzzylab.model import IDENTITY, Transform, Variable
from fuzzylab.model.edits.names import NewNames, term_names

# A Gaussian's width and centre.
Bell = tuple[float, float]

_LEANINGS = ("no", "rather no", "either", "rather yes", "yes")
# Between those words, the log of the grade with a label over the grade without it.
_LEANING_EDGES = (-1.0, -0.25, 0.25, 1.0)


def number_term_names(
    variable: Variable, bells: Sequence[Bell], transform: Transform = IDENTITY
) -> list[str]:
    """Words such as "low" if they tell the terms apart, or else their peaks, as in "near 250"."""
    centres = [centre for _, centre in bells]
    span = variable.high - variable.low or 1.0
    places = (np.array(centres) - variable.low) / span
    for count in (3, 5, 7):
        chosen = (places * count).clip(0, count - 1).astype(int)
        if len(set(chosen)) == len(bells):
            return [term_names(count)[k] for k in chosen]
    return value_names("near", centres, span, transform)


def label_term_names(bells: Sequence[Bell]) -> list[str]:
    """An indicator is only ever 0 or 1, so all that matters is which way a term leans."""
    leanings = [(centre - 0.5) / width**2 for width, centre in bells]
    names = NewNames(())
    return [names.like(_LEANINGS[k]) for k in np.searchsorted(_LEANING_EDGES, leanings)]


def value_names(
    word: str, values: Sequence[float], span: float, transform: Transform = IDENTITY
) -> list[str]:
    """Rounded to about a hundredth of `span`, or more finely where two would look alike.

    Values on a log scale are named in their column's units, to two figures or more.
    """
    coarsest = 2 - int(np.ceil(np.log10(span)))

    def name_for(value: float, decimals: int) -> str:
        if not transform.is_identity:
            plain = transform.inverse(value)
            return f"{word} {float(f'{plain:.{2 + decimals - coarsest}g}'):.12g}"
        return f"{word} {round(value, decimals) + 0.0:.12g}"

    names = [name_for(value, coarsest) for value in values]
    for decimals in range(coarsest + 1, coarsest + 3):
        pairs = zip(names, values, strict=True)
        names = [name_for(v, decimals) if names.count(name) > 1 else name for name, v in pairs]
    return [
        f"{name} ({names[: k + 1].count(name)})" if name in names[:k] else name
        for k, name in enumerate(names)
    ]
