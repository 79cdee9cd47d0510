import numpy as np
import pytest

from fuzzylab.plots.scales import Axis, linear_ticks, number_text


def texts(ticks):
    return [tick.text for tick in ticks]


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        (Axis(0, 10), ["0", "2", "4", "6", "8", "10"]),
        (Axis(-1, 1), ["−1.0", "−0.5", "0.0", "0.5", "1.0"]),
        (Axis(2750, 34000), ["5,000", "10,000", "15,000", "20,000", "25,000", "30,000"]),
        (Axis(0, 3e-6), ["0", "10⁻⁶", "2×10⁻⁶", "3×10⁻⁶"]),
        (Axis(0.8, 3.2, whole=True), ["1", "2", "3"]),
        (Axis(1, 1e6, log=True), ["10⁰", "10²", "10⁴", "10⁶"]),
        (Axis(1, 30, log=True), ["1", "2", "5", "10", "20"]),
        (Axis(0, 1000, log=True, shift=1), ["0", "1", "10", "100", "1,000"]),
        (Axis.of_labels(("a", "b")), ["a", "b"]),
        (Axis(5, 5), ["5"]),
    ],
)
def test_ticks_are_round_numbers(axis, expected):
    assert texts(axis.ticks(6)) == expected


def test_any_span_gets_a_few_distinct_ticks_inside_it():
    rng = np.random.default_rng(0)
    for _ in range(500):
        size = 10 ** rng.uniform(-30, 30)
        low, most = size * rng.normal(), int(rng.integers(2, 11))
        high = low + size * 10 ** rng.uniform(-6, 1)
        ticks = linear_ticks(low, high, most)
        assert 2 <= len(set(texts(ticks))) == len(ticks) <= max(most, 4)
        assert all(-1e-6 <= Axis(low, high).share(tick.value) <= 1 + 1e-6 for tick in ticks)


def test_a_log_axis_is_even_in_powers_of_ten_and_skips_what_has_no_logarithm():
    axis = Axis.covering([-5, 0, 10, np.nan, 1000, np.inf], log=True, margin=0)
    assert (axis.low, axis.high) == pytest.approx((10, 1000))
    assert (axis.share(100), axis.value(0.5)) == pytest.approx((0.5, 100))


@pytest.mark.parametrize("values", [[], [np.nan], [0, 0], [7, 7 + 1e-14]])
def test_an_axis_over_flat_or_absent_data_still_has_a_length(values):
    axis = Axis.covering(values)
    assert axis.high - axis.low > 0.5


@pytest.mark.parametrize(
    ("value", "text"),
    [(-0.0, "0"), (1 / 3, "0.3333"), (-12345.6, "−12,346"), (2.5e-7, "2.5×10⁻⁷"), (np.nan, "–")],
)
def test_numbers_are_printed_briefly(value, text):
    assert number_text(value) == text
