"""What takes the place of the kernel's change feed where there is none: a comparison of stamps."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass

from truename.system.feed import Event
from truename.workspace.files.contents import YOUNG_NS, Stamp, stamp_at, stamp_of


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
        self._labels: list[str] = []
        self._locations: list[bytes] = []
        self._stamps: list[Stamp] = []

    def watch(self, path: str, label: str) -> None:
        """Watch the entries of one folder, which events name by `label`."""
        if listing := _listed(path):
            self._folders[label] = listing

    def track(self, prefix: str, stamps: Mapping[str, Stamp]) -> None:
        """Watch the content of these files, and of no others. Each lies at `prefix` plus its path."""
        labels = list(stamps)
        if labels != self._labels:
            self._labels, self._locations = labels, [os.fsencode(prefix + path) for path in labels]
        self._stamps = list(stamps.values())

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
        try:
            # This is most of a warm call on a large project, so the loop is kept out of Python.
            now: list[Stamp | None] = list(map(stamp_of, map(os.stat, self._locations)))
        except OSError:
            now = [stamp_at(os.fsdecode(location)) for location in self._locations]
        if now != self._stamps:
            changed = (path for path, a, b in zip(self._labels, now, self._stamps, strict=True) if a != b)
            events.update(Event(*path.rpartition("/")[::2], False) for path in changed)
        return events

    def close(self) -> None:
        self._folders.clear()


def _listed(location: str) -> _Listing | None:
    stamp = stamp_at(location)
    try:
        with os.scandir(location) as listing:
            entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
    except OSError:
        return None
    young = stamp is None or max(stamp[:2]) > time.time_ns() - YOUNG_NS
    return _Listing(location, None if young else stamp, entries)
