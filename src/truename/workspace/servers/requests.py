"""Sending one LSP request: with the file open if it must be, and once the server has loaded what it needs."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from truename.errors import ServerError, Unavailable
from truename.lsp import ResponseError
from truename.text.document import Document
from truename.workspace.servers import stand_ins
from truename.workspace.servers.file_sync import Mirror
from truename.workspace.servers.lease import Lease, Need
from truename.workspace.servers.positions import Positions

_NEEDS: dict[str, Need] = {
    **dict.fromkeys(
        ("documentSymbol", "formatting", "rangeFormatting", "selectionRange", "foldingRange"), "syntax"
    ),
    **dict.fromkeys(("hover", "documentHighlight", "completion", "signatureHelp", "codeAction"), "file"),
    "semanticTokens/full": "file",
}
# The requests that an audit makes by the hundred.
_BATCHED = ("textDocument/definition", "textDocument/hover")


@dataclass
class _Batch:
    """Requests of one method that share a turn, as taking one costs more than a quick server's answer."""

    every: list[Any] = field(default_factory=list)
    # By index. A request that has failed has none.
    results: dict[int, Any] = field(default_factory=dict)
    error: ServerError | None = None
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Requests:
    """Its methods raise `ServerError`, or `Stale` if the server has moved past the call's snapshot."""

    def __init__(self, lease: Lease, positions: Positions) -> None:
        self._lease = lease
        self._positions = positions
        # Each call has its own, so that one call's hundreds of requests do not keep another's waiting.
        self._in_flight = asyncio.Semaphore(lease.spec.max_requests)
        # By method: the batch that further requests may still join.
        self._batches: dict[str, _Batch] = {}

    async def send(
        self, method: str, params: Any, *, document: Document | None = None, project_wide: bool = False
    ) -> Any:
        """Return the server's result. `document` is the file that the request is about."""
        lease = self._lease
        if not lease.supports(method):
            raise Unavailable("unsupported", f"{lease.name} does not offer {method}.")
        need = "project" if project_wide else _NEEDS.get(method.removeprefix("textDocument/"), "index")

        async def ask(mirror: Mirror) -> Any:
            if document and not self._must_open(document, params):
                try:
                    return await lease.send(method, params, need, cold=True)
                except ResponseError as error:
                    if not self._is_in_no_build(error):
                        raise
            # Opening a file that is in no loaded build makes the server look for a build that has it.
            held = [self._positions.document(document.path)] if document else []
            async with mirror.holding(held, lease.context.deadline):
                opened = [mirror.client.documents.open[mirror.absolute(one.path)] for one in held]
                cold = any(one.outdated or not one.compiled for one in opened)
                try:
                    result = await lease.send(method, params, need, cold=cold)
                except ResponseError as error:
                    if method == "textDocument/definition" and self._is_in_no_build(error):
                        return None
                    raise
                for one in opened:
                    one.compiled = one.compiled or need != "syntax"
                return result

        async with self._in_flight:
            batched = method in _BATCHED and document and not self._must_open(document, params)
            if batched and (results := await self._send_in_batch(method, params, need)):
                return results[0]
            return await lease.attempt(need, ask)

    async def _send_in_batch(self, method: str, params: Any, need: Need) -> list[Any]:
        """Send a request with those that are made at the same moment.

        Return its result in a list, or an empty list if it has to be sent alone to learn what went wrong.
        """
        lease, batch = self._lease, self._batches.get(method)
        # Two batches are in flight, so that the server works on one while we read the other.
        if batch and len(batch.every) < lease.spec.max_requests // 2:
            index = len(batch.every)
            batch.every.append(params)
            await batch.done.wait()
        else:
            index, batch = 0, _Batch([params])
            self._batches[method] = batch
            try:
                try:
                    await asyncio.sleep(0)
                finally:
                    if self._batches.get(method) is batch:
                        del self._batches[method]
                if len(every := batch.every) > 1:
                    batch.results = await lease.attempt(need, lambda _: lease.send_each(method, every, need))
            except ServerError as error:
                batch.error = error
            finally:
                batch.done.set()
        if batch.error:
            raise batch.error
        return [batch.results[index]] if index in batch.results else []

    async def about(
        self,
        method: str,
        document: Document,
        extra: Mapping[str, Any] | None = None,
        *,
        project_wide: bool = False,
    ) -> Any:
        """Return the result of a request about a file."""
        params = {"textDocument": {"uri": self._positions.uri(document.path)}, **(extra or {})}
        return await self.send(method, params, document=document, project_wide=project_wide)

    async def at(
        self,
        method: str,
        document: Document,
        offset: int,
        extra: Mapping[str, Any] | None = None,
        *,
        project_wide: bool = False,
    ) -> Any:
        """Return the result of a request about a position."""
        params = {"position": self._positions.position(document, offset), **(extra or {})}
        return await self.about(method, document, params, project_wide=project_wide)

    def _is_in_no_build(self, error: ResponseError) -> bool:
        pattern = self._lease.spec.unloaded_error
        return bool(pattern and re.search(pattern, error.words))

    def _must_open(self, document: Document, params: Any) -> bool:
        """Return whether a request needs its file open. Opening makes some servers drop all requests."""
        lease = self._lease
        by_position = isinstance(params, dict) and "position" in params
        known = lease.context.snapshot.is_project(document.path) and not lease.mirror.is_open(document.path)
        on_disk = stand_ins.shown(document) is document
        return not (lease.spec.closed_files and by_position and known and on_disk)
