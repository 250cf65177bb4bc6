"""The import graph of one generation, and the importers of one file without it."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from truename.analysis.imports.project_view import SnapshotView, source_files
from truename.errors import InputError
from truename.languages.facet import subclass_for
from truename.languages.resolver import Resolver, longest_word
from truename.languages.semantics.modules import Modules
from truename.model import count
from truename.syntax import Import
from truename.text.cache import CacheKey
from truename.text.file_kind import FileKind
from truename.text.paths import is_under
from truename.workspace.call import Call
from truename.workspace.files.snapshot import Snapshot

_GRAPH = CacheKey["Graph"]()
_TRACER = CacheKey["_Tracer"]()
_SOURCES = CacheKey[list[str]]()
_MAY_IMPORT = CacheKey[bool]()
# A file's links, with the key of the project view under which they were resolved.
_LINKS = CacheKey[tuple[int, Sequence["Link"]]]()


@dataclass(frozen=True, slots=True)
class Link:
    """An import and the project files that it means: none if it is `broken` or from `outside`."""

    source: Import
    targets: Sequence[str]
    broken: bool = False
    # It is standard or third-party.
    outside: bool = False


class _Edges(dict[str, set[str]]):
    def __missing__(self, path: str) -> set[str]:
        return set()


@dataclass
class Graph:
    """Any path may be looked up in `imports` and `importers`."""

    links: dict[str, Sequence[Link]] = field(default_factory=dict)
    # These two also join peers: files that see each other with no import, as those of a Go package do.
    imports: dict[str, set[str]] = field(default_factory=_Edges)
    importers: dict[str, set[str]] = field(default_factory=_Edges)
    # Each import that names something of the project's own, and leads to no file.
    unresolved: list[tuple[str, Import]] = field(default_factory=list)
    # Files whose imports are missing, as they could not be read or time ran out.
    unreadable: dict[str, str] = field(default_factory=dict)
    pending: int = 0

    def dependents(self, paths: Iterable[str], depth: int | None = None) -> dict[str, int]:
        """Return the direct and indirect importers of these files with their distances, nearest first."""
        return reach(self.importers, paths, depth)

    def dependencies(self, paths: Iterable[str], depth: int | None = None) -> dict[str, int]:
        return reach(self.imports, paths, depth)


def reach(edges: Mapping[str, Iterable[str]], starts: Iterable[str], depth: int | None) -> dict[str, int]:
    seen = set(starts)
    found: dict[str, int] = {}
    frontier, distance = set(seen), 0
    while frontier and (depth is None or distance < depth):
        distance += 1
        frontier = {other for path in frontier for other in edges.get(path, ())} - seen
        seen |= frontier
        found |= dict.fromkeys(sorted(frontier), distance)
    return found


def traces(kind: FileKind) -> bool:
    """Return whether the imports of such files are in the graph."""
    return bool(kind.dialect and resolver_class(kind.family))


def covers(kind: FileKind) -> bool:
    """Return whether the graph shows every file that a change to such a file can affect."""
    return traces(kind) and Modules.of(kind).imports_show_all_uses


@cache
def resolver_class(family: str) -> type[Resolver] | None:
    """Return the class that resolves a family's imports over any `ProjectView`, if there is one."""
    return subclass_for(Resolver, family, "imports")


async def graph(call: Call) -> Graph:
    """Return the project's import graph, and record as gaps the files that it lacks."""
    found = call.snapshot.cache.get(_GRAPH)
    if found is None:
        found = await asyncio.to_thread(_build, call.snapshot, call.deadline)
        if not found.pending:
            call.snapshot.cache.put(_GRAPH, found)
    _note_gaps(call, found)
    return found


async def importers_of(call: Call, path: str) -> list[tuple[str, int]]:
    """Return each importer of a path, with the offset of the module's name there.

    The path may be gone, if the graph `covers` its kind.
    """
    found = await asyncio.to_thread(_around, call.snapshot, path, call.deadline)
    _note_gaps(call, found)
    return _importers(found, path)


async def all_importers_of(call: Call, path: str) -> list[tuple[str, int]] | None:
    """Return what `importers_of` does, or None if some file's imports could not be read."""
    found = await asyncio.to_thread(_around, call.snapshot, path, call.deadline)
    return None if found.unreadable or found.pending else _importers(found, path)


async def holding(call: Call, name: str, family: str) -> Graph:
    """Return the links of those files of a family that spell a module's name."""

    def trace() -> Graph:
        snapshot = call.snapshot
        paths = {
            one
            for one in snapshot.mentioning(longest_word(name) or name)
            if snapshot.kind(one).family == family
        }
        return _tracer(snapshot).trace(filter(paths.__contains__, _sources(snapshot)), call.deadline)

    found = await asyncio.to_thread(trace)
    _note_gaps(call, found)
    return found


