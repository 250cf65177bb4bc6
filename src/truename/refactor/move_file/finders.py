"""The frameworks, tools and test runners that find a file by its name or its place."""

from __future__ import annotations

import asyncio
import stat
from itertools import islice

from truename import frameworks, syntax
from truename.analysis import imports
from truename.analysis.audit.outside import module_loaders
from truename.analysis.libraries import QUOTED, Libraries, pattern_for
from truename.analysis.paths.text_references import from_folder
from truename.frameworks.base import Declared
from truename.languages.semantics.dependencies import Dependencies
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.refactor.move_file import resource_names
from truename.refactor.pending_project import files_holding
from truename.syntax import spelling
from truename.text.paths import folder_of, folders_above, name_of
from truename.workspace.call import Call


async def lost(call: Call, graph: imports.Graph, move: PathMap, *, named: bool) -> list[str]:
    """Return why a framework or a tool may no longer find what moves. With `named`, some text leads to it."""
    source = move.source
    modules = [
        path for path in move.files if path in graph.links and Moves.of(call.kind(path)).loaded_by_name
    ]
    found = await asyncio.to_thread(lambda: _lost_tests(call, move) + _misplaced(call, move, modules))
    is_special = (
        call.catalog.is_manifest(source) or name_of(source) in Moves.of(call.kind(source)).special_names
    )
    if is_special and name_of(source) != name_of(move.target):
        found.append(f"Tools find {source} by its name.")
    elif source in move.files and not graph.importers[source]:
        by_a_library = await asyncio.to_thread(_named_by_a_library, call, move, named=named)
        found += by_a_library or ([] if named else _found_by_its_name(call, move))
    if modules == [source] and (
        reason := Moves.of(call.kind(source)).use_of_own_name(call.document(source), move.target)
    ):
        found.append(reason)
    if modules == [source] and await asyncio.to_thread(_is_command, call, source):
        found.append(
            f"{source} is an executable script, so something outside the project may run it by its path."
        )
    if not named and (lost := await asyncio.to_thread(resource_names.found_by_place, call, graph, move)):
        found.append(f"Nothing names {lost}, so a framework may find it by its place.")
    imported = any(graph.importers[path] - move.files.keys() for path in modules)
    if not modules or (not imported and (named or await asyncio.to_thread(_keeps_its_pattern, call, move))):
        return found
    if source in move.files:
        old, new = (Symbols.of(call.kind(path)).module_parts(path) for path in (source, move.target))
        return found + (await module_loaders.of(call, source) if old != new else [])
    testing = Testing.of(call.kind(modules[0]))
    if imported or all(testing.is_test_code(path) for path in modules):
        return found
    for path in modules:
        if not graph.importers[path] and await module_loaders.of(call, path):
            return [
                *found,
                f"Nothing imports from {source}, so a framework or a tool may load it by its place.",
            ]
    return found


def _named_by_a_library(call: Call, move: PathMap, *, named: bool) -> list[str]:
    """Return why a library may open a file by the name that it loses. Blocks.

    One word alone counts only if no text leads to the file, and code in its folder imports that library.
    """
    source = move.source
    old, new = (
        from_folder(path, "template").partition("/")[2] or name_of(path) for path in (source, move.target)
    )
    is_document = call.kind(source).role == "prose" and not from_folder(source, "template")
    if old == new or is_document or "." not in old.strip(".") or (named and "/" not in old):
        return []
    sources = [path for path in call.snapshot.sources() if Dependencies.of(call.kind(path)).library_suffixes]
    folders = list(folders_above(source)) if "/" in old else [folder_of(source)]
    near = next(filter(None, ([path for path in sources if folder_of(path) == one] for one in folders)), [])
    if not near:
        return []
    libraries = Libraries(call, near[0])
    imported = {one.module.partition(".")[0] for path in near for one in syntax.imports(call.document(path))}
    words = call.snapshot.vocabulary() if "/" in old else imported
    used = [one for one in libraries.installed(standard=False) if one.stem in words]
    # A library may put a template's name together, as `post_form.html` from a model's and `_form`.
    stem = name_of(old).partition(".")[0] if "/" in old else ""
    for word in (old, *(affix for affix in spelling.affixes(stem) if affix.startswith("_"))):
        pattern = QUOTED if word == old else rf"(?i:template).*{QUOTED}"
        if library := libraries.spelling(word, pattern_for(word, pattern), used):
            return [f"{library} spells {word}, and may open {source} by its name."]
    return []


def _found_by_its_name(call: Call, move: PathMap) -> list[str]:
    """Return why a file that no text leads to must be found by its name: a config, or one that is served."""
    source, kind = move.source, call.kind(move.source)
    if reason := Moves.of(kind).tie_to_its_name(source):
        return [reason]
    is_served = name_of(folder_of(source)) in ("public", "static")
    is_config = kind.role in ("config", "other") or "lock" in spelling.parts(name_of(source))
    # A tool reads every file of such a folder, whatever its name.
    is_listed = folder_of(source) == folder_of(move.target) and f"/{folder_of(source)}".endswith(
        ("/workflows", ".d")
    )
    if (
        kind.family
        or is_listed
        or not (is_served or is_config)
        or from_folder(source, "template", "translation")
    ):
        return []
    return [f"Nothing names {source}, so a tool or a client may find it by its name."]


def _keeps_its_pattern(call: Call, move: PathMap) -> bool:
    """Return whether a file such as `a.stories.ts` keeps its folder and what a glob matches. Blocks."""
    old, new = (name_of(path).split(".")[1:] for path in (move.source, move.target))
    if len(old) < 2 or old != new or folder_of(move.source) != folder_of(move.target):
        return False
    is_stub = Symbols.of(call.kind(move.source)).is_stub(move.source)
    return is_stub or any(f"*.{old[0]}." in document.text for document in files_holding(call, old[0]))


def _is_command(call: Call, path: str) -> bool:
    """Return whether a file is made to be run by its path: it names its interpreter, and may be executed."""
    return call.document(path).text.startswith("#!") and bool(
        (call.root / path).stat().st_mode & stat.S_IXUSR
    )


def _misplaced(call: Call, move: PathMap, modules: list[str]) -> list[str]:
    """Return the first reason why a framework would take a moved declaration for another."""
    symbols = (
        Declared(document, one)
        for document in map(call.document, modules)
        for one in syntax.outline(document)
    )
    reasons = (
        frameworks.misplaced(call.snapshot, one, move.new(one.document.path), stays_loaded=True)
        for one in symbols
    )
    return [*islice(filter(None, reasons), 1)]


def _lost_tests(call: Call, move: PathMap) -> list[str]:
    """Return why a runner would miss a test, or run it without the files that set it up."""
    before = call.snapshot.files.keys()
    after = {move.new(path) for path in before}
    for path in (path for path in call.snapshot.sources() if Testing.of(call.kind(path)).is_test_code(path)):
        testing, new_path = Testing.of(call.kind(path)), move.new(path)
        if lost := {*map(move.new, testing.loaded_with(path, before))} - {
            new_path,
            *testing.loaded_with(new_path, after),
        }:
            return [f"{new_path} would be run without {min(lost)}."]
        if new_path != path:
            versions = call.document(path), call.catalog.document(new_path, call.document(path).text)
            old, new = (testing.tests(each, syntax.declarations(each)) for each in versions)
            if old and not new:
                return [f"A test runner finds the tests in {path}, and may not in {new_path}."]
    return []
