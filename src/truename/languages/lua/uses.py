"""How Lua code reaches a symbol without spelling its name as an identifier."""

from __future__ import annotations

import re

from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration
from truename.text.document import Document


class LuaUses(Uses):
    lookup = re.compile(r"\b(?:rawget|rawset|spy|stub|mock)\b|\b(?:_G|_ENV)\[|\]\s*\(")
    computed_lookup = re.compile(
        r"""(?P<holder>[\w.]+)\[(?:["']\w*["']\s*\.\.|[a-zA-Z_][^\[\]\n]*\]\s*\()|\b(?:self|_G|_ENV)\[[a-zA-Z_]"""
    )
    concatenation = ".."
    has_one_namespace = True
    names_arguments = False
    keys_are_members = True

    def loads_a_value(self, document: Document, offset: int) -> bool:
        return True

    def shares_namespace(self, document: Document, declaration: Declaration) -> bool:
        return True

    def is_public(self, document: Document, declaration: Declaration) -> bool:
        return not (declaration.is_confined or document.text.startswith("local ", declaration.start))
