"""Files that show their tie to a symbol: they import its module, give its file's path, or name its class.

Whatever reads such a file can take the symbol by its name, in a notation that need not be known.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.syntax import prose
from truename.text.document import Document

_IMPORTING = (
    r"(?m)^[^#\n]{0,60}?\b(?:package|import|from|require|use|using|[Ll]ibrary|module)\b[^\n]*?\b(?:NAMES)\b"
)
_WHOLE_STRINGS = ("name", "stored", "value")


def may_be_related(document: Document) -> bool:
    """Return whether a file is of a kind in which even a bare word can count, once the file shows its tie."""
    return not document.kind.family and document.kind.role in ("other", "config")


class RelatedFiles:
    """Its methods block."""

    def __init__(self, found: Findings, exposed: Exposure, modules: Collection[str]) -> None:
        """`modules` are the last names of the modules and packages that lead to the symbol."""
        self._call = found.call
        self._main = found.main
        self._exposed = exposed
        owners = self._main.declaration.scope if self._main.declaration else ()
        self._modules = "|".join(re.escape(name) for name in sorted(modules) if name not in owners)
        self._has_our_code = cache(self._holds_code)
        self._has_our_path = cache(self._holds_path)
        self._has_our_class = cache(self._holds_class)

    def may_name(self, use: Use) -> bool:
        """Return whether an occurrence that is not for people stands in a file that is tied to the symbol."""
        main, (document, site) = self._main, use
        declared = main.declaration
        if declared is None or declared.is_confined or site.form == "path" or not self._modules:
            return False
        if (
            site.form in _WHOLE_STRINGS
            and not (main.is_member or site.receiver)
            and self._has_our_path(document)
        ):
            return True
        if not may_be_related(document) or prose.is_for_people(
            document.text, site.offset, site.offset + len(site.word)
        ):
            return False
        if main.is_member and self._has_our_class(document):
            return True
        is_access = bool(site.receiver) or document.text.endswith((".", "->"), 0, site.offset)
        return (is_access or not main.is_member) and self._has_our_code(document)

    def _holds_code(self, document: Document) -> bool:
        """Return whether a file of no known type has code that can see the symbol's module."""
        own = self._exposed.uses.own_code
        if document.kind.role != "other" or text_sites.is_for_a_tool(self._call, document.path):
            return False
        return bool(
            (own and own.search(document.text))
            or re.search(_IMPORTING.replace("NAMES", self._modules), document.text)
        )

    def _holds_path(self, document: Document) -> bool:
        """Return whether a file gives the path of the symbol's module other than to import it."""
        main, uses = self._main, self._exposed.uses
        assert main.declaration
        if not (uses.modules_are_values and uses.is_public(main.document, main.declaration)):
            return False
        if document.kind.role in ("prose", "data") or text_sites.is_for_a_tool(self._call, document.path):
            return False
        stem = re.escape("/".join(main.symbols.stem(main.path).split("/")[-2:]))
        # A build may give the file another extension.
        paths = {
            one[0]
            for one in re.finditer(rf"""[\w./-]*(?<![\w-]){stem}\.[a-z]+(?=["'`\s]|$)""", document.text)
        }
        paths = {path for path in paths if self._call.kind(path).family == main.document.kind.family}
        return bool(paths and paths - {one.module for one in syntax.imports(document)})

    def _holds_class(self, document: Document) -> bool:
        """Return whether a file names the class of a member by a path that leads through its module."""
        exposed = self._exposed
        if not (exposed.owners and exposed.is_reflected and exposed.uses.names_methods):
            return False
        named = re.search(
            rf"\b(?:{self._modules})[.:\\]+{re.escape(exposed.owners[0].name)}\b", document.text
        )
        return bool(named) and not text_sites.is_for_a_tool(self._call, document.path)
