"""The tests that are still in their file, under a name or in a place where the runner does not find them."""

from __future__ import annotations

from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.versions import Change
from truename.languages.semantics.testing import Testing
from truename.syntax import CALLABLE_KINDS, Declaration, Site
from truename.text.document import Document
from truename.workspace.call import Call


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield each such test, in the texts after the change. Blocks."""
    for old, new in change.pairs():
        if not (old and new and old.path == new.path and (ran := _running(old))):
            continue
        runs = _running(new)
        lost = {_body(old, one): name for name, one in ran.items() if name not in runs}
        idle = {one.qualified for one in syntax.declarations(old)} - ran.keys()
        for one in syntax.declarations(new) if lost else ():
            is_left_out = one.kind in CALLABLE_KINDS and not (one.qualified in runs or one.qualified in idle)
            if is_left_out and _body(new, one) in lost and not _is_used(call, change, new, one):
                yield Hit(new, Site(one.name, one.offset, "declaration"), reason="unseen")


def _running(document: Document) -> dict[str, Declaration]:
    """Return the functions of a file that a runner may take for tests, by their qualified names."""
    testing = Testing.of(document.kind)
    tests = testing.tests(document, syntax.declarations(document)) if document.kind.dialect else []
    return {
        one.qualified: one
        for test in tests
        if (one := test.declaration) and one.kind in CALLABLE_KINDS
        if not test.base_suffix or (one.parent and one.parent.bases)
    }


def _body(document: Document, function: Declaration) -> str:
    return " ".join(document.text[function.signature[1] : function.end].split())


def _is_used(call: Call, change: Change, document: Document, function: Declaration) -> bool:
    """Return whether a function has become a helper that is called, or part of a class that is extended."""
    is_a_method = function.parent and function.parent.kind == "class"
    names = [function.name, *([function.parent.name] if function.parent and is_a_method else [])]
    users = ((name, one) for name in names for one in program_files.holding(call, change, name))
    related = ((name, one) for name, one in users if one.kind.family == document.kind.family)
    return any(site.role in ("use", "call") for name, one in related for site in syntax.sites(one, name))
