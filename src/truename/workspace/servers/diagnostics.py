"""Diagnostics for the present text, in each way that servers give them. Silence is never "clean"."""

from __future__ import annotations

import asyncio
import math
import re
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from truename import syntax
from truename.errors import InputError, ServerError, Stale
from truename.languages import hooks
from truename.lsp.capabilities import dig
from truename.text.document import Document
from truename.workspace.servers import compiler_check, coverage, stand_ins
from truename.workspace.servers.file_sync import Mirror
from truename.workspace.servers.lease import Lease
from truename.workspace.servers.positions import Positions
from truename.workspace.servers.report import Diagnostics, Report

# The seconds that a server which publishes in stages gets to add to its findings.
_AFTER_FINDINGS = 0.5
# How long a server may be silent before it is taken to have lost a file.
_RESEND_SECONDS = 5.0


class Collector:
    """Gets the diagnostics of files from one server."""

    def __init__(self, lease: Lease, positions: Positions) -> None:
        self._lease = lease
        self._positions = positions

    async def collect(self, paths: Sequence[str]) -> Report:
        report, size = Report(), self._lease.spec.max_requests
        wanted = list(dict.fromkeys(paths))
        try:
            async with self._lease.turn("file") as mirror:
                if self._lease.spec.checker and not self._lease.in_overlay:
                    compiler_check.begin(self._lease, mirror)
                report.found = {path: mirror.reports[path] for path in wanted if path in mirror.reports}
            missing = [path for path in wanted if path not in report.found]
            # Each batch takes a turn of its own, so that other calls get theirs in between.
            for start in range(0, len(missing), size):
                batch = missing[start : start + size]
                if start:
                    self._lease.context.progress(f"{self._lease.name}: checking files", start / len(missing))
                await self._lease.attempt("file", partial(self._batch, batch, report))
            if self._lease.spec.checker:
                await compiler_check.add(self._lease, self._positions, report)
            if self._lease.spec.config_errors and self._lease.spec.diagnostics == "pull":
                await coverage.await_configs(self._lease, missing)
        except ServerError as error:
            for path in wanted:
                if path not in report.pending and (self._lease.spec.checker or path not in report.found):
                    report.postpone(path, error.code, error.message)
        coverage.withhold_unchecked(self._lease, report)
        coverage.note_unbuilt(self._lease, report)
        coverage.note_broken_configs(self._lease, report)
        if self._lease.spec.syntax_only and wanted:
            message = f"{self._lease.name} reports no type errors, so a broken call would not show here."
            self._lease.context.gap("not_covered", message)
        return report

    async def _batch(self, paths: Sequence[str], report: Report, mirror: Mirror) -> None:
        """Check some files. All are opened first, as opening one can cancel the work on the others."""
        documents = []
        for path in paths:
            try:
                document = self._positions.document(path)
            except InputError as error:
                report.postpone(path, "skipped_file", error.message)
                continue
            if (code := syntax.embedded(document)) and code.problem:
                report.postpone(path, "not_covered", f"Its code cannot be read, as {code.problem}.")
            else:
                documents.append(document)
        way = self._lease.spec.diagnostics
        if way == "auto":
            way = "pull" if self._lease.supports("textDocument/diagnostic") else "push"
        if way == "push":
            await self._close_outdated(mirror, documents)
        async with mirror.holding(documents, self._lease.context.deadline):
            if self._lease.spec.drops_texts:
                await self._await_overlay(mirror)
            asked = (self._one(mirror, way, document.path) for document in documents)
            results = await asyncio.gather(*asked, return_exceptions=True)
        errors = []
        for document, result in zip(documents, results, strict=True):
            if isinstance(result, ServerError):
                errors.append(result)
                report.postpone(document.path, result.code, result.message)
            elif isinstance(result, BaseException):
                raise result
            else:
                report.pending.pop(document.path, None)
                report.codes.pop(document.path, None)
                result = [mirror.supplement.revised(item, document) for item in result]
                report.found[document.path] = result = stand_ins.applicable(document, result)
                self._watch_for_confusion(mirror, result)
                if not mirror.client.readiness.work or mirror.client.readiness.signals.declared:
                    mirror.reports[document.path] = result
        # A server that says nothing for a whole batch would use up the call on the next ones.
        silent = len(errors) == len(documents) and all(error.code != "server_error" for error in errors)
        if errors and (silent or mirror.client.closed or not self._lease.context.remaining):
            raise errors[0]

    def _watch_for_confusion(self, mirror: Mirror, found: Diagnostics) -> None:
        """Note an error after which the server can follow no change.

        Raises `Stale` at one that may be left from such a time, so that the call asks a new server.
        """
        pattern = self._lease.spec.confused_by
        if mirror.confused or not (pattern and any(re.search(pattern, str(d.get("message"))) for d in found)):
            return
        if mirror.started_at < self._lease.context.began:
            mirror.astray = True
            raise Stale(self._lease.name)
        mirror.confused = True

    async def _one(self, mirror: Mirror, way: str, path: str) -> Diagnostics:
        async def request(method: str, params: Any) -> Any:
            return await self._lease.send(method, params, "file", cold=True)

        if way == "push":
            return await self._pushed(mirror, path)
        if way == "changes":
            return await self._last_pushed(mirror, path)
        if way != "pull":
            own: Diagnostics = await hooks.load(way)(request, mirror.absolute(path))
            return own
        found: Diagnostics = []
        for identifier in mirror.client.capabilities.diagnostic_identifiers():
            params = {"textDocument": {"uri": self._positions.uri(path)}} | (
                {"identifier": identifier} if identifier else {}
            )
            reply, latest = await request("textDocument/diagnostic", params), mirror.client.documents.latest
            items = dig(reply, "items")
            if latest is not None and dig(reply, "kind") == "unchanged":
                items = latest.get(mirror.absolute(path), [])
            if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
                raise ServerError(
                    "server_error", f"{self._lease.name} gave no list of diagnostics for {path}."
                )
            found += items
        return found

    async def _close_outdated(self, mirror: Mirror, documents: Sequence[Document]) -> None:
        """Close outdated files: servers push for one that is opened, not for one whose neighbours changed."""
        for document in documents:
            old = mirror.client.documents.open.get(mirror.absolute(document.path))
            if old and (old.outdated or (old.pushed is None and self._lease.spec.checks_latest_only)):
                mirror.close(document.path)
        # A close is answered with a push, which must not be taken for the next text's.
        await mirror.flush(self._lease.patience("file", cold=True))

    async def _await_overlay(self, mirror: Mirror) -> None:
        """Wait for a push for each file of the overlay, which shows that the server has taken its text in.

        If one had to be sent again, the others were checked without it, and so are checked again.
        """
        documents = mirror.client.documents
        try:
            async with asyncio.timeout(self._lease.patience("file", cold=True)):
                waits = [self._first_push(mirror, path) for path in mirror.overlay if mirror.is_open(path)]
                resent = any(await asyncio.gather(*waits))
        except TimeoutError:
            raise self._silence(mirror) from None
        for path, opened in documents.open.items() if resent else ():
            opened.pushed = None
            documents.resend(path)

    def _silence(self, mirror: Mirror) -> ServerError:
        why = "as it could not load the project." if mirror.client.readiness.complaint else "yet; ask again."
        return ServerError("timeout", f"{self._lease.name} has not reported on it {why}")

    async def _pushed(self, mirror: Mirror, path: str) -> Diagnostics:
        client, follow_up = mirror.client, self._lease.spec.follow_up_ms / 1000
        opened = client.documents.open[mirror.absolute(path)]

        if self._lease.spec.checks_on_save and opened.pushed is None:
            client.documents.save(mirror.absolute(path))

        def delay() -> float:
            if opened.pushed is None or (follow_up and client.readiness.work):
                return math.inf
            quiet = min(follow_up, _AFTER_FINDINGS) if opened.pushed else follow_up
            return max(0.0, opened.pushed_at + quiet - time.monotonic())

        try:
            async with asyncio.timeout(self._lease.patience("file", cold=True)):
                await self._first_push(mirror, path)
                if self._lease.spec.pushes_late:
                    opened.pushed = None
                    client.documents.resend(mirror.absolute(path))
                    await self._first_push(mirror, path)
            async with asyncio.timeout_at(self._lease.context.deadline):
                await client.until(delay)
        except TimeoutError:
            raise self._silence(mirror) from None
        self._lease.supervisor.failures = 0
        return opened.pushed or []

    async def _first_push(self, mirror: Mirror, path: str) -> bool:
        """Wait for a push for an open file, and return whether its text had to be sent again for that.

        A server can lose a file that is opened while it checks others. One that puts versions on its pushes
        is only waited for, as a long silence there is a long compile.
        """
        client, absolute = mirror.client, mirror.absolute(path)
        while absolute in client.documents.superseded:
            await mirror.flush(math.inf)
        opened, sent_at, patience = client.documents.open[absolute], time.monotonic(), _RESEND_SECONDS

        def delay() -> float:
            if opened.pushed is not None:
                return 0
            if self._lease.spec.versioned or client.readiness.work:
                return math.inf
            return max(0.0, max(sent_at, client.heard_at) + patience - time.monotonic())

        while True:
            await client.until(delay)
            if opened.pushed is not None:
                return patience > _RESEND_SECONDS
            client.documents.resend(absolute)
            sent_at, patience = time.monotonic(), 2 * patience

    async def _last_pushed(self, mirror: Mirror, path: str) -> Diagnostics:
        """Return the standing report of a server that pushes only changes, so nothing for a clean file.

        It answers a hover only once it has analysed the file. The push may follow a moment later.
        """
        client, follow_up = mirror.client, self._lease.spec.follow_up_ms / 1000
        start = {"textDocument": {"uri": self._positions.uri(path)}, "position": {"line": 0, "character": 0}}
        await self._lease.send("textDocument/hover", start, "file", cold=True)
        due = time.monotonic() + follow_up
        try:
            async with asyncio.timeout_at(self._lease.context.deadline):
                await client.until(
                    lambda: math.inf if client.readiness.work else max(0, due - time.monotonic())
                )
        except TimeoutError:
            raise ServerError("timeout", f"{self._lease.name} is still analysing it; ask again.") from None
        return (client.documents.latest or {}).get(mirror.absolute(path), [])
