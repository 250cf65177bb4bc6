"""The units of one family of languages, joined by the events that they cause and wait for."""

from __future__ import annotations

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from truename.analysis.imports import Graph
from truename.analysis.imports.graphs import reach
from truename.analysis.test_selection.units import (
    EXAMPLES,
    LOADED,
    LOADING,
    MEMBER,
    OWN,
    QUOTED,
    SEARCHED,
    SPAWNED,
    TOP_LEVEL,
    TYPE,
    Unit,
    last_part,
)
from truename.languages.semantics.testing import Testing

# An event that every test causes. A path behind `_IMPORTED` is one that a file's importers cause.
ALWAYS = "*"
_IMPORTED = "<"
# How far a step is. A use by name is the nearest, and code that merely is loaded the farthest.
_STEP = {TYPE: 3, SEARCHED: 100, LOADING: 100, LOADED: 100, _IMPORTED: 100, ALWAYS: 1000, SPAWNED: 1000}
FAR = _STEP[LOADED]
# Past this many units times tests, following each test by itself takes too long and too much memory.
_MOST_PAIRS = 100_000_000


@dataclass(slots=True, eq=False)
class Node:
    path: str
    unit: Unit
    # It runs on any one of its triggers, provided that all that it requires has happened.
    triggers: list[str]
    requires: list[str]
    causes: list[str]


@dataclass(frozen=True, slots=True)
class Route:
    """How a node leads to a change: how far it is, and the node next on the way."""

    distance: int
    through: Node | None


