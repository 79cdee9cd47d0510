from dataclasses import replace

import numpy as np
import pytest
from drawn import badly_placed, colour_at, outlined_texts, painted, texts_of
from encoded_systems import filter_rows, filter_system
from PySide6.QtCore import QPointF
from systems import pd_controller, scattered_sugeno, tipper

from fuzzylab.analysis.observations import observations_of
from fuzzylab.analysis.surfaces import Section, pair_sections, surface
from fuzzylab.data import as_table
from fuzzylab.plots.export import figure_svg
from fuzzylab.plots.surfaces.box import Camera
from fuzzylab.plots.surfaces.colours import DIVERGING, SEQUENTIAL, ColourScale, colour_table
from fuzzylab.plots.surfaces.figure import Style, SurfaceFigure
from fuzzylab.plots.surfaces.heat_map import HeatMap
from fuzzylab.plots.surfaces.relief import Relief

MIDDLE = Section(0, 0, 1, (0.0, 0.0))
SINGLE_STYLES = [Style.RELIEF, Style.MAP, Style.CURVES]


def shaped(height):
    """A surface over the square from -1 to 1, with values from a formula."""
    grid = surface(pd_controller(3), MIDDLE, 21)
    return replace(grid, values=height(*np.meshgrid(grid.xs, grid.ys)))


def test_lightness_rises_with_the_value_and_falls_away_from_no_difference():
    rising, parting = (
        colour_table(stops) @ [0.2126, 0.7152, 0.0722] for stops in (SEQUENTIAL, DIVERGING)
    )
    assert (np.diff(rising) > 0).all()
    assert (np.diff(parting[:128]) > 0).all() and (np.diff(parting[128:]) < 0).all()


@pytest.mark.parametrize("azimuth", range(-180, 180, 37))
@pytest.mark.parametrize("elevation", [0, 12, 30, 90])
def test_labels_stay_apart_and_on_the_page_from_every_side(azimuth, elevation):
    found = surface(filter_system(), Section(0, 2, 0, (0, 250, 0)), 3)
    figure = SurfaceFigure([found], camera=Camera(azimuth, elevation))
    assert badly_placed(figure, (520, 400)) == []


@pytest.mark.parametrize("size", [(340, 300), (718, 480)])
@pytest.mark.parametrize("style", SINGLE_STYLES)
def test_every_style_prints_the_held_inputs_and_explains_its_marks(style, size):
    system = filter_system()
    found = surface(system, Section(0, 1, 2, (1, 0, 0)), 15, 5)
    figure = SurfaceFigure([found], style, observations_of(system, as_table(filter_rows())))
    expected = {"Held at grass = pearl", "depth (mm)", "outflow", "No data nearby"}
    assert expected <= set(texts_of(figure, size))
    assert "Measured near the held values" in texts_of(figure)
    assert badly_placed(figure, size) == []


def test_all_pairs_of_seven_inputs_fit_a_page():
    system = scattered_sugeno()
    found = [surface(system, each, 5) for each in pair_sections(system, 0, (0.5,) * 7, 8)]
    assert len(found) == 21
    assert badly_placed(SurfaceFigure(found, Style.PAIRS), (718, 560)) == []


@pytest.mark.parametrize("azimuth", [-130, -37.5, 20, 160])
def test_a_peak_hides_what_is_behind_it_and_a_click_lands_on_the_peak(azimuth):
    hill = shaped(lambda x, y: np.minimum(1, 3 * np.exp(-8 * (x**2 + y**2))))
    relief = Relief(hill, ColourScale.covering([hill]), Camera(azimuth, 50))
    image = painted(relief)
    top = relief.box.point(0.51, 0.52, 1)
    red, green, blue = colour_at(image, top)
    assert min(red, green) > 0.6 > blue
    spot = relief.spot_at(top)
    assert (spot.x, spot.y) == pytest.approx((0.02, 0.04), abs=1e-6)
    assert relief.spot_at(QPointF(1, 1)) is None


def test_a_map_colours_each_place_by_its_value_and_leaves_holes_open():
    slope = shaped(lambda x, y: np.where((x < -0.4) & (y > 0.4), np.nan, x + y))
    plot = HeatMap(slope, ColourScale.covering([slope]), contours=False)
    image, table = painted(plot), colour_table(SEQUENTIAL)
    for x, y in [(-0.9, -0.9), (0.5, -0.1), (0.9, 0.9)]:
        expected = table[round((x + y + 2) / 4 * 255)]
        assert colour_at(image, plot.frame.point(x, y)) == pytest.approx(expected, abs=0.02)
    hole = plot.frame.point(-0.8, 0.8)
    assert colour_at(image, hole).min() > 0.8
    assert plot.spot_at(hole).read_out() == "error = −0.8\nrate = 0.8\nNo rule fires"


def test_contours_lie_where_the_surface_has_their_value():
    slope = shaped(lambda x, y: 100 * x + 500)
    plot = HeatMap(slope, ColourScale.covering([slope]))
    labels = [(text, shape.boundingRect().center()) for text, shape in outlined_texts(plot)]
    painted(plot)
    inside = [(text, at) for text, at in labels if plot.frame.rect.contains(at)]
    assert len(inside) >= 3
    for text, at in inside:
        assert 100 * plot.frame.data_x(at.x()) + 500 == pytest.approx(float(text), abs=2)


def test_a_region_with_no_data_is_greyer():
    found = surface(filter_system(), Section(0, 1, 2, (1, 0, 0)), 31)
    found = replace(found, values=np.ones_like(found.values))
    plot = HeatMap(found, ColourScale.covering([found]))
    image = painted(plot)
    known, unknown = (np.ptp(colour_at(image, plot.frame.point(x, 1e4))) for x in (200, 380))
    assert unknown < known / 2


@pytest.mark.parametrize("style", SINGLE_STYLES)
@pytest.mark.parametrize("value", [np.nan, 0.0, 1e300])
def test_a_flat_or_empty_surface_still_draws_in_any_room(style, value):
    figure = SurfaceFigure([shaped(lambda x, y: x * 0 + value)], style)
    painted(figure, (40, 30))
    assert "error" in texts_of(figure)
    assert any("rule fires" in text for text in texts_of(figure)) == np.isnan(value)


def test_a_relief_exports_as_vectors():
    drawing = figure_svg(SurfaceFigure([surface(tipper(), MIDDLE, 11)]))
    assert b"<image" not in drawing and drawing.count(b"<polygon") >= 100


@pytest.mark.parametrize(("along_x", "along_y"), [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_the_first_view_is_from_the_low_corner(along_x, along_y):
    figure = SurfaceFigure([shaped(lambda x, y: along_x * x + along_y * y)])
    painted(figure)
    assert figure.plots[0].box.near == (along_x < 0, along_y < 0)
