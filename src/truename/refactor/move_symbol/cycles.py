"""Import cycles that a move makes, and whether they would fail when a module is loaded."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from truename.analysis.imports.graphs import reach
from truename.analysis.imports.project_view import SnapshotView
from truename.errors import InputError
from truename.languages.resolver import ProjectView
from truename.refactor.changeset import ChangeSet
from truename.refactor.move_symbol import deferral
from truename.refactor.move_symbol.transfer import Transfer
from truename.refactor.pending_project import PendingView, resolver_for, site_at, write_code
from truename.syntax import Import
from truename.text.document import Document
from truename.text.wording import listed

# More imports than this, made within functions, are a worse result than another destination.
_MOST_DEFERRALS = 8


class _Loader:
    """Loads modules as the language would, without running them."""

    def __init__(self, transfer: Transfer, project: ProjectView, document: Callable[[str], Document]) -> None:
        self._transfer, self._project, self._document = transfer, project, document
        self._resolver = resolver_for(transfer.target.kind.family, project) or transfer.resolver
        self._steps: dict[str, list[tuple[Import | None, int, str]]] = {}
        self._verdicts: dict[tuple[str, int, str, int], bool] = {}

    def between(self, ends: set[str]) -> set[str]:
        """Return some files, and those that they load and that load one of them in turn."""
        loaders: dict[str, set[str]] = {}
        pending, seen = list(ends), set(ends)
        while pending:
            path = pending.pop()
            targets = {target for _, _, target in self.steps(path)}
            for target in targets:
                loaders.setdefault(target, set()).add(path)
            pending += targets - seen
            seen |= targets
        return {*ends, *reach(loaders, ends, None)}

    def steps(self, path: str) -> Sequence[tuple[Import | None, int, str]]:
        """Return what loading a file loads, in order, with where. A package around a module has no import."""
        if path not in self._steps:
            facet, kind = self._transfer.facet, self._transfer.call.kind(path)
            steps = self._steps[path] = []
            try:
                imports = (
                    self._project.imports(path)
                    if kind.family == self._transfer.target.kind.family and not kind.host
                    else ()
                )
            except InputError:
                imports = ()  # The import graph has named the file as a gap.
            for found in (each for each in imports if not each.deferred):
                for target in self._resolver.resolve(path, found) or ():
                    steps += (
                        (None, found.offset, each) for each in facet.loaded_first(self._resolver, target)
                    )
                    steps.append((found, found.offset, target))
        return self._steps[path]

    def failure(self, entry: str, within: set[str]) -> list[str]:
        """Return the cycle on which loading a file fails, if it does. Only the files `within` matter."""
        first = [*self._transfer.facet.loaded_first(self._resolver, entry), entry]
        stack: list[tuple[str, Iterator[tuple[Import | None, int, str]]]] = [
            ("", ((None, 0, each) for each in first))
        ]
        reached: dict[str, int] = {}
        seen = set()
        while stack:
            path, steps = stack[-1]
            found, reached[path], target = next(steps, (None, 0, ""))
            if not target:
                del reached[stack.pop()[0]]
            elif target in within and target not in seen:
                seen.add(target)
                stack.append((target, iter(self.steps(target))))
            elif (
                found
                and target in reached
                and target != path
                and self._fails(path, found, target, reached[target])
            ):
                loading = [each for each, _ in stack]
                return [*loading[loading.index(target) :], target]
        return []

    def _fails(self, path: str, found: Import, target: str, reached: int) -> bool:
        key = (path, found.offset, target, reached)
        if key not in self._verdicts:
            self._verdicts[key] = self._transfer.facet.fails_in_cycle(
                self._document(path), found, self._document(target), reached
            )
        return self._verdicts[key]


def check(transfer: Transfer) -> None:
    """Add a blocker if some module could be imported before the move, and cannot be afterwards.

    Where imports in functions would avoid that, they are offered as a site to accept.
    """
    call, proposal = transfer.call, transfer.proposal
    before = _Loader(transfer, SnapshotView(call.snapshot), call.document)
    cycle, _ = _new_failure(transfer, before, proposal.changes)
    if not cycle:
        return
    chain = " -> ".join(cycle if len(cycle) < 6 else [*cycle[:2], "...", *cycle[-2:]])
    deferred = _without_cycles(transfer, before)
    blocker = f"It makes an import cycle that would fail: {chain}."
    blocker += f" Move {listed(transfer.left_behind, 5)} too." if transfer.left_behind else ""
    blocker += " To import within functions instead, accept reason:cycle." if deferred else ""
    proposal.blockers.append(blocker)
    if deferred:

        def defer() -> None:
            for document, text in deferred:
                write_code(proposal.changes, document, text)
            proposal.blockers.remove(blocker)

        source = transfer.sources[0]
        site = site_at(source.document, source.units[0].head if source.units else 0, "", "cycle")
        proposal.undecided.append(replace(site, blocks=False, remedy=defer))


def _new_failure(transfer: Transfer, before: _Loader, changes: ChangeSet) -> tuple[list[str], set[str]]:
    """Return a cycle that fails only after some changes, and the files that can take part in one."""
    call = transfer.call
    after = _Loader(transfer, PendingView(call, changes), changes.document)
    ends = {transfer.target.path, *(source.path for source in transfer.sources if not transfer.whole)}
    within = after.between(ends)
    old = {*within, *(source.path for source in transfer.sources)}
    for entry in sorted(within, key=lambda path: (path not in ends, path)):
        cycle = after.failure(entry, within)
        if cycle and not before.failure(
            entry if call.snapshot.exists(entry) else transfer.sources[0].path, old
        ):
            return cycle, within
    return [], within


def _without_cycles(transfer: Transfer, before: _Loader) -> list[tuple[Document, str]]:
    """Return the new texts by which no cycle fails, with new imports deferred. Empty if there are none."""
    changes = transfer.proposal.changes
    trial, deferred = changes.copy(), set[str]()
    for _ in range(_MOST_DEFERRALS):
        cycle, within = _new_failure(transfer, before, trial)
        if not cycle:
            return [(changes.document(path), trial.document(path).text) for path in sorted(deferred)]
        # The moved code is asked first, so that the code that stays is changed least.
        edges = sorted(pairwise(cycle), key=lambda edge: edge[0] != transfer.target.path)
        path = next((edge[0] for edge in edges if deferral.defer(transfer, trial, *edge, within)), None)
        if path is None:
            break
        deferred.add(path)
    return []
