"""Writing files so that they survive a crash and keep what the system knows about them."""

from __future__ import annotations

import contextlib
import ctypes
import errno
import os
import secrets
import stat
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
# How long Windows gets to release a file that a reader, an indexer or a virus scanner has open.
_HELD_SECONDS = 2.0
_LONGEST_PART = 255
_LONGEST_PATH = {"darwin": 1023, "win32": 32_766}.get(sys.platform, 4095)
_AT_FDCWD = -100
# RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS.
_EXCHANGE = 2


def write_new(path: Path, data: bytes, mode: int | None = None, *, durable: bool = True) -> None:
    """Create a file that must not exist. Without a mode, the umask decides."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    with open(os.open(path, flags, 0o666 if mode is None else 0o600), "wb") as file:
        file.write(data)
        file.flush()
        if durable:
            os.fsync(file.fileno())
    if mode is not None:
        os.chmod(path, mode)


def write_whole(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Write one of our own files, private to the user. Readers see all of it or none."""
    staged = path.with_name(f"{path.name}.{secrets.token_hex(4)}.tmp")
    try:
        write_new(staged, data, 0o600, durable=durable)
        replace(staged, path)
    except BaseException:
        with contextlib.suppress(OSError):
            staged.unlink()
        raise
    if durable:
        sync(path.parent)


def read_whole(path: Path) -> bytes:
    """Return the bytes of a file that `write_whole` may be replacing. Windows cannot open it meanwhile."""
    return _when_released(path.read_bytes)


def replace(source: Path, target: Path) -> None:
    """Rename a file over another, waiting a moment on Windows if either is open."""
    _when_released(lambda: os.replace(source, target))


def remove(path: Path) -> None:
    """Delete a file or a link, if there is one. Windows deletes none that is read-only or open."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        if sys.platform == "win32" and not path.is_symlink():
            os.chmod(path, stat.S_IWRITE)
        _when_released(lambda: os.unlink(path))


def place(staged: Path, path: Path) -> None:
    """Rename a file to a path that must be free. Raises `FileExistsError` if it is not."""
    if sys.platform == "win32":
        _when_released(lambda: os.rename(staged, path))
        return
    try:
        os.link(staged, path, follow_symlinks=False)
    except OSError:
        # Some file systems have no hard links.
        if os.path.lexists(path):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path)) from None
        os.replace(staged, path)
    else:
        os.unlink(staged)


def swap(staged: Path, path: Path, aside: Path) -> None:
    """Put a staged file in the place of another, which goes to `aside` with whatever was last saved to it.

    Where the system cannot exchange two files, `path` is absent for a moment, and `FileExistsError` says
    that something else has created it meanwhile.
    """
    replace(staged, aside)
    if not _exchange(aside, path):
        replace(aside, staged)
        replace(path, aside)
        place(staged, path)


def _exchange(one: Path, other: Path) -> bool:
    """Exchange two files in one step. False if that fails, as it does where it is not supported."""
    first, second = os.fsencode(one), os.fsencode(other)
    with contextlib.suppress(AttributeError):
        if sys.platform == "linux":
            return not ctypes.CDLL(None).renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _EXCHANGE)
        if sys.platform == "darwin":
            return not ctypes.CDLL(None).renamex_np(first, second, _EXCHANGE)
    return False


def _when_released(action: Callable[[], T]) -> T:
    """Do something to a file, which Windows refuses for as long as another program holds it."""
    deadline = time.monotonic() + _HELD_SECONDS
    while True:
        try:
            return action()
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if time.monotonic() > deadline:
                error.strerror = "another program has it open, or access is denied"
                raise
        time.sleep(0.02)


def share_inode(source: Path, target: Path) -> bool:
    """Try to make a hard link. On Windows none is made, as an open file would then hold both names."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.link(source, target)
            return True
    return False


def overwrite(path: Path, data: bytes) -> None:
    """Write in place. It cuts the file last, so that undoing a failed write needs no new space."""
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())


def sync(path: Path) -> None:
    """Make a file's content or a folder's entries durable, where the system can."""
    with contextlib.suppress(OSError):
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def is_too_long(path: Path) -> bool:
    """Whether the system cannot hold a file at this absolute path, for its length or that of a part."""
    measure = len if sys.platform == "win32" else lambda text: len(os.fsencode(text))
    return measure(str(path)) > _LONGEST_PATH or any(measure(part) > _LONGEST_PART for part in path.parts)


def is_read_only(path: Path) -> bool:
    """A file without a write bit counts as read-only even for the superuser, who could write it."""
    if sys.platform == "win32" and path.is_dir():
        # There the attribute only marks a folder that Explorer has customised.
        return False
    return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def must_keep_inode(path: Path) -> bool:
    """Whether replacing this file with a new one would fail, or cut its hard links, or change its owner."""
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode):
        return False
    if status.st_nlink > 1 or is_read_only(path.parent):
        return True
    # A file that is mounted on its own, as containers do, cannot be renamed over.
    if sys.platform == "linux" and status.st_dev != path.parent.stat().st_dev:
        return True
    if sys.platform == "win32":
        try:
            # A file that another program keeps open cannot be renamed, even to its own name.
            _when_released(lambda: os.rename(path, path))
        except PermissionError:
            return True
    elif os.geteuid() != 0:
        return status.st_uid != os.geteuid() or status.st_gid not in (os.getegid(), *os.getgroups())
    return False


def copy_attributes(source: Path, target: Path) -> None:
    """Give a new file the owner and extended attributes (ACLs among them) of the one it replaces."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            status, made = source.stat(), target.stat()
            if (status.st_uid, status.st_gid) != (made.st_uid, made.st_gid):
                os.chown(target, status.st_uid, status.st_gid)
                os.chmod(target, stat.S_IMODE(made.st_mode))
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            for name in os.listxattr(source):
                os.setxattr(target, name, os.getxattr(source, name))
