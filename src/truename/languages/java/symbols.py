"""Java's symbols."""

from __future__ import annotations

from truename.languages.semantics.symbols import Symbols


class JavaSymbols(Symbols):
    overloads = True
    duck_typed = False
    mixins = False
    inherited_members_implement = True
    fields_apart = True
