"""Whether names would change their meaning. Many compilers let that pass in silence."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from itertools import compress, product

from truename.analysis import imports
from truename.analysis.audit import text_sites
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import module_uses, name_lookup, places, resolve
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Key, Place
from truename.errors import ServerError
from truename.languages.semantics.uses import Uses
from truename.refactor.changeset import ChangeSet
from truename.refactor.rename.replacements import Sites
from truename.syntax import CALLABLE_KINDS, CODE_ROLES
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.servers.session import Session


async def find(call: Call, sites: Sites, changes: ChangeSet, judged: Sequence[Hit]) -> list[str]:
    """Return at most one sentence about a clash. No server has vouched for the sites that are `judged`."""
    declared = await asyncio.to_thread(sites.declarations)
    try:
        found = await _declared_twice(call, declared, sites.new)
        found = found or await _in_a_shared_namespace(call, declared, sites.new)
        found = found or await _tried(call, sites, changes.texts(), judged)
        found = found or await _among_members(call, sites, changes.texts(), declared)
    except ServerError as error:
        call.gap(error, "It is not known whether the new name clashes with another.")
        return []
    return [found] if found else []


async def _declared_twice(call: Call, declared: Sequence[Place], new: str) -> str:
    """Return a sentence if the new name is declared in the same scope, or in a type that meets ours."""
    lineage, is_used = Lineage(call), bool(call.snapshot.containing(new))
    for place in declared:
        own = place.declaration
        assert own
        others = places.declarations(place.document)
        rivals = [Place.of(place.document, d) for d in others if d.name == new and d.scope == own.scope]
        rivals = [
            p for p in rivals if p.declaration and (p.declaration.parent is own.parent or not own.local)
        ]
        if place.is_member and (owner := await lineage.owner(place)):
            # A subclass brings its other bases together with ours.
            line = [owner, *(await lineage.descendants(owner) if is_used or place.symbols.mixins else ())]
            above = [base for kind in line for base in await lineage.ancestors(kind)]
            for kind in dict.fromkeys((*above, *line[1:])):
                rivals += await asyncio.to_thread(places.members_of, kind, new)
        for rival in rivals:
            apart = place.symbols.fields_apart and (rival.kind == "field") != (place.kind == "field")
            # Where names are overloaded, the compiler says whether two signatures collide.
            if not (apart or (place.symbols.overloads and {rival.kind, place.kind} <= CALLABLE_KINDS)):
                return _clash_with(call, rival)
    return ""


async def _in_a_shared_namespace(call: Call, declared: Sequence[Place], new: str) -> str:
    """Return a sentence if another file has the name, and a linker, a page or an index joins the two."""
    own = [place for place in declared if _is_offered(place)]
    named = await asyncio.to_thread(
        name_lookup.declared, call, call.snapshot.containing(new) if own else (), new
    )
    for place, rival in product(own, filter(_is_offered, named)):
        is_same_family = place.document.kind.family == rival.document.kind.family
        if is_same_family and place.path != rival.path and await _meet(call, place, rival):
            return _clash_with(call, rival)
    return ""


def _is_offered(place: Place) -> bool:
    """Return whether a declaration is at the top level of its file, and other files can name it."""
    own = place.declaration
    return bool(
        own and not (own.scope or own.local) and Uses.of(place.document.kind).is_public(place.document, own)
    )


async def _meet(call: Call, one: Place, other: Place) -> bool:
    """Return whether the names of two declarations in different files end up in one namespace."""
    assert one.declaration and other.declaration
    uses = Uses.of(one.document.kind)
    if uses.shares_namespace(one.document, one.declaration):
        return uses.shares_namespace(other.document, other.declaration)
    if not (uses.modules_are_values and imports.covers(one.document.kind)):
        return False
    modules = [await module_uses.of(call, place.path) for place in (one, other)]
    return not modules[0].paths.isdisjoint(modules[1].paths)


def _clash_with(call: Call, rival: Place) -> str:
    where = (
        _shown(rival.document, rival.offset) if call.snapshot.is_project(rival.path) else "of a dependency"
    )
    return f"The name clashes with {rival.qualified} ({where})."


async def _tried(call: Call, sites: Sites, texts: Mapping[str, str | None], judged: Sequence[Hit]) -> str:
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


async def _among_members(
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
        ours = (Use(d, site) for d in sites.documents() for site in places.sites(d, sites.old))
        uses = (*text_sites.code_sites(call, paths, sites.new), *(use for use in ours if use.key in sites))
        return [use for use in uses if use.site.receiver and use.site.role in ("call", "use")]

    uses = [
        use for use in await asyncio.to_thread(accesses) if (await call.server(use.key[0])).key == session.key
    ]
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
