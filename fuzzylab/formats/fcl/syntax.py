"""FCL text as blocks of statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from fuzzylab.errors import FileError
from fuzzylab.files import FilePath
from fuzzylab.formats.fcl.vocabulary import BLOCK_WORDS, END_WORDS

_COMMENT = re.compile(r"(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)|\(\*.*?(?:\*\)|\Z)", re.DOTALL)
_BLOCK_WORD = re.compile(rf"\b({'|'.join(BLOCK_WORDS + END_WORDS)})\b", re.IGNORECASE)
# fuzzylite ends its rules with the line, not with a semicolon.
_STATEMENT_END = re.compile(
    r";|\n(?=[ \t]*+(?:(?:RULE|TERM)\s++\w"
    r"|(?:AND|OR|ACT|ACCU|METHOD|RANGE|DEFAULT|ENABLED|LOCK)\s*+:))",
    re.IGNORECASE,
)
_NAME = re.compile(
    r"[ \t]*+(?!(?:RULE|TERM|RANGE|AND|OR|ACT|ACCU)\b|ENABLED\s*+:)([^\s;:]*)", re.IGNORECASE
)


class Statement(NamedTuple):
    text: str
    line: int


@dataclass
class Block:
    kind: str
    name: str
    line: int
    statements: list[Statement] = field(default_factory=list)


def blocks_of(text: str, path: FilePath) -> list[Block]:
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    text = _COMMENT.sub(lambda comment: " " + "\n" * comment[0].count("\n"), text)
    before, *pieces = _BLOCK_WORD.split(text)
    if not pieces:
        raise FileError(path, "there is no FUNCTION_BLOCK, so this is not an FCL file", 1)
    blocks: list[Block] = []
    line, is_open = 1 + before.count("\n"), False
    for word, body in zip(map(str.upper, pieces[::2]), pieces[1::2], strict=True):
        if is_open and word != f"END_{'VAR' if blocks[-1].kind[:3] == 'VAR' else blocks[-1].kind}":
            raise FileError(path, f"this {blocks[-1].kind} is not ended", blocks[-1].line)
        is_open = word in BLOCK_WORDS[1:]
        named = None if word.startswith(("VAR", "END")) else _NAME.match(body)
        statements = list(_statements(body[named.end() if named else 0 :], line))
        if word in BLOCK_WORDS:
            blocks.append(Block(word, named[1] if named else "", line, statements))
        if statements and not is_open:
            stray = statements[0]
            raise FileError(path, f"'{stray.text[:40]}' stands outside any block", stray.line)
        line += body.count("\n")
    if is_open:
        raise FileError(path, f"this {blocks[-1].kind} is not ended", blocks[-1].line)
    return blocks


def _statements(body: str, line: int) -> Iterator[Statement]:
    start = 0
    for end in [*(match.end() for match in _STATEMENT_END.finditer(body)), len(body)]:
        piece, start = body[start:end], end
        if text := " ".join(piece.removesuffix(";").split()):
            yield Statement(text, line + piece[: -len(piece.lstrip())].count("\n"))
        line += piece.count("\n")
