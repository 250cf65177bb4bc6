"""A shell script names the scripts that it sources by their paths."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.languages.semantics.moves import Context, Moves, OwnPlace
from truename.text.comma_list import line_start
from truename.text.document import Document

_OWN_PLACE = re.compile(r"\bBASH_SOURCE\b|\b(?:dirname|realpath|readlink)\b[^\n]*?\$\{?0\b|\$\{0%")


class BashMoves(Moves):
    imports_by_path = True
    words_are_paths = True

    def own_places(self, document: Document) -> Iterator[OwnPlace]:
        for found in _OWN_PLACE.finditer(document.text):
            line = document.text[line_start(document.text, found.start()) :].partition("\n")[0]
            if self.context(document, found.start()) != "comment":
                yield OwnPlace(found.start(), found[0], max(line.count("dirname"), 1) + line.count("/.."))

    def context(self, document: Document, offset: int) -> Context:
        """Each word of a command is a string, in quotes or not."""
        before = document.text[line_start(document.text, offset) : offset]
        return "comment" if re.search(r"(?:^|\s)#", before) else "string"
