"""The files that we ourselves read and write for a task: prompts, and the saved answer."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from truename import git
from truename.api import Workspace
from truename.delegate.job import Job
from truename.delegate.outcome import TaskStatus
from truename.errors import InputError
from truename.system.files import write_new
from truename.text.encoding import decode
from truename.workspace import confine, neighbours
from truename.workspace.edits.plan import guard

PROMPT_LIMIT = 8 * 1024 * 1024
_ARTIFACTS = ".antigravity/artifacts"


class Place(NamedTuple):
    path: Path
    # The root that holds it: ours, a worktree or an extra root. None if it lies outside them all.
    root: Path | None


class PromptFile(NamedTuple):
    text: str
    place: Place
    digest: str


def locate(workspace: Workspace, given: str) -> Place:
    """Where a path really leads, under the confinement that every tool has."""
    settings, path = workspace.settings, confine.real_path(workspace.root, given)
    root = neighbours.other_root(workspace.root, settings, {"file_path": given}) or workspace.root
    confine.resolve(
        root, given if root == workspace.root else str(path), anywhere=settings.allow_outside_workspace
    )
    return Place(path, root if path.is_relative_to(root) else None)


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


def artifact_folder(root: Path) -> Path:
    """Raises if a link would lead it elsewhere."""
    folder = confine.real_path(root, _ARTIFACTS)
    if folder != root / _ARTIFACTS:
        raise InputError(
            "outside_root", f"{_ARTIFACTS} is behind a link; make it a plain folder, or do not save."
        )
    return folder


def finish(job: Job, status: TaskStatus) -> None:
    """Save the answer, and delete the prompt files. A failure here is a note: the answer still stands."""
    task = job.task
    if job.artifact_root and task.response:
        try:
            folder = artifact_folder(Path(job.artifact_root))
            folder.mkdir(parents=True, exist_ok=True)
            write_new(folder / f"{task.task_id}.md", task.response.encode())
            task.artifact = f"{_ARTIFACTS}/{task.task_id}.md"
        except (OSError, InputError) as error:
            task.notes.append(f"The response was not saved as an artifact: {error}")
    if job.cleanup and status not in ("succeeded", "partial"):
        task.notes.append("The prompt files were kept, so that the task can be given again.")
        return
    for path, digest in job.cleanup.items():
        try:
            if (
                os.path.realpath(path) == path
                and hashlib.sha256(Path(path).read_bytes()).hexdigest() == digest
            ):
                os.unlink(path)
            else:
                task.notes.append(f"{path} was kept, as it has changed since it was read.")
        except FileNotFoundError:
            continue
        except OSError as error:
            task.notes.append(f"{path} could not be deleted ({error.strerror}).")
