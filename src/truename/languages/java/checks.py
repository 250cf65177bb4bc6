"""Checks of Java."""

from __future__ import annotations

import re

from truename.languages.semantics.checks import WrittenTypes, fields_in_order
from truename.languages.semantics.parameters import Parameter
from truename.syntax import Declaration
from truename.text.document import Document
from truename.text.paths import name_of
from truename.text.splice import Edit


class JavaChecks(WrittenTypes):
    is_nominal = True
    promise = re.compile(r"\bthrows\b.*", re.DOTALL)
    overrides_by_types = True
    fault = 'class TruenameFault { int fault = ""; }'
    parameter = "int truename{}"
    harmless_modifiers = ("public", "synchronized")

    def generated_parameters(self, document: Document, kind: Declaration) -> list[Parameter]:
        is_record = "record" in document.text[kind.signature[0] : kind.offset].split()
        is_generated = is_record or any(mark.endswith("ArgsConstructor") for mark in kind.decorators)
        return fields_in_order(kind) if is_generated else []

    def fault_in(self, document: Document, code: str) -> Edit | None:
        if name_of(document.path) in ("module-info.java", "package-info.java"):
            return None
        return super().fault_in(document, code)
