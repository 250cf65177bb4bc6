"""Lua's symbols."""

from __future__ import annotations

from truename.languages.semantics.symbols import Symbols


class LuaSymbols(Symbols):
    index_names = ("init",)
