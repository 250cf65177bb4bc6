"""The symbols of C and C++."""

from __future__ import annotations

from truename import syntax
from truename.languages.semantics.symbols import Symbols
from truename.syntax import Declaration, Site
from truename.text.document import Document


class CSymbols(Symbols):
    unit = "project"
    overloads = True
    duck_typed = False
    mixins = False
    preprocessed = True
    file_local_functions = True

    def is_bound_late(self, document: Document, call: Site) -> bool:
        around = syntax.ranges(document, call.offset)
        return not call.receiver and any(kind == "template_declaration" for kind, _, _ in around)

    def can_overload(self, document: Document, declaration: Declaration | None) -> bool:
        return not (document.path.endswith(".c") or (declaration and declaration.kind == "macro"))
