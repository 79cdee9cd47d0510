"""Which heading a name means, and whether the two are in the same unit.

This is the one place that decides it, for tables, commands, panels and the library alike.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from fuzzylab.data.units import Conversion, find_conversion, is_same_unit, is_unit
from fuzzylab.errors import FuzzyLabError
from fuzzylab.names import plain_name, position_of
from fuzzylab.phrases import listed

# The units that are given apart from the names, as in a row under the header, by name.
Units = Mapping[str, str]

_BRACKETS = re.compile(r"(.*[^\s(\[])\s*[(\[]((?:[^()\[\]]|\([^()]*\))*)[)\]]", re.DOTALL)
_SEPARATOR = re.compile(r"\s+in\s+|\s*[,/]\s*|[\s_]+")
# Without brackets, these are more often a part of the name: T_in, T_min, Q_h, vitamin C.
_WORD_OF_A_NAME = re.compile(r"(?i)[a-z]\d?|in|min|day|week|month|year|cells|rad|cp|oc|-")
# "rain 24 hr" is not a rain in hours.
_ENDS_IN_NUMBER = re.compile(r"[\s_][\d.]+$")
# Tap (2) and y(t-1) are other columns than Tap and y.
_INDEX = re.compile(r"\d+|[tkni] ?[-+−] ?\d+")
_RANGE = re.compile(r"-?[\d.]+ ?(-|–|to|\.\.) ?-?[\d.]+")
_DIFFERENCE = re.compile(
    r"[Δ∆]|\bdT|(?i:delta|\b(diff|difference|rise|drop|change|increase|decrease|range|error|sd|std"
    r"|anomaly|amplitude|superheat|subcooling)\b)"
)
_FUNCTION = re.compile(r"(?i)\b(log|lg|ln|sqrt|exp|sin|cos|tan)\d*\b")
_LONGEST = 300


class UnitError(FuzzyLabError):
    """A column has the right name, and a unit that cannot serve."""


@dataclass(frozen=True, slots=True)
class Heading:
    """`CO(GT) [mg/m3]` has the stem `CO`, the remark `GT` and the unit `mg/m3`."""

    name: str
    stem: str
    remark: str
    unit: str
    is_unit_apart: bool
    plain_name: str
    plain_stem: str

    @property
    def bare_name(self) -> str:
        """Without the unit."""
        return f"{self.stem} ({self.remark})" if self.remark else self.stem

    @property
    def has_telling_remark(self) -> bool:
        """A range such as 0-10 says nothing of what the column is."""
        return bool(self.remark) and not _RANGE.fullmatch(self.remark)


def heading_of(name: str, units: Units) -> Heading:
    """A unit among `units` outranks one in the name."""
    return _parse_heading(name, units.get(name, ""))


@lru_cache(maxsize=16_384)
def _parse_heading(name: str, unit: str) -> Heading:
    stem, own = _split_unit(name.strip(), unit) if len(name) <= _LONGEST else (name, "")
    remark = ""
    if (found := _split_brackets(stem)) and not _INDEX.fullmatch(found[1]):
        stem, remark = found
    return Heading(name, stem, remark, unit or own, bool(unit), plain_name(name), plain_name(stem))


def find_heading(wanted: Heading, names: Sequence[str], units: Units) -> str | None:
    """The one of `names` that is `wanted`, apart from letter case, spacing and unit.

    One of the two may add a remark in brackets. Of several, the one in the wanted unit is taken, or
    else the one that can be converted to it. Raises `FuzzyLabError` if that leaves more than one.
    """
    if wanted.name in names:
        return wanted.name
    headings = [heading_of(name, units) for name in names]
    if len(spelt := [each for each in headings if each.plain_name == wanted.plain_name]) == 1:
        return spelt[0].name
    alike = [each for each in headings if each.plain_stem == wanted.plain_stem]
    alike = [each for each in alike if plain_name(each.remark) == plain_name(wanted.remark)] or [
        each for each in alike if _may_add_remark(each, wanted) or _may_add_remark(wanted, each)
    ]
    if len(alike) > 1 and wanted.unit:
        alike = (
            [each for each in alike if is_same_unit(each.unit, wanted.unit)]
            or [each for each in alike if find_conversion(each.unit, wanted.unit)]
            or alike
        )
    if len(alike) > 1:
        choices = listed(repr(each.name) for each in alike)
        raise FuzzyLabError(f"'{wanted.name}' could be any of {choices}. Say which one is meant.")
    return alike[0].name if alike else None


def conversion_between(given: Heading, wanted: Heading) -> Conversion | None:
    """None if the numbers serve as they are, which they do unless both sides state a unit.

    Raises `UnitError`, naming both units, if they differ and cannot be converted.
    """
    source, target = given.unit, wanted.unit
    is_same_name = given.name == wanted.name or (
        given.plain_name == wanted.plain_name and bool(given.remark or wanted.remark)
    )
    if is_same_name and not (given.is_unit_apart and wanted.is_unit_apart):
        return None
    if given.plain_stem == wanted.plain_stem and not (given.remark and wanted.remark):
        # Opposite a unit, a remark may be a unit that is not known here.
        if target and not source and given.has_telling_remark:
            source = given.remark
        elif source and not target and wanted.has_telling_remark:
            target = wanted.remark
    if not (source and target) or is_same_unit(source, target):
        return None
    words = f"{given.stem} {wanted.stem}".replace("_", " ")
    conversion = find_conversion(source, target, bool(_DIFFERENCE.search(words)))
    if conversion is None and source.casefold() == target.casefold():
        return None
    if conversion is not None and (conversion.scale, conversion.offset) == (1, 0):
        return None
    if conversion is None or _FUNCTION.search(words):
        raise UnitError(
            f"'{given.name}' is in {source}, but '{wanted.name}' is needed in {target}, and one "
            f"cannot be converted to the other. Give the column in {target}."
        )
    return conversion


def resolve_heading(name: str, names: Sequence[str], units: Units) -> str | None:
    """As `find_heading`, for where nothing is converted: another unit raises `UnitError`."""
    if name in names:
        return name
    wanted = heading_of(name, {})
    if (found := find_heading(wanted, names, units)) is None:
        return None
    own = heading_of(found, units)
    try:
        if conversion_between(own, wanted) is None:
            return found
    except UnitError:
        pass
    raise UnitError(
        f"'{found}' is in {own.unit or own.remark}, not in {wanted.unit or wanted.remark}."
    )


def heading_position(name: str, names: Iterable[str], units: Units, owner: str, noun: str) -> int:
    """Where `name` is among `names`, or an error that lists them."""
    names = list(names)
    found = resolve_heading(name, names, units) if isinstance(name, str) else None
    return position_of(found or name, names, owner, noun)


def _may_add_remark(longer: Heading, shorter: Heading) -> bool:
    """Not in the place of a unit, or T (out) would be T (in), a temperature in inches."""
    has_unit_in_name = bool(shorter.unit) and shorter.stem != shorter.name.strip()
    replaces_unit = has_unit_in_name and longer.has_telling_remark and not longer.unit
    return not (shorter.remark or replaces_unit)


def _split_brackets(name: str) -> tuple[str, str] | None:
    found = (
        _BRACKETS.fullmatch(name) if name.endswith((")", "]")) and len(name) <= _LONGEST else None
    )
    return (found[1], found[2].strip()) if found else None


def _split_unit(name: str, unit_apart: str) -> tuple[str, str]:
    def is_own(text: str) -> bool:
        return is_same_unit(text, unit_apart) if unit_apart else is_unit(text)

    if (found := _split_brackets(name)) and is_own(found[1]) and not _INDEX.fullmatch(found[1]):
        return found
    for gap in _SEPARATOR.finditer(name):
        stem, rest = name[: gap.start()], name[gap.end() :]
        is_word = _WORD_OF_A_NAME.fullmatch(rest) and gap[0].strip() not in (",", "in")
        is_bracketed = rest.startswith(("(", "[")) or rest.count("(") != rest.count(")")
        is_amount = bool(_ENDS_IN_NUMBER.search(stem))
        if stem and not (is_word or is_bracketed or is_amount) and is_own(rest):
            return stem, rest
    return name, ""
