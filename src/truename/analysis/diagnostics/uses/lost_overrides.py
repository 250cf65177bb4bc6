"""The overrides that a change cuts off from their base. Few checkers see a fault in that."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from truename.analysis.audit.usage import Hit, Usage
from truename.analysis.diagnostics.uses.broken_declarations import Checked
from truename.analysis.diagnostics.uses.use_sites import carried
from truename.analysis.diagnostics.versions import Change, touches
from truename.analysis.symbols import places
from truename.analysis.symbols.places import Place

# A compiler reports a method with this mark that overrides nothing.
_MARKED = re.compile(r"(?i)\boverride\b")


def of_renamed(checked: Checked, renamed: Place, before: Usage) -> list[Hit]:
    """Return the overrides that keep a member's old name, in types that lack the new one. Blocks."""

    def has_followed(hit: Hit) -> bool:
        own = places.declaration_at(hit.document, hit.site.offset)
        named = (one for one in places.declarations(hit.document) if one.name == renamed.name)
        return own is not None and any(one.scope == own.scope for one in named)

    left = carried(checked.change, _overrides(before))
    return _unreported(checked, (hit for hit in left if not has_followed(hit)))


def of_retyped(checked: Checked, method: Place, before: Usage, after: Usage) -> list[Hit]:
    """Return the overrides that keep a method's old parameters, and itself if its base does. Blocks."""
    # Among overloads the audit goes by the number of parameters, so only elsewhere does a tie prove a fit.
    proving = Usage() if method.symbols.overloads else after
    tied = {hit.key for hit in proving.hits}
    change = checked.change
    untouched = (
        hit for hit in _overrides(before) if _is_untouched(change, Place.at(hit.document, hit.site.offset))
    )
    lost = [hit for hit in carried(change, untouched) if hit.key not in tied]
    bases = {base.qualified for base in before.bases if _is_untouched(change, base)}
    if bases - {base.qualified for base in proving.bases}:
        lost += (hit for hit in after.hits if hit.key == method.key)
    return _unreported(checked, (hit for hit in lost if not _is_marked(hit)))


def _overrides(usage: Usage) -> list[Hit]:
    """Return the declarations that override a member, or that fit the protocol which has it."""
    sure = (hit for hit in usage.hits if hit.link == "override")
    fitting = (hit for hit in usage.possible if hit.reason == "protocol" and not hit.harmless)
    return [hit for hit in (*sure, *fitting) if hit.site.role == "declaration"]


def _unreported(checked: Checked, members: Iterable[Hit]) -> list[Hit]:
    """Return those of some declarations that have no new error, each with its reason."""
    silent = (hit for hit in members if checked.within(hit.document.path) and not _has_error(checked, hit))
    return [replace(hit, reason="override", declaration=False, via="") for hit in silent]


def _is_untouched(change: Change, member: Place) -> bool:
    """Return whether a change has left the head of a declaration of the old texts as it was."""
    path = change.moves.get(member.path, member.path)
    if member.declaration is None or path not in change.versions:
        return True
    new = change.new(path)
    return new is not None and not touches(member.document, new, *member.declaration.signature)


def _is_marked(hit: Hit) -> bool:
    member = places.declaration_at(hit.document, hit.site.offset)
    return bool(member and _MARKED.search(hit.document.text, member.start, member.signature[1]))


def _has_error(checked: Checked, hit: Hit) -> bool:
    """Return whether a new error marks the head of a member, or that of its type."""
    member = places.declaration_at(hit.document, hit.site.offset)
    heads = [(one.start, one.signature[1]) for one in (member, member and member.parent) if one]
    errors = (one for one in checked.added if one.severity == "error" and one.path == hit.document.path)
    return any(start <= error.start <= end for error in errors for start, end in heads)
