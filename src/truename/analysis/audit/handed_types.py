"""The libraries that are handed a type, a new object or a literal, and can then list its members' names."""

from __future__ import annotations

import asyncio
from typing import NamedTuple

from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import HiddenCaller, Hit, Usage, Use
from truename.analysis.libraries import LOOKED_UP, ON_ANOTHER, Libraries, pattern_for
from truename.analysis.symbols import places, resolve
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import arguments, spelling
from truename.text.document import Document


class _Taker(NamedTuple):
    # Its name, and where it is called.
    described: str
    # The file that declares it.
    path: str


async def taker_of(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return why a library that is handed a type, or a new object of it, may know a member by its name.

    `serve(Commands())` offers each method under its name, and `Column(Enum(State))` stores a member's name.
    Where the program itself uses the member, or it holds a value, the library must also spell the name.
    """
    call, main, uses = found.call, found.main, exposed.uses
    assert main.declaration
    is_public = exposed.is_reflected and uses.is_public(main.document, main.declaration)
    if not (exposed.owners and is_public and found.can_ask):
        return None
    owner, is_enum = exposed.owners[0], main.kind == "enum_member"
    is_idle = not any(map(_is_in_the_program, (*usage.hits, *usage.possible)))
    is_listed = is_enum or (main.kind == "method" and is_idle)
    # A library that spells one common word seldom means a member which the program uses too.
    may_be_spelled = is_idle or (found.mode == "full" and len(spelling.parts(main.name)) > 1)
    if not (is_listed or (may_be_spelled and main.symbols.duck_typed)):
        return None

    def naming() -> list[Use]:
        own = text_sites.files_outside_tests(call, main, owner.name)
        # A call of an enum gives one of its members.
        roles = ("use",) if is_enum else ("use", "call")
        return [use for use in text_sites.code_sites(call, own, owner.name) if use.site.role in roles]

    for document, site in await asyncio.to_thread(naming):
        if taker := await _taker(found, document, site.offset):
            handed = f"{owner.name} is handed to {taker.described}"
            if is_listed:
                return HiddenCaller(f"{handed}, which may use its members by name.", ("rename", "delete"))
            if library := await asyncio.to_thread(_library_that_reads, found, taker.path):
                return HiddenCaller(f"{handed}, and {library} looks up {main.name}.", ("rename", "delete"))
    return None


def _is_in_the_program(hit: Hit) -> bool:
    """Return whether a site is code outside the tests that uses the member, and not only sets it."""
    is_use = hit.site.role in ("use", "call") and not (hit.declaration or hit.site.write)
    return is_use and not Testing.of(hit.document.kind).is_test_code(hit.document.path)


def _library_that_reads(found: Findings, taker: str) -> str:
    """Return the name of a taker's library if it takes the member's name from some object, or "". Blocks."""
    name, libraries = found.main.name, Libraries(found.call, found.main.path)
    packages = libraries.around(libraries.implementing([taker]))
    return libraries.spelling(name, pattern_for(name, LOOKED_UP, ON_ANOTHER), packages)


async def takers_of_key(found: Findings) -> list[HiddenCaller]:
    """Return why a library may read the key of a literal, as an option or as the name of a schema's field."""
    main = found.main
    taker = await _taker(found, main.document, main.offset) if found.can_ask else None
    if taker is None:
        return []
    message = f"Its literal is handed to {taker.described}, which may use the key {main.name}."
    return [HiddenCaller(message, ("rename", "delete"))]


async def _taker(found: Findings, document: Document, offset: int) -> _Taker | None:
    """Return the library's function that is given the value at an offset, if there is one."""
    uses, passed = Uses.of(document.kind), await asyncio.to_thread(arguments.passing, document, offset)
    if passed is None:
        return None
    name = places.word_at(document, passed.callee)
    with found.surviving():
        for target in await resolve.definitions(found.call, document, passed.callee):
            is_plain = uses.plain_modules and uses.plain_modules.search(target.path)
            if not (
                found.call.snapshot.is_project(target.path) or is_plain or uses.is_inert(target.path, name)
            ):
                where = f"{document.path}:{document.line_of(offset)}"
                return _Taker(f"{name} of a dependency at {where}", target.path)
    return None
