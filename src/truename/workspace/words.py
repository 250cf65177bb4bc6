"""Which files hold a word.

Each file is reduced once to its vocabulary, the distinct words between spaces. That is about a fifth of
its size, and a substring test on it is a whole-word test on the file.
"""

from __future__ import annotations

import os
import re
import threading
from typing import TYPE_CHECKING

from truename.errors import InputError
from truename.text.encoding import decode
from truename.workspace.contents import Contents, File

if TYPE_CHECKING:
    from truename.workspace.snapshot import Snapshot

# Files that no server answers for, but whose code names the project's symbols.
EMBEDDING = (
    ".vue",
    ".svelte",
    ".astro",
    ".pyx",
    ".pxd",
    ".ipynb",
    ".inc",
    ".def",
    ".qml",
    ".razor",
    ".cshtml",
)
# Templates and configs, which do so by dotted paths.
NAMING = (
    ".html", ".htm", ".jinja", ".jinja2", ".j2", ".tmpl", ".gohtml", ".erb", ".jsp", ".xaml", ".xml",
    ".toml", ".yaml", ".yml", ".cfg", ".ini",
)  # fmt: skip
_OTHER = (*EMBEDDING, *NAMING)
_WORD_BYTES = bytes(byte if re.match(rb"\w", bytes([byte])) else 32 for byte in range(256))
_CHUNK = 1 << 22


def whole_word(word: str) -> re.Pattern[str]:
    # The look-behind comes last, which lets the engine scan for the literal.
    return re.compile(rf"{re.escape(word)}(?!\w)(?<!\w.{{{len(word)}}})", re.DOTALL)


class WordSearch:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._lock = threading.Lock()
        self._generation = -1
        self._vocabularies: dict[str, bytes] = {}
        self._unreadable: dict[str, str] = {}

    def _matching(self, snapshot: Snapshot, needles: list[bytes]) -> list[str]:
        """The files whose vocabulary has all of these substrings."""
        with self._lock:
            self._follow(snapshot)
            first = needles[0] if needles else b""
            found = [path for path, vocabulary in self._vocabularies.items() if first in vocabulary]
            for needle in needles[1:]:
                found = [path for path in found if needle in self._vocabularies[path]]
        return sorted(found)

    def containing(self, snapshot: Snapshot, word: str) -> list[str]:
        parts = word.encode(errors="replace").translate(_WORD_BYTES).split()
        found = self._matching(snapshot, [b" %s " % part for part in parts])
        if parts == [word.encode(errors="replace")]:
            return found
        # Vocabularies split at `$` and at every letter outside ASCII, so they only narrow this search.
        pattern = whole_word(word)
        return [path for path in found if pattern.search(snapshot.document(path).text)]

    def spelling(self, snapshot: Snapshot, fragment: str) -> list[str]:
        parts = fragment.encode(errors="replace").translate(_WORD_BYTES).lower().split()
        longest = max(parts, key=len, default=b"")
        with self._lock:
            self._follow(snapshot)
            return sorted(path for path, words in self._vocabularies.items() if longest in words.lower())

    def vocabulary(self, snapshot: Snapshot) -> frozenset[str]:
        with self._lock:
            self._follow(snapshot)
            words: set[bytes] = set()
            for vocabulary in self._vocabularies.values():
                words.update(vocabulary.split())
        return frozenset(word.decode() for word in words)

    def unreadable(self, snapshot: Snapshot, word: str) -> dict[str, str]:
        """With a word: without the files that are only too large, and do not hold it."""
        with self._lock:
            self._follow(snapshot)
            found = dict(self._unreadable)
        return {path: why for path, why in found.items() if not word or self._may_hold(path, word)}

    def _follow(self, snapshot: Snapshot) -> None:
        if snapshot.generation == self._generation:
            return
        changes = snapshot.changes_since(self._generation) if self._generation >= 0 else None
        self._generation = -1
        if changes is None:
            self._vocabularies, self._unreadable = {}, {}
        for path in snapshot.files if changes is None else changes.files:
            self._vocabularies.pop(path, None)
            self._unreadable.pop(path, None)
            file = snapshot.files.get(path)
            if file and file.standing != "built" and (file.language or path.endswith(_OTHER)):
                try:
                    if vocabulary := self._vocabulary(file):
                        self._vocabularies[path] = vocabulary
                except InputError as error:
                    if file.language:
                        self._unreadable[path] = error.message
        self._generation = snapshot.generation

    def _vocabulary(self, file: File) -> bytes:
        kept: bytes | None = file.memo.get("vocabulary")
        if kept is None:
            data = self._contents.read(file)
            if b"\0" in data[:8192]:
                decoded = decode(data)
                data = decoded[0].encode(errors="replace") if decoded else b""
            kept = b" %s " % b" ".join(set(data.translate(_WORD_BYTES).split())) if data else b""
            file.memo["vocabulary"] = kept
        return kept

    def _may_hold(self, path: str, word: str) -> bool:
        needle = word.encode(errors="replace")
        try:
            with open(os.path.join(self._contents.root, path), "rb") as stream:
                tail = b""
                while chunk := stream.read(_CHUNK):
                    if needle in (tail + chunk).replace(b"\0", b""):
                        return True
                    tail = chunk[-4 * len(needle) :]
        except OSError:
            return True
        return not word.isascii()
