"""The imports that would lead nowhere, or elsewhere, once a move and all its rewriting are made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from truename.analysis import imports
from truename.analysis.imports import untraced
from truename.languages.resolver import Resolver
from truename.languages.semantics.moves import PathMap
from truename.refactor.changeset import ChangeSet
from truename.refactor.pending_project import PendingView, resolver_for, site_at
from truename.refactor.proposal import Undecided
from truename.workspace.call import Call


def involved(graph: imports.Graph, move: PathMap) -> dict[str, list[imports.Link]]:
    """Return, by file, the imports that lead to a file that moves, or out of one."""
    found = {
        path: [
            link
            for link in links
            if link.targets and (path in move.files or move.files.keys() & link.targets)
        ]
        for path, links in graph.links.items()
    }
    return {path: links for path, links in found.items() if links or path in move.files}


def find(call: Call, graph: imports.Graph, changes: ChangeSet, move: PathMap) -> Iterator[Undecided]:
    """Yield each import that is left as it was, and no longer leads to the files that it did. Blocks."""
    after = PendingView(call, changes)
    resolvers: dict[str, Resolver | None] = {}
    for path, links in involved(graph, move).items():
        family, new_path = call.kind(path).family, move.new(path)
        if not changes.exists(changes.moves.get(path, path)):
            continue
        if family not in resolvers:
            resolvers[family] = resolver_for(family, after)
        resolver = resolvers[family]
        reached = {
            (one.module, one.names): resolver and resolver.resolve(new_path, one)
            for one in after.imports(new_path)
        }
        for link in links:
            now = reached.get((link.source.module, link.source.names), link.targets)
            moved = {*map(move.new, link.targets)}
            if now is not link.targets and moved.isdisjoint(now or ()):
                if resolver and _passes_on(after, resolver, now or (), link, moved):
                    continue
                yield site_at(call.document(path), link.source.offset, link.source.module, "importer")
    for path, found in untraced.broken_by(call, graph, move):
        yield site_at(call.document(path), found.offset, found.module, "importer")


def _passes_on(
    after: PendingView, resolver: Resolver, paths: Iterable[str], link: imports.Link, moved: set[str]
) -> bool:
    """Return whether some files import a link's names from the moved ones, as a package's index may."""
    found = ((path, one) for path in paths for one in after.imports(path))
    taking = (one for path, one in found if not moved.isdisjoint(resolver.resolve(path, one) or ()))
    bound = {local for one in taking for _, local in one.names}
    return bool(link.source.names) and all(name in bound - {"*"} for name, _ in link.source.names)
