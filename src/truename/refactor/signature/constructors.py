"""What depends on the parameters of a constructor, and names neither it nor its class in a call."""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from truename.analysis.audit import class_values, text_sites
from truename.analysis.audit.run import audit
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Key, Place, members_of
from truename.analysis.symbols.subject import Subject
from truename.errors import ServerError
from truename.languages.semantics.signatures import Signatures
from truename.refactor.signature.members import Member
from truename.syntax import Site
from truename.workspace.call import Call


@dataclass
class Dependents:
    # The calls through `super`, `cls` and the like, and the possible sites, such as the class as a value.
    uses: list[Hit] = field(default_factory=list)
    # The methods that get the same arguments, and so must change with it.
    allocators: list[Place] = field(default_factory=list)


async def dependents(call: Call, main: Member, known: Collection[Key]) -> Dependents:
    """Return what depends on a constructor, given the sites that are known. For any other, nothing."""
    if main.place.kind != "constructor":
        return Dependents()
    if not main.facet.classes_are_values:
        return Dependents(await asyncio.to_thread(_unlisted, call, main, known))
    try:
        found = await _dependents(call, main)
    except ServerError as error:
        call.gap(error, "The subclasses that call this constructor are not known.")
        return Dependents()
    return replace(found, uses=list({hit.key: hit for hit in found.uses if hit.key not in known}.values()))


async def _dependents(call: Call, main: Member) -> Dependents:
    lineage, name, facet = Lineage(call), main.place.name, main.facet
    owner = await lineage.owner(main.place)
    if owner is None:
        return Dependents()
    subtypes = await lineage.descendants(owner)
    uses = await asyncio.to_thread(_inside, owner, own=True)
    # The classes that are constructed by it.
    built = [owner]
    for kind in subtypes:
        if not any(members_of(above, name) for above in await lineage.ancestors(kind) if above in subtypes):
            inherits = not members_of(kind, name)
            built += [kind] if inherits else []
            uses += await asyncio.to_thread(_inside, kind, own=inherits)
    for kind in built:
        uses += await class_values.of(call, kind, "full")
    allocators = [place for kind in built for place in members_of(kind, facet.allocator)]
    for place in allocators:
        calls = (
            hit for hit in (await audit(call, Subject((place,)), "full")).hits if hit.site.role == "call"
        )
        uses += [replace(hit, reason="indirect") for hit in calls]
    bases = [kind for kind in await lineage.ancestors(owner) if call.snapshot.is_project(kind.path)]
    # A base that constructs the class on which it runs may construct ours.
    for base in bases:
        uses += [replace(hit, reason="indirect") for hit in await asyncio.to_thread(_inside, base, own=True)]
    others = [
        place for kind in (*built, *bases) for one in facet.reconstructors for place in members_of(kind, one)
    ]
    others += [place for kind in bases if not allocators for place in members_of(kind, facet.allocator)]
    uses += [Hit(p.document, Site(p.name, p.offset, "declaration"), reason="indirect") for p in others]
    return Dependents(uses, allocators)


def _unlisted(call: Call, main: Member, known: Collection[Key]) -> list[Hit]:
    """Return the constructions that a server omits, or lists as mere names.

    A call is sure if it is listed, or if the class has no other constructor.
    """
    name, owner = main.place.name, main.declaration.parent
    is_alone = owner is not None and sum(one.kind == "constructor" for one in owner.children) == 1
    documents = map(call.document, text_sites.files_of_family(call, main.place, name))
    hits = []
    for document in documents:
        for site in main.facet.unlisted_constructions(document, name):
            is_sure = site.role == "call" and (is_alone or (document.path, site.offset) in known)
            if site.role != "call" or document.path == main.place.path:
                hits.append(
                    Hit(document, site, "constructor", site.word, reason="" if is_sure else "indirect")
                )
    return hits


def _inside(kind: Place, *, own: bool) -> list[Hit]:
    """Return the calls in a class of its `own` constructor, or else of that of its base."""
    assert kind.declaration
    sites = Signatures.of(kind.document.kind).constructions(kind.document, kind.declaration, own=own)
    return [Hit(kind.document, site, "constructor", site.word) for site in sites]
