"""From new texts to a stored plan, and from a plan to the answer that shows it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from truename.errors import InputError, Stale
from truename.model import Answer, Note, Record, count
from truename.text.diff import unified
from truename.text.document import UTF8
from truename.text.encoding import decode, printable
from truename.text.paths import is_under
from truename.workspace.context import Context
from truename.workspace.edits import store
from truename.workspace.edits.plan import Change, Content, Plan, guard, read

# With the lists beside it, a preview must fit an MCP result of 8 KB.
DIFF_BYTES = 4000
_LINE_CHARACTERS = 200


def preview(
    call: Context,
    title: str,
    texts: Mapping[str, str | None],
    moves: Mapping[str, str],
    blockers: Sequence[str],
    reads: Iterable[str],
    word: str,
    new_word: str,
) -> Answer[Any]:
    """Store a plan and return its preview. Without any change, the answer has no `edit_id`. Blocks.

    `texts` has the new text of each path, or None to delete it; a moved file's stands under its new path.
    `blockers` say why applying needs `force`. The plan goes stale when a file that it changes or `reads`
    changes, or when another file comes to hold `word`.
    """
    try:
        changes, moves = _changes(call, texts, moves)
        changed = {change.path for change in changes}
        holders = call.snapshot.containing(word) if word else []
        digests = {path: _digest(call, path) for path in {*reads, *holders} - changed}
    except OSError as error:
        raise InputError(
            "unreadable_file", f"{error.filename} cannot be edited: {error.strerror}."
        ) from error
    if not changes:
        return Answer(summary=f"{title}: nothing to change", details={"root": str(call.root)})
    plan = Plan(call.root, title, changes, moves, digests, tuple(blockers), word, new_word)
    try:
        plan = store.save(plan)
        answer = describe(plan)
        answer.diff = _bounded_diff(plan, answer)
    except OSError as error:
        message = (
            f"The preview cannot be stored in {store.plan_path(call.root, '').parent}: {error.strerror}."
        )
        raise InputError("write_failed", f"{message} Make room, or set TRUENAME_STATE_DIR.") from error
    answer.notes += [Note("needs_force", blocker) for blocker in plan.blockers]
    return answer


def gap_blockers(gaps: Iterable[Note]) -> list[str]:
    """Return the sentence by which these gaps call for `force`, if there are any."""
    lacking = sorted({note.code for note in gaps})
    return [f"The preview is not complete ({', '.join(lacking)})."] if lacking else []


def describe(plan: Plan) -> Answer[Any]:
    """Return an answer that lists the files of a plan, one row each."""
    rows = []
    for path, new_path, old, new in plan.files():
        if path != new_path:
            rows.append(
                Record(f"moved {path} -> {new_path}", {"path": path, "change": "moved", "to": new_path})
            )
        else:
            change = "created" if old is None else "deleted" if new is None else "changed"
            rows.append(Record(f"{change} {path}", {"path": path, "change": change}))
    return Answer(
        results=rows,
        total=len(rows),
        summary=f"{plan.title}: {count(len(rows), 'file')}",
        edit_id=plan.id,
        details={"root": str(plan.root)},
    )


def verdict(errors: int, unchecked: int) -> str:
    """Return the end of a summary that says what a trial or a check has found. It is empty for nothing."""
    clauses = (
        count(errors, "new error") if errors else "",
        f"{count(unchecked, 'use')} not checked" if unchecked else "",
    )
    return "".join(f"; {clause}" for clause in clauses if clause)


def _changes(
    call: Context, texts: Mapping[str, str | None], moves: Mapping[str, str]
) -> tuple[tuple[Change, ...], dict[str, str]]:
    changes: dict[str, Change] = {}

    def add(change: Change) -> None:
        if changes.setdefault(change.path, change) != change:
            raise InputError("refused", f"{change.path} would be changed in two different ways at once.")

    moved = {}
    for source, target in moves.items():
        path, new_path = writable(call, source, follow=False), writable(call, target, follow=False)
        old = read(call.root / path)
        if old is None:
            raise Stale
        if os.path.lexists(call.root / new_path) and not _differs_in_case_only(call.root, path, new_path):
            raise InputError(
                "refused", f"{new_path} exists already; choose another path, or delete it first."
            )
        text = texts.get(target)
        add(Change(path, old, None))
        add(Change(new_path, None, old if text is None else _rewritten(call, source, old, text)))
        moved[path] = new_path
    arrivals = set(moves.values())
    for given, text in texts.items():
        if given in arrivals or (given in moves and text is None):
            continue
        path = writable(call, given, follow=text is not None)
        old = read(call.root / path)
        if old is None and given in call.snapshot.files:
            raise Stale
        new = None if text is None else _rewritten(call, given, old, text)
        if old != new:
            add(Change(path, old, new))
    return tuple(change for _, change in sorted(changes.items())), moved


def _differs_in_case_only(root: Path, path: str, new_path: str) -> bool:
    """Return whether the new path only seems to exist, as the file system ignores case."""
    return (
        path != new_path
        and path.casefold() == new_path.casefold()
        and (root / path).samefile(root / new_path)
    )


def writable(call: Context, given: str, *, follow: bool = True) -> str:
    """Return the real path to write for this one, so that a link stays a link. Raises `InputError`."""
    file = call.root / given
    real = Path(os.path.realpath(file)) if follow else Path(os.path.realpath(file.parent)) / file.name
    if not real.is_relative_to(call.root):
        raise InputError(
            "outside_root", f"{given} leads out of {call.root}, and only files in it are written."
        )
    path = real.relative_to(call.root).as_posix()
    guard(call.root, path)
    if any(is_under(path, folder) for folder in call.snapshot.dependency_folders):
        raise InputError("refused", f"{path} belongs to a dependency, and is never written.")
    return path


def _rewritten(call: Context, path: str, old: Content | None, text: str) -> Content:
    """Return the new text, encoded the way the old one was."""
    encoding = UTF8
    if old is not None:
        if old.link:
            raise InputError("refused", f"{path} is a link, which cannot be moved and edited at once.")
        document = call.document(path)
        encoding = document.encoding
        if decode(old.data) != (document.text, encoding):
            raise Stale
        if encoding.encode(document.text) != old.data:
            message = f"{path} would not keep its bytes when read and written as {encoding.codec}."
            raise InputError("refused", f"{message} Convert it to UTF-8, or edit it by hand.")
    try:
        return Content(encoding.encode(text), mode=old.mode if old else None)
    except UnicodeEncodeError as error:
        message = f"{path} is stored as {encoding.codec}, which cannot hold {text[error.start]!a}."
        raise InputError("refused", f"{message} Use other characters, or convert the file.") from error


def _digest(call: Context, path: str) -> str:
    try:
        content = Content((call.root / path).read_bytes())
    except FileNotFoundError:
        raise Stale from None
    if content.text != call.document(path).text:
        raise Stale
    return content.digest


def _diff(plan: Plan, context: int) -> str:
    parts = []
    for path, new_path, old, new in plan.files():
        before, after = (side.text or "" if side else None for side in (old, new))
        parts.append(unified(path, before, after, new_path=new_path, context=context))
    return printable("".join(parts))


def _bounded_diff(plan: Plan, answer: Answer[Any]) -> str:
    """Return the whole diff if it fits, else without its context lines, else the start of that."""
    whole = _diff(plan, 3)
    if len(whole.encode()) <= DIFF_BYTES:
        return whole
    bare = _diff(plan, 0)
    if len(bare.encode()) <= DIFF_BYTES:
        return bare
    lines = bare.removesuffix("\n").split("\n")
    shown: list[str] = []
    room = DIFF_BYTES
    for line in lines:
        line = line if len(line) <= _LINE_CHARACTERS else line[:_LINE_CHARACTERS] + " ..."
        room -= len(line.encode()) + 1
        if room < 0:
            break
        shown.append(line + "\n")
    path = store.save_diff(plan, whole)
    answer.details["diff_path"] = str(path)
    answer.notes.append(
        Note("info", f"The diff is cut ({len(shown)} of {len(lines)} lines). All of it: {path}")
    )
    return "".join(shown)
