"""The uses that would lead to another symbol, or to none, with a rename in memory."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from itertools import compress

from truename.analysis.audit import text_sites
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Key, Place
from truename.refactor.rename.replacements import Sites
from truename.syntax import CODE_ROLES
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.servers.session import Session


async def among_names(
    call: Call, sites: Sites, texts: Mapping[str, str | None], judged: Sequence[Hit]
) -> str:
    """Return a sentence if, with the edit in memory, a name would lead to another symbol or to none."""
    served = {path for path in texts if call.kind(path).language and not call.pool.lacks(call, path)}
    shared = [path for path in call.snapshot.containing(sites.new) if path in served]
    uses = [hit for hit in judged if hit.site.role in ("use", "call", "import") and hit.key[0] in served]
    uses = [hit for hit in uses if await resolve.spots(call, hit.document, hit.site.offset)]
    renamed = {sites.after(key) for key, _ in sites.items()} if shared else set()
    servers = {path: await call.server(path) for path in {*shared, *(hit.document.path for hit in uses)}}
    for key, session in {session.key: session for session in servers.values()}.items():
        async with session.overlay(texts) as trial:
            for path in shared:
                if servers[path].key == key and (found := await _crossing(trial, path, sites.new, renamed)):
                    return found
            own = [hit for hit in uses if servers[hit.document.path].key == key]
            if trial.spec.overlay_dependents and (lost := await _lost(trial, sites, own)):
                return f"{sites.old} at {_shown(lost.document, lost.site.offset)} would lead nowhere."
    return ""


async def among_members(
    call: Call, sites: Sites, texts: Mapping[str, str | None], declared: Sequence[Place]
) -> str:
    """Return a sentence if an access would pass from another member to ours, or the reverse.

    A type also gets members that no base declares: by a dereference, a derive, a trait or an extension.
    """
    members = [place for place in declared if place.is_member and not place.symbols.duck_typed]
    session = await call.server(members[0].path) if members else None
    if session is None or not session.spec.overlay_dependents:
        return ""

    def accesses() -> list[Use]:
        paths = (
            path
            for path in text_sites.files_of_family(call, members[0], sites.new)
            if not call.pool.lacks(call, path)
        )
        in_code = (one for one in sites.documents() if one.kind.family == members[0].document.kind.family)
        ours = (Use(d, site) for d in in_code for site in places.sites(d, sites.old))
        uses = (*text_sites.code_sites(call, paths, sites.new), *(use for use in ours if use.key in sites))
        return [use for use in uses if use.site.receiver and use.site.role in ("call", "use")]

    uses = [
        use for use in await asyncio.to_thread(accesses) if (await call.server(use.key[0])).key == session.key
    ]
    # Only the method of a trait can lose a use to a member that the project never names.
    if all(use.key in sites for use in uses) and not members[0].symbols.implementing_blocks:
        return ""
    renamed = {sites.after(place.key) for place in declared}
    async with session.overlay(texts) as trial:

        async def changes_sides(use: Use) -> bool:
            path, offset = sites.after(use.key)
            spots = await trial.look_up("definition", trial.document(path), offset)
            return bool(spots) and renamed.isdisjoint((spot.path, spot.start) for spot in spots) == (
                use.key in sites
            )

        crossing = list(compress(uses, await resolve.each(uses, changes_sides)))
    for use in crossing:
        # An access that led nowhere has only been given the new name ahead of the others.
        before = await resolve.definitions(call, use.document, use.site.offset)
        if before and any(place in declared for place in before) == (use.key in sites):
            return _clash_at(use.document, use.site.offset, sites.new, is_ours=use.key in sites)
    return ""


async def _lost(trial: Session, sites: Sites, uses: Sequence[Hit]) -> Hit | None:
    """Return the first of these uses that leads to no definition in the trial."""

    async def leads(hit: Hit) -> bool:
        path, offset = sites.after(hit.key)
        return bool(await trial.look_up("definition", trial.document(path), offset))

    return next(
        (hit for hit, led in zip(uses, await resolve.each(uses, leads), strict=True) if not led), None
    )


async def _crossing(trial: Session, path: str, new: str, renamed: set[Key]) -> str:
    """Return a sentence if a renamed site leads to another symbol of the new name, or the reverse."""
    document = trial.document(path)
    bare = [s for s in places.sites(document, new) if s.role in CODE_ROLES and not s.receiver]
    others = {(path, site.offset) for site in bare if site.role != "import" or not site.alias} - renamed
    for site in bare:
        # In `import { old as new }` the new name was ours all along.
        if site.role == "keyword" or any(s.alias and s.alias[0] == new for s in bare):
            continue
        ours = (path, site.offset) in renamed
        targets = {
            (spot.path, spot.start) for spot in await trial.look_up("definition", document, site.offset)
        }
        if targets & (others if ours else renamed):
            return _clash_at(document, site.offset, new, is_ours=ours)
    return ""


def _clash_at(document: Document, offset: int, new: str, *, is_ours: bool) -> str:
    change = "be hidden by another" if is_ours else "take the place of another"
    return f"The name clashes at {_shown(document, offset)}, where it would {change} {new}."


def _shown(document: Document, offset: int) -> str:
    return f"{document.path}:{document.line_of(offset)}"
