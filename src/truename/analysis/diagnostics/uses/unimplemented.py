"""The classes that lack a new abstract member, in a language where only making an object of one fails."""

from __future__ import annotations

import asyncio

from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses import lost_members
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.syntax import Site
from truename.workspace.call import Call


async def subclasses(call: Call, kind: Place, demanded: tuple[str, ...]) -> list[Hit]:
    """Return the classes below one that are abstract only by some of its members. Raises `ServerError`."""
    own = Place.at(await asyncio.to_thread(call.document, kind.path), kind.offset)
    lineage, lacking = Lineage(call), []
    for below in await lineage.descendants(own):
        members = await lost_members.members_of(call, below)
        abstract = {name for name, member in members.items() if member.is_abstract}
        # A class that others extend may well be meant to stay abstract.
        if abstract and abstract <= {*demanded} and not (await lineage.subtypes(below)).found:
            site = Site(below.name, below.offset, "declaration")
            lacking.append(Hit(below.document, site, reason="abstract", via=", ".join(sorted(abstract))))
    return lacking
