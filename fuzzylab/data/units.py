"""Units as laboratories spell them, and the conversion from one to another.

The spellings are read here, because pint takes `GT` for a gigatesla and does not know `m3/h`. pint
supplies the factors, and is imported only when two units differ.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize

_PREFIXES = {
    "": "",
    "p": "pico",
    "n": "nano",
    "u": "micro",
    "m": "milli",
    "c": "centi",
    "d": "deci",
    "h": "hecto",
    "k": "kilo",
    "M": "mega",
    "G": "giga",
}
# A symbol, with pint's name for it and the prefixes that it is seen with.
_SYMBOLS = {
    "m": ("meter", "numcdk"),
    "g": ("gram", "pnumk"),
    "L": ("liter", "numcdhkM"),
    "l": ("liter", "numcdhk"),
    "s": ("second", "pnum"),
    "mol": ("mole", "pnumk"),
    "M": ("molar", "pnum"),
    "Pa": ("pascal", "mhkMG"),
    "bar": ("bar", "m"),
    "N": ("newton", "mkM"),
    "J": ("joule", "mkMG"),
    "cal": ("calorie", "k"),
    "W": ("watt", "umkMG"),
    "Wh": ("watt_hour", "mkMG"),
    "V": ("volt", "umk"),
    "A": ("ampere", "pnumk"),
    "Ah": ("ampere_hour", "m"),
    "Ω": ("ohm", "umkM"),
    "ohm": ("ohm", "kM"),
    "S": ("siemens", "umd"),
    "Hz": ("hertz", "kMG"),
    "K": ("kelvin", ""),
    "t": ("metric_ton", "k"),
    "C": ("degC", ""),
    "F": ("degF", ""),
}
_CASED = {
    prefix + symbol: _PREFIXES[prefix] + name
    for symbol, (name, prefixes) in _SYMBOLS.items()
    for prefix in ("", *prefixes)
}
# Spellings whose letter case means nothing.
_WORDS = {
    "degC": "°c oc degc celsius °celsius",
    "degF": "°f degf fahrenheit °fahrenheit",
    "kelvin": "°k degk kelvin",
    "percent": "% percent pct %rh",
    "permille": "‰",
    "ppm": "ppm",
    "ppb": "ppb",
    "percent_by_mass": "wt% %wt",
    "percent_by_volume": "vol% %vol",
    "second": "sec secs second seconds",
    "minute": "min mins minute minutes",
    "hour": "h hr hrs hour hours",
    "day": "d day days",
    "week": "wk week weeks",
    "month": "month months",
    "year": "yr yrs year years",
    "meter": "meter meters metre metres",
    "centimeter": "cm centimeter centimeters centimetre centimetres",
    "millimeter": "millimeter millimeters millimetre millimetres",
    "micrometer": "micron microns",
    "kilometer": "km kilometer kilometers kilometre kilometres",
    "inch": "in inch inches",
    "foot": "ft foot feet",
    "mile": "mi mile miles",
    "hectare": "ha",
    "acre": "acre acres",
    "gram": "gram grams",
    "microgram": "mcg",
    "kilogram": "kg kilogram kilograms",
    "metric_ton": "tonne tonnes",
    "pound": "lb lbs",
    "liter": "liter liters litre litres",
    "cc": "cc",
    "kilopascal": "kpa",
    "bar": "bar bars",
    "atm": "atm",
    "psi": "psi psia",
    "mmHg": "mmhg",
    "torr": "torr",
    "volt": "volt volts",
    "ampere": "amp amps",
    "watt": "watt watts",
    "kilowatt": "kw",
    "kilowatt_hour": "kwh",
    "horsepower": "hp",
    "centipoise": "cp",
    "mph": "mph",
    "kph": "kph kmh",
    "knot": "knot knots",
    "turns_per_minute": "rpm",
    "angle_degree": "° deg degree degrees",
    "angle_radian": "rad radian radians",
    "CFU": "cfu",
    "MPN": "mpn",
    "NTU": "ntu",
    "cells": "cells",
}
_CASELESS = {word: name for name, words in _WORDS.items() for word in words.split()}
# Counts and angles get dimensions of their own, so that they never turn into percentages.
_DEFINITIONS = (
    "ppb = 1e-9",
    "turns_per_minute = 1 / minute",
    "angle_degree = [angle]",
    "angle_radian = 180 / pi * angle_degree",
    *(
        f"{n} = [{n}]"
        for n in ("CFU", "MPN", "NTU", "cells", "percent_by_mass", "percent_by_volume")
    ),
)
_RESPELLINGS = (
    (r"[μµ]", "u"),
    (r"[−–]", "-"),
    (r"(?i)(?:°|\bdeg(?:rees?|\.)?)[ _]*(?=[cfk]\b|celsius|fahrenheit)", "°"),
    (r"(?i)\b(wt|vol)\.? ?%", r"\1%"),
    (r"(?i)% (rh|wt|vol)\b", r"%\1"),
    (r"(?i)[ _]per[ _]", "/"),
)
_FACTOR = re.compile(
    r"[ ·⋅*.()]*(?P<amount>10{0,6} ?)?(?P<word>[^\s\d·⋅*.()^+-]+)"
    r"(?:(?:\^|\*\*)?(?P<power>-?[1-4])(?!\d))?[ )]*"
)
_TEMPERATURES = [((1, name, 1),) for name in ("degC", "degF", "kelvin")]
_LONGEST = 40

# How many of which unit, to what power. 100 mL⁻¹ is (100, "milliliter", -1).
_Factors = tuple[tuple[int, str, int], ...]


@dataclass(frozen=True, slots=True)
class Conversion:
    """From the unit `source` to the unit `target`, as the user spells them."""

    source: str
    target: str
    scale: float
    offset: float = 0.0

    def apply(self, values: Any) -> Any:
        return values * self.scale + self.offset


def is_unit(text: str) -> bool:
    return _factors(text) is not None


def is_same_unit(first: str, second: str) -> bool:
    """Whether they are two spellings of one unit. Unknown units are compared as text."""
    if is_unit(first) and is_unit(second):
        return _factors(first) == _factors(second)
    return (
        "".join(_respell(first).split()).casefold() == "".join(_respell(second).split()).casefold()
    )


@lru_cache(maxsize=1024)
def find_conversion(source: str, target: str, is_difference: bool = False) -> Conversion | None:
    """None if a unit is unknown, or if they measure different things, as ppm and mg/L do.

    A temperature that `is_difference` has no offset: a rise of 5 °C is one of 9 °F.
    """
    old, new = _factors(source), _factors(target)
    if old is None or new is None:
        return None
    (old_amount, old_step), (new_amount, new_step) = _step_of(old), _step_of(new)
    if old_step.dimensionality != new_step.dimensionality:
        return None
    scale, offset = _registry().convert(old_amount, old_step, new_step) / new_amount, 0.0
    if not is_difference and old in _TEMPERATURES and new in _TEMPERATURES:
        offset = _registry().convert(0.0, old[0][1], new[0][1])
    # Rounded, so that 50 cm is exactly 500 mm.
    return Conversion(source, target, float(f"{scale:.15g}"), round(offset, 12))


@lru_cache(maxsize=4096)
def _factors(text: str) -> _Factors | None:
    if len(text) > _LONGEST:
        return None
    text = _respell(text)
    if text == "-":
        return ()
    # Some instruments print only capitals, as in MG/L.
    is_in_capitals = text.isupper() and "/" in text
    return _parse(text) or (_parse(text.lower()) if is_in_capitals else None)


def _parse(text: str) -> _Factors | None:
    factors = []
    for index, part in enumerate(text.split("/")):
        start = len(part) if index == 0 and part.strip() == "1" else 0
        while start < len(part):
            found = _FACTOR.match(part, start)
            name = found and (_CASED.get(found["word"]) or _CASELESS.get(found["word"].lower()))
            if not (found and name):
                return None
            power = int(found["power"] or 1) * (-1 if index else 1)
            if found["amount"] and power > 0:  # The 10 m of "wind (10 m)" is a height.
                return None
            factors.append((int(found["amount"] or 1), name, power))
            start = found.end()
    return tuple(sorted(factors)) or None


def _respell(text: str) -> str:
    text = normalize("NFKC", text.replace("º", "°").replace("˚", "°")).strip()
    for pattern, spelling in _RESPELLINGS:
        text = re.sub(pattern, spelling, text)
    return text


def _step_of(factors: _Factors) -> tuple[float, Any]:
    """How much of which of pint's units lies between 0 and 1."""
    registry = _registry()
    total, unit = 1.0, registry.Unit("")
    for amount, name, power in factors:
        total *= amount**power
        unit *= registry.Unit(f"delta_{name}" if name in ("degC", "degF") else name) ** power
    return total, unit


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry
