"""Keeps one running server's picture of the files equal to a snapshot, or to an overlay on it."""

from __future__ import annotations

import asyncio
import contextlib
import math
import os
import posixpath
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from dataclasses import replace

from truename.errors import InputError, ServerError, Stale
from truename.languages import Language, Server, projects
from truename.languages.projects import ServerScope
from truename.lsp import ResponseError
from truename.lsp.capabilities import dig
from truename.text.document import Document
from truename.text.paths import folders_above, is_under, nearest
from truename.workspace.context import Context
from truename.workspace.files.snapshot import Snapshot
from truename.workspace.servers import relevance, stand_ins
from truename.workspace.servers.health import Health
from truename.workspace.servers.launch import Launch, language_files, scopes_of, unserved
from truename.workspace.servers.report import Diagnostics
from truename.workspace.servers.rwlock import SharedLock

_EVENT_TYPES = {"created": 1, "changed": 2, "deleted": 3}
MAX_PROJECTS = 40


class Mirror:
    """A running server and the texts that it has. No change of them waits, so none can be cut in half."""

    def __init__(
        self, launch: Launch, spec: Server, language: Language, scope: ServerScope, context: Context
    ) -> None:
        self.client = launch.client
        self.env = launch.env
        self.spec = spec
        self.language = language
        self.scope = scope
        self.snapshot = context.snapshot
        self._catalog = context.catalog
        self.started_at = time.monotonic()
        self.lock = SharedLock()
        self.encoding = spec.columns or self.client.encoding
        self.client.documents.versioned = spec.versioned
        self.client.documents.ranged = self.encoding if spec.ranged_changes else ""
        keeps_pushes = spec.shares_reports or spec.diagnostics == "changes" or spec.config_errors
        self.client.documents.latest = {} if keeps_pushes else None
        # Texts that stand in for the disk's. None hides a file.
        self.overlay: Mapping[str, Document | None] = {}
        # Files that it has been sent or told of, and has not yet shown that it has read.
        self.unsettled: set[str] = set()
        # Finished diagnostics of the present texts, and the compiler's check of the disk.
        self.reports: dict[str, Diagnostics] = {}
        self.disk_check: asyncio.Task[Mapping[str, Diagnostics | str]] | None = None
        # The folders of the projects in which it has checked a file.
        self.projects_checked: set[str] = set()
        # It has answered a question about meaning, so it has loaded something.
        self.answered = False
        # It has reported an error after which it cannot follow a change.
        self.confused = False
        # Its picture of the project may be wrong, so the next turn replaces it.
        self.astray = False
        # It was stopped on purpose.
        self.retired = False
        self._prefix = context.root.as_posix().rstrip("/") + "/"
        self._pins: Counter[str] = Counter()
        self._other_encoding: set[str] = set()
        self._seeds: list[str] | None = None
        # A server that compiles each file once keeps in its index what it saw then. These files had errors
        # or an overlay around them at the time; for those that are True, their neighbours have changed since.
        self._misread: dict[str, bool] = {}
        # Files of the overlay that are opened in this order, or opened anew, once all its headers are there.
        self._to_open: list[str] = []
        self.health = Health(self.client, spec, language)
        self._unserved = tuple(unserved(context, language, scope, spec))
        self.supplement = launch.supplement
        # The absolute paths of the supplement's texts, which stay open.
        self.supplied: set[str] = set()
        self._supply({})

    def absolute(self, path: str) -> str:
        """Return the path by which the server knows a file."""
        path += stand_ins.extension(self._catalog, path)
        return path if os.path.isabs(path) else self._prefix + path

    def is_open(self, path: str) -> bool:
        return self.absolute(path) in self.client.documents.open

    def close(self, path: str) -> None:
        opened = self.client.documents.open.get(self.absolute(path))
        had_errors = opened and any(item.get("severity") == 1 for item in opened.pushed or ())
        if self.language.leaves and path in self.snapshot.files and (had_errors or self.overlay):
            self._misread[path] = False
        self.client.documents.close(self.absolute(path))

    @contextlib.asynccontextmanager
    async def holding(self, held: Sequence[Document], deadline: float) -> AsyncIterator[None]:
        """Keep these open for a while. Others make room, unless they are in use or must stay.

        Raises `ServerError` if they cannot be opened by the deadline.
        """
        if self.spec.opens_when_idle and not all(self.is_open(document.path) for document in held):
            try:
                async with asyncio.timeout_at(deadline):
                    await self.client.idle()
            except TimeoutError:
                raise ServerError(
                    "timeout", f"{self.spec.name} is busy with another call; ask again."
                ) from None
        self._pins.update(document.path for document in held)
        try:
            if sum(map(self._show, held)):
                self._trim()
            yield
        finally:
            self._pins -= Counter(document.path for document in held)

    def open_other_encodings(self, paths: Iterable[str]) -> None:
        """Keep open the files that are not UTF-8, which the server would skip or misread on disk."""
        for path in paths:
            if (document := self._document(path)) and document.encoding.codec != "utf-8":
                self._other_encoding.add(path)
                self._show(document)

    def seed(self, context: Context) -> None:
        """Open a file of each project, for a server that loads a project only then."""
        readiness = self.client.readiness
        if self._seeds is not None or not self.spec.needs_open_file or readiness.signalled:
            return
        scopes = scopes_of(context, self.language)
        files = language_files(context, self.language)
        plain = [path for path in files.sources if not path.endswith(tuple(self.scope.add_ons))]
        paths = projects.representatives(replace(files, sources=plain))
        paths = [path for path in paths if nearest(path, scopes) == self.scope.folder]
        # One that announces its index builds all of it.
        self._seeds = paths[
            : 1 if readiness.signals.declared and not readiness.signals.blocks else MAX_PROJECTS
        ]
        for path in self._seeds:
            if document := self._current(path):
                self._show(document)

    def reread(self) -> None:
        """Send again the files that were indexed beside a broken or overlaid neighbour."""
        for path in [path for path, due in self._misread.items() if due][: self.spec.max_open]:
            del self._misread[path]
            if document := self._current(path):
                self._send(document)

    def catch_up(self, context: Context) -> bool:
        """Tell the server what differs in the call's snapshot. Return False if only a restart will do."""
        changes = context.snapshot.changes_since(self.snapshot.generation)
        if changes is None or relevance.needs_restart(self.language, context, changes):
            return False
        own = {
            path: kind
            for path, kind in changes.files.items()
            if relevance.reads(self.language, context, path)
        }
        if (own and self.confused) or not relevance.can_follow(self.spec, own, self.unsettled):
            return False
        sources = [path for path in own if context.catalog.language_of(path) == self.language.id]
        # Read first: this may raise `Stale`, and the server must not be left between two snapshots.
        documents = {path: _readable(context.snapshot, path) for path in sources}
        # A server may take a file with an unchanged time for unchanged, as after `cp -p`. It gets the text.
        before, now = self.snapshot.files, context.snapshot.files
        same_time = {p for p in sources if own[p] == "changed" and before[p].stamp[0] == now[p].stamp[0]}
        self.snapshot = context.snapshot
        watches = self.client.capabilities.watches
        watched: dict[str, str] = {
            path: kind
            for path, kind in changes.files.items()
            if (path in own or watches(self.absolute(path), path)) and relevance.is_utf8(path)
        }
        # A server that has looked for a folder in vain, as in a trial, must hear that it is there now.
        fresh = {
            folder for path, kind in watched.items() if kind == "created" for folder in folders_above(path)
        }
        new_folders = (
            folder for folder in sorted(fresh) if not any(is_under(path, folder) for path in before)
        )
        watched = dict.fromkeys(new_folders, "created") | watched
        if watched:
            self._outdate(own)
            if self.disk_check:
                self.disk_check.cancel()
            self.disk_check = None
            events = [
                {"uri": self.client.uri(path), "type": _EVENT_TYPES[kind]} for path, kind in watched.items()
            ]
            self.client.notify("workspace/didChangeWatchedFiles", {"changes": events})
        for path, document in documents.items():
            self._update(path, document)
            if document and path in same_time:
                self._send(document)
        if self.spec.sync == "reopen" and len(documents) > 1 and not self.language.leaves:
            # Each was compiled as it came, perhaps against what the server still kept of a later one.
            for path in filter(self.is_open, documents):
                self.client.documents.open[self.absolute(path)].outdated = True
        self._supply(documents)
        self._trim()
        if any(own[path] != "changed" for path in sources):
            self._seeds = None
        if created := [path for path in sources if own[path] == "created"]:
            if self.spec.lazy_created:
                self.unsettled.update(created, relevance.tested_by(context, self.language, created))
            self.client.readiness.signalled &= not self.client.readiness.signals.again_on_created
        return True

    def lay(self, overlay: Mapping[str, Document | None]) -> None:
        self._outdate(overlay)
        self.overlay = overlay
        # Such a server compiles a file as soon as it is opened, with the headers that it has at that moment.
        leaves = tuple(self.language.leaves) if self.spec.sync == "reopen" else ()
        last = [path for path in overlay if path.endswith(leaves)]
        first = [path for path in overlay if not path.endswith(leaves)]
        for path in first:
            self._send(overlay[path] or self._emptied(path))
        self._to_open = [*first, *last] if leaves and len(first) > 1 else last
        self.unsettled.update(last)
        self._supply(overlay)

    def lift(self, originals: Mapping[str, Document | None], reports: dict[str, Diagnostics]) -> None:
        """End an overlay. `reports` are those from before it, which hold again."""
        self._outdate(originals)
        self.overlay, self.reports, self._to_open = {}, reports, []
        self.astray |= self.confused
        for path, document in originals.items():
            if document:
                self._send(document)
            else:
                self._withdraw(path)
        self._supply(originals)

    async def settle(self) -> None:
        """Wait until the server has read every file that it was sent."""
        while self._to_open:
            path = self._to_open.pop(0)
            is_header = self.is_open(path)
            self.client.documents.close(self.absolute(path))
            self._send(self.overlay[path] or self._emptied(path))
            if is_header:
                await self._read(path)
        for path in sorted(self.unsettled, key=lambda path: (relevance.is_a_test(self._catalog, path), path)):
            await self._read(path)
            self.unsettled.discard(path)
            if not os.path.isabs(path) and path not in self.snapshot.files and path not in self.overlay:
                self.close(path)

    async def flush(self, seconds: float) -> None:
        """Let the pushes for closed and replaced texts arrive, where they cannot be told from later ones."""
        if superseded := dict(self.client.documents.superseded):
            await self.client.ping(seconds)
            self.client.documents.heard(superseded)

    async def _read(self, path: str) -> None:
        opened = self.client.documents.open.get(self.absolute(path))
        if opened and self.spec.sync == "reopen" and self.spec.versioned:
            await self.client.until(lambda: 0 if opened.pushed is not None else math.inf)
            return
        method, params = (
            "textDocument/documentSymbol",
            {"textDocument": {"uri": self.client.uri(self.absolute(path))}},
        )
        where = {"position": {"line": 0, "character": 0}}
        # Any reply, an error too, shows that what was sent before has been handled.
        with contextlib.suppress(ResponseError):
            if self.spec.lazy_created:
                await self.client.request("textDocument/hover", params | where, timeout=math.inf)
            elif opened and self.client.supports(method):
                await self.client.request(method, params, timeout=math.inf)

    def _show(self, document: Document) -> bool:
        """Have the server see this text. Return False if nothing had to be sent."""
        if document.path.endswith(self._unserved) or not relevance.is_utf8(document.path):
            return False
        self._misread.pop(document.path, None)
        document = stand_ins.shown(document)
        mark = "\ufeff" if self.spec.counts_bom and document.encoding.bom else ""
        language_id = self.language.lsp_id(document.path)
        return self.client.documents.show(self.absolute(document.path), language_id, mark + document.text)

    def _supply(self, changed: Mapping[str, Document | None]) -> None:
        """Have the server see the supplement's texts as they follow from these changes."""
        texts = {path: document.text if document else None for path, document in changed.items()}
        for path, text in self.supplement.texts(texts).items():
            self.supplied.add(path)
            self.client.documents.show(path, "json" if path.endswith(".json") else self.language.id, text)

    def _send(self, document: Document) -> None:
        self._show(document)
        if self.spec.sync != "events":
            self.unsettled.add(document.path)

    def _withdraw(self, path: str) -> None:
        """Take a file from the server. One that remembers a closed file's text gets an empty text first."""
        if self.spec.sync == "events":
            self.unsettled.discard(path)
            self.close(path)
        else:
            self._send(self._catalog.document(path, ""))

    def _update(self, path: str, document: Document | None) -> None:
        """Send a changed file's text where an event is not enough, as for a file that is open."""
        self._other_encoding.discard(path)
        if document is None:
            self._withdraw(path)
            return
        if document.encoding.codec != "utf-8":
            self._other_encoding.add(path)
        if self.spec.sync != "events" or self.is_open(path) or path in self._other_encoding:
            self._send(document)
        save = dig(self.client.capabilities.static, "textDocumentSync.save")
        if self.spec.sync == "open" and save not in (None, False):
            self.client.documents.save(self.absolute(path), with_text=bool(dig(save, "includeText")))

    def _outdate(self, paths: Iterable[str]) -> None:
        """Drop what was worked out from texts that are about to change."""
        self.reports = {}
        changed = set(paths)
        names = [posixpath.basename(path) for path in changed]
        only_leaves = all(name.endswith(tuple(self.language.leaves)) for name in names)
        for path in self._open_paths():
            opened = self.client.documents.open[self.absolute(path)]
            if only_leaves and path not in changed and not any(name in opened.text for name in names):
                continue
            opened.outdated = True
            if self.spec.sync == "reopen":
                self.close(path)
                if path not in changed and (path in self.unsettled or path in self._other_encoding):
                    self.client.documents.show(self.absolute(path), self.language.lsp_id(path), opened.text)
        if not only_leaves:
            self._misread = dict.fromkeys(self._misread, True)

    def _open_paths(self) -> list[str]:
        """Return the open files, the least recently used first."""
        opened = (path for path in self.client.documents.open if path not in self.supplied)
        paths = (stand_ins.original(self._catalog, path) for path in opened)
        names = ((path, path.removeprefix(self._prefix)) for path in paths)
        dependencies = tuple(folder + "/" for folder in self.snapshot.dependency_folders)
        return [path if short.startswith(dependencies) else short for path, short in names]

    def _trim(self) -> None:
        if len(self.client.documents.open) > self.spec.max_open:
            staying = {
                *self._pins,
                *self.overlay,
                *self.unsettled,
                *self._other_encoding,
                *(self._seeds or ()),
            }
            spare = [path for path in self._open_paths() if path not in staying]
            for path in spare[: max(0, len(spare) + len(self._pins) - self.spec.max_open)]:
                self.close(path)

    def _document(self, path: str) -> Document | None:
        try:
            return _readable(self.snapshot, path)
        except Stale:
            # The next snapshot brings the file's new text.
            return None

    def _current(self, path: str) -> Document | None:
        return self.overlay[path] if path in self.overlay else self._document(path)

    def _emptied(self, path: str) -> Document:
        """Return the empty text that stands for a file's absence, which LSP cannot express."""
        original = self._document(path) if self.language.preamble else None
        kept = original and re.search(self.language.preamble, original.text)
        return self._catalog.document(path, kept[0] + "\n" if kept else "")


def _readable(snapshot: Snapshot, path: str) -> Document | None:
    try:
        return snapshot.document(path) if path in snapshot.files else None
    except InputError:
        return None
