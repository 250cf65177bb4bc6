"""Which files hold a word.

Each file is reduced once to its vocabulary, the distinct words between spaces. That is about a fifth of
its size, and a substring test on it is a whole-word test on the file.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Collection, Mapping
from typing import Protocol

from truename import syntax
from truename.errors import InputError
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.workspace.files.contents import Changes, Contents, File
from truename.workspace.files.vocabularies import Vocabularies, Vocabulary

_SMALL_BYTES = 256 * 1024
# Files that need not be opened to know that they are no text.
_BINARY = (".mo", ".png", ".jpg", ".gif")
_WORD_BYTES = bytes(byte if re.match(rb"\w", bytes([byte])) else 32 for byte in range(256))
_HEAD_BYTES = 8192
# How many searches make it worth building the filters.
_SEARCHES_PER_BUILD = 64
_CHUNK = 1 << 22
_VOCABULARY = CacheKey[Vocabulary]()


def whole_word(word: str) -> re.Pattern[str]:
    """Return a pattern for a word with no letter next to it, but for that of an escaped line end or tab."""
    # The look-behind comes last, which lets the engine scan for the literal.
    itself = f".{{{len(word)}}}"
    return re.compile(rf"{re.escape(word)}(?!\w)(?:(?<!\w{itself})|(?<=\\[nt]{itself}))", re.DOTALL)


def _is_searched(file: File) -> bool:
    """Return False for build output, and for large data such as a lock file, an image or a log."""
    if file.standing == "built" or file.path.endswith(_BINARY):
        return False
    return file.kind.role != "data" or file.size <= _SMALL_BYTES


class Generation(Protocol):
    """What the index needs of a snapshot."""

    @property
    def generation(self) -> int: ...

    @property
    def files(self) -> Mapping[str, File]: ...

    def document(self, path: str) -> Document: ...

    def changes_since(self, generation: int) -> Changes | None: ...


class WordSearch:
    """The index of either the source files or the other text files."""

    def __init__(self, contents: Contents, *, sources: bool) -> None:
        self._sources = sources
        self._contents = contents
        self._lock = threading.Lock()
        # The generation that the index is of, but for the files in `_unread`, and the newest that it has met.
        self._generation = -1
        self._unread: set[str] = set()
        self._newest: Generation | None = None
        self._vocabularies = Vocabularies()
        self._unreadable: dict[str, str] = {}
        self._searches = 0

    def add_filters(self, wanted: Callable[[], bool]) -> None:
        """Make later searches quicker, for as long as that is wanted. Blocks."""
        with self._lock:
            self._vocabularies.add_filters(wanted)

    def containing(self, snapshot: Generation, word: str, among: Collection[str] | None = None) -> list[str]:
        """Return the files that hold a whole word: of those given, or else of all."""
        parts = word.encode(errors="replace").translate(_WORD_BYTES).split()
        self._searches += 1
        if not self._searches % _SEARCHES_PER_BUILD:
            self.add_filters(lambda: True)
        with self._lock:
            self._follow(snapshot)
            found = sorted(
                self._vocabularies.holding(parts)
                if among is None
                else self._vocabularies.holding_among(parts, among)
            )
        if parts == [word.encode(errors="replace")]:
            return found
        # Vocabularies split at `$` and at every letter outside ASCII, so they only narrow this search.
        pattern = whole_word(word)
        return [path for path in found if pattern.search(syntax.searchable_text(snapshot.document(path)))]

    def spelling(self, snapshot: Generation, fragment: str) -> list[str]:
        parts = fragment.encode(errors="replace").translate(_WORD_BYTES).lower().split()
        longest = max(parts, key=len, default=b"")
        with self._lock:
            self._follow(snapshot)
            return sorted(
                path for path, words in self._vocabularies.by_path.items() if longest in words.text.lower()
            )

    def vocabulary(self, snapshot: Generation) -> frozenset[str]:
        with self._lock:
            self._follow(snapshot)
            words: set[bytes] = set()
            for vocabulary in self._vocabularies.by_path.values():
                words.update(vocabulary.text.split())
        return frozenset(word.decode() for word in words)

    def unreadable(self, snapshot: Generation, word: str) -> dict[str, str]:
        """Return why each file was not indexed. With a word, only the files that may hold it are listed."""
        with self._lock:
            self._follow(snapshot)
            found = dict(self._unreadable)
        return {path: why for path, why in found.items() if not word or self._may_hold(path, word)}

    def _follow(self, snapshot: Generation) -> None:
        """Bring the index to a snapshot. That may be an earlier one, of a call that is still running."""
        if self._newest is None or snapshot.generation > self._newest.generation:
            self._newest = snapshot
        if snapshot.generation != self._generation:
            earlier = min(self._generation, snapshot.generation)
            if earlier >= 0 and (changes := self._newest.changes_since(earlier)) is not None:
                self._unread.update(changes.files)
            else:
                self._vocabularies, self._unreadable, self._unread = Vocabularies(), {}, set(snapshot.files)
            self._generation = snapshot.generation
        # Reading a file raises `Stale` if it has changed again. The next search goes on from there.
        for path in sorted(self._unread):
            self._vocabularies.discard(path)
            self._unreadable.pop(path, None)
            file = snapshot.files.get(path)
            if file and bool(file.language) == self._sources and _is_searched(file):
                try:
                    self._vocabularies.add(path, self._vocabulary(file))
                except InputError as error:
                    if not self._is_binary(file):
                        self._unreadable[path] = error.message
            self._unread.remove(path)

    def _vocabulary(self, file: File) -> Vocabulary:
        kept = file.cache.get(_VOCABULARY)
        if kept is None:
            data = self._contents.read(file)
            if file.language:
                # A server's start asks this of every file, which would read them all again.
                self._contents.is_utf8(file, data)
            if file.kind.role == "data" and b"\0" in data[:_HEAD_BYTES]:
                data = b""
            elif file.kind.host or b"\0" in data[:_HEAD_BYTES]:
                data = syntax.searchable_text(self._contents.document(file)).encode(errors="replace")
            kept = file.cache.put(_VOCABULARY, Vocabulary(data.translate(_WORD_BYTES)))
        return kept

    def _is_binary(self, file: File) -> bool:
        """Return whether a file that cannot be read as text was never meant to be."""
        if file.kind.role not in ("other", "data"):
            return False
        try:
            with open(os.path.join(self._contents.root, file.path), "rb") as stream:
                return b"\0" in stream.read(_HEAD_BYTES)
        except OSError:
            return False

    def _may_hold(self, path: str, word: str) -> bool:
        # Either byte order of a wide encoding has the same bytes between the first letter and the last.
        needles = [
            word.encode(codec, "replace").strip(b"\0") for codec in ("utf-8", "utf-16-le", "utf-32-le")
        ]
        try:
            with open(os.path.join(self._contents.root, path), "rb") as stream:
                tail = b""
                while chunk := stream.read(_CHUNK):
                    text = tail + chunk
                    if any(needle in text for needle in needles if needle[:1] in text):
                        return True
                    tail = chunk[-len(needles[-1]) :]
        except OSError:
            return True
        return not word.isascii()
