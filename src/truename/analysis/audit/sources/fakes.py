"""The objects that are given a member of our name where they are made, and so can stand in for ours.

`SimpleNamespace(total=lambda: 1)` and `{ total: vi.fn() }` declare nothing, and no server lists them.
"""

from __future__ import annotations

import asyncio
import re

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import resolve
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import FIELD_KINDS, TYPE_KINDS

_MOCK = re.compile(r"(?i)\w*(?:mock|stub|fake|dummy|double|patch|multiple|namespace)")
_NAMESPACE = re.compile(r"\w*Namespace")


async def find(found: Findings) -> list[Use | Hit]:
    """Return the keyword arguments and the keys that may give a fake the member."""
    call, main = found.call, found.main
    if not (main.is_member and main.symbols.duck_typed and main.kind != "constructor"):
        return []
    paths = await asyncio.to_thread(text_sites.files_of_family, call, main, main.name)
    sites = await asyncio.to_thread(text_sites.code_sites, call, paths, main.name)
    keywords = [use for use in sites if use.site.role == "keyword"]
    if Uses.of(main.document.kind).takes_any_member is None:
        # A field's keys are all asked about anyway. Outside tests, a key like a method's name is an option.
        return [] if main.kind in FIELD_KINDS else [use for use in keywords if _is_in_a_test(use)]
    hits: list[Use | Hit] = []
    if found.can_ask:
        with found.surviving():
            made = await resolve.each(keywords, lambda use: _becomes_a_member(found, use))
            hits += (Hit(*use, reason="key") for use, is_made in zip(keywords, made, strict=True) if is_made)
    return hits


def _is_in_a_test(use: Use) -> bool:
    return Testing.of(use.document.kind).is_test_code(use.document.path)


async def _becomes_a_member(found: Findings, keyword: Use) -> bool:
    """Return whether a keyword argument goes to a class that makes a member of any keyword."""
    call, (document, site), uses = found.call, keyword, Uses.of(keyword.document.kind)
    assert uses.takes_any_member
    callee, _ = uses.call_around(document, site)
    if callee is None or await resolve.definitions(call, document, site.offset):
        return False
    targets = await resolve.definitions(call, document, callee)
    constructed = await resolve.each([p for p in targets if p.kind == "constructor"], found.lineage.owner)
    owners = [*(place for place in targets if place.kind in TYPE_KINDS), *filter(None, constructed)]
    # A mock often comes from a function, from a fixture, or from a package that is not installed.
    if not owners:
        return bool((_MOCK if _is_in_a_test(keyword) else _NAMESPACE).match(document.text, callee))
    line = [kind for owner in owners for kind in (owner, *await found.lineage.ancestors(owner))]
    return any(
        kind.declaration
        and not (uses.plain_modules and uses.plain_modules.search(kind.path))
        and uses.takes_any_member.search(kind.document.text, kind.declaration.start, kind.declaration.end)
        for kind in line
    )
