"""Python's scopes."""

from __future__ import annotations

import re

from truename.languages.python.readers import conditions
from truename.languages.resolver import ProjectView
from truename.languages.semantics.scopes import Local, Reference, Scopes, Uncertain, parsed
from truename.syntax.dialect import words
from truename.syntax.source import Source
from truename.syntax.trail import Trail, child, children, field
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import folders_above, join

_FUNCTIONS = words("function_definition lambda")
_COMPREHENSIONS = words("list_comprehension set_comprehension dictionary_comprehension generator_expression")
_TARGET_LISTS = words("""
    pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern as_pattern_target""")
_PARAMETERS = {
    "parameters": "",
    "lambda_parameters": "",
    "typed_parameter": "",
    "default_parameter": "name",
    "typed_default_parameter": "name",
}
_TARGETS = {
    "assignment": "left",
    "augmented_assignment": "left",
    "for_statement": "left",
    "named_expression": "name",
    "as_pattern": "alias",
    "function_definition": "name",
    "class_definition": "name",
}
_LABELS = {"attribute": "attribute", "keyword_argument": "name"}
_IMPORTS = words("import_statement import_from_statement future_import_statement")
_PLAIN_DECORATORS = words(
    "property setter staticmethod classmethod overload abstractmethod cached_property contextmanager"
)
_CHOICES = words("conditional_expression boolean_operator")
_GLOBAL = re.compile(r"\bglobal[ \t]+([\w \t,]+)")
_LAZY_ANNOTATIONS = re.compile(r"^from __future__ import[^\n]*\bannotations\b", re.MULTILINE)
# Calls whose first argument, or whose `bound`, is a type that may be written as a string.
_BEFORE_QUOTED_TYPE = re.compile(r"(?:\bcast\(\s*|\bbound\s*=\s*|\bTypeAlias\s*=\s*|\b[A-Z]\w*\[[\w\s.,]*)\Z")


_VERSION_FILES = ("pyproject.toml", ".python-version")
_UNCERTAIN = CacheKey[Uncertain]()
# From Python 3.14 on, no annotation is evaluated unasked.
_NEEDS_LAZY_VERSION = re.compile(
    r"""(?m)(?:^(?:requires-)?python *= *["'][>=~^ ]*|\A)3\.(?:1[4-9]|[2-9]\d)"""
)


class PythonScopes(Scopes):
    checkers_flag = "TYPE_CHECKING"

    def uncertain_names(self, document: Document) -> Uncertain:
        if document.kind.host or document.path.endswith(".pyi"):
            return Uncertain()
        return document.cache.compute(_UNCERTAIN, lambda: conditions.uncertain_names(document, self))

    def unbound_uses(self, project: ProjectView, document: Document) -> list[Reference]:
        names = self.names_for_checker(document)
        uses = [
            one for one in self.references(document, names) if not (one.types_only or one.export or one.write)
        ]
        if not uses:
            return []
        source = parsed(document)
        settings = (join(folder, name) for folder in folders_above(document.path) for name in _VERSION_FILES)
        is_lazy = bool(source.matches(_LAZY_ANNOTATIONS)) or any(
            _NEEDS_LAZY_VERSION.search(project.text(path)) for path in settings if path in project.paths
        )
        return [one for one in uses if _is_evaluated(source, one, has_lazy_annotations=is_lazy)]

    def read(self, source: Source, trail: Trail, name: str, offset: int) -> Reference | Local | None:
        if trail.type(0) == "string_content":
            return _in_string(source, trail, name, offset)
        if trail[0].byte_range != (offset, offset + len(name)) or trail.type(0) not in (
            "identifier",
            "print",
        ):
            return None
        if (level := trail.above(_IMPORTS, 4)) is not None:
            return _bound(source, trail, name, level) if _binds_import(trail, level) else None
        if _is_label(trail):
            return None
        level = trail.climb(0, _TARGET_LISTS)
        holder = trail.type(level + 1)
        if holder in _PARAMETERS and trail.fills(level, _PARAMETERS[holder]):
            function = trail[trail.above(_FUNCTIONS) or 0]
            return Local(offset, *(field(function, "body") or function).byte_range)
        if holder == "for_in_clause" and trail.fills(level, "left"):
            return Local(offset, trail[level + 2].start_byte, trail[level + 1].start_byte)
        if holder in _TARGETS and trail.fills(level, _TARGETS[holder]):
            return _bound(source, trail, name, level + 1) or Reference(name, offset, write=True)
        if "delete_statement" in (trail.type(1), trail.type(2) if trail.type(1) == "expression_list" else ""):
            return _bound(source, trail, name, 1) or Reference(name, offset, write=True, deleted=True)
        if trail.type(2) == "type_parameter" and trail.fills(2, "type_parameters"):
            return Local(offset, *trail[3].byte_range)
        if _is_comprehension_variable(source, trail, name):
            return None
        lazy = _in_annotation(trail) and bool(source.matches(_LAZY_ANNOTATIONS))
        unread = lazy and not _may_be_inspected(source, trail)
        return Reference(
            name, offset, at_load=not lazy and _scope(trail, 0, _FUNCTIONS) is None, types_only=unread
        )


