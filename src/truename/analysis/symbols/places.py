"""Places in documents, and how they are shown in answers."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any

from truename import syntax
from truename.analysis.minified import has_only_minified
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.model import Location, Symbol
from truename.syntax import CALLABLE_KINDS, FIELD_KINDS, TYPE_KINDS, Declaration, Site, readings
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.paths import folder_of

Key = tuple[str, int]
# The server's outline of a file that has no grammar.
SERVED = CacheKey[list[Declaration]]()
WORD = re.compile(r"[\w$]+")
_EXCERPT = 160
_RELEASE_BANNER = re.compile(r"/\*![^/]{0,200}\bv?\d+\.\d+\.\d+")
_COPIED_ASSET = re.compile(
    r"(?:^|/)(?:static|public|assets)/(?:.*/)?(?:vendor|vendored|third[_-]party)/|[.-]min\.css$|\.(?:css|js)\.map$"
)
_COPIED_LIBRARY = re.compile(r"(?:^|/)(?:vendor|vendored|third[_-]party)/|[.-]min\.\w+$")


@dataclass(frozen=True, slots=True, eq=False)
class Place:
    """Where a name is introduced. A parameter, a local variable or a module has no `declaration`."""

    document: Document
    offset: int
    declaration: Declaration | None

    @classmethod
    def at(cls, document: Document, offset: int) -> Place:
        declaration = declaration_at(document, offset)
        return cls(document, declaration.offset if declaration else offset, declaration)

    @classmethod
    def of(cls, document: Document, declaration: Declaration) -> Place:
        return cls(document, declaration.offset, declaration)

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def key(self) -> Key:
        return self.document.path, self.offset

    @property
    def name(self) -> str:
        if self.declaration:
            return self.declaration.name
        if self.is_module:
            return self.module_name
        return word_at(self.document, self.offset)

    @property
    def symbols(self) -> Symbols:
        """The rules for symbols in its language."""
        return Symbols.of(self.document.kind)

    @property
    def module_name(self) -> str:
        return self.symbols.module_parts(self.path)[-1]

    @property
    def unit(self) -> tuple[str, str]:
        """The same for all places at which declarations of one qualified name are one symbol."""
        kind, symbols = self.document.kind, self.symbols
        where = {"stem": symbols.stem(self.path), "folder": folder_of(self.path), "project": ""}
        return kind.family if kind.dialect else self.path, where[symbols.unit]

    @property
    def qualified(self) -> str:
        return self.declaration.qualified if self.declaration else self.name

    @property
    def is_module(self) -> bool:
        """Whether it is the start of a file, which servers give as the definition of its module."""
        if self.declaration or self.offset:
            return False
        return not any(site.role == "binding" for site in syntax.identifiers(self.document, 0, 1))

    @property
    def kind(self) -> str:
        return self.declaration.kind if self.declaration else "module" if self.is_module else "variable"

    @property
    def is_member(self) -> bool:
        found = self.declaration
        if found is None:
            return False
        inside = found.parent is not None and found.parent.kind in (*TYPE_KINDS, "impl")
        if found.kind in TYPE_KINDS:
            return inside and self.symbols.types_are_members
        return inside or found.kind in ("method", "property", "field", "constructor")

    @property
    def is_declarative(self) -> bool:
        """Whether it is a value or a class in its owner's body, where a base can find it."""
        site = site_at(self.document, self.offset)
        return self.kind in (*FIELD_KINDS, "class") and not (site and site.receiver)

    @property
    def is_assigned_locally(self) -> bool:
        """Whether it is a function's own variable that an assignment makes, and so no parameter or import."""
        is_local = self.kind == "variable" and enclosing_callable(self.document, self.offset) is not None
        return is_local and self.document.text.startswith((" = ", " := "), self.offset + len(self.name))

    @property
    def is_key(self) -> bool:
        """Whether it is the key of a literal, which gives an object a member and declares nothing."""
        site = None if self.declaration or self.is_module else site_at(self.document, self.offset)
        return site is not None and site.role == "keyword"

    @property
    def is_inline_member(self) -> bool:
        """Whether it is a member of a type that is written out where it is used, and so has no name."""
        return self.is_key and self.symbols.is_inline_member(self.document, self.offset)

    @property
    def is_abstract(self) -> bool:
        return bool(self.declaration and self.declaration.abstract)

    @property
    def is_prototype(self) -> bool:
        """Whether the body is elsewhere: a prototype, an overload's signature, anything in a stub."""
        return self.symbols.is_stub(self.path) or bool(self.declaration and self.declaration.prototype)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Place) and self.offset == other.offset and self.path == other.path

    def __hash__(self) -> int:
        return hash((self.document.path, self.offset))


def declarations(document: Document) -> list[Declaration]:
    served = document.cache.get(SERVED)
    return syntax.declarations(document) if served is None else served


def declaration_at(document: Document, offset: int) -> Declaration | None:
    if document.cache.get(SERVED) is None:
        return syntax.declaration_at(document, offset)
    return next((d for d in declarations(document) if d.offset <= offset < d.offset + len(d.name)), None)


def enclosing(document: Document, offset: int) -> Declaration | None:
    if document.cache.get(SERVED) is None:
        return syntax.enclosing(document, offset)
    return next((d for d in reversed(declarations(document)) if d.start <= offset < d.end), None)


