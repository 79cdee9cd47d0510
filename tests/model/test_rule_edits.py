import random
from itertools import product

import pytest

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model import Clause, Connective, Rule, System, Term, Variable
from fuzzylab.model.edits.rule_grid import RuleGrid
from fuzzylab.model.edits.rules import (
    add_rules,
    missing_combinations,
    move_rules,
    next_rule,
    remove_rules,
)


def system_with(counts, rules=(), outputs=1):
    def variable(count):
        return Variable("v", 0, 1, (Term("t", "trimf", (0, 0.5, 1)),) * count)

    return System("s", tuple(map(variable, counts)), (variable(3),) * outputs, tuple(rules))


def random_rules(rng, counts):
    def clause(count):
        return Clause(rng.randrange(count), rng.random() < 0.2) if rng.random() < 0.8 else None

    connectives = [Connective.AND] * 4 + [Connective.OR]
    return [
        Rule(tuple(map(clause, counts)), (Clause(0),), connective=rng.choice(connectives))
        for _ in range(rng.randrange(5))
    ]


def is_true(rule, terms):
    truths = [(c.term == k) != c.negated for c, k in zip(rule.conditions, terms, strict=True) if c]
    return all(truths) if rule.connective is Connective.AND else any(truths)


def test_missing_combinations_agree_with_plain_logic():
    rng = random.Random(0)
    for _ in range(200):
        counts = [rng.randint(1, 4) for _ in range(3)]
        system = system_with(counts, random_rules(rng, counts))
        expected = [
            terms
            for terms in product(*map(range, counts))
            if not any(is_true(rule, terms) for rule in system.rules)
        ]
        missing = missing_combinations(system)
        assert [tuple(c.term for c in rule.conditions) for rule in missing] == expected
        assert missing_combinations(add_rules(system, missing)) == []


def test_too_many_combinations_are_refused():
    with pytest.raises(FuzzyLabError, match="200,000"):
        missing_combinations(system_with([5] * 20))


def test_the_next_rule_is_a_new_combination_even_on_many_inputs():
    system = system_with([5] * 20)
    system = add_rules(system, [next_rule(system)])
    assert next_rule(system).conditions == (Clause(0),) * 19 + (Clause(1),)


def test_moving_stops_at_the_ends():
    rules = [Rule((Clause(k),), (None,)) for k in range(4)]
    moved, rows = move_rules(system_with([4], rules), [0, 1, 3], up=True)
    assert [rule.conditions[0].term for rule in moved.rules] == [0, 1, 3, 2]
    assert rows == (0, 1, 2)
    assert remove_rules(moved, rows).rules == (rules[2],)


def test_the_matrix_shows_every_rule_that_is_true_in_a_cell():
    rng = random.Random(1)
    for _ in range(100):
        system = system_with([3, 2, 4], random_rules(rng, [3, 2, 4]))
        grid = RuleGrid(system, 2, 0, 0, (None, Clause(1), None))
        for cell in product(range(4), range(3)):
            true = [
                k for k, rule in enumerate(system.rules) if is_true(rule, (cell[1], 1, cell[0]))
            ]
            assert sorted(grid.own_rules(cell) + grid.broader_rules(cell)) == true


def test_painting_keeps_weights_and_other_outputs():
    rule = Rule((Clause(0), Clause(1)), (Clause(0), Clause(2)), 0.5)
    grid = RuleGrid(system_with([2, 2], [rule], outputs=2), 0, 1, 0, (None, None))
    painted = grid.painted([(0, 1), (1, 1)], Clause(1))
    assert painted.rules == (
        Rule(rule.conditions, (Clause(1), Clause(2)), 0.5),
        Rule((Clause(1), Clause(1)), (Clause(1), None)),
    )
    erased = RuleGrid(painted, 0, 1, 0, (None, None)).painted([(0, 1), (1, 1)], None)
    assert erased.rules == (Rule(rule.conditions, (None, Clause(2)), 0.5),)
