"""How the words of any text file read, and the nodes around one of them."""

from __future__ import annotations

import re

from truename.syntax import occurrences, prose, textual
from truename.syntax.facts import Site
from truename.syntax.host import aligned, code_text
from truename.syntax.loading import dialect_of
from truename.syntax.name_sites import sites
from truename.syntax.trail import Trail
from truename.text.cache import Cache, CacheKey
from truename.text.document import Document

_COMMENT_MARK = re.compile(r"#|//|/\*|--")
_SITES = CacheKey[Cache]()
_OF_WORD = CacheKey[list[Site]]()
_REMEMBERED_WORDS = 16


def text_sites(document: Document, word: str) -> list[Site]:
    """Return what `sites` does, except that a word in a file of no language is read as text, not as code."""
    if document.kind.family:
        return sites(document, word)

    def read() -> list[Site]:
        offsets = textual.whole_words(document.text, word)
        return [prose.in_file(document, offset, offset + len(word)).site(word, offset) for offset in offsets]

    return list(
        document.cache.compute(_SITES, lambda: Cache(_REMEMBERED_WORDS)).compute(_OF_WORD, read, word)
    )


def reads_as_code(document: Document, start: int, end: int) -> bool:
    """Return whether a program may read the text between two offsets, in a file of any kind."""
    last = [*textual.words_in(document.text, start, end)][-1:]
    found = (site for offset, word in last for site in text_sites(document, word) if site.offset == offset)
    return any(site.role != "prose" or site.form != "prose" for site in found)


def trail_at(document: Document, offset: int) -> Trail:
    """Return the nodes around an offset of a file that has a grammar. As little as possible is parsed."""
    return occurrences.parsed_at(aligned(document), offset)[0]


def is_in_a_comment(document: Document, offset: int) -> bool:
    dialect = dialect_of(document.kind)
    return dialect is not None and trail_at(document, offset).above(dialect.comments, 2) is not None


def without_comments(document: Document, start: int, end: int) -> str:
    """Return the code between two offsets, with a blank in place of each comment."""
    dialect = dialect_of(document.kind)
    if dialect is None or not _COMMENT_MARK.search(document.text, start, end):
        return code_text(document, start, end)
    pieces = []
    for mark in _COMMENT_MARK.finditer(document.text, start, end):
        if mark.start() >= start:
            trail = trail_at(document, mark.start())
            if (level := trail.above(dialect.comments, 2)) is not None:
                pieces.append(code_text(document, start, mark.start()))
                start = min(trail[level].end_byte, end)
    return " ".join((*pieces, code_text(document, start, end)))
