"""Python."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from dataclasses import replace
from sys import intern
from typing import TYPE_CHECKING

from truename.syntax.dialect import DeclarationContext, Dialect, pairs, table, without_repeats, words
from truename.syntax.facts import Declaration, Import, Kind, Role, Site
from truename.syntax.lexicon import Lexicon, Phrase
from truename.syntax.trail import Trail, child, children, field

if TYPE_CHECKING:
    from tree_sitter import Node

    from truename.syntax.source import Source

_ACCESSORS = words("property cached_property abstractproperty classproperty getter setter deleter")
# The bases that make an enum. A project's own base for its enums is mostly named as one.
_ENUM = re.compile(r"\w*Enum(?:Base)?|(?:Int)?Flag|(?:Text|Integer)Choices")
_TARGET_LISTS = words("pattern_list tuple_pattern list_pattern list_splat_pattern")
_BEFORE_IMPORT = re.compile(r"(?:[\r\n;:]|\bfrom[\s.][\w. ]*)[ \t\f]*\Z")
# The condition of code that does not run when its module is imported.
_NOT_ON_IMPORT = re.compile(r"""TYPE_CHECKING$|^__name__\s*==\s*["']__main__""")
_TOP_DEFINITION = re.compile(r"\n(?:def |class |@)")
_SHARED = re.compile(r"(?:global|nonlocal)[ \t]((?:[\w \t,]|\\\r?\n)+)")
_CLASS_HEAD = re.compile(r"class[ \t]+\w+[ \t]*[(\[](?:#.*+|[^#]){0,4000}?[)\]]\s*:.*")
# The names after an `=`, up to the first that is called.
_ASSIGNED = re.compile(r"=[\s(\[\\]*+((?:[\w.]++(?!\()[\s,()\\]*+){1,32})")
_AFTER_CALL = re.compile(r"[)\]]\.([\w.]++)(?![(\[])")
# In the reversed text, which lets the search start from a literal.
_BEFORE_AS = re.compile(r"sa[\s\\]+(\w+)")
_STRINGS = "|".join(
    rf"{q * 3}(?:[^{q}\\]++|\\.|{q}(?!{q * 2}))*+{q * 3}|{q}(?!{q * 2})(?:[^{q}\\\r\n]++|\\\r?.)*+{q}"
    for q in "'\""
)
_SCOPES = words("function_definition lambda class_definition module")
_FROM_IMPORTS = words("import_from_statement future_import_statement")
_IN_ANNOTATION = words("subscript generic_type type_parameter type binary_operator union_type list tuple")


