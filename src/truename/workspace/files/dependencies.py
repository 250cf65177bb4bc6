"""Changes to the code that a project imports and does not own: its packages, and folders outside the root."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from truename.languages import Catalog
from truename.languages.catalog import folder_names
from truename.system.feed import Feed
from truename.workspace.files.contents import Stamp, stamp_at
from truename.workspace.files.polling import Poller

# Where installing a package leaves a mark, relative to a dependency folder.
_INSTALL_MARKS = (
    "lib/python*/site-packages", "Lib/site-packages", "conda-meta",
    ".package-lock.json", ".modules.yaml", ".yarn-state.yml", "@types",
    "modules.txt", "composer/installed.json",
)  # fmt: skip
_PACKAGE_FOLDERS = _INSTALL_MARKS[:2]
# How many folders are watched inside packages. Without a feed, each folder and file costs a stat per call.
_MOST_FOLDERS = 2000
_MOST_POLLED = 1000
_UNREAD = re.compile(r"\.(?:bin|cache|pnpm|vite.*|tmp)|locale|.*\.(?:dist|egg)-info")
_PATH_UPWARDS = re.compile(r"(?:\.\./)+[\w.@/-]+")


class InstallMarks:
    """Tells from a few stamps when a package is installed or removed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._marks: dict[str, dict[str, Stamp | None]] = {}

    @property
    def folders(self) -> Collection[str]:
        return self._marks.keys()

    def changed(self, folders: set[str]) -> set[str]:
        """Return the dependency folders that have come, gone or changed since they were marked."""
        changed = folders ^ self._marks.keys()
        for folder, marks in self._marks.items():
            if any(stamp_at(mark) != stamp for mark, stamp in marks.items()):
                changed.add(folder)
        return changed

    def mark(self, changed: Iterable[str], folders: set[str]) -> None:
        """Take the present state of those that have changed as the known one."""
        for folder in changed:
            self._marks.pop(folder, None)
            if folder in folders:
                top = self._root / folder
                marks = [top, *(mark for pattern in _INSTALL_MARKS for mark in top.glob(pattern))]
                self._marks[folder] = {str(mark): stamp_at(str(mark)) for mark in marks}


class PackageWatch:
    """Tells when a file inside a package is rewritten, as code generators and patches do.

    There can be too many to watch them all. Folders outside the root and generated ones come first, then
    the packages that a manifest names, and within each the shallow folders before the deep ones.
    """

    def __init__(self, root: Path, catalog: Catalog) -> None:
        self._root = root
        self._catalog = catalog
        self._feed: Feed | Poller | None = None
        self._languages: set[str] = set()
        self._changed: set[str] = set()

    def changed_languages(self) -> set[str]:
        """Return the languages whose packages have changed since `start`."""
        events = self._feed.drain() if self._feed else set()
        if events is None:
            self._changed |= self._languages
        for event in events or ():
            if language := self._catalog.language_of(event.name):
                self._changed.add(language)
            elif _is_read(event.name) and (event.is_folder or self._catalog.is_manifest(event.name)):
                self._changed |= self._languages
        return set(self._changed)

    def start(self, folders: Iterable[str], outside: Iterable[str], manifests: Iterable[str]) -> None:
        """Watch these dependency folders, these folders outside the root, and those that manifests name."""
        self.close()
        self._changed, self._languages = set(), set()
        texts = {path: _text(self._root / path) for path in manifests}
        stores = [store for folder in folders for store in _package_stores(self._root / folder)]
        first = {*outside, *self._named_outside(texts), *(path for store in stores for path in _added(store))}
        packages = [package for store in stores for package in _subfolders(store)]
        named = set(re.findall(r"[\w@.]+", " ".join(texts.values()).lower().replace("-", "_")))
        groups = (
            sorted(filter(self._is_outside, first)),
            [path for path in packages if os.path.basename(path).startswith(".")],
            [path for path in packages if os.path.basename(path).lower().replace("-", "_") in named],
            [*map(str, stores), *packages],
        )
        if any(groups):
            self._feed = Feed.open() or Poller()
            self._watch(self._feed, groups)
            if self._feed.broken:
                self._feed.close()
                self._feed = Poller()
                self._watch(self._feed, groups)

    def close(self) -> None:
        if self._feed:
            self._feed.close()
        self._feed = None

    def _watch(self, feed: Feed | Poller, groups: Iterable[list[str]]) -> None:
        polled = isinstance(feed, Poller)
        seen: set[str] = set()
        stamps: dict[str, Stamp] = {}
        for group in groups:
            pending = deque(group)
            while pending and len(seen) + len(stamps) < (_MOST_POLLED if polled else _MOST_FOLDERS):
                folder = pending.popleft()
                if folder in seen or self._is_own(folder):
                    continue
                seen.add(folder)
                feed.watch(folder, folder)
                for entry in _entries(folder):
                    if language := self._catalog.language_of(entry.name):
                        self._languages.add(language)
                        if polled and (stamp := stamp_at(entry.path)):
                            stamps[f"{folder}/{entry.name}"] = stamp
                    elif _is_read(entry.name) and entry.is_dir():
                        pending.append(entry.path)
        if isinstance(feed, Poller):
            feed.track("", stamps)

    def _named_outside(self, manifests: dict[str, str]) -> Iterator[str]:
        """Yield the folders to which a manifest leads by a relative path, such as a replaced module's."""
        for path, text in manifests.items():
            for written in set(_PATH_UPWARDS.findall(text)):
                yield os.path.normpath(os.path.join(self._root, os.path.dirname(path), written))

    def _is_outside(self, folder: str) -> bool:
        real = Path(os.path.realpath(folder))
        return real.is_dir() and not real.is_relative_to(self._root) and not self._root.is_relative_to(real)

    def _is_own(self, folder: str) -> bool:
        """Return whether a package is only a link to the project's own source, which is watched as such."""
        if not os.path.islink(folder):
            return False
        real = Path(os.path.realpath(folder))
        installed = not folder_names("dependency").isdisjoint(real.parts)
        return self._root.is_relative_to(real) or (real.is_relative_to(self._root) and not installed)


def _is_read(name: str) -> bool:
    return name not in folder_names("version_control", "cache", "dependency") and not _UNREAD.fullmatch(name)


def _package_stores(folder: Path) -> list[Path]:
    """Return the folders of a dependency folder whose subfolders are packages."""
    inner = [found for pattern in _PACKAGE_FOLDERS for found in folder.glob(pattern)]
    return inner or [folder]


def _added(store: Path) -> Iterator[str]:
    """Yield the folders that `.pth` files add to an environment, as an editable install does."""
    for file in store.glob("*.pth"):
        yield from filter(os.path.isabs, _text(file).splitlines())


def _subfolders(folder: Path) -> list[str]:
    return sorted(entry.path for entry in _entries(str(folder)) if _is_read(entry.name) and entry.is_dir())


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return list(listing)
    except OSError:
        return []


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8", "replace")
    except OSError:
        return ""
