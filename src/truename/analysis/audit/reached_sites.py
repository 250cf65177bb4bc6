"""The undecided sites that objects of our class are shown to reach, though other objects may reach them too.

Such a site is a use, as one whose receiver has a union type is. An edit must still leave it to the caller.
"""

from __future__ import annotations

from dataclasses import replace

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.audit.verdict import Resolution
from truename.analysis.inference.members import Members
from truename.analysis.inference.objects import Object
from truename.analysis.symbols import places
from truename.analysis.symbols.overrides import Relatives
from truename.analysis.symbols.places import Place


async def review(found: Findings, members: Members) -> None:
    """Mark the possible sites that ours is shown to reach."""
    if found.with_overrides or not (found.can_ask and found.main.is_member):
        return
    with found.surviving():
        for key, hit in found.verdicts.items():
            is_open = hit.reason in ("untyped", "protocol") and hit.site.role in ("call", "use")
            if is_open and await _is_reached(found, members, hit):
                found.verdicts[key] = replace(hit, reached=True)


async def _is_reached(found: Findings, members: Members, hit: Hit) -> bool:
    judge, resolution = found.judge, found.resolutions.get(hit.key, Resolution())
    if hit.key in judge.crossing:
        return await _is_next_in_an_heir(found, members, hit)
    is_on_itself = hit.site.receiver in found.main.symbols.self_names
    if is_on_itself and not resolution.inferred:
        is_mixed = any(judge.relations.get(place) == "mixin" for place in resolution.targets)
        return is_mixed and await _is_first_in_an_heir(found, members, hit)
    attested = resolution.attested
    # An object of a class that is only mixed with ours somewhere need not have our member.
    ours = (place for place in attested if found.is_tied(place) and judge.relations.get(place) != "mixin")
    if not (any(ours) and all(found.is_tied(place) or place in found.siblings for place in attested)):
        return False
    method = places.enclosing_callable(hit.document, hit.site.offset) if is_on_itself else None
    relatives = Relatives(found.call, found.lineage, [found.main])
    return method is None or await relatives.shares_instances_with(Place.of(hit.document, method))


async def _is_first_in_an_heir(found: Findings, members: Members, hit: Hit) -> bool:
    """Return whether a class takes the member from ours, and also runs the method around a site."""
    around, owner = await _class_around(found, hit), await found.lineage.owner(found.main)
    declared = places.enclosing_callable(hit.document, hit.site.offset)
    if not (owner and declared):
        return False
    method = Place.of(hit.document, declared)
    for heir in await members.few_heirs(owner):
        exact = Object("instance", heir, exact=True)
        takes_ours = any(map(found.judge.is_own, (await members.look_up(exact, hit.site.word)).declarations))
        if takes_ours and around in await found.lineage.ancestors(heir):
            first = (await members.look_up(exact, method.name)).declarations
            if not first or method in first or any(map(places.calls_a_namesake, first)):
                return True
    return False


async def _is_next_in_an_heir(found: Findings, members: Members, hit: Hit) -> bool:
    """Return whether a class lists the mixin around a `super` call, and after it a base that gives ours."""
    mixin = await _class_around(found, hit)
    for heir in await members.few_heirs(mixin) if mixin else ():
        bases = await found.lineage.bases(heir)
        for base in bases.found[bases.found.index(mixin) + 1 :] if mixin in bases.found else ():
            lookup = await members.look_up(Object("instance", base, exact=True), hit.site.word)
            if any(map(found.judge.is_own, lookup.declarations)) and not bases.unknown:
                return True
            if lookup.declarations or not lookup.whole:
                break
    return False


async def _class_around(found: Findings, hit: Hit) -> Place | None:
    method = places.enclosing_callable(hit.document, hit.site.offset)
    return await found.lineage.owner(Place.of(hit.document, method)) if method else None
