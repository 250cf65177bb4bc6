"""The libraries that are handed a function, and read its name or those of its parameters."""

from __future__ import annotations

import asyncio
import re

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.outside import takers
from truename.analysis.audit.outside.takers import Taker
from truename.analysis.audit.usage import HiddenCaller, Usage
from truename.analysis.libraries import Libraries
from truename.analysis.symbols import places, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses

_OWN_LABEL = re.compile(r"""\(\s*["'][\w.-]+["']|\bname\s*=""")


async def of_name(found: Findings, usage: Usage) -> HiddenCaller | None:
    """Return why a library may have recorded a function, which nothing calls, under its name."""
    main, uses = found.main, Uses.of(found.main.document.kind)
    assert main.declaration
    if not (uses.reads_name and found.can_ask) or any(hit.site.role == "call" for hit in usage.hits):
        return None
    decorators = main.document.text[main.declaration.start : main.declaration.signature[0]]
    marks = uses.marks(main.declaration) if usage.unused and not _OWN_LABEL.search(decorators) else ()
    for mark in marks:
        word, targets = mark.rpartition(".")[2], []
        offset = main.declaration.start + decorators.find(mark) + len(mark) - len(word)
        with found.surviving():
            targets = await resolve.definitions(found.call, main.document, offset)
        # A property is good for nothing but to be read by its name.
        if main.kind == "property" or await asyncio.to_thread(_records_name, found, word, targets):
            return HiddenCaller(
                f"It is marked @{mark}, which records it under its name.", ("rename", "delete")
            )
    for taker, line in await _takers(found, usage) if main.kind == "function" else ():
        if not _OWN_LABEL.search(line) and await asyncio.to_thread(
            _records_name, found, taker.place.name, [taker.place]
        ):
            return HiddenCaller(
                f"It is handed to {taker.described}, which records it under its name.", ("rename",)
            )
    return None


async def of_parameter(found: Findings, function: Place, usage: Usage) -> HiddenCaller | None:
    """Return why a library that is handed a function, or its class, may fill a parameter by its name."""
    name, reading = found.main.name, Uses.of(function.document.kind).signature_readers
    if not (reading and found.can_ask):
        return None
    given = [taker for taker, _ in await _takers(found, usage)]
    is_uncalled = function.kind == "constructor" or (function.is_member and usage.unused)
    with found.surviving():
        if is_uncalled and (owner := await found.lineage.owner(function)):
            given += [taker async for taker in takers.of_type(found, owner, ("use",))]
            named = (
                await asyncio.to_thread(takers.naming, found, owner) if function.kind == "constructor" else ()
            )
            formats = Formats.of(function.document.kind)
            if use := next(
                (one for one in named if one.site.role == "use" and formats.takes_data(*one)), None
            ):
                message = (
                    f"Outside data is taken for {owner.name} at {use.where}, and would keep the key {name}."
                )
                return HiddenCaller(message, ("rename",))
    for taker in given:
        for word in reading:
            if library := await asyncio.to_thread(taker.library_spelling, found, word, rf"\b{word}\("):
                message = (
                    f"{function.name} reaches {taker.described}, and {library} reads the names of parameters."
                )
                return HiddenCaller(message, ("rename", "delete"))
    return None


async def _takers(found: Findings, usage: Usage) -> list[tuple[Taker, str]]:
    """Return the takers of a function outside the tests, each with the line on which it is handed over."""
    given = []
    for hit in usage.hits:
        document, offset = hit.document, hit.site.offset
        is_value = hit.site.role == "use" and not Testing.of(document.kind).is_test_code(document.path)
        if is_value and (taker := await takers.of_value(found, document, offset)):
            given.append((taker, places.excerpt(document, offset)))
    return given


def _records_name(found: Findings, word: str, targets: list[Place]) -> bool:
    """Return whether a library's function takes the name of what it is given, by custom or by its code."""
    call, uses = found.call, Uses.of(found.main.document.kind)
    assert uses.reads_name
    outside = [one for one in targets if one.declaration and not call.snapshot.is_project(one.path)]
    modules = Libraries(call, found.main.path).implementing(one.path for one in outside) if outside else ()
    documents = (call.document(module.as_posix()) for module in modules if module.is_file())
    names = {one.name for one in outside}
    named = ((d, one) for d in documents for one in places.declarations(d) if one.name in names)
    return word in uses.naming_decorators or any(
        uses.reads_name.search(document.text, one.start, one.end) for document, one in named
    )
