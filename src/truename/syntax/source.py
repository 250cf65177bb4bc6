"""A parsed file. Trees are some 26 times the size of their source, so only the latest few are kept."""

from __future__ import annotations

import re
import threading
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from truename.syntax.facts import Role
from truename.syntax.host import PARSED_SPANS, aligned
from truename.syntax.instances import load
from truename.syntax.trail import Trail
from truename.text.cache import CacheKey
from truename.text.document import Document

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

HAS_ERRORS = CacheKey[bool]()
_KEPT_CHARACTERS = 500_000
_KEPT_PIECES = 128
_FOREIGN = re.compile(r"[^\x01-\x7f]")
_LONE_CR = re.compile(r"\r(?!\n)")
_recent: OrderedDict[Document, Source] = OrderedDict()
_lock = threading.Lock()


class Grammar(Protocol):
    """The part of a `Dialect` that parsing needs, and that readers of a tree take from their `Source`."""

    grammar: str
    identifiers: frozenset[str]
    comments: frozenset[str]
    strings: frozenset[str]

    def prepare(self, text: str) -> str: ...

    def last_name(self, node: Node | None) -> Node | None: ...

    def string_role(self, source: Source, trail: Trail, level: int, start: int, end: int) -> Role | None: ...


class Source:
    """A text and its tree. A node's byte offsets are offsets into `text`: see `_narrow`."""

    def __init__(self, document: Document, dialect: Grammar, span: tuple[int, int] | None = None) -> None:
        """With a span, the tree holds only that part."""
        from tree_sitter import Parser, Range

        if document.kind.host:
            document = aligned(document)
            dialect = load(document.kind.dialect)
        self.text = document.text
        self.dialect = dialect
        self._spans = document.cache.get(PARSED_SPANS)
        self._matches: dict[re.Pattern[str], list[re.Match[str]]] = {}
        start, end = span or (0, len(self.text))
        prepared = dialect.prepare(_narrow(self.text[start:end])).encode("ascii")
        parser = Parser(_language(dialect.grammar))
        if span or self._spans:
            parts = self._parts(start, end) or [(start, start)]
            parser.included_ranges = [Range((0, 0), (0, 0), *part) for part in parts]
        self.root = parser.parse(bytes(start) + prepared).root_node

    def __getitem__(self, node: Node | None) -> str:
        if node is None:
            return ""
        if self._spans is None:
            return self.text[node.start_byte : node.end_byte]
        return "".join(self.text[start:end] for start, end in self._parts(*node.byte_range))

    def _parts(self, start: int, end: int) -> list[tuple[int, int]]:
        """Return the parts of a span that are code. In a notebook, escapes lie between them."""
        if self._spans is None:
            return [(start, end)]
        first = bisect_right(self._spans, start, key=lambda span: span[1])
        last = bisect_left(self._spans, end, key=lambda span: span[0])
        return [(max(start, span[0]), min(end, span[1])) for span in self._spans[first:last]]

    def field(self, node: Node, name: str) -> str:
        return self[node.child_by_field_name(name)]

    def matches(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """Return the matches of a pattern in the text, which is searched only once."""
        if pattern not in self._matches:
            self._matches[pattern] = list(pattern.finditer(self.text))
        return self._matches[pattern]

    def find(self, types: Iterable[str]) -> list[Node]:
        """Return every node of these types, in order, outer ones first."""
        from tree_sitter import QueryCursor

        query = _query(self.dialect.grammar, frozenset(types))
        found = QueryCursor(query).captures(self.root).get("node", [])
        found.sort(key=lambda node: (node.start_byte, -node.end_byte))
        return found


def is_parsed(document: Document) -> bool:
    return aligned(document) in _recent


def parse(document: Document, dialect: Grammar, *, keep: bool = True) -> Source:
    """Return a document's tree. That of a host is the tree of its code, with the host's offsets."""
    if document.kind.host:
        document = aligned(document)
        dialect = load(document.kind.dialect)
    with _lock:
        if (source := _recent.get(document)) is not None:
            _recent.move_to_end(document)
            return source
    source = Source(document, dialect)
    document.cache.put(HAS_ERRORS, source.root.has_error)
    if not keep:
        return source
    with _lock:
        _recent[document] = source
        # Each tree has a fixed cost too, which keeps the number of tiny files down.
        size = sum(len(kept.text) + 2000 for kept in _recent)
        while size > _KEPT_CHARACTERS and len(_recent) > 1:
            size -= len(_recent.popitem(last=False)[0].text) + 2000
    return source


@lru_cache(maxsize=_KEPT_PIECES)
def parse_piece(document: Document, dialect: Grammar, span: tuple[int, int]) -> Source:
    """Return the tree of one part of a document, such as a function."""
    return Source(document, dialect, span)


def _narrow(text: str) -> str:
    """Return the text in ASCII, one character for one, so that the parser's bytes count code points."""
    if not text.isascii() or "\0" in text:
        text = _FOREIGN.sub(lambda found: _stand_in(found[0]), text)
    return _LONE_CR.sub("\n", text) if "\r" in text else text


@lru_cache(maxsize=4096)
def _stand_in(character: str) -> str:
    if ("a" + character).isidentifier():
        return "Z"
    return " " if character.isspace() or character in "\0\ufeff" else "?"


@cache
def _language(grammar: str) -> Language:
    from tree_sitter import Language

    module, _, function = grammar.partition(":")
    return Language(getattr(import_module(module), function or "language")())


@cache
def _query(grammar: str, types: frozenset[str]) -> Query:
    from tree_sitter import Query

    language = _language(grammar)
    # Related grammars share a dialect, and each lacks some of its node types.
    known = [f"({name})" for name in sorted(types) if language.id_for_node_kind(name, True) is not None]
    return Query(language, f"[{' '.join(known)}] @node")
