"""`get_diagnostics`: the problems of files, of the workspace, of what changed, or only the new ones."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from truename.analysis.diagnostics import compare, known_faults, overlay_limits, problems
from truename.analysis.diagnostics.collect import by_cause, inspect, not_checked, unserved
from truename.analysis.diagnostics.compare import Comparison
from truename.errors import InputError
from truename.model import SEVERITIES, Answer, Diagnostic, Severity, count
from truename.text.paths import is_under
from truename.text.wording import listed
from truename.workspace.call import Call
from truename.workspace.files import git_changes

# So many rows fit the smallest output.
_FIRST_PAGE = 10


@dataclass
class Findings:
    diagnostics: list[Diagnostic]
    # How many files are `clean`, have `issues`, are `pending` or were `skipped`.
    files: dict[str, int]


async def collect(call: Call, paths: Iterable[str], severity: Severity = "warning") -> Findings:
    """Return the problems of these resolved files. Each file that gets no answer becomes a gap."""
    found = await inspect(call, list(dict.fromkeys(paths)))
    found.report(call)
    every = [one for own in found.found.values() for one in own if problems.at_least(severity, one)]
    diagnostics = await asyncio.to_thread(problems.shown, every)
    return Findings(diagnostics, found.files(diagnostics))


async def find(
    call: Call,
    given: Sequence[str],
    line_start: int | None,
    line_end: int | None,
    severity: Severity,
    scope: str,
    base: str,
) -> Answer[Diagnostic]:
    """Return the problems of a scope, in the given files and folders or else in the whole project."""
    places = [call.resolve(path) for path in given] or [""]
    on_lines = _line_filter(call, places, line_start, line_end)

    def within(path: str) -> bool:
        return any(is_under(path, place) for place in places)

    if scope == "new":
        changes = await _changes(call, base, lambda _: True)
        found = await compare.introduced(
            call,
            changes.old,
            {},
            moves=changes.moves,
            severity=severity,
            removals=False,
            within=within,
            alone=True,
        )
        found.report(call)
        found.added = [one for one in found.added if on_lines(one.line, one.end_line)]
        found.unjudged = [use for use in found.unjudged if on_lines(use.line, use.line)]
        issues = len({diagnostic.path for diagnostic in found.added})
        found.files |= {"issues": issues, "clean": found.files["clean"] + found.files["issues"] - issues}
        return _or_unchanged(new_problems(call, found), changes, base)
    for folder, why in call.snapshot.skipped.items():
        if within(folder):
            call.gap("skipped_file", f"Not checked: the folder {folder} ({why}).")
    if scope == "workspace":
        paths = [path for place in places for path in _files_at(call, place)]
        return await _present(call, paths, places, severity, on_lines)
    changes = await _changes(call, base, within)
    paths = [path for path, kind in changes.files.items() if kind != "deleted"]
    edited = [path for path in paths if call.catalog.language_of(path)]
    return _or_unchanged(await _present(call, paths, edited, severity, on_lines), changes, base)


async def since(
    call: Call,
    files: Sequence[Mapping[str, Any]],
    renamed: tuple[str, str] | None,
    audited: Collection[str],
    severity: Severity,
) -> Answer[Diagnostic]:
    """Return the problems that the disk has, and had not when these files had these texts."""
    before: dict[str, str | None] = {}
    moves: dict[str, str] = {}
    for file in files:
        path, text = call.resolve(file["file_path"], must_exist=False), file.get("content")
        before[path] = text and text.removeprefix("\ufeff")
        if "moved_to" in file and (target := call.resolve(file["moved_to"], must_exist=False)) != path:
            moves[path] = target
    found = await compare.introduced(
        call,
        before,
        {},
        renamed=renamed,
        moves=moves,
        severity=severity,
        removals=False,
        alone=True,
        audited=audited,
    )
    if renamed or audited:
        # A refactoring rests on its audit, which covers manifests.
        overlay_limits.report(call, (limit for limit in found.limits if limit.kind != "manifest"))
        found.report_unchecked(call, audited=True)
    else:
        found.report(call)
    return new_problems(call, found)


def new_problems(call: Call, found: Comparison, *, filterable: bool = True) -> Answer[Diagnostic]:
    """Return the answer that lists what a change has added, and the uses that were not judged."""
    answer = _answer(call, found.added, found.files, "new ", filterable=filterable)
    answer.summary += found.unjudged_clause()
    answer.possible = found.unjudged
    return answer


def tally(diagnostics: Sequence[Diagnostic], adjective: str = "") -> str:
    """Return the counts of these problems, such as "2 new errors, 1 new warning" for the adjective "new "."""
    counts = Counter(diagnostic.severity for diagnostic in diagnostics)
    nouns = {severity: "info message" if severity == "info" else severity for severity in SEVERITIES}
    return ", ".join(count(counts[s], adjective + nouns[s]) for s in SEVERITIES if counts[s])


async def _present(
    call: Call,
    paths: Sequence[str],
    named: Collection[str],
    severity: Severity,
    on_lines: Callable[[int, int], bool],
) -> Answer[Diagnostic]:
    """Return the problems that these files have. One that is `named` is answered for, whatever it is."""
    served = [path for path in dict.fromkeys(paths) if path in named or call.catalog.language_of(path)]
    found = await inspect(call, served)
    found.skipped |= unserved(call, set(paths) - set(served))
    every = [one for own in found.found.values() for one in own if problems.at_least(severity, one)]
    failing = {problem.path for problem in every if problem.severity == "error"}
    await known_faults.prove(call, found, [path for path in found.found if path not in failing], {}, named)
    found.report(call, alone=True, required=named)
    for cause, unproved in by_cause(found.unproved).items():
        by_choice = cause.code == "disabled" and set(unproved).isdisjoint(named)
        if by_choice and len(found.found) > len(found.unproved):
            call.remark(not_checked(unproved, cause))
        else:
            call.gap("not_covered", not_checked(unproved, cause))
    shown = await asyncio.to_thread(problems.shown, every)
    diagnostics = [one for one in shown if on_lines(one.line, one.end_line)]
    return _answer(call, diagnostics, found.files(diagnostics))


def _answer(
    call: Call,
    found: list[Diagnostic],
    files: dict[str, int],
    adjective: str = "",
    *,
    filterable: bool = True,
) -> Answer[Diagnostic]:
    """Return a list of problems under its counts. `filterable`: the tool takes a severity."""
    checked = files["clean"] + files["issues"]
    if found:
        summary = f"{tally(found, adjective)} in {files['issues']} of {count(checked, 'file')} checked"
    elif checked:
        summary = f"no {adjective}problems in {count(checked, 'file')} checked"
    else:
        summary = "nothing was checked" if files["pending"] + files["skipped"] else "no source file to check"
    summary += "".join(f", {files[state]} {state}" for state in ("pending", "skipped") if files[state])
    errors = [index for index, diagnostic in enumerate(found) if diagnostic.severity == "error"]
    # Any page may end before the errors, whatever the limit, as output is also cut for size.
    page = min(call.settings.max_results or _FIRST_PAGE, _FIRST_PAGE)
    if errors and errors[-1] >= max(len(errors), page):
        summary += "; some errors come after many warnings"
        summary += ", and severity=error lists them alone" if filterable else ""
    details = {"errors": len(errors)} if errors else {}
    return Answer(results=found, summary=summary, files=files, details=details)


def _line_filter(
    call: Call, places: Sequence[str], start: int | None, end: int | None
) -> Callable[[int, int], bool]:
    """Return a test of whether a first and a last line overlap those that were asked for."""
    if not (start or end):
        return lambda top, bottom: True
    if len(places) != 1 or not call.snapshot.exists(places[0]):
        raise InputError("bad_argument", "line_start and line_end are lines of one file; give its file_path.")
    first, lines = start or 1, call.document(places[0]).line_count
    if end and end < first:
        raise InputError("bad_argument", f"line_end ({end}) is before line_start ({first}); swap them.")
    if first > lines:
        raise InputError(
            "bad_argument", f"{places[0]} ends at line {lines}, so line_start cannot be {first}."
        )
    return lambda top, bottom: first <= max(top, bottom) and (not end or top <= end)


def _files_at(call: Call, place: str) -> list[str]:
    """Return a file itself, or the files in a folder. Ignored files count only if all of them are."""
    if call.snapshot.exists(place):
        return [place]
    inside = {path: file for path, file in call.snapshot.files.items() if is_under(path, place)}
    for standing in ("project", "ignored") if place else ("project",):
        if found := sorted(path for path, file in inside.items() if file.standing == standing):
            return found
    if place and any((call.root / place).glob("*")):
        call.gap(
            "not_covered",
            f"{place} is excluded, a dependency or build output; name a file in it to check that.",
        )
    return []


async def _changes(call: Call, base: str, wanted: Callable[[str], bool]) -> git_changes.History:
    """Return what git says has changed, less the files that are not the project's."""
    found = await asyncio.to_thread(
        git_changes.changed, call.root, base, max_bytes=call.settings.max_file_bytes
    )
    snapshot = call.snapshot

    def ours(path: str) -> bool:
        if found.files[path] == "deleted":
            return not any(is_under(path, folder) for folder in snapshot.dependency_folders)
        return snapshot.is_project(path)

    files = {path: kind for path, kind in found.files.items() if ours(path) and wanted(path)}
    for path, why in found.unknown.items():
        call.gap("not_covered", f"What changed in {path} cannot be told: {why}.")
    if lost := [path for path in files if path not in found.old and call.catalog.language_of(path)]:
        call.gap(
            "skipped_file",
            f"In {base}, {listed(lost)} is binary or over maxFileBytes, so it has no old text.",
        )
    old = {path: text for path, text in found.old.items() if path in files}
    moves = {source: target for source, target in found.moves.items() if source in old and target in old}
    # Of a binary file that is gone, such as a picture, only the path counts.
    deleted = {path for path, kind in files.items() if kind == "deleted"}
    old |= dict.fromkeys(sorted(deleted.difference(old, lost)), "")
    return git_changes.History(files, old, moves)


def _or_unchanged(answer: Answer[Diagnostic], changes: git_changes.History, base: str) -> Answer[Diagnostic]:
    """Return the answer, whose summary says so if the change gave it nothing to check."""
    if not (any(answer.files.values()) or answer.possible):
        answer.summary = (
            f"no source file {'to check among those' if changes.files else 'has'} changed since {base}"
        )
    return answer
