"""Auto for classes, on simulated rows."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

import fuzzylab as fl
from fuzzylab.inference.engine import evaluate
from fuzzylab.learning.auto.fitting import Examples
from fuzzylab.learning.auto.rule_base import RuleBase
from fuzzylab.learning.auto_classifier import train_auto_classifier
from fuzzylab.learning.auto_classifier.descent import Descent
from fuzzylab.learning.preparation.samples import Samples
from fuzzylab.model import CategoryFeature, Encoding, NumberFeature, Target
from fuzzylab.progress import Stopped, finish, finish_or_stop


def samples_of(x, labels, features=None, **fields):
    y = np.eye(labels.max() + 1)[labels]
    features = features or tuple(NumberFeature(f"x{k}") for k in range(x.shape[1]))
    encoding = Encoding(features, tuple(Target(f"class{k}") for k in range(y.shape[1])))
    return Samples(encoding, x, y, x[:0], y[:0], **fields)


def train(samples, max_rules=30, seed=0):
    return finish(train_auto_classifier(samples, max_rules, seed))


def chances(model, x):
    return softmax(evaluate(model, x), axis=1)


def accuracy(model, x, labels):
    return np.mean(evaluate(model, x).argmax(axis=1) == labels)


def quadrants(rows, seed=0):
    x = np.random.default_rng(seed).uniform(-1, 1, (rows, 3))
    return x, (x[:, 0] * x[:, 1] > 0).astype(int)


@pytest.fixture(scope="module")
def noisy_quadrants():
    x, labels = quadrants(3500)
    labels ^= np.random.default_rng(1).random(len(x)) < 0.1
    return train(samples_of(x[:500], labels[:500])).model, x[500:], labels[500:]


def test_the_gradient_is_that_of_the_cross_entropy():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(3, 50)), softmax(rng.normal(size=(4, 50)), axis=0)
    weights = rng.uniform(0.5, 1.5, (1, 50))
    shapes = (5, 2), (5, 2), (4, 4), (4, 5, 3)
    rules = RuleBase(np.arange(2), *(0.5 * rng.normal(size=shape) for shape in shapes))

    def loss(vector):
        logs = np.log(softmax(rules.with_vector(vector).predict(x), axis=0))
        return -(weights**2 * y * logs).sum() / 50

    steps = 1e-5 * np.eye(len(rules.vector))
    expected = [(loss(rules.vector + step) - loss(rules.vector - step)) / 2e-5 for step in steps]
    gradient = np.zeros(len(steps))
    descent = Descent(Examples(x, y, weights), np.zeros(2), np.ones(2))
    descent.gradient(rules, slice(None), rules.with_vector(gradient))
    np.testing.assert_allclose(gradient, expected, atol=1e-5)


def test_curved_borders_are_learnt_with_honest_probabilities(noisy_quadrants):
    model, x, labels = noisy_quadrants
    assert 1 < len(model.rules) <= 30
    # A tenth of the labels are wrong, so 0.9 is the best possible.
    assert accuracy(model, x, labels) > 0.86
    assert chances(model, x).max(axis=1).mean() == pytest.approx(
        accuracy(model, x, labels), abs=0.04
    )


def test_rules_fire_far_outside_the_data(noisy_quadrants):
    model, x, _ = noisy_quadrants
    assert np.isfinite(evaluate(model, 6 * x)).all()


def test_a_saved_system_gives_the_same_logits(noisy_quadrants, tmp_path):
    model, x, _ = noisy_quadrants
    fl.save(model, tmp_path / "classes.fis")
    np.testing.assert_allclose(evaluate(fl.load(tmp_path / "classes.fis"), x), evaluate(model, x))


def test_a_logistic_truth_gets_one_rule():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 4))
    logits = x @ rng.normal(size=(4, 3))
    model = train(samples_of(x, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1))).model
    assert len(model.rules) == 1
    assert np.abs(chances(model, x) - softmax(logits, axis=1)).mean() < 0.03


def test_labels_that_are_noise_give_the_shares_of_the_classes():
    rng = np.random.default_rng(0)
    x, labels = rng.normal(size=(300, 8)), (rng.random(300) < 0.2).astype(int)
    model = train(samples_of(x, labels)).model
    assert np.abs(chances(model, rng.normal(size=(500, 8)))[:, 1] - labels.mean()).mean() < 0.05


@pytest.mark.parametrize("most", [1, 2, 3, 5])
def test_the_limit_on_rules_holds(most):
    assert len(train(samples_of(*quadrants(120)), most).model.rules) <= most


def test_no_term_lies_or_is_named_outside_the_data():
    rng = np.random.default_rng(0)
    x = rng.uniform([13.2, 0.53, 1004], [116.4, 1.58, 1111], (400, 3))
    labels = np.digitize(x, np.median(x, axis=0)[:1])[:, 0] ^ (x[:, 1] > 1) ^ (x[:, 2] > 1050)
    x[:, 0] = x[:, 0] ** 3 / 1e4 + 13
    model = train(samples_of(x, labels)).model
    for variable, column in zip(model.inputs, x.T, strict=True):
        places = [term.parameters[1] for term in variable.terms]
        places += [float(v) for t in variable.terms for v in re.findall(r"near (\S+)", t.name)]
        assert column.min() - 1e-4 <= min(places) <= max(places) <= column.max() + 1e-4


def test_the_same_seed_gives_the_same_model_in_any_units():
    x, labels = quadrants(100)
    first, second = (train(samples_of(x * unit, labels), 5).model for unit in (1, 1e9))
    np.testing.assert_allclose(evaluate(first, x), evaluate(second, x * 1e9), atol=1e-6)


def test_separable_classes_do_not_lead_to_certainty():
    x = np.r_[np.linspace(0, 1, 10), np.linspace(3, 4, 10)][:, None]
    right = chances(train(samples_of(x, np.arange(20) // 10)).model, np.array([[1.0], [3.0]]))
    assert 0.8 < right[0, 0] < 0.9999
    assert 0.8 < right[1, 1] < 0.9999


def test_a_class_of_one_row_harms_no_other():
    x, labels = quadrants(1300)
    labels[0] = 2
    model = train(samples_of(x[:300], labels[:300])).model
    assert accuracy(model, x[300:], labels[300:]) > 0.93
    assert 0 < chances(model, x[300:])[:, 2].mean() < 0.02


def test_a_rare_class_that_stands_apart_is_found():
    rng = np.random.default_rng(0)
    labels = (np.arange(2600) % 60 == 0).astype(int)
    x = rng.normal(size=(2600, 4)) + labels[:, None] * [30, 0, 0, 0]
    trained = train(samples_of(x[:600], labels[:600]))
    assert accuracy(trained.model, x[600:], labels[600:]) == 1
    assert not trained.notes


def test_a_slipped_decimal_point_is_set_aside():
    x, labels = quadrants(1200)
    x[6, 0] = 5000
    trained = train(samples_of(x[:200], labels[:200]))
    assert "1 row with an input far from all the others: 7." in trained.notes[0]
    assert accuracy(trained.model, x[200:], labels[200:]) > 0.92


def test_a_category_can_reverse_an_effect():
    rng = np.random.default_rng(0)
    kind, dose = rng.integers(3, size=1200), rng.normal(size=1200)
    x, labels = np.column_stack([np.eye(3)[kind], dose]), ((kind == 1) ^ (dose > 0)).astype(int)
    features = CategoryFeature("kind", ("a", "b", "c")), NumberFeature("dose")
    model = train(samples_of(x[:200], labels[:200], features)).model
    assert accuracy(model, x[200:], labels[200:]) > 0.95


def test_a_skewed_input_gets_a_log_scale():
    rng = np.random.default_rng(0)
    logs = rng.normal(size=(300, 1))
    labels = (3 * logs[:, 0] + rng.logistic(size=300) > 0).astype(int)
    trained = train(samples_of(np.exp(logs), labels, open_scales=frozenset({"x0"})))
    assert not trained.model.encoding.inputs[0].transform.is_identity
    assert trained.notes == ("Auto chose a log scale for x0.",)


def test_far_more_columns_than_rows():
    rng = np.random.default_rng(0)
    labels = np.arange(560) % 2
    x = rng.normal(size=(560, 400))
    x[:, :5] += 2 * labels[:, None]
    assert accuracy(train(samples_of(x[:60], labels[:60])).model, x[60:], labels[60:]) > 0.9


def test_dozens_of_classes():
    rng = np.random.default_rng(0)
    labels = np.arange(900) % 36
    x = np.column_stack(divmod(labels, 6)) + rng.normal(scale=0.15, size=(900, 2))
    assert accuracy(train(samples_of(x[:400], labels[:400])).model, x[400:], labels[400:]) > 0.96


def test_a_long_table_is_calibrated_on_its_spare_rows():
    x, labels = quadrants(10_000)
    labels ^= np.random.default_rng(1).random(len(x)) < 0.1
    labels[0] = 2
    model = train(samples_of(x[:6000], labels[:6000])).model
    assert accuracy(model, x[6000:], labels[6000:]) > 0.88
    assert chances(model, x[6000:]).max(axis=1).mean() == pytest.approx(0.89, abs=0.025)


@pytest.mark.parametrize(
    ("x", "labels", "fields"),
    [
        ([[0.0], [1.0]], [0, 1], {}),
        ([[0.0], [1.0], [2.0]], [0, 1, 2], {}),
        ([[1.0, 5.0]] * 9, [0, 1, 1] * 3, {}),
        ([[0.0], [1.0], [2.0], [3.0]], [0, 0, 2, 2], {}),
        ([[0.0], [1.0], [2.0], [3.0]], [1, 1, 1, 1], {}),
        ([[0.0], [1.0], [2.0], [3.0]], [0, 0, 1, 1], {"in_time_order": True}),
        ([[0.0], [1.0], [2.0], [3.0]], [0, 0, 1, 1], {"groups": np.zeros(4, int)}),
        ([[0.0], [1.0], [2.0], [3.0]], [0, 0, 1, 1], {"groups": np.array([7, 7, 2, 2])}),
    ],
)
def test_degenerate_tables_give_modest_probabilities(x, labels, fields):
    x = np.array(x)
    found = chances(train(samples_of(x, np.array(labels), **fields)).model, x)
    assert ((found > 1e-6) & (found < 1)).all()
    assert (found[np.arange(len(x)), labels] > 0.2).all()


def test_stop_keeps_the_rules_so_far():
    x, labels = quadrants(300)
    samples = samples_of(x, labels)
    samples = replace(samples, x_check=x[:50], y_check=samples.y[:50])
    reports = []
    with pytest.raises(Stopped) as stop:
        finish_or_stop(
            train_auto_classifier(samples, 30, 0), lambda: len(reports) > 3, reports.append
        )
    trained = stop.value.so_far()
    assert accuracy(trained.model, x, labels) > 0.9
    assert len(trained.history["train"]) == len(trained.history["check"]) == 3


def test_a_long_logistic_table_gets_one_rule_from_all_its_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(30_000, 5))
    logits = x @ rng.normal(size=(5, 3))
    model = train(samples_of(x, (logits + rng.gumbel(size=logits.shape)).argmax(axis=1))).model
    assert len(model.rules) == 1
    assert np.abs(chances(model, x) - softmax(logits, axis=1)).mean() < 0.005
