"""The members that a class no longer inherits, after a change to its list of bases."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from truename.analysis.diagnostics.overlaid_call import overlaid
from truename.analysis.diagnostics.uses.changed_declarations import ChangedDeclaration
from truename.analysis.diagnostics.versions import Change
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.workspace.call import Call


async def find(call: Call, change: Change, classes: Sequence[ChangedDeclaration]) -> list[tuple[str, str]]:
    """Return the path and the qualified name of each lost member of the project. Raises `ServerError`."""
    async with overlaid(call, change.before) as earlier:
        before = [await members_of(earlier, one.old) for one in classes]
    async with overlaid(call, change.after) as later:
        after = [await members_of(later, one.new) for one in classes if one.new]
    lost = (
        member
        for had, has in zip(before, after, strict=True)
        for name, member in had.items()
        if name not in has and call.snapshot.is_project(member.path)
    )
    return [*dict.fromkeys((member.path, member.qualified) for member in lost)]


async def members_of(call: Call, kind: Place) -> dict[str, Place]:
    """Return the members of a class by name, with the inherited ones."""
    # An overlay has documents of its own.
    own = Place.at(await asyncio.to_thread(call.document, kind.path), kind.offset)
    line = reversed([own, *await Lineage(call).ancestors(own)])
    return {
        child.name: Place.of(each.document, child)
        for each in line
        for child in (each.declaration.children if each.declaration else ())
    }
