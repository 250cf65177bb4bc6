"""Checks of Java."""

from __future__ import annotations

from truename.languages.semantics.checks import WrittenTypes
from truename.text.document import Document
from truename.text.paths import name_of
from truename.text.splice import Edit


class JavaChecks(WrittenTypes):
    is_nominal = True
    fault = 'class TruenameFault { int fault = ""; }'
    parameter = "int truename{}"
    harmless_modifiers = ("public", "synchronized")

    def fault_in(self, document: Document, code: str) -> Edit | None:
        if name_of(document.path) in ("module-info.java", "package-info.java"):
            return None
        return super().fault_in(document, code)
