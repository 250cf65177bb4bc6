"""Which types extend which. Syntax names the bases and the server resolves them.

That works on every server, where the type hierarchy of the protocol is missing from half of them, and it
shows which bases could not be resolved.
"""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from truename import syntax
from truename.analysis.symbols import name_lookup, places, resolve
from truename.analysis.symbols.places import Place
from truename.errors import Unavailable
from truename.syntax import TYPE_KINDS, Base, Declaration
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.files.snapshot import Snapshot

_BASES = CacheKey[list[tuple[Declaration, Base]]]()
_EXTENDED = CacheKey[tuple[str, ...]]()
# The places in what `extended_words` returns.
_AS_A_BASE, _AS_ALIASED = range(2)
# A walk down a hierarchy stops after this many types.
MOST_TYPES = 20_000
FEW_TYPES = 100
_ALIAS_STEPS = 4


@dataclass
class Bases:
    found: list[Place] = field(default_factory=list)
    # Those that are computed, or that the server cannot resolve.
    unknown: list[Base] = field(default_factory=list)
    # One of them is a call or a variable, so any type at all may be a base.
    computed: bool = False
    # Each unknown one is a record that the language's library makes, and so has no method of the project.
    only_records: bool = False


@dataclass
class Subtypes:
    found: list[Place] = field(default_factory=list)
    # Types that name this one as a base, where the server cannot confirm it.
    unsure: list[Place] = field(default_factory=list)


