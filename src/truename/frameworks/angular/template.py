"""What a name is to the Angular template in which it stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`"""
_ATTRIBUTE = re.compile(r"""(?P<name>[^\s=<>"'/]+)(?:\s*=\s*(?:"(?P<a>[^"]*)"|'(?P<b>[^']*)'))?""")
# The parts of a template that hold code, and the comments that only seem to.
_PART = re.compile(
    rf"""<!--.*?-->|<(?P<tag>[a-zA-Z][\w:-]*)(?P<attributes>(?:[^<>"']|"[^"]*"|'[^']*')*)>"""
    rf"|\{{\{{(?P<text>.*?)\}}\}}|@let\s+[\w$]+\s*=(?P<let>(?:{_STRING}|[^;'\"`])*);"
    rf"|@(?:if|else if|for|switch|case)\s*\((?P<block>(?:{_STRING}|[^'\"`])*?)\)\s*\{{",
    re.DOTALL,
)
_INTERPOLATION = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
_BOUND = re.compile(r"[\[(*]|bind(?:on)?-|on-")
# Each way in which a template declares a variable of its own, which hides a member.
_LOCAL = (
    r"(?:#|\bref-|\blet[-\s]+|\bas\s+|@for\s*\(\s*)NAME(?![\w$])"
    r"|(?<![\w$.])NAME(?:\s*=\s*\$|[\w$\s,]*\)?\s*=>)"
)
_CHAIN = re.compile(r"(?:(?<![\w$.])[A-Za-z_$][\w$]*(?:[?!]?\.))*\Z")


class Role(NamedTuple):
    # A "path" starts at the component, an "attribute" belongs to a tag, and "other" names no member at all.
    kind: Literal["path", "attribute", "other"]
    # The members that lead to it from the component, or the name of the tag.
    leading: tuple[str, ...] = ()


def role_of(template: str, offset: int, word: str) -> Role | None:
    """Return what the word at an offset of a template is, or None if that is not sure."""
    part = next((one for one in _PART.finditer(template) if one.start() <= offset < one.end()), None)
    if part is None or "ngNonBindable" in template:
        return None
    if part["tag"] and _is_whole_attribute(template, part, offset, word):
        return Role("attribute", (part["tag"],))
    code = next(((start, end) for start, end in _expressions(template, part) if start <= offset < end), None)
    if code is None:
        return None
    role = _in_expression(template[code[0] : offset], template[offset + len(word) : code[1]])
    if role is None or role.kind != "path" or role.leading[:1] == ("this",):
        return role and role._replace(leading=role.leading[1:])
    first = re.escape((*role.leading, word)[0])
    return None if re.search(_LOCAL.replace("NAME", first), template) else role


def _is_whole_attribute(template: str, tag: re.Match[str], offset: int, word: str) -> bool:
    """Return whether a word is the name of an attribute that sets an input or listens to an output."""
    attributes = _ATTRIBUTE.finditer(template, *tag.span("attributes"))
    return any(
        one.start() <= offset < one.end("name") and one["name"] in (word, f"[{word}]", f"({word})")
        for one in attributes
    )


def _expressions(template: str, part: re.Match[str]) -> Iterator[tuple[int, int]]:
    """Yield the spans of code in one part of a template."""
    yield from (part.span(group) for group in ("text", "let", "block") if part[group])
    for attribute in _ATTRIBUTE.finditer(template, *part.span("attributes")) if part["tag"] else ():
        value = max(attribute.span("a"), attribute.span("b"))
        if _BOUND.match(attribute["name"]):
            yield value
        elif value[0] >= 0:
            yield from (one.span(1) for one in _INTERPOLATION.finditer(template, *value))


def _in_expression(before: str, after: str) -> Role | None:
    """Return the role of a word, given the code on its two sides."""
    before = re.sub(_STRING, "''", before)
    if re.search(r"""['"`]""", before.replace("''", "")):
        return None
    chain = _CHAIN.search(before)
    assert chain
    outer, follows = before[: chain.start()].rstrip(), after.lstrip()[:1]
    is_part = before.endswith("$") or after.startswith("$")
    if is_part or (outer.endswith("|") and not outer.endswith("||")):
        return Role("other")
    # A dot leads to a member of a call's result, and a semicolon may lead to a keyword, such as `track`.
    is_keyword = outer.endswith(";") and not chain[0] and bool(re.match(r"\s*:|\s+[\w$]", after))
    is_key = outer.endswith(("{", ",")) and _innermost_bracket(outer) == "{" and follows in (":", ",", "}")
    if outer.endswith(".") or is_keyword or (is_key and not chain[0]):
        return None
    return Role("path", tuple(re.findall(r"[\w$]+", chain[0])))


def _innermost_bracket(code: str) -> str:
    """Return the last bracket that some code leaves open, or ""."""
    opened = [""]
    for bracket in re.findall(r"[()\[\]{}]", code):
        opened = [*opened, bracket] if bracket in "([{" else opened[:-1] or [""]
    return opened[-1]
