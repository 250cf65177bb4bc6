"""The changed declarations and the moved modules that a framework finds by a name which they have lost."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace

from truename.analysis.audit.outside import module_loaders
from truename.analysis.audit.run import audit
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import overlaid
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.uses.changed_declarations import ChangedDeclaration
from truename.analysis.diagnostics.uses.texts import route_parameters
from truename.analysis.diagnostics.uses.use_sites import reported_among
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.text.paths import folder_of, name_of
from truename.workspace.call import Call

_MOST_MODULES = 100


def at(checked: Checked, place: Place | None, name: str) -> list[Hit]:
    """Return a site that stands for a declaration's unseen callers, unless it has got an error."""
    if place is None or not checked.within(place.path):
        return []
    hit = Hit(place.document, Site(place.name if place.declaration else "", place.offset, "declaration"))
    errors = (problem for problem in checked.added if problem.severity == "error")
    via = "" if place.declaration and place.name == name else name
    return [] if reported_among([hit], errors) else [replace(hit, reason="unseen", via=via)]


async def of_parameters(call: Call, checked: Checked, functions: Sequence[ChangedDeclaration]) -> list[Hit]:
    """Return the functions that have renamed a parameter which a framework may pass by its old name."""

    def alone() -> Iterator[tuple[ChangedDeclaration, Site]]:
        """Yield the renamed parameters, but for those that a route has renamed too."""
        for one in functions:
            names = parameter_names(one.new) if one.new else set()
            sites = (s for s in _renamed(one) if not route_parameters.renames(checked.change, s.word, names))
            yield from ((one, site) for site in sites)

    renamed = await asyncio.to_thread(list, alone())
    if not renamed:
        return []
    hits: list[Hit] = []
    async with overlaid(call, checked.change.before) as earlier:
        for one, site in renamed:
            document = await asyncio.to_thread(earlier.document, one.old.path)
            usage = await audit(earlier, Subject((Place.at(document, site.offset),)), "full")
            hits += at(checked, one.new, site.word) if usage.blockers("rename") else ()
    return hits


def _renamed(function: ChangedDeclaration) -> list[Site]:
    """Return the old parameters in whose places others stand, if the decorators are as they were. Blocks."""
    old, new = function.old, function.new
    if not (new and old.declaration and new.declaration) or _decorators(old) != _decorators(new):
        return []
    kind, signatures = old.document.kind, Signatures.of(old.document.kind)
    before = signatures.parameters(old.document, old.declaration)
    after = signatures.parameters(new.document, new.declaration)
    if not (before and after) or Testing.of(kind).is_test_code(old.path):
        return []
    old_names, new_names = ([one.name for one in listed.parameters] for listed in (before, after))
    pairs = zip(old_names, new_names, strict=False)
    lost = [name for name, other in pairs if name not in new_names and other not in old_names]
    start, end = before.span
    inside = (
        [site for site in places.sites(old.document, name) if start <= site.offset < end] for name in lost
    )
    return [sites[0] for sites in inside if sites]


def parameter_names(function: Place) -> set[str]:
    """Return the names of a function's parameters. Blocks."""
    document, declared = function.document, function.declaration
    listed = declared and Signatures.of(document.kind).parameters(document, declared)
    return {one.name for one in listed.parameters} if listed else set()


def _decorators(function: Place) -> str:
    assert function.declaration
    return function.document.text[function.declaration.start : function.declaration.signature[0]]


async def of_moved_modules(call: Call, checked: Checked) -> list[Hit]:
    """Return the first line of each moved module that a framework found by its old name or place."""
    change = checked.change
    moved = [
        (old, new)
        for old, new in change.moves.items()
        if Uses.of(call.kind(old)).modules_are_values and checked.within(new)
        if not Testing.of(call.kind(old)).is_test_code(old)
        # A folder that moves as a whole is found by its own name, which other checks search for.
        if name_of(old) != name_of(new) or not _moves_with_its_folder(call, old)
    ]
    if not moved:
        return []
    what = "moved modules were checked for frameworks that load them by their place; check a smaller change."
    hits = []
    async with overlaid(call, change.before) as earlier:
        for old, new in call.capped(moved, _MOST_MODULES, what):
            # With no library there is no framework, and a module that nothing imports is merely unused.
            may_load = await asyncio.to_thread(module_loaders.libraries_in_use, earlier, old)
            if may_load and (document := change.new(new)) and await module_loaders.of(earlier, old):
                hits.append(Hit(document, Site("", 0, "declaration"), reason="unseen", via=old))
    return hits


def _moves_with_its_folder(call: Call, path: str) -> bool:
    """Return whether no source file is left in the folder that a file has left."""
    return not any(folder_of(other) == folder_of(path) for other in call.snapshot.sources())
