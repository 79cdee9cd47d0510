"""A table from MATLAB's variables, with samples in rows or in columns, in one or several."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fuzzylab.data.cells import Values
from fuzzylab.data.readers.grid import reading_grid
from fuzzylab.data.readers.mat_file import ALL_CELLS, Variable, data_in, loading_mat
from fuzzylab.data.readers.options import Reading, ReadOptions
from fuzzylab.data.table import Table, as_table, check_size, placeholder_name
from fuzzylab.errors import FuzzyLabError
from fuzzylab.files import FilePath
from fuzzylab.names import match_name, unused_name
from fuzzylab.phrases import counted, in_words, listed
from fuzzylab.progress import Job

Variables = Mapping[str, Variable]

_TRAIN, _TEST, _CHECK = "train", "test", "check"
# Short marks count only where they stand apart, as in X_te, Xte and dataTe.
_PURPOSES = {
    purpose: re.compile(rf"(?i:{words})|(?<=[XYxy_.])(?:{marks})$|(?<=.)(?:{marks.title()})$")
    for purpose, words, marks in (
        (_TRAIN, "(?<![_.]s)(?<!^s)train(?:ing)?|trn|learn(?:ing)?", "tr"),
        (_TEST, "(?<!la)test(?:ing)?|tst", "te|ts"),
        (_CHECK, "check(?:ing)?|chk|valid(?:ation)?", "val"),
    )
}
_INPUT = re.compile(r"inputs?|features?|predictors?|^in|in$|^[px]|[px]$")
_TARGET = re.compile(r"outputs?|targets?|responses?|labels?|^out|out$|^[ty](?=n?$|data|all)|_[ty]$")


@dataclass(frozen=True)
class _Name:
    """What a name such as `P_train` says: its purpose, and the `stem` that is left."""

    purpose: str | None
    stem: str

    @classmethod
    def parse(cls, name: str) -> _Name:
        purpose = next((key for key, words in _PURPOSES.items() if words.search(name)), None)
        stem = _PURPOSES[purpose].sub("", name, count=1) if purpose else name
        return cls(purpose, re.sub(r"[._]+", "_", stem).strip("_"))

    def without(self, role: re.Pattern[str]) -> str | None:
        """The stem without the word for inputs or for targets. None if it has no such word."""
        rest, count = role.subn("", self.stem.lower(), count=1)
        return rest.replace("_", "") if count else None


def reading_mat(raw: bytes, path: FilePath, options: ReadOptions) -> Job[Reading]:
    loaded = yield from loading_mat(raw, path)
    variables = {key: data for name in loaded for key, data in data_in(name, loaded[name])}
    if not variables:
        held = f"; it holds only {listed(loaded)}" if loaded else ""
        raise FuzzyLabError(f"there is no matrix or table of data in it{held}")
    return (yield from reading_variables(variables, options))


def reading_variables(variables: Variables, options: ReadOptions) -> Job[Reading]:
    """Join the variables that `options.sheet` lists between commas, or those that are proposed."""
    names = _find_names(options.sheet, variables) if options.sheet else _propose(variables)
    shapes = {name: _shape(variable) for name, variable in variables.items()}
    first = variables[names[0]]
    if len(names) == 1 and _is_sheet(first):
        reading = yield from reading_grid(
            np.asarray(first).tolist(), replace(options, sheet=names[0])
        )
        return replace(reading, variables=shapes)
    if options.range:
        raise FuzzyLabError("a range is for sheets and text; choose its variables instead")
    samples = _sample_count(variables, names, options.transposed)
    transposed = shapes[names[0]][0] != samples or bool(options.transposed)
    table = _join(variables, names, samples, transposed)
    notes = [f"Read {in_words(names)}, with a sample in each {'column' if transposed else 'row'}."]
    test, held_back = None, _stored_test_names(variables, names)
    if held_back and not options.every_row:
        test = _test_table(variables, names, held_back, samples, table)
    unread = [name for name in variables if name not in (*names, *(held_back if test else ()))]
    if unread and not options.sheet:
        notes[0] += f" It also holds {listed(unread, 6)}."
    if test:
        notes.append(f"Stored for testing: {counted(len(test), 'row')} in {in_words(held_back)}.")
    return Reading(
        table.annotated(table.unparsed, (*notes, *table.notes)),
        ReadOptions(",".join(names), transposed=transposed),
        variables=shapes,
        test=test,
        test_name=in_words(held_back) if test else "",
    )


def _shape(variable: Variable) -> tuple[int, int]:
    if isinstance(variable, Table):
        return len(variable), len(variable.names)
    return variable.shape[0], variable.shape[1]


def _sides(variable: Variable) -> set[int]:
    """The numbers of samples that it could have."""
    return {len(variable)} if isinstance(variable, Table) else set(variable.shape)


def _is_sheet(variable: Variable) -> bool:
    """A cell array may have a header and titles, as a sheet does."""
    return not isinstance(variable, Table) and variable.dtype == object and min(variable.shape) > 1


def _find_names(listing: str, variables: Variables) -> list[str]:
    names = []
    for asked in filter(None, map(str.strip, listing.split(","))):
        name = match_name(asked, variables) or match_name(asked + ALL_CELLS, variables)
        if name is None:
            raise FuzzyLabError(f"there is no variable '{asked}'; there are: {listed(variables)}")
        names.append(name)
    return list(dict.fromkeys(names)) or _propose(variables)


def _sample_count(variables: Variables, names: Sequence[str], transposed: bool | None) -> int:
    shared = set.intersection(*(_sides(variables[name]) for name in names))
    if transposed is not None:
        shared &= {_shape(variables[names[0]])[transposed]}
    if not shared or (shared == {1} and len(names) > 1):
        sizes = ("{} is {:,} × {:,}".format(name, *_shape(variables[name])) for name in names)
        raise FuzzyLabError(f"the variables must hold the same samples, but {in_words(sizes)}")
    return max(shared)


def _join(variables: Variables, names: Sequence[str], samples: int, transposed: bool) -> Table:
    columns: dict[str, Values] = {}
    for name in names:
        variable = variables[name]
        if isinstance(variable, Table):
            if len(names) == 1:
                return variable
            columns |= {unused_name(variable.title(n), columns): variable[n] for n in variable}
            continue
        is_turned = len(variable) != samples or (transposed and variable.shape[1] == samples)
        matrix = variable.T if is_turned else variable
        check_size(samples, len(columns) + matrix.shape[1])
        for index, values in enumerate(matrix.T):
            title = name if matrix.shape[1] == 1 else f"{name} {index + 1}"
            columns[placeholder_name(index) if len(names) == 1 else title] = values
    return as_table(columns)


def _propose(variables: Variables) -> list[str]:
    """Inputs and targets that are named as a pair, or else the variables of the same samples."""
    parsed = {name: _Name.parse(name) for name in variables}
    names = [n for n in variables if parsed[n].purpose in (None, _TRAIN)] or list(variables)
    if pair := _named_pair(variables, {name: parsed[name] for name in names}):
        return pair
    names = [name for name in names if parsed[name].purpose == _TRAIN] or names
    if tables := [name for name in names if isinstance(variables[name], Table)]:
        return [max(tables, key=lambda name: len(variables[name]))]
    names = [name for name in names if not name.endswith(ALL_CELLS)] or names
    arrays = {name: np.asarray(variables[name]) for name in names}
    cells = Counter[int]()
    for array in arrays.values():
        cells[max(array.shape)] += array.size
    samples = cells.most_common(1)[0][0]
    names = _without_copies({n: a for n, a in arrays.items() if samples in a.shape}, samples)
    # The cells of one array are likelier to be separate runs than further columns.
    if any(mark in names[0] for mark in "{(") and len({arrays[n].shape for n in names}) == 1:
        return names[:1]
    return sorted(names, key=lambda name: parsed[name].without(_TARGET) is not None)


def _named_pair(variables: Variables, parsed: Mapping[str, _Name]) -> list[str]:
    inputs, targets = (
        [(name, rest) for name in parsed if (rest := parsed[name].without(role)) is not None][:100]
        for role in (_INPUT, _TARGET)
    )
    pairs = []
    for x, rest in inputs:
        for y in (y for y, own in targets if own == rest and y != x):
            shared = max(_sides(variables[x]) & _sides(variables[y]), default=0)
            # Vectors called x and y may be two columns of many, or the points of a plot.
            is_whole = parsed[x].purpose == _TRAIN or min(_shape(variables[x])) > 1
            # T is also the usual name of a table, which has its own inputs.
            is_whole &= isinstance(variables[x], Table) or not isinstance(variables[y], Table)
            if shared > 1 and is_whole and parsed[x].purpose == parsed[y].purpose:
                is_alike = x[0].isupper() == y[0].isupper()
                rank = parsed[x].purpose == _TRAIN, is_alike, -len(rest), shared, x[0].isupper()
                pairs.append((rank, [x, y]))
    return max(pairs, key=lambda pair: pair[0])[1] if pairs else []


def _without_copies(arrays: Mapping[str, Values], samples: int) -> list[str]:
    kept, seen = set(), set[bytes]()
    for name in sorted(arrays, key=lambda name: -arrays[name].size):
        columns = arrays[name].T if len(arrays[name]) == samples else arrays[name]
        contents = {(c if c.dtype == object else c.astype(float)).tobytes() for c in columns}
        if not contents <= seen:
            kept.add(name)
            seen |= contents
    return [name for name in arrays if name in kept]


def _stored_test_names(variables: Variables, names: Sequence[str]) -> list[str]:
    """The counterpart of each name for testing, or failing that for checking."""
    known = {_Name.parse(name): name for name in variables}
    own = list(map(_Name.parse, names))
    for purpose in (_TEST, _CHECK) if all(n.purpose in (None, _TRAIN) for n in own) else ():
        stems = {key.stem: name for key, name in known.items() if key.purpose == purpose}
        found = [stems[stem] for name in own if (stem := match_name(name.stem, stems)) is not None]
        if len(found) == len(names):
            return found
    return []


def _test_table(
    variables: Variables, names: Sequence[str], held_back: list[str], samples: int, table: Table
) -> Table | None:
    """None unless the rows have the table's columns, and are not simply some of its own rows."""
    counts = set()
    for name, other in zip(names, held_back, strict=True):
        width = np.prod(_shape(variables[name])) // samples
        rows, columns = _shape(variables[other])
        if width not in (rows, columns) or type(variables[name]) is not type(variables[other]):
            return None
        counts.add(rows * columns // int(width))
    if len(counts) > 1:
        return None
    test = _join(variables, held_back, counts.pop(), _shape(variables[names[0]])[0] != samples)
    if len(test.names) != len(table.names):
        return None
    if not isinstance(variables[names[0]], Table):
        test = test.select_as(dict(zip(table.names, test.names, strict=True)))
    if set(test.names) != set(table.names):
        return None
    own = set(zip(*(table[name].tolist() for name in table.names), strict=True))
    rows_tested = zip(*(test[name].tolist() for name in table.names), strict=True)
    return None if own.issuperset(rows_tested) else test
