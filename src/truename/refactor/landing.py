"""Whether moved code can be loaded where it lands, has its dependencies there, and ships with its users."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial
from itertools import chain

from truename.analysis import imports
from truename.analysis.imports.project_view import SnapshotView
from truename.analysis.paths import container_files, source_lists
from truename.errors import InputError
from truename.languages.semantics.dependencies import Dependencies
from truename.languages.semantics.packaging import Packaging, Shipment
from truename.languages.semantics.symbol_moves import SymbolMoves
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.refactor import load_effects
from truename.refactor.changeset import ChangeSet
from truename.refactor.pending_project import PendingView, resolver_for
from truename.text.paths import folder_of, is_under, name_of
from truename.workspace.call import Call

# The name of the package in an import, which may have a scope.
_PACKAGE = re.compile(r"(?:@[\w.-]+/)?[\w-]+")


def objections(call: Call, graph: imports.Graph, changes: ChangeSet, homes: Mapping[str, str]) -> list[str]:
    """Return the first reason of each kind why code does not do in its new file. Blocks.

    `homes` has, for each file that gives up code or moves, the file in which that code ends up.
    """
    landing = _Landing(call, graph, changes, homes)
    pairs = [(old, new) for old, new in sorted(homes.items()) if imports.traces(call.kind(new))]
    searches = (
        landing.misfits,
        landing.hidden,
        landing.left_out,
        landing.strangers,
        landing.out_of_reach,
        landing.packages,
    )
    firsts = (next((why for pair in pairs for why in search(*pair)), "") for search in searches)
    return [reason for reason in firsts if reason]


class _Landing:
    """Each search takes a file that code leaves, and the one in which it ends up. They all block."""

    def __init__(
        self, call: Call, graph: imports.Graph, changes: ChangeSet, homes: Mapping[str, str]
    ) -> None:
        self._call, self._graph, self._changes, self._homes = call, graph, changes, homes
        self._before, self._after = SnapshotView(call.snapshot), PendingView(call, changes)
        self._images = list(container_files.shipments(self._after))
        self._resolver = cache(resolver_for)

    def misfits(self, old: str, new: str) -> Iterator[str]:
        """Yield why the new file cannot be loaded, unless that was so before."""
        facet = Packaging.of(self._call.kind(new))
        was_so = any(facet.misfit(self._before, path) for path in (old, new) if path in self._before.paths)
        if not was_so and (reason := facet.misfit(self._after, new)):
            yield reason

    def hidden(self, old: str, new: str) -> Iterator[str]:
        """Yield what a file at a path that was free would hide: a name, or another module of some import."""
        if new in self._before.paths:
            return
        kind = self._call.kind(new)
        if reason := Packaging.of(kind).hidden_by(self._after, new):
            yield reason
        # The imports around a file that moves are written anew, so that none is captured.
        if old in self._changes.moves or Symbols.of(kind).unit == "folder":
            return
        word = Symbols.of(kind).module_parts(new)[-1]
        for path in sorted(self._after.paths.intersection(self._call.snapshot.containing(word))):
            earlier = (link.source.module for link in self._graph.links.get(path, ()))
            for module in (one for one in earlier if name_of(one.replace(".", "/")) == word):
                if new in self._imports(path).get(module, ()):
                    yield f"The import of {module} in {path} could lead to {new}."

    def left_out(self, old: str, new: str) -> Iterator[str]:
        """Yield the builds that held the old file, and would hold a user of the new one but not that."""
        kind = self._call.kind(old)
        is_test = Testing.of(kind).is_test_code
        program = Shipment("", lambda path: not is_test(path))
        packages = Packaging.of(kind).shipments(self._after, old, self._before.paths)
        targets = source_lists.shipments(self._after, old)
        for manifest, holds in (program, *packages, *targets, *self._images):
            if not holds(old) or holds(new):
                continue
            users = (path for path in self._users[new] if holds(path) and not is_test(path))
            if (user := next(users, "")) and manifest:
                yield f"{manifest} would ship {user} without {new}, which it needs. List that there first."
            elif user:
                yield f"{user} would need {new}, which is among the tests."

    def strangers(self, old: str, new: str) -> Iterator[str]:
        """Yield what code in another project would import, though that project does not depend on it."""
        kind = self._call.kind(new)
        packaging, dependencies = Packaging.of(kind), Dependencies.of(kind)
        project_of = cache(partial(packaging.manifest_of, self._after))
        left, entered = project_of(old), project_of(new)
        if left == entered or entered in self._changes.moves.values():
            return
        imported = [(new, target) for files in self._imports(new).values() for target in files]
        for user, target in (*((user, new) for user in self._users[new]), *imported):
            own, other = project_of(user), project_of(target)
            members = (path for path in self._graph.imports if project_of(path) == own)
            if own != other and not any(
                project_of(p) == other for one in members for p in self._graph.imports[one]
            ):
                yield f"{user} would import {target}, from a project that its own does not use so far."
        for module, files in self._imports(new).items() if left else ():
            package = _PACKAGE.findall(module)[0] if not files and _PACKAGE.match(module) else ""
            declaring = [
                bool(package and path)
                and dependencies.declares_dependency(self._changes.document(path), package)
                for path in (left, entered)
            ]
            if declaring == [True, False] and not (entered and is_under(entered, folder_of(left))):
                yield f"{new} would import {package}, which {left} declares and its own project does not."

    def out_of_reach(self, old: str, new: str) -> Iterator[str]:
        """Yield the users that would be the first in their folder to import from outside it."""
        if is_under(new, folder_of(old)):
            return
        resolver = self._resolver(self._call.kind(old).family, self._before)
        for user in self._users[new]:
            kind = self._call.kind(user)
            stays = user in self._before.paths and kind.family == self._call.kind(old).family
            root = Packaging.of(kind).search_root(resolver, user) if resolver and stays else ""
            if not root or is_under(new, root) or Testing.of(kind).is_test_code(user):
                continue
            imported = (paths for path, paths in self._graph.imports.items() if is_under(path, root))
            if all(is_under(one, root) for paths in imported for one in paths):
                yield f"{user} would import {new}, and nothing shows that it can get at files outside {root}."

    def packages(self, old: str, new: str) -> Iterator[str]:
        """Yield the packages around either file whose own code would newly run, or no longer."""
        call, moves, family = self._call, self._changes.moves, self._call.kind(old).family
        before, after = (self._resolver(family, view) for view in (self._before, self._after))
        if not (before and after) or folder_of(old) == folder_of(new):
            return
        loaded_first = SymbolMoves.of(call.kind(old)).loaded_first
        left, entered = {*loaded_first(before, old)}, {*loaded_first(after, new)}

        def imported(user: str) -> Iterator[str]:
            return chain.from_iterable(self._imports(moves.get(user, user)).values())

        for package in filter(call.snapshot.is_project, sorted(entered - left)):
            inside = [path for path in self._graph.links if is_under(path, folder_of(package))]
            yield from load_effects.newly_run(
                call, self._graph, call.document(package), self._users[new], inside
            )
        for package in filter(call.snapshot.is_project, sorted(left - entered - moves.keys())):
            yield from load_effects.lost_package(call, self._graph, call.document(package), imported)

    def _imports(self, path: str) -> dict[str, list[str]]:
        """Return the project's files that each import of a file would lead to, and under "" its peers."""
        kind = self._call.kind(path)
        if not (kind.dialect and (resolver := self._resolver(kind.family, self._after))):
            return {}
        try:
            found = self._after.imports(path)
        except InputError:  # The move has a gap for it already.
            return {}
        files: dict[str, list[str]] = {"": [*resolver.peers(path)]}
        for one in found:
            files.setdefault(one.module, []).extend(resolver.resolve(path, one) or ())
        return files

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        """For each file, those around the move that would import it, or see it as one of their package."""
        around = (path for old in self._homes for path in (old, *self._graph.importers[old]))
        paths = {*(self._changes.moves.get(path, path) for path in around), *self._changes.texts()}
        users: dict[str, list[str]] = defaultdict(list)
        for path in sorted(paths & self._after.paths):
            for target in set().union(*self._imports(path).values()) - {path}:
                users[target].append(path)
        return users
