"""What ties a file to its place or its name, though no path or import shows it."""

from __future__ import annotations

import asyncio
import re
import stat
from collections.abc import Collection, Iterator

from truename import syntax
from truename.analysis import imports
from truename.analysis.audit.outside import module_loaders
from truename.analysis.libraries import QUOTED, Libraries, pattern_for
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.refactor.move_file import resource_names
from truename.refactor.move_file.text_references import from_folder
from truename.refactor.pending_project import files_holding, site_at
from truename.refactor.proposal import Undecided
from truename.syntax import spelling
from truename.text.document import Document
from truename.text.paths import folder_of, folders_above, name_of
from truename.text.splice import Edit
from truename.workspace.call import Call

_LOADING_TAG = re.compile(r"(?:\{%|<%|\{\{)[^}>]*\b(?:load|import|from|require|include|use)\b[^}>]*\Z")


def own_places(document: Document, move: PathMap, settled_lines: Collection[int]) -> Iterator[Undecided]:
    """Yield the code of a moving file that finds a folder by the file's place, and would find another.

    On the settled lines, a path that is read from the file's folder has been rewritten.
    """
    old, new = (list(folders_above(path)) for path in (document.path, move.new(document.path)))
    for place in Moves.of(document.kind).own_places(document):
        level = max(place.levels, 1) - 1
        same = level < min(len(old), len(new)) and move.new(old[level]) == new[level]
        if (
            not (same and (place.levels or old[0] == new[0]))
            and document.line_of(place.offset) not in settled_lines
        ):
            yield site_at(document, place.offset, place.word, "computed")


def bare_names(call: Call, graph: imports.Graph, move: PathMap) -> Iterator[Undecided]:
    """Yield the strings, templates and configs that may load a moving module by its own name alone.

    If the module is imported, or a file has its whole path, only code that builds names in its folder counts.
    """
    source = move.source
    if source not in move.files or not Moves.of(call.kind(source)).loaded_by_name:
        return
    name, new_name = (name_of(path).partition(".")[0] for path in (source, move.target))
    if not name.isidentifier() or Testing.of(call.kind(source)).is_test_code(source):
        return
    package = re.escape(name_of(folder_of(source)))
    builds_names = re.compile(rf"\b{package}[./](?:[\"']\s*\+|\$?\{{|%s)" if package else r"(?!)")
    renamed = folder_of(source) == folder_of(move.target)
    for document in files_holding(call, name):
        is_reached = graph.importers[source] or (
            package and re.search(rf"\b{package}\.{name}\b", document.text)
        )
        loads = Uses.of(document.kind).computed_import
        loads_beside = loads and folder_of(document.path) == folder_of(source) and loads.search(document.text)
        if is_reached and not (loads_beside or builds_names.search(document.text)):
            continue
        role, facet = document.kind.role, Moves.of(document.kind)
        quoted = role in ("source", "host")
        pattern = (
            rf"(?<=[\"'`]){name}(?=[\"'`])" if quoted else rf"(?<![\w./-]){name}(?![\w/-]|\.\w|[\"']?\s*[:=])"
        )
        for found in re.finditer(pattern, document.text) if role not in ("prose", "data") else ():
            before = document.text[max(found.start() - 200, 0) : found.start()]
            in_tag = role != "template" or _LOADING_TAG.search(before)
            if in_tag and document.path != source and facet.context(document, found.start()) == "string":
                edits = [Edit(*found.span(), new_name)] if renamed else None
                yield site_at(document, found.start(), name, "string", edits)


async def loaders(call: Call, graph: imports.Graph, move: PathMap, *, named: bool) -> list[str]:
    """Return why a framework or a tool may no longer find what moves. With `named`, some text leads to it."""
    source = move.source
    modules = [
        path for path in move.files if path in graph.links and Moves.of(call.kind(path)).loaded_by_name
    ]
    found = await asyncio.to_thread(_lost_tests, call, move)
    is_special = (
        call.catalog.is_manifest(source) or name_of(source) in Moves.of(call.kind(source)).special_names
    )
    if is_special and name_of(source) != name_of(move.target):
        found.append(f"Tools find {source} by its name.")
    elif source in move.files and not graph.importers[source]:
        found += await asyncio.to_thread(_named_by_a_library, call, move, named=named)
    if modules == [source] and await asyncio.to_thread(_is_command, call, source):
        found.append(
            f"{source} is an executable script, so something outside the project may run it by its path."
        )
    if not named and (lost := await asyncio.to_thread(resource_names.found_by_place, call, graph, move)):
        found.append(f"Nothing names {lost}, so a framework may find it by its place.")
    imported = any(graph.importers[path] - move.files.keys() for path in modules)
    if not modules or (named and not imported):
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
    if old == new or "." not in old.strip(".") or (named and "/" not in old):
        return []
    sources = [path for path in call.snapshot.sources() if Uses.of(call.kind(path)).library_suffixes]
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


def _is_command(call: Call, path: str) -> bool:
    """Return whether a file is made to be run by its path: it names its interpreter, and may be executed."""
    return call.document(path).text.startswith("#!") and bool(
        (call.root / path).stat().st_mode & stat.S_IXUSR
    )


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
