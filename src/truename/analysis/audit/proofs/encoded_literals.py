"""The keys of literals that only go to an encoder or a log, as in `JSON.stringify({ name: user.name })`."""

from __future__ import annotations

import asyncio

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside.flow import value_flow
from truename.analysis.audit.usage import Hit, Use
from truename.languages.semantics.formats import Formats
from truename.syntax import destinations


async def among(found: Findings) -> list[Hit]:
    """Return such keys that get their value from our field. Its rename leaves what is sent as it was."""
    if found.main.kind != "field" or not found.main.symbols.checks_shapes:
        return []
    keys = [hit for hit in found.verdicts.values() if hit.reason == "key" and not hit.shared]
    mapped = await asyncio.to_thread(lambda: [hit for hit in keys if _takes_our_value(found, hit)])
    is_read_back = bool(mapped) and await asyncio.to_thread(_may_be_read_back, found)
    if is_read_back:
        return []
    return [hit for hit in mapped if await _is_only_encoded(found, Use(hit.document, hit.site))]


def _may_be_read_back(found: Findings) -> bool:
    """Return whether code near the field's type may give its objects all the keys of some data. Blocks."""
    call, main = found.call, found.main
    filling, scope = (
        Formats.of(main.document.kind).filling_by_keys,
        main.declaration.scope if main.declaration else (),
    )
    near = {main.path, *(base.path for base in found.ancestors)}
    near.update(path for name in scope[-1:] for path in text_sites.files_of_family(call, main, name))
    return filling is None or any(
        filling.search(call.document(path).text) for path in near if call.snapshot.is_project(path)
    )


def _takes_our_value(found: Findings, key: Hit) -> bool:
    return found.has_result_within(key.document, destinations.value_of_key(key.document, key.site.offset))


async def _is_only_encoded(found: Findings, key: Use) -> bool:
    formats = Formats.of(key.document.kind)
    flow = await value_flow.follow(found, [key], ends_at=formats.only_writes_out)
    return flow.is_finished and not (flow.lost or flow.takers or flow.is_looked_into)
