"""The names in code with no type check that led somewhere before a change, and lead nowhere after it.

That finds the users of a dropped export, re-export, import or key, none of which is a declaration.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from itertools import compress

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import overlaid
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.uses.use_sites import carried
from truename.analysis.diagnostics.versions import Texts, changed_spans
from truename.analysis.symbols import places, resolve
from truename.text.document import Document
from truename.workspace.call import Call

_MOST_SITES = 1000


async def find(call: Call, checked: Checked) -> list[Hit]:
    """Return those sites, in the texts after the change. Raises `ServerError`."""
    if not checked.inspection.unproved:
        return []
    pairs = await asyncio.to_thread(list, _untouched_sites(call, checked))
    what = "names in files with no type check were followed; check a smaller change."
    pairs = list(call.capped(pairs, _MOST_SITES, what))
    leading = await _lead_somewhere(call, checked.change.after, [new for _, new in pairs])
    lost = [pair for pair, leads in zip(pairs, leading, strict=True) if not leads]
    led = await _lead_somewhere(call, checked.change.before, [old for old, _ in lost])
    return [new for _, new in compress(lost, led)]


def _untouched_sites(call: Call, checked: Checked) -> Iterator[tuple[Hit, Hit]]:
    """Yield the sites that the change may have cut off, each as it was and as it is. Blocks."""
    change = checked.change
    removed = [_removed_at_the_top(old, new) for old, new in change.pairs() if old and new]
    words = {word for some in removed for word in some}
    for path in filter(checked.within, checked.inspection.unproved if words else ()):
        document = change.old(change.origins.get(path, path))
        if document is None:
            continue
        # A list that has lost a `*` spells none of the names that it took away.
        imported = (name for one in syntax.imports(document) for name, _ in one.names if "*" in words)
        for word in sorted({*(word for word in words if word in document.text), *imported} - {"*"}):
            for site in syntax.sites(document, word):
                old = Hit(document, site, reason="silent")
                is_a_use = site.role in ("use", "call", "import")
                yield from ((old, new) for new in (carried(change, [old])[:1] if is_a_use else ()))


def _removed_at_the_top(old: Document, new: Document) -> set[str]:
    """Return the names on the lines that a file has lost outside its functions, and `*` for any."""
    sites = (site for span in changed_spans(new, old) for site in syntax.identifiers(old, *span))
    whole = [{one.module for one in syntax.imports(side) if "*" in dict(one.names)} for side in (old, new)]
    words = {site.word for site in sites if not places.enclosing_callable(old, site.offset)}
    return words | {"*"} if whole[0] - whole[1] else words


async def _lead_somewhere(call: Call, texts: Texts, hits: Sequence[Hit]) -> list[bool]:
    """Return for each site whether it has a definition other than itself, under some texts."""
    if not hits:
        return []
    async with overlaid(call, texts) as view:

        async def leads(hit: Hit) -> bool:
            targets = await resolve.definitions(view, view.document(hit.document.path), hit.site.offset)
            return any(place.key != hit.key for place in targets)

        return await resolve.each(hits, leads)
