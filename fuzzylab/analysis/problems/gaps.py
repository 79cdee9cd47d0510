"""Inputs for which an output has no number."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from fuzzylab.analysis.coverage import Cell, Coverage, UndecidedError
from fuzzylab.analysis.problems.problem import Fix, Problem, Severity, first_few
from fuzzylab.analysis.problems.reach import Sample, rule_peaks
from fuzzylab.inference import Status, strengths, term_grades
from fuzzylab.inference.rule_arrays import rule_arrays
from fuzzylab.model import SHAPES, Clause, Rule, System, Term
from fuzzylab.model.edits.geometry import span_of, tidy_term
from fuzzylab.model.edits.rules import add_rules
from fuzzylab.model.edits.terms import replace_terms
from fuzzylab.model.places import Selection, Side

_MOST_PER_OUTPUT = 4
Gap = list[Cell | None]


def gaps(system: System, coverage: Coverage, sample: Sample) -> Iterator[Problem]:
    arrays = rule_arrays(system.rules)
    # Outputs that the same rules conclude have the same gaps.
    sharing: dict[bytes, list[int]] = {}
    for index, column in enumerate(arrays.conclusions):
        counts = (column.of_rule >= 0) & (arrays.weights > 0)
        if counts.any():
            sharing.setdefault(counts.tobytes(), []).append(index)
        else:
            message = f"No rule concludes anything about '{system.outputs[index].name}'."
            yield Problem(message, Severity.ERROR, Selection(Side.OUTPUT, index))
    for outputs in sharing.values():
        try:
            found = list(_search_gaps(system, coverage, outputs))
        except UndecidedError:
            message = (
                f"The rules for {_names(system, outputs)} are too entangled to prove that one "
                "always fires; only a sample of inputs was tried."
            )
            yield Problem(message, Severity.NOTE, Selection(Side.OUTPUT, outputs[0]))
            found = []
        yield from found[:_MOST_PER_OUTPUT] or _sample_gaps(system, sample, outputs)


def _search_gaps(system: System, coverage: Coverage, outputs: list[int]) -> Iterator[Problem]:
    """First the stretches of an input that no term covers, then combinations without a rule."""
    if coverage.gap(outputs[0], {}) is None:
        return
    remaining, found = {}, 0
    for k, axis in enumerate(coverage.axes):
        if len(axis.variables) > 1:
            continue
        remaining[k] = list(axis.cells)
        variable = system.inputs[axis.variables[0]]
        for cell in axis.cells if any(cell.meets_a_clause for cell in axis.cells) else ():
            if cell.meets_a_clause or any(
                term_grades(t, cell.values)[1][0] for t in variable.terms
            ):
                continue
            remaining[k].remove(cell)
            if found < _MOST_PER_OUTPUT and (
                gap := coverage.gap(outputs[0], remaining | {k: [cell]})
            ):
                found += 1
                problem = _gap_problem(system, coverage, outputs, gap)
                index = axis.variables[0]
                yield replace(
                    problem, place=Selection(Side.INPUT, index), fix=_widening(system, index, cell)
                )
    if gap := coverage.gap(outputs[0], remaining):
        problem = _gap_problem(system, coverage, outputs, gap)
        yield replace(problem, fix=_new_rule(system, outputs, problem.example or ()))


def _gap_problem(system: System, coverage: Coverage, outputs: list[int], gap: Gap) -> Problem:
    example: list[float] = []
    conditions = []
    for axis, cell in zip(coverage.axes, gap, strict=True):
        example += (cell or axis.cells[len(axis.cells) // 2]).values
        variable = system.inputs[axis.variables[0]]
        if cell is None:
            continue
        if len(axis.variables) > 1:
            conditions.append(system.inputs[axis.variables[int(cell.low)]].name)
        elif (low := f"{cell.low:.5g}") == (high := f"{cell.high:.5g}"):
            conditions.append(f"{variable.name} is {'exactly ' * (cell.low == cell.high)}{low}")
        else:
            conditions.append(f"{variable.name} is from {low} to {high}")
    where = f"where {first_few(conditions)}" if conditions else "anywhere"
    return _void(system, outputs, f"No rule fires for {_names(system, outputs)} {where}", example)


def _sample_gaps(system: System, sample: Sample, outputs: list[int]) -> Iterator[Problem]:
    """What the search cannot see: products of tiny grades, and terms beyond the output's range."""
    names = _names(system, outputs)
    concludes = rule_arrays(system.rules).conclusions[outputs[0]].of_rule >= 0
    suspects = sample.x[sample.status & Status.NO_RULE_FIRED > 0][:50]
    for x in suspects[~strengths(system, suspects)[:, concludes].any(axis=1)][:1]:
        yield _void(
            system, outputs, f"No rule fires for {names} at {_point(system, x)}", x.tolist()
        )
    for output in outputs:
        empty = (sample.status & Status.EMPTY_OUTPUT > 0) & np.isnan(sample.values[:, output])
        for x in sample.x[empty][:1]:
            what = (
                f"The terms of {_names(system, [output])} that fire at {_point(system, x)} lie "
                "outside its range"
            )
            yield _void(system, [output], what, x.tolist())


