"""Ask every server concerned for the problems of some files, and keep account of each file."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from truename.analysis.diagnostics import overlay_limits, problems
from truename.analysis.diagnostics.null_defaults import Widening
from truename.analysis.diagnostics.overlay_limits import OverlayLimit
from truename.analysis.diagnostics.problems import Problem
from truename.analysis.diagnostics.versions import Texts
from truename.errors import InputError, ServerError, Unavailable
from truename.languages.semantics.checks import Checks
from truename.model import Diagnostic, Note
from truename.text.paths import name_of
from truename.text.wording import listed
from truename.workspace.call import Call
from truename.workspace.servers.session import Session

_UNAVAILABLE = ("not_installed", "disabled", "unsupported")
# Asking again does not help with these.
_LASTING = (*_UNAVAILABLE, "skipped_file")


@dataclass
class Inspection:
    # Only files that their server has answered for, in this very text.
    found: dict[str, list[Problem]] = field(default_factory=dict)
    # The others, and why: asking again may help with those that are pending.
    pending: dict[str, Note] = field(default_factory=dict)
    skipped: dict[str, Note] = field(default_factory=dict)
    # Files that a companion has not answered for.
    unlinted: dict[str, Note] = field(default_factory=dict)
    # Files in `found` whose server does not report a known fault there.
    unproved: dict[str, Note] = field(default_factory=dict)
    # The 1-based lines that the server calls unreachable or inactive.
    inactive: dict[str, set[int]] = field(default_factory=dict)
    limits: list[OverlayLimit] = field(default_factory=list)

    def absorb(self, other: Inspection) -> None:
        """Add what another inspection has found."""
        self.found |= other.found
        self.pending |= other.pending
        self.skipped |= other.skipped
        self.unlinted |= other.unlinted
        self.unproved |= other.unproved
        self.inactive |= other.inactive
        self.limits += other.limits

    def files(self, diagnostics: Iterable[Diagnostic]) -> dict[str, int]:
        """Return the counts of an answer that lists these diagnostics."""
        issues = {diagnostic.path for diagnostic in diagnostics}
        quiet = self.found.keys() - issues
        unproved = quiet & self.unproved.keys()
        half_done = quiet & self.unlinted.keys() - unproved
        return {
            "clean": len(quiet - half_done - unproved),
            "issues": len(issues),
            "pending": len(self.pending) + len(half_done),
            "skipped": len(self.skipped) + len(unproved),
        }

    def report(self, call: Call, *, alone: bool = False, required: Collection[str] = ()) -> None:
        """Record every file that got no answer.

        `alone`: the answer holds nothing else, so it is `unavailable` if no server could be used. A file that
        the project leaves out on purpose is a gap only if it is `required`, or if nothing else was checked.
        """
        nothing = alone and not self.found and not self.pending
        for note, paths in by_cause(self.pending, self.skipped, self.unlinted).items():
            message = not_checked(paths, note)
            switched_off = all(call.kind(path).language in call.settings.disabled for path in paths)
            if note.code == "disabled" and self.found and (switched_off or set(paths).isdisjoint(required)):
                call.remark(message)
            else:
                call.gap("not_covered" if note.code in _UNAVAILABLE and not nothing else note.code, message)


def by_cause(*causes: dict[str, Note]) -> dict[Note, list[str]]:
    """Return the paths that have each cause."""
    paths: dict[Note, list[str]] = {}
    for mapping in causes:
        for path, note in mapping.items():
            paths.setdefault(note, []).append(path)
    return paths


def not_checked(paths: Iterable[str], cause: Note) -> str:
    """Return the sentences that name files which were not checked, and say why."""
    return f"Not checked: {listed(sorted(paths))}. {cause.message}"


def unserved(call: Call, paths: Iterable[str]) -> dict[str, Note]:
    """Return those of these files that hold code and have no server, each with that cause."""
    host = Note("not_covered", "No server is set for such files; add one under `servers`, or `exclude` them.")
    # With the code "disabled", a script that nobody asked about gets a remark and leaves the answer complete.
    script = Note("disabled", "No server takes this kind of script without an extension; run it to check it.")
    unknown = [path for path in paths if not call.kind(path).language]
    scripts = {path: script for path in unknown if "." not in name_of(path) and _is_a_script(call, path)}
    return scripts | {path: host for path in unknown if call.kind(path).role == "host"}


def _is_a_script(call: Call, path: str) -> bool:
    try:
        return call.document(path).text.startswith("#!")
    except InputError:
        return False


async def inspect(
    call: Call, paths: Sequence[str], texts: Texts | None = None, edited: Collection[str] | None = None
) -> Inspection:
    """Return the problems of these files, on disk or with `texts` laid over it. Servers work side by side.

    Only the `edited` files are linted, and searched for lines that a preprocessor leaves out. Without that
    list, all are linted, none is searched, and the problems are only those that the project's checker gives.
    """
    result = Inspection()
    texts = texts or {}
    readable = await asyncio.to_thread(_readable, call, paths, texts, result)
    async with asyncio.TaskGroup() as tasks:
        for group in call.pool.group(call, readable):
            tasks.create_task(_inspect_group(call, group, texts, edited, result))
    return result


def _readable(call: Call, paths: Sequence[str], texts: Texts, result: Inspection) -> list[str]:
    readable = []
    for path in paths:
        try:
            if path not in texts:
                call.document(path)
            readable.append(path)
        except InputError as error:
            result.skipped[path] = Note("skipped_file", error.message)
    return readable


async def _inspect_group(
    call: Call, paths: list[str], texts: Texts, edited: Collection[str] | None, result: Inspection
) -> None:
    try:
        session = await call.server(paths[0])
        own = await _ask(call, session, paths, texts, edited or ())
        if edited is not None:
            await _reach_null_defaults(call, session, texts, own)
    except ServerError as error:
        missing = result.skipped if isinstance(error, Unavailable) else result.pending
        missing |= dict.fromkeys(paths, error.note)
        return
    own.skipped = {path: note for path, note in own.pending.items() if note.code in _LASTING}
    own.pending = {path: note for path, note in own.pending.items() if path not in own.skipped}
    result.absorb(own)
    paths = [path for path in own.found if edited is None or path in edited]
    for companion in await call.pool.companions(call, paths[0]) if paths else ():
        try:
            linted = await _ask(call, companion, paths, texts, ())
        except ServerError as error:
            linted = Inspection(pending=dict.fromkeys(paths, error.note))
        result.unlinted |= linted.pending
        for path, more in linted.found.items():
            own.found[path] += (replace(problem, of_companion=True) for problem in more)


async def _reach_null_defaults(call: Call, session: Session, texts: Texts, own: Inspection) -> None:
    """Add to an inspection the problems of the branches that only a null default leads to."""
    documents = [
        own.found[path][0].document for path, lines in own.inactive.items() if lines and own.found[path]
    ]
    if not documents:
        return
    found = await asyncio.to_thread(lambda: [Widening.of(document) for document in documents])
    widenings = {one.document.path: one for one in found if one.edits}
    if not widenings:
        return
    widened = {path: one.text for path, one in widenings.items()}
    again = await _ask(call, session, list(widenings), {**texts, **widened}, ())
    for path, widening in widenings.items():
        if path in again.pending:
            own.pending[path] = again.pending[path]
            del own.found[path]
            continue
        reached = own.inactive[path] - again.inactive[path]
        own.found[path], checked = widening.merged(own.found[path], again.found[path], reached)
        own.inactive[path] -= checked


async def _ask(
    call: Call, session: Session, paths: list[str], texts: Texts, edited: Collection[str]
) -> Inspection:
    shown = overlay_limits.with_stand_ins(call, overlay_limits.for_server(call, session, texts))
    if not shown:
        return await _collect(session, paths, edited)

    async def attempt() -> Inspection:
        async with session.overlay(shown) as trial:
            result = await _collect(trial, paths, edited)
            if not trial.is_companion:
                limits = overlay_limits.of_trial
                result.limits = await asyncio.to_thread(limits, call, trial, shown, result.found)
            return result

    # An overlay dies with its server, so after a crash it is laid once more, on the next one.
    try:
        result = await attempt()
        if all(note.code != "crashed" for note in result.pending.values()):
            return result
    except ServerError as error:
        if error.code != "crashed":
            raise
    return await attempt()


async def _collect(session: Session, paths: list[str], edited: Collection[str]) -> Inspection:
    report = await session.diagnostics(paths)
    result = Inspection(pending={path: Note(report.codes[path], why) for path, why in report.pending.items()})

    def read() -> None:
        for path, raws in report.found.items():
            document = session.document(path)
            try:
                spans = [session.positions.span(document, raw.get("range")) for raw in raws]
            except ServerError as error:
                result.pending[path] = error.note
                continue
            result.found[path] = [
                problems.read(document, raw, span, id(raw) in report.from_disk)
                for raw, span in zip(raws, spans, strict=True)
            ]
            result.inactive[path] = _hinted_lines(session, result.found[path])

    await asyncio.to_thread(read)
    for path in [path for path in result.found if path in edited]:
        document = session.document(path)
        conditional = Checks.of(document.kind).conditional
        if conditional and conditional.search(document.text):
            result.inactive[path] |= {line + 1 for line in await session.inactive_lines(document)}
    return result


def _hinted_lines(session: Session, found: Iterable[Problem]) -> set[int]:
    """Return the lines that the server's hints mark as not checked."""
    pattern = session.spec.inactive_hint
    hints = (problem for problem in found if pattern and problem.severity in ("hint", "info"))
    marks = (hint for hint in hints if re.search(pattern, hint.code) or re.search(pattern, hint.message))
    return {line for mark in marks for line in range(mark.line, mark.document.line_of(mark.end) + 1)}
