"""Where the table lies among a file's first rows: titles, names, units, then data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import compress
from typing import Any

import numpy as np

from fuzzylab.data.cells import any_number, cell_text, is_censored, is_missing, parse_number
from fuzzylab.data.dates import looks_like_date
from fuzzylab.data.table import check_size
from fuzzylab.errors import FuzzyLabError

Row = Sequence[Any]

HEAD_ROWS = 400
HEAD_CELLS = 12_000
COMMENT = re.compile(r"(#+(?!N/?A|\w+[/0]*[!?])|%+(?=\s|$)|//|@(?=[a-zA-Z]))\s*")
UNIT = re.compile(
    r"[(\[].*[)\]]|[-–%‰]|[°º].?|[Dd]eg\w*.?.?|[kcdmnµμuMGh]?(m|g|l|L|s|Pa|N|J|W|Wh|V|A|Hz|S|mol|M|bar)"
    r"[23²³]?|min|h|hrs?|d|days?|years?|sec|K|C|F|pp[mbt]|rpm|psi|dB|ft|in|lbs?|NTU|wt\.? ?%|units?"
    r"|(?i:celsius|kelvin|percent|(kilo|milli)?(grams?|met(er|re)s?|lit(er|re)s?)|\w+ per \w+"
    r"|hours|minutes|seconds|volts|cfu)"
    r"|[^\s/]{1,6} ?/ ?(100 ?)?[^\s/]{1,4}(/\S{1,3})?|\S{1,4}[ .·]\S{1,3}(-\d|⁻.)"
)
# A rule under the names, or the field widths that stand there in hydrological RDB files.
_UNDERLINE = re.compile(r"[-=_:+]*|\d+[sdn]")
_REPLICATES = re.compile(r"(12(3(4(56?)?)?)?)+")


class Cell(IntEnum):
    BLANK = 0
    MISSING = 1
    NUMBER = 2
    DATE = 3
    WORD = 4


@dataclass(frozen=True)
class Layout:
    """Rows count from 0. A column with no name has "". The data begins at row `start`.

    If it `is_declared`, the file itself states the types and holds nothing but data.
    """

    names: tuple[str, ...]
    units: tuple[str, ...]
    numeric: tuple[bool, ...]
    header: int | None
    start: int
    notes: tuple[str, ...] = ()
    is_declared: bool = False


def kind_of(text: str) -> Cell:
    if is_missing(text):
        return Cell.MISSING if text.strip(" ,;") else Cell.BLANK
    if any_number(text) is not None or is_censored(text):
        return Cell.NUMBER
    return Cell.DATE if looks_like_date(text) else Cell.WORD


def head_texts(rows: Sequence[Row]) -> list[list[str]]:
    """Enough of the first rows to judge the layout by."""
    head, filled = [], 0
    for row in rows[:HEAD_ROWS]:
        check_size(0, len(row))
        head.append(list(map(cell_text, row)))
        filled += sum(map(bool, head[-1]))
        if filled > HEAD_CELLS and len(head) > 20:
            break
    return head


def find_layout(head: list[list[str]], header: int | None = None, top: int = 0) -> Layout:
    """`header` is the user's choice, as in `ReadOptions`. The file has `top` rows above `head`."""
    if header and not top < header <= top + len(head):
        raise FuzzyLabError(
            f"the names cannot be in row {header}; try a row from {top + 1} to {top + len(head)}"
        )
    survey = _Survey(head)
    chosen = header - top - 1 if header else None
    row = survey.lower_names(survey.header()) if header is None else chosen
    blank = [""] * survey.width
    if row is None:
        names, units, start = blank, blank, survey.first_data_row()
    else:
        names, (units, start) = survey.names(row), survey.below(row)
    used = words_of(" ".join([*names, *units]))
    others = (" ".join(head[k]) for k in range(start) if k != row)
    skipped = [text for text in others if words_of(text) - used]
    notes = [f"Left out above the data: {quoted_rows(skipped)}."] if skipped else []
    numeric = tuple(survey.numeric.tolist())
    return Layout(tuple(names), tuple(units), numeric, row, start, tuple(notes))


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text))


def quoted_rows(texts: Sequence[str]) -> str:
    shown = ", ".join(f"“{' '.join(text.split())[:50]}”" for text in texts[:3])
    return shown + (f" and {len(texts) - 3:,} more" if len(texts) > 3 else "")


def decimal_mark(texts: Sequence[str]) -> str | None:
    """The mark shown by the numbers that read one way only."""
    votes = Counter[str]()
    for text in texts:
        if "," in text or "." in text:
            marks = [mark for mark in ".," if parse_number(text, mark) is not None]
            votes.update(marks if len(marks) == 1 else ())
    return votes.most_common(1)[0][0] if votes else None


def _is_comment(row: list[str], usual_length: float) -> bool:
    """A row of names may begin with one such as "% moisture"."""
    named = len(row) == usual_length > 1 and row[0].startswith("% ") and bool(row[1])
    return bool(row and COMMENT.match(row[0])) and not named


