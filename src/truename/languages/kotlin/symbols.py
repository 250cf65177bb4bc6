"""Kotlin's symbols."""

from __future__ import annotations

from truename.languages.semantics.symbols import Symbols


class KotlinSymbols(Symbols):
    overloads = True
    duck_typed = False
    mixins = False
    inherited_members_implement = True
    fields_apart = True
    self_names = ("this",)
