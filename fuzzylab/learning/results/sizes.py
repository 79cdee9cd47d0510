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
    """Classes, or several targets, share one error, which has no unit."""
    outputs = fit.model.outputs
    return quantity(fit.alternatives[step].error, outputs[0].unit if len(outputs) == 1 else "")


def price_text(fit: Fit, step: int) -> str:
    """What a step's error is, and what it gains or gives up beside its neighbours and the best."""
    steps, plain = fit.alternatives, plain_steps(fit)
    own, error = steps[step], steps[step].error
    loss = fit.task.loss.title.lower() if fit.labels else "error"
    text = f"{step_title(own)}: the cross-validated {loss} is {error_text(fit, step)}"
    if step not in plain:
        if plain:
            best = steps[best_plain_step(fit)]
            text += f", {_comparison(error, best.error)} with {step_title(best).lower()}"
        return f"{text}. It is not meant to be read."
    least = min(range(len(steps)), key=lambda k: steps[k].error)
    if least == step:
        text += ", the least of all"
    else:
        rival = step_title(steps[least]).lower() if least in plain else "the smooth model"
        text += f", {_comparison(error, steps[least].error)} with {rival}"
    changes = [
        f"with {rules_in(steps[k])} it is {error_text(fit, k)}"
        for k in (step - 1, step + 1)
        if k in plain
    ]
    return f"{text}. {'; '.join(changes).replace('w', 'W', 1)}." if changes else f"{text}."


def _comparison(error: float, reference: float) -> str:
    if abs(error - reference) <= 0.005 * reference:
        return "the same as"
    if error > 2 * reference:
        return f"{quantity(error / reference, digits=2)} times that" if reference else "more than"
    return f"{abs(error / reference - 1):.0%} {'more' if error > reference else 'less'} than"
