"""What the source files held when they were last looked at, so that any change can be told from the next.

The record has a commit, and the texts that differ from it. What git itself has done to the files, as in a
checkout, a pull or a stash, is no change.
"""

from __future__ import annotations

import contextlib
import json
import threading
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from truename import git
from truename.errors import InputError
from truename.languages.catalog import folder_names
from truename.system.files import read_whole, write_whole
from truename.system.folders import make_private, project_folder
from truename.text.paths import is_under
from truename.workspace.context import Context
from truename.workspace.files import git_changes
from truename.workspace.files.contents import File

# A file's text, None for its absence, or the checksum of a text that was not kept.
Seen = str | int | None
_FORMAT = 1
_KEPT_CHARACTERS = 8 * 1024 * 1024
_REFLOG_ENTRIES = 200
# Each names a commit whose changes git has laid on the tree, or has taken off it, without moving HEAD.
_IN_PROGRESS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD")
_STASH = "refs/stash"


@dataclass
class _Record:
    # The commit that each of HEAD, the stash and the operations in progress named.
    commits: dict[str, str]
    texts: dict[str, Seen] = field(default_factory=dict)
    format: int = _FORMAT


@dataclass
class Look:
    # What each changed file held before.
    earlier: dict[str, Seen]
    # There had been no look before, so the files are compared with the last commit.
    first: bool = False


class LastSeen:
    """The record of one root."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        # Every source file was seen in this generation. Those in `_files` have been seen again since.
        self._generation = -1
        self._files: dict[str, File | None] = {}

    def is_current(self, context: Context) -> bool:
        """Return whether no source file can have changed since the last look. This reads nothing."""
        snapshot = context.snapshot
        changes = snapshot.changes_since(self._generation) if self._generation >= 0 else None
        if changes is None:
            return False
        seen = self._files
        sources = (path for path in changes.files if is_source(context, path))
        if not all(path in seen and seen[path] is snapshot.files.get(path) for path in sources):
            return False
        self._generation = snapshot.generation
        return True

    def look(self, context: Context, only: Collection[str] | None = None) -> Look:
        """Return the changes since the last look, which then count as seen. Blocks.

        With `only`, the changes of other files are left for a later look.
        """
        with self._lock:
            file = project_folder(context.root) / "last-seen.json"
            record, commits = _load(file), _commits(context.root)
            first = record is None
            if record and only is not None and record.commits != commits:
                # The named files were not edited by git, so its work came before, and is the new start.
                record = None
            if record and only and record.texts.keys() >= set(only):
                # The record has these files, so git need not list all that differ.
                last, differing, texts = {path: record.texts[path] for path in only}, set(only), record.texts
            else:
                committed = _differing_from(context, commits["HEAD"])
                last = _as_last_seen(context, record, commits, committed) if record else committed
                differing, texts = set(committed), {}
            now = {path: _text(context, path) for path in {*last, *differing}}
            changed = {path: seen for path, seen in last.items() if not _is_same(seen, now[path])}
            others = {
                path: changed.pop(path) for path in list(changed) if only is not None and path not in only
            }
            texts |= {path: now[path] for path in differing} | (others if record else {})
            _store(file, _Record(commits, _bounded(texts)))
            if only is None or not record:
                self._generation, self._files = context.snapshot.generation, {}
            self._files.update((path, context.snapshot.files.get(path)) for path in only or ())
            return Look(changed, first)


def _as_last_seen(
    context: Context, record: _Record, commits: dict[str, str], committed: dict[str, Seen]
) -> dict[str, Seen]:
    """Return the earlier text of each file that may have changed other than by git.

    `committed` has the text in HEAD of each file that differs from it.
    """
    root, old_head = context.root, record.commits["HEAD"]
    if any(commits[name] not in ("", record.commits.get(name)) for name in _IN_PROGRESS):
        return {}
    base = _last_checked_out(root, old_head, commits["HEAD"])
    if base == commits["HEAD"] and base and not committed:
        # The tree is a commit that was there before.
        return {}
    last = dict(committed) if base == commits["HEAD"] else _differing_from(context, base)
    last |= record.texts
    for path in _changed_between(root, old_head, base) & record.texts.keys():
        del last[path]
    stashes = {record.commits.get(_STASH, ""), commits[_STASH]}
    for stash in stashes - {""} if len(stashes) > 1 else ():
        for path in _changed_between(root, f"{stash}^", stash) | _changed_between(root, "", f"{stash}^3"):
            last.pop(path, None)
    return last


def _commits(root: Path) -> dict[str, str]:
    """Return the commit that HEAD, the stash and each operation in progress names, or "" for none."""
    names = ("HEAD", _STASH, *_IN_PROGRESS)
    try:
        lines = (
            git.run(root, "cat-file", "--batch-check", stdin="\n".join(names).encode()).decode().splitlines()
        )
    except InputError:
        return dict.fromkeys(names, "")
    found = (line.split() for line in lines)
    return {name: words[0] if words[1] == "commit" else "" for name, words in zip(names, found, strict=True)}


def _last_checked_out(root: Path, old_head: str, head: str) -> str:
    """Return the commit that HEAD was last moved to by anything but committing, since it was `old_head`."""
    if old_head == head:
        return head
    try:
        log = git.run(
            root, "reflog", "show", f"-n{_REFLOG_ENTRIES}", "--format=%H %gs", "--no-show-signature"
        )
    except InputError:
        return head
    entries = [line.partition(" ")[::2] for line in log.decode(errors="replace").splitlines()]
    for (commit, action), (previous, _) in pairwise([*entries, ("", "")]):
        if commit == old_head or not (action.startswith("commit") or commit == previous):
            return commit
    return head if old_head else ""


def _changed_between(root: Path, old: str, new: str) -> set[str]:
    """Return the files that differ between two commits. With no old one, they are all files of the new."""
    if old == new:
        return set()
    arguments = ("diff-tree", "--relative", old, new) if old else ("ls-tree", new)
    try:
        return set(git.paths(root, arguments[0], "-r", "-z", "--name-only", *arguments[1:]))
    except InputError:
        return set()


def _differing_from(context: Context, commit: str) -> dict[str, Seen]:
    """Return the text in a commit of each source file that differs from it. With none, all files are new."""
    if not commit:
        return dict.fromkeys(path for path in context.snapshot.files if is_source(context, path))
    history = git_changes.changed(context.root, commit, max_bytes=context.settings.max_file_bytes)
    return {path: text for path, text in history.old.items() if is_source(context, path)}


def is_source(context: Context, path: str) -> bool:
    """Return whether a path is, or was, code or a template of the project's own that git does not ignore."""
    file = context.snapshot.files.get(path)
    role = context.kind(path).role
    # Elsewhere a page is as likely to be a program's output.
    is_a_template = role == "template" and not folder_names("template").isdisjoint(path.split("/"))
    if role not in ("source", "host") and not is_a_template:
        return False
    if file is None:
        installed = any(is_under(path, folder) for folder in context.snapshot.dependency_folders)
        return not (installed or context.snapshot.exists(path))
    return file.standing == "project"


