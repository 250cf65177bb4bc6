"""A destination that the program has never imported, and whose top level a move would make it run."""

from __future__ import annotations

import asyncio
import re

from truename import syntax
from truename.analysis.diagnostics import collect
from truename.languages.semantics.testing import Testing
from truename.refactor.move_symbol.transfer import Transfer

# The start of a statement that is there for its effect: a call, a loop, or an exception.
_ACTION = re.compile(r"(?:await |void )?[\w$.]+\(|(?:raise|throw|for|while|with)\b")


async def check(transfer: Transfer) -> None:
    """Add a blocker if the target gets its first importer, and runs a call or fails as it loads."""
    target = transfer.target
    if transfer.facet.packages or not await asyncio.to_thread(_gets_its_first_importer, transfer):
        return
    effects = (
        unit for unit in transfer.facet.units(target) if not (unit.names or unit.owner or unit.closes_file)
    )
    if call := next((unit for unit in effects if _ACTION.match(target.text, unit.head)), None):
        what, line = "runs code as it loads", target.line_of(call.head)
    else:
        lines = {target.line_of(one.offset) for one in syntax.imports(target) if not one.deferred}
        problems = (await collect.inspect(transfer.call, [target.path])).found.get(target.path, ())
        broken = [one.line for one in problems if one.severity == "error" and one.line in lines]
        what, line = "has an import that fails", min(broken, default=0)
    if line:
        message = f"Nothing imports {target.path} so far, and it {what} (line {line})."
        transfer.proposal.blockers.append(f"{message} Its new importers would meet that; give another file.")


def _gets_its_first_importer(transfer: Transfer) -> bool:
    call, changes, target = transfer.call, transfer.proposal.changes, transfer.target.path

    def is_program(path: str) -> bool:
        return path != target and not Testing.of(call.kind(path)).is_test_code(path)

    if not call.snapshot.exists(target) or any(map(is_program, transfer.graph.importers[target])):
        return False
    loaded = (
        (path, one)
        for path, text in changes.texts().items()
        if text is not None and is_program(path)
        for one in syntax.imports(changes.document(path))
        if not one.deferred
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
