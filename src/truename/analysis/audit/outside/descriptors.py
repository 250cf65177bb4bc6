"""The fields whose value is told the field's name when their class is made, and makes a key of it."""

from __future__ import annotations

import asyncio

from truename import syntax
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import HiddenCaller
from truename.analysis.symbols import resolve
from truename.languages.semantics.formats import Formats


async def of_field(found: Findings) -> HiddenCaller | None:
    """Return why a field's name may be a key, if its value is such an object of a project's class."""
    call, main, formats = found.call, found.main, Formats.of(found.main.document.kind)
    declared = main.declaration
    assert declared
    if not (formats.naming_hook and main.is_declarative and found.can_ask):
        return None
    if not await asyncio.to_thread(call.snapshot.containing, formats.naming_hook):
        return None
    sites = await asyncio.to_thread(syntax.identifiers, main.document, declared.offset, declared.end)
    with found.surviving():
        for callee in [site for site in sites if site.role == "call"][:1]:
            targets = await resolve.definitions(call, main.document, callee.offset)
            classes = (one for one in targets if one.kind == "class")
            for made in (one for one in classes if call.snapshot.is_project(one.path)):
                line = (made, *await found.lineage.ancestors(made))
                own = (kind for kind in line if call.snapshot.is_project(kind.path))
                if formats.makes_a_key_of_its_name(
                    [(one.document, one.declaration) for one in own if one.declaration]
                ):
                    message = f"{made.name} is told the name {main.name}, and may make a key of it."
                    return HiddenCaller(message, ("rename",))
    return None
