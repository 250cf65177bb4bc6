"""What a change breaks: the problems under one set of texts, less those under another."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from truename.analysis.diagnostics import (
    affected_files,
    inactive_code,
    known_faults,
    overlay_limits,
    plain_moves,
    problems,
    renamed_files,
)
from truename.analysis.diagnostics.collect import Inspection, by_cause, inspect, not_checked, unserved
from truename.analysis.diagnostics.matching import Matched, match
from truename.analysis.diagnostics.overlay_limits import OverlayLimit
from truename.analysis.diagnostics.own_errors import import_cycles, malformed_files, unbound_names
from truename.analysis.diagnostics.problems import Problem
from truename.analysis.diagnostics.uses import changed_declarations, unjudged_uses
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.versions import Change, Texts
from truename.model import Diagnostic, Location, Note, Severity, count
from truename.text.wording import listed
from truename.workspace.call import Call

# As `audited`: the caller has accounted for the uses of every declaration that its change touches.
ALL_NAMES = ("*",)
# So many files beside the changed ones are compared first.
_NEAREST = 32
# A file that already had an error this often shows a type that the checker lacks, more likely than a fault.
_HABIT = 5
_MINIFIED = Note("not_covered", "Such code is minified; check the sources that it is built from.")


@dataclass
class Comparison:
    # Positions are in the texts after the change.
    added: list[Diagnostic] = field(default_factory=list)
    # Positions are in the texts before it.
    removed: list[Diagnostic] = field(default_factory=list)
    # Of the files that the change can break; `issues` are those with added problems.
    files: dict[str, int] = field(default_factory=dict)
    # The uses of removed declarations, and of those with a new head, that no server has judged.
    unjudged: list[Location] = field(default_factory=list)
    # The files that a server has checked, and is known to report errors in.
    proved: set[str] = field(default_factory=set)
    # What could not be tried in memory.
    limits: list[OverlayLimit] = field(default_factory=list)
    # Sentences that name the files and changed lines which a server should check, and does not.
    unchecked: list[str] = field(default_factory=list)
    # The same for files that the project has no type check for, such as plain JavaScript.
    untyped: list[str] = field(default_factory=list)

    def unjudged_clause(self) -> str:
        """Return what a summary says of the unjudged uses, such as "; 2 uses not checked"."""
        return unjudged_clause(len(self.unjudged))

    def report(self, call: Call) -> None:
        """Record as gaps what could not be tried in memory, and what is never checked."""
        overlay_limits.report(call, self.limits)
        self.report_unchecked(call, audited=False)

    def report_unchecked(self, call: Call, *, audited: bool) -> None:
        """Name what is never checked.

        An `audited` refactoring has accounted for every use in a file that has no type check, and there is no
        more to learn of such a file. So it lacks nothing there.
        """
        for sentence in self.unchecked if audited else (*self.unchecked, *self.untyped):
            call.gap("not_covered", sentence)
        for sentence in self.untyped if audited else ():
            call.remark(sentence)


def unjudged_clause(number: int) -> str:
    """Return the clause with which a summary counts unjudged uses. It is empty for none."""
    return f"; {count(number, 'use')} not checked" if number else ""


async def introduced(
    call: Call,
    before: Texts,
    after: Texts,
    *,
    renamed: tuple[str, str] | None = None,
    moves: Mapping[str, str] | None = None,
    severity: Severity = "warning",
    removals: bool = True,
    within: Callable[[str], bool] = lambda path: True,
    alone: bool = False,
    audited: Collection[str] = (),
) -> Comparison:
    """Return what differs between two overlays on the disk. `{}` is the disk itself.

    A file that got no answer becomes a gap of the call. What asking again cannot mend is returned as data.

    `renamed` and `moves` say what a refactoring did, so that old problems stay old. Without `removals`,
    `removed` stays empty and the old texts are tried only on files that have problems now. `within` picks
    the files to report on. `alone`: the answer holds nothing else; see `Inspection.report`. `audited` has the
    names whose uses the caller accounts for, as a rename does for the old name.
    """
    change = await asyncio.to_thread(Change, call, before, after, moves or {})
    affected = await affected_files.find(call, change)
    if renamed:
        affected.paths = await renamed_files.among(call, change, affected.paths, renamed)
    present = [path for path in affected.paths if path not in change.versions or change.new(path)]
    # Some time is kept for what follows the comparison.
    sides = _Sides(call.within(0.85 * call.remaining), change, severity, removals)
    await sides.inspect([path for path in present if within(path)])
    new, edited = sides.new, [path for path, (_, document) in change.versions.items() if document]
    is_audited = ALL_NAMES[0] in audited
    changed = [] if is_audited else await asyncio.to_thread(changed_declarations.find, change)
    new_names = changed_declarations.new_names(changed) | dict([renamed] if renamed else ())
    matched = await asyncio.to_thread(sides.match, new_names)
    if matched.reworded and not (renamed or moves):
        places = listed(f"{problem.path}:{problem.line}" for problem in matched.reworded)
        call.remark(f"Old problems whose message has changed are not counted as new: {places}.")
    if habitual := sides.habitual(matched.added):
        places = listed(f"{problem.path}:{problem.line}" for problem in habitual)
        hint = "If the older code works, the checker lacks a type."
        call.remark(f"The file already had the same error {_HABIT} times or more: {places}. {hint}")
    own = await asyncio.to_thread(list, malformed_files.introduced(change))
    if not is_audited:
        own += await asyncio.to_thread(import_cycles.introduced, call, change)
        own += await unbound_names.introduced(call, change)
    wanted = (one for one in own if within(one.path) and problems.at_least(severity, one))
    matched = replace(matched, added=[*matched.added, *wanted])
    failing = {problem.path for problem in matched.added if problem.severity == "error"}
    quiet = [path for path in new.found if path not in failing and path not in affected.spare]
    await known_faults.prove(call, new, quiet, change.after, edited)
    new.report(call, alone=alone, required=edited)

    gone = [p for p in matched.removed if removals and not p.of_disk and p.path not in new.unlinted]
    added, removed = await asyncio.to_thread(lambda: (problems.shown(matched.added), problems.shown(gone)))
    result = Comparison(added, removed, new.files(added), proved=new.found.keys() - new.unproved.keys())
    result.limits = [*await overlay_limits.of_manifests(call, change.versions), *new.limits]
    result.limits += await asyncio.to_thread(overlay_limits.affecting, call, sides.old.limits, matched.added)
    for cause, paths in by_cause(new.unproved).items():
        (result.untyped if cause.code == "disabled" else result.unchecked).append(not_checked(paths, cause))
    built = (path for path in affected.minified if within(path) and change.new(path))
    without_server = unserved(call, edited) | dict.fromkeys(built, _MINIFIED)
    result.files["skipped"] += len(without_server)
    result.untyped += [not_checked(paths, cause) for cause, paths in by_cause(without_server).items()]
    if places_left_out := await asyncio.to_thread(inactive_code.changed_places, change, new.inactive):
        why = "The server takes that code for unreachable, or this build leaves it out."
        # A refactoring changes only sites that it has decided, so it lacks nothing there.
        sentences = result.untyped if renamed or is_audited else result.unchecked
        sentences.append(f"Not checked: the change at {listed(places_left_out)}. {why}")
    if not is_audited:
        known = {*audited, *(renamed or ())}
        checked = Checked(change, new, matched.added, severity, within)
        hits = await unjudged_uses.find(call, checked, [one for one in changed if one.old.name not in known])
        result.unjudged = await asyncio.to_thread(lambda: [hit.location() for hit in hits])
    return result


class _Sides:
    """The problems before a change and after it."""

    def __init__(self, call: Call, change: Change, severity: Severity, removals: bool) -> None:
        self._call = call
        self._change = change
        self._severity = severity
        self._removals = removals
        self.old, self.new = Inspection(), Inspection()

    async def inspect(self, paths: Sequence[str]) -> None:
        """Get both sides' problems for the files with these new paths."""
        # The nearest files get both their answers first, so that running out of time loses the least.
        near = len(self._change.versions) + _NEAREST
        for wave in (paths[:near], paths[near:]) if len(paths) > 2 * near else (paths,):
            await self._inspect_wave(wave)
        for path in [path for path in self.new.found if self._relevant(self.new, path)]:
            origin = self._change.origins.get(path, path)
            why = (
                self.old.pending.get(origin) or self.old.skipped.get(origin) or self.old.unlinted.get(origin)
            )
            if why and (origin not in self.old.found or origin in self.old.unlinted):
                self.new.pending[path] = why
                del self.new.found[path]

    def match(self, new_names: Mapping[str, str]) -> Matched:
        """Return the problems that only one side has. Blocks."""
        change, new = self._change, self.new
        answered = (path for path in self.old.found if change.moves.get(path, path) not in new.pending)
        olds = [problem for path in answered for problem in self._relevant(self.old, path)]
        moved = {*change.moves, *change.origins}
        olds = overlay_limits.without_the_made_up(self._call, self.old.limits, olds, moved)
        news = [problem for path in new.found for problem in self._relevant(new, path)]
        if change.before:
            # A compiler has seen only the new texts. As most projects build, and most have warnings, its
            # errors count as new and its warnings as old.
            olds = [problem for problem in olds if not problem.of_disk]
            news = [problem for problem in news if not problem.of_disk or problem.severity == "error"]
        matched = match(olds, news, change.versions, new_names, change.moves)
        matched = replace(matched, added=overlay_limits.without_artefacts(new.limits, matched.added))
        if any(limit.kind == "file" for limit in self.old.limits) and plain_moves.is_plain(change):
            return replace(matched, added=plain_moves.may_be_new(change, matched.added))
        return matched

    def habitual(self, added: Sequence[Problem]) -> list[Problem]:
        """Return the added errors whose message their file already had many times."""
        olds = Counter((one.path, one.message) for own in self.old.found.values() for one in own)
        return [one for one in added if one.severity == "error" and olds[one.path, one.message] >= _HABIT]

    async def _inspect_wave(self, paths: Sequence[str]) -> None:
        call, change, old, new = self._call, self._change, self.old, self.new
        # Time is kept for the other side, as a file counts only once both have answered.
        hurried = call.within(call.remaining * (0.5 if self._removals else 0.6))
        new.absorb(await inspect(hurried, paths, change.after, change.versions))
        asked = [
            path for path in paths if path in new.found and (self._removals or self._relevant(new, path))
        ]
        if not (asked or self._removals):
            return
        # Code may have moved out of any changed file, and its problems with it.
        unanswered = new.pending.keys() | new.skipped.keys()
        written = (path for path in change.versions if path not in change.minified)
        sources = list(filter(call.catalog.language_of, written))
        donors = [path for path in sources if change.moves.get(path, path) not in unanswered]
        earlier = dict.fromkeys((*(change.origins.get(path, path) for path in asked), *donors))
        wanted = [p for p in earlier if p not in old.found and (p not in change.versions or change.old(p))]
        old.absorb(await inspect(call, wanted, change.before, change.versions))

    def _relevant(self, inspection: Inspection, path: str) -> list[Problem]:
        return [one for one in inspection.found.get(path, ()) if problems.at_least(self._severity, one)]
