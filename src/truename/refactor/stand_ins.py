"""The methods that must keep one name though no declaration ties them, as one type is used for the other.

A class can fit an interface or a protocol without saying so. The audit then only doubts the other method.
The checker can tell: with one of the two renamed in memory, it reports an error that names both types.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from typing import NamedTuple

from truename.analysis.audit.run import audit
from truename.analysis.audit.usage import Hit, Usage
from truename.analysis.diagnostics import compare
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject
from truename.refactor import selection
from truename.refactor.changeset import ChangeSet
from truename.text.splice import Edit
from truename.text.wording import listed
from truename.workspace.call import Call

# From a class to its interface, on to the other classes of that, and to their other interfaces.
_ROUNDS = 3
_TRIED_SUFFIX = "Tried"


class Family(NamedTuple):
    usage: Usage
    # The caller's selectors, less those that only name sites which are now sure.
    accept: Sequence[str]


async def family(
    call: Call, subject: Subject, accept: Sequence[str], reject: Sequence[str], *, renaming: bool = False
) -> Family:
    """Return the sites of a symbol for an edit, with those of the methods that the checker ties to it.

    They are left out if one of the selectors in `reject` names only sites of theirs.
    """
    alone = usage = await audit(call, subject, "full", with_overrides=True, renaming=renaming)
    tied: list[Place] = []
    for _ in range(_ROUNDS if subject.place.kind == "method" and call.whole else 0):
        proved = [place for place in await _proved(call, usage) if place not in tied]
        if not proved:
            break
        tied += proved
        usage = await audit(call, subject, "full", with_overrides=True, renaming=renaming, tied=tied)

    def is_settled(selector: str) -> bool:
        return _names_any(call, selector, alone) and not _names_any(call, selector, usage)

    if not tied or any(map(is_settled, reject)):
        return Family(alone, accept)
    names = listed(place.qualified for place in tied)
    call.remark(f"The checker holds these to the same name, so they change too: {names}.")
    return Family(usage, [selector for selector in accept if not is_settled(selector)])


def _names_any(call: Call, selector: str, usage: Usage) -> bool:
    return bool(selection.matching(call, selector.strip(), usage.possible, usage.mentions))


async def _proved(call: Call, usage: Usage) -> list[Place]:
    """Return the doubted methods whose types the checker no longer takes for ours, once ours are renamed."""
    doubted = await asyncio.to_thread(
        _methods, call, [hit for hit in usage.possible if hit.reason == "protocol"]
    )
    own = await asyncio.to_thread(_methods, call, usage.hits) if doubted else []
    if not any(one.is_abstract for one in (*own, *doubted)) or not own:
        return []
    changes = ChangeSet(call)
    for place in own:
        end = place.offset + len(place.name)
        changes.edit(place.document, [Edit(end, end, _TRIED_SUFFIX)])
    found = await compare.introduced(
        call, {}, changes.texts(), severity="error", removals=False, audited=compare.ALL_NAMES
    )
    ours = {_owner(place) for place in own}
    named = ({*re.findall(r"\w+", error.message)} for error in found.added)
    others = {word for words in named if not ours.isdisjoint(words) for word in words - ours}
    owners = [_owner(place) for place in doubted]
    # A message does not say which of two types of one name it means.
    return [place for place in doubted if _owner(place) in others and owners.count(_owner(place)) == 1]


def _methods(call: Call, hits: Sequence[Hit]) -> list[Place]:
    """Return the methods of the project's named types that some sites declare. Blocks."""
    declared = (Place.at(hit.document, hit.site.offset) for hit in hits if hit.site.role == "declaration")
    return [
        one for one in declared if one.kind == "method" and _owner(one) and call.snapshot.is_project(one.path)
    ]


def _owner(method: Place) -> str:
    return "".join(method.declaration.scope[-1:]) if method.declaration else ""
