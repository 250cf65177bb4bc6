"""What a language implements so that its imports can be traced to files, and what it may know to do so."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from truename.syntax import Import
from truename.text.paths import folders_above


class ProjectView(Protocol):
    """The project's paths, its manifests and each file's imports."""

    # The project's own files, source or not.
    paths: frozenset[str]
    # A path that is gone, and to which imports are resolved as if it still existed. Else empty.
    gone: str

    @property
    def by_name(self) -> dict[str, list[str]]:
        """The paths under each file name."""

    def named(self, name: str) -> list[str]:
        """Return the paths of the files that have this name."""

    def text(self, path: str) -> str:
        """Return a file's text, or "" if it is missing or unreadable."""

    def manifest(self, path: str) -> dict[str, Any]:
        """Return the content of a JSON or TOML file, or nothing if it cannot be parsed."""

    def imports(self, path: str) -> Sequence[Import]:
        """Return a file's imports. Raises `InputError` if the file cannot be read."""

    def sources(self, family: str) -> list[str]:
        """Return the project's files of one family that have a grammar, sorted."""

    def declared(self, path: str) -> Sequence[tuple[str, ...]]:
        """Return the qualified names of what a file declares outside any type, if it can be read."""


class Resolver:
    """Resolves one family's imports to files. A subclass lives in that family's `imports` module."""

    # Whether a file's imports resolve the same whatever other source files hold.
    stable = True
    # The families whose declarations its imports name. Empty where they name files of its own family.
    families: tuple[str, ...] = ()
    # Every import holds one of these words. Empty if there are no such words.
    import_words: tuple[str, ...] = ()

    def __init__(self, project: ProjectView) -> None:
        self.project = project
        self.paths = project.paths

    def resolve(self, path: str, found: Import) -> Sequence[str] | None:
        """Return the project files that an import means: none if it is from outside, None if it is broken."""
        raise NotImplementedError

    def is_own(self, found: Import) -> bool:
        """Return whether an import that leads to no file names a namespace of the project's own."""
        return False

    def takes_a_release(self, user: str, target: str) -> bool:
        """Return whether a file's project gets the target's package from a registry, and not as source."""
        return False

    def clues(self, target: str) -> tuple[Iterable[str], str | None]:
        """Return texts of which every importer of a file holds one, and a folder whose files need none.

        The folder "" is the whole project, and None is no folder.
        """
        return (), ""

    def peers(self, path: str) -> Iterable[str]:
        """Return the files whose declarations this one sees without any import."""
        return ()


def mapping(value: Any) -> dict[str, Any]:
    """Return a manifest's value if it is a table, or else an empty one, as users may write any type."""
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> Iterator[str]:
    """Yield every string in a value, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def closest(path: str, candidates: Sequence[str]) -> list[str]:
    """Return the candidates that share most folders with a path."""
    for folder in folders_above(path):
        if close := [each for each in candidates if not folder or f"{each}/".startswith(f"{folder}/")]:
            return close
    return []


def longest_word(text: str) -> str:
    return max(re.findall(r"[A-Za-z0-9_]+", text), key=len, default="")
