"""The namesakes in the files that a build takes in the place of the symbol's own, as `map.ios.ts` is."""

from __future__ import annotations

import asyncio

from truename.analysis import imports
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import name_lookup
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.text.paths import folder_of, join, name_of


async def find(found: Findings) -> list[Hit]:
    """Return the declarations of our public name in the files of our module's name that nothing imports."""
    call, main, uses = found.call, found.main, Uses.of(found.main.document.kind)
    if not (uses.has_variant_files and main.declaration and uses.is_public(main.document, main.declaration)):
        return []
    start = join(folder_of(main.path), f"{name_of(main.path).partition('.')[0]}.")
    is_test = Testing.of(main.document.kind).is_test_code
    beside = [
        path
        for path in await asyncio.to_thread(call.snapshot.containing, main.name)
        if path.startswith(start) and main.symbols.stem(path) != main.symbols.stem(main.path)
        if call.kind(path).family == main.document.kind.family and not is_test(path)
    ]
    named = await asyncio.to_thread(name_lookup.declared, call, beside, main.name) if beside else []
    return [
        Hit(place.document, Site(place.name, place.offset, "declaration"), reason="protocol")
        for place in named
        if place.qualified == main.qualified and place.declaration
        if uses.is_public(place.document, place.declaration)
        and not await imports.all_importers_of(call, place.path)
    ]
