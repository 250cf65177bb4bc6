"""Import cycles that a move makes, and whether they would fail when a module is loaded."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from truename.analysis.imports.loading import Loader
from truename.analysis.imports.project_view import SnapshotView
from truename.refactor import new_cycles
from truename.refactor.changeset import ChangeSet
from truename.refactor.move_symbol import deferral
from truename.refactor.move_symbol.transfer import Transfer
from truename.refactor.pending_project import site_at, write_code
from truename.text.document import Document
from truename.text.wording import listed

# More imports than this, made within functions, are a worse result than another destination.
_MOST_DEFERRALS = 8


def check(transfer: Transfer) -> None:
    """Add a blocker if some module could be imported before the move, and cannot be afterwards.

    Where imports in functions would avoid that, they are offered as a site to accept.
    """
    call, proposal = transfer.call, transfer.proposal
    before = Loader(transfer.target.kind, SnapshotView(call.snapshot), call.document)
    cycle, _ = _new_failure(transfer, before, proposal.changes)
    if not cycle:
        return
    deferred = _without_cycles(transfer, before)
    blocker = new_cycles.described(cycle)
    blocker += f" Move {listed(transfer.left_behind, 5)} too." if transfer.left_behind else ""
    blocker += " To import within functions instead, accept reason:cycle." if deferred else ""
    proposal.blockers.append(blocker)
    if deferred:

        def defer() -> None:
            for document, text in deferred:
                write_code(proposal.changes, document, text)
            proposal.blockers.remove(blocker)

        source = transfer.sources[0]
        site = site_at(source.document, source.units[0].head if source.units else 0, "", "cycle")
        proposal.undecided.append(replace(site, blocks=False, remedy=defer))


def _new_failure(transfer: Transfer, before: Loader, changes: ChangeSet) -> tuple[list[str], set[str]]:
    """Return a cycle that fails only after some changes, and the files that can take part in one."""
    sources = [source.path for source in transfer.sources]
    ends = {transfer.target.path, *(() if transfer.whole else sources)}
    return new_cycles.failure(transfer.call, changes, before, ends, sources)


def _without_cycles(transfer: Transfer, before: Loader) -> list[tuple[Document, str]]:
    """Return the new texts by which no cycle fails, with new imports deferred. Empty if there are none."""
    changes = transfer.proposal.changes
    trial, deferred = changes.copy(), set[str]()
    for _ in range(_MOST_DEFERRALS):
        cycle, within = _new_failure(transfer, before, trial)
        if not cycle:
            return [(changes.document(path), trial.document(path).text) for path in sorted(deferred)]
        # The moved code is asked first, so that the code that stays is changed least.
        edges = sorted(pairwise(cycle), key=lambda edge: edge[0] != transfer.target.path)
        path = next((edge[0] for edge in edges if deferral.defer(transfer, trial, *edge, within)), None)
        if path is None:
            break
        deferred.add(path)
    return []
