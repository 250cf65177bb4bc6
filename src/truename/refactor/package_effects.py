"""What a package's own file does as it loads. It runs before each module below it, and no import names it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from truename.analysis import imports
from truename.languages.resolver import Resolver
from truename.languages.semantics.symbol_moves import SymbolMoves
from truename.languages.semantics.testing import Testing
from truename.refactor import load_effects
from truename.text.paths import folder_of, is_under
from truename.workspace.call import Call


def around(call: Call, resolver: Resolver, path: str) -> set[str]:
    """Return the files of the packages that are loaded before a module, of those that exist now."""
    loaded = SymbolMoves.of(call.kind(path)).loaded_first(resolver, path)
    return {one for one in loaded if call.snapshot.is_project(one)}


def newly_run(call: Call, graph: imports.Graph, package: str, users: Iterable[str]) -> Iterator[str]:
    """Yield why a program would run a package's code for the first time, by way of some users. Blocks."""
    document = call.document(package)
    if action := next(load_effects.actions(document), None):
        inside = [path for path in graph.links if is_under(path, folder_of(package))]
        known = [path for path in users if path in graph.links]
        newcomers = {*known, *graph.dependents(known)} - {*inside, *graph.dependents(inside)}
        line = document.line_of(action.head)
        for path in _in_the_program(call, newcomers):
            if not _in_the_program(call, graph.importers[path]):
                yield f"{path} does not load {package} so far, and would run its code (line {line})."


def no_longer_run(
    call: Call, graph: imports.Graph, package: str, imported: Callable[[str], Iterable[str]]
) -> Iterator[str]:
    """Yield why the program would miss a package's code, given what each file would import. Blocks."""
    document, folder = call.document(package), folder_of(package)
    if effects := load_effects.effects(document):
        inside = (path for path in graph.links if is_under(path, folder))
        outside = {user for path in inside for user in graph.importers[path] if not is_under(user, folder)}
        users = _in_the_program(call, outside)
        if users and not any(is_under(path, folder) for user in users for path in imported(user)):
            what = f"it does something as it loads (line {document.line_of(effects[0].head)})"
            yield f"Nothing would load {package} any longer, and {what}. Import it where the program starts."


def _in_the_program(call: Call, paths: Iterable[str]) -> list[str]:
    return sorted(path for path in paths if not Testing.of(call.kind(path)).is_test_code(path))
