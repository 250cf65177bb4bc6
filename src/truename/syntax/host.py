"""Hosts: files that embed code, such as components and notebooks.

Every offset that leaves the syntax layer is an offset into the host's own text, so most features need not
know that a file is a host. The parser is shown the code at those offsets, and skips what lies between.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from truename.syntax.instances import load
from truename.text.cache import CacheKey
from truename.text.document import Document
from truename.text.file_kind import FileKind
from truename.text.splice import Edit

Span = tuple[int, int]
_EMBEDDED = CacheKey["Embedded"]()
# In the cache of an aligned document: the spans of its text that the parser reads.
PARSED_SPANS = CacheKey[list[Span]]()


@dataclass(frozen=True, slots=True)
class Piece:
    """Code that stands at consecutive offsets of its host, from `offset` on."""

    offset: int
    text: str

    @property
    def end(self) -> int:
        return self.offset + len(self.text)


@dataclass(frozen=True, slots=True)
class Shorthand:
    span: Span
    # What takes the place of that span once the two names differ, with the words KEY and VALUE for them.
    long_form: str


@dataclass(eq=False)
class Embedded:
    """The code of one host file, and the map between its offsets and the host's."""

    host: Document
    # In order. Joined, they are the code.
    pieces: Sequence[Piece] = ()
    # Spans of the host that a program reads, but that the grammar cannot: a directive, a shell command.
    unread: list[Span] = field(default_factory=list)
    # Spans of the host that are for people to read. What is in neither list, and is no code, names nothing.
    prose: list[Span] = field(default_factory=list)
    # Markup that stands for a name which is written otherwise in code: `<my-list>` for `MyList`.
    respelled: list[tuple[Span, str]] = field(default_factory=list)
    # Markup whose one name is both an attribute and the variable that gives its value, by that name's offset.
    shorthands: dict[int, Shorthand] = field(default_factory=dict)
    # Where markup names an event or a slot of a component, which no server ties to its declaration.
    listeners: set[int] = field(default_factory=set)
    # The dialect of the code, where the file asks for another than is usual for its kind.
    dialect: str = ""
    # Why the file's code could not be read at all, as the end of a sentence.
    problem: str = ""

    @cached_property
    def document(self) -> Document:
        """The code alone, as an ordinary document of its language."""
        return Document(self.host.path, "".join(piece.text for piece in self.pieces), self._kind)

    @cached_property
    def aligned(self) -> Document:
        """A document as long as the host, with the code at its offsets there and blanks in between."""
        parts: list[str] = []
        spans: list[Span] = []
        reached = 0
        for piece in self.pieces:
            parts += (" " * (piece.offset - reached), piece.text)
            start = spans.pop()[0] if spans and piece.offset == reached else piece.offset
            spans.append((start, reached := piece.end))
        aligned = Document(self.host.path, "".join(parts).ljust(len(self.host.text)), self._kind)
        aligned.cache.put(PARSED_SPANS, spans)
        return aligned

    def to_host(self, offset: int) -> int:
        """Return the offset in the host of the character at an offset of the code."""
        if not self.pieces:
            return 0
        index = min(bisect_right(self._starts, offset), len(self.pieces)) - 1
        return min(self.pieces[index].offset + offset - self._starts[index], self.pieces[index].end)

    def to_host_span(self, start: int, end: int) -> Span:
        """Return the span of the host that holds a span of the code, without what follows its end."""
        first = self.to_host(start)
        return first, self.to_host(end - 1) + 1 if start < end and self.pieces else first

    def to_code(self, offset: int) -> int:
        """Return the offset in the code of the first character at or after an offset of the host."""
        index = bisect_right(self.pieces, offset, key=lambda piece: piece.offset) - 1
        if index < 0:
            return 0
        return min(self._starts[index] + offset - self.pieces[index].offset, self._starts[index + 1])

    def holds(self, offset: int) -> bool:
        """Return whether the host's character at an offset is one of the code, other than a blank."""
        return bool(self.aligned.text[offset : offset + 1].strip())

    def lift(self, edits: Iterable[Edit]) -> list[Edit]:
        """Return edits of `document` with the host's offsets. Their text is still plain code."""
        return [Edit(*self.to_host_span(edit.start, edit.end), edit.text) for edit in edits]

    def encode(self, edit: Edit) -> Edit:
        """Return the edit of the host's text that writes plain code at these offsets. Raises `InputError`."""
        return edit

    @property
    def _kind(self) -> FileKind:
        kind = self.host.kind
        return replace(kind, dialect=self.dialect or kind.dialect, role="source", host="")

    @cached_property
    def _starts(self) -> list[int]:
        """The offset in the code at which each piece starts, and then the code's length."""
        return list(accumulate((len(piece.text) for piece in self.pieces), initial=0))


class Host:
    """Finds the code in one format of file. A subclass lives in the `host` module of the code's language."""

    # If no server reads the format, the extension of the plain file that a server is shown in its place.
    stand_in = ""
    # The first line of that file, which declares the names that the format provides.
    prelude = ""
    # A pattern for the codes and messages of diagnostics that hold for that file, but not in this format.
    excused = "(?!)"

    def read(self, document: Document) -> Embedded:
        """Return the code that a file embeds. Any text is valid input."""
        raise NotImplementedError

    def in_markup(self, name: str) -> str:
        """Return a name as it is written at the places that are `respelled`."""
        return name


def host_of(kind: FileKind) -> Host | None:
    """Return the reader of such files, or None if they embed no code that can be read."""
    host: Host | None = load(kind.host) if kind.host else None
    return host


def embedded(document: Document) -> Embedded | None:
    """Return the code that a host embeds, or None if the document is no such host."""
    host = host_of(document.kind)
    return document.cache.compute(_EMBEDDED, lambda: host.read(document)) if host else None


def aligned(document: Document) -> Document:
    """Return the document that the parser reads in place of this one. Both have the same offsets."""
    found = embedded(document) if document.kind.host else None
    return found.aligned if found else document


def code_text(document: Document, start: int, end: int) -> str:
    """Return the code between two offsets, without a notebook's escapes or a component's markup."""
    if found := embedded(document):
        return found.document.text[found.to_code(start) : found.to_code(end)]
    return document.text[start:end]


def markup_rename(document: Document, offset: int, old: str, new: str, *, is_key: bool) -> Edit | None:
    """Return the edit that renames the markup at an offset, if it writes the old name in its own way.

    `is_key` says which half of a shorthand is renamed: the attribute, or else the variable.
    """
    host, found = host_of(document.kind), embedded(document)
    if not (host and found):
        return None
    span = next((span for span, name in found.respelled if name == old and span[0] == offset), None)
    written = host.in_markup(new) if span else new
    if short := found.shorthands.get(offset):
        key = written if is_key else document.text[offset : span[1] if span else offset + len(old)]
        before, _, after = short.long_form.partition("VALUE")
        return Edit(*short.span, before.replace("KEY", key) + (old if is_key else new) + after)
    return Edit(*span, written) if span else None


def host_edits(document: Document, edits: Iterable[Edit]) -> list[Edit]:
    """Return the edits of a file's text that write these pieces of plain code. Raises `InputError`."""
    found = embedded(document)
    return list(map(found.encode, edits) if found else edits)
