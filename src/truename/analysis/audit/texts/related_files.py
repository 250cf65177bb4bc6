"""Files that show their tie to a symbol: they import its module, give its file's path, or name its class.

Whatever reads such a file can take the symbol by its name, in a notation that need not be known.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache, cached_property

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.syntax import prose, spelling
from truename.text.document import Document
from truename.text.paths import name_of

# Lines that take in the module NAMES: in a language, and in a shell, whose commands also stand in configs.
_IMPORTING = (
    r"(?m)^(?:#\s*include|[^#\w\n]*(?:[\w{}, ]{1,60}[=(:] ?)?"
    r"(?:package|import|from|require|use|using|[Ll]ibrary|module|load))\b"
    r"[^\n]*?\b(?:NAMES)\b"
)
_SOURCING = r"(?:\bsource|(?<!\S)\.) +\S*\b(?:NAMES)\.(?:ba)?sh\b"
_EXTENSION = re.compile(r"\.[a-z]{1,4}\b(?![.(])")
_WHOLE_STRINGS = ("name", "stored", "value")


def may_be_related(document: Document) -> bool:
    """Return whether a file is of a kind in which even a bare word can count, once the file shows its tie."""
    kind = document.kind
    return (
        not kind.family and kind.role in ("other", "config", "template") and not prose.is_a_document(document)
    )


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
        declared, end = main.declaration, site.offset + len(site.word)
        if declared is None or declared.is_confined or site.form == "path" or not self._modules:
            return False
        is_alone = not (main.is_member or site.receiver)
        if is_alone and site.form in _WHOLE_STRINGS and self._has_our_path(document):
            return True
        if document.kind.family not in ("", main.document.kind.family) and is_alone:
            return site.form in ("name", "expression") and self._is_global
        if not may_be_related(document) or prose.is_for_people(document.text, site.offset, end):
            return False
        if main.is_member:
            is_access = bool(site.receiver) or document.text.endswith((".", "->"), 0, site.offset)
            return self._has_our_class(document) or (is_access and self._has_our_code(document))
        # A toolkit's own notation, for layouts or styles, names the subclasses of its widgets.
        is_widget = (
            main.kind == "class" and bool(self._exposed.bases.foreign) and document.kind.role == "other"
        )
        is_global = is_widget or (document.kind.role != "template" and self._is_global)
        return not _EXTENSION.match(document.text, end) and (is_global or self._has_our_code(document))

    @cached_property
    def _is_global(self) -> bool:
        """Whether the name is a tie by itself: a global of several words, which is no file's name too."""
        main, uses = self._main, self._exposed.uses
        assert main.declaration
        is_public = uses.is_public(main.document, main.declaration) and not main.declaration.scope
        return (
            uses.has_one_namespace
            and is_public
            and len(spelling.parts(main.name)) > 1
            and not any(name_of(path).startswith(f"{main.name}.") for path in self._call.snapshot.files)
        )

    def _sources_it(self, document: Document) -> bool:
        """Return whether a file has a shell's command that takes in the symbol's file."""
        sourcing = _SOURCING.replace("NAMES", self._modules)
        return self._exposed.uses.has_one_namespace and bool(re.search(sourcing, document.text))

    def _holds_code(self, document: Document) -> bool:
        """Return whether a file of no language has code that can see the symbol's module."""
        own, text = self._exposed.uses.own_code, document.text
        if document.kind.role == "config" or text_sites.is_for_a_tool(self._call, document.path):
            return self._sources_it(document)
        is_imported = re.search(_IMPORTING.replace("NAMES", self._modules), text)
        return bool(is_imported or (own and own.search(text))) or self._sources_it(document)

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
        written = re.findall(rf"""(?<![\w./-])(?:[\w./-]*/)?{stem}\.[a-z]+(?=["'`\s]|$)""", document.text)
        paths = {path for path in written if self._call.kind(path).family == main.document.kind.family}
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
