"""A fit's alternatives as steps from the plainest on, with the price of each in words."""

from __future__ import annotations

from fuzzylab.analysis.readability import is_plain
from fuzzylab.analysis.wording import quantity
from fuzzylab.inference.uncertainty import fingerprint
from fuzzylab.learning.preparation.samples import Alternative
from fuzzylab.learning.results.fit import Fit
from fuzzylab.phrases import counted

# Errors within this ratio of the least are as good, and the fewest rules among them serve best.
_AS_GOOD = 1.02


def current_step(fit: Fit) -> int:
    """The position of the fit's own model among its alternatives."""
    own = fit.model

    def likeness(step: int) -> tuple[bool, ...]:
        model = fit.alternatives[step].model
        is_same = fingerprint(model) == fingerprint(own)
        return is_same, is_plain(model) == is_plain(own), model.rule_count == own.rule_count

    return max(range(len(fit.alternatives)), key=likeness)


def plain_steps(fit: Fit) -> list[int]:
    return [step for step, each in enumerate(fit.alternatives) if is_plain(each.model)]


def best_plain_step(fit: Fit) -> int:
    errors = {step: fit.alternatives[step].error for step in plain_steps(fit)}
    return next(step for step, error in errors.items() if error <= _AS_GOOD * min(errors.values()))


def rules_in(alternative: Alternative) -> int:
    """Of plain rules, leaving out the baseline."""
    return (alternative.model.rule_count or 1) - 1


def step_title(alternative: Alternative) -> str:
    if not is_plain(alternative.model):
        return "Smooth model"
    return counted(rules_in(alternative), "plain rule") if rules_in(alternative) else "No rules"


def error_text(fit: Fit, step: int) -> str:
    """For classes it is the share of wrong labels. Several targets share one without a unit."""
    error, outputs = fit.alternatives[step].error, fit.model.outputs
    if fit.labels:
        return f"{error:.1%}"
    return quantity(error, outputs[0].unit if len(outputs) == 1 else "")


def price_text(fit: Fit, step: int) -> str:
    """A step's error beside that of the smooth model, or else the least, and of its neighbours."""
    steps, plain = fit.alternatives, plain_steps(fit)
    measure = "expected share of wrong labels" if fit.labels else "cross-validated error"
    text = f"{step_title(steps[step])}: the {measure} is {error_text(fit, step)}"
    if step not in plain:
        text += _comparison(fit, step, best_plain_step(fit)) if plain else ""
        return f"{text}. It is not meant to be read."
    has_smooth = len(plain) < len(steps)
    rival = len(steps) - 1 if has_smooth else min(plain, key=lambda k: steps[k].error)
    text += ", the least of all." if rival == step else f"{_comparison(fit, step, rival)}."
    neighbours = [
        f"{rules_in(steps[k])} it is {error_text(fit, k)}"
        for k in (step - 1, step + 1)
        if k in plain
    ]
    return f"{text} With {', and with '.join(neighbours)}." if neighbours else text


def _comparison(fit: Fit, step: int, rival: int) -> str:
    other = fit.alternatives[rival]
    title = step_title(other).lower() if is_plain(other.model) else "the smooth model"
    error, reference = fit.alternatives[step].error, other.error
    if abs(error - reference) <= 0.005 * reference or error_text(fit, step) == error_text(
        fit, rival
    ):
        return f", the same as with {title}"
    if fit.labels or not reference < error <= 2 * reference:
        return f", against {error_text(fit, rival)} with {title}"
    return f", which is {error / reference - 1:.0%} more than with {title}"
