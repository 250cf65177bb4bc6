"""What a task changed, and the errors that it introduced. It never says that tests pass."""

from __future__ import annotations

import asyncio
import time
from typing import Any

from truename import api
from truename.delegate.baseline import Baseline, Change
from truename.errors import TruenameError
from truename.model import NOTE_CODES, Answer, Note, Status, worst
from truename.text.wording import listed

# How many rows of each list are stored. The totals are exact.
_KEPT = 2000
_NOTES_KEPT = 20
# A cold server may need several calls' time to load a large project.
_PATIENCE_SECONDS = 300
_ATTEMPTS = 8


async def verify(baseline: Baseline, *, daemon: bool) -> dict[str, Any]:
    """Return the files changed since the baseline, their new errors, and the uses that were not checked."""
    changes = await asyncio.to_thread(baseline.changes)
    moved = await asyncio.to_thread(baseline.git_changes)
    earlier, uncopied = await asyncio.to_thread(_earlier_texts, baseline, changes)
    answer = await _problems(baseline, earlier, daemon) if earlier else Answer()
    notes = []
    if answer.error:
        notes.append(Note("not_covered", f"The errors could not be checked: {answer.error.message}"))
    if uncopied:
        notes.append(Note("skipped_file", f"Too large or unreadable, so not checked: {listed(uncopied, 5)}."))
    if baseline.unreadable:
        folders = sorted(folder or "." for folder in baseline.unreadable)
        notes.append(Note("skipped_file", f"Changes cannot be seen in the unreadable {listed(folders, 5)}."))
    if moved:
        notes.append(Note("info", f"In git, {' and '.join(moved)} changed during the task."))
    own = Status.PARTIAL if answer.error else answer.status
    status = worst(own, *(NOTE_CODES[note.code][0] for note in notes))
    return {
        "status": str(status),
        "changed_files": [_row(change) for change in changes[:_KEPT]],
        "changed_total": len(changes),
        "errors": answer.to_dict()["results"],
        "errors_total": max(answer.total, len(answer.results)),
        "possible": answer.to_dict().get("possible", []),
        "possible_total": max(answer.possible_total, len(answer.possible)),
        "git_changed": moved,
        "notes": [
            {"code": note.code, "message": note.message} for note in [*answer.notes, *notes][-_NOTES_KEPT:]
        ],
    }


def not_done(reason: str) -> dict[str, Any]:
    """Return the verification of a task whose tree could not be compared."""
    note = {"code": "not_covered", "message": f"{reason} Files may have changed: see `git status`."}
    lists: dict[str, Any] = {"changed_files": [], "errors": [], "possible": [], "git_changed": []}
    totals = {"changed_total": 0, "errors_total": 0, "possible_total": 0}
    return {"status": str(Status.UNAVAILABLE), **lists, **totals, "notes": [note]}


def _row(change: Change) -> dict[str, Any]:
    return {"path": change.path, "change": change.kind} | ({"ignored": True} if change.ignored else {})


def _earlier_texts(baseline: Baseline, changes: list[Change]) -> tuple[list[dict[str, str]], list[str]]:
    """Return the `files` argument of `problems_since`, and the changed files of which there is no copy."""
    moves = baseline.moves(changes)
    arrived = set(moves.values())
    files, uncopied = [], []
    for change in changes:
        if (baseline.root / change.path).is_symlink() or change.path in arrived:
            continue
        if change.kind == "created":
            files.append({"file_path": change.path})
        elif not baseline.has_copy(change.path):
            uncopied.append(change.path)
        elif (text := baseline.text(change.path)) is not None:
            moved = {"moved_to": moves[change.path]} if change.path in moves else {}
            files.append({"file_path": change.path, "content": text, **moved})
    return files, uncopied


async def _problems(baseline: Baseline, files: list[dict[str, str]], daemon: bool) -> Answer[Any]:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    try:
        async with api.open(baseline.root, daemon=daemon) as workspace:
            for _ in range(_ATTEMPTS):
                answer = await workspace.call("problems_since", files=files, limit=_KEPT)
                temporary = any(note.code in ("indexing", "timeout") for note in answer.notes)
                if not temporary or time.monotonic() > deadline:
                    break
    except TruenameError as error:
        return error.answer()
    return answer
