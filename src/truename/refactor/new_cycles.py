"""The import cycles on which a module fails to load only after some changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from truename.analysis.imports.loading import Loader, chain, runs_when_loaded
from truename.analysis.imports.project_view import SnapshotView
from truename.refactor.changeset import ChangeSet
from truename.refactor.pending_project import PendingView
from truename.workspace.call import Call


def objections(call: Call, changes: ChangeSet, paths: Iterable[str]) -> list[str]:
    """Return a sentence for each language in which such a cycle goes through one of some files. Blocks."""
    by_family: dict[str, set[str]] = defaultdict(set)
    for path in (path for path in paths if runs_when_loaded(call.kind(path))):
        by_family[call.kind(path).family].add(path)
    cycles = (
        failure(call, changes, Loader(call.kind(min(ends)), SnapshotView(call.snapshot), call.document), ends)
        for ends in by_family.values()
    )
    return [described(cycle) for cycle, _ in cycles if cycle]


def described(cycle: list[str]) -> str:
    """Return the sentence with which a cycle stops an edit."""
    return f"It makes an import cycle that would fail: {chain(cycle)}."


def failure(
    call: Call, changes: ChangeSet, before: Loader, ends: set[str], sources: Sequence[str] = ()
) -> tuple[list[str], set[str]]:
    """Return such a cycle through one of the files `ends`, or none, and the files that can take part in one.

    `sources` are the files from which code moves. The first stands for a new file before the changes.
    """
    after = Loader(call.kind(min(ends)), PendingView(call, changes), changes.document)
    within = after.between(ends)
    old = {*map(changes.origin, within), *sources}
    for entry in sorted(within, key=lambda path: (path not in ends, path)):
        if cycle := after.failure(entry, within):
            origin = changes.origin(entry)
            earlier = [origin] if call.snapshot.exists(origin) else sources[:1]
            if not any(before.failure(path, old) for path in earlier):
                return cycle, within
    return [], within
