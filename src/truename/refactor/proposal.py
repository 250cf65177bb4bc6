"""How every refactoring ends: its open sites are settled, it is tried in memory, and it is stored."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics import compare
from truename.analysis.diagnostics.compare import Comparison
from truename.model import Answer, Diagnostic, Note, count
from truename.refactor import generated_files, installed_commands
from truename.refactor.changeset import ChangeSet
from truename.refactor.selection import accepted, selected
from truename.text.splice import Edit, Overlap
from truename.text.wording import listed
from truename.workspace.call import Call
from truename.workspace.edits.preview import gap_blockers, preview, verdict

# "required": a new error, or a trial that is not whole, calls for `force`.
# "advisory": new errors are listed and stop nothing, for an edit that may break callers on purpose.
Trial = Literal["required", "advisory", "none"]
# The limit of a name, a parameter or a value that a caller gives.
LONGEST_TEXT = 1000
_OUTSIDE_THE_BUILD = {"no_build_config", "not_covered"}


@dataclass
class Undecided:
    """A site that may belong to the refactoring. The caller settles it with `accept` or `reject`."""

    hit: Hit
    # What accepting it does, as offsets into `hit.document`. None if it cannot be rewritten.
    edits: list[Edit] | None = None
    # Whether it calls for `force` while it is open. A mention never does.
    blocks: bool = True
    # Why the edit would need `force` once this site is accepted, as sentences.
    risks: Sequence[str] = ()
    # It is rewritten unless it is rejected.
    presumed: bool = False
    # What accepting it does in place of `edits`, where that reaches beyond its own file.
    remedy: Callable[[], None] | None = None


@dataclass
class Proposal:
    """What a refactoring would do, and what it is not sure of."""

    title: str
    changes: ChangeSet
    # The `possible` sites, likeliest first.
    undecided: list[Undecided] = field(default_factory=list)
    # Comments and documents that name what is changed.
    mentions: list[Undecided] = field(default_factory=list)
    # Why it is not applied without `force`, as sentences. `finish` adds those of sites, errors and gaps.
    blockers: list[str] = field(default_factory=list)
    # The files whose own content is the point of the edit. The others only follow.
    origins: Sequence[str] = ()
    # The preview goes stale when one of these files changes, or when another file comes to hold `word`.
    reads: set[str] = field(default_factory=set)
    word: str = ""
    # The name that takes the place of `word`, in a rename.
    new_word: str = ""
    trial: Trial = "required"
    # The proposal's own sites account for every use of what it changes, so the trial need not list them.
    audited: bool = False
    # Picks the open sites that the errors of a trial prove to be the proposal's own. It may block.
    proved_by: Callable[[Sequence[Undecided], Sequence[Diagnostic]], list[Undecided]] | None = None
    # Picks the open sites that a further trial proves to be another's, once the first has found no error.
    cleared_by: Callable[[Sequence[Undecided]], Awaitable[list[Undecided]]] | None = None
    # Gives the blockers that depend on which sites are accepted, once those are rewritten. It may block.
    objected_by: Callable[[], list[str]] = list
    # What the summary says before "in N files". By default it gives the title.
    headline: str = ""
    # The noun and the rest of the sentence that says why open sites call for `force`.
    doubt: tuple[str, str] = ("possible site", "could not be decided")

    @property
    def is_audited(self) -> bool:
        """Whether an audit has accounted for every use of what it changes."""
        return bool(self.word or self.changes.moves or self.audited)


async def finish(
    call: Call, proposal: Proposal, *, accept: Sequence[str] | None = (), reject: Sequence[str] | None = ()
) -> Answer[Any]:
    """Return the preview of a proposal, which is stored unless it changes nothing.

    Raises `InputError` for a selector that matches nothing or a path that may not be written, and `Stale`.
    """
    undecided, mentions = await asyncio.to_thread(_settle, call, proposal, accept or (), reject or ())
    proposal.blockers += await asyncio.to_thread(proposal.objected_by)
    gaps = call.gaps
    trial, trial_gaps = await _tried(call, proposal)
    if trial.added and proposal.proved_by:
        left = await asyncio.to_thread(_without_the_proved, proposal, undecided, trial.added)
        if len(left) < len(undecided):
            undecided, (trial, trial_gaps) = left, await _tried(call, proposal)
    trial.report_unchecked(call, audited=proposal.is_audited)
    errors = trial.added
    if proposal.new_word and not (errors or trial_gaps or trial.unchecked):
        # The checker would have missed the old name at such a site, had it been ours.
        undecided = [one for one in undecided if not _is_cleared(one.hit, trial)]
        if proposal.cleared_by and not (proposal.blockers or gaps):
            others = {one.hit.key for one in await proposal.cleared_by(undecided)}
            undecided = [one for one in undecided if one.hit.key not in others]
    blockers = [*proposal.blockers, *site_blockers([u.hit for u in undecided if u.blocks], *proposal.doubt)]
    if errors and proposal.trial == "required":
        blockers.append(f"It adds {count(len(errors), 'error')}, first at {errors[0].path}:{errors[0].line}.")
    # An edit that no error stops is not stopped by a trial that fails either.
    blockers += gap_blockers([*gaps, *(trial_gaps if proposal.trial == "required" else ())])
    changes = proposal.changes
    blockers[:0] = await asyncio.to_thread(generated_files.review, call, changes, proposal.origins)
    await asyncio.to_thread(installed_commands.note_outdated, call, changes)
    answer = await asyncio.to_thread(
        preview,
        call,
        proposal.title,
        changes.texts(),
        changes.moves,
        list(dict.fromkeys(blockers)),
        proposal.reads,
        proposal.word,
        proposal.new_word,
    )
    answer.possible = await asyncio.to_thread(lambda: [one.hit.location() for one in undecided])
    if proposal.headline and answer.edit_id:
        answer.summary = f"{proposal.headline} in {count(len(answer.results), 'file')}"
    if undecided:
        answer.summary += f", {len(undecided)} possible left alone"
    if errors:
        answer.sections["new_errors"] = list(errors)
    if trial.unjudged:
        answer.possible += trial.unjudged
        answer.details["unchecked_uses"] = len(trial.unjudged)
    answer.summary += verdict(len(errors), len(trial.unjudged))
    if mentions:
        answer.sections["mentions"] = await asyncio.to_thread(lambda: [m.hit.location() for m in mentions])
    return answer


def _without_the_proved(
    proposal: Proposal, sites: list[Undecided], errors: list[Diagnostic]
) -> list[Undecided]:
    """Rewrite the open sites that these errors prove, and return the others. Blocks."""
    assert proposal.proved_by
    proved = {one.hit.key for one in proposal.proved_by(sites, errors) if _rewrite(proposal, one)}
    return [one for one in sites if one.hit.key not in proved]


def _is_cleared(hit: Hit, trial: Comparison) -> bool:
    """Return whether a trial with no new error shows that a possible site is not the renamed symbol's."""
    # Two types are compared wherever their values meet, which may be in any file.
    is_seen = hit.document.path in trial.proved if hit.reason == "untyped" else not trial.untyped
    return hit.checked and is_seen


