"""What a rename puts at each site of a name, and reading that back from a server's proposal."""

from __future__ import annotations

import re

from truename import syntax
from truename.syntax import Site
from truename.text.document import Document
from truename.workspace.words import whole_word

_SHORTHAND_VALUES = ("shorthand_property_identifier", "shorthand_field_initializer")
_SHORTHAND_PATTERNS = ("shorthand_property_identifier_pattern", "shorthand_field_identifier")
_KEY_STRINGS = ("subscript_expression", "literal_type", "pair", "pair_pattern", "property_signature")


def read(before: str, after: str, old: str, new: str) -> dict[int, str] | None:
    """What took the place of each `old` that changed, by offset. None if anything else differs.

    Comparing whole texts, not edits, takes every way in which servers cut up a change.
    """
    forms = [f"{a}{joint}{b}" for joint in (": ", " as ", " = ") for a, b in ((old, new), (new, old))]
    forms += sorted((old, new), key=len, reverse=True)
    offsets = [found.start() for found in whole_word(old).finditer(before)]
    changed: dict[int, str] = {}
    reached = at = 0
    for offset, following in zip(offsets, [*offsets[1:], len(before)], strict=False):
        gap, rest = before[reached:offset], before[offset + len(old) : following]
        # Servers shorten `new: old` and `old as new` to the new name alone.
        if not after.startswith(gap + old, at) and (
            short := re.search(rf"\b{re.escape(new)}(: | as )$", gap)
        ):
            gap = gap if after.startswith(gap, at) else gap[: short.start()]
        if not after.startswith(gap, at):
            return None
        at, reached = at + len(gap), offset + len(old)
        form = next((form for form in forms if after.startswith(form + rest[:40], at)), None)
        if form is None and (short := re.match(rf"(: | as ){re.escape(new)}\b", rest)):
            form, reached = new, reached + short.end()
        form = form or next((form for form in forms if after.startswith(form, at)), None)
        if form is None:
            return None
        at += len(form)
        if form != old:
            changed[offset] = form
    return changed if before[reached:] == after[at:] else None


def at_site(document: Document, site: Site, new: str, *, member: bool) -> str:
    """The text for a site that the server left out. A shorthand names two things, of which one changes."""
    kinds = _kinds(document, site)[:2]
    if any(kind in _SHORTHAND_PATTERNS for kind in kinds):
        return f"{new}: {site.word}" if member else new
    if any(kind in _SHORTHAND_VALUES for kind in kinds) and not is_exported(document, site):
        return f"{new}: {site.word}" if member else f"{site.word}: {new}"
    return new


def is_exported(document: Document, site: Site) -> bool:
    """Whether a site stands in an export list: `export { name }`, or `module.exports = { name }`."""
    around = syntax.ranges(document, site.offset)
    kinds = [kind for kind, _, _ in around[:3]]
    if kinds == ["shorthand_property_identifier", "object", "assignment_expression"]:
        return document.text.startswith("module.exports", around[2][1])
    return "export_specifier" in kinds[:2]


def is_key_string(document: Document, site: Site) -> bool:
    """Whether a string is how the language writes a member: `cart["total"]`, `Pick<Cart, "total">`."""
    if site.role != "string" or syntax.family(document.path) != "javascript":
        return False
    return next((kind for kind in _kinds(document, site) if "string" not in kind), "") in _KEY_STRINGS


def _kinds(document: Document, site: Site) -> list[str]:
    return [kind for kind, _, _ in syntax.ranges(document, site.offset)]
