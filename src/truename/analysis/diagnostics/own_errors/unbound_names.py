"""The names that only a type checker has, and that a change makes the running program ask for."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Iterator

from truename import syntax
from truename.analysis import imports
from truename.analysis.diagnostics.overlaid_call import snapshot_with
from truename.analysis.diagnostics.problems import Problem
from truename.analysis.diagnostics.versions import Change, Texts
from truename.analysis.imports.graphs import resolver_for
from truename.analysis.imports.loading import always_runs
from truename.analysis.imports.project_view import SnapshotView
from truename.errors import InputError
from truename.languages.semantics.scopes import Scopes
from truename.text.document import Document
from truename.workspace.call import Call
from truename.workspace.files.snapshot import Snapshot


async def introduced(call: Call, change: Change) -> list[Problem]:
    """Return an error at each new use or import of such a name. No server reports those."""
    changed = [new for _, new in change.pairs() if new and Scopes.of(new.kind).checkers_flag]
    hiding = await asyncio.to_thread(lambda: [one.path for one in changed if _hides_more(change, one)])
    users = {user for path in hiding for user, _ in await imports.importers_of(call, path)}
    paths = sorted({*users, *(one.path for one in changed)})

    def snapshot(texts: Texts) -> Snapshot:
        return snapshot_with(call, texts) if texts else call.snapshot

    def compare() -> Iterator[Problem]:
        after = snapshot(change.after)
        for path in paths:
            new, old = change.new(path), change.old(change.origins.get(path, path))
            found = [*_problems(after, new)] if new else []
            earlier = (
                Counter(one.message for one in _problems(snapshot(change.before), old))
                if old and found
                else Counter()
            )
            for problem in found:
                earlier[problem.message] -= 1
                yield from [problem] if earlier[problem.message] < 0 else ()

    return await asyncio.to_thread(list, compare()) if paths else []


def _hides_more(change: Change, document: Document) -> bool:
    """Return whether a change leaves to the checker alone some name of a file that was there before."""
    old = change.old(document.path)
    return old is not None and bool({*_hidden(document)}.difference(_hidden(old)))


def _hidden(document: Document) -> set[str]:
    return {*Scopes.of(document.kind).names_for_checker(document)}


def _problems(snapshot: Snapshot, document: Document) -> Iterator[Problem]:
    def error(start: int, end: int, message: str) -> Problem:
        return Problem(document, start, end, "error", message, "checker-only-name", "truename")

    for use in Scopes.of(document.kind).unbound_uses(SnapshotView(snapshot), document):
        yield error(
            use.offset, use.end, f"`{use.name}` is bound only for the type checker, and is evaluated here."
        )
    resolver = resolver_for(snapshot, document.kind)
    plain = (one for one in syntax.imports(document) if one.names and always_runs(document, one))
    for found in plain if resolver else ():
        assert resolver
        targets = resolver.resolve(document.path, found) or ()
        try:
            hidden = _hidden(snapshot.document(targets[0])) if len(targets) == 1 else set()
        except InputError:  # The import graph names the file as a gap.
            continue
        for name in sorted(hidden.intersection(name for name, _ in found.names)):
            message = f"{targets[0]} binds `{name}` only for the type checker, so this import fails."
            yield error(found.offset, found.offset + len(found.module), message)
