"""Proofs that a variable or a field which is called under the symbol's name cannot hold the symbol."""

from __future__ import annotations

import asyncio

from truename.analysis import imports
from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.audit.verdict import Resolution
from truename.analysis.symbols import module_uses, resolve
from truename.analysis.symbols.places import Place
from truename.languages.semantics.inference import Inference, Member, Name
from truename.languages.semantics.uses import Uses
from truename.syntax import CODE_ROLES, arguments


async def in_fields(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the calls of members that are named like a function which is only ever called, never stored."""
    main = found.main
    calls = [
        hit
        for hit in hits
        if hit.reason == "indirect" and all(place.is_member for place in found.resolutions[hit.key].targets)
    ]
    if not (calls and main.kind == "function") or _is_used_as_a_value(found):
        return []
    return [] if await is_found_by_name(found) else calls


async def of_held_classes(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the calls of fields like `form = LoginForm`, if our method of that name is never stored."""

    async def holds_a_class(field: Place) -> bool:
        document, declared = field.document, field.declaration
        inference = Inference.of(document.kind)
        if not (declared and declared.kind == "field" and inference.reads_values):
            return False
        value = await asyncio.to_thread(inference.initial_value, document, declared)
        if not isinstance(value, Name | Member) or value.offset < 0:
            return False
        held = await resolve.definitions(found.call, document, value.offset)
        return bool(held) and all(one.kind == "class" for one in held)

    calls = [hit for hit in hits if hit.reason == "indirect" and found.main.kind == "method"]
    if not (calls and found.can_ask) or _is_used_as_a_value(found):
        return []
    with found.surviving():
        # For a call, a server also names the constructor that it runs.
        fields = {
            hit.key: {p for p in found.resolutions[hit.key].targets if p.name == hit.site.word}
            for hit in calls
        }
        holding = {place for place in set().union(*fields.values()) if await holds_a_class(place)}
        whole = (hit for hit in calls if not found.resolutions[hit.key].partial)
        return [hit for hit in whole if fields[hit.key] and fields[hit.key] <= holding]
    return []


async def is_found_by_name(found: Findings) -> bool:
    """Return whether a decorator, or code that holds its module, may store a function under its name."""
    main = found.main
    is_followed = Uses.of(main.document.kind).modules_are_values and imports.covers(main.document.kind)
    if not (is_followed and main.declaration) or main.declaration.decorators:
        return True
    reaching = {hit.document.path for hit in found.verdicts.values() if hit.site.role == "import"}
    return any(module.named or module.handed_on for module in await own_modules(found, reaching))


async def in_variables(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the calls of variables named like a function that cannot be looked up, and is never stored."""
    main, uses = found.main, Uses.of(found.main.document.kind)
    calls = [hit for hit in hits if hit.reason == "indirect"]
    if not (calls and main.declaration) or main.symbols.duck_typed or uses.marks(main.declaration):
        return []
    is_reflected = main.is_member and uses.is_reflected(main.document, main.declaration)
    return [] if _is_used_as_a_value(found) or is_reflected or main.symbols.preprocessed else calls


async def of_local_closures(found: Findings, hits: list[Hit]) -> list[Hit]:
    """Return the calls of local variables that are given a function literal, and never anything else."""

    def holds_its_own(variable: Place) -> bool:
        document, end = variable.document, variable.offset + len(variable.name)
        if not variable.is_assigned_locally:
            return False
        is_literal = arguments.starts_a_function(document, document.text.index("= ", end) + 2)
        others = (use.site for use in text_sites.in_function(variable) if use.key != variable.key)
        return is_literal and all(site.role == "call" or site.role not in CODE_ROLES for site in others)

    def is_of_one(hit: Hit) -> bool:
        targets = found.resolutions.get(hit.key, Resolution()).targets
        return bool(targets) and all(map(holds_its_own, targets))

    calls = [hit for hit in hits if hit.reason == "indirect" and not hit.site.receiver]
    return await asyncio.to_thread(lambda: list(filter(is_of_one, calls)))


def _is_used_as_a_value(found: Findings) -> bool:
    """Return whether any site that may be ours does more than call, declare or import the symbol."""
    return any(hit.site.role not in ("call", "declaration", "import") for hit in found.verdicts.values())


async def own_modules(found: Findings, reaching: set[str]) -> list[module_uses.ModuleUses]:
    """Return how the symbol's module is used, and then each file that reaches it only to pass it on."""
    symbols = found.main.symbols
    using = {hit.document.path for hit in found.verdicts.values() if hit.site.role in ("call", "use")}
    packages = (
        path
        for path in sorted(reaching)
        if path not in using or symbols.stem(path).rpartition("/")[2] in symbols.index_names
    )
    return [
        await module_uses.of(found.call, path, quick=found.mode == "quick")
        for path in dict.fromkeys((found.main.path, *packages))
    ]
