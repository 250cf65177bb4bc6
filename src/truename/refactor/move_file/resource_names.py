"""The name that leads to a template or a file of data: a path from some root, less the extension."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis import imports
from truename.languages.semantics.moves import Moves, PathMap
from truename.refactor.move_file.text_references import TextReference
from truename.refactor.pending_project import files_holding
from truename.text.comma_list import line_start
from truename.text.document import Document
from truename.text.paths import folder_of, join, name_of
from truename.workspace.call import Call

_TEMPLATE_FOLDER = re.compile(r"(?:^|/)_?(?:views|templates|layouts|partials|includes)/")
_DATA_FOLDER = re.compile(r"(?:^|/)(?:config|lang|locales?)/")
# What stands before a name that is looked up, where the name alone would say too little.
_LOOKUP = re.compile(
    r"(?i)(?:(?:render|view|include|extends|layout|partial|template|component|config|trans|lang|\b__|\breturn)\w*"
    r"[\s(:=]+[\"'`]?|\{\{[#~]?>\s*|</?x-)\Z"
)
_ROUTE = re.compile(r"(?i)(?:route|url|redirect|->name)\w*[\s(]+[\"'`]\Z")


def find(call: Call, graph: imports.Graph, move: PathMap) -> Iterator[tuple[Document, list[TextReference]]]:
    """Yield the files that may name a moving resource so, each with those places. Blocks."""
    for old in _resources(call, graph, move):
        before, after = _parts(old), _parts(move.files[old])
        # A partial's name may leave out its underscore.
        for word in dict.fromkeys((before[-1], before[-1].lstrip("_"))):
            last = re.findall(r"\w+", word)[-1:]
            for document in files_holding(call, last[0]) if last else ():
                if document.kind.role not in ("prose", "data"):
                    renamed = after[-1] if word == before[-1] else after[-1].lstrip("_")
                    names = _Names(
                        [*before[:-1], word], [*after[:-1], renamed], has_keys=not _is_template(call, old)
                    )
                    yield document, list(names.references(document))


def found_by_place(call: Call, graph: imports.Graph, move: PathMap) -> str:
    """Return a resource that leaves its place, other than with its whole root, or "". Blocks."""

    def from_root(path: str) -> str:
        root = _TEMPLATE_FOLDER.search(path) or _DATA_FOLDER.search(path)
        return path[root.start() :].lstrip("/") if root else ""

    moving = _resources(call, graph, move)
    return next(
        (one for one in moving if one == move.source or from_root(one) != from_root(move.files[one])), ""
    )


def _resources(call: Call, graph: imports.Graph, move: PathMap) -> Iterator[str]:
    """Yield the moving files that are templates, or that only return data and are not imported."""
    for path in move.files:
        kind = call.kind(path)
        is_data = bool(kind.family and _DATA_FOLDER.search(path))
        if not (call.snapshot.is_project(path) and (is_data or _is_template(call, path))):
            continue
        if not kind.family or (
            Moves.of(kind).has_resources
            and not (graph.importers[path] or syntax.outline(call.document(path)))
        ):
            yield path


def _is_template(call: Call, path: str) -> bool:
    role = call.kind(path).role
    return role == "template" or (role in ("other", "source") and bool(_TEMPLATE_FOLDER.search(path)))


def _parts(path: str) -> list[str]:
    """Return a file's folders, and its name without any extension."""
    return join(folder_of(path), name_of(path).partition(".")[0]).split("/")


class _Names:
    """The names of one resource before and after a move."""

    def __init__(self, before: list[str], after: list[str], *, has_keys: bool) -> None:
        """With `has_keys`, a name goes on with the key of a value in the file."""
        self._before, self._after = before, after
        end = r"(?=[\"'`]|\.\w)" if has_keys else r"(?![\w/-]|\.\w)"
        self._pattern = re.compile(
            rf"(?:(?<=<x-)|(?<=</x-)|(?<![\w./-]))(?:[\w-]+[./])*?{re.escape(before[-1])}{end}"
        )

    def references(self, document: Document) -> Iterator[TextReference]:
        """Yield the names that lead to the resource, and would no longer."""
        for found in self._pattern.finditer(document.text):
            parts = re.split(r"[./]", found[0])
            line = document.text[line_start(document.text, found.start()) : found.start()]
            is_quoted = len(parts) > 1 and line.endswith(("'", '"', "`")) and not _ROUTE.search(line)
            if parts != self._before[-len(parts) :] or not (is_quoted or _LOOKUP.search(line)):
                continue
            root = self._before[: -len(parts)]
            separator = "." if "." in found[0] else "/"
            new = separator.join(self._after[len(root) :]) if self._after[: len(root)] == root else None
            # A root that moves as a whole is found by its own path.
            if new != found[0] and not (new is None and self._after[-len(parts) :] == parts):
                yield TextReference(document, found.start(), found[0], new, exact=False)
