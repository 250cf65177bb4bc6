"""The encoders and decoders that meet a type only by way of other variables, collections or functions."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Collection, Iterator, Sequence

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import takers
from truename.analysis.audit.outside.flow import value_flow
from truename.analysis.audit.usage import Use
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Key, Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.signatures import Signatures
from truename.syntax import destinations
from truename.syntax.destinations import ALL, ELEMENT
from truename.text.document import Document

# A call whose result is the data itself, and no response that holds it.
_PARSING_CALL = re.compile(r"\.(\w*(?:json|parse|loads?))\(")


def among(
    flow: value_flow.Flow, calls: Sequence[tuple[Document, re.Match[str]]], values: Sequence[Use]
) -> Use | None:
    """Return one of some calls or values at which a followed object arrives."""
    for use in flow.takers:
        if any(d == use.document and one.start() <= use.site.offset < one.end() for d, one in calls):
            return use
    return next((use for use in values if use.key in flow.values), None)


def converted_in(document: Document) -> Iterator[Use]:
    """Yield the names whose values a file turns into mappings, with a key for each field. Blocks."""
    pattern = Formats.of(document.kind).made_a_mapping
    for found in pattern.finditer(document.text) if pattern else ():
        if site := places.site_at(document, found.start(found.lastindex or 0)):
            yield Use(document, site)


async def outside_taker(found: Findings, flow: value_flow.Flow) -> Use | None:
    """Return a library's function or store, or an unknown one, that gets a mapping for more than a log.

    Any function counts that is given the mapping's keys as its keywords.
    """
    for path, offset in flow.holders:
        document = found.call.document(path)
        store = await asyncio.to_thread(places.site_at, document, offset)
        is_filled = store and document.text.startswith("[", offset + len(store.word))
        if store and is_filled and await _is_not_ours(found, Use(document, store)):
            return Use(document, store)
    whole = [key for key, path in flow.values.items() if not path]
    for use in flow.takers:
        (document, site), stays_inside = use, Formats.of(use.document.kind).stays_inside
        if stays_inside and stays_inside.search(places.excerpt(document, site.offset)):
            continue
        is_spread = await asyncio.to_thread(_spreads_one_of, use, whole)
        if is_spread or await takers.in_a_library(found, document, site.offset):
            return use
        if site.receiver and site.word not in Inference.of(document.kind).builtin_members:
            with found.surviving():
                if not await resolve.definitions(found.call, document, site.offset):
                    return use
    return None


async def _is_not_ours(found: Findings, variable: Use) -> bool:
    """Return whether a variable is a library's, or a member of an object with no type: `request.session`."""
    document, site = variable
    with found.surviving():
        targets = await resolve.definitions(found.call, document, site.offset)
        is_unknown = bool(site.receiver) and site.receiver not in found.main.symbols.self_names
        return not any(found.call.snapshot.is_project(one.path) for one in targets) and bool(
            targets or is_unknown
        )
    return False


async def from_decoders(found: Findings, kind: Sequence[Use]) -> Use | None:
    """Return the site of a type that annotates a variable or a function which gets what a decoder gave."""
    decoding = await asyncio.to_thread(
        lambda: [
            use for document in dict.fromkeys(use.document for use in kind) for use in _decoding(document)
        ]
    )
    if not decoding:
        return None
    flow = await value_flow.follow(found, decoding, path=(ALL,))
    annotations = await asyncio.to_thread(_by_holder, kind)
    # Under a key that the code spells, the data is only a part of a value.
    whole = (key for key, path in flow.holders.items() if {*path} <= {ALL, ELEMENT})
    return next((annotations[key] for key in whole if key in annotations), None)


async def spread_into(found: Findings, calls: Sequence[Use]) -> Use | None:
    """Return one of some calls that spreads what a decoder gave over its keywords.

    The decoders are those of the calls' files, and of the files that are tied to them by a module's name.
    """
    spreading = await asyncio.to_thread(lambda: [use for use in calls if _spreads(use)])
    near = await asyncio.to_thread(_files_near, found, {use.document for use in spreading})
    decoding = await asyncio.to_thread(lambda: [use for document in near for use in _decoding(document)])
    flow = await value_flow.follow(found, decoding, path=(ALL,))
    data = [key for key, path in flow.values.items() if path == (ALL,)]
    taking = (use for use in spreading if use in flow.takers and _spreads_one_of(use, data))
    return await asyncio.to_thread(next, taking, None)


def _spreads_one_of(call: Use, values: Sequence[Key]) -> bool:
    """Return whether a call spreads one of some values over its keywords. Blocks."""
    inside = [offset for path, offset in values if path == call.document.path]
    return any(start <= offset < end for start, end in _spreads(call) for offset in inside)


def _spreads(call: Use) -> list[tuple[int, int]]:
    """Return the spans of the arguments of a call that spread a variable's or a result's keys. Blocks."""
    given = Signatures.of(call.document.kind).arguments(*call)
    spreading = (one.value for one in (given.arguments if given else ()) if one.spread == "keywords")
    return [span for span in spreading if call.document.text[span[0]] != "{"]


def _files_near(found: Findings, documents: Collection[Document]) -> list[Document]:
    """Return some files, the files that name their modules, and those whose modules they name. Blocks."""
    call, family = found.call, found.main.document.kind.family
    paths = {one.path for one in documents}
    for document in documents:
        own = Place(document, 0, None)
        paths.update(text_sites.files_outside_tests(call, own, own.module_name))
        imported = {word for one in syntax.imports(document) for word in re.findall(r"\w+", one.module)}
        imported.update(name for one in syntax.imports(document) for name, _ in one.names)
        paths.update(
            path for path in call.snapshot.sources() if own.symbols.stem(path).rpartition("/")[2] in imported
        )
    near = sorted(path for path in paths if call.kind(path).family == family)
    unread = call.snapshot.unsearched(only_sources=True)
    for path in (path for path in near if path in unread):
        call.gap("skipped_file", f"Not searched for outside data: {unread[path]}")
    return [call.document(path) for path in near if path not in unread]


def _decoding(document: Document) -> Iterator[Use]:
    """Yield the callees in a file that parse outside data. Blocks."""
    decoder = Formats.of(document.kind).decoder_call
    spans = [one.span() for one in decoder.finditer(document.text)] if decoder else []
    for call in _PARSING_CALL.finditer(document.text):
        site = places.site_at(document, call.start(1))
        if site and any(start <= site.offset < end for start, end in spans):
            yield Use(document, site)


def _by_holder(kind: Sequence[Use]) -> dict[Key, Use]:
    """Return the sites of a type under the variable or the function that each annotates. Blocks."""
    typed = ((use, Formats.of(use.document.kind).library) for use in kind)
    goals = (
        (use, library and destinations.annotated(use.document, use.site.offset, library))
        for use, library in typed
    )
    return {(use.document.path, goal.name): use for use, goal in goals if goal}
