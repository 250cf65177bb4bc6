"""The values whose fields may become data: those in a span of code, and those that code lists."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.symbols import places
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.symbols import Symbols
from truename.languages.semantics.uses import Uses
from truename.syntax import TYPE_KINDS, Site
from truename.text.document import Document

# KEY is put in a string, respelled, or given to a method that does not merely look for it.
_AS_TEXT = (
    r"\$\{KEY\}|(?<=[\"'\w =:-])\{KEY\}(?=\S)|[\"'] \+ KEY\b|\bKEY \+ [\"']"
    r"|\b(?:env|environ)(?:\[|\.get\()KEY\b|\bKEY\.(?:to[UL]\w+|upper|lower|replace\w*)\("
    r"|(?<!console)(?<!log)(?<!logger)\.(?!has|includes|indexOf|get\(|pop|delete|defineProperty|call)\w+\(KEY[,)]"
)
_REACH = 400


def listed(document: Document) -> Iterator[Site]:
    """Yield the name of each value whose fields code goes through, to make text of their names."""
    formats, text = Formats.of(document.kind), document.text
    for found in (one for pattern in formats.value_listings for one in pattern.finditer(text)):
        function = places.enclosing_callable(document, found.start())
        if function and function.name in Uses.of(document.kind).describing_methods:
            continue
        key = found.groupdict().get("key")
        # A comprehension uses the key before it binds it.
        start = document.line_span(document.line_of(found.start()))[0]
        end = min(found.end() + _REACH, function.end if function else len(text))
        is_text = key and re.search(_AS_TEXT.replace("KEY", re.escape(key)), text[start:end])
        field = found.groupdict().get("field")
        if is_text or (field and formats.takes_the_name_of(field, text[start:end])) or not (key or field):
            yield from value_of(document, found)


def value_of(document: Document, found: re.Match[str]) -> list[Site]:
    """Return the name that is the group `value` of a match."""
    is_own = found["value"] in ("", *Symbols.of(document.kind).self_names)
    first, last = found.span("value")
    return _own_type(document, [first]) if is_own else syntax.identifiers(document, first, last)


def within(document: Document, start: int, end: int) -> list[Site]:
    """Return the names in a span. The keyword `this` stands there under the name of its type."""
    names = list(syntax.identifiers(document, start, end)) if start < end else []
    keywords = set(places.selves(document, start, end)).difference(site.offset for site in names)
    return names + _own_type(document, sorted(keywords))


def whole(document: Document, start: int, end: int) -> Iterator[Site]:
    """Yield the names that stand for the value in a span or for an element of it, and not for a member."""
    text = document.text
    for site in within(document, start, end):
        is_a_part = text.startswith((".", "["), site.offset + len(site.word))
        is_an_argument = text.count("(", start, site.offset) > text.count(")", start, site.offset)
        if site.role in ("use", "call") and not (is_a_part or is_an_argument):
            yield site


def _own_type(document: Document, offsets: list[int]) -> list[Site]:
    """Return a site with the name of the type around some offsets, for each of them."""
    kind = places.enclosing(document, offsets[0]) if offsets else None
    while kind and kind.kind not in TYPE_KINDS:
        kind = kind.parent
    return [Site(kind.name, offset, "use") for offset in offsets if kind]
