"""The one boundary at which paths and offsets become URIs and a server's positions, and back."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from truename.errors import InputError, ServerError
from truename.text import columns, uri
from truename.text.document import Document
from truename.text.paths import is_under
from truename.workspace.servers import stand_ins
from truename.workspace.servers.lease import Lease

Position = dict[str, int]


@dataclass(frozen=True, slots=True, order=True)
class Spot:
    """Offsets into a file's text. Both are -1 for a URI that is no file, or a file that cannot be read."""

    path: str
    start: int
    end: int


class Positions:
    def __init__(
        self,
        lease: Lease,
        on_outside: Callable[[str], None],
        overlay: Mapping[str, Document | None] | None = None,
    ) -> None:
        """`on_outside` is told of each path outside the project that the server returns."""
        self._lease = lease
        self._context = lease.context
        self._on_outside = on_outside
        self._texts = overlay or {}
        self._paths: dict[str, str] = {}
        self._uris: dict[str, str] = {}
        # Hundreds of sites may lead to the same few definitions.
        self._spots: dict[str, Spot] = {}

    def with_overlay(self, lease: Lease, overlay: Mapping[str, Document | None]) -> Positions:
        """Return positions that refer to these texts in place of the disk's."""
        return Positions(lease, self._on_outside, overlay)

    @property
    def _encoding(self) -> str:
        return self._lease.mirror.encoding

    def document(self, path: str) -> Document:
        """Return the text that this session's positions refer to. Raises `InputError`."""
        if path not in self._texts:
            return self._context.document(path)
        if (document := self._texts[path]) is None:
            raise InputError("no_such_file", f"{path} does not exist after this edit.")
        return document

    def uri(self, path: str) -> str:
        if path not in self._uris:
            extension = stand_ins.extension(self._context.catalog, path)
            self._uris[path] = uri.from_path((self._context.root / path).as_posix() + extension)
        return self._uris[path]

    def path(self, address: str) -> str:
        """Return a URI's path: relative to the root, absolute for a dependency, or else the URI itself."""
        if not isinstance(address, str):
            raise self._off_protocol("URI", address)
        if address not in self._paths:
            found = stand_ins.original(self._context.catalog, uri.to_path(address) or "")
            self._paths[address] = self._placed(found) if found and "\0" not in found else address
        return self._paths[address]

    def is_misread(self, address: Any) -> bool:
        """Return whether a URI is that of a host which has a stand-in, and whose positions we cannot map."""
        return bool(stand_ins.extension(self._context.catalog, str(address)))

    def position(self, document: Document, offset: int) -> Position:
        document, offset = stand_ins.shown(document), stand_ins.to_shown(document, offset)
        line = document.line_of(offset) - 1
        before = document.text[document.line_starts[line] : offset]
        return {"line": line, "character": self._mark(document, line) + columns.width(before, self._encoding)}

    def range(self, document: Document, start: int, end: int) -> dict[str, Position]:
        return {"start": self.position(document, start), "end": self.position(document, end)}

    def offset(self, document: Document, position: Any) -> int:
        """Return a position's offset. One past the end of a line, or of the text, means that end."""
        return self.span(document, {"start": position, "end": position})[0]

    def _offset(self, document: Document, position: Any) -> int:
        try:
            line, units = max(0, int(position["line"])), int(position["character"])
        except (KeyError, TypeError, ValueError, OverflowError):
            raise self._off_protocol("position", position) from None
        start, end = document.line_span(line + 1)
        units -= self._mark(document, line)
        return start + columns.index(
            document.text[start : min(end, start + max(units, 0))], units, self._encoding
        )

    def span(self, document: Document, range: Any) -> tuple[int, int]:
        if not isinstance(range, dict):
            raise self._off_protocol("range", range)
        start, end = (self._offset(stand_ins.shown(document), range.get(key)) for key in ("start", "end"))
        return stand_ins.from_shown(document, start, max(start, end))

    def spot(self, address: Any, range: Any) -> Spot:
        path = self.path(address)
        try:
            document = self.document(path)
        except InputError:
            return Spot(path, -1, -1)
        if self.is_misread(address) or stand_ins.in_prelude(document, range):
            return Spot(path, -1, -1)
        return Spot(path, *self.span(document, range))

    def spots_in(self, reply: Any) -> list[Spot]:
        """Return each place, once, in a Location, a Location[], a LocationLink[] or null."""
        found = []
        for item in reply if isinstance(reply, list) else [] if reply is None else [reply]:
            if not isinstance(item, dict):
                raise self._off_protocol("location", item)
            range = item.get("targetSelectionRange") or item.get("targetRange") or item.get("range")
            address = item.get("targetUri", item.get("uri"))
            if (key := f"{address} {range}") not in self._spots and not self.is_misread(address):
                self._spots[key] = self.spot(address, range)
            found += [self._spots[key]] if key in self._spots else []
        return list(dict.fromkeys(found))

    def _mark(self, document: Document, line: int) -> int:
        """Return the columns that the byte order mark takes on this line."""
        counted = line == 0 and document.encoding.bom and self._lease.spec.counts_bom
        return columns.width("\ufeff", self._encoding) if counted else 0

    def _placed(self, absolute: str) -> str:
        snapshot, prefix = self._context.snapshot, self._context.root.as_posix().rstrip("/") + "/"
        inside = absolute.removeprefix(prefix)
        if snapshot.is_project(inside) or inside in self._texts:
            return inside
        # A package of this repository may be reached through a link in a dependency folder.
        real = os.path.realpath(absolute).replace(os.sep, "/")
        inside = real.removeprefix(prefix)
        if inside != real and not any(is_under(inside, folder) for folder in snapshot.dependency_folders):
            return inside
        absolute = os.path.normpath(absolute).replace(os.sep, "/") if "/../" not in absolute else real
        self._context.returned.update((absolute, real))
        for path in (absolute, real):
            self._on_outside(path)
        return absolute

    def _off_protocol(self, what: str, value: object) -> ServerError:
        return ServerError(
            "server_error", f"{self._lease.name} sent a {what} off the protocol: {str(value)[:80]}"
        )
