"""The types that JSDoc comments import, declare, use and give to code."""

from __future__ import annotations

import re
from collections.abc import Iterator

from truename.languages.semantics.import_statements import Binding

_COMMENT = re.compile(r"(?<![\w\"'`*/])/\*\*(?!/)[\s\S]*?\*/")
# The braces after a tag, which may hold two more levels of them.
_TYPE = re.compile(r"@(\w+)\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}\s*\[?([\w$]*)")
_INLINE_IMPORT = re.compile(r"""\bimport\(\s*["']([^"'\n]+)["']""")
_IMPORT_TAG = re.compile(r"""@import\s([^@"']*?)\sfrom\s*["']([^"'\n]+)["']""")
_IMPORTED_NAME = re.compile(r"(\*(?= as)|[\w$]+)(?: as ([\w$]+))?")
_DECLARING_TAG = re.compile(r"@(?:callback|typedef|template) +([\w$]+)")
_NAME = re.compile(r"""["'][^"']*["']|(?<![\w$.])([A-Za-z_$][\w$]*+)(?!\??:)""")
_ANY = re.compile(r"\s*(?:[*?]|any|unknown|[oO]bject|Function)\s*\Z")
_LINKS = ("link", "linkcode", "linkplain", "see")


def specifiers(text: str) -> Iterator[tuple[str, int]]:
    """Yield each module that a file's comments import types from, with its offset."""
    for comment in _comments(text) if "import" in text else ():
        yield from ((one[2], one.start(2)) for one in _IMPORT_TAG.finditer(text, *comment))
        for written in _TYPE.finditer(text, *comment):
            yield from ((one[1], one.start(1)) for one in _INLINE_IMPORT.finditer(text, *written.span(2)))


def imported(text: str) -> Iterator[Binding]:
    """Yield what the `@import` tags bind. Each offset is that of the module."""
    for tag in (tag for comment in _comments(text) for tag in _IMPORT_TAG.finditer(text, *comment)):
        listed = len(tag[1].partition("{")[0])
        for one in _IMPORTED_NAME.finditer(tag[1]):
            name = "" if one[1] == "*" else one[1] if one.start() > listed else "default"
            yield Binding(tag[2], name, one[2] or one[1], types_only=True, offset=tag.start(2))


def declared(text: str) -> set[str]:
    """Return the names of the types, and of the type parameters, that a file's comments declare."""
    typed = {one[3] for one in _types(text) if one[1] in ("typedef", "template")}
    return typed.union(*(_DECLARING_TAG.findall(text, *comment) for comment in _comments(text))) - {""}


def used(text: str) -> set[str]:
    """Return the bare names in the types of a file's comments."""
    return {name for one in _types(text) if one[1] not in _LINKS for name in _NAME.findall(one[2])} - {""}


def import_comment(binding: Binding, quote: str, *, as_a_tag: bool) -> str:
    """Return the comment that brings a type into a file."""
    module = f"{quote}{binding.module}{quote}"
    if not binding.name:
        return f"/** @import * as {binding.local} from {module} */"
    if as_a_tag:
        alias = "" if binding.name == binding.local else f" as {binding.local}"
        return f"/** @import {{ {binding.name}{alias} }} from {module} */"
    return f"/** @typedef {{import({module}).{binding.name}}} {binding.local} */"


def gives_a_type(text: str, start: int, tags: tuple[str, ...], name: str = "") -> bool:
    """Return whether the comment just before an offset has such a tag, for this name if one is given."""
    end = text.rfind("*/", 0, start)
    is_just_before = (
        end >= 0 and re.fullmatch(r"[\s\w.]*", text[end + 2 : start]) and text.count("\n", end, start) < 2
    )
    written = _TYPE.finditer(text, max(0, text.rfind("/**", 0, end)), end) if is_just_before else ()
    return any(one[1] in tags and name in ("", one[3]) and not _ANY.match(one[2]) for one in written)


def parameter_names(text: str, comment: tuple[int, int], name: str) -> Iterator[int]:
    """Yield where a comment's typed entries name a parameter, and where its guards do."""
    for one in _TYPE.finditer(text, *comment):
        if one[1] == "param" and one[3] == name:
            yield one.start(3)
        elif guard := re.match(rf"\s*(?:asserts )?({re.escape(name)}) is ", one[2]):
            yield one.start(2) + guard.start(1)


def _comments(text: str) -> list[tuple[int, int]]:
    return [one.span() for one in _COMMENT.finditer(text)] if "/**" in text else []


def _types(text: str) -> Iterator[re.Match[str]]:
    return (one for comment in _comments(text) for one in _TYPE.finditer(text, *comment))
