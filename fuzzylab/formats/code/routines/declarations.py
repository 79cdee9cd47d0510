"""What a model supplies to the routines. A record's docstring is its table's comment."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

Routine = TypeVar("Routine")


def inline(routine: Routine) -> Routine:
    """Mark a routine that comes to one expression, which then stands in place of each call."""
    return routine


class Fallback(NamedTuple):
    """The value of an output when no rule fires."""

    text: str
    output: int
    value: float


class Hold(NamedTuple):
    """Beyond these values the model levels off."""

    text: str
    variable: int
    low: float
    high: float


class Clause(NamedTuple):
    """The conditions of the rules come first. `p` holds the parameters of a term's shape."""

    text: str
    input: int
    shape: int
    p: Sequence[float]
    first_corner: int
    last_corner: int
    hedge: float
    is_negated: bool
    peak: float
    lower_scale: float
    left_lag: float
    right_lag: float


class Corner(NamedTuple):
    """The points through which terms are drawn."""

    text: str
    x: float
    grade: float


class Rule(NamedTuple):
    """`when` has a clause for each input, and `then` a conclusion for each output; -1 for none."""

    text: str
    when: Sequence[int]
    then: Sequence[int]
    weight: float
    is_or: bool


class Consequent(NamedTuple):
    """The values that rules conclude."""

    text: str
    offset: float
    slopes: Sequence[float]


class Output(NamedTuple):
    """Each output's share of the tables below."""

    text: str
    first_conclusion: int
    end_conclusion: int
    first_point: int
    point_count: int
    first_knot: int
    last_knot: int


class Conclusion(NamedTuple):
    """A conclusion is above zero from its output's point `first` to just before point `end`."""

    text: str
    first: int
    end: int
    first_grade: int
    clause: int


class Node(NamedTuple):
    """Gauss-Lobatto-Kronrod quadrature from -1 to 1."""

    text: str
    at: float
    kronrod: float
    lobatto: float


class Scaling(NamedTuple):
    """Neurons see (value - centre) / spread."""

    text: str
    centre: float
    spread: float


# Every model.
INPUT_COUNT: int
OUTPUT_COUNT: int
HAS_FALLBACKS: bool
FALLBACK_COUNT: int
FALLBACKS: Sequence[Fallback]
HOLDS_INPUTS: bool
HOLDS_OUTPUTS: bool
INPUT_HOLD_COUNT: int
OUTPUT_HOLD_COUNT: int
INPUT_HOLDS: Sequence[Hold]
OUTPUT_HOLDS: Sequence[Hold]
infer: Callable[[Sequence[float], list[float]], None]
encode: Callable[[Sequence[float], list[float]], None]
decode: Callable[[Sequence[float], list[float]], None]

# Systems. An array of strengths or grades holds the upper bounds, then any lower bounds.
AND_METHOD: str
OR_METHOD: str
DEFUZZIFIER: str
IS_TYPE2: bool
HAS_CONDITIONS: bool
HAS_HEDGES: bool
HAS_NOT: bool
HAS_OR: bool
BOUNDS: int
UPPER: int
LOWER: int
NONE: int
CONDITION_COUNT: int
RULE_COUNT: int
CLAUSES: Sequence[Clause]
CORNERS: Sequence[Corner]
RULES: Sequence[Rule]
shape_grade: Callable[[int, float], float]
conclude: Callable[[int, Sequence[float], Sequence[float]], float]

# Sugeno systems.
IS_LINEAR: bool
CONSEQUENTS: Sequence[Consequent]

# Mamdani systems. The settings of exact defuzzification are those of `inference.exact`.
IMPLICATION: str
AGGREGATION: str
MERGES_RULES: bool
HAS_POINTS: bool
IS_EXACT: bool
MOST_SETS: int
MOST_POINTS: int
NODE_COUNT: int
DOMAINS: Sequence[Output]
CONCLUSIONS: Sequence[Conclusion]
NODES: Sequence[Node]
POINTS: Sequence[float]
GRADES: Sequence[float]
KNOTS: Sequence[float]

# Networks.
INPUT_SCALINGS: Sequence[Scaling]
OUTPUT_SCALINGS: Sequence[Scaling]
feed_forward: Callable[[Sequence[float], list[float]], None]
