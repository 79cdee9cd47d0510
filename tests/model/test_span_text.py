import re
from dataclasses import replace

import numpy as np
import pytest
from systems import plain_filter, plain_rules, spanned_system

import fuzzylab as fl
from fuzzylab.errors import FuzzyLabError
from fuzzylab.formats.rule_files import reading_rules, table_text
from fuzzylab.model import CategoryFeature, Clause, Rule
from fuzzylab.model.edits.terms import move_term, rename_term
from fuzzylab.model.places import Side
from fuzzylab.model.rule_text import Form, completions, parse_rules, rule_lines
from fuzzylab.progress import finish

AWKWARD = [
    *("low", "medium", "very low", "low to medium", "any", "any term", "at least medium", "to"),
    *("at", "least", "term", "not low", "hot and dry", "hot", "1", "-", "at most", 'a"b', "none"),
]


def condition(text, system=None):
    return parse_rules(system or plain_rules(), f"if {text} then strength is e1")[0].conditions


def assert_reads_back(system):
    for form in Form:
        assert parse_rules(system, "\n".join(rule_lines(system, form))) == system.rules
    assert finish(reading_rules(system, table_text(system, system.rules, ","))) == system.rules


def test_spans_read_as_words_in_every_form():
    system = plain_rules()
    assert rule_lines(system) == [
        "If (cement is any) then (strength is e1)",
        "If (cement is at least high) and (water is low) then (strength is e2)",
        "If (water is at most medium) then (strength is e3)",
        "If (cement is low to medium) and (water is not low to high) then (strength is e4)",
    ]
    assert rule_lines(system, "symbolic")[3].startswith(
        "cement==low to medium & water~=low to high"
    )
    assert rule_lines(system, "indexed")[3] == "2..3 -2..4, 4 (1) : 1"
    assert table_text(system, system.rules, ",").splitlines()[1:3] == [
        "any term,,and,e1,1,yes",
        "at least high,low,and,e2,1,yes",
    ]
    assert rule_lines(move_term(system, Side.INPUT, 0, 4, 0)) == rule_lines(system)


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        ("At Least medium", Clause(2, last=4)),
        ("at least very high", Clause(4)),
        ("at most very high", Clause(0, last=4)),
        ("very low to medium", Clause(0, last=2)),
        ("high to low", Clause(1, last=3)),
        ("not somewhat at most low", Clause(0, True, 0.5, 1)),
        ("low to high^1.5", Clause(1, False, 1.5, 3)),
        ("any", Clause(0, last=4)),
        ("any and water is low", None),
        ("any or water is low", None),
        ("any term and water is low", Clause(0, last=4)),
    ],
)
def test_a_span_is_parsed(text, clause):
    assert condition(f"cement is {text}")[0] == clause


@pytest.mark.parametrize("name", ["low to medium", "any", "at least medium"])
def test_a_term_that_is_named_like_a_span_wins(name):
    system = rename_term(plain_rules(), Side.INPUT, 0, 0, name)
    assert condition(f"cement is {name}", system)[0] == Clause(0)
    assert_reads_back(system)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("if cement is low then strength is e1 to e2", "Only a condition can span terms"),
        ("if cement is low then strength is at least e2", "Only a condition can span terms"),
        ("1 1, 1..2", "Only a condition can span terms"),
        ("1..6 1, 1", "'cement' has no term 6"),
        ("if cement is low to meduim then strength is e1", "Did you mean medium?"),
        ("if cement is lwo to medium then strength is e1", "Did you mean low?"),
        ("if cement is at medium then strength is e1", "Expected 'least' or 'most'"),
    ],
)
def test_a_faulty_span_is_explained(line, message):
    with pytest.raises(FuzzyLabError, match=re.escape(message)):
        parse_rules(plain_rules(), line)


