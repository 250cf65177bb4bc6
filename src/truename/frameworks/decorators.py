"""The decorators of Flask and click, which pass by keyword what their strings name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from truename import syntax
from truename.frameworks.base import Declared, Framework, Mismatch, Project
from truename.languages.semantics.parameters import Parameter
from truename.languages.semantics.signatures import Signatures
from truename.syntax import Site

_DECORATOR = re.compile(r"^[ \t]*@(?:\w+\.)*(\w+)", re.MULTILINE)
_STRING = re.compile(r"""r?(["'])([^"'\n]*)\1""")
_PLACEHOLDER = r"<(?:\w+(?:\([^)]*\))?:)?(NAME)>"
_ROUTES = ("route", "get", "post", "put", "patch", "delete")
_OPTIONS = ("option", "argument")
_COMMANDS = ("command", "group")


class Decorator(NamedTuple):
    # Its last name.
    name: str
    # The plain strings that its arguments start with.
    strings: list[Site]
    # Its other arguments as they are written, by their keywords. "" has the last one with none.
    others: dict[str, str]


def of(function: Declared) -> list[Decorator]:
    """Return the decorators of a declaration, the outermost first."""
    document, declared = function
    line = document.line_span(document.line_of(declared.start))[0]
    found = []
    for mark in _DECORATOR.finditer(document.text, line, declared.signature[0]):
        listed = Signatures.of(document.kind).arguments(document, Site(mark[1], mark.start(1), "call"))
        strings: list[Site] = []
        others: dict[str, str] = {}
        for one in listed.arguments if listed else ():
            string = None if one.keyword or others else _STRING.fullmatch(document.text, *one.value)
            if string:
                strings.append(Site(string[2], string.start(2), "string"))
            else:
                others[one.keyword] = document.text[slice(*one.value)]
        found.append(Decorator(mark[1], strings, others))
    return found


def parameters(function: Declared) -> list[tuple[Parameter, Site]]:
    """Return the parameters of a function, but for its receiver, each with the site of its name."""
    document, declared = function
    listed = Signatures.of(document.kind).parameters(document, declared)
    return [
        (one, Site(one.name, document.text.index(one.name, listed.items[one.index or 0][0]), "binding"))
        for one in (listed.parameters if listed else ())
        if listed and one.kind != "receiver"
    ]


def unmatched(function: Declared, given: list[Site]) -> tuple[list[Site], list[Site]]:
    """Return the names among those given that a function does not take, and the parameters left empty."""
    listed = parameters(function)
    takes_any = any(one.kind == "keywords" for one, _ in listed)
    taken, names = {one.name for one, _ in listed}, {site.word for site in given}
    return (
        [site for site in given if not (takes_any or site.word in taken)],
        [site for one, site in listed if not (one.optional or one.name in names)],
    )


class Flask(Framework):
    def mismatch(self, project: Project, function: Declared) -> Mismatch | None:
        if function.declaration.kind != "function" or not _imports(function) & {"flask", "quart"}:
            return None
        marks = of(function)
        routes = [one for one in marks if one.name in _ROUTES and one.strings and not one.others.get("")]
        if not routes:
            return None
        pattern = re.compile(_PLACEHOLDER.replace("NAME", r"\w+"))
        given = [
            Site(found[1], route.strings[0].offset + found.start(1), "string")
            for route in routes
            for found in pattern.finditer(route.strings[0].word)
        ]
        untaken, empty = unmatched(function, given)
        options = " ".join(text for route in routes for text in route.others.values())
        # An extension may fill a parameter by its class.
        typed = {one.name for one, _ in parameters(function) if re.search("[A-Z]", one.type)}
        sites = [
            *(() if project.containing("url_value_preprocessor") else untaken),
            *(one for one in empty if not (one.word in typed or one.word in options)),
        ]
        others = frozenset(one.name for one in marks if one not in routes)
        return Mismatch([site for site in sites if not _is_in_a_prefix(project, site)], others)


class Click(Framework):
    def mismatch(self, project: Project, function: Declared) -> Mismatch | None:
        modules = _imports(function)
        if not (modules & {"click", "rich_click"}) or "typer" in modules:
            return None
        marks = of(function)
        options = [one for one in marks if one.name in _OPTIONS and one.strings and "" not in one.others]
        commands = [
            one for one in marks if one.name in _COMMANDS and {"cls", "params"}.isdisjoint(one.others)
        ]
        if not commands:
            return None
        untaken, empty = unmatched(function, [site for one in options for site in _stored_as(one)])
        others = frozenset(one.name for one in marks if one not in (*options, *commands))
        return Mismatch([*untaken, *empty], others)


def _imports(function: Declared) -> set[str]:
    return {one.module.partition(".")[0] for one in syntax.imports(function.document)}


def _is_in_a_prefix(project: Project, parameter: Site) -> bool:
    """Return whether a name is a placeholder outside any decorator, as in the prefix of a blueprint."""
    pattern = re.compile(rf"(?m)^(?![ \t]*[@\"']).*{_PLACEHOLDER.replace('NAME', parameter.word)}")
    paths = project.containing(parameter.word) if parameter.role == "binding" else ()
    return any(pattern.search(project.document(path).text) for path in paths)


def _stored_as(option: Decorator) -> Iterator[Site]:
    """Yield the keyword of an option: the string that is a name, or else the first of its longest flags."""
    if option.others.get("expose_value", "True") == "True":
        plain = [one for one in option.strings if one.word.isidentifier() and option.name == "option"]
        flag = max(option.strings, key=lambda one: one.word.startswith("--"))
        name = flag.word.partition("/")[0].strip().lstrip("-+").replace("-", "_").lower()
        yield plain[0] if plain else Site(name, flag.offset, "string")
