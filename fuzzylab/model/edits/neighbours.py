"""Keeping a variable's grades summing to one while a term changes."""

from __future__ import annotations

from dataclasses import replace

from fuzzylab.model.edits.geometry import left_to_right, span_of, stretch_term
from fuzzylab.model.variables import Term, Variable

# The first two parameters of these are a rising flank, and the last two of those a falling one.
_RISING = {"trimf", "trapmf", "pimf", "smf", "linsmf"}
_FALLING = {"trimf", "trapmf", "pimf", "zmf", "linzmf"}


def terms_following(variable: Variable, index: int, term: Term) -> tuple[Term, ...]:
    """The variable's terms with `term` at `index`, and its neighbours fitted to its flanks.

    Flanks between corners become mirror images, so their grades sum to one. Bells and sigmoids
    have no such mirror, and go on crossing at half height.
    """
    terms = list(variable.terms)
    terms[index] = term
    order = left_to_right(variable.terms)
    rank = order.index(index)
    for rightwards, outwards in ((True, order[rank + 1 :]), (False, order[:rank][::-1])):
        leader = index
        for follower in outwards:
            if _flank(terms[leader], rightwards) == _flank(variable.terms[leader], rightwards):
                break
            extent = variable.high - variable.low
            terms[follower] = _fit_flank(terms[follower], terms[leader], rightwards, extent)
            if terms[follower].shape not in _RISING | _FALLING:
                break
            leader = follower
    return tuple(terms)


def _flank(term: Term, right: bool) -> tuple[float, ...]:
    """Its two corners, or its half-height point alone."""
    if term.shape in (_FALLING if right else _RISING):
        return term.parameters[-2:] if right else term.parameters[:2]
    return (span_of(term).right if right else span_of(term).left,)


def _fit_flank(follower: Term, leader: Term, rightwards: bool, extent: float) -> Term:
    wanted = _flank(leader, rightwards)
    if len(wanted) == len(_flank(follower, not rightwards)) == 2:
        start, end = sorted(wanted)
        if rightwards:
            corners = (start, end, *(max(x, end) for x in follower.parameters[2:]))
        else:
            corners = (*(min(x, start) for x in follower.parameters[:-2]), start, end)
        return replace(follower, parameters=corners)
    span = span_of(follower)
    near, far = (span.left, span.right) if rightwards else (span.right, span.left)
    gain = (sum(wanted) / len(wanted) - far) / (near - far) if near != far else 0.0
    return stretch_term(follower, gain, far, extent) if gain > 0 else follower
