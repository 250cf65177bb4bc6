"""The code and the strings that tie a file to its place or its name, though they are no path to it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from truename import frameworks, syntax
from truename.analysis import imports
from truename.analysis.paths.text_references import names_a_branch
from truename.analysis.symbols import built_paths, lazy_imports
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.refactor.pending_project import files_holding, site_at
from truename.refactor.proposal import Undecided
from truename.syntax import prose
from truename.syntax.textual import is_in_a_loading_tag
from truename.text.document import Document
from truename.text.paths import folder_of, folders_above, name_of
from truename.text.splice import Edit
from truename.workspace.call import Call

_ONE_STRING = re.compile(r"""\s*["'][\w./-]+["']\s*\)""")
_LOADING = re.compile(r"(?i)load|import|discover|include|module|plugin")
# The start of a path from the root of a web site.
_ROUTE = re.compile(r"""["'\s]/[\w{}/-]*\Z""")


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


def open_paths(call: Call, graph: imports.Graph, move: PathMap) -> Iterator[Undecided]:
    """Yield the paths that a loader builds and that may lead to a moving module which is imported too."""
    source = move.source
    if (
        source in move.files
        and graph.importers[source]
        and not Testing.of(call.kind(source)).is_test_code(source)
    ):
        for document, found in built_paths.to(call, source):
            # A glob is listed among the paths in text, and only if it would no longer match.
            if not found[0].endswith("*"):
                yield site_at(document, found.start(), "", "computed")


def relative_names(call: Call, move: PathMap) -> Iterator[Undecided]:
    """Yield the strings that import a moving module or package by its place from their own."""
    for kind in {call.kind(path).family: call.kind(path) for path in move.files}.values():
        old, new = move.source, move.target
        if move.source in move.files:
            old, new = map(Symbols.of(kind).stem, (old, new))
        for document, offset, is_absolute in lazy_imports.of(call, old, kind):
            if not is_absolute:
                renamed = [Edit(offset, offset + len(name_of(old)), name_of(new))]
                edits = renamed if folder_of(old) == folder_of(new) else None
                yield site_at(document, offset, name_of(old), "string", edits)


def bare_names(call: Call, graph: imports.Graph, move: PathMap, *, named: bool) -> Iterator[Undecided]:
    """Yield the strings, templates and configs that may load a moving module by its own name alone.

    If the module is imported, or a file has its whole path, only code that builds names in its folder counts.
    With `named`, other code has that path, and a string counts only near a loader. So does a word of a
    config, if it is also the name of a folder above the module.
    """
    source = move.source
    if source not in move.files or not Moves.of(call.kind(source)).loaded_by_name:
        return
    name, new_name = (name_of(path).rpartition(".")[0] for path in (source, move.target))
    if not name.isidentifier() or Testing.of(call.kind(source)).is_test_code(source):
        return
    module = call.document(source)
    if any(one.is_loaded_by_templates(module) for one in frameworks.for_document(module)):
        yield from _load_tags(call, move, name, new_name)
        return
    package = re.escape(name_of(folder_of(source)))
    builds_names = re.compile(rf"\b{package}([./])(?:[\"']\s*\+|\$?\{{|%s)" if package else r"(?!)")
    renamed = folder_of(source) == folder_of(move.target)
    is_a_folders = name in folder_of(source).split("/")
    for document in files_holding(call, name):
        is_reached = graph.importers[source] or (
            package and re.search(rf"\b{package}\.{name}\b", document.text)
        )
        loads = Uses.of(document.kind).computed_import
        loading = loads.finditer(document.text) if loads else ()
        is_loader = any(not _ONE_STRING.match(document.text, one.end()) for one in loading)
        # With a slash, a name that is built is more often a URL's.
        builds = any(
            is_loader
            or one[1] == "."
            or not (loads or _ROUTE.search(document.text, max(0, one.start() - 80), one.start()))
            for one in builds_names.finditer(document.text)
        )
        if is_reached and not (builds or (is_loader and folder_of(document.path) == folder_of(source))):
            continue
        role, facet = document.kind.role, Moves.of(document.kind)
        quoted = role in ("source", "host")
        pattern = (
            rf"(?<=[\"'`]){name}(?=[\"'`])" if quoted else rf"(?<![\w./-]){name}(?![\w/-]|\.\w|[\"']?\s*[:=])"
        )
        for found in re.finditer(pattern, document.text) if role not in ("prose", "data") else ():
            in_tag = role != "template" or is_in_a_loading_tag(document.text, found.start())
            if any(one.offset == found.start() for one in syntax.imports(document)):
                continue
            line = document.line_text(document.line_of(found.start()))
            if named and (quoted or is_a_folders) and not (is_loader or builds or _LOADING.search(line)):
                continue
            if names_a_branch(document, *found.span()):
                continue
            if role == "other" and prose.is_for_people(document.text, *found.span()):
                continue
            if in_tag and document.path != source and facet.context(document, found.start()) == "string":
                edits = [Edit(*found.span(), new_name)] if renamed else None
                yield site_at(document, found.start(), name, "string", edits)


def shortened_names(call: Call, move: PathMap) -> Iterator[Undecided]:
    """Yield the strings such as `"orders.views"`, which end a module's dotted name and lack its start."""
    # The new ending by the old one, of two parts or more. It is empty if the module changes its depth.
    endings: dict[str, str] = {}
    for path, new_path in move.files.items():
        if Uses.of(call.kind(path)).has_dotted_modules:
            old, new = (Symbols.of(call.kind(path)).module_parts(one) for one in (path, new_path))
            lost = (length for length in range(2, len(old)) if old[-length:] != new[-length:])
            keeps_depth = len(old) == len(new)
            endings |= {".".join(old[-n:]): ".".join(new[-n:]) if keeps_depth else "" for n in lost}
    quoted = re.compile(rf"""(?<=["'])(?:{"|".join(map(re.escape, endings))})(?=(?:[.:][A-Z]\w*)?["'])""")
    word = name_of(Symbols.of(call.kind(move.source)).stem(move.source))
    for document in files_holding(call, word) if endings else ():
        for found in quoted.finditer(document.text) if Uses.of(document.kind).has_dotted_modules else ():
            edits = [Edit(*found.span(), endings[found[0]])] if endings[found[0]] else None
            yield site_at(document, found.start(), found[0], "string", edits)


def inner_names(call: Call, move: PathMap) -> Iterator[Undecided]:
    """Yield the strings such as `".views."`, by which code may tell or cut the dotted name of a module."""
    kind = call.kind(move.source)
    old, new = (name_of(Symbols.of(kind).stem(path)) for path in (move.source, move.target))
    if old != new and Uses.of(kind).has_dotted_modules:
        inner = re.compile(rf"""["']\.({re.escape(old)})\.["']""")
        for document in (one for one in files_holding(call, old) if one.kind.family == kind.family):
            for found in inner.finditer(document.text):
                yield site_at(document, found.start(1), old, "string", [Edit(*found.span(1), new)])


def _load_tags(call: Call, move: PathMap, name: str, new_name: str) -> Iterator[Undecided]:
    """Yield the tags that load a library of templates. They follow it, unless another may have its name."""
    ending = f"{name_of(folder_of(move.source))}/{name_of(move.source)}"
    is_alone = sum(f"/{path}".endswith(f"/{ending}") for path in call.snapshot.files) == 1
    stays = name_of(folder_of(move.source)) == name_of(folder_of(move.target))
    tag = re.compile(rf"\{{%\s*load (?:[\w\s]*\s)?({name})\b(?![\w\s]*\sfrom\s)")
    for document in (one for one in files_holding(call, name) if one.kind.role != "prose"):
        for found in tag.finditer(document.text):
            edits = [Edit(*found.span(1), new_name)] if stays else None
            site = site_at(document, found.start(1), name, "string", edits)
            yield replace(
                site, presumed=stays and is_alone and folder_of(move.source) == folder_of(move.target)
            )
