"""The places at which a class is handed to code that may construct it without naming it."""

from __future__ import annotations

import asyncio

from truename.analysis.audit.run import Mode, audit
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject
from truename.languages.semantics.signatures import Signatures
from truename.workspace.call import Call


async def of(call: Call, kind: Place, mode: Mode) -> list[Hit]:
    """Return those sites of a class, each as a possible use of its constructor."""
    if not Signatures.of(kind.document.kind).classes_are_values:
        return []
    usage = await audit(call, Subject((kind,)), mode)

    def passed_on() -> list[Hit]:
        return [
            Hit(hit.document, hit.site, "constructor", reason="value")
            for hit in usage.hits
            if hit.site.role == "use"
            and Signatures.of(hit.document.kind).passes_class(hit.document, hit.site)
        ]

    # A module whose whole export is the class is used under no name.
    nameless = [hit for hit in usage.possible if hit.site.role == "use" and not hit.site.word]
    return [*await asyncio.to_thread(passed_on), *nameless]
