"""The texts that tests expect of a language's own printer, which shows a value with its fields' names."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterator

from truename.analysis.audit import text_sites
from truename.analysis.audit.findings import Findings
from truename.analysis.audit.usage import Hit
from truename.analysis.symbols import places
from truename.languages.semantics.formats import Formats
from truename.languages.semantics.testing import Testing
from truename.syntax import CODE_ROLES, Site, readings
from truename.text.document import Document

_RECORDED = re.compile(r"\.(?:snap|golden|expected|stdout|stderr)\Z")
# What precedes a comment that gives the output of an example.
_OUTPUT = re.compile(r"(?i)// (?:unordered )?output:.*(?:\n\s*//.*)*\Z")
_REACH = 2000


async def find(found: Findings) -> list[Hit]:
    """Return the sites such as `size` in `"Cart { size: 1 }"`, in tests and in their recorded output."""
    main = found.main
    pattern = main.declaration and Formats.of(main.document.kind).printed(main.document, main.declaration)

    def search(printed: re.Pattern[str]) -> Iterator[Hit]:
        for document in text_sites.mentioning(found.call, main, main.name):
            if _RECORDED.search(document.path) or document.kind.family == main.document.kind.family:
                sites = (
                    Site(main.name, one.start("name"), "string") for one in printed.finditer(document.text)
                )
                yield from (
                    Hit(document, one, reason="string") for one in sites if _is_expected(document, one)
                )

    return await asyncio.to_thread(list, search(pattern)) if pattern else []


def _is_expected(document: Document, site: Site) -> bool:
    """Return whether a site is in a file of recorded output, or in a text that a test compares."""
    if not document.kind.family:
        return True
    written = places.site_at(document, site.offset)
    if written and written.role in CODE_ROLES:
        return False
    if readings.is_in_a_comment(document, site.offset):
        return bool(_OUTPUT.search(document.text, max(0, site.offset - _REACH), site.offset))
    return Testing.of(document.kind).is_test_code(document.path, places.enclosing(document, site.offset))
