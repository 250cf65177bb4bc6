"""How a change of signature could alter what the program does, with no error from any compiler."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from truename import syntax
from truename.analysis.symbols import name_lookup, places, resolve
from truename.errors import ServerError
from truename.languages.semantics.callbacks import Callbacks
from truename.languages.semantics.parameters import Argument, Span
from truename.refactor.changeset import ChangeSet
from truename.refactor.code import Code
from truename.refactor.signature.call_sites import CallSite
from truename.refactor.signature.members import Member
from truename.syntax import CODE_ROLES, Site
from truename.text.wording import listed
from truename.workspace.call import Call
from truename.workspace.files.word_index import whole_word
from truename.workspace.servers.session import Session


def of_arguments(sites: Sequence[CallSite]) -> list[str]:
    """Return sentences about the side effects that these calls would lose, or have in another order."""
    rewritten = [(site, site.new) for site in sites if site.new]
    lost = [site.hit.where for site, new in rewritten if any(one.has_effect for one in new.dropped)]
    swapped = [
        site.hit.where
        for site, new in rewritten
        if any(_depends(site.code, a, b) or _depends(site.code, b, a) for a, b in new.swapped)
    ]
    found = [f"A removed argument may have a side effect ({listed(lost, 2)})."] if lost else []
    if swapped:
        found.append(
            f"Arguments that may have side effects would run in another order ({listed(swapped, 2)})."
        )
    return found


def of_adapters(wrapped: Sequence[CallSite], sites: Sequence[CallSite]) -> list[str]:
    """Return sentences about code that could tell the adapters at some callbacks from the function."""
    found = [
        f"{site.consumer} ({site.hit.where}) may do more with an adapter than call it, such as pickle it."
        for site in wrapped
        if site.is_inspected
    ][:1]
    passed = [site for site in sites if site.hit.reason == "value" or site in wrapped]
    comparable = any(Callbacks.of(site.code.document.kind).has_identity for site in wrapped)
    # One function is added and later removed, or looked for, by two different ones.
    if comparable and len({site.consumer for site in passed}) > 1:
        where = listed((site.hit.where for site in passed), 2)
        found.append(f"Each adapter is a function of its own, so these would no longer be equal: {where}.")
    return found


def unused_locals(sites: Sequence[CallSite]) -> list[str]:
    """Return the local variables that only removed arguments read, each with its call's place."""
    found = []
    for site in sites:
        document, dropped = site.code.document, site.new.dropped if site.new else []
        function = places.enclosing_callable(document, dropped[0].span[0]) if dropped else None
        if function is None:
            continue
        for name in sorted({name for one in dropped for name in one.variables}):
            inside = (
                one for one in syntax.sites(document, name) if function.start <= one.offset < function.end
            )
            left = [
                one
                for one in inside
                if one.role in CODE_ROLES and not any(a.span[0] <= one.offset < a.span[1] for a in dropped)
            ]
            if left and all(one.role == "binding" and one.offset > function.signature[1] for one in left):
                found.append(f"{name} ({site.hit.where})")
    return found


async def of_member(call: Call, member: Member, main: Member, sites: Sequence[CallSite]) -> list[str]:
    """Return sentences about what a declaration's body or decorators expect of its old parameters."""
    here = [site for site in sites if site.hit.document.path == member.place.path]
    dropped = [one.span for site in here if site.new for one in site.new.dropped]
    forwarded = [one.span for site in here for one in site.forwarded]
    found = await asyncio.to_thread(_in_body, member, main, dropped, forwarded)
    for name in (name for added in member.change.added for name in added.variables):
        if site := await _captured(call, member, name):
            found.append(f"The new parameter would hide the {name} that is used at {_at(member, site)}.")
    # A lambda with another number of parameters is an error, which the trial finds.
    as_many = len(member.change.old) == len(member.change.new) and not member.change.only_appends
    if as_many and member.facet.takes_lambdas(member.declaration):
        found.append(f"A lambda may implement {member.place.qualified}, and would keep the old parameters.")
    if (
        member.facet.keeps_arguments(member.code.document, member.declaration)
        and not main.change.keeps_calls_valid
    ):
        found.append(f"The exception's text and args are its arguments, and would change ({member.where}).")
    plain = member.facet.plain_decorators
    marks = [
        mark for mark in member.declaration.decorators if plain and not plain.fullmatch(mark.split(".")[-1])
    ]
    if marks and not main.change.keeps_calls_valid:
        found.append(
            f"It is marked @{marks[0]} ({member.where}), which may pass or expect arguments of its own."
        )
    return found


