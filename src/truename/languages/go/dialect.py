"""Go."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, words
from truename.syntax.facts import Declaration, Import, Kind, Role
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

_TYPES: dict[str, Kind] = {"struct_type": "struct", "interface_type": "interface"}
# Methods that the standard library looks for at run time, so that no compiler misses them.
_ASKED_FOR = re.compile(r"(?:Go)?String|Unwrap|LogValue|(?:Unm|M)arshal[A-Z]\w*|Gob(?:En|De)code")
_VALUES: dict[str, Kind] = {"const_spec": "constant", "var_spec": "variable", "field_declaration": "field"}


class Go(Dialect):
    grammar = "tree_sitter_go"
    keywords = words("""
        break case chan const continue default defer else fallthrough for func go goto if import interface map
        package range return select struct switch type var""")
    builtin_types = words("""
        any bool byte complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string uint
        uint8 uint16 uint32 uint64 uintptr""")
    identifiers = words("identifier type_identifier field_identifier package_identifier")
    strings = words("interpreted_string_literal raw_string_literal")
    members = pairs(selector_expression="operand field", qualified_type="package name")
    calls = table("call_expression.function composite_literal.type type_conversion_expression.type")
    wrappers = table("""
        parenthesized_expression parenthesized_type generic_type.type pointer_type literal_element
        type_instantiation_expression.type""")
    bindings = table("""
        parameter_declaration.name variadic_parameter_declaration.name type_parameter_declaration.name
        short_var_declaration.left var_spec.name const_spec.name range_clause.left receive_statement.left
        type_switch_statement.alias field_declaration.name""")
    patterns = table("expression_list")
    lists = words("expression_list")
    keys = table("keyed_element.key")
    writes = table("assignment_statement.left inc_statement dec_statement")
    aliases = pairs(
        short_var_declaration="left right",
        assignment_statement="left right",
        var_spec="name value",
        const_spec="name value",
        type_alias="name type",
    )
    import_statements = words("import_spec")
    declaring = words("function_declaration method_declaration method_elem type_spec type_alias") | set(
        _VALUES
    )
    closures = words("func_literal")
    values_nest = True

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node = place.node
        if node.type in _VALUES:
            if not place.in_body and (node.type != "field_declaration" or place.parent):
                whole = _statement(place)
                for each in node.children_by_field_name("name"):
                    if each.is_named and place.source[each] != "_":
                        yield place.new(each, _VALUES[node.type], whole=whole)
        elif (name := field(node, "name")) is None:
            return
        elif node.type == "method_elem":
            if not place.in_body:
                yield place.new(name, "method", abstract=True)
        elif node.type in ("type_spec", "type_alias"):
            yield self._type(place, name)
        else:
            yield self._function(place, name)

    def _type(self, place: DeclarationContext, name: Node) -> Declaration:
        shape = field(place.node, "type")
        kind = _TYPES.get(shape.type if shape else "", "type")
        embedded: list[Node | None] = []
        body = None
        if kind == "struct":
            body = child(shape, "field_declaration_list")
            embedded = [field(each, "type") for each in children(body) if not field(each, "name")]
        elif kind == "interface":
            body = child(shape, "{")
            elements = children(shape, "type_elem")
            embedded = [each.named_child(0) for each in elements if each.named_child_count == 1]
        bases = tuple(base for base in place.bases(embedded) if base.name)
        return place.new(name, kind, whole=_statement(place), body=body, bases=bases)

    def _function(self, place: DeclarationContext, name: Node) -> Declaration:
        body = field(place.node, "body")
        found = place.new(name, "function", body=body, prototype=body is None)
        receiver = child(field(place.node, "receiver"), "parameter_declaration")
        if owner := self.last_name(field(receiver, "type")):
            found.kind, found.scope, found.owner_offset = "method", (place.source[owner],), owner.start_byte
            found.implicit = bool(_ASKED_FOR.fullmatch(found.name))
        else:
            linked = rf"^//(?:export|go:linkname) {re.escape(found.name)}\b"
            above = place.source.text[max(0, found.start - 300) : found.start]
            found.implicit = found.name in ("main", "init") or (
                "//" in above and bool(re.search(linked, above, re.MULTILINE))
            )
        return found

    def string_role(self, source: Source, trail: Trail, level: int, start: int, end: int) -> Role | None:
        """An option in a field's tag may name another field, as in `validate:"eqfield=Password"`."""
        is_option = trail.type(level + 1) == "field_declaration" and source.text[start - 1] in "=:"
        return "string" if is_option and source.text[start].isupper() else None

    def imports_end(self, text: str) -> int:
        first = re.search(r"\n(?:func|type|var|const) ", text)
        return first.start() + 1 if first else len(text)

    def imports(self, source: Source) -> Iterator[Import]:
        for statement in children(source.root, "import_declaration"):
            for spec in children(child(statement, "import_spec_list") or statement, "import_spec"):
                if path := field(spec, "path"):
                    name = source.field(spec, "name")
                    names = (("*", "*" if name == "." else name),) if name else ()
                    yield Import(source[path][1:-1], path.start_byte + 1, names)

    def package(self, source: Source) -> str:
        return source[child(child(source.root, "package_clause"), "package_identifier")]


def _statement(place: DeclarationContext) -> Node:
    """A specification with its keyword, unless it is one of a group."""
    around = place.trail[1]
    alone = around.type in ("type_declaration", "const_declaration", "var_declaration")
    return around if alone and around.child(1) == place.node else place.node
