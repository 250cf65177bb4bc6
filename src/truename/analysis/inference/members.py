"""The declarations and the assignments that can give an object a member. Methods raise `ServerError`."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice
from operator import gt
from typing import NamedTuple

from truename import frameworks, syntax
from truename.analysis.inference.objects import Object
from truename.analysis.symbols import name_lookup, places, resolve
from truename.analysis.symbols.inheritance import FEW_TYPES, Lineage
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference, Write
from truename.syntax import spelling
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.workspace.call import Call

_COPIES_OPTIONS = CacheKey[bool]()
_MOST_SUBCLASSES = 40
_MODIFIERS = re.compile(r"([ \t]+)(?:\w+ )*")
# The start of a line below which no member is declared.
_NO_CLASS = re.compile(r"(?:async )?(?:def|function|for|while|with|return)\b|[\w.]+(?:\(| = (?!class))")


class Lookup(NamedTuple):
    declarations: list[Place]
    # No class that was left unread can declare the member.
    whole: bool
    # They are of a class that a computed base is only made from.
    guessed: bool = False


class Members:
    def __init__(self, call: Call, lineage: Lineage, family: str) -> None:
        self._call = call
        self._lineage = lineage
        self._family = family
        self._lookups: dict[tuple[Object, str], Lookup] = {}
        self._named: dict[tuple[str, int], list[Place]] = {}
        self._writing: dict[str, list[Document]] = {}
        self._by_name: dict[str, bool] = {}
        self._attached: dict[str, list[Place]] = {}

    async def look_up(self, holder: Object, word: str) -> Lookup:
        """Return the declaration that an object's class has for a name, or else those of its subclasses."""
        assert holder.place
        if (holder, word) not in self._lookups:
            kind = holder.place
            found = await self._inherited(kind, word, above=holder.kind == "bases")
            whole = bool(found) or not any(
                bases.unknown for bases in await self._lineage.inherited_bases(kind)
            )
            guessed = [] if found or whole else await self._of_ingredients(kind, word)
            found = found or guessed
            if not (found or holder.exact):
                # A subclass may also inherit it from a library's base, which is not looked for.
                below, is_all = await self.overriding(holder, word, _MOST_SUBCLASSES)
                found, whole = below if is_all else await self._of_heirs(kind, word), False
            self._lookups[holder, word] = Lookup(found, whole, bool(guessed))
        return self._lookups[holder, word]

    async def overriding(self, holder: Object, word: str, most: int) -> tuple[list[Place], bool]:
        """Return the members of this name that subclasses of an object's class have, and if those are all."""
        if holder.exact or holder.place is None or holder.kind == "bases":
            return [], True
        named = await self.named(word, most)
        if len(named) > most:
            return [], False
        owners = await resolve.each(named, self.class_of)
        return [
            member
            for member, owner in zip(named, owners, strict=True)
            if owner and await self._is_at_or_beside_a_subclass(owner, holder.place)
        ], True

    async def few_heirs(self, kind: Place) -> list[Place]:
        """Return the classes that extend one directly, or none if they are too many to read or not sure."""
        if await self._lineage.breadth(kind) > FEW_TYPES:
            return []
        heirs = await self._lineage.subtypes(kind)
        # Where a file binds a base's name twice, the server gives both classes.
        written = [len(heir.declaration.bases) if heir.declaration else 0 for heir in heirs.found]
        resolved = [len((await self._lineage.bases(heir)).found) for heir in heirs.found]
        return [] if heirs.unsure or any(map(gt, resolved, written)) else heirs.found

    async def _is_at_or_beside_a_subclass(self, owner: Place, kind: Place) -> bool:
        """Return whether a class extends another, or may be a mixin of some class that does."""
        above, line = await self._lineage.ancestors(owner), [kind, *await self._lineage.ancestors(kind)]
        if kind in above:
            return True
        is_relative = any(one in line and self._call.snapshot.is_project(one.path) for one in (owner, *above))
        if is_relative or not owner.symbols.mixins:
            return False
        if await self._lineage.breadth(owner) > FEW_TYPES:
            return True
        heirs = (await self._lineage.subtypes(owner)).found
        return any([kind in await self._lineage.ancestors(heir) for heir in heirs])

    async def are_related(self, kind: Place, holder: Object) -> bool:
        """Return whether an object can be an instance of a class."""
        assert holder.place
        if kind == holder.place or kind in await self._lineage.ancestors(holder.place):
            return True
        return not holder.exact and holder.place in await self._lineage.ancestors(kind)

    async def gives_its_name(self, kind: Place | None, receiver: str) -> bool:
        """Return whether a receiver is named after a class, or after one of its bases in the project."""
        line = (kind, *await self._lineage.ancestors(kind)) if kind else ()
        names = (each.name for each in line if self._call.snapshot.is_project(each.path))
        return any(spelling.is_named_after(receiver, name) for name in names)

    async def is_made_by_the_project(self, holder: Object) -> bool:
        """Return whether all the code of an object's class is the project's own."""
        assert holder.place
        line = (holder.place, *await self._lineage.ancestors(holder.place))
        unknown = (bases for bases in await self._lineage.inherited_bases(holder.place) if bases.unknown)
        return all(self._call.snapshot.is_project(kind.path) for kind in line) and all(
            b.computed for b in unknown
        )

    async def is_constructed_by_a_library(self, holder: Object) -> bool:
        """Return whether an object's class extends a library's, and the project gives it no constructor."""
        assert holder.place
        line = (holder.place, *await self._lineage.ancestors(holder.place))
        own = (kind.declaration for kind in line if self._call.snapshot.is_project(kind.path))
        members = (child for declared in own if declared for child in declared.children)
        has_constructor = any(child.kind == "constructor" for child in members)
        return not (has_constructor or await self.is_made_by_the_project(holder))

    async def takes_any_option(self, holder: Object) -> bool:
        """Return whether a method of an object's class lets its caller replace any member."""
        assert holder.place
        return any(
            kind.document.cache.compute(_COPIES_OPTIONS, partial(_copies_options, kind), kind.offset)
            for kind in (holder.place, *await self._lineage.ancestors(holder.place))
        )

    async def is_written_by_name(self, word: str) -> bool:
        """Return whether code sets some member of this name through a string or a key, as `setattr` does."""

        def search() -> bool:
            return any(Inference.of(d.kind).writes_by_name(d.text, word) for d in self._holding(word))

        if word not in self._by_name:
            self._by_name[word] = await asyncio.to_thread(search)
        return self._by_name[word]

    async def attached_as(self, document: Document, word: str) -> list[Place]:
        """Return the classes of which a framework puts an object on others, as a member of this name."""
        if word not in self._attached:
            found = await asyncio.to_thread(frameworks.attached_as, self._call.snapshot, document, word)
            self._attached[word] = [Place.of(*kind) for kind in found]
        return self._attached[word]

    async def common_base(self, members: list[Place]) -> list[Place]:
        """Return the one member that all of these are or override, or else all of them."""
        owners = [owner for owner in await resolve.each(members, self.class_of) if owner]
        if len(members) < 2 or len(owners) < len(members):
            return members
        lines = [[owner, *await self._lineage.ancestors(owner)] for owner in owners]
        shared = (kind for kind in lines[0] if all(kind in line for line in lines))
        ours = (kind for kind in shared if self._call.snapshot.is_project(kind.path))
        return next((found[:1] for kind in ours if (found := _declared_in(kind, members[0].name))), members)

    async def widened(self, objects: Sequence[Object]) -> tuple[Object, ...]:
        """Return fewer objects that stand for these. An instance gives way to the class that most share."""
        lines = {
            each: [each.place, *await self._lineage.ancestors(each.place)]
            for each in objects
            if each.kind == "instance" and each.place
        }
        shares = Counter(
            kind for line in lines.values() for kind in line if self._call.snapshot.is_project(kind.path)
        )
        widest = {each: max(line, key=shares.__getitem__) for each, line in lines.items()}
        return tuple(
            dict.fromkeys(
                Object("instance", widest[each]) if each in widest and shares[widest[each]] > 1 else each
                for each in objects
            )
        )

    async def topmost(self, member: Place) -> Place:
        """Return the furthest member of the project that this one overrides, or else itself."""
        owner = await self.class_of(member)
        above = await self._lineage.ancestors(owner) if owner else []
        ours = (kind for kind in reversed(above) if self._call.snapshot.is_project(kind.path))
        return next((found[0] for kind in ours if (found := _declared_in(kind, member.name))), member)

    async def class_of(self, member: Place) -> Place | None:
        """Return the class of a member. A constructor function with a prototype counts as one."""
        declared = member.declaration
        if declared is None:
            return None
        if declared.parent and declared.parent.kind == "function" and declared.kind == "field":
            return Place.of(member.document, declared.parent)
        if declared.parent is None and declared.scope:
            named = (
                d for d in places.declarations(member.document) if d.qualified == ".".join(declared.scope)
            )
            return next(
                (Place.of(member.document, d) for d in named if d.kind in ("function", "class")), None
            )
        return await self._lineage.owner(member)

    async def named(self, word: str, most: int) -> list[Place]:
        """Return the members of this name that classes declare. If there are over `most`, it is one more."""

        def search() -> list[Place]:
            # Most files that hold the word only use it, and need no parse.
            head = re.compile(rf"{re.escape(word)}(?: ?[(<]|:| =)")
            documents = (
                d
                for d in self._holding(word)
                if any(_may_declare(d.text, one.start()) for one in head.finditer(d.text))
            )
            found = (
                Place.of(d, one) for d in documents for one in places.declarations(d) if one.name == word
            )
            members = (place for place in found if place.declaration and place.declaration.scope)
            return list(islice((place for place in members if place.kind != "function"), most + 1))

        if (word, most) not in self._named:
            self._named[word, most] = await asyncio.to_thread(search)
        return self._named[word, most]

    async def writes(
        self, word: str, near: Collection[str], most: int
    ) -> tuple[list[tuple[Document, Write]], bool]:
        """Return assignments to members of this name, the near ones first, and whether those are all."""

        def search() -> list[tuple[Document, Write]]:
            if word not in self._writing:
                self._writing[word] = [
                    d for d in self._holding(word) if Inference.of(d.kind).may_write(d.text, word)
                ]
            documents = sorted(self._writing[word], key=lambda document: document.path not in near)
            return list(
                islice(
                    ((d, write) for d in documents for write in Inference.of(d.kind).writes(d, word)),
                    most + 1,
                )
            )

        found = await asyncio.to_thread(search)
        return found[:most], len(found) <= most

    def _holding(self, word: str) -> Iterator[Document]:
        return name_lookup.documents_holding(self._call, word, self._family)

    async def _inherited(self, kind: Place, word: str, *, above: bool) -> list[Place]:
        """Return the declaration of a name in a class or in the first of its ancestors that has one."""
        ancestors = await self._lineage.ancestors(kind)
        line = ancestors if above else [kind, *ancestors]
        declaring = [one for one in line if _declared_in(one, word)]
        # A class comes before its own ancestors, however many other ways lead to them.
        for candidate in declaring:
            others = [await self._lineage.ancestors(other) for other in declaring if other != candidate]
            if not any(candidate in above_other for above_other in others):
                return _declared_in(candidate, word)[:1]
        return []

    async def _of_heirs(self, kind: Place, word: str) -> list[Place]:
        """Return what the classes that extend one have for a name, if they are few and each has something."""
        found = [await self._inherited(heir, word, above=False) for heir in await self.few_heirs(kind)]
        return [*{one: None for some in found for one in some}] if all(found) else []

    async def _of_ingredients(self, kind: Place, word: str) -> list[Place]:
        """Return the declaration of a name in a class that a computed base of this one is made from."""
        line = (kind, *await self._lineage.ancestors(kind))
        for each in (each for each in line if self._call.snapshot.is_project(each.path)):
            for made in await self._ingredients(each) if each.declaration else ():
                if found := places.members_of(made, word):
                    return found[:1]
        return []

    async def _ingredients(self, kind: Place) -> list[Place]:
        """Return the classes that a computed base is made from, as both in `Base.combined_with(Other)`."""
        document, found = kind.document, []
        for base in (base for base in (await self._lineage.bases(kind)).unknown if not base.name):
            end = document.line_span(document.line_of(base.offset))[1]
            for site in syntax.identifiers(document, base.offset, end):
                if site.word[0].isupper():
                    found += await resolve.definitions(self._call, document, site.offset)
        return [place for place in found if place.kind in syntax.TYPE_KINDS]


