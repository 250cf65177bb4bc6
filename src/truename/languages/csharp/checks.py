"""Checks of C#."""

from __future__ import annotations

import re

from truename.languages.semantics.checks import WrittenTypes


class CSharpChecks(WrittenTypes):
    is_nominal = True
    fault = 'class TruenameFault { int fault = ""; }'
    parameter = "int truename{}"
    conditional = re.compile(r"^[ \t]*#[ \t]*(?:if|elif|else)\b", re.MULTILINE)
    harmless_modifiers = ("public", "virtual")
