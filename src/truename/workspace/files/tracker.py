"""Making snapshots: what is on the disk now, whoever changed it."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterable
from pathlib import Path

from truename.languages import Catalog
from truename.system.feed import Event, Feed
from truename.text.cache import Cache
from truename.text.paths import folder_of, is_under, join
from truename.workspace.config.settings import Settings
from truename.workspace.files.contents import ChangeKind, Changes, Contents, stamp_at
from truename.workspace.files.dependencies import InstallMarks, PackageWatch
from truename.workspace.files.polling import Poller
from truename.workspace.files.snapshot import Snapshot, by_language
from truename.workspace.files.sweep import MARKERS, NEVER_WALKED, FileTree, Sweep
from truename.workspace.files.word_index import WordSearch

_HISTORY = 256
# Up to this many links are looked at without leaving the event loop.
_QUICK_LINKS = 200
# How often a sweep checks the feed, which cannot see a write through a link made after the last one.
_CHECK_SECONDS = 60
_RESHAPING = MARKERS | {".gitignore", ".gitmodules"}


class FileTracker:
    """Makes snapshots. Only the files that the feed names are looked at, unless it may have missed some."""

    def __init__(self, root: Path, settings: Settings, catalog: Catalog) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._identity = self._root_identity()
        self._feed: Feed | Poller = Feed.open() or Poller()
        # The events since the last snapshot. None if some were lost.
        self._events: set[Event] | None = None
        self._tree = FileTree()
        self._marks = InstallMarks(root)
        self._packages = PackageWatch(root, catalog)
        self._environments: set[str] = set()
        # Files whose content is compared for every snapshot, as no event or stamp would show a change.
        self._doubtful: set[str] = set()
        self._history: tuple[Changes, ...] = ()
        self._snapshot: Snapshot | None = None
        self._swept = self._asked_git = 0.0
        self._configured = (settings, catalog)
        self._used: tuple[Settings, Catalog] | None = None

    def configure(self, settings: Settings, catalog: Catalog) -> None:
        self._configured = (settings, catalog)

    def watch_environment(self, folder: str) -> None:
        """Watch a dependency folder that may lie outside the root, such as a client's active environment."""
        if not Path(folder).is_relative_to(self._root) or os.path.exists(os.path.join(folder, "pyvenv.cfg")):
            self._environments.add(folder)

    @property
    def check_due(self) -> bool:
        return time.monotonic() - self._swept > _CHECK_SECONDS

    def unchanged(self) -> Snapshot | None:
        """Return the last snapshot, if it is quickly proved to be current. Never blocks for long."""
        slow = isinstance(self._feed, Poller) or len(self._doubtful) > _QUICK_LINKS
        if slow or not self._lock.acquire(blocking=False):
            return None
        try:
            return self._proved_current()
        finally:
            self._lock.release()

    def refresh(self, *, sweep: bool = False) -> Snapshot:
        """Return a snapshot that holds every change made before this call. Blocks."""
        with self._lock:
            if (current := self._proved_current()) and not sweep:
                return current
            configured, old = self._configured, self._tree
            replaced = self._follow_root()
            fresh_start = replaced or self._used is not configured
            if fresh_start:
                self._contents = Contents(self._root, configured[1], configured[0].max_file_bytes)
                self._words = (
                    WordSearch(self._contents, sources=True),
                    WordSearch(self._contents, sources=False),
                )
            events = None if self._events is None else self._with_aliases(self._events)
            self._events = None
            written = {join(event.folder, event.name) for event in events or () if not event.is_folder}
            if sweep or fresh_start or events is None or any(map(self._reshapes, events)):
                tree = self._sweep(FileTree() if fresh_start else old, written)
                touched = old.files.keys() | tree.files.keys()
            else:
                touched = written | self._unproved()
                tree = self._revisit(touched, written)
            self._events = set()
            self._tree, self._used = tree, configured
            self._keep_watch(tree)
            return self._publish(old, touched, fresh_start=fresh_start, replaced=replaced)

    def close(self) -> None:
        with self._lock:
            self._feed.close()
            self._feed = Poller()
            self._packages.close()

    def _proved_current(self) -> Snapshot | None:
        drained = self._feed.drain()
        self._events = None if drained is None or self._events is None else self._events | drained
        quiet = (
            self._events == set()
            and self._used is self._configured
            and self._identity == self._root_identity()
            and not self._unproved()
            and not self._marks.changed(self._tree.dependencies | self._environments)
            and not self._packages.changed_languages()
        )
        return self._snapshot if quiet else None

    def _root_identity(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self._root)
        except OSError:
            return None
        return status.st_dev, status.st_ino

    def _follow_root(self) -> bool:
        """Return whether the root's path now leads to another folder. If so, the feed starts anew."""
        identity = self._root_identity()
        if identity == self._identity:
            return False
        self._feed.close()
        self._identity, self._feed = identity, Feed.open() or Poller()
        return True

    def _with_aliases(self, events: set[Event]) -> set[Event]:
        """Return the events, and each once more for every link that leads to its folder."""
        return events | {
            Event(link + event.folder.removeprefix(real), event.name, event.is_folder)
            for link, real in self._tree.folder_links.items()
            for event in events
            if is_under(event.folder, real)
        }

    def _reshapes(self, event: Event) -> bool:
        """Return whether an event may change which folders are walked, or how."""
        if event.name in _RESHAPING:
            return True
        tree, path = self._tree, join(event.folder, event.name)
        if event.folder not in tree.folders or event.name in NEVER_WALKED:
            return False
        was_link = path in tree.folder_links or path in tree.dependencies
        return event.is_folder or was_link or os.path.isdir(self._root / path)

    def _sweeper(self, known: FileTree, tree: FileTree) -> Sweep:
        settings, catalog = self._configured
        return Sweep(self._root, catalog, settings.exclude, settings.max_file_bytes, known, tree)

    def _sweep(self, known: FileTree, written: Iterable[str]) -> FileTree:
        known = known.copy()
        for path in written:
            known.files.pop(path, None)
        # Rules also come from outside the tree, and `git add --force` overrides them.
        if not known.ignored or time.monotonic() - self._asked_git > _CHECK_SECONDS:
            known.ignored, self._asked_git = {}, time.monotonic()
        tree = self._walk(known)
        if known.ignored and _ignore_files(self._tree) != _ignore_files(tree):
            tree.ignored = {}
            tree = self._walk(tree)
        if self._feed.broken:
            self._feed.close()
            self._feed = Poller()
            tree = self._walk(tree)
        self._swept = time.monotonic()
        return tree

    def _walk(self, known: FileTree) -> FileTree:
        sweep = self._sweeper(known, FileTree())
        sweep.walk(self._feed.watch)
        return sweep.tree

    def _revisit(self, touched: set[str], written: set[str]) -> FileTree:
        sweep = self._sweeper(self._tree, self._tree.copy())
        for path in touched:
            if (folder := self._tree.folders.get(folder_of(path))) is not None:
                sweep.tree.files.pop(path, None)
                sweep.tree.skipped.pop(path, None)
                sweep.tree.linked.discard(path)
                sweep.visit(path, folder, written=path in written)
        return sweep.tree

    def _keep_watch(self, tree: FileTree) -> None:
        """Work out which files the next snapshot must look at by itself."""
        self._doubtful = set(tree.linked)
        if isinstance(self._feed, Poller):
            self._feed.track(f"{self._root}/", {path: file.stamp for path, file in tree.files.items()})
            self._doubtful.update(path for path, file in tree.files.items() if file.digest is not None)

    def _unproved(self) -> set[str]:
        """Return the doubtful files that may have other content by now."""

        def may_differ(path: str) -> bool:
            file, stamp = self._tree.files.get(path), stamp_at(f"{self._root}/{path}")
            return stamp is not None if file is None else file.digest is not None or stamp != file.stamp

        return set(filter(may_differ, self._doubtful))

    def _changed_files(self, old: FileTree, touched: set[str], fresh_start: bool) -> dict[str, ChangeKind]:
        files: dict[str, ChangeKind] = {}
        for path in touched:
            before, file = old.files.get(path), self._tree.files.get(path)
            if before is file:
                continue
            if before is None or file is None:
                files[path] = "deleted" if before else "created"
            elif not (fresh_start and before.stamp == file.stamp and before.digest == file.digest):
                files[path] = "changed"
        return files

    def _dependency_changes(self, files: dict[str, ChangeKind], old: FileTree, fresh_start: bool) -> Changes:
        """Return the changes with those of the dependencies, and watch these as they are now."""
        tree, catalog = self._tree, self._configured[1]
        folders = tree.dependencies | self._environments
        installed, languages = self._marks.changed(folders), self._packages.changed_languages()
        # An environment that a client brings along is new to us, but has not changed.
        changed = installed - self._environments.difference(self._marks.folders)
        self._marks.mark(installed, folders)
        reshaped = old.folder_links != tree.folder_links or any(map(catalog.is_manifest, files))
        if fresh_start or installed or languages or reshaped:
            self._packages.close()
            self._packages = PackageWatch(self._root, catalog)
            own = (path for path, file in tree.files.items() if file.standing == "project")
            outside = filter(os.path.isabs, tree.folder_links.values())
            self._packages.start(sorted(folders), outside, filter(catalog.is_manifest, own))
        return Changes(files, frozenset(changed), frozenset(languages))

    def _publish(self, old: FileTree, touched: set[str], *, fresh_start: bool, replaced: bool) -> Snapshot:
        tree, last, catalog = self._tree, self._snapshot, self._configured[1]
        files = self._changed_files(old, touched, fresh_start)
        changes = self._dependency_changes(files, old, fresh_start)
        if last and changes == Changes() and not fresh_start and old.skipped == tree.skipped:
            return last
        for path in files.keys() & old.files.keys():
            self._contents.forget(old.files[path])
        if last:
            # With no history, every server starts again: one that runs is still in the old folder.
            self._history = () if replaced else (*self._history[-_HISTORY:], changes)
        same_sources = not fresh_start and all(
            kind == "changed" and old.files[path].standing == tree.files[path].standing
            for path, kind in files.items()
        )
        only_text = not (changes.dependencies or changes.languages) and all(
            catalog.language_of(path) and not catalog.is_manifest(path) for path in files
        )
        self._snapshot = Snapshot(
            self._root,
            last.generation + 1 if last else 0,
            tree.files,
            frozenset(tree.dependencies),
            tree.skipped,
            {link: real for link, real in tree.folder_links.items() if link in tree.folders},
            self._contents,
            *self._words,
            self._history,
            last.by_language if last and same_sources else by_language(tree.files),
            last.layout_cache if last and same_sources and only_text else Cache(),
        )
        return self._snapshot


def _ignore_files(tree: FileTree) -> dict[str, object]:
    return {path: file.stamp for path, file in tree.files.items() if path.endswith(".gitignore")}
