"""One root's files and servers, and the frame in which every call runs."""

from __future__ import annotations

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from truename.errors import InputError, ServerError, Stale, TruenameError
from truename.languages import Catalog
from truename.model import NOTE_CODES, Answer, worst
from truename.text.wording import listed
from truename.workspace.call import Call
from truename.workspace.config.load import Config
from truename.workspace.config.settings import Settings
from truename.workspace.context import Progress
from truename.workspace.files.snapshot import Snapshot
from truename.workspace.files.tracker import FileTracker
from truename.workspace.servers.pool import Pool

Work = Callable[[Call], Awaitable[Answer[Any]]]
_ATTEMPTS = 6
# Variables that name folders from which a project imports.
_SEARCH_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "NODE_PATH")
# Past the deadline, a feature has this long to hand over what it has.
_GRACE_SECONDS = 5


class Engine:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.config = Config(root)
        self._settings = Settings()
        self._catalog = Catalog({})
        self._files = FileTracker(root, self._settings, self._catalog)
        self._pool = Pool(root)
        # It may be out of date.
        self.latest: Snapshot | None = None
        self._returned: set[str] = set()
        # Held while a snapshot is taken, and by a call that must not be overtaken again.
        self._advancing = asyncio.Lock()
        self._check: asyncio.Task[Snapshot] | None = None

    async def run(self, work: Work, env: Mapping[str, str], progress: Progress) -> Answer[Any]:
        """Run a feature on a fresh snapshot. Whatever it raises or notes ends up in the answer."""
        try:
            self._configure(env)
            seconds = self._settings.call_timeout_ms / 1000
            async with asyncio.timeout(seconds + _GRACE_SECONDS):
                return await self._attempts(work, env, progress, time.monotonic() + seconds)
        except TimeoutError:
            message = "The call ran out of time before it had an answer; ask again, or raise callTimeoutMs."
            return ServerError("timeout", message).answer()
        except TruenameError as error:
            return error.answer()
        finally:
            if self._files.check_due and (self._check is None or self._check.done()):
                self._check = asyncio.create_task(self._checked())

    async def close(self) -> None:
        if self._check:
            await asyncio.wait([self._check])
        await self._pool.close()
        await asyncio.to_thread(self._files.close)

    def _configure(self, env: Mapping[str, str]) -> None:
        if not self.root.is_dir():
            raise InputError("bad_root", f"The root {self.root} is gone; start again in another folder.")
        settings = self.config.current()
        if settings is not self._settings:
            self._catalog = Catalog(settings.servers)
            self._settings = settings
            self._files.configure(settings, self._catalog)
        for name in _SEARCH_VARIABLES:
            for folder in filter(os.path.isabs, env.get(name, "").split(os.pathsep)):
                self._files.watch_environment(folder)

    async def _attempts(
        self, work: Work, env: Mapping[str, str], progress: Progress, end: float
    ) -> Answer[Any]:
        began = time.monotonic()

        def attempt(snapshot: Snapshot) -> Awaitable[Answer[Any]]:
            call = Call(
                root=self.root,
                settings=self._settings,
                catalog=self._catalog,
                snapshot=snapshot,
                pool=self._pool,
                env=env,
                deadline=end,
                began=began,
                progress=progress,
                returned=self._returned,
            )
            return _answer(work, call)

        changing: list[str] = []
        for number in range(_ATTEMPTS):
            try:
                async with self._advancing:
                    snapshot = await self._snapshot(sweep=number == _ATTEMPTS // 2)
                    # Other calls' snapshots have outdated this one's twice, so now they wait.
                    if number >= 2:
                        return await attempt(snapshot)
                return await attempt(snapshot)
            except* Stale as group:
                changing += (str(error) for error in group.exceptions if str(error) in snapshot.files)
        what = listed(changing) or "Files"
        raise ServerError("stale", f"{what} kept changing while the answer was worked out; ask again.")

    async def _snapshot(self, *, sweep: bool) -> Snapshot:
        quick = None if sweep else self._files.unchanged()
        snapshot = self.latest = quick or await asyncio.to_thread(self._files.refresh, sweep=sweep)
        return snapshot

    async def _checked(self) -> Snapshot:
        async with self._advancing:
            return await self._snapshot(sweep=True)


async def _answer(work: Work, call: Call) -> Answer[Any]:
    failed = False
    try:
        answer = await work(call)
    except TruenameError as error:
        answer, failed = error.answer(), True
    except ExceptionGroup as group:
        ours, others = group.split(TruenameError)
        if others or not ours:
            raise
        first: Any = ours
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        answer = first.answer()
    # A failure that is the answer's own is not repeated for each step that met it.
    told = tuple(one.message for one in (*answer.notes, answer.error) if one)
    fresh = (note for note in call.notes if not (failed and note.message.endswith(told)))
    answer.notes = list(dict.fromkeys((*answer.notes, *fresh, *call.settings.notes)))
    answer.status = worst(answer.status, *(NOTE_CODES[note.code][0] for note in answer.notes))
    return answer
