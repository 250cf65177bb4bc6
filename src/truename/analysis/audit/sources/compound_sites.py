"""The longer words of which a member's name is a part, and the words that spell it in another case."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from truename.analysis.audit import exposure
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.texts import config_keys
from truename.analysis.audit.texts.text_reader import TextReader, as_possible
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import name_lookup, places
from truename.languages.semantics.formats import Formats
from truename.syntax import CODE_ROLES, TYPE_KINDS, Site, prose, readings, spelling
from truename.syntax.spelling import Template
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import folder_of

_DISPATCHED = CacheKey[bool]()
_WORD_REACH = 100


async def find(found: Findings) -> list[Hit]:
    main = found.main
    if main.declaration is None or not found.call.snapshot.is_project(main.path):
        return []
    exposed = await exposure.of(found)
    return await asyncio.to_thread(_Compounds(found, exposed, TextReader(found, exposed, None)).hits)


class _Compounds:
    """Its methods block."""

    def __init__(self, found: Findings, exposed: Exposure, reader: TextReader) -> None:
        self._found = found
        self._call = found.call
        self._main = found.main
        self._exposed = exposed
        self._reader = reader
        self._declared: dict[str, bool] = {}

    def hits(self) -> list[Hit]:
        main, exposed = self._main, self._exposed
        hits = [*self._derived_by_the_language(), *self._in_examples(), *self._derived_by_a_framework()]
        if exposed.is_data and exposed.is_reflected:
            hits += self._joined(main.name)
            hits += self._in_other_cases()
            hits += self._unescaped()
        elif main.kind in TYPE_KINDS:
            hits += self._joined(main.name.lower()) if exposed.bases.foreign else ()
            hits += self._visitors() if main.symbols.duck_typed else ()
            hits += self._handlers() if exposed.bases.foreign else ()
        elif main.kind == "function" and main.declaration and exposed.uses.marks(main.declaration):
            hits += self._as_command()
        return hits

    def _derived_by_the_language(self) -> Iterator[Hit]:
        """Yield the sites of `_Cart__total` for `__total`, and of `cart.total` for `getTotal`."""
        main = self._main
        assert main.declaration
        for word in self._exposed.uses.other_spellings(main.declaration):
            inside = word.endswith(main.name)
            for document in map(self._call.document, self._call.snapshot.mentioning(word)):
                for site in readings.text_sites(document, word):
                    is_code = site.role in CODE_ROLES
                    if inside and (is_code or site.role == "string"):
                        part = replace(site, word=main.name, offset=site.offset + len(word) - len(main.name))
                        yield Hit(document, part, reason="compound")
                    elif self._may_be_its_property(Use(document, site)):
                        yield Hit(
                            document, site if is_code else replace(site, role="string"), reason="compound"
                        )

    def _may_be_its_property(self, use: Use) -> bool:
        """Return whether a site of `total` may reach `getTotal`, as its own language's code cannot."""
        document, site = use
        is_same = document.kind.family == self._main.document.kind.family
        if site.role in CODE_ROLES:
            return bool(site.receiver) and not is_same
        if is_same and document.text.endswith("->", 0, site.offset):
            return False
        # A bare word is a variable in a template, and in a string too common unless it has several parts.
        is_telling = site.form == "name" and len(spelling.parts(site.word)) > 1
        is_in_a_resource = not (document.kind.family or site.form in ("template", "script"))
        return bool(site.receiver or is_telling or is_in_a_resource) and self._reader.reaches(use)

    def _derived_by_a_framework(self) -> Iterator[Hit]:
        """Yield the sites of `Total` in a query method `findByTotal`, and of `cart` for a bean `Cart`."""
        main = self._main
        assert main.declaration
        pattern = self._exposed.uses.derived_names(main.document, main.declaration)
        if pattern is None:
            return
        for document in map(self._call.document, self._call.snapshot.spelling(main.name)):
            sites = (Site(one[1], one.start(1), "string") for one in pattern.finditer(document.text))
            yield from (Hit(document, site, reason="compound") for site in sites)

    def _in_examples(self) -> Iterator[Hit]:
        """Yield the sites of `Total` in `ExampleCart_Total`, in the tests beside the symbol."""
        main = self._main
        assert main.declaration
        pattern = self._exposed.uses.example_of(main.declaration)
        if pattern is None:
            return
        for path in self._call.snapshot.spelling(main.name):
            if folder_of(path) == folder_of(main.path):
                document = self._call.document(path)
                sites = (Site(main.name, found.start(1), "use") for found in pattern.finditer(document.text))
                yield from (Hit(document, site, reason="compound", exact=True) for site in sites)

    def _joined(self, name: str) -> Iterator[Hit]:
        """Yield the sites of the words that join the name to others by underscores."""
        if not (self._exposed.uses.field_joiner or self._templates):
            return
        pattern = re.compile(
            rf"{re.escape(name)}(?![^\W_])(?<![^\W_].{{{len(name)}}})(?:(?=_)|(?<=_.{{{len(name)}}}))"
        )
        for document in map(self._call.document, self._call.snapshot.spelling(name)):
            if document.kind.family not in ("", self._main.document.kind.family):
                continue
            for found in pattern.finditer(document.text):
                start = found.start()
                head = re.search(r"\w*\Z", document.text[max(0, start - _WORD_REACH) : start])
                first = start - len(head[0] if head else "")
                word = places.word_at(document, first)
                if self._may_join(word, name):
                    whole = next((s for s in readings.text_sites(document, word) if s.offset == first), None)
                    if whole and self._is_joined_here(Use(document, whole), name):
                        role = whole.role if whole.role in CODE_ROLES else "string"
                        yield Hit(
                            document, replace(whole, word=name, offset=start, role=role), reason="compound"
                        )

    def _may_join(self, word: str, name: str) -> bool:
        joiner = self._exposed.uses.field_joiner
        segments = word.split(joiner) if joiner and not word.startswith("_") else [word]
        built = any(template.hole(one) == name for template in self._templates for one in segments)
        return built or (len(segments) > 1 and name in segments)

    def _is_joined_here(self, use: Use, name: str) -> bool:
        """Return whether a word that could be made from the name is not simply another symbol's name."""
        document, site = use
        if site.role == "declaration":
            # A framework finds `clean_email` by the field `email` of the same class.
            declared = places.declaration_at(document, site.offset)
            owners = [owner.declaration for owner in self._exposed.owners[:1]]
            return bool(declared and declared.kind == "method" and declared.parent in owners)
        if self._is_declared(site.word):
            return False
        if site.role in CODE_ROLES:
            return site.role == "keyword" or bool(site.receiver)
        joiner = self._exposed.uses.field_joiner
        if joiner and joiner in site.word:
            return site.form not in ("prose", "path", "script")
        return site.form == "name" or (site.form in ("template", "field") and bool(site.receiver))

    def _is_declared(self, word: str) -> bool:
        if word not in self._declared:
            self._declared[word] = bool(name_lookup.declared_for(self._call, self._main.document, word))
        return self._declared[word]

    @cached_property
    def _templates(self) -> list[Template]:
        """The ways in which the libraries of the owner's bases build names."""
        libraries = Libraries(self._call, self._main.path)
        modules = (
            libraries.implementing(base.path for base in self._exposed.bases.foreign)
            if self._exposed.bases.foreign
            else []
        )
        return [template for _, template in libraries.templates(libraries.around(modules))] if modules else []

    def _in_other_cases(self) -> Iterator[Hit]:
        """Yield the keys of configs that a library may map to the field: `APP_MAX_SIZE`, `max-size`."""
        main, exposed = self._main, self._exposed
        words = spelling.parts(main.name)
        assert main.declaration
        own = main.document.text[main.declaration.start : main.declaration.end]
        # A type that needs no base to be decoded is mapped wherever the project decodes anything.
        decoded = exposed.uses.fields_are_keys and exposed.is_spread and not self._is_claimed_by_another()
        if not words or not (exposed.is_managed or decoded):
            return
        spellings = [one for one in dict.fromkeys(spelling.conventions(main.name)) if one not in own]
        prefixed = rf"(?<![A-Za-z0-9]){re.escape(main.name.upper())}" if main.name.isupper() else ""
        alternatives = [rf"(?<![A-Za-z0-9]){re.escape(one)}" for one in spellings] + [
            *filter(None, [prefixed])
        ]
        pattern = re.compile(rf"(?:{'|'.join(alternatives)})(?![\w-])")
        for path in self._call.snapshot.spelling(max(words, key=len)) if alternatives else ():
            kind = self._call.kind(path)
            if not kind.family and kind.role not in ("prose", "data"):
                document = self._call.document(path)
                yield from filter(
                    None, (self._setting(document, found) for found in pattern.finditer(document.text))
                )

    def _is_claimed_by_another(self) -> bool:
        """Return whether a namesake of the field names its own key, and no field of our type does."""
        main, formats = self._main, Formats.of(self._main.document.kind)
        owner = main.declaration and main.declaration.parent
        if owner is None or any(formats.has_key_for(main.document, one, "") for one in owner.children):
            return False
        declaring = (use for use in self._found.uses.values() if use.site.role == "declaration")
        namesakes = ((d, places.declaration_at(d, site.offset)) for d, site in declaring)
        return any(one and formats.has_key_for(document, one, "") for document, one in namesakes)

    def _setting(self, document: Document, found: re.Match[str]) -> Hit | None:
        # Only an environment variable has a prefix.
        if document.text[found.start() - 1 : found.start()] in ("_", "-") and not found[0].isupper():
            return None
        use = Use(document, Site(found[0], found.start(), "string", form="setting"))
        is_key = prose.in_file(document, *found.span()).form == "setting"
        return as_possible(use, "compound") if is_key and config_keys.may_fill(self._exposed, use) else None

    def _visitors(self) -> Iterator[Hit]:
        """Yield the methods that are named after a class, as `visit_Sum` is, if code builds such names."""
        main, call = self._main, self._call
        words = spelling.parts(main.name)
        endings = "|".join(map(re.escape, dict.fromkeys((main.name, "_".join(words), "".join(words)))))
        pattern = re.compile(rf"\b([a-z]+_?)({endings})(?= ?[(:])")
        paths = call.snapshot.spelling(max(words, key=len)) if words else ()
        for document in (call.document(p) for p in paths if call.kind(p).family == main.document.kind.family):
            for found in pattern.finditer(document.text):
                is_built = self._is_dispatched(found[1]) or (
                    found[2] == main.name and self._is_a_hole(found[0])
                )
                declared = places.declaration_at(document, found.start()) if is_built else None
                if declared and declared.kind == "method":
                    yield Hit(document, Site(found[2], found.start(2), "use"), reason="compound")

    def _handlers(self) -> Iterator[Hit]:
        """Yield the methods that a library names after a class, as `on_cart_saved` for `Cart.Saved`."""
        main, call = self._main, self._call
        assert main.declaration
        own = "_".join(spelling.parts(main.name))
        kinds = (one for one in (main.declaration, *main.declaration.children) if one.kind == "class")
        # The names of two classes in a row are no coincidence. One alone needs a library that does so.
        nested = ("_".join(spelling.parts(kind.qualified)) for kind in kinds if kind.scope)
        names = [
            *(f"[a-z]+_{piece}" for piece in nested),
            *(prefix + own for prefix in self._handler_prefixes),
        ]
        pattern = re.compile(rf"\b(?:{'|'.join(names)})(?=\()")
        for document in map(call.document, call.snapshot.spelling(own) if names else ()):
            for found in pattern.finditer(document.text):
                declared = places.declaration_at(document, found.start())
                if declared and declared.kind == "method":
                    site = Site(own, found.start() + found[0].rindex(own), "use")
                    yield Hit(document, site, reason="compound")

    @property
    def _handler_prefixes(self) -> list[str]:
        """The starts of the names that a module of the bases builds, if it makes words of classes' names."""
        formats, libraries = Formats.of(self._main.document.kind), Libraries(self._call, self._main.path)
        modules = libraries.implementing(base.path for base in self._exposed.bases.foreign)
        deriving = formats.derived_name and [
            one for one in modules if libraries.spelling(formats.name_member, formats.derived_name, [one])
        ]
        built = libraries.templates(deriving or [], looked_up=False)
        return [template.prefix for _, template in built if template.prefix and not template.suffix]

    def _is_dispatched(self, prefix: str) -> bool:
        """Return whether a file of the project reads the names of classes, and builds words from a prefix."""
        formats = Formats.of(self._main.document.kind)

        def search() -> bool:
            documents = map(self._call.document, self._call.snapshot.containing(prefix))
            near = (document.text for document in documents if any(formats.type_names(document)))
            return any(one.prefix == prefix for text in near for one in spelling.templates(text))

        return self._found.cache.compute(_DISPATCHED, search, prefix)

    def _is_a_hole(self, word: str) -> bool:
        """Return whether the library of a base builds a word from the symbol's name."""
        return any(template.hole(word) == self._main.name for template in self._templates)

    def _unescaped(self) -> Iterator[Hit]:
        """Yield the keys `async` for a field `async_`, whose underscore only avoids a reserved word."""
        main, word = self._main, self._main.name.removesuffix("_")
        assert main.declaration
        own = main.document.text[main.offset + len(main.name) : main.declaration.end]
        if word == main.name or word.endswith("_") or word in own or not self._exposed.is_key:
            return
        for document in map(self._call.document, self._call.snapshot.mentioning(word)):
            keys = (site for site in readings.text_sites(document, word) if site.form in ("key", "setting"))
            uses = (Use(document, site) for site in keys if site.role not in CODE_ROLES)
            yield from (as_possible(use, "compound") for use in uses if self._reader.reaches(use))

    def _as_command(self) -> Iterator[Hit]:
        """Yield the sites of `init-db`, by which a command line knows the function `init_db`."""
        word = "-".join(spelling.parts(self._main.name))
        if "-" not in word or not self._exposed.is_registered:
            return
        main = self._main
        assert main.declaration
        if word in main.document.text[main.declaration.start : main.declaration.signature[0]]:
            return
        command = any(
            mark.rpartition(".")[2] in self._exposed.uses.naming_decorators
            for mark in self._exposed.uses.marks(main.declaration)
        )
        for document in map(self._call.document, self._call.snapshot.mentioning(word) if command else ()):
            for site in readings.text_sites(document, word):
                runs = document.kind.role in ("config", "other") or site.role != "prose"
                if runs and site.form != "path":
                    yield as_possible(Use(document, site), "compound")
