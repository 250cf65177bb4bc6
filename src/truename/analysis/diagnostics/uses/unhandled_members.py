"""The code that had a branch or an entry for each member of an enum, and has none for a new one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from truename import syntax
from truename.analysis.audit.usage import Hit
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.uses.texts import program_files
from truename.analysis.diagnostics.versions import Change
from truename.analysis.symbols import places
from truename.languages.semantics.testing import Testing
from truename.syntax import CODE_ROLES, Declaration, Site, readings
from truename.text.document import Document
from truename.workspace.call import Call

# What precedes a member that chooses a branch, and what follows one that is the key of a table.
_BEFORE_A_CHOICE = re.compile(r"(?:\bcase\b[^:\n]*|(?:===?|\bis) )[\w.:$]*\Z")
_AFTER_A_KEY = re.compile(r"\]?\s*(?::(?!:)|=>|->)")
# A branch for all other values that does not fail.
_CATCH_ALL = re.compile(
    r"(?:\bdefault ?(?::|->|=>)|\bcase _:|\belse\b(?! if)(?: ->|:)?+|\b_ =>)"
    r"(?!\s*\{?\s*(?:raise|throw|assert|panic|abort|unreachable))"
)
# A last statement of that kind, as the function's result or its way out.
_LAST_RETURN = re.compile(r"\breturn\b[^\n]*\n(?:.*\n)*?\s*return\b(?:(?!\bcase\b|\bif\b)[\s\S])*\Z")
_REACH = 120


def find(call: Call, checked: Checked) -> Iterator[Hit]:
    """Yield the first member in each such function or table that has got no error. Blocks."""
    for document, enum, kept, added in _grown_enums(checked.change):
        rarest = min(kept, key=lambda name: len(call.snapshot.containing(name)))
        for user in program_files.holding(call, checked.change, rarest):
            is_related = user.kind.family == document.kind.family and enum.name in user.text
            if not is_related or Testing.of(user.kind).is_test_code(user.path):
                continue
            for around, sites in _choices(user, kept).items():
                problems = (one for one in checked.added if one.path == user.path)
                lacking = [name for name in added if not _spells(user, around, name)]
                if (
                    lacking
                    and {site.word for site in sites} == kept
                    and not any(around.start <= one.start < around.end for one in problems)
                    and not _has_a_catch_all(user, around, sites)
                ):
                    yield Hit(
                        user, min(sites, key=lambda site: site.offset), reason="unhandled", via=lacking[0]
                    )


def _grown_enums(change: Change) -> Iterator[tuple[Document, Declaration, set[str], list[str]]]:
    """Yield the enums that have kept all of their several members and gained some, with both lists."""
    for old, new in change.pairs():
        if not (old and new):
            continue
        before = {one.qualified: _members(one) for one in syntax.declarations(old)}
        for enum in syntax.declarations(new):
            kept, members = set(before.get(enum.qualified, ())), _members(enum)
            if len(kept) > 1 and kept < set(members):
                yield new, enum, kept, [name for name in members if name not in kept]


def _members(enum: Declaration) -> list[str]:
    return [one.name for one in enum.children if one.kind == "enum_member"]


def _choices(document: Document, members: set[str]) -> dict[Declaration, list[Site]]:
    """Return the sites of some members that choose a branch or are keys, by the declaration around them."""
    found = defaultdict(list)
    for site in (site for name in members for site in places.sites(document, name)):
        is_a_choice = _BEFORE_A_CHOICE.search(document.text, max(0, site.offset - _REACH), site.offset)
        if site.role in CODE_ROLES - {"declaration"} and (
            is_a_choice or _AFTER_A_KEY.match(document.text, site.offset + len(site.word))
        ):
            around = places.enclosing_callable(document, site.offset) or syntax.enclosing(
                document, site.offset
            )
            if around:
                found[around].append(site)
    return found


def _spells(document: Document, around: Declaration, name: str) -> bool:
    return any(around.start <= site.offset < around.end for site in places.sites(document, name))


def _has_a_catch_all(document: Document, around: Declaration, sites: list[Site]) -> bool:
    """Return whether code after the last of some branches serves every other value."""
    rest = readings.without_comments(document, max(site.offset for site in sites), around.end)
    return bool(_CATCH_ALL.search(rest) or _LAST_RETURN.search(rest))
