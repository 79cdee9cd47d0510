"""The baseline for classes: logistic regression, as a Sugeno system of one rule."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from fuzzylab.learning.auto_classifier.logistic import fit_logistic_path
from fuzzylab.learning.auto_classifier.logits import fit_scale, log_losses
from fuzzylab.learning.classifiers.calibration import class_folds
from fuzzylab.learning.linear import LinearOptions, one_rule_system
from fuzzylab.learning.preparation.samples import Samples, Trained, Training
from fuzzylab.learning.preparation.scaling import Scaling
from fuzzylab.model import Consequent
from fuzzylab.progress import Progress

_RIDGES = (30.0, 5.0, 1.0, 0.2, 0.03, 0.003)


def train_logistic(samples: Samples, options: LinearOptions, seed: int) -> Training:
    """Held-out rows choose the ridge penalty, and a factor that calibrates the logits."""
    scale = Scaling.fit(samples.x).scaler
    x, y = scale.forward(samples.x), samples.y
    folds, logits = class_folds(samples, np.random.default_rng(seed)), []
    for done, (fitting, held) in enumerate(folds):
        yield Progress(done / (len(folds) + 1), "Choosing the penalty")
        path = fit_logistic_path(x[fitting], y[fitting], _RIDGES)
        logits.append(np.array([each.predict(x[held]) for each in path]))
    best, factor = _RIDGES.index(1.0), 1.0
    if folds:
        trials, truth = np.hstack(logits), np.vstack([y[held] for _, held in folds])
        best = int(np.argmin([log_losses(each, truth).mean() for each in trials]))
        factor = max(fit_scale(trials[best], truth), 1e-3)
    yield Progress(len(folds) / (len(folds) + 1), "Fitting")
    planes = factor * fit_logistic_path(x, y, _RIDGES[: best + 1])[-1].planes
    outputs = []
    for output, plane in zip(samples.outputs, planes, strict=True):
        slopes, values = plane[:-1] / scale.spread, x @ plane[:-1] + plane[-1]
        line = Consequent("line", float(plane[-1] - slopes @ scale.centre), (*slopes.tolist(),))
        low, high = float(np.floor(values.min())), float(np.floor(values.max()) + 1)
        outputs.append(replace(output, low=low, high=high, consequents=(line,)))
    # Adding the same to every logit changes nothing, so one class has no parameters.
    return Trained(one_rule_system(samples, tuple(outputs)), planes[1:].size, planes.shape[1])
