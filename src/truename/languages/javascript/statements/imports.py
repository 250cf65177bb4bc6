"""Reading the statements by which JavaScript and TypeScript import and re-export, CommonJS's included."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.semantics.import_statements import Binding, Statement
from truename.languages.semantics.scopes import TOP_LEVEL
from truename.syntax.source import Source
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from tree_sitter import Node

# The forms of a binding other than `import` and `export`: `const a = require("a")`, the same with
# `await import`, and `import a = require("a")`.
REQUIRE, DYNAMIC, EQUALS = "require", "dynamic", "equals"
# The form of a type that is marked within its list: `import { type A }`.
INLINE = "inline"
_ATTRIBUTES = re.compile(r"[ \t]*(?:with|assert)\s*\{[^{}]*\}")
# Each item is what is taken, the node of its local name, and its node in the list if it is in one.
Items = list[tuple[str, "Node | None", "Node | None"]]


def statement_at(source: Source, trail: Trail) -> Iterator[Statement]:
    """Yield the statement whose module's name the trail leads to, unless it is an expression's."""
    string = trail.above({"string"}, 1)
    if string is None:
        return
    level, form, taken = string + 1, "", ""
    if trail.type(level) == "import_require_clause":
        level, form = level + 1, EQUALS
        items: Items = [("", trail[string + 1].named_child(0), None)]
    elif trail.type(level) in ("import_statement", "export_statement"):
        items = _clause(source, trail[level])
    elif trail.type(level) == "arguments":
        called, level = source.field(trail[level + 1], "function"), level + 2
        if called == "import" and trail.type(level) == "await_expression":
            level, form = level + 1, DYNAMIC
        elif called == "require":
            form = REQUIRE
        if form and trail.type(level) == "member_expression":
            taken, level = source.field(trail[level], "property"), level + 1
        if not form or trail.type(level) != "variable_declarator" or len(children(trail[level + 1])) > 1:
            return
        items = _pattern(source, field(trail[level], "name"), taken)
        level += 1
    else:
        return
    if not items or (form and trail.type(level + 1) == "export_statement"):
        return
    node, (start, end) = trail[level], trail[string].byte_range
    block = TOP_LEVEL if trail.type(level + 1) == "program" else trail[level + 1].start_byte
    blank = Binding(source.text[start + 1 : end - 1], "", "", child(node, "type") is not None, form=form)
    blank = replace(blank, reexport=node.type == "export_statement", nested=block != TOP_LEVEL)
    if attributes := _ATTRIBUTES.match(source.text, end):
        blank = replace(blank, attributes=attributes[0])
    bindings = []
    for name, local, item in items:
        binding = replace(blank, name=name, local=source[local], offset=local.start_byte if local else start)
        bindings.append(replace(binding, types_only=True, form=INLINE) if child(item, "type") else binding)
    spans = tuple(item.byte_range for _, _, item in items if item)
    yield Statement(*node.byte_range, (start + 1, end - 1), tuple(bindings), spans, block)


def _clause(source: Source, statement: Node) -> Items:
    items: Items = [("*", None, None)] if child(statement, "*") else []
    for part in children(child(statement, "import_clause") or statement):
        if part.type == "identifier":
            items.append(("default", part, None))
        elif part.type in ("namespace_import", "namespace_export"):
            items.append(("", part.children[-1], None))
        for each in children(part, "import_specifier", "export_specifier"):
            items.append((source.field(each, "name"), field(each, "alias") or field(each, "name"), each))
    return items or [("", None, None)]


def _pattern(source: Source, target: Node | None, taken: str) -> Items:
    """Return what a variable's name or pattern binds, or nothing if it has defaults or is nested."""
    if target is not None and target.type == "identifier":
        return [(taken, target, None)]
    items: Items = []
    for each in children(target):
        local = field(each, "value") or each
        if taken or local.type not in ("identifier", "shorthand_property_identifier_pattern"):
            return []
        items.append((source[field(each, "key") or each], local, each))
    return items
