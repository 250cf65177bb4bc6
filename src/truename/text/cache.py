"""Typed caches. A cache lives on the thing that its entries are derived from, and dies with that thing.

| Cache | Its entries hold for |
| --- | --- |
| `Document.cache` | one text |
| `File.cache` | one version of a file, also once its text has left memory |
| `Snapshot.cache` | one generation |
| `Snapshot.layout_cache` | the generations that have the same paths, manifests and dependencies |
| `Context.cache` | one call |
"""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")
# A lock for each value that is being made.
_MAKING: dict[Hashable, threading.RLock] = {}


class CacheKey(Generic[T]):
    """Names one kind of entry, and the type of its value. Each is a constant of the module that uses it."""

    __slots__ = ()


class Cache:
    """Values under a key and any further arguments. None is never a value. Threads may share a cache."""

    __slots__ = ("_entries", "_limit")

    def __init__(self, limit: int = 0) -> None:
        """With a limit, the oldest entries give way to new ones."""
        self._entries: dict[Hashable, Any] = {}
        self._limit = limit

    def get(self, key: CacheKey[T], *arguments: Hashable) -> T | None:
        """Return the value that is kept, or None."""
        return self._entries.get((key, *arguments) if arguments else key)

    def put(self, key: CacheKey[T], value: T, *arguments: Hashable) -> T:
        """Keep a value, and return it."""
        self._entries[(key, *arguments) if arguments else key] = value
        if self._limit and len(self._entries) > self._limit:
            with contextlib.suppress(RuntimeError):  # Another thread has changed the entries meanwhile.
                self._entries.pop(next(iter(self._entries)), None)
        return value

    def compute(self, key: CacheKey[T], make: Callable[[], T], *arguments: Hashable) -> T:
        """Return the value that is kept, or else make and keep it. Of threads that race, one makes it."""
        kept: T | None = self._entries.get((key, *arguments) if arguments else key)
        if kept is not None:
            return kept
        entry = (self, key, *arguments)
        with _MAKING.setdefault(entry, threading.RLock()):
            try:
                kept = self.get(key, *arguments)
                return self.put(key, make(), *arguments) if kept is None else kept
            finally:
                _MAKING.pop(entry, None)

    def clear(self) -> None:
        self._entries.clear()
