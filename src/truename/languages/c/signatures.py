"""The parameters and arguments of C and C++, and those of their macros."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.semantics.list_reader import span_of
from truename.languages.semantics.parameters import (
    Argument,
    ArgumentList,
    Item,
    Parameter,
    ParameterKind,
    ParameterList,
)
from truename.languages.semantics.signatures import Signatures
from truename.syntax import Declaration, Site
from truename.syntax.dialect import words
from truename.syntax.trail import Trail, children, field
from truename.text.document import Document
from truename.text.file_kind import FileKind

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

# A list with one of these in it has other items in each configuration.
_DIRECTIVE = re.compile(r"\n[ \t]*#")
_MACRO_PARAMETERS = re.compile(r"\(([\w\s,.\\]*)\)")
_MACRO_PARAMETER = re.compile(r"[\w.]+")


class CSignatures(Signatures):
    supported = True
    spreads_anywhere = True
    parameters_sample = "void f(§);"
    arguments_sample = "void g() { return f(§); }"
    parameter_lists = words("parameter_list")
    argument_lists = words("argument_list initializer_list")
    type_lists = words("template_argument_list")
    paths = words("field_expression qualified_identifier")
    wrappers = words("""
        parenthesized_expression parenthesized_declarator template_function template_method template_type
        dependent_name""")
    calls = words("call_expression")
    effects = words(
        "assignment_expression update_expression new_expression delete_expression co_await_expression"
    )
    closures = words("lambda_expression sizeof_expression")
    variables = words("identifier this")
    pure_calls = re.compile(
        r"strlen|(?:static|const|reinterpret)_cast<.*>|std::string|.*(?:\.|->)(?:size|length|c_str|data|empty)"
    )
    # A macro's body, and `Cart cart(a, b);`, which reads as a prototype.
    misses_calls = True

    def parameters(self, document: Document, declaration: Declaration) -> ParameterList | None:
        if declaration.kind != "macro":
            return super().parameters(document, declaration)
        listed = _MACRO_PARAMETERS.match(document.text, declaration.offset + len(declaration.name))
        if listed is None:
            return None
        found = list(_MACRO_PARAMETER.finditer(document.text, *listed.span(1)))
        parameters = (replace(_of_macro(one[0]), index=index) for index, one in enumerate(found))
        items = tuple(one.span() for one in found)
        return ParameterList(span=listed.span(1), items=items, parameters=tuple(parameters))

    def parse_parameters(self, kind: FileKind, text: str) -> tuple[Parameter, ...] | None:
        """Return the parameters of a text. A lone word is one of a macro, and not the name of a type."""
        if text.isidentifier():
            return (_of_macro(text),)
        return super().parse_parameters(kind, text)

    def unlisted_constructions(self, document: Document, name: str) -> list[Site]:
        """Return where a class takes over the constructors of its base: `using Base::Base`."""
        word = re.escape(name)
        taking = re.finditer(rf"\busing\s+(?:\w*::)*{word}(?:<[^;]*>)?::({word})\s*;", document.text)
        return [Site(name, found.start(1), "use") for found in taking]

    def adapted(
        self, added: Parameter, document: Document, target: ParameterList, *, first: bool
    ) -> Parameter:
        """Return the parameter without its default for any but the first declaration, which alone has it."""
        if first or not added.default:
            return added
        return replace(added, text=added.text.removesuffix(added.default).rstrip().removesuffix("=").rstrip())

    def items(self, document: Document, old: ParameterList, new: Sequence[Parameter]) -> list[Item]:
        """Return the entries. In C, an empty list would leave the parameters unspecified."""
        of_macro = any(not one.type for one in old.parameters)
        if new or of_macro or not _is_plain_c(document):
            return super().items(document, old, new)
        return [Item(None, "void")]

    def _parameter_list(self, source: Source, node: Node) -> ParameterList | None:
        return None if _DIRECTIVE.search(source[node]) else super()._parameter_list(source, node)

    def _argument_list(self, source: Source, node: Node) -> ArgumentList | None:
        return None if _DIRECTIVE.search(source[node]) else super()._argument_list(source, node)

    def _has_body(self, node: Node) -> bool:
        holder = node.parent
        while holder is not None and holder.type.endswith("declarator"):
            holder = holder.parent
        return holder is not None and holder.type == "function_definition"

    def _parameter(self, source: Source, nodes: list[Node]) -> Parameter | None:
        node, text = nodes[-1], source.text[slice(*span_of(nodes))]
        if text == "void":
            return None
        name = source[_name_in(field(node, "declarator"))]
        rest = text == "..." or node.type.startswith("variadic")
        default = source.field(node, "default_value")
        kind: ParameterKind = "rest" if rest else "positional"
        variables = (name,) if name else ()
        return Parameter(
            name, kind, text, source.field(node, "type"), default, rest or bool(default), variables
        )

    def _arguments(self, source: Source, trail: Trail) -> ArgumentList | None:
        """Return a call's arguments. In `Cart cart(1)` a site may be the type as well as the variable."""
        level = trail.climb(0, {"qualified_identifier", "template_type"})
        if trail.type(level + 1) == "declaration" and trail.fills(level, "type"):
            declarators = trail[level + 1].children_by_field_name("declarator")
            value = field(declarators[0], "value") if len(declarators) == 1 else None
            direct = value is not None and value.type in self.argument_lists
            return self._argument_list(source, value) if value and direct else None
        return super()._arguments(source, trail)

    def _argument(self, source: Source, node: Node, argument: Argument) -> Argument:
        if node.type == "parameter_pack_expansion" or source[node] == "__VA_ARGS__":
            return replace(argument, spread="rest")
        return argument


def _of_macro(text: str) -> Parameter:
    name = text.removesuffix("...")
    if name == text:
        return Parameter(name, "positional", text, variables=(name,))
    return Parameter(name, "rest", text, optional=True, variables=(name or "__VA_ARGS__",))


def _name_in(declarator: Node | None) -> Node | None:
    """Return the identifier that a declarator declares, or None for an abstract one."""
    while declarator is not None and declarator.type != "identifier":
        inner = (part for part in children(declarator) if part.type.endswith(("declarator", "identifier")))
        declarator = field(declarator, "declarator") or (
            None if declarator.type.startswith("abstract") else next(inner, None)
        )
    return declarator


def _is_plain_c(document: Document) -> bool:
    if document.kind.dialect.endswith(":Header"):
        return not re.search(r"::|\b(?:class|namespace|template)\s*[\w<]+\s*[{:<;]", document.text)
    return document.kind.dialect.endswith(":C")
