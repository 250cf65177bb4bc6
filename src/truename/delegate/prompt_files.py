"""Confining the paths that a request names to the project, and reading its prompt files."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from truename import git
from truename.api import Workspace
from truename.errors import InputError
from truename.text.encoding import decode
from truename.workspace import other_roots
from truename.workspace.edits.plan import guard
from truename.workspace.files import confine

PROMPT_LIMIT = 8 * 1024 * 1024


class RootedPath(NamedTuple):
    path: Path
    # The root that holds it: ours, a worktree or an extra root. None if it lies outside them all.
    root: Path | None


class PromptFile(NamedTuple):
    text: str
    place: RootedPath
    digest: str


def locate(workspace: Workspace, given: str) -> RootedPath:
    """Return where a path really leads. Raises if it leaves the roots that every tool is confined to."""
    settings, path = workspace.settings, confine.real_path(workspace.root, given)
    root = other_roots.other_root(workspace.root, settings, {"file_path": given}) or workspace.root
    confine.resolve(
        root, given if root == workspace.root else str(path), anywhere=settings.allow_outside_workspace
    )
    return RootedPath(path, root if path.is_relative_to(root) else None)


def related_roots(workspace: Workspace) -> set[Path]:
    extra = (
        confine.real_path(workspace.root, os.path.expanduser(root)) for root in workspace.settings.extra_roots
    )
    return {workspace.root, *git.worktrees(workspace.root), *extra}


def read_prompt(workspace: Workspace, given: str) -> PromptFile:
    place = locate(workspace, given)
    if not place.path.is_file():
        raise InputError("unreadable_file", f"{given} is not a file; name one that holds the text.")
    try:
        with open(place.path, "rb") as file:
            data = file.read(PROMPT_LIMIT + 1)
    except OSError as error:
        raise InputError("unreadable_file", f"{given} cannot be read ({error.strerror}).") from error
    check_size(len(data), given)
    if (decoded := decode(data)) is None:
        raise InputError("unreadable_file", f"{given} is not text; save it as UTF-8.")
    return PromptFile(decoded[0], place, hashlib.sha256(data).hexdigest())


def check_size(size: int, what: str, way: str = "split it, or name files for the agent to read") -> None:
    if size > PROMPT_LIMIT:
        raise InputError(
            "limit", f"{what} is larger than {PROMPT_LIMIT >> 20} MB, so nothing was sent; {way}."
        )


def check_deletable(file: PromptFile) -> None:
    path, root = file.place
    if root:
        guard(root, path.relative_to(root).as_posix())
