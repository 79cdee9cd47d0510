"""A classifier's scores as chances and odds. Adding to a score multiplies the class's odds."""

from __future__ import annotations

import numpy as np

from fuzzylab.analysis.narration import share_text
from fuzzylab.analysis.wording import quantity
from fuzzylab.arrays import Array
from fuzzylab.model import ClassTarget
from fuzzylab.phrases import in_words

# Beside a larger change of odds, a factor below the first is not mentioned. Nor is one below the
# second, if its logarithm is less than the given share of the larger one's.
_SLIGHT, _MINOR, _MINOR_SHARE = 1.25, 3.0, 0.2
_MOST_LOG_ODDS = 600.0


def class_name(target: ClassTarget, position: int) -> str:
    """A label that means nothing alone, such as 3 or yes, comes with its column's name."""
    label = target.labels[position]
    if not any(map(str.isalpha, label)) or len(label) == 1:
        return f"{target.name} {label}"
    is_answer = label.casefold() in ("yes", "no", "true", "false")
    return f"{target.name} = {label}" if is_answer else label


def chances_text(target: ClassTarget, scores: Array) -> str:
    """Such as "40% for setosa and 60% for virginica"."""
    chances = target.probabilities(scores).tolist()
    return in_words(f"{share_text(p)} for {class_name(target, k)}" for k, p in enumerate(chances))


def odds_change(target: ClassTarget, effects: Array) -> tuple[str, float]:
    """What adding `effects` to the scores does, in words, and the first factor that it names.

    Only differences between scores matter, so they are taken from the middle one.
    """
    gaps = (effects - np.sort(effects)[(len(effects) - 1) // 2]).clip(
        -_MOST_LOG_ODDS, _MOST_LOG_ODDS
    )
    order = np.argsort(-np.abs(gaps), kind="stable").tolist()
    least = np.clip(_MINOR_SHARE * abs(gaps[order[0]]), np.log(_SLIGHT), np.log(_MINOR))
    moved = order[:1] + [k for k in order[1:] if abs(gaps[k]) >= least]
    changes = [
        f"{class_name(target, k)} becomes "
        f"{quantity(np.exp(abs(gaps[k])), digits=2 + (abs(gaps[k]) < 0.1))} times "
        f"{'as' if gaps[k] > 0 else 'less'} likely"
        for k in moved
    ]
    rest = [k for k in order if k not in moved]
    others = class_name(target, rest[0]) if len(rest) == 1 else "the others"
    return f"{in_words(changes)} against {others}", float(np.exp(gaps[moved[0]]))
