"""Code that a minifier has written, as the shape of its lines shows."""

from __future__ import annotations

import re

from truename.languages.semantics.checks import Checks
from truename.languages.semantics.uses import Uses
from truename.text.cache import CacheKey
from truename.text.document import Document

_LONGEST_WRITTEN_LINE = 2000
_SHORTEST_PACKED_LINE = 60
# The spaces that people write, and that a minifier removes.
_SPACED = re.compile(r"^\s|; |\) \{| = ")
_IS_MINIFIED = CacheKey[bool]()


def is_minified_at(document: Document, offset: int) -> bool:
    """Return whether an offset is on a line of a page's script that is too long to be written by hand."""
    start, end = document.line_span(document.line_of(offset))
    return end - start > _LONGEST_WRITTEN_LINE and Uses.of(document.kind).runs_in_pages


def is_minified(document: Document) -> bool:
    """Return whether most of a script's parentheses are on very long lines, or on packed ones."""

    def measure() -> bool:
        packed = filter(_is_packed, document.text.split("\n"))
        return 2 * sum(line.count("(") for line in packed) > document.text.count("(")

    is_script = Uses.of(document.kind).runs_in_pages and not document.kind.host
    # No minifier writes types.
    is_plain = is_script and Checks.of(document.kind).is_opted_out(document)
    return is_plain and document.cache.compute(_IS_MINIFIED, measure)


def has_only_minified(document: Document, word: str) -> bool:
    """Return whether a script is minified, and so is each of its lines that holds a word."""
    return is_minified(document) and all(
        _is_packed(line) for line in document.text.split("\n") if word in line
    )


def _is_packed(line: str) -> bool:
    """Return whether a line is very long, or has several statements and none of the usual spaces."""
    if len(line) > _LONGEST_WRITTEN_LINE:
        return True
    return len(line) > _SHORTEST_PACKED_LINE and line.count(";") > 2 and not _SPACED.search(line)
