"""Python's symbols."""

from __future__ import annotations

import builtins

from truename import syntax
from truename.languages.python.dialect import is_protocol
from truename.languages.semantics.symbols import Symbols
from truename.syntax import CALLABLE_KINDS, Declaration, Site, readings
from truename.text.document import Document


class PythonSymbols(Symbols):
    index_names = ("__init__",)
    stub_suffixes = (".pyi",)
    self_names = ("self", "cls")
    types_are_members = True
    common_type = "dict"
    record_makers = ("namedtuple(", "collections.namedtuple(", "NamedTuple(", "typing.NamedTuple(")

    def is_class_private(self, declaration: Declaration) -> bool:
        return declaration.name.startswith("__") and not declaration.name.endswith("__")

    def is_structural(self, kind: Declaration) -> bool:
        return is_protocol(kind)

    def means_outer_name(self, document: Document, site: Site) -> bool:
        # `date: date` and `query = query.Exact`
        is_read = site.role in ("use", "call") and not (site.receiver or site.write)
        around = syntax.enclosing(document, site.offset) if is_read else None
        if around and around.kind in CALLABLE_KINDS and site.offset >= around.signature[1]:
            return False
        owner = around if around and around.kind == "class" else around and around.parent
        members = [one for one in owner.children if one.name == site.word] if owner else []
        bound = [one for one in members if one.end <= site.offset and _has_a_value(document, one)]
        is_a_type = bound and readings.trail_at(document, site.offset).above({"type"}) is not None
        if not members or (bound and (bound[0].kind == "class" or not is_a_type)):
            return False
        imported = (
            local
            for one in syntax.imports(document)
            for local in (one.module.partition(".")[0], *(local for _, local in one.names))
        )
        outer = {*imported, *(one.name for one in syntax.outline(document)), *dir(builtins)}
        return site.word in outer


def _has_a_value(document: Document, member: Declaration) -> bool:
    """Return whether a declaration binds its name in the body of its class."""
    is_in_a_method = document.text.endswith(".", 0, member.offset)
    return not is_in_a_method and (member.kind != "field" or "=" in document.text[member.offset : member.end])
