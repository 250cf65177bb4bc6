"""Which changed files that are no source a program or its tests may read."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import filterfalse

from truename.languages.catalog import folder_names
from truename.languages.semantics.moves import Moves
from truename.languages.semantics.testing import Testing
from truename.text.paths import folder_of, name_of
from truename.workspace.context import Context

# Many a route is called so, and what it serves is no part of the program.
_MANUALS = ("doc", "docs")


def among(context: Context, paths: Iterable[str]) -> list[str]:
    """Return all of these files but the documents that are only for people. Blocks."""
    return [path for path in paths if context.kind(path).role != "prose" or _is_data(context, path)]


def _is_data(context: Context, path: str) -> bool:
    """Return whether a document lies among tests or templates, or some code names it or its folder."""
    name, folder = name_of(path), name_of(folder_of(path))
    if Testing.of(context.kind(path)).is_test_code(path):
        return True
    if not folder_names("template", "translation").isdisjoint(path.split("/")):
        return True
    in_a_path = rf"""(?<=["'`/ ]){re.escape(folder)}(?:/\*|/?["'`]|/\$?\{{)"""
    return _is_spelled(context, name, re.escape(name)) or (
        folder not in _MANUALS and _is_spelled(context, folder, in_a_path)
    )


def _is_spelled(context: Context, name: str, pattern: str) -> bool:
    """Return whether a pattern for a name occurs in source code, other than in a comment or a manifest."""
    paths = (path for word in re.findall(r"\w+", name)[:1] for path in context.snapshot.containing(word))
    for document in map(context.document, filterfalse(context.catalog.is_manifest, paths)):
        facet = Moves.of(document.kind)
        offsets = (found.start() for found in re.finditer(pattern, document.text))
        if any(facet.context(document, offset) != "comment" for offset in offsets):
            return True
    return False
