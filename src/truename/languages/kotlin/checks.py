"""Checks of Kotlin."""

from __future__ import annotations

import re

from truename.languages.semantics.checks import WrittenTypes
from truename.syntax import Declaration
from truename.text.document import Document

_BLOCK_BODY = re.compile(r"\s*\{")


class KotlinChecks(WrittenTypes):
    is_nominal = True
    fault = 'private val truenameFault: Int = ""'
    harmless_modifiers = ("public", "open")

    def infers_result(self, document: Document, declaration: Declaration) -> bool:
        return not _BLOCK_BODY.match(document.text, declaration.signature[1])
