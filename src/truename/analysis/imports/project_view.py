"""What a resolver may know of the project: its paths, its manifests, and each file's imports."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from truename import syntax
from truename.errors import InputError
from truename.languages.resolver import mapping
from truename.languages.semantics.modules import Modules
from truename.syntax import Import
from truename.text import tables
from truename.text.cache import CacheKey
from truename.workspace.files.snapshot import Snapshot

_IMPORTS = CacheKey[Sequence[Import]]()
_DECLARED = CacheKey[Sequence[tuple[str, ...]]]()
_SOURCES = CacheKey[list[str]]()


def source_files(snapshot: Snapshot) -> list[str]:
    """Return the project's files that hold code, sorted: those of a language, and hosts that can be read."""
    return snapshot.cache.compute(
        _SOURCES,
        lambda: sorted(
            path
            for path, file in snapshot.files.items()
            if file.standing == "project" and (file.kind.language or file.kind.dialect)
        ),
    )


class SnapshotView:
    """The `ProjectView` of one snapshot."""

    def __init__(self, snapshot: Snapshot, gone: str = "") -> None:
        self.snapshot = snapshot
        self.gone = gone
        own = {path for path, file in snapshot.files.items() if file.standing != "built"}
        self.paths = frozenset(own | {gone} if gone else own)

    @cached_property
    def key(self) -> int:
        """A value that changes with the paths, and with any file that may be a manifest."""
        files = (file for file in self.snapshot.files.values() if file.kind.role in ("config", "other"))
        versions = frozenset(
            (file.path, file.stamp, file.digest) for file in files if file.path in self.paths
        )
        return hash((self.paths, versions))

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            found.setdefault(path.rpartition("/")[2], []).append(path)
        return found

    def named(self, name: str) -> list[str]:
        return self.by_name.get(name, [])

    def text(self, path: str) -> str:
        """Return "" for a missing or unreadable file. Imports then fail to resolve, which is reported."""
        try:
            return self.snapshot.document(path).text if path in self.snapshot.files else ""
        except InputError:
            return ""

    def manifest(self, path: str) -> dict[str, Any]:
        try:
            text = self.text(path)
            return mapping(tables.loads(path, text))
        except (ValueError, RecursionError):
            return {}

    def imports(self, path: str) -> Sequence[Import]:
        file = self.snapshot.files.get(path)
        if file is None:
            return ()

        def read() -> Sequence[Import]:
            document = self.snapshot.document(path)
            return (*syntax.imports(document), *syntax.module_paths(document))

        return file.cache.compute(_IMPORTS, read)

    def sources(self, family: str) -> list[str]:
        kinds = ((path, self.snapshot.kind(path)) for path in source_files(self.snapshot))
        return [path for path, kind in kinds if kind.family == family and kind.dialect]

    def declared(self, path: str) -> Sequence[tuple[str, ...]]:
        file = self.snapshot.files[path]
        names_in = Modules.of(file.kind).declared_names
        try:
            return file.cache.compute(_DECLARED, lambda: names_in(self.snapshot.document(path)))
        except InputError:
            return ()  # The graph names the file when it fails to read its imports.
