"""One view of the project's files. A call reads every file through one snapshot."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from truename.errors import InputError, Stale
from truename.text.cache import Cache, CacheKey
from truename.text.document import Document
from truename.text.file_kind import FileKind
from truename.text.paths import is_under
from truename.workspace.files.contents import ChangeKind, Changes, Contents, File
from truename.workspace.files.word_index import WordSearch

_CACHE_ENTRIES = 512
_CONTAINING = CacheKey[list[str]]()
_MENTIONING = CacheKey[list[str]]()
_VOCABULARY = CacheKey[frozenset[str]]()


@dataclass(frozen=True)
class Snapshot:
    root: Path
    # Rises with every change. The key of every cache.
    generation: int
    # Every file that is watched, source or not, by its path.
    files: Mapping[str, File]
    # The dependency folders, which are not walked.
    dependency_folders: frozenset[str]
    # What could not be read, is not checked out or is a link out of the root, each with a sentence on why.
    skipped: Mapping[str, str]
    # The links that lead to a folder of the project, each with that folder's path.
    folder_links: Mapping[str, str]
    _contents: Contents
    # Two indexes, so that a question about code does not wait for the documents to be read.
    _in_sources: WordSearch
    _in_others: WordSearch
    # The latest changes, oldest first; the last led to this generation.
    _history: Sequence[Changes]
    # The sorted paths of the source files that git does not ignore.
    by_language: Mapping[str, Sequence[str]]
    # What follows from the files' paths, the manifests and the dependency folders. Generations that
    # differ only in the text of source files share it.
    layout_cache: Cache
    cache: Cache = field(default_factory=lambda: Cache(_CACHE_ENTRIES))

    def document(self, path: str) -> Document:
        """Return the text of a project file or, by absolute path, a dependency's. Raises `InputError`."""
        return self._contents.document(self.files.get(path) or self._contents.unwatched(path))

    def exists(self, path: str) -> bool:
        return path in self.files or os.path.isfile(self.root / path)

    def is_project(self, path: str) -> bool:
        """Return whether a path is the project's own: no dependency, and no build output."""
        file = self.files.get(path)
        return file is not None and file.standing != "built"

    def languages(self) -> list[str]:
        """Return the ids of the languages found, the one with most files first."""
        return sorted(self.by_language, key=lambda language: -len(self.by_language[language]))

    def sources(self, language: str = "", under: str = "") -> list[str]:
        """Return source files that git does not ignore, sorted. `under` is a folder or a file."""
        groups = [self.by_language.get(language, [])] if language else self.by_language.values()
        paths = sorted(chain(*groups))
        return [path for path in paths if is_under(path, under)] if under else paths

    def starting_with(self, language: str, prefix: str) -> Sequence[str]:
        """Return those of `sources` whose path starts with some text."""
        paths = self.by_language.get(language, ())
        return paths[bisect_left(paths, prefix) : bisect_left(paths, prefix + "\U0010ffff")]

    def containing(self, word: str) -> list[str]:
        """Return source files, ignored ones too, that hold a whole word. Sorted. Blocks at first."""
        return self.cache.compute(_CONTAINING, lambda: self._in_sources.containing(self, word), word)

    def containing_any(self, words: Sequence[str], among: Collection[str] | None) -> set[str]:
        """Return the source files that hold one of some words, of those given or else of all. Blocks."""
        if among is None:
            return {path for word in words for path in self.containing(word)}
        return {path for word in words for path in self._in_sources.containing(self, word, among)}

    def mentioning(self, word: str) -> list[str]:
        """Return the files of any kind, templates and configs too, that hold a whole word.

        Blocks at first.
        """

        def search() -> list[str]:
            return sorted((*self.containing(word), *self._in_others.containing(self, word)))

        return self.cache.compute(_MENTIONING, search, word)

    def speed_up_search(self, wanted: Callable[[], bool]) -> None:
        """Use idle time to make word searches quicker, for as long as that is wanted. Blocks."""
        self._in_sources.add_filters(wanted)
        self._in_others.add_filters(wanted)

    def spelling(self, fragment: str) -> list[str]:
        """Return the files that may hold some text within a word, in any case. Sorted. Blocks."""
        return sorted((*self._in_sources.spelling(self, fragment), *self._in_others.spelling(self, fragment)))

    def vocabulary(self) -> frozenset[str]:
        """Return every ASCII word of the files that are searched. Blocks."""
        return self.cache.compute(
            _VOCABULARY, lambda: self._in_sources.vocabulary(self) | self._in_others.vocabulary(self)
        )

    def unsearched(self, word: str = "", *, only_sources: bool = False) -> dict[str, str]:
        """Return the files and folders that are not searched, and why.

        With a word: those that may hold it.
        """
        others = {} if only_sources else self._in_others.unreadable(self, word)
        return {**self.skipped, **self._in_sources.unreadable(self, word), **others}

    def real(self, path: str) -> str:
        """Return the path of the project file that a link stands for. Any other path stays as it is."""
        if self.is_project(path) or os.path.isabs(path):
            return path
        real = Path(os.path.realpath(self.root / path))
        inside = real.relative_to(self.root).as_posix() if real.is_relative_to(self.root) else path
        return inside if self.is_project(inside) else path

    def aliases(self, path: str) -> list[str]:
        """Return the other paths that a project file has, through links to its folders."""
        links = self.folder_links.items()
        return [link + path.removeprefix(real) for link, real in links if is_under(path, real)]

    def changes_since(self, generation: int) -> Changes | None:
        """Return the net changes since an earlier generation. None if that is too long ago to tell."""
        steps = self.generation - generation
        if not 0 <= steps <= len(self._history):
            return None
        existed: dict[str, bool] = {}
        dependencies: set[str] = set()
        languages: set[str] = set()
        for changes in self._history[len(self._history) - steps :]:
            dependencies |= changes.dependencies
            languages |= changes.languages
            for path, kind in changes.files.items():
                existed.setdefault(path, kind != "created")
        files: dict[str, ChangeKind] = {
            path: "deleted" if path not in self.files else "changed" if before else "created"
            for path, before in existed.items()
        }
        return Changes(files, frozenset(dependencies), frozenset(languages))

    def kind(self, path: str) -> FileKind:
        """Return the kind of file that a path is, whether it exists or not."""
        return self._contents.catalog.kind_of(path)

    def not_utf8(self, language: str) -> list[str]:
        """Return a language's files that are in another encoding, or whose encoding is not known. Blocks."""
        own = (file for file in self.files.values() if file.language == language and file.standing != "built")
        return [file.path for file in own if not self._is_utf8(file)]

    def forget(self) -> None:
        """Drop all that was derived from this generation."""
        self.cache.clear()
        self.layout_cache.clear()

    def _is_utf8(self, file: File) -> bool:
        try:
            return self._contents.is_utf8(file)
        except (InputError, Stale):
            return False


def by_language(files: Mapping[str, File]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in sorted(path for path, file in files.items() if file.language and file.standing == "project"):
        found.setdefault(files[path].language, []).append(path)
    return found
