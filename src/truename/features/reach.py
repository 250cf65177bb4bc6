"""The files that a change can break.

A file's transitive importers are most of a project, and its direct importers are too few: a changed
return type breaks code that never names the function. So the change is followed by name. It starts at the
top-level declarations that were edited, and spreads to each declaration whose type may be made from one.
Members need no following, as code gets at them only through some top-level name.
"""

from __future__ import annotations

import asyncio
import posixpath
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from truename import syntax
from truename.errors import InputError
from truename.features import imports
from truename.model import count
from truename.syntax import Declaration
from truename.text.diff import LineMap
from truename.text.document import Document
from truename.workspace.call import Call

Versions = Mapping[str, tuple[Document | None, Document | None]]

# Up to this many dependents, checking them all is as quick as choosing among them.
FEW_DEPENDENTS = 16
# A change that has spread to this many names touches about everything that depends on it.
_MANY_NAMES = 200
_TRANSPARENT = ("namespace", "module")
_COMMENT = re.compile(r"//|/\*|\*|--|#(?![ \t]*(?:if|el|endif|define|undef|include|import|pragma)|!?\[)")
_WORD = re.compile(r"[^\W\d]\w*")
# In the head of a function whose type depends on its body. Other families always write the type out.
_INFERRED = {
    "python": re.compile(r"\A(?!.*\)\s*->)", re.DOTALL),
    "javascript": re.compile(r"\A(?!.*\)\s*:)", re.DOTALL),
    "c": re.compile(r"\b(?:auto|template|constexpr|consteval|decltype)\b"),
    "rust": re.compile(r"\b(?:impl|const|async)\b"),
    "lua": re.compile(""),
    "bash": re.compile(""),
}


@dataclass
class _Change:
    """What the edits of one language's files mean for other files."""

    # The files whose importers must be checked: more than the inside of a typed function has changed.
    outward: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)
    # The files whose change cannot be put in names, such as a removed `#include` or `export *`.
    wide: set[str] = field(default_factory=set)


async def affected(call: Call, versions: Versions) -> list[str]:
    """The changed source files and those that they can break, nearest first. Some may not be on disk."""
    found: dict[str, None] = {}
    languages: dict[str, dict[str, tuple[Document | None, Document | None]]] = {}
    for path, sides in versions.items():
        if language := call.catalog.language_of(path):
            languages.setdefault(language, {})[path] = sides
            found[path] = None
    for language, own in languages.items():
        change = await asyncio.to_thread(_read_change, own)
        if not change.outward:
            continue
        traced = any(map(imports.covers, own))
        graph = await imports.graph(call) if traced else imports.Graph()
        direct: set[str] = set()
        for path in sorted(change.outward):
            direct |= await _importers(call, graph, path)
        leaves = tuple(call.catalog[language].leaves)
        if direct or not all(path.endswith(leaves) for path in change.outward):
            spread = _Spread(call, language, graph if traced else None, own)
            found |= dict.fromkeys(await asyncio.to_thread(spread.follow, change, direct))
    return list(found)


async def _importers(call: Call, graph: imports.Graph, path: str) -> set[str]:
    if path in call.snapshot.files or not imports.covers(path):
        return set(graph.importers[path])
    found = {importer for importer, _ in await imports.importers_of(call, path)}
    if syntax.family(path) == "go":
        folder = posixpath.dirname(path)
        peers = {each for each in graph.links if posixpath.dirname(each) == folder and each.endswith(".go")}
        found |= peers.union(*(graph.importers[peer] for peer in peers))
    return found


def _read_change(versions: Versions) -> _Change:
    change = _Change()
    for path, (old, new) in versions.items():
        if not syntax.supports(path):
            change.wide.add(path)
        elif old is None or new is None:
            change.outward.add(path)
            for document in filter(None, (old, new)):
                change.names.update(*map(_offered, _units(syntax.outline(document))))
                _note_imports(change, path, _bindings(document))
        else:
            differences = LineMap(old.text, new.text).differences
            for document, first in (old, 0), (new, 2):
                lines = (n + 1 for each in differences for n in range(each[first], each[first + 1]))
                _read_lines(change, document, lines)
            _note_imports(change, path, _bindings(old) ^ _bindings(new))
            if syntax.has_errors(old) != syntax.has_errors(new):
                change.wide.add(path)
            elif syntax.has_errors(new):
                change.outward.add(path)
    change.outward |= change.wide
    return change


def _bindings(document: Document) -> set[tuple[str, str, str]]:
    """Each import's module, what is taken from it and the name that it gets; `*` for all of its names."""
    found = set()
    for each in syntax.imports(document):
        whole = "*" if syntax.family(document.path) == "c" else each.module.split("/")[-1].split(".")[0]
        found |= {(each.module, name, alias) for name, alias in each.names or (("", whole or "*"),)}
    return found


