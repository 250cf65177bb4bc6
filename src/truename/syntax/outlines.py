"""A file's declarations, and the ones at an offset."""

from __future__ import annotations

import inspect
import re
import textwrap
from bisect import bisect_right
from dataclasses import dataclass, field

from truename.syntax.dialect import DeclarationContext, Dialect
from truename.syntax.facts import CALLABLE_KINDS, FIELD_KINDS, Declaration
from truename.syntax.host import aligned, code_text
from truename.syntax.loading import dialect_of
from truename.syntax.source import Source, parse
from truename.syntax.trail import Trail
from truename.text.cache import CacheKey
from truename.text.document import LINE_END, Document

_OUTLINE = CacheKey["Outline"]()
# Deeper declarations become siblings, so that callers may recurse over `children`.
_MAX_DEPTH = 64
_LEAVES = FIELD_KINDS | {"type"}
_DOCSTRING = re.compile(r"[rRuU]?(\"\"\"|'''|\"|')(.*)\1", re.DOTALL)
_BLOCK_COMMENT = re.compile(r"/\*[*!]*<?(.*?)\*+/|--\[=*\[(.*?)\]=*\]", re.DOTALL)
_LINE_MARK = re.compile(r"^[ \t]*(?://[/!]*<?|#+|--+)", re.MULTILINE)
_STAR = re.compile(r"^[ \t]*\*(?!\S)", re.MULTILINE)


@dataclass(slots=True)
class Outline:
    top: list[Declaration] = field(default_factory=list)
    # In the order of their names, and where those start.
    flat: list[Declaration] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    # Those that lie directly in their parent, in the order of their starts.
    nested: list[Declaration] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    hosted: set[Declaration] = field(default_factory=set)
    _bounds: list[int] = field(default_factory=list)

    def piece(self, offset: int, length: int) -> tuple[int, int]:
        """Return the outermost function around an offset or, outside any, the text between two."""
        bounds = self._bounds
        if not bounds:
            outermost = (each for each in self.nested if each.kind in CALLABLE_KINDS and not each.local)
            bounds = self._bounds = [0, *(at for each in outermost for at in (each.start, each.end)), length]
        index = min(bisect_right(bounds, offset), len(bounds) - 1)
        return bounds[index - 1], bounds[index]

    def at(self, offset: int) -> Declaration | None:
        index = bisect_right(self.offsets, offset) - 1
        found = self.flat[index] if index >= 0 else None
        # An `impl` block bears a name that is declared elsewhere.
        return found if found and found.kind != "impl" and offset < found.offset + len(found.name) else None


def outline(document: Document) -> list[Declaration]:
    """Return the top-level declarations, each with its children."""
    return list(outline_of(document).top)


def passing_outline(document: Document) -> list[Declaration]:
    """Return what `outline` does, but keep nothing in memory. It suits a reader of a whole project."""
    known = None if document.kind.host else document.cache.get(_OUTLINE)
    known = known or outline_of(document.with_text(document.text), keep_tree=False)
    return list(known.top)


def declarations(document: Document) -> list[Declaration]:
    """Return every declaration, in order."""
    return list(outline_of(document).flat)


def declaration_at(document: Document, offset: int) -> Declaration | None:
    """Return the declaration whose name holds the offset."""
    return outline_of(document).at(offset)


def enclosing(document: Document, offset: int) -> Declaration | None:
    """Return the innermost declaration around an offset.

    A field that a method declares by assigning it encloses nothing: that code belongs to the method.
    """
    known = outline_of(document)
    # Several names may share one statement.
    if (named := known.at(offset)) is not None and named not in known.hosted:
        return named
    index = bisect_right(known.starts, offset) - 1
    found = known.nested[index] if index >= 0 else None
    while found is not None and found.end <= offset:
        found = found.parent
    return found


