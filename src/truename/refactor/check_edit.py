"""`check_edit`: what a proposed edit would add and remove, with nothing written."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from typing import Any

from truename.analysis.diagnostics import compare, overlay_limits
from truename.errors import InputError
from truename.model import Answer, Diagnostic, Note, count
from truename.queries import diagnostics
from truename.refactor.changeset import ChangeSet
from truename.text import patch
from truename.text.document import LINE_END, Document
from truename.workspace.call import Call
from truename.workspace.edits.preview import gap_blockers, preview, writable


async def check(
    call: Call, edits: Sequence[Mapping[str, Any]] | None, diff: str | None
) -> Answer[Diagnostic]:
    """Return the problems that these edits, or this diff, would add and remove, with a stored preview."""
    if edits and diff:
        raise _bad("Both edits and a diff were given; give one of them.")
    if not edits and not diff:
        raise _bad("There is no edit; give edits=[{file_path, old_text, new_text}], or `try` a unified diff.")
    changes = ChangeSet(call)
    await asyncio.to_thread(
        lambda: _patch(call, changes, diff) if diff else _edit(call, changes, edits or ())
    )
    found = await compare.introduced(call, {}, changes.texts(), moves=changes.moves, alone=True)
    overlay_limits.report(call, found.limits)
    answer = diagnostics.new_problems(call, found, filterable=False)
    if found.removed:
        answer.summary += f"; removes {diagnostics.tally(found.removed)}"
    answer.sections["removed"] = list(found.removed)
    errors = answer.details.get("errors", 0)
    blockers = [f"The edit adds {count(errors, 'error')}."] if errors else []
    blockers += gap_blockers(call.gaps)
    try:
        stored = await asyncio.to_thread(
            preview, call, "edit", changes.texts(), changes.moves, blockers, (), "", ""
        )
    except InputError as error:
        if error.code != "write_failed":
            raise
        answer.notes = [Note("info", f"There is no edit_id to apply. {error.message}")]
    else:
        answer.edit_id, answer.diff, answer.notes = stored.edit_id, stored.diff, stored.notes
        answer.details |= stored.details
        answer.summary = answer.summary if stored.edit_id else "the edit changes nothing"
    # Only now, as code that no server ever checks is no reason to ask for `force` at each edit of it.
    found.report(call)
    return answer


def _path(call: Call, given: str) -> str:
    """Return a path that an edit may write. One that could never be written is refused at once."""
    path = call.resolve(given, must_exist=False)
    file = call.root / path
    if file.is_dir():
        raise _bad(f"{given} is a folder; an edit names a file.")
    if blocking := next((above for above in file.parents if above.is_file()), None):
        raise _bad(f"{given} cannot be made, as {blocking.name} is a file; choose another path.")
    return writable(call, path)


def _existing(changes: ChangeSet, path: str, way_out: str) -> str:
    if not changes.exists(path):
        raise InputError("no_such_file", f"{path} does not exist; {way_out}.")
    return changes.document(path).text


def _write(call: Call, changes: ChangeSet, path: str, text: str) -> None:
    if len(text) > call.settings.max_file_bytes:
        raise InputError("limit", f"{path} would be larger than maxFileBytes; raise that to try it.")
    if "\0" in text:
        raise _bad(f"The new text of {path} holds a zero byte; only text can be tried.")
    changes.write(path, text)


def _bad(message: str) -> InputError:
    return InputError("bad_argument", message)


def _edit(call: Call, changes: ChangeSet, edits: Sequence[Mapping[str, Any]]) -> None:
    """Make the edits in order. Each sees the text that those before it have left."""
    for number, edit in enumerate(edits, 1):
        try:
            path = _path(call, edit["file_path"])
            text = _edited(changes, path, edit.get("old_text"), edit.get("new_text"), edit.get("content"))
            _write(call, changes, path, text)
        except InputError as error:
            message = f"Edit {number}: {error.message}" if len(edits) > 1 else error.message
            raise InputError(error.code, message) from error


def _edited(changes: ChangeSet, path: str, old: str | None, new: str | None, content: str | None) -> str:
    """Return the text of a file after one edit."""
    # Models fill the keys that they do not use with "".
    if old:
        if content:
            raise _bad(f"The edit of {path} has both old_text and content; give one of them.")
        if new is None:
            raise _bad(f'The edit of {path} has no new_text; give "" to delete old_text.')
        text = _existing(changes, path, "give content to create it")
        return patch.replace_once(path, text, old.removeprefix("\ufeff"), new)
    current = changes.document(path).text if changes.exists(path) else None
    if new and not content and not current:
        content = new
    elif new or content is None or (not content and old is not None and current):
        raise _bad(f"The edit of {path} needs old_text and new_text, or the whole file as content.")
    content = content.removeprefix("\ufeff")
    # A model writes LF, and a change of every line's end is not what it means.
    return (
        LINE_END.sub(Document(path, current).newline, content) if current and "\r" not in content else content
    )


def _patch(call: Call, changes: ChangeSet, diff: str) -> None:
    """Make the changes of a unified diff."""
    for file in patch.parse(diff):
        old, new = (None if given is None else _path(call, given) for given in (file.old, file.new))
        if old and new and not file.action:
            old = new = new if changes.exists(new) else old
        if new and new != old and changes.exists(new):
            raise _bad(f"The diff creates {new}, which exists already; make the diff against that file.")
        text = _existing(changes, old, "paths in a diff are relative to the root") if old else ""
        text = patch.apply(old or new or "", text, file.hunks)
        if new is None and file.hunks and text:
            raise _bad(f"The diff deletes {old}, which has more lines than it lists; make the diff anew.")
        if old and new is None:
            changes.delete(old)
        elif old and new and old != new and file.action != "copy":
            changes.move(old, new)
        if new:
            _write(call, changes, new, text)