def _void(system: System, outputs: list[int], what: str, example: list[float]) -> Problem:
    has_fallbacks = all(system.outputs[output].fallback is not None for output in outputs)
    result = "the fallback value is used" if has_fallbacks else "there is no result"
    return Problem(
        f"{what}, so {result} (MATLAB would give the middle of the range).",
        Severity.NOTE if has_fallbacks else Severity.ERROR,
        Selection(Side.OUTPUT, outputs[0]),
        tuple(example),
    )


def _names(system: System, outputs: list[int]) -> str:
    return first_few([f"'{system.outputs[output].name}'" for output in outputs])


def _point(system: System, x: np.ndarray) -> str:
    return first_few([f"{v.name} = {value:.5g}" for v, value in zip(system.inputs, x, strict=True)])


def _widening(system: System, index: int, hole: Cell) -> Fix | None:
    """Each neighbour's foot goes to the other's top, or the top to the end of the range."""
    variable = system.inputs[index]
    centres = {k: span_of(term).centre for k, term in enumerate(variable.terms)}
    before = max(
        (k for k in centres if centres[k] < hole.low), key=centres.__getitem__, default=None
    )
    after = min(
        (k for k in centres if centres[k] > hole.high), key=centres.__getitem__, default=None
    )
    changed: dict[int, Term] = {}
    for own, other, foot, end in (
        (before, after, -1, variable.high),
        (after, before, 0, variable.low),
    ):
        if own is None:
            continue
        term = variable.terms[own]
        shape = SHAPES[term.shape]
        handles = shape.handles(term.parameters)
        if handles[foot][1] != 0:
            return None
        target = 2 * end - centres[own] if other is None else centres[other]
        widened = shape.drag_handle(term.parameters, foot % len(handles), target)
        changed[own] = tidy_term(replace(term, parameters=widened), variable.high - variable.low)
    if not changed:
        return None
    names = first_few([f"'{term.name}'" for term in changed.values()])
    return Fix(
        f"Widen {names}", partial(replace_terms, side=Side.INPUT, index=index, changed=changed)
    )


def _new_rule(system: System, outputs: list[int], example: tuple[float, ...]) -> Fix | None:
    """The terms that fit the example best, with the conclusions of the nearest rule."""
    arrays = rule_arrays(system.rules)
    conditions = []
    for variable, column, x in zip(system.inputs, arrays.conditions, example, strict=True):
        grades = [term_grades(term, x)[1][0] for term in variable.terms]
        fits = bool(column.clauses) and max(grades) > 0
        conditions.append(Clause(int(np.argmax(grades))) if fits else None)
    if not any(conditions):
        return None
    extents = [(variable.high - variable.low) or 1.0 for variable in system.inputs]
    distances = np.nansum(((rule_peaks(system) - example) / extents) ** 2, axis=1)
    distances[(arrays.conclusions[outputs[0]].of_rule < 0) | (arrays.weights == 0)] = np.inf
    nearest = int(distances.argmin())
    conclusions = system.rules[nearest].conclusions
    rule = Rule(
        tuple(conditions), tuple(c if k in outputs else None for k, c in enumerate(conclusions))
    )
    return Fix(f"Add a rule that concludes as rule {nearest + 1}", partial(add_rules, rules=[rule]))