def _text(context: Context, path: str) -> Seen:
    if path not in context.snapshot.files:
        return None
    try:
        return context.document(path).text
    except InputError:
        return _checksum(repr(context.snapshot.files[path].stamp))


def _is_same(seen: Seen, now: Seen) -> bool:
    return seen == now or (isinstance(now, str) and seen == _checksum(now))


def _bounded(texts: dict[str, Seen]) -> dict[str, Seen]:
    """Return the texts, of which the longest give way to their checksums if all would be too much."""
    room = _KEPT_CHARACTERS
    whole = [(path, text) for path, text in texts.items() if isinstance(text, str)]
    for path, text in sorted(whole, key=lambda item: len(item[1])):
        if (room := room - len(text)) < 0:
            texts[path] = _checksum(text)
    return texts


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _store(file: Path, record: _Record) -> None:
    """Write the record, if the state folder allows it. Otherwise each look is a first one."""
    with contextlib.suppress(OSError):
        make_private(file.parent)
        write_whole(file, json.dumps(vars(record)).encode(), durable=False)


def _load(file: Path) -> _Record | None:
    """Return the stored record. One that is damaged, or of another format, counts as absent."""
    try:
        record = _Record(**json.loads(read_whole(file)))
        return record if record.format == _FORMAT and "HEAD" in record.commits else None
    except (OSError, ValueError, TypeError):
        return None
