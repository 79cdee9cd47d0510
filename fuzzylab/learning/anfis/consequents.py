"""One output's consequents as a linear problem, with priors that the evidence sets."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.arrays import Array
from fuzzylab.inference.rule_arrays import rule_arrays
from fuzzylab.learning.anfis.starts import Start
from fuzzylab.learning.numerics.least_squares import DualEquations, Equations, NormalEquations
from fuzzylab.learning.preparation.samples import Samples, Scaler
from fuzzylab.model import Consequent, Defuzzifier, Variable

MATLAB_RIDGE = 1e-6
_LEAST_RAW_RIDGE_SHARE = 1e-15
# Variances are in units of the target's variance.
_FIRST_NOISE = 0.01
_LEAST_NOISE = 1e-10
_FIRST_VARIANCE = 0.1
_LEAST_RIDGE_PER_ROW = 1e-11
# How many parameters' worth of belief each first variance carries.
_PRIOR_WEIGHT = 0.05
# Weights below this are dropped, since their products would be slow subnormal numbers.
_NEGLIGIBLE = 1e-60
_LEAST_STRENGTH = 1e-290
_OWN, _BY_TERM, _COMMON = 0, 2, 4
_KINDS = 6


@dataclass(frozen=True, eq=False)
class Prior:
    """Each coefficient's ridge, and the variance of the noise."""

    precision: Array
    noise: float


