"""Methods that a type gets by embedding another, in a language whose interfaces are implicit."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from truename.analysis.symbols import name_lookup, resolve
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place, members_of
from truename.workspace.call import Call


async def implemented(call: Call, lineage: Lineage, method: Sequence[Place], owner: Place) -> list[Place]:
    """Return the members of interfaces that a method implements for the types that embed its owner.

    It takes one request for each such type, and finds a dependency's interfaces too. Raises `ServerError`.
    """
    name = method[0].name
    if not (await call.server(owner.path)).offers("implementation"):
        return []

    async def members(embedder: Place) -> list[Place]:
        found = await resolve.definitions(call, embedder.document, embedder.offset, "implementation")
        kinds = [kind for one in found for kind in (one, *await lineage.ancestors(one))]
        return [member for kind in kinds for member in members_of(kind, name) if member.is_abstract]

    embedders = await lineage.descendants(owner)
    if not embedders:
        return []
    # A type that declares a method of this name itself does not get ours.
    declared = await asyncio.to_thread(name_lookup.declared, call, call.snapshot.containing(name), name)
    own = [one for one in declared if one not in method and not one.is_abstract]
    hiding = set(await resolve.each(own, lineage.owner))
    getting = [one for one in embedders if hiding.isdisjoint({one, *await lineage.ancestors(one)})]
    return [member for some in await resolve.each(getting, members) for member in some]
