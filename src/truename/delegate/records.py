"""Tasks on disk. Any process can read one, and only its runner writes it, for as long as that lives."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from truename.delegate.outcome import Failure, TaskStatus
from truename.errors import InputError
from truename.system.files import read_whole, write_whole
from truename.system.folders import make_private, state_folder

FORMAT = 1
KEPT_DAYS = 14
KEPT_TASKS = 200
_ID = re.compile(r"[0-9]{6}-[0-9]{6}-[0-9a-f]{6}")
# The keys that a result always has, even when they are empty.
_RESULT = (
    "status",
    "task_id",
    "conversation_id",
    "resume_latest",
    "workspace",
    "model",
    "exit_code",
    "elapsed_seconds",
    "response",
    "error",
    "denied_actions",
    "usage",
    "verification",
)


@dataclass
class Task:
    """A task's state and, once it has ended, its result."""

    task_id: str
    kind: str = "ask"
    status: TaskStatus = "running"
    # The start of the prompt, to tell tasks apart in a list.
    title: str = ""
    # The root whose tree is compared, and the folder that `agy` runs in. None for `workspace: none`.
    root: str | None = None
    workspace: str | None = None
    profile: str = ""
    writing: bool = False
    model: str = ""
    conversation_id: str | None = None
    resume_latest: bool = False
    started_at: float = 0.0
    elapsed_seconds: float = 0.0
    exit_code: int | None = None
    response: str = ""
    error: Failure | None = None
    denied_actions: list[dict[str, Any]] = field(default_factory=list)
    usage: dict[str, Any] | None = None
    verification: dict[str, Any] | None = None
    artifact: str | None = None
    notes: list[str] = field(default_factory=list)
    # How many steps there were, and the latest of them.
    steps: int = 0
    recent: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form of the result."""
        data = {name: getattr(self, name) for name in (*_RESULT, "kind", "writing")}
        return data | {name: value for name in ("artifact", "notes") if (value := getattr(self, name))}


def agent_folder() -> Path:
    return state_folder().absolute() / "agent"


def folder_of(task_id: str) -> Path:
    if not _ID.fullmatch(task_id):
        raise _unknown(task_id)
    return agent_folder() / "tasks" / task_id


def new_id() -> str:
    """Return a new task's id, having made its folder. Ids sort by time."""
    task_id = f"{time.strftime('%y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(3)}"
    make_private(folder_of(task_id))
    return task_id


def save(task: Task) -> None:
    data = json.dumps({"format": FORMAT, **vars(task)}).encode()
    for attempts_left in reversed(range(50)):
        try:
            return write_whole(folder_of(task.task_id) / "task.json", data, durable=task.status != "running")
        except PermissionError:  # Windows replaces no file that a reader has open.
            if not attempts_left:
                raise
            time.sleep(0.02)
    return None


def is_recorded(task_id: str) -> bool:
    return (folder_of(task_id) / "task.json").exists()


def load(task_id: str) -> Task:
    """Return the record as last written. `tasks.read` also checks whether `running` is still true."""
    file = folder_of(task_id) / "task.json"
    try:
        data = json.loads(read_whole(file))
        if data["format"] != FORMAT:
            way = "Read it with the version of Truename that wrote it."
            raise InputError("unreadable_file", f"Task {task_id} is stored in format {data['format']}. {way}")
        known = {member.name for member in dataclasses.fields(Task)}
        return Task(**{name: value for name, value in data.items() if name in known})
    except FileNotFoundError:
        raise _unknown(task_id) from None
    except (OSError, ValueError, TypeError, KeyError) as error:
        message = f"The record {file} is damaged ({error}). The task's log is beside it."
        raise InputError("unreadable_file", message) from error


def _unknown(task_id: str) -> InputError:
    way = (
        f"`truename agent tasks`, or task-status with no id, lists them; they are kept for {KEPT_DAYS} days."
    )
    return InputError("not_found", f"There is no task {task_id[:60]!r}. {way}")


def ids() -> list[str]:
    """Return every task's id, the newest first."""
    try:
        return sorted(filter(_ID.fullmatch, os.listdir(agent_folder() / "tasks")), reverse=True)
    except FileNotFoundError:
        return []


def load_all() -> Iterator[Task]:
    """Yield every readable record, in the order of `ids`."""
    for task_id in ids():
        with contextlib.suppress(InputError):
            yield load(task_id)


def save_processes(task_id: str, identities: list[tuple[int, float]]) -> None:
    with contextlib.suppress(OSError):
        write_whole(folder_of(task_id) / "processes.json", json.dumps(identities).encode(), durable=False)


def load_processes(task_id: str) -> list[tuple[int, float]]:
    try:
        return [(pid, began) for pid, began in json.loads(read_whole(folder_of(task_id) / "processes.json"))]
    except (OSError, ValueError, TypeError):
        return []


def request_cancel(task_id: str) -> None:
    (folder_of(task_id) / "cancel").touch()


def cancel_requested(task_id: str) -> bool:
    return (folder_of(task_id) / "cancel").exists()


def alive_lock(task_id: str) -> BaseFileLock:
    """Return the lock that a living runner holds. Unlike a pid, it cannot outlast its process."""
    return FileLock(folder_of(task_id) / "alive.lock", thread_local=False)


def writer_lock(checkout: str) -> BaseFileLock:
    name = hashlib.sha256(os.fsencode(checkout)).hexdigest()[:16]
    return FileLock(make_private(agent_folder() / "writers") / f"{name}.lock", thread_local=False)


def try_lock(lock: BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return False
    return True


def purge() -> None:
    """Delete ended tasks that are old, or past the count."""
    oldest = time.time() - KEPT_DAYS * 86400
    for place, task_id in enumerate(ids()):
        with contextlib.suppress(OSError):
            folder = folder_of(task_id)
            record = folder / "task.json"
            if place < KEPT_TASKS and (record if record.exists() else folder).stat().st_mtime > oldest:
                continue
            if try_lock(lock := alive_lock(task_id)):
                lock.release()
                shutil.rmtree(folder)
