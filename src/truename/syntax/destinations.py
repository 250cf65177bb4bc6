"""Where the value of an expression goes next, in the grammars of Python, JavaScript and Go."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from truename.syntax import readings
from truename.syntax.dialect import words
from truename.syntax.trail import children
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

# The keys that lead from a value to the one within it that is followed, the outermost first.
Path = tuple[str, ...]
# As keys: any element of a collection, and all that lies within decoded data. A tuple's keys are its indexes.
ELEMENT, ALL = "*", "**"
Kind = Literal["argument", "callback", "result", "variable", "unknown"]

_DEEPEST = 200
_CALLS = words("call call_expression new_expression")
_ARGUMENTS = words("argument_list arguments")
_MEMBERS = words("attribute member_expression selector_expression")
_SUBSCRIPTS = words("subscript subscript_expression index_expression")
_PAIRS = words("pair keyed_element")
_TUPLES = words("tuple expression_list pattern_list tuple_pattern array_pattern")
_COLLECTIONS = words("list tuple set array list_comprehension set_comprehension generator_expression")
# The nodes that may have the value of an operand, or its keys.
_CARRIERS = words("""
    object dictionary dictionary_comprehension method_definition keyword_argument spread_element list_splat
    dictionary_splat parenthesized_expression await await_expression non_null_expression expression_list
    composite_literal literal_value literal_element qualified_type slice_type map_type pointer_type
    variadic_argument""")
_OPERATIONS = words("""
    unary_expression binary_expression boolean_operator ternary_expression conditional_expression
    as_expression satisfies_expression""")
# For those with no operator, the position of the condition or the type.
_TESTED_OPERAND = {
    "ternary_expression": 0,
    "conditional_expression": 1,
    "as_expression": 1,
    "satisfies_expression": 1,
}
_LITERAL_FUNCTIONS = words("lambda arrow_function")
_LOOPS = words("for_statement for_in_clause for_in_statement range_clause")
_BINDINGS = words("""
    assignment assignment_expression assignment_statement named_expression variable_declarator var_spec
    short_var_declaration public_field_definition field_definition default_parameter typed_default_parameter
    required_parameter assignment_pattern""")
# The nodes that only test a value, name its type, or drop it.
_ENDS = words("""
    expression_statement if_statement if_clause elif_clause while_statement assert_statement
    not_operator comparison_operator type_query""")
# A type that is made from another, as `Callable[[Row], int]` is. Its value need hold no `Row`.
_GENERIC = re.compile(r"(\w+)[\[<(]|\b(?:keyof|typeof)\b|[{.\]]\[")
_WRITTEN_OUT = re.compile(r"(?:struct ?)?\{[\s\S]*\}")


class Library(NamedTuple):
    """What a language's own collections and generic types do with the values that they hold."""

    # Matches the start of a type whose value is a collection of its argument, as in `list[Row]`.
    containers: re.Pattern[str]
    # Matches the start of one whose value is its argument, as in `Optional[Row]`.
    wrappers: re.Pattern[str] | None = None
    # The names of a method's own object.
    self_names: frozenset[str] = frozenset()
    # The methods that return a collection of the same elements, one of keys and elements, or one element.
    copying: frozenset[str] = frozenset()
    pairing: frozenset[str] = frozenset()
    picking: frozenset[str] = frozenset()
    # The functions that return a collection of the keys and values of their argument.
    pairing_functions: frozenset[str] = frozenset()
    # Those that put an argument into the collection, and those that put in all that it holds.
    adding: frozenset[str] = frozenset()
    merging: frozenset[str] = frozenset()
    # Those that give each element to a function, and those that give it a promise's value.
    visiting: frozenset[str] = frozenset()
    resolving: frozenset[str] = frozenset()
    # Those that return a collection of what their function returns, and those that return just that.
    mapping: frozenset[str] = frozenset()
    chaining: frozenset[str] = frozenset()


class Destination(NamedTuple):
    kind: Kind
    # The last name of the callee, of the function that is called back or that returns the value, or of
    # what is assigned.
    name: int = 0
    path: Path = ()
    # The keys that a pattern takes away from the value, before the rest gets there.
    without: frozenset[str] = frozenset()


