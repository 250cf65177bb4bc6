"""One server instance across its lives: starting it, falling back, and backing off when it crashes."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Hashable, Sequence

from truename.errors import ServerError, Unavailable
from truename.languages import Language, discovery
from truename.languages.projects import ServerScope
from truename.lsp import LspClient
from truename.system import processes
from truename.workspace.context import Context
from truename.workspace.servers import launch
from truename.workspace.servers.capacity import Capacity
from truename.workspace.servers.file_sync import Mirror
from truename.workspace.servers.launch import Candidate

LONGEST_BACK_OFF = 30
# After a time-out, how long a server has to show any sign of life.
_LIFE_SIGN_SECONDS = 1.0
_LEAST_WORK_SECONDS = 0.02
# A server that has logged an exception as it starts, and then does no work for this long, has failed.
_IDLE_SECONDS = 2.0
_log = logging.getLogger(__name__)


class Supervisor:
    def __init__(
        self,
        capacity: Capacity,
        key: Hashable,
        language: Language,
        folder: str,
        found: Sequence[Candidate],
        *,
        companion: bool,
    ) -> None:
        self.key = key
        self.language = language
        self.folder = folder
        self.companion = companion
        self.candidates = found
        # The running server, and the candidate that ran last.
        self.mirror: Mirror | None = None
        self.chosen = found[0]
        # Requests and overlays in hand. While there are any it is not evicted.
        self.users = 0
        self.used_at = 0.0
        # Crashes since its last answer, and what the last failure said.
        self.failures = 0
        self.failed_at = -math.inf
        self.last_error = ""
        # Every candidate exited before the handshake, as a toolchain's stub does.
        self.unstartable = False
        self.capacity = capacity
        self._starting: asyncio.Task[Mirror] | None = None
        self._stopping: asyncio.Task[None] | None = None
        self._examining: asyncio.Task[None] | None = None
        self._claim = contextlib.ExitStack()

    @property
    def starting(self) -> bool:
        return self._starting is not None and not self._starting.done()

    @property
    def busy(self) -> bool:
        return bool(self.users) or self.starting

    def crashed(self, attempts: int) -> bool:
        recent = time.monotonic() - self.failed_at < LONGEST_BACK_OFF
        return self.mirror is None and self.failures > attempts and recent

    def back_off(self, attempts: int) -> float:
        """Return the seconds until the next start: none for the first restart, then 1, 2, 4 ... 30."""
        if self.failures <= min(attempts, 1):
            return 0
        pause: int = min(LONGEST_BACK_OFF, 2 ** max(0, self.failures - 2))
        return max(0.0, self.failed_at + pause - time.monotonic())

    def refusal(self, context: Context) -> Unavailable:
        advice = discovery.advice(self.language, context.env)
        return Unavailable(
            "not_installed", f"No {self.language.name} server starts. {self.last_error} {advice}"
        )

    @property
    def at_hand(self) -> Mirror | None:
        """The running server, if `running` would return it without a wait."""
        return self.mirror if self._examining is None or self._examining.done() else None

    async def running(self, context: Context, scope: ServerScope) -> Mirror:
        """Return the running server. A start goes on even if the caller stops waiting for it."""
        if self._examining and not self._examining.done():
            await asyncio.shield(self._examining)
        if self.mirror:
            return self.mirror
        if self._starting is None or self._starting.done():
            attempts = context.settings.max_restart_attempts
            if self.failures > attempts and (seconds := self.back_off(attempts)):
                raise ServerError(
                    "crashed",
                    f"{self.last_error} It has failed {self.failures} times in a row, and is tried again in "
                    f"{math.ceil(seconds)} s, or at once after `truename restart {self.language.id}`.",
                )
            self._starting = self.capacity.spawn(self._start(context, scope, self.back_off(attempts)))
        starting = self._starting
        context.progress(f"Starting {self.chosen.spec.name}", None)
        await asyncio.wait([starting])
        if starting.cancelled():
            raise ServerError("crashed", f"{self.chosen.spec.name} was stopped as it started; ask again.")
        return starting.result()

    def retire(self) -> None:
        """Stop the server, if there is one. The next request starts another."""
        if self._starting:
            self._starting.cancel()
        mirror, self.mirror = self.mirror, None
        if mirror:
            mirror.retired = not mirror.client.closed
            self._stopping = self.capacity.spawn(self._stop(mirror, self._claim.pop_all()))
        self.capacity.leave(self)

    def examine(self, mirror: Mirror, silent_since: float) -> None:
        """After a time-out, find out whether the server is working, and end it if it hangs."""
        if mirror.client.heard_at <= silent_since and (self._examining is None or self._examining.done()):
            self._examining = self.capacity.spawn(self._examine(mirror))

    async def _examine(self, mirror: Mirror) -> None:
        client, asked_at = mirror.client, time.monotonic()
        worked = processes.usage(client.pid)[1]
        with contextlib.suppress(ServerError):
            await client.ping(_LIFE_SIGN_SECONDS)
        if client.heard_at < asked_at and processes.usage(client.pid)[1] - worked < _LEAST_WORK_SECONDS:
            client.abort("hung: it neither answered nor worked")

    async def _start(self, context: Context, scope: ServerScope, pause: float) -> Mirror:
        errors: list[ServerError] = []
        try:
            await asyncio.sleep(pause)
            if self._stopping:
                await asyncio.wait([self._stopping])
            await self.capacity.admit(self, context.settings.max_servers)
            for candidate in self.candidates:
                try:
                    return await self._launch(context, scope, candidate)
                except ServerError as error:
                    _log.info("%s did not start: %s", candidate.program, error.message)
                    errors.append(error)
                    self.last_error = " ".join(dict.fromkeys(error.message for error in errors))
        finally:
            if self.mirror is None:
                self.capacity.leave(self)
        # A program that exits at once may be a toolchain's stub, so it is tried again with no pause.
        self.unstartable = all(error.code == "crashed" for error in errors)
        if self.unstartable:
            raise self.refusal(context)
        self._fail(self.last_error)
        code = next(error.code for error in errors if error.code != "crashed")
        hint = " If it is only slow, raise serverStartupTimeoutMs." if code == "timeout" else ""
        raise ServerError(code, self.last_error + hint)

    async def _launch(self, context: Context, scope: ServerScope, candidate: Candidate) -> Mirror:
        began = time.monotonic()
        try:
            prepared = await asyncio.to_thread(launch.prepare, context, candidate, scope)
        except OSError as error:
            message = f"{candidate.spec.name} has no state folder ({error}); set TRUENAME_STATE_DIR."
            raise ServerError("server_error", message) from error
        client = prepared.client
        async with contextlib.AsyncExitStack() as undo:
            undo.push(prepared.claim)
            watchdog = self.capacity.spawn(_end_if_failed(client))
            try:
                await undo.enter_async_context(client)
            finally:
                watchdog.cancel()
            not_utf8 = await asyncio.to_thread(context.snapshot.not_utf8, self.language.id)
            if client.closed:
                raise ServerError("server_error", client.closed)
            undo.pop_all()
        mirror = Mirror(prepared, candidate.spec, self.language, scope, context)
        mirror.open_other_encodings(not_utf8)
        client.on_end = lambda: self._lost(mirror)
        self.mirror, self.chosen, self.unstartable, self._claim = mirror, candidate, False, prepared.claim
        self.capacity.started(time.monotonic() - began)
        _log.info("%s started as process %d", candidate.program, client.pid)
        return mirror

    async def _stop(self, mirror: Mirror, claim: contextlib.ExitStack) -> None:
        with claim:
            if mirror.disk_check:
                mirror.disk_check.cancel()
                await asyncio.wait([mirror.disk_check])
            await mirror.client.stop()

    def _lost(self, mirror: Mirror) -> None:
        if self.mirror is mirror:
            _log.warning("%s", mirror.client.closed)
            self._fail(mirror.client.closed)
            self.retire()

    def _fail(self, words: str) -> None:
        self.failures += 1
        self.failed_at, self.last_error = time.monotonic(), words


async def _end_if_failed(client: LspClient) -> None:
    """End a starting server that has given up without exiting, so that no call waits for its handshake."""
    worked = None
    while True:
        await asyncio.sleep(_IDLE_SECONDS)
        before, worked = worked, processes.usage(client.pid)[1] if client.logged_exception() else None
        if before is not None and worked is not None and worked - before < _LEAST_WORK_SECONDS:
            client.abort("logged an exception, and never answered initialize")
            return
