"""Text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from fuzzylab.data.cells import SWAP_DECIMAL_MARKS, Values, any_number, parse_number
from fuzzylab.data.readers.arff import is_arff, reading_arff
from fuzzylab.data.readers.assembly import Assembly
from fuzzylab.data.readers.grid import lies_sideways, reading_grid, reading_of
from fuzzylab.data.readers.layout import COMMENT, HEAD_ROWS, Cell, find_layout, head_texts, kind_of
from fuzzylab.data.readers.matlab import reading_variables
from fuzzylab.data.readers.matlab_text import as_array, split_matrices
from fuzzylab.data.readers.options import SPACES, WIDE_GAPS, Reading, ReadOptions
from fuzzylab.data.readers.regions import side_columns, stacked_tables
from fuzzylab.data.readers.transcript import has_plain_numbers
from fuzzylab.data.table import check_size
from fuzzylab.errors import FuzzyLabError
from fuzzylab.progress import Job, Progress

# A tie goes to the first: tabs and semicolons seldom occur by chance, commas and spaces do.
DELIMITERS = ("\t", ";", "|", ",", SPACES, WIDE_GAPS)
_BLOCK_CHARACTERS = 2**18
_LONGEST_LINE = 2**22
_GAP = re.compile(r"[ \t]{2,}|\t")
# What a spreadsheet saves after opening a file with the wrong separator.
_QUOTED_LINE = re.compile(r'^"([^"\n]*)"$', re.M)
_QUOTED_LINES = re.compile(
    r'"[^\W\d][^"\n,;]*([,;])[^"\n,;]*\1[^"\n]+"\n("[^"\n,;]*\1[-+\w.,;: /]*"\n){2}'
)
_ANY_DELIMITER = re.compile(r"[\s,;|]+")


def reading_text(text: str, options: ReadOptions) -> Job[Reading]:
    if text.count("\0", 0, 4096) > 3:
        raise FuzzyLabError("it is neither text nor a workbook")
    text = text.lstrip("\ufeff").rstrip("\x1a").replace("\0", "")
    if "\r" in text:
        text = re.sub(r"\r+\n?", "\n", text) if "\r\r\n" in text else text.replace("\r\n", "\n")
        text = text.replace("\r", "\n")
    if is_arff(text):
        return (yield from reading_arff(text, options))
    if found := None if options.delimiter not in (None, SPACES) else split_matrices(text):
        above, matrices = found
        if len(matrices) > 1:
            variables = {name: as_array(name, cells) for name, cells in matrices.items()}
            return (yield from reading_variables(variables, options))
        text = above + "\n".join(map(" ".join, *matrices.values()))
        options = replace(options, delimiter=SPACES, decimal=".")
    if _QUOTED_LINES.match(text):
        text = _QUOTED_LINE.sub(r"\1", text)
    line_count = text.count("\n")
    check_size(line_count - HEAD_ROWS, 0)
    blocks = _blocks(text)
    lines = next(blocks, "").split("\n")
    while len(lines) < 40 and (more := next(blocks, None)) is not None:
        lines += more.split("\n")
    delimiter = options.delimiter or _find_delimiter(lines)
    options = replace(options, delimiter=delimiter, sheet=None)
    rows = _split(lines, delimiter)
    if delimiter == SPACES:
        _regroup_names(rows, lines)
    head = head_texts(rows)
    if options.as_cells:
        return (yield from _reading_whole(rows, islice(blocks, 20), options))
    is_plain = not (options.transposed or options.range or _has_other_tables(rows, options))
    layout = (
        find_layout(head, options.header) if is_plain and not side_columns(head, options) else None
    )
    if layout is None or (options.transposed is None and lies_sideways(layout, line_count + 1)):
        return (yield from _reading_whole(rows, blocks, options))
    sample = head[layout.start :] + _split(_lines_throughout(text), delimiter)
    assembly = Assembly(layout, sample, options, line_count)
    assembly.add_rows(rows[layout.start :])
    tail: list[list[str]] = []
    for count, block in enumerate(blocks, 1):
        yield Progress(count * _BLOCK_CHARACTERS / len(text), "Reading rows")
        if columns := _clean_columns(block, delimiter, assembly):
            assembly.add_columns(columns, _typed_cells(block, delimiter, columns, assembly))
            continue
        block_rows = _split(block.split("\n"), delimiter)
        # A gap, the names and the data of another table may fall in different blocks.
        around = [*rows[: layout.start + 5], [], *tail, *block_rows, *rows[layout.start :][:2]]
        if _has_other_tables(around, options):
            return (yield from _reading_whole([], _blocks(text), options))
        tail = block_rows[-5:]
        assembly.add_rows(block_rows)
    return reading_of(assembly)


def _reading_whole(
    rows: list[list[str]], blocks: Iterator[str], options: ReadOptions
) -> Job[Reading]:
    """The slower way, for a file that is more than one plain table."""
    for block in blocks:
        yield Progress(0.0, "Reading rows")
        rows += _split(block.split("\n"), options.delimiter or ",")
    return (yield from reading_grid(rows, options))


def _has_other_tables(rows: list[list[str]], options: ReadOptions) -> bool:
    return len(stacked_tables(rows, options)[0]) > 1


def _blocks(text: str) -> Iterator[str]:
    """Whole lines, never cut inside a quoted cell."""
    start = 0
    while start < len(text):
        end = _line_end(text, start + _BLOCK_CHARACTERS)
        quotes = text.count('"', start, end)
        for _ in range(100):
            if quotes % 2 == 0:
                break
            further = _line_end(text, end + 1)
            quotes, end = quotes + text.count('"', end, further), further
        if end - start > _LONGEST_LINE:
            raise FuzzyLabError(f"a line is longer than {_LONGEST_LINE:,} characters")
        yield text[start:end] if end < len(text) else text[start:].removesuffix("\n")
        start = end + 1


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _lines_throughout(text: str) -> list[str]:
    """A sample from beyond the head, where the first fraction may turn up."""
    places = range(_BLOCK_CHARACTERS // 32, len(text), len(text) // 200 + 50)
    starts = {_line_end(text, place) + 1 for place in places}
    return [text[start : _line_end(text, start)][:2000] for start in starts]


def _split(lines: list[str], delimiter: str) -> list[list[str]]:
    if delimiter == WIDE_GAPS:
        return [[cell.strip('"') for cell in _GAP.split(line.strip())] for line in lines]
    if delimiter == SPACES:
        lines = [line.replace("\t", " ").strip() for line in lines]
    ended = [line + "\n" for line in lines]
    try:
        try:
            return list(csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True))
        except csv.Error:
            # A stray quote must not swallow the lines after it.
            readers = (
                csv.reader([line], delimiter=delimiter, skipinitialspace=True) for line in lines
            )
            return [next(reader, []) for reader in readers]
    except csv.Error as error:
        raise FuzzyLabError(f"it cannot be split into cells ({error})") from error


def _find_delimiter(lines: list[str]) -> str:
    filled = [line for line in lines[:HEAD_ROWS] if line.strip() and not COMMENT.match(line)]
    counted = [line for line in filled if re.search(r"\d", line)] or filled
    # The last of them are the likeliest to be data.
    sample = [line[:1000] for line in counted[len(counted) // 3 :][-40:]]
    scores = {mark: _fit(_split(sample, mark)) for mark in DELIMITERS}
    best = max(scores.values())
    if best < 0.3:
        return ","
    delimiter = next(mark for mark, score in scores.items() if score >= 0.9 * best)
    if delimiter in ("\t", SPACES) and _is_aligned(filled, delimiter):
        return WIDE_GAPS
    return ";" if delimiter == "," and _is_one_column(filled) else delimiter


def _is_aligned(lines: list[str], delimiter: str) -> bool:
    """Whether the names line up with the values only when a run of blanks is one separator."""
    gapped, rows = _split(lines, WIDE_GAPS), _split(lines, delimiter)
    width, count = Counter(map(len, gapped)).most_common(1)[0]
    if width < 2 or len(gapped[0]) != width or Cell.NUMBER in map(kind_of, gapped[0]):
        return False
    if delimiter == SPACES:
        return Counter(map(len, rows)).most_common(1)[0][0] not in (width, len(rows[0]))
    places = {tuple(index for index, cell in enumerate(row) if cell) for row in rows}
    return count == len(lines) and len(places) > 1 and all(len(own) == width for own in places)


def _is_one_column(lines: list[str]) -> bool:
    """Numbers with decimal commas show themselves by a single name, or by a whole number."""
    numbers = all(parse_number(line, ",") is not None for line in lines[1:])
    return numbers and any("," not in line for line in lines)


def _fit(rows: list[list[str]]) -> float:
    """High when the rows have equally many cells and no cell holds several numbers."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    cells = [cell.strip() for row in rows for cell in row]
    crammed = sum(len(cell) for cell in cells if _is_crammed(cell))
    evenness = (widths.total() + max(widths.values())) / (2 * len(rows))
    return evenness * (1 - 0.6 * crammed / max(sum(map(len, cells)), 1))


