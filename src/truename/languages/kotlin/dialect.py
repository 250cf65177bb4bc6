"""Kotlin's syntax."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.namespaces import dotted_names, used_name
from truename.syntax import textual
from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, words
from truename.syntax.facts import Declaration, Import, Kind, Role, Site
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

_NAMED: dict[str, Kind] = {
    "class_declaration": "class",
    "object_declaration": "class",
    "companion_object": "class",
    "type_alias": "type",
    "enum_entry": "enum_member",
    "function_declaration": "function",
    "secondary_constructor": "constructor",
}
_BODIES = ("class_body", "enum_class_body", "function_body", "block", "getter", "property_delegate", "=")
_DOLLAR_PREFIX = re.compile(r'(?<=[\s(=,])\$\$+(?=")')
_CLASS_HEAD = re.compile(
    r"\bclass\s+\w+(?:<[^{}()]*>)?(?:\s+(?:@[\w.]+|private|internal|protected|public|actual))*\s+constructor\b"
)
_CALLED_BY_THE_RUNTIME = words("main toString equals hashCode finalize")


class Kotlin(Dialect):
    grammar = "tree_sitter_kotlin"
    keywords = words("""
        as break class continue do else false for fun if in interface is null object package return super this
        throw true try typealias typeof val var when while""")
    comments = words("line_comment block_comment shebang")
    strings = words("string_literal multiline_string_literal")
    members = pairs(navigation_expression="0 -1")
    calls = table("call_expression.0 infix_expression.1")
    wrappers = table("parenthesized_expression")
    bindings = table("parameter.0 variable_declaration.0 type_parameter.0 catch_block.0")
    writes = table("assignment.left")
    aliases = pairs(type_alias="type -1")
    import_statements = words("import")
    declaring = frozenset(_NAMED) | words("property_declaration class_parameter")
    closures = words("lambda_literal anonymous_function anonymous_initializer getter setter")
    values_nest = True

    def prepare(self, text: str) -> str:
        """Blank out the dollar signs before a string, and the line breaks before a primary constructor."""
        text = _DOLLAR_PREFIX.sub(lambda found: " " * len(found[0]), text)
        return _CLASS_HEAD.sub(lambda found: re.sub(r"\s", " ", found[0]), text)

    def spells_name(self, word: str) -> bool:
        return word.isidentifier() or re.fullmatch(r"`[^`\r\n.;\[\]/<>:\\]+`", word) is not None

    def last_name(self, node: Node | None) -> Node | None:
        while node is not None and node.type in ("constructor_invocation", "explicit_delegation"):
            node = node.named_child(0)
        if node is not None and node.type == "user_type":
            return children(node, "identifier")[-1] if child(node, "identifier") else None
        return super().last_name(node)

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node = place.node
        modifiers = {place.source[each] for each in children(child(node, "modifiers"))}
        if node.type in _NAMED:
            # The members of a companion with no name count as its class's, through which they are called.
            if name := field(node, "name") or child(node, "identifier", "constructor"):
                yield self._named(place, name, modifiers)
        elif node.type == "class_parameter":
            if child(node, "val", "var") and (name := child(node, "identifier")):
                yield _declaration(place, name, "field")
        elif not place.in_body or place.trail.type(1) == "class_body":
            kind: Kind = "field" if place.owner else "variable"
            if "const" in modifiers or child(node, "getter", "setter"):
                kind = "constant" if "const" in modifiers else "property"
            if name := child(child(node, "variable_declaration"), "identifier"):
                found = _declaration(place, name, kind)
                found.abstract = _is_abstract(place, modifiers)
                yield found

    def _named(self, place: DeclarationContext, name: Node, modifiers: set[str]) -> Declaration:
        node, kind = place.node, _NAMED[place.node.type]
        if kind == "function" and place.trail.type(1) in ("class_body", "enum_class_body"):
            kind = "method"
        elif child(node, "interface") or "annotation" in modifiers:
            kind = "interface"
        elif "enum" in modifiers:
            kind = "enum"
        found = _declaration(place, name, kind)
        listed = children(child(node, "delegation_specifiers"))
        found.bases = place.bases(children(each)[-1] for each in listed if children(each))
        found.abstract = kind == "method" and _is_abstract(place, modifiers)
        found.prototype = not {"expect", "external"}.isdisjoint(modifiers)
        found.implicit = "operator" in modifiers or kind == "constructor"
        found.implicit |= kind in ("function", "method") and found.name in _CALLED_BY_THE_RUNTIME
        return found

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        holder = trail[1]
        if site.role == "import":
            alias = child(trail[2], "identifier") if holder.type == "qualified_identifier" else None
            if holder.type == "import" and child(holder, "as"):
                return replace(site, role="binding")
            last = trail[0].end_byte == holder.end_byte
            named = (source[alias], alias.start_byte) if alias and last else None
            return replace(site, receiver=textual.receiver(source.text, site.offset), alias=named)
        if site.role == "declaration":
            return site
        following = trail[0].next_sibling
        if holder.type == "value_argument" and following and following.type == "=":
            return replace(site, role="keyword")
        if holder.type == "class_parameter" and following and following.type == ":":
            return replace(site, role="binding")
        if holder.type == "user_type":
            last = self.last_name(holder) == trail[0]
            called = last and trail.type(2) in ("constructor_invocation", "annotation")
            alias = field(trail[2], "type") if last and trail.type(2) == "type_alias" else None
            return replace(
                site,
                role="call" if called else "use",
                receiver=textual.receiver(source.text, site.offset),
                alias=(source[alias], alias.start_byte) if alias else None,
            )
        return site

    def string_role(self, source: Source, trail: Trail, level: int, start: int, end: int) -> Role | None:
        # The grammar takes `$name` for text.
        templated = source.text.endswith("$", 0, start) and trail.type(0) == "string_content"
        return "use" if templated and not source.text.endswith("\\$", 0, start) else None

    def imports(self, source: Source) -> Iterator[Import]:
        for statement in children(source.root, "import"):
            if path := child(statement, "qualified_identifier"):
                written = source[path].replace("`", "") + (".*" if child(statement, "*") else "")
                module, _, name = written.rpartition(".")
                yield Import(
                    module, path.start_byte, ((name, source[child(statement, "identifier")] or name),)
                )

    def paths(self, source: Source) -> Iterator[Import]:
        header = children(source.root, "package_header", "import")
        seen = {local for each in self.imports(source) for _, local in each.names}
        package = tuple(filter(None, self.package(source).split(".")))
        for written, offset in dotted_names(source, header[-1].end_byte if header else 0):
            if written not in seen and written.partition(".")[0] not in seen:
                seen.add(written)
                yield used_name(written, offset, package)

    def package(self, source: Source) -> str:
        return source[child(child(source.root, "package_header"), "qualified_identifier")].replace("`", "")


def _declaration(place: DeclarationContext, name: Node, kind: Kind) -> Declaration:
    node = place.node
    modifiers = child(node, "modifiers")
    parts = [
        *(modifiers.children if modifiers else ()),
        *(each for each in node.children if each != modifiers),
    ]
    head = next((each for each in parts if each.type != "annotation" and not each.is_extra), node)
    marks = (children(each)[-1] for each in children(modifiers, "annotation") if children(each))
    body = None if kind == "type" else child(node, *_BODIES)
    found = place.new(name, kind, head=head.start_byte, body=body, decorators=place.decorators(marks))
    if found.name.startswith("`"):
        found.name, found.offset = found.name.strip("`"), found.offset + 1
    return found


def _is_abstract(place: DeclarationContext, modifiers: set[str]) -> bool:
    in_interface = place.owner is not None and place.owner.kind == "interface"
    return "abstract" in modifiers or (in_interface and "private" not in modifiers)
