"""What a resolver may know of the project: its paths, its manifests, and each file's imports."""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from truename import syntax
from truename.errors import InputError
from truename.syntax import Import
from truename.text import jsonc
from truename.workspace.snapshot import Snapshot

_MANIFESTS = (".json", ".toml", "go.mod")


class Layout:
    """`gone` is a path to resolve imports to as if it still existed."""

    def __init__(self, snapshot: Snapshot, gone: str = "") -> None:
        self.snapshot = snapshot
        self.gone = gone
        own = {path for path, file in snapshot.files.items() if file.standing != "built"}
        self.paths = frozenset(own | {gone} if gone else own)

    @cached_property
    def key(self) -> int:
        """Stays the same for as long as every import resolves as it did."""
        files = (self.snapshot.files.get(path) for path in self.paths if path.endswith(_MANIFESTS))
        versions = frozenset((file.path, file.stamp, file.digest) for file in files if file)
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
        """Empty if the file is missing or unreadable. Imports then fail to resolve, which is reported."""
        try:
            return self.snapshot.document(path).text if path in self.snapshot.files else ""
        except InputError:
            return ""

    def manifest(self, path: str) -> dict[str, Any]:
        try:
            text = self.text(path)
            return mapping(tomllib.loads(text) if path.endswith(".toml") else jsonc.loads(text))
        except (ValueError, RecursionError):
            return {}

    def imports(self, path: str) -> Sequence[Import]:
        """Raises `InputError` if the file cannot be read."""
        file = self.snapshot.files.get(path)
        if file is None:
            return ()
        if "imports" not in file.memo:
            document = self.snapshot.document(path)
            file.memo["imports"] = (*syntax.imports(document), *syntax.module_paths(document))
        found: Sequence[Import] = file.memo["imports"]
        return found


class Resolver:
    """One family of languages' way from an import to files."""

    # Whether a file's imports resolve the same whatever other source files hold.
    stable = True

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.paths = layout.paths

    def resolve(self, path: str, found: Import) -> Sequence[str] | None:
        """The project files meant. Empty for a standard or third-party import; None if it is broken."""
        raise NotImplementedError

    def clues(self, target: str) -> tuple[Iterable[str], str | None]:
        """Texts of which an importer must hold one, and a folder whose files need none."""
        return (), ""

    def peers(self, path: str) -> Iterable[str]:
        """The files whose declarations this one sees without any import."""
        return ()


def mapping(value: Any) -> dict[str, Any]:
    """Manifests are users' text: any value may have any type."""
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> Iterator[str]:
    """Every string in a value, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def join(*parts: str) -> str:
    """The root is "". A path that leaves it starts with `..`."""
    joined = posixpath.normpath("/".join(part for part in parts if part) or ".")
    return "" if joined == "." else joined


def ancestors(path: str) -> Iterator[str]:
    """The folders around a path, nearest first."""
    while path:
        path = folder_of(path)
        yield path


def nearest(path: str, candidates: Sequence[str]) -> list[str]:
    """The candidates that share most folders with a path."""
    for folder in ancestors(path):
        if close := [each for each in candidates if not folder or f"{each}/".startswith(f"{folder}/")]:
            return close
    return []


def longest_word(text: str) -> str:
    return max(re.findall(r"[A-Za-z0-9_]+", text), key=len, default="")
