"""Reading the edits that a server proposes into a `ChangeSet`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from truename import syntax
from truename.errors import InputError, ServerError, Stale
from truename.refactor.changeset import ChangeSet
from truename.syntax import readings
from truename.text.diff import differences
from truename.text.document import Document, split_lines
from truename.text.splice import Edit, Overlap, splice
from truename.workspace.context import Context
from truename.workspace.edits.preview import writable
from truename.workspace.servers.session import Json, Session


class ServerEdits:
    """Adds one server's edits to `changes`. Its methods block, and refuse what may not be written."""

    def __init__(self, context: Context, session: Session, changes: ChangeSet) -> None:
        self._context = context
        self._session = session
        self._changes = changes
        # The URI under which each file was first edited, and the edits.
        self._first: dict[str, tuple[str, Json]] = {}

    def add(self, edit: Json) -> None:
        """Add a `WorkspaceEdit`, which may be null."""
        try:
            if edit and edit.get("documentChanges"):
                for entry in _joined(edit["documentChanges"]):
                    self._add_entry(entry)
            elif edit:
                for address, edits in (edit.get("changes") or {}).items():
                    self._edit_at(address, edits)
        except (KeyError, TypeError, AttributeError) as error:
            raise _off_protocol(self._session, error) from error

    def add_to(self, path: str, edits: Json) -> None:
        """Add a list of `TextEdit` for one file, which may be null."""
        if not edits:
            return
        session, path = self._session, self._project_path(path)
        if not self._changes.exists(path):
            raise InputError("refused", f"The server's edit changes {path}, which does not exist.")
        document = self._changes.document(path)
        try:
            made = [Edit(*session.positions.span(document, one["range"]), one["newText"]) for one in edits]
            made = syntax.host_edits(document, made)
            self._changes.write(path, keep_line_ends(document.text, splice(document.text, made)))
        except Overlap as error:
            place = f"{path}:{document.line_of(error.offset)}"
            message = f"{session.name} proposed edits that overlap at {place}, so none is used."
            raise InputError("refused", f"{message} Make the change by hand.") from error
        except (KeyError, TypeError) as error:
            raise _off_protocol(session, error) from error

    def _edit_at(self, address: str, edits: Json) -> None:
        """Add a file's edits once: a server takes a link and its target for two files, and edits both."""
        if self._session.positions.is_misread(address):
            return
        path = self._context.snapshot.real(self._session.positions.path(address))
        first = self._first.setdefault(path, (address, edits))
        if (first[0] == address or first[1] != edits) and not self._is_in_foreign_comments(path, edits):
            self.add_to(path, edits)

    def _is_in_foreign_comments(self, path: str, edits: Json) -> bool:
        """Return whether edits touch only comments of a dependency, as TypeScript's do in some JSDoc."""
        context = self._context
        if context.snapshot.is_project(path) or not os.path.isfile(context.root / path):
            return False
        document = context.document(path)
        spans = (self._session.positions.span(document, one["range"]) for one in edits or ())
        return all(readings.is_in_a_comment(document, start) for start, _ in spans)

    def _add_entry(self, entry: Mapping[str, Any]) -> None:
        changes, path_of = self._changes, self._session.positions.path
        kind, options = entry.get("kind"), entry.get("options") or {}
        if kind is None:
            address, version = entry["textDocument"]["uri"], entry["textDocument"].get("version")
            held = self._session.version_of(path_of(address))
            if version and held is not None and version != held and not changes.is_changed(path_of(address)):
                raise Stale(path_of(address))
            self._edit_at(address, entry["edits"])
            return
        path = self._project_path(path_of(entry["newUri" if kind == "rename" else "uri"]))
        if kind == "delete":
            self._delete(path, options)
            return
        if kind not in ("create", "rename"):
            raise KeyError(kind)
        if changes.exists(path):
            if options.get("overwrite"):
                changes.delete(path)
            elif options.get("ignoreIfExists"):
                return
            else:
                raise InputError("refused", f"The edit needs the path {path}, which exists already.")
        if kind == "create":
            changes.create(path, "")
        elif changes.files(source := self._project_path(path_of(entry["oldUri"]))):
            changes.move(source, path)
        else:
            raise InputError("refused", f"The server's edit moves {source}, which does not exist.")

    def _delete(self, path: str, options: Mapping[str, Any]) -> None:
        files = self._changes.files(path)
        if not files and not options.get("ignoreIfNotExists"):
            raise InputError("refused", f"The server's edit deletes {path}, which does not exist.")
        if files and files != [path] and not options.get("recursive"):
            raise InputError("refused", f"The server's edit deletes {path}, a folder that is not empty.")
        for file in files:
            self._changes.delete(file)

    def _project_path(self, path: str) -> str:
        """Return the path if it may be written. Raises `InputError`."""
        top = self._context.root / path.partition("/")[0]
        if "://" in path or (":" in path and not os.path.lexists(top)):
            raise InputError("outside_root", f"The server's edit changes {path}, which is no project file.")
        writable(self._context, path, follow=False)
        return path


def _joined(entries: list[Any]) -> list[Any]:
    """Return the entries with those for one version of one file joined, as they all refer to that text."""
    joined: list[Any] = []
    blocks: dict[tuple[str, int], list[Any]] = {}
    for entry in entries:
        if "kind" in entry:
            blocks.clear()
        elif (version := entry["textDocument"].get("version")) is not None:
            key = (entry["textDocument"]["uri"], version)
            if key in blocks:
                blocks[key] += entry["edits"]
                continue
            blocks[key] = list(entry["edits"])
            entry = entry | {"edits": blocks[key]}
        joined.append(entry)
    return joined


def keep_line_ends(old: str, new: str) -> str:
    """Return the new text with the old one's line ends, as servers write whichever kind they like."""
    if not old or not ("\r" in old or "\r" in new):
        return new
    before, after = split_lines(old), split_lines(new)
    bare_before, bare_after = ([line.rstrip("\r\n") for line in lines] for lines in (before, after))
    usual = Document("", old).newline
    old_ends = [line[len(bare) :] or usual for line, bare in zip(before, bare_before, strict=True)]
    ends, reached = [], 0
    for found in differences(bare_before, bare_after):
        ends += old_ends[reached : found.old_start]
        last = max(found.old_end - 1, 0)
        ends += [old_ends[min(found.old_start + n, last)] for n in range(found.new_end - found.new_start)]
        reached = found.old_end
    ends += old_ends[reached:]
    lines = zip(bare_after, ends, after, strict=True)
    return "".join(bare if bare == line else bare + end for bare, end, line in lines)


def _off_protocol(session: Session, error: Exception) -> ServerError:
    return ServerError("server_error", f"{session.name} sent an edit off the protocol ({error!r:.80}).")
