"""How another member of the same name stands to ours."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Literal

from truename.analysis.symbols import doubles, name_lookup, places, promotion, resolve
from truename.analysis.symbols.inheritance import Lineage
from truename.analysis.symbols.places import Place, members_of
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import CALLABLE_KINDS, Site
from truename.text.document import Document
from truename.workspace.call import Call

# "base": ours overrides or implements it. "override": it does so to ours. "mixin": some class inherits
# both. "protocol": one could stand in for the other without saying so, as for a protocol or in a test.
# "unknown": one of the two types has a base that cannot be resolved, and that may be the other.
Relation = Literal["base", "override", "mixin", "protocol", "unknown"]
_TIED = ("base", "override", "mixin")


@dataclass(frozen=True)
class Shape:
    """The names of a type's members, with the inherited ones."""

    members: frozenset[str]
    required: frozenset[str]

    def accepts(self, keys: frozenset[str]) -> bool:
        """Return whether an object with these keys is likely to be used as this type."""
        return self.required <= keys if self.required else keys <= self.members


async def shape_of(lineage: Lineage, kind: Place) -> Shape:
    """Return the shape of a type. Raises `ServerError`."""
    types = [one for one in (kind, *await lineage.ancestors(kind)) if one.declaration]
    members = [(one, child) for one in types if one.declaration for child in one.declaration.children]
    required = (child.name for one, child in members if not one.symbols.is_optional(one.document, child))
    return Shape(frozenset(child.name for _, child in members), frozenset(required))


async def implementations(call: Call, member: Place) -> list[Place]:
    """Return the members of the same name that the server relates to one. Raises `ServerError`."""
    session = await call.server(member.path)
    # Servers give an error, not an empty list, for a field.
    if member.kind not in ("method", "property") or not session.offers("implementation"):
        return []
    found = await resolve.definitions(call, member.document, member.offset, "implementation")
    return [place for place in found if place.name == member.name]


