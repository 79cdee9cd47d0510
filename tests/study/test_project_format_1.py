"""In the saved file's simulated data, y is 2a / b, plus 3 for sand.

Its runs had `ratio = a / b`. The data set was then changed to `ratio = b / a`, and the second open
model was trained on that, with no run kept.
"""

from pathlib import Path

import numpy as np
import pytest

from fuzzylab.data.columns import Reason
from fuzzylab.inference.prediction import predict
from fuzzylab.study.project import load_parts, load_project, save_project

FOLDER = Path(__file__).parents[1] / "saved_files" / "0.1"


@pytest.fixture(params=["project", "saved again", "recovery copy"])
def project(request, tmp_path):
    if request.param == "recovery copy":
        return load_parts(*sorted(FOLDER.glob("recovery/*.fisproj"), reverse=True))
    project = load_project(FOLDER / "formulas.fisproj")
    if request.param == "project":
        return project
    save_project(project, tmp_path / "again.fisproj")
    return load_project(tmp_path / "again.fisproj")


def formulas_of(model):
    return {formula.name: formula.text for formula in model.encoding.formulas}


def test_the_models_of_a_run_predict_from_raw_columns_what_they_did(project):
    for run in project.runs:
        fit, raw = run.result, run.dataset.table.select(["a", "b", "soil"])
        np.testing.assert_allclose(predict(fit.model, raw.take(fit.test.rows)), fit.test.predicted)


def test_an_open_model_takes_the_formulas_of_its_run_or_else_of_the_data_set(project):
    from_a_run, without_a_run = project.models
    case = {"a": [6], "b": [2], "soil": ["sand"]}
    assert predict(from_a_run, case)[0, 0] == pytest.approx(9, abs=0.1)
    assert formulas_of(without_a_run) == {"ratio": "b / a"}


def test_a_recipe_keeps_its_options_and_its_start(project):
    fit = project.runs[1].result
    keywords = fit.recipe.keywords
    assert (fit.recipe.method, keywords["epochs"], keywords["locked_rules"]) == ("anfis", 1, (0,))
    assert formulas_of(keywords["start"]) == formulas_of(fit.start) == {"ratio": "a / b"}


def test_probes_have_a_value_for_each_column(project):
    """They were (soil=clay, soil=sand, ratio) = (0, 1, 2) and (a, ratio) = (4, 0.5)."""
    (a, b, soil), (other_a, _) = (project.shown.probes[key] for key in project.model_ids)
    assert 1 < a < 9 and 1 < b < 4 and (soil, other_a) == (1, 4)


def test_positions_become_ids_and_reasons_become_codes(project):
    assert [run.source for run in project.runs] == [project.dataset_ids[0], None]
    assert (project.shown.model, project.shown.run) == (project.model_ids[1], project.run_ids[1])
    assert project.datasets[0].left_out == {"spare": Reason.MOSTLY_MISSING, "twice": Reason.LEAK}
