"""The strings of tests that only describe them, and so name no symbol."""

from __future__ import annotations

from truename.analysis.audit.usage import Use
from truename.analysis.symbols import places
from truename.languages.semantics.testing import Testing

_STATEMENT_REACH = 400


def names_something_beside_it(use: Use) -> bool:
    """Return whether a string in a test repeats its own keyword, or a parameter of the test."""
    document, site = use
    if not Testing.of(document.kind).is_test_code(document.path):
        return False
    if document.text.endswith((f'{site.word}="', f"{site.word}='"), 0, site.offset):
        return True
    function = places.enclosing_callable(document, site.offset) if document.kind.family else None
    if function is None or site.offset >= function.signature[0]:
        return False
    named = (other for other in places.sites(document, site.word) if other.role == "binding")
    return any(function.signature[0] <= other.offset < function.signature[1] for other in named)


def is_in_a_title(use: Use) -> bool:
    """Return whether a word stands in the title of a test, which only people read."""
    document, site = use
    testing = Testing.of(document.kind)
    if testing.before_title is None or not testing.is_test_code(document.path):
        return False
    start = max(0, site.offset - _STATEMENT_REACH)
    quote = max(document.text.rfind(mark, start, site.offset) for mark in "\"'`")
    return bool(testing.before_title.search(document.text, start, quote + 1))
