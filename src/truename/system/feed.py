"""A change feed that can be drained on demand: Linux's inotify, read directly.

The kernel queues an event before the write that caused it returns, so one non-blocking read sees every
earlier change, and an overflow is itself an event. Watcher libraries offer neither.
"""

from __future__ import annotations

import ctypes
import errno
import os
import struct
import sys
from dataclasses import dataclass

_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED_FROM, _MOVED_TO = 0x2, 0x4, 0x8, 0x40, 0x80
_CREATE, _DELETE, _DELETE_SELF, _MOVE_SELF = 0x100, 0x200, 0x400, 0x800
_UNMOUNT, _OVERFLOW, _IGNORED, _ONLY_FOLDERS, _IS_FOLDER = 0x2000, 0x4000, 0x8000, 0x1000000, 0x40000000
# A write through a memory map shows only when the file is closed.
_WRITTEN = _MODIFY | _ATTRIB | _CLOSE_WRITE
_WATCHED = _WRITTEN | _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE | _DELETE_SELF | _MOVE_SELF | _ONLY_FOLDERS
_HEADER = struct.Struct("iIII")
# On any other file system (NFS, 9p, FUSE, a virtual machine's share) another kernel can write unseen.
_LOCAL = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"}


@dataclass(frozen=True, slots=True)
class Event:
    folder: str
    name: str
    is_folder: bool


class Feed:
    """Once `broken`, for want of watches or on a shared file system, it stays so and must be closed."""

    def __init__(self, libc: ctypes.CDLL, descriptor: int) -> None:
        self._libc = libc
        self._descriptor = descriptor
        self._folders: dict[int, str] = {}
        self._mounts = _mounts()
        self.broken = False

    @classmethod
    def open(cls) -> Feed | None:
        """None where there is no such feed."""
        if sys.platform != "linux" or os.environ.get("TRUENAME_NO_FEED"):
            return None
        libc = ctypes.CDLL(None, use_errno=True)
        descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        return cls(libc, descriptor) if descriptor >= 0 else None

    def watch(self, path: str, label: str) -> None:
        """Watch one folder, not its subfolders. Events name it by `label`."""
        if self.broken:
            return
        mount = path if label else next((m for m in self._mounts if (path + "/").startswith(m + "/")), path)
        if self._mounts.get(mount, "tmpfs" if label else "") not in _LOCAL:
            self.broken = True
            return
        watch = self._libc.inotify_add_watch(self._descriptor, os.fsencode(path), _WATCHED)
        if watch >= 0:
            self._folders[watch] = label
        elif ctypes.get_errno() not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
            self.broken = True

    def drain(self) -> set[Event] | None:
        """Everything since the last drain. None if events were lost."""
        events: set[Event] = set()
        lost = False
        # Bounded, as a writer can be quicker than we are.
        for _ in range(64):
            try:
                data = os.read(self._descriptor, 1 << 16)
            except BlockingIOError:
                return None if lost else events
            at = 0
            while at < len(data):
                watch, mask, _cookie, size = _HEADER.unpack_from(data, at)
                at += _HEADER.size + size
                name = os.fsdecode(data[at - size : at].rstrip(b"\0"))
                folder = self._folders.pop(watch, None) if mask & _IGNORED else self._folders.get(watch)
                if mask & (_OVERFLOW | _UNMOUNT) or (folder == "" and not name):
                    lost = True
                elif folder is not None and name:
                    events.add(Event(folder, name, bool(mask & _IS_FOLDER)))
        return None

    def close(self) -> None:
        os.close(self._descriptor)


def _mounts() -> dict[str, str]:
    """Each mount point's file system, longest path first. The top one is ""."""
    try:
        with open("/proc/self/mounts", errors="surrogateescape") as table:
            rows = [row.split() for row in table]
    except OSError:
        return {}
    found = {row[1].replace("\\040", " ").rstrip("/"): row[2] for row in rows if len(row) > 2}
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))
