"""The strings of changed lines that should lead to something of the project, and do not.

No checker follows a dotted path in a setting, a template's name, or a field's name in a query.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Literal

from truename import frameworks
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.overlaid_call import snapshot_with
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.frameworks.base import Project
from truename.languages.catalog import folder_names
from truename.languages.semantics.checks import Checks
from truename.languages.semantics.moves import Moves
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.testing import Testing
from truename.languages.semantics.uses import Uses
from truename.syntax import Site
from truename.text.document import Document
from truename.text.file_kind import FileKind
from truename.text.paths import folder_of, join
from truename.workspace.call import Call

# A whole string that is a path with a folder and an extension, or a dotted name.
_PATH = re.compile(r"""(?<=["'])(?:(?P<file>(?:[\w.-]+/)+[\w.-]+\.\w+)|[A-Za-z_]\w*(?:[.:]\w+)+)(?=["'])""")
# A "label" starts with a package's name, as that of a logger, a permission or a model may.
_Reach = Literal["whole", "lost", "label", "foreign"]


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield those strings, in the texts after the change. Blocks."""
    project = _Project(call, change)
    for old, new in change.pairs():
        if new is None or not (new.kind.family or new.kind.role == "template") or "/migrations/" in new.path:
            continue
        spans = changed_spans(old, new)
        replaced = {_line_without(one): one[0] for one in _paths(old, changed_spans(new, old))} if old else {}
        written = list(_paths(new, spans))
        known = {one[0] for one in _PATH.finditer(old.text)} if old and written else set()
        for found in (one for one in written if one[0] not in known):
            is_lost = project.lacks(new, found, replaced.get(_line_without(found), ""))
            if is_lost and Moves.of(new.kind).context(new, found.start()) == "string":
                yield Hit(new, Site(found[0], found.start(), "string"), reason="unknown")
        # A test may mean to provoke the error.
        for framework in () if Testing.of(new.kind).is_test_code(new.path) else frameworks.for_document(new):
            sites = framework.unknown_names(project.snapshot, new, spans)
            yield from (Hit(new, site, reason="unknown") for site in sites)


def _paths(document: Document, spans: list[tuple[int, int]]) -> Iterator[re.Match[str]]:
    return (found for span in spans for found in _PATH.finditer(document.text, *span))


def _line_without(found: re.Match[str]) -> str:
    """Return the line of a match, less the match."""
    text = found.string
    before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
    return (before + text[found.end() : found.end() + 400].partition("\n")[0]).strip()


class _Project:
    """The files after a change, as strings name them. Its methods block."""

    def __init__(self, call: Call, change: Change) -> None:
        self._call = call
        self._change = change
        self._modules = cache(self._modules_under)
        self._keeps_templates = cache(self._has_templates)

    @cached_property
    def snapshot(self) -> Project:
        return snapshot_with(self._call, self._change.after) if self._change.after else self._call.snapshot

    @cached_property
    def _files(self) -> set[str]:
        versions = self._change.versions
        there = {path for path in self._call.snapshot.files if path not in versions}
        return there | {path for path, (_, new) in versions.items() if new}

    def lacks(self, document: Document, path: re.Match[str], replaced: str) -> bool:
        """Return whether a string leads nowhere, while its start or the one that it replaces is ours."""
        is_a_test = Testing.of(document.kind).is_test_code(document.path)
        if path["file"]:
            folder, extension = path[0].partition("/")[0], path[0].rpartition(".")[2]
            is_meant = self._has_file(document, replaced) or self._keeps_templates(folder, extension)
            return is_meant and not (is_a_test or self._has_file(document, path[0]))
        uses = Uses.of(document.kind)
        is_looked_up = uses.lookup and uses.lookup.search(
            document.text, max(0, path.start() - 80), path.start()
        )
        if not uses.has_dotted_modules or (is_a_test and not is_looked_up):
            return False
        reach = self._follow(document, path[0])
        return reach == "lost" or (reach == "label" and self._follow(document, replaced) == "whole")

    def _has_file(self, document: Document, written: str) -> bool:
        beside = join(folder_of(document.path), written)
        ending = "/" + written.removeprefix("./")
        return "/" in written and (
            any(f"/{path}".endswith(ending) or path == beside for path in self._files)
            or any(os.path.exists(self._call.root / path) for path in (beside, written))
        )

    def _has_templates(self, own: str, extension: str) -> bool:
        """Return whether an application keeps templates in a folder of its own name."""
        folders = tuple(f"/{own}/{name}/{own}/" for name in folder_names("template"))
        kept = (path for path in self._files if path.endswith(f".{extension}"))
        return any(folder in f"/{path}" for path in kept for folder in folders)

    def _follow(self, document: Document, written: str) -> _Reach:
        """Return how far a dotted name leads into the project's modules."""
        parts = re.split(r"[.:]", written)
        modules = self._modules(document.kind, parts[0])
        known = next((n for n in range(len(parts), 0, -1) if tuple(parts[:n]) in modules), 0)
        if known in (0, len(parts)):
            return "whole" if known else "foreign"
        module, name = self._change.new(modules[tuple(parts[:known])]), parts[known]
        is_a_folder = any(one[: known + 1] == tuple(parts[: known + 1]) for one in modules)
        is_there = module is None or Checks.of(module.kind).may_have(module, name)
        # The name of a file is no path through the module of its stem.
        is_a_file = self._call.catalog.language_of(written) or any(
            path.endswith(written) for path in self._files
        )
        if is_a_folder or is_there or is_a_file:
            return "whole"
        is_a_package = any(len(one) > known and one[:known] == tuple(parts[:known]) for one in modules)
        return "label" if known == 1 or (is_a_package and known == len(parts) - 1) else "lost"

    def _modules_under(self, kind: FileKind, top: str) -> dict[tuple[str, ...], str]:
        """Return the files of a language under a package, by their dotted names from there."""
        symbols, catalog = Symbols.of(kind), self._call.catalog
        own = (path for path in self._files if top in path and catalog.language_of(path) == kind.language)
        named = ((symbols.module_parts(path), path) for path in sorted(own))
        return {tuple(parts[n:]): path for parts, path in named for n, one in enumerate(parts) if one == top}
