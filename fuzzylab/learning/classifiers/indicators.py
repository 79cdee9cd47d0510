"""A target of classes as a number for each class, for the code that knows only numbers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from fuzzylab.learning.preparation.samples import Samples, Trained, Training
from fuzzylab.learning.results.holds import with_holds
from fuzzylab.model import Model, Target, encoding_of


def train_on_indicators(samples: Samples, train: Callable[[Samples], Training]) -> Training:
    """Run a trainer whose outputs are logits, and give its models the target of classes."""

    def classifier(result: Callable[[], Trained]) -> Trained:
        trained = result()
        return replace(trained, model=_as_classifier(trained.model, samples))

    job = train(_as_numbers(samples))
    try:
        while True:
            report = next(job)
            yield replace(report, so_far=report.so_far and partial(classifier, report.so_far))
    except StopIteration as end:
        trained: Trained = end.value
    return classifier(lambda: trained)


def with_input_holds(classifier: Model, samples: Samples) -> Model:
    """Hold the inputs a margin beyond the training rows. Logits need no limits."""
    numbers = _as_numbers(samples)
    encoding = replace(encoding_of(classifier), targets=numbers.encoding.targets)
    return _as_classifier(with_holds(replace(classifier, encoding=encoding), numbers), samples)


def _as_numbers(samples: Samples) -> Samples:
    targets = tuple(Target(output.name) for output in samples.outputs)
    return replace(samples, encoding=replace(samples.encoding, targets=targets))


def _as_classifier(model: Model, samples: Samples) -> Model:
    return replace(
        model,
        name=samples.name,
        outputs=tuple(replace(output, hold=None) for output in model.outputs),
        encoding=replace(encoding_of(model), targets=samples.encoding.targets),
    )
