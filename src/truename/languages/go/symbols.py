"""Go's symbols."""

from __future__ import annotations

from truename.languages.semantics.symbols import Symbols


class GoSymbols(Symbols):
    unit = "folder"
    overrides = False
    duck_typed = False
    mixins = False
    self_names = ()
    repeatable_names = ("init", "_")
