"""The cells of a keyword-driven test that spell a function's name with spaces, as Robot Framework's do."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator

from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.languages.semantics.uses import Uses
from truename.syntax import Site, spelling
from truename.text.document import Document
from truename.workspace.call import Call

_TABLE_HEAD = re.compile(r"(?m)^\*+ ?(?:Settings?|Keywords?|Test Cases?|Tasks?) ?\*+")
# A cell lies between two spaces, a tab or a bar. Its library's name or a step's word may come first.
_CELL = r"(?im)(?:  |\t|\| )(?:\w+\.|(?:given|when|then|and|but) )?(NAME)(?=  |\t| \||\r?$)"


async def find(found: Findings) -> list[Hit]:
    """Return such cells for a public function, if some file of tables takes its module for a library."""
    main, uses = found.main, Uses.of(found.main.document.kind)
    is_public = main.declaration and uses.is_public(main.document, main.declaration)
    if not (is_public and main.kind in ("function", "method") and uses.has_dotted_modules):
        return []
    return await asyncio.to_thread(list, _cells(found.call, main.module_name, spelling.parts(main.name)))


def _cells(call: Call, module: str, words: list[str]) -> Iterator[Hit]:
    importing = _tables_holding(call, "Library")
    if not (words and any(module in document.text for document in importing)):
        return
    cell = re.compile(_CELL.replace("NAME", " ".join(map(re.escape, words))))
    for document in _tables_holding(call, words[0], words[0].capitalize(), words[0].upper()):
        for found in cell.finditer(document.text):
            yield Hit(document, Site(found[1], found.start(1), "string"), reason="compound")


def _tables_holding(call: Call, *words: str) -> list[Document]:
    paths = sorted({path for word in words for path in call.snapshot.mentioning(word)})
    documents = (call.document(path) for path in paths if call.kind(path).role == "other")
    return [document for document in documents if _TABLE_HEAD.search(document.text)]
