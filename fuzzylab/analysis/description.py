"""A model in words, as data and as text to copy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import groupby

from fuzzylab.phrases import counted

KEY_TITLE = "What the terms mean"
_WIDEST_ALIGNED = 88


@dataclass(frozen=True)
class Sentence:
    """What one rule says of one `target`. The sentence that states the baseline has no `rule`.

    `rule` is a position in the system's rules, and `group` names the input that it is listed
    under. `effect` is the number that it states: an amount, a factor or a value. `support` is how
    many rows it holds for, if there is data.
    """

    text: str
    target: str
    rule: int | None = None
    group: str = ""
    effect: float | None = None
    support: int | None = None

    @property
    def support_text(self) -> str:
        if self.support is None:
            return ""
        return f"based on {counted(self.support, 'row')}" if self.support else "no rows like this"

    def __str__(self) -> str:
        return f"{self.text} ({self.support_text})" if self.support_text else self.text


@dataclass(frozen=True)
class Description:
    """A model in words. Print it for plain text; `html` is the same as rich text.

    `sentences` state the rules, `key` says what each variable's terms mean, and `notes` say how to
    read them. For a summary of an unreadable model, `preface` says so, and `faithfulness` has for
    each target the share that the summary reproduces on rows that it did not see.
    """

    sentences: tuple[Sentence, ...]
    key: dict[str, tuple[str, ...]]
    notes: tuple[str, ...] = ()
    preface: str = ""
    faithfulness: dict[str, float] | None = None

    @property
    def is_summary(self) -> bool:
        return self.faithfulness is not None

    @property
    def groups(self) -> list[list[Sentence]]:
        return [list(own) for _, own in groupby(self.sentences, lambda s: (s.target, s.group))]

    @property
    def html(self) -> str:
        parts = [f"<p><b>{escape(self.preface)}</b></p>"] * bool(self.preface)
        rows = (
            _table_row(escape(each.text), _aside(each.support_text), is_first=not place)
            for group in self.groups
            for place, each in enumerate(group)
        )
        parts.append(f"<table>{''.join(rows)}</table>")
        parts += [f"<p><i>{escape(' '.join(self.notes))}</i></p>"] * bool(self.notes)
        if self.key:
            rows = (
                _table_row(f"<b>{escape(name)}</b>", f">{'<br>'.join(map(escape, meanings))}", True)
                for name, meanings in self.key.items()
            )
            parts.append(f"<h3>{KEY_TITLE}</h3><table>{''.join(rows)}</table>")
        return "\n".join(parts)

    def _repr_html_(self) -> str:
        return self.html

    def __str__(self) -> str:
        return "\n\n".join(filter(None, self._paragraphs()))

    def _paragraphs(self) -> Iterator[str]:
        yield self.preface
        lengths = (len(each.text) for each in self.sentences if each.support_text)
        width = max((length for length in lengths if length <= _WIDEST_ALIGNED), default=0)
        for group in self.groups:
            yield "\n".join(
                f"{each.text:{width}}  ({each.support_text})" if each.support_text else each.text
                for each in group
            )
        yield " ".join(self.notes)
        if self.key:
            lines = (
                f"{name}: " + f";\n{' ' * (len(name) + 2)}".join(meanings)
                for name, meanings in self.key.items()
            )
            yield "\n".join([KEY_TITLE, *lines])


def _aside(text: str) -> str:
    return f' nowrap align="right"><i>{f"({text})" if text else ""}</i>'


def _table_row(left: str, right: str, is_first: bool) -> str:
    """`right` closes its cell's opening tag, so it can add attributes."""
    cell = f'<td valign="top" style="padding: {10 if is_first else 2}px 16px 0 0"'
    return f"<tr>{cell}>{left}</td>{cell}{right}</td></tr>"
