"""A model as dependency-free C99 or Python. The templates follow `fuzzylab.inference`."""

from __future__ import annotations

from pathlib import Path

import jinja2

from fuzzylab import files
from fuzzylab.errors import FileError
from fuzzylab.formats.code import literals, tables
from fuzzylab.inference.engine import can_fire
from fuzzylab.model import Model, System

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters |= literals.FILTERS


def write(model: Model, path: Path) -> None:
    """`NAME.c` comes with `NAME.h`."""
    if isinstance(model, System) and not can_fire(model):
        raise FileError(path, "a system needs inputs, outputs and rules before it can be exported")
    facts = tables.facts_about(model) | {"prefix": literals.identifier(path.stem)}
    if path.suffix.lower() == ".py":
        files.write_text(path, _TEMPLATES.get_template("model.py.jinja").render(facts))
        return
    source, header = (_TEMPLATES.get_template(f"model.{s}.jinja") for s in "ch")
    header_path = path.with_suffix(".h")
    if literals.UNFIT_FOR_INCLUDE.search(header_path.name):
        raise FileError(path, "C cannot include a header with that name; use letters and digits")
    with files.replacing(header_path) as draft:
        draft.write_text(header.render(facts), encoding="utf-8", newline="")
        files.write_text(path, source.render(facts, header=header_path.name))


def losses(model: Model) -> list[str]:
    has_intervals = model.record.calibration is not None
    return ["the prediction intervals and the extrapolation flag"] if has_intervals else []
