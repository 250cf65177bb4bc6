"""Editing Python."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.semantics.editing import Editing, next_sibling, node_types
from truename.syntax import Declaration, Site
from truename.text.document import Document

# After a word of an import that names a module, or something that gets another name.
_UNBOUND = re.compile(r"\s*(?:\.|import\b|as\b)")
_OWN_SCOPE = ("for_in_clause", "lambda_parameters")
_COUNTED = re.compile(r"=\s*(?:\w+\.)?auto\(\)")
_BUILT_FROM_FIELDS = ("dataclass", "define", "frozen", "mutable", "s", "attrs")


class PythonEditing(Editing):
    empty_block = "pass"
    top_level_gap = 2
    enum_commas = False

    def rebinds(self, document: Document, site: Site) -> bool:
        if site.receiver:
            return False
        if site.role == "import":
            return not _UNBOUND.match(document.text, site.offset + len(site.word))
        if site.role == "binding":
            return not any(kind in _OWN_SCOPE for kind in node_types(document, site.offset)[:5])
        return site.role == "declaration"

    def read_as(self, document: Document, offset: int, name: str) -> str:
        """Return `_Cart__total` for `__total` within a class `Cart`."""
        if not name.startswith("__") or name.endswith("__"):
            return name
        around = syntax.enclosing(document, offset)
        while around and (around.kind not in ("class", "enum") or offset < around.signature[1]):
            around = around.parent
        return f"_{around.name.lstrip('_')}{name}" if around else name

    def gives_position(self, document: Document, declaration: Declaration) -> bool:
        """Return whether `auto()` follows, or a further field that a generated constructor takes."""
        owner, following = declaration.parent, next_sibling(document, declaration)
        if owner is None or following is None:
            return False
        if declaration.kind == "enum_member":
            counts = not any(base.name == "StrEnum" for base in owner.bases)
            return counts and bool(
                _COUNTED.search(syntax.code_text(document, following.offset, following.end))
            )
        generated = any(mark.rpartition(".")[2] in _BUILT_FROM_FIELDS for mark in owner.decorators)
        by_keyword = "kw_only=True" in document.text[owner.start : owner.offset]
        is_tuple = any(base.name in ("NamedTuple", "Struct") for base in owner.bases)
        annotated = document.text[declaration.offset + len(declaration.name) :][:40].lstrip().startswith(":")
        return declaration.kind == "field" and annotated and (is_tuple or (generated and not by_keyword))
