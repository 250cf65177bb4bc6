"""The occurrences of a name that are no identifiers: in strings, comments, templates, configs and documents.

Each is possible if a program could get from it to the symbol, and a mention otherwise.
"""

from __future__ import annotations

import asyncio
from dataclasses import replace

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.texts import chance_words, labels, mapped_keys, typed_strings
from truename.analysis.audit.texts.related_files import may_be_related
from truename.analysis.audit.texts.text_reader import TextReader, as_possible
from truename.analysis.audit.usage import Hit, Use, mention
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.uses import Uses
from truename.syntax import CODE_ROLES, Site, prose, readings
from truename.text.cache import CacheKey
from truename.text.paths import name_of
from truename.workspace.call import Call

_OCCURRENCES = CacheKey[list[Use]]()


async def read_ahead(found: Findings) -> list[Hit]:
    """Give no site, but parse the files that `find` will need, while the server is at work."""
    if not text_sites.is_local(found.main):
        await asyncio.to_thread(_occurrences, found)
    return []


def _occurrences(found: Findings) -> list[Use]:
    def search() -> list[Use]:
        documents = text_sites.mentioning(found.call, found.main, found.main.name)
        sites = (Use(d, site) for d in documents for site in readings.text_sites(d, found.main.name))
        uses = (text_sites.as_seen_from(found.main, use) for use in sites)
        return [_in_run_example(found, use) or use for use in uses if use.site.role not in CODE_ROLES]

    return found.cache.compute(_OCCURRENCES, search)


def _in_run_example(found: Findings, use: Use) -> Use | None:
    """Return an occurrence as code, if it is in a fenced example of a document that the tests run."""
    (document, site), main = use, found.main
    pattern = Uses.of(main.document.kind).included_document
    if (
        pattern is None
        or document.kind.role != "prose"
        or not prose.is_in_example(document.text, site.offset)
    ):
        return None
    name = name_of(document.path)
    sources = map(found.call.document, text_sites.files_of_family(found.call, main, name.partition(".")[0]))
    is_run = any(name_of(path) == name for source in sources for path in pattern.findall(source.text))
    return Use(document, replace(site, form="code")) if is_run else None


async def find(found: Findings) -> list[Hit]:
    main = found.main
    if text_sites.is_local(main):
        uses = await asyncio.to_thread(text_sites.in_function, main)
        texts = [_of_local(main, use) for use in uses if use.site.role in ("prose", "string")]
        # A string that is the whole word is some key or value, and does not mention the variable.
        texts = [hit for hit in texts if hit.reason or hit.site.role == "prose"]
        texts += await asyncio.to_thread(_in_included_files, found.call, main)
        return [*texts, *await asyncio.to_thread(_handing_on_its_scope, main)]
    uses = _occurrences(found)
    unread = ("prose",) if Uses.of(main.document.kind).keys_are_members else ("prose", "path")
    if all(site.role == "prose" and site.form in unread and not may_be_related(d) for d, site in uses):
        return [mention(*use) for use in uses]
    reader = await TextReader.of(found)
    hits = await asyncio.to_thread(lambda: [hit for use in uses if (hit := reader.verdict(use))])
    for settle in (typed_strings.settle, chance_words.settle, labels.settle, mapped_keys.settle):
        hits = await settle(found, hits)
    return hits


def _of_local(main: Place, use: Use) -> Hit:
    """Only text that is filled or evaluated with all the local names can reach a local one."""
    (document, site), uses = use, Uses.of(main.document.kind)
    function = places.enclosing_callable(document, site.offset)
    lookup = uses.computed_lookup if site.form in ("field", "template") else uses.local_lookup
    lookups = lookup.finditer(document.text, function.start, function.end) if function and lookup else ()
    spread = any(syntax.identifiers(document, *one.span()) for one in lookups)
    is_read = spread and site.form in ("field", "template", "expression", "key")
    return as_possible(use) if is_read or uses.names_a_local(document, site.offset) else mention(*use)


def _in_included_files(call: Call, main: Place) -> list[Hit]:
    """Return the variables outside functions in other files, if our function includes some file. Blocks."""
    document, pattern = main.document, Uses.of(main.document.kind).inclusion
    function = places.enclosing_callable(document, max(main.offset - 1, 0))
    if not (function and pattern and pattern.search(document.text, function.start, function.end)):
        return []
    uses = text_sites.code_sites(call, text_sites.files_of_family(call, main, main.name), main.name)
    return [
        Hit(other, site, reason="untyped")
        for other, site in uses
        if other != document
        and site.role == "use"
        and not (site.receiver or places.enclosing(other, site.offset))
    ]


def _handing_on_its_scope(main: Place) -> list[Hit]:
    """Return the code that gives all the local names of our function to other code, as a mapping. Blocks."""
    document, pattern = main.document, Uses.of(main.document.kind).handed_scope
    function = places.enclosing_callable(document, max(main.offset - 1, 0))
    handing = pattern.finditer(document.text, function.start, function.end) if function and pattern else ()
    return [
        Hit(document, Site("", one.start(), "string"), reason="computed")
        for one in handing
        if places.enclosing_callable(document, one.start()) is function
        and syntax.identifiers(document, *one.span())
    ]