@pytest.mark.parametrize("seed", range(200))
def test_spans_read_back_whatever_their_terms_are_called(seed):
    rng = np.random.default_rng(seed)
    system = spanned_system(rng)
    inputs = (
        replace(v, terms=tuple(replace(t, name=str(rng.choice(AWKWARD))) for t in v.terms))
        for v in system.inputs
    )
    assert_reads_back(replace(system, inputs=tuple(inputs)))


def test_a_trained_model_reads_in_its_columns():
    system = plain_filter()
    assert rule_lines(system)[1:3] == [
        "If (outlet is Upper) and (inflow is high) then (outflow is e2)",
        "If (outlet is not Upper) and (depth is at least medium) then (outflow is e3)",
    ]
    assert table_text(system, system.rules[1:], ";").splitlines() == [
        "outlet;inflow;depth;connective;outflow;weight;enabled",
        "Upper;high;;and;e2;1;yes",
        "not Upper;;at least medium;and;e3;1;yes",
        '"not Lower, not ""not known""";at most low;low to medium;and;e4;1;yes',
    ]


@pytest.mark.parametrize(
    "text",
    [
        'If ("outlet=Upper" is yes) and ("log10(inflow)" is high) then ("log10(outflow)" is e2)',
        "if outlet=Upper is yes and log10(inflow) is high then log10(outflow) is e2",
        "outlet=upper & inflow=high => outflow=e2",
        "outlet=Upper,outlet=Lower,outlet=not known,log10(inflow),depth,log10(outflow)\n"
        "yes,,,high,,e2",
        "yes,,,high,,e2",
        "Upper,high,,e2",
    ],
)
def test_the_variables_own_names_are_read_too(text):
    system = plain_filter()
    assert finish(reading_rules(system, text)) == system.rules[1:2]


def test_an_unknown_label_is_explained():
    with pytest.raises(FuzzyLabError, match="not a label of 'outlet'"):
        parse_rules(plain_filter(), "if outlet is Uper then outflow is e1")


@pytest.mark.parametrize("seed", range(100))
def test_any_clause_on_a_category_reads_back(seed):
    rng, system = np.random.default_rng(seed), plain_filter()
    labels = [*AWKWARD, "a, b", "1.0", "LOW", "x=1", "not", "is"]
    category = CategoryFeature("outlet", tuple(rng.choice(labels, 3, replace=False).tolist()))
    inputs = [
        replace(v, name=name, terms=v.terms[rng.integers(2) :])
        for v, name in zip(system.inputs, category.variable_names, strict=False)
    ] + list(system.inputs[3:])

    def clause(variable):
        term, last = rng.integers(len(variable.terms), size=2).tolist()
        rare = Clause(term, False, 2.0, last)
        return [None, Clause(term), Clause(term), Clause(term, True), rare][rng.integers(5)]

    rules = tuple(Rule(tuple(map(clause, inputs)), (0,)) for _ in range(12))
    encoding = replace(system.encoding, inputs=(category, *system.encoding.inputs[1:]))
    assert_reads_back(replace(system, inputs=tuple(inputs), rules=rules, encoding=encoding))


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("If ", ["outlet", "inflow", "depth"]),
        ("If outlet is ", ["Upper", "Lower", '"not known"']),
        ("If outlet is n", ['"not known"', "not"]),
        ("If depth is a", ["at least", "at most", "any term"]),
        ("If depth is at ", ["least", "most"]),
        ("If depth is at least m", ["medium"]),
        ("If depth is low to h", ["high"]),
        ("If depth is low then outflow is a", []),
    ],
)
def test_completion_offers_spans_and_labels(typed, options):
    assert completions(plain_filter(), typed)[1] == options


def test_rules_with_spans_can_be_added_by_hand():
    empty = replace(plain_rules(), rules=())
    system = fl.add_rules(empty, "if cement is low to high then strength is e1")
    assert fl.evaluate(system, [[10, 0], [60, 0], [90, 0]])[:, 0] == pytest.approx([14.4, 36, 14.4])
