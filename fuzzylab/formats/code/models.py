"""A model's scalar program: the routines for its kind, joined with its own tables."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import singledispatch

from fuzzylab.formats.code import program as p
from fuzzylab.formats.code.columns import column_facts, target_names
from fuzzylab.formats.code.networks import network_facts
from fuzzylab.formats.code.routines.declarations import Fallback, Hold
from fuzzylab.formats.code.systems import system_facts
from fuzzylab.formats.code.tables import records
from fuzzylab.formats.code.translation import Facts, Translator
from fuzzylab.model import Kind, Model, Network, System


@singledispatch
def inference_of(model: Model) -> tuple[list[str], Facts]:
    """The modules of `routines` that define `infer` for this model, and the facts they read."""
    raise NotImplementedError(f"There is no exported code for a {model.noun}.")


@inference_of.register
def _(system: System) -> tuple[list[str], Facts]:
    outputs = ["mamdani", "exact"] if system.kind is Kind.MAMDANI else ["sugeno"]
    return ["rules", *outputs], system_facts(system)


@inference_of.register
def _(network: Network) -> tuple[list[str], Facts]:
    return ["network"], network_facts(network)


def program_of(model: Model) -> p.Program:
    """Everything that exported code holds for a model, ready for any printer."""
    modules, facts = inference_of(model)
    fallbacks = [
        Fallback(output.name, index, output.fallback)
        for index, output in enumerate(model.outputs)
        if output.fallback is not None
    ]
    facts = {"INPUT_COUNT": len(model.inputs), "OUTPUT_COUNT": len(model.outputs), **facts}
    facts |= {"HAS_FALLBACKS": bool(fallbacks), "FALLBACK_COUNT": len(fallbacks)}
    facts["FALLBACKS"] = records("FALLBACKS", Fallback, fallbacks)
    for side, variables in (("INPUT", model.inputs), ("OUTPUT", model.outputs)):
        holds = [Hold(v.name, index, *v.hold) for index, v in enumerate(variables) if v.hold]
        facts |= {f"HOLDS_{side}S": bool(holds), f"{side}_HOLD_COUNT": len(holds)}
        facts[f"{side}_HOLDS"] = records(f"{side}_HOLDS", Hold, holds)
    entries, columns, targets = [p.EVALUATE], list[p.Column](), list[str]()
    if model.encoding:
        columns, more = column_facts(model.encoding)
        entries, facts = [*entries, p.PREDICT], facts | more
        targets = target_names(model.encoding)
    functions = _reachable(Translator(["entries", "arithmetic", *modules], facts), entries)
    return p.Program(model, tuple(columns), tuple(targets), *_data(functions, facts), functions)


def _reachable(translator: Translator, entries: list[str]) -> tuple[p.Function, ...]:
    ordered: dict[str, p.Function] = {}

    def add(name: str) -> None:
        if name not in ordered and name not in p.BUILTINS:
            function = translator.function(name)
            for node in p.walk(function.body):
                if isinstance(node, p.Call):
                    add(node.function)
            ordered[name] = function

    for entry in entries:
        add(entry)
    return tuple(ordered.values())


def _data(
    functions: tuple[p.Function, ...], facts: Facts
) -> tuple[dict[str, int | float], tuple[p.Numbers | p.Records, ...]]:
    """The constants, tables and fields that the functions read."""
    read: dict[str, set[str | None]] = defaultdict(set)
    for node in (node for function in functions for node in p.walk(function.body)):
        if isinstance(node, p.Lookup):
            read[node.table].add(node.field)
        elif isinstance(node, p.Name):
            read[node.name].add(None)
    used = {name: fact for name, fact in facts.items() if name in read}
    tables = (
        replace(fact, fields=tuple(f for f in fact.fields if f.name in read[name]))
        if isinstance(fact, p.Records)
        else fact
        for name, fact in used.items()
        if isinstance(fact, p.Numbers | p.Records)
    )
    return {n: fact for n, fact in used.items() if isinstance(fact, int | float)}, tuple(tables)
