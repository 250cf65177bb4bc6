"""The keys of a literal that other code reads by name: as options, as data or as attributes of a tag."""

from __future__ import annotations

import asyncio
import re

from truename import syntax
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside.flow import value_flow
from truename.analysis.audit.usage import HiddenCaller, Usage, Use
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import places, resolve
from truename.languages.semantics.editing import Editing
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import arguments, destinations


async def of_key(found: Findings, usage: Usage) -> HiddenCaller | None:
    """Return why code may know a literal's key, as it gets that literal or a variable which holds it."""
    cause = await _cause(found, usage)
    return HiddenCaller(f"Its literal {cause} {found.main.name}.", ("rename", "delete")) if cause else None


def is_idle(usage: Usage) -> bool:
    """Return whether at most tests read a key, as they do a hook that a library calls. Blocks."""
    own = (hit for hit in usage.hits if not Testing.of(hit.document.kind).is_test_code(hit.document.path))
    return not any(
        hit.reads or Editing.of(hit.document.kind).is_shorthand_pattern(hit.document, hit.site.offset)
        for hit in own
    )


async def _cause(found: Findings, usage: Usage) -> str:
    main, formats = found.main, Formats.of(found.main.document.kind)
    # The audit finds the tags that set a component's property.
    if await asyncio.to_thread(main.symbols.is_property, main.document, main.offset):
        return ""
    spread = await asyncio.to_thread(formats.spread_of_literal, main.document, main.offset)
    if spread is not None:
        return f"is spread into a tag at {main.path}:{main.document.line_of(spread)}, which gets"
    held = await asyncio.to_thread(_holding_it, found)
    own = Use(main.document, syntax.Site(main.name, main.offset, "keyword"))
    for use in (own, *held):
        if callee := await _given_to(found, use):
            return f"is handed to {callee} at {use.where}, which may use the key"
    for use in held if usage.unused and formats.key_listing else ():
        pattern = formats.key_listing.replace("OWNER", re.escape(use.site.word))
        if re.search(pattern, places.excerpt(use.document, use.site.offset)):
            return f"is gone through, or searched by a computed key, at {use.where}, which may find"
    return await _further_on(found, usage, own)


async def _further_on(found: Findings, usage: Usage, key: Use) -> str:
    """Return such a cause for a literal that goes through other variables, through calls or as a result."""
    unread, formats = await asyncio.to_thread(is_idle, usage), Formats.of(key.document.kind)
    is_in_a_literal = formats.library is not None and await asyncio.to_thread(
        destinations.is_a_key, key.document, key.site.offset
    )
    if not (is_in_a_literal and (unread or found.mode == "full")):
        return ""
    flow = await value_flow.follow(found, [key])
    for taker in flow.takers:
        callee = await _outside_callee(found, taker)
        # A library that gets a key which the project reads mostly hands it back, as a store does.
        if callee and (unread or _is_an_encoder(formats, callee)):
            return f"is handed to {callee} at {taker.where}, which may use the key"
    lost = flow.lost if unread else None
    return f"goes on at {lost.where} to code that is not known, and may use the key" if lost else ""


def _holding_it(found: Findings) -> list[Use]:
    """Return the uses of the variable and the keys that hold the literal, outside the tests. Blocks."""
    call, main = found.call, found.main
    names = Formats.of(main.document.kind).holders_of_key(main.document, main.offset)
    if not names:
        return []
    function = places.enclosing_callable(
        main.document, main.declaration.start - 1 if main.declaration else main.offset
    )
    naming = () if function else text_sites.files_outside_tests(call, main, names[-1])
    importers = (
        use.key[0] for use in text_sites.code_sites(call, naming, names[-1]) if use.site.role == "import"
    )
    paths = dict.fromkeys((main.path, *importers))
    uses = (use for name in names for use in text_sites.code_sites(call, paths, name))
    return [
        use
        for use in uses
        if use.site.role == "use" and bool(use.site.receiver) == (use.site.word != names[-1])
        if function is None or function.start <= use.site.offset < function.end
    ]


async def _given_to(found: Findings, value: Use) -> str:
    """Return the name of the encoder, or of the function of a library, that gets a value, or ""."""
    document = value.document
    passed = await asyncio.to_thread(arguments.passing, document, value.site.offset)
    site = await asyncio.to_thread(places.site_at, document, passed.callee) if passed else None
    return await _outside_callee(found, Use(document, site)) if site else ""


async def _outside_callee(found: Findings, use: Use) -> str:
    """Return the name of a callee if it is such a function, or else ""."""
    call, (document, site) = found.call, use
    formats, plain = Formats.of(document.kind), Uses.of(document.kind).plain_modules
    callee = ".".join(filter(None, (site.receiver, site.word)))
    if formats.gives_back_its_argument(callee):
        return await _given_to(found, use)
    # A logger's method only shows the value. A function of that name may make the logger from it.
    if site.receiver and formats.stays_inside and formats.stays_inside.match(f"{site.receiver}."):
        return ""
    if _is_an_encoder(formats, callee):
        return callee
    targets = []
    with found.surviving():
        reached = await resolve.definitions(call, document, site.offset) if found.can_ask else []
        targets = [one for one in reached if not resolve.is_dead_end(one)]
    if targets:
        outside = (one for one in targets if not call.snapshot.is_project(one.path))
        return callee if any(not (plain and plain.search(one.path)) for one in outside) else ""
    is_imported = await asyncio.to_thread(Libraries(call, document.path).provides, callee.partition(".")[0])
    return callee if is_imported else ""


def _is_an_encoder(formats: Formats, callee: str) -> bool:
    return bool(formats.encoder_call and formats.encoder_call.search(f"{callee}("))
