"""Blocks of rows become typed columns, and what is not data is left out with a note."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from unicodedata import normalize

import numpy as np

from fuzzylab.data import dates
from fuzzylab.data.cells import (
    CODE_LABELS,
    Values,
    any_number,
    cell_text,
    holds_numbers,
    is_censored,
    mostly_measured,
    number_text,
    parse_number,
    read_labels,
    read_numbers,
    spread_sample,
)
from fuzzylab.data.readers.block_labels import fill_block_labels
from fuzzylab.data.readers.layout import COMMENT, UNIT, Layout, Row, decimal_mark, quoted_rows
from fuzzylab.data.readers.options import ReadOptions
from fuzzylab.data.readers.statistics import STATISTIC, closing_statistics, group_statistics
from fuzzylab.data.readers.transcript import Transcript
from fuzzylab.data.table import Table, UnparsedCell, check_size, placeholder_name
from fuzzylab.errors import FuzzyLabError
from fuzzylab.names import unused_name
from fuzzylab.phrases import counted, listed

_WITH_UNIT = re.compile(r"(.*\d)( \S+|[^\d\s]{2,}|[gmLhsd])")
# As in a paper's table: a mean with its deviation, or with letters that mark significance.
_WITH_SPREAD = re.compile(
    r"(.*\d) ?(?:±|\+/-) ?[\d.,]+ ?[a-h*]{0,4}|(-?\d+[.,]\d+) ?(?:[a-h]{1,4}|\([\d.,]+\))"
)
_FOOTER_ROWS = 30
# Means between groups of rows are typed by hand, so only in short tables.
_MOST_SEARCHED = 5_000
# Past this many, dates keep their own spelling until a split needs their order.
_MOST_RESPELLED = 20_000


class Assembly:
    """Columns that began with numbers are converted block by block, so their text is not kept."""

    def __init__(
        self,
        layout: Layout,
        head: list[list[str]],
        options: ReadOptions,
        rows: int,
    ) -> None:
        self.layout, self.options, self.width = layout, options, len(layout.names)
        self.numeric = [*layout.numeric, *[False] * self.width][: self.width]
        self.notes = list(layout.notes)
        self._delimiter = options.delimiter
        self.transcript = Transcript(rows, self.width) if options.every_row else None
        sample = [[row[k] for row in head if k < len(row)] for k in range(self.width)]
        marks = [decimal_mark(texts) for texts in sample]
        self.decimal = options.decimal or self._usual_mark(marks, sample)
        self.decimals = [options.decimal or mark or self.decimal for mark in marks]
        self._parts: list[list[Values]] = [[] for _ in range(self.width)]
        self._odd: list[dict[int, str]] = [{} for _ in range(self.width)]
        self._rows = 0
        self._misshapen: list[int] = []
        self._skipped: list[str] = []
        self._blank: list[int] = []
        self._percentages: set[int] = set()

    def add_columns(self, columns: Sequence[Values], cells: Sequence[Row] | None) -> None:
        """A block whose numbers are already read, with each column's cells if they are at hand."""
        for index, column in enumerate(columns):
            values = column if self.numeric[index] else read_labels(column.tolist())
            self._parts[index].append(values)
            if self.transcript:
                own = None if self.numeric[index] else column.tolist()
                self.transcript.add(index, values, cells[index] if cells else own)
        self._rows += len(columns[0])
        check_size(self._rows, self.width)

    def add_rows(self, rows: Sequence[Row]) -> None:
        check_size(self._rows + sum(map(bool, rows)), self.width)
        given = list(filter(self._is_data, rows))
        rows = [row if len(row) == self.width else self._fit_width(row) for row in given]
        if not rows:
            return
        self._misshapen += (self._rows + index for index, row in enumerate(rows) if not row)
        columns = []
        typed = list(zip(*(row or [""] * self.width for row in rows), strict=True))
        for index, cells in enumerate(typed):
            if _are_percentages(cells):
                self._percentages.add(index)
            if self.numeric[index]:
                values, odd = read_numbers(cells, self.decimals[index])
                self._odd[index].update((self._rows + row, text) for row, text in odd)
            columns.append(values if self.numeric[index] else np.fromiter(cells, object))
        if self.transcript:
            self._blank += (self._rows + k for k, row in enumerate(given) if _is_blank(row))
            if set(map(len, given)) != {self.width}:
                typed = list(zip(*map(self._squeeze, given), strict=True))
        self.add_columns(columns, typed)

    def tables(self) -> tuple[Table, Table | None]:
        """The table, and its cells as typed if every row was asked for."""
        if not self._rows:
            raise FuzzyLabError("there are no rows of data in it")
        self._columns = [np.concatenate(parts) for parts in self._parts]
        self._parts = []
        is_whole = self.options.every_row or self.layout.is_declared
        kept = ~(self._margins() if is_whole else self._remarks())
        position = np.cumsum(kept) - 1
        if self._skipped:
            self.notes.append(f"Left out, as they are not data: {quoted_rows(self._skipped)}.")
        if self._misshapen:
            self.notes.append(
                f"Rows that do not have {self.width} cells count as missing, since their values "
                f"may have shifted: {listed((position[self._misshapen] + 1).tolist())}."
            )
        columns: dict[str, Values] = {}
        typed: dict[str, Values] = {}
        units, unparsed = {}, list[UnparsedCell]()
        for index, name in enumerate(self.layout.names):
            odd = {int(position[row]): text for row, text in self._odd[index].items() if kept[row]}
            values, odd, unit = self._settle(index, self._columns[index][kept], odd)
            if values.dtype.kind == "f" and dates.are_serial_days(name, values):
                values = dates.from_serial_days(values)
                self.notes.append(f"The numbers in '{name}' were read as a spreadsheet's dates.")
            if name or self._worth_keeping(values, odd):
                name = unused_name(name or placeholder_name(len(columns)), columns)
                columns[name] = values if values.dtype.kind == "f" else self._tidy(name, values)
                unparsed += (UnparsedCell(name, row, text) for row, text in odd.items())
                if self.transcript:
                    typed[name] = self.transcript.column(index, kept, columns[name])
                if index in self._percentages and values.dtype.kind == "f" and "%" not in name:
                    unit = "%"
                if unit := "".join(self.layout.units[index : index + 1]) or unit:
                    units[name] = unit
        if not columns or not kept.any():
            raise FuzzyLabError("there are no rows of data in it")
        if not is_whole and (filled := fill_block_labels(columns)):
            columns |= filled
            self.notes.append(
                f"In {listed(map(repr, filled))}, a value that is written once was taken for the "
                "empty cells under it too."
            )
        return Table(columns, units, unparsed, self.notes), Table(typed, units) if typed else None

    def _usual_mark(self, marks: list[str | None], sample: list[list[str]]) -> str:
        if shown := Counter(filter(None, marks)):
            return shown.most_common(1)[0][0]
        texts = (text for column in compress(sample, self.numeric) for text in column)
        torn = next((text for text in texts if "," in text and parse_number(text)), None)
        if torn is None:
            return self._mark_among_points(list(compress(sample, self.numeric)))
        if self._delimiter not in (",", ";"):
            raise _two_readings(torn)
        mark = "," if self._delimiter == ";" else "."
        self.notes.append(f"'{torn}' was read as {parse_number(torn, mark):g}.")
        return mark

    def _mark_among_points(self, columns: list[list[str]]) -> str:
        """Where every point is followed by three digits, it may separate thousands."""
        for texts in columns if self._delimiter != "," or self.width == 1 else ():
            if torn := [text for text in texts if "." in text and parse_number(text, ",")]:
                hundreds = any(re.fullmatch(r"-?\d{3}", text) for text in texts)
                # Whoever pads 1.2 to 1.200 pads 900 too.
                padded = next((text for text in torn if text.endswith("0")), None)
                if hundreds and padded:
                    self.notes.append(f"'{padded}' was read as {parse_number(padded, ','):g}.")
                    return ","
                if hundreds or self._delimiter == ";":
                    raise _two_readings(torn[0])
        return "."

    def _is_data(self, row: Row) -> bool:
        first = row[0] if row else ""
        if not isinstance(first, str) or (first.strip(" \t,;") and not COMMENT.match(first)):
            return True
        texts = [text for text in map(cell_text, row) if text.strip(",;")]
        named = self.options.every_row or not self.numeric[0]
        labelled = named and len(row) == self.width and len(texts) > 1
        if COMMENT.match(first) and not labelled:
            self._skipped.append(" ".join(texts))
            return False
        return bool(texts) or self.options.every_row

    def _squeeze(self, row: Row) -> Row:
        """A row of any length in the table's width, with none of its text lost."""
        cells = list(row)
        while len(cells) > self.width and cells[-1] == "":
            cells.pop()
        if len(cells) > self.width:
            cells[self.width - 1 :] = [(self._delimiter or " ").join(cells[self.width - 1 :])]
        return cells + [""] * (self.width - len(cells))

    def _margins(self) -> Values:
        """Which rows are the blank ones after the body, or before a body that has no names."""
        filled = np.ones(self._rows, bool)
        filled[self._blank] = False
        begun = np.logical_or.accumulate(filled) | (self.layout.header is not None)
        return ~(begun & np.logical_or.accumulate(filled[::-1])[::-1])

    def _fit_width(self, row: Row) -> Row:
        """An empty row stands for one whose cells cannot be told apart."""
        cells = list(row)
        while len(cells) > self.width and not cell_text(cells[-1]).strip(",;"):
            cells.pop()
        numbers = [any_number(cell_text(cell)) is not None for cell in cells]
        if len(cells) > self.width:
            in_place = all(compress(numbers, self.numeric))
            if not any(numbers) or (in_place and not any(numbers[self.width :])):
                # Words on the right are a remark, or the rest of the last column's text.
                last = cells[self.width - 1 : self.width if self.numeric[-1] else None]
                return [*cells[: self.width - 1], ", ".join(map(cell_text, last))]
            return []
        if len(cells) < self.width and any(numbers) and not (self._delimiter or "").strip(" "):
            return []
        return cells + [""] * (self.width - len(cells))

    def _texts(self, row: int) -> list[str]:
        return [
            odd.get(row) or (number_text(values[row]) if numeric else values[row])
            for values, odd, numeric in zip(self._columns, self._odd, self.numeric, strict=True)
        ]

    def _remarks(self) -> Values:
        """Which rows are repeated names, section titles, totals or footnotes."""
        remarks = np.zeros(self._rows, bool)
        numbers = list(compress(self._columns, self.numeric))
        valueless = np.ones(self._rows, bool)
        for values in numbers:
            valueless &= np.isnan(values)
        if not valueless.all():
            for row in np.flatnonzero(valueless)[:10_000].tolist():
                remarks[row] = self._is_heading(row)
        for row in range(self._rows - 1, max(self._rows - _FOOTER_ROWS, 1), -1):
            if not (remarks[row] or self._is_footer(row, numbers, bool(valueless[row]))):
                break
            remarks[row] = True
        remarks[closing_statistics(numbers, self._rows - int(remarks[::-1].argmin()))] = True
        remarks[group_statistics(numbers, self._statistic_labels())] = True
        self._skipped += (" ".join(self._texts(row)) for row in np.flatnonzero(remarks).tolist())
        return remarks

    def _statistic_labels(self) -> dict[int, str]:
        """By row, from the first columns."""
        found: dict[int, str] = {}
        for values, odd in zip(self._columns[:3], self._odd, strict=False):
            cells = odd if values.dtype.kind == "f" else dict(enumerate(values[:_MOST_SEARCHED]))
            named = set(filter(STATISTIC.fullmatch, set(cells.values())))
            found |= {row: text for row, text in cells.items() if text in named}
        return found

    def _is_heading(self, row: int) -> bool:
        texts = self._texts(row)
        filled = [text for text in texts if text]
        echoes = sum(text in self.layout.names or text in self.layout.units for text in filled)
        if filled and 2 * echoes > len(filled):
            return True
        words = any(row in odd and not is_censored(odd[row]) for odd in self._odd)
        return words and len(filled) == 1 and self.width > 2

    def _is_footer(self, row: int, numbers: list[Values], valueless: bool) -> bool:
        texts = self._texts(row)
        index, label = next(((k, text) for k, text in enumerate(texts) if text), (0, ""))
        if not label or not numbers or dates.looks_like_date(label) or is_censored(label):
            return False
        if self.numeric[index]:
            unique = row in self._odd[index]
        else:
            unique = np.count_nonzero(self._columns[index] == label) == 1
        if unique and STATISTIC.fullmatch(label):
            return True
        if valueless:
            prose = len(label.split()) > 2 or re.search(r":|^\W", label)
            return unique and bool(prose or (self.numeric[index] and self.width > 1))
        totals = [(v[row], np.nansum(v[:row])) for v in numbers if np.isfinite(v[row]) and v[row]]
        # A total with no label could be a coincidence, unless many columns agree.
        enough = row > 3 and len(totals) > (1 if unique or not all(texts) else 3)
        return enough and all(abs(stated - total) <= 1e-6 * abs(stated) for stated, total in totals)

    def _without_spreads(self, name: str, values: Values) -> Values:
        sample = spread_sample(values, 100)
        found = [match for label in sample if (match := _WITH_SPREAD.fullmatch(label[:60]))]
        if 2 * len(found) <= len(sample) or _shared_unit(sample):
            return values
        bare = [m[1] or m[2] if (m := _WITH_SPREAD.fullmatch(v[:60])) else v for v in values]
        if not holds_numbers(bare):
            return values
        self.notes.append(
            f"In '{name}', read '{found[0][0]}' as {found[0][1] or found[0][2]}, and so on."
        )
        return np.array(bare, dtype=object)

    def _settle(
        self, index: int, values: Values, odd: dict[int, str]
    ) -> tuple[Values, dict[int, str], str]:
        """The type that the whole column bears out, its odd cells, and a unit found in them."""
        if self.layout.is_declared:
            return values, odd, ""
        if values.dtype.kind == "f":
            if mostly_measured(values, odd.values()):
                return values, odd, ""
            values = read_labels([odd.get(row, cell) for row, cell in enumerate(values.tolist())])
        values = self._without_spreads(self.layout.names[index], values)
        sample, cells = spread_sample(values), values
        if unit := _shared_unit(sample):
            cells = np.array([label.removesuffix(unit) for label in values], dtype=object)
        elif not holds_numbers(sample) or (self.options.every_row and _only_codes(sample)):
            return values, {}, ""
        numbers, found = read_numbers(cells.tolist(), self.decimals[index])
        return numbers, dict(found), unit.strip()

    def _worth_keeping(self, values: Values, odd: dict[int, str]) -> bool:
        """Whether a column with no name is more than a gap, or a few remarks beside the table."""
        filled = len(odd) + np.count_nonzero(
            values == values if values.dtype.kind == "f" else values != ""
        )
        stray = self.layout.header is not None and 10 * filled < len(values)
        if filled and stray and not self.options.every_row:
            self.notes.append(
                f"Left out {counted(int(filled), 'stray cell')} in a column with no name."
            )
            return False
        return bool(filled)

    def _tidy(self, name: str, labels: Values) -> Values:
        """One spelling for each date, and for labels such as 'Cow', 'cow' and 'Cow.'."""
        counts = Counter(labels.tolist())
        distinct = [label for label in counts if label and label not in CODE_LABELS]
        are_dates = bool(distinct) and dates.holds_dates(distinct)
        for code in sorted(CODE_LABELS & counts.keys()):
            if are_dates:
                labels = np.where(labels == code, "", labels)
            elif not self.layout.is_declared:
                self.notes.append(
                    f"'{code}' in '{name}' was kept as a label; if it marks a missing value, name "
                    "it as missing when importing."
                )
        if len(counts) > _MOST_RESPELLED or self.layout.is_declared:
            return labels
        distinct.sort(key=counts.__getitem__, reverse=True)
        dated = are_dates and re.search(r"\d{4}", distinct[0])
        if dated and (moments := dates.in_iso(distinct)):
            spelling = dict(zip(distinct, moments, strict=True))
        else:
            # Short labels such as Co and CO can differ in earnest.
            usual = {_gist(label): label for label in distinct[::-1] if len(label) > 2}
            spelling = {label: usual.get(_gist(label), label) for label in distinct}
            if merged := [f"'{old}' as '{new}'" for old, new in spelling.items() if old != new]:
                self.notes.append(f"In '{name}', read {listed(merged, 4)}.")
        if all(old == new for old, new in spelling.items()):
            return labels
        return np.array([spelling.get(label, label) for label in labels], dtype=object)


