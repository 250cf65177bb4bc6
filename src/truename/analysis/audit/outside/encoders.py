"""Fields whose names are part of an outside format, as a value of their type is encoded or decoded."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import claimed_values, given_values
from truename.analysis.audit.outside.flow import followed_data, followed_names, value_flow
from truename.analysis.audit.outside.flow.typed_values import TypedValues
from truename.analysis.audit.usage import Action, HiddenCaller, Use
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration, Site, arguments, spelling
from truename.text.document import Document

# Each further level of wrappers costs a search of the project, and brings more namesakes than wrappers.
_WRAPPER_LEVELS = 2
_REACH = 60


async def of_field(found: Findings, exposed: Exposure, *, thorough: bool) -> HiddenCaller | None:
    """Return why data outside the program may hold a member's name.

    With `thorough`, files that do not name its type are read too, and the server is asked for types.
    """
    main, formats = found.main, Formats.of(found.main.document.kind)
    owner = main.declaration and main.declaration.parent
    if not (owner and main.declaration):
        return None
    boundary = _Boundary(found, formats, Place.of(main.document, owner), thorough)
    if caller := await _crossing(found, boundary, thorough):
        return caller
    if main.kind == "field" and (use := await asyncio.to_thread(boundary.spread)):
        message = (
            f"{owner.name} is spread into a tag at {use.where}, with an attribute that follows {main.name}."
        )
        return HiddenCaller(message, ("rename",))
    is_key = formats.is_decoded_by_name(main.document, main.declaration) and exposed.uses.is_public(
        main.document, main.declaration
    )
    base = next((one for one in exposed.bases.foreign if _converts_itself(one, formats)), None)
    if is_key and base and (use := await asyncio.to_thread(boundary.traffic)):
        message = f"Its class extends {base.name}, which makes a key of each field, and data is exchanged at"
        return HiddenCaller(f"{message} {use.where}.", ("rename", "delete"))
    return None


async def of_unnamed(found: Findings, written: Use, *, thorough: bool) -> HiddenCaller | None:
    """Return the same for a member whose type has no name, and is written out at a site."""
    main = found.main
    assert main.declaration and main.declaration.parent
    owner = Place.of(main.document, main.declaration.parent)
    return await _crossing(
        found, _Boundary(found, Formats.of(main.document.kind), owner, thorough, written), thorough
    )


async def _crossing(found: Findings, boundary: _Boundary, thorough: bool) -> HiddenCaller | None:
    """Return why a decoder or an encoder may take a member's name for a key."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    assert main.declaration and main.declaration.parent
    is_encoded = formats.is_encoded_by_name(main.document, main.declaration)
    if formats.is_decoded_by_name(main.document, main.declaration) and (use := await boundary.decoded()):
        kind = use.site.word if "{" not in use.site.word else "its type"
        message = f"Outside data is taken for {kind} at {use.where}"
        is_sent_too = thorough and is_encoded and await boundary.encoded()
        stops: tuple[Action, ...] = ("rename", "delete") if is_sent_too else ("rename",)
        return HiddenCaller(f"{message}, and would keep the key {main.name}.", stops)
    if is_encoded and (use := await boundary.encoded()):
        kind = main.declaration.parent.name or "Its type"
        message = f"{kind} may be encoded at {use.where}, with a key that follows {main.name}."
        return HiddenCaller(f"{message} {formats.remedy}".strip(), ("rename", "delete"))
    return None


async def of_class(found: Findings) -> HiddenCaller | None:
    """Return why data may hold the name of a class or a struct, and perhaps that of its module."""
    main, formats = found.main, Formats.of(found.main.document.kind)
    if use := await _Boundary(found, formats, main, thorough=True).stored():
        message = f"A value of it may become data at {use.where}, together with the name of its type."
        return HiddenCaller(message, ("rename", "move"))
    return None


def _converts_itself(base: Place, formats: Formats) -> bool:
    """Return whether a type has a method that turns its objects into mappings."""
    return any(places.members_of(base, word) for word in formats.conversions - {"__dict__"})


