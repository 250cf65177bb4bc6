"""Questions to git. Nothing here changes a repository, its index or its stash."""

from __future__ import annotations

import hashlib
import os
import subprocess
import unicodedata
from pathlib import Path

from truename.errors import InputError
from truename.system import processes

_TIMEOUT = 60
# A hook's environment points git at one repository, whatever folder it is run in.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Versions 2 and 3 of the index hold each path whole. Version 4 compresses them.
_PLAIN_INDEX_HEADERS = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")


def run(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """Run git in a folder and return its output. Blocks. Raises `InputError` with git's own words."""
    program = processes.on_path("git", os.environ)
    if not program:
        raise InputError("git", "git could not be run (it is not on PATH); check that it is installed.")
    env = {key: value for key, value in os.environ.items() if key not in _REDIRECTS}
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "GIT_TERMINAL_PROMPT": "0"}
    # A repository's config can name a program as its file monitor.
    command = [program, "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=env, input=stdin, capture_output=True, timeout=_TIMEOUT
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError("git", f"git could not be run ({error}); check that it is installed.") from error
    if done.returncode:
        words = " ".join(done.stderr.decode(errors="replace").split())[:300]
        raise InputError("git", f"git {arguments[0]} failed: {words or f'exit {done.returncode}'}")
    return done.stdout


def paths(folder: Path, *arguments: str) -> list[str]:
    """The paths printed by a command that was given `-z`."""
    return [os.fsdecode(path) for path in run(folder, *arguments).split(b"\0") if path]


def ignored(folder: Path) -> list[str]:
    """Ignored files, and ignored folders without their content. A folder ends in `/`."""
    listed = paths(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    # git also lists a folder that merely holds nothing but ignored files, and then those files too.
    holders = {path.rstrip("/").rpartition("/")[0] + "/" for path in listed}
    return [path for path in listed if path not in holders]


def tracks(folder: Path, path: Path) -> bool:
    """Whether a repository may track this file, which is given absolutely or from `folder`.

    This guards against running a program that came with a checkout, so it is true when that cannot be told.
    Every repository above the file is asked, at its top: a folder inside it can pose as a bare repository.
    """
    file = folder / path
    try:
        return any(_lists(top, file) for top in file.parents if _is_top(top))
    except OSError:
        return True


def _is_top(folder: Path) -> bool:
    """Whether a checkout begins here. Sandboxes leave an empty `.git` in folders that are none."""
    marker = folder / ".git"
    return any(marker.iterdir()) if marker.is_dir() else os.path.lexists(marker)


def _lists(top: Path, file: Path) -> bool:
    """Whether the index of `top` has this file, under any spelling that the file system takes for it."""
    wanted = _folded(file.relative_to(top).as_posix())
    try:
        listed = [top / path for path in paths(top, "ls-files", "-z") if _folded(path) == wanted]
    except InputError:
        return _index_may_list(top, wanted)
    return any(os.path.lexists(one) and os.path.samestat(one.lstat(), file.lstat()) for one in listed)


def _index_may_list(top: Path, folded_path: str) -> bool:
    """Search the index's bytes, for when git is missing or refuses a checkout of another owner.

    Overriding that refusal would let the other owner's config run programs; reading the index runs nothing.
    Only an index that is whole, in one file and uncompressed can show that a path is absent.
    """
    store = top / ".git"
    if store.is_file():
        store = top / os.fsdecode(store.read_bytes()).removeprefix("gitdir:").strip()
    index = (store / "index").read_bytes()
    whole = any(
        hashlib.new(name, index[:-size], usedforsecurity=False).digest() == index[-size:]
        for name, size in (("sha1", 20), ("sha256", 32))
    )
    if not whole or not index.startswith(_PLAIN_INDEX_HEADERS) or any(store.glob("sharedindex.*")):
        return True
    return folded_path + "\0" in _folded(index.decode(errors="surrogateescape"))


def _folded(path: str) -> str:
    """A path without the differences that macOS and Windows ignore: case, and the encoding of accents."""
    return unicodedata.normalize("NFD", path).casefold()


def worktrees(folder: Path) -> list[Path]:
    """Every worktree of the repository, by its real path. Empty outside a repository."""
    try:
        lines = os.fsdecode(run(folder, "worktree", "list", "--porcelain")).split("\n")
    except InputError:
        return []
    return [Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")]


def is_worktree(folder: Path | str) -> bool:
    """Return whether a folder is a linked worktree: its `.git` is a file that leads to a `commondir`."""
    try:
        with open(os.path.join(folder, ".git"), encoding="utf-8", errors="replace") as file:
            pointer = file.read(4096).removeprefix("gitdir:").strip()
        return os.path.exists(os.path.join(folder, pointer, "commondir"))
    except (OSError, ValueError):
        return False