class Lineage:
    """Methods raise `ServerError`. With no server at all, a base is matched by its name."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._bases: dict[Place, Bases] = {}
        self._subtypes: dict[Place, Subtypes] = {}
        self._wide: dict[Place, bool] = {}
        self._named: dict[Place, list[tuple[Place, Base]]] = {}
        self._based: dict[tuple[str, str, str], list[tuple[Place, Base]]] = {}
        # The reason, if a base had to be matched by name.
        self.guessed: Unavailable | None = None

    async def owner(self, member: Place) -> Place | None:
        """Return the type, or the `impl` block, to which a member belongs."""
        found = member.declaration
        if found is None:
            return None
        if found.parent and found.parent.kind in (*TYPE_KINDS, "impl"):
            return Place.of(member.document, found.parent)
        if found.owner_offset is None:
            return None
        return next(iter(await self._types_at(member.document, found.owner_offset)), None)

    async def bases(self, kind: Place) -> Bases:
        if kind not in self._bases:
            result = Bases()
            for block in (kind, *await self._implementing_blocks(kind)):
                for base in block.declaration.bases if block.declaration else ():
                    found = await self._types_at(block.document, base.offset) if base.name else []
                    result.found += [place for place in found if place != kind]
                    if block is kind and (not found or is_a_parameter(kind, base)):
                        result.unknown.append(base)
                        result.computed |= await self._is_computed(block.document, base)
            starts = (base.offset for base in result.unknown)
            makers = kind.symbols.record_makers
            result.only_records = all(kind.document.text.startswith(makers, start) for start in starts)
            self._bases[kind] = result
        return self._bases[kind]

    async def ancestors(self, kind: Place) -> list[Place]:
        """Return a type's ancestors, the nearest first, and the leftmost first among equals."""
        found = [kind]
        for current in found:
            found += [base for base in dict.fromkeys((await self.bases(current)).found) if base not in found]
        return found[1:]

    async def inherited_bases(self, kind: Place) -> list[Bases]:
        """Return the bases of a type, and those of its ancestors in the project."""
        own = [kind, *(other for other in await self.ancestors(kind) if self._is_ours(other))]
        return [await self.bases(other) for other in own]

    async def subtypes(self, kind: Place) -> Subtypes:
        """Return the project's types that name this one, or an alias of it, as a base."""
        if kind not in self._subtypes:
            [naming] = await self._naming_each([kind])
            result = Subtypes()
            for (child, base), bases in zip(
                naming, await resolve.each(naming, lambda pair: self.bases(pair[0])), strict=True
            ):
                if kind in bases.found or any(_twins(kind, other) for other in bases.found):
                    result.found.append(child)
                elif base in bases.unknown and child != kind:
                    result.unsure.append(child)
            self._subtypes[kind] = Subtypes([*dict.fromkeys(result.found)], [*dict.fromkeys(result.unsure)])
        return self._subtypes[kind]

    async def descendants(self, kind: Place) -> list[Place]:
        """Return a type's descendants, the unsure ones too. Past `MOST_TYPES` it records a gap."""
        found, whole = await self._walk_down(kind, MOST_TYPES)
        if not whole:
            message = f"{kind.qualified} has over {MOST_TYPES} subtypes, and only those were followed."
            self._call.gap("not_covered", message)
        return found

    async def breadth(self, kind: Place) -> int:
        """Return how many files may extend a type directly, up to one more than `FEW_TYPES`."""
        files = self._extending(kind.name, kind, (_AS_A_BASE, _AS_ALIASED))
        return len(await asyncio.to_thread(list, islice(files, FEW_TYPES + 1)))

    async def is_widely_extended(self, kind: Place) -> bool:
        """Return whether a type has too many descendants to walk for one answer, as a framework's has."""
        if kind not in self._wide:
            files = await self.breadth(kind)
            self._wide[kind] = files > FEW_TYPES or not (await self._walk_down(kind, FEW_TYPES))[1]
        return self._wide[kind]

    async def guessed_bases(self, kind: Place) -> list[Place]:
        """Return the project's types that are named like an unresolved base of a type or of its ancestors."""
        own = [kind, *filter(self._is_ours, await self.ancestors(kind))]
        unknown = [(other.document, base) for other in own for base in (await self.bases(other)).unknown]

        def declared() -> list[Place]:
            words = {word for document, base in unknown for word in _spellings(document, base)}
            found = (
                place
                for word in sorted(words)
                for place in name_lookup.declared_for(self._call, kind.document, word)
            )
            return [place for place in found if place.kind in TYPE_KINDS]

        return await asyncio.to_thread(declared) if unknown else []

    async def _walk_down(self, kind: Place, most: int) -> tuple[list[Place], bool]:
        """Return the descendants up to the level that passes `most`, and whether those are all."""
        found = {kind: None}
        level = [kind]
        while level and len(found) <= most:
            types = [place for place in level if place.kind != "impl"]
            await self._naming_each(types)
            below = await resolve.each(types, self.subtypes)
            level = [*{c: None for some in below for c in (*some.found, *some.unsure) if c not in found}]
            found |= dict.fromkeys(level)
        return list(found)[1:], not level

    async def _is_computed(self, document: Document, base: Base) -> bool:
        if not base.name or self.guessed:
            return not base.name
        found = await resolve.definitions(self._call, document, base.offset)
        return any(self._is_ours(place) and not resolve.is_dead_end(place) for place in found)

    def _is_ours(self, place: Place) -> bool:
        return self._call.snapshot.is_project(place.path)

    async def _naming_each(self, kinds: list[Place]) -> list[list[tuple[Place, Base]]]:
        """Return what `_naming` does for each type. One thread reads all, as threads cost more than that."""
        if unread := [kind for kind in kinds if kind not in self._named]:
            await asyncio.to_thread(lambda: [*map(self._naming, unread)])
        return [self._named[kind] for kind in kinds]

    def _naming(self, kind: Place) -> list[tuple[Place, Base]]:
        """Return the declarations with a base that is written as a type's name, or as an alias of it."""
        word = kind.name
        if kind not in self._named:
            found = self._with_base(kind, word)
            aliases: dict[tuple[str, str], None] = {}
            for document in self._extending(word, kind, (_AS_ALIASED,)):
                for site in places.sites(document, word):
                    if site.alias and site.alias[0] not in (word, "default"):
                        local = places.enclosing_callable(document, site.offset)
                        aliases[site.alias[0], document.path if local else ""] = None
            self._named[kind] = found + [pair for alias in aliases for pair in self._with_base(kind, *alias)]
        return self._named[kind]

    def _with_base(self, kind: Place, word: str, only: str = "") -> list[tuple[Place, Base]]:
        """Return the declarations that have the word as a base, in the file `only` or else in all."""
        key = (kind.document.kind.family, word, only)
        if key not in self._based:
            documents = [self._call.document(only)] if only else self._extending(word, kind, (_AS_A_BASE,))
            self._based[key] = [
                (Place.of(document, declaration), base)
                for document in documents
                for declaration, base in _bases_in(document)
                if base.name == word or (not base.name and word in _on_its_line(document, base))
            ]
        return self._based[key]

    def _extending(self, word: str, kind: Place, ways: tuple[int, ...]) -> Iterator[Document]:
        """Yield the files that may use a word in one of some ways. Few of them need a parse."""
        for path in self._call.snapshot.containing(word):
            extended = extended_words(self._call.snapshot, path)
            if not extended or any(f" {word} " in extended[way] for way in ways):
                document = self._call.document(path)
                if not places.is_foreign_library(document, kind.document, word):
                    yield document

    async def _implementing_blocks(self, kind: Place) -> list[Place]:
        """Return the blocks of the form `impl Trait for Type`, which give a type its bases."""
        if kind.kind not in ("struct", "enum", "type") or not kind.symbols.implementing_blocks:
            return []

        def blocks() -> list[Place]:
            documents = map(self._call.document, self._call.snapshot.containing(kind.name))
            declared = (
                Place.of(document, d) for document in documents for d in places.declarations(document)
            )
            return [place for place in declared if place.kind == "impl" and place.name == kind.name]

        found = await asyncio.to_thread(blocks)
        return [block for block in found if kind in await self._types_at(block.document, block.offset)]

    async def _types_at(self, document: Document, offset: int, steps: int = _ALIAS_STEPS) -> list[Place]:
        try:
            found = await resolve.definitions(self._call, document, offset)
        except Unavailable as error:
            self.guessed = error
            return await asyncio.to_thread(self._by_name, document, places.word_at(document, offset))
        types = []
        for place in found:
            # `Base = Real`, `using Base = Real`
            giving = [site for site in _sites_in(place) if site.alias and site.alias[1] == place.offset]
            if giving and steps:
                types += await self._types_at(place.document, giving[0].offset, steps - 1)
            elif place.kind in TYPE_KINDS:
                types.append(place)
            elif place.kind in ("variable", "constant") and self._is_ours(place):
                types += await self._held_by(place)
        return types

    async def _held_by(self, variable: Place) -> list[Place]:
        """Return the classes of libraries that a variable is given, as in `const { Readable } = stream`."""
        call, document = self._call, variable.document
        if not (variable.symbols.duck_typed and (await call.server(variable.path)).offers("type_definition")):
            return []
        held = await resolve.definitions(call, document, variable.offset, "type_definition")
        classes = [one for one in held if one.kind == "class"]
        spelled = {site.word for site in _sites_in(variable)}
        return classes if all(one.name in spelled and not self._is_ours(one) for one in classes) else []

    def _by_name(self, document: Document, word: str) -> list[Place]:
        found = name_lookup.declared_for(self._call, document, word)
        types = [
            group[0] for group in name_lookup.grouped(place for place in found if place.kind in TYPE_KINDS)
        ]
        types = [place for place in types if place.path == document.path] or types
        return types if len(types) == 1 else []


