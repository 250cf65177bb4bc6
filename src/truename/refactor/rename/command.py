"""`rename_symbol`: check the request, gather the sites, and try the result before offering it."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

from truename import syntax
from truename.analysis.symbols.locate import Target, locate
from truename.analysis.symbols.places import Place
from truename.errors import InputError, Unavailable
from truename.languages.semantics.editing import Editing
from truename.model import Answer, Diagnostic, Record, count
from truename.refactor import generated_files, selection, stand_ins
from truename.refactor.changeset import ChangeSet
from truename.refactor.proposal import LONGEST_TEXT, Proposal, Undecided, finish
from truename.refactor.rename import checked_strings, clashes, new_name
from truename.refactor.rename.replacements import Sites
from truename.refactor.rename.server_rename import ServerRename
from truename.refactor.rename.sites import AuditedSites
from truename.workspace.call import Call

_LINES_SHOWN = 12


async def preview(
    call: Call, target: Target, new: str, accept: Sequence[str], reject: Sequence[str]
) -> Answer[Any]:
    subject = await locate(call, target, write=True)
    main, old = subject.place, subject.name
    _check(call, main, new)
    usage, accept = await stand_ins.family(call, subject, accept, reject, renaming=True)
    served = await _has_server(call, main)
    sites = Sites(old, new)
    server = ServerRename(call, main, sites)
    blockers = await server.ask(usage) if served else []
    moves = _own_file(main, new) | server.moves
    audited = AuditedSites(call, main, sites, moves)
    undecided = await audited.complete(usage)
    # A file that is named like the symbol keeps its name, and so must the paths to it.
    prose = (hit for hit in usage.mentions if hit.key not in sites and hit.site.form != "path")
    mentions = [audited.open_site(hit) for hit in prose]
    _add_accepted(call, sites, undecided, mentions, accept, reject)
    changes = ChangeSet(call)
    await asyncio.to_thread(sites.write, changes)
    blockers += usage.blockers("rename", new)
    blockers += await asyncio.to_thread(new_name.objections, main, usage, new)
    blockers += await new_name.tested_for(call, main, new) if served else []
    blockers += await clashes.find(call, sites, changes, audited.judged) if served else []
    for source, destination in moves.items():
        changes.move(source, destination)
    title = f"rename {main.qualified} to {new}"
    proposal = Proposal(title, changes, undecided, mentions, blockers, word=old, new_word=new, audited=True)
    proposal.origins = generated_files.declaring(subject, usage)
    proposal.trial = "required" if served else "none"
    proposal.headline = _headline(sites)

    def proved_by(still_open: Sequence[Undecided], errors: Sequence[Diagnostic]) -> list[Undecided]:
        proved = checked_strings.take_along(sites, changes, still_open, errors)
        proposal.headline = _headline(sites)
        return proved

    if served:
        proposal.proved_by = proved_by
        proposal.cleared_by = partial(checked_strings.of_others, call, old, new)
    answer = await finish(call, proposal, accept=accept, reject=reject)
    answer.symbol = subject.symbol
    answer.details["sites"] = len(sites)
    answer.results = [_with_lines(row, sites) for row in answer.results]
    if left := len(answer.sections.get("mentions", ())):
        message = f"Mentions in comments and prose, which stay as they are: {left}."
        call.remark(f"{message} Accept `mentions` to rename them too.", "comments")
    return answer


def _headline(sites: Sites) -> str:
    return f"rename to {sites.new}: {count(len(sites), 'site')}"


def _check(call: Call, place: Place, new: str) -> None:
    if not call.snapshot.is_project(place.path):
        raise InputError("refused", f"{place.qualified} belongs to a dependency ({place.path}), so it stays.")
    if place.is_module:
        raise InputError("refused", f"{place.name} is a module; rename {place.path} with move_file.")
    if place.kind == "constructor":
        raise InputError("refused", f"{place.qualified} is a constructor; rename its class instead.")
    if not place.document.text.startswith(place.name, place.offset):
        raise InputError("refused", f"{place.qualified} has no name in the source that could be changed.")
    if len(new) > LONGEST_TEXT:
        raise InputError("limit", f"The new name is longer than {LONGEST_TEXT:,} characters; shorten it.")
    if syntax.is_keyword(place.document.kind, new):
        raise InputError("bad_argument", f"{new} is a keyword; choose another name.")
    if not syntax.is_identifier(place.document.kind, new):
        raise InputError("bad_argument", f"{new[:60]!r} is not a valid identifier; give the bare new name.")
    if new == place.name:
        raise InputError("bad_argument", f"{place.qualified} has that name already; choose another.")


def _own_file(place: Place, new: str) -> dict[str, str]:
    """Return the move of the symbol's file, if the language has it named after the symbol."""
    declared, facet = place.declaration, Editing.of(place.document.kind)
    path = facet.file_name_after(place.document, declared, new) if declared else None
    return {place.path: path} if path else {}


async def _has_server(call: Call, place: Place) -> bool:
    """Return whether a server answers for a symbol. If none does, the audit has said so."""
    try:
        await call.server(place.path)
    except Unavailable:
        return False
    return True


def _add_accepted(
    call: Call,
    sites: Sites,
    undecided: list[Undecided],
    mentions: list[Undecided],
    accept: Sequence[str],
    reject: Sequence[str],
) -> None:
    """Count the accepted sites among the others, so that they too are checked for a clash."""
    hits = [one.hit for one in undecided], [one.hit for one in mentions]
    keys = selection.selected(call, accept, *hits) | {one.hit.key for one in undecided if one.presumed}
    keys -= selection.selected(call, reject, *hits)
    for site in (*undecided, *mentions):
        if site.edits and site.hit.key in keys:
            sites.put_edit(site.hit.document, site.hit.site.offset, site.edits[0])


def _with_lines(row: Record, sites: Sites) -> Record:
    """Return a file's row with the lines of its sites, which a cut diff would not show."""
    path, lines = row.fields["path"], sites.lines(row.fields["path"])
    shown = ",".join(map(str, lines[:_LINES_SHOWN])) + (",..." if len(lines) > _LINES_SHOWN else "")
    changed = lines and row.fields["change"] == "changed"
    return Record(f"{path}:{shown}" if changed else row.text, row.fields | {"lines": lines})
