"""Whether a model's rules are a sum of effects, which can be read one at a time."""

from __future__ import annotations

from fuzzylab.model import SHAPES, Defuzzifier, Model


def is_plain(model: Model) -> bool:
    """A weighted sum of constants, on terms with straight flanks."""
    if len(model.systems) != 1 or (system := model.systems[0]).defuzzifier is not Defuzzifier.WTSUM:
        return False
    is_constant = not any(c.slopes for output in system.outputs for c in output.consequents)
    terms = (term for variable in system.inputs for term in variable.terms)
    return is_constant and all(SHAPES[term.shape].is_straight for term in terms)