class Python(Dialect):
    grammar = "tree_sitter_python"
    keywords = frozenset(keyword.kwlist)
    strings = words("string")
    # The grammar takes these for keywords in some places where they are names.
    raw_code = words("print exec")
    members = pairs(attribute="object attribute", member_type="0 -1")
    calls = table("call.function decorator")
    wrappers = table("parenthesized_expression type generic_type.0")
    bindings = table("""
        parameters lambda_parameters default_parameter.name typed_parameter.0 typed_default_parameter.name
        for_in_clause.left""")
    patterns = table("pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern")
    keys = table("keyword_argument.name")
    writes = table("""
        assignment.left augmented_assignment.left for_statement.left named_expression.name
        as_pattern_target""")
    aliases = pairs(
        assignment="left right", default_parameter="name value", typed_default_parameter="name value"
    )
    import_statements = _FROM_IMPORTS | {"import_statement"}
    declaring = words("function_definition class_definition assignment type_alias_statement")
    separable = True
    lexicon = Lexicon(
        literal=re.compile(rf"#[^\r\n]*+|{_STRINGS}", re.DOTALL),
        closed=re.compile(rf"""(?:[^#'"]++|#[^\r\n]*+[\r\n]|{_STRINGS})*+""", re.DOTALL),
        comment_mark="#",
        docstring=re.compile(r"""(?:^ *(?:(?:async )?def |class |\)).*:\s*\n *|\A)\"\"\"\Z""", re.MULTILINE),
        special=re.compile(r"\b(?:def|class|case|import|from|type|global|nonlocal)[ \t\\]"),
        phrases=(
            Phrase("declaration", re.compile(r"\n *(?:(?:async )?def|class) \Z"), re.compile(r"[(:]")),
            Phrase("use", re.compile(r"\n *class \w+\((?:[\w.]+, )*[\w.]*\Z"), re.compile(r"[,)]")),
            Phrase(
                "import",
                re.compile(r"\n *from [\w.]+ import (?:(?:\w+, )*|\(\s*(?:\w+,\s*)*)\Z"),
                re.compile(r"[,\r\n)]"),
            ),
        ),
        keywords=keywords | raw_code,
    )

    def prepare(self, text: str) -> str:
        # The grammar reads `type(x).name = 1` as a type alias.
        return text.replace("type(", "Type(")

    def extended_words(self, text: str) -> tuple[set[str], set[str]]:
        assigned = re.sub(r"\w++\.", "", " ".join((*_ASSIGNED.findall(text), *_AFTER_CALL.findall(text))))
        aliased = {*re.findall(r"\w+", assigned), *(word[::-1] for word in _BEFORE_AS.findall(text[::-1]))}
        return {*re.findall(r"\w+", " ".join(_CLASS_HEAD.findall(text)))}, aliased

    def declare(self, place: DeclarationContext) -> Iterator[Declaration]:
        node = place.node
        if node.type == "assignment":
            yield from self._assigned(place)
        elif node.type == "type_alias_statement":
            if not place.in_body and (name := self.last_name(field(node, "left"))):
                yield place.new(name, "type")
        elif name := field(node, "name"):
            yield self._definition(place, name)

    def _definition(self, place: DeclarationContext, name: Node) -> Declaration:
        node, source = place.node, place.source
        whole = place.trail[1] if place.trail.type(1) == "decorated_definition" else node
        decorators = place.decorators(children(whole, "decorator"))
        found = place.new(name, "function", whole=whole, body=child(node, ":"), head=node.start_byte)
        found.decorators = decorators
        found.end = _end_of_code(node)
        found.docs = _docstring(next(iter(children(field(node, "body"))), None))
        if node.type == "class_definition":
            found.kind = "class"
            listed = children(field(node, "superclasses"))
            found.bases = place.bases(
                _unsubscripted(base) for base in listed if base.type != "keyword_argument"
            )
            if any(_ENUM.fullmatch(base.name) for base in found.bases):
                found.kind = "enum"
            return found
        marks = {decorator.rpartition(".")[2] for decorator in decorators}
        found.prototype = "overload" in marks
        found.implicit = found.name.startswith("__") and found.name.endswith("__")
        if (owner := place.owner) is not None:
            found.kind = "method"
            if found.name == "__init__":
                found.kind, found.implicit = "constructor", False
            elif marks & _ACCESSORS:
                found.kind = "property"
            found.abstract = is_protocol(owner) or any(mark.startswith("abstract") for mark in marks)
            first = next(iter(children(field(node, "parameters"))), None)
            if "staticmethod" not in marks and (receiver := re.match(r"\w+", source[first])):
                place.state[found] = receiver[0]
        return found

    def _assigned(self, place: DeclarationContext) -> Iterator[Declaration]:
        left, source = field(place.node, "left"), place.source
        if left is None or (place.in_body and left.type == "identifier"):
            return
        pending = [left]
        while pending:
            target = pending.pop()
            if target.type in _TARGET_LISTS:
                pending += reversed(target.named_children)
            elif target.type == "identifier" and not place.in_body:
                if place.state.setdefault((place.parent, source[target]), target) == target:
                    yield self._variable(place, target)
            elif target.type == "attribute" and place.in_body:
                method, name = place.parent, field(target, "attribute")
                while method is not None and method.kind == "function":
                    method = method.parent
                if not method or not name or place.state.get(method) != source.field(target, "object"):
                    continue
                yield place.new(name, "field", parent=method.parent)

    def _variable(self, place: DeclarationContext, name: Node) -> Declaration:
        source, owner, trail = place.source, place.parent, place.trail
        statement = trail[trail.climb(0, {"assignment", "expression_statement"})]
        annotation = source.field(place.node, "type")
        kind: Kind = "constant" if source[name].isupper() or "Final" in annotation else "variable"
        if annotation.endswith("TypeAlias"):
            kind = "type"
        elif owner is not None:
            kind = "enum_member" if owner.kind == "enum" and not source[name].startswith("_") else "field"
        found = place.new(name, kind, whole=statement, docs=_docstring(statement.next_named_sibling))
        found.abstract = owner is not None and is_protocol(owner)
        return found

    def finish(self, found: list[Declaration], hosted: set[Declaration]) -> list[Declaration]:
        return without_repeats(found, hosted)

    def refine(self, site: Site, source: Source, trail: Trail) -> Site:
        if site.role == "import":
            return self._imported(site, source, trail)
        if site.write and site.role == "use" and not site.receiver:
            level = trail.above(_SCOPES, 64)
            if level is not None and trail.type(level) in ("function_definition", "lambda"):
                start = trail[level].start_byte
                shared = (each[1] for each in source.matches(_SHARED) if start < each.start() < site.offset)
                if not any(site.word in names.replace(",", " ").split() for names in shared):
                    return replace(site, role="binding")
        if kind := matched_class(trail):
            return replace(site, receiver=f"{source[kind]}()")
        if trail.type(1) == "dotted_name":
            receiver = source.text[trail[1].start_byte : site.offset].rstrip(". ")
            return replace(site, receiver=receiver)
        return site

    @staticmethod
    def _imported(site: Site, source: Source, trail: Trail) -> Site:
        if trail.type(1) == "aliased_import":
            return replace(site, role="binding")
        receiver = source.text[trail[1].start_byte : site.offset].rstrip(". ")
        alias = field(trail[2], "alias") if trail[0].end_byte == trail[1].end_byte else None
        return replace(site, receiver=receiver, alias=(source[alias], alias.start_byte) if alias else None)

    def string_role(self, source: Source, trail: Trail, level: int, start: int, end: int) -> Role | None:
        if trail.type(0) != "string_content":
            return "prose"
        top = trail.climb(level, _IN_ANNOTATION)
        if trail.type(top) == "type":
            for outer in range(level + 1, top):
                if trail.type(outer) in ("subscript", "generic_type"):
                    head, _, rest = source.text[trail[outer].start_byte : trail[level].start_byte].partition(
                        "["
                    )
                    if head.endswith("Literal") or (head.endswith("Annotated") and "," in rest):
                        return None
            return "use"
        if trail[0].byte_range == (start, end):
            statement = trail.above({"expression_statement", "assignment", "augmented_assignment"}, level + 6)
            if statement is not None and source.text.startswith("__all__", trail[statement].start_byte):
                return "export"
        return None

    def is_docstring(self, trail: Trail, level: int) -> bool:
        return trail.type(level + 1) in ("expression_statement", "block", "module")

    def imports_end(self, text: str) -> int:
        last = len(text)
        while (last := text.rfind("import", 0, last)) > 0:
            if (
                _BEFORE_IMPORT.search(text, max(last - 300, 0), last)
                and not text[last + 6 : last + 7].isalnum()
            ):
                break
        following = _TOP_DEFINITION.search(text, max(last, 0))
        return following.start() if following else len(text)

    def imports(self, source: Source) -> Iterator[Import]:
        trail = Trail(source.root)
        for found in re.finditer("import", source.text):
            if trail.seek(*found.span()).type != "import" or trail.type(1) not in self.import_statements:
                continue
            node = trail[1]
            deferred = any(
                outer.type == "function_definition"
                or (outer.type == "if_statement" and _NOT_ON_IMPORT.search(source.field(outer, "condition")))
                for outer in trail.nodes
            )
            listed = [
                (field(name, "name") or name, field(name, "alias"))
                for name in node.children_by_field_name("name")
            ]
            if node.type == "import_statement":
                for name, _ in listed:
                    yield Import("".join(source[name].split()), name.start_byte, deferred=deferred)
            elif module := field(node, "module_name") or child(node, "__future__"):
                names = tuple(
                    (intern(source[name]), intern(source[alias or name])) for name, alias in listed
                ) or (("*", "*"),)
                yield Import("".join(source[module].split()), module.start_byte, names, deferred=deferred)


def matched_class(trail: Trail) -> Node | None:
    """Return `Point` for the `x` of a pattern `case Point(x=0)`, which reads that member of its subject."""
    level = trail.above({"class_pattern"}, 5) if trail.type(1) == "keyword_pattern" else None
    return None if level is None else trail[level].named_child(0)


def is_protocol(owner: Declaration) -> bool:
    """Return whether a class is one that others fit by their members alone."""
    return any(base.name == "Protocol" for base in owner.bases)


def _unsubscripted(node: Node) -> Node | None:
    return field(node, "value") if node.type == "subscript" else node


def _docstring(statement: Node | None) -> tuple[int, int] | None:
    if statement is not None and statement.type == "expression_statement" and statement.child_count == 1:
        statement = statement.child(0)
    return statement.byte_range if statement is not None and statement.type == "string" else None


def _end_of_code(node: Node) -> int:
    """The grammar counts comments after a block's last statement as part of it."""
    while node.child_count:
        index = node.child_count - 1
        while index and node.child(index).type == "comment":
            index -= 1
        node = node.child(index)
    return node.end_byte
