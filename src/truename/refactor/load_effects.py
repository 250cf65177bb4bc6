"""What a module does merely by being loaded, and the edits after which it would newly run, or never."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial

from truename import syntax
from truename.analysis import imports
from truename.analysis.audit.outside import subclass_registries
from truename.analysis.imports.project_view import SnapshotView
from truename.errors import InputError
from truename.languages.semantics.symbol_moves import SymbolMoves, Unit
from truename.languages.semantics.testing import Testing
from truename.refactor.changeset import ChangeSet
from truename.refactor.pending_project import PendingView, resolver_for
from truename.text.document import Document
from truename.text.paths import folder_of, is_under
from truename.workspace.call import Call

# The start of a statement that is there for its effect: a call, a loop, or an exception.
_ACTION = re.compile(r"(?:await |void )?[\w$.]+\(|(?:raise|throw|for|while|with)\b")


def actions(document: Document) -> Iterator[Unit]:
    """Yield a module's statements that declare nothing, and run a call or a loop or raise. Blocks."""
    for unit in SymbolMoves.of(document.kind).units(document):
        if not (unit.names or unit.owner or unit.closes_file) and _ACTION.match(document.text, unit.head):
            yield unit


def effects(document: Document) -> list[Unit]:
    """Return the `actions`, and the statements that assign into an object from elsewhere. Blocks."""
    facet = SymbolMoves.of(document.kind)
    units = facet.units(document)
    own = {"", *facet.export_objects, *(name for unit in units for name in unit.names)}
    found = {*actions(document), *(unit for unit in units if unit.owner not in own)}
    return sorted(found, key=lambda unit: unit.start)


def set_ups(document: Document) -> list[Unit]:
    """Return the `effects` that other modules may need as they load, such as a setting of the environment."""
    set_up = SymbolMoves.of(document.kind).set_up
    return [one for one in effects(document) if one.owner or set_up.search(document.text, one.head, one.end)]


def newly_run(
    call: Call, graph: imports.Graph, module: Document, users: Iterable[str], loading: Collection[str]
) -> list[str]:
    """Return why a script would run a module's code for the first time, by way of some new users. Blocks.

    `loading` are the files whose import loads the module so far.
    """
    action = next(actions(module), None)
    known = [path for path in users if path in graph.links] if action else []
    newcomers = {*known, *graph.dependents(known)} - {*loading, *graph.dependents(loading)}
    for path in in_the_program(call, newcomers):
        if action and not in_the_program(call, graph.importers[path] - {module.path}):
            line = module.line_of(action.head)
            return [f"{path} does not load {module.path} so far, and would run its code (line {line})."]
    return []


def lost_package(
    call: Call, graph: imports.Graph, package: Document, imported: Callable[[str], Iterable[str]]
) -> list[str]:
    """Return why the program would miss a package's own code, given what each file would import. Blocks."""
    folder, found = folder_of(package.path), effects(package)
    inside = (path for path in graph.links if is_under(path, folder)) if found else ()
    outside = {user for path in inside for user in graph.importers[path] if not is_under(user, folder)}
    users = in_the_program(call, outside)
    if not users or any(is_under(path, folder) for user in users for path in imported(user)):
        return []
    return [_missed(package.path, package.line_of(found[0].head))]


def in_the_program(call: Call, paths: Iterable[str]) -> list[str]:
    """Return those of some files that are no test code, sorted."""
    return sorted(path for path in paths if not Testing.of(call.kind(path)).is_test_code(path))


def _missed(module: str, line: int) -> str:
    what = f"does something as it loads (line {line})" if line else "may register itself"
    return f"Nothing would import {module} any longer, and it {what}. Import it where the program starts."


def lost(call: Call, graph: imports.Graph, changes: ChangeSet) -> list[str]:
    """Return why the program would miss a module whose last import the changes remove. Blocks."""
    after, texts = PendingView(call, changes), changes.texts()
    program = set(in_the_program(call, (*graph.links, *texts)))
    changed = [path for path in sorted(texts) if path in program]
    resolver_of = cache(partial(resolver_for, project=after))

    @cache
    def imported(path: str) -> set[str]:
        """Return the files and the outside modules that a file would import."""
        if path not in texts:
            return {name for link in graph.links[path] for name in link.targets or [link.source.module]}
        resolver = resolver_of(call.kind(path).family) if texts[path] else None
        found = after.imports(path) if resolver else ()
        return {name for one in found if resolver for name in resolver.resolve(path, one) or [one.module]}

    for path in changed:
        registers = SymbolMoves.of(call.kind(path)).registering_modules
        for link in (link for link in graph.links.get(path, ()) if not link.source.deferred):
            named = [link.source.module] if link.outside and registers.search(link.source.module) else []
            for module in (*named, *(one for one in link.targets if one in after.paths)):
                if module in imported(path) or any(module in imported(user) for user in program):
                    continue
                line = 0 if named else _line_of_effect(call, changes, module)
                if named or (line and not _is_loaded_anyway(call, graph, module)):
                    return [_missed(module, line)]
    return []


def _line_of_effect(call: Call, changes: ChangeSet, path: str) -> int:
    """Return the first line at which a module acts or may register something, or 0."""
    try:
        document = changes.document(path)
    except InputError:
        return 1  # It cannot be read, so it may do anything.
    facet = SymbolMoves.of(document.kind)
    units = [] if document.kind.host else facet.units(document)
    running = [unit for unit in units if unit.registrars or facet.initializer.match(document.text, unit.head)]
    classes = (one for one in syntax.outline(document) if one.bases and units)
    subclasses = [one for one in classes if subclass_registries.above(call, document, [one])]
    running += (unit for unit in units if any(unit.holds(one.offset) for one in subclasses))
    found = (*running, *(effects(document) if units and not facet.packages else ()))
    return min((document.line_of(unit.head) for unit in found), default=0)


def _is_loaded_anyway(call: Call, graph: imports.Graph, module: str) -> bool:
    """Return whether a module is the file of a package, which is loaded with any module below it."""
    kind = call.kind(module)
    resolver, facet = resolver_for(kind.family, SnapshotView(call.snapshot)), SymbolMoves.of(kind)
    others = (path for path in graph.links if path != module and call.kind(path).family == kind.family)
    return bool(resolver) and any(
        resolver and module in facet.loaded_first(resolver, path) for path in others
    )
