"""The files that a change can break.

A file's transitive importers are most of a project, and its direct importers are too few: a changed
return type breaks code that never names the function. So the change is followed by name. It starts at the
top-level declarations that were edited, and spreads to each declaration whose type may be made from one.
Code gets at members only through some top-level name, so they need no following. Where only members have
changed, and no expression can have another type, the files that contain their names are enough.
"""

from __future__ import annotations

import asyncio
import posixpath
import time
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from truename import syntax
from truename.analysis import imports
from truename.analysis.compiled_copies import folder_of_copy
from truename.analysis.diagnostics import changed_names, inferred_types
from truename.analysis.diagnostics.changed_names import (
    TRANSPARENT,
    WORD,
    ChangedNames,
    offered_names,
    top_level,
)
from truename.analysis.diagnostics.inferred_types import Inference
from truename.analysis.diagnostics.overlay_limits import module_name
from truename.analysis.diagnostics.versions import Change, Sides, Versions
from truename.analysis.imports.graphs import resolver_for
from truename.analysis.minified import is_minified
from truename.errors import InputError
from truename.languages.semantics.checks import Checks
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.model import count
from truename.text.document import Document
from truename.text.paths import folder_of
from truename.workspace.call import Call

# A file, the file from which changed names come to it, and those names.
_Arrival = tuple[str, str, set[str]]

# Up to this many dependents, checking them all costs next to nothing.
FEW_DEPENDENTS = 16
# A change of this many names, or that has reached this many files, touches most of what depends on it.
_MANY_NAMES = 200
_MANY_FILES = 200


@dataclass
class Affected:
    # The changed source files and those that they can break, nearest first. Some may not be on disk.
    paths: list[str] = field(default_factory=list)
    # Those of them that no changed name reaches. They are checked only because they are few.
    spare: set[str] = field(default_factory=set)
    # The minified scripts that have changed or that the change may break. They are not among `paths`.
    minified: set[str] = field(default_factory=set)


async def find(call: Call, change: Change) -> Affected:
    """Return the files to check."""
    languages: dict[str, dict[str, Sides]] = {}
    for path, sides in change.versions.items():
        if language := call.catalog.language_of(path):
            languages.setdefault(language, {})[path] = sides
    found = dict.fromkeys(path for own in languages.values() for path in own)
    spare: set[str] = set()
    inference = await inferred_types.compare(call, change)
    for language, own in languages.items():
        spread = _Spread(call, language, own, inference)
        changes, users = await asyncio.to_thread(spread.read_changes)
        found |= dict.fromkeys(users)
        if not changes:
            continue
        graph = await imports.graph(call) if any(imports.covers(call.kind(path)) for path in own) else None
        direct = {path: await _importers(call, graph, path) if graph else set() for path in changes}
        for path in changes:
            if graph and own[path].old is None:
                direct[path] |= await asyncio.to_thread(_shadowed_for, call, graph, path)
        leaves = tuple(call.catalog[language].leaves)
        changes = {path: one for path, one in changes.items() if direct[path] or not path.endswith(leaves)}
        if changes:
            found |= dict.fromkeys(await asyncio.to_thread(spread.follow, changes, graph, direct))
            spare |= spread.spare - {*own, *users}

    def written_by_hand() -> list[str]:
        changed = [path for own in languages.values() for path in own]
        return [
            p for p in found if p in change.versions or not all(_has_a_copy(call, p, one) for one in changed)
        ]

    paths = await asyncio.to_thread(written_by_hand)
    unchanged = await asyncio.to_thread(
        lambda: {path for path in paths if path not in change.versions and _is_minified(call, path)}
    )
    minified = change.minified | unchanged
    return Affected([path for path in paths if path not in minified], spare, minified)


def _has_a_copy(call: Call, path: str, changed: str) -> bool:
    """Return whether a file is built from a changed one, or uses only a release of its package. Blocks."""
    resolver = resolver_for(call.snapshot, call.kind(changed))
    try:
        return bool(
            folder_of_copy(call, path, changed) or (resolver and resolver.takes_a_release(path, changed))
        )
    except InputError:  # A file whose imports cannot be read may lead to the source.
        return False


def _is_minified(call: Call, path: str) -> bool:
    try:
        return Uses.of(call.kind(path)).runs_in_pages and is_minified(call.document(path))
    except InputError:  # Its check will say so.
        return False


async def _importers(call: Call, graph: imports.Graph, path: str) -> set[str]:
    """Return the files that import a path, which may not be on disk."""
    kind = call.kind(path)
    if path in call.snapshot.files or not imports.covers(kind):
        return set(graph.importers[path])
    found = {importer for importer, _ in await imports.importers_of(call, path)}
    if Symbols.of(kind).unit == "folder":
        in_folder = (other for other in graph.links if folder_of(other) == folder_of(path))
        peers = {other for other in in_folder if call.kind(other).family == kind.family}
        found |= peers.union(*(graph.importers[peer] for peer in peers))
    return found


