"""C and C++."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.c import preprocessor
from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, words
from truename.syntax.facts import TYPE_KINDS, Declaration, Import, Kind, Role, Site
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

_RECORDS: dict[str, Kind] = {
    "class_specifier": "class",
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "enum_specifier": "enum",
}
_SIMPLE: dict[str, Kind] = {
    "enumerator": "enum_member",
    "alias_declaration": "type",
    "concept_definition": "type",
    "namespace_definition": "namespace",
    "namespace_alias_definition": "namespace",
}
_DECLARATORS = words("""
    init_declarator pointer_declarator reference_declarator array_declarator function_declarator
    parenthesized_declarator attributed_declarator""")
_HEADS = words("template_declaration linkage_specification friend_declaration")
_LISTS = words("translation_unit declaration_list field_declaration_list template_declaration")
_RUN_BY_THE_LOADER = re.compile(r"(?:\(\(|gnu::)\s*_*(?:con|de)structor")
_INCLUDE = re.compile(
    r'^[ \t]*(#)[ \t]*(?:include|include_next|import)[ \t]*(?:"([^"\n]+)"|<([^>\n]+)>)', re.MULTILINE
)
_CPP_SIGNS = re.compile(
    r"::|\btemplate\s*<|\b(?:class|namespace)\s+\w+[^;*\n]*\s*[{:]|\bclass\s+\w+;|\boperator\W+\("
)
_FREE_IN_C = re.compile(
    r"\b(?:new|delete|class|this|private|public|protected|template|namespace|try|catch)\b"
)


class C(Dialect):
    grammar = "tree_sitter_c"
    keywords = words("""
        auto break case char const continue default do double else enum extern float for goto if inline int
        long register restrict return short signed sizeof static struct switch typedef union unsigned void
        volatile while""")
    builtin_types = words("""
        NULL bool define defined elif endif false ifdef ifndef include int8_t int16_t int32_t int64_t pragma
        size_t ssize_t true uint8_t uint16_t uint32_t uint64_t undef""")
    identifiers = words("identifier type_identifier field_identifier namespace_identifier")
    strings = words("string_literal raw_string_literal system_lib_string")
    # Names such as `size_t` and `TRUE`, which a project may well declare.
    raw_code = words("primitive_type true false null NULL preproc_arg")
    members = pairs(field_expression="argument field", qualified_identifier="scope name")
    calls = table("""
        call_expression.function new_expression.type compound_literal_expression.type
        function_declarator.declarator""")
    wrappers = table("""
        parenthesized_expression template_function.name template_method.name template_type.name dependent_name
        type_descriptor.type""")
    bindings = table("""
        parameter_declaration.declarator optional_parameter_declaration.declarator declaration.declarator
        variadic_parameter_declaration.declarator for_range_loop.declarator type_parameter_declaration
        optional_type_parameter_declaration.name variadic_type_parameter_declaration""")
    patterns = table("""
        init_declarator.declarator pointer_declarator.declarator reference_declarator variadic_declarator
        array_declarator.declarator parenthesized_declarator structured_binding_declarator""")
    keys = table("field_designator")
    writes = table("assignment_expression.left update_expression")
    aliases = pairs(
        alias_declaration="name type",
        type_definition="declarator type",
        init_declarator="declarator value",
        namespace_alias_definition="name -1",
    )
    import_statements = words("using_declaration preproc_include")
    declaring = (
        frozenset(_RECORDS)
        | frozenset(_SIMPLE)
        | words("function_definition declaration field_declaration type_definition preproc_def")
    )
    closures = words("lambda_expression compound_statement")

    def prepare(self, text: str) -> str:
        return preprocessor.blank(text)

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node = place.node
        if node.type == "preproc_def":
            yield from self._macro(place)
        elif node.type in _RECORDS:
            yield from self._record(place)
        elif node.type in _SIMPLE:
            name = field(node, "name")
            if name is not None and not (place.in_body and node.type != "enumerator"):
                *outer, name = children(name) if name.type == "nested_namespace_specifier" else [name]
                scope = tuple(place.source[each] for each in outer)
                place.state[place.source[name]] = node.type
                whole = _with_head(place.trail)
                yield place.new(name, _SIMPLE[node.type], whole=whole, body=field(node, "body"), scope=scope)
        elif not place.in_body:
            for declarator in node.children_by_field_name("declarator"):
                if (found := self._declarator(place, declarator)) is not None:
                    yield found

    def _macro(self, place: DeclarationContext) -> Iterator[Declaration]:
        text, name = place.source.text, field(place.node, "name")
        whole = preprocessor.DIRECTIVE.match(text, place.node.start_byte)
        if name is None or whole is None:
            return
        found = place.new(name, "macro")
        found.end = whole.start() + len(whole[0].rstrip())
        closed = text.find(")", name.end_byte, found.end) if text.startswith("(", name.end_byte) else -1
        one_line = closed < 0 and "\n" not in whole[0]
        found.signature = (found.start, found.end if one_line else max(closed + 1, name.end_byte))
        yield found

    def _record(self, place: DeclarationContext) -> Iterator[Declaration]:
        node, trail = place.node, place.trail
        body, written = field(node, "body"), field(node, "name")
        member = trail.type(1) in ("field_declaration", "declaration") and not field(trail[1], "declarator")
        if body is None and not member and trail.type(1) not in _LISTS:
            return
        whole = trail[1] if member else _with_head(trail)
        if written is None and trail.type(1) == "type_definition":
            written, whole = field(trail[1], "declarator"), trail[1]
        name, owners = self._split(written)
        if name is None or name.type not in self.identifiers | self.raw_code:
            return
        bases = [
            each for each in children(child(node, "base_class_clause")) if each.type != "access_specifier"
        ]
        found = place.new(name, _RECORDS[node.type], whole=whole, body=body, bases=place.bases(bases))
        if body is not None and name.start_byte > body.start_byte:
            found.signature = (
                found.start,
                len(place.source.text[found.start : body.start_byte].rstrip()) + found.start,
            )
        found.prototype = body is None
        found.end += place.source.text.startswith(";", found.end)
        self._qualify(place, found, owners)
        yield found

    def _split(self, name: Node | None) -> tuple[Node | None, list[Node]]:
        """Return the last part of `a::B<T>::c`, and those before it."""
        owners = []
        while name is not None and name.type == "qualified_identifier":
            if owner := self.last_name(field(name, "scope")):
                owners.append(owner)
            name = field(name, "name")
        return self.last_name(name) or name, owners

    @staticmethod
    def _qualify(place: DeclarationContext, found: Declaration, owners: list[Node]) -> None:
        found.scope = tuple(place.source[owner] for owner in owners)
        found.owner_offset = owners[-1].start_byte if owners else None
        _take_macros(place.source.text, found)

    def _declarator(self, place: DeclarationContext, declarator: Node) -> Declaration | None:
        node, source, around = place.node, place.source, place.parent
        inner: Node | None = declarator
        function = None
        while inner is not None and inner.type in _DECLARATORS:
            if inner.type not in ("parenthesized_declarator", "attributed_declarator"):
                function = inner if inner.type == "function_declarator" else None
            named = children(inner)
            first = inner.type == "attributed_declarator"
            inner = field(inner, "declarator") or (named[0 if first else -1] if named else None)
        name, owners = self._split(inner)
        if name is None or name.is_missing or name.type == "structured_binding_declarator":
            return None
        # `MACRO(argument);` also reads as a declaration of the argument.
        if declarator.type == "parenthesized_declarator" and source.field(node, "type").isupper():
            return None
        trail = place.trail
        if trail.type(1) == "friend_declaration" and node.type != "function_definition":
            return None
        whole = _with_head(trail)
        if node.type == "type_definition":
            shape = field(node, "type")
            unnamed = shape is not None and shape.type in _RECORDS and not field(shape, "name")
            if unnamed and declarator == name and field(node, "declarator") == name:
                return None
            return place.new(name, "type", whole=whole)
        in_type = around is not None and around.kind in TYPE_KINDS and trail.type(1) != "friend_declaration"
        member = in_type or bool(owners and place.state.get(source[owners[-1]]) != "namespace_definition")
        if function is None and name.type != "operator_cast":
            if node.type == "function_definition" or (node.type == "field_declaration" and not in_type):
                return None
            marks = {source[each] for each in children(node, "type_qualifier", "storage_class_specifier")}
            kind: Kind = "field" if member else "constant" if marks & {"const", "constexpr"} else "variable"
            found = place.new(name, kind, whole=whole, prototype="extern" in marks and declarator == inner)
        else:
            body = child(node, "field_initializer_list") or field(node, "body")
            found = place.new(name, "method" if member else "function", whole=whole, body=body)
            found.prototype = node.type != "function_definition"
            found.abstract = bool(field(node, "default_value") or child(node, "pure_virtual_clause"))
            found.implicit = name.type in ("destructor_name", "operator_name", "operator_cast")
            found.implicit |= found.name == "main" and not member
            found.implicit |= bool(_RUN_BY_THE_LOADER.search(source.text, found.start, name.start_byte))
            if name.type == "operator_cast":
                found.name = found.name.partition("(")[0].rstrip()
            if member and found.name == (source[owners[-1]] if owners else around and around.name):
                found.kind = "constructor"
            elif not field(node, "type") and not found.implicit and found.name.isupper():
                return self._generated(place, found, function)
        self._qualify(place, found, owners)
        return found

    def _generated(
        self, place: DeclarationContext, macro: Declaration, function: Node | None
    ) -> Declaration | None:
        """A function whose head is a macro's use, as in `TEST(Suite, Name) {`, is named by the arguments."""
        arguments = [field(each, "type") for each in children(field(function, "parameters"))][:2]
        names = [name for each in arguments if (name := self.last_name(each))]
        if macro.prototype or not names:
            return None
        scope = tuple(place.source[each] for each in names[:-1])
        body = field(place.node, "body")
        return place.new(
            names[-1], "function", body=body, scope=scope, decorators=(macro.name,), implicit=True
        )

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        if site.role == "declaration" or trail.type(0) not in self.identifiers:
            return site
        if trail.type(1) == "field_initializer":
            return replace(site, write=True)
        level = trail.climb(0, {"qualified_identifier", "template_type"})
        if (
            trail.type(level + 1) == "declaration"
            and self.last_name(field(trail[level + 1], "type")) == trail[0]
        ):
            # `Foo x(1);` and `Foo x{1};` construct. So does `Foo x(a);`, which looks like a prototype.
            declarator = field(trail[level + 1], "declarator")
            value = field(declarator, "value")
            local = trail.type(level + 2) == "compound_statement"
            if (value is not None and value.type in ("argument_list", "initializer_list")) or (
                local and declarator is not None and declarator.type == "function_declarator"
            ):
                return replace(site, role="call")
        elif trail.type(1) == "function_declarator" and trail.type(3) == "compound_statement":
            return site if site.word.isupper() else replace(site, role="binding")
        return site

    def string_role(self, source: Source, trail: Trail, level: int, start: int, end: int) -> Role | None:
        return "string" if trail.above({"gnu_asm_expression"}, level + 3) is not None else None

    def imports(self, source: Source) -> Iterator[Import]:
        trail = Trail(source.root)
        for found in _INCLUDE.finditer(source.text):
            if trail.seek(*found.span(1)).type != "comment" and trail.above(self.strings, 1) is None:
                group = 2 if found[2] else 3
                yield Import(found[group], found.start(group), system=group == 3)


