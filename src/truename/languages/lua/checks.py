"""Checks of Lua."""

from __future__ import annotations

from truename.languages.lua.dialect import METAMETHODS
from truename.languages.semantics.checks import Checks


class LuaChecks(Checks):
    is_nominal = True
    needed_methods = METAMETHODS - {"__name", "__tostring", "__gc", "__mode", "__metatable"}