def site_blockers(hits: Sequence[Hit], noun: str, what: str) -> list[str]:
    """Return a sentence about these sites, if any. It names the first, as `apply` shows no list."""
    if not hits:
        return []
    return [f"{count(len(hits), noun)} {what} ({listed((hit.where for hit in hits), 2)})."]


def _settle(
    call: Call, proposal: Proposal, accept: Sequence[str], reject: Sequence[str]
) -> tuple[list[Undecided], list[Undecided]]:
    """Rewrite the accepted sites, and return the possible sites and the mentions that are still open."""
    hits = [one.hit for one in proposal.undecided], [one.hit for one in proposal.mentions]
    rejected = selected(call, reject, *hits)
    chosen = accepted(call, accept, reject, *hits)
    chosen |= {one.hit.key for one in proposal.undecided if one.presumed} - rejected
    failed: list[Hit] = []

    def is_settled(site: Undecided) -> bool:
        if site.hit.key not in chosen:
            return site.hit.key in rejected
        if not _rewrite(proposal, site):
            failed.append(site.hit)
            return False
        return True

    undecided = [site for site in proposal.undecided if not is_settled(site)]
    mentions = [site for site in proposal.mentions if not is_settled(site)]
    for sentence in site_blockers(failed, "accepted site", "cannot be rewritten"):
        call.remark(f"{sentence} Edit by hand, or reject what needs no change.")
    return undecided, mentions


def _rewrite(proposal: Proposal, site: Undecided) -> bool:
    """Make the edits of an accepted site, and return whether that was possible."""
    changes, path = proposal.changes, site.hit.document.path
    if site.remedy:
        site.remedy()
        return True
    if site.edits is None or not changes.exists(changes.moves.get(path, path)):
        return False
    try:
        changes.edit(site.hit.document, site.edits)
    except Overlap:
        return False
    proposal.blockers += site.risks
    return True


async def _tried(call: Call, proposal: Proposal) -> tuple[Comparison, list[Note]]:
    """Return what the changes do to the project's errors, and those of the trial's gaps that stop an edit.

    Code that no server ever checks stops nothing, as `force` would be needed for every edit of it.
    What the server cannot try in memory is no gap, as the files are checked again once they are written.
    """
    changes = proposal.changes
    if proposal.trial == "none" or not (changes.texts() or changes.moves):
        return Comparison(), []
    with call.aside() as trial:
        found = await _compared(trial, proposal, lambda _: True)
    if proposal.new_word and trial.gaps and {note.code for note in trial.gaps} <= _OUTSIDE_THE_BUILD:
        # A part of the project that cannot be checked does not stop a rename if it holds neither name.
        names = (proposal.word, proposal.new_word)
        near = {*changes.texts(), *(path for name in names for path in call.snapshot.containing(name))}
        with call.aside() as trial:
            await _compared(trial, proposal, near.__contains__)
    return found, trial.gaps


async def _compared(call: Call, proposal: Proposal, within: Callable[[str], bool]) -> Comparison:
    changes = proposal.changes
    return await compare.introduced(
        call,
        {},
        changes.texts(),
        renamed=(proposal.word, proposal.new_word) if proposal.new_word else None,
        moves=changes.moves,
        severity="error",
        removals=False,
        within=within,
        audited=compare.ALL_NAMES if proposal.is_audited else (),
    )
