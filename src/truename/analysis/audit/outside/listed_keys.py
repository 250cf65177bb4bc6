"""The values whose fields code goes through, to make text or an argument of each one's name."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.analysis.symbols import places
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.uses import Uses
from truename.text.document import Document

# KEY is put in a string, respelled, or given to a method that does not merely look for it.
_AS_TEXT = (
    r"\$\{KEY\}|(?<=[\"'\w =:-])\{KEY\}(?=\S)|[\"'] \+ KEY\b|\bKEY \+ [\"']"
    r"|\bKEY\.(?:to[UL]\w+|upper|lower|replace\w*)\("
    r"|(?<!console)(?<!log)(?<!logger)\.(?!has|includes|indexOf|get\(|pop|delete|defineProperty|call)\w+\(KEY[,)]"
)
_REACH = 400


def spans(document: Document) -> Iterator[tuple[int, int]]:
    """Yield where the name of each such value stands. A loop that only copies or compares is left out."""
    formats, text = Formats.of(document.kind), document.text
    for found in (one for pattern in formats.value_listings for one in pattern.finditer(text)):
        function = places.enclosing_callable(document, found.start())
        if function and function.name in Uses.of(document.kind).describing_methods:
            continue
        key = found.groupdict().get("key")
        # A comprehension uses the key before it binds it.
        start = document.line_span(document.line_of(found.start()))[0]
        end = min(found.end() + _REACH, function.end if function else len(text))
        if key is None or re.search(_AS_TEXT.replace("KEY", re.escape(key)), text[start:end]):
            yield found.span("value")
