"""`change_signature`: find the function's declarations and uses, rewrite them, and try the result."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from truename.analysis.audit.usage import Hit, Usage
from truename.analysis.symbols import resolve
from truename.analysis.symbols.locate import Target, locate
from truename.analysis.symbols.places import Place
from truename.analysis.symbols.subject import Subject, completed
from truename.errors import InputError, Unavailable
from truename.languages.semantics.signatures import Signatures
from truename.model import Answer, count
from truename.refactor import generated_files, selection, stand_ins
from truename.refactor.changeset import ChangeSet
from truename.refactor.code import Code
from truename.refactor.list_layout import Rewrite, edits_for
from truename.refactor.proposal import Proposal, finish
from truename.refactor.signature import constructors, members, new_names, risks, settling, wrapping
from truename.refactor.signature.call_sites import CallSite, CallSites
from truename.refactor.signature.change import Request
from truename.refactor.signature.members import Member
from truename.syntax import TYPE_KINDS
from truename.text.wording import listed
from truename.workspace.call import Call

_MEMBERS_NAMED = 2


async def preview(
    call: Call, target: Target, request: Request, accept: Sequence[str], reject: Sequence[str]
) -> Answer[Any]:
    if not (request.add or request.remove or request.order or request.values):
        raise InputError("bad_argument", "There is nothing to change; give add, remove, order or values.")
    subject = await _function(call, await locate(call, target, write=True))
    main = await asyncio.to_thread(members.main_member, subject.places, request)
    usage, accept = await stand_ins.family(call, subject, accept, reject)
    family, uses, unsure = await asyncio.to_thread(_family, call, main, usage)
    further = await constructors.dependents(call, main, {hit.key for hit in uses})
    family += [members.following(main, place) for place in further.allocators]
    uses = list({hit.key: hit for hit in (*uses, *further.uses)}.values())
    reader = CallSites(call, family, _within(call, request.within))
    sites = [site for site in await resolve.each(uses, reader.of) if site]
    settled = await settling.settle(call, family, sites, unsure, accept, reject)
    family, rewritten, wrapped = settled.family, settled.rewritten, settled.wrapped
    changes = ChangeSet(call)
    changed_calls = await asyncio.to_thread(_write, call, changes, family, rewritten)
    blockers = await asyncio.to_thread(new_names.bring_into_scope, call, changes, family, rewritten)
    if not main.change.keeps_calls_valid or _overrides_a_dependency(call, usage, main):
        blockers += usage.blockers("signature")
    blockers += await asyncio.to_thread(risks.of_arguments, rewritten)
    blockers += risks.of_adapters(wrapped, sites)
    # The members of a family mostly share their risks, so those of a few stand for all.
    of_members = await resolve.each(family, lambda member: risks.of_member(call, member, main, rewritten))
    blockers += [risk for found in list(filter(None, of_members))[:_MEMBERS_NAMED] for risk in found]
    blockers += await risks.of_overloads(call, family, changes)
    if unused := await asyncio.to_thread(risks.unused_locals, rewritten):
        call.remark(f"These variables are no longer used: {listed(unused)}.")
    title = f"change the signature of {subject.place.qualified}"
    proposal = Proposal(title, changes, settled.undecided, blockers=blockers, word=subject.name, audited=True)
    proposal.origins = generated_files.declaring(subject, usage)
    proposal.headline = (
        f"new signature: {count(len(family), 'declaration')} and {count(changed_calls, 'call')}"
    )
    if wrapped:
        proposal.headline += f", with {count(len(wrapped), 'adapter')},"
    answer = await finish(call, proposal, accept=accept, reject=reject)
    answer.details |= {"declarations": len(family), "sites": changed_calls}
    answer.symbol = subject.symbol
    return answer


async def _function(call: Call, subject: Subject) -> Subject:
    """Return the function whose parameters are meant, which for a class is its constructor."""
    place = subject.place
    if not call.snapshot.is_project(place.path):
        raise InputError("refused", f"{place.qualified} belongs to a dependency ({place.path}), so it stays.")
    if not Signatures.of(place.document.kind).supported:
        raise Unavailable(
            "unsupported", f"Signatures cannot be changed in files such as {place.path}; edit by hand."
        )
    if place.declaration and place.kind in TYPE_KINDS:
        own = [
            Place.of(place.document, one) for one in place.declaration.children if one.kind == "constructor"
        ]
        if not own:
            raise InputError(
                "refused", f"{place.qualified} declares no constructor; give a function or a method."
            )
        found = await completed(call, own[:1])
        if others := [one for one in own if one not in found.places]:
            lines = listed((f"{one.path}:{one.document.line_of(one.offset)}" for one in (own[0], *others)), 8)
            raise InputError("ambiguous", f"{place.qualified} has several constructors; give one of {lines}.")
        return found
    if place.kind == "property" or not await asyncio.to_thread(any, map(members.is_readable, subject.places)):
        what = (
            "a property, which takes no arguments"
            if place.kind == "property"
            else "no function that lists parameters"
        )
        raise InputError("refused", f"{place.qualified} is {what}; give a function or a method.")
    return subject


def _family(
    call: Call, main: Member, usage: Usage
) -> tuple[list[Member], list[Hit], list[tuple[Hit, Member | None]]]:
    """Return the declarations that change, the uses, and the declarations that may belong to the family."""
    family, uses = [main], []
    unsure: list[tuple[Hit, Member | None]] = []
    for hit in (*usage.hits, *usage.possible):
        place = Place.at(hit.document, hit.site.offset)
        if place == main.place or not call.snapshot.is_project(place.path):
            continue
        if place.declaration is None or place.offset != hit.site.offset or place.name != main.place.name:
            uses.append(hit)
        elif place.kind in (*TYPE_KINDS, "impl"):
            continue
        elif not members.is_readable(place):
            unsure.append((replace(hit, reason=hit.reason or "value"), None))
        elif not hit.reason and hit.link != "related":
            family.append(members.following(main, place))
        else:
            try:
                member = members.following(main, place)
            except InputError:
                member = None
            harmless = hit.harmless or (main.change.keeps_calls_valid and not main.change.values)
            unsure.append((replace(hit, reason=hit.reason or "protocol", harmless=harmless), member))
    return family, uses, unsure


def _within(call: Call, pattern: str) -> Callable[[str], bool]:
    """Return the test of whether the calls in a file get values."""
    if not pattern:
        return lambda _: True
    fits = selection.in_files(call, pattern.removeprefix("!"))
    if not any(map(fits, call.snapshot.files)):
        raise InputError("bad_argument", f"within={pattern[:200]!r} matches no file; give a path or a glob.")
    return lambda path: fits(path) != pattern.startswith("!")


def _overrides_a_dependency(call: Call, usage: Usage, main: Member) -> bool:
    """Return whether calls that get a value could reach a dependency's method, which would not take it."""
    return bool(main.change.values) and any(not call.snapshot.is_project(base.path) for base in usage.bases)


