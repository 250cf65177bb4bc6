"""The parameters and arguments of JavaScript and TypeScript."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from truename import syntax
from truename.languages.semantics.list_reader import span_of
from truename.languages.semantics.parameters import Argument, ArgumentList, Parameter, ParameterList
from truename.languages.semantics.signatures import Signatures
from truename.syntax import Declaration, Site
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, child, children, field
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

_FUNCTIONS = words("arrow_function function_expression generator_function function_type")
_AROUND_A_FUNCTION = words(
    "parenthesized_expression parenthesized_type as_expression satisfies_expression type_annotation"
)
_VARIABLES = words("identifier shorthand_property_identifier_pattern")
_TYPES_OF_LITERALS = {r"true|false": "boolean", r"-?\.?\d[\w.]*": "number", r"[\"'`].*": "string"}
_INTROSPECTION = re.compile(r"\s*\.\s*(?:name|displayName|prototype)\b")

_OWN_CLASS_CALL = re.compile(r"\bnew\s+(?:this\.)?(this|constructor)\s*\(")
_SUPER_CALL = re.compile(r"\b(super)\s*\(")
_NOT_VALUES = words("member_expression binary_expression extends_clause class_heritage type_query")
_TAKES_A_TYPE = re.compile(r"\.(?:toBeInstanceOf|toThrow\w*|instanceOf|throws|rejects|any)\Z")
_GLOBALS = words("""
    undefined console process window document globalThis global navigator location require module exports
    arguments parseInt parseFloat isNaN fetch performance crypto setTimeout structuredClone localStorage""")


class JavaScriptSignatures(Signatures):
    testing = words("if_statement ! typeof")
    supported = True
    omitted = "undefined"
    classes_are_values = True
    ignores_extra_arguments = True
    spreads_anywhere = True
    arguments_object = "arguments"
    defaults_see_parameters = True
    plain_decorators = re.compile(r"(?!)")
    doc_entry = re.compile(r"@(?:param|arg|argument)\s+(?:\{.*?\}\s+)?\[?(?:\.\.\.)?([\w$]+)")
    parameters_sample = "function f(§) {}"
    arguments_sample = "f(§)"
    parameter_lists = words("formal_parameters")
    argument_lists = words("arguments")
    type_lists = words("type_arguments type_parameters optional_chain ?. ?")
    paths = words("member_expression")
    wrappers = words("parenthesized_expression non_null_expression instantiation_expression")
    calls = words("call_expression new_expression")
    effects = words("""
        await_expression yield_expression assignment_expression augmented_assignment_expression
        update_expression""")
    closures = words("arrow_function function_expression generator_function method_definition")
    variables = words("identifier shorthand_property_identifier this")
    pure_calls = re.compile(
        r"String|Number|Boolean|Math\.(?!random)\w+|Object\.(?:keys|values|entries)|JSON\.stringify"
        r"|new (?:Map|Set|Error|Date)\b.*|.*\.(?:toString|toLowerCase|toUpperCase|trim|slice)"
        r"|.*\.(?:(?:lastI|i)ndexOf|includes|(?:starts|ends)With|split|charAt|substring|pad(?:Start|End))"
    )

    def problem(self, parameters: Sequence[Parameter]) -> str:
        """Return why the order is not allowed. A default may precede a required parameter; a `?` may not."""
        for first, second in pairwise(parameters):
            if (first.is_variadic or not first.default) and (found := super().problem([first, second])):
                return found
        return ""

    def adapted(
        self, added: Parameter, document: Document, target: ParameterList, *, first: bool
    ) -> Parameter:
        name = f"...{added.name}" if added.is_variadic else added.name
        if document.kind.dialect.endswith(":JavaScript"):
            if not added.type:
                return added
            return replace(added, text=f"{name} = {added.default}" if added.default else name)
        if target.has_body or not (added.default or added.is_field):
            return added
        # A signature without a body can only say that the parameter is optional.
        literal = (type_ for form, type_ in _TYPES_OF_LITERALS.items() if re.fullmatch(form, added.default))
        mark = "?" if added.optional else ""
        return replace(added, text=f"{name}{mark}: {added.type or next(literal, 'any')}", default="")

    def is_neutral(self, document: Document, site: Site) -> bool:
        trail, source = self._trail(document, site.offset)
        assert trail and source
        in_type = trail.above({"type_query"}, 3) is not None
        # A constant that is given the function holds nothing else, and its calls are rewritten.
        level = trail.above({"variable_declarator"}, 3) if site.alias else None
        is_constant = (
            level and source[trail[level + 1]].startswith("const") and not field(trail[level], "type")
        )
        return (
            in_type
            or super().is_neutral(document, site)
            or bool(is_constant)
            or bool(_INTROSPECTION.match(document.text, site.offset + len(site.word)))
        )

    def constructions(self, document: Document, kind: Declaration, *, own: bool) -> list[Site]:
        found = (_OWN_CLASS_CALL if own else _SUPER_CALL).finditer(document.text, kind.start, kind.end)
        calls = (Site(one[1], one.start(1), "call") for one in found)
        inner = [
            one for one in syntax.declarations(document) if one.kind == "class" and kind.start < one.start
        ]
        return [
            site
            for site in calls
            if self.arguments(document, site) and not any(one.start <= site.offset < one.end for one in inner)
        ]

    def passes_class(self, document: Document, site: Site) -> bool:
        """Return whether a class is an argument or a value, and not a type, a base or a mere qualifier."""
        trail, source = self._trail(document, site.offset)
        assert trail and source
        level = 1 if trail.type(1) == "member_expression" and trail.fills(0, "property") else 0
        if trail.type(0) == "type_identifier" or trail.type(level + 1) in _NOT_VALUES:
            return False
        callee = source.field(trail[level + 2], "function") if trail.type(level + 1) == "arguments" else ""
        return not _TAKES_A_TYPE.search(callee[-40:])

    def misses_undefined(self, document: Document, name: str) -> bool:
        return document.kind.dialect.endswith(":JavaScript") and name[0].islower() and name not in _GLOBALS

    def may_break(self, document: Document, offset: int) -> bool:
        return True

    def _parameters(
        self, source: Source, trail: Trail, declaration: Declaration | None
    ) -> ParameterList | None:
        if found := super()._parameters(source, trail, declaration):
            return found
        function = _function_of(trail)
        if only := field(function, "parameter"):
            name = source[only]
            parameter = Parameter(name, "positional", name, variables=(name,), index=0)
            span = only.byte_range
            return ParameterList(span=span, items=(span,), parameters=(parameter,), bracketed=False)
        listed = field(function, "parameters")
        return self._parameter_list(source, listed) if listed else None

    def _parameter(self, source: Source, nodes: list[Node]) -> Parameter | None:
        node = nodes[-1]
        pattern = field(node, "pattern") or field(node, "left") or node
        default = source[field(node, "value") or field(node, "right")]
        rest = pattern.type == "rest_pattern"
        return Parameter(
            source[children(pattern)[0] if rest else pattern],
            "receiver" if pattern.type == "this" else "rest" if rest else "positional",
            source.text[slice(*span_of(nodes))],
            source.field(node, "type").removeprefix(":").strip(),
            default,
            rest or bool(default) or node.type == "optional_parameter",
            tuple(source[one] for one in _bound_by(pattern)),
            child(node, "accessibility_modifier", "readonly", "override_modifier") is not None,
        )

    def _arguments(self, source: Source, trail: Trail) -> ArgumentList | None:
        if found := super()._arguments(source, trail):
            return found
        if listed := _given_to_a_module(source, trail):
            return self._argument_list(source, listed)
        level = 1 if trail.type(1) == "member_expression" and trail.fills(0, "property") else 0
        callee, holder = trail[level], trail[level + 1]
        if holder.type == "new_expression" and not field(holder, "arguments"):
            return ArgumentList(
                span=(holder.end_byte, holder.end_byte), items=(), arguments=(), bracketed=False
            )
        through_call = field(holder, "object") == callee and source.field(holder, "property") == "call"
        listed = field(trail[level + 2], "arguments") if through_call else None
        found = self._argument_list(source, listed) if listed and listed.type == "arguments" else None
        if found is None or not found.arguments or found.arguments[0].spread:
            return None
        return replace(found, skipped=1)

    def _argument(self, source: Source, node: Node, argument: Argument) -> Argument:
        if node.type == "spread_element":
            return replace(argument, spread="rest", value=span_of(children(node)))
        return argument


def _given_to_a_module(source: Source, trail: Trail) -> Node | None:
    """Return the second list of `require("./a")(1)`, if the trail ends in the specifier of such a call."""
    if trail.type(1) != "string" or source.field(trail[3], "function") != "require":
        return None
    level = trail.climb(3, {"parenthesized_expression"})
    is_called = trail.fills(level, "function") or trail.fills(level, "constructor")
    return field(trail[level + 1], "arguments") if is_called else None


def _function_of(trail: Trail) -> Node | None:
    """Return the function, or the function type, that the name at the trail's end is given."""
    holder = trail[trail.climb(0, {"member_expression", "string"}) + 1]
    if holder.type in _FUNCTIONS:
        return holder
    for name in ("value", "right", "type"):
        value = field(holder, name)
        while value is not None and value.type in _AROUND_A_FUNCTION:
            value = next(iter(children(value)), None)
        if value is not None and value.type in _FUNCTIONS:
            return value
    return None


def _bound_by(pattern: Node) -> list[Node]:
    """Return the variables that a pattern introduces, without its keys and its defaults."""
    if pattern.type in _VARIABLES:
        return [pattern]
    inner = field(pattern, "value") or field(pattern, "left")
    return [one for part in ([inner] if inner else children(pattern)) for one in _bound_by(part)]
