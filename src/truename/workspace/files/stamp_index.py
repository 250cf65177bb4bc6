"""The stamps of many files in a git index of our own, so that git's threads compare them with the disk.

That takes a third of the time of a loop in Python. No file is read, and the project's repository has no part.
"""

from __future__ import annotations

import hashlib
import os
import struct
import tempfile
from collections.abc import Iterable
from pathlib import Path

from truename import git
from truename.errors import InputError
from truename.workspace.files.contents import Stamp, stamp_of

_SETTINGS = ("checkStat=default", "trustctime=true", "preloadIndex=true", "fileMode=false")
# An entry for a file that does not exist. That git lists it shows that git has read the index.
_CANARY = "truename-canary/absent"
_PLAIN_FILE = 0o100644
# Git takes any other id beside a size of 0 as a sign that the file must be read.
_EMPTY_BLOB = hashlib.sha1(b"blob 0\0", usedforsecurity=False).digest()
_LONGEST_NAME = 0xFFF


class StampIndex:
    """Git may compare only whole seconds, so no file may be younger than that when the index is made."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        """Raises `OSError` or `InputError` if git cannot do this here. Blocks."""
        self._root = root
        self._folder = tempfile.TemporaryDirectory(prefix="truename-stamps-", ignore_cleanup_errors=True)
        self.stamps: dict[str, Stamp] = {}
        entries = {os.fsencode(_CANARY): _entry(_CANARY, os.stat(root))}
        for path in paths:
            try:
                status = os.lstat(f"{root}/{path}")
            except OSError:
                continue
            self.stamps[path], entries[os.fsencode(path)] = stamp_of(status), _entry(path, status)
        index = (
            b"DIRC"
            + struct.pack(">2L", 2, len(entries))
            + b"".join(map(entries.__getitem__, sorted(entries)))
        )
        git.run(Path(self._folder.name), "init", "--bare", "--template=", "--object-format=sha1")
        Path(self._folder.name, "index").write_bytes(
            index + hashlib.sha1(index, usedforsecurity=False).digest()
        )

        # Where git's stamps are not ours, as on Windows, it lists every file.
        if (listed := self.differing()) is None or len(listed) > len(self.stamps) // 2:
            self.close()
            raise OSError("git does not read these stamps")

    def differing(self) -> set[str] | None:
        """Return the files whose stamp may be another by now, or None if git cannot tell. Blocks."""
        options = [word for setting in _SETTINGS for word in ("-c", f"core.{setting}")]
        options += (f"--git-dir={self._folder.name}", f"--work-tree={self._root}")
        try:
            listed = set(git.paths(self._root, *options, "diff-files", "--name-only", "-z"))
        except InputError:
            return None
        return listed - {_CANARY} if _CANARY in listed else None

    def close(self) -> None:
        self._folder.cleanup()


def _entry(path: str, status: os.stat_result) -> bytes:
    """Return one file's entry in version 2 of the index's format."""
    times = (part for time in (status.st_ctime_ns, status.st_mtime_ns) for part in divmod(time, 10**9))
    numbers = (
        *times,
        status.st_dev,
        status.st_ino,
        _PLAIN_FILE,
        status.st_uid,
        status.st_gid,
        status.st_size,
    )
    name = os.fsencode(path)
    head = struct.pack(">10L20sH", *(n % 2**32 for n in numbers), _EMPTY_BLOB, min(len(name), _LONGEST_NAME))
    return head + name + bytes(8 - (len(head) + len(name)) % 8)
