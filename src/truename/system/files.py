"""Writing files so that they survive a crash and keep what the system knows about them."""

from __future__ import annotations

import contextlib
import os
import secrets
import stat
import sys
from pathlib import Path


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
        os.replace(staged, path)
    except BaseException:
        with contextlib.suppress(OSError):
            staged.unlink()
        raise
    if durable:
        sync(path.parent)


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


def is_read_only(path: Path) -> bool:
    """A file without a write bit counts as read-only even for the superuser, who could write it."""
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
    if sys.platform != "win32" and os.geteuid() != 0:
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
