from threading import Event

import numpy as np
import pytest
from drawn import texts_of
from driving import LEFT, click, double_click, drag, move, press, settle, show, trigger, wait_until
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QScrollArea

import fuzzylab as fl
from fuzzylab import locations
from fuzzylab.analysis.surfaces import Section, surface
from fuzzylab.plots.charts import BarChart, Bars, Chart, FigureGrid, Histogram, Mark, Series
from fuzzylab.plots.export import figure_image
from fuzzylab.plots.surfaces.figure import Style, SurfaceFigure
from fuzzylab.progress import Progress
from fuzzylab.ui.figures import FigureView
from fuzzylab.ui.surface.view import SurfaceView
from fuzzylab.ui.training.error_curve import ErrorCurve
from fuzzylab.ui.worker import Worker

KEYS = Qt.KeyboardModifier
MIDDLE = Qt.MouseButton.MiddleButton


def line(title="y", **options):
    x = np.arange(1.0, 101)
    return Chart([Series("", x, x * 10, Mark.LINE_AND_POINTS)], "x", title, **options)


def wheel(view, point, steps, modifiers=KEYS.NoModifier):
    """Whether the view took the event."""
    event = QWheelEvent(
        point, view.mapToGlobal(point), QPoint(), QPoint(0, 120 * steps),
        Qt.MouseButton.NoButton, modifiers, Qt.ScrollPhase.NoScrollPhase, False,
    )  # fmt: skip
    QApplication.sendEvent(view, event)
    QApplication.processEvents()
    return event.isAccepted()


def spans(chart):
    return np.array([(axis.low, axis.high) for axis in (chart.frame.x, chart.frame.y)])


def centre(chart):
    return chart.frame.rect.center()


@pytest.fixture
def view(qtbot):
    return show(qtbot, FigureView(line()))


@pytest.mark.parametrize("log", [False, True])
def test_the_wheel_zooms_about_the_pointer_and_back_to_the_whole(qtbot, log):
    chart = line(x_log=log)
    view = show(qtbot, FigureView(chart))
    before, point = chart.frame, chart.frame.point(20, 700)
    wheel(view, point, 3)
    for old, new, value in ((before.x, chart.frame.x, 20), (before.y, chart.frame.y, 700)):
        assert new.share(value) == pytest.approx(old.share(value))
        assert old.share(new.high) - old.share(new.low) == pytest.approx(1.25**-3)
    wheel(view, centre(chart), -4)
    assert not any(chart.zoom)


def test_the_wheel_over_one_axis_leaves_the_other(view):
    chart = view.figure
    wheel(view, QPointF(centre(chart).x(), chart.frame.rect.bottom() + 8), 2)
    assert chart.zoom.x and not chart.zoom.y
    press(view, "Home")
    wheel(view, QPointF(chart.frame.rect.left() - 8, centre(chart).y()), 2)
    assert chart.zoom.y and not chart.zoom.x


def test_a_drag_carries_the_data_with_the_pointer_and_escape_undoes_it(view):
    chart = view.figure
    wheel(view, centre(chart), 4)
    before, rect = spans(chart), chart.frame.rect
    drag(view, (400, 300), (300, 350))
    shift = np.diff(before) * [[100 / rect.width()], [50 / rect.height()]]
    assert spans(chart) == pytest.approx(before + shift)
    drag(view, (400, 300), (600, 100), release=False)
    press(view, "Escape")
    QTest.mouseRelease(view, LEFT)
    assert spans(chart) == pytest.approx(before + shift)


def test_a_box_drawn_with_shift_becomes_the_view(view):
    chart = view.figure
    corners = chart.frame.point(20, 600), chart.frame.point(50, 200)
    drag(view, *corners, modifiers=KEYS.ShiftModifier)
    assert spans(chart) == pytest.approx(np.array([[20, 50], [200, 600]]), rel=0.01)


def test_keys_zoom_and_pan(view):
    whole = spans(view.figure)
    press(view, "+")
    zoomed = spans(view.figure)
    assert np.diff(zoomed) == pytest.approx(np.diff(whole) / 1.25)
    press(view, "Right")
    assert spans(view.figure) == pytest.approx(zoomed + np.diff(zoomed) * [[0.1], [0]])


@pytest.mark.parametrize("way", ["button", "double click", "key", "menu"])
def test_each_way_back_shows_the_whole_chart(view, way):
    chart, whole = view.figure, view.grab().toImage()
    wheel(view, centre(chart), 5)
    assert view.grab().toImage() != whole
    if way == "button":
        click(view, view.navigator.button_of(chart).center())
    elif way == "double click":
        double_click(view, (200, 100))
    elif way == "key":
        press(view, "Home")
    else:
        at = QPoint(200, 100)
        QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
        trigger(view, "Show all\tHome")
    assert view.grab().toImage() == whole


def test_the_read_out_follows_a_zoom_under_a_still_pointer(view):
    chart = view.figure
    point = chart.frame.point(30, 300)
    move(view, point)
    assert view.read_out == "x = 30\ny = 300"
    move(view, point + QPointF(0, 8))
    assert view.read_out
    wheel(view, point + QPointF(0, 8), 10)
    assert view.read_out == ""


