"""Words in plain text: for files with no grammar, and for code that a grammar leaves unparsed."""

from __future__ import annotations

import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache

from truename.syntax.facts import Site

# How far a receiver is read. Longer ones keep their end, which says most about the value.
RECEIVER_REACH = 400
_RECEIVER_LENGTH = 80
_CALLED = re.compile(r"[ \t]*\(")
_ACCESS = re.compile(r"(?<!\.)(?:\?\.|\.|->|::)\s*\Z")
_QUALIFIER = re.compile(
    r"(?:[\w$]+(?:\([^()]*\)|\[[^\[\]]*\]|\.\$?\{\w+\})*(?:\?\.|!\.|\.|::?|\??->|#)(?=[\w$]|\Z))+\Z"
)
_NESTED_CLASS = re.compile(r"(?<=\.)([A-Z]\w*)\$\Z")
_BREAK = re.compile(r"\s*\\?[\r\n]\s*")
_PLAIN_PATH = string.ascii_letters + string.digits + "_."
_OPENER = {")": "(", "]": "[", "}": "{"}
_TRANSLATING = re.compile(
    r"""(?:(?<![\w.])(?:N?__?|_l|u?gettext\w*|@lang)\(|\btrans(?:late)?[ (])\s*["']\Z"""
)
# What leads up to a page's name in a table of contents, or in a cross-reference that a build resolves.
_CONTENTS = re.compile(
    r"(?:(?:\.\. toctree::[ \t]*\r?\n(?:(?:[ \t].*)?\r?\n)*[ \t]+|```\{toctree\}[^`]*\n)(?:.*<)?"
    r"|(?::doc:|\{doc\})`(?:[^`<]*<)?)[\w./-]*\Z"
)
_CONTENTS_REACH = 4000
_LOADING_TAG = re.compile(r"(?:\{%|<%|\{\{)[^}>]*\b(?:load|import|from|require|include|use)\b[^}>]*\Z")
_OPEN_TAG = re.compile(r"""\{[{%][^"'{}]*\Z""")


@lru_cache(maxsize=1024)
def continues_name(character: str) -> bool:
    # The middle dot may be part of a name, but Go's assembly puts it before one.
    return character not in ("", "·") and ("a" + character).isidentifier()


_ASSIGNMENT = re.compile(r"([\w.]+) :?= (?:new |&)?\Z")
_ASSIGNMENT_REACH = 100


def qualifier(before: str) -> str:
    """Return the path that leads to a word in text that is not parsed, given what stands before the word."""
    before = _NESTED_CLASS.sub(r"\1.", before[-120:])
    found = _QUALIFIER.search(before) if before.endswith((".", ":", ">", "#")) else None
    return found[0].rstrip(".:?!->#") if found else ""


def is_in_a_path(before: str, after: str) -> bool:
    """Return whether a word is a part of a file's path or of a longer name that has hyphens."""
    return bool(before.endswith(("/", "\\")) or re.search(r"\w-\Z", before) or re.match(r"/|-\w", after))


def is_translated(before: str) -> bool:
    """Return whether a string is a message to translate, given the text up to and with its opening quote."""
    return bool(_TRANSLATING.search(before))


def is_entry_of_contents(text: str, offset: int) -> bool:
    """Return whether an offset of a document is in the name of a page that the build of a manual looks up."""
    return bool(_CONTENTS.search(text, max(0, offset - _CONTENTS_REACH), offset))


def is_in_a_loading_tag(text: str, offset: int) -> bool:
    """Return whether an offset is in a template's tag that loads other code, as `{% load money %}` does."""
    return bool(_LOADING_TAG.search(text, max(offset - 200, 0), offset))


def is_in_a_template_tag(text: str, offset: int) -> bool:
    """Return whether a name stands unquoted in `{{ }}` or `{% %}`, and so is a template's variable."""
    return bool(_OPEN_TAG.search(text, max(text.rfind("\n", 0, offset) + 1, offset - 200), offset))


def has_word(text: str, word: str) -> bool:
    """Return whether a text has a word that is no part of a longer name."""
    return next(whole_words(text, word), None) is not None


def whole_words(text: str, word: str) -> Iterator[int]:
    offset = text.find(word) if word else -1
    starts_name, ends_name = continues_name(word[:1]), continues_name(word[-1:])
    while offset >= 0:
        end = offset + len(word)
        joined = ends_name and continues_name(text[end : end + 1])
        if not joined and not (starts_name and continues_name(text[offset - 1 : offset] if offset else "")):
            yield offset
        offset = text.find(word, offset + 1)


@cache
def _word_pattern(extras: str) -> re.Pattern[str]:
    return re.compile(rf"[\w{re.escape(extras)}\u0300-\u036f\u0900-\u0dff]+")


def words_in(text: str, start: int, end: int, extras: str = "") -> Iterator[tuple[int, str]]:
    """Yield the names that overlap a span, each whole."""
    pattern = _word_pattern(extras)
    start = max(start, 0)
    while start and pattern.match(text, start - 1, start) and pattern.match(text, start, start + 1):
        start -= 1
    for found in pattern.finditer(text, start):
        if found.start() >= end:
            return
        if not found[0][0].isdigit():
            yield found.start(), found[0]


def site(text: str, word: str, offset: int) -> Site:
    return Site(
        word, offset, "call" if _CALLED.match(text, offset + len(word)) else "use", receiver(text, offset)
    )


def receiver(text: str, offset: int) -> str:
    """Return the chain of names, calls and subscripts that the word at an offset is a member of."""
    access = _ACCESS.search(text, max(0, offset - 40), offset)
    if access is None:
        return ""
    before = text[max(0, access.start() - RECEIVER_REACH) : access.start()].rstrip()
    # Plain names are passed in one step, which keeps a generated chain of them quick.
    start, depth = len(before.rstrip(_PLAIN_PATH)), 0
    while start:
        character = before[start - 1]
        if character in ")]":
            depth += 1
        elif character in "([" and depth:
            depth -= 1
        elif not depth and before.endswith(("->", "::", "?."), 0, start):
            start -= 1
        elif not depth and character not in ".$" and not continues_name(character):
            break
        start -= 1
    return shorten(before[start:])


def shorten(expression: str) -> str:
    """Return an expression on one line, with what stands between brackets elided."""
    if expression.replace(".", "_").isidentifier():
        return expression[-_RECEIVER_LENGTH:]
    kept: list[str] = []
    depth = 0
    # From the end, as the start may have been cut off.
    for character in reversed(_BREAK.sub("", expression)):
        if character in _OPENER:
            depth += 1
            if depth == 1:
                kept.append(character)
        elif character in "([{" and depth:
            depth -= 1
            if not depth:
                kept.append(character)
        elif not depth:
            kept.append(character)
        elif kept[-1] in _OPENER and not character.isspace():
            kept.append("...")
    if depth:
        kept.append(_OPENER.get(kept[-2 if kept[-1] == "..." else -1], ""))
    return "".join(reversed(kept))[-_RECEIVER_LENGTH:]


def assigned_to(text: str, offset: int) -> str:
    """Return the variable or member that is given the value which starts at an offset, or ""."""
    found = _ASSIGNMENT.search(text, max(0, offset - _ASSIGNMENT_REACH), offset)
    return found[1] if found else ""
