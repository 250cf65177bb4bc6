"""Starting a task's runner, and following any task from any process."""

from __future__ import annotations

import asyncio
import contextlib
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator

from truename.delegate import records, verify
from truename.delegate.job import GO_ON, RUNNER, SHARED, Job
from truename.delegate.outcome import failure
from truename.delegate.records import Task
from truename.errors import InputError, TruenameError
from truename.system import descendants, processes

Progress = Callable[[str, float | None], None]
_POLL_SECONDS = (0.02, 0.25)
_HEARTBEAT_SECONDS = 10
_START_SECONDS = 30


class Launch:
    """A started runner. It cancels its task if we close it, or die, before calling `let_go`."""

    def __init__(self, job: Job) -> None:
        """Start the runner, and block until the task has a record."""
        self.task_id = job.task.task_id = records.new_id()
        job.task.started_at = time.time()
        folder = records.folder_of(self.task_id)
        with open(folder / "runner.txt", "wb") as output:
            # With -P, no file of the working folder can pose as a module.
            command = [sys.executable, "-P", "-m", RUNNER]
            runner = processes.start_detached(command, stdin=subprocess.PIPE, stdout=output, stderr=output)
        # Collects its exit status, should it end before we do.
        threading.Thread(target=runner.wait, daemon=True).start()
        assert runner.stdin
        self._pipe = runner.stdin
        self._send(job.encode())
        deadline = time.monotonic() + _START_SECONDS
        while runner.returncode is None and time.monotonic() < deadline:
            if records.is_recorded(self.task_id):
                return
            time.sleep(_POLL_SECONDS[0])
        if not records.is_recorded(self.task_id):
            runner.kill()
            self.close()
            raise TruenameError("internal", f"The task could not be started; see {folder / 'runner.txt'}.")

    def let_go(self) -> None:
        self._send(GO_ON)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._pipe.close()

    def _send(self, data: bytes) -> None:
        with contextlib.suppress(OSError):  # The runner has ended, which its record shows.
            self._pipe.write(data)
            self._pipe.flush()


def read(task_id: str) -> Task:
    """Return a task's state. If its runner was killed, end its other processes and record that. Blocks."""
    task = records.load(task_id)
    if task.status != "running":
        return task
    if not records.try_lock(lock := records.alive_lock(task_id)):
        task.elapsed_seconds = round(max(task.elapsed_seconds, time.time() - task.started_at), 2)
        return task
    try:
        task = records.load(task_id)
        if task.status == "running":
            descendants.end(descendants.still_running(records.load_processes(task_id)), SHARED)
            task.status = "partial" if task.response and not task.error else "failed"
            message = "The task's own process was killed, which ended it. Its log shows how far it got."
            task.error = task.error or failure("interrupted", message)
            if task.root:
                task.verification = verify.not_done("The task was interrupted before the tree was compared.")
            records.save(task)
        return task
    finally:
        lock.release()


def read_all() -> Iterator[Task]:
    for task in records.load_all():
        with contextlib.suppress(InputError):
            yield read(task.task_id) if task.status == "running" else task


def running() -> list[Task]:
    return [task for task in read_all() if task.status == "running"]


async def follow(task_id: str, until: float, progress: Progress) -> Task:
    """Wait for a task's end, or for that time on the monotonic clock. Each new step is progress."""
    told: list[str] = []
    began = last_told = time.monotonic()
    while True:
        task = await asyncio.to_thread(read, task_id)
        now = time.monotonic()
        if task.status != "running" or now >= until:
            return task
        news = [activity for activity in task.recent if activity not in told] if told else task.recent[-1:]
        if not news and now - last_told >= _HEARTBEAT_SECONDS:
            news = [f"still running after {task.elapsed_seconds:.0f} s ({''.join(task.recent[-1:])})"]
        for activity in news:
            progress(f"task {task_id}: {activity}", None)
            last_told = now
        told = task.recent
        quick, slow = _POLL_SECONDS
        await asyncio.sleep(min(until - now, max(quick, min(slow, (now - began) / 20))))