def enclosing_callable(document: Document, offset: int) -> Declaration | None:
    found = enclosing(document, offset)
    while found and found.kind not in CALLABLE_KINDS:
        found = found.parent
    return found


def span_around(document: Document, offset: int) -> tuple[int, int]:
    """Return the span of the function around an offset, or else of its line."""
    function = enclosing_callable(document, offset)
    return (function.start, function.end) if function else document.line_span(document.line_of(offset))


def calls_a_namesake(override: Place) -> bool:
    """Return whether a method's body has its own name, as one does that runs what it overrides."""
    declared = override.declaration
    return declared is None or override.name in override.document.text[declared.signature[1] : declared.end]


def sites(document: Document, word: str) -> list[Site]:
    found = syntax.sites(document, word)
    if document.cache.get(SERVED) is None:
        return found
    declared = {declaration.offset for declaration in declarations(document)}
    return [replace(site, role="declaration") if site.offset in declared else site for site in found]


def is_foreign_library(document: Document, own: Document, word: str) -> bool:
    """Return whether a file is of a library for pages, copied in beside code of another language.

    It was written with no knowledge of that code, and so cannot name its symbols. A file that has the word
    only in minified code counts too: if that is the project's own, its sources have the sites.
    """
    if document.kind.family == own.kind.family:
        return False
    if not Uses.of(document.kind).runs_in_pages:
        is_asset = not (document.kind.family or Uses.of(own.kind).runs_in_pages)
        return is_asset and bool(_COPIED_ASSET.search(document.path))
    is_copied = _COPIED_LIBRARY.search(document.path) or _RELEASE_BANNER.match(document.text)
    return bool(is_copied) or has_only_minified(document, word)


def site_at(document: Document, offset: int, word: str = "") -> Site | None:
    """Return the identifier that starts at an offset."""
    found = sites(document, word or word_at(document, offset))
    index = bisect_left(found, offset, key=lambda site: site.offset)
    return found[index] if index < len(found) and found[index].offset == offset else None


def word_at(document: Document, offset: int) -> str:
    found = WORD.match(document.text, offset)
    return syntax.with_ending(document, offset, found[0]) if found else ""


def selves(document: Document, start: int, end: int) -> list[int]:
    """Return where the code in a span passes on its own object as a whole, as in `Machine(model=self)`."""
    names = "|".join(map(re.escape, Symbols.of(document.kind).self_names))
    whole = re.compile(rf"(?:(?<![\w$.])|(?<=\.\.\.))(?:{names})\s*[,)}}]")
    return [found.start() for found in whole.finditer(document.text, start, end)] if names else []


def symbol_of(place: Place, **more: Any) -> Symbol:
    line, column = place.document.position(place.offset)
    found = place.declaration
    end_line = place.document.line_of(max(found.end - 1, found.offset)) if found else 0
    return Symbol(place.qualified, place.kind, place.path, line, column, end_line, **more)


def location_of(document: Document, offset: int, **more: Any) -> Location:
    """Return a location with its line and the symbol around it. A declaration is not its own container."""
    line, column = document.position(offset)
    around = enclosing(document, offset)
    container = (
        "" if around is None else ".".join(around.scope) if around.offset == offset else around.qualified
    )
    return Location(document.path, line, column, container, excerpt(document, offset), **more)


def excerpt(document: Document, offset: int) -> str:
    """Return the line of an offset; of a long one, the part around it."""
    start, end = document.line_span(document.line_of(offset))
    text = document.text[max(start, offset - 4 * _EXCERPT) : min(end, offset + 4 * _EXCERPT)].strip()
    if len(text) <= _EXCERPT:
        return text
    left = max(start, offset - _EXCERPT // 3)
    right = min(end, left + _EXCERPT)
    lead = "…" if document.text[max(start, left - _EXCERPT) : left].strip() else ""
    return lead + document.text[left:right].strip() + ("…" if right < end else "")


def snippet(document: Document, first: int, last: int) -> str:
    """Return some lines, without their common indentation and with long ones cut."""
    lines = [document.line_text(line) for line in range(max(first, 1), min(last, document.line_count) + 1)]
    return dedented("\n".join(line if len(line) <= _EXCERPT else line[:_EXCERPT] + "…" for line in lines))


def dedented(text: str) -> str:
    lines = text.split("\n")
    indent = min((len(line) - len(line.lstrip(" \t")) for line in lines if line.strip()), default=0)
    return "\n".join(line[indent:] for line in lines).strip("\n")


def signature_of(place: Place) -> str:
    if place.declaration is None:
        return excerpt(place.document, place.offset)
    start, end = place.declaration.signature
    text = " ".join(readings.without_comments(place.document, start, min(end, start + 4000)).split())
    text = text.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return text if len(text) <= 600 else text[:600] + "…"


def ordered(location: Location | Symbol) -> tuple[str, int, int]:
    return location.path, location.line, location.column


def members_of(owner: Place, word: str) -> list[Place]:
    """Return the members of a name that a type itself declares."""
    children = owner.declaration.children if owner.declaration else []
    return [Place.of(owner.document, child) for child in children if child.name == word]
