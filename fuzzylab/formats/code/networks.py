"""The facts that the routines read about a network."""

from __future__ import annotations

from fuzzylab.formats.code import program as p
from fuzzylab.formats.code.routines.declarations import Scaling
from fuzzylab.formats.code.tables import Runs, records
from fuzzylab.formats.code.translation import Facts
from fuzzylab.model import Layer, Network


def network_facts(network: Network) -> Facts:
    facts: Facts = {}
    for name, variables, scalings in (
        ("INPUT_SCALINGS", network.inputs, network.input_scalings),
        ("OUTPUT_SCALINGS", network.outputs, network.output_scalings),
    ):
        pairs = zip(variables, scalings, strict=True)
        facts[name] = records(
            name, Scaling, [Scaling(v.name, s.centre, s.spread) for v, s in pairs]
        )
    body: list[p.Statement] = []
    source = "inputs"
    for depth, layer in enumerate(network.layers, 1):
        table = f"LAYER_{depth}"
        weights = Runs(table, "For each neuron, its bias and then its weights.")
        for bias, row in zip(layer.biases, layer.weights, strict=True):
            weights.add("", (bias, *row))
        facts[table] = weights.table
        result = "outputs" if depth == len(network.layers) else f"hidden_{depth}"
        if result != "outputs":
            body.append(p.DeclareArray(result, p.Type.REAL, p.Literal(len(layer.biases))))
        body.append(_layer_loop(layer, table, source, result))
        source = result
    feed = p.array_function("feed_forward", "inputs", "outputs", body, "From layer to layer.")
    return facts | {feed.name: feed}


def _layer_loop(layer: Layer, table: str, source: str, result: str) -> p.For:
    """Each layer has a loop of its own, since compilers are faster with sizes that they know."""
    neuron, bias, k, total = map(p.Name, ("neuron", "bias", "k", "total"))
    zero, width = p.Literal(0), len(layer.weights[0])
    weight = p.Lookup(table, p.Binary("+", p.Binary("+", bias, p.Literal(1)), k))
    term = p.Binary("*", weight, p.Element(source, k))
    body = (
        p.Declare(bias.name, p.Type.INTEGER, p.Binary("*", neuron, p.Literal(width + 1))),
        p.Declare(total.name, p.Type.REAL, p.Lookup(table, bias)),
        p.For(k.name, zero, p.Literal(width), (p.Assign(total, term, "+"),)),
        p.Assign(p.Element(result, neuron), p.call(f"{layer.activation}_neuron", total)),
    )
    return p.For(neuron.name, zero, p.Literal(len(layer.biases)), body)
