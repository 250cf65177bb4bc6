"""One call's handle on one server. Whatever is asked through it is fresh and ready, or raises."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any, Literal

from truename.errors import InputError, Unavailable
from truename.languages import Server
from truename.lsp.capabilities import PROVIDERS, dig
from truename.text.document import Document
from truename.workspace.servers.diagnostics import Collector
from truename.workspace.servers.file_sync import MAX_PROJECTS
from truename.workspace.servers.launch import language_files
from truename.workspace.servers.lease import Lease
from truename.workspace.servers.positions import Positions, Spot
from truename.workspace.servers.regions import Regions
from truename.workspace.servers.report import Report
from truename.workspace.servers.requests import Requests

__all__ = ["Json", "Lookup", "Report", "Session", "Spot"]

# A reply, or a part of one, in the protocol's own form.
Json = Any
# The requests that lead from a position to other places.
Lookup = Literal["definition", "declaration", "type_definition", "implementation", "references"]
Feature = Literal[
    Lookup,
    "outline",
    "workspace_symbols",
    "type_hierarchy",
    "rename",
    "code_actions",
    "resolve_action",
    "format",
    "format_range",
    "will_move",
]
_METHODS: dict[Feature, str] = {
    "definition": "textDocument/definition",
    "declaration": "textDocument/declaration",
    "type_definition": "textDocument/typeDefinition",
    "implementation": "textDocument/implementation",
    "references": "textDocument/references",
    "outline": "textDocument/documentSymbol",
    "workspace_symbols": "workspace/symbol",
    "type_hierarchy": "textDocument/prepareTypeHierarchy",
    "rename": "textDocument/rename",
    "code_actions": "textDocument/codeAction",
    "resolve_action": "codeAction/resolve",
    "format": "textDocument/formatting",
    "format_range": "textDocument/rangeFormatting",
    "will_move": "workspace/willRenameFiles",
}
_NUMBERS_PER_TOKEN = 5


class Session:
    """Its requests raise `ServerError`, or `Stale` if the server has moved past the call's snapshot."""

    def __init__(self, lease: Lease, positions: Positions, regions: Regions[Session]) -> None:
        self._lease = lease
        self._regions = regions
        self.positions = positions
        self.requests = Requests(lease, positions)
        self.language = lease.supervisor.language.id
        self.scope = lease.scope
        self.is_companion = lease.supervisor.companion
        # The same for every session with this server instance.
        self.key: Hashable = lease.supervisor.key
        # In an overlay: the paths that the server cannot add, remove or change in memory.
        self.unfaithful: list[str] = []

    @property
    def spec(self) -> Server:
        return self._lease.spec

    @property
    def name(self) -> str:
        return self._lease.name

    @property
    def life(self) -> Hashable:
        """A value that differs for each start of the server."""
        return self.key, self._lease.mirror.started_at

    async def start(self) -> None:
        """Start the server, unless it runs."""
        await self._lease.start()

    async def ready(self) -> None:
        """Wait for the whole index."""
        async with self._lease.turn("project"):
            pass

    def offers(self, feature: Feature) -> bool:
        """Return whether the server can do this."""
        return self._lease.supports(_METHODS[feature])

    def capabilities(self) -> list[str]:
        """Return the short names of the requests that the server answers."""
        return [name.removeprefix("textDocument/") for name in PROVIDERS if self._lease.supports(name)]

    def document(self, path: str) -> Document:
        """Return the text that the server has for a path, which an overlay may set. Raises `InputError`."""
        return self.positions.document(path)

    def version_of(self, path: str) -> int | None:
        """Return the version under which the server has a file open, or None."""
        mirror = self._lease.mirror
        opened = mirror.client.documents.open.get(mirror.absolute(path))
        return opened.version if opened else None

    async def look_up(self, what: Lookup, document: Document, offset: int) -> list[Spot]:
        """Return the places to which a position leads. References include the declaration."""
        extra = {"context": {"includeDeclaration": True}} if what == "references" else None
        wide = what in ("implementation", "references")
        requests = await self._requests_at(document, offset)
        reply = await requests.at(_METHODS[what], document, offset, extra, project_wide=wide)
        supplied = self._lease.mirror.supplied
        return [spot for spot in self.positions.spots_in(reply) if spot.path not in supplied]

    async def hover(self, document: Document, offset: int) -> Json:
        """Return the contents of the hover at a position, or None."""
        reply = await (await self._requests_at(document, offset)).at("textDocument/hover", document, offset)
        return reply.get("contents") if isinstance(reply, dict) else None

    async def outline(self, document: Document) -> list[Json]:
        """Return the server's symbols of a file."""
        return await self.requests.about(_METHODS["outline"], document) or []

    async def workspace_symbols(self, query: str, sample: Document) -> list[Json]:
        """Return the symbols that the server finds for a query. `sample` is any file of the project."""
        lease = self._lease
        if self.spec.needs_open_file and lease.mirror.client.readiness.signals.blocks:
            projects = language_files(lease.context, lease.supervisor.language).projects
            lease.context.capped(projects, MAX_PROJECTS, f"projects were searched by {self.name}.")
        method = _METHODS["workspace_symbols"]
        return await self.requests.send(method, {"query": query}, document=sample, project_wide=True) or []

    async def related_types(self, direction: str, document: Document, offset: int) -> list[Spot]:
        """Return the direct "supertypes" or "subtypes" of the type at a position."""
        spots = []
        items = await self.requests.at(_METHODS["type_hierarchy"], document, offset, project_wide=True)
        for item in items or ():
            others = await self.requests.send(f"typeHierarchy/{direction}", {"item": item}, project_wide=True)
            spots += self._spots_of_items(others)
        return spots

    async def all_supertypes(self, document: Document, offset: int) -> list[Spot]:
        """Return the type at a position and its ancestors, also those in archives. Empty if it is unknown."""
        items = await self.requests.at(_METHODS["type_hierarchy"], document, offset, project_wide=True) or []
        seen = {(item["uri"], item["name"]) for item in items}
        for item in items:
            bases = await self.requests.send("typeHierarchy/supertypes", {"item": item}, project_wide=True)
            items.extend(base for base in bases or () if (base["uri"], base["name"]) not in seen)
            seen.update((base["uri"], base["name"]) for base in bases or ())
        return self._spots_of_items(items)

    async def callables_at(self, document: Document, offset: int) -> list[Spot]:
        """Return the items from which the server would start a call hierarchy."""
        reply = await self.requests.at("textDocument/prepareCallHierarchy", document, offset)
        return self._spots_of_items(reply)

    async def completion(self, document: Document, offset: int) -> Json:
        return await self.requests.at("textDocument/completion", document, offset)

    async def signature_help(self, document: Document, offset: int) -> Json:
        return await self.requests.at("textDocument/signatureHelp", document, offset) or {}

    async def highlights(self, document: Document, offset: int) -> list[Json]:
        return await self.requests.at("textDocument/documentHighlight", document, offset) or []

    async def selection_ranges(self, document: Document, offset: int) -> list[tuple[int, int]]:
        """Return the spans around a position, the innermost first."""
        extra = {"positions": [self.positions.position(document, offset)]}
        reply = await self.requests.about("textDocument/selectionRange", document, extra)
        spans, current = [], reply[0] if reply else None
        while isinstance(current, dict):
            spans.append(self.positions.span(document, current["range"]))
            current = current.get("parent")
        return spans

    async def rename(self, document: Document, offset: int, new_name: str) -> Json:
        """Return this server's `WorkspaceEdit` for a rename, or None. Its versions are this server's too."""
        extra = {"newName": new_name}
        return await self.requests.at(_METHODS["rename"], document, offset, extra, project_wide=True)

    async def will_move(self, source: str, target: str, sample: Document) -> Json:
        """Return the `WorkspaceEdit` that goes with moving a file or a folder. `sample` is a moved file."""
        params = {"files": [{"oldUri": self.positions.uri(source), "newUri": self.positions.uri(target)}]}
        return await self.requests.send(_METHODS["will_move"], params, document=sample, project_wide=True)

    async def code_actions(self, document: Document, span: tuple[int, int], fixing: list[Json]) -> list[Json]:
        """Return the actions for a span. With diagnostics to fix, they are only the quick fixes for those."""
        context = {"diagnostics": fixing, "triggerKind": 1} | ({"only": ["quickfix"]} if fixing else {})
        extra = {"range": self.positions.range(document, *span), "context": context}
        return await self.requests.about(_METHODS["code_actions"], document, extra) or []

    async def resolve_action(self, action: Json, document: Document) -> Json:
        """Return a code action with its edit filled in."""
        return await self.requests.send(_METHODS["resolve_action"], action, document=document)

    async def format(self, document: Document, options: Json, span: tuple[int, int] | None = None) -> Json:
        """Return the list of `TextEdit` that formats a file, or a span of it."""
        extra = {"options": options} | ({"range": self.positions.range(document, *span)} if span else {})
        return await self.requests.about(_METHODS["format_range" if span else "format"], document, extra)

    async def inactive_lines(self, document: Document) -> set[int]:
        """Return the lines, counted from 0, that the server marks as left out by the preprocessor."""
        capabilities = self._lease.mirror.client.capabilities.static
        kinds = dig(capabilities, "semanticTokensProvider.legend.tokenTypes") or []
        if self.spec.inactive_token not in kinds:
            return set()
        data = dig(await self.requests.about("textDocument/semanticTokens/full", document), "data") or []
        # A token's first number is its distance in lines from the one before. Its fourth is its kind.
        tokens = zip(accumulate(data[::_NUMBERS_PER_TOKEN]), data[3::_NUMBERS_PER_TOKEN], strict=False)
        wanted = kinds.index(self.spec.inactive_token)
        return {line for line, kind in tokens if kind == wanted}

    async def diagnostics(self, paths: Sequence[str]) -> Report:
        """Return what the server finds in these files by the deadline. The other files are pending."""
        if self.scope.variant and (why := self.scope.variant.unchecked):
            return self._regions.left_out(paths, why, self)
        report = await self.own_diagnostics(paths)
        await self._regions.extend(report, self)
        return report

    async def own_diagnostics(self, paths: Sequence[str]) -> Report:
        """Return the same as `diagnostics`, under this server's build variant alone."""
        return await Collector(self._lease, self.positions).collect(paths)

    async def execute(self, command: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Run a command that the server's data lists, and return the edits that it tried to apply."""
        if (name := command.get("command")) not in self.spec.commands:
            raise Unavailable(
                "unsupported", f"{self.name} does this through {name}, a command that is never run."
            )
        async with self._lease.turn("file", exclusive=True) as mirror:
            edits = mirror.client.captured_edits = []
            try:
                params = {"command": name, "arguments": command.get("arguments") or []}
                await self._lease.send("workspace/executeCommand", params, "project")
            finally:
                mirror.client.captured_edits = None
        return edits

    @contextlib.asynccontextmanager
    async def overlay(self, texts: Mapping[str, str | None]) -> AsyncIterator[Session]:
        """Yield a session in which these files have these texts; None means absent.

        No other call sees them.
        """
        catalog = self._lease.context.catalog
        # The server knows a file in a linked folder under each of its paths.
        aliases = self._lease.context.snapshot.aliases
        texts = {name: text for path, text in texts.items() for name in (path, *aliases(path))}
        originals = {path: self._on_disk(path) for path in texts}
        documents = {
            path: None if text is None else (originals[path] or catalog.document(path, "")).with_text(text)
            for path, text in texts.items()
        }
        own = [path for path in texts if catalog.language_of(path) == self.language]
        async with self._lease.alone() as lease, contextlib.AsyncExitStack() as others:
            positions = self.positions.with_overlay(lease, documents)
            trial = Session(lease, positions, self._regions.under(texts, others))
            trial.unfaithful = [
                path for path in texts if not self._can_try(path, originals[path], texts[path])
            ]
            finished = lease.mirror.reports
            try:
                lease.mirror.lay({path: documents[path] for path in own})
                yield trial
            finally:
                # This waits for nothing, so a cancellation cannot cut it short.
                lease.mirror.lift({path: originals[path] for path in own}, finished)

    async def for_position(self, document: Document, offset: int) -> Session:
        """Return the session of the server whose build includes a position, which answers about that."""
        return await self._regions.session_at(document, offset) or self

    async def _requests_at(self, document: Document, offset: int) -> Requests:
        return (await self.for_position(document, offset)).requests

    def _spots_of_items(self, items: Json) -> list[Spot]:
        spot = self.positions.spot
        return [spot(item["uri"], item.get("selectionRange") or item["range"]) for item in items or ()]

    def _on_disk(self, path: str) -> Document | None:
        try:
            return self._lease.context.document(path)
        except InputError:
            return None

    def _can_try(self, path: str, original: Document | None, text: str | None) -> bool:
        language = self._lease.supervisor.language
        if self._lease.context.catalog.language_of(path) != self.language:
            return not (language.is_manifest(path) or language.includes(path))
        if text is None:
            return original is None
        return self.spec.overlay_adds if original is None else self.spec.overlay_dependents
