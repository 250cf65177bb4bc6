"""The keys that code maps to a field by hand, as in `{"total": cart.total}` or `Cart(total=row["total"])`.

A rename changes the field's side of each, and so keeps the format. That holds while no other code makes keys
of the fields, or fields of the keys. As that is no proof, such a key stays possible, but stops no edit.
"""

from __future__ import annotations

import asyncio
from dataclasses import replace

from truename.analysis.audit import exposure
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.texts import lookups
from truename.analysis.audit.usage import Hit, Use
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.testing import Testing


async def settle(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the verdicts on a field's strings, with the keys that are mapped by hand made harmless."""
    main = found.main
    open_ = [hit for hit in hits if hit.reason and not (hit.exact or hit.harmless)]
    if not (
        open_
        and main.kind == "field"
        and Formats.of(main.document.kind).filling_by_keys
        and found.mode == "full"
    ):
        return hits
    kept = await asyncio.to_thread(_kept_by_hand, await exposure.of(found), open_)
    return [replace(hit, harmless=True) if hit in kept else hit for hit in hits]


def _kept_by_hand(exposed: Exposure, hits: list[Hit]) -> list[Hit]:
    """Return those of some strings that a rename leaves in agreement with the field. Blocks."""
    found, family = exposed.found, exposed.found.main.document.kind.family
    in_code = (hit for hit in hits if hit.document.kind.family == family)
    named = (hit for hit in in_code if not lookups.looks_up(exposed, Use(hit.document, hit.site)))
    keys = [
        (hit, use) for hit in named if (use := Formats.of(hit.document.kind).key_use(hit.document, hit.site))
    ]
    paired = [(hit, use) for hit, use in keys if found.has_result_within(hit.document, use.other_side)]
    own = [use for hit, use in paired if not Testing.of(hit.document.kind).is_test_code(hit.document.path)]
    if not own or _is_converted(exposed, {hit.document.path for hit, _ in keys}):
        return []
    if not exposed.is_spread:
        settings = [hit for hit in hits if hit.site.form == "setting"]
        return [*(hit for hit, _ in keys), *(() if all(one.writes for one in own) else settings)]
    # What is read may come from a helper that turns any object into a mapping.
    return [hit for hit, use in paired if use.writes or any(one.writes for one in own)]


def _is_converted(exposed: Exposure, paths: set[str]) -> bool:
    """Return whether a library, or code near the class or the keys, may match keys with fields. Blocks."""
    found, snapshot = exposed.found, exposed.found.call.snapshot
    owner = exposed.owners[0].declaration if exposed.owners else None
    if owner is None or exposed.is_managed or exposed.is_set_by_name or exposed.uses.declares_keys(owner):
        return True
    near = {*paths, *snapshot.containing(owner.name), *(base.path for base in found.ancestors)}
    spreading = {path for word in exposed.uses.spreading_words for path in snapshot.containing(word)}
    filling = Formats.of(found.main.document.kind).filling_by_keys
    assert filling
    texts = (found.call.document(path).text for path in near if snapshot.is_project(path))
    return not spreading.isdisjoint(near) or any(map(filling.search, texts))
