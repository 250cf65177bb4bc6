"""A call that sees other texts than the disk's, so that any analysis can be run on them."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from truename.analysis.diagnostics import overlay_limits
from truename.analysis.diagnostics.versions import Texts
from truename.text.cache import Cache
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.files.contents import File
from truename.workspace.files.snapshot import Snapshot
from truename.workspace.servers.session import Session


@dataclass(frozen=True, kw_only=True)
class _OverlaidSnapshot(Snapshot):
    disk: Snapshot
    documents: Mapping[str, Document]

    def document(self, path: str) -> Document:
        return self.documents.get(path) or self.disk.document(path)

    def containing(self, word: str) -> list[str]:
        return [path for path in self.mentioning(word) if self.files[path].language]

    def mentioning(self, word: str) -> list[str]:
        overlaid = (path for path, document in self.documents.items() if word in document.text)
        return sorted({*self.disk.mentioning(word), *overlaid})

    # The word index follows the disk alone.

    def spelling(self, fragment: str) -> list[str]:
        return self.disk.spelling(fragment)

    def vocabulary(self) -> frozenset[str]:
        return self.disk.vocabulary()

    def unsearched(self, word: str = "", *, only_sources: bool = False) -> dict[str, str]:
        return self.disk.unsearched(word, only_sources=only_sources)


@dataclass(kw_only=True)
class _OverlaidCall(Call):
    open_session: Callable[[str], Awaitable[Session]]

    async def server(self, path: str) -> Session:
        return await self.open_session(path)


@contextlib.asynccontextmanager
async def overlaid(call: Call, texts: Texts) -> AsyncIterator[Call]:
    """Yield a call in which these files have these texts, both for its snapshot and for its servers.

    A server gets them when it is first asked for, and is held until the end. An absent file is empty.
    """
    if not texts:
        yield call
        return
    shown = overlay_limits.with_stand_ins(call, texts)
    sessions: dict[Hashable, Session] = {}
    opening = asyncio.Lock()
    async with contextlib.AsyncExitStack() as stack:

        async def open_session(path: str) -> Session:
            session = await call.server(path)
            async with opening:
                if session.key not in sessions:
                    own = overlay_limits.for_server(call, session, shown)
                    laid = await stack.enter_async_context(session.overlay(own)) if own else session
                    sessions[session.key] = laid
            return sessions[session.key]

        yield _OverlaidCall(**_values(call, snapshot=snapshot_with(call, shown)), open_session=open_session)


def snapshot_with(call: Call, texts: Texts) -> Snapshot:
    """Return the call's snapshot with these texts in place of the disk's. An absent file is empty."""
    disk = call.snapshot
    documents = {path: call.catalog.document(path, text or "") for path, text in texts.items()}
    # What is derived from an overlaid text must not be kept with the disk's version of the file.
    files = {
        path: replace(disk.files.get(path) or File(path, (0, 0, 0, 0), document.kind), cache=Cache())
        for path, document in documents.items()
    }
    values = _values(disk, files={**disk.files, **files}, cache=Cache())
    return _OverlaidSnapshot(**values, disk=disk, documents=documents)


def _values(original: Call | Snapshot, **changed: Any) -> dict[str, Any]:
    """Return the arguments with which a copy is made."""
    return {one.name: getattr(original, one.name) for one in fields(original) if one.init} | changed
