"""How many files use each symbol, estimated without a server.

A file uses a name if it imports it, or spells it and can see the file that declares it. This ranks well,
and is no substitute for references.
"""

from __future__ import annotations

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from truename import syntax
from truename.errors import InputError
from truename.features.imports import Graph, Link
from truename.features.imports.layout import folder_of
from truename.workspace.snapshot import Snapshot

# Files that hand on what they import.
_FORWARDS = re.compile(r"(^|/)(__init__\.pyi?|index\.[cm]?[jt]sx?|mod\.rs|lib\.rs)$|\.(h|hh|hpp|hxx)$")
_PROSE = re.compile(r'//.*|/\*[\s\S]*?\*/|"(?:[^"\\\n]|\\.)*"')
_WORD = re.compile(r"\.?\w+")
# The families in which every name from another file is imported, or follows an imported one.
_EXPLICIT = ("python", "javascript", "rust")

# A file and a name in it. A member's name starts with a dot.
Use = tuple[str, str]


def users(
    snapshot: Snapshot, graph: Graph, names: Mapping[str, set[str]], deadline: float
) -> Counter[Use] | None:
    """How many other files use each of the given names of each file. None if time ran out."""
    homes: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for path, declared in names.items():
        for name in declared:
            homes[syntax.family(path), name].add(path)
    untraced = {syntax.family(path) for path in names if not graph.covers(path)}
    follow = _Follower(graph)
    found: Counter[Use] = Counter()
    for path in snapshot.sources():
        family = syntax.family(path)
        visible = None if family in untraced else _visible(graph, path)
        if visible is not None and visible.isdisjoint(names):
            continue
        if time.monotonic() > deadline:
            return None
        words, taken = _spelt(snapshot, graph, path)
        used: set[Use] = set()
        for link, listed in zip(graph.links.get(path, ()), taken, strict=False):
            used.update(use for name in listed for use in follow.origins(link, name))
        for word in words.split():
            for name in {word} if family in _EXPLICIT else {word, word.lstrip(".")}:
                if (declaring := homes.get((family, name))) is None:
                    continue
                for home in declaring if visible is None else visible & declaring:
                    # After a dot, Go's top-level names are another package's, and without one its own.
                    if (
                        family != "go"
                        or name[0] == "."
                        or (word == name) == (folder_of(home) == folder_of(path))
                    ):
                        used.add((home, name))
        found.update(use for use in used if use[0] != path)
    return found


class _Follower:
    """Follows a name through the files that import it only to hand it on."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._known: dict[Use, set[Use]] = {}

    def origins(self, link: Link, name: str) -> Iterator[Use]:
        for target in link.targets:
            if (target, name) not in self._known:
                self._known[target, name] = self._trace((target, name))
            yield from self._known[target, name]

    def _trace(self, start: Use) -> set[Use]:
        seen, pending = {start}, [start]
        while pending:
            path, wanted = pending.pop()
            for link in self._graph.links.get(path, ()):
                for name, local in link.source.names:
                    if local in (wanted, "*"):
                        new = {(each, wanted if name in ("*", "default") else name) for each in link.targets}
                        pending += new - seen
                        seen |= new
        return seen


def _visible(graph: Graph, path: str) -> set[str]:
    seen = set(graph.imports[path])
    pending = list(seen)
    while pending:
        if _FORWARDS.search(through := pending.pop()):
            new = graph.imports[through] - seen
            seen |= new
            pending += new
    return seen


def _spelt(snapshot: Snapshot, graph: Graph, path: str) -> tuple[str, list[set[str]]]:
    """The words by which a file may mean others' symbols, and the names that it takes through each import."""
    memo, family = snapshot.files[path].memo, syntax.family(path)
    if "spelt" not in memo:
        with suppress(InputError):
            text = snapshot.document(path).text
            text = text if family in ("python", "javascript") else _PROSE.sub(" ", text).replace("->", ".")
            words = set(_WORD.findall(text))
            taken = []
            if family in _EXPLICIT:
                text = text.replace("::", ".")
                taken = [_taken(text, words, link) for link in graph.links.get(path, ())]
                words = {word for word in words if word[0] == "."}
            memo["spelt"] = (" ".join(words), taken)
    found: tuple[str, list[set[str]]] = memo.get("spelt", ("", []))
    return found


def _taken(text: str, words: set[str], link: Link) -> set[str]:
    """What an import names, and what follows those names, in case they are modules."""
    source = link.source
    taken = set() if source.names or source.declares else set(source.module.split("::")[1:])
    for name, local in source.names or [("*", source.module)]:
        taken.update(words if local == "*" else [local if name == "default" else name])
        if name == "*" or name.islower():
            following = (_WORD.match(part) for part in text.split(f"{local}.")[1:])
            taken.update(found[0] for found in following if found)
    return {name for name in taken if name[0] != "."}
