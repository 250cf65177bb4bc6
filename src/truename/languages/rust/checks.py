"""Checks of Rust."""

from __future__ import annotations

import re

from truename.languages.semantics.checks import WrittenTypes, head_of
from truename.syntax import Declaration
from truename.text.document import Document

# The body of such a function decides its value at compile time, or the traits of its result.
_OPEN_BODY = re.compile(r"\b(?:impl|const|async)\b")


class RustChecks(WrittenTypes):
    is_nominal = True
    fault = "fn truename_fault() { truename_fault(1); }"
    parameter = "_truename{}: ()"
    directive = re.compile(r"(?m)^#!\[cfg\(.*")
    harmless_modifiers = ("pub", "crate", "super", "const")
    passes_names_on = True

    def infers_result(self, document: Document, declaration: Declaration) -> bool:
        return bool(_OPEN_BODY.search(head_of(document, declaration)))

    def is_seen_without_import(self, imported: bool) -> bool:
        return False
