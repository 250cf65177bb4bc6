"""The glob dialect of LSP: `*`, `?`, `**`, `{a,b}`, `[a-z]` and `[!a-z]`.

`fnmatch` would be wrong here: its `*` crosses `/`, and it has no braces.
"""

from __future__ import annotations

import re
from functools import lru_cache


def matches(pattern: str, path: str) -> bool:
    """Return whether a whole path, written with `/`, fits a pattern.

    Brackets that do not pair are plain text.
    """
    return _compile(pattern).fullmatch(path) is not None


def covers(pattern: str, path: str) -> bool:
    """Return whether a path, or a folder above it, fits a pattern. The empty pattern is the root."""
    return not pattern or matches(pattern, path) or matches(f"{pattern}/**", path)


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> re.Pattern[str]:
    # Runs of wildcards mean no more than one does, and would make the match backtrack without end.
    pattern = re.sub(r"(?:\*\*/)+", "**/", re.sub(r"\*{3,}", "**", pattern))
    paired = _paired_braces(pattern)
    parts: list[str] = []
    depth = index = 0
    while index < len(pattern):
        char, step = pattern[index], 1
        before = pattern[index - 1] if index else "/"
        opens_segment = before == "/" or (depth > 0 and before in "{,")
        if opens_segment and pattern.startswith("**/", index):
            part, step = "(?:[^/]*/)*", 3
        elif pattern.startswith("/**", index) and _ends(pattern, index + 3, depth):
            part, step = "(?:/.*)?", 3
        elif pattern.startswith("**", index):
            part, step = ".*" if opens_segment and _ends(pattern, index + 2, depth) else "[^/]*", 2
        elif char in "*?":
            part = "[^/]*" if char == "*" else "[^/]"
        elif char == "[" and (found := _character_class(pattern, index)):
            part, step = found
        elif index in paired:
            part, depth = ("(?:", depth + 1) if char == "{" else (")", depth - 1)
        else:
            part = "|" if char == "," and depth else re.escape(char)
        parts.append(part)
        index += step
    return re.compile("".join(parts), re.DOTALL)


def _ends(pattern: str, index: int, depth: int) -> bool:
    return index == len(pattern) or (depth > 0 and pattern[index] in ",}")


def _paired_braces(pattern: str) -> set[int]:
    paired: set[int] = set()
    opened: list[int] = []
    index = 0
    while index < len(pattern):
        if pattern[index] == "[" and (found := _character_class(pattern, index)):
            index += found[1]
            continue
        if pattern[index] == "{":
            opened.append(index)
        elif pattern[index] == "}" and opened:
            paired |= {opened.pop(), index}
        index += 1
    return paired


def _character_class(pattern: str, start: int) -> tuple[str, int] | None:
    """Return the expression for the class at `start`, and the class's length."""
    negated = pattern[start + 1 : start + 2] in ("!", "^")
    first = start + 1 + negated
    end = pattern.find("]", first + 1)
    if end < 0:
        return None
    ranges = re.findall(r"(.)(?:-(.))?", pattern[first:end], re.DOTALL)
    body = "".join(f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in ranges)
    return f"(?!/)[{'^' if negated else ''}{body}]", end + 1 - start
