"""The tests to run after a change, the nearest first."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PurePosixPath

from truename.analysis import imports
from truename.analysis.test_selection.graph import ALWAYS, FAR, Node, Route, UnitGraph
from truename.analysis.test_selection.units import EXAMPLES, MEMBER, QUOTED, TOP_LEVEL, Unit, units_of
from truename.errors import InputError
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.text.cache import CacheKey
from truename.text.wording import listed
from truename.workspace.context import Context

_UNITS = CacheKey[tuple[Unit, ...]]()
_TEMPLATE_WORDS = CacheKey[str]()
# The code in a template, between braces or percent signs.
_TEMPLATE_CODE = re.compile(r"\{[{%].*?[%}]\}|<%.*?%>|\$\{.*?\}", re.DOTALL)


@dataclass
class Change:
    """What has changed, or is about to."""

    # For each source file, the qualified names of its changed declarations. "" is the file's own code.
    declarations: dict[str, set[str]] = field(default_factory=dict)
    # For each source file, the names of the declarations that it has lost.
    removed: dict[str, set[str]] = field(default_factory=dict)
    # Changed files that are no source, and that a program may read.
    other_files: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class SelectedTest:
    id: str
    path: str
    unit: Unit
    # 0 for a test that has changed itself, and 1 for one that names what has changed.
    distance: int
    # The function through which it leads to the change, if it does not name that itself.
    through: str

    @property
    def is_far(self) -> bool:
        """Whether no name leads from it to the change, which it may reach all the same."""
        return self.distance >= FAR


async def select(context: Context, change: Change, graph: imports.Graph) -> list[SelectedTest]:
    """Return every test that the change may reach. Where that cannot be told, more are listed."""
    changed = {context.kind(path).family for path in (*change.declarations, *change.removed)}
    by_family: dict[str, list[str]] = {}
    for path in context.snapshot.sources():
        by_family.setdefault(context.kind(path).family, []).append(path)

    def of_family(family: str, *, everything: bool) -> list[SelectedTest]:
        return list(_Selection(context, by_family.get(family, []), graph, everything).tests(change))

    def work() -> list[SelectedTest]:
        found = [test for family in sorted(changed) for test in of_family(family, everything=False)]
        # Code in a language with no tests of its own is tested from another, as an extension module is.
        untested = [family for family in changed if not _has_test_code(context, by_family.get(family, []))]
        if untested or change.other_files:
            what = listed(change.other_files) if change.other_files else f"{untested[0]} code"
            wider = [test for family in sorted(by_family) for test in of_family(family, everything=True)]
            found = [*found, *wider]
            if wider:
                context.remark(f"Which tests depend on {what} cannot be told, so all are listed.")
        return found

    nearest: dict[str, SelectedTest] = {}
    for test in sorted(await asyncio.to_thread(work), key=lambda t: (t.distance, t.path, t.unit.line)):
        nearest.setdefault(test.id, test)
    return list(nearest.values())


def _has_test_code(context: Context, paths: Sequence[str]) -> bool:
    def has_tests(path: str) -> bool:
        units = context.snapshot.files[path].cache.get(_UNITS) or ()
        return any(unit.test for unit in units) or Testing.of(context.kind(path)).is_test_code(path)

    return any(map(has_tests, paths))


class _Selection:
    """The tests of one family of languages. With `everything`, any of them may be reached."""

    def __init__(
        self, context: Context, paths: Sequence[str], graph: imports.Graph, everything: bool
    ) -> None:
        self._context = context
        self._paths = paths
        self._imports = graph
        self._everything = everything or not context.whole

    def tests(self, change: Change) -> Iterator[SelectedTest]:
        if not self._paths:
            return
        facet = Testing.of(self._context.kind(self._paths[0]))
        units = self._read(sorted(self._paths, key=lambda path: not facet.is_test_code(path)))
        configs = self._configs(facet)
        units = {
            path: _with_examples(own, facet.example_id(path, units, configs)) for path, own in units.items()
        }
        parts = Symbols.of(self._context.kind(self._paths[0])).module_parts
        graph = UnitGraph(units, self._imports, facet, self._template_words(), lambda path: parts(path)[-1])
        nodes = [node for path, names in change.declarations.items() for node in _nodes(graph, path, names)]
        removed = (name for names in change.removed.values() for name in names)
        events = [mark + name for name in removed for mark in (TOP_LEVEL, MEMBER)]
        events += [QUOTED + PurePosixPath(path).name.partition(".")[0] for path in change.other_files]
        events += [ALWAYS] if self._everything else []
        routes, running = graph.routes(nodes, events), graph.running(nodes, events)
        for test in graph.tests:
            if test in routes and test.unit.test and (running is None or test in running):
                route = routes[test]
                yield SelectedTest(test.unit.test[0], test.path, test.unit, route.distance, _through(route))
        if nodes or self._everything:
            yield from self._documents_that_run(facet, configs)

    def _configs(self, facet: Testing) -> str:
        """Return the text of the configs that may have the runner take examples for tests."""
        context = self._context
        paths = context.snapshot.mentioning(facet.example_setting) if facet.example_setting else ()
        return "\n".join(context.document(path).text for path in paths if context.kind(path).role == "config")

    def _documents_that_run(self, facet: Testing, configs: str) -> Iterator[SelectedTest]:
        """Yield the documents whose examples the runner takes for tests. They may use any code."""
        context = self._context
        for path, file in context.snapshot.files.items() if configs else ():
            is_listed = file.kind.role == "prose" and file.standing == "project"
            if (
                is_listed
                and facet.example_id(path, (), configs)
                and facet.examples(context.document(path).text)
            ):
                yield SelectedTest(path, path, Unit(EXAMPLES, 0, 0, 1, "", ""), FAR, "")

    def _read(self, paths: Sequence[str]) -> dict[str, tuple[Unit, ...]]:
        """Return the units of each file. If one cannot be read in time, every test is listed."""
        context, found, missing = self._context, {}, []
        deadline = context.deadline - context.remaining / 4
        for path in paths:
            cache = context.snapshot.files[path].cache
            try:
                if cache.get(_UNITS) is None and time.monotonic() < deadline:
                    cache.put(_UNITS, units_of(context.document(path)))
            except InputError as error:
                # A file that imports nothing can reach no change, unless it is a test itself.
                if path in self._imports.unreadable or Testing.of(context.kind(path)).is_test_code(path):
                    context.gap("skipped_file", f"Its tests are not known: {error.message}")
                    self._everything = True
                continue
            if units := cache.get(_UNITS):
                found[path] = units
            else:
                missing.append(path)
        if missing:
            self._everything = True
            context.gap("timeout", f"Tests were not sought in {listed(missing)}; ask again.")
        return found

    def _template_words(self) -> set[str]:
        """Return the names in the project's templates, any of which a test may render."""
        context, found = self._context, set()
        for path, file in context.snapshot.files.items():
            if file.kind.role == "template" and file.standing == "project":
                try:
                    found.update(
                        file.cache.compute(_TEMPLATE_WORDS, partial(_code_words, context, path)).split()
                    )
                except InputError:
                    self._everything = True
        return found


def _with_examples(units: tuple[Unit, ...], test_id: str) -> tuple[Unit, ...]:
    """Return a file's units, among which its examples are a test if they have an id."""
    return tuple(
        replace(one, test=(test_id, "")) if test_id and one.name == EXAMPLES else one for one in units
    )


def _code_words(context: Context, path: str) -> str:
    code = " ".join(_TEMPLATE_CODE.findall(context.document(path).text))
    return " ".join(set(re.findall(r"\w+", code)))


def _nodes(graph: UnitGraph, path: str, names: set[str]) -> Iterator[Node]:
    """Yield the nodes that hold these declarations of a file. A field's is that of its type."""
    nodes = graph.files.get(path, [])
    for name in names if nodes else ():
        while not (holders := [node for node in nodes if node.unit.name == name]):
            name = name.rpartition(".")[0]
        yield from holders
        # A class that inherits tests has a second node, which stands for running them.
        yield from (test for test in graph.tests if test.path == path and test.unit.name == name)


def _through(route: Route) -> str:
    return route.through.unit.name if route.through and route.distance > 1 else ""