def doc_text(document: Document, declaration: Declaration) -> str:
    """Return the docstring or the comment above, without delimiters and dedented."""
    if declaration.docs is None:
        return ""
    text = LINE_END.sub("\n", code_text(document, *declaration.docs))
    if found := _DOCSTRING.fullmatch(text):
        return inspect.cleandoc(found[2]).strip()
    if found := _BLOCK_COMMENT.fullmatch(text):
        return inspect.cleandoc(_STAR.sub("", found[1] or found[2] or "")).strip()
    return textwrap.dedent(_LINE_MARK.sub("", text)).strip()


def outline_of(document: Document, *, keep_tree: bool = True, source: Source | None = None) -> Outline:
    """Return a file's outline. Declarations compare by identity, so every caller gets the same ones."""

    def build() -> Outline:
        dialect = dialect_of(aligned(document).kind)
        return _build(source or parse(document, dialect, keep=keep_tree), dialect) if dialect else Outline()

    return aligned(document).cache.compute(_OUTLINE, build)


@dataclass(slots=True)
class _Frame:
    end: int
    declaration: Declaration | None
    runs: bool
    local: bool


def _build(source: Source, dialect: Dialect) -> Outline:
    place = DeclarationContext(source, Trail(source.root))
    frames = [_Frame(len(source.text) + 1, None, False, False)]
    comments: dict[int, int] = {}
    found: list[Declaration] = []
    hosted: set[Declaration] = set()
    for node in source.find(dialect.declaring | dialect.closures | dialect.comments):
        start, end = node.byte_range
        if node.type in dialect.comments:
            comments[start + len(source[node].rstrip())] = start
            continue
        while frames[-1].end <= start:
            frames.pop()
        frame = frames[-1]
        place.node, place.parent, place.in_body, place.local = (
            node,
            frame.declaration,
            frame.runs,
            frame.local,
        )
        inner = _Frame(end, frame.declaration, True, True) if node.type in dialect.closures else None
        for declared in dialect.declare(place) if node.type in dialect.declaring else ():
            if not declared.name:
                continue
            found.append(declared)
            if declared.parent is None:
                declared.parent, declared.local = frame.declaration, frame.local
                runs = declared.kind in CALLABLE_KINDS
                parent = declared if len(frames) < _MAX_DEPTH else frame.declaration
                if dialect.values_nest or declared.kind not in _LEAVES:
                    inner = _Frame(min(end, declared.end), parent, runs, runs or frame.local)
            else:
                declared.local = declared.parent.local
                hosted.add(declared)
            # The preprocessor knows no scopes.
            if declared.parent is not None and declared.kind != "macro":
                declared.scope = (*declared.parent.scope, declared.parent.name, *declared.scope)
            declared.docs = declared.docs or _comment_above(source.text, comments, declared.start)
        if inner is not None:
            frames.append(inner)
    flat = sorted(dialect.finish(found, hosted), key=lambda declared: declared.offset)
    top: list[Declaration] = []
    for declared in flat:
        (declared.parent.children if declared.parent else top).append(declared)
    nested = sorted((each for each in flat if each not in hosted), key=lambda each: (each.start, -each.end))
    return Outline(top, flat, [each.offset for each in flat], nested, [each.start for each in nested], hosted)


def _comment_above(text: str, comments: dict[int, int], start: int) -> tuple[int, int] | None:
    """Return the span of the comment lines right above an offset. `comments` maps each end to its start."""
    span = None
    while True:
        end = _skip_blanks(text, start)
        if text.endswith("\r\n", 0, end):
            end -= 2
        elif text.endswith(("\n", "\r"), 0, end):
            end -= 1
        end = _skip_blanks(text, end)
        if end not in comments:
            return span
        start = comments[end]
        margin = _skip_blanks(text, start)
        block = text.startswith("/*", start)
        if (margin and text[margin - 1] not in "\r\n") or text.startswith(("#!", "//!"), start):
            return span
        if block:
            return span or (start, end)
        span = (start, span[1] if span else end)


def _skip_blanks(text: str, offset: int) -> int:
    while offset and text[offset - 1] in " \t":
        offset -= 1
    return offset
