"""`move_symbol`: move top-level declarations to another file, and make their users follow."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from truename.analysis import imports
from truename.analysis.audit.run import audit
from truename.analysis.imports.project_view import SnapshotView
from truename.analysis.symbols.locate import Target, locate
from truename.analysis.symbols.subject import Subject
from truename.errors import InputError, Unavailable
from truename.frameworks.base import Declared
from truename.languages.semantics.symbol_moves import SymbolMoves
from truename.model import Answer
from truename.refactor import landing, load_effects, selection
from truename.refactor.changeset import ChangeSet
from truename.refactor.move_file import new_place
from truename.refactor.move_symbol import between_files, cycles, dormant_target, runners, stages, unsure_users
from truename.refactor.move_symbol.between_packages import PackageMove
from truename.refactor.move_symbol.transfer import Source, Transfer
from truename.refactor.pending_project import PendingView, resolver_for
from truename.refactor.proposal import Proposal, Undecided, finish
from truename.text.document import Document
from truename.text.paths import name_of
from truename.text.wording import listed
from truename.workspace.call import Call
from truename.workspace.edits.preview import writable


async def preview(
    call: Call,
    targets: Sequence[Target],
    to: str,
    *,
    keep_export: bool,
    accept: Sequence[str] | None,
    reject: Sequence[str] | None,
) -> Answer[Any]:
    subjects = list(
        {
            each.place.key: each for each in [await locate(call, target, write=True) for target in targets]
        }.values()
    )
    path = writable(call, call.resolve(to, must_exist=False))
    if (call.root / path).is_dir() or to.endswith("/"):
        raise InputError("bad_argument", f"{to} is a folder; give the file that the code goes to.")
    for subject in subjects:
        _require_movable(call, subject, path)
    title = f"move {listed(subject.place.qualified for subject in subjects)} to {path}"
    graph = await imports.graph(call)

    def move(*, keeping: bool) -> Transfer:
        doubt = ("reference", "to the old module may be left")
        proposal = Proposal(title, ChangeSet(call), word=subjects[0].name, audited=True, doubt=doubt)
        transfer = new_transfer(call, graph, proposal, subjects[0].document, path, keep_export=keeping)
        for subject in subjects:
            _add(transfer, subject)
        run(transfer)
        return transfer

    transfer = await asyncio.to_thread(move, keeping=keep_export)
    if selection.takes_any(call, accept or (), reject or (), handed_on := transfer.handed_on):
        transfer = await asyncio.to_thread(move, keeping=True)
        transfer.proposal.undecided += (Undecided(hit, [], presumed=True) for hit in handed_on)
        call.remark(
            f"{transfer.sources[0].path} passes the names on, for the code that is given that module."
        )
    await dormant_target.check(transfer)
    if not call.snapshot.exists(path):
        transfer.proposal.blockers += await asyncio.to_thread(
            new_place.of_new_file, call, subjects[0].document.path, path
        )
        transfer.proposal.blockers += await new_place.among_plug_ins(call, graph, path)
    for subject in subjects:
        await _add_audit(call, transfer, subject)
    answer = await finish(call, transfer.proposal, accept=accept, reject=reject)
    answer.symbol = subjects[0].symbol if len(subjects) == 1 else None
    return answer


def require_same_language(call: Call, source: Document, path: str) -> None:
    """Raise unless code can be moved out of a file, and the file at a path can take it."""
    kind = call.kind(path)
    if not SymbolMoves.of(source.kind).supported or source.kind.host:
        raise Unavailable(
            "unsupported",
            f"Code cannot be moved out of a file such as {name_of(source.path)}; move it by hand.",
        )
    if (
        kind.family != source.kind.family
        or kind.host
        or not kind.dialect
        or call.catalog.may_be_a_script(path)
    ):
        raise InputError(
            "bad_argument", f"{path} is not a module in the language of {source.path}; give one that is."
        )
    if blocking := next((above for above in (call.root / path).parents if above.is_file()), None):
        raise InputError("bad_argument", f"{path} cannot be made, as {blocking.name} is a file.")
    for document in (source, *([call.document(path)] if call.snapshot.exists(path) else [])):
        if SymbolMoves.of(kind).is_garbled(document):
            raise InputError(
                "refused", f"{document.path} has a syntax error at its top level; mend that first."
            )


def new_transfer(
    call: Call,
    graph: imports.Graph,
    proposal: Proposal,
    like: Document,
    path: str,
    *,
    keep_export: bool = False,
    whole: bool = False,
) -> Transfer:
    """Return a transfer without sources. A new target is created, in the manner of the file `like`.
    Blocks.
    """
    changes, facet = proposal.changes, SymbolMoves.of(like.kind)
    before = resolver_for(like.kind.family, SnapshotView(call.snapshot))
    assert before
    created = [] if changes.exists(path) else list(facet.created_with(before, path))
    for each in created:
        changes.create(each, "")
    resolver = resolver_for(like.kind.family, PendingView(call, ChangeSet(call), [path, *created]))
    assert resolver
    if not changes.exists(path) or not changes.document(path).text.strip():
        changes.write(path, facet.header(resolver, path, like))
    return Transfer(call, graph, resolver, proposal, [], changes.document(path), keep_export, whole)


def run(transfer: Transfer) -> None:
    """Make the edits of a transfer, and record what speaks against it. Blocks."""
    if transfer.facet.packages:
        PackageMove(transfer).run()
    else:
        between_files.move(transfer)
    transfer.finish()
    transfer.proposal.origins = [transfer.target.path, *(source.path for source in transfer.sources)]
    cycles.check(transfer)
    transfer.proposal.blockers += stages.blockers(transfer)
    transfer.proposal.blockers += load_effects.lost(transfer.call, transfer.graph, transfer.proposal.changes)
    proposal, homes = transfer.proposal, {source.path: transfer.target.path for source in transfer.sources}
    proposal.objected_by = partial(landing.objections, transfer.call, transfer.graph, proposal.changes, homes)


def _require_movable(call: Call, subject: Subject, path: str) -> None:
    place, declaration = subject.place, subject.declaration
    writable(call, place.path)
    require_same_language(call, subject.document, path)
    if declaration is None or declaration.local or (declaration.parent and declaration.owner_offset is None):
        raise InputError(
            "refused", f"{place.qualified} is not declared at the top level; give what holds it."
        )
    if place.path == path:
        raise InputError("bad_argument", f"{subject.name} is in {path} already; give another file.")


def _add(transfer: Transfer, subject: Subject) -> None:
    """Add the statements that declare a symbol to those that move."""
    document, place = subject.document, subject.place
    unit = next((unit for unit in transfer.facet.units(document) if unit.holds(place.offset)), None)
    if unit is None or not (subject.name in unit.names or unit.owner):
        raise InputError(
            "refused", f"{subject.name} is declared under a condition or in a block, which cannot be parted."
        )
    units = transfer.with_attached(document, unit.names) or [unit]
    source = next((each for each in transfer.sources if each.path == document.path), None)
    if source is None:
        transfer.sources.append(source := Source(document, []))
    source.units = sorted({*source.units, *units}, key=lambda each: each.start)
    transfer.remark_along(
        [name for name in unit.names if name != subject.name], "as one statement declares them"
    )
    # The types of a whole package stay true, as it offers the same names.
    symbols, stem = place.symbols, place.symbols.stem(place.path)
    twins = (
        one.path for one in subject.places if not symbols.is_stub(one.path) or symbols.stem(one.path) == stem
    )
    if others := {*twins} - {document.path}:
        transfer.proposal.blockers.append(
            f"{subject.name} is also declared in {listed(sorted(others))}, which is not changed."
        )


async def _add_audit(call: Call, transfer: Transfer, subject: Subject) -> None:
    """Add a symbol's mentions, its unseen users, and text that may name it with its old module."""
    usage, proposal, facet = await audit(call, subject, "full"), transfer.proposal, transfer.facet
    known = {each.hit.key for each in (*proposal.undecided, *proposal.mentions)} | transfer.judged
    declaration = subject.declaration
    assert declaration
    start = min(declaration.start, (declaration.docs or (declaration.start,))[0])
    mentions = (
        hit
        for hit in usage.mentions
        if hit.document.path != subject.document.path or not start <= hit.site.offset < declaration.end
    )
    proposal.mentions += (Undecided(hit, []) for hit in mentions if hit.key not in known)
    if transfer.keep_export:
        return
    proposal.blockers += () if facet.packages else usage.blockers("move")
    source = next(one for one in transfer.sources if one.path == subject.document.path)
    # An example in the moving code finds the name in its new module.
    inside = (
        hit for hit in usage.possible if hit.document == source.document and source.moves(hit.site.offset)
    )
    known |= {hit.key for hit in inside if hit.site.form == "code" and not hit.site.receiver}
    unknown = [hit for hit in usage.possible if hit.key not in known]
    doubtful = await unsure_users.among(transfer, subject, unknown)
    symbol = Declared(subject.document, declaration)
    unserved = await asyncio.to_thread(runners.unserved, transfer, source, symbol, usage)
    doubtful += (replace(hit, reason="unmatched") for hit in unserved if hit not in doubtful)
    proposal.undecided += map(Undecided, doubtful)
