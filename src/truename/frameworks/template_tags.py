"""The tags of a template in the syntax that Django, Jinja, Twig, Nunjucks and Liquid share."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from truename.syntax.dialect import words

_TAG = re.compile(
    r"""\{\#(?:(?!\{\#).)*?\#\}
    | \{%[-+~]?\s*(?P<literal>raw|verbatim|comment|doc)\b.*?\{%[-+~]?\s*end(?P=literal)\b.*?%\}
    | \{%[-+~]?\s*(?P<name>\w+)(?P<arguments>(?:(?!\{%).)*?)[-+~]?%\}
    | \{\{(?P<value>(?:(?!\{[{%]).)*?)\}\}""",
    re.DOTALL | re.VERBOSE,
)
# The tags that need an end: Django's, and those of any of these languages.
_OF_DJANGO = words("if for block with filter autoescape spaceless blocktrans blocktranslate verbatim comment")
_BLOCKS = _OF_DJANGO | words("macro call unless case capture embed apply raw")
_BRANCHES = words("else elif elsif elseif empty")
_WITH_CONTENT = re.compile(r"\s*\w+\s+(?!scoped|required)\S")
_FILTER = re.compile(r""""[^"]*"|'[^']*'|\|\s*(\w+)""")


class Tag(NamedTuple):
    """A statement, `{% name arguments %}`. A value, `{{ arguments }}`, has no name."""

    name: str
    offset: int
    arguments: str
    arguments_offset: int

    def filters(self) -> Iterator[tuple[str, int]]:
        """Yield the name and the offset of each filter among the arguments."""
        found = (one for one in _FILTER.finditer(self.arguments) if one[1])
        return ((one[1], self.arguments_offset + one.start(1)) for one in found)


def tags(text: str) -> Iterator[Tag]:
    """Yield the statements and values of a template, but for those in comments and in literal blocks."""
    for found in _TAG.finditer(text):
        if found["name"]:
            yield Tag(found["name"], found.start("name"), found["arguments"], found.start("arguments"))
        elif found["value"]:
            yield Tag("", found.start(), found["value"], found.start("value"))


def misnested(text: str) -> tuple[int, str] | None:
    """Return the offset of the first tag that lacks its start or its end, and a sentence that says so."""
    statements = [tag for tag in tags(text) if tag.name]
    ended = {tag.name.removeprefix("end") for tag in statements if tag.name.startswith("end")}
    if "" in ended:  # In some languages a bare `end` closes any block.
        return None
    # A library that Django loads may give any other name to a tag that has no end.
    blocks = _OF_DJANGO if any(tag.name == "load" for tag in statements) else _BLOCKS

    def needs_an_end(tag: Tag) -> bool:
        # In Twig, `{% block title page.title %}` is whole.
        return tag.name in blocks and not (tag.name == "block" and _WITH_CONTENT.match(tag.arguments))

    opened: list[Tag] = []
    for tag in statements:
        if tag.name.startswith("end"):
            name = tag.name.removeprefix("end")
            while opened and opened[-1].name != name and not needs_an_end(opened[-1]):
                opened.pop()
            if any(one.name == name for one in opened[:-1]) and opened[-1].name != name:
                return _unclosed(opened[-1])
            if opened and opened[-1].name == name:
                opened.pop()
            elif not name.startswith("_"):
                return tag.offset, f"`{tag.name}` has no `{name}` to close."
        elif tag.name in blocks or tag.name in ended:
            opened.append(tag)
        elif tag.name in _BRANCHES and not opened:
            return tag.offset, f"`{tag.name}` is in no block."
    return next(map(_unclosed, filter(needs_an_end, reversed(opened))), None)


def _unclosed(tag: Tag) -> tuple[int, str]:
    return tag.offset, f"`{tag.name}` is not closed: `end{tag.name}` is missing."
