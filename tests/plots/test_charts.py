import numpy as np
import pytest
from drawn import badly_placed, colour_at, painted, texts_of
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage

from fuzzylab.errors import FileError
from fuzzylab.plots import marks
from fuzzylab.plots.charts import BarChart, Bars, Chart, FigureGrid, Guide, Histogram, Mark, Series
from fuzzylab.plots.export import figure_image, figure_svg, save_figure

RANDOM = np.random.default_rng(0)
WIDE = RANDOM.lognormal(8, 3, 50)
LONG_NAMES = [f"A rather long name for candidate {number}" for number in range(14)]
FIGURES = {
    "lines": Chart([Series(name, [0, 1e5], [-1e-5, 2e-5]) for name in LONG_NAMES], "x", "y"),
    "log": Chart(
        [Series("", WIDE, WIDE, Mark.POINTS)], "a", "b", "T", "c", True, True, square=True
    ),
    "empty": Chart([], "x", "y", y_log=True, guides=[Guide(), Guide(y=-1)]),
    "slanted": BarChart(LONG_NAMES, [Bars("", RANDOM.normal(size=14))], "Model", "Error"),
    "level": BarChart(LONG_NAMES, [Bars("", RANDOM.random(14) * 1e4)], horizontal=True),
    "grouped": BarChart(["a", "b"], [Bars("p", [1, np.nan], [0.1, 0]), Bars("q", [-2, 3])]),
    "histogram": Histogram([("a", WIDE), ("b", [])], "x", log=True),
}


@pytest.mark.parametrize("size", [(340, 300), (718, 480)])
@pytest.mark.parametrize("name", FIGURES)
def test_no_text_overlaps_or_leaves_the_page(name, size):
    assert badly_placed(FIGURES[name], size) == []


def test_a_users_names_stay_text_in_a_drawing():
    chart = Chart([Series("<b>a&b</b>", [0, 1], [0, 1])], "it's", "=1+1")
    assert {"<b>a&b</b>", "it's", "=1+1"} <= set(texts_of(chart))


def test_a_point_is_drawn_where_the_read_out_finds_it():
    series = Series("Test", [1, 10, 100], [5, 7, 6], Mark.POINTS, notes=["row 1", "row 2", "row 3"])
    chart = Chart([series], "flow", "level", x_log=True)
    image, point = painted(chart), chart.frame.point(10, 7)
    red, _, blue = colour_at(image, point)
    assert blue > red + 0.3
    assert point.x() == pytest.approx(chart.frame.rect.center().x())
    assert chart.read_out(point + QPointF(3, 3)) == "Test, row 2\nflow = 10\nlevel = 7"
    assert chart.read_out(point + QPointF(40, 40)) == ""


def test_exporting_leaves_the_read_outs_of_the_screen_alone():
    chart = Chart([Series("", [1, 2], [5, 7], Mark.POINTS)])
    grid = FigureGrid([chart, Chart([])])
    painted(grid)
    point = chart.frame.point(2, 7)
    figure_svg(grid, (200, 900))
    assert grid.read_out(point) == "x = 2\ny = 7"


def test_a_long_curve_is_thinned_but_keeps_its_spike():
    across, down = np.linspace(0, 500, 300_000), np.zeros(300_000)
    down[123_456] = 99
    xs, ys = marks.envelope(across, down)
    assert len(xs) <= 1002
    assert (ys.max(), xs[ys.argmax()]) == (99, pytest.approx(across[123_456], abs=1))


def test_a_crowd_is_thinned_but_keeps_its_outlier_and_its_count():
    across, down = RANDOM.normal(300, 50, (2, 200_000))
    across[77], down[77] = 900, 900
    kept, counts, _ = marks.thinned(across, down)
    assert len(kept) <= 5_000 and 77 in kept and counts.sum() == 200_000


def test_a_line_breaks_at_a_missing_value():
    chart = Chart([Series("", range(5), [1, 1, np.nan, 1, 1])])
    image = painted(chart)
    assert colour_at(image, chart.frame.point(0.6, 1))[0] < 0.7
    assert colour_at(image, chart.frame.point(1.6, 1))[0] > 0.8


def test_a_histogram_counts_every_finite_value_once():
    edges, counts = Histogram([("", [0, 0.1, 0.2, 3, 4, np.nan]), ("", [4, 4, np.inf])]).bins
    assert edges == pytest.approx([0, 1, 2, 3, 4], abs=1e-6)
    assert counts.tolist() == [[3, 0, 1, 1], [0, 0, 0, 2]]


def test_bars_start_at_zero_and_print_their_values():
    chart = BarChart(["a", "b"], [Bars("", [101.0, 103.0])])
    assert chart.value_axis.low == 0
    assert {"101", "103"} <= set(texts_of(chart))


def test_a_png_is_300_dots_per_inch(tmp_path):
    save_figure(FIGURES["log"], tmp_path / "figure.PNG", (384, 288))
    image = QImage(str(tmp_path / "figure.PNG"))
    assert (image.width(), image.height()) == (1200, 900)
    assert image.dotsPerMeterX() * 0.0254 == pytest.approx(300, abs=0.1)
    assert figure_image(FIGURES["log"]).pixelColor(0, 0).name() == "#ffffff"


def test_a_pdf_is_one_page_of_vectors_and_embedded_text(tmp_path):
    save_figure(FIGURES["grouped"], tmp_path / "figure.pdf", (384, 288))
    content = (tmp_path / "figure.pdf").read_bytes()
    assert b"/MediaBox [0 0 288.000000 216.000000]" in content
    assert b"/FontFile2" in content and b"/Subtype /Image" not in content


def test_an_unknown_format_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(FileError, match=r"\.png, \.svg or \.pdf"):
        save_figure(FIGURES["log"], tmp_path / "figure.bmp")
    assert not list(tmp_path.iterdir())


def test_forty_level_bars_on_a_page_all_keep_their_names():
    names = [f"candidate {number}" for number in range(40)]
    chart = BarChart(names, [Bars("", np.linspace(-0.01, 5, 40))], horizontal=True)
    assert set(names) <= set(texts_of(chart, (660, 640)))
    assert badly_placed(chart, (660, 640)) == []
