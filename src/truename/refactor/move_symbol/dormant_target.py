"""A destination that a program imports on demand at most, and whose top level a move would make it run."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable

from truename import syntax
from truename.analysis.diagnostics import collect
from truename.analysis.imports.loading import always_runs
from truename.refactor import load_effects
from truename.refactor.move_symbol.transfer import Transfer


async def check(transfer: Transfer) -> None:
    """Add a blocker if the target gets its first plain importer, and runs a call or may fail as it loads."""
    target = transfer.target
    if transfer.facet.packages:
        return
    if not await asyncio.to_thread(_gets_its_first_importer, transfer):
        transfer.proposal.blockers += await asyncio.to_thread(_in_another_program, transfer)
        return
    on_demand = _in_the_program(transfer, transfer.graph.importers[target.path])
    if call := await asyncio.to_thread(next, load_effects.actions(target), None):
        what, line = "runs code as it loads", target.line_of(call.head)
    elif on_demand:
        what, line = "has an import that the moved code did not need", _further_import(transfer)
    else:
        lines = {target.line_of(one.offset) for one in syntax.imports(target) if not one.deferred}
        problems = (await collect.inspect(transfer.call, [target.path])).found.get(target.path, ())
        broken = [one.line for one in problems if one.severity == "error" and one.line in lines]
        what, line = "has an import that fails", min(broken, default=0)
    if line:
        so_far = f"Nothing imports {target.path} so far"
        so_far = f"{on_demand[0]} imports {target.path} only on demand" if on_demand else so_far
        message = f"{so_far}, and it {what} (line {line})."
        transfer.proposal.blockers.append(f"{message} Its new importers would meet that; give another file.")


def _in_another_program(transfer: Transfer) -> list[str]:
    """Return why a script that has never loaded the target would now run what that does as it loads."""
    graph, changes, target = transfer.graph, transfer.proposal.changes, transfer.target

    def imports_it(path: str) -> bool:
        found = (one for one in syntax.imports(changes.document(path)) if not one.deferred)
        return any(target.path in (transfer.resolver.resolve(path, one) or ()) for one in found)

    changed = (path for path, text in changes.texts().items() if text and path in graph.links)
    users = filter(imports_it, _in_the_program(transfer, changed))
    return load_effects.newly_run(transfer.call, graph, target, users, [target.path])


def _further_import(transfer: Transfer) -> int:
    """Return the line at which the target loads a module that no source does, or 0."""
    links, target = transfer.graph.links, transfer.target
    sources = [source.path for source in transfer.sources]
    loaded = {*sources, *transfer.graph.dependencies(sources)} - {target.path}
    outside = {link.source.module for path in loaded for link in links.get(path, ()) if not link.targets}
    for link in links.get(target.path, ()):
        is_loaded = loaded.issuperset(link.targets) if link.targets else link.source.module in outside
        if always_runs(target, link.source) and not is_loaded:
            return target.line_of(link.source.offset)
    return 0


def _in_the_program(transfer: Transfer, paths: Iterable[str]) -> list[str]:
    """Return those of some files that are neither tests nor the target."""
    return load_effects.in_the_program(transfer.call, {*paths} - {transfer.target.path})


def _gets_its_first_importer(transfer: Transfer) -> bool:
    call, changes, target = transfer.call, transfer.proposal.changes, transfer.target.path
    importers = _in_the_program(transfer, transfer.graph.importers[target])
    links = ((path, link) for path in importers for link in transfer.graph.links.get(path, ()))
    earlier = ((path, link.source) for path, link in links if target in link.targets)
    if not call.snapshot.exists(target) or any(
        always_runs(call.document(path), one) for path, one in earlier
    ):
        return False
    changed = (path for path, text in changes.texts().items() if text is not None)
    loaded = (
        (path, one)
        for path in _in_the_program(transfer, changed)
        for one in syntax.imports(changes.document(path))
        if (always_runs(changes.document(path), one) if importers else not one.deferred)
    )
    # A package is loaded with each of its modules, though no import names it.
    around = {
        one
        for source in transfer.sources
        for one in transfer.facet.loaded_first(transfer.resolver, source.path)
    }
    return target not in around and any(
        target in (transfer.resolver.resolve(path, one) or ()) for path, one in loaded
    )
