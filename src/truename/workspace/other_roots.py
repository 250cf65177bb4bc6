"""Other roots that a question may move to: the repository's worktrees, and `extraRoots`."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from truename import git
from truename.workspace.config.settings import Settings
from truename.workspace.files import confine

_PATH_KEYS = ("file_path", "new_path")


def other_root(root: Path, settings: Settings, arguments: Mapping[str, Any]) -> Path | None:
    """Return the root to which a call's first path belongs, if that is not this one.

    Asks git only if it must.
    """
    given = next(_paths(arguments), None)
    if given is None:
        return None
    path = confine.real_path(root, given)
    if (inside := confine.relative(root, path)) is not None:
        # Every call with a path comes here, and strings are several times quicker than paths.
        names = inside.split("/") if inside else []
        between = (os.path.join(root, *names[:depth]) for depth in range(len(names), 0, -1))
        return next((Path(folder) for folder in between if git.is_worktree(folder)), None)
    extra = (Path(os.path.realpath(root / os.path.expanduser(folder))) for folder in settings.extra_roots)
    # A root may lie below the git top; its own worktree is then no neighbour.
    trees = (tree for tree in git.worktrees(root) if not root.is_relative_to(tree) or git.is_worktree(root))
    holders = [folder for folder in (*extra, *trees) if path.is_relative_to(folder)]
    return max(holders, key=lambda folder: len(folder.parts), default=None)


def absolute(root: Path, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments with every path made absolute, so that they mean the same under another root."""
    moved = dict(arguments)
    for key, value in arguments.items():
        if key in _PATH_KEYS:
            moved[key] = str(confine.real_path(root, value))
        elif key == "paths":
            moved[key] = [str(confine.real_path(root, path)) for path in value]
        elif key in ("edits", "files"):
            moved[key] = [absolute(root, item) for item in value]
    return moved


def _paths(arguments: Mapping[str, Any]) -> Iterator[str]:
    yield from (arguments[key] for key in _PATH_KEYS if key in arguments)
    yield from arguments.get("paths", ())
    yield from (item["file_path"] for key in ("edits", "files") for item in arguments.get(key, ()))
