"""Our systems rebuilt in the libraries that FuzzyLab is measured against."""

import functools
import operator

import numpy as np


def _lower_triangle(term):
    a, b, c = term.parameters
    return a + term.lower.left_lag * (b - a), b, c - term.lower.right_lag * (c - b)


def _conditions(system, rule):
    pairs = zip(system.inputs, rule.conditions, strict=True)
    return [
        (variable.name, variable.terms[clause.term].name) for variable, clause in pairs if clause
    ]


def _slopes(system, consequent):
    return {v.name: slope for v, slope in zip(system.inputs, consequent.slopes, strict=True)}


def ferrifuzz_system(system):
    import ferrifuzz as ff

    shapes = {
        "trimf": ff.mf.triangle,
        "trapmf": ff.mf.trapezoid,
        "gaussmf": lambda sigma, centre: ff.mf.gaussian(centre, sigma),
        "gbellmf": lambda a, b, centre: ff.mf.bell(centre, a, b),
    }

    def rebuilt(variable):
        theirs = ff.Variable(variable.name, variable.low, variable.high)
        for term in variable.terms:
            upper = shapes[term.shape](*term.parameters)
            lower = term.lower and ff.mf.triangle(*_lower_triangle(term))
            theirs[term.name] = ff.mf.it2(upper, lower) if term.lower else upper
        for consequent in variable.consequents:
            if not consequent.slopes:
                theirs[consequent.name] = ff.mf.singleton(consequent.offset)
        return theirs

    (output,) = system.outputs
    if system.kind == "sugeno":
        peer = ff.FuzzySystem(and_method="product", defuzz_method="weighted_average")
    else:
        peer = ff.FuzzySystem(resolution=system.resolution - 1, type_reduction="km")
    for variable in system.inputs:
        peer.add_input(rebuilt(variable))
    peer.add_output(rebuilt(output))
    for plane in filter(operator.attrgetter("slopes"), output.consequents):
        peer.add_consequent(output.name, plane.name, _slopes(system, plane), bias=plane.offset)
    for rule in system.rules:
        when = f" {rule.connective.upper()} ".join(map(" IS ".join, _conditions(system, rule)))
        then = output.choices[rule.conclusions[0].term].name
        peer.add_rule(f"IF {when} THEN {output.name} IS {then}")
    return peer


def ferrifuzz(system):
    peer, names = ferrifuzz_system(system), [variable.name for variable in system.inputs]
    return lambda x: peer.compute_batch(dict(zip(names, x.T, strict=True)))[system.outputs[0].name]


def fuzzytool(system):
    """Type-1 only: its type-2 output is another quantity."""
    import fuzzytool as ft

    shapes = {
        "trimf": ft.tri,
        "trapmf": ft.trap,
        "gaussmf": lambda sigma, centre: ft.gauss(centre, sigma),
        "gbellmf": ft.gbell,
    }
    variables = {}
    for ours in system.inputs + system.outputs:
        theirs = ft.Variable(ours.name, (ours.low, ours.high), resolution=system.resolution)
        for term in ours.terms:
            theirs[term.name] = shapes[term.shape](*term.parameters)
        variables[ours.name] = theirs
    (output,) = system.outputs
    peer = ft.TSK(tnorm="prod") if system.kind == "sugeno" else ft.Mamdani()
    for rule in system.rules:
        join = operator.and_ if rule.connective == "and" else operator.or_
        when = functools.reduce(join, (variables[v][t] for v, t in _conditions(system, rule)))
        then = output.choices[rule.conclusions[0].term]
        if system.kind == "mamdani":
            peer.rule(when, variables[output.name][then.name])
        else:
            peer.rule(
                when, _slopes(system, then) | {"const": then.offset} if then.slopes else then.offset
            )
    names = [variable.name for variable in system.inputs]
    return lambda x: peer.predict(**dict(zip(names, np.ascontiguousarray(x.T), strict=True)))
