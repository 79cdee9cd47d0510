"""A rule as a row of text cells, for the rule table, spreadsheets and CSV files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cache
from typing import Any

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model.indexed_rules import number_text, parse_weight
from fuzzylab.model.places import Side
from fuzzylab.model.rule_text.forms import hedged_name, parser_of
from fuzzylab.model.rule_text.names import Names
from fuzzylab.model.rule_text.parser import Reader, RuleTextError, Vocabulary
from fuzzylab.model.rules import Clause, Connective, Rule
from fuzzylab.model.system import System
from fuzzylab.model.variables import Variable

_CONNECTIVES = dict.fromkeys(("", "and", "&", "1"), Connective.AND) | dict.fromkeys(
    ("or", "|", "2"), Connective.OR
)
_ENABLED = dict.fromkeys(("", "yes", "y", "true", "on", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "off", "0"), False
)


class Setting(StrEnum):
    """The columns that are not variables."""

    CONNECTIVE = "connective"
    WEIGHT = "weight"
    ENABLED = "enabled"


def clause_label(terms: Names, clause: Clause | None) -> str:
    """Such as `not very low`; empty for a variable that is left out."""
    if clause is None:
        return ""
    if clause == Clause(clause.term):
        return terms.label(clause.term)
    return "not " * clause.negated + hedged_name(terms, clause)


class ClauseColumn:
    def __init__(self, vocabulary: Vocabulary, side: Side, index: int) -> None:
        self.side, self.index = side, index
        self.variable: Variable = vocabulary.variables[index]
        self.name, self.title = self.variable.name, vocabulary.names.label(index)
        self._terms = vocabulary.terms[index]
        self.text = cache(self._text)
        self.parse = cache(self._parse)

    def _text(self, clause: Clause | None) -> str:
        return clause_label(self._terms, clause)

    def _parse(self, text: str) -> Clause | None:
        if not (text := text.strip()):
            return None
        if text.isidentifier() and len(found := self._terms.by_name.get(text, [])) == 1:
            return Clause(found[0])
        try:
            reader = Reader(text)
            clause = reader.term(self.variable, self._terms)
            reader.expect_end()
        except RuleTextError as error:
            raise FuzzyLabError(error.cause) from None
        return clause


class SettingColumn:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.name = self.title = setting.value

    def text(self, value: Any) -> str:
        if self.setting is Setting.ENABLED:
            return "yes" if value else "no"
        return number_text(value) if self.setting is Setting.WEIGHT else value.value

    def parse(self, text: str) -> Any:
        if self.setting is Setting.WEIGHT:
            percent = text.strip().endswith("%")
            return parse_weight(text, _percentage if percent else float)
        is_switch = self.setting is Setting.ENABLED
        try:
            return (_ENABLED if is_switch else _CONNECTIVES)[text.strip().lower()]
        except KeyError:
            choices = "yes or no" if is_switch else "'and' or 'or'"
            raise FuzzyLabError(f"Expected {choices}, but found '{text[:40]}'.") from None


Column = ClauseColumn | SettingColumn


class RuleColumns:
    """The inputs, the connective, the outputs, the weight and whether the rule is enabled."""

    def __init__(self, system: System) -> None:
        parser = parser_of(system)
        self._inputs = len(system.inputs)
        self.columns: list[Column] = [
            *(ClauseColumn(parser.inputs, Side.INPUT, k) for k in range(self._inputs)),
            SettingColumn(Setting.CONNECTIVE),
            *(ClauseColumn(parser.outputs, Side.OUTPUT, k) for k in range(len(system.outputs))),
            SettingColumn(Setting.WEIGHT),
            SettingColumn(Setting.ENABLED),
        ]
        self.blank = Rule((None,) * self._inputs, (None,) * len(system.outputs))

    @staticmethod
    def values(rule: Rule) -> list[Any]:
        return [*rule.conditions, rule.connective, *rule.conclusions, rule.weight, rule.enabled]

    def texts(self, rules: Sequence[Rule]) -> Iterable[tuple[str, ...]]:
        by_column = zip(self.columns, zip(*map(self.values, rules), strict=True), strict=False)
        return zip(*(map(column.text, values) for column, values in by_column), strict=True)

    def changed(self, rule: Rule, changes: Iterable[tuple[int, Any]]) -> Rule:
        """`changes` pair a column with its new value."""
        values, split = self.values(rule), self._inputs
        for column, value in changes:
            values[column] = value
        conditions, conclusions = tuple(values[:split]), tuple(values[split + 1 : -2])
        return Rule(conditions, conclusions, values[-2], values[split], values[-1])


def _percentage(text: str) -> float:
    return float(text.removesuffix("%")) / 100