def test_a_copy_shows_the_zoomed_view_without_its_button(view):
    chart = view.figure
    drag(view, chart.frame.point(41, 470), chart.frame.point(47, 410), modifiers=KEYS.ShiftModifier)
    press(view, "Ctrl+C")
    drawing = bytes(QApplication.clipboard().mimeData().data("image/svg+xml").data())
    assert b">44<" in drawing and b">100<" not in drawing and b"Show all" not in drawing
    same = line(x_axis=chart.frame.x, y_axis=chart.frame.y)
    assert texts_of(chart) == texts_of(same)


def test_only_the_chart_under_the_pointer_zooms(qtbot):
    grid = FigureGrid([line(), Histogram([("", np.arange(50))])])
    view = show(qtbot, FigureView(grid))
    wheel(view, centre(grid.figures[1]), 2)
    assert [any(chart.zoom) for chart in grid.figures] == [False, True]


def test_new_numbers_keep_the_zoom_and_a_new_subject_drops_it(view):
    wheel(view, centre(view.figure), 2)
    zoom = view.figure.zoom
    view.set_figure(line())
    assert view.figure.zoom == zoom
    view.set_figure(line("another column"))
    assert not any(view.figure.zoom)


def test_the_error_curve_keeps_its_zoom_while_training_goes_on(qtbot):
    go_on = Event()

    def training():
        yield Progress(0.1, curves={"train": np.linspace(9, 5, 30).tolist()})
        go_on.wait(60)
        yield Progress(0.9, curves={"train": np.geomspace(9, 0.01, 300).tolist()})

    worker = Worker()
    curve = show(qtbot, ErrorCurve(worker))
    worker.start(training())
    wait_until(lambda: curve.figure is not None and curve.figure.frame)
    wheel(curve, centre(curve.figure), 3)
    before = curve.figure.frame
    go_on.set()
    settle()
    assert curve.figure.y_log and len(curve.curves["train"]) == 300
    assert (curve.figure.frame.x, curve.figure.frame.y) == (before.x, before.y)
    press(curve, "Home")
    assert curve.figure.frame.x.high > 300


def test_in_a_page_that_scrolls_the_wheel_zooms_only_with_ctrl(qtbot):
    page, view = QScrollArea(widgetResizable=True), FigureView(line())
    view.setMinimumHeight(1_000)
    page.setWidget(view)
    show(qtbot, page)
    assert not wheel(view, QPointF(300, 200), 1) and not any(view.figure.zoom)
    assert wheel(view, QPointF(300, 200), 1, KEYS.ControlModifier) and all(view.figure.zoom)


def test_response_curves_zoom_and_pan_and_the_left_button_still_moves_the_probe(qtbot):
    tipper = fl.load(locations.EXAMPLES / "tipper.fis")
    curves = [surface(tipper, Section(0, 0, None, (5, 5)), 41)]
    view, picked = show(qtbot, SurfaceView()), []
    view.picked.connect(picked.append)
    view.show_surfaces(SurfaceFigure(curves, Style.CURVES))
    settle()
    whole = figure_image(view.figure_to_export(), scale=1)
    wheel(view, centre(view.figure.plots[0]), 5)
    zoomed = spans(view.figure.plots[0])
    QTest.mousePress(view, MIDDLE, pos=QPoint(400, 300))
    move(view, (300, 300), MIDDLE)
    QTest.mouseRelease(view, MIDDLE, pos=QPoint(300, 300))
    panned = spans(view.figure.plots[0])
    assert panned[0, 0] > zoomed[0, 0] and not picked

    view.show_surfaces(SurfaceFigure(curves, Style.CURVES))
    settle()
    assert figure_image(view.figure_to_export(), scale=1) != whole
    click(view, view.figure.plots[0].frame.point(5.5, panned[1].mean()))
    assert picked[0].x == pytest.approx(5.5, abs=0.01)
    assert spans(view.figure.plots[0]) == pytest.approx(panned)


AWKWARD = {
    "constant": lambda: Chart([Series("", [3, 3], [1e9, 1e9], Mark.POINTS)], square=True),
    "extreme": lambda: Chart([Series("", [1e-200, 2e-200], [1e250, -1e250], Mark.DASHED)]),
    "decades": lambda: Chart([Series("", [1e-250, 1e250], [0, 1])], x_log=True, x_whole=True),
    "bars": lambda: BarChart(["a" * 60] * 9, [Bars("", range(9), [2] * 9)], log=True),
    "level": lambda: BarChart(["a"], [Bars("", [-1], [2])], horizontal=True),
    "histogram": lambda: Histogram([("", [1, 2, 300])], log=True),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_no_run_of_gestures_leaves_an_axis_that_cannot_be_drawn(qtbot, name):
    chart, random = AWKWARD[name](), np.random.default_rng(0)
    view = show(qtbot, FigureView(chart), 400, 300)
    for _ in range(25):
        start, end = (QPointF(*random.uniform(0, (400, 300))) for _ in range(2))
        wheel(view, start, int(random.integers(-30, 60)))
        drag(view, start, end, 1, KEYS.ShiftModifier if random.random() < 0.4 else KEYS.NoModifier)
        move(view, end)
        for axis in chart.shown_axes:
            low, high = axis.evened([axis.low, axis.high])
            assert -np.inf < low < high < np.inf