def _importers(found: Graph, path: str) -> list[tuple[str, int]]:
    links = ((importer, link) for importer, links in found.links.items() for link in links)
    return sorted({(at, link.source.offset) for at, link in links if at != path and path in link.targets})


def _note_gaps(call: Call, found: Graph) -> None:
    if found.unreadable:
        first = next(iter(found.unreadable.values()))
        unread = f"The imports of {count(len(found.unreadable), 'file')} were not read."
        call.gap("skipped_file", f"{unread} {first} `exclude` silences this.")
    if found.pending:
        call.gap(
            "timeout", f"The imports of {count(found.pending, 'file')} were not read in time; ask again."
        )


class _Tracer:
    def __init__(self, snapshot: Snapshot, gone: str = "") -> None:
        self.project = SnapshotView(snapshot, gone)
        self._resolvers: dict[str, Resolver] = {}

    def resolver(self, family: str) -> Resolver:
        if family not in self._resolvers:
            self._resolvers[family] = (resolver_class(family) or Resolver)(self.project)
        return self._resolvers[family]

    def trace(self, paths: Iterable[str], deadline: float) -> Graph:
        found = Graph()
        for path in paths:
            if time.monotonic() > deadline:
                found.pending += 1
                continue
            try:
                found.links[path] = self._links(path)
            except InputError as error:
                if self._may_import(path):
                    found.unreadable[path] = error.message
        return found

    def _may_import(self, path: str) -> bool:
        """Return whether the bytes of a file that cannot be read as source may hold an import."""
        snapshot = self.project.snapshot
        words = self.resolver(snapshot.kind(path).family).import_words

        def search() -> bool:
            holding = ((*snapshot.unsearched(word), *snapshot.containing(word)) for word in words)
            return any(path in paths for paths in holding)

        return not words or snapshot.files[path].cache.compute(_MAY_IMPORT, search)

    def _links(self, path: str) -> Sequence[Link]:
        file = self.project.snapshot.files[path]
        resolver, kept = self.resolver(file.kind.family), file.cache.get(_LINKS)
        if kept is not None and kept[0] == self.project.key:
            return kept[1]
        resolved = ((each, resolver.resolve(path, each)) for each in self.project.imports(path))
        links = tuple(
            Link(each, (), broken=True)
            if targets is None
            else Link(each, targets, outside=not (targets or resolver.is_own(each)))
            for each, targets in resolved
        )
        if resolver.stable and not self.project.gone:
            file.cache.put(_LINKS, (self.project.key, links))
        return links


def _tracer(snapshot: Snapshot) -> _Tracer:
    return snapshot.cache.compute(_TRACER, lambda: _Tracer(snapshot))


def resolver_for(snapshot: Snapshot, kind: FileKind) -> Resolver | None:
    """Return the resolver of a snapshot's imports in such files, or None if they are not traced. Blocks."""
    return _tracer(snapshot).resolver(kind.family) if traces(kind) else None


def _sources(snapshot: Snapshot) -> list[str]:
    return snapshot.cache.compute(
        _SOURCES, lambda: [path for path in source_files(snapshot) if traces(snapshot.kind(path))]
    )


def _build(snapshot: Snapshot, deadline: float) -> Graph:
    tracer = _tracer(snapshot)
    found = tracer.trace(_sources(snapshot), deadline)
    found.unreadable |= {folder: f"{folder}: {why}" for folder, why in snapshot.skipped.items()}
    for path, links in found.links.items():
        targets = {target for link in links for target in link.targets}
        targets.update(tracer.resolver(snapshot.kind(path).family).peers(path))
        targets.discard(path)
        found.imports[path] = targets
        for target in targets:
            found.importers.setdefault(target, set()).add(path)
        found.unresolved += ((path, link.source) for link in links if link.broken)
    return found


def _around(snapshot: Snapshot, target: str, deadline: float) -> Graph:
    """Return the links of the files that may import a target."""
    present = snapshot.is_project(target)
    known = snapshot.cache.get(_GRAPH) if present else None
    if known is not None:
        return Graph(
            {path: known.links[path] for path in known.importers[target]}, unreadable=known.unreadable
        )
    tracer = _tracer(snapshot) if present else _Tracer(snapshot, target)
    kind = snapshot.kind(target)
    families: dict[str, list[str]] = {}
    for path in _sources(snapshot):
        other = snapshot.kind(path)
        named = (other.family, *(resolver_class(other.family) or Resolver).families)
        if kind.family in named if traces(kind) else Modules.of(other).imports_any_file:
            families.setdefault(other.family, []).append(path)
    candidates: list[str] = []
    for family, sources in families.items():
        clues, folder = tracer.resolver(family).clues(target)
        words = {longest_word(clue) for clue in clues if clue}
        if folder == "" or "" in words:
            candidates += sources
            continue
        holding = {path for word in words for path in snapshot.mentioning(word)}
        holding.update(snapshot.unsearched())
        candidates += (path for path in sources if path in holding or (folder and is_under(path, folder)))
    return tracer.trace(candidates, deadline)
