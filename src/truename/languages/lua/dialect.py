"""Lua."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, words
from truename.syntax.facts import Declaration, Import, Kind, Site
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

_REQUIRE = re.compile(r"""\brequire\s*\(?\s*["']([^"'\n]+)["']""")
METAMETHODS = words("""
    __index __newindex __call __tostring __name __metatable __mode __gc __close __len __pairs __concat __eq
    __lt __le __add __sub __mul __div __idiv __mod __pow __unm __band __bor __bxor __bnot __shl __shr""")


class Lua(Dialect):
    grammar = "tree_sitter_lua"
    keywords = words("""
        and break do else elseif end false for function goto if in local nil not or repeat return then true
        until while""")
    strings = words("string")
    members = pairs(dot_index_expression="table field", method_index_expression="table method")
    calls = table("function_call.name")
    wrappers = table("parenthesized_expression")
    bindings = table("parameters for_generic_clause.0 for_numeric_clause.name variable_declaration")
    patterns = table("variable_list")
    keys = table("field.name")
    writes = table("assignment_statement.0")
    declaring = words("function_declaration assignment_statement function_definition")
    closures = words("function_definition")
    values_nest = True

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node = place.node
        if node.type == "function_declaration":
            yield from self._named(place, field(node, "name"), node, node)
        elif node.type == "function_definition":
            if place.trail.type(1) == "field":
                yield from self._named(place, field(place.trail[1], "name"), place.trail[1], node)
        else:
            values = children(child(node, "expression_list"))
            for index, target in enumerate(children(child(node, "variable_list"))):
                function = values[index] if index < len(values) else None
                function = function if function and function.type == "function_definition" else None
                if function or not (place.in_body or (place.source[target], "seen") in place.state):
                    place.state[place.source[target], "seen"] = True
                    whole = place.trail[place.trail.climb(0, {"variable_declaration"})]
                    yield from self._named(place, target, whole, function)

    def _named(
        self, place: DeclarationContext, path: Node | None, whole: Node, function: Node | None
    ) -> Iterator[Declaration]:
        name = self.last_name(path)
        if path is None or name is None:
            return
        owner = self.last_name(field(path, "table"))
        kind: Kind = "field" if owner else "variable"
        if function:
            kind = "method" if path.type == "method_index_expression" else "function"
        found = place.new(name, kind, whole=whole, implicit=place.source[name] in METAMETHODS)
        if listed := field(function, "parameters"):
            found.signature = (found.start, listed.end_byte)
        if owner:
            found.scope, found.owner_offset = (
                tuple(place.source.field(path, "table").split(".")),
                owner.start_byte,
            )
        yield found

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        if site.write and site.role == "use" and trail.type(3) == "variable_declaration":
            return replace(site, role="binding")
        return site

    def imports(self, source: Source) -> Iterator[Import]:
        trail = Trail(source.root)
        for found in _REQUIRE.finditer(source.text):
            if trail.seek(found.start(), found.start() + 1).type == "identifier":
                yield Import(found[1], found.start(1))
