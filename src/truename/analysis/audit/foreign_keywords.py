"""The keyword arguments that are named like a field or a variable, and cannot set it."""

from __future__ import annotations

import asyncio
import re

from truename.analysis.audit import exposure
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import module_uses, resolve
from truename.languages.semantics.uses import Uses

# The functions of libraries that pass their keywords on to an object, or keep them for one.
_FORWARDING = re.compile(
    r"(?i)replace|evolve|partial|dict|update|copy|assoc|set|config|make|create|build|mock|patch"
)


async def among(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return such keywords among some sites that the server has not resolved."""
    call, main = found.call, found.main
    keywords = [hit for hit in hits if hit.site.role == "keyword" and hit.reason == "untyped"]
    if not (keywords and main.declaration and Uses.of(main.document.kind).names_arguments):
        return []
    if not main.is_member:
        module = await module_uses.of(call, main.path, quick=found.mode == "quick")
        return [] if module.named or module.handed_on else keywords
    exposed = await exposure.of(found)
    if not await asyncio.to_thread(lambda: exposed.is_key or exposed.is_set_by_name):
        return keywords
    consumed: list[bool] = [False] * len(keywords)
    with found.surviving():
        consumed = await resolve.each(keywords, lambda hit: _is_consumed(exposed, hit))
    return [hit for hit, is_consumed in zip(keywords, consumed, strict=True) if is_consumed]


async def _is_consumed(exposed: Exposure, keyword: Hit) -> bool:
    """Return whether a keyword goes to a string's method, or to a library that knows nothing of our class."""
    call, document = exposed.found.call, keyword.document
    callee, span = await asyncio.to_thread(Uses.of(document.kind).call_around, document, keyword.site)
    if callee is None:
        return False
    if document.text.endswith(('".', "'."), 0, callee):
        return True
    written = document.text[slice(*span)]
    if exposed.is_managed or any(owner.name in written for owner in exposed.owners):
        return False
    targets = await resolve.definitions(call, document, callee)
    return bool(targets) and not any(
        call.snapshot.is_project(one.path) or _FORWARDING.search(one.qualified) for one in targets
    )
