"""The libraries that are handed a type, a new object or a literal, and can then list its members' names."""

from __future__ import annotations

import asyncio

from truename.analysis.audit import text_sites
from truename.analysis.audit.exposure import Exposure
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import HiddenCaller, Usage, Use
from truename.analysis.symbols import places, resolve
from truename.languages.semantics.uses import Uses
from truename.syntax import arguments
from truename.text.document import Document


async def taker_of(found: Findings, exposed: Exposure, usage: Usage) -> HiddenCaller | None:
    """Return why a library may know an enum's member, or a method that nothing calls, by its name.

    `serve(Commands())` offers each method under its name, and `Column(Enum(State))` stores a member's name.
    """
    call, main, uses = found.call, found.main, exposed.uses
    assert main.declaration
    is_uncalled = main.kind == "method" and usage.unused and not usage.possible
    is_public = exposed.is_reflected and uses.is_public(main.document, main.declaration)
    if not (exposed.owners and is_public and found.can_ask and (is_uncalled or main.kind == "enum_member")):
        return None
    owner = exposed.owners[0]

    def naming() -> list[Use]:
        own = text_sites.files_outside_tests(call, main, owner.name)
        # A call of an enum gives one of its members.
        roles = ("use", "call") if is_uncalled else ("use",)
        return [use for use in text_sites.code_sites(call, own, owner.name) if use.site.role in roles]

    for document, site in await asyncio.to_thread(naming):
        if taker := await _taker(found, document, site.offset):
            message = f"{owner.name} is handed to {taker}, which may use its members by name."
            return HiddenCaller(message, ("rename", "delete"))
    return None


async def takers_of_key(found: Findings) -> list[HiddenCaller]:
    """Return why a library may read the key of a literal, as an option or as the name of a schema's field."""
    main = found.main
    taker = await _taker(found, main.document, main.offset) if found.can_ask else ""
    message = f"Its literal is handed to {taker}, which may use the key {main.name}."
    return [HiddenCaller(message, ("rename", "delete"))] if taker else []


async def _taker(found: Findings, document: Document, offset: int) -> str:
    """Return the name and the place of a library's function that is given the value at an offset, or ""."""
    uses, passed = Uses.of(document.kind), await asyncio.to_thread(arguments.passing, document, offset)
    if passed is None:
        return ""
    name = places.word_at(document, passed.callee)
    with found.surviving():
        for target in await resolve.definitions(found.call, document, passed.callee):
            is_plain = uses.plain_modules and uses.plain_modules.search(target.path)
            if not (
                found.call.snapshot.is_project(target.path) or is_plain or uses.is_inert(target.path, name)
            ):
                return f"{name} of a dependency at {document.path}:{document.line_of(offset)}"
    return ""