def _note_imports(change: _Change, path: str, bindings: set[tuple[str, str, str]]) -> None:
    for _, _, alias in bindings:
        change.outward.add(path)
        if alias == "*":
            change.wide.add(path)
        else:
            change.names.add(alias)


def _read_lines(change: _Change, document: Document, lines: Iterable[int]) -> None:
    path = document.path
    units = list(_units(syntax.outline(document)))
    bindings = _bindings(document)
    own = {alias for _, _, alias in bindings}.union(*map(_offered, units))
    imported = {word for binding in bindings for word in _WORD.findall(" ".join(binding))}
    import_lines = {document.line_of(each.offset) for each in syntax.imports(document)}
    for line in lines:
        start, end = document.line_span(line)
        text = document.text[start:end].strip()
        start = document.text.find(text, start)
        if not text or _hidden(document, start, start + len(text)):
            continue
        change.outward.add(path)
        words = {word for word in _WORD.findall(text) if not syntax.is_keyword(path, word)}
        touched = [unit for unit in units if min(unit.start, *unit.docs or (end,)) < end and start < unit.end]
        for unit in touched:
            change.names |= _offered(unit)
            if unit.kind in syntax.FIELD_KINDS:  # It may be a list of exports.
                change.names |= words & own
        listed = bindings and words <= imported and text.endswith((",", "{", "(", ")", *words))
        if not (touched or _COMMENT.match(text) or line in import_lines or (listed and text[0] != "#")):
            change.wide.add(path)


def _units(declarations: Iterable[Declaration]) -> Iterator[Declaration]:
    """The top-level declarations, seen through namespaces."""
    for declaration in declarations:
        if declaration.kind in _TRANSPARENT and declaration.children:
            yield from _units(declaration.children)
        else:
            yield declaration


def _offered(unit: Declaration) -> set[str]:
    """The names by which other code gets at a top-level declaration."""
    names = {unit.name, *(base.name for base in unit.bases if unit.kind == "impl")}
    if unit.owner_offset is not None and unit.scope:
        names = {unit.scope[-1], *(names if unit.kind not in ("method", "constructor") else ())}
    if unit.kind == "enum":  # In C, its members stand beside it.
        names |= {child.name for child in unit.children}
    return names - {""}


def _hidden(document: Document, start: int, end: int) -> bool:
    """Whether a span lies in the body of a function whose type is written out, and declares no field."""
    inferred = _INFERRED.get(syntax.family(document.path))
    outermost = None
    around = syntax.enclosing(document, start)
    while around is not None:
        outermost = around if around.kind in syntax.CALLABLE_KINDS else outermost
        around = around.parent
    if (
        outermost is None
        or outermost.kind == "macro"
        or not outermost.signature[1] < start <= end <= outermost.end
    ):
        return False
    owner = outermost.parent
    heads = [(each.start, each.signature[1]) for each in (outermost, owner) if each]
    if inferred and any(
        inferred.search(document.text[slice(*head)]) for head in heads[: 1 + _templated(document)]
    ):
        return False
    siblings = owner.children if owner else ()
    return not any(outermost.signature[1] <= sibling.offset < outermost.end for sibling in siblings)


def _templated(document: Document) -> bool:
    """Whether a class's head can make the bodies of its members matter to their users."""
    return syntax.family(document.path) == "c"