_UNKNOWN = Destination("unknown")


def of(
    document: Document, offset: int, path: Path, library: Library, conversions: Container[str] = ()
) -> list[Destination]:
    """Return where the variable, the member or the result of the call at an offset goes. Often nowhere.

    At a key of a literal, or at its type, it is that literal. `conversions` are the members that give their
    object's fields again.
    """
    trail = readings.trail_at(document, offset)
    node = trail[1] if trail.type(1) == "struct_type" else trail[0]
    if len(trail.nodes) > _DEEPEST or node.is_extra or not (node.parent and node.is_named):
        return [_UNKNOWN]
    if node.type == "shorthand_property_identifier":
        path = (_text(document, node), *path)
    if node.parent.type in _MEMBERS and node.parent.named_children[0] != node:
        node = node.parent
    return [*_Walk(document, library, conversions).upwards(_call_of(node) or node, path)]


def caller_back(document: Document, offset: int) -> int | None:
    """Return where the method's name stands that gets the function at an offset as its only argument."""
    node = readings.trail_at(document, offset)[0]
    if node.parent and node.parent.type in _MEMBERS and node.parent.named_children[0] != node:
        node = node.parent
    listed = node.parent
    call = listed.parent if listed and listed.type in _ARGUMENTS and children(listed) == [node] else None
    callee = call and _field(call, "function")
    return callee.named_children[-1].start_byte if callee and callee.type in _MEMBERS else None


def annotated(document: Document, offset: int, library: Library) -> Destination | None:
    """Return the variable or the function that is declared to hold or to return the type at an offset."""
    for node in reversed(readings.trail_at(document, offset).nodes[1:]):
        holder = node.parent
        assert holder
        is_a_result = node in (_field(holder, "return_type"), _field(holder, "result"))
        if not (is_a_result or node == _field(holder, "type")):
            continue
        if holder.type == "parameter_declaration" and not _field(holder, "name"):
            continue
        if holder.type == "composite_literal":
            return None
        # What a type with no name holds says nothing of its own value.
        written = _WRITTEN_OUT.sub("Type", _text(document, node))
        path = (ELEMENT,) * len(library.containers.findall(written))
        bare = library.wrappers.sub("", written) if library.wrappers else written
        if _GENERIC.search(library.containers.sub("", bare)):
            return None
        name = _field(holder, "name", "left", "pattern") or holder.named_children[0]
        found = _function(holder, path) if is_a_result else _named("variable", name, path)
        found = next(_rest_of(document, name, path), found)
        return found if found.kind != "unknown" else None
    return None


def is_a_key(document: Document, offset: int) -> bool:
    """Return whether the name at an offset is a key or a method of an object literal."""
    trail = readings.trail_at(document, offset)
    return trail.type(1) == "object" or (
        trail.type(1) in ("pair", "method_definition") and trail.type(2) == "object"
    )


def value_of_key(document: Document, offset: int) -> tuple[int, int]:
    """Return the span of what a literal has under the key at an offset. It is empty at any other name."""
    trail = readings.trail_at(document, offset)
    return trail[0].end_byte, trail[1 if trail.type(1) == "pair" and trail.fills(0, "key") else 0].end_byte


def scope_around(document: Document, offset: int) -> tuple[int, int] | None:
    """Return the span of the innermost function, function literal or comprehension around an offset."""
    around = reversed(readings.trail_at(document, offset).nodes)
    scopes = (node for node in around if _is_a_function(node) or children(node, "for_in_clause"))
    return next((node.byte_range for node in scopes), None)


def _is_a_function(node: Node) -> bool:
    return node.type in _LITERAL_FUNCTIONS or _field(node, "parameters") is not None


