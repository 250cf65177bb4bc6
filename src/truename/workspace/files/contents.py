"""The text of files, read when first needed and kept within a budget."""

from __future__ import annotations

import os
import stat
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

from truename.errors import InputError, Stale
from truename.languages import Catalog
from truename.text.cache import Cache, CacheKey
from truename.text.document import Document
from truename.text.encoding import decode
from truename.text.file_kind import UNKNOWN, FileKind

# "project": the project's own. "ignored": ignored by git, yet searched, as generated code calls things
# too. "built": build output, an excluded file or a second name of another file, which is watched only so
# that servers hear of it.
Standing = Literal["project", "ignored", "built"]
ChangeKind = Literal["created", "changed", "deleted"]
Stamp = tuple[int, int, int, int]

_IS_UTF8 = CacheKey[bool]()
_KEPT_CHARACTERS = 12 * 1024 * 1024
_KEPT_UNWATCHED = 512


# Clocks are coarse: for this long after a write, another may leave the same stamp.
YOUNG_NS = 2_000_000_000
# Stamps are compared for inequality only, as a restored file has an older time.
stamp_of: Callable[[os.stat_result], Stamp] = attrgetter("st_mtime_ns", "st_ctime_ns", "st_size", "st_ino")


def stamp_at(path: str) -> Stamp | None:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


@dataclass(slots=True, eq=False)
class File:
    """One version of a file. Any change to it makes a new `File`."""

    path: str
    stamp: Stamp
    kind: FileKind = UNKNOWN
    standing: Standing = "project"
    # Of the content, while the file is so young that another write could leave the stamp as it is.
    digest: int | None = None
    # Small facts about this version, which outlive its text in memory.
    cache: Cache = field(default_factory=Cache)

    @property
    def language(self) -> str:
        return self.kind.language

    @property
    def size(self) -> int:
        return self.stamp[2]


@dataclass(frozen=True, slots=True)
class Changes:
    """What differs between two generations."""

    files: Mapping[str, ChangeKind] = field(default_factory=dict)
    # Dependency folders, such as `.venv` or `web/node_modules`, that came, went or had a package changed.
    dependencies: frozenset[str] = frozenset()
    # The languages of the files that were rewritten inside a package, or in a folder outside the root.
    languages: frozenset[str] = frozenset()


class Contents:
    def __init__(self, root: Path, catalog: Catalog, max_bytes: int) -> None:
        self.root = root
        self.catalog = catalog
        self.max_bytes = max_bytes
        self._lock = threading.Lock()
        self._documents: OrderedDict[File, Document] = OrderedDict()
        # Also those that are past the budget while a call holds them, so that none is parsed twice for it.
        self._in_use: WeakValueDictionary[File, Document] = WeakValueDictionary()
        self._characters = 0
        self._unwatched: dict[str, File] = {}

    def document(self, file: File) -> Document:
        with self._lock:
            if (kept := self._documents.get(file)) is not None:
                self._documents.move_to_end(file)
                return kept
            in_use = self._in_use.get(file)
        document = in_use or Document.from_bytes(file.path, self.read(file), file.kind)
        if document is None:
            raise InputError("unreadable_file", f"{file.path} is a binary file; give a source file.")
        with self._lock:
            kept = self._in_use.setdefault(file, document)
            if file not in self._documents:
                self._documents[file] = kept
                self._characters += len(kept.text)
            while self._characters > _KEPT_CHARACTERS and len(self._documents) > 1:
                self._characters -= len(self._documents.popitem(last=False)[1].text)
        return kept

    def is_utf8(self, file: File, data: bytes | None = None) -> bool:
        """Return whether a file is UTF-8. Giving its `data` spares a read. Raises as `read` does."""

        def decide() -> bool:
            decoded = decode(self.read(file) if data is None else data)
            return decoded is not None and decoded[1].codec == "utf-8"

        return file.cache.compute(_IS_UTF8, decide)

    def read(self, file: File) -> bytes:
        """Return the bytes of this version. Raises `Stale` if the disk holds another by now.

        No server reads a file of no language, so a later version of one will do. Otherwise a log that keeps
        growing would start every call again.
        """
        if file.size > self.max_bytes:
            raise InputError(
                "unreadable_file",
                f"{file.path} has {file.size} bytes, over the limit of {self.max_bytes}; raise maxFileBytes.",
            )
        location = os.path.join(self.root, file.path)
        try:
            with open(location, "rb", buffering=0) as stream:
                data = stream.readall()
            # By name, as on Windows a handle's times differ from those that the sweep saw.
            if file.language and stamp_of(os.stat(location)) != file.stamp:
                raise Stale(file.path)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise Stale(file.path) from error
        except OSError as error:
            raise _unreadable(file.path, error) from error
        return data

    def forget(self, file: File) -> None:
        """Let an outdated version's text be the first to go. Running calls may still need it."""
        with self._lock:
            if file in self._documents:
                self._documents.move_to_end(file, last=False)

    def unwatched(self, path: str) -> File:
        """Return a file outside the sweep, as it is now."""
        try:
            status = os.stat(os.path.join(self.root, path))
        except (FileNotFoundError, NotADirectoryError, ValueError) as error:
            raise InputError("no_such_file", f"{path} does not exist; check the path.") from error
        except OSError as error:
            raise _unreadable(path, error) from error
        if not stat.S_ISREG(status.st_mode):
            what = "a folder" if stat.S_ISDIR(status.st_mode) else "no regular file"
            raise InputError("unreadable_file", f"{path or '.'} is {what}; give a source file.")
        with self._lock:
            file = self._unwatched.pop(path, None)
            if file is None or file.stamp != stamp_of(status):
                file = File(path, stamp_of(status), self.catalog.kind_of(path), "built")
            self._unwatched[path] = file
            if len(self._unwatched) > _KEPT_UNWATCHED:
                del self._unwatched[next(iter(self._unwatched))]
        return file


def _unreadable(path: str, error: OSError) -> InputError:
    return InputError("unreadable_file", f"{path} cannot be read ({error.strerror}); check its permissions.")