class Cpp(C):
    grammar = "tree_sitter_cpp"
    keywords = C.keywords - {"restrict"} | words("""
        alignas alignof and asm bool catch class co_await co_return co_yield concept const_cast consteval
        constexpr constinit decltype delete dynamic_cast explicit export false friend mutable namespace new
        noexcept not nullptr operator or private protected public reinterpret_cast requires static_assert
        static_cast template this throw true try typeid typename using virtual wchar_t xor""")


class Header(Cpp):
    """A `.h` file, which may be either language."""

    def prepare(self, text: str) -> str:
        if not _CPP_SIGNS.search(text):
            text = _FREE_IN_C.sub(lambda found: found[0].title(), text)
        return super().prepare(text)


def _with_head(trail: Trail) -> Node:
    return trail[trail.climb(0, _HEADS)]


def _take_macros(text: str, found: Declaration) -> None:
    """Macros before a declaration on its line were hidden from the grammar, but are part of it."""
    margin = text[max(found.start - 120, 0) : found.start].rpartition("\n")[2].lstrip()
    if margin and re.fullmatch(r"(?:[A-Z_][A-Za-z0-9_]*(?:\([^()]*\))?[ \t]+)+", margin):
        found.start -= len(margin)
        found.signature = (found.start, found.signature[1])
