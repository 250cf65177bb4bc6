"""The places that read the result of a function in a way that its new shape may not suit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.changed_declarations import ChangedDeclaration
from truename.analysis.diagnostics.versions import Change, changed_lines
from truename.languages.semantics.results import Results
from truename.syntax import readings
from truename.workspace.call import Call


def unsuited(call: Call, change: Change, changed: ChangedDeclaration, uses: Iterable[Hit]) -> Iterator[Hit]:
    """Yield those places, given the function's uses. `call` sees the texts after the change. Blocks."""
    function = changed.new
    assert function

    @cache
    def is_read(key: str) -> bool:
        """Return whether a string or a template of the project spells a key."""
        documents = map(call.document, call.snapshot.mentioning(key))
        sites = ((document, site) for document in documents for site in readings.text_sites(document, key))
        return not key.isidentifier() or any(
            site.form not in ("prose", "path")
            and (site.role in ("string", "prose") or not document.kind.family)
            for document, site in sites
        )

    for use in uses:
        if use.site.role != ("use" if function.kind == "property" else "call") or use.evidence < 0:
            continue
        for reading in Results.of(use.document.kind).readings(use.document, use.site):
            # A call that may be another function's counts only if it takes the result apart.
            if use.reason and reading.kind == "whole":
                continue
            hit = Hit(use.document, reading.site, via=function.name, reason="result")
            edited = _is_edited(change, use) or _is_edited(change, hit)
            if any(one.breaks(reading, edited=edited, is_read=is_read) for one in changed.reshaped):
                yield hit


def _is_edited(change: Change, hit: Hit) -> bool:
    document = hit.document
    if document.path not in change.versions:
        return False
    stretches = changed_lines(change.old(change.origins.get(document.path, document.path)), document)
    return any(document.line_of(hit.site.offset) in stretch for stretch in stretches)
