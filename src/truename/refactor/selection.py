"""`accept` and `reject`: the selectors by which a caller settles the sites that a refactoring left open."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from truename.analysis.audit.usage import Hit
from truename.errors import InputError
from truename.model import count
from truename.text import globs
from truename.text.paths import is_under, name_of
from truename.workspace.context import Context

_POSITION = re.compile(r"(.+?):(\d{1,9})(?::(\d{1,9}))?")
_FORMS = "PATH:LINE[:COL], a path or glob, receiver:TEXT, reason:CODE, all or mentions"


def accepted(
    context: Context,
    accept: Sequence[str],
    reject: Sequence[str],
    possible: Sequence[Hit],
    mentions: Sequence[Hit],
) -> set[tuple[str, int]]:
    """Return the keys of the sites that are accepted and not rejected."""
    return selected(context, accept, possible, mentions) - selected(context, reject, possible, mentions)


def takes_any(context: Context, accept: Sequence[str], reject: Sequence[str], some: Sequence[Hit]) -> bool:
    """Return whether one of some possible sites is accepted and not rejected. Selectors may name others."""
    accepted, rejected = (
        {hit.key for selector in selectors for hit in matching(context, selector.strip(), some, ())}
        for selectors in (accept, reject)
    )
    return bool(accepted - rejected)


def selected(
    context: Context, selectors: Sequence[str], possible: Sequence[Hit], mentions: Sequence[Hit]
) -> set[tuple[str, int]]:
    """Return the keys of the sites that these selectors name. Raises `InputError` if one names none."""
    keys: set[tuple[str, int]] = set()
    for selector in selectors:
        found = matching(context, selector.strip(), possible, mentions)
        if not found:
            there = f"{count(len(possible), 'possible site')} and {count(len(mentions), 'mention')}"
            message = f"The selector {selector[:200]!r} matches nothing among {there}; give {_FORMS}."
            raise InputError("bad_argument", message)
        keys.update(hit.key for hit in found)
    return keys


def in_files(context: Context, pattern: str) -> Callable[[str], bool]:
    """Return a test of whether a path is this file, lies in this folder or fits this glob.

    A glob without a folder, such as `*.html`, fits a file in any folder.
    """
    pattern = pattern.removeprefix("./")
    plain = context.resolve(pattern, must_exist=False) if pattern else None

    def fits(path: str) -> bool:
        if plain is not None and is_under(path, plain):
            return True
        return globs.matches(pattern, path if "/" in pattern else name_of(path))

    return fits


def matching(
    context: Context, selector: str, possible: Sequence[Hit], mentions: Sequence[Hit]
) -> Sequence[Hit]:
    """Return the sites that one selector names."""
    if selector == "all":
        return possible
    if selector == "mentions":
        return mentions
    prefix, colon, value = selector.partition(":")
    if colon and prefix == "reason":
        return [hit for hit in possible if hit.reason == value]
    if colon and prefix == "receiver":
        return [hit for hit in possible if _has_receiver(hit, value)]
    if position := _POSITION.fullmatch(selector):
        path = context.resolve(position[1], must_exist=False)
        line, column = int(position[2]), int(position[3] or 0)
        return [
            hit for hit in (*possible, *mentions) if hit.document.path == path and _is_at(hit, line, column)
        ]
    fits = in_files(context, selector)
    return [hit for hit in possible if fits(hit.document.path)]


def _has_receiver(hit: Hit, text: str) -> bool:
    """Return whether a site has this receiver, written in full or as its group is: `*.objects`, `get()`."""
    receiver = hit.site.receiver
    short = receiver.replace("...", "")
    return text in (receiver, short) or (text.startswith("*.") and short.endswith(text[1:]))


def _is_at(hit: Hit, line: int, column: int) -> bool:
    """Return whether a site is on this line and, unless the column is 0, covers that column."""
    own_line, own_column = hit.document.position(hit.site.offset)
    return own_line == line and (not column or own_column <= column < own_column + max(len(hit.site.word), 1))
