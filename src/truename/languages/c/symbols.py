"""The symbols of C and C++."""

from __future__ import annotations

from truename.languages.semantics.symbols import Symbols
from truename.syntax import Declaration
from truename.text.document import Document


class CSymbols(Symbols):
    unit = "project"
    overloads = True
    duck_typed = False
    mixins = False
    preprocessed = True
    file_local_functions = True

    def can_overload(self, document: Document, declaration: Declaration | None) -> bool:
        return not (document.path.endswith(".c") or (declaration and declaration.kind == "macro"))
