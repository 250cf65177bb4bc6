"""Java."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, words
from truename.syntax.facts import Declaration, Import, Kind, Site
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from truename.syntax.source import Source

_NAMED: dict[str, Kind] = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
    "enum_constant": "enum_member",
    "method_declaration": "method",
    "annotation_type_element_declaration": "method",
    "constructor_declaration": "constructor",
    "compact_constructor_declaration": "constructor",
}
_ANNOTATIONS = ("annotation", "marker_annotation")
_CALLED_UNNAMED = words("""
    main toString equals hashCode finalize
    readObject readObjectNoData writeObject readResolve writeReplace""")


class Java(Dialect):
    grammar = "tree_sitter_java"
    keywords = words("""
        abstract assert boolean break byte case catch char class const continue default do double else enum
        extends false final finally float for goto if implements import instanceof int interface long native
        new null package private protected public return short static strictfp super switch synchronized this
        throw throws transient true try void volatile while""")
    builtin_types = words("var")
    name_extras = "$"
    identifiers = words("identifier type_identifier")
    comments = words("line_comment block_comment")
    strings = words("string_literal")
    members = pairs(
        field_access="object field",
        method_invocation="object name",
        method_reference="0 -1",
        scoped_identifier="scope name",
        scoped_type_identifier="0 -1",
    )
    calls = table("object_creation_expression.type annotation.name marker_annotation.name")
    wrappers = table("parenthesized_expression generic_type.0")
    bindings = table("""
        formal_parameter.name variable_declarator.name enhanced_for_statement.name resource.name
        catch_formal_parameter.name lambda_expression.parameters inferred_parameters type_parameter
        instanceof_expression.name""")
    keys = table("element_value_pair.key")
    writes = table("assignment_expression.left update_expression")
    import_statements = words("import_declaration")
    declaring = frozenset(_NAMED) | words("field_declaration constant_declaration")
    closures = words("lambda_expression static_initializer")
    values_nest = True

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node = place.node
        modifiers = child(node, "modifiers")
        marks = place.decorators(children(modifiers, *_ANNOTATIONS))
        parts = [
            *(modifiers.children if modifiers else ()),
            *(each for each in node.children if each != modifiers),
        ]
        head = next((each for each in parts if each.type not in _ANNOTATIONS), node).start_byte
        if node.type not in _NAMED:
            fixed = node.type == "constant_declaration" or (
                child(modifiers, "static") and child(modifiers, "final")
            )
            for declarator in children(node, "variable_declarator"):
                if name := field(declarator, "name"):
                    yield place.new(name, "constant" if fixed else "field", head=head, decorators=marks)
        elif name := field(node, "name"):
            found = place.new(name, _NAMED[node.type], head=head, body=field(node, "body"), decorators=marks)
            lists = [
                child(each, "type_list") for each in children(node, "super_interfaces", "extends_interfaces")
            ]
            found.bases = place.bases(
                base for each in (field(node, "superclass"), *lists) for base in children(each)
            )
            if found.kind == "method":
                in_interface = place.owner is not None and place.owner.kind == "interface"
                found.abstract = child(modifiers, "abstract") is not None or (
                    in_interface and not child(modifiers, "static", "private")
                )
                found.implicit = found.name in _CALLED_UNNAMED
            yield found
            if node.type == "record_declaration":
                for component in children(field(node, "parameters")):
                    if each := field(component, "name"):
                        yield place.new(each, "field", whole=component, parent=found)

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        called = trail.type(1) == "method_invocation" and trail.fills(0, "name")
        constructed = trail.type(1) == "method_reference" and child(trail[1], "new") is not None
        return replace(site, role="call") if called or constructed else site

    def imports(self, source: Source) -> Iterator[Import]:
        for statement in children(source.root, "import_declaration"):
            if path := child(statement, "scoped_identifier", "identifier"):
                whole = source[path] + (".*" if child(statement, "asterisk") else "")
                module, _, name = whole.rpartition(".")
                yield Import(module, path.start_byte, ((name, name),))

    def package(self, source: Source) -> str:
        return source[child(child(source.root, "package_declaration"), "scoped_identifier", "identifier")]
