"""The call that a name or a string is given to. The grammars agree enough for one reading to serve all."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from truename.syntax import readings
from truename.syntax.dialect import words
from truename.syntax.loading import dialect_of
from truename.syntax.trail import children
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

_ARGUMENT_LISTS = words("argument_list arguments value_arguments")
# The nodes that pass on what they hold: literals, their entries, and operators that change no value.
_CARRIERS = words("""
    string interpreted_string_literal string_literal template_string argument value_argument keyword_argument
    list tuple array object dictionary pair composite_literal literal_value literal_element keyed_element
    spread_element dictionary_splat list_splat unary_expression parenthesized_expression await
    await_expression non_null_expression satisfies_expression as_expression class_literal variable_name
    array_creation_expression array_element_initializer method_definition
    list_comprehension dictionary_comprehension generator_expression
    slice_type map_type pointer_type struct_type field_declaration_list field_declaration""")
# The nodes whose value is that of their last name, or what a call of that name gives.
_NAMED = words("""
    attribute member_expression selector_expression qualified_type field_access call call_expression
    method_invocation new_expression object_creation_expression member_access_expression
    navigation_expression""")
_INDEXING = words("index_expression slice_expression subscript subscript_expression array_access")
_FUNCTIONS = words(
    "func_literal lambda arrow_function function_expression closure_expression lambda_expression"
)
_LAST_NAME = re.compile(r"([\w$]+)(?:<[^()]*>|\[[^()]*\])?\Z")
_REACH = 200


class Passing(NamedTuple):
    """How a value reaches a call."""

    # Where the last name of what is called stands.
    callee: int
    # Where the last name of the argument before it stands, if that argument ends in a name.
    previous: int | None


def passing(document: Document, offset: int, *, by_element: bool = False) -> Passing | None:
    """Return the call that gets the string or the named value at an offset, alone or within a literal.

    With `by_element`, a call that gets one of the value's elements counts too.
    """
    if dialect_of(document.kind) is None:
        return None
    trail, text = readings.trail_at(document, offset), document.text
    level = 0
    while trail.type(level + 1) in _NAMED and _ends_in(text, trail[level + 1], trail[0]):
        level += 1
    while by_element and trail.type(level + 1) in _INDEXING and trail[level + 1].children[0] == trail[level]:
        level += 1
    level = trail.climb(level, _CARRIERS)
    # A list that is joined to another keeps its elements.
    if trail.type(level) == "list" and trail.type(level + 1) == "binary_operator":
        level = trail.climb(level, {"binary_operator", *_CARRIERS})
    if trail.type(level + 1) not in _ARGUMENT_LISTS:
        return None
    # In `command()(run)` the value goes to what a call of `command` gives.
    made = trail[level + 1].prev_sibling
    first = made.children[-1] if made and made.type in _NAMED else None
    opening = first if first and first.type in _ARGUMENT_LISTS else trail[level + 1]
    callee, given = _name_before(text, opening.start_byte), children(trail[level + 1])
    if callee is None or trail[level] not in given:
        return None
    index = given.index(trail[level])
    return Passing(callee, _name_before(text, given[index - 1].end_byte) if index else None)


def span_after(document: Document, opening: int) -> tuple[int, int]:
    """Return the span of the list of arguments whose bracket stands at an offset."""
    trail = readings.trail_at(document, opening)
    return trail[1].byte_range if trail.type(1) in _ARGUMENT_LISTS else (opening, opening)


def starts_a_function(document: Document, offset: int) -> bool:
    """Return whether the value at an offset is a function literal, and not what a call of one gives."""
    if dialect_of(document.kind) is None:
        return False
    starting = [node for node in readings.trail_at(document, offset).nodes if node.start_byte == offset]
    values = [node for node in starting if node.type != "expression_list"]
    return bool(values) and values[0].type in _FUNCTIONS


def _ends_in(text: str, node: Node, name: Node) -> bool:
    """Return whether a name is the last of an expression, not counting the arguments of a call."""
    last = node.children[-1]
    end = last.start_byte if last.type in _ARGUMENT_LISTS else node.end_byte
    return _name_before(text, end) == name.start_byte


def _name_before(text: str, end: int) -> int | None:
    found = _LAST_NAME.search(text, max(0, end - _REACH), end)
    return found.start() if found else None
