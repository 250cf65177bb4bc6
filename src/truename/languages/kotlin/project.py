"""The client of kotlin-language-server, which keeps it from answering with what it compiled before.

The server compiles a file again only when that file's own text changes, and it is not safe to ask it
anything while it checks a file that was just opened. So files are opened one at a time, just before a
request, and one whose neighbours have changed gets blank lines at its end.
"""

from __future__ import annotations

import asyncio
import fnmatch
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from truename.errors import ServerError
from truename.lsp import LspClient
from truename.lsp.capabilities import dig
from truename.lsp.documents import Documents
from truename.text import columns, uri
from truename.text.document import LINE_END

_EDITS = ("textDocument/didOpen", "textDocument/didChange", "textDocument/didClose", "textDocument/didSave")
_WATCHED = "workspace/didChangeWatchedFiles"
# These find only the uses that were compiled against the declaration's latest text.
_PROJECT_WIDE = ("textDocument/references", "textDocument/rename")
_EXCLUSIONS = re.compile(r"(?:using|Updated) exclusions: \[(.*)\]")
# A check that fails inside the server sends nothing.
_LONGEST_CHECK_SECONDS = 600


class KotlinClient(LspClient):
    """A client that also answers a pull of diagnostics, with the push that follows opening the file."""

    def __init__(self, values: Mapping[str, Any], *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # `documents` is what callers have opened, and this is what the server has been sent.
        self._sent = Documents(super().notify)
        self._events: list[Any] = []
        # The texts that differ from the disk's, as the server has them.
        self._unsaved: dict[str, str] = {}
        # The files that were compiled since the last change. None while that holds for all of them.
        self._fresh: set[str] | None = None
        self._padding: dict[str, int] = {}
        # Patterns for the names of files and folders that it skips, as it has logged them.
        self._exclusions: list[str] = []
        self._turn = asyncio.Lock()

    def notify(self, method: str, params: Any = None) -> None:
        if method == _WATCHED:
            self._events += params["changes"]
        elif method not in _EDITS:
            super().notify(method, params)
        elif opened := self.documents.open.get(uri.to_path(params["textDocument"]["uri"]) or ""):
            # Any request may have to compile, so each gets the time that a file's first one does.
            opened.outdated = True

    async def request(self, method: str, params: Any = None, *, timeout: float | None = None) -> Any:
        if not method.startswith(("textDocument/", "workspace/")):
            return await super().request(method, params, timeout=timeout)
        seconds = self.request_timeout if timeout is None else timeout
        # The work goes on if the caller gives up, as the next request must not overlap with it.
        work = asyncio.create_task(self._ask(method, params))
        work.add_done_callback(lambda task: task.cancelled() or task.exception())
        try:
            async with asyncio.timeout(seconds):
                return await asyncio.shield(work)
        except TimeoutError:
            raise ServerError("timeout", f"{self.name} did not answer {method} in {seconds:.3g} s.") from None

    def why_unchecked(self, path: str) -> str:
        inside = Path(path).is_relative_to(self.root)
        if not inside or any(map(self._excludes, Path(path).relative_to(self.root).parts)):
            return f"{self.name} skips scripts, build folders and files outside the project."
        return ""

    def _hear(self, method: str, params: Any) -> None:
        if method == "textDocument/publishDiagnostics":
            self._sent.published(params)
        elif method == "window/logMessage" and (listed := _EXCLUSIONS.search(str(dig(params, "message")))):
            self._exclusions = listed[1].split(", ")
        super()._hear(method, params)

    async def _ask(self, method: str, params: Any) -> Any:
        path = uri.to_path(dig(params, "textDocument.uri") or "") or ""
        async with self._turn:
            await self._send_changes()
            opened = self.documents.open.get(path)
            found = await self._compile(path, opened.text) if opened else []
            if method == "textDocument/diagnostic":
                return {"kind": "full", "items": found}
            if opened and method in _PROJECT_WIDE and self._fresh is not None:
                await self._compile_users(path, opened.text, params["position"])
            return await super().request(method, params, timeout=math.inf)

    async def _send_changes(self) -> None:
        """Bring the server's texts up to date, without compiling more than those that are unsaved."""
        events, self._events = self._events, []
        unsaved = {path: one.text for path, one in self.documents.open.items() if one.text != _on_disk(path)}
        if not events and unsaved == self._unsaved:
            return
        self._unsaved, self._fresh = unsaved, set()
        await self._withdraw(*self._sent.open)
        super().notify(_WATCHED, {"changes": events})
        for path, text in unsaved.items():
            await self._compile(path, text)
        if len(unsaved) > 1:
            self._fresh = set()

    async def _compile(self, path: str, text: str) -> list[dict[str, Any]]:
        """Have the server compile a text against the present ones, and return its diagnostics."""
        if self.why_unchecked(path):
            return []
        if self._fresh is not None and path not in self._fresh:
            self._padding[path] = self._padding.get(path, 0) % 2 + 1
            self._fresh.add(path)
        text += "\n" * self._padding.get(path, 0)
        if path in self._sent.open and self._sent.open[path].text != text:
            await self._withdraw(path)
        self._sent.show(path, "kotlin", text)
        sent = self._sent.open[path]
        try:
            async with asyncio.timeout(_LONGEST_CHECK_SECONDS):
                await self.until(lambda: math.inf if sent.pushed is None else 0)
        except TimeoutError:
            self.abort(f"never finished checking {path}")
            raise ServerError("crashed", self.closed) from None
        return sent.pushed or []

    async def _compile_users(self, path: str, text: str, position: Mapping[str, int]) -> None:
        """Compile a declaration's file again, and after it each file that has the declaration's name."""
        line = "".join(LINE_END.split(text)[position["line"] :][:1])
        at = columns.index(line, position["character"], "utf-16")
        name = next((word[0] for word in re.finditer(r"\w+", line) if word.end() > at), "")
        texts = await asyncio.to_thread(self._sources) | self._unsaved
        self._fresh = set()
        await self._compile(path, text)
        for other, content in texts.items():
            if name in content and other != path:
                await self._compile(other, content)

    def _sources(self) -> dict[str, str]:
        """Return the text of each file that the server reads. Blocks."""
        found: dict[str, str] = {}
        for folder, subfolders, names in os.walk(self.root):
            subfolders[:] = [name for name in subfolders if not self._excludes(name)]
            paths = (Path(folder, name).as_posix() for name in names if name.endswith(".kt"))
            found |= {path: _on_disk(path) or "" for path in paths}
        return found

    def _excludes(self, name: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in self._exclusions)

    async def _withdraw(self, *paths: str) -> None:
        """Close files. The empty push that answers each must not be taken for that of a later text."""
        for path in paths:
            self._sent.close(path)
        closed = dict(self._sent.superseded)
        await self.ping(math.inf)
        self._sent.heard(closed)


def _on_disk(path: str) -> str | None:
    """Return a file's text as the server reads it, with any byte order mark."""
    try:
        return Path(path).read_bytes().decode(errors="replace")
    except OSError:
        return None
