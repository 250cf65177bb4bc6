"""Moving all the code of a file into another, which exists or lies in another package."""

from __future__ import annotations

import asyncio

from truename.analysis import imports
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.symbol_moves import SymbolMoves
from truename.refactor.changeset import ChangeSet
from truename.refactor.move_file import finders
from truename.refactor.move_file.rewriting import Rewriting
from truename.refactor.move_symbol import command
from truename.refactor.move_symbol.transfer import Source
from truename.refactor.proposal import Proposal
from truename.text.document import Document
from truename.text.wording import listed
from truename.workspace.call import Call


async def propose(call: Call, source: str, target: str) -> Proposal:
    """Return the move of a file's statements to the target, and the file's deletion."""
    document = call.document(source)
    command.require_same_language(call, document, target)
    title = f"merge {source} into {target}" if call.snapshot.exists(target) else f"move {source} to {target}"
    proposal = Proposal(
        title, ChangeSet(call), audited=True, doubt=("reference", "to the old place would be left")
    )
    graph = await imports.graph(call)
    rewriting = Rewriting(call, graph, PathMap(source, target, {source: target}), proposal, merging=True)

    def merge() -> None:
        by_file = not SymbolMoves.of(document.kind).packages
        if by_file:
            rewriting.follow_paths()
            rewriting.follow_imports()
        transfer = command.new_transfer(call, graph, proposal, document, target, whole=True)
        code = transfer.code(source)
        transfer.sources.append(Source(code, list(transfer.facet.units(code))))
        command.run(transfer)
        _remark_lost_comments(call, code, transfer.code(target))
        if by_file:
            rewriting.list_the_rest()
        else:
            rewriting.follow_paths()

    await asyncio.to_thread(merge)
    proposal.blockers += await finders.lost(call, graph, rewriting.move, named=rewriting.is_named)
    return proposal


def _remark_lost_comments(call: Call, source: Document, merged: Document) -> None:
    """Say which comments of the source belong to no statement, and so go with the file."""
    kept = {merged.line_text(line).strip() for line in range(1, merged.line_count + 1)} | {""}
    lines = (line for line in range(1, source.line_count + 1) if source.line_text(line).strip() not in kept)
    context = Moves.of(source.kind).context
    if lost := [str(line) for line in lines if context(source, source.line_span(line)[1] - 1) == "comment"]:
        call.remark(f"The comments of {source.path} as a whole are not carried over (lines {listed(lost)}).")