def _write(call: Call, changes: ChangeSet, family: Sequence[Member], sites: Sequence[CallSite]) -> int:
    """Make the edits of the declarations and the calls, and return how many calls change."""
    rewrites: dict[str, list[Rewrite]] = defaultdict(list)
    files: dict[str, Code] = {}
    undocumented = []
    for member in family:
        twins = [other for other in family if other.place.qualified == member.place.qualified]
        first = min(twins, key=lambda one: (not one.place.is_prototype, one.declaration.parent is None))
        own, has_entries = member.rewrites(first=member is first)
        rewrites[member.place.path] += own
        files[member.place.path] = member.code
        if has_entries and member.change.added:
            undocumented.append(member.where)
    calls = {
        (site.hit.document.path, rewrite.span): (site.code, rewrite)
        for site in sites
        if site.new and (rewrite := site.new.rewrite) and list(rewrite.pieces) != [rewrite.span]
    }
    for (path, _), (code, rewrite) in calls.items():
        rewrites[path].append(rewrite)
        files[path] = code
    for path, code in files.items():
        fitted = wrapping.fitted(call, code, rewrites[path])
        changes.edit(code.file, code.lifted(edits_for(code.document.text, fitted)))
    if undocumented:
        call.remark(
            f"The doc comment lists the parameters; add the new one to it ({listed(undocumented, 2)})."
        )
    return len(calls) - sum(site.consumer is not None for site in sites)
