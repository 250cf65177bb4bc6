"""The mocks that a Python test gets from `patch`, and the variables that hold them."""

from __future__ import annotations

import re
from typing import NamedTuple

from truename import syntax
from truename.languages.semantics.signatures import Signatures
from truename.syntax import CALLABLE_KINDS, Declaration
from truename.text.document import Document

_PATCH = re.compile(
    r"""(?<![\w.])(?:\w+\.)*patch(?:\.object)?\(\s*(?:[\w.]+,\s*)?["'](?:\w+\.)*(?P<name>\w+)["']"""
    r"(?P<options>(?:[^()]|\([^()]*\))*)\)(?: as (?P<variable>\w+)(?=[,:\s]))?"
)
_DECORATOR = re.compile(r"patch(?:\.object)?\Z")
_ASSIGNED = re.compile(r"\s*(\w+) = ")
# With an object of its own in the function's place, `patch` makes no mock.
_GIVES_NO_MOCK = re.compile(r"\A\s*,\s*+(?!\w+=|\Z)|\bnew=")


class Patch(NamedTuple):
    # The name that it replaces, and where that is written.
    name: str
    offset: int
    # What follows that name among its arguments.
    options: str
    # The variable that holds the mock: "" if none does, and None if that is not known.
    variable: str | None


def test_around(document: Document, offset: int) -> Declaration | None:
    """Return the function in whose decorators or body an offset is."""
    around = syntax.enclosing(document, offset)
    return around if around and around.kind in CALLABLE_KINDS else None


def of(document: Document, test: Declaration) -> list[Patch]:
    """Return the patches in a function's decorators and body."""
    found = list(_PATCH.finditer(document.text, test.start, test.end))
    decorating = [one for one in found if one.start() < test.signature[0]]
    variables: dict[int, str | None] = {}
    listed = Signatures.of(document.kind).parameters(document, test)
    if listed and len(decorating) == sum(bool(_DECORATOR.search(one)) for one in test.decorators):
        # The lowest decorator fills the first parameter.
        giving = (one.start() for one in reversed(decorating) if not _GIVES_NO_MOCK.search(one["options"]))
        names = (one.name for one in listed.parameters if one.has_position)
        variables |= zip(giving, names, strict=False)
    variables |= {one.start(): _variable(document, one) for one in found if one not in decorating}
    return [
        Patch(one["name"], one.start("name"), one["options"], variables.get(one.start())) for one in found
    ]


def _variable(document: Document, patch: re.Match[str]) -> str | None:
    before = document.text[document.line_span(document.line_of(patch.start()))[0] : patch.start()]
    after = document.text[patch.end() : patch.end() + 1]
    if patch["variable"]:
        return patch["variable"]
    if after in "\r\n" and (assigned := _ASSIGNED.fullmatch(before)):
        return assigned[1]
    return "" if (before.strip(), after) in (("with", ":"), ("", "\n"), ("", "\r"), ("", "")) else None