def _shadowed_for(call: Call, graph: imports.Graph, path: str) -> set[str]:
    """Return the files that import a library whose place a new file of its name may take. Blocks."""
    name = module_name(call, path)
    links = ((user, link) for user in call.snapshot.containing(name) for link in graph.links.get(user, ()))
    return {user for user, link in links if link.outside and link.source.module.partition(".")[0] == name}


class _Spread:
    """Follows the changed names of one language through the files that use them."""

    def __init__(self, call: Call, language: str, versions: Versions, inference: Inference) -> None:
        self._call = call
        self._language = language
        self._graph: imports.Graph | None = None
        self._versions = versions
        self._inference = inference
        self._sources = set(call.snapshot.sources(language))
        # Direct importers that contain a changed name.
        self._likeliest: set[str] = set()
        self._same_result: set[str] = set()
        self.spare: set[str] = set()

    def read_changes(self) -> tuple[dict[str, ChangedNames], list[str]]:
        """Return the changes that must be followed by name, and the users of changed members. Blocks."""
        changes = {
            path: changed_names.read(*sides, self._inference) for path, sides in self._versions.items()
        }
        users = [path for change in changes.values() for path in self._settle_members(change)]
        return {path: change for path, change in changes.items() if change.outward or change.wide}, users

    def _settle_members(self, change: ChangedNames) -> list[str]:
        """Take from a change the types of which only some members have changed, and return their users."""
        users: set[str] = set()
        containing = self._call.snapshot.containing
        for owner, members in change.members.items():
            documents = [
                document
                for name in members.names
                for path in self._sources.intersection(containing(name))
                for document in self._documents(path)
                if Checks.of(document.kind).may_name_member(document, name)
            ]
            # An interface of the project's may ask for such a member wherever a value of the type goes.
            declared = (one for document in documents for one in _declared(document, members.names))
            uses = (use for document in documents for use in _uses(document, members.hiding))
            passed_on = (self._made_from(*use) - {owner} for use in uses if use[1].receiver)
            if not (any(one.abstract for one in declared) or any(passed_on)):
                change.names.discard(owner)
                change.outward = bool(change.names or change.rebound)
                users |= {document.path for document in documents}
        return sorted(users)

    def follow(
        self, changes: Mapping[str, ChangedNames], graph: imports.Graph | None, direct: Mapping[str, set[str]]
    ) -> list[str]:
        """Return the files that the changed names reach, nearest first. Blocks."""
        self._graph = graph
        wide = {path for path, change in changes.items() if change.wide}
        names = {name for change in changes.values() for name in change.names}
        self._same_result = names - {n for one in changes.values() for n in one.names - one.same_result}
        unparsed = not all(syntax.supports(self._call.kind(path)) for path in wide)
        if self._graph is None and len(self._sources) > FEW_DEPENDENTS and unparsed:
            return self._without_grammar()
        importers = set().union(*direct.values())
        is_ambient = any(change.ambient for change in changes.values())
        if is_ambient or len(names) > _MANY_NAMES or (wide and self._graph is None):
            return self._ordered(importers, self._sources)
        # These too, as not every import is traced, and not every use needs one.
        naming = {name: self._sources.intersection(self._call.snapshot.containing(name)) for name in names}
        containing = set().union(*naming.values())
        self._likeliest = importers & containing
        near = importers | containing
        dependents = self._sources if self._graph is None else {*self._graph.dependents({*changes, *near})}
        everything: set[str] = set()
        if self._graph is not None and wide:
            wide_importers = set().union(*(direct[path] for path in wide))
            everything = {*wide_importers, *self._graph.dependents(wide | wide_importers)}
        arrivals: deque[_Arrival] = deque()
        for path, change in changes.items():
            users = set().union(*(naming[name] for name in change.names))
            carried = change.names | change.rebound
            untraced = (user for user in users - direct[path] if self._may_use(user, path, change.names))
            arrivals += ((user, path, carried) for user in (path, *sorted({*direct[path], *untraced})))
        reached = None if everything >= near | dependents else self._reached(arrivals, everything)
        if reached is None:
            return self._ordered(near, near | dependents)
        # An import can fail although it takes no name.
        gone = (direct[path] for path in changes if not all(self._versions[path]))
        needed = (everything | reached).union(*gone)
        chosen = near | dependents if len(near | dependents) <= FEW_DEPENDENTS else needed
        # A name may come by a way that no import shows. A common name mostly means something else.
        chosen |= containing if len(containing) <= 4 * FEW_DEPENDENTS else set()
        self.spare = chosen - needed
        return self._ordered(near, chosen | needed)

    def _ordered(self, near: set[str], paths: set[str]) -> list[str]:
        return sorted(paths & self._sources, key=lambda p: (p not in self._likeliest, p not in near, p))

    def _may_use(self, user: str, path: str, names: set[str]) -> bool:
        """Return whether a file that contains a name may mean that of `path`, with no known import of it."""
        checks = Checks.of(self._call.kind(path))
        if self._graph is None or checks.is_seen_without_import(bool(self._graph.importers[path])):
            return True
        untraced = (link.source for link in self._graph.links.get(user, ()) if not link.targets)
        return any(name in names for each in untraced for name, _ in each.names)

    def _reached(self, arrivals: deque[_Arrival], settled: set[str]) -> set[str] | None:
        """Return the files that use a name which reaches them. None if there are too many to follow."""
        seen: dict[str, set[str]] = {}
        offered: dict[str, set[str]] = {}
        reached: set[str] = set()
        while arrivals:
            if len(reached) > _MANY_FILES or time.monotonic() > self._call.deadline:
                return None
            path, origin, names = arrivals.popleft()
            if path in settled:
                continue
            if path not in self._versions and _is_minified(self._call, path):
                # It is not read, so it counts as a user.
                reached.add(path)
                continue
            visible, passed = self._taken(path, origin, names)
            todo = visible - seen.setdefault(path, set())
            made = set(passed)
            while todo:
                seen[path] |= todo
                uses = [use for document in self._documents(path) for use in _uses(document, todo)]
                reached.update([path] if uses else ())
                made.update(*(self._made_from(*use) for use in uses))
                todo = made - passed - seen[path]
            if fresh := made - offered.setdefault(path, set()):
                offered[path] |= fresh
                users = self._sources if self._graph is None else self._graph.importers[path]
                arrivals += ((user, path, fresh) for user in sorted(users))
        return reached

    def _documents(self, path: str) -> list[Document]:
        try:
            return list(filter(None, self._versions.get(path) or [self._call.document(path)]))
        except InputError:  # Its check will say so.
            return []

    def _taken(self, path: str, origin: str, names: set[str]) -> tuple[set[str], set[str]]:
        """Return what a file calls the names from `origin`, and those that it passes on unseen."""
        checks = Checks.of(self._call.kind(path))
        links = self._graph.links.get(path, ()) if self._graph else ()
        found = [link.source for link in links if origin in link.targets]
        if not (checks.imports_list_names and found):
            return names, names if checks.passes_names_on else set()
        pairs = [pair for each in found for pair in each.names or (("*", ""),)]
        whole_module = ("*", "default", module_name(self._call, origin))
        aliases = {alias for name, alias in pairs if name in whole_module}
        if not aliases:
            return names & {name for name, _ in pairs}, set()
        passes_on = checks.offers_modules(path) or aliases & {"*", "default"}
        values = aliases - {"*", "default", ""} if checks.modules_are_values else set()
        return names | values, names if passes_on else set()

    def _made_from(self, document: Document, site: syntax.Site) -> set[str]:
        """Return the names whose type may depend on what a site means."""
        if site.role == "call" and site.word in self._same_result:
            return set()
        if self._inference.hides(document, site.offset, site.offset):
            return set()
        around = syntax.enclosing(document, site.offset)
        if around is not None and around.kind not in TRANSPARENT:
            while around.parent is not None and around.parent.kind not in TRANSPARENT:
                around = around.parent
            return offered_names(around)
        if site.alias or site.role == "import":
            return {site.alias[0] if site.alias else site.word}
        if site.role == "prose":
            following = (each for each in top_level(syntax.outline(document)) if each.end > site.offset)
            return next(map(offered_names, following), set())
        # A statement, such as `Cart.tax = rate` or `module.exports = {rate}`.
        start, _ = document.line_span(document.line_of(site.offset))
        before = syntax.identifiers(document, max(start, site.offset - 200), site.offset)
        if any(each.role == "import" and each.alias == (site.word, site.offset) for each in before):
            return {site.word}
        return {site.word, *(each.word for each in before)}

    def _without_grammar(self) -> list[str]:
        """Return the files that share the change's rarer words, which are likely to name what changed."""
        words: set[str] = set()
        for path, sides in self._versions.items():
            words.update(WORD.findall(posixpath.splitext(posixpath.basename(path))[0]))
            before, after = (set(side.text.split("\n")) if side else set() for side in sides)
            words.update(WORD.findall(" ".join(before ^ after)))
        found: set[str] = set()
        holders = (set(self._call.snapshot.containing(word)) for word in sorted(words)[:_MANY_NAMES])
        for paths in sorted(holders, key=len):
            paths &= self._sources
            if len(found | paths) <= 4 * FEW_DEPENDENTS:
                found |= paths
        if left := len(self._sources - found - self._versions.keys()):
            name = self._call.catalog[self._language].name
            self._call.gap(
                "not_covered",
                f"What depends on a {name} file cannot be traced, so only files with its rarer words were"
                f" checked, and {count(left, 'file')} not. Check the workspace to be sure.",
            )
        return sorted(found)


def _declared(document: Document, names: set[str]) -> Iterator[syntax.Declaration]:
    """Yield the declarations of these names, if the file may have an interface."""
    if Checks.of(document.kind).may_declare_interface(document):
        yield from (declaration for declaration in syntax.declarations(document) if declaration.name in names)


def _uses(document: Document, names: set[str]) -> Iterator[tuple[Document, syntax.Site]]:
    """Yield the occurrences of these names that a checker reads."""
    checks = Checks.of(document.kind)
    for name in names:
        for site in syntax.sites(document, name) if name in document.text else ():
            if site.role != "prose" or checks.gives_type(document, site):
                yield document, site
