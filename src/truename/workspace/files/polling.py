"""What takes the place of the kernel's change feed where there is none: a comparison of stamps."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass

from truename.system import files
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
        self._root = ""
        self._labels: list[str] = []
        self._paths: list[bytes] = []
        self._stamps: list[Stamp] = []

    def watch(self, path: str, label: str) -> None:
        """Watch the entries of one folder, which events name by `label`."""
        if listing := _listed(path):
            self._folders[label] = listing

    def track(self, root: str, stamps: Mapping[str, Stamp]) -> None:
        """Watch the content of these files, and of no others. With no `root`, their paths are absolute."""
        self._root, labels = root, list(stamps)
        if labels != self._labels:
            self._labels, self._paths = labels, list(map(os.fsencode, labels))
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
            with files.status_below(self._root) as status_of:
                now: list[Stamp | None] = list(map(stamp_of, map(status_of, self._paths)))
        except OSError:
            now = [stamp_at(os.path.join(self._root, path)) for path in self._labels]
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
