"""The tree as it stood when a task began.

The texts are copied, not left to git. So uncommitted edits count, the task may commit or stash, a project
needs no repository, and the user's index and objects are never written.

It skips the folders that a sweep does, but is no sweep: a task must also answer for links, modes, and files
that are excluded or that no server reads.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import stat
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from truename import git
from truename.errors import InputError
from truename.languages.catalog import folder_names
from truename.text.encoding import decode
from truename.text.similarity import moved_files
from truename.workspace.files.contents import YOUNG_NS
from truename.workspace.files.sweep import FOREIGN_MARKERS

# At most this many bytes are copied. The largest files beyond that are compared by size and time alone.
_BUDGET = 512 * 1024 * 1024
_NEVER_ENTERED = folder_names("version_control", "cache", "dependency")
_GIT_STATE = {
    "HEAD": ("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
    "the index": ("ls-files", "-z", "--stage"),
    "the stash": ("rev-parse", "--verify", "--quiet", "refs/stash"),
}


class _Stamp(NamedTuple):
    mode: int
    size: int
    mtime: int
    ctime: int
    inode: int


class _Copy(NamedTuple):
    digest: bytes
    offset: int
    length: int


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    kind: Literal["created", "changed", "deleted"]
    # Whether git ignores the file, so that `git status` would not show this change.
    ignored: bool


class Baseline:
    """A copy of the tree in a nameless temporary file, which is gone however we end. Every method blocks."""

    def __init__(self, root: Path, state: Path, max_file_bytes: int) -> None:
        self.root = root
        # Folders that could not be listed, at the start or at the end.
        self.unreadable: set[str] = set()
        # Other worktrees can lie inside this one, with other agents at work in them.
        self._left_out = {state.resolve(), *git.worktrees(root)}
        self._max_file_bytes = max_file_bytes
        self._now: dict[str, _Stamp] = {}
        self._began = time.time_ns()
        self._git_state = _git_state(root)
        self._pack = tempfile.TemporaryFile(dir=state)  # noqa: SIM115
        self._stamps, self._skipped, self._ignored = self._walk(lambda folder: False)
        self._copies: dict[str, _Copy] = {}
        budget = _BUDGET
        for path, stamp in sorted(self._stamps.items(), key=lambda item: item[1].size):
            budget -= stamp.size
            if budget < 0 or stamp.size > max_file_bytes:
                break
            if (data := self._read(path, stamp)) is not None:
                self._copies[path] = _Copy(hashlib.sha256(data).digest(), self._pack.tell(), len(data))
                self._pack.write(data)

    def close(self) -> None:
        self._pack.close()

    def changes(self) -> list[Change]:
        """Return the files that differ now, sorted. One that was only touched or put back is not listed."""
        entered = {path[: at + 1] for path in self._stamps for at, char in enumerate(path) if char == "/"}
        now, _, ignored = self._walk(entered.__contains__)
        self._now = now
        skipped, hidden = tuple(self._skipped), tuple(self.unreadable)
        found = []
        for path in sorted(self._stamps.keys() | now.keys()):
            before, after = self._stamps.get(path), now.get(path)
            if after is None:
                if not path.startswith(hidden):
                    found.append(Change(path, "deleted", path in self._ignored))
            elif before is None:
                # A changed ignore rule brings old files into view.
                if not path.startswith(skipped + hidden) or max(after.mtime, after.ctime) >= self._began:
                    found.append(Change(path, "created", path in ignored))
            elif self._differs(path, before, after):
                found.append(Change(path, "changed", path in ignored))
        return found

    def git_changes(self) -> list[str]:
        """Return which of HEAD, the index and the stash have changed."""
        return [name for name, state in _git_state(self.root).items() if state != self._git_state[name]]

    def moves(self, changes: list[Change]) -> dict[str, str]:
        """Return the new path of each moved file, so that its old errors are not reported as new."""
        deleted = [
            change.path for change in changes if change.kind == "deleted" and self.has_copy(change.path)
        ]
        created = [change.path for change in changes if change.kind == "created"] if deleted else []
        return moved_files(
            {path: self.text(path) for path in deleted}, {path: self._text_now(path) for path in created}
        )

    def has_copy(self, path: str) -> bool:
        return path in self._copies

    def text(self, path: str) -> str | None:
        """Return a copied file's text at the start, or None for a binary file or a link."""
        if not stat.S_ISREG(self._stamps[path].mode):
            return None
        copy = self._copies[path]
        self._pack.seek(copy.offset)
        decoded = decode(self._pack.read(copy.length))
        return None if decoded is None else decoded[0]

    def _text_now(self, path: str) -> str | None:
        stamp = self._now[path]
        decoded = decode(self._read(path, stamp) or b"") if stamp.size <= self._max_file_bytes else None
        return None if decoded is None else decoded[0]

    def _differs(self, path: str, before: _Stamp, after: _Stamp) -> bool:
        if before == after and max(before.mtime, before.ctime) < self._began - YOUNG_NS:
            return False
        if (before.mode, before.size) != (after.mode, after.size):
            return True
        data = self._read(path, after) if path in self._copies else None
        if data is None:
            return before != after
        return hashlib.sha256(data).digest() != self._copies[path].digest

    def _read(self, path: str, stamp: _Stamp) -> bytes | None:
        try:
            if stat.S_ISLNK(stamp.mode):
                return os.fsencode(os.readlink(self.root / path))
            with open(os.path.join(self.root, path), "rb") as file:
                return file.read()
        except OSError:
            return None

    def _walk(self, must_enter: Callable[[str], bool]) -> tuple[dict[str, _Stamp], set[str], set[str]]:
        """Return the files, the folders not entered, and the paths that git ignores. Folders end in `/`."""
        stamps: dict[str, _Stamp] = {}
        skipped: set[str] = set()
        ignored: set[str] = set()
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(self.root / folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError:
                self.unreadable.add(folder)
                continue
            if folder and not must_enter(folder) and not FOREIGN_MARKERS.isdisjoint(entries):
                skipped.add(folder)
                continue
            if not folder or ".git" in entries:
                with contextlib.suppress(InputError):
                    ignored.update(folder + path for path in git.ignored(self.root / folder))
            for name, entry in entries.items():
                path = folder + name
                if name in _NEVER_ENTERED:
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    if stamp := _stamp(entry):
                        stamps[path] = stamp
                elif (path + "/" in ignored and not must_enter(path + "/")) or Path(entry) in self._left_out:
                    skipped.add(path + "/")
                else:
                    folders.append(path + "/")
        return stamps, skipped, ignored


def _stamp(entry: os.DirEntry[str]) -> _Stamp | None:
    """Return a file's stamp, or None if it has just gone or must not be opened (a pipe, socket or device)."""
    try:
        found = entry.stat(follow_symlinks=False)
    except OSError:
        return None
    if not stat.S_ISREG(found.st_mode) and not stat.S_ISLNK(found.st_mode):
        return None
    mode = stat.S_IFMT(found.st_mode) | (found.st_mode & stat.S_IXUSR)
    return _Stamp(mode, found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)


def _git_state(root: Path) -> dict[str, bytes]:
    state = {}
    for name, arguments in _GIT_STATE.items():
        try:
            output = git.run(root, *arguments)
        except InputError:
            output = b""
        state[name] = hashlib.sha256(output).digest()
    return state