def _two_readings(text: str) -> FuzzyLabError:
    low, high = sorted((parse_number(text, mark) or 0 for mark in ".,"), key=abs)
    return FuzzyLabError(
        f"'{text}' could be {low:g} or {high:g}; choose the decimal mark (in the import preview, "
        "with decimal= or with --decimal)"
    )


def _only_codes(labels: Sequence[str]) -> bool:
    """The few rows that are scored may all be of the region NA."""
    return bool(labels) and CODE_LABELS.issuperset(labels)


def _is_blank(row: Row) -> bool:
    return all(isinstance(cell, str) and not cell.strip(" \t,;") for cell in row)


def _are_percentages(cells: Row) -> bool:
    sample = [str(cell).strip() for cell in cells[:: len(cells) // 20 + 1]]
    numbers = [text for text in sample if text[-1:].isdigit() or text.endswith("%")]
    return 2 * sum(text.endswith("%") for text in numbers) > len(numbers)


def _shared_unit(labels: Sequence[str]) -> str:
    """The unit after every number, with the space before it if there is one."""
    matches = (_WITH_UNIT.fullmatch(label[:40]) for label in labels if not is_censored(label))
    suffixes = {m[2] if m and any_number(m[1]) is not None else "" for m in matches}
    unit = suffixes.pop() if len(suffixes) == 1 else ""
    return unit if UNIT.fullmatch(unit.strip()) else ""


def _gist(label: str) -> str:
    return normalize("NFKC", label).casefold().removesuffix(".")