class UnitGraph:
    def __init__(
        self,
        units: Mapping[str, Sequence[Unit]],
        imports: Graph,
        facet: Testing,
        template_words: Iterable[str],
        module_name: Callable[[str], str],
    ) -> None:
        self._facet = facet
        self._module_names = {path: module_name(path) for path in units}
        self._modules: defaultdict[str, list[str]] = defaultdict(list)
        for path, name in self._module_names.items():
            self._modules[name].append(path)
        self.files = {path: [_node(path, unit) for unit in own] for path, own in units.items()}
        self.nodes = [node for own in self.files.values() for node in own]
        self._types: defaultdict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            if node.unit.is_type:
                self._types[node.unit.word].append(node)
        self.tests = [node for node in self.nodes if self._is_test(node)]
        self._always = [ALWAYS, *(mark + word for word in template_words for mark in (MEMBER, TOP_LEVEL))]
        self._link_tests()
        self._link_files(imports)

    def routes(self, changed: Iterable[Node], events: Iterable[str]) -> dict[Node, Route]:
        """Return the nodes that may lead to these nodes or events, each with its shortest way there."""
        causing: defaultdict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            for event in node.causes:
                causing[event].append(node)
        causing[ALWAYS] = self.tests
        always = set(self._always)
        found: dict[Node, Route] = {}
        best = {node: _STEP.get(event[0], 1) for event in events for node in causing[event]}
        best |= dict.fromkeys(changed, 0)
        queue: list[tuple[int, int, Node, Node | None]] = [(far, id(n), n, None) for n, far in best.items()]
        heapq.heapify(queue)
        reached: set[str] = set()
        while queue:
            distance, _, node, through = heapq.heappop(queue)
            if node in found:
                continue
            found[node] = Route(distance, through)
            triggers = [*node.triggers, SPAWNED, *(() if always.isdisjoint(node.triggers) else (ALWAYS,))]
            for event in (event for event in triggers if event not in reached):
                reached.add(event)
                onward = distance + _STEP.get(event[0], 1)
                for other in causing[event]:
                    if onward < best.get(other, onward + 1):
                        best[other] = onward
                        heapq.heappush(queue, (onward, id(other), other, node))
        return found

    def running(self, changed: Collection[Node], events: Collection[str]) -> set[Node] | None:
        """Return the tests in which these nodes may run, or these events happen. None if there are too many.

        All tests are followed at once: each is one bit, and a node holds the bits of those that run it.
        """
        if len(self.nodes) * len(self.tests) > _MOST_PAIRS:
            return None
        waiting: defaultdict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            for event in (*node.triggers, *node.requires):
                waiting[event].append(node)
        own = {test: 1 << number for number, test in enumerate(self.tests)}
        happened = defaultdict(int, dict.fromkeys(self._always, (1 << len(own)) - 1))
        runs: defaultdict[Node, int] = defaultdict(int)
        pending, queued = deque(self.nodes), set(self.nodes)
        while pending:
            queued.remove(node := pending.popleft())
            bits = 0
            for event in node.triggers:
                bits |= happened[event]
            for event in node.requires:
                bits &= happened[event]
            bits |= own.get(node, 0)
            if not (added := bits & ~runs[node]):
                continue
            runs[node] |= added
            for event in node.causes:
                if added & ~happened[event]:
                    happened[event] |= added
                    for other in waiting[event]:
                        if other not in queued:
                            queued.add(other)
                            pending.append(other)
        bits = happened[SPAWNED]
        for part in (*(runs[node] for node in changed), *(happened[event] for event in events)):
            bits |= part
        return {test for test, bit in own.items() if bits & bit}

    def _ancestors(self, node: Node) -> tuple[list[Node], set[str]]:
        """Return a type's ancestors in the project, going by names, and the names of its other bases."""
        known, foreign = [node], set()
        for each in known:
            for base in each.unit.bases:
                others = [other for other in self._types.get(base, ()) if other is not each]
                known += [other for other in others if other not in known]
                if not others:
                    foreign.add(base)
        return known[1:], foreign

    def _class_of(self, node: Node) -> Node | None:
        holders = (each for each in self._types.get(node.unit.owner, ()) if each.path == node.path)
        return next((each for each in holders if each.unit.start <= node.unit.start < each.unit.end), None)

    def _members(self, kind: Node) -> list[Node]:
        return [each for each in self.files[kind.path] if each.unit.name.rpartition(".")[0] == kind.unit.name]

    def _inherited_tests(self, kind: Node) -> list[Node]:
        members = (each for base in self._ancestors(kind)[0] for each in self._members(base))
        return [each for each in members if each.unit.word.startswith("test")]

    def _is_test(self, node: Node) -> bool:
        if node.unit.test is None or (node.unit.is_type and not self._inherited_tests(node)):
            return False
        suffix, kind = node.unit.test[1], node if node.unit.is_type else self._class_of(node)
        if not suffix or kind is None:
            return not suffix or not node.unit.owner
        known, foreign = self._ancestors(kind)
        return any(name.endswith(suffix) for name in (*foreign, *(each.unit.word for each in known)))

    def _link_tests(self) -> None:
        """Have each test load its file, set up its class and run the tests that the class inherits."""
        for number, test in enumerate(self.tests):
            if test.unit.is_type:
                # Every test of the class runs the class's own node, so the inherited tests get another.
                inherited = [MEMBER + each.unit.word for each in self._inherited_tests(test)]
                test = Node(test.path, test.unit, [], [], [f"{OWN}{test.unit.word} {test.path}", *inherited])
                self.tests[number] = test
                self.nodes.append(test)
            test.causes.append(_IMPORTED + test.path)
            test.causes += (_IMPORTED + path for path in self._facet.loaded_with(test.path, self.files))
            if test.unit.owner:
                test.causes.append(f"{OWN}{test.unit.owner} {test.path}")
            if test.unit.name == EXAMPLES:
                named = [event[1:] for event in test.causes if event[0] == TOP_LEVEL]
                test.causes += (_IMPORTED + path for name in named for path in self._modules.get(name, ()))

    def _link_files(self, imports: Graph) -> None:
        """Have files load their imports, and let frameworks run what nothing in the project names."""
        caused = {event for node in self.nodes for event in node.causes}
        starts = {event[1:] for test in self.tests for event in test.causes if event[0] == _IMPORTED}
        loads = {path: self._loaded_by(path, imports) for path in self.files}
        loaded = starts | reach(loads, starts, None).keys()
        loads_by_name = any(
            mark + word in caused for word in self._facet.loading for mark in (MEMBER, TOP_LEVEL)
        )
        tests = set(self.tests)
        for path, (module, *declared) in self.files.items():
            module.causes += (LOADED + path, *(_IMPORTED + other for other in loads[path]))
            module.triggers.append(_IMPORTED + path)
            quoted = QUOTED + PurePosixPath(path).name.partition(".")[0]
            unseen = (
                path not in loaded
                and self._facet.may_be_loaded_unseen(path, self.files)
                and (loads_by_name or quoted in caused or self._serves_a_dependency(path, imports))
            )
            if unseen or not self._facet.loads_by_import:
                module.triggers.append(ALWAYS)
            elif path not in loaded:
                module.triggers.append(quoted)
            loading = [event for event in self._loading(path, imports) if event in caused]
            for node in (module, *(each for each in declared if not each.unit.owner and each not in tests)):
                node.triggers += loading
            for node in declared:
                if node not in tests and node.unit.name not in (EXAMPLES, "*"):
                    self._link_unit(node, named=not caused.isdisjoint(node.triggers), unseen=unseen)

    def _loaded_by(self, path: str, imports: Graph) -> set[str]:
        """Return the files that load with one. An import that leads nowhere may be under any alias."""
        links = (link for link in imports.links.get(path, ()) if not link.targets)
        names = (
            last_part(link.source.module) for link in links if not self._facet.is_standard(link.source.module)
        )
        guessed = (other for name in names for other in self._modules.get(name, ()))
        return {*imports.imports[path], *self._facet.loaded_first(path, self.files), *guessed}

    def _loading(self, path: str, imports: Graph) -> list[str]:
        """Return the events by which code may load a file under a computed name, and run all of it."""
        is_test_code = self._facet.is_test_code
        is_loose = not is_test_code(path) and all(map(is_test_code, imports.importers[path]))
        return [LOADING + folder for folder in (*path.split("/")[:-1], *(("",) if is_loose else ()))]

    def _serves_a_dependency(self, path: str, imports: Graph) -> bool:
        """Return whether a file uses a third-party package, as one that is written for a framework does."""
        links = (
            link for each in (path, *imports.dependencies([path])) for link in imports.links.get(each, ())
        )
        return any(not link.targets and not self._facet.is_standard(link.source.module) for link in links)

    def _searchable_as(self, node: Node, *, named: bool) -> list[str]:
        """Return the modules and classes in which a computed name may lead to a declaration."""
        if not node.unit.owner:
            return [self._module_names[node.path], *(() if named else ("",))]
        kind = self._class_of(node)
        return [node.unit.owner, *(each.unit.word for each in (self._ancestors(kind)[0] if kind else ()))]

    def _link_unit(self, node: Node, *, named: bool, unseen: bool) -> None:
        unit, passive = node.unit, self._facet.passive_bases
        node.triggers += (SEARCHED + word for word in self._searchable_as(node, named=named))
        if unit.owner in self._types:
            node.requires.append(TYPE + unit.owner)
            kind = self._class_of(node)
            # A base from a dependency may call any member. So may whoever calls one that nothing here names.
            foreign = kind is not None and not self._ancestors(kind)[1] <= set(passive)
            if (foreign or not named) and not unit.word.startswith("test"):
                node.triggers.append(TYPE + unit.owner)
        elif TYPE + unit.owner in node.triggers or unseen or (unit.bases and not named and not unit.test):
            node.triggers.append(LOADED + node.path)


def _node(path: str, unit: Unit) -> Node:
    def placed(events: str) -> list[str]:
        """Return the events, with the file's path in those that hold within one file."""
        split = events.split()
        return [f"{e} {path}" if e[0] == OWN else LOADED + path if e == LOADED else e for e in split]

    return Node(path, unit, placed(unit.triggers), [LOADED + path] if unit.name else [], placed(unit.causes))
