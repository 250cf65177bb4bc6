"""One call's handle on one server. Whatever is asked through it is fresh and ready, or raises."""

from __future__ import annotations

import asyncio
import contextlib
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from truename.errors import InputError, ServerError, Stale, Unavailable
from truename.languages.layout import Unit
from truename.lsp import ResponseError
from truename.text.document import Document
from truename.workspace import reports
from truename.workspace.launch import tree_of
from truename.workspace.mirror import MAX_PROJECTS, Mirror
from truename.workspace.positions import Positions, Spot
from truename.workspace.reports import Report

if TYPE_CHECKING:
    from truename.workspace.call import Call
    from truename.workspace.slot import Slot

__all__ = ["Report", "Session", "Spot"]

T = TypeVar("T")
# How much a request needs the server to have loaded: nothing, what one file uses, the index, every project.
Need = Literal["syntax", "file", "index", "project"]
_NEEDS: dict[str, Need] = {
    **dict.fromkeys(
        ("documentSymbol", "formatting", "rangeFormatting", "selectionRange", "foldingRange"), "syntax"
    ),
    **dict.fromkeys(("hover", "documentHighlight", "completion", "signatureHelp", "codeAction"), "file"),
}
_PROGRESS_SECONDS = 0.25


class Session(Positions):
    def __init__(self, call: Call, slot: Slot, unit: Unit) -> None:
        super().__init__(call, slot)
        self.unit = unit
        self.language = slot.language.id
        self.key: Hashable = slot.key
        # In an overlay: the paths that the server cannot add, remove or change in memory.
        self.unfaithful: list[str] = []
        self.in_overlay = False
        self._mirror: Mirror | None = None
        self._failed_start: ServerError | None = None
        self._exclusive = False
        self._created_at = time.monotonic()
        self._checked_generation = call.snapshot.generation
        # Per call, so that one call's hundreds of requests do not keep another's waiting.
        self._in_flight = asyncio.Semaphore(self.spec.max_requests)

    @property
    def mirror(self) -> Mirror:
        assert self._mirror, "the pool starts a session before it hands it out"
        return self._mirror

    @property
    def exact(self) -> bool:
        """Whether its references are whole for every file in the build, which takes a single project."""
        return self.spec.exact and len(self.unit.folders) <= 1

    def supports(self, method: str) -> bool:
        return method not in self.spec.lacks and (
            method in self.spec.provides or self.mirror.client.supports(method)
        )

    async def start(self) -> None:
        if self._mirror is None:
            self.call.pool.counts.reuses += self.slot.mirror is not None
            with self._in_use():
                await self._running()

    async def ready(self) -> None:
        """Wait for the whole index."""
        async with self.turn("project"):
            pass

    async def request(
        self, method: str, params: Any, *, document: Document | None = None, project_wide: bool = False
    ) -> Any:
        """The server's result. Raises `ServerError`, or `Stale` if the server has moved past this call."""
        if not self.supports(method):
            raise Unavailable("unsupported", f"{self.name} does not offer {method}.")
        need = "project" if project_wide else _NEEDS.get(method.removeprefix("textDocument/"), "index")
        if method == "workspace/symbol" and self.spec.needs_open_file:
            self._note_unloaded_projects()

        async def ask(mirror: Mirror) -> Any:
            held = [self.document(document.path)] if document and self._must_open(document, params) else []
            cold = any(not mirror.is_open(one.path) for one in held)
            with mirror.holding(held):
                return await self.send(method, params, need, cold=cold)

        async with self._in_flight:
            return await self.attempt(need, ask)

    async def at(
        self,
        method: str,
        document: Document,
        offset: int,
        extra: Mapping[str, Any] | None = None,
        *,
        project_wide: bool = False,
    ) -> Any:
        """A request about a position."""
        params = {
            "textDocument": {"uri": self.uri(document.path)},
            "position": self.position(document, offset),
        }
        return await self.request(
            method, params | dict(extra or {}), document=document, project_wide=project_wide
        )

    async def spots(
        self,
        method: str,
        document: Document,
        offset: int,
        extra: Mapping[str, Any] | None = None,
        *,
        project_wide: bool = False,
    ) -> list[Spot]:
        """A request about a position whose reply is places."""
        return self.spots_in(await self.at(method, document, offset, extra, project_wide=project_wide))

    async def diagnostics(self, paths: Sequence[str]) -> Report:
        """What the server finds in these files. It returns by the deadline, with the rest pending."""
        return await reports.collect(self, paths)

    async def execute(self, command: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Run a command that the server's data lists, and give the edits that it tried to apply."""
        if (name := command.get("command")) not in self.spec.commands:
            raise Unavailable(
                "unsupported", f"{self.name} does this through {name}, a command that is never run."
            )
        async with self.turn("file", exclusive=True) as mirror:
            edits = mirror.client.captured_edits = []
            try:
                params = {"command": name, "arguments": command.get("arguments") or []}
                await self.send("workspace/executeCommand", params, "project")
            finally:
                mirror.client.captured_edits = None
        return edits

    @contextlib.asynccontextmanager
    async def overlay(self, texts: Mapping[str, str | None]) -> AsyncIterator[Session]:
        """A session in which these files have these texts; None means absent. No other call sees them."""
        trial = Session(self.call, self.slot, self.unit)
        originals = {path: self._on_disk(path) for path in texts}
        trial._texts = {
            path: None if text is None else (originals[path] or Document(path, "")).with_text(text)
            for path, text in texts.items()
        }
        own = [path for path in texts if self.call.catalog.language_of(path) == self.language]
        async with self.turn("file", exclusive=True) as mirror:
            trial._attach(mirror)
            trial._exclusive = trial.in_overlay = True
            trial.unfaithful = [
                path for path in texts if not self._can_try(path, originals[path], texts[path])
            ]
            finished = mirror.reports
            try:
                mirror.lay({path: trial._texts[path] for path in own})
                yield trial
            finally:
                # Waits for nothing, so a cancellation cannot cut it short.
                mirror.lift({path: originals[path] for path in own}, finished)
                trial._exclusive = False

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
                paused = self.slot.back_off(self.call.settings.max_restart_attempts)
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
                await self._await_ready(mirror, need)
                async with self._locked(mirror, exclusive=exclusive):
                    if mirror is self.slot.mirror and not self._behind(mirror):
                        self._check_not_overtaken(mirror)
                        yield mirror
                        return

    def patience(self, need: Need, *, cold: bool) -> float:
        """Seconds for one request. One that makes the server load or compile gets all that the call has."""
        signals = self.mirror.client.readiness.signals
        loading = (signals.blocks and not self.mirror.answered) or (self.spec.slow_open and cold)
        working = signals.declared and self.mirror.client.readiness.work
        if need == "project" or loading or working:
            return self.call.remaining
        return min(self.call.remaining, self.call.settings.request_timeout_ms / 1000)

    async def send(self, method: str, params: Any, need: Need, *, cold: bool = False) -> Any:
        """One request, within a turn."""
        mirror, sent_at = self.mirror, time.monotonic()
        seconds = self.patience(need, cold=cold or self.spec.closed_files)
        if not seconds:
            raise ServerError("timeout", "The call ran out of time; ask again, or raise callTimeoutMs.")
        try:
            with self._reporting(mirror):
                result = await mirror.client.request(method, params, timeout=seconds)
        except ResponseError as error:
            mirror.check_inner()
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
            readiness = mirror.client.readiness
            if readiness.work or (readiness.signals.blocks and not mirror.answered):
                raise self._still_loading(mirror) from error
            if seconds >= self.call.settings.request_timeout_ms / 1000:
                self.slot.examine(mirror, sent_at)
            key = "requestTimeoutMs" if self.call.remaining else "callTimeoutMs"
            raise ServerError(
                "timeout", f"{self.name} did not answer {method} in time; ask again, or raise {key}."
            ) from error
        mirror.answered = mirror.answered or need != "syntax"
        mirror.check_inner()
        if self.spec.inner and mirror.client.closed:
            raise ServerError("crashed", mirror.client.closed)
        self.slot.failures = 0
        return result

    def _attach(self, mirror: Mirror) -> None:
        self._mirror, self.spec, self._encoding = mirror, mirror.spec, mirror.encoding

    async def _running(self) -> Mirror:
        if self._failed_start:
            raise self._failed_start
        try:
            async with asyncio.timeout_at(self.call.deadline):
                self._attach(await self.slot.running(self.call, self.unit))
        except TimeoutError:
            if self.slot.admitted:
                raise ServerError("indexing", f"{self.name} is still starting; ask again.") from None
            message = f"{self.name} is waiting for its turn to start; ask again, or raise maxServers."
            raise ServerError("timeout", message) from None
        except ServerError as error:
            self._failed_start = error
            raise
        return self.mirror

    def _behind(self, mirror: Mirror) -> bool:
        mine, its = self.call.snapshot.generation, mirror.snapshot.generation
        return its < mine or bool(mirror.unsettled) or (its == mine and self._outgrown(mirror))

    def _outgrown(self, mirror: Mirror) -> bool:
        """Whether the layout has changed. Of two calls that disagree, the later one is right."""
        return (
            mirror.unit is not self.unit and mirror.unit != self.unit and mirror.started_at < self._created_at
        )

    async def _catch_up(self, mirror: Mirror) -> None:
        if mirror is not self.slot.mirror:
            return
        mine, its = self.call.snapshot.generation, mirror.snapshot.generation
        if (its <= mine and self._outgrown(mirror)) or (its < mine and not mirror.catch_up(self.call)):
            self.slot.retire()
        else:
            await self._settle(mirror)

    async def _settle(self, mirror: Mirror) -> None:
        if mirror.unsettled:
            await self._loading(mirror, mirror.settle())

    def _check_not_overtaken(self, mirror: Mirror) -> None:
        if mirror.snapshot.generation > self._checked_generation:
            changes = mirror.snapshot.changes_since(self.call.snapshot.generation)
            if changes is None or mirror.concerns(self.call, changes):
                raise Stale(self.name)
            self._checked_generation = mirror.snapshot.generation

    def _must_wait(self, mirror: Mirror, need: Need) -> bool:
        readiness = mirror.client.readiness
        exempt = need == "syntax" or (need == "file" and readiness.signals.index_only)
        return not exempt and bool(readiness.delay())

    async def _await_ready(self, mirror: Mirror, need: Need) -> None:
        if need == "project" or self._must_wait(mirror, need):
            mirror.seed(self.call)
        if self._must_wait(mirror, need):
            await self._loading(mirror, mirror.client.ready())
        if need == "syntax":
            return
        for note in self.unit.notes:
            self.call.note(note.code, note.message)
        if complaint := mirror.client.readiness.complaint:
            self.call.note("no_build_config", f"{self.name} could not load all of the project: {complaint}")
        if need == "project" and self.spec.blind_spot:
            self.call.note("not_covered", self.spec.blind_spot)

    async def _loading(self, mirror: Mirror, waiting: Awaitable[None]) -> None:
        try:
            with self._reporting(mirror):
                async with asyncio.timeout_at(self.call.deadline):
                    await waiting
        except TimeoutError:
            raise self._still_loading(mirror) from None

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
                self.call.progress(f"{self.name}: {doing}", fraction)

        timer = loop.call_later(_PROGRESS_SECONDS, report)
        try:
            yield
        finally:
            timer.cancel()

    @contextlib.contextmanager
    def _in_use(self) -> Iterator[None]:
        self.slot.users += 1
        try:
            yield
        finally:
            self.slot.users -= 1
            self.slot.used_at = time.monotonic()
            if not self.slot.users:
                self.call.pool.wake()

    @contextlib.asynccontextmanager
    async def _locked(self, mirror: Mirror, *, exclusive: bool) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout_at(self.call.deadline):
                await mirror.lock.acquire(exclusive=exclusive)
        except TimeoutError:
            raise ServerError("timeout", f"{self.name} is busy with another call; ask again.") from None
        try:
            yield
        finally:
            mirror.lock.release()

    def _must_open(self, document: Document, params: Any) -> bool:
        """Opening a file makes some servers drop all requests in hand, so it is avoided where it can be."""
        by_position = isinstance(params, dict) and "position" in params
        known = self.call.snapshot.is_project(document.path) and not self.mirror.is_open(document.path)
        return not (self.spec.closed_files and by_position and known)

    def _on_disk(self, path: str) -> Document | None:
        try:
            return self.call.document(path)
        except InputError:
            return None

    def _can_try(self, path: str, original: Document | None, text: str | None) -> bool:
        language = self.slot.language
        if self.call.catalog.language_of(path) != self.language:
            return not (language.is_manifest(path) or language.includes(path))
        if text is None:
            return original is None
        return self.spec.overlay_adds if original is None else self.spec.overlay_dependents

    def _note_unloaded_projects(self) -> None:
        projects = len(tree_of(self.call, self.slot.language).projects)
        if projects > MAX_PROJECTS and self.mirror.client.readiness.signals.blocks:
            self.call.note("not_covered", f"{self.name} searched {MAX_PROJECTS} of {projects} projects.")