class Relatives:
    """The relatives of one member. Methods raise `ServerError`."""

    def __init__(self, call: Call, lineage: Lineage, own: Sequence[Place]) -> None:
        self._call = call
        self._lineage = lineage
        self._own = own
        self._member = own[0]
        self._symbols = own[0].symbols
        declared = own[0].declaration
        self._is_private = bool(declared and self._symbols.is_class_private(declared))
        self._owner: Place | None = None
        self.ancestors: list[Place] = []
        self.served: list[Place] = []
        self._mixed_in: set[Place] | None = None
        self.bases: list[Place] = []

    async def load(self) -> None:
        """Find the members above ours, and those that the server relates to it."""
        self.bases = []
        self._owner = await self._lineage.owner(self._member)
        if self._owner and self._symbols.overrides:
            self.ancestors = await self._lineage.ancestors(self._owner)
            for ancestor in self.ancestors:
                self.bases += filter(self._fits, members_of(ancestor, self._member.name))
        self.served = [one for one in await implementations(self._call, self._member) if one not in self._own]
        if not self._member.is_abstract:
            self.bases += [
                place for place in self.served if place.is_abstract and not self._symbols.overrides
            ]

    async def load_through_embedders(self) -> None:
        """Add to the bases the members that ours implements for the types that embed its own."""
        is_promoted = (
            not self._symbols.overrides and self._member.kind == "method" and not self._member.is_abstract
        )
        if self._owner and is_promoted:
            self.bases += await promotion.implemented(self._call, self._lineage, self._own, self._owner)

    async def relations(self, others: Iterable[Place]) -> dict[Place, Relation]:
        found = list(others)
        direct = dict(zip(found, await resolve.each(found, self._direct), strict=True))
        # One by one, as the first may have to walk the whole hierarchy.
        for other in found:
            direct[other] = direct[other] or await self._distant(other) or await self._doubled(other, found)
        # A member that is declared again for another build stands to ours as its twin does.
        for twins in name_lookup.grouped(found) if not self._symbols.overloads else ():
            if tied := [direct[twin] for twin in twins if direct[twin] in _TIED]:
                direct |= {twin: tied[0] for twin in twins if not direct[twin]}
        return {other: relation for other, relation in direct.items() if relation}

    async def siblings(self, others: Sequence[Place]) -> set[Place]:
        """Return the members that override one of the project's own that ours overrides too."""
        lineage, bases = self._lineage, [p for p in self.bases if self._call.snapshot.is_project(p.path)]
        shared = set(await resolve.each(bases, lineage.owner))

        async def is_sibling(other: Place) -> bool:
            owner = await lineage.owner(other)
            return owner is not None and not shared.isdisjoint(await lineage.ancestors(owner))

        return set(compress(others, await resolve.each(others, is_sibling))) if shared else set()

    async def is_mixed_in(self, document: Document, offset: int) -> bool:
        """Return whether a `super` call can lead to ours through a common heir, or a computed base."""
        method = places.enclosing_callable(document, offset)
        inside = await self._lineage.owner(Place.of(document, method)) if method else None
        if inside is None or inside in self.ancestors:
            return False
        bases = await self._lineage.bases(inside)
        is_open = bases.computed and not bases.only_records and inside != self._owner
        return is_open or await self.shares_a_subtype(inside)

    async def shares_instances_with(self, method: Place) -> bool:
        """Return whether the object on which a method runs can be one that has our member."""
        lineage = self._lineage
        self._owner = self._owner or await lineage.owner(self._member)
        kind = await lineage.owner(method)
        if self._owner is None or kind is None or kind in await lineage.ancestors(self._owner):
            return True
        return await self._may_be_subtype(kind) or await self.shares_a_subtype(kind)

    async def add_distant_overrides(
        self, relations: dict[Place, Relation], others: Sequence[Place], is_own: Callable[[Place], bool]
    ) -> None:
        """Add to `relations` every member that overriding ties to one of them, however far away."""
        known = dict.fromkeys(others)
        members = [place for place, relation in relations.items() if relation in _TIED]
        for member in members:
            if relations[member] == "mixin":
                relations[member] = "override"
            if not self._call.snapshot.is_project(member.path):
                continue
            relatives = Relatives(self._call, self._lineage, [member])
            await relatives.load()
            known |= dict.fromkeys((*relatives.bases, *relatives.served))
            rest = [place for place in known if place not in members and not is_own(place)]
            for place, relation in (await relatives.relations(rest)).items():
                if relation in _TIED:
                    members.append(place)
                if relation in _TIED or place not in relations:
                    relations[place] = relation

    async def shares_a_subtype(self, kind: Place) -> bool:
        """Return whether some class inherits both from a type and from ours."""
        return self._symbols.mixins and await self._shares_a_subtype(kind)

    async def _shares_a_subtype(self, kind: Place) -> bool:
        if self._owner is None:
            return False
        lineage = self._lineage
        # Either hierarchy gives the answer, so the narrower one is walked.
        wide = await lineage.is_widely_extended(self._owner)
        if wide and await lineage.breadth(kind) <= await lineage.breadth(self._owner):
            subtypes = await lineage.descendants(kind)
            return not await self._may_be_subtype(kind) and any(
                await resolve.each(subtypes, self._may_be_subtype)
            )
        if self._mixed_in is None:
            below = await lineage.descendants(self._owner)
            above = await resolve.each(below, lineage.ancestors)
            self._mixed_in = {other for some in above for other in some} - {self._owner, *below}
        return kind in self._mixed_in

    async def _may_be_subtype(self, kind: Place) -> bool:
        """Return whether a type is ours or inherits from it, if only by an unresolved base's name."""
        lineage = self._lineage
        assert self._owner
        if not await lineage.is_widely_extended(self._owner):
            return kind == self._owner or kind in await lineage.descendants(self._owner)
        for other in (kind, *await lineage.guessed_bases(kind)):
            if self._owner in (other, *await lineage.ancestors(other)):
                return True
        return False

    async def _direct(self, other: Place) -> Relation | None:
        if other in self.bases:
            return "base"
        if not (other.is_member and self._fits(other)):
            return None
        owner = await self._lineage.owner(other) if self._symbols.overrides else None
        if owner and owner == self._owner:
            return None
        if owner in self.ancestors:
            return "base"
        if owner and self._owner in await self._lineage.ancestors(owner):
            return "override"
        # A dependency's type may fit an implicit interface by chance, and a call of its method stays its own.
        if not (self._symbols.overrides or self._call.snapshot.is_project(other.path) or other.is_abstract):
            return None
        # Where names say who overrides whom, a server's further finds are siblings, or duck types.
        if other in self.served and (self._member.is_abstract or not self._owner):
            return "override"
        return None

    async def _distant(self, other: Place) -> Relation | None:
        if self._is_private or not other.is_member:
            return None
        if not self._symbols.duck_typed:
            return await self._through_a_third_type(other) or await self._through_a_type_parameter(other)
        owner = await self._lineage.owner(other)
        if owner is None or owner == self._owner:
            return "protocol" if owner is None and self._member.is_abstract else None
        if await self.shares_a_subtype(owner):
            return "mixin"
        if other.is_abstract or self._member.is_abstract:
            return "protocol" if await self._may_stand_in(other, owner) else None
        if self._owner is None or not self._call.snapshot.is_project(other.path):
            return None
        ours, theirs = [await self._lineage.inherited_bases(kind) for kind in (self._owner, owner)]
        if any(bases.computed and not bases.only_records for bases in ours):
            return "unknown"
        unresolved = any(bases.unknown for bases in theirs)
        return "unknown" if unresolved and await self._may_be_subtype(owner) else None

    async def _doubled(self, other: Place, namesakes: Sequence[Place]) -> Relation | None:
        """Return "protocol" if one of the two members is of a test's double for the other's class."""
        if self._is_private or not (self._symbols.duck_typed and self._owner and other.is_member):
            return None
        owner, is_project = await self._lineage.owner(other), self._call.snapshot.is_project
        if owner is None or doubles.is_double(owner) == doubles.is_double(self._owner):
            return None
        double, real = (owner, self._owner) if doubles.is_double(owner) else (self._owner, owner)
        rivals = (
            place.declaration.scope[-1]
            for place in namesakes
            if place.declaration and place.declaration.scope and is_project(place.path)
            if not Testing.of(place.document.kind).is_test_code(place.path)
        )
        members = (await shape_of(self._lineage, real)).members
        is_for_it = doubles.stands_in(double, real, members, rivals)
        return "protocol" if is_for_it and _may_take_the_same(self._member, other) else None

    async def _through_a_third_type(self, other: Place) -> Relation | None:
        """Return how an interface's member stands to one that an implementing type gets from elsewhere."""
        if other.is_abstract == self._member.is_abstract or not self._fits(other):
            return None
        if self._symbols.inherited_members_implement:
            owner = await self._lineage.owner(other)
            return "mixin" if owner and owner != self._owner and await self._shares_a_subtype(owner) else None
        # Where interfaces are implicit, the server lists a promoted method only from the interface's side.
        session = await self._call.server(self._member.path)
        if (
            other.is_abstract
            and other.kind == "method"
            and not self._symbols.overrides
            and session.offers("implementation")
        ):
            found = await resolve.definitions(self._call, other.document, other.offset, "implementation")
            return "base" if any(place in self._own for place in found) else None
        return None

    async def _through_a_type_parameter(self, other: Place) -> Relation | None:
        """Return "unknown" for a member of a template whose base is a parameter, which may be our type."""
        owner = await self._lineage.owner(other) if self._symbols.overrides and self._fits(other) else None
        return "unknown" if owner and (await self._lineage.bases(owner)).computed else None

    async def _may_stand_in(self, other: Place, owner: Place) -> bool:
        """Return False where the shapes of two types are too different for one to be used as the other.

        The methods of tests are exempt, as a fake often has only one of them, and is cast.
        """
        concrete = self._member if other.is_abstract else other
        if concrete.declaration and not concrete.symbols.is_in_shape(concrete.document, concrete.declaration):
            return False
        is_fake = concrete.kind != "field" and Testing.of(concrete.document.kind).is_test_code(concrete.path)
        if is_fake:
            return True
        if not self._owner:
            return self._call.snapshot.is_project(other.path) or await self._literal_fits(owner)
        if not self._symbols.checks_shapes:
            # A library's abstract class is what its own functions return, and seldom what ours imitates.
            # A class that others are meant to extend is as seldom imitated.
            abstract = (owner if other.is_abstract else self._owner).declaration
            is_nominal = abstract is not None and not self._symbols.is_structural(abstract)
            if is_nominal or (other.is_abstract and not self._call.snapshot.is_project(other.path)):
                return await self._has_the_rest(other, owner)
            return _may_take_the_same(self._member, other) or await self._has_the_rest(other, owner)
        ours, theirs = await shape_of(self._lineage, self._owner), await shape_of(self._lineage, owner)
        # Between two declared types, a checker reports a required field that has gone.
        if other.is_abstract and self._member.is_abstract and other.name in ours.required & theirs.required:
            return False
        if other.is_abstract and theirs.accepts(ours.members):
            return True
        # A mixin gets its other members from whichever class it is applied to.
        bases = await self._lineage.inherited_bases(self._owner if other.is_abstract else owner)
        if any(one.computed for one in bases) and self._call.snapshot.is_project(other.path):
            return other.is_abstract != self._member.is_abstract
        return (
            self._member.is_abstract
            and self._call.snapshot.is_project(other.path)
            and ours.accepts(theirs.required if other.is_abstract and ours.required else theirs.members)
        )

    async def _literal_fits(self, kind: Place) -> bool:
        """Return False if our member stands in a literal that lacks most of what a type requires."""
        member = self._member
        keys = Uses.of(member.document.kind).keys_beside(
            member.document, Site(member.name, member.offset, "keyword")
        )
        required = (await shape_of(self._lineage, kind)).required
        return keys is None or 2 * len(keys & required) >= len(required)

    async def _has_the_rest(self, other: Place, owner: Place) -> bool:
        """Return whether the concrete one of two types has every abstract member of the other."""
        assert self._owner
        abstract, concrete = (owner, self._owner) if other.is_abstract else (self._owner, owner)
        wanted = abstract.declaration.children if abstract.declaration else ()
        members = (await shape_of(self._lineage, concrete)).members
        return all(one.name in members for one in wanted if one.abstract)

    def _fits(self, other: Place) -> bool:
        """Return whether another member could override ours. An overload must have as many parameters."""
        if self._is_private:
            return False
        return not self._symbols.overloads or any(_arity(other) == _arity(own) for own in self._own)


