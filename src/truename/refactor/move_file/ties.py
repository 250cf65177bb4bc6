"""The code and the strings that tie a file to its place or its name, though they are no path to it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from truename.analysis import imports
from truename.analysis.symbols import module_uses
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.refactor.pending_project import files_holding, site_at
from truename.refactor.proposal import Undecided
from truename.syntax.textual import is_in_a_loading_tag
from truename.text.document import Document
from truename.text.paths import folder_of, folders_above, name_of
from truename.text.splice import Edit
from truename.workspace.call import Call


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


def built_paths(call: Call, graph: imports.Graph, move: PathMap) -> Iterator[Undecided]:
    """Yield the paths that a loader builds and that may lead to a moving module which is imported too."""
    source = move.source
    if (
        source in move.files
        and graph.importers[source]
        and not Testing.of(call.kind(source)).is_test_code(source)
    ):
        for document, found in module_uses.built_paths(call, source):
            # A glob is listed among the paths in text, and only if it would no longer match.
            if not found[0].endswith("*"):
                yield site_at(document, found.start(), "", "computed")


def bare_names(call: Call, graph: imports.Graph, move: PathMap) -> Iterator[Undecided]:
    """Yield the strings, templates and configs that may load a moving module by its own name alone.

    If the module is imported, or a file has its whole path, only code that builds names in its folder counts.
    """
    source = move.source
    if source not in move.files or not Moves.of(call.kind(source)).loaded_by_name:
        return
    name, new_name = (name_of(path).rpartition(".")[0] for path in (source, move.target))
    if not name.isidentifier() or Testing.of(call.kind(source)).is_test_code(source):
        return
    package = re.escape(name_of(folder_of(source)))
    builds_names = re.compile(rf"\b{package}([./])(?:[\"']\s*\+|\$?\{{|%s)" if package else r"(?!)")
    renamed = folder_of(source) == folder_of(move.target)
    for document in files_holding(call, name):
        is_reached = graph.importers[source] or (
            package and re.search(rf"\b{package}\.{name}\b", document.text)
        )
        loads = Uses.of(document.kind).computed_import
        is_loader = bool(loads and loads.search(document.text))
        # With a slash, a name that is built is more often a URL's.
        builds = any(is_loader or not loads or mark == "." for mark in builds_names.findall(document.text))
        if is_reached and not (builds or (is_loader and folder_of(document.path) == folder_of(source))):
            continue
        role, facet = document.kind.role, Moves.of(document.kind)
        quoted = role in ("source", "host")
        pattern = (
            rf"(?<=[\"'`]){name}(?=[\"'`])" if quoted else rf"(?<![\w./-]){name}(?![\w/-]|\.\w|[\"']?\s*[:=])"
        )
        for found in re.finditer(pattern, document.text) if role not in ("prose", "data") else ():
            in_tag = role != "template" or is_in_a_loading_tag(document.text, found.start())
            if in_tag and document.path != source and facet.context(document, found.start()) == "string":
                edits = [Edit(*found.span(), new_name)] if renamed else None
                yield site_at(document, found.start(), name, "string", edits)
