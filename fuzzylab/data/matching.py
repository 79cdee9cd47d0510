"""A table's columns under the names, and in the units, that something else wants."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from fuzzylab.data.headings import Units, conversion_between, find_heading, heading_of
from fuzzylab.data.table import Table
from fuzzylab.data.units import Conversion
from fuzzylab.phrases import listed


def find_columns(table: Table, names: Sequence[str], units: Units) -> dict[str, str]:
    """The table's column for each of `names` that has one. No column serves twice.

    Raises `FuzzyLabError` if a name could mean several columns.
    """
    found = {name: name for name in names if name in table}
    if len(found) == len(names):
        return found
    free = [own for own in table.names if own not in found]
    claims: dict[str, list[str]] = {}
    for name in names:
        if name not in found and (own := find_heading(heading_of(name, units), free, table.units)):
            claims.setdefault(own, []).append(name)
    for own, rivals in claims.items():
        heading = heading_of(own, table.units)
        if winner := rivals[0] if len(rivals) == 1 else find_heading(heading, rivals, units):
            found[winner] = own
    return {name: found[name] for name in names if name in found}


def find_conversions(
    table: Table, columns: Mapping[str, str], units: Units
) -> dict[str, Conversion]:
    """For the wanted names whose column is in another unit. Raises `UnitError` if one has none."""
    conversions = {}
    for name, own in columns.items():
        if name != own or own in table.units:
            found = conversion_between(heading_of(own, table.units), heading_of(name, units))
            if found is not None:
                conversions[name] = found
    return conversions


def select_columns(table: Table, columns: Mapping[str, str], units: Units) -> Table:
    """Under each key and in its unit, the column that its value names.

    The result's notes say what was converted, and it keeps the cells that were not numbers.
    """
    selected = table.select_as(columns)
    conversions = find_conversions(table, columns, units)
    if conversions:
        selected = selected.with_columns(
            {name: each.apply(selected.numbers(name)) for name, each in conversions.items()}
        )
    if not (conversions or table.unparsed):
        return selected
    names = {own: name for name, own in columns.items()}
    unparsed = (replace(c, column=names[c.column]) for c in table.unparsed if c.column in names)
    return selected.annotated(unparsed, conversion_notes(columns, conversions))


def with_columns_like(table: Table, other: Table, names: Iterable[str] | None = None) -> Table:
    """Those of the other table's columns, or of its `names`, that this one has, in its units."""
    columns = find_columns(table, list(other.names if names is None else names), other.units)
    return select_columns(table, columns, other.units)


def conversion_notes(
    columns: Mapping[str, str], conversions: Mapping[str, Conversion]
) -> list[str]:
    return [
        f"'{columns[name]}' was converted from {each.source} to {each.target}."
        for name, each in conversions.items()
    ]


def position_notes(columns: Mapping[str, str]) -> list[str]:
    pairs = listed((f"{name} is '{own}'" for name, own in columns.items()), 12)
    return [f"Matched by position, not by name: {pairs}."] if columns else []
