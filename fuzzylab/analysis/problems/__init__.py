"""Faults in a system, found before they show as a puzzling number."""

from __future__ import annotations

from fuzzylab.analysis.coverage import Coverage
from fuzzylab.analysis.problems import gaps, matlab, reach, rules, variables
from fuzzylab.analysis.problems.problem import Fix, Problem, Severity
from fuzzylab.inference.engine import can_fire
from fuzzylab.model import Model, System

__all__ = ["Fix", "Problem", "Severity", "problems"]


def problems(model: Model) -> list[Problem]:
    """The most severe first. `str(problem)` is one sentence for a person."""
    if not isinstance(model, System):
        return []
    found = [*variables.unfinished(model), *variables.outside_range(model)]
    if can_fire(model):
        coverage, sample = Coverage(model), reach.Sample(model)
        found += gaps.gaps(model, coverage, sample)
        found += rules.incomplete(model)
        found += rules.repeated(model)
        found += rules.never_firing(model, coverage)
        found += variables.unused(model)
        found += reach.narrow_outputs(model, sample)
        found += matlab.differences(model)
    return sorted(found, key=lambda problem: list(Severity).index(problem.severity))
