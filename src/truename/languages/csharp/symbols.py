"""The symbols of C#."""

from __future__ import annotations

from truename.languages.semantics.symbols import Symbols


class CSharpSymbols(Symbols):
    unit = "project"
    overloads = True
    duck_typed = False
    mixins = False
    inherited_members_implement = True
