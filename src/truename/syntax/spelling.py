"""The parts of a name, and the conventions by which languages and frameworks join them."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[^\W_A-Z]+")
# The words of a type's name that do not say what its objects are.
VAGUE_WORDS = frozenset(("base", "abstract", "mixin", "impl"))
# In letters.
_SHORTEST_FORM = 4
# JOIN stands for the operator that joins strings.
_TEMPLATE = (
    r"""["'`](?:(?P<prefix>\w*)(?:%s|%\(\w+\)s|\$?\{[^{}\n]*\}|\$\w+)(?P<suffix>\w*)["'`]"""
    r"""|(?P<head>\w+)["'`]\s*JOIN\s*[\w$])"""
    r"""|\w\)*\s*JOIN\s*["'`](?P<tail>\w+)["'`]|\.starts[wW]ith\(["'](?P<start>\w+_)["']"""
    r"""(?:\) (?:and|&&) \w+\.ends[wW]ith\(["'](?P<end>\w+)["'])?"""
)


def parts(name: str) -> list[str]:
    """Return the words of a name in lower case: `http`, `server` for `HTTPServer` and for `http_server`."""
    return [part.lower() for part in _PART.findall(name)]


def conventions(name: str) -> list[str]:
    """Return a name in each usual convention. The order is the same for all names."""
    words = parts(name)
    snake, pascal = "_".join(words), "".join(map(str.capitalize, words))
    return [snake, pascal[:1].lower() + pascal[1:], pascal, snake.upper(), "-".join(words), "".join(words)]


def respelled(word: str, old: str, new: str) -> str | None:
    """Return the new name in the convention in which a word spells the old one, or None if it does not."""
    if word == old:
        return new
    return next((to for one, to in zip(conventions(old), conventions(new), strict=True) if one == word), None)


def last_name(receiver: str) -> str:
    """Return the last name in a site's receiver: `fields` for `form.fields[...]`."""
    return re.sub(r"\W*$", "", receiver.replace("...", "")).rpartition(".")[2]


def is_named_after(receiver: str, kind: str) -> bool:
    """Return whether a receiver ends in a type's last word, as `db_field`, `fields[...]` or `expr` do."""
    words = [word for word in parts(kind) if word not in VAGUE_WORDS]
    last = "".join(parts(last_name(receiver))[-1:]).removesuffix("s" * receiver.endswith("]"))
    endings = ("".join(words[first:]) for first in range(len(words)))
    is_short = len(last) >= _SHORTEST_FORM and "".join(words[-1:]).startswith(last)
    return is_short or last in endings


def affixes(name: str) -> list[str]:
    """Return the prefixes and suffixes to which code may add the rest: `visit_`, `_Name` for `visit_Name`."""
    found = []
    for before, after in pairwise(_PART.finditer(name)):
        found += [name[: after.start()], name[before.end() :]]
    return found


class Template(NamedTuple):
    """A string from which code builds a name, by putting a word between its prefix and its suffix."""

    prefix: str
    suffix: str
    # Where the prefix stands or, if there is none, the suffix.
    offset: int

    def hole(self, name: str) -> str:
        """Return the word that gives this name, or "" if none does."""
        fits = name.startswith(self.prefix) and name.endswith(self.suffix)
        hole = name[len(self.prefix) : len(name) - len(self.suffix)] if fits else ""
        # `on` gives `onSave` and `on_save`, but not `only`.
        return "" if self.prefix[-1:].isalpha() and hole[:1].islower() else hole


def templates(text: str, start: int = 0, end: int = sys.maxsize, operator: str = "+") -> Iterator[Template]:
    """Yield the strings that are a name with a part left open: `"visit_" + kind`, `f"get_{x}_display"`."""
    for found in re.compile(_TEMPLATE.replace("JOIN", re.escape(operator))).finditer(text, start, end):
        prefix = found["prefix"] or found["head"] or found["start"]
        suffix = found["suffix"] or found["tail"] or found["end"]
        if len(f"{prefix or ''}{suffix or ''}".strip("_")) > 1:
            part = next(name for name in ("prefix", "head", "start", "suffix", "tail") if found[name])
            yield Template(prefix or "", suffix or "", found.start(part))
