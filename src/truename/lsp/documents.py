"""The documents that a server has open, and the diagnostics that it has pushed for them."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from truename.text import columns, uri
from truename.text.document import LINE_END


@dataclass(slots=True)
class OpenDocument:
    text: str
    version: int
    # The latest push since this text was sent, and when it came. None is silence, which is not "clean".
    pushed: list[dict[str, Any]] | None = None
    pushed_at: float = 0
    # A push came that may have been for this text or for an earlier one.
    undated: bool = False
    # Another file has changed since this text was sent, so what was pushed may no longer hold.
    outdated: bool = False
    # A question about the meaning of this text has been answered.
    compiled: bool = False


class Documents:
    """The open documents by absolute path, the least recently used first. Versions only ever rise."""

    def __init__(self, notify: Callable[[str, Any], None]) -> None:
        self._notify = notify
        self._version = 0
        self.open: dict[str, OpenDocument] = {}
        # If set, a change is sent as a range that covers the old text, with columns in this encoding.
        self.ranged = ""
        # Paths whose text was closed or replaced, so that a push for it may still be on its way. Each has a
        # number that is new at every such event.
        self.superseded: dict[str, int] = {}
        self._events = itertools.count()
        # The server dates its pushes, so one without a version only answers a close.
        self.versioned = False
        # If this is a table, it gets the last push for every file, open or not.
        self.latest: dict[str, list[dict[str, Any]]] | None = None

    def show(self, path: str, language_id: str, text: str) -> bool:
        """Open a document, or bring it to this text. Return False if it had that text already."""
        old = self.open.pop(path, None)
        if old and old.text == text:
            self.open[path] = old
            return False
        self._version += 1
        self.open[path] = OpenDocument(text, self._version)
        identity = {"uri": uri.from_path(path), "version": self._version}
        if old is None:
            item = identity | {"languageId": language_id, "text": text}
            self._notify("textDocument/didOpen", {"textDocument": item})
            return True
        self._supersede(path)
        self._replace(identity, old.text, text)
        return True

    def resend(self, path: str) -> None:
        """Send an open document's text again, so that the server checks it again."""
        document = self.open[path]
        document.version = self._version = self._version + 1
        self._replace({"uri": uri.from_path(path), "version": self._version}, document.text, document.text)

    def _replace(self, identity: dict[str, Any], old: str, text: str) -> None:
        change: dict[str, Any] = {"text": text}
        if self.ranged:
            lines = LINE_END.split(old)
            end = {"line": len(lines) - 1, "character": columns.width(lines[-1], self.ranged)}
            change["range"] = {"start": {"line": 0, "character": 0}, "end": end}
        self._notify("textDocument/didChange", {"textDocument": identity, "contentChanges": [change]})

    def save(self, path: str, *, with_text: bool = False) -> None:
        text = {"text": self.open[path].text} if with_text else {}
        self._notify("textDocument/didSave", {"textDocument": {"uri": uri.from_path(path)}, **text})

    def close(self, path: str) -> None:
        if self.open.pop(path, None):
            self._supersede(path)
            self._notify("textDocument/didClose", {"textDocument": {"uri": uri.from_path(path)}})

    def _supersede(self, path: str) -> None:
        if not self.versioned:
            self.superseded[path] = next(self._events)

    def heard(self, superseded: Mapping[str, int]) -> None:
        """Trust the pushes for these paths again, as those for their earlier texts have all arrived.

        A text whose own push may have been among them is sent again.
        """
        for path, event in superseded.items():
            if self.superseded.get(path) == event:
                del self.superseded[path]
                if (document := self.open.get(path)) and document.undated and document.pushed is None:
                    self.resend(path)

    def published(self, params: Any) -> None:
        """Keep a push, unless it is, or may be, for an older text. Those for closed files cannot be dated."""
        path = uri.to_path(params["uri"]) or ""
        if self.latest is not None:
            self.latest[path] = params["diagnostics"]
        document = self.open.get(path)
        # Our versions start at 1, and some servers send 0 for none.
        version = params.get("version") or None
        if document and version is None and path in self.superseded:
            document.undated = True
        elif document and (version == document.version or (version is None and not self.versioned)):
            found = params["diagnostics"]
            if isinstance(found, list) and all(isinstance(item, dict) for item in found):
                document.pushed, document.pushed_at = found, time.monotonic()
