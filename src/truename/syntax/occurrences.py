"""What each occurrence of a word is. Words are found in the text, and only their nodes are visited."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from truename.syntax import prose, textual
from truename.syntax.dialect import Dialect, part
from truename.syntax.facts import CODE_ROLES, Role, Site
from truename.syntax.host import PARSED_SPANS
from truename.syntax.loading import dialect_of
from truename.syntax.outlines import outline_of
from truename.syntax.skimming import Skimmer
from truename.syntax.source import HAS_ERRORS, Source, is_parsed, parse, parse_piece
from truename.syntax.trail import Trail, children
from truename.text.cache import Cache, CacheKey
from truename.text.document import Document

_SITES = CacheKey[Cache]()
_OF_WORD = CacheKey[list[Site]]()
_REMEMBERED_WORDS = 64
_LONGEST_PATH = 300
_PATH_BEFORE = re.compile(r"[\w@$#]*[\"'`]+((?:\w+(?:\.|::?))*)")
_QUOTES = re.compile(r"[\"'`]+#*")
_RAW_TEXT = re.compile(r"\"(?:[^\"\\\n]|\\.)*\"|//.*|/\*.*?\*/")


def sites(document: Document, word: str) -> list[Site]:
    """Return every occurrence of a whole word, in order."""

    def read() -> list[Site]:
        offsets = list(textual.whole_words(document.text, word))
        dialect = dialect_of(document.kind) if offsets else None
        if dialect is None:
            return [textual.site(document.text, word, offset) for offset in offsets]
        return list(_in_code(document, dialect, word, offsets))

    remembered = document.cache.compute(_SITES, lambda: Cache(_REMEMBERED_WORDS))
    return list(remembered.compute(_OF_WORD, read, word))


def _in_code(document: Document, dialect: Dialect, word: str, offsets: list[int]) -> Iterator[Site]:
    """Yield the sites at some offsets, with no more of a parse than they need."""
    is_whole = document.cache.get(PARSED_SPANS) is None
    skimmer = Skimmer(document.text, dialect.lexicon) if dialect.lexicon and is_whole else None
    reader = None
    for offset in offsets:
        site = skimmer.read(word, offset) if skimmer else None
        # Among broken code, what reads as a declaration may be none to the outline.
        if site is None or (site.role == "declaration" and not outline_of(document).at(offset)):
            if reader is None or offset >= reader.end:
                reader = _Reader(document, dialect, offset, offset + len(word))
            site = reader.read(word, offset)
        if site:
            yield site


def identifiers(document: Document, start: int, end: int) -> list[Site]:
    """Return every identifier in code that overlaps a span, in order."""
    text = document.text
    dialect = dialect_of(document.kind)
    if dialect is None:
        return [textual.site(text, word, offset) for offset, word in textual.words_in(text, start, end)]
    reader = _Reader(document, dialect, max(start, 0), end)
    found: list[Site | None] = []
    for offset, word in textual.words_in(text, start, end, dialect.name_extras):
        site = reader.read(word, offset)
        if not word.isidentifier() and reader.trail[0].type not in dialect.identifiers:
            # What may be part of a name can also be an operator, as in the shell's `${name:-default}`.
            found += (
                reader.read(each, at) for at, each in textual.words_in(text, offset, offset + len(word))
            )
        else:
            found.append(site)
    return [site for site in found if site and site.role in CODE_ROLES and not _is_builtin(dialect, site)]


def parsed_at(document: Document, offset: int) -> tuple[Trail, Source]:
    """Return the nodes around an offset of a file that has a grammar, and the least tree that has them."""
    dialect = dialect_of(document.kind)
    assert dialect
    reader = _Reader(document, dialect, offset, offset + 1)
    reader.trail.seek(offset, offset + 1)
    return reader.trail, reader.source


def _is_builtin(dialect: Dialect, site: Site) -> bool:
    return site.word in dialect.builtin_types and site.role == "use" and not site.receiver


class _Reader:
    def __init__(self, document: Document, dialect: Dialect, start: int, end: int) -> None:
        """Prepare to read at least that span, and up to the reader's own `end`."""
        self.dialect = dialect
        self.outline = outline_of(document)
        self.document = document
        self.text = document.text
        self.end = len(self.text)
        self.source = self._piece(document, start, end) or parse(document, dialect)
        self.trail = Trail(self.source.root)

    def _piece(self, document: Document, start: int, end: int) -> Source | None:
        """Return a tree of just the declaration around a span, if the outline shows that it parses alone."""
        if not self.dialect.separable or is_parsed(document) or document.cache.get(HAS_ERRORS):
            return None
        span = self.outline.piece(start, self.end)
        source = parse_piece(document, self.dialect, span) if end <= span[1] else None
        if source is None or source.root.has_error:
            return None
        self.end = span[1]
        return source

    def read(self, word: str, offset: int) -> Site | None:
        """Return the site of a word, or None where it is only a part of a name, as `a` is of `$a`."""
        dialect, trail = self.dialect, self.trail
        end = offset + len(word)
        node = trail.seek(offset, end)
        # A contextual keyword that is used as a name is a token inside its identifier.
        if (
            not node.is_named
            and trail.type(1) in dialect.identifiers
            and trail[1].byte_range == (offset, end)
        ):
            trail.nodes.pop()
            node = trail[0]
        declared = self.outline.at(offset)
        declares = declared is not None and declared.offset == offset and declared.name == word
        if node.type in dialect.identifiers and node.byte_range == (offset, end):
            site = self._identifier(word, offset, declares)
            return dialect.refine(site, self.source, trail)
        if declares:
            return Site(word, offset, "declaration")
        if node.type in dialect.identifiers:
            return dialect.part_of_identifier(self.text, word, offset, trail)
        if node.type in dialect.markup:
            return prose.in_file(self.document, offset, end, is_page=True).site(word, offset)
        if trail.above(dialect.comments, 2) is not None:
            if role := dialect.comment_role(self.text, offset, end):
                return Site(word, offset, role)
            return prose.in_comment(self.text, offset, end, dialect.runs_examples).site(word, offset)
        if (level := trail.above(dialect.strings, 2)) is not None:
            return self._string(word, offset, level)
        return self._unparsed(word, offset)

    def _unparsed(self, word: str, offset: int) -> Site:
        """Return the site of a word that is no identifier to the grammar, and may be one to the compiler."""
        node = self.trail[0]
        # Text between a node's children was blanked out, or skipped to recover from an error.
        unparsed = node.child_count > 0 or node.is_error or self.trail[1].is_error or node == self.source.root
        if word in self.dialect.keywords or not (unparsed or node.type in self.dialect.raw_code):
            return Site(word, offset, "prose")
        reach = max(offset - 400, 0)
        start = max(reach, self.text.rfind("\n", reach, offset))
        literals = _RAW_TEXT.finditer(self.text, start, offset + 400)
        around = next((found for found in literals if found.start() < offset < found.end()), None)
        if around is None:
            return self.dialect.refine(textual.site(self.text, word, offset), self.source, self.trail)
        if around[0].startswith('"'):
            return self._named_by(word, offset, around.span()) or Site(word, offset, "prose")
        return Site(word, offset, "prose")

    def _string(self, word: str, offset: int, level: int) -> Site:
        end = offset + len(word)
        role = self.dialect.string_role(self.source, self.trail, level, offset, end)
        if role == "string":
            return Site(word, offset, role, form="code")
        if role is not None and (role not in CODE_ROLES or word not in self.dialect.keywords):
            return Site(word, offset, role, textual.receiver(self.text, offset) if role == "use" else "")
        if self.trail.above(self.dialect.import_statements, level + 3) is not None:
            return Site(word, offset, "prose", form="path")
        start, stop = self.trail[level].byte_range
        if named := self._named_by(word, offset, (start, stop)):
            return named
        if self.dialect.is_docstring(self.trail, level):
            return prose.in_comment(self.text, offset, end).site(word, offset)
        return prose.in_string(self.text, offset, end, (start, stop)).site(word, offset)

    def _named_by(self, word: str, offset: int, literal: tuple[int, int]) -> Site | None:
        """Return the site of a word if a string is only that word, or a path that ends in it."""
        (start, stop), end = literal, offset + len(word)
        ends_it = stop - start < _LONGEST_PATH and _QUOTES.fullmatch(self.text, end, stop)
        path = _PATH_BEFORE.fullmatch(self.text, start, offset) if ends_it else None
        if path is None:
            return None
        form = "name" if path[1] else prose.use_of_string(self.text, offset, end)
        return Site(word, offset, "string", path[1].rstrip(".:"), form=form)

    def _identifier(self, word: str, offset: int, declares: bool) -> Site:
        dialect, trail = self.dialect, self.trail
        level, receiver = self._expression()
        target = self._through(level, dialect.patterns)
        write = self._is(target, dialect.writes)
        role: Role = "use"
        if declares:
            return Site(word, offset, "declaration", receiver, write=write)
        if trail.above(dialect.import_statements) is not None:
            role = "import"
        elif self._is(level, dialect.calls):
            role = "call"
        elif not receiver and self._is(level, dialect.keys):
            role, write = "keyword", False
        elif not receiver and self._is(target, dialect.bindings):
            role = "binding"
        if role == "import" and (fields := dialect.aliases.get(trail.type(1))):
            role = "binding" if part(trail[1], fields[0]) == trail[0] else role
        return Site(word, offset, role, receiver, self._alias(level), write)

    def _alias(self, level: int) -> tuple[str, int] | None:
        dialect, trail = self.dialect, self.trail
        listed = trail.type(level + 1) in dialect.lists
        holder = trail[level + 1 + listed]
        fields = dialect.aliases.get(holder.type)
        if fields is None or part(holder, fields[1]) != trail[level + listed]:
            return None
        target = part(holder, fields[0])
        if listed and trail[level + 1].named_child_count < 32:
            names = children(target) if target and target.type in dialect.lists else [target]
            target = dict(zip(children(trail[level + 1]), names, strict=False)).get(trail[level])
        name = dialect.last_name(target)
        return (self.source[name], name.start_byte) if name and self.source[name] != "_" else None

    def _expression(self) -> tuple[int, str]:
        """Return the level of the largest expression that means the identifier, and its receiver."""
        trail, level, receiver = self.trail, 0, ""
        while level < 32:
            level = self._through(level, self.dialect.wrappers)
            fields = self.dialect.members.get(trail.type(level + 1))
            if fields is None or part(trail[level + 1], fields[1]) != trail[level]:
                break
            owner = part(trail[level + 1], fields[0])
            if owner is not None and owner != trail[level]:
                start = max(owner.start_byte, owner.end_byte - textual.RECEIVER_REACH)
                outer = textual.shorten(self.text[start : owner.end_byte])
                # Some grammars nest `a::b::c` to the right.
                receiver = f"{outer}::{receiver}" if receiver else outer
            level += 1
        return level, receiver

    def _is(self, level: int, places: Mapping[str, str]) -> bool:
        key = places.get(self.trail.type(level + 1))
        if key and key[-1].isdigit():
            return part(self.trail[level + 1], key) == self.trail[level]
        return key is not None and self.trail.fills(level, key)

    def _through(self, level: int, places: Mapping[str, str]) -> int:
        limit = level + 32
        while level < limit and self._is(level, places):
            level += 1
        return level
