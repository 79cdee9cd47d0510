"""The scalar program as C99, with a header."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from fuzzylab.errors import FileError
from fuzzylab.formats.code import EXPORT_MARK
from fuzzylab.formats.code import program as p
from fuzzylab.formats.code.printers.printer import INDENT, Printer, nan_sentence, plain_text, wrap

_UNFIT_FOR_INCLUDE = re.compile(r'["\\\x00-\x1f]|\?\?')
_TYPES = {p.Type.REAL: "double", p.Type.INTEGER: "long", p.Type.BOOLEAN: "int", None: "void"}
_WORDS = {
    "and": "&&", "or": "||", "not": "!", "//": "/", "float": "(double)", "int": "(long)",
    "nan": "NAN", "inf": "INFINITY", "True": "1", "False": "0",
}  # fmt: skip
_MOST_SHORT = 32_767


def print_files(program: p.Program, path: Path) -> dict[Path, str]:
    header = path.with_suffix(".h")
    if _UNFIT_FOR_INCLUDE.search(header.name):
        raise FileError(path, "C cannot include a header with that name; use letters and digits")
    prefix = re.sub(r"\W", "_", path.stem, flags=re.ASCII)
    printer = _C(program, prefix if prefix[:1].isalpha() else f"model_{prefix}")
    lines = {header: printer.header(), path: printer.source(header.name)}
    return {own: "\n".join(text) + "\n" for own, text in lines.items()}


class _C(Printer):
    choice_form = "{0} ? {1} : {2}"
    comment_form = "/* {} */"

    def __init__(self, program: p.Program, prefix: str) -> None:
        self._program, self._prefix = program, prefix
        self._title = f"Model {plain_text(program.model.name)}, {EXPORT_MARK}"
        self.words = _WORDS | {p.EVALUATE: f"{prefix}_evaluate", p.PREDICT: f"{prefix}_predict"}

    def header(self) -> Iterator[str]:
        program, model, macro = self._program, self._program.model, self._prefix.upper()
        yield f"/* {self._title} C99; uses no heap and keeps no state. */"
        yield f"#ifndef {macro}_FUZZYLAB_H\n#define {macro}_FUZZYLAB_H\n"
        yield f"#define {macro}_INPUTS {len(model.inputs)}"
        yield f"#define {macro}_OUTPUTS {len(model.outputs)}"
        yield f"#define {macro}_TARGETS {len(program.targets)}\n" if program.labels else ""
        yield '#ifdef __cplusplus\nextern "C" {\n#endif\n\n/*'
        for side, variables in (("inputs", model.inputs), ("outputs", model.outputs)):
            for index, v in enumerate(variables):
                yield f" * {side}[{index}]: {plain_text(v.title)}, from {v.low:g} to {v.high:g}"
        yield f" *\n * {nan_sentence(program, 'NAN', 'not finite')}\n */"
        yield f"void {self.spell(p.EVALUATE)}(const double *inputs, double *outputs);"
        if program.columns:
            yield "\n/* The same in the columns and units of the training data."
            yield " * A category is given by its number.\n *"
            for index, column in enumerate(program.columns):
                yield f" * columns[{index}]: {plain_text(column.name)}"
                labels = (*column.labels, *["(any other label)"] * column.takes_other_labels)
                yield from (f" *     {k} = {plain_text(label)}" for k, label in enumerate(labels))
            for index, target in enumerate(program.targets):
                yield f" * targets[{index}]: {plain_text(target)}"
                labels = program.labels if index == 0 else ()
                yield from (f" *     {k} = {plain_text(label)}" for k, label in enumerate(labels))
            yield f" */\nvoid {self.spell(p.PREDICT)}(const double *columns, double *targets);"
        yield "\n#ifdef __cplusplus\n}\n#endif\n\n#endif"

    def source(self, header_name: str) -> Iterator[str]:
        yield f"/* {self._title} The header describes its use. */"
        yield f'#include "{header_name}"\n\n#include <math.h>\n'
        constants = self._program.constants.items()
        whole = ", ".join(f"{name}~=~{value}" for name, value in constants if type(value) is int)
        yield from ("enum {", *wrap(whole, INDENT, INDENT), "};")
        for name, value in constants:
            if isinstance(value, float):
                yield f"static const double {name} = {self.literal(value)};"
        for table in self._program.tables:
            yield from ("", *self.comment(table.comment), *self._table(table))
        for function in self._program.functions:
            yield from ("", *self._function(function))

    def _table(self, table: p.Numbers | p.Records) -> Iterator[str]:
        """C has no empty arrays, so an empty table gets a row of zeros."""
        if isinstance(table, p.Numbers):
            yield f"static const double {table.name}[] = {{"
            yield from list(self.runs(table)) or [f"{INDENT}0.0"]
        else:
            yield "static const struct {"
            for field in table.fields:
                size = f"[{field.size}]" if field.size else ""
                yield f"{INDENT}{_field_type(field)} {field.name}{size};"
            yield f"}} {table.name}[] = {{"
            zeros = ", ".join("{ 0 }" if field.size else "0" for field in table.fields)
            yield from list(self.rows(table, "{{ {} }}", "{{ {} }}")) or [f"{INDENT}{{ {zeros} }}"]
        yield "};"

    def _function(self, function: p.Function) -> Iterator[str]:
        if function.comment:
            yield from self.comment(" ".join(function.comment.split()))
        linkage = "" if function.name in (p.EVALUATE, p.PREDICT) else "static "
        parameters = ", ".join(map(_parameter, function.parameters))
        signature = f"{linkage}{_TYPES[function.result]} {self.spell(function.name)}({parameters})"
        yield from wrap(signature, "", INDENT * 2)
        yield "{"
        nodes = list(p.walk(function.body))
        used = {n.name for n in nodes if isinstance(n, p.Name)}
        used |= {n.array for n in nodes if isinstance(n, p.Element)}
        yield from (f"{INDENT}(void){q.name};" for q in function.parameters if q.name not in used)
        yield from self.block(function.body, INDENT)
        yield "}"

    def term(self, node: p.Expression) -> tuple[str, int]:
        if isinstance(node, p.Call) and node.function == "divide":
            return super().term(p.Binary("/", *node.arguments))
        return super().term(node)

    def statement(self, node: p.Statement, margin: str) -> Iterator[str]:
        show = self.expression
        match node:
            case p.Comment(text):
                yield from self.comment(text, margin)
            case p.If(test, body, otherwise):
                yield from self._compound(f"if ({show(test)})", body, margin, not otherwise)
                if otherwise:
                    yield from self._compound("} else", otherwise, margin, True)
            case p.For(counter, start, stop, body):
                head = (
                    f"for (long {counter} = {show(start)}; {counter} < {show(stop)}; {counter}++)"
                )
                yield from self._compound(head, body, margin, True)
            case p.While(test, body):
                yield from self._compound(f"while ({show(test)})", body, margin, True)
            case _:
                yield from wrap(f"{self._simple(node)};", margin, margin + INDENT * 2)

    def _compound(self, head: str, body: p.Block, margin: str, closes: bool) -> Iterator[str]:
        lines = list(self.block(body, margin + INDENT))
        is_whole = closes and not head.startswith("}")
        if is_whole and len(lines) == 1 and isinstance(body[0], p.Assign | p.Return | p.Call):
            joined = wrap(f"{head} {lines[0].lstrip()}", margin, margin)
            yield from joined if len(joined) == 1 else [margin + head, *lines]
        else:
            yield from (f"{margin}{head} {{", *lines, *[f"{margin}}}"] * closes)

    def _simple(self, node: p.Declare | p.DeclareArray | p.Assign | p.Return | p.Call) -> str:
        show = self.expression
        match node:
            case p.Declare(name, kind, value):
                return f"{_TYPES[kind]} {name} = {show(value)}"
            case p.DeclareArray(name, kind, size):
                return f"{_TYPES[kind]} {name}[{show(size)}] = {{ 0 }}"
            case p.Assign(target, value, operator):
                return f"{show(target)} {operator}= {show(value)}"
            case p.Return(result):
                return f"return {show(result)}" if result else "return"
        return show(node)


def _parameter(parameter: p.Parameter) -> str:
    const = "const~" * (parameter.is_array and not parameter.is_written)
    return f"{const}{_TYPES[parameter.type]}~{'*' * parameter.is_array}{parameter.name}"


def _field_type(field: p.Field) -> str:
    if field.type is not p.Type.INTEGER:
        return "char" if field.type is p.Type.BOOLEAN else "double"
    largest = max(map(max, field.values) if field.size else field.values, default=0)
    return "short" if largest <= _MOST_SHORT else "long"
