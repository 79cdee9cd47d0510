"""A feed-forward network's neurons and weights."""

from __future__ import annotations

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from fuzzylab.model import Layer, Network
from fuzzylab.plots.layered_drawing import (
    LARGEST_RADIUS,
    LayeredDrawing,
    NodeColumn,
    column_of,
    drawing_in,
)
from fuzzylab.plots.theme import Theme

POSITIVE, NEGATIVE, HIDDEN, OUTPUT = 0, 3, 2, 1


@dataclass(frozen=True)
class NetworkFigure:
    network: Network

    def draw(self, painter: QPainter, area: QRectF, theme: Theme) -> None:
        with drawing_in(painter, area, theme, 20 + 5 * len(self.network.layers)) as drawing:
            self._draw(drawing)

    def _draw(self, drawing: LayeredDrawing) -> None:
        network, body, theme = self.network, drawing.body, drawing.theme
        inputs = [variable.name for variable in network.inputs]
        outputs = [variable.name for variable in network.outputs]
        clearance = LARGEST_RADIUS + 6
        left = body.left() + drawing.name_width(inputs) + clearance
        right = body.right() - drawing.name_width(outputs) - clearance
        step = (right - left) / len(network.layers)
        counts = [len(inputs), *(len(layer.biases) for layer in network.layers)]
        columns = [
            column_of(count, left + depth * step, body, drawing.line)
            for depth, count in enumerate(counts)
        ]

        for layer, before, after in zip(network.layers, columns, columns[1:], strict=False):
            _draw_weights(drawing, layer, before, after)
        drawing.nodes(columns[0], QColor(theme.muted), round_=False)
        drawing.heading(left, min(step, 2 * (left - body.left())), "Inputs", f"{len(inputs)}")
        for depth, layer in enumerate(network.layers, start=1):
            x, last = left + depth * step, depth == len(network.layers)
            drawing.nodes(columns[depth], theme.colour(OUTPUT if last else HIDDEN))
            title = "Output" if last else "Hidden"
            drawing.heading(x, step, title, f"{counts[depth]} {layer.activation}")
        drawing.names(columns[0], inputs, body.left(), left - clearance)
        drawing.names(columns[-1], outputs, right + clearance, body.right())
        drawing.caption("Blue weights are positive and orange negative; thicker is larger.")


def _draw_weights(
    drawing: LayeredDrawing, layer: Layer, before: NodeColumn, after: NodeColumn
) -> None:
    largest = max(abs(weight) for row in layer.weights for weight in row) or 1.0
    for neuron, end in after.nodes.items():
        for source, start in before.nodes.items():
            weight = layer.weights[neuron][source]
            size = abs(weight) / largest
            colour = drawing.theme.colour(NEGATIVE if weight < 0 else POSITIVE, 0.15 + 0.7 * size)
            drawing.links([QLineF(start, end)], colour, 0.6 + 2.2 * size)