class _Walk:
    def __init__(self, document: Document, library: Library, conversions: Container[str]) -> None:
        self._document = document
        self._library = library
        self._conversions = conversions

    def upwards(self, node: Node, path: Path) -> Iterator[Destination]:
        """Yield what the expressions around a value do with it."""
        parent = node.parent
        assert parent
        kind, first = parent.type, parent.named_children[0]
        if kind in _MEMBERS | _SUBSCRIPTS:
            yield from self._taken_from(parent, path) if first == node else ()
        elif kind in _PAIRS:
            yield from self.upwards(parent, path if first == node else (self._key(first), *path))
        elif kind in _TUPLES and parent.named_child_count > 1:
            yield from self.upwards(parent, (str(children(parent).index(node)), *path))
        elif kind in _COLLECTIONS:
            yield from self.upwards(
                parent, path if node.type in ("spread_element", "list_splat") else (ELEMENT, *path)
            )
        elif kind == "literal_value" and node.type == "literal_element":
            yield from self.upwards(parent, (ELEMENT, *path))
        elif kind in _CARRIERS or kind in _OPERATIONS:
            yield from self.upwards(parent, path) if kind in _CARRIERS or _may_give(parent, node) else ()
        elif kind in _ARGUMENTS or (kind in _CALLS and node.type == "generator_expression"):
            call = parent if kind in _CALLS else parent.parent
            # In `command()(run)` the value goes to what a call of `command` gives.
            while call and call.type in _CALLS:
                call = _field(call, "function", "constructor")
            yield _named("argument", call, path)
        elif kind in ("return_statement", "yield", "yield_expression") or kind in _LITERAL_FUNCTIONS:
            yield from self._returned(parent, (ELEMENT, *path) if kind.startswith("yield") else path)
        elif kind in _BINDINGS or kind in _LOOPS:
            yield from self._assigned(parent, node, path)
        elif kind not in _ENDS:
            yield _UNKNOWN

    def _taken_from(self, access: Node, path: Path) -> Iterator[Destination]:
        """Yield where a member or an element goes, if it is the followed value or holds it."""
        key, call = self._key(access.named_children[-1]), _call_of(access)
        inner = path if path == (ALL,) else path[1:]
        is_method = bool(path and call and access.type in _MEMBERS)
        is_an_element = access.type in _SUBSCRIPTS and ELEMENT in (key, *path[:1])
        library = self._library
        is_visited = is_method and key in library.visiting
        if call and (is_visited or key in library.resolving):
            yield _first_parameter(call, inner if is_visited else path)
        if call and key in library.pairing:
            yield from self._copies(call, path)
        if key in self._conversions and path != (ALL,):
            yield from self.upwards(call or access, path)
        elif call and is_method and key in library.copying | library.pairing:
            yield from self.upwards(call, (ELEMENT, "1", *inner) if key in library.pairing else path)
        elif call and is_method and key in library.picking:
            yield from self.upwards(call, inner)
        elif call and (is_visited or key in library.resolving):
            return
        elif path and not call and (path[0] in (key, ALL) or is_an_element):
            yield from self.upwards(access, inner)
        elif (key == ELEMENT and not path) or (is_method and path[0] == ELEMENT):
            yield _UNKNOWN

    def _copies(self, pairs: Node, path: Path) -> Iterator[Destination]:
        """Yield where the mappings go that a loop over a mapping's pairs fills under the same keys."""
        loop = pairs.parent
        target = _field(loop, "left") if loop and loop.type in _LOOPS else None
        if not (loop and loop.parent and target and target.type in _TUPLES and children(target)):
            return
        key = _text(self._document, children(target)[0])
        made = _field(loop.parent, "body") if loop.type == "for_in_clause" else None
        if made and made.type in _PAIRS and _text(self._document, made.named_children[0]) == key:
            yield from self.upwards(loop.parent, path)
        body = _field(loop, "body")
        filling = re.compile(rf"(\w+)\[{re.escape(key)}\] = ")
        for found in filling.finditer(self._document.text, *body.byte_range) if body else ():
            yield Destination("variable", found.start(), path)

    def _returned(self, node: Node, path: Path) -> Iterator[Destination]:
        """Yield the function at or around a node; for a callback, where its results go."""
        function: Node | None = node
        while function and not _is_a_function(function):
            function = function.parent
        listed = function and function.parent
        call = listed.parent if listed and listed.type in _ARGUMENTS else None
        callee = call and _field(call, "function")
        method = self._key(callee.named_children[-1]) if callee and callee.type in _MEMBERS else ""
        if call and method in self._library.mapping | self._library.chaining:
            yield from self.upwards(call, (ELEMENT, *path) if method in self._library.mapping else path)
        else:
            yield _function(function, path) if function else _UNKNOWN

    def _assigned(self, binding: Node, value: Node, path: Path) -> Iterator[Destination]:
        target = _field(binding, "left", "name", "pattern", "property")
        if target is None or target == value:
            return
        if binding.type in _LOOPS:
            if not path:
                yield _UNKNOWN
                return
            path = path if path == (ALL,) else path[1:]
        if target.type in _TUPLES:
            names = children(target)
            if len(names) > 1 and path and path[0].isdigit() and int(path[0]) < len(names):
                target, path = names[int(path[0])], path[1:]
            elif target.type == "expression_list":
                # In Go a loop's first variable is an index, and a call's last result an error.
                target = names[-1 if binding.type in _LOOPS else 0]
        yield from _rest_of(self._document, target, path)
        if target.type == "object_pattern" and not (path or children(target, "rest_pattern")):
            return
        yield _named("variable", target, path) if target.type not in _SUBSCRIPTS else _UNKNOWN
        if target.type in _MEMBERS | _SUBSCRIPTS:
            holder, key = target.named_children[0], self._key(target.named_children[-1])
            if _text(self._document, holder) not in self._library.self_names:
                yield _named("variable", holder, (key, *path))

    def _key(self, node: Node) -> str:
        """Return the name or the string that is a key, or `ELEMENT` for one that is computed."""
        is_computed = (
            node.parent is not None and node.parent.type in _SUBSCRIPTS and "string" not in node.type
        )
        return ELEMENT if is_computed else _text(self._document, node).strip("\"'")


