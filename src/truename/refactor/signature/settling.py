"""What `accept` and `reject` make of a change of signature: which declarations and which uses take part."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from truename.analysis.audit.usage import Hit
from truename.refactor import selection
from truename.refactor.proposal import Undecided
from truename.refactor.signature import namesakes
from truename.refactor.signature.call_sites import CallSite
from truename.refactor.signature.members import Member
from truename.text.wording import listed
from truename.workspace.call import Call


@dataclass(frozen=True)
class Settled:
    # The declarations that change, the main one first.
    family: list[Member]
    # The uses that change, and those of them that get an adapter.
    rewritten: list[CallSite]
    wrapped: list[CallSite]
    # Every site that was open, accepted or not.
    undecided: list[Undecided]


async def settle(
    call: Call,
    family: Sequence[Member],
    sites: Sequence[CallSite],
    unsure: Sequence[tuple[Hit, Member | None]],
    accept: Sequence[str],
    reject: Sequence[str],
) -> Settled:
    """Return what changes, given the declarations that may belong to the family. Raises `InputError`."""
    main = family[0]
    on_objects = [one for one in sites if one.hit.reason == "untyped" and one.hit.site.receiver and one.new]
    peers = await asyncio.to_thread(namesakes.plug_ins, call, main) if on_objects else []
    open_hits = [*(site.hit for site in sites if site.hit.reason), *(hit for hit, _ in (*unsure, *peers))]
    accepted = selection.accepted(call, accept, reject, open_hits, ())
    # A call that is given the new arguments gives them to every function that it can reach.
    is_shared = any(site.hit.key in accepted for site in on_objects)
    unsure = [*unsure, *((replace(hit, harmless=not is_shared), member) for hit, member in peers)]
    family = [*family, *(member for hit, member in unsure if member and hit.key in accepted)]
    others = await asyncio.to_thread(namesakes.other_methods, call, family, only_fakes=not is_shared)
    if others and (main.change.values or not main.change.keeps_calls_valid):
        call.remark(f"A changed call may also reach these, which keep their parameters: {listed(others, 4)}.")
    wrapped = [site for site in sites if site.consumer is not None and site.hit.key in accepted]
    sites = _beside_adapters(sites, wrapped) if wrapped else sites
    undecided = [_undecided(site) for site in sites if site.hit.reason]
    undecided += [Undecided(hit, [] if member else None, not hit.harmless) for hit, member in unsure]
    chosen = (site for site in sites if not site.hit.reason or site.hit.key in accepted)
    return Settled(family, [site for site in chosen if site.new and site.new.rewrite], wrapped, undecided)


def _beside_adapters(sites: Sequence[CallSite], wrapped: Sequence[CallSite]) -> list[CallSite]:
    """Return the sites once some callbacks get adapters, which take the old arguments.

    A call of a variable may then reach an adapter, so it is not rewritten. If the function is passed on
    nowhere else, it can reach nothing else of ours, and needs no change.
    """
    is_all = all(site in wrapped for site in sites if site.hit.reason == "value")
    return [
        replace(site, new=None, matters=site.matters and not is_all, stays_right=is_all)
        if site.hit.reason == "indirect" and site not in wrapped
        else site
        for site in sites
    ]


def _undecided(site: CallSite) -> Undecided:
    """Return an open site. Its rewrite is made with those of the others, in which it may be nested."""
    rewritable = site.stays_right or (site.new is not None and site.new.rewrite is not None)
    return Undecided(site.hit, [] if rewritable else None, site.matters and not site.hit.harmless)
