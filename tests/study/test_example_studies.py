import runpy

import numpy as np
import pytest

import fuzzylab as fl
from fuzzylab import locations
from fuzzylab.study.project import load_project

STUDIES = {"biofilter_simulated": "biofilter.py", "filter_simulated": "multimedia_filter.py"}


def simulated(name):
    return runpy.run_path(locations.EXAMPLES.parent / "studies" / STUDIES[name])["simulate"]()


@pytest.mark.parametrize("name", STUDIES)
def test_the_shipped_data_is_what_the_generator_gives(name):
    table = fl.read_table(locations.EXAMPLES / f"{name}.csv")
    project = load_project(locations.EXAMPLES / f"{name}.fisproj")
    for column, values in simulated(name).items():
        assert (
            table[column].tolist() == values.tolist() == project.datasets[0].table[column].tolist()
        )
    assert "Simulated" in table.notes[0]
    assert all("simulated" in model.description for model in project.models)
    for run in project.runs:
        for fit in getattr(run.result, "fits", [run.result]):
            predicted = fl.predict(fit.model, table.take(fit.train.rows))
            assert predicted == pytest.approx(fit.train.predicted)


def test_the_biofilter_follows_the_stated_design():
    data = simulated("biofilter_simulated")
    removal = np.log10(data["inflow"] / data["outflow"]).reshape(4, 4, 6)
    means, spreads = removal.mean(axis=2), removal.std(axis=2).mean(axis=0)
    assert spreads.argmax() == 0 and (means[:, 1] > 1).all() and (means[:, 3] > 2).all()
    assert means[0, 3] == means.max() == pytest.approx(2.4, abs=0.05)


def test_the_filter_follows_the_stated_design():
    data = simulated("filter_simulated")
    ranges = {
        "flow": (500, 1300),
        "feed": (2750, 34000),
        "sand_grain": (0.5, 1.18),
        "carbon_grain": (1.5, 2.36),
        "sand_depth": (0.1, 0.7),
        "carbon_depth": (0.2, 0.2),
        "particle": (0.01, 100),
        "time": (0, 8400),
    }
    assert {name: (data[name].min(), data[name].max()) for name in ranges} == ranges
    # Particles of about a micron neither diffuse nor settle, so they pass most easily.
    sizes = np.unique(data["particle"])
    assert 0.3 <= min(sizes, key=lambda s: data["efficiency"][data["particle"] == s].mean()) <= 3
    system = load_project(locations.EXAMPLES / "filter_simulated.fisproj").models[0]
    assert (len(system.rules), len(system.inputs), len(data["time"])) == (575, 7, 575)
