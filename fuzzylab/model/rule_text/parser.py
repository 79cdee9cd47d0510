"""Reading one line of rule text, in any of its forms or a mixture of them."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from difflib import get_close_matches

from fuzzylab.errors import FuzzyLabError
from fuzzylab.model.indexed_rules import DISABLED, parse_indexed, parse_weight
from fuzzylab.model.rule_text.names import (
    MODIFIERS,
    Names,
    Token,
    TokenKind,
    keys_of,
    tokens_of,
    unquote_name,
)
from fuzzylab.model.rule_text.vocabulary import Category, Vocabulary
from fuzzylab.model.rules import HEDGE_LIMIT, HEDGES, Clause, Clauses, Connective, Rule
from fuzzylab.model.spans import ALL_TERMS, term_order
from fuzzylab.model.system import System, span_on_output

END = "\n"
AND = frozenset({"and", "&", "&&"})
OR = frozenset({"or", "|", "||"})
THEN = frozenset({"then", "=>", "->", "⇒", "→"})
IS = frozenset({"is", "==", "="})
IS_NOT = frozenset({"~=", "!=", "<>"})
LEFT_OUT = frozenset({"any", "none", "-"})
_AFTER_VARIABLE = IS | IS_NOT | {"[", END}
_AFTER_CLAUSE = AND | OR | THEN | {"(", ")", ",", ";", END}
_AFTER_TERM = _AFTER_CLAUSE | {"[", "^"}
_AFTER_FIRST_TERM = _AFTER_TERM | {"to"}
_AFTER_NAME = _AFTER_VARIABLE | _AFTER_FIRST_TERM
_SPAN_OPENINGS = ("at least", "at most", ALL_TERMS)

_NUMBERING = re.compile(r"\s*(?:rule\s*)?[0-9]+\s*[.):]\s+", re.IGNORECASE)
_INDEXED = re.compile(r"[\s\[]*[-−+0-9][-−+0-9\s.,;:()\[\]eE]*(?:(?<=\s)[%#].*|[%#][^=]*)?")
_NAMES_LISTED = 8
_NAMES_COMPARED = 500


class RuleTextError(FuzzyLabError):
    """`line` and `column` count from 1, and `length` is that of the faulty text.

    `options` are the words that could have stood there, and `rare_options` are those to suggest
    only once their first letter is typed.
    """

    options: Sequence[str] = ()
    rare_options: Sequence[str] = ()

    def __init__(self, cause: str, column: int, length: int, line: int = 1) -> None:
        super().__init__(cause, column, length, line)
        self.cause, self.column, self.length, self.line = cause, column, length, line

    def __str__(self) -> str:
        return f"Line {self.line}, column {self.column}: {self.cause}"

    def on_line(self, line: int) -> RuleTextError:
        return RuleTextError(self.cause, self.column, self.length, line)


class RuleParser:
    def __init__(self, system: System) -> None:
        encoding = system.encoding
        self.inputs = Vocabulary(system.inputs, "input", encoding.inputs if encoding else ())
        self.outputs = Vocabulary(system.outputs, "output", encoding.targets if encoding else ())

    def rule(self, line: str) -> Rule | None:
        """None for a blank line or a comment."""
        disabled = DISABLED.match(line)
        if _INDEXED.fullmatch(line, disabled.end() if disabled else 0):
            return self._indexed(line)
        numbering = _NUMBERING.match(line)
        start = numbering.end() if numbering else 0
        disabled = DISABLED.match(line, start)
        reader = Reader(line, disabled.end() if disabled else start)
        if reader.at({END}):
            return None
        reader.take({"if"})
        conditions, connective = reader.conditions(self.inputs)
        conclusions = reader.conclusions(self.outputs)
        return Rule(conditions, conclusions, reader.weight(), connective, enabled=not disabled)

    def _indexed(self, line: str) -> Rule:
        try:
            rule = parse_indexed(line, len(self.inputs.variables), len(self.outputs.variables))
            for side, clauses in ((self.inputs, rule.conditions), (self.outputs, rule.conclusions)):
                for index, clause in enumerate(clauses):
                    if clause and (fault := _clause_fault(side, index, clause)):
                        raise FuzzyLabError(fault)
        except FuzzyLabError as error:
            raise RuleTextError(str(error), 1, len(line)) from None
        return rule


class Reader:
    """A cursor over the tokens of one line, or of one table cell."""

    def __init__(self, line: str, start: int = 0) -> None:
        self._line, self._at = line, 0
        self._tokens = [
            token
            for token in tokens_of(" " * start + line[start:])
            if token.kind != TokenKind.COMMENT
        ]
        end = self._tokens[-1].end if self._tokens else start
        self._tokens.append(Token(TokenKind.SIGN, "", END, end))
        self._keys = [token.key for token in self._tokens]

    def at(self, keys: Container[str], ahead: int = 0) -> bool:
        position = self._at + ahead
        return position < len(self._keys) and self._keys[position] in keys

    def take(self, keys: Container[str]) -> str:
        key = self._keys[self._at]
        if key not in keys:
            return ""
        self._at += 1
        return key

    def expect_end(self) -> None:
        if not self.at({END}):
            raise self._expected("nothing more")

    def conditions(self, inputs: Vocabulary) -> tuple[Clauses, Connective]:
        clauses: dict[int, Clause | None] = {}
        connective, depth = None, 0
        constants: dict[str, int] = {}
        while True:
            depth += self._count("(")
            if self.at({"always", "never"}) and self.at(_AFTER_CLAUSE, 1):
                constants[self._keys[self._at]] = self._at
                self._at += 1
            else:
                self._clause(inputs, clauses)
            says_any = self._keys[self._at - 1] == "any"
            depth -= self._count(")", depth)
            self.take({","})
            if not self.at(AND | OR):
                break
            joiner = Connective.AND if self.at(AND) else Connective.OR
            if connective not in (None, joiner):
                raise self._error("A rule cannot mix 'and' with 'or'. Write two rules instead.")
            connective = joiner
            self._at += 1
        if depth:
            raise self._expected("')'")
        if not self.take(THEN):
            raise self._expected("'and', 'or' or 'then'", ("and", "or", "then"))
        if says_any and connective is None:
            # Among other conditions, `any` leaves its input out. Alone, it spans all the terms.
            for index in [k for k, clause in clauses.items() if clause is None]:
                if order := term_order(inputs.variables[index]):
                    clauses[index] = Clause(order[0]).between(order[0], order[-1])
        connective = connective or (Connective.OR if "never" in constants else Connective.AND)
        if (clash := "never" if connective is Connective.AND else "always") in constants:
            raise self._error(f"'{clash}' cannot be joined with '{connective}'.", constants[clash])
        return tuple(map(clauses.get, range(len(inputs.variables)))), connective

    def conclusions(self, outputs: Vocabulary) -> Clauses:
        clauses: dict[int, Clause | None] = {}
        if self.at({"nothing"}) and self.at(_AFTER_CLAUSE, 1):
            self._at += 1
        else:
            depth = 0
            while True:
                depth += self._count("(")
                self._clause(outputs, clauses)
                depth -= self._count(")", depth)
                separated = self.take({","}) + self.take(AND)
                if not (separated or (self.at({"("}) and self._another_clause_follows())):
                    break
            if depth:
                raise self._expected("')'")
        return tuple(map(clauses.get, range(len(outputs.variables))))

    def weight(self) -> float:
        weight = 1.0
        if self.take({"("}):
            first = self._at
            while not self.at({")", END}):
                self._at += 1
            try:
                weight = parse_weight(self._text(first, self._at))
            except FuzzyLabError as error:
                raise self._error(str(error), first, self._at) from None
            if not self.take({")"}):
                raise self._expected("')'")
        self.take({";", "."})
        if not self.at({END}):
            raise self._expected("a weight such as (0.5), or the end of the rule")
        return weight

    def term(self, side: Vocabulary, index: int, negated: bool = False) -> Clause | None:
        """A term or span with its NOT and hedges. A term called "very low" wins over very + low."""
        first, power = self._at, 1.0
        while (clause := self._term_or_span(side, index)) is None:
            if self._at == first and not negated and self.take(LEFT_OUT):
                return None
            if self.at({"not"}) and power != 1:
                raise self._error("'not' comes before a hedge, as in 'not very'.")
            if not (modifier := self.take(MODIFIERS)):
                error = self._unknown_term(side, index)
                if side.variables[index].terms:
                    error.rare_options = ("not", *HEDGES, *_SPAN_OPENINGS * (side.noun == "input"))
                raise error
            negated ^= modifier == "not"
            power *= HEDGES.get(modifier, 1.0)
        if self.take({"^"}):
            try:
                power *= float(self._tokens[self._at].text)
            except ValueError:
                raise self._expected("a power such as 1.5") from None
            self._at += 1
        clause = Clause(clause.term, negated, power, clause.last)
        if fault := _clause_fault(side, index, clause):
            raise self._error(fault, first, self._at)
        return clause

    def labels(self, inputs: Vocabulary, category: Category) -> dict[int, Clause | None]:
        """A category's cell: labels with or without NOT, or whole clauses on its indicators."""
        clauses: dict[int, Clause | None] = {}
        while True:
            first = self._at
            if self._tokens[first].kind == TokenKind.QUOTED and self.at(IS | IS_NOT, 1):
                self._clause(inputs, clauses)
                if not set(clauses).issubset(category.variables):
                    raise self._error(f"This is not about '{category.name}'.", first, self._at)
            else:
                self._label(inputs, category, False, clauses)
            if not self.take({",", "and"}):
                return clauses

    def _term_or_span(self, side: Vocabulary, index: int) -> Clause | None:
        """A name wins, so a term may be called "low to medium"."""
        start, variable = self._at, side.variables[index]
        one = other = self._name(side.terms[index], _AFTER_FIRST_TERM)
        if one is not None:
            if not self.take({"to"}):
                return Clause(one)
            other = self._end_term(side, index)
        elif self.at({"at"}) and variable.choices:
            self._at += 1
            if not (bound := self.take({"least", "most"})):
                raise self._expected("'least' or 'most'", ("least", "most"))
            one = self._end_term(side, index)
            other = (term_order(variable) or [one])[-1 if bound == "least" else 0]
        elif self.at({"any"}) and self.at({"term"}, 1) and variable.choices:
            self._at += 2
            order = term_order(variable) or [0]
            one, other = order[0], order[-1]
        else:
            return None
        if side.noun != "input":
            raise self._error(span_on_output(variable), start, self._at)
        return Clause(one).between(one, other)

    def _end_term(self, side: Vocabulary, index: int) -> int:
        position = self._name(side.terms[index], _AFTER_TERM)
        if position is None:
            raise self._unknown_term(side, index)
        return position

    def _unknown_term(self, side: Vocabulary, index: int) -> RuleTextError:
        what = f"a term of '{side.names.names[index]}'"
        return self._unknown(side.terms[index], what, "the end of the clause")

    def _clause(self, side: Vocabulary, clauses: dict[int, Clause | None]) -> None:
        first = self._at
        position = self._name(side.names, _AFTER_VARIABLE)
        if position is None:
            raise self._unknown(side.offered, f"an {side.noun}", "'is'")
        subject = side.meanings[position]
        if isinstance(subject, int) and subject in clauses:
            name = side.names.names[subject]
            raise self._error(f"'{name}' is in this rule twice.", first, self._at)
        relation = self.take(IS | IS_NOT)
        if not relation:
            raise self._expected("'is'", ("is", "is not"))
        if isinstance(subject, int):
            clauses[subject] = self.term(side, subject, relation in IS_NOT)
        else:
            self._label(side, subject, relation in IS_NOT, clauses)

    def _label(
        self, side: Vocabulary, category: Category, negated: bool, clauses: dict[int, Clause | None]
    ) -> None:
        first = self._at
        while (position := self._name(category.labels, _AFTER_CLAUSE)) is None:
            if self._at == first and not negated and self.take(LEFT_OUT):
                return
            if not self.take({"not"}):
                what = f"a label of '{category.name}'"
                error = self._unknown(category.labels, what, "the end of the clause")
                error.rare_options = ("not",)
                raise error
            negated = not negated
        index = category.variables[position]
        name = side.variables[index].name
        if index in clauses:
            raise self._error(f"'{name}' is in this rule twice.", first, self._at)
        clauses[index] = side.label_clause(index, negated)
        if clauses[index] is None:
            raise self._error(f"'{name}' has no term called yes.", first, self._at)

    def _name(self, names: Names, followers: Container[str]) -> int | None:
        first, token = self._at, self._tokens[self._at]
        if token.kind == TokenKind.QUOTED:
            text, length = unquote_name(token.text), 1
            found = names.by_name.get(text) or names.by_keys.get(keys_of(text))
        else:
            for length in range(min(names.longest, len(self._keys) - first - 1), 0, -1):
                found = names.by_keys.get(tuple(self._keys[first : first + length]))
                if found and self.at(followers, length):
                    break
            else:
                return None
            text = self._text(first, first + length)
        if not found:
            return None
        self._at += length
        if self.take({"["}):
            return self._position_among(found, text)
        if len(found) > 1:
            found = [position for position in found if names.names[position] == text] or found
        if len(found) > 1:
            choices = " or ".join(map(names.spelling, found[:_NAMES_LISTED]))
            raise self._error(f"'{text}' could mean {choices}. Say which.", first, self._at)
        return found[0]

    def _position_among(self, found: Sequence[int], name: str) -> int:
        digits = self._tokens[self._at].text
        if not re.fullmatch("[0-9]{1,9}", digits) or int(digits) - 1 not in found:
            raise self._expected(f"the position of '{name}', such as {found[0] + 1}")
        self._at += 1
        if not self.take({"]"}):
            raise self._expected("']'")
        return int(digits) - 1

    def _another_clause_follows(self) -> bool:
        return any(key in IS or key in IS_NOT for key in self._keys[self._at :])

    def _count(self, bracket: str, most: int = -1) -> int:
        count = 0
        while count != most and self.take({bracket}):
            count += 1
        return count

    def _text(self, first: int, stop: int) -> str:
        return self._line[self._tokens[first].start : self._tokens[stop - 1].end]

    def _error(self, cause: str, first: int | None = None, stop: int = 0) -> RuleTextError:
        first = self._at if first is None else first
        length = len(self._text(first, max(stop, first + 1)))
        return RuleTextError(cause, self._tokens[first].start + 1, length)

    def _expected(self, what: str, options: Sequence[str] = ()) -> RuleTextError:
        text = self._tokens[self._at].text
        if text == '"':
            return self._error("This quotation mark is never closed.")
        found = f"found '{text[:40]}'" if text else "the line ends"
        error = self._error(f"Expected {what}, but {found}.")
        error.options = options
        return error

    def _unknown(self, names: Names, what: str, sequel: str) -> RuleTextError:
        stop = self._at
        while self._keys[stop] not in _AFTER_NAME and self._keys[stop] != '"':
            stop += 1
        if stop == self._at:
            return self._expected(what, names.spellings)
        text = self._text(self._at, stop)
        if near := names.by_keys.get((self._keys[self._at],)):
            self._at += 1
            return self._expected(f"{sequel} after '{names.names[near[0]]}'")
        return self._error(f"'{text[:40]}' is not {what}. {_advice(text, names)}", self._at, stop)


def _advice(text: str, names: Names) -> str:
    if not names.names:
        return "There are none yet."
    known = {name.casefold(): k for k, name in enumerate(names.names[:_NAMES_COMPARED])}
    if close := get_close_matches(text[:100].casefold(), known, 1):
        return f"Did you mean {names.spelling(known[close[0]])}?"
    listed = ", ".join(map(names.spelling, range(min(len(names.names), _NAMES_LISTED))))
    return f"Choose from {listed}{'…' if len(names.names) > _NAMES_LISTED else '.'}"


def _clause_fault(side: Vocabulary, index: int, clause: Clause) -> str:
    variable = side.variables[index]
    if (end := clause.last or clause.term) >= len(variable.choices):
        return f"'{variable.name}' has no term {end + 1}; it has {len(variable.choices)}."
    if clause.last is not None and side.noun != "input":
        return span_on_output(variable)
    if not 0 < clause.power < HEDGE_LIMIT:
        return f"A hedge must be a power between 0 and {HEDGE_LIMIT:g}."
    if variable.consequents and (clause.negated or clause.power != 1):
        return f"NOT and hedges have no meaning on the Sugeno output '{variable.name}'."
    return ""
