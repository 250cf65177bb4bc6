"""JSON with comments and trailing commas: reading it, and editing it with the rest left as it was.

Comments and trailing commas are overwritten with spaces, so every offset in the plain JSON that results
is also an offset in the user's text.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

# Object keys and array indexes, from the top down.
Keys = Sequence[str | int]

_STRING = r'"(?:[^"\\\r\n]++|\\.)*+"?'
_COMMENTS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?(?:\*/|\Z))", re.DOTALL)
# A comma straight after an opening bracket trails nothing: it stays, and is an error.
_COMMAS = re.compile(rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])", re.DOTALL)
_KEYS_AND_BRACES = re.compile(rf"({_STRING})(\s*+:)?|[{{}}]")
_SPACE = re.compile(r"[ \t\r\n]*")
_BLANKS = " \t\r\n"
_DECODER = json.JSONDecoder()


def loads(text: str) -> Any:
    """Return the value of a text. Raises `json.JSONDecodeError`, with the line and column in `text`."""
    plain = _without_trailing_commas(_without_comments(text))
    try:
        return json.loads(plain)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise json.JSONDecodeError("Nested too deeply", plain, 0) from None
    except ValueError:
        raise json.JSONDecodeError("A number has too many digits", plain, 0) from None


def is_blank(text: str) -> bool:
    """Return whether there is nothing but white space and comments."""
    return not _without_comments(text).strip()


def has_comments(text: str) -> bool:
    return any(found[1] for found in _COMMENTS.finditer(text))


def keys(text: str) -> Iterator[tuple[int, str, int]]:
    """Yield each key of a valid text as it is written, after the offset of its object and before its own."""
    opened = []
    for found in _KEYS_AND_BRACES.finditer(_without_comments(text)):
        if found[0] == "{":
            opened.append(found.start())
        elif found[0] == "}":
            del opened[-1:]
        elif found[2] and opened:
            yield opened[-1], found[1][1:-1], found.start()


def put(text: str, keys: Keys, value: Any) -> str:
    """Set a value in a valid text. Missing objects are made, and an index past an array's end appends."""
    source = _Source(text)
    container = source.top()
    for depth, key in enumerate(keys):
        member = container.find(key)
        if member is None:
            for inner in reversed(keys[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return source.append(container, key, value)
        if depth == len(keys) - 1:
            written = source.spell(value, source.indent_at(member.start))
            return text[: member.value] + written + text[member.end :]
        container = source.container(member.value)
    raise ValueError("no keys")


def delete(text: str, keys: Keys) -> str:
    """Take a member out of a valid text, if it is there. Comments outside it stay."""
    source = _Source(text)
    if (found := source.find(keys)) is None:
        return text
    text = source.cut(*found)
    # An earlier member of the same name would come to light.
    return delete(text, keys) if isinstance(keys[-1], str) else text


def source_of(text: str, keys: Keys) -> str:
    """Return a value as it is written in a valid text. Empty if it is not there."""
    found = _Source(text).find(keys)
    return text[found[1].value : found[1].end] if found else ""


def _without_comments(text: str) -> str:
    def blank(found: re.Match[str]) -> str:
        comment = found[1]
        if comment is None:
            return found[0]
        if comment.startswith("/*") and not comment[2:].endswith("*/"):
            raise json.JSONDecodeError("Unterminated comment", text, found.start())
        return re.sub(r"[^\r\n]", " ", comment)

    # `json` counts lines by line feeds alone, and refuses a byte order mark.
    text = re.sub(r"\r(?!\n)", "\n", text)
    return _COMMENTS.sub(blank, " " + text[1:] if text.startswith("\ufeff") else text)


def _without_trailing_commas(text: str) -> str:
    return _COMMAS.sub(lambda found: " " if found[1] else found[0], text)


@dataclass(frozen=True, slots=True)
class _Member:
    key: str | int
    start: int
    value: int
    end: int
    comma: int | None


@dataclass(frozen=True, slots=True)
class _Container:
    """An object or an array, with the offsets of its brackets."""

    open: int
    close: int
    members: list[_Member]

    def find(self, key: str | int) -> _Member | None:
        """Return the member with this key. Of two with one name, the last counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.code = _without_comments(text)
        self.plain = _without_trailing_commas(self.code)
        line_end = re.search(r"\r\n|\r|\n", text)
        self.newline = line_end[0] if line_end else "\n"
        members = self.top().members
        self.step = (members and self.indent_at(members[0].start)) or "  "

    def skip(self, offset: int) -> int:
        found = _SPACE.match(self.code, offset)
        return found.end() if found else offset

    def top(self) -> _Container:
        return self.container(self.skip(0))

    def find(self, keys: Keys) -> tuple[_Container, _Member] | None:
        container = self.top()
        for key in keys[:-1]:
            if (member := container.find(key)) is None:
                return None
            container = self.container(member.value)
        member = container.find(keys[-1])
        return (container, member) if member else None

    def container(self, start: int) -> _Container:
        if self.code[start : start + 1] not in ("{", "["):
            raise ValueError("neither an object nor an array")
        members: list[_Member] = []
        at = self.skip(start + 1)
        while self.code[at] not in "]}":
            key: str | int = len(members)
            value = at
            if self.code[start] == "{":
                key, after = _DECODER.raw_decode(self.plain, at)
                value = self.skip(self.skip(after) + 1)
            end = _DECODER.raw_decode(self.plain, value)[1]
            after = self.skip(end)
            comma = after if self.code[after] == "," else None
            members.append(_Member(key, at, value, end, comma))
            at = after if comma is None else self.skip(comma + 1)
        return _Container(start, at, members)

    def indent_at(self, offset: int) -> str | None:
        """Return the white space before `offset`. None if something else stands before it on its line."""
        before = self.text[self.code.rfind("\n", 0, offset) + 1 : offset]
        return None if before.strip(" \t") else before

    def margin_of(self, offset: int) -> str:
        line = self.text[self.code.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def spell(self, value: Any, indent: str | None) -> str:
        """Return a value as JSON in ASCII, which every encoding can hold. One line if `indent` is None."""
        if indent is None:
            return json.dumps(value)
        return json.dumps(value, indent=self.step).replace("\n", self.newline + indent)

    def append(self, container: _Container, key: str | int, value: Any) -> str:
        text, last = self.text, container.members[-1] if container.members else None
        # After the last comment too, which belongs to what stands before it.
        at = len(text[: container.close].rstrip(_BLANKS))
        on_own_line = "\n" in self.code[at : container.close]
        margin = self.margin_of(container.open)
        indent: str | None = margin + self.step
        if last:
            indent = self.indent_at(last.start) or (indent if on_own_line else None)
        name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        added = (" " if indent is None else self.newline + indent) + name + self.spell(value, indent)
        if last is None:
            return text[:at] + added + ("" if on_own_line else self.newline + margin) + text[at:]
        if last.comma is not None:
            return f"{text[:at]}{added},{text[at:]}"
        return f"{text[: last.end]},{text[last.end : at]}{added}{text[at:]}"

    def cut(self, container: _Container, member: _Member) -> str:
        text = self.text
        start = len(text[: member.start].rstrip(_BLANKS))
        head, tail = text[:start], text[member.end :]
        if member.comma is not None:
            tail = text[member.end : member.comma] + text[member.comma + 1 :]
        elif len(container.members) > 1 and (comma := container.members[-2].comma) is not None:
            head = head[:comma] + head[comma + 1 :]
        if start == container.open + 1 and tail.lstrip(_BLANKS).startswith(("]", "}")):
            return head + tail.lstrip(_BLANKS)
        # What follows on the member's line must not slide up into a line comment.
        if not tail.lstrip(" \t").startswith(("\r", "\n")) and "\n" in self.code[start : member.start]:
            return head + text[start : member.start] + tail.lstrip(" \t")
        return head + tail
