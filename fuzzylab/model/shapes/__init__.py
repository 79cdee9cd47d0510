"""The table of membership-function shapes, by their names in a .fis file."""

from fuzzylab.model.shapes import bells, cornered, points, sigmoids
from fuzzylab.model.shapes.shape import Role, Shape, Span

SHAPES: dict[str, Shape] = {
    shape.name: shape
    for shape in (
        cornered.Triangle(),
        cornered.Trapezoid(),
        bells.Gaussian(),
        bells.TwoGaussians(),
        bells.Bell(),
        cornered.Pi(),
        sigmoids.SigmoidDifference(),
        sigmoids.SigmoidProduct(),
        sigmoids.Sigmoid(),
        cornered.SCurve(),
        cornered.ZCurve(),
        cornered.LinearS(),
        cornered.LinearZ(),
        cornered.Ramp(),
        cornered.Rectangle(),
        bells.Cosine(),
        bells.Spike(),
        sigmoids.Concave(),
        points.Points(),
    )
}

GRID_SHAPES = ("trimf", "trapmf", "gbellmf", "gaussmf", "gauss2mf", "pimf", "dsigmf", "psigmf")

__all__ = ["GRID_SHAPES", "SHAPES", "Role", "Shape", "Span"]
