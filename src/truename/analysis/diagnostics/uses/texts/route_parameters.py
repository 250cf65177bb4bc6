"""The handlers that still take a route's parameter under the name that the route has given up."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.analysis.symbols import places
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration, Site, arguments
from truename.text.document import Document
from truename.text.paths import folder_of
from truename.workspace.call import Call

# A placeholder in a plain string with a slash: `<int:id>`, `(?P<id>`, `/{id}` or `/:id`.
_ROUTE = re.compile(r"""(?<![f\w])r?(["'])(?=[^"'\s]*[/<])([^"'\s]+)\1""")
_PLACEHOLDER = re.compile(r"<(?:\w+:)?(\w+)>|(?<=/)\{(\w+)(?::\w+)?\}|(?<=/):(\w+)")
# What precedes a name that is taken from the parameters of a request.
_OF_PARAMETERS = re.compile(
    r"""(?i:params?|kwargs|vars(?:\(\w+\))?|PathValue)(?:\.|(?:\[|\.get\(|\((?:\w+, )?)["'])\Z"""
)
_REACH = 300


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield the first site of the old name in each handler, in the texts after the change. Blocks."""
    for old, new in change.pairs():
        if not (old and new and new.kind.family):
            continue
        earlier = {_shape(one): _names(one) for one in _routes(old, changed_spans(new, old))}
        for route in _routes(new, changed_spans(old, new)):
            for name in sorted(earlier.get(_shape(route), set()) - _names(route)):
                for document, start, end in _handlers(call, change, new, route):
                    sites = (site for site in places.sites(document, name) if start <= site.offset < end)
                    taking = next((site for site in sites if _takes_it(document, site)), None)
                    yield from [Hit(document, taking, reason="silent")] if taking else ()


def _routes(document: Document, spans: list[tuple[int, int]]) -> Iterator[re.Match[str]]:
    return (one for span in spans for one in _ROUTE.finditer(document.text, *span) if _names(one))


def _names(route: re.Match[str]) -> set[str]:
    return {"".join(groups) for groups in _PLACEHOLDER.findall(route[2])}


def _shape(route: re.Match[str]) -> str:
    return _PLACEHOLDER.sub("*", route[2])


def _handlers(
    call: Call, change: Change, document: Document, route: re.Match[str]
) -> Iterator[tuple[Document, int, int]]:
    """Yield the spans of the function that a route decorates, or of what the route's call holds and names."""
    around = syntax.enclosing(document, route.start())
    if around and route.start() < around.signature[0]:
        yield document, around.start, around.end
        return
    opening = document.text.rfind("(", max(0, route.start() - _REACH), route.start())
    start, end = arguments.span_after(document, opening) if opening >= 0 else (0, 0)
    yield document, start, end
    named = syntax.identifiers(document, route.end(), min(end, route.end() + _REACH)) if end else ()
    for word in dict.fromkeys(site.word for site in named if site.role == "use"):
        paths = (
            path for path in call.snapshot.containing(word) if call.kind(path).family == document.kind.family
        )
        found = [(d, one) for d in filter(None, map(change.new, paths)) for one in _declaring(d, word)]
        # Of several namesakes, the one beside the route is meant.
        near = [(d, one) for d, one in found if folder_of(d.path) == folder_of(document.path)]
        yield from ((d, one.start, one.end) for d, one in near or found)


def _declaring(document: Document, word: str) -> list[Declaration]:
    return [one for one in syntax.outline(document) if one.name == word and one.kind in ("function", "class")]


def _takes_it(document: Document, site: Site) -> bool:
    """Return whether a site is a parameter, or a member or a key of a request's parameters."""
    if site.role == "binding" and Uses.of(document.kind).names_arguments:
        function = places.enclosing_callable(document, site.offset)
        return function is not None and site.offset < function.signature[1]
    return bool(_OF_PARAMETERS.search(document.text, max(0, site.offset - 24), site.offset))