def is_a_parameter(kind: Place, base: Base) -> bool:
    """Return whether the function around a type is given its base, so that a default is only one choice."""
    function = kind.declaration.parent if kind.declaration and kind.declaration.local else None
    head = syntax.identifiers(kind.document, *function.signature) if function else ()
    return any(site.word == base.name and site.role == "binding" for site in head)


def extended_words(snapshot: Snapshot, path: str) -> tuple[str, ...]:
    """Return the words that a file may use as bases and those that it may alias, each between spaces.

    The result is empty if only a parse can tell.
    """

    def read() -> tuple[str, ...]:
        return tuple(f" {' '.join(words)} " for words in syntax.extended_words(snapshot.document(path)) or ())

    return snapshot.files[path].cache.compute(_EXTENDED, read)


def _bases_in(document: Document) -> list[tuple[Declaration, Base]]:
    """Return each base that a file names, with the declaration that has it."""
    return document.cache.compute(
        _BASES, lambda: [(one, base) for one in syntax.declarations(document) for base in one.bases]
    )


def _sites_in(place: Place) -> list[syntax.Site]:
    if place.kind not in ("variable", "constant", "field", "type"):
        return []
    return syntax.identifiers(place.document, *place.document.line_span(place.document.line_of(place.offset)))


def _on_its_line(document: Document, base: Base) -> set[str]:
    """Return the words of a computed base, such as `with_metaclass(Meta, Base)`."""
    end = document.line_span(document.line_of(base.offset))[1]
    return {site.word for site in syntax.identifiers(document, base.offset, end)}


def _spellings(document: Document, base: Base) -> set[str]:
    """Return the names by which a base may be declared: its own, and what an import takes under that name."""
    words = {base.name} if base.name else _on_its_line(document, base)
    return words | {name for one in syntax.imports(document) for name, local in one.names if local in words}


def _twins(one: Place, other: Place) -> bool:
    """Return whether two types are a class and its stub, or its forward declaration."""
    return one.qualified == other.qualified and len(name_lookup.grouped([one, other])) == 1
