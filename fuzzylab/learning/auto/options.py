"""The options of Auto."""

from __future__ import annotations

from dataclasses import dataclass

from fuzzylab import limits
from fuzzylab.learning.option_values import Count
from fuzzylab.learning.options import Options, option

_MAX_RULES = 30


@dataclass(frozen=True, kw_only=True)
class AutoOptions(Options):
    max_rules: int = option(
        "Most rules",
        "No more rules than this are used",
        Count(1, limits.TRAINED_RULES),
        _MAX_RULES,
    )

    def title_details(self) -> list[str]:
        return [f"up to {self.max_rules} rules"] * (self.max_rules != _MAX_RULES)

    def describe(self) -> str:
        return (
            f"a Sugeno system that chose its own number of rules (at most {self.max_rules}) "
            "and its own log scales"
        )

    def describe_rule_count(self) -> str:
        return f"as few rules as it needs, up to {self.max_rules},"
