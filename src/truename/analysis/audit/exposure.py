"""By which means a running program could get from a string to the symbol."""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass
from functools import cached_property

from truename.analysis.audit import outer_bases
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outer_bases import OuterBases
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import name_lookup, places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.uses import Uses
from truename.syntax import TYPE_KINDS, Declaration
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
    owners: list[Place]
    bases: OuterBases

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
        return bool(self.bases.foreign or self.bases.unknown or self.owner_marks or own)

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
    main, owners = found.main, []
    around = main.declaration and (main.declaration.parent or main.declaration)
    while around and around.kind in TYPE_KINDS:
        owners.append(Place.of(main.document, around))
        around = around.parent
    return Exposure(found, Uses.of(main.document.kind), owners, await outer_bases.of(found, owners))
