"""By which means a running program could get from a string to the symbol."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from truename import syntax
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.imports.graphs import resolver_for
from truename.analysis.symbols import name_lookup, places, resolve
from truename.analysis.symbols.inheritance import is_a_parameter
from truename.analysis.symbols.places import Place
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import TYPE_KINDS, Base, Declaration
from truename.text.cache import CacheKey
from truename.text.document import Document

_EXPOSURE = CacheKey["Exposure"]()
_ASKING = CacheKey[asyncio.Lock]()
_PASSED = re.compile(r"\s*(?:[,)\]}]|$)")
# An argument, and a later one of the same call that gives it a name: `index, name="home"`.
_LABEL = re.compile(r"""\w+,[^()\[\]{}]*?\b(?:name|endpoint)=["']""")
_STATEMENT_REACH = 300


@dataclass
class Exposure:
    """Its properties block."""

    found: Findings
    uses: Uses
    # The types around a member, the nearest first, or a type itself.
    owners: list[Place] = field(default_factory=list)
    # The classes of dependencies above them or their heirs, but for those that are known to look nothing up.
    foreign_bases: list[Place] = field(default_factory=list)
    # Those of them that are their own ancestors. The others come from an heir that mixes the nearest in.
    extended: list[Place] = field(default_factory=list)
    # Their bases that the server cannot resolve.
    unknown_bases: list[str] = field(default_factory=list)
    # What the project takes from a library to make further bases of, as in `mixin(Readable)`.
    computed_bases: list[str] = field(default_factory=list)
    # For those of the nearest owner that a library builds while it runs, as `db.Model`: the variables there.
    built_bases: dict[str, list[Place]] = field(default_factory=dict)

    @property
    def is_data(self) -> bool:
        """Whether the symbol is a member that holds a value."""
        main = self.found.main
        return main.is_key or (main.is_member and main.kind in ("field", "enum_member", "constant"))

    @cached_property
    def is_reflected(self) -> bool:
        """Whether the language lets a program find this member by a string."""
        main = self.found.main
        return self.uses.is_reflected(main.document, main.declaration) if main.declaration else main.is_key

    @cached_property
    def owner_marks(self) -> list[str]:
        """The decorators that hand one of the owners to a framework."""
        return [
            mark for owner in self.owners if owner.declaration for mark in self.uses.marks(owner.declaration)
        ]

    @cached_property
    def is_managed(self) -> bool:
        """Whether a dependency is given the symbol's class, and may derive further names from its members."""
        main = self.found.main
        own = main.declaration and self.uses.name_readers(main.document, main.declaration)
        return bool(self.foreign_bases or self.unknown_bases or self.owner_marks or own)

    @cached_property
    def is_spread(self) -> bool:
        """Whether the project turns objects into mappings anywhere."""
        return any(map(self.found.call.snapshot.containing, self.uses.spreading_words))

    @cached_property
    def is_key(self) -> bool:
        """Whether the symbol is a field whose name may be a key of data."""
        if not (self.is_data and self.is_reflected):
            return False
        declared = [owner.declaration for owner in self.owners[:1] if owner.declaration]
        generated = any(owner.decorators or (owner.bases and not self._has_plain_bases) for owner in declared)
        is_converted = (generated or self.is_spread) and not self.is_filled_by_hand
        return self.uses.fields_are_keys or self.is_managed or is_converted

    @property
    def _has_plain_bases(self) -> bool:
        """Whether the class extends only the project's own, and nothing there makes members from names."""
        line = [one for one in (self.owners[0], *self.found.ancestors) if one.name != "object"]
        names, is_project = {"object", *(one.name for one in line)}, self.found.call.snapshot.is_project
        for document, declared in ((one.document, one.declaration) for one in line):
            if not (declared and is_project(document.path)) or declared.decorators:
                return False
            has_a_metaclass = "=" in document.text[slice(*declared.signature)]
            if has_a_metaclass or any(base.name not in names for base in declared.bases):
                return False
        return not self.is_set_by_name

    @cached_property
    def is_filled_by_hand(self) -> bool:
        """Whether a field is declared as in `self.port = config["port"]`, and never becomes a key itself.

        Data then reaches it through that one string, which a rename leaves as it is.
        """
        main, snapshot = self.found.main, self.found.call.snapshot
        declared = None if main.is_declarative or self.is_managed else main.declaration
        quoted = re.compile(rf"""[\[(]["']{re.escape(main.name)}["']""")
        if not (declared and self.owners and quoted.search(main.document.text, main.offset, declared.end)):
            return False
        spreading = {path for word in self.uses.spreading_words for path in snapshot.containing(word)}
        # A base may convert the objects of all its subclasses.
        naming = {*snapshot.containing(self.owners[0].name), *(base.path for base in self.found.ancestors)}
        return bool(self.uses.spreading_words) and spreading.isdisjoint(naming)

    @cached_property
    def is_set_by_name(self) -> bool:
        """Whether the project has code that can set any member of an object that is ours."""
        snapshot, lookup = self.found.call.snapshot, self.uses.computed_lookup
        paths = {path for word in self.uses.lookup_words for path in snapshot.containing(word)}
        found = (one[0] for path in paths if lookup for one in lookup.finditer(snapshot.document(path).text))
        return not self.uses.lookup_words or any(one.startswith("set") for one in found)

    @cached_property
    def is_registered(self) -> bool:
        """Whether a function or a type is handed to something that may record it under its name."""
        main = self.found.main
        declared = main.declaration
        if declared is None:
            return False
        if declared.kind in TYPE_KINDS:
            return self.uses.modules_are_values or bool(self.uses.marks(declared))
        return self._is_handed_on and bool(self.uses.marks(declared) or self.uses.reads_name)

    @cached_property
    def _is_handed_on(self) -> bool:
        """Whether other code gets the symbol, and no name to go with it."""
        declared = self.found.main.declaration
        if declared is None or self.has_label:
            return False
        labelled = (_LABEL.match(hit.document.text, hit.site.offset) for hit in self._passed)
        return bool(self.uses.marks(declared)) or not all(labelled)

    @cached_property
    def has_label(self) -> bool:
        """Whether the code that registers a function also gives it a name, as a string of its own."""
        declared = self.found.main.declaration
        if declared is None or declared.kind in TYPE_KINDS:
            return False
        return any(map(self._is_named_beside, self._passed)) or self._is_named_in(declared)

    @cached_property
    def is_registered_by_project(self) -> bool:
        """Whether it may be the project's own code that records the symbol under its name."""
        reads_name = self.uses.reads_name
        return bool(reads_name and any(reads_name.search(document.text) for document in self.registrars))

    @cached_property
    def registrars(self) -> set[Document]:
        """The project's files that hand the symbol on, and those of the code that they hand it to."""
        call, main = self.found.call, self.found.main
        if not (main.declaration and (self.is_registered or self._is_handed_on)):
            return set()
        marks = [mark.rpartition(".")[2] for mark in self.uses.marks(main.declaration)]
        takers = [*marks, *(base.name for base in main.declaration.bases if base.name)]
        declaring = (p for word in takers for p in name_lookup.declared_for(call, main.document, word))
        lines = (places.excerpt(hit.document, hit.site.offset) for hit in self._passed)
        callees = {word for line in lines for word in re.findall(r"(\w+)!?\(", line)}
        called = (p for word in callees for p in name_lookup.declared_for(call, main.document, word))
        return {one.document for one in (*declaring, *called)} | {hit.document for hit in self._passed}

    @cached_property
    def _passed(self) -> list[Hit]:
        """The hits at which a function is an argument or an element."""
        if self.found.main.kind != "function":
            return []
        hits = (hit for hit in self.found.verdicts.values() if not hit.reason and hit.site.role == "use")
        return [hit for hit in hits if _PASSED.match(hit.document.text, hit.site.offset + len(hit.site.word))]

    def _is_named_beside(self, hit: Hit) -> bool:
        """Return whether the call that takes the function is also given its name, as a string."""
        text, offset, name = hit.document.text, hit.site.offset, self.found.main.name
        inside = r"[^()\[\]{}]*"
        quoted = rf"""["'](?:\w+\.)*{re.escape(name)}["']"""
        before, after = (
            text[max(0, offset - _STATEMENT_REACH) : offset],
            text[offset : offset + _STATEMENT_REACH],
        )
        return bool(re.search(rf"{quoted}{inside}\Z", before) or re.match(inside + quoted, after))

    def _is_named_in(self, declared: Declaration) -> bool:
        decorators = self.found.main.document.text[declared.start : declared.signature[0]]
        return bool(re.search(rf"""["']{re.escape(declared.name)}["']""", decorators))


