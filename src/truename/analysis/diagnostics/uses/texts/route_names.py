"""The code that makes a URL from a route's name, where no route has that name or takes those arguments."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.texts import program_files, route_parameters
from truename.analysis.diagnostics.uses.use_sites import is_edited
from truename.analysis.diagnostics.versions import Change, changed_spans
from truename.analysis.libraries import QUOTED, Libraries, pattern_for
from truename.languages.semantics.checks import Checks
from truename.syntax import Site, arguments, readings
from truename.text.document import Document
from truename.workspace.call import Call

_MOST_NAMES = 1000
# A call or a template's tag that is given a route's name, perhaps after a namespace or a blueprint.
_REVERSING = re.compile(
    r"""(?:(?<![\w.])(?:\w+\.)?(?:reverse|reverse_lazy|redirect|url_for)\(\s*|\{%-? *url +)"""
    r"""["'](?P<space>(?:[\w-]+:)+|\w*\.)?(?P<name>[A-Za-z_][\w-]*)["'](?!\s*[%+.]\s*[\w(])"""
)
_NAMING = re.compile(r"""\b(?:name|endpoint) ?= ?["']([\w-]+)["']""")
# Code that gives routes names which it does not spell.
_MAKES_NAMES = re.compile(
    r"""\b(?:path|url|add_url_rule)\(.*\b(?:name|endpoint) ?= ?(?!["'][\w.-]+["'] *[,)])"""
)
# What a router or a generated admin site appends to a model's name.
_DERIVED = re.compile(r"-(?:list|detail)\Z|_view\Z")
# A router, which names a route after each action of a view.
_ROUTER = re.compile(r"(?i)router\w*\.register\(")
_REACH = 400


class _Reversal(NamedTuple):
    document: Document
    found: re.Match[str]

    @property
    def hit(self) -> Hit:
        return Hit(
            self.document, Site(self.found["name"], self.found.start("name"), "string"), reason="string"
        )


def find(call: Call, change: Change) -> Iterator[Hit]:
    """Yield those names, in the texts after the change. Blocks."""
    names: dict[str, None] = {}
    for old, new in change.pairs():
        if new and program_files.is_one(new):
            known = {one.found["name"] for one in _reversals([old])} if old else set()
            names |= {one.found["name"]: None for one in _reversals([new]) if one.found["name"] not in known}
            lost = (
                (old.text[start:end] for start, end in changed_spans(new, old))
                if old and old.kind.family
                else ()
            )
            names |= {name: None for text in lost for name in _NAMING.findall(text)}
    what = "names of routes were searched for; check a smaller change."
    for name in call.capped([*names], _MOST_NAMES, what):
        yield from _if_unknown(call, change, name)
    for document, route, earlier in route_parameters.changed_routes(change):
        now = route_parameters.placeholders(route)
        if earlier is not None and earlier != now and (name := _name_of(document, route)):
            users = _reversals_of(call, change, name)
            yield from (one.hit for one in users if _misfits(change, one, earlier, now))


def _reversals(documents: Iterable[Document]) -> Iterator[_Reversal]:
    for document in documents:
        is_read = Checks.of(document.kind).names_routes or document.kind.role == "template"
        for found in _REVERSING.finditer(document.text) if is_read else ():
            # Only Django's `redirect` takes a name. Any other takes a URL, which may be relative.
            is_a_url = "redirect(" in found[0] and "django" not in document.text
            if not is_a_url and not program_files.is_in_a_comment(document, found.start("name")):
                yield _Reversal(document, found)


def _reversals_of(call: Call, change: Change, name: str) -> list[_Reversal]:
    return [one for one in _reversals(program_files.holding(call, change, name)) if one.found["name"] == name]


def _if_unknown(call: Call, change: Change, name: str) -> Iterator[Hit]:
    """Yield the uses of a name that neither the project nor a dependency gives to anything."""
    users = [one for one in _reversals_of(call, change, name) if one.found["space"] != "admin:"]
    if not users or _DERIVED.search(name):
        return
    code = [one for one in program_files.holding(call, change, name) if Checks.of(one.kind).names_routes]
    asking = {one.hit.key for one in users}
    for document in code:
        given = (found.start(1) for found in re.finditer(rf"""["']({re.escape(name)})["']""", document.text))
        if any((document.path, offset) not in asking for offset in given):
            return
    # Flask names a route after its function, and an extension after its class.
    if any("url_for" in one.found[0] for one in users) and any(_declaring(call, change, name)):
        return
    if not _may_be_made(call, change, name, code):
        yield from (replace(one.hit, reason="unknown") for one in users)


def _declaring(call: Call, change: Change, name: str) -> Iterator[Site]:
    for document in program_files.holding(call, change, name):
        yield from (site for site in readings.text_sites(document, name) if site.role == "declaration")
    classes = re.compile(rf"(?i)\bclass {re.escape(name)}\b")
    for document in filter(None, map(change.new, call.snapshot.spelling(name))):
        yield from (Site(name, one.start(), "declaration") for one in classes.finditer(document.text))


def _may_be_made(call: Call, change: Change, name: str, code: list[Document]) -> bool:
    """Return whether a dependency may have a route of some name, or the project may put the name together."""
    words = ("urlpatterns", "add_url_rule", "Flask")
    routing = [one for word in words for one in program_files.holding(call, change, word) if one.kind.family]
    if not routing or any(_MAKES_NAMES.search(one.text) for one in routing):
        return True
    if "-" in name and any(
        _ROUTER.search(one.text) for one in program_files.holding(call, change, "register")
    ):
        return True
    libraries = Libraries(call, (code or routing)[0].path)
    if any(Libraries(call, one.path).missing() for one in routing):
        return True
    naming = pattern_for(name, rf"(?:name|endpoint) ?= ?{QUOTED}", r"\.route\([^@]*def NAME\(")
    return bool(libraries.spelling(name, naming, libraries.installed(standard=False)))


def _name_of(document: Document, route: re.Match[str]) -> str:
    """Return the name that a route's call gives it, or else that of the function which it decorates."""
    opening = document.text.rfind("(", max(0, route.start() - _REACH), route.start())
    given = _NAMING.search(document.text, *arguments.span_after(document, opening)) if opening >= 0 else None
    around = syntax.enclosing(document, route.start())
    return given[1] if given else around.name if around and route.start() < around.signature[0] else ""


def _misfits(change: Change, user: _Reversal, earlier: set[str], now: set[str]) -> bool:
    """Return whether a use names a placeholder that has gone, or was written for another number of them."""
    document, found = user
    if found[0].startswith("{"):
        end = document.text.find("%}", found.end())
    else:
        end = arguments.span_after(document, document.text.index("(", found.start()))[1]
    keywords = set(re.findall(r"""\b(\w+)(?:=|["']:)""", document.text[found.end() : end]))
    is_outdated = len(earlier) != len(now) and not (now <= keywords or is_edited(change, user.hit))
    return is_outdated or not keywords.isdisjoint(earlier - now)
