"""The low-level client: any LSP command, spoken to in the protocol's own terms."""

from __future__ import annotations

import asyncio
import contextlib
import math
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from truename.errors import ServerError
from truename.lsp import failures
from truename.lsp.capabilities import CLIENT, Capabilities, dig
from truename.lsp.documents import Documents
from truename.lsp.readiness import Readiness, Signals
from truename.process import Child
from truename.rpc import Connection, ResponseError
from truename.text import columns, uri
from truename.text.document import Document
from truename.version import __version__

CONTENT_MODIFIED, SERVER_CANCELLED, REQUEST_CANCELLED = -32801, -32802, -32800
_STDERR_LINES = 500
_ACKNOWLEDGED = ("window/workDoneProgress/create", "window/showMessageRequest")


class LspClient:
    """One server process.

        async with LspClient(["ty", "server"], root) as client:
            document = client.open("shop/cart.py", "python")
            symbols = await client.request("textDocument/documentSymbol", {"textDocument": document})

    Positions are the protocol's: 0-based, with columns in `client.encoding`. Failures raise `ServerError`.
    """

    def __init__(
        self,
        command: Sequence[str],
        root: str | os.PathLike[str] = ".",
        *,
        name: str = "",
        env: Mapping[str, str] | None = None,
        folders: Sequence[Path] = (),
        settings: Mapping[str, Any] | None = None,
        send_settings: bool = True,
        initialization_options: Mapping[str, Any] | None = None,
        capabilities: Mapping[str, Any] = CLIENT,
        signals: Signals | None = None,
        startup_timeout: float = 15,
        request_timeout: float = 10,
    ) -> None:
        self.command = list(command)
        self.root = Path(root).resolve()
        self.name = name or Path(command[0]).name
        self.settings = settings or {}
        self.request_timeout = request_timeout
        self.capabilities = Capabilities()
        self.readiness = Readiness(signals or Signals())
        self.documents = Documents(self.notify)
        # What the server calls its version, and the unit of its columns.
        self.version = ""
        self.encoding = "utf-16"
        # Each is called with the method and the parameters of every notification.
        self.listeners: list[Callable[[str, Any], None]] = []
        # While this is a list, edits that the server wants applied are put in it. Else they are declined.
        self.captured_edits: list[dict[str, Any]] | None = None
        self.on_end: Callable[[], None] = lambda: None
        self._env = env
        self._folders = [{"uri": self.uri(path), "name": path.name} for path in folders or [self.root]]
        self._send_settings = send_settings
        self._options = initialization_options
        self._offered = capabilities
        self._startup_timeout = startup_timeout
        self._initialised = False
        self._logged_error = ""
        self._news = asyncio.Event()
        self._child = Child(lambda data: self._rpc.feed(data), self._ended)
        self._rpc: Connection = Connection(self.name, self._child.write, self._answer, self._hear, self.abort)

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.stop()

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def closed(self) -> str:
        """Why the server is gone, with its last words. Empty while it runs."""
        return self._rpc.closed

    @property
    def heard_at(self) -> float:
        """When its last message came, on the clock of `time.monotonic`."""
        return self._rpc.heard_at

    async def start(self) -> None:
        """Run the command and shake hands. If that fails, no process is left."""
        params = {
            "processId": os.getpid(),
            "clientInfo": {"name": "truename", "version": __version__},
            "rootUri": self.uri(self.root),
            "rootPath": str(self.root),
            "workspaceFolders": self._folders,
            "capabilities": self._offered,
            "initializationOptions": self._options or {},
        }
        try:
            try:
                await self._child.start(self.command, self.root, self._env)
            except (OSError, ValueError) as error:
                raise ServerError("crashed", f"{self.name} cannot be run: {error}.") from error
            result = await self.request("initialize", params, timeout=self._startup_timeout)
            if not isinstance(dig(result, "capabilities"), dict):
                raise ServerError("server_error", f"{self.name} answered initialize without capabilities.")
        except BaseException:
            await self.stop()
            raise
        self.capabilities.static = result["capabilities"]
        self.version = str(dig(result, "serverInfo.version") or "")
        if (encoding := dig(result, "capabilities.positionEncoding")) in columns.ENCODINGS:
            self.encoding = encoding
        self._initialised = True
        self.notify("initialized", {})
        if self.settings and self._send_settings:
            self.notify("workspace/didChangeConfiguration", {"settings": self.settings})
        self.readiness.start()

    async def stop(self) -> None:
        """Ask the server to end, and then end all its processes."""
        polite = self._initialised and not self.closed
        try:
            if polite:
                try:
                    await self.request("shutdown", timeout=1)
                    self.notify("exit")
                    self._child.close_input()
                except ServerError:
                    polite = False
        except BaseException:
            self._child.kill()
            raise
        finally:
            self._close(f"{self.name} was stopped.")
        await self._child.stop(0.3 if polite else 0)

    def abort(self, what: str) -> None:
        """Kill a server that can no longer be trusted. `what` follows its name in the message."""
        words = failures.cause(self._stderr()) or self._logged_error
        self._close(f"{self.name} {what}." + (f" Its last words: {words.rstrip('.')}." if words else ""))
        self._child.kill()

    def logged_exception(self) -> str:
        """Return the last exception that the server has written to stderr or logged as an error, or ""."""
        return failures.exception_line(self._stderr()) or self._logged_error

    def supports(self, method: str) -> bool:
        return self.capabilities.supports(method)

    def why_unchecked(self, path: str) -> str:
        """Return why the server's empty report on a file means nothing, or "". Subclasses may know."""
        return ""

    def uri(self, path: str | os.PathLike[str]) -> str:
        """Return the URI of a path, which may be relative to the root."""
        return uri.from_path((self.root / path).as_posix())

    def open(self, path: str | os.PathLike[str], language_id: str, text: str | None = None) -> dict[str, str]:
        """Open a file, or change an open one, to `text` or to what is on disk. Return its identifier."""
        file = self.root / path
        if text is None:
            document = Document.from_bytes(str(path), file.read_bytes())
            if document is None:
                raise ValueError(f"{path} is not a text file")
            text = document.text
        self.documents.show(file.as_posix(), language_id, text)
        return {"uri": self.uri(file)}

    def close(self, path: str | os.PathLike[str]) -> None:
        self.documents.close((self.root / path).as_posix())

    def notify(self, method: str, params: Any = None) -> None:
        self._rpc.notify(method, params)

    async def request(self, method: str, params: Any = None, *, timeout: float | None = None) -> Any:
        """Return a request's result. One that the server drops because its state moved is sent again."""
        seconds = self.request_timeout if timeout is None else timeout
        pause = 0.002
        try:
            async with asyncio.timeout(seconds):
                while True:
                    try:
                        return await self._rpc.request(method, params)
                    except ResponseError as error:
                        dropped = error.number in (CONTENT_MODIFIED, SERVER_CANCELLED, REQUEST_CANCELLED)
                        if not dropped or dig(error.data, "retriggerRequest") is False:
                            raise
                    await asyncio.sleep(pause)
                    pause = min(pause * 2, 0.2)
        except TimeoutError:
            raise ServerError("timeout", f"{self.name} did not answer {method} in {seconds:.3g} s.") from None

    async def request_each(self, method: str, every: Sequence[Any], *, timeout: float) -> dict[int, Any]:
        """Send one request for each item, and return the results of those that succeed, by index."""
        try:
            async with asyncio.timeout(timeout):
                return await self._rpc.request_each(method, every)
        except TimeoutError:
            raise ServerError("timeout", f"{self.name} did not answer {method} in {timeout:.3g} s.") from None

    async def until(self, delay: Callable[[], float]) -> None:
        """Wait until `delay()` is 0. It is asked after each notification, and after the seconds it gives."""
        while seconds := delay():
            if self.closed:
                raise ServerError("crashed", self.closed)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(None if seconds == math.inf else seconds):
                    await self._news.wait()

    async def ready(self) -> None:
        """Wait for the signal given as `signals`, or else until the server has been quiet for a while."""
        was_done = False
        while self.readiness.signals.poll and self.readiness.delay():
            await asyncio.sleep(0.05)
            method, *counts = self.readiness.signals.poll
            with contextlib.suppress(ResponseError):
                reply = await self.request(method, {}, timeout=math.inf)
                given, finished = (dig(reply, path) for path in counts)
                done = bool(given) and given == finished
                # Twice, as it takes in the last results only after it has counted them.
                self.readiness.signalled |= done and was_done
                was_done = done
        await self.until(self.readiness.delay)

    async def idle(self) -> None:
        """Wait until the server has answered every request."""
        await self._rpc.idle()

    async def ping(self, timeout: float) -> None:
        """Send an unknown request, whose refusal shows that the server has read all that came before."""
        with contextlib.suppress(ResponseError):
            await self.request("$/truename/ping", {}, timeout=timeout)

    def _stderr(self) -> list[str]:
        return [line for line in self._child.last_words(_STDERR_LINES).split(" | ") if line]

    def _answer(self, method: str, params: Any) -> Any:
        if method == "workspace/configuration":
            return [dig(self.settings, item.get("section") or "") for item in params["items"]]
        if method == "workspace/workspaceFolders":
            return self._folders
        if method == "workspace/applyEdit":
            if self.captured_edits is None:
                return {"applied": False, "failureReason": "Only Truename's own transaction writes files."}
            self.captured_edits.append(params["edit"])
            # A refusal would make the command fail before it has offered its other edits.
            return {"applied": True}
        if method == "window/showDocument":
            return {"success": False}
        if method == "client/registerCapability":
            self.capabilities.register(params)
        elif method == "client/unregisterCapability":
            self.capabilities.unregister(params)
        elif method not in _ACKNOWLEDGED and not method.endswith("/refresh"):
            raise NotImplementedError(method)
        return None

    def _hear(self, method: str, params: Any) -> None:
        self._wake()
        if method == "textDocument/publishDiagnostics":
            self.documents.published(params)
        elif method in ("window/logMessage", "window/showMessage") and params.get("type") == 1:
            lines = [line.strip() for line in str(params["message"]).splitlines()]
            self._logged_error = failures.cause(lines)[:400]
        for listener in self.listeners:
            listener(method, params)
        self.readiness.observe(method, params)

    def _wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def _ended(self) -> None:
        code = self._child.exit_code
        killed = f"was killed by signal {-code}" if code and code < 0 else f"exited with code {code}"
        self.abort("closed its output" if code is None else killed)

    def _close(self, why: str) -> None:
        if not self.closed:
            self._rpc.close(why)
            self._wake()
            self.on_end()
