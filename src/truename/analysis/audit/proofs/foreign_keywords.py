"""The keyword arguments that are named like a field or a variable, and cannot set it."""

from __future__ import annotations

import asyncio
import re
from functools import cache
from pathlib import Path

from truename.analysis.audit import exposure
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import module_uses, name_lookup, places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import Uses
from truename.text.document import Document

# The functions of libraries that pass their keywords on to an object, or keep them for one.
_FORWARDING = re.compile(
    r"(?i)replace|evolve|partial|dict|update|copy|assoc|set|config|make|create|build|mock|patch"
)


# Code that makes an object's members of the keywords that it is given, or compares the two.
_FAKING = re.compile(r"(?:Mock|Namespace|multiple)\([^()]*\*\*|\bvars\(|\.__dict__\b")


async def among(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return such keywords among some sites that the server has not resolved."""
    call, main = found.call, found.main
    keywords = [hit for hit in hits if hit.site.role == "keyword" and hit.reason == "untyped"]
    if not (keywords and main.declaration and Uses.of(main.document.kind).names_arguments):
        return []
    if not main.is_member:
        module = await module_uses.of(call, main.path, quick=found.mode == "quick")
        return [] if module.named or module.handed_on else keywords
    exposed = await exposure.of(found)
    keywords = await asyncio.to_thread(_without_those_taken_for_members, found, keywords)
    if not await asyncio.to_thread(lambda: exposed.is_key or exposed.is_set_by_name):
        return keywords
    consumed: list[bool] = [False] * len(keywords)
    with found.surviving():
        is_only_assigned = await _is_only_assigned(exposed)
        consumed = await resolve.each(keywords, lambda hit: _is_consumed(exposed, hit, is_only_assigned))
    return [hit for hit, is_consumed in zip(keywords, consumed, strict=True) if is_consumed]


def _without_those_taken_for_members(found: Findings, keywords: list[Hit]) -> list[Hit]:
    """Return the keywords but for those by which a function looks up members, or fakes them. Blocks."""
    call, uses = found.call, Uses.of(found.main.document.kind)

    @cache
    def takes_members(word: str) -> bool:
        functions = name_lookup.declared_for(call, found.main.document, word)
        spans = ((one.document, one.declaration) for one in functions if one.declaration)
        return any(
            "**" in document.text[slice(*declared.signature)]
            and (
                _FAKING.search(document.text, declared.start, declared.end)
                or any(
                    declared.start <= one.start() < declared.end for one in uses.computed_lookups(document)
                )
            )
            for document, declared in spans
        )

    callees = (Uses.of(hit.document.kind).call_around(hit.document, hit.site)[0] for hit in keywords)
    return [
        hit
        for hit, callee in zip(keywords, callees, strict=True)
        if callee is None or not takes_members(places.word_at(hit.document, callee))
    ]


async def _is_only_assigned(exposed: Exposure) -> bool:
    """Return whether a method declares a field, and the project cannot set it under a computed name."""
    found, main, lineage = exposed.found, exposed.found.main, exposed.found.lineage
    pattern = Inference.of(main.document.kind).sets_any_member
    if main.is_declarative or exposed.is_managed or not (pattern and exposed.owners):
        return False
    if await lineage.is_widely_extended(exposed.owners[0]):
        return False
    below = (exposed.owners[0], *await lineage.descendants(exposed.owners[0]))
    related = [*below, *[base for kind in below for base in await lineage.ancestors(kind)]]

    def is_set() -> bool:
        words = (*exposed.uses.lookup_words, *exposed.uses.spreading_words)
        paths = {path for word in words for path in found.call.snapshot.containing(word)}
        setters = ((path, one) for path in paths for one in pattern.findall(found.call.document(path).text))
        own = {kind.path for kind in related}
        return any(path in own or "".join(holder) not in main.symbols.self_names for path, holder in setters)

    is_closed = not any([(await lineage.bases(kind)).unknown for kind in below])
    is_plain = all(found.call.snapshot.is_project(kind.path) or kind in found.ancestors for kind in related)
    return is_closed and is_plain and not await asyncio.to_thread(is_set)


async def _is_consumed(exposed: Exposure, keyword: Hit, is_only_assigned: bool) -> bool:
    """Return whether a keyword goes to a string's method, or to code that cannot put it on our objects."""
    call, document = exposed.found.call, keyword.document
    callee, span = await asyncio.to_thread(Uses.of(document.kind).call_around, document, keyword.site)
    if callee is None:
        return False
    if document.text.endswith(('".', "'."), 0, callee):
        return True
    if any(owner.name in document.text[slice(*span)] for owner in exposed.owners):
        return False
    if exposed.is_managed and (exposed.bases.unknown or not exposed.bases.foreign):
        return False
    targets = await resolve.definitions(call, document, callee)
    foreign = [one for one in targets if not call.snapshot.is_project(one.path)]
    if not targets:
        return is_only_assigned and not _FORWARDING.search(places.word_at(document, callee))
    if any(_FORWARDING.search(one.qualified) for one in foreign):
        return False
    if exposed.is_managed:
        return foreign == targets and await asyncio.to_thread(_is_apart, exposed, document, callee, targets)
    return foreign == targets or is_only_assigned


def _is_apart(exposed: Exposure, document: Document, callee: int, functions: list[Place]) -> bool:
    """Return whether a call gives only literals to functions of other libraries than our bases'. Blocks."""
    site = places.site_at(document, callee)
    given = Signatures.of(document.kind).arguments(document, site) if site else None
    if given is None or any(one.kind != "function" for one in functions):
        return False
    values = (
        Inference.of(document.kind).value_of(document, one.value)
        for one in given.arguments
        if not one.keyword
    )
    libraries = Libraries(exposed.found.call, exposed.found.main.path)
    theirs, ours = (
        libraries.around(Path(one.path) for one in some) for some in (functions, exposed.bases.foreign)
    )
    return all(value == "builtin" for value in values) and {*theirs}.isdisjoint(ours)
