"""Checks of PHP."""

from __future__ import annotations

import re

from truename.languages.semantics.checks import Checks
from truename.syntax import Declaration
from truename.text.document import Document
from truename.text.splice import Edit

_TAG = re.compile(r"<\?(?:php\b|=)|\?>")
_NAMESPACE_BLOCK = re.compile(r"^\s*namespace\b[\w\\\s]*\{", re.MULTILINE)
_RETURN_TYPE = re.compile(r"\)\s*:[^()]*\Z")


class PhpChecks(Checks):
    is_nominal = True
    # It is in a function, as what follows the `return` of a config or a migration is not checked.
    fault = "function truename_probe() { truename_missing(); }"
    parameter = "$truename{}"
    comment = re.compile(r"//|#(?!\[)")
    harmless_modifiers = ("public",)
    may_skip_base_constructor = True
    passes_names_on = False
    modules_are_values = False

    def fault_in(self, document: Document, code: str) -> Edit | None:
        tags = _TAG.findall(document.text)
        if not tags:
            return None
        if _NAMESPACE_BLOCK.search(document.text):
            code = f"namespace {{ {code} }}"
        return super().fault_in(document, f"<?php {code}" if tags[-1] == "?>" else code)

    def infers_result(self, document: Document, declaration: Declaration) -> bool:
        return not _RETURN_TYPE.search(document.text, *declaration.signature)