class Consequents:
    """A rule's consequent is its start plus three changes, all of which are in one vector.

    They are its own change, one for each term that it shares with other rules, and one common to
    all rules. So a rule with few rows borrows from its neighbours and from one linear model. With
    `raw` there are only the rules' own changes, in raw units.
    """

    def __init__(self, start: Start, samples: Samples, output: int, raw: bool) -> None:
        system, y = start.system, samples.y[:, [output]]
        self._variable, self._slopes, self._rows = system.outputs[output], start.slopes, len(y)
        self._is_average = system.defuzzifier == Defuzzifier.WTAVER
        self._clauses = [rule.conclusions[output] for rule in system.rules]
        self._takes_part = np.array([[clause is not None] for clause in self._clauses])
        self._free = [rule for rule in start.free_rules if self._clauses[rule] is not None]
        self._base = np.zeros((len(system.rules), len(system.inputs) + 1))
        for coefficients, clause in zip(self._base, self._clauses, strict=True):
            if clause is not None:
                consequent = self._variable.consequents[clause.term]
                coefficients[: len(consequent.slopes) + 1] = consequent.offset, *consequent.slopes
        scaling = Scaler.raw if raw else Scaler.standard
        self._scale, self.spread = scaling(samples.x[:, self._slopes]), float(scaling(y).spread[0])
        self._pool = np.zeros((0, len(self._free))) if raw else self._pooling_matrix(start)
        kinds = (
            [_OWN] * len(self._free) + [_BY_TERM] * (len(self._pool) - 1) + [_COMMON] * (not raw)
        )
        is_slope = np.arange(len(self._slopes) + 1) > 0
        self._kinds = np.add.outer(np.array(kinds, int), is_slope).ravel()
        self.size, self.own_size = len(self._kinds), len(self._free) * len(is_slope)
        self.least_noise = _LEAST_NOISE
        ridge = MATLAB_RIDGE if raw else _FIRST_NOISE / _FIRST_VARIANCE
        # Beside the squares of very large raw values, MATLAB's ridge would be lost in rounding.
        squares = np.array([self._rows, *np.sum(samples.x[:, self._slopes] ** 2, axis=0)])
        ridges = np.maximum(ridge, _LEAST_RAW_RIDGE_SHARE * squares * raw)
        self.first_prior = Prior(np.resize(ridges, self.size), 1.0 if raw else _FIRST_NOISE)

    def gaps(self, strengths: Array) -> int:
        return int(np.count_nonzero(self._takes_part[:, 0] @ strengths <= _LEAST_STRENGTH))

    def shares(self, strengths: Array) -> tuple[Array, Array]:
        """Each rule's share of the output, and the total that divides them; infinite in a gap."""
        counted = strengths if self._takes_part.all() else strengths * self._takes_part
        total = counted.sum(axis=0)
        total = np.where(total > _LEAST_STRENGTH, total if self._is_average else 1.0, np.inf)
        shares = counted / total
        shares[shares < _NEGLIGIBLE] = 0.0
        return shares, total

    def design(self, shares: Array, x: Array) -> Array:
        """The scaled output's derivative by the rules' own changes: (own_size, n)."""
        regressors = np.ones((len(self._slopes) + 1, x.shape[1]))
        regressors[1:] = self._scale.forward(x[self._slopes].T).T
        return (shares[self._free, None] * regressors).reshape(self.own_size, x.shape[1])

    def pool_derivatives(self, by_own: Array) -> Array:
        """Derivatives by the whole vector, from those by the own changes along the first axis."""
        if not (len(self._pool) and self.own_size):
            return np.zeros((self.size, *by_own.shape[1:])) if self.size > self.own_size else by_own
        shared = self._pool @ by_own.reshape(len(self._free), -1)
        return np.concatenate((by_own, shared.reshape(-1, *by_own.shape[1:])))

    def pool_equations(self, own: Equations) -> Equations:
        if isinstance(own, DualEquations):
            return DualEquations(self.pool_derivatives(own.jacobian), own.residuals)
        gauss_newton = self.pool_derivatives(self.pool_derivatives(own.gauss_newton).T)
        return NormalEquations(gauss_newton, self.pool_derivatives(own.descent), own.squares)

    def coefficients(self, vector: Array) -> Array:
        """Each rule's offset and slopes, in the variables' units."""
        parts = vector.reshape(-1, len(self._slopes) + 1) * self.spread
        changes = parts[: len(self._free)] + self._pool.T @ parts[len(self._free) :]
        changes[:, 1:] /= self._scale.spread
        changes[:, 0] -= changes[:, 1:] @ self._scale.centre
        coefficients = self._base.copy()
        coefficients[np.ix_(self._free, [0, *(i + 1 for i in self._slopes)])] += changes
        return coefficients

    def starting_residuals(self, shares: Array, total: Array, x: Array, y: Array) -> Array:
        """What the starting consequents leave of the scaled target; nothing in a gap."""
        summed = self._base.T @ shares
        output = summed[0] + np.einsum("in,in->n", summed[1:], x)
        return np.where(total < np.inf, y - output, 0.0) / self.spread

    def residuals_and_sensitivity(
        self, coefficients: Array, shares: Array, total: Array, x: Array, y: Array
    ) -> tuple[Array, Array]:
        """The scaled residuals, and the scaled output's derivative by the rules' strengths."""
        values = coefficients[:, :1] + coefficients[:, 1:] @ x
        output = np.einsum("rn,rn->n", values, shares)
        if self._is_average:
            values -= output
        values *= self._takes_part
        values /= total * self.spread
        return np.where(total < np.inf, y - output, 0.0) / self.spread, values

    def variable(self, vector: Array) -> Variable:
        consequents, width = list(self._variable.consequents), len(self._base[0])
        for rule, row in zip(
            self._free, self.coefficients(vector)[self._free].tolist(), strict=True
        ):
            if (clause := self._clauses[rule]) is not None:
                old = consequents[clause.term]
                slopes = tuple(row[1 : width if self._slopes or old.slopes else 1])
                consequents[clause.term] = Consequent(old.name, row[0], slopes)
        return replace(self._variable, consequents=tuple(consequents))

    def reestimate_prior(
        self, equations: Equations, prior: Prior, vector: Array, rows: float
    ) -> tuple[Prior, float]:
        """MacKay's (1992) update, and the effective number of coefficients.

        `rows` are those that the premises have not used up.
        """
        shares = equations.effective_shares(prior.precision)
        counts = np.bincount(self._kinds, shares, _KINDS) + _PRIOR_WEIGHT
        squares = np.bincount(self._kinds, vector**2, _KINDS) + _PRIOR_WEIGHT * _FIRST_VARIANCE
        freedom = max(rows - float(shares.sum()), 0.1)
        noise = min(
            max(equations.squares_after(vector) / freedom, self.least_noise, _LEAST_NOISE), 1.0
        )
        ridges = np.maximum(noise * counts / squares, _LEAST_RIDGE_PER_ROW * self._rows)
        return Prior(ridges[self._kinds], noise), float(shares.sum())

    def _pooling_matrix(self, start: Start) -> Array:
        """A row for each clause that some but not all rules share, then one for all of them."""
        rows = []
        for column in rule_arrays(start.system.rules).conditions:
            of_rule = column.of_rule[self._free]
            clauses, uses = np.unique(of_rule[of_rule >= 0], return_counts=True)
            rows += [of_rule == clause for clause in clauses[(uses > 1) & (uses < len(of_rule))]]
        return np.array([*rows, np.ones(len(self._free))], float)
