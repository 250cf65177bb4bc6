"""The project's files as a refactoring would leave them. Nothing here writes."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass

from truename import syntax
from truename.errors import InputError
from truename.text.document import Document
from truename.text.rebase import edits_between, rebased
from truename.text.splice import Edit, ordered, splice
from truename.workspace.context import Context


@dataclass
class _Step:
    """One change of a file's text. `edits` is None if the new text was given whole."""

    before: str
    after: str
    edits: list[Edit] | None


class ChangeSet:
    """Pending edits, creations, deletions and moves. A path is where a file is after the changes so far."""

    def __init__(self, context: Context) -> None:
        self._context = context
        # The new path of each file that moves, by its path on disk.
        self.moves: dict[str, str] = {}
        # None stands for a deleted file.
        self._documents: dict[str, Document | None] = {}
        self._steps: dict[str, list[_Step]] = {}

    def copy(self) -> ChangeSet:
        """Return a set with the same changes, which can be changed further without changing this one."""
        twin = ChangeSet(self._context)
        twin.moves, twin._documents = dict(self.moves), dict(self._documents)
        twin._steps = {path: list(steps) for path, steps in self._steps.items()}
        return twin

    def texts(self) -> dict[str, str | None]:
        """Return the new text of each changed file, under its new path. A deleted file has None."""
        return {path: new.text if new else None for path, new in self._documents.items()}

    def is_changed(self, path: str) -> bool:
        """Return whether a file has been edited, created or deleted."""
        return path in self._documents

    def exists(self, path: str) -> bool:
        """Return whether there would be a file or a link at a path."""
        if path in self._documents:
            return self._documents[path] is not None
        file = self._context.root / path
        on_disk = file.is_file() or file.is_symlink()
        return (on_disk and path not in self.moves) or path in self.moves.values()

    def document(self, path: str) -> Document:
        """Return a file as it would be. Raises `InputError` if there would be none."""
        if document := self._documents.get(path):
            return document
        if not self.exists(path):
            raise InputError("no_such_file", f"{path} does not exist.")
        origin = self.origin(path)
        if not self._context.snapshot.exists(origin):
            return self._context.catalog.document(path, "")
        on_disk = self._context.document(origin)
        return on_disk if origin == path else self._context.catalog.document(path, on_disk.text)

    def origin(self, path: str) -> str:
        """Return where a file is on disk."""
        return next((old for old, new in self.moves.items() if new == path), path)

    def edit(self, document: Document, edits: Iterable[Edit]) -> None:
        """Make edits whose offsets refer to `document`, which is a file on disk or any later version of it.

        Their text is plain code, also in a notebook. They follow the file through the edits and the move
        that were made since, and one that has been made already counts once. Raises `Overlap`, and changes
        nothing, if they collide with others.
        """
        path = self.moves.get(document.path, document.path)
        pending = ordered(syntax.host_edits(document, edits), len(document.text))
        current, steps = self.document(path), self._steps.get(path, [])
        if document.text != current.text:
            start = max(index for index, step in enumerate(steps) if step.before == document.text)
            for step in steps[start:]:
                if step.edits is None:
                    step.edits = edits_between(step.before, step.after)
                pending = rebased(pending, step.edits)
        if pending:
            self._advance(path, current, splice(current.text, pending), pending)

    def write(self, path: str, text: str) -> None:
        """Give a file its whole text, and create the file if there is none."""
        if self.exists(path):
            self._advance(path, self.document(path), text, None)
        else:
            self.create(path, text)

    def create(self, path: str, text: str) -> None:
        """Put a new file at a path. A file that has moved away from there counts as a copy from now on."""
        if target := self.moves.get(path):
            self._documents[target] = self.document(target)
            del self.moves[path]
        self._documents[path] = self._context.catalog.document(path, text)
        self._steps.pop(path, None)

    def delete(self, path: str) -> None:
        """Remove one file."""
        origin = self.origin(path)
        self.moves.pop(origin, None)
        self._documents.pop(path, None)
        self._steps.pop(path, None)
        if os.path.lexists(self._context.root / origin):
            self._documents[origin] = None

    def move(self, source: str, target: str) -> None:
        """Move a file, or every file below a folder."""
        for path in self.files(source):
            new_path, origin = target + path.removeprefix(source), self.origin(path)
            deleted = new_path in self._documents and self._documents[new_path] is None
            if deleted or (new_path in self.moves and new_path != origin):
                # The place is only free because of an earlier step, which a plan cannot say as a move.
                self.create(new_path, self.document(path).text)
                self.delete(path)
                continue
            if edited := self._documents.pop(path, None):
                self._documents[new_path] = self._context.catalog.document(new_path, edited.text)
                self._steps[new_path] = self._steps.pop(path, [])
            if new_path == origin:
                self.moves.pop(origin, None)
            elif origin != path or os.path.lexists(self._context.root / path):
                self.moves[origin] = new_path

    def files(self, path: str) -> list[str]:
        """Return a file itself, or the files below a folder, links among them."""
        if self.exists(path):
            return [path]
        root = self._context.root
        found = {*self._documents, *self.moves.values()}
        for folder, folders, names in os.walk(root / path):
            links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
            inside = os.path.relpath(folder, root).replace(os.sep, "/")
            found |= {f"{inside}/{name}" for name in (*names, *links)}
        return sorted(file for file in found if file.startswith(f"{path}/") and self.exists(file))

    def _advance(self, path: str, current: Document, text: str, edits: list[Edit] | None) -> None:
        self._steps.setdefault(path, []).append(_Step(current.text, text, edits))
        self._documents[path] = current.with_text(text)