async def of_overloads(call: Call, members: Sequence[Member], changes: ChangeSet) -> list[str]:
    """Return a sentence if a call would go to another overload than before, which compilers allow."""
    main = members[0].place
    if not main.symbols.overloads:
        return []
    paths = await asyncio.to_thread(call.snapshot.containing, main.name)
    paths = [path for path in paths if call.kind(path).family == main.document.kind.family]
    family = {member.place for member in members}
    declared = await asyncio.to_thread(name_lookup.declared, call, paths, main.name)
    scopes = {place.qualified for place in family}
    if not any(place not in family and place.qualified in scopes for place in declared):
        return []
    ours = {(place.path, _ordinal(place)) for place in family}
    try:
        session = await call.server(main.path)
        before = [await _calls_of(session, path, main.name, ours) for path in paths]
        async with session.overlay(changes.texts()) as trial:
            after = [await _calls_of(trial, path, main.name, ours) for path in paths]
    except ServerError as error:
        call.gap(error, "It is not known whether each call keeps its overload.")
        return []
    moved = [path for path, old, new in zip(paths, before, after, strict=True) if old != new]
    return [f"A call in {listed(moved, 2)} would go to another overload of {main.name}."] if moved else []


def _ordinal(place: places.Place) -> int:
    """Return how many declarations of its name stand before one, which no change of signature alters."""
    return sum(
        one.name == place.name and one.offset < place.offset for one in places.declarations(place.document)
    )


async def _calls_of(session: Session, path: str, name: str, ours: set[tuple[str, int]]) -> int:
    """Return how many calls in a file, as a session sees it, lead to one of our declarations."""
    document = session.document(path)

    async def is_ours(site: Site) -> bool:
        spots = [
            spot for spot in await session.look_up("definition", document, site.offset) if spot.start >= 0
        ]
        reached = (places.Place.at(session.document(spot.path), spot.start) for spot in spots)
        return any((place.path, _ordinal(place)) in ours and place.name == name for place in reached)

    return sum(
        await resolve.each((site for site in places.sites(document, name) if site.role == "call"), is_ours)
    )


def _depends(code: Code, effect: Argument, other: Argument) -> bool:
    """Return whether it may matter that one argument, which has an effect, runs before or after another."""
    if not effect.has_effect:
        return False
    shared = {one.name for one in syntax.declarations(code.document) if one.kind in ("variable", "field")}
    return other.has_effect or not other.variables.isdisjoint(effect.variables | shared)


def _in_body(member: Member, main: Member, dropped: list[Span], forwarded: list[Span]) -> list[str]:
    found = []
    for parameter in member.change.removed:
        if parameter.is_field:
            found.append(f"{parameter.name} is a field too ({member.where}), which would go with it.")
        elif site := next(member.reads(parameter, dropped), None):
            found.append(f"{site.word} is still used in the body ({_at(member, site)}).")
    new = [parameter for parameter, _ in member.change.new]
    for position, parameter in enumerate(new if member.facet.defaults_see_parameters else ()):
        later = (name for one in new[position + 1 :] for name in one.variables)
        if name := next((one for one in later if whole_word(one).search(parameter.default)), ""):
            found.append(
                f"The default of {parameter.name} reads {name}, which would follow it ({member.where})."
            )
    by_position = member.facet.arguments_object
    if by_position and (uses := member.uses(by_position)) and not member.change.keeps_calls_valid:
        found.append(f"The body reads its parameters through {by_position} ({_at(member, uses[0])}).")
    if len(member.variadics) > len(main.variadics) and not main.change.only_appends:
        reads = (site for one in member.variadics for site in member.reads(one, forwarded))
        if site := next(
            (site for site in reads if not member.facet.is_spread(member.code.document, site)), None
        ):
            found.append(
                f"An override looks into {site.word}, whose content would change ({_at(member, site)})."
            )
    for added in member.change.added:
        keys = (site for site in syntax.sites(member.code.document, added.name) if site.role == "string")
        takes_keywords = any(one.kind == "keywords" for one in member.variadics)
        if takes_keywords and (
            key := next((k for k in keys if member.encloses(member.place.path, k.offset)), None)
        ):
            found.append(f"The body may look for {added.name} among its keywords ({_at(member, key)}).")
    return found


async def _captured(call: Call, member: Member, name: str) -> Site | None:
    """Return a use of a name in the body that means something already. An undefined name is none."""
    uses = await asyncio.to_thread(member.uses, name)
    for site in (site for site in uses if member.encloses(member.place.path, site.offset)):
        if site.role in ("binding", "declaration"):
            return site
        try:
            if await resolve.spots(call, member.place.document, member.code.in_file(site.offset)):
                return site
        except ServerError as error:
            call.gap(error)
            return site
    return None


def _at(member: Member, site: Site) -> str:
    return f"{member.place.path}:{member.place.document.line_of(member.code.in_file(site.offset))}"
