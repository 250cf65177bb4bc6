"""Lets the checker decide the strings that it reads as names, such as a key in `register("email")`.

One that gets an error when it is left behind is the symbol's. One that gets none then, but does when it
is respelled, is another's.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Sequence

from truename.analysis.diagnostics import compare
from truename.languages.semantics.checks import Checks
from truename.model import Diagnostic
from truename.refactor.changeset import ChangeSet
from truename.refactor.proposal import Undecided
from truename.refactor.rename.replacements import Sites
from truename.workspace.call import Call

_PLAIN_STRING = re.compile(r"""(["'`])[\w.\[\]-]+\1""")


def take_along(
    sites: Sites, changes: ChangeSet, undecided: Sequence[Undecided], errors: Sequence[Diagnostic]
) -> list[Undecided]:
    """Return the open sites in strings that new errors are about, and count them among `sites`. Blocks."""
    marked = _marked(sites, changes, list(filter(_is_a_string, undecided)), errors)
    _put(sites, marked)
    return marked


async def of_others(call: Call, old: str, new: str, undecided: Sequence[Undecided]) -> list[Undecided]:
    """Return the strings that the checker ties to something else, given a trial that has spared them all.

    That takes a further trial, so it is tried only if nothing but such strings stops the rename.
    """
    strings = [one for one in undecided if one.blocks]
    is_read = (Checks.of(one.hit.document.kind).types_strings and _is_a_string(one) for one in strings)
    if not (strings and all(is_read)):
        return []
    respelled, changes = Sites(old, new), ChangeSet(call)
    _put(respelled, strings)
    await asyncio.to_thread(respelled.write, changes)
    texts = changes.texts()
    found = await compare.introduced(
        call,
        {},
        texts,
        severity="error",
        removals=False,
        within=texts.__contains__,
        audited=compare.ALL_NAMES,
    )
    return await asyncio.to_thread(_marked, respelled, changes, strings, found.added)


def _is_a_string(site: Undecided) -> bool:
    """Return whether an open site is in a string that holds only a name or a path, and can be rewritten."""
    hit = site.hit
    return (
        bool(site.edits)
        and hit.reason == "string"
        and hit.site.form in ("name", "key", "stored", "expression")
    )


def _put(sites: Sites, strings: Sequence[Undecided]) -> None:
    for one in strings:
        assert one.edits
        sites.put_edit(one.hit.document, one.hit.site.offset, one.edits[0])


def _marked(
    sites: Sites, changes: ChangeSet, strings: Sequence[Undecided], errors: Sequence[Diagnostic]
) -> list[Undecided]:
    """Return the strings that an error spans exactly, or quotes while its line has no other such string."""

    def is_marked(site: Undecided) -> bool:
        path, offset = sites.after(site.hit.key)
        own = [error for error in errors if error.path == path]
        if not own:
            return False
        document = changes.document(path)
        line = document.line_of(offset)
        literals = list(_PLAIN_STRING.finditer(document.text, *document.line_span(line)))
        literal = next((one for one in literals if one.start() < offset < one.end()), None)
        if literal is None:
            return False
        is_alone = sum(one[0][1:-1] == literal[0][1:-1] for one in literals) == 1
        ends = document.position(literal.start()), document.position(literal.end())
        return any(
            ((error.line, error.column), (error.end_line, error.end_column)) == ends
            or (is_alone and error.line == line and _first_quoted(error) == literal[0][1:-1])
            for error in own
        )

    return list(filter(is_marked, strings))


def _first_quoted(error: Diagnostic) -> str:
    """Return the first string literal in a message. Later ones list what would have been accepted."""
    return "".join(error.message.split('"')[1:2])
