"""The places that read the result of a function in a way that its new shape may not suit."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.changed_declarations import ChangedDeclaration
from truename.analysis.diagnostics.uses.use_sites import is_edited
from truename.analysis.diagnostics.versions import Change
from truename.languages.semantics.results import Results
from truename.syntax import FIELD_KINDS, readings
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
        if (
            use.site.role != ("call" if function.kind in ("function", "method") else "use")
            or use.evidence < 0
        ):
            continue
        for reading in Results.of(use.document.kind).readings(use.document, use.site):
            # A call that may be another function's counts only if it takes the result apart.
            # So does a variable, which many hand on for its other keys.
            if (use.reason or function.kind in FIELD_KINDS) and reading.kind == "whole":
                continue
            hit = Hit(use.document, reading.site, via=function.name, reason="result")
            edited = is_edited(change, use) or is_edited(change, hit)
            if any(one.breaks(reading, edited=edited, is_read=is_read) for one in changed.reshaped):
                yield hit
