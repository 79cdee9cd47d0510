"""The options of plain rules."""

from __future__ import annotations

from dataclasses import dataclass

from fuzzylab.learning.input_options import Directions, GivenTerms, Partition
from fuzzylab.learning.option_values import Count
from fuzzylab.learning.options import Options, option
from fuzzylab.phrases import in_words

MOST_RULES = 20


@dataclass(frozen=True, kw_only=True)
class PlainRuleOptions(Options):
    max_rules: int = option(
        "Most rules", "No more rules than this are used", Count(1, MOST_RULES), MOST_RULES
    )
    monotone: tuple[tuple[str, str], ...] = option(
        "Directions", "Inputs with which the target only rises, or only falls", Directions(), ()
    )
    terms: tuple[Partition, ...] = option(
        "Own terms",
        "Limits that cut an input into the terms that rules must use",
        GivenTerms(),
        (),
        flag="own-terms",
    )

    def title_details(self) -> list[str]:
        details = [f"up to {self.max_rules}"] * (self.max_rules != MOST_RULES)
        return details + ["monotone"] * bool(self.monotone) + ["own terms"] * bool(self.terms)

    def describe(self) -> str:
        text = (
            f"a sum of at most {self.max_rules} plain rules with constant effects and at most "
            "three conditions each, whose number was chosen by cross-validation"
        )
        if self.monotone:
            text += f", held to be {in_words(f'{way} in {name}' for name, way in self.monotone)}"
        if self.terms:
            text += f", on given terms for {in_words(each.column for each in self.terms)}"
        return text

    def describe_rule_count(self) -> str:
        return f"as many plain rules as pay for themselves, up to {self.max_rules},"

    @staticmethod
    def within(rules: int) -> PlainRuleOptions:
        """For a system of at most so many rules, its baseline among them."""
        return PlainRuleOptions(max_rules=min(MOST_RULES, rules - 1))