def _may_take_the_same(one: Place, other: Place) -> bool:
    """Return False for two methods that are called with other numbers of positional arguments."""
    ranges = []
    for place in (one, other):
        facet, declared = Signatures.of(place.document.kind), place.declaration
        listed = facet.parameters(place.document, declared) if declared and place.kind == "method" else None
        if listed is None or any(each.kind == "rest" for each in listed.parameters):
            return True
        given = [each for each in listed.parameters if each.has_position]
        ranges.append((sum(not each.optional for each in given), len(given)))
    return max(least for least, _ in ranges) <= min(most for _, most in ranges)


def _arity(place: Place) -> int:
    """Return the number of parameters, or -1 for what is not called."""
    if place.declaration is None or place.kind not in CALLABLE_KINDS:
        return -1
    head = place.document.text[place.offset + len(place.name) : place.declaration.signature[1]]
    head = re.sub(r"/\*.*?\*/|//[^\n]*|->|=>", "", head, flags=re.DOTALL)
    depth, listed = 0, ""
    for character in head[head.find("(") :] if "(" in head else "":
        depth += (character in "(<[{") - (character in ")>]}")
        if depth == 0:
            break
        listed += character if depth == 1 else ""
    return len([part for part in listed[1:].split(",") if part.strip() not in ("", "void")])
