"""The two versions of each file that a change touches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from truename.analysis.minified import is_minified
from truename.errors import InputError
from truename.text.cache import CacheKey
from truename.text.diff import LineMap
from truename.text.document import Document
from truename.workspace.context import Context

# Each path's text, or None for a file that is absent. Other files are as on disk.
Texts = Mapping[str, str | None]
_LINE_MAP = CacheKey[LineMap]()


class Sides(NamedTuple):
    """A file before a change and after it. None stands for its absence."""

    old: Document | None
    new: Document | None


Versions = Mapping[str, Sides]


class Change:
    """The files that differ between two sets of texts, each of which is laid over the disk."""

    def __init__(self, context: Context, before: Texts, after: Texts, moves: Mapping[str, str]) -> None:
        """A moved file that a side does not list is taken to be where the disk has it. Blocks."""
        self._context = context
        # The new path of each moved file by its old one, and the reverse.
        self.moves = moves
        self.origins = {new: old for old, new in moves.items()}
        named = self._read(before, after)
        changed = {path: sides for path, sides in named.items() if _text(sides.old) != _text(sides.new)}
        # The code of these is not compared: it only counts that they come or go.
        self.minified = {
            path for path, sides in changed.items() if all(map(is_minified, filter(None, sides)))
        }
        for path in self.minified:
            blank, (old, new) = context.catalog.document(path, ""), changed.pop(path)
            if not (old and new):
                changed[path] = Sides(old and blank, new and blank)
        # A side that equals the disk is the disk's own document.
        self.versions: Versions = changed
        # The source files in which each side differs from the disk.
        self.before = self._overlay({path: sides.old for path, sides in named.items()})
        self.after = self._overlay({path: sides.new for path, sides in named.items()})

    def pairs(self) -> Iterator[Sides]:
        """Yield the two versions of each changed file. Those of a moved file have different paths."""
        for path, (old, new) in self.versions.items():
            if new:
                yield Sides(self.old(self.origins[path]) if path in self.origins else old, new)
            if old and (not new or path in self.origins) and path not in self.moves:
                yield Sides(old, None)

    def old(self, path: str) -> Document | None:
        """Return a file as it was before the change, or None if there was none."""
        return self.versions[path].old if path in self.versions else self._unchanged(path, self.before)

    def new(self, path: str) -> Document | None:
        """Return a file as it is after the change, or None if there is none."""
        return self.versions[path].new if path in self.versions else self._unchanged(path, self.after)

    def _unchanged(self, path: str, texts: Texts) -> Document | None:
        if path not in texts:
            return self._on_disk(path)
        text = texts[path]
        return None if text is None else self._context.catalog.document(path, text)

    def _on_disk(self, path: str) -> Document | None:
        return self._context.document(path) if self._context.snapshot.exists(path) else None

    def _read(self, before: Texts, after: Texts) -> dict[str, Sides]:
        catalog, moves = self._context.catalog, self.moves
        named: dict[str, Sides] = {}
        for path in sorted({*before, *after, *moves, *moves.values()}):
            try:
                disk = self._on_disk(path)
            except InputError as error:
                if catalog.language_of(path):
                    self._context.gap("skipped_file", f"Not checked: {error.message}")
                continue
            texts = [side.get(path, _text(disk)) for side in (before, after)]
            documents = (
                disk if text == _text(disk) else None if text is None else catalog.document(path, text)
                for text in texts
            )
            named[path] = Sides(*documents)
        for source, target in moves.items():
            if source in named and target in named and source not in self.origins:
                (old, left), (early, new) = named[source], named[target]
                if moved := old or new:
                    old = old or catalog.document(source, moved.text)
                    new = new or catalog.document(target, moved.text)
                    named[source] = Sides(old, left if source in after else None)
                    named[target] = Sides(early if target in before else None, new)
        return named

    def _overlay(self, documents: Mapping[str, Document | None]) -> Texts:
        sources = (path for path in documents if self._context.catalog.language_of(path))
        texts = {path: _text(documents[path]) for path in sources}
        return {path: text for path, text in texts.items() if text != _text(self._on_disk(path))}


def line_map(old: Document, new: Document) -> LineMap:
    """Return where the lines of one version are in another. Blocks."""
    # It is kept with the new version under the old text's hash, so that neither keeps the other alive.
    return new.cache.compute(_LINE_MAP, lambda: LineMap(old.text, new.text), hash(old.text))


def touches(old: Document, new: Document, start: int, end: int) -> bool:
    """Return whether two versions differ in or beside the lines between two offsets of the old. Blocks."""
    first, last = old.line_of(start), old.line_of(end)
    return any(
        first <= each.old_end + 1 and each.old_start <= last for each in line_map(old, new).differences
    )


def changed_lines(old: Document | None, new: Document) -> list[range]:
    """Return the stretches of a file's new version that its old one lacks, as 1-based lines. Blocks."""
    if old is None:
        return [range(1, new.line_count + 1)]
    return [range(each.new_start + 1, each.new_end + 1) for each in line_map(old, new).differences]


def changed_spans(old: Document | None, new: Document) -> list[tuple[int, int]]:
    """Return the start and end offsets of the stretches of a file's new version that its old one lacks."""
    stretches = filter(None, changed_lines(old, new))
    return [(new.line_span(lines[0])[0], new.line_span(lines[-1])[1]) for lines in stretches]


def _text(document: Document | None) -> str | None:
    return None if document is None else document.text
