from fuzzylab.learning.auto.names import label_term_names, number_term_names, value_names
from fuzzylab.model import Log10, Variable

DEPTH = Variable("depth", 0, 400)


def test_terms_get_words_while_words_tell_them_apart():
    assert number_term_names(DEPTH, [(50, 20), (50, 390)]) == ["low", "high"]
    assert number_term_names(DEPTH, [(50, 20), (50, 110)]) == ["very low", "low"]
    assert number_term_names(DEPTH, [(50, 12), (50, 31)]) == ["near 10", "near 30"]


def test_close_values_get_more_digits_and_equal_ones_a_number():
    names = value_names("near", [-0.2, 151.2, 153.9, 300, 300], 400)
    assert names == ["near 0", "near 151", "near 154", "near 300", "near 300 (2)"]


def test_a_label_is_named_by_its_grades_with_and_without_it():
    bells = [(0.3, 0.0), (0.3, 0.49), (1.0, 1.0), (0.3, 1.0)]
    assert label_term_names(bells) == ["no", "either", "rather yes", "yes"]


def test_values_on_a_log_scale_are_named_in_the_users_units():
    assert value_names("near", [2.0, 3.4], 3, transform=Log10(10)) == ["near 90", "near 2500"]