async def of(found: Findings) -> Exposure:
    """Return the symbol's exposure. The verdicts on its identifiers must be final."""
    # Sources ask side by side, and none may get it before its bases are known.
    async with found.cache.compute(_ASKING, asyncio.Lock):
        return found.cache.get(_EXPOSURE) or found.cache.put(_EXPOSURE, await _find(found))


async def _find(found: Findings) -> Exposure:
    main, snapshot = found.main, found.call.snapshot
    exposure = Exposure(found, Uses.of(main.document.kind))
    around = main.declaration and (main.declaration.parent or main.declaration)
    while around and around.kind in TYPE_KINDS:
        exposure.owners.append(Place.of(main.document, around))
        around = around.parent
    for owner in exposure.owners if found.can_ask else ():
        with found.surviving():
            await _add_bases(exposure, owner)
    exposure.extended = [*exposure.foreign_bases]
    if main.is_member and main.symbols.mixins and exposure.owners and found.can_ask:
        with found.surviving():
            for heir in await _mixing_in(exposure):
                await _add_bases(exposure, heir)
    nearest = exposure.owners[0].declaration if exposure.owners else None
    for base in (base for base in nearest.bases if base.name in exposure.unknown_bases) if nearest else ():
        with found.surviving():
            holders = await resolve.definitions(found.call, main.document, base.offset)
            if holders and not any(snapshot.is_project(one.path) for one in holders):
                exposure.built_bases[base.name] = holders
    return exposure


