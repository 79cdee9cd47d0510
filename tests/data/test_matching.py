"""Finding a column by its name, and bringing it to the wanted unit."""

import random
import subprocess
import sys

import pytest
from numpy.testing import assert_allclose

from fuzzylab.data.headings import UnitError
from fuzzylab.data.matching import find_columns, select_columns, with_columns_like
from fuzzylab.data.table import Table
from fuzzylab.data.units import find_conversion
from fuzzylab.errors import FuzzyLabError


def table_of(*names, units=None):
    return Table({name: [float(k + 1)] for k, name in enumerate(names)}, units)


def read(table, name, unit=""):
    units = {name: unit}
    return select_columns(table, find_columns(table, [name], units), units)


@pytest.mark.parametrize(
    ("given", "wanted", "value", "expected"),
    [
        ("cm", "mm", 50, 500),
        ("in", "mm", 2, 50.8),
        ("µg/L", "mg/l", 250, 0.25),
        ("ug L-1", "mg·L⁻¹", 250, 0.25),
        ("g/m3", "μg/mL", 7, 7),
        ("CFU/mL", "cfu/100 ml", 3, 300),
        ("MPN per 100mL", "MPN/L", 3, 30),
        ("ppm", "%", 5000, 0.5),
        ("ppb", "mg/kg", 5000, 5),
        ("°F", "°C", 212, 100),
        ("K", "deg C", 300, 26.85),
        ("℃", "F", -40, -40),
        ("°F/min", "K/h", 9, 300),
        ("m³/h", "L/s", 3.6, 1),
        ("ML/d", "m3/day", 2, 2000),
        ("uS/cm", "mS/m", 100, 10),
        ("mM", "mol/L", 20, 0.02),
        ("MW", "mW", 1, 1e9),
        ("rpm", "Hz", 120, 2),
        ("bar", "KPa", 2, 200),
        ("kW/(m·K)", "W/m/K", 2, 2000),
        ("1/h", "d-1", 2, 48),
        ("rad", "°", 3.141592653589793, 180),
    ],
)
def test_another_unit_is_converted_wherever_it_is_stated(given, wanted, value, expected):
    for table in (Table({f"x ({given})": [value]}), Table({"x": [value]}, {"x": given})):
        for name, unit in ((f"X [{wanted}]", ""), ("x", wanted)):
            found = read(table, name, unit)
            assert_allclose(found[name], [expected], rtol=1e-11)
            if value != expected:
                assert f"converted from {given} to {wanted}" in found.notes[0]


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("ppm", "mg/L"),
        ("mmol/L", "mg/L"),
        ("MPN/100 mL", "CFU/100 mL"),
        ("kg", "mm"),
        ("°", "%"),
        ("wt%", "vol%"),
        ("psig", "psi"),
        ("cubits", "mm"),
    ],
)
def test_what_cannot_be_converted_is_refused_with_both_units(given, wanted):
    for table in (table_of(f"x ({given})"), table_of("x", units={"x": given})):
        with pytest.raises(UnitError) as caught:
            read(table, "x", wanted)
        assert f"in {given}," in str(caught.value) and f"in {wanted}," in str(caught.value)


@pytest.mark.parametrize(
    ("given", "wanted"),
    [("mg/l", "mg/L"), ("MG/L", "mg/L"), ("MM", "mm"), ("µg/L", "ug/l"), ("oC", "°C"), ("n", "N")],
)
def test_another_spelling_is_the_same_unit(given, wanted):
    found = read(table_of(f"x ({given})"), "x", wanted)
    assert found["x"].tolist() == [1] and not found.notes


def test_a_difference_of_temperatures_has_no_offset_and_a_logarithm_no_factor():
    assert_allclose(read(Table({"ΔT (°F)": [9]}), "ΔT (°C)")["ΔT (°C)"], [5])
    assert_allclose(read(Table({"temp_rise (K)": [9]}), "temp rise", "°C")["temp rise"], [9])
    with pytest.raises(UnitError):
        read(table_of("log E. coli (CFU/mL)"), "log E. coli (CFU/100 mL)")


@pytest.mark.parametrize(
    ("name", "names", "found"),
    [
        ("Voltage", ["Current (A)", "Voltage (V)"], "Voltage (V)"),
        ("Voltage (V)", ["voltage"], "voltage"),
        ("depth (mm)", ["depth_cm"], "depth_cm"),
        ("flow", ["flow, m3/h"], "flow, m3/h"),
        ("food", ["food (0-10)"], "food (0-10)"),
        ("food (0-10)", ["food"], "food"),
        ("CO", ["CO(GT)", "PT08.S1(CO)"], "CO(GT)"),
        ("CO(GT)", ["CO(GT) [mg/m3]", "CO(raw)"], "CO(GT) [mg/m3]"),
        ("CO(GT)", ["CO(raw)"], None),
        ("Tap (2)", ["Tap"], None),
        ("Tap", ["Tap (2)"], None),
        ("y", ["y(t-1)"], None),
        ("T (out)", ["T (in)"], None),
        ("T (min)", ["T (max)"], None),
        ("T", ["T_in", "T_min"], None),
        ("wind (10 m)", ["wind (100 m)"], None),
        ("rain_10min", ["rain_1h"], None),
        ("rain 24 hr", ["rain 24 days"], None),
        ("vitamin", ["vitamin C"], None),
        ("depth [mm]", ["depth (cm)", "depth (mm)"], "depth (mm)"),
        ("dose (g)", ["dose (mL)", "dose (mg)"], "dose (mg)"),
        ("p (MW)", ["P (mW)", "P (MW)"], "P (MW)"),
    ],
)
def test_which_column_a_name_means(name, names, found):
    assert find_columns(table_of(*names), [name], {}).get(name) == found


def test_columns_that_differ_only_in_their_unit_stay_apart():
    table = table_of("dose (mg)", "dose (g)")
    with pytest.raises(FuzzyLabError, match=r"any of 'dose \(mg\)', 'dose \(g\)'"):
        table.resolve("dose")
    wanted = ["dose [g]", "dose [mg]"]
    assert find_columns(table_of("dose (mg)"), wanted, {}) == {"dose [mg]": "dose (mg)"}


def test_a_table_never_hands_out_a_column_under_another_unit():
    table = table_of("Voltage (V)", "depth", units={"depth": "cm"})
    assert [table.resolve(name) for name in ("voltage", "depth (cm)")] == list(table.names)
    with pytest.raises(UnitError, match="is in cm, not in mm"):
        table["depth (mm)"]


def test_a_second_table_takes_the_names_and_units_of_the_first():
    first = table_of("depth", "flow (L/s)", "note", units={"depth": "mm"})
    second = with_columns_like(Table({"Flow (L/min)": [120], "depth (m)": [0.5]}), first)
    assert {name: second[name][0] for name in second} == pytest.approx(
        {"depth": 500, "flow (L/s)": 2}
    )


def test_conversions_there_and_back_agree():
    rng = random.Random(0)
    kinds = [["°C", "°F", "K"], ["ng/mL", "mg/L", "lb/ft3", "g/100 mL"], ["psi", "mmHg", "hPa"]]
    for _ in range(50):
        first, second = rng.sample(rng.choice(kinds), 2)
        value = rng.uniform(-50, 500)
        there = find_conversion(first, second).apply(value)
        assert find_conversion(second, first).apply(there) == pytest.approx(value, abs=1e-7)


def test_pint_is_left_alone_until_units_differ():
    program = (
        "import sys; from fuzzylab.data.table import Table\n"
        "Table({'x (mg/l)': [1], 'CO(GT)': [2]})['x [mg L-1]']; sys.exit('pint' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
