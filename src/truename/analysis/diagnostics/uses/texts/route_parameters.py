"""The handlers that take a parameter which their route has given up, or lack one that it has gained."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.analysis.symbols import places
from truename.languages.semantics.signatures import Signatures
from truename.languages.semantics.uses import Uses
from truename.syntax import Declaration, Site, arguments
from truename.text.document import Document
from truename.text.paths import folder_of
from truename.workspace.call import Call

# A placeholder in a plain string with a slash: `<int:id>`, `(?P<id>`, `/{id}` or `/:id`.
_ROUTE = re.compile(r"""(?<![f\w])r?(["'])(?:[A-Z]+ )?(?=[^"'\s]*[/<])([^"'\s]+)\1""")
_PLACEHOLDER = re.compile(r"<(?:\w+:)?(\w+)>|(?<=/)\{(\w+)(?::\w+)?\}|(?<=/):(\w+)")
# What precedes a name that is taken from the parameters of a request.
_OF_PARAMETERS = re.compile(
    r"""(?i:params?|kwargs|vars(?:\(\w+\))?|PathValue|PathVariable)(?:\.|(?:\[|\.get\(|\((?:\w+, )?)["'])\Z"""
)
_REACH = 300


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield a site for each such handler, in the texts after the change. Blocks."""
    routes = [*changed_routes(change)]
    # A placeholder may have moved to the prefix under which its route is mounted.
    moved = {name for _, route, earlier in routes for name in placeholders(route) - (earlier or set())}
    for new, route, earlier in routes:
        if earlier is None or earlier == placeholders(route):
            continue
        lost, gained = earlier - placeholders(route), placeholders(route) - earlier
        for document, start, end in _handlers(call, change, new, route):
            for name in sorted(lost if gained else lost - moved):
                sites = (site for site in places.sites(document, name) if start <= site.offset < end)
                taking = next((site for site in sites if _takes_it(document, site)), None)
                yield from [Hit(document, taking, reason="silent")] if taking else ()
            if not lost and not (document is new and start <= route.start() < end):
                yield from _untaken(new, route, gained, document, syntax.enclosing(document, end - 1))


def changed_routes(change: Change) -> Iterator[tuple[Document, re.Match[str], set[str] | None]]:
    """Yield the routes on changed lines, each with the placeholders that it had, or None if it is new."""
    for old, new in change.pairs():
        if new and new.kind.family:
            dropped = [*_routes(old, changed_spans(new, old))] if old else []
            earlier = {key(one): placeholders(one) for key in (_line_without, _shape) for one in dropped}
            for route in _routes(new, changed_spans(old, new)):
                yield new, route, earlier.get(_shape(route), earlier.get(_line_without(route)))


def _untaken(
    routes: Document, route: re.Match[str], names: set[str], document: Document, handler: Declaration | None
) -> Iterator[Hit]:
    """Yield those placeholders in angle brackets, which are passed by keyword, that a function lacks."""
    is_plain = (
        handler
        and handler.kind == "function"
        and not handler.parent
        and Uses.of(document.kind).names_arguments
    )
    listed = Signatures.of(document.kind).parameters(document, handler) if handler and is_plain else None
    if listed and not any(one.is_variadic for one in listed.parameters):
        untaken = names - {one.name for one in listed.parameters}
        found = (one for one in _PLACEHOLDER.finditer(routes.text, *route.span()) if one[1] in untaken)
        yield from (Hit(routes, Site(one[1], one.start(1), "string"), reason="unmatched") for one in found)


def renames(change: Change, old: str, parameters: set[str]) -> bool:
    """Return whether a changed route has given up a name for some that a handler now has. Blocks."""
    routes = ((earlier or set(), placeholders(route)) for _, route, earlier in changed_routes(change))
    return any(old in before - after and after <= parameters for before, after in routes)


def fills(document: Document, offset: int, gained: set[str], lost: set[str]) -> bool:
    """Return whether a route on the line of an offset gives a handler its new parameters, and no old one."""
    routes = _routes(document, [document.line_span(document.line_of(offset))])
    return any(gained and gained <= names and names.isdisjoint(lost) for names in map(placeholders, routes))


def _routes(document: Document, spans: list[tuple[int, int]]) -> Iterator[re.Match[str]]:
    return (one for span in spans for one in _ROUTE.finditer(document.text, *span))


def placeholders(route: re.Match[str]) -> set[str]:
    """Return the names of a route's parameters."""
    return {"".join(groups) for groups in _PLACEHOLDER.findall(route[2])}


def _line_without(route: re.Match[str]) -> str:
    """Return the line of a route, less the route. Where that names no handler, the next line is added."""
    text = route.string
    before = text[text.rfind("\n", 0, route.start()) + 1 : route.start()].strip()
    lines = text[route.end() : route.end() + _REACH].split("\n")
    return before + (lines[0] if re.search(r"\w", lines[0]) and before[:1] != "@" else "".join(lines[:2]))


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
