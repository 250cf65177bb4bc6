"""The mocks that take the place of a Python function or module, and what tests expect of them."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.semantics.mocks import Mocks, ModuleMock
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.text.document import Document

_REPLACED = re.compile(
    r"""(?:\b(?:patch(?:\.object|\.dict)?|setattr|setitem)\(\s*(?:[\w."']+,\s*\{?\s*)?|\bmodules\[)"""
    r"""["']([\w.]+)["']|\bpatch\.multiple\(\s*["']?([\w.]+)"""
)
# What takes the arguments that a mock is expected to get, and what holds those that it got.
_EXPECTING = re.compile(r"(?:assert_\w*(?:call|await)\w*|call|with_args|called_with)\(")
_RECORDS = re.compile(r"\b(?:(?:call|await)_args|(?:mock|method)_calls)")
_RECORDED = re.compile(rf"\bkwargs\b|{_RECORDS.pattern}")
# The rest of a statement that puts something in a function's place.
_REPLACEMENT = r"""(?:["']\s*,(?:[^()]|\([^()]*\))*|(?:\.side_effect)? = .*)"""


class PythonMocks(Mocks):
    configured = re.compile(r"\.(?:return_value|side_effect)\b")

    def replaced_in(self, document: Document) -> list[ModuleMock]:
        paths = (found[1] or found[2] for found in _REPLACED.finditer(document.text))
        return [ModuleMock(path.rpartition(".")[2]) for path in paths]

    def expects(self, document: Document, site: Site) -> bool:
        if site.role == "string":
            if _RECORDED.search(document.line_text(document.line_of(site.offset))):
                return True
            # What a mock has recorded may be kept in a variable of any name.
            test = syntax.enclosing(document, site.offset) if site.form == "key" else None
            return bool(test and _RECORDS.search(document.text, test.start, site.offset))
        callee = Uses.of(document.kind).call_around(document, site)[0] if site.role == "keyword" else None
        return callee is not None and bool(_EXPECTING.match(document.text, callee))

    def replacements(self, document: Document, function: str) -> list[tuple[int, int]]:
        found = re.finditer(rf"""["'.]{re.escape(function)}{_REPLACEMENT}""", document.text)
        return [one.span() for one in found]

    def gives_name(self, document: Document, site: Site) -> bool:
        if site.role != "declaration":
            return site.role == "keyword"
        declared = syntax.declaration_at(document, site.offset)
        return bool(declared and declared.parent and declared.parent.kind == "class")