def _rest_of(document: Document, pattern: Node, path: Path) -> Iterator[Destination]:
    """Yield the variable that gets what is left of an object, as `rest` in `{ id, ...rest }`, if any."""
    listed = children(pattern) if pattern.type == "object_pattern" else []
    taken = frozenset(re.split(r"[\s:=]", _text(document, one))[0] for one in listed)
    for rest in (one for one in listed if one.type == "rest_pattern" and taken.isdisjoint(path[:1])):
        yield _named("variable", rest.named_children[0], path)._replace(
            without=frozenset() if path else taken
        )


def _may_give(operation: Node, operand: Node) -> bool:
    """Return whether an operation's value may be that of an operand, which it may also just test."""
    position, operator = children(operation).index(operand), _field(operation, "operator")
    if operator is None:
        return position != _TESTED_OPERAND.get(operation.type)
    is_an_address = operation.type == "unary_expression" and operator.type in ("&", "*")
    return (
        is_an_address
        or operator.type in ("||", "??", "or")
        or (operator.type in ("&&", "and") and position > 0)
    )


def _first_parameter(call: Node, path: Path) -> Destination:
    """Return the function that a call is given by name, or the first parameter of one that is a literal."""
    function = next(iter(children(_field(call, "arguments"))), None)
    if function and not _is_a_function(function):
        return _named("callback", function, path)
    listed = function and _field(function, "parameters")
    first = next(iter(children(listed)), None) if listed else function and _field(function, "parameter")
    return _named("variable", first and (_field(first, "pattern") or first), path)


def _function(function: Node, path: Path) -> Destination:
    """Return a function as a destination, by its own name or by that of what holds it."""
    name, holder = _field(function, "name"), function.parent
    if name is None and holder and holder.type in _BINDINGS | _PAIRS:
        name = _field(holder, "left", "name", "key", "property")
    return _named("result", name, path)


def _named(kind: Kind, node: Node | None, path: Path) -> Destination:
    last = node.named_children[-1] if node and node.type in _MEMBERS else node
    return Destination(kind, last.start_byte, path) if last and last.type.endswith("identifier") else _UNKNOWN


def _call_of(callee: Node) -> Node | None:
    call = callee.parent
    return (
        call if call and call.type in _CALLS and _field(call, "function", "constructor") == callee else None
    )


def _field(node: Node, *names: str) -> Node | None:
    """Return the first of some fields that a node has."""
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _text(document: Document, node: Node) -> str:
    return document.text[node.start_byte : node.end_byte]
