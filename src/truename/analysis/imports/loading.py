"""The order in which modules are loaded, and the import cycles on which loading fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from truename.analysis.imports.graphs import reach, resolver_class
from truename.analysis.imports.project_view import SnapshotView
from truename.errors import InputError
from truename.languages.semantics.symbol_moves import SymbolMoves
from truename.syntax import Import
from truename.text.document import Document
from truename.text.file_kind import FileKind


class Loader:
    """Loads the modules of one language as it would, without running them."""

    def __init__(
        self,
        kind: FileKind,
        project: SnapshotView,
        document: Callable[[str], Document],
        *,
        with_hosts: bool = False,
    ) -> None:
        """`kind` is that of any file of the language, which must have a resolver.

        A component loads nothing unless `with_hosts` is given, as no cycle through one fails.
        """
        self._with_hosts = with_hosts
        self._family, self._facet = kind.family, SymbolMoves.of(kind)
        self._project, self._document = project, document
        resolver = resolver_class(kind.family)
        assert resolver
        self._resolver = resolver(project)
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
            kind = self._project.snapshot.kind(path)
            steps = self._steps[path] = []
            is_read = kind.family == self._family and (self._with_hosts or not kind.host)
            try:
                imports = self._project.imports(path) if is_read else ()
            except InputError:
                imports = ()  # The import graph has named the file as a gap.
            for found in (each for each in imports if not each.deferred):
                for target in self._resolver.resolve(path, found) or ():
                    steps += (
                        (None, found.offset, each)
                        for each in self._facet.loaded_first(self._resolver, target)
                    )
                    steps.append((found, found.offset, target))
        return self._steps[path]

    def failure(self, entry: str, within: set[str]) -> list[str]:
        """Return the cycle on which loading a file fails, if it does. Only the files `within` matter."""
        first = [*self._facet.loaded_first(self._resolver, entry), entry]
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
            self._verdicts[key] = self._facet.fails_in_cycle(
                self._document(path), found, self._document(target), reached
            )
        return self._verdicts[key]


def runs_when_loaded(kind: FileKind) -> bool:
    """Return whether such a file is a module that is run from top to bottom when it is first imported."""
    facet = SymbolMoves.of(kind)
    return facet.supported and not facet.packages and not kind.host


def always_runs(document: Document, found: Import) -> bool:
    """Return whether an import runs whenever its file is loaded, as it stands in no function or block."""
    return not (found.deferred or document.line_text(document.line_of(found.offset))[:1].isspace())


def chain(cycle: Sequence[str]) -> str:
    """Return a cycle of files as a message shows it. The middle of a long one is left out."""
    return " -> ".join(cycle if len(cycle) < 6 else [*cycle[:2], "...", *cycle[-2:]])
