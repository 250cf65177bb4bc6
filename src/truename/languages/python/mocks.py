"""The mocks that take the place of a Python module, or of several of its names at once."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.semantics.mocks import Mocks, ModuleMock
from truename.syntax import Site
from truename.text.document import Document

_REPLACED = re.compile(
    r"""(?:\b(?:patch(?:\.object|\.dict)?|setattr|setitem)\(\s*(?:[\w."']+,\s*\{?\s*)?|\bmodules\[)"""
    r"""["']([\w.]+)["']|\bpatch\.multiple\(\s*["']?([\w.]+)"""
)


class PythonMocks(Mocks):
    configured = re.compile(r"\.(?:return_value|side_effect)\b")

    def replaced_in(self, document: Document) -> list[ModuleMock]:
        paths = (found[1] or found[2] for found in _REPLACED.finditer(document.text))
        return [ModuleMock(path.rpartition(".")[2]) for path in paths]

    def gives_name(self, document: Document, site: Site) -> bool:
        if site.role != "declaration":
            return site.role == "keyword"
        declared = syntax.declaration_at(document, site.offset)
        return bool(declared and declared.parent and declared.parent.kind == "class")
