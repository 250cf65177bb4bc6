"""What a module does merely by being loaded, and the edits after which nothing would load it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.analysis import imports
from truename.analysis.imports.project_view import SnapshotView
from truename.errors import InputError
from truename.languages.semantics.symbol_moves import SymbolMoves, Unit
from truename.languages.semantics.testing import Testing
from truename.refactor.changeset import ChangeSet
from truename.refactor.pending_project import PendingView, resolver_for
from truename.text.document import Document
from truename.workspace.call import Call

# The start of a statement that is there for its effect: a call, a loop, or an exception.
_ACTION = re.compile(r"(?:await |void )?[\w$.]+\(|(?:raise|throw|for|while|with)\b")
# The objects to which a module assigns what it exports.
_OWN_OBJECTS = ("module", "exports")


def actions(document: Document) -> Iterator[Unit]:
    """Yield a module's statements that declare nothing, and run a call or a loop or raise. Blocks."""
    for unit in SymbolMoves.of(document.kind).units(document):
        if not (unit.names or unit.owner or unit.closes_file) and _ACTION.match(document.text, unit.head):
            yield unit


def effects(document: Document) -> list[Unit]:
    """Return the `actions`, and the statements that assign into an object from elsewhere. Blocks."""
    units = SymbolMoves.of(document.kind).units(document)
    own = {"", *_OWN_OBJECTS, *(name for unit in units for name in unit.names)}
    found = {*actions(document), *(unit for unit in units if unit.owner not in own)}
    return sorted(found, key=lambda unit: unit.start)


def lost(call: Call, graph: imports.Graph, changes: ChangeSet) -> list[str]:
    """Return why the program would miss a module whose last import the changes remove. Blocks."""
    after, texts = PendingView(call, changes), changes.texts()

    def is_program(path: str) -> bool:
        return not Testing.of(call.kind(path)).is_test_code(path)

    def still_imports(path: str, module: str) -> bool:
        if path not in texts:
            return module in graph.imports[path]
        resolver = resolver_for(call.kind(path).family, after) if texts[path] else None
        found = after.imports(path) if resolver else ()
        return any(resolver and module in (resolver.resolve(path, one) or ()) for one in found)

    changed = list(filter(is_program, texts))
    links = (link for path in changed for link in graph.links.get(path, ()) if not link.source.deferred)
    for module in sorted({target for link in links for target in link.targets} & after.paths):
        users = {*filter(is_program, graph.importers[module]), *changed} - {module}
        if any(path not in texts for path in users) or not (line := _line_of_effect(changes, module)):
            continue
        if not (any(still_imports(path, module) for path in users) or _is_loaded_anyway(call, graph, module)):
            message = f"Nothing would import {module} any longer, and it does something as it loads"
            return [f"{message} (line {line}). Import it where the program starts."]
    return []


def _line_of_effect(changes: ChangeSet, path: str) -> int:
    """Return the first line at which a module acts or may register something, or 0."""
    try:
        document = changes.document(path)
    except InputError:
        return 0
    facet = SymbolMoves.of(document.kind)
    if document.kind.host or facet.packages:
        return 0
    found = (*effects(document), *(unit for unit in facet.units(document) if unit.registrars))
    return min((document.line_of(unit.head) for unit in found), default=0)


def _is_loaded_anyway(call: Call, graph: imports.Graph, module: str) -> bool:
    """Return whether a module is the file of a package, which is loaded with any module below it."""
    kind = call.kind(module)
    resolver, facet = resolver_for(kind.family, SnapshotView(call.snapshot)), SymbolMoves.of(kind)
    others = (path for path in graph.links if path != module and call.kind(path).family == kind.family)
    return bool(resolver) and any(
        resolver and module in facet.loaded_first(resolver, path) for path in others
    )
