import numpy as np
import pytest
from PySide6.QtCore import QRectF

from fuzzylab.plots.axes import Axis, Frame
from fuzzylab.plots.charts.downsampling import clip_line, downsample_line, downsample_points

RECT = QRectF(0, 0, 500, 400)
FRAME = Frame(RECT, Axis(0, 500), Axis(-200, 200))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("seed", range(4))
def test_a_long_line_keeps_the_extremes_of_every_column_of_pixels(seed, order):
    random = np.random.default_rng(seed)
    x = np.sort(500 * random.random(50_000) ** 3)[::order]
    y = np.where(random.random(len(x)) < 0.01, np.nan, random.normal(0, 30, len(x)))
    across, down = downsample_line(FRAME, x, y)
    assert len(across) < 1_600
    for column in range(500):
        given, drawn = y[x // 1 == column], 200 - down[across // 1 == column]
        assert np.nanmin(drawn) == pytest.approx(np.nanmin(given))
        assert np.nanmax(drawn) == pytest.approx(np.nanmax(given))


def test_a_line_crosses_a_pause_from_its_last_value_to_its_next():
    x = np.r_[np.linspace(0, 9.9, 5_000), np.linspace(400, 409.9, 5_000)]
    y = np.random.default_rng(0).normal(size=len(x))
    across, down = downsample_line(FRAME, x, y)
    step = np.diff(across).argmax()
    assert 200 - down[step : step + 2] == pytest.approx(y[4_999:5_001])


def test_a_zoom_shows_every_point_in_view_and_no_distant_one():
    x = np.arange(1e6)
    frame = Frame(RECT, Axis(1_000, 1_100), Axis(-1, 1))
    across, down = downsample_line(frame, x, np.sin(x))
    drawn = frame.data_x(across).round()
    assert set(range(999, 1_102)) <= set(drawn) and len(drawn) < 110
    assert frame.data_y(down) == pytest.approx(np.sin(drawn))


def test_a_zero_does_not_hide_its_neighbours_on_a_log_axis():
    y = np.tile([1.0, 0.0, 100.0], 10_000)
    frame = Frame(RECT, Axis(0, len(y)), Axis(1, 100, log=True))
    assert set(downsample_line(frame, np.arange(len(y)), y)[1][1:-1].round()) == {0, 400}


def test_a_crowd_keeps_its_outlier_and_its_count():
    x, y = np.random.default_rng(0).normal([[250], [0]], 25, (2, 200_000))
    x[77], y[77], x[78], y[79] = 490, 190, 9_000, np.nan
    crowd = downsample_points(FRAME, x, y, 3_000)
    assert len(crowd.counts) <= 3_000 and crowd.counts.sum() == 200_000 - 2
    assert np.hypot(crowd.across - 490, crowd.down - 10).min() < 1e-9


def test_a_pan_keeps_the_same_points_of_a_crowd():
    x, y = np.random.default_rng(0).normal([[250], [0]], 25, (2, 50_000))
    panned = Frame(RECT, Axis(3.3, 503.3), FRAME.y)
    before, after = (downsample_points(frame, x, y, 1_000) for frame in (FRAME, panned))
    assert after.across == pytest.approx(before.across - 3.3)


def test_a_line_is_cut_where_it_leaves_and_enters():
    across = np.array([-100.0, 100, 100, 300, 300, np.nan, 400, 1e9 + 400])
    down = np.array([0.0, 200, 900, 900, 100, np.nan, 50, 50])
    gap = (np.nan, np.nan)
    expected = [(0, 100), (100, 200), (100, 400), gap, (300, 400), (300, 100), gap]
    expected += [(400, 50), (500, 50)]
    np.testing.assert_allclose(np.transpose(clip_line(across, down, RECT)), expected, atol=1e-6)