def _is_evaluated(source: Source, use: Reference, *, has_lazy_annotations: bool) -> bool:
    """Return whether a name is looked up when the program gets there, and not only by a checker."""
    trail = Trail(source.root)
    trail.seek(use.offset, use.end)
    for node in trail.nodes:
        tested = source.field(node, "condition") if node.type in ("if_statement", "elif_clause") else ""
        if (
            "TYPE_CHECKING" in (source[node] if node.type in _CHOICES else tested)
            or node.type == "type_alias_statement"
        ):
            return False
    if any(trail.fills(level, "type_parameters") for level in range(len(trail.nodes))):
        return False
    if not _in_annotation(trail):
        return True
    is_a_locals = trail.above({"assignment"}, 64) is not None and _scope(trail, 0, _FUNCTIONS) is not None
    return not (has_lazy_annotations or is_a_locals)


def _is_label(trail: Trail) -> bool:
    """Return whether an identifier names a member or an argument."""
    holder = trail.type(1)
    if holder in _LABELS:
        return trail.fills(0, _LABELS[holder])
    first = trail[1].start_byte == trail[0].start_byte
    return first if holder == "keyword_pattern" else holder in ("member_type", "dotted_name") and not first


def _binds_import(trail: Trail, level: int) -> bool:
    if trail.type(1) == "aliased_import":
        return True
    return level == 2 and trail.fills(1, "name") and trail[1].start_byte == trail[0].start_byte


def _scope(trail: Trail, level: int, types: frozenset[str]) -> int | None:
    """Return the level of the nearest node of some types whose body holds the node at a level."""
    levels = range(level + 1, len(trail.nodes))
    return next((at for at in levels if trail.type(at) in types and trail.fills(at - 1, "body")), None)


def _bound(source: Source, trail: Trail, name: str, level: int) -> Local | None:
    """Return the local that the statement at a level binds, or None if it binds a global."""
    at = _scope(trail, level, _FUNCTIONS | {"class_definition"})
    if at is None:
        return None
    offset, (start, end) = trail[0].start_byte, trail[at - 1].byte_range
    if trail.type(at) == "class_definition":
        # Methods do not see a class's names, so it hides nothing for certain.
        return Local(offset, offset, offset)
    shared = (found[1] for found in source.matches(_GLOBAL) if start <= found.start() < end)
    return (
        None
        if any(name in names.replace(",", " ").split() for names in shared)
        else Local(offset, start, end)
    )


def _is_comprehension_variable(source: Source, trail: Trail, name: str) -> bool:
    """Return whether a name follows the `for` clause that binds it. Its own iterable is outside."""
    offset = trail[0].start_byte
    clauses = (each for node in trail.nodes if node.type in _COMPREHENSIONS for each in node.named_children)
    earlier = (each for each in clauses if each.type == "for_in_clause" and each.end_byte <= offset)
    return any(name in re.findall(r"\w+", source.field(clause, "left")) for clause in earlier)


def _in_annotation(trail: Trail) -> bool:
    levels = (level for level in range(len(trail.nodes)) if trail.type(level) == "type")
    return any(trail.fills(level, "type") or trail.fills(level, "return_type") for level in levels)


def _may_be_inspected(source: Source, trail: Trail) -> bool:
    """Return whether an annotation may be evaluated: a field's, or a decorated function's."""
    level = trail.above({"function_definition", "class_definition"}, 64)
    if level is None or trail.type(level) == "class_definition":
        return level is not None
    marks = (source[each].rpartition(".")[2].lstrip("@") for each in children(trail[level + 1], "decorator"))
    return not _PLAIN_DECORATORS.issuperset(marks)


def _in_string(source: Source, trail: Trail, name: str, offset: int) -> Reference | None:
    role = source.dialect.string_role(source, trail, 1, offset, offset + len(name))
    if role == "export":
        return Reference(name, offset, export=True)
    start = trail[1].start_byte
    before = source.text[max(start - 80, 0) : start]
    quoted = _BEFORE_QUOTED_TYPE.search(before) and "Literal[" not in before and not name.isupper()
    is_type = role == "use" or (quoted and name[0].isupper() and not child(trail[1], "interpolation"))
    return Reference(name, offset, types_only=True) if is_type and source.text[offset - 1] != "." else None
