"""Which uses of removed declarations now lead to another, and so have lost nothing."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from itertools import compress

from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import name_lookup, resolve
from truename.analysis.symbols.places import Key, Place
from truename.languages.semantics.editing import Editing
from truename.syntax import CODE_ROLES, textual
from truename.workspace.call import Call


async def among(call: Call, hits: Sequence[Hit], removed: Sequence[Place]) -> set[Key]:
    """Return the keys of those uses. `call` sees the texts after the change."""
    bodiless = await asyncio.to_thread(lambda: {one.name for one in removed if _lacks_body(call, one)})
    linked = [hit for hit in hits if hit.site.word not in bodiless]
    bound = await resolve.each(linked, lambda hit: _is_bound(call, hit, removed))
    return set(compress((hit.key for hit in linked), bound))


def _lacks_body(call: Call, removed: Place) -> bool:
    """Return whether only prototypes are left of a function or a variable. Only a linker reports that."""
    if removed.is_prototype or not removed.symbols.preprocessed:
        return False
    named = name_lookup.declared(call, call.snapshot.containing(removed.name), removed.name)
    left = [one for one in named if one.qualified == removed.qualified]
    return bool(left) and all(one.is_prototype and not one.is_abstract for one in left)


async def _is_bound(call: Call, hit: Hit, removed: Sequence[Place]) -> bool:
    """Return whether a site leads to a declaration that has code behind it."""
    asked = hit.site.role in CODE_ROLES and hit.reason not in ("protocol", "unchecked", "other_language")
    if not asked or call.pool.lacks(call, hit.document.path):
        return False
    if Editing.of(hit.document.kind).is_in_an_assigned_pattern(hit.document, hit.site.offset):
        return False
    targets = await resolve.definitions(call, call.document(hit.document.path), hit.site.offset)
    others = (place for place in targets if place.key != hit.key and not resolve.is_dead_end(place))
    return any(not any(_is_stub_of(place, gone) for gone in removed) for place in others)


def _is_stub_of(place: Place, removed: Place) -> bool:
    """Return whether a place is a stub that still declares what is gone, as a list of auto-imports does."""
    symbols = place.symbols
    if place.name != removed.name or not symbols.is_stub(place.path) or symbols.is_stub(removed.path):
        return False
    line = place.document.line_text(place.document.line_of(place.offset))
    refers = "/" in line and textual.has_word(line, removed.module_name)
    return refers or symbols.stem(place.path) == symbols.stem(removed.path)
