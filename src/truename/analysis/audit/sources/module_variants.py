"""The namesakes in the files that a build takes in the place of the symbol's own, as `map.ios.ts` is."""

from __future__ import annotations

import asyncio

from truename.analysis import imports
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit, Use
from truename.analysis.symbols import name_lookup
from truename.analysis.symbols.places import Place
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.text.paths import folder_of, join, name_of


async def find(found: Findings) -> list[Hit]:
    """Return the symbol's namesakes in the modules that other builds take in its place, and their uses."""
    variants = [*await _named_like_ours(found), *await asyncio.to_thread(_chosen_instead, found)]
    sites = [Use(one.document, Site(one.name, one.offset, "declaration")) for one in variants]
    leading = (key for key, one in found.resolutions.items() if any(map(variants.__contains__, one.targets)))
    sites += (found.uses[key] for key in leading if key not in found.verdicts)
    return [Hit(*use, reason="protocol") for use in sites]


def _chosen_instead(found: Findings) -> list[Place]:
    """Return the namesakes in the modules among which one file chooses, as it does ours. Blocks."""
    call, main, uses = found.call, found.main, Uses.of(found.main.document.kind)
    if not uses.resolves_every_name:
        return []
    declared = (Place.at(d, site.offset) for d, site in found.uses.values() if site.role == "declaration")
    rivals = [one for one in declared if one.qualified == main.qualified and one.path != main.path]
    name = main.qualified.partition(".")[0]
    naming = map(call.document, text_sites.files_of_family(call, main, main.module_name) if rivals else ())
    choosing = [one for one in naming if uses.chooses_module(one, main.module_name, name)]
    return [one for one in rivals if any(uses.chooses_module(d, one.module_name, name) for d in choosing)]


async def _named_like_ours(found: Findings) -> list[Place]:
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
        place
        for place in named
        if place.qualified == main.qualified and place.declaration
        if uses.is_public(place.document, place.declaration)
        and not await imports.all_importers_of(call, place.path)
    ]
