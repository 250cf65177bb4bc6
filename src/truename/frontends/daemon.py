"""The process that keeps one root's servers warm. It never writes to the checkout, and never delegates."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import hmac
import os
import signal
import socket
import sys
import threading
import time
from importlib import import_module
from pathlib import Path
from typing import Any

from truename import version
from truename.api import read_arguments
from truename.errors import TruenameError
from truename.frontends.cli import main
from truename.link import frames, standby, wire
from truename.link.launch import READY, record_owner
from truename.model import Answer
from truename.system import channel, expiry, folders, memory, sandbox
from truename.tools import table
from truename.tools.dispatch import Dispatcher
from truename.tools.spec import Tool
from truename.workspace import edits, other_roots
from truename.workspace.call import Call
from truename.workspace.config.settings import Settings
from truename.workspace.context import Progress
from truename.workspace.files.contents import stamp_at

# Nothing signals that the root or our own address is gone, so they are looked at this often.
_PATROL_SECONDS = 10
_REQUEST_SECONDS = 30
# How long a stopped daemon waits for its threads.
_EXIT_SECONDS = 3
# A client that only checks its servers starts a daemon and never calls it.
_UNUSED_SECONDS = 120
_OBJECTS_PER_COLLECTION = 50_000
_PREPARED_FILES = 5000
# Calls often come in a row, so reading ahead begins only after a pause.
_PAUSE_SECONDS = 0.05


class Daemon:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._dispatcher = Dispatcher(root)
        self._address = frames.address(str(root))
        self._installed = stamp_at(version.__file__)
        self._began = self._last_call = time.monotonic()
        self._calls = 0
        self._running: set[asyncio.Task[Any]] = set()
        self._asked_about = ""
        # The last question was about a symbol, so its server has most likely been started.
        self._had_symbol = False
        self._ahead: asyncio.Task[None] | None = None
        self._ending = asyncio.Event()
        self._ended = asyncio.Event()

    async def serve(self) -> None:
        # The first client's sandbox stays with us. A client that can write here will ask us to give way.
        state = str(folders.project_folder(self._root))
        self._unwritable = "" if sandbox.can_write(state) else state
        record_owner(str(self._root))
        listener, self._secret = channel.listen(self._address)
        self._bound = stamp_at(self._address)
        self._server = await asyncio.start_server(
            self._connected, sock=socket.socket(fileno=listener.detach()), backlog=256
        )
        loop = asyncio.get_running_loop()
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(self._retire))
        _announce()
        self._dispatcher.log.write("daemon started", version=version.__version__)
        preparing = asyncio.create_task(
            self._dispatcher.engine.run(self._prepare, os.environ, lambda *_: None)
        )
        importing = asyncio.create_task(asyncio.to_thread(import_module, "truename.queries.references"))
        sweeping = asyncio.create_task(asyncio.to_thread(expiry.sweep, self._root))
        while not self._ending.is_set():
            idle = self._settings().daemon_idle_ms / 1000
            idle = idle if self._calls else min(idle, _UNUSED_SECONDS)
            left = idle if self._running else self._last_call + idle - time.monotonic()
            if left <= 0 or not self._root.is_dir() or stamp_at(self._address) != self._bound:
                self._retire()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._ending.wait(), min(left, _PATROL_SECONDS))
        await asyncio.wait({preparing, importing, sweeping, *self._running})
        if self._ahead:
            self._ahead.cancel()
        await self._dispatcher.engine.close()
        self._dispatcher.log.write("daemon ended", calls=self._calls)
        self._ended.set()
        # Whoever asked us to stop is still to be told.
        if waiting := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(waiting, timeout=1)

    def _retire(self) -> None:
        """Take no more calls, and leave the address to a successor. Running calls finish."""
        if not self._ending.is_set() and stamp_at(self._address) == self._bound:
            # On Windows that fails while a client reads the file. The client then finds the port closed.
            with contextlib.suppress(PermissionError):
                os.unlink(self._address)
        self._server.close()
        self._ending.set()

    def _settings(self) -> Settings:
        try:
            return self._dispatcher.engine.config.current()
        except TruenameError:
            return Settings()

    async def _admits(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
        """Whether the client is our user's. On a port, that takes the exchange that `channel` describes."""
        if not self._secret:
            return True
        writer.write(channel.proof(self._secret, await reader.readexactly(channel.TOKEN_BYTES)))
        return hmac.compare_digest(await reader.readexactly(channel.TOKEN_BYTES), self._secret)

    async def _connected(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, ValueError):
            async with asyncio.timeout(_REQUEST_SECONDS):
                request = await self._admits(reader, writer) and await wire.receive(reader)
            if not isinstance(request, dict):
                return
            if "control" in request:
                writer.write(frames.frame(("greeting", {"unwritable": ""})))
                writer.write(frames.frame(("reply", await self._control(request["control"]))))
            elif self._ending.is_set() or stamp_at(version.__file__) != self._installed:
                # After an upgrade the client finds nobody here, and starts the new version.
                self._retire()
            elif (request["identity"], request["version"]) != (
                frames.identity(str(self._root)),
                version.__version__,
            ):
                writer.write(frames.frame(("refused", "it is newer than this process; restart the client")))
            else:
                seconds = self._settings().call_timeout_ms / 1000
                writer.write(frames.frame(("greeting", {"unwritable": self._unwritable, "seconds": seconds})))
                await self._attend(request, reader, writer)
            await writer.drain()

    async def _attend(
        self, request: dict[str, Any], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        def progress(message: str, fraction: float | None) -> None:
            if not writer.is_closing():
                writer.write(frames.frame(("progress", message, fraction)))

        handler = self._command if "argv" in request else self._tool
        work = asyncio.create_task(handler(request, progress))
        hangup = asyncio.create_task(reader.read(1))
        self._running.add(work)
        self._calls += 1
        if self._ahead:
            self._ahead.cancel()
        try:
            await asyncio.wait((work, hangup), return_when=asyncio.FIRST_COMPLETED)
            if work.done():
                writer.write(frames.frame(("reply", work.result())))
        finally:
            work.cancel()
            hangup.cancel()
            await asyncio.gather(work, hangup, return_exceptions=True)
            self._running.discard(work)
            self._last_call = time.monotonic()
            if not self._running:
                self._ahead = asyncio.create_task(self._read_ahead(self._calls, request["env"]))

    async def _read_ahead(self, calls: int, env: dict[str, str]) -> None:
        from truename.analysis.symbols import prefetch

        def wanted() -> bool:
            return self._calls == calls and not self._ending.is_set()

        async def read_built_ins(call: Call) -> Answer[Any]:
            await prefetch.read_built_ins(call, self._asked_about)
            return Answer()

        await asyncio.sleep(_PAUSE_SECONDS)
        if snapshot := self._dispatcher.engine.latest:
            await asyncio.to_thread(prefetch.read, snapshot, self._asked_about, wanted)
            if self._had_symbol and wanted() and prefetch.lacks_built_ins(snapshot, self._asked_about):
                await self._dispatcher.engine.run(read_built_ins, env, lambda *_: None)

    async def _execute(
        self, tool: Tool[..., Any], arguments: dict[str, Any], env: dict[str, str], progress: Progress
    ) -> Answer[Any]:
        answer = await self._dispatcher.execute(tool, arguments, env, progress)
        self._asked_about = answer.symbol.path if answer.symbol else arguments.get("file_path", "")
        self._had_symbol = answer.symbol is not None
        return answer

    async def _control(self, action: str) -> dict[str, Any]:
        if action in ("retire", "stop"):
            self._retire()
        if action == "stop":
            await self._ended.wait()
        return {
            "pid": os.getpid(),
            "version": version.__version__,
            "calls": self._calls,
            "seconds": round(time.monotonic() - self._began),
            "log": str(self._dispatcher.log.path),
        }

    async def _tool(self, request: dict[str, Any], progress: Progress) -> Any:
        tool = table.named(request["tool"])
        if tool.local:
            raise ValueError(f"{tool.name} runs in the client")
        return wire.pack(await self._execute(tool, request["arguments"], request["env"], progress))

    async def _command(self, request: dict[str, Any], progress: Progress) -> tuple[str, bool, int] | None:
        """Run a whole command line, which spares the client its imports. None: the client must run it."""
        argv, engine = request["argv"], self._dispatcher.engine
        if (
            any(word.startswith(("-h", "--help", "--version", "--root=")) for word in argv)
            or argv.count("--root") > 1
        ):
            return None
        try:
            namespace = main.build_parser().parse_args(argv)
            if not hasattr(namespace, "tool") or namespace.declared.stdin or namespace.command == "doctor":
                return None
            name, given = main.request_of(namespace, self._root, request["cwd"])
            arguments = read_arguments(self._root, namespace.tool, given)
            settings = engine.config.current()
            elsewhere = settings.workspace_root or other_roots.other_root(self._root, settings, arguments)
        except TruenameError:
            return None
        if elsewhere or namespace.tool.local or arguments.get("apply") or edits.pending(self._root):
            return None
        answer = await self._execute(namespace.tool, arguments, request["env"], progress)
        return main.output_of(namespace, name, given, answer, request["colour"])

    async def _prepare(self, call: Call) -> Answer[Any]:
        """Do what any first question needs, short of starting a server or reading a large project."""
        gc.freeze()
        # An audit makes many objects that live only as long as it does, and next to no cycles.
        gc.set_threshold(_OBJECTS_PER_COLLECTION)
        if len(call.snapshot.sources()) <= _PREPARED_FILES:
            await asyncio.to_thread(call.snapshot.unsearched, only_sources=True)
            # A question that has come meanwhile reads the other files later, while its server loads.
            if not self._running:
                await asyncio.to_thread(call.snapshot.unsearched)
        return Answer()


def _announce() -> None:
    """Tell the starter that we listen, and let go of its pipe."""
    os.write(1, READY)
    null = os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 1)
    os.dup2(null, 2)
    os.close(null)


async def _main(root: Path) -> None:
    await Daemon(root).serve()
    # A thread may still work for a call that has run out of time, and Python would wait for it.
    last_resort = threading.Timer(_EXIT_SECONDS, os._exit, (0,))
    last_resort.daemon = True
    last_resort.start()


if __name__ == "__main__":
    memory.share_one_heap()
    if standby.FLAG not in sys.argv[2:] or os.read(0, 1):
        asyncio.run(_main(Path(sys.argv[1])))
