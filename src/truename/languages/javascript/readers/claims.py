"""The places at which TypeScript code declares what type a value has, and nothing tests that."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from truename.languages.semantics.formats import Claim
from truename.syntax import Site, readings
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, children, field
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

_AROUND_A_TYPE = words("""
    array_type union_type intersection_type parenthesized_type readonly_type nested_type_identifier
    generic_type type_arguments type_annotation object_type property_signature""")
# The expressions whose value is, or lies within, that of their first operand.
_TRANSPARENT = words("""
    await_expression parenthesized_expression non_null_expression as_expression subscript_expression""")
_FUNCTIONS = words("function_declaration function_expression arrow_function method_definition")
# What a hover shows between a callee's name and its parameters.
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?:: )?<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>(?=\()")
_ANYTHING = re.compile(r"(?<![,<] )\b(?:any|unknown)\b(?!,)")


def at(document: Document, kind: Site) -> Iterator[Claim]:
    """Yield the values that a site of a type is asserted of, declared for, or given as a call's argument."""
    trail = readings.trail_at(document, kind.offset)
    level = trail.climb(0, _AROUND_A_TYPE)
    written, parent = trail[level], trail[level + 1]
    values: list[Node | None] = []
    if parent.type in ("as_expression", "type_assertion"):
        values += (one for one in children(parent) if one != written)
    elif parent.type == "variable_declarator" and written.type == "type_annotation":
        values.append(field(parent, "value"))
    elif parent.type in _FUNCTIONS and written.type == "type_annotation":
        values += _returned(field(parent, "body"))
    elif parent.type == "call_expression" and written.type == "type_arguments" and _is_given_a_key(parent):
        values.append(parent)
    is_asserted = parent.type not in ("variable_declarator", *_FUNCTIONS)
    for value in values:
        names = tuple(_names(document, value, trail))
        # What Svelte gives a component comes from the project's own tags, which its server checks.
        if names and not document.text.startswith("$props(", names[0]):
            yield Claim(names, is_asserted)


def is_on_trust(claim: Claim, hover: str, types: Collection[str]) -> bool:
    """Return whether a library's function or member cannot know that its value has one of some types."""
    ours = re.compile(rf"\b(?:{'|'.join(map(re.escape, types))})\b")
    shown = _TYPE_ARGUMENTS.sub("", hover)
    marks = [*re.finditer(r"\)(?::| =>) ", shown)] or [*re.finditer(": ", shown)]
    given, result = (shown[: marks[-1].start()], shown[marks[-1].end() :]) if marks else (shown, "any")
    return not ours.search(given) and bool(
        claim.is_asserted or ours.search(result) or _ANYTHING.search(result)
    )


def _is_given_a_key(call: Node) -> bool:
    """Return whether a call's first argument is a string, such as a query or the name of a setting."""
    listed = field(call, "arguments")
    first = next(iter(children(listed)), None) if listed and listed.type == "arguments" else listed
    return first is not None and first.type in ("string", "template_string")


def _returned(body: Node | None) -> list[Node]:
    """Return the values that the body of a function gives back."""
    if body is None or body.type != "statement_block":
        return [body] if body else []
    found, pending = [], [body]
    while pending:
        node = pending.pop()
        found += children(node)[:1] if node.type == "return_statement" else []
        pending += (one for one in children(node) if one.type not in _FUNCTIONS)
    return found


def _names(document: Document, value: Node | None, around: Trail) -> Iterator[int]:
    """Yield where the names of a chain of calls and members stand, the last first, also through variables."""
    seen: set[Node] = set()
    while value is not None and value not in seen:
        seen.add(value)
        if value.type in _TRANSPARENT:
            value = next(iter(children(value)), None)
        elif value.type == "call_expression":
            value = field(value, "function")
        elif value.type == "member_expression":
            yield (field(value, "property") or value).start_byte
            value = field(value, "object")
        elif value.type == "identifier":
            name, value = value, _first_value(document, value, around)
            yield from () if value else (name.start_byte,)
        else:
            value = field(value, "left") if value.type == "binary_expression" else None


def _first_value(document: Document, name: Node, around: Trail) -> Node | None:
    """Return the initializer of a variable that a block around a place declares with no type."""
    word = re.compile(rf"(?<![\w$]){re.escape(document.text[slice(*name.byte_range)])}(?![\w$])")
    for block in (node for node in reversed(around.nodes) if node.type in ("statement_block", "program")):
        declarators = (one for each in children(block, "lexical_declaration") for one in children(each))
        for one in declarators:
            pattern = field(one, "name")
            if pattern and not field(one, "type") and word.search(document.text, *pattern.byte_range):
                return field(one, "value")
    return None