def _copies_options(kind: Place) -> bool:
    pattern = Inference.of(kind.document.kind).copies_options
    return pattern is not None and any(
        pattern.search(kind.document.text, child.start, child.end)
        for child in (kind.declaration.children if kind.declaration else ())
        # The language's own methods, such as those of copying, only move what another object had.
        if child.kind == "constructor" or (child.kind == "method" and not child.implicit)
    )


def _declared_in(kind: Place, word: str) -> list[Place]:
    if kind.kind != "function":
        return places.members_of(kind, word)
    named = (one for one in places.declarations(kind.document) if one.qualified == f"{kind.qualified}.{word}")
    return [place for place in (Place.of(kind.document, one) for one in named) if place.is_member]


def _may_declare(text: str, offset: int) -> bool:
    """Return whether a name starts its line, but for modifiers, and is indented directly below a class."""
    start = text.rfind("\n", 0, offset) + 1
    line = _MODIFIERS.fullmatch(text, start, offset)
    if line is None:
        return text.endswith("prototype.", 0, offset)
    while start:
        end, start = start - 1, text.rfind("\n", 0, start - 1) + 1
        above = text[start:end]
        code = above.lstrip()
        if code and len(above) - len(code) < len(line[1]) and not code.startswith((")", "#", "/", "*", "{")):
            return not _NO_CLASS.match(code)
    return False
