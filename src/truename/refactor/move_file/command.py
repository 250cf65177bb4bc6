"""`move_file`: move a file or a folder, with all that refers to it and all that it refers to."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from truename.analysis import imports
from truename.errors import InputError, ServerError, Unavailable
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.symbol_moves import SymbolMoves
from truename.model import Answer
from truename.refactor import landing, new_cycles
from truename.refactor.changeset import ChangeSet
from truename.refactor.move_file import finders, merging, new_place
from truename.refactor.move_file.rewriting import Rewriting
from truename.refactor.proposal import Proposal, finish
from truename.refactor.server_edits import ServerEdits
from truename.text.paths import folder_of, is_under, join, name_of
from truename.workspace.call import Call
from truename.workspace.edits.preview import writable


async def preview(
    call: Call,
    file_path: str,
    new_path: str,
    *,
    merge: bool = False,
    accept: Sequence[str] | None = None,
    reject: Sequence[str] | None = None,
) -> Answer[Any]:
    source, target = _paths(call, file_path, new_path, merge)
    if merge or await asyncio.to_thread(_changes_package, call, source, target):
        proposal = await merging.propose(call, source, target)
    else:
        proposal = await _proposal(call, source, target)
    return await finish(call, proposal, accept=accept, reject=reject)


def _paths(call: Call, file_path: str, new_path: str, merge: bool) -> tuple[str, str]:
    """Return the source and the target as paths that may be written. Raises `InputError`."""
    if os.path.islink(call.root / file_path):
        raise InputError(
            "refused", f"{file_path} is a link; move it by hand, or give the file that it leads to."
        )
    if "::" in file_path and not (call.root / file_path).exists():
        raise InputError(
            "bad_argument", f"{file_path} names a symbol; use move_symbol, or give a file alone."
        )
    source, target = call.resolve(file_path), call.resolve(new_path, must_exist=False)
    if not source:
        raise InputError("bad_argument", "The root itself cannot be moved; give a file or a folder in it.")
    if (call.root / target).is_dir() or new_path.endswith("/"):
        target = join(target, name_of(source))
    source, target = writable(call, source), writable(call, target)
    if is_under(target, source):
        raise InputError("bad_argument", f"{source} cannot be moved onto or into itself; give another path.")
    if merge and not ((call.root / source).is_file() and (call.root / target).is_file()):
        raise InputError(
            "bad_argument",
            f"merge joins two files that exist, and {source} and {target} are not; leave it out.",
        )
    if not merge and os.path.lexists(call.root / target) and source.casefold() != target.casefold():
        raise InputError(
            "refused", f"{target} exists already; choose another path, or give merge to join the two."
        )
    if blocking := next((above for above in (call.root / target).parents if above.is_file()), None):
        raise InputError("bad_argument", f"{target} cannot be made, as {blocking.name} is a file.")
    return source, target


def _changes_package(call: Call, source: str, target: str) -> bool:
    """Return whether a file leaves or joins files that share their names without imports."""
    kind = call.kind(source)
    if (
        not SymbolMoves.of(kind).packages
        or call.kind(target) != kind
        or folder_of(source) == folder_of(target)
    ):
        return False
    folders = (folder_of(source), folder_of(target))
    return any(folder_of(path) in folders and path != source for path in call.snapshot.sources(kind.language))


async def _proposal(call: Call, source: str, target: str) -> Proposal:
    pairs, move = await asyncio.to_thread(_path_map, call, source, target)
    served, graph = ChangeSet(call), await imports.graph(call)
    unserved = await _ask_servers(call, move, served)

    def rewrite(*, in_place: bool) -> tuple[Rewriting, list[str]]:
        changes = served.copy()
        # Few servers can move a file in memory, so the imports are resolved anew in place of a trial.
        doubt = ("reference", "to the old place would be left")
        proposal = Proposal(
            f"move {source} to {target}", changes, blockers=[*unserved], trial="none", doubt=doubt
        )
        rewriting = Rewriting(call, graph, move, proposal)
        for old, new in pairs:
            if old not in changes.moves:
                changes.move(old, new)
        rewriting.follow_paths()
        rewriting.follow_imports(in_place=in_place)
        rewriting.list_the_rest()
        return rewriting, new_cycles.objections(call, changes, {*changes.moves.values(), *changes.texts()})

    rewriting, cycles = await asyncio.to_thread(rewrite, in_place=False)
    if cycles:
        # Sorting the imports anew may be what made the cycle fail.
        rewriting, cycles = await asyncio.to_thread(rewrite, in_place=True)
    proposal, changes = rewriting.proposal, rewriting.proposal.changes
    proposal.blockers += cycles
    proposal.blockers += await finders.lost(call, rewriting.graph, move, named=rewriting.is_named)
    proposal.blockers += await asyncio.to_thread(new_place.objections, call, move)
    if source in move.files and folder_of(source) != folder_of(target):
        proposal.blockers += await new_place.among_plug_ins(call, rewriting.graph, target)
    proposal.objected_by = partial(landing.objections, call, rewriting.graph, changes, move.files)
    return proposal


def _path_map(call: Call, source: str, target: str) -> tuple[list[tuple[str, str]], PathMap]:
    """Return the move with those that must go with it, such as a stub's, and where each file ends up."""
    plain = ChangeSet(call)
    kinds = {call.kind(path) for path in plain.files(source)}
    if not kinds:
        raise InputError("bad_argument", f"{source} holds no file; there is nothing to move.")
    along = {
        pair for kind in kinds for pair in Moves.of(kind).companions(source, target, call.snapshot.files)
    }
    pairs = [(source, target), *sorted(along)]
    for old, new in pairs:
        plain.move(old, new)
    return pairs, PathMap(source, target, plain.moves)


async def _ask_servers(call: Call, move: PathMap, changes: ChangeSet) -> list[str]:
    """Add the servers' edits for the languages that no facet rewrites. Return why any are missing."""
    samples = {
        call.kind(path).language: path
        for path in move.files
        if call.kind(path).language and call.snapshot.is_project(path)
        if not (Moves.of(call.kind(path)).rewrites or Moves.of(call.kind(path)).imports_by_path)
    }
    blockers = []
    for path in samples.values():
        try:
            session = await call.server(path)
            edit = await session.will_move(move.source, move.target, call.document(path))
        except Unavailable as error:
            blockers.append(f"Imports to and from {path} are not rewritten. {error.message}")
        except ServerError as error:
            call.gap(error, f"Imports to and from {path} are not rewritten.")
        else:
            await asyncio.to_thread(ServerEdits(call, session, changes).add, edit)
    return blockers