async def _add_bases(exposure: Exposure, kind: Place) -> None:
    """Record the ancestors of a type that are a dependency's, or are not known. Raises `ServerError`."""
    found, plain = exposure.found, exposure.uses.plain_modules
    is_project = found.call.snapshot.is_project
    line = (kind, *await found.lineage.ancestors(kind))
    claimed = {
        name
        for one in line
        if one.declaration
        for name in exposure.uses.implemented(one.document, one.declaration)
    }
    outside = (one for one in line[1:] if not (is_project(one.path) or one.name in claimed))
    fresh = [base for base in outside if base not in exposure.foreign_bases]
    exposure.foreign_bases += (base for base in fresh if not (plain and plain.search(base.path)))
    inherited = await found.lineage.inherited_bases(kind)
    names = [base.name for bases in inherited if not bases.computed for base in bases.unknown]
    exposure.unknown_bases += await asyncio.to_thread(_undeclared, found, kind, names) if names else ()
    for own in (one for one in line if is_project(one.path)):
        bases = await found.lineage.bases(own)
        held = [base for base in bases.unknown if base.name not in exposure.unknown_bases]
        if held and not bases.only_records:
            exposure.computed_bases += await asyncio.to_thread(_from_a_library, found, own, held)


async def _mixing_in(exposure: Exposure) -> list[Place]:
    """Return the heirs of a member's type that have a further base. Raises `ServerError`.

    A quick audit looks only below a type that may be a mixin: it extends no library's, and has few heirs.
    """
    found, kind = exposure.found, exposure.owners[0]
    lineage, is_test = found.lineage, Testing.of(kind.document.kind).is_test_code
    if found.mode != "full" and (exposure.foreign_bases or await lineage.is_widely_extended(kind)):
        return []
    is_wide = await lineage.is_widely_extended(kind)
    heirs = (await lineage.subtypes(kind)).found if is_wide else await lineage.descendants(kind)
    mixing = (one for one in heirs if one.declaration and len(one.declaration.bases) > 1)
    return [one for one in mixing if is_test(kind.path) or not is_test(one.path)]


def _undeclared(found: Findings, owner: Place, names: list[str]) -> list[str]:
    """Return those of a type's bases that are no other type of the project, nor markers of typing."""
    call, markers = found.call, Uses.of(found.main.document.kind).plain_bases

    def is_declared(name: str) -> bool:
        return any(one != owner for one in name_lookup.declared_for(call, owner.document, name))

    return [name for name in names if name not in markers and not is_declared(name)]


def _from_a_library(found: Findings, kind: Place, bases: Sequence[Base]) -> list[str]:
    """Return the names from outside the project that some bases spell, or their variables do. Blocks."""
    document = kind.document
    resolver = resolver_for(found.call.snapshot, document.kind)
    if resolver is None or kind.declaration is None:
        return []
    if any(is_a_parameter(kind, base) for base in bases):
        return ["a parameter"]

    def spelled(spans: list[tuple[int, int]]) -> set[str]:
        return {site.word for span in spans for site in syntax.identifiers(document, *span)}

    spans = [(bases[0].offset, kind.declaration.signature[1])]
    in_the_head = spelled(spans)
    variables = (one for one in syntax.outline(document) if one.kind not in TYPE_KINDS)
    spans += ((one.start, one.end) for one in variables if one.name in in_the_head)
    used, found_names = spelled(spans) - Uses.of(document.kind).plain_bases, set[str]()
    for one in (one for one in syntax.imports(document) if not resolver.resolve(document.path, one)):
        names = {local for _, local in one.names} or {one.module.partition(".")[0]}
        found_names |= names if any(start <= one.offset < end for start, end in spans) else names & used
    return sorted(found_names)
