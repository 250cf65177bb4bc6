"""The imports that no resolver can trace, and that may yet mean one of the project's files.

A bundler's own alias makes such an import, and so does a Python package whose folder is on the search path.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator

from truename.analysis.imports import graphs
from truename.analysis.libraries import Libraries
from truename.languages.catalog import folder_names
from truename.languages.resolver import longest_word
from truename.languages.semantics.dependencies import Dependencies
from truename.languages.semantics.moves import Moves, PathMap
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import Import
from truename.text.paths import folder_of, folders_above, join, name_of
from truename.workspace.call import Call

# The package at the start of a specifier, with its scope.
_PACKAGE = re.compile(r"@[^/]+/[^/]+|[^/]*")


async def importers_of(call: Call, path: str) -> list[tuple[str, Import]]:
    """Return each such import that may mean a file, with the path of its importer."""
    kind = call.kind(path)
    near = await graphs.holding(call, Symbols.of(kind).module_parts(path)[-1], kind.family)
    return await asyncio.to_thread(list, broken_by(call, near, PathMap(path, "", {path: ""})))


def broken_by(call: Call, graph: graphs.Graph, move: PathMap) -> Iterator[tuple[str, Import]]:
    """Yield each such import that a move would break, with the path of its file. Blocks."""
    # A style sheet or a picture is of no family.
    families = {call.kind(path).family for path in move.files}
    for path, links in graph.links.items():
        is_related = not families.isdisjoint((call.kind(path).family, ""))
        untraced = (link for link in links if link.broken or (link.outside and is_related))
        yield from ((path, link.source) for link in untraced if _may_mean(call, path, link, move))


def _may_mean(call: Call, importer: str, link: graphs.Link, move: PathMap) -> bool:
    kind, found = call.kind(importer), link.source
    if link.broken:
        return _names(call, importer, found, move)
    if Moves.of(kind).has_aliases:
        return _names(call, importer, found, move) and _is_an_alias(call, importer, found)
    return Uses.of(kind).has_dotted_modules and _is_from_a_package(call, importer, found, move)


def _names(call: Call, importer: str, found: Import, move: PathMap) -> bool:
    """Return whether an import leads through a folder that moves, or ends in the name of such a file."""
    is_dotted = Uses.of(call.kind(importer)).has_dotted_modules
    *way, last = found.module.partition("?")[0].split("." if is_dotted else "/")
    if move.source not in move.files:
        return name_of(move.source) in (*way, last)
    symbols = Symbols.of(call.kind(move.source))
    *folders, name = symbols.module_parts(move.source)
    if last.partition(".")[0] in symbols.index_names:
        if not "".join(way).strip("@~#$."):
            return name_of(symbols.stem(move.source)) in symbols.index_names
        *way, last = way
    # An alias for the root of the sources leaves none of the folders out.
    if way[:1] in (["@"], ["~"]) and folders[len(folders) - len(way) + 1 :] != way[1:]:
        return False
    stem = name.partition(".")[0]
    return bool(stem) and last.lstrip("@~#$").partition(".")[0] == stem and not (is_dotted and way)


def _is_from_a_package(call: Call, importer: str, found: Import, move: PathMap) -> bool:
    """Return whether an import may name a moving module without its outer packages, and would lose it."""
    kind, below = call.kind(importer), found.module.replace(".", "/")
    module_parts = Symbols.of(kind).module_parts
    names = below, *(f"{below}/{one}" for one, _ in found.names)
    for path in (one for one in move.files if one != importer and found.module.rpartition(".")[2] in one):
        module = "/".join(module_parts(path))
        name = next((one for one in names if f"/{module}".endswith(f"/{one}")), "")
        if not name or call.kind(path).family != kind.family:
            continue
        home = module.removesuffix(name).rstrip("/")
        is_beside, package = folder_of(importer) == home, below.partition("/")[0]
        new_home = folder_of(move.new(importer)) if is_beside else move.new(home)
        if join(new_home, name) == "/".join(module_parts(move.new(path))):
            continue
        if is_beside or "/" in name or _is_on_the_search_path(call, home):
            is_installed = any(one.stem == package for one in Libraries(call, importer).installed())
            return not (is_installed or _is_required(call, importer, package))
    return False


def _is_on_the_search_path(call: Call, folder: str) -> bool:
    """Return whether some code or config names a folder on a line about a path."""
    name = name_of(folder)
    adding = re.compile(rf"""(?im)path\b.*["'/=: ]{re.escape(name)}/?(?:["':\s]|$)""")
    paths = call.snapshot.mentioning(name) if name.isidentifier() else []
    return any(adding.search(call.document(path).text) for path in paths)


def _is_an_alias(call: Call, importer: str, found: Import) -> bool:
    """Return whether a project with a manifest imports a package that nothing is seen to provide."""
    kind, package = call.kind(importer), _PACKAGE.findall(found.module)[0]
    folders, facet = [call.root / folder for folder in folders_above(importer)], Moves.of(kind)
    if ":" in package or package in facet.built_in_packages:
        return False
    if any(_is_required(call, importer, name) for name in (package, f"@types/{package}")):
        return False
    is_installed = any(
        (one / name / package).exists() for one in folders for name in folder_names("dependency")
    )
    return not is_installed and any((one / Symbols.of(kind).stub_manifest).is_file() for one in folders)


def _is_required(call: Call, importer: str, package: str) -> bool:
    """Return whether some manifest lists a package of an importer's language as a dependency."""
    word, facet = longest_word(package), Dependencies.of(call.kind(importer))
    manifests = filter(call.catalog.is_manifest, call.snapshot.mentioning(word) if word else ())
    return any(facet.declares_dependency(call.document(path), package) for path in manifests)
