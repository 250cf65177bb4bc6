"""What takes the place of the kernel's change feed where there is none: a comparison of stamps."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress
from operator import ne
from pathlib import Path

from truename.errors import InputError
from truename.system.feed import Event
from truename.workspace.files.contents import YOUNG_NS, Stamp, stamp_at, stamp_of
from truename.workspace.files.stamp_index import StampIndex

# With fewer files than this, starting git takes longer than comparing them here.
_WORTH_AN_INDEX = 4000


@dataclass(slots=True)
class _Listing:
    location: str
    # None while the folder is so young that another change could leave its stamp as it is.
    stamp: Stamp | None
    # Whether each entry is a folder.
    entries: dict[str, bool]


class Poller:
    """Gives the events of `system.feed.Feed`. It lists a folder again only if the folder's stamp differs."""

    broken = False

    def __init__(self) -> None:
        self._folders: dict[str, _Listing] = {}
        self._prefix = ""
        self._stamps: Mapping[str, Stamp] = {}
        self._index: StampIndex | None = None
        self._may_index = True
        # The files that the index does not hold with their present stamp.
        self._unindexed: list[str] = []

    def watch(self, path: str, label: str) -> None:
        """Watch the entries of one folder, which events name by `label`."""
        if listing := _listed(path):
            self._folders[label] = listing

    def track(self, prefix: str, stamps: Mapping[str, Stamp]) -> None:
        """Watch the content of these files, and of no others. Each lies at `prefix` plus its path. Blocks."""
        self._prefix, self._stamps = prefix, stamps
        self._unindexed = self._lacking()
        if prefix and self._may_index and len(self._unindexed) >= _WORTH_AN_INDEX:
            settled = time.time_ns() - YOUNG_NS
            old = {path for path, stamp in stamps.items() if max(stamp[:2]) < settled}
            if len(old.intersection(self._unindexed)) >= _WORTH_AN_INDEX:
                self._close_index()
                try:
                    self._index = StampIndex(Path(prefix), old)
                except (OSError, InputError):
                    self._may_index = False
                self._unindexed = self._lacking()

    def drain(self) -> set[Event] | None:
        """Return an event for each entry that has come or gone, and for each file whose stamp differs."""
        events: set[Event] = set()
        for label, old in list(self._folders.items()):
            if old.stamp is not None and old.stamp == stamp_at(old.location):
                continue
            new = _listed(old.location)
            entries = old.entries.items() ^ (new.entries if new else {}).items()
            events.update(Event(label, name, is_folder) for name, is_folder in entries)
            if new:
                self._folders[label] = new
            else:
                del self._folders[label]
        return events | {Event(*path.rpartition("/")[::2], False) for path in self._changed_files()}

    def close(self) -> None:
        self._folders.clear()
        self._close_index()

    def _changed_files(self) -> list[str]:
        listed = self._index.differing() if self._index else set()
        if listed is None:
            self._close_index()
            self._unindexed, listed = list(self._stamps), set()
        paths = [*self._unindexed, *(listed & self._stamps.keys())]
        locations = list(map(self._prefix.__add__, paths))
        try:
            # With no index this is most of a warm call on a large project, so the loop is not in Python.
            now: list[Stamp | None] = list(map(stamp_of, map(os.stat, locations)))
        except OSError:
            now = list(map(stamp_at, locations))
        return list(compress(paths, map(ne, now, map(self._stamps.__getitem__, paths))))

    def _lacking(self) -> list[str]:
        indexed = self._index.stamps if self._index else {}
        return [path for path, stamp in self._stamps.items() if indexed.get(path) != stamp]

    def _close_index(self) -> None:
        if self._index:
            self._index.close()
        self._index = None


def _listed(location: str) -> _Listing | None:
    stamp = stamp_at(location)
    try:
        with os.scandir(location) as listing:
            entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
    except OSError:
        return None
    young = stamp is None or max(stamp[:2]) > time.time_ns() - YOUNG_NS
    return _Listing(location, None if young else stamp, entries)
