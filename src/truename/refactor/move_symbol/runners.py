"""What a test runner ties to a file, with no import: its tests, and the fixtures that they can see."""

from __future__ import annotations

from collections.abc import Iterator

from truename import frameworks, syntax
from truename.analysis.audit.usage import Hit, Usage
from truename.frameworks.base import Declared
from truename.languages.semantics.testing import Testing
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.syntax import CALLABLE_KINDS, Declaration


def blockers(transfer: Transfer, source: Source) -> Iterator[str]:
    """Yield why a moving test would not be run as it is now, or the other tests would not. Blocks."""
    document, target, testing = source.document, transfer.target.path, Testing.of(source.document.kind)
    if transfer.keep_export or not testing.is_test_code(source.path):
        return
    supplies = {one: frameworks.supply(Declared(document, one)) for one in syntax.outline(document)}
    unasked = [one for one, supply in supplies.items() if supply == "unasked"]
    labelled = [one for one, supply in supplies.items() if supply == "labelled"]
    for one in (one for one in (*unasked, *labelled) if source.moves(one.offset)):
        yield f"{one.name} serves the tests that {source.path} reaches, and in {target} would serve others."
    moving = [one for one in syntax.declarations(document) if source.moves(one.offset)]
    if not (transfer.facet.exports_everything and testing.tests(document, moving)):
        return
    if not testing.tests(transfer.call.catalog.document(target, document.text), moving):
        # A class that the file imports back is still found there.
        leaving = [one for one in moving if not source.staying_uses([(*one.scope, one.name)[0]])]
        if testing.tests(document, leaving):
            yield f"A test runner finds the tests in {source.path}, and may not in {target}."
        return
    seen = _loaded_with(transfer, target)
    lost = [*sorted(_loaded_with(transfer, source.path) - seen - {source.path})]
    lost += (one.name for one in unasked if not source.moves(one.offset))
    for fixture in (fixture for one in moving for fixture in _asked_for(transfer, source, one)):
        is_taken_along = fixture.document.path == source.path and source.moves(fixture.declaration.offset)
        lost += [] if is_taken_along or fixture.document.path in seen else [fixture.declaration.name]
    if lost:
        yield f"In {target} the tests would be run without {lost[0]}."


def unserved(transfer: Transfer, source: Source, symbol: Declared, usage: Usage) -> list[Hit]:
    """Return the sites that ask for a moving fixture by its name, and would no longer see it. Blocks."""
    if frameworks.supply(symbol) != "asked":
        return []
    target, every = transfer.target.path, [*usage.hits, *usage.possible]
    importing = (hit.document.path for hit in every if hit.site.role == "import")
    carriers = {target, *importing, *transfer.graph.importers[target]}
    carriers |= {source.path} if source.staying_uses([symbol.declaration.name]) else set()
    asking = [hit for hit in every if hit.site.role == "binding"]
    asking += (hit for hit in usage.hits if hit.site.role == "string" and hit.key not in transfer.judged)
    staying = (hit for hit in asking if not (hit.key[0] == source.path and source.moves(hit.site.offset)))
    return [hit for hit in staying if carriers.isdisjoint(_loaded_with(transfer, hit.document.path))]


def _loaded_with(transfer: Transfer, path: str) -> set[str]:
    """Return a file of tests, and the files whose fixtures it sees once the target exists."""
    paths = {*transfer.call.snapshot.files, transfer.target.path}
    return {path, *Testing.of(transfer.call.kind(path)).loaded_with(path, paths)}


def _asked_for(transfer: Transfer, source: Source, function: Declaration) -> Iterator[Declared]:
    sites = (
        syntax.identifiers(source.document, *function.signature) if function.kind in CALLABLE_KINDS else ()
    )
    for site in (site for site in sites if site.role == "binding"):
        yield from frameworks.providers(transfer.call.snapshot, source.document, site)
