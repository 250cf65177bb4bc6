"""The new relative imports that lead to no file, and get no error: of a style sheet, or by `require`."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import overlaid, snapshot_with
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.imports.graphs import resolver_for
from truename.analysis.symbols import resolve
from truename.syntax import Site
from truename.text.paths import folder_of, join
from truename.workspace.call import Call


async def find(call: Call, checked: Checked) -> list[Hit]:
    """Return those imports, in the texts after the change. Raises `ServerError`."""
    hits = await asyncio.to_thread(list, _unresolved(call, checked))
    served = [hit for hit in hits if not call.pool.lacks(call, hit.document.path)]
    if not served:
        return hits
    async with overlaid(call, checked.change.after) as later:
        for hit in served:
            # A server also knows the files that a build generates elsewhere.
            targets = await resolve.definitions(later, later.document(hit.document.path), hit.site.offset)
            if any(place.is_module for place in targets):
                hits.remove(hit)
    return hits


def _unresolved(call: Call, checked: Checked) -> Iterator[Hit]:
    """Yield those that syntax alone finds no file for. Blocks."""
    change = checked.change
    reported = {(problem.path, problem.line) for problem in checked.added}
    snapshot = snapshot_with(call, change.after) if change.after else call.snapshot
    for old, new in change.pairs():
        if new is None or not (new.kind.family and checked.within(new.path)):
            continue
        stayed = old and folder_of(old.path) == folder_of(new.path)
        known = {one.module for one in syntax.imports(old)} if old and stayed else set()
        fresh = [one for one in syntax.imports(new) if one.module.startswith(("./", "../"))]
        for one in (one for one in fresh if one.module not in known):
            resolver, target = resolver_for(snapshot, new.kind), join(folder_of(new.path), one.module)
            is_lost = (
                resolver and resolver.resolve(new.path, one) is None and not (call.root / target).exists()
            )
            if is_lost and (new.path, new.line_of(one.offset)) not in reported:
                yield Hit(new, Site(one.module, one.offset, "import"), reason="importer")
