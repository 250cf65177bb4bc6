"""Rust's symbols."""

from __future__ import annotations

from truename.languages.semantics.symbols import Symbols
from truename.syntax import Declaration
from truename.text.document import Document


class RustSymbols(Symbols):
    overloads = True
    duck_typed = False
    mixins = False
    fields_apart = True
    implementing_blocks = True
    index_names = ("mod",)
    root_names = ("crate",)

    def is_conditional(self, document: Document, declaration: Declaration) -> bool:
        around = filter(None, (declaration, declaration.parent))
        return any("#[cfg(" in document.text[one.start : one.signature[0]] for one in around)
