"""Swift's symbols."""

from __future__ import annotations

from truename.languages.semantics.symbols import Symbols


class SwiftSymbols(Symbols):
    unit = "project"
    overloads = True
    duck_typed = False
    mixins = False
    inherited_members_implement = True
