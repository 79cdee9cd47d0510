"""Models as arrays, and their evaluation."""

from fuzzylab.inference.engine import evaluate, evaluate_with_status, strengths
from fuzzylab.inference.explanation import Explanation, explain
from fuzzylab.inference.grading import term_grades
from fuzzylab.inference.status import Status

__all__ = [
    "Explanation",
    "Status",
    "evaluate",
    "evaluate_with_status",
    "explain",
    "strengths",
    "term_grades",
]