class _Survey:
    """The kind of each cell in the first rows, and what a row of data looks like."""

    def __init__(self, head: list[list[str]]) -> None:
        self.head = head
        widest = max(map(len, head), default=0)
        self.kinds = np.zeros((len(head), widest), np.int8)
        for index, row in enumerate(head):
            self.kinds[index, : len(row)] = list(map(kind_of, row))
        if not self.kinds.any():
            raise FuzzyLabError("there is no data in it")
        filled = self.kinds > Cell.BLANK
        usual_length = np.median([len(row) for row in head if row])
        self.comment = np.array([_is_comment(row, usual_length) for row in head])
        if not filled[~self.comment].any():
            self.comment[:] = False
        numbers = (self.kinds == Cell.NUMBER) & ~self.comment[:, None]
        words = self.kinds >= Cell.DATE
        self.filled = filled.sum(axis=1)
        counts = numbers.sum(axis=1) if numbers.any() else self.filled * ~self.comment
        typical = counts >= np.bincount(counts, weights=counts**2).argmax() * 0.6
        lengths = [len(row) for row, is_typical in zip(head, typical, strict=True) if is_typical]
        self.width = Counter(lengths).most_common(1)[0][0]
        self.numeric = numbers[typical].sum(axis=0) > words[typical].sum(axis=0)
        self.usual_fill = float(np.median(self.filled[typical]))
        self.numbers, self.words = (
            cells[:, self.numeric].sum(axis=1) for cells in (numbers, words)
        )
        full = (self.filled >= 0.7 * self.usual_fill) & ~self.comment
        self.solid = full & (self.numbers > 3 * self.words) if numbers.any() else full
        # Prose that happens to hold numbers is longer and wordier than a row of data.
        prose = filled[:, self.width :].any(axis=1)
        prose &= words.sum(axis=1) > np.median(words[typical].sum(axis=1))
        self.solid = self.solid & ~prose
        self.first_solid = int((self.solid if self.solid.any() else typical).argmax())

    def header(self) -> int | None:
        first = self.first_solid
        if not self.numeric.any():
            return None if (self.kinds[first] == Cell.DATE).any() else first
        wordy = (self.kinds == Cell.WORD)[:, self.numeric].sum(axis=1)
        dated = (self.kinds == Cell.DATE)[:, self.numeric].sum(axis=1)
        wordy += dated * (dated > 1)
        wide = self.filled > self.usual_fill / 2
        naming = (wordy > 0) & wide & ~self.comment
        naming[[row for row in np.flatnonzero(naming).tolist() if self._underlines(row)]] = False
        # A name can be a number, but a row of data with a stray word is likelier.
        pure = naming & (self.numbers == 0)
        mixed = naming & ~(self.kinds == Cell.DATE).any(axis=1) & (wordy >= self.numbers)
        candidates = np.flatnonzero((pure if pure[:first].any() else mixed)[:first]).tolist()
        # Settings such as "samples, 12" above the names can pass for data.
        complete = naming & (wordy == self.numeric.sum()) & (self.filled >= self.usual_fill)
        later = first + int(complete[first:].argmax())
        above, below = self.solid[:later].sum(), self.solid[later:].sum()
        if complete[later] and 2 * above < below and not complete[:first].any():
            candidates = [later] if not candidates or above < 4 else candidates
        for row in range(max(first - 1, 0), first + 1):
            if self._numbers_replicates(row):
                return row
        if candidates:
            return self._best_of(candidates)
        for row in range(max(first - 1, 0), first + 1):
            if (self._counts_up(row) or self._stands_apart(row)) and not self.comment[row]:
                return row
        commented = np.flatnonzero(self.comment[:first] & (self.filled[:first] > 0)).tolist()
        return next((row for row in commented[-1:] if self._only_names(row)), None)

    def lower_names(self, row: int | None) -> int | None:
        """Under titles that each span several columns, the next row has the columns' own names."""
        if row is None or row + 1 == len(self.head) or self.numbers[row + 1]:
            return row
        worded = self.numeric & (self.kinds[row + 1] == Cell.WORD)
        spanned = worded & (self.kinds[row] == Cell.BLANK)
        units = sum(bool(UNIT.fullmatch(text)) for text in compress(self.head[row + 1], worded))
        return row + 1 if spanned[1:].any() and 2 * units < worded.sum() > 1 else row

    def first_data_row(self) -> int:
        """Rows with gaps can come before the first full one."""
        start = self.first_solid
        while start and not self.comment[start - 1] and self._could_be_data(start - 1):
            start -= 1
        return start

    def names(self, row: int) -> list[str]:
        names = self._uncommented(row)
        while len(names) > self.width and is_missing(names[-1]):
            names.pop()
        if len(names) == self.width + 1 and names[0].endswith(":"):
            names.pop(0)
        body = self.kinds[self.solid]
        if len(names) == self.width - 1 and body[:, self.width - 1].all() and self._row_names():
            names.insert(0, "")
        names = [" ".join(name.split()).strip(",;") for name in names]
        if all(re.fullmatch("'.*'|", name) for name in names):
            names = [name[1:-1] for name in names]
        names += [""] * (self.width - len(names))
        above = self.head[row - 1] if row and self.filled[row - 1] > 1 else []
        repeated, group = Counter(names), ""
        for index, title in enumerate(above[: len(names)]):
            group = " ".join(title.split()) or group
            if not names[index] and title and body[:, index].any():
                names[index] = group
            elif names[index] and (repeated[names[index]] > 1 or self._numbers_replicates(row)):
                names[index] = f"{group} {names[index]}".strip()
        return names

    def below(self, header: int) -> tuple[list[str], int]:
        """The units under the names, and the first row of data."""
        units, start = [""] * self.width, header + 1
        for row in range(header + 1, min(header + 6, len(self.head))):
            if not self.filled[row] or self.comment[row]:
                continue
            wordy = self.words[row] > self.numbers[row] + (not self._holds_units(row))
            if (not wordy or self.solid[row]) and not self._underlines(row):
                break
            if not any(units) and not self._underlines(row):
                cells = self.head[row]
                units = [re.sub(r"^[(\[](.*)[)\]]$", r"\1", cell).strip("-–=_ ") for cell in cells]
            start = row + 1
        return units, start

    def _best_of(self, candidates: list[int]) -> int:
        """The last row of names, passing over units and other remarks under it."""
        best = candidates[-1]
        for row in candidates[-2::-1]:
            fuller = self.filled[row] - self.filled[best]
            if best - row > 2 or not self.filled[row : best + 1].all():
                break
            # With one column of numbers, a row of data with a stray word looks like names too.
            lesser = self._holds_units(best) or self.numeric.sum() == 1 < self.width
            gappy = self.filled[best] < self.usual_fill and len(self.head[row]) <= self.width
            if (fuller >= 0 and lesser) or (fuller > 0 and gappy):
                best = row
        return best

    def _holds_units(self, row: int) -> bool:
        texts = [text for text in compress(self.head[row], self.numeric) if text]
        units = sum(bool(UNIT.fullmatch(text)) for text in texts)
        return 2 * units >= len(texts) or 2 * len(set(texts)) <= len(texts)

    def _underlines(self, row: int) -> bool:
        numbered = self.head[row] == [f"({k + 1})" for k in range(len(self.head[row]))]
        return numbered or all(map(_UNDERLINE.fullmatch, self.head[row]))

    def _could_be_data(self, row: int) -> bool:
        valued = self.numbers[row] > self.words[row]
        return valued or not (self.kinds[row] == Cell.WORD).any()

    def _counts_up(self, row: int) -> bool:
        """Names that are numbers, such as years or wavelengths, rise in even steps."""
        steps = []
        for index in (row, *(row + 1 + np.flatnonzero(self.solid[row + 1 :])[:5])):
            values = [parse_number(text) for text in self.head[index][1:]]
            gaps = np.diff([value for value in values if value is not None])
            steps.append(len(gaps) > 2 and gaps[0] >= 1 and np.ptp(gaps) == 0)
        return (
            steps[:1] == [True]
            and sum(steps) == 1 < len(steps)
            and self.kinds[row, 0] != Cell.NUMBER
        )

    def _stands_apart(self, row: int) -> bool:
        """A word, then rising numbers such as doses or wavelengths, unlike the rows below."""
        names = np.array([any_number(text) for text in self.head[row][1:]], float)
        if self.kinds[row, 0] != Cell.WORD or len(names) < 2 or not (np.diff(names) > 0).all():
            return False
        if self.numeric[0]:
            return True
        below = [self.head[k] for k in np.flatnonzero(self.solid)[:30] if k > row]
        for index, name in enumerate(names, 1):
            values = np.array([any_number("".join(r[index : index + 1])) for r in below], float)
            if name % 1 or not (values % 1 > 0).any() or name / 3 <= np.nanmax(values):
                return False
        return len(below) > 2

    def _numbers_replicates(self, row: int) -> bool:
        """1, 2, 3 under a title that spans them, and nothing under the name of the first column."""
        if not row or self.kinds[row, 0] or self.kinds[row - 1, 0] != Cell.WORD:
            return False
        counts = "".join(self.head[row])
        return 1 < self.filled[row - 1] < self.usual_fill and bool(_REPLICATES.fullmatch(counts))

    def _row_names(self) -> bool:
        """R writes no name for its first column, which numbers or names the rows."""
        firsts = [self.head[row][0] for row in np.flatnonzero(self.solid)]
        return len(set(firsts)) == len(firsts) and (
            not self.numeric[0] or "".join(firsts).isdigit()
        )

    def _uncommented(self, row: int) -> list[str]:
        cells = list(self.head[row])
        mark = COMMENT.match(cells[0]) if self.comment[row] else None
        if mark and not cells[0].startswith("# of"):
            rest = cells[0][mark.end() :]
            cells[:1] = [rest] if rest else cells[: len(cells) == self.width]
        return cells

    def _only_names(self, row: int) -> bool:
        cells = self._uncommented(row)
        return len(cells) == self.width and Cell.NUMBER not in map(kind_of, cells)
