"""Names that lead to a file without being its path: they start at some root, and lack its extension."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from truename import syntax
from truename.analysis import imports
from truename.analysis.audit.text_sites import is_for_a_tool
from truename.analysis.paths.text_references import TextReference, from_folder
from truename.languages.catalog import folder_names
from truename.languages.semantics.moves import Moves, PathMap
from truename.refactor.pending_project import files_holding
from truename.syntax.textual import is_entry_of_contents, is_translated
from truename.text.comma_list import line_start
from truename.text.document import Document
from truename.text.paths import folder_of, join, name_of
from truename.workspace.call import Call

# A "table" only returns data, so a key follows its name. A "module" is named as what a build makes of it.
# A "page" is a document, which a table of contents or a link names.
_Kind = Literal["template", "table", "asset", "module", "page"]

# What stands before a name that is looked up, where one word alone would say too little.
_LOOKUP = re.compile(
    r"(?i)(?:(?:render|view|include|extends|layout|partial|template|component|config|trans|lang|\b__|\breturn)\w*"
    r"[\s(:=]+[\"'`]?|\{\{[#~]?>\s*|</?x-)\Z"
)
_ROUTE = re.compile(r"(?i)(?:route|url|redirect|->name)\w*[\s(]+[\"'`]\Z")
_VALUE = re.compile(r"(?:[\"'`]|[:=] ?|^\s*- )\Z")
_PAGE_LINK = re.compile(r"""(?:\]\(|\[\[|\b(?:file|root|link|slug): *["']?)[./]*\Z""")
_ENDS: dict[_Kind, str] = {
    "page": r"""(?=[`>)#|\]"']|[ \t]*(?:\r?\n|\Z))""",
    "template": r"(?![\w/-]|\.\w)",
    "table": r"(?=[\"'`]|\.\w)",
    "asset": r"(?![\w/ -]|\.\w|[\"']?[:=])",
    "module": r"(?![\w/-])",
}


def find(
    call: Call, graph: imports.Graph, move: PathMap, *, named: bool
) -> Iterator[tuple[Document, list[TextReference]]]:
    """Yield the files that may name what moves so, each with those places. Blocks.

    With `named`, some path leads to it, which shows how an asset is loaded.
    """
    for old, new in move.files.items():
        kind = _kind_of(call, graph, old)
        if kind is None or (kind == "asset" and (named or old != move.source)):
            continue
        before, after = _parts(old), _parts(new)
        others = (path for path in call.snapshot.sources() if before[-1] in path and path != old)
        rivals = [_parts(path) for path in others] if kind == "module" else []
        # A partial's name may leave out its underscore.
        for word in dict.fromkeys((before[-1], before[-1].lstrip("_"))):
            renamed = after[-1] if word == before[-1] else after[-1].lstrip("_")
            names = _Names(kind, [*before[:-1], word], [*after[:-1], renamed], rivals, named=named)
            for last in re.findall(r"\w+", word)[-1:]:
                readers = (d for d in files_holding(call, last) if kind == "page" or d.kind.role != "prose")
                yield from ((d, list(names.references(d))) for d in readers if d.path != old)


def found_by_place(call: Call, graph: imports.Graph, move: PathMap) -> str:
    """Return a template or a table that leaves its place, other than with its whole root, or "". Blocks."""

    def from_root(path: str) -> str:
        return from_folder(path, "template") or from_folder(path, "table", "translation")

    def is_found_so(path: str) -> bool:
        is_catalog = not call.kind(path).family and from_folder(path, "translation")
        return _kind_of(call, graph, path) in ("template", "table") or bool(
            is_catalog and not path.endswith(".md")
        )

    leaving = (
        old for old, new in move.files.items() if old == move.source or from_root(old) != from_root(new)
    )
    return next((path for path in leaving if is_found_so(path)), "")


def _kind_of(call: Call, graph: imports.Graph, path: str) -> _Kind | None:
    """Return what a file is to the code that names it, or None if only a path or an import leads to it."""
    kind = call.kind(path)
    if not call.snapshot.is_project(path):
        return None
    if kind.role == "prose":
        return "template" if path.endswith(".txt") and from_folder(path, "template") else "page"
    if not kind.family:
        is_template = kind.role == "template" or (kind.role == "other" and from_folder(path, "template"))
        return "template" if is_template else None if is_for_a_tool(call, path) else "asset"
    facet = Moves.of(kind)
    if not facet.has_resources or graph.importers[path] or syntax.outline(call.document(path)):
        return "module" if facet.is_built else None
    return "table" if from_folder(path, "table", "translation") else "template"


def _names_a_page(document: Document, offset: int, line: str) -> bool:
    """Return whether a name is the target of a link, or an entry of a table of contents."""
    is_in_a_sidebar = "sidebar" in name_of(document.path).lower() and line.endswith(("'", '"'))
    return is_in_a_sidebar or is_entry_of_contents(document.text, offset) or bool(_PAGE_LINK.search(line))


def _parts(path: str) -> list[str]:
    """Return a file's folders, and its name without any extension."""
    return join(folder_of(path), name_of(path).partition(".")[0]).split("/")


def _shared_ending(one: list[str], other: list[str]) -> int:
    """Return how many of their last parts two paths have in common."""
    pairs = zip(reversed(one), reversed(other), strict=False)
    return next((n for n, (left, right) in enumerate(pairs) if left != right), min(len(one), len(other)))


class _Names:
    """The names of one file before and after a move, and of its namesakes, each as the parts of a path."""

    def __init__(
        self, kind: _Kind, before: list[str], after: list[str], rivals: list[list[str]], *, named: bool
    ) -> None:
        self._kind, self._before, self._after, self._named = kind, before, after, named
        self._rivals = rivals
        start = r"(?:(?<=<x-)|(?<=</x-)|(?<![\w-]))"
        self._pattern = re.compile(rf"{start}(?:[\w-]+[./])*?{re.escape(before[-1])}{_ENDS[kind]}")

    def references(self, document: Document) -> Iterator[TextReference]:
        """Yield the names that may lead to the file, and would no longer."""
        for found in self._pattern.finditer(document.text):
            written = re.split(r"[./]", found[0])
            line = document.text[line_start(document.text, found.start()) : found.start()]
            shared = _shared_ending(written, self._before)
            # Where a template is known by its path, a dotted name is rather a route's.
            is_dotted = self._kind == "template" and "." in found[0]
            is_route = self._named and is_dotted and not Moves.of(document.kind).has_resources
            if self._kind == "page":
                is_meant = shared == len(written) and _names_a_page(document, found.start(), line)
            else:
                is_meant = not is_route and self._may_lead_there(found[0], written, shared, line)
            if not is_meant:
                continue
            root, old = self._before[:-shared], found[0][-len("/".join(written[-shared:])) :]
            stays_in_root = self._after[: len(root)] == root
            new = ("." if "." in old else "/").join(self._after[len(root) :]) if stays_in_root else None
            # A root that moves as a whole is found by its own path.
            if new != old and (stays_in_root or self._after[-shared:] != written[-shared:]):
                yield TextReference(document, found.end() - len(old), old, new, exact=False)

    def _may_lead_there(self, name: str, written: list[str], shared: int, line: str) -> bool:
        """Return whether a name may mean the file, given how many of their last parts the two share."""
        if self._kind == "module":
            is_output = shared < len(written) and written[-shared - 1] in folder_names("build")
            is_whole = shared == len(self._before) or (is_output and shared >= len(self._before) - 1)
            is_nearest = all(_shared_ending(written, rival) <= shared for rival in self._rivals)
            return is_whole and is_nearest and "/" in name
        if self._kind == "asset":
            return shared > 1 or (len(written) == 1 and bool(_VALUE.search(line) or _LOOKUP.search(line)))
        is_long = shared > 1 and line.endswith(("'", '"', "`", "{")) and not _ROUTE.search(line)
        is_looked_up = _LOOKUP.search(line) and (self._kind == "table" or not is_translated(line))
        return shared == len(written) and (is_long or bool(is_looked_up))
