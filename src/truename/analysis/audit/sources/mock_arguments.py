"""Where tests spell a parameter's name for a mock of its function, which no checker ties to it."""

from __future__ import annotations

from collections.abc import Iterator

from truename.analysis.audit import text_sites
from truename.analysis.audit.usage import Hit, Usage
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place
from truename.languages.semantics.mocks import Mocks
from truename.languages.semantics.scopes import Scopes
from truename.languages.semantics.testing import Testing
from truename.syntax import Site
from truename.syntax.textual import has_word
from truename.text.document import Document
from truename.workspace.call import Call


def find(
    call: Call, parameter: Place, function: Place, usage: Usage, *, is_passed_by_name: bool
) -> list[Hit]:
    """Return the sites in what tests expect of the function's calls, and in its replacements. Blocks."""
    assert function.declaration
    name = function.declaration.scope[-1] if function.kind == "constructor" else function.name
    sites_of_it = [hit.site for hit in (*usage.hits, *usage.possible)]
    names = {
        name,
        *(site.word for site in sites_of_it),
        *(site.alias[0] for site in sites_of_it if site.alias),
    }
    hits: list[Hit] = []
    for path in text_sites.files_of_family(call, parameter, parameter.name):
        document = call.document(path)
        if Testing.of(document.kind).is_test_code(path) and name in document.text:
            sites, mocks = places.sites(document, parameter.name), Mocks.of(document.kind)
            expected = (site for site in sites if mocks.expects(document, site))
            ours = (site for site in expected if (mocks.expected_of(document, site) or names) & names)
            hits += (Hit(document, site, reason="indirect") for site in ours)
            if is_passed_by_name:
                replacing = _in_replacements(document, parameter, name)
                hits += (Hit(document, site, reason="protocol") for site in replacing)
    return hits


def _in_replacements(document: Document, parameter: Place, function: str) -> Iterator[Site]:
    """Yield the sites of the same parameter in the functions and lambdas that a test puts in ours' place."""
    text, word = document.text, parameter.name
    spans = Mocks.of(document.kind).replacements(document, function)
    spans += [
        declared.signature
        for declared in places.declarations(document)
        if declared.kind == "function" and any(has_word(text[slice(*s)], declared.name) for s in spans)
    ]
    sites = places.sites(document, word)
    for bound in (site for site in sites if site.role == "binding"):
        if (document.path, bound.offset) != parameter.key and any(a <= bound.offset < b for a, b in spans):
            offsets = Scopes.of(document.kind).offsets_of_local(document, word, bound.offset)
            yield from (site for site in sites if site.offset in offsets)
