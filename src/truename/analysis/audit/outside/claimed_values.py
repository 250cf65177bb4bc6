"""The values of a library for which code claims one of the project's types, though nothing tests that."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Iterable

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Use
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import places, resolve
from truename.languages.semantics.formats import Claim, Formats
from truename.languages.semantics.uses import Uses
from truename.text.document import Document


async def first(found: Findings, sites: Iterable[Use], types: Collection[str]) -> Use | None:
    """Return the first site of some types that is such a claim, as in `statement.get(id) as Row`."""

    def claims() -> list[tuple[Use, Claim]]:
        return [(use, claim) for use in sites for claim in Formats.of(use.document.kind).claims(*use)]

    with found.surviving():
        for use, claim in await asyncio.to_thread(claims):
            if await _is_from_a_library(found, use.document, claim, types):
                return use
    return None


async def _is_from_a_library(
    found: Findings, document: Document, claim: Claim, types: Collection[str]
) -> bool:
    """Return whether the last name of a value that has a declaration is a library's, and knows no type."""
    call, plain = found.call, Uses.of(document.kind).plain_modules
    for offset in claim.names:
        targets = [
            one for one in await resolve.definitions(call, document, offset) if not resolve.is_dead_end(one)
        ]
        if any(call.snapshot.is_project(one.path) or (plain and plain.search(one.path)) for one in targets):
            return False
        if targets:
            hover = await resolve.hover_head(call, document, offset)
            return Formats.of(document.kind).is_on_trust(claim, hover, types)
    root = places.word_at(document, claim.names[-1])
    return await asyncio.to_thread(Libraries(call, document.path).provides, root)
