"""PHP's syntax. A name never includes the `$`, as `$this->total` and `$total` can be one property."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from truename.languages.namespaces import Name, used_name
from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, words
from truename.syntax.facts import Declaration, Import, Kind, Role, Site
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

# The module of an import from the global namespace.
ROOT = "\\"
_NAMED: dict[str, Kind] = {
    "class_declaration": "class",
    "trait_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "enum_case": "enum_member",
    "function_definition": "function",
    "method_declaration": "method",
}
_MEMBERS = words("""
    member_access_expression nullsafe_member_access_expression member_call_expression
    nullsafe_member_call_expression scoped_call_expression""")
_CALLS = words("member_call_expression nullsafe_member_call_expression scoped_call_expression")
_INCLUDES = words("include_expression include_once_expression require_expression require_once_expression")
_FUNCTIONS = words("function_definition method_declaration anonymous_function arrow_function")
_INCLUDED = re.compile(r"""\(?\s*(?:(__DIR__|dirname\(__FILE__\))\s*\.\s*)?(["'])([^"'$]+)\2\s*\)?""")
_TYPE_TAG = re.compile(
    r"@(?:phpstan-|psalm-)?(?:param|return|var|throws|property(?:-read|-write)?|method(?: static)?|mixin"
    r"|extends|implements|use|covers|see|template\S* \w+ of|import-type \w+ from)[ \t]+"
)
_USE = re.compile(r"\buse\s[^;(]+;")
_BRACKETED = re.compile(r"<[^<>]*>|\([^()]*\)|\{[^{}]*\}")
_DOC_TYPES = words(
    "array bool callable false float int iterable list mixed null object self string true void"
)
_LONGEST_TAG = 300
# `App\Cart`, `App\Cart::total` and `CartController@show`, up to the last word.
_CALLABLE = re.compile(r"""["'][\w\\]+(?:\\|::|@)""")


class Php(Dialect):
    grammar = "tree_sitter_php:language_php"
    # Members may have any name, so these are only the words that can name no class and no function.
    keywords = words("""
        abstract as break case catch class const continue declare do echo else elseif extends final finally fn
        for foreach function global goto if implements instanceof insteadof interface namespace new private
        protected public return static switch throw trait try use var while yield""")
    builtin_types = words("this")
    identifiers = words("name")
    comments = words("comment text")
    markup = words("text")
    strings = words("string encapsed_string heredoc_body nowdoc_body")
    members = pairs(
        **dict.fromkeys(_MEMBERS - {"scoped_call_expression"}, "object name"),
        scoped_call_expression="scope name",
        scoped_property_access_expression="scope name",
        class_constant_access_expression="0 -1",
        qualified_name="0 -1",
    )
    calls = table("function_call_expression.function object_creation_expression.0 attribute.0")
    wrappers = table("parenthesized_expression variable_name")
    bindings = table("""
        simple_parameter.name variadic_parameter.name catch_clause.name static_variable_declaration.name""")
    patterns = table("list_literal by_ref")
    keys = table("argument.name")
    writes = table("""
        assignment_expression.left augmented_assignment_expression.left reference_assignment_expression.left
        update_expression""")
    aliases = pairs(namespace_use_clause="alias 0", use_as_clause="-1 0")
    import_statements = words("namespace_use_declaration")
    declaring = frozenset(_NAMED) | words("""
        namespace_definition anonymous_class const_element property_element property_promotion_parameter""")
    closures = words("anonymous_function arrow_function")

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node = place.node
        if node.type == "namespace_definition":
            place.state["namespace"] = _parts(place.source.field(node, "name"))
            return
        if node.type in _NAMED or node.type == "anonymous_class":
            name = field(node, "name") or child(node, "class")
            found = self._named(place, name) if name else None
        else:
            found = _value(place)
        if found:
            if place.parent is None:
                found.scope = place.state.get("namespace", ())
            yield found

    def _named(self, place: DeclarationContext, name: Node) -> Declaration:
        node, body = place.node, field(place.node, "body")
        found = _declaration(place, name, _NAMED.get(node.type, "class"), node, body)
        clauses = [
            *children(node, "base_clause", "class_interface_clause"),
            *children(body, "use_declaration"),
        ]
        found.bases = place.bases(
            base for each in clauses for base in children(each, "name", "qualified_name")
        )
        if found.name == "__construct":
            found.kind = "constructor"
        elif found.kind == "method":
            found.abstract = body is None
            found.implicit = found.name.startswith("__")
        return found

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        if site.role == "declaration":
            return site
        if trail.type(1) == "namespace_name":
            # One `use` imports both a class and the namespace of the same name.
            leads = trail.type(2) == "qualified_name" and trail[2].start_byte == site.offset
            imported = leads and site.role != "import" and site.word in self._imported(source)
            return site if imported else Site(site.word, site.offset, "prose", form="path")
        if trail.type(1) != "variable_name":
            called = trail.type(1) in _CALLS and trail.fills(0, "name")
            return replace(site, role="call") if called else site
        if trail.type(2) == "scoped_property_access_expression" and trail.fills(1, "name"):
            return site
        # In `$name()` and `$object->$name`, the variable only holds what is called or read.
        looped = trail.type(2) == "pair" or (
            trail.type(2) == "foreach_statement" and trail[2].named_child(0) != trail[1]
        )
        write = site.write and not site.receiver
        binds = site.role == "binding" or ((write or looped) and trail.above(_FUNCTIONS, 64) is not None)
        return Site(site.word, site.offset, "binding" if binds else "use", write=write)

    def _imported(self, source: Source) -> set[str]:
        return {word for found in source.matches(_USE) for word in re.findall(r"(\w+)\s*[,;}]", found[0])}

    def comment_role(self, text: str, start: int, end: int) -> Role | None:
        before = text[max(start - _LONGEST_TAG, 0) : start].rpartition("\n")[2]
        tag = _TYPE_TAG.search(before)
        if tag is None or text[start:end] in _DOC_TYPES or re.match(r"[-\\]|\??:[^:]", text[end : end + 3]):
            return None
        written = before[tag.end() :]
        # A blank ends the type, unless it is in brackets or beside an operator.
        while (shorter := _BRACKETED.sub("", written)) != written:
            written = shorter
        outside = re.split(r"[<({]", re.sub(r"\s*([|&:])\s*", r"\1", written))[0]
        return None if " " in outside or written.endswith(("$", "-", "'", '"')) else "use"

    def string_role(self, source: Source, trail: Trail, level: int, start: int, end: int) -> Role | None:
        opening, closing = trail[level].byte_range
        return "string" if end == closing - 1 and _CALLABLE.fullmatch(source.text, opening, start) else None

    def imports(self, source: Source) -> Iterator[Import]:
        for node in source.find(_INCLUDES | {"namespace_use_declaration"}):
            if node.type in _INCLUDES:
                if path := _INCLUDED.fullmatch(source.text, *children(node)[-1].byte_range):
                    file = f".{path[3]}" if path[1] else path[3]
                    yield Import(file, path.start(3), file=file)
                continue
            group = source[child(node, "namespace_name")]
            for clause in children(field(node, "body") or node, "namespace_use_clause"):
                written = child(clause, "qualified_name", "name")
                *module, name = _parts(f"{group}\\{source[written]}") or ("",)
                names = ((name, source.field(clause, "alias") or name),)
                yield Import("\\".join(module) or ROOT, (written or clause).start_byte, names)

    def paths(self, source: Source) -> Iterator[Import]:
        namespace: Name = ()
        seen = {local for each in self.imports(source) for _, local in each.names}
        trail = Trail(source.root)
        for node in source.find({"name", "qualified_name", "namespace_definition"}):
            if node.type == "namespace_definition":
                namespace = _parts(source.field(node, "name"))
                continue
            trail.visit(node)
            if (written := source[node]) in seen or not _names_top_level(trail):
                continue
            seen.add(written)
            if written.startswith(ROOT):
                module, _, name = written[1:].rpartition("\\")
                yield Import(module or ROOT, node.start_byte, ((name, written),))
            else:
                yield used_name(written, node.start_byte, namespace)


def _parts(qualified: str) -> Name:
    return tuple(filter(None, qualified.split("\\")))


def _names_top_level(trail: Trail) -> bool:
    """Return whether the name at the trail's end uses a class, a function or a global constant."""
    holder = trail[1]
    if holder.type in _MEMBERS or holder.type == "argument" or holder.type in _NAMED:
        return not trail.fills(0, "name")
    if holder.type == "class_constant_access_expression":
        return holder.named_child(0) == trail[0]
    return holder.type not in ("variable_name", "namespace_name", "qualified_name", "namespace_use_clause")


def _value(place: DeclarationContext) -> Declaration | None:
    """Return the constant or the property that a node declares."""
    node = place.node
    name = child(node, "name") or child(
        child(field(node, "name"), "variable_name") or field(node, "name"), "name"
    )
    if name is None:
        return None
    if node.type == "property_promotion_parameter":
        found = _declaration(place, name, "field", node, None)
        found.parent = place.parent and place.parent.parent
        return found
    statement = place.trail[1]
    kind: Kind = "constant" if node.type == "const_element" else "field"
    return _declaration(place, name, kind, statement, child(statement, "property_hook_list"))


def _declaration(
    place: DeclarationContext, name: Node, kind: Kind, whole: Node, body: Node | None
) -> Declaration:
    listed = field(whole, "attributes")
    attributes = (each for group in children(listed) for each in children(group, "attribute"))
    marks = tuple(".".join(_parts(place.source[each.named_child(0)])) for each in attributes)
    head = next((each for each in whole.children if each != listed and not each.is_extra), whole)
    return place.new(name, kind, whole=whole, body=body, head=head.start_byte, decorators=marks)
