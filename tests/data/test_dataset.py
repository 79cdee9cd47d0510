"""Roles, edits, splits, scores and summaries."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fuzzylab import FuzzyLabError, train
from fuzzylab.data import as_table, table_from_text
from fuzzylab.data.dataset import ColumnType, Dataset, Role, Scale
from fuzzylab.data.splits import Split, SplitKind
from fuzzylab.data.summaries import group_means, summarise
from fuzzylab.tasks.regression import score

STEPS = np.arange(1.0, 21)
DATA = {
    "Sample ID": STEPS,
    "day": [f"2024-03-{day:02}" for day in range(20, 0, -1)],
    "tank": list("abcd") * 5,
    "inflow": 10 * STEPS,
    "outflow": STEPS**0.5,
    "carbon": np.full(20, 0.2),
}
DATASET = Dataset.of(DATA)


def names(columns):
    return [column.name for column in columns]


def test_default_roles():
    assert (names(DATASET.inputs), names(DATASET.targets)) == (["tank", "inflow"], ["outflow"])
    reasons = DATASET.left_out
    assert reasons == {"Sample ID": "identifier", "day": "date", "carbon": "constant"}


def test_a_measurement_named_like_an_identifier_is_kept():
    assert not Dataset.of({"NO": STEPS * 7 % 23, "y": STEPS}).left_out


def test_default_bounds():
    dataset = Dataset.of({"signed": STEPS - 5, "amount": STEPS, "removal (%)": STEPS})
    assert list(map(dataset.bounds, dataset.table)) == [(None, None), (0, None), (0, 100)]
    assert dataset.with_column("removal (%)", high=None).bounds("removal (%)") == (0, None)


def test_usual_bounds_come_from_the_training_rows_and_contradiction_is_pointed_out():
    dataset = Dataset.of({"x": STEPS, "y": 19 - STEPS})
    late, whole = (dataset.with_split(Split(SplitKind.TIME, share)) for share in (0.2, 0))
    assert (late.bounds("y"), whole.bounds("y")) == ((0, None), (None, None))
    assert "1 test row: 20." in late.bound_notes(late.partition())[0]
    assert train(late, "y", method="linear").model.encoding.targets[0].low == 0
    cleared = late.with_column("y", low=None)
    assert cleared.bounds("y") == (None, None) and not cleared.bound_notes(late.partition())


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("Date", 45_000 + STEPS, "date"),
        ("sampling_date", 20_240_100 + STEPS, "date"),
        ("timestamp", 1.7e9 + STEPS, "date"),
        ("time_s", 45_000 + STEPS, ""),
        ("when", ["1-Mar", "2 September"] * 10, "date"),
        ("solvent", ["1-Octanol", "1-Decanol"] * 10, ""),
        ("dye", ["Marker 12", "Marker 14"] * 10, ""),
        ("ratio", ["1:10", "1:20"] * 10, ""),
        ("StdOrder", STEPS * 7 % 20 + 1, "identifier"),
        ("column 1", STEPS**2, "identifier"),
        ("Remarks", ["ok", "rain", "", "ok"] * 5, "remarks"),
    ],
)
def test_why_a_column_is_left_out(name, values, reason):
    found = Dataset.of({name: values, "y": STEPS}).column(name).reason
    assert (found.text if found else "") == reason


def test_in_time_order_a_fold_is_fitted_on_earlier_rows_only():
    dataset = DATASET.with_split(Split(SplitKind.TIME, 0.25, column="day"))
    days, folds = dataset.table["day"], dataset.folds(3)
    assert [(len(fitting), len(held)) for fitting, held in folds] == [(8, 3), (11, 2), (13, 2)]
    assert all(max(days[fitting]) < min(days[held]) for fitting, held in folds)


def test_samples_of_one_run_stay_together_by_default():
    dataset = Dataset.of({"Run": np.repeat(np.arange(10), 2), "x": STEPS, "y": STEPS})
    assert (dataset.split.kind, dataset.column("Run").role) == (SplitKind.GROUP, Role.GROUP)
    assert dataset.with_role("Run", Role.IGNORED).split == Split()


def test_a_computed_column_never_gives_the_target_away():
    dataset = DATASET.with_formula("removal", "log10(inflow / outflow)").with_formula(
        "load", "2*inflow"
    )
    assert_allclose(dataset.table["removal"], 1 + np.log10(STEPS) / 2)
    assert names(dataset.inputs) == ["tank", "inflow", "load"]
    assert names(dataset.choosing("removal").inputs) == ["tank", "inflow", "load"]
    assert dataset.choosing("removal").choosing("outflow") == dataset


def test_computed_columns_follow_edits():
    dataset = DATASET.with_formula("a", "inflow + 1").with_formula("b", "2 * a")
    edited = dataset.renamed("inflow", "in flow").with_cell("in flow", 0, "-2,5")
    assert (edited.formulas["a"], edited.table["b"][0]) == ("[in flow] + 1", -3)
    assert edited.with_formula("a", "[in flow]").table["b"][1] == 40
    assert dataset.table["b"][0] == 22


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.choosing(["tank", "outflow"]), "must be the only target"),
        (lambda d: d.choosing("flow"), "no column 'flow'"),
        (lambda d: d.choosing("inflow", ["inflow"]), "both"),
        (lambda d: d.with_column("outflow", high=-1.0), "above its upper"),
        (lambda d: d.with_formula("Inflow", "1"), "already"),
        (lambda d: d.with_formula("a", "inflow").with_formula("a", "a + 1"), "no column 'a'"),
        (lambda d: d.with_formula("a", "inflow").without_column("inflow"), "Remove that first"),
        (lambda d: d.with_formula("a", "-inflow").with_column("a", scale=Scale.LOG), "negative"),
        (lambda d: d.with_type("tank", ColumnType.NUMBER), "no numbers"),
        (lambda d: d.with_cell("inflow", 0, "high"), "not a number"),
        (lambda d: d.with_test_table({"inflow": [1]}), "no column 'tank'"),
        (lambda d: Dataset.of({"a": [1], "b": [1, 2]}), "different numbers of rows"),
    ],
)
def test_refusals(edit, message):
    with pytest.raises(FuzzyLabError, match=message):
        edit(DATASET)


def test_dropped_rows_are_counted_and_named():
    dataset = DATASET.with_cell("inflow", 2, "").with_cell("carbon", 5, "")
    assert dataset.partition().dropped.tolist() == [2]
    assert dataset.dropped_notes() == ["1 row dropped for a missing 'inflow': 3."]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("kind", "column"), [("random", None), ("group", "tank")])
def test_splits_and_folds_use_each_row_once(seed, kind, column):
    dataset = DATASET.with_split(Split(SplitKind(kind), 0.25, seed, column))
    parts, folds = dataset.partition(), dataset.folds(3)
    assert len(parts.test) == 5 and sorted([*parts.train, *parts.test]) == list(range(20))
    assert_array_equal(dataset.partition().test, parts.test)
    assert_array_equal(np.sort(np.concatenate([held for _, held in folds])), parts.train)
    keys = dataset.table[column or "inflow"]
    for fitting, held in (*folds, (parts.train, parts.test)):
        assert len(held) and not set(keys[fitting]) & set(keys[held])


def test_the_seed_changes_the_rows_and_the_names_of_groups_do_not():
    grouped = Split(SplitKind.GROUP, 0.25, 0, "tank")
    renamed = as_table({**DATA, "tank": list("zayb") * 5})
    assert_array_equal(grouped.divide(DATASET.table)[1], grouped.divide(renamed)[1])
    assert Split(seed=1).divide(renamed)[1].tolist() != Split().divide(renamed)[1].tolist()


def test_time_order_tests_the_latest_rows_and_refuses_unclear_dates():
    split = Split(SplitKind.TIME, 0.1, column="day")
    assert split.divide(DATASET.table)[1].tolist() == [0, 1]
    assert replace(split, column=None).divide(DATASET.table)[1].tolist() == [18, 19]
    with pytest.raises(FuzzyLabError, match="which part is the day"):
        split.divide(table_from_text("day,y\n01/02/2024,1\n02/01/2024,2\n"))


def test_a_separate_test_table_comes_and_goes():
    dataset = DATASET.with_formula("load", "2 * inflow")
    joined = dataset.with_test_table({"Outflow": [1], "inflow": [7], "tank": ["a"]}, "later.csv")
    assert (joined.partition().test.tolist(), joined.table["load"][20]) == ([20], 14)
    assert joined.with_split(Split()) == dataset


def test_scores_by_their_formulas():
    metrics = score([0, 2, 4, 9], [1, 3, 5, np.nan])
    assert (metrics.rows, metrics.zero_rows, metrics.unpredicted_rows) == (3, 1, 1)
    scores = metrics.r2, metrics.squared_correlation, metrics.mae, metrics.rmse, metrics.mape
    assert_allclose(scores, [1 - 3 / 8, 1, 1, 1, 37.5])
    assert np.isnan(score([2, 2], [1, 3]).r2)


def test_summaries_and_group_means():
    summary = summarise(DATASET, "inflow")
    assert_allclose([summary.mean, summary.deviation], [105, 10 * 35**0.5])
    assert summarise(DATASET, "tank").counts == (5, 5, 5, 5)
    table = as_table({"g": list("aaab"), "d": [1, 1, 2, 2], "y": [1, 3, 5, 7]})
    found = group_means(table, "y", "g", "d")
    assert (found.groups, found.series) == (("a", "b"), ("1", "2"))
    assert_allclose(found.means, [[2, np.nan], [5, 7]])
    assert found.errors[0, 0] == pytest.approx(1)
