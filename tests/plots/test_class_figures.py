from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from drawn import texts_of
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter
from scipy import stats

import fuzzylab as fl
from fuzzylab.analysis import surfaces
from fuzzylab.analysis.class_curves import calibration_curve, roc_curve
from fuzzylab.analysis.observations import observations_of
from fuzzylab.data.dataset import Dataset
from fuzzylab.errors import FuzzyLabError
from fuzzylab.plots import results
from fuzzylab.plots.export import paint_figure
from fuzzylab.plots.surfaces.colours import ColourScale
from fuzzylab.plots.theme import LIGHT

KEYS = ["confusion", "roc", "calibration", "class_map"]


def learn(columns, **options):
    dataset = Dataset.of(columns).choosing(["kind"])
    return fl.train(dataset, method="linear", **options), dataset.table


@cache
def three_classes():
    noise, a, b, blur = np.random.default_rng(0).uniform(0, 1, (4, 200))
    kind = np.where(a + 0.2 * blur < 0.5, "left", np.where(b < 0.5, "low", "up"))
    return learn({"noise": noise, "a": a, "b": b, "kind": kind.tolist()})


def paint(figure):
    image = QImage(640, 440, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        paint_figure(painter, figure, QRectF(image.rect()), LIGHT)
    return image


@pytest.mark.parametrize("seed", range(5))
def test_the_area_under_a_curve_with_ties_is_mann_and_whitneys(seed):
    random = np.random.default_rng(seed)
    chances = random.uniform(size=60).round(1)
    member = random.uniform(size=60) < chances
    wins = stats.mannwhitneyu(chances[member], chances[~member]).statistic
    curve = roc_curve(np.r_[member, True], np.r_[chances, np.nan])
    assert curve.area == pytest.approx(wins / member.sum() / (~member).sum())


def test_calibration_bins_have_wilsons_intervals():
    chances = np.array([0, 0.1, 0.9, 0.95, 1, 0.95, np.nan])
    curve = calibration_curve(np.array([0, 0, 1, 0, 1, 1, 1], bool), chances, 5)
    assert [*curve.claimed, *curve.real] == pytest.approx([0.05, 0.95, 0, 0.75])
    wilson = stats.binomtest(3, 4).proportion_ci(method="wilson")
    assert [edge[1] for edge in curve.band] == pytest.approx(list(wilson))


def test_each_task_has_its_own_figures():
    fit, _ = three_classes()
    assert [key for key in results.figure_makers(fit) if key != "structure"] == KEYS
    regression = fl.train({"x": np.arange(20.0), "y": np.arange(20.0) ** 2}, method="linear")
    assert not {*KEYS} & {*results.figure_makers(regression)}


def test_a_cell_counts_the_test_rows_of_its_true_and_predicted_class():
    fit, table = three_classes()
    test = table.take(fit.test.rows)
    pairs = list(zip(test["kind"], fl.predict(fit.model, test)[:, 0], strict=True))
    chart = results.confusion(fit)
    paint(chart)
    for level, true in enumerate(reversed(fit.labels)):
        for place, predicted in enumerate(fit.labels):
            start = f"True: {true}\nPredicted: {predicted}\n{pairs.count((true, predicted))} of"
            assert chart.read_out(chart.frame.point(place, level)).startswith(start)


def test_twelve_long_labels_all_show():
    x = np.linspace(0, 11.99, 240)
    labels = [f"poorly graded sandy loam with gravel, type {int(k):02}" for k in x]
    fit, table = learn({"x": x, "kind": labels})
    for key, times in (("confusion", 2), ("roc", 1), ("class_map", 2)):
        texts = texts_of(results.figure_makers(fit, 0, table)[key]())
        for k in range(12):
            assert sum(f"e {k:02}" in text for text in texts) == times, (key, k)


def test_a_class_without_test_rows_is_named_and_has_no_curve():
    fit, _ = three_classes()
    kept = fit.test.measured[:, 0] > 0
    fields = ("rows", "measured", "predicted", "probabilities")
    test = replace(fit.test, **{name: getattr(fit.test, name)[kept] for name in fields})
    chart = results.roc_curves(replace(fit, test=test))
    assert [series.name.split()[0] for series in chart.series] == ["low", "up"]
    assert chart.caption.endswith("Too few rows for left.")


def test_the_map_shows_regions_and_rows_over_the_inputs_that_matter():
    fit, table = three_classes()
    chart = results.class_map(fit, 0, table)
    names = [axis.title for axis in chart.axes]
    assert sorted(names) == ["a", "b"]
    assert sum(len(series.rows) for series in chart.series) == 200
    for series in chart.series:
        assert {*table["kind"][series.rows]} == {fit.labels[series.colour]}
        assert np.array_equal(series.x, table[names[0]][series.rows])
    bare = replace(chart, series=[])
    image = paint(bare)
    for position, (a, b) in enumerate([(0.1, 0.5), (0.9, 0.1), (0.9, 0.9)]):
        point = bare.frame.point(*({"a": a, "b": b}[name] for name in names))
        assert bare.read_out(point) == f"Predicted: {fit.labels[position]}"
        hue = image.pixelColor(point.toPoint()).hue()
        assert hue == pytest.approx(LIGHT.colour(position).hue(), abs=6)


@pytest.mark.parametrize("with_table", [True, False])
def test_two_classes_from_a_category_and_a_number_with_no_test_rows(with_table):
    x, site = np.logspace(-2, 3, 60), ["north", "south", "east"] * 20
    kind = [
        "fail" if v > (1 if s == "north" else 30) else "pass" for v, s in zip(x, site, strict=True)
    ]
    fit, table = learn({"x": x, "site": site, "kind": kind}, test=0)
    makers = results.figure_makers(fit, 0, table if with_table else None)
    texts = {key: " ".join(texts_of(makers[key]())) for key in KEYS}
    assert "60 training rows" in texts["confusion"] and "AUC" in texts["roc"]
    assert "probability of pass" in texts["calibration"] and "north" in texts["class_map"]


def test_a_surface_is_the_probability_of_a_class_on_a_scale_from_0_to_1():
    fit, table = three_classes()
    found = surfaces.surface(fit.model, surfaces.Section(2, 0, None, (0.5, 0.3, 0.5)), 5)
    cases = {"noise": found.xs, "a": [0.3] * 5, "b": [0.5] * 5}
    assert found.values[0] == pytest.approx(fl.probabilities(fit.model, cases)["up"])
    scale = ColourScale.covering([found]).axis
    assert (scale.low, scale.high, scale.title) == (0, 1, "probability of up")
    measured = observations_of(fit.model, table).on(found, 200).measured
    assert {*measured} == {0, 1} and measured.sum() == (table["kind"] == "up").sum()


def test_one_class_is_not_compared_with_another():
    fit, table = three_classes()
    other, _ = learn({**table, "kind": [f"{label}ish" for label in table["kind"]]})
    found = surfaces.surface(fit.model, surfaces.Section(0, 1, 2, (0.5,) * 3), 5)
    with pytest.raises(FuzzyLabError, match="no output to match 'probability of left'"):
        surfaces.surface_like(found, other.model)
