"""git's answers. Nothing here changes a repository, its index or its stash."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from truename.errors import InputError

_TIMEOUT = 60
# A hook's environment points git at one repository, whatever folder it is run in.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def run(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
    """git's output. Blocks. Raises `InputError` with git's own words."""
    env = {key: value for key, value in os.environ.items() if key not in _REDIRECTS}
    env |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "GIT_TERMINAL_PROMPT": "0"}
    # A repository's config can name a program as its file monitor.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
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
    """Whether the repository at `folder` tracks this file. False outside a repository."""
    try:
        return bool(run(folder, "ls-files", "-z", "--", str(path)))
    except InputError:
        return False


def worktrees(folder: Path) -> list[Path]:
    """Every worktree of the repository, by its real path. Empty outside a repository."""
    try:
        lines = os.fsdecode(run(folder, "worktree", "list", "--porcelain")).split("\n")
    except InputError:
        return []
    return [Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree ")]
