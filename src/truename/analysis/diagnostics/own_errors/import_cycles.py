"""The import cycles that a change makes, and on which a module fails to load. No server reports those."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from truename import syntax
from truename.analysis.diagnostics.overlaid_call import snapshot_with
from truename.analysis.diagnostics.problems import Problem
from truename.analysis.diagnostics.versions import Change, Texts
from truename.analysis.imports.loading import Loader, chain, runs_when_loaded
from truename.analysis.imports.project_view import SnapshotView
from truename.languages.semantics.symbol_moves import SymbolMoves
from truename.syntax import Import
from truename.text.document import Document
from truename.workspace.call import Call


def introduced(call: Call, change: Change) -> list[Problem]:
    """Return a problem for each cycle that fails only after the change, at an import of a changed file.

    It is an error if the cycle fails whichever of its files is imported first, and else a warning. Blocks.
    """
    families: dict[str, dict[str, Document]] = {}
    for old, new in change.pairs():
        if (
            new
            and runs_when_loaded(new.kind)
            and _loading_order(new) not in ([], old and _loading_order(old))
        ):
            families.setdefault(new.kind.family, {})[new.path] = new
    return [problem for changed in families.values() for problem in _new_failures(call, change, changed)]


def _loading_order(document: Document) -> list[object]:
    """Return what a file imports as it loads, each with the number of declarations that come before."""
    starts = [declaration.offset for declaration in syntax.outline(document)]
    imports = (found for found in syntax.imports(document) if not found.deferred)
    return [(found.module, found.names, sum(start < found.offset for start in starts)) for found in imports]


def _new_failures(call: Call, change: Change, changed: dict[str, Document]) -> Iterator[Problem]:
    kind = next(iter(changed.values())).kind

    def loader(texts: Texts) -> Loader:
        snapshot = snapshot_with(call, texts) if texts else call.snapshot
        return Loader(kind, SnapshotView(snapshot), snapshot.document)

    before, after = loader(change.before), loader(change.after)
    within = after.between(set(changed))
    earlier = {change.origins.get(path, path) for path in within}
    reported: set[str] = set()
    for entry in sorted(within, key=lambda path: (path not in changed, path)):
        cycle = after.failure(entry, within)
        culprits = changed.keys() & cycle
        if not culprits or culprits & reported:
            continue
        # A new file is not to blame for a cycle that it only leads into.
        olds = (change.origins.get(path, path) for path in ([entry] if _existed(change, entry) else cycle))
        if any(change.old(path) and before.failure(path, earlier) for path in olds):
            continue
        if problem := _problem(change, before, after, cycle, entry, within):
            reported.add(problem.path)
            yield problem


def _existed(change: Change, path: str) -> bool:
    return change.old(change.origins.get(path, path)) is not None


def _problem(
    change: Change, before: Loader, after: Loader, cycle: Sequence[str], entry: str, within: set[str]
) -> Problem | None:
    """Return the problem for a cycle, at the import that has closed it if one has."""
    edges: list[tuple[Document, Import, str]] = []
    for path, target in pairwise(cycle):
        # The step into a package has no import of its own; it belongs to the one at that offset.
        offset = next(offset for _, offset, each in after.steps(path) if each == target)
        found = next(found for found, at, _ in after.steps(path) if found and at == offset)
        if document := change.new(path):
            edges.append((document, found, target))

    def is_old(edge: tuple[Document, Import, str]) -> bool:
        return any(target == edge[2] for _, _, target in before.steps(edge[0].path))

    own = sorted((edge for edge in edges if edge[0].path in change.versions), key=is_old)
    if not own:
        return None
    document, found, _ = own[0]
    facet, start = SymbolMoves.of(document.kind), cycle.index(document.path)
    shown = chain([*cycle[start:-1], *cycle[: start + 1]])
    sure = all(facet.surely_stops_loading(importer, each) for importer, each, _ in edges)
    always = sure and all(after.failure(path, within) for path in cycle)
    outcome = "fails" if always else f"{'fails' if sure else 'may fail'} when {entry} is imported first"
    message = f"Import cycle {shown} {outcome}: a name is needed before its module has defined it."
    span = found.offset, found.offset + len(found.module)
    return Problem(document, *span, "error" if always else "warning", message, "import-cycle", "truename")
