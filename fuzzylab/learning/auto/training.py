"""Auto from start to finish: the lesson, the scales, and as many rules as earn their place."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from fuzzylab.learning.auto.assembly import assembled
from fuzzylab.learning.auto.fitting import fitted
from fuzzylab.learning.auto.growth import grown, next_size
from fuzzylab.learning.auto.lesson import Lesson, lesson_from
from fuzzylab.learning.auto.pruning import without_idle_conditions
from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.auto.scales import Frame
from fuzzylab.learning.recipe import Recipe
from fuzzylab.learning.samples import Samples, Trained, Training

MOST_ACTIVE = 10
MOST_PARAMETERS = 1000
# Rules stop growing once their departure from the teacher adds this share to its squared error.
TOLERANCE = 0.02
LOG_ADVANTAGE = 0.8
ROWS_PER_PARAMETER = 6
EPOCHS = 6
FINAL_EPOCHS = 12
SPARSE = 0.3
PRUNE = 0.5


@dataclass
class _Run:
    samples: Samples
    lesson: Lesson
    inputs: Frame
    targets: Frame
    history: dict[str, list[float]] = field(default_factory=dict)

    def trained(self, rules: RuleBase) -> Trained:
        model = assembled(rules, self.samples, self.inputs, self.targets)
        return Trained(model, len(rules.vector), 1, self.history)


def train_auto(samples: Samples, recipe: Recipe) -> Training:
    rng = np.random.default_rng(recipe.seed)
    lesson = yield from lesson_from(samples, rng)
    active = np.argsort(-lesson.relevance)[:MOST_ACTIVE]
    start = RuleBase.linear(active, np.zeros((samples.y.shape[1], samples.x.shape[1] + 1)))
    noise = lesson.noise
    enough = TOLERANCE * (noise or 0) + 1e-8
    best = None
    for xs, ys in product(
        *(dict.fromkeys([(None,) * len(s), s]) for s in (lesson.input_shifts, lesson.target_shifts))
    ):
        inputs, targets = Frame.of(lesson.real_x, xs), Frame.of(lesson.real_y, ys)
        judging, fitting = lesson.examples(inputs, targets)
        few = fitting[:1000]
        rules = yield from fitted(start, few, 3)
        for size in (2, 3):
            if judging.error(rules) > enough:
                rules = yield from fitted(grown(rules, few, size), few, 5)
        miss = (
            (targets.undone(rules.predicted(judging.x).T) - lesson.y[: lesson.judging])
            / lesson.spread
            * lesson.weights[: lesson.judging, None]
        )
        score = (
            max(np.mean(miss**2), enough)
            * (1 + 0.2 * len(rules))
            / LOG_ADVANTAGE ** (any(s is not None for s in xs) + any(s is not None for s in ys))
        )
        if best is None or score < best[0]:
            best = score, _Run(samples, lesson, inputs, targets)
    run = best[1]
    judging, fitting = lesson.examples(run.inputs, run.targets)
    rules = yield from fitted(start, fitting, 3)
    most = recipe.max_rules - 1

    def some(rules, k=1):
        return fitting[
            rng.permutation(len(fitting))[: max(1000, k * ROWS_PER_PARAMETER * len(rules.vector))]
        ]

    while len(rules) < most and judging.error(rules) > enough:
        rules = grown(rules, fitting[:3000], next_size(len(rules), most))
        rules = yield from fitted(rules, some(rules), EPOCHS)
    if len(rules) > 1:
        few = some(rules, 2)
        level = max(enough, judging.error(rules))
        rules = yield from fitted(
            rules, few, FINAL_EPOCHS, SPARSE * level * len(few) / rules.sharpness.size
        )
        rules = yield from without_idle_conditions(rules, few[:2000], PRUNE * level)
        rules = yield from fitted(rules, few, 4)
    DEBUG.update(
        noise=noise,
        miss=judging.error(rules),
        out=len(lesson.outliers),
        cond=np.count_nonzero(rules.sharpness) / rules.sharpness.size,
    )
    return run.trained(rules)


DEBUG = {}
