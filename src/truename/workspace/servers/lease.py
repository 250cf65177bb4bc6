"""Getting a turn on a server: started, brought to the call's snapshot, ready, and locked."""

from __future__ import annotations

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, TypeVar

from truename.errors import ServerError, Stale, Unavailable
from truename.languages import Server
from truename.languages.projects import ServerScope
from truename.lsp import ResponseError
from truename.workspace.context import Context
from truename.workspace.servers.file_sync import Mirror
from truename.workspace.servers.relevance import concerns
from truename.workspace.servers.supervisor import Supervisor

T = TypeVar("T")
# How much a request needs the server to have loaded: nothing, what one file uses, the index, every project.
Need = Literal["syntax", "file", "index", "project"]
_PROGRESS_SECONDS = 0.25
_RESTART = "Then run `truename restart`."


class Lease:
    """One call's right to use one server. Each use is a turn, for which the server is made ready."""

    def __init__(self, context: Context, supervisor: Supervisor, scope: ServerScope) -> None:
        self.context = context
        self.supervisor = supervisor
        self.scope = scope
        self.spec: Server = supervisor.chosen.spec
        # Whether it was made for an overlay, and whether that still holds the server's lock.
        self.in_overlay = False
        self._exclusive = False
        self._mirror: Mirror | None = None
        self._failed_start: ServerError | None = None
        self._created_at = time.monotonic()
        self._checked_generation = context.snapshot.generation

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def mirror(self) -> Mirror:
        assert self._mirror, "the pool starts a session before it hands it out"
        return self._mirror

    def supports(self, method: str) -> bool:
        """Return whether the server answers an LSP method."""
        return method not in self.spec.lacks and (
            method in self.spec.provides or self.mirror.client.supports(method)
        )

    async def start(self) -> None:
        if self._mirror is None:
            self.supervisor.capacity.counts.reuses += self.supervisor.mirror is not None
            with self._in_use():
                await self._running()

    async def attempt(self, need: Need, work: Callable[[Mirror], Awaitable[T]]) -> T:
        """Do something in a turn: again after a crash, or if the server began to load meanwhile."""
        crashes = reloads = 0
        while True:
            try:
                async with self.turn(need) as mirror:
                    result = await work(mirror)
                    if reloads == 2 or not self._must_wait(mirror, need):
                        return result
                reloads += 1
            except ServerError as error:
                paused = self.supervisor.back_off(self.context.settings.max_restart_attempts)
                if error.code != "crashed" or crashes or paused or self._exclusive or self._failed_start:
                    raise
                crashes += 1

    @contextlib.asynccontextmanager
    async def turn(self, need: Need, *, exclusive: bool = False) -> AsyncIterator[Mirror]:
        """Hold the server while it is running, sees this call's snapshot, and has loaded what is needed."""
        if self._exclusive:
            await self._settle(self.mirror)
            await self._await_ready(self.mirror, need)
            yield self.mirror
            return
        if self.in_overlay:
            raise RuntimeError("the overlay has ended")
        with self._in_use():
            while True:
                mirror = await self._running()
                if self._behind(mirror):
                    async with self._locked(mirror, exclusive=True):
                        await self._catch_up(mirror)
                    continue
                if need == "project" and not mirror.overlay:
                    mirror.reread()
                try:
                    await self._await_ready(mirror, need)
                except ServerError:
                    if not mirror.retired:
                        raise
                async with self._locked(mirror, exclusive=exclusive):
                    if mirror is self.supervisor.mirror and not self._behind(mirror):
                        self._check_not_overtaken(mirror)
                        yield mirror
                        return

    @contextlib.asynccontextmanager
    async def alone(self) -> AsyncIterator[Lease]:
        """Yield a lease that has the server to itself for all its turns, as an overlay needs."""
        inner = Lease(self.context, self.supervisor, self.scope)
        async with self.turn("file", exclusive=True) as mirror:
            inner._attach(mirror)
            inner._exclusive = inner.in_overlay = True
            try:
                yield inner
            finally:
                inner._exclusive = False

    def patience(self, need: Need, *, cold: bool) -> float:
        """Return the seconds for one request. One that makes the server load gets all that the call has."""
        signals = self.mirror.client.readiness.signals
        loading = (signals.blocks and not self.mirror.answered) or (self.spec.slow_open and cold)
        working = signals.declared and self.mirror.client.readiness.work
        if need == "project" or working or (loading and not self._given_up()):
            return self.context.remaining
        return min(self.context.remaining, self.context.settings.request_timeout_ms / 1000)

    async def send(self, method: str, params: Any, need: Need, *, cold: bool = False) -> Any:
        """Send one request within a turn, and return its result."""
        return await self._exchange(
            method, need, partial(self.mirror.client.request, method, params), cold=cold
        )

    async def send_each(self, method: str, every: Sequence[Any], need: Need) -> dict[int, Any]:
        """Send several requests within a turn, and return the results of those that succeed, by index."""
        ask = partial(self.mirror.client.request_each, method, every)
        return await self._exchange(method, need, ask, cold=True) or {}

    async def _exchange(
        self, method: str, need: Need, ask: Callable[..., Awaitable[Any]], *, cold: bool
    ) -> Any:
        mirror, sent_at = self.mirror, time.monotonic()
        seconds = self.patience(need, cold=cold)
        if not seconds:
            raise ServerError("timeout", "The call ran out of time; ask again, or raise callTimeoutMs.")
        try:
            with self._reporting(mirror):
                result = await ask(timeout=seconds)
        except ResponseError as error:
            mirror.health.check_inner(answered=mirror.answered)
            if mirror.client.closed:
                raise ServerError("crashed", mirror.client.closed) from error
            if error.number == -32601:
                raise Unavailable("unsupported", f"{self.name} does not offer {method}.") from error
            if not (self.spec.empty_error and re.search(self.spec.empty_error, error.words)):
                raise
            result = None
        except ServerError as error:
            if error.code != "timeout":
                raise
            self._timed_out(mirror, sent_at)
            readiness = mirror.client.readiness
            if readiness.work or (readiness.signals.blocks and not mirror.answered):
                raise self._still_loading(mirror) from error
            key = "requestTimeoutMs" if self.context.remaining else "callTimeoutMs"
            raise ServerError(
                "timeout", f"{self.name} did not answer {method} in time; ask again, or raise {key}."
            ) from error
        mirror.answered = mirror.answered or need != "syntax"
        mirror.health.check_inner(answered=mirror.answered)
        if self.spec.inner and mirror.client.closed:
            raise ServerError("crashed", mirror.client.closed)
        if need != "syntax":
            self.supervisor.failures = 0
        return result

    def _given_up(self) -> bool:
        """Return whether the server has failed to load the project, and so may never push anything."""
        return self.spec.diagnostics == "push" and bool(self.mirror.client.readiness.complaint)

    def _attach(self, mirror: Mirror) -> None:
        self._mirror, self.spec = mirror, mirror.spec

    async def _running(self) -> Mirror:
        if self._failed_start:
            raise self._failed_start
        if self._mirror and self._mirror is self.supervisor.at_hand:
            return self._mirror
        try:
            async with asyncio.timeout_at(self.context.deadline):
                self._attach(await self.supervisor.running(self.context, self.scope))
        except TimeoutError:
            if self.supervisor in self.supervisor.capacity.admitted:
                raise ServerError("indexing", f"{self.name} is still starting; ask again.") from None
            message = f"{self.name} is waiting for its turn to start; ask again, or raise maxServers."
            raise ServerError("timeout", message) from None
        except ServerError as error:
            self._failed_start = error
            raise
        return self.mirror

    def _behind(self, mirror: Mirror) -> bool:
        mine, its = self.context.snapshot.generation, mirror.snapshot.generation
        is_outgrown = its == mine and self._outgrown(mirror)
        return its < mine or bool(mirror.unsettled) or mirror.astray or is_outgrown

    def _outgrown(self, mirror: Mirror) -> bool:
        """Return whether the layout has changed since the server started. The later call is right."""
        return (
            mirror.scope is not self.scope
            and mirror.scope != self.scope
            and mirror.started_at < self._created_at
        )

    async def _catch_up(self, mirror: Mirror) -> None:
        if mirror is not self.supervisor.mirror:
            return
        mine, its = self.context.snapshot.generation, mirror.snapshot.generation
        is_outgrown = its <= mine and self._outgrown(mirror)
        if mirror.astray or is_outgrown or (its < mine and not mirror.catch_up(self.context)):
            self.supervisor.retire()
        else:
            await self._settle(mirror)

    async def _settle(self, mirror: Mirror) -> None:
        if mirror.unsettled:
            await self._loading(mirror, mirror.settle())

    def _check_not_overtaken(self, mirror: Mirror) -> None:
        if mirror.snapshot.generation > self._checked_generation:
            changes = mirror.snapshot.changes_since(self.context.snapshot.generation)
            if changes is None or concerns(mirror.language, self.context, changes):
                raise Stale(self.name)
            self._checked_generation = mirror.snapshot.generation

    def _must_wait(self, mirror: Mirror, need: Need) -> bool:
        readiness = mirror.client.readiness
        exempt = need == "syntax" or (need == "file" and readiness.signals.index_only)
        return not exempt and bool(readiness.delay())

    async def _await_ready(self, mirror: Mirror, need: Need) -> None:
        if need == "project" or self._must_wait(mirror, need):
            mirror.seed(self.context)
        if self._must_wait(mirror, need):
            await self._loading(mirror, mirror.client.ready())
        if need == "syntax":
            return
        for note in self.scope.notes:
            if note.is_gap:
                self.context.gap(note.code, note.message)
            else:
                self.context.remark(note.message, note.code)
        if mirror.client.readiness.complaint:
            parts = (
                f"{self.name} could not load all of the project: {mirror.health.load_failure()}",
                self.spec.remedy,
                _RESTART,
            )
            self.context.gap("no_build_config", " ".join(filter(None, parts)))
        if need == "project" and self.spec.blind_spot:
            self.context.gap("not_covered", self.spec.blind_spot)

    async def _loading(self, mirror: Mirror, waiting: Awaitable[None]) -> None:
        began = time.monotonic()
        try:
            with self._reporting(mirror):
                async with asyncio.timeout_at(self.context.deadline):
                    await waiting
        except TimeoutError:
            self._timed_out(mirror, began)
            raise self._still_loading(mirror) from None

    def _timed_out(self, mirror: Mirror, began: float) -> None:
        if time.monotonic() - began >= self.context.settings.request_timeout_ms / 1000 - 0.05:
            self.supervisor.examine(mirror, began)

    def _still_loading(self, mirror: Mirror) -> ServerError:
        doing = re.sub(r" ?\d+/\d+.*", "", mirror.client.readiness.describe()[0])
        return ServerError(
            "indexing", f"{self.name} is not ready yet ({doing}). The work goes on: ask again."
        )

    @contextlib.contextmanager
    def _reporting(self, mirror: Mirror) -> Iterator[None]:
        """Pass the server's progress on for as long as the block takes."""
        loop, readiness = asyncio.get_running_loop(), mirror.client.readiness

        timer: asyncio.TimerHandle

        def report() -> None:
            nonlocal timer
            timer = loop.call_later(_PROGRESS_SECONDS, report)
            if readiness.work or readiness.delay() or not mirror.answered:
                doing, fraction = readiness.describe()
                self.context.progress(f"{self.name}: {doing}", fraction)

        timer = loop.call_later(_PROGRESS_SECONDS, report)
        try:
            yield
        finally:
            timer.cancel()

    @contextlib.contextmanager
    def _in_use(self) -> Iterator[None]:
        self.supervisor.users += 1
        try:
            yield
        finally:
            self.supervisor.users -= 1
            self.supervisor.used_at = time.monotonic()
            if not self.supervisor.users:
                self.supervisor.capacity.wake()

    @contextlib.asynccontextmanager
    async def _locked(self, mirror: Mirror, *, exclusive: bool) -> AsyncIterator[None]:
        try:
            if not mirror.lock.try_acquire(exclusive=exclusive):
                async with asyncio.timeout_at(self.context.deadline):
                    await mirror.lock.acquire(exclusive=exclusive)
        except TimeoutError:
            raise ServerError("timeout", f"{self.name} is busy with another call; ask again.") from None
        try:
            yield
        finally:
            mirror.lock.release()