def _is_crammed(cell: str) -> bool:
    pieces = _ANY_DELIMITER.split(cell)
    numbers = sum(any_number(piece) is not None for piece in pieces) if len(pieces) > 1 else 0
    return numbers > 1 and 2 * numbers >= len(pieces) and kind_of(cell) is Cell.WORD


def _regroup_names(rows: list[list[str]], lines: list[str]) -> None:
    """Among cells separated by spaces, a name such as "depth (mm)" is still one cell."""
    widths = Counter(len(row) for row in rows[:HEAD_ROWS] if row)
    width = max(widths, key=lambda size: (widths[size], -size), default=0)
    for index, line in enumerate(lines[:30] if len(rows) == len(lines) else ()):
        if len(rows[index]) > width > 1:
            groupings = _GAP.split(line.strip()), re.split(r"\s+(?![\s(\[])", line.strip())
            rows[index] = next((cells for cells in groupings if len(cells) == width), rows[index])


def _clean_columns(block: str, delimiter: str, assembly: Assembly) -> list[Values] | None:
    """The block parsed by numpy, unless a row needs a closer look."""
    marks = {
        mark for mark, numeric in zip(assembly.decimals, assembly.numeric, strict=True) if numeric
    }
    swapped = marks == {","}
    unusual = delimiter == WIDE_GAPS or (delimiter != SPACES and ' "' in block) or "\n#" in block
    if unusual or len(marks) != 1 or (swapped and delimiter in ".,") or not block.strip():
        return None
    lines = (block.translate(SWAP_DECIMAL_MARKS) if swapped else block).split("\n")
    try:
        columns = _load_columns(lines, delimiter, assembly.numeric)
    except ValueError:
        return None
    blank = 0 if assembly.options.every_row else lines.count("")
    infinite = any(np.isinf(values).any() for values in columns if values.dtype.kind == "f")
    if infinite or len(columns[0]) != len(lines) - blank:
        return None
    return [v.copy() if v.dtype.kind == "f" else _labels(v.tolist(), swapped) for v in columns]


def _load_columns(lines: list[str], delimiter: str, numeric: list[bool]) -> list[Values]:
    records = np.loadtxt(
        lines,
        dtype=[("", float if is_numeric else object) for is_numeric in numeric],
        delimiter=None if delimiter == SPACES else delimiter,
        comments=None,
        quotechar='"',
        ndmin=1,
    )
    return [records[field] for field in records.dtype.names or ()]


def _labels(cells: list[str], swapped: bool) -> Values:
    texts = "\n".join(cells).translate(SWAP_DECIMAL_MARKS).split("\n") if swapped else cells
    return np.array(texts, dtype=object)


def _typed_cells(
    block: str, delimiter: str, columns: list[Values], assembly: Assembly
) -> list[list[str]] | None:
    """The text of a clean block, if that is wanted and its numbers may not give it back."""
    if assembly.transcript is None:
        return None
    quick = not assembly.transcript.verbatim and "," not in assembly.decimals
    if quick and has_plain_numbers(block, columns, delimiter):
        return None
    texts = _load_columns(block.split("\n"), delimiter, [False] * assembly.width)
    return [cells.tolist() for cells in texts]