class _Spread:
    def __init__(self, call: Call, language: str, graph: imports.Graph | None, versions: Versions) -> None:
        self._call = call
        self._language = language
        self._graph = graph
        self._versions = versions
        self._sources = set(call.snapshot.sources(language))

    def follow(self, change: _Change, direct: set[str]) -> list[str]:
        """Blocks."""
        if len(change.names) > _MANY_NAMES:
            return self._ordered(direct, self._sources)
        # These too, as not every import is traced, and not every use needs one.
        naming = {path for name in change.names for path in self._containing(name)}
        near = direct | naming
        if self._graph is None:
            if len(self._sources) > FEW_DEPENDENTS and not all(map(syntax.supports, change.wide)):
                return self._without_grammar()
            dependents = self._sources
            everything = dependents if change.wide else set()
        else:
            dependents = {*near, *self._graph.dependents({*change.outward, *near})}
            gone = direct if change.wide - self._call.snapshot.files.keys() else set()
            everything = {*gone, *self._graph.dependents(change.wide | gone)}
        if len(dependents) <= FEW_DEPENDENTS or everything >= dependents:
            return self._ordered(near, dependents)
        return self._ordered(near, everything | self._reached(change, dependents))

    def _ordered(self, near: set[str], far: set[str]) -> list[str]:
        return [*sorted(near & self._sources), *sorted((far - near) & self._sources)]

    def _containing(self, name: str) -> set[str]:
        return self._sources.intersection(self._call.snapshot.containing(name))

    def _reached(self, change: _Change, dependents: set[str]) -> set[str]:
        names = set(change.names)
        # Files that offer something changed, which a default or namespace import takes under any name.
        offering: set[str] = set()
        reached: set[str] = set()
        fresh = names | {alias for path in change.outward for alias in self._whole_imports(path, offering)}
        while fresh:
            names |= fresh
            if len(names) > _MANY_NAMES or time.monotonic() > self._call.deadline:
                return dependents
            holding: dict[str, list[str]] = {}
            for name in fresh:
                for path in self._containing(name) & dependents | self._versions.keys():
                    holding.setdefault(path, []).append(name)
            fresh = set()
            for path, held in holding.items():
                for document in self._documents(path):
                    sites = [site for name in held for site in syntax.sites(document, name)]
                    # In JavaScript, comments give types.
                    if not path.endswith((".js", ".jsx", ".mjs", ".cjs")):
                        sites = [site for site in sites if site.role != "prose" or _annotates(document, site)]
                    reached.update([path] if sites else ())
                    if made := {name for site in sites for name in _made_from(document, site)}:
                        fresh |= made | self._whole_imports(path, offering)
            fresh -= names
        return reached

    def _documents(self, path: str) -> list[Document]:
        try:
            return list(filter(None, self._versions.get(path) or [self._call.document(path)]))
        except InputError:  # Its check will say so.
            return []

    def _whole_imports(self, path: str, offering: set[str]) -> set[str]:
        if path in offering or self._graph is None or syntax.family(path) != "javascript":
            return set()
        offering.add(path)
        aliases: set[str] = set()
        for importer in self._graph.importers[path]:
            links = (link for link in self._graph.links.get(importer, ()) if path in link.targets)
            for name, alias in (pair for link in links for pair in link.source.names):
                if alias in ("default", "*"):
                    aliases |= self._whole_imports(importer, offering)
                elif name in ("default", "*"):
                    aliases.add(alias)
        return aliases

    def _without_grammar(self) -> list[str]:
        words: set[str] = set()
        for path, (old, new) in self._versions.items():
            words.update(_WORD.findall(posixpath.splitext(posixpath.basename(path))[0]))
            before, after = (set(side.text.split("\n")) if side else set() for side in (old, new))
            words.update(_WORD.findall(" ".join(before ^ after)))
        # The rarest words are the likeliest to be the names of what changed.
        found: set[str] = set()
        for paths in sorted(map(self._containing, sorted(words)[:_MANY_NAMES]), key=len):
            if len(found | paths) <= 4 * FEW_DEPENDENTS:
                found |= paths
        if left := len(self._sources - found - self._versions.keys()):
            name = self._call.catalog[self._language].name
            self._call.note(
                "not_covered",
                f"What depends on a {name} file cannot be traced, so only files with its rarer words were"
                f" checked, and {count(left, 'file')} not. Check the workspace to be sure.",
            )
        return sorted(found)


def _annotates(document: Document, site: syntax.Site) -> bool:
    """Whether a word stands in a quoted type, such as `"list[Cart]"`."""
    around = syntax.enclosing(document, site.offset)
    if around is None or syntax.family(document.path) != "python":
        return False
    line = document.line_text(document.line_of(site.offset))
    return around.start <= site.offset < around.signature[1] or bool(re.match(r"\s*[\w.]+: *[\"'\w]", line))


def _made_from(document: Document, site: syntax.Site) -> set[str]:
    """The names whose type may depend on what a site means."""
    if _hidden(document, site.offset, site.offset):
        return set()
    unit = syntax.enclosing(document, site.offset)
    if unit is not None and unit.kind not in _TRANSPARENT:
        while unit.parent is not None and unit.parent.kind not in _TRANSPARENT:
            unit = unit.parent
        return _offered(unit)
    if site.alias or site.role == "import":
        return {site.alias[0]} if site.alias else set()
    if site.role == "prose":
        after = (each for each in _units(syntax.outline(document)) if each.end > site.offset)
        return next(map(_offered, after), set())
    # A statement, such as `Cart.tax = rate` or `module.exports = {rate}`.
    start, _ = document.line_span(document.line_of(site.offset))
    return {
        site.word,
        *(each.word for each in syntax.identifiers(document, max(start, site.offset - 200), site.offset)),
    }
