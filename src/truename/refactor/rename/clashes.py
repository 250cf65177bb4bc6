"""Whether names would change their meaning. Many compilers let that pass in silence."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from itertools import product

from truename.analysis import imports
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import module_uses, name_lookup, places
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place
from truename.errors import ServerError
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import Uses
from truename.refactor.changeset import ChangeSet
from truename.refactor.rename import captures
from truename.refactor.rename.replacements import Sites
from truename.syntax import CALLABLE_KINDS
from truename.workspace.call import Call


async def find(call: Call, sites: Sites, changes: ChangeSet, judged: Sequence[Hit]) -> list[str]:
    """Return at most one sentence about a clash. No server has vouched for the sites that are `judged`."""
    declared = await asyncio.to_thread(sites.declarations)
    try:
        found = await _declared_twice(call, declared, sites.new)
        found = found or await _in_a_shared_namespace(call, declared, sites.new)
        found = found or await captures.among_names(call, sites, changes.texts(), judged)
        found = found or await captures.among_members(call, sites, changes.texts(), declared)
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
    """Return whether a declaration is at the top level or in a namespace, and other files can name it."""
    own = place.declaration
    if own is None or own.local or (own.scope and not (own.parent and own.parent.kind == "namespace")):
        return False
    return Uses.of(place.document.kind).is_public(place.document, own)


async def _meet(call: Call, one: Place, other: Place) -> bool:
    """Return whether the names of two declarations in different files end up in one namespace."""
    assert one.declaration and other.declaration
    uses = Uses.of(one.document.kind)
    if one.declaration.scope != other.declaration.scope:
        return False
    if uses.shares_namespace(one.document, one.declaration):
        return uses.shares_namespace(other.document, other.declaration) and not _are_overloads(one, other)
    if one.declaration.scope or not (uses.modules_are_values and imports.covers(one.document.kind)):
        return False
    modules = [await module_uses.of(call, place.path) for place in (one, other)]
    return not modules[0].paths.isdisjoint(modules[1].paths)


def _are_overloads(one: Place, other: Place) -> bool:
    """Return whether two functions can have one name, as their parameters have different types."""

    def types(function: Place) -> list[str] | None:
        document, declared = function.document, function.declaration
        can_overload = function.symbols.can_overload(document, declared)
        listed = declared and can_overload and Signatures.of(document.kind).parameters(document, declared)
        return [each.type.replace(" ", "") for each in listed.parameters] if listed else None

    return None not in (both := (types(one), types(other))) and both[0] != both[1]


def _clash_with(call: Call, rival: Place) -> str:
    where = (
        f"{rival.path}:{rival.document.line_of(rival.offset)}"
        if call.snapshot.is_project(rival.path)
        else "of a dependency"
    )
    return f"The name clashes with {rival.qualified} ({where})."