class _Boundary:
    """The places at which values of one type leave the program or enter it. Its plain methods block."""

    def __init__(
        self, found: Findings, formats: Formats, owner: Place, thorough: bool, written: Use | None = None
    ) -> None:
        """`written` is where a type that has no name is written out."""
        self._found = found
        self._written = written
        self._formats = formats
        self._owner = owner
        self._thorough = thorough
        self._values = TypedValues(found, owner, thorough, written)
        # For each of the project's wrappers of an encoder: the positions and names of the arguments that it
        # encodes. None stands for any.
        self._encoded_by: dict[str, set[int | str | None]] = {}

    async def decoded(self) -> Use | None:
        """Return a site at which the type, or one that holds it, is claimed for outside data."""
        use = await asyncio.to_thread(next, self._beside_decoders(await self._values.methods()), None)
        if use or not (self._thorough and self._found.can_ask):
            return use
        # Data holds no methods, so only a claim for their own type can be about one.
        sites = (
            self._values.naming(self._owner.name) if self._found.main.kind == "method" else self._values.sites
        )
        claimed = await claimed_values.first(
            self._found, sites, {kind.name or self._found.main.name for kind in self._values.types}
        )
        if claimed or self._found.main.kind != "field":
            return claimed
        filled = None if self._written else await followed_names.filling(self._found, self._owner)
        return filled or await followed_data.from_decoders(self._found, self._values.sites)

    def _beside_decoders(self, methods: Sequence[Place]) -> Iterator[Use]:
        """Yield such sites as the text alone shows."""
        # Data holds no methods, though it may choose one by its name.
        decoder = None if self._found.main.kind == "method" else self._formats.decoder_call
        wrappers = decoder and self._wrappers(decoder, decoding=True)
        passive = self._plain_holders
        classes = {kind.name for kind in self._values.types if kind.kind == "class"}
        for use in self._values.sites:
            # A guard for a class tells the program's own objects apart.
            if use.site.word in classes and self._formats.is_guarded(*use):
                continue
            only_holds_it = use.site.role == "call" and use.site.word in passive
            if (not only_holds_it and self._formats.takes_data(*use)) or (
                wrappers and _is_decoded(use, wrappers)
            ):
                yield use
        cast = self._formats.cast
        for use in self._values.dictionaries():
            if cast and cast.search(use.document.text, max(use.site.offset - _REACH, 0), use.site.offset):
                yield use
        for one in (*self._values.types, *methods):
            assert one.declaration
            offset = self._formats.makes_itself(one.document, one.declaration)
            if offset is not None and passive.isdisjoint(one.declaration.scope):
                yield Use(one.document, Site(self._owner.name, offset, "use"))
        yield from self._given_to_generics(wrappers) if wrappers else ()

    @cached_property
    def _plain_holders(self) -> set[str]:
        """The names of the types that keep such a value as they are given it, and know none of its fields."""
        owner, formats = self._owner, self._formats
        if owner.declaration and Uses.of(owner.document.kind).declares_keys(owner.declaration):
            return set()
        holders = ((kind.document, kind.declaration) for kind in self._values.types[1:] if kind.declaration)
        return {kind.name for document, kind in holders if not formats.may_convert_fields(document, kind)}

    def _given_to_generics(self, pattern: re.Pattern[str]) -> Iterator[Use]:
        """Yield the sites like that in `Store<Settings>`, if a method of `Store` makes such a call."""
        for use, methods in self._values.generics():
            spans = ((one.document, one.declaration) for one in methods if one.declaration)
            calls = ((d, call) for d, one in spans for call in pattern.finditer(d.text, one.start, one.end))
            if not all(self._keeps_it_inside(*call) for call in calls):
                yield use

    async def encoded(self) -> Use | None:
        """Return a value of the type, or of one that holds it, which is given to an encoder."""
        main = self._found.main

        def takes_the_name(document: Document, offset: int) -> bool:
            assert main.declaration
            return not self._formats.has_key_for(
                main.document, main.declaration, places.excerpt(document, offset)
            )

        given = [*await asyncio.to_thread(self._given_out), *await self._listed()]
        values = [use for use in given if takes_the_name(use.document, use.site.offset)]
        typed, encoder = await self._values.among(values), self._formats.encoder_call
        if encoder and self._thorough and not typed:
            generic = await asyncio.to_thread(list, self._given_to_generics(encoder))
            typed = [use for use in generic if takes_the_name(use.document, use.site.offset)]
        if typed or not (self._thorough and encoder and self._formats.library):
            return next(iter(typed), None)
        outward = (one for one in self._calls(encoder) if not self._keeps_it_inside(*one))
        calls = await asyncio.to_thread(
            lambda: [(d, one) for d, one in outward if takes_the_name(d, one.start())]
        )
        if (calls or values) and (arrived := followed_data.among(await self._values.flow(), calls, values)):
            return arrived
        return await self._taker_of_mappings()

    async def _taker_of_mappings(self) -> Use | None:
        """Return the outside code that gets a mapping which is made from such a value, or which it is."""
        converted = (use for one in self._documents for use in followed_data.converted_in(one))
        made = await self._values.among(await asyncio.to_thread(list, converted), followed=True)
        dictionaries = await asyncio.to_thread(self._values.dictionaries)
        made += (use for use in dictionaries if use.site.role == "call")
        flow = await value_flow.follow(self._found, made, typed=dictionaries)
        return await followed_data.outside_taker(self._found, flow)

    async def stored(self) -> Use | None:
        """Return such a value that is given to an encoder which records its class."""
        pattern = self._formats.object_encoder

        def given() -> list[Use]:
            if pattern is None:
                return []
            calls = self._calls(self._wrappers(pattern, decoding=False))
            return [*(use for each in calls for use in self._given_to(*each)), *self._put_in_stores()]

        return next(iter(await self._values.among(await asyncio.to_thread(given))), None)

    def spread(self) -> Use | None:
        """Return a tag that is given the member under its name, and whose properties have another type."""
        member, owner = self._found.main.name, self._owner.name
        tags = (
            Use(d, tag)
            for d, site in self._values.naming(owner)
            for tag in self._formats.tags_given(d, site, member)
        )
        naming = (syntax.enclosing(document, site.offset) for document, site in self._values.naming(owner))
        sharing = {declaration.name for declaration in naming if declaration}
        return next((tag for tag in tags if tag.site.word not in sharing), None)

    def traffic(self) -> Use | None:
        """Return any place at which the program exchanges data by the names of fields."""
        matches = self._calls(self._formats.exchange) if self._formats.exchange else ()
        return next((Use(document, Site("", found.start(), "use")) for document, found in matches), None)

    @cached_property
    def _documents(self) -> list[Document]:
        """The files that are searched for the calls of encoders and decoders."""
        naming = {*(kind.path for kind in self._values.types), *(use.key[0] for use in self._values.sites)}
        return text_sites.program_documents(self._found.call, self._owner, None if self._thorough else naming)

    async def _listed(self) -> list[Use]:
        """Return the names whose keys are listed, if they have an object itself and not one that holds it."""
        listed = await asyncio.to_thread(
            lambda: [Use(one, site) for one in self._documents for site in given_values.listed(one)]
        )
        own = TypedValues(self._found, self._owner, self._thorough, self._written, with_holders=False)
        followed = (await own.flow()).values if listed and self._thorough else {}
        return [*await own.among(listed), *(use for use in listed if followed.get(use.key) == ())]

    def _given_out(self) -> list[Use]:
        """Return the names whose values go to an encoder, or whose type's fields are listed."""
        formats, pattern = self._formats, self._formats.encoder_call
        calls = self._calls(self._wrappers(pattern, decoding=False)) if pattern else ()
        named = (use for use in self._values.sites if use.site.word not in self._plain_holders)
        given = [use for use in named if formats.is_listed(*use)] if formats.conversions else []
        member = self._found.main.declaration
        assert member
        given += (Use(one, site) for one in self._documents for site in formats.replies(one, member))
        return [*given, *self._put_in_stores(), *(use for each in calls for use in self._given_to(*each))]

    def _put_in_stores(self) -> Iterator[Use]:
        """Yield the names whose values are kept whole in a store that outlives the program."""
        for document in self._documents:
            for start, end in self._formats.stored_values(document):
                yield from (Use(document, site) for site in given_values.whole(document, start, end))

    def _wrappers(self, pattern: re.Pattern[str], *, decoding: bool) -> re.Pattern[str]:
        """Return a pattern that also matches the project's functions that make such a call for any type."""
        wider, known = pattern, set[str]()
        for _ in range(_WRAPPER_LEVELS):
            names = {name for each in self._calls(wider) if (name := self._wrapper(*each, decoding))}
            if names <= known:
                break
            known |= names
            wider = re.compile(rf"{pattern.pattern}|\b(?:{'|'.join(map(re.escape, sorted(known)))})[(<\[]")
        return wider

    def _wrapper(self, document: Document, call: re.Match[str], decoding: bool) -> str:
        """Return the name of the function around a call, if the call's type is its caller's choice."""
        function = places.enclosing_callable(document, call.start())
        if function is None or call.start() < function.signature[1]:
            return ""
        head = document.text[slice(*function.signature)]
        if decoding:
            return function.name if self._formats.returns_any_type(head) else ""
        # A method of one word, such as `write`, has too many namesakes.
        if function.kind != "function" and len(spelling.parts(function.name)) < 2:
            return ""
        given = {use.site.word for use in self._given_to(document, call)}
        for word in (word for word in given if self._formats.takes_any_type(head, word)):
            self._encoded_by.setdefault(function.name, set()).update(_ways_to_pass(document, function, word))
        return function.name if function.name in self._encoded_by else ""

    def _calls(self, pattern: re.Pattern[str]) -> Iterator[tuple[Document, re.Match[str]]]:
        return (
            (document, found) for document in self._documents for found in pattern.finditer(document.text)
        )

    def _given_to(self, document: Document, call: re.Match[str]) -> Iterator[Use]:
        """Yield the names whose values a call gets whole, or by way of a conversion that keeps the keys."""
        opening = document.text.find("(", call.end() - 1)
        if opening < 0 or self._keeps_it_inside(document, call):
            return
        # The bases of a class that is named like an encoder are no arguments.
        if places.declaration_at(document, opening - 1):
            return
        start, end = arguments.span_after(document, opening)
        spared = self._spared_arguments(document, call)
        for site in given_values.within(document, start, end):
            is_given = site.role in ("use", "call") and not any(a <= site.offset < b for a, b in spared)
            if is_given and self._reaches(document, site.offset, start):
                yield Use(document, site)

    def _keeps_it_inside(self, document: Document, call: re.Match[str]) -> bool:
        """Return whether an encoder's result only goes into a log, a copy or a message."""
        before = document.text[document.line_span(document.line_of(call.start()))[0] : call.start()]
        stays_inside, naming, message = (
            self._formats.stays_inside,
            self._formats.object_encoder,
            self._formats.message,
        )
        if stays_inside and stays_inside.search(before):
            return True
        return bool(
            naming and message and naming.match(document.text, call.start()) and message.search(before)
        )

    def _spared_arguments(self, document: Document, call: re.Match[str]) -> list[tuple[int, int]]:
        """Return the spans of the arguments that a wrapper does not hand to its encoder."""
        encoders = filter(None, (self._formats.encoder_call, self._formats.object_encoder))
        if any(one.match(document.text, call.start()) for one in encoders):
            return []
        encoded, site = self._encoded_by.get(call[0][:-1]), places.site_at(document, call.start())
        listed = encoded and site and Signatures.of(document.kind).arguments(document, site)
        if not (encoded and listed) or None in encoded or any(one.spread for one in listed.arguments):
            return []
        numbered = enumerate(listed.arguments[listed.skipped :])
        return [one.value for position, one in numbered if (one.keyword or position) not in encoded]

    def _reaches(self, document: Document, offset: int, opening: int) -> bool:
        word, conversions = places.word_at(document, offset), self._formats.conversions
        after = offset + len(word)
        after = arguments.span_after(document, after)[1] if document.text.startswith("(", after) else after
        if document.text.startswith(".", after) and places.word_at(document, after + 1) in conversions:
            return self._reaches(document, after + 1, opening)
        # An element has the type of its collection's elements. A quoted key may be a member instead.
        is_quoted = document.text.startswith(('["', "['"), after) and self._owner.symbols.duck_typed
        passed = arguments.passing(document, offset, by_element=not is_quoted)
        if passed is None or passed.callee < opening:
            return passed is not None
        is_converted = places.word_at(document, passed.callee) in conversions
        return is_converted and self._reaches(document, passed.callee, opening)


def _ways_to_pass(document: Document, function: Declaration, word: str) -> set[int | str | None]:
    """Return the position and the name by which a function takes a parameter. None stands for any."""
    listed = Signatures.of(document.kind).parameters(document, function)
    names = [one.name for one in listed.parameters if one.has_position] if listed else []
    return {names.index(word), word} if word in names and function.kind == "function" else {None}


def _is_decoded(use: Use, decoder: re.Pattern[str]) -> bool:
    """Return whether a type stands beside a decoder's call, or as the type under which one is returned."""
    document, kind = use
    if kind.role != "use" or document.text.startswith(".", kind.offset + len(kind.word)):
        return False
    text, function = document.text, places.enclosing_callable(document, kind.offset)
    if function is None or not function.signature[0] <= kind.offset < function.signature[1]:
        return bool(decoder.search(text, *document.line_span(document.line_of(kind.offset))))
    is_result = ")" not in text[kind.offset : function.signature[1]]
    returned = re.findall(r"\breturn\b.*|\A\s*(?:=>)?[^{\n]*", text[function.signature[1] : function.end])
    # An object that is constructed has its fields from its constructor.
    return is_result and any(decoder.search(one) for one in returned if f"new {kind.word}(" not in one)
