"""The requests that still use an HTTP method which their route no longer serves."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.versions import Change
from truename.languages.semantics.testing import Testing
from truename.syntax import Site
from truename.text.document import Document
from truename.workspace.call import Call

_METHOD = "(?i:get|post|put|patch|delete)"
# A decorator or a router's call with a path. The method is in its name, before the path, or listed after it.
_ROUTE = re.compile(
    rf"""(?:@(?:[\w.]+\.)?|\b(?:app|r|e|mux|\w*(?:[rR]outer|[gG]roup))\.)
    (?:(?P<named>{_METHOD})(?:Mapping)?|(?P<any>route|api_route|Handle(?:Func)?))\(\s*(?:(?:value|path)\s*=\s*)?
    ["'](?:(?P<leading>[A-Z]+)\ )?(?P<path>[^"'\s]*)["']
    (?:[^()]*?(?:methods\s*=\s*[\[({{]|\)\.Methods\()(?P<listed>[^\])}}]*))?""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"[<{:*].*")
# Code that makes a request, up to the URL; and the option or the attribute that gives one its method.
_REQUEST = re.compile(rf"""(?:[.-]({_METHOD})(?:<[^()]*>)?[(=]|["']({_METHOD})["'],)\s*f?\Z""")
_OPTION = re.compile(rf"""\b(?i:method|type)["']?\s*[:=]\s*["']({_METHOD})["']""")
_REACH = 120


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield the URLs of those requests, in the texts after the change. Blocks."""
    for old, new in change.pairs():
        if not (old and new and old.kind.family) or Testing.of(old.kind).is_test_code(old.path):
            continue
        now = _routes(new)
        for method, path in sorted(_routes(old) - now):
            if any(path == kept for _, kept in now):
                yield from _requests(call, change, method, path)


def _routes(document: Document) -> set[tuple[str, str]]:
    """Return the method and the path of each route of a file. One that serves any method has "*"."""
    routes = set()
    for found in _ROUTE.finditer(document.text):
        written = found["named"] or found["leading"] or found["listed"]
        methods = re.findall(_METHOD, written) if written else ["get" if found["any"].islower() else "*"]
        # Without a slash, `r.get("key")` reads a store.
        is_a_path = found[0][0] == "@" or found["path"][:1] in ("", "/")
        if is_a_path and not program_files.is_in_a_comment(document, found.start()):
            routes |= {(method.upper(), found["path"].strip("/")) for method in methods or "*"}
    return routes


def _requests(call: Call, change: Change, method: str, path: str) -> Iterator[Hit]:
    """Yield the requests for a path by a method, unless some route that may get them still serves it."""
    segments = path.split("/")
    word = next((one for one in reversed(segments) if not _PLACEHOLDER.match(one)), "")
    holding = [*program_files.holding(call, change, word)]
    code = (one for one in holding if one.kind.family and not Testing.of(one.kind).is_test_code(one.path))
    serving = {route for one in code for route in _routes(one)}
    if (method, path) in serving or ("*", path) in serving:
        return
    parts = ("[^/\"'`]+" if _PLACEHOLDER.match(one) else re.escape(one) for one in segments)
    url = re.compile(rf"""["'`][^"'`\s]*?/({"/".join(parts)})/?(?:\?[^"'`]*)?["'`]""")
    for document in holding:
        for found in url.finditer(document.text):
            if _method_of(found) == method and not program_files.is_in_a_comment(document, found.start(1)):
                yield Hit(document, Site(found[1], found.start(1), "string"), reason="dropped")


def _method_of(url: re.Match[str]) -> str:
    """Return the method that the code around a URL gives its request, or ""."""
    before, after = (
        url.string[max(url.start() - _REACH, 0) : url.start()],
        url.string[url.end() : url.end() + _REACH],
    )
    if request := _REQUEST.search(before):
        return (request[1] or request[2]).upper()
    option = _OPTION.search(re.split(r"[(<;]", before)[-1] + re.split(r"[)>;]", after)[0])
    return option[1].upper() if option else "GET" if before.endswith(("fetch(", "href=")) else ""
