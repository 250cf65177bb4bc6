"""The mocks that take the place of a Python function or module, and what tests expect of them."""

from __future__ import annotations

import re

from truename import syntax
from truename.languages.python.readers import patches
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
# A variable whose mock is asked for the arguments that it has got.
_ASKED_MOCK = re.compile(r"([\w.]*)\.(?:assert_\w*(?:call|await)\w*|(?:call|await)_args\w*)")
# The options of `patch`, and the uses of its mock, that have no regard for a call's arguments.
_INERT_OPTIONS = re.compile(r"(?:\s*,\s*(?:return_value|autospec|spec)=(?:[^,()]|\([^()]*\))*)*,?\s*")
_BLIND_USE = re.compile(
    r"\.(?:return_value|called|call_count|reset_mock|assert_(?:not_)?called(?:_once)?)\b"
    r"|\.side_effect = (?:\[|(?:\w+\.)*(?:[A-Z]\w*)?(?:Error|Exception|Exit|Interrupt)\b)"
)
# The start of a call that is given the name of what it replaces.
_REPLACING = re.compile(
    r"(?i:patch|set|mock|stub|fake|replace|swap|override|receive)[\w.]*\((?:[^()\[]|\([^()]*\))*\Z"
)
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

    def expected_of(self, document: Document, site: Site) -> set[str]:
        test = patches.test_around(document, site.offset)
        statement = (
            span for kind, *span in syntax.ranges(document, site.offset) if kind.endswith("statement")
        )
        asked = {*_ASKED_MOCK.findall(document.text, next(statement, (0, 0))[0], site.offset)}
        is_in_a_fake = syntax.enclosing(document, site.offset) is not test
        # What a mock has recorded may be in a variable.
        if test and not (asked or is_in_a_fake) and _RECORDS.search(document.text, test.start, site.offset):
            asked = {*_ASKED_MOCK.findall(document.text, test.start, site.offset)}
        variable, *members = asked.pop().split(".") if len(asked) == 1 else [""]
        names = [one.name for one in patches.of(document, test) if one.variable == variable] if test else []
        is_known = variable and len(names) == 1 and members[-1:] != ["return_value"]
        # A member may be the function, or may pass its arguments on to that, as `task.delay` does.
        return {*names, *members} if is_known else set()

    def takes_any_arguments(self, document: Document, site: Site) -> bool:
        test = patches.test_around(document, site.offset)
        found = patches.of(document, test) if test else []
        patch = next((one for one in found if one.offset == site.offset), None)
        if not (test and patch) or patch.variable is None or not _INERT_OPTIONS.fullmatch(patch.options):
            return False
        uses = (
            one
            for one in syntax.sites(document, patch.variable)
            if test.signature[1] <= one.offset < test.end
        )
        return not patch.variable or all(
            one.role in ("binding", "prose") or _BLIND_USE.match(document.text, one.offset + len(one.word))
            for one in uses
        )

    def replacements(self, document: Document, function: str) -> list[tuple[int, int]]:
        found = re.finditer(rf"""["'.]{re.escape(function)}{_REPLACEMENT}""", document.text)
        return [
            one.span()
            for one in found
            if one[0][len(function) + 1] not in "\"'"
            or _REPLACING.search(document.text, max(0, one.start() - 200), one.start())
        ]

    def gives_name(self, document: Document, site: Site) -> bool:
        if site.role != "declaration":
            return site.role == "keyword"
        declared = syntax.declaration_at(document, site.offset)
        return bool(declared and declared.parent and declared.parent.kind == "class")
